PYTHON ?= python3
BIN := .conda/bin
# Passed through the environment, so that the shell never reads a folder's name as a command.
override PHOTOS := $(value PHOTOS)
export PHOTOS

.PHONY: env demo test lint wheel

env: .conda/.ready

.conda/.ready: environment.yml pyproject.toml setup.py tools/make_env.py
	$(PYTHON) -m venv .bootstrap
	.bootstrap/bin/python -m pip install --quiet "py-rattler>=0.22,<1" pyyaml
	.bootstrap/bin/python tools/make_env.py .conda
	touch $@

demo: env
ifeq ($(PHOTOS),)
	$(BIN)/partcount demo --out out/demo
else
	$(BIN)/partcount predict --out out/photos -- "$$PHOTOS"
endif

# The tests' networks are too small to gain much from a second thread.
test: env
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: env
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The wheel is built from the sdist, so this checks both.
wheel: env
	rm -rf dist
	$(BIN)/python -m build
	$(PYTHON) tools/check_wheel.py dist/*.whl
