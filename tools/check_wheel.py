#!/usr/bin/env python
"""Install a wheel, or a git URL, into a bare venv of this Python, and use it there as a new user would.

Needs only the standard library. Counts real photos too, where $DETECTRON2_DATASETS has WGISD.
"""

import csv
import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

_ROOT = Path(__file__).resolve().parents[1]


def check(source: str, scratch: Path) -> None:
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}

    def run(program: str, *arguments: str | Path, status: int = 0) -> str:
        command = [scratch / "venv" / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
        require(done.returncode == status, f"{command} exits with {status}", done.stdout + done.stderr)
        return done.stdout + done.stderr

    venv.create(scratch / "venv", with_pip=True)
    run("pip", "install", source)
    (package,) = scratch.glob("venv/lib/*/site-packages/partcount_d2")
    require(not (package.parent / "torch").exists(), "PyTorch is not installed with it")
    data = {"configs": _ROOT / "configs"} | {
        name: _ROOT / package.name / name for name in ("pretrained", "report/templates")
    }
    for name, folder in data.items():
        require(_files(package / name) == _files(folder), f"all of {name} is installed")

    run("partcount", "demo", "--out", "demo")
    wgisd = Path(os.getenv("DETECTRON2_DATASETS", "datasets"), "wgisd").resolve()
    photos = sorted(wgisd.rglob("*.jpg"))[:3] or [scratch / "demo" / "synthetic_scenes"]
    run("partcount", "predict", *photos, "--out", "out")
    with (scratch / "out" / "photos.csv").open(encoding="utf-8-sig") as table:
        parts = [int(row["parts"]) for row in csv.DictReader(table)]
    require(min(parts) > 50, "every photo has berries", str(parts))
    for model in (package / "pretrained").iterdir():
        run("partcount", "predict", photos[0], "--out", model.name, "--model", model.name)
    labels = "out/predictions.json"
    run("partcount", "summarize", "out/objects.csv", "--out", "out/groups.csv")
    run("partcount", "check", labels)
    run("partcount", "convert", labels, "--to", "cvat", "--out", "labels.xml")
    run("partcount", "evaluate", labels)
    for remedy, arguments in {
        "make env": ("train", labels, "--out", "model"),
        ".[cluster]": ("predict", photos[0], "--out", "out", "--scheduler", "127.0.0.1:0"),
    }.items():
        message = run("partcount", *arguments, status=2)
        require(remedy in message and "Traceback" not in message, f"{arguments[0]} says what to install", message)
    print(f"{source} works on Python {sys.version.split()[0]} without PyTorch. Berries per photo: {parts}")


def require(holds: bool, claim: str, evidence: str = "") -> None:
    if not holds:
        sys.exit(f"{evidence}\nNot true: {claim}")


def _files(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        check(sys.argv[1] if sys.argv[1].startswith("git+") else os.path.abspath(sys.argv[1]), Path(folder))
