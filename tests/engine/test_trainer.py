import json
import shutil
import socket

import pytest
import torch
from helpers import same_weights, tiny_config

from partcount_d2 import InputError, Predictor
from partcount_d2.engine.export import export_run
from partcount_d2.engine.solver import build_optimizer
from partcount_d2.engine.trainer import Trainer
from partcount_d2.photos import read_photo


def weights(path):
    return torch.load(path, weights_only=True)["model"]


def test_a_run_learns_and_logs(trained_run):
    last = [json.loads(line) for line in (trained_run / "metrics.json").read_text().splitlines()][-1]
    assert last["bbox/AP50"] > 70
    assert last["count/MRD"] < 25
    assert list(trained_run.glob("events.out.tfevents*"))


def test_the_detector_learns_first_and_then_stays_frozen(trained_run):
    early, best_detector = weights(trained_run / "model_0000099.pth"), weights(trained_run / "detector_best.pth")
    final = weights(trained_run / "model_final.pth")
    assert same_weights(early, best_detector, "counter")
    assert not same_weights(early, best_detector, "detector")
    assert same_weights(best_detector, final, "detector")
    assert not same_weights(best_detector, final, "counter")


def test_resume_goes_on_in_the_right_stage_with_the_optimisers_state(train_net, trained_run, tmp_path):
    shutil.copy(trained_run / "model_0000199.pth", tmp_path)
    (tmp_path / "last_checkpoint").write_text("model_0000199.pth")
    done = train_net(tmp_path, "--resume", overrides={"SOLVER.MAX_ITER": 205})
    assert "Starting training from iteration 200" in done.stdout
    final = torch.load(tmp_path / "model_final.pth", weights_only=True)
    assert same_weights(weights(tmp_path / "model_0000199.pth"), final["model"], "detector")
    steps = {int(state["step"]) for state in final["trainer"]["_trainer"]["optimizer"]["state"].values()}
    assert steps == {150, 55}
    assert final["trainer"]["_trainer"]["optimizer"]["param_groups"][-1]["lr"] == 0  # the schedule ran to its end


def test_eval_only_gives_the_figures_of_partcount_evaluate(train_net, partcount, scenes, trained_model, tmp_path):
    done = train_net(tmp_path, "--eval-only", overrides={"MODEL.WEIGHTS": trained_model / "weights.safetensors"})
    lines = partcount("evaluate", scenes["val"], "--model", trained_model)[1].splitlines()[1:5]
    assert [line.split()[0] for line in lines] == ["Boxes", "Counts", "On", "Dots"]
    assert "\n".join(lines) in done.stdout


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({}, "needs MODEL.WEIGHTS"),
        ({"SOLVER.MAX_ITRE": 1}, "MAX_ITRE"),
        ({"MODEL.WEIGHTS": "model_best.pth", "MODEL.COUNTER.NAME": "MSRCounter"}, "not the weights of this config"),
    ],
)
def test_mistakes_get_a_message(train_net, trained_run, tmp_path, monkeypatch, overrides, cause):
    monkeypatch.chdir(trained_run)
    done = train_net(tmp_path, "--eval-only", overrides=overrides)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_two_processes_train_through_both_stages(train_net, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}".split()
    done = train_net(tmp_path, overrides={"SOLVER.IMS_PER_BATCH": 4}, launcher=torchrun)
    assert done.returncode == 0, done.stderr
    assert "World size: 2" in done.stdout
    assert weights(tmp_path / "model_best.pth")["steps_trained"].tolist() == [2, 2]


def test_a_run_with_an_untrained_half_is_not_exported(scenes, tmp_path):
    Trainer(tiny_config(overrides={"MODEL.PARTCOUNT.TRAIN": "detector", "OUTPUT_DIR": str(tmp_path)})).train()
    with pytest.raises(InputError, match="counter was never trained"):
        export_run(tmp_path, tmp_path / "model")


def test_the_best_checkpoints_are_kept_not_the_last(scenes, tmp_path, monkeypatch):
    settings = {"SOLVER.MAX_ITER": 6, "TEST.EVAL_PERIOD": 1, "SOLVER.CHECKPOINT_PERIOD": 1}
    trainer = Trainer(tiny_config(overrides=settings | {"OUTPUT_DIR": str(tmp_path)}))
    # AP, MRD and recall at each step. The last MRD is the lowest, but of too few objects.
    results = iter([(10, 1, 90), (30, 50, 90), (20, 1, 90), (30, 20, 90), (30, 10, 90), (30, 5, 20)])

    def validate():
        ap, mrd, recall = next(results)
        return {"bbox": {"AP": ap}, "count": {"MRD_over_IoUs": mrd, "recall": recall}}

    monkeypatch.setattr(trainer, "validate", validate)
    trainer.train()
    best = weights(tmp_path / "model_best.pth")
    assert same_weights(best, weights(tmp_path / "model_0000001.pth"), "detector")
    assert same_weights(best, weights(tmp_path / "model_0000004.pth"), "counter")


def test_loading_a_detector_leaves_the_counters_frozen_statistics(scenes, tmp_path):
    settings = {"MODEL.COUNTER.FPN.NORM": "FrozenBN", "MODEL.WEIGHTS": str(tmp_path / "detector.pth")}
    trainer = Trainer(tiny_config(overrides=settings | {"OUTPUT_DIR": str(tmp_path)}))
    torch.save({"model": trainer.network.detector.state_dict(prefix="detector.")}, tmp_path / "detector.pth")
    variance = trainer.network.counter.backbone.fpn_output2.norm.running_var.fill_(3)
    trainer.resume_or_load(resume=False)
    trainer.train()
    assert (variance == 3).all()


def test_each_halfs_gradients_are_clipped_together_whatever_the_others_are():
    cfg = tiny_config(overrides={"SOLVER.MUON": False})  # which would clear those that it uses
    model = Trainer.build_model(cfg)
    for half, size in (model.detector, 1), (model.counter, 1000):
        for parameter in half.parameters():
            parameter.grad = torch.full_like(parameter, size)
    build_optimizer(cfg, model).step()
    for half in model.detector, model.counter:
        norm = torch.cat([parameter.grad.flatten() for parameter in half.parameters()]).double().norm()
        assert norm.item() == pytest.approx(cfg.SOLVER.MAX_GRAD_NORM, rel=1e-3)


def test_two_classes_trained_together(train_net, scenes, tmp_path):
    """Green and purple clusters as two classes."""
    content = json.loads(scenes["train"].read_text())
    content["categories"] = [{"id": 5, "name": "green"}, {"id": 2, "name": "purple"}]
    for image in content["images"]:
        image["file_name"] = str(scenes["train"].parent / image["file_name"])
    for annotation in content["annotations"]:
        x, y = torch.tensor(annotation["parts"]).long().T
        _, green, blue = read_photo(content["images"][annotation["image_id"] - 1]["file_name"])[y, x].mean(0)
        annotation["category_id"] = 5 if green > blue else 2
    (tmp_path / "two.json").write_text(json.dumps(content))
    data = [str(tmp_path / "two.json")]
    settings = {"MODEL.RETINANET.NUM_CLASSES": 2, "SOLVER.DETECTOR_SHARE": 0.0, "SOLVER.MAX_ITER": 200}
    train_net(tmp_path / "run", overrides=settings | {"DATASETS.TRAIN": data, "DATASETS.TEST": data})

    info = export_run(tmp_path / "run", tmp_path / "model")
    assert [category.name for category in info.categories] == ["green", "purple"]
    assert info.validation["bbox"]["AP50"] > 70
    predictor = Predictor(tmp_path / "model")
    assert {obj.category for image in content["images"] for obj in predictor(image["file_name"])} == {0, 1}
