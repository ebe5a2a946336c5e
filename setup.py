from setuptools import find_namespace_packages, setup

# configs/ stays at the top, as in Detectron2's projects, and ships inside the package.
configs = ["partcount_d2.configs", *(f"partcount_d2.configs.{name}" for name in find_namespace_packages("configs"))]
setup(
    packages=[*find_namespace_packages(include=["partcount_d2*"]), *configs],
    package_dir={"partcount_d2.configs": "configs"},
)
