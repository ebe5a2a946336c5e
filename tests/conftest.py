import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from detectron2.utils.events import EventStorage
from helpers import ROOT, TINY, as_list
from hypothesis import settings

from partcount_d2 import register_parts_dataset
from partcount_d2.cli import main
from partcount_d2.engine.export import export_run
from partcount_d2.synthetic.grapes import GRAPES, render_scene
from partcount_d2.synthetic.scenes import write_scenes

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """Small synthetic scenes: their label files by split, also registered as scenes_train and scenes_val."""
    folder, files = tmp_path_factory.mktemp("scenes"), {}
    render = partial(render_scene, size=(320, 240), clusters=3, berry_radius=6)
    for split, seeds in {"train": range(40), "val": range(100, 110)}.items():
        files[split] = write_scenes(folder / split, render, seeds, GRAPES)
        register_parts_dataset(f"scenes_{split}", files[split])
    return files


@pytest.fixture(scope="session")
def train_net(scenes):
    """Runs tools/train_net.py on the tiny config."""

    def run(output, *flags, overrides=None, launcher=()):
        datasets = {"DATASETS.TRAIN": [str(scenes["train"])], "DATASETS.TEST": [str(scenes["val"])]}
        options = as_list(TINY | datasets | {"OUTPUT_DIR": output} | (overrides or {}))
        command = [ROOT / "tools/train_net.py", "--config-file", ROOT / "configs/light_density.yaml", *flags, *options]
        return subprocess.run([sys.executable, *launcher, *map(str, command)], capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def trained_run(train_net, tmp_path_factory):
    output = tmp_path_factory.mktemp("run")
    done = train_net(output, overrides={"SOLVER.MAX_ITER": 300, "SOLVER.CHECKPOINT_PERIOD": 100})
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    return output


@pytest.fixture(scope="session")
def trained_model(trained_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    export_run(trained_run, folder)
    return folder


@pytest.fixture(scope="session")
def wgisd():
    folder = Path(os.getenv("DETECTRON2_DATASETS", "datasets")) / "wgisd"
    if not (folder / "clusters_val.json").exists():
        pytest.skip("needs WGISD under $DETECTRON2_DATASETS")
    return folder


@pytest.fixture
def partcount(capsys):
    """Runs the command, and returns its exit status, its output and its errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return (stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def events():
    with EventStorage() as storage:
        yield storage
