import pytest
import torch
from helpers import tiny_config
from small_fruit import tiny_proposer, write_discs

from partcount_d2 import register_parts_dataset
from partcount_d2.engine.trainer import Trainer


def first_loss(cfg, folder, mixed):
    cfg.merge_from_list(["OUTPUT_DIR", str(folder), "SOLVER.AMP.ENABLED", mixed, "SOLVER.MAX_ITER", 2])
    cfg.DATASETS.TEST, cfg.SOLVER.DETECTOR_SHARE = (), 0.0
    trainer, kinds = Trainer(cfg), set()
    for module in trainer.network.modules():
        if isinstance(module, torch.nn.Conv2d):
            module.register_forward_hook(lambda _, __, output: kinds.add(output.dtype))
    trainer.train()
    assert kinds == {torch.bfloat16 if mixed else torch.float32}
    assert all(weight.dtype == torch.float32 and weight.isfinite().all() for weight in trainer.network.parameters())
    return trainer.storage.history("total_loss").values()[0][0]


@pytest.mark.parametrize("name", ["light_density", "light_dr", "light_msr", "apples"])
def test_amp_on_a_cpu_computes_in_bfloat16_with_nearly_the_same_loss(scenes, tmp_path, name):
    register_parts_dataset(f"discs_{name}", write_discs(tmp_path / "discs", range(3)))
    discs = {"DATASETS.TRAIN": (f"discs_{name}",)}
    full, mixed = (
        first_loss(tiny_proposer(name, discs) if name == "apples" else tiny_config(name), tmp_path, mixed)
        for mixed in (False, True)
    )
    assert mixed == pytest.approx(full, rel=0.03)
