import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_files():
    folder = Path(os.getenv("DETECTRON2_DATASETS", "datasets"))
    if not (folder / "formats").exists():
        pytest.skip("needs the labelling tools' sample files under $DETECTRON2_DATASETS/formats")
    return folder
