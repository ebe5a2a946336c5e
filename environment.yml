# conda env create -f environment.yml, or `make env` where there is no conda.
# conda-forge's CUDA builds of PyTorch outrank its CPU builds and need the virtual package __cuda, so the
# solver takes them exactly where an NVIDIA driver is. Detectron2's build follows PyTorch's.
name: partcount
channels:
  - conda-forge
dependencies:
  - python=3.12
  - detectron2=0.6
  - pytorch>=2.8
  - torchvision
  - timm>=1.0
  - pip
  - pip:
      - -e .[dev]
