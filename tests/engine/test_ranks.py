import json
import socket
from operator import itemgetter
from pathlib import Path

import pytest
import torch
from detectron2.evaluation.testing import flatten_results_dict
from helpers import same_weights, tiny_config

from partcount_d2.engine.loading import build_trained_model
from partcount_d2.engine.trainer import Trainer
from partcount_d2.report.figures import describe


@pytest.fixture
def torchrun(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}".split()


def figures_of_one_process(weights, folder):
    cfg = tiny_config(overrides={"OUTPUT_DIR": str(folder)})
    figures = Trainer.test(cfg, build_trained_model(cfg, weights))
    assert figures["count"]["objects"] > 10
    return figures


def test_two_ranks_end_alike_even_if_one_has_no_crops(train_net, trained_run, torchrun, tmp_path):
    start = trained_run / "model_best.pth"
    settings = {"SOLVER.IMS_PER_BATCH": 4, "SOLVER.BASE_LR": 1e-4, "MODEL.WEIGHTS": start}
    done = train_net(tmp_path, overrides=settings, launcher=[*torchrun, Path(__file__).with_name("watched_rank.py")])
    assert done.returncode == 0, done.stderr

    first, second = (torch.load(tmp_path / f"rank_{rank}.pth") for rank in (0, 1))
    before = torch.load(start)["model"]
    assert same_weights(first, second, "")
    assert (second["steps_trained"] - before["steps_trained"]).tolist() == [2, 2]
    assert not same_weights(before, second, "counter.to_maps")

    logged = max(map(json.loads, (tmp_path / "metrics.json").read_text().splitlines()), key=itemgetter("iteration"))
    alone = flatten_results_dict(figures_of_one_process(tmp_path / "model_final.pth", tmp_path))
    assert {name: logged[name] for name in alone} == pytest.approx(alone, rel=1e-4)


def test_two_ranks_evaluate_as_one_does(train_net, trained_run, torchrun, tmp_path):
    weights = trained_run / "model_best.pth"
    done = train_net(tmp_path, "--eval-only", overrides={"MODEL.WEIGHTS": weights}, launcher=torchrun)
    assert "World size: 2" in done.stdout
    assert describe(figures_of_one_process(weights, tmp_path)) in done.stdout
