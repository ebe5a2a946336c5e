from setuptools import find_packages, setup

# configs/ stays at the top, as in Detectron2's projects, and ships inside the package.
setup(
    packages=[*find_packages(include=["partcount_d2*"]), "partcount_d2.configs"],
    package_dir={"partcount_d2.configs": "configs"},
)
