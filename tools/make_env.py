"""Build a conda environment from environment.yml with py-rattler, on a machine that has no conda."""

import asyncio
import subprocess
import sys
from pathlib import Path

import rattler
import yaml

_ROOT = Path(__file__).resolve().parents[1]


async def make_env(prefix: Path) -> None:
    environment = yaml.safe_load((_ROOT / "environment.yml").read_bytes())
    conda = [entry for entry in environment["dependencies"] if isinstance(entry, str)]
    pip = [line for entry in environment["dependencies"] if isinstance(entry, dict) for line in entry["pip"]]
    try:
        # The virtual packages tell the solver whether there is a GPU.
        packages = await rattler.solve(environment["channels"], conda, virtual_packages=rattler.VirtualPackage.detect())
    except rattler.exceptions.SolverError as error:
        sys.exit(f"{error}\nconda-forge has no Detectron2 for this machine. docs/install.md has other ways.")
    await rattler.install(packages, prefix, show_progress=sys.stderr.isatty())
    # Detectron2's metadata asks for an old black, which nothing uses; pip would call that a conflict.
    install = [str(prefix / "bin" / "python"), "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
    subprocess.run([*install, *" ".join(pip).split()], cwd=_ROOT, check=True)


if __name__ == "__main__":
    asyncio.run(make_env(Path(sys.argv[1]).absolute()))
