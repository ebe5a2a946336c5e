import numpy as np
import pytest
import torch
from detectron2.data import DatasetCatalog
from helpers import tiny_config

from partcount_d2.engine.trainer import Trainer
from partcount_d2.modeling.counters import CropTargets, build_counter
from partcount_d2.modeling.counters.density import poisson_loss
from partcount_d2.modeling.counters.detect_regress import heat_map, smooth_nms
from partcount_d2.modeling.counters.dot_maps import find_peaks

DOTS = torch.tensor([[[0.21, 0.303], [0.704, 0.32], [0.508, 0.81], [torch.nan, torch.nan]]])


@pytest.mark.parametrize("config", ["light_msr", "light_dr", "light_density"])
def test_each_counter_learns(scenes, tmp_path, config):
    settings = {"MODEL.PARTCOUNT.TRAIN": "counter", "SOLVER.MAX_ITER": 250, "OUTPUT_DIR": str(tmp_path)}
    if config == "light_dr":
        settings["MODEL.COUNTER.CROP_SIZE"] = (224, 128)  # the peaks of D+R need a few cells between them
    if config == "light_msr":  # one number a crop teaches slowly
        settings |= {"SOLVER.MAX_ITER": 500, "SOLVER.COUNTER_LR_FACTOR": 1.0}
    trainer = Trainer(tiny_config(config, settings))
    trainer.train()
    true = np.array([a["count"] for record in DatasetCatalog.get("scenes_val") for a in record["annotations"]])
    guessing = np.abs(true - np.median(true)).mean()
    assert trainer.test(trainer.cfg, trainer.network)["count_on_true_boxes"]["MAE"] < 0.6 * guessing


def test_smooth_nms_sums_to_the_number_of_peaks():
    heat = heat_map(DOTS, (80, 80), (1, 1))
    assert smooth_nms(heat).sum() == pytest.approx(3, abs=0.05)
    assert smooth_nms(torch.zeros(1, 80, 80)).sum() < 0.05


def test_peaks_lie_between_the_cells():
    heat = heat_map(DOTS, (40, 30), (0.6, 0.6))
    found = find_peaks(heat, heat)["parts"][0, :3]
    assert torch.cdist(DOTS[0, :3], found).amin(1).max() < 0.1 / 30


def test_poisson_loss_is_least_at_one_part_per_dot():
    density = heat_map(DOTS, (40, 30), (0.6, 0.6))
    totals = [2.5, 2.9, 3.0, 3.1, 3.5]
    assert totals[np.argmin([poisson_loss(density / density.sum() * total, DOTS).item() for total in totals])] == 3


def test_density_counts_lean_towards_whole_parts(monkeypatch):
    counter = build_counter(tiny_config("light_density"))
    heat = heat_map(DOTS, (40, 30), (0.6, 0.6))
    for mass, count in (1.0, 3.0), (0.8, 2.7), (1.2, 3.3), (0.1, 0.15):
        density = heat / heat.sum() * 3 * mass
        monkeypatch.setattr(counter, "maps", lambda crops, density=density: (density, torch.ones_like(density)))
        assert counter(None)["counts"].item() == pytest.approx(count, abs=0.01)


def test_msr_answers_with_its_lowest_variance_and_trains_every_level(monkeypatch):
    counter = build_counter(tiny_config("light_msr"))
    counts, log_variances = torch.tensor([[1.0, 2.0, 3.0]]), torch.tensor([[1.0, -1.0, 0.0]])
    monkeypatch.setattr(counter, "per_level", lambda crops: (counts, log_variances))
    assert counter(None)["counts"].item() == 40
    assert counter(None)["variances"].item() == pytest.approx(400 / np.e)
    loss = counter.losses(None, CropTargets(torch.tensor([40.0]), None, None, None))["loss_count"]
    assert loss.item() == pytest.approx(((1 / np.e + 1) + (0 - 1) + (1 + 0)) / 3)
