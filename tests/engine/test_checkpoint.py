import os
import pickle
import runpy
from argparse import Namespace

import pytest
import torch
from helpers import ROOT, TINY, as_list, tiny_config

from partcount_d2 import InputError
from partcount_d2.engine.checkpoint import Checkpointer
from partcount_d2.engine.trainer import Trainer
from partcount_d2.safe_files import locked


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize(("name", "save"), [("a.pkl", pickle.dump), ("a.pth", torch.save), ("a.pyth", torch.save)])
def test_weights_cannot_run_code(tmp_path, name, save):
    with (tmp_path / name).open("wb") as file:
        save({"model": MakesAFolder(str(tmp_path / "ran"))}, file)
    with pytest.raises(InputError, match=f"{name}: damaged, or not a checkpoint of plain tensors"):
        Checkpointer(torch.nn.Linear(1, 1)).load(str(tmp_path / name))
    assert not (tmp_path / "ran").exists()


def test_the_weight_average_goes_on_after_a_resume(scenes, tmp_path):
    settings = {"SOLVER.MAX_ITER": 8, "SOLVER.CHECKPOINT_PERIOD": 1, "SOLVER.AVERAGE_SHARE": 1.0}
    cfg, key = (
        tiny_config(overrides=settings | {"OUTPUT_DIR": str(tmp_path), "DATASETS.TEST": ()}),
        "counter.to_maps.bias",
    )
    Trainer(cfg).train()
    (tmp_path / "last_checkpoint").write_text("model_0000006.pth")
    resumed = Trainer(cfg)
    resumed.resume_or_load()
    resumed.run_step = lambda: resumed.network.get_parameter(key).data.fill_(9)
    resumed.train()
    earlier = [torch.load(tmp_path / f"model_000000{step}.pth")["model"][key] for step in (4, 5, 6)]
    assert torch.allclose(resumed.network.get_parameter(key), (sum(earlier) + 9) / 4)


@pytest.fixture
def train_net_here(scenes, tmp_path, capsys):
    """train_net.py's `main` in this process, which spares the imports. Gives its status and its output."""
    script = runpy.run_path(str(ROOT / "tools/train_net.py"))["main"]
    script.__globals__["default_setup"] = lambda cfg, args: None  # it would leave its log handlers behind

    def run(resume=False, **overrides):
        settings = {"DATASETS.TRAIN": ["scenes_train"], "DATASETS.TEST": [], "OUTPUT_DIR": str(tmp_path)}
        options = as_list(TINY | settings | {"SOLVER.CHECKPOINT_PERIOD": 1} | overrides)
        config = str(ROOT / "configs/light_density.yaml")
        try:
            script(Namespace(config_file=config, opts=options, eval_only=False, resume=resume))
        except SystemExit as stop:
            return stop.code, "".join(capsys.readouterr())
        return 0, ""

    return run


def test_a_diverged_run_says_what_to_do_and_that_helps(train_net_here, tmp_path):
    assert train_net_here(**{"SOLVER.DETECTOR_SHARE": 0.0, "SOLVER.MAX_ITER": 2})[0] == 0
    longer = {"SOLVER.DETECTOR_SHARE": 0.0, "SOLVER.MAX_ITER": 6, "SOLVER.CHECKPOINT_PERIOD": 6}
    status, printed = train_net_here(resume=True, **longer, **{"SOLVER.BASE_LR": 1e30})
    assert (status, "Lower SOLVER.BASE_LR" in printed, "Traceback" in printed) == (2, True, False)
    assert train_net_here(resume=True, **longer)[0] == 0
    assert torch.load(tmp_path / "model_final.pth")["iteration"] == 5


def test_two_runs_cannot_share_a_folder(train_net_here, tmp_path):
    with locked(tmp_path):
        status, printed = train_net_here()
    assert (status, "another run is using it" in printed, list(tmp_path.glob("*.yaml"))) == (2, True, [])


def test_a_folder_that_cannot_be_made_is_named(train_net_here, tmp_path):
    (tmp_path / "file").touch()
    status, printed = train_net_here(OUTPUT_DIR=str(tmp_path / "file" / "run"))
    assert (status, str(tmp_path / "file" / "run") in printed) == (2, True)
