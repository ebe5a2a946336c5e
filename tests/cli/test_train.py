import errno
import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest
import tiny_training
import torch
from safetensors.torch import load_file

from partcount_d2 import Predictor
from partcount_d2.engine.loading import read_saved_config
from partcount_d2.safe_files import locked
from partcount_d2.synthetic.grapes import GRAPES, render_scene
from partcount_d2.synthetic.scenes import write_scenes


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    render = partial(render_scene, size=(200, 160), clusters=3, berry_radius=4)
    return write_scenes(tmp_path_factory.mktemp("ענבים, 2024"), render, range(10), GRAPES)


@pytest.fixture
def train(partcount, labels, tmp_path):
    def run(*options, source=labels, out=tmp_path / "model", before_step=lambda trainer: None):
        with pytest.MonkeyPatch.context() as patch:
            tiny_training.shrink(patch, before_step)
            return partcount("train", source, "--out", out, *options)

    return run


def edited(labels, name, change):
    content = json.loads(labels.read_text())
    change(content)
    labels.with_name(name).write_text(json.dumps(content))
    return labels.with_name(name)


def at_step(step, action):
    return lambda trainer: trainer.iter == step and action(trainer)


def interrupt(trainer):
    raise KeyboardInterrupt


def saved(tmp_path):
    return torch.load(tmp_path / "model.training" / "checkpoint.pth", weights_only=True)


def test_a_killed_training_goes_on_to_a_whole_model(train, labels, tmp_path):
    out = tmp_path / "model"
    command = [sys.executable, tiny_training.__file__, "10", "train", labels, "--out", out]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert not out.exists()
    checkpoint, steps, key = saved(tmp_path), [], "counter.to_maps.weight"
    assert checkpoint["trainer"]["hooks"]["WeightAveraging"]["samples"] == 2

    def watch(trainer):
        adam_steps = int(trainer.optimizer.state[trainer.network.get_parameter(key)]["step"])
        samples = trainer.state_dict()["hooks"]["WeightAveraging"]["samples"]
        steps.append((trainer.iter, trainer.network.learning, adam_steps, samples))

    status, output, _ = train(before_step=watch)
    assert (status, steps) == (0, [(10, "counter", 4, 2), (11, "counter", 5, 3)])
    assert "17% of the training to do" in output
    assert "detector 6, counter 6" in output
    assert "too few to learn well" in output
    assert list(tmp_path.iterdir()) == [out]

    weights = load_file(out / "weights.safetensors")
    assert all(value.equal(weights[name]) for name, value in checkpoint["model"].items() if "detector." in name)
    assert Predictor(out).info.categories == [GRAPES]
    assert "on its validation photos" in (out / "validation.html").read_text()
    sides = [json.loads((out / name).read_text())["images"] for name in ("train.json", "val.json")]
    photos = [(out / image["file_name"]).resolve() for side in sides for image in side]
    assert sorted(photos) == sorted(labels.parent.glob("*.jpg"))

    status, _, error = train()
    assert (status, "will not be replaced" in error) == (2, True)

    # Photos with only some objects boxed teach the counter, and leave the detector of --from as it is.
    status, output, _ = train("--from", out, "--not-exhaustive", out=tmp_path / "next")
    later = load_file(tmp_path / "next" / "weights.safetensors")
    assert (status, "counter 12" in output) == (0, True)
    assert all(later[name].equal(value) for name, value in weights.items() if name.startswith("detector."))
    assert not later[key].equal(weights[key])


def test_counts_alone_in_two_classes_train_msr(train, labels, tmp_path):
    def change(content):
        content["categories"] = [{"id": 7, "name": "=red <b>"}, {"id": 3, "name": "緑"}]
        for number, annotation in enumerate(content["annotations"]):
            annotation |= {"count": len(annotation.pop("parts")), "category_id": (7, 3)[number % 2]}

    def part(start, stop):
        def keep(content):
            change(content)
            content["images"] = content["images"][start:stop]
            ids = {image["id"] for image in content["images"]}
            content["annotations"] = [one for one in content["annotations"] if one["image_id"] in ids]

        return edited(labels, f"from {start}.json", keep)

    out = tmp_path / "new folder" / "דגם 1.0"
    status, output, _ = train("--val", part(8, 10), source=part(0, 8), out=out)
    assert (status, "Validation     2 photos" in output) == (0, True)
    assert read_saved_config(out / "config.yaml").MODEL.COUNTER.NAME == "MSRCounter"
    assert {category.name for category in Predictor(out).info.categories} == {"=red <b>", "緑"}


def test_an_unfinished_training_is_kept_from_other_runs(train, labels, tmp_path):
    status, output, _ = train(before_step=at_step(2, interrupt))
    assert (status, "The same command goes on" in output) == (130, True)

    status, _, error = train(source=edited(labels, "fewer.json", lambda content: content["annotations"].pop()))
    assert (status, "unfinished training from other labels" in error) == (2, True)
    with locked(tmp_path / "model.training"):
        status, _, error = train()
    assert (status, "another run is using it" in error) == (2, True)
    assert saved(tmp_path)["trainer"]["iteration"] == 1


@pytest.mark.parametrize(("step", "weight"), [(2, "detector.head.bbox_pred.bias"), (8, "counter.to_maps.bias")])
@pytest.mark.parametrize("spoiled", ["weight", "gradient"])
def test_nan_stops_it_and_keeps_the_last_good_checkpoint(train, tmp_path, step, weight, spoiled):
    def spoil(trainer):
        parameter = trainer.network.get_parameter(weight)
        parameter.data.fill_(torch.nan) if spoiled == "weight" else parameter.register_hook(lambda g: g * torch.nan)

    status, _, error = train(before_step=at_step(step, spoil))
    assert (status, "NaN" in error, "partcount check" in error) == (2, True, True)
    assert saved(tmp_path)["trainer"]["iteration"] == step - 1
    assert all(value.isfinite().all() for value in saved(tmp_path)["model"].values())


def test_a_full_disk_is_named_and_leaves_the_checkpoint_whole(train, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    status, _, error = train(before_step=at_step(2, lambda _: monkeypatch.setattr(os, "fsync", full)))
    assert (status, "checkpoint.pth: No space left" in error) == (2, True)
    assert saved(tmp_path)["trainer"]["iteration"] == 1
    assert not list(tmp_path.rglob("*.partial"))


def test_a_folder_of_the_users_is_not_taken_for_the_runs(train, tmp_path):
    (tmp_path / "model.training").mkdir()
    (notes := tmp_path / "model.training" / "notes.txt").write_text("mine")
    status, _, error = train()
    assert (status, "is in the way" in error, list(notes.parent.iterdir())) == (2, True, [notes])


def uncounted(content):
    for annotation in content["annotations"]:
        del annotation["parts"]
        annotation.pop("count", None)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (uncounted, [], "Dot or count the parts of at least 10 more"),
        (lambda content: content.update(annotations=content["annotations"][:2]), [], "needs at least 3"),
        (lambda content: content["images"][0].update(file_name="gone.jpg"), [], "gone.jpg"),
        (lambda content: None, ["--not-exhaustive"], "--from MODEL"),
        (lambda content: None, ["--from", "nowhere"], "nowhere: not a folder with"),
        (lambda content: None, ["--minutes", "0"], "--minutes must be above 0"),
    ],
)
def test_what_is_missing_is_said_and_nothing_is_written(train, labels, tmp_path, change, options, cause):
    status, _, error = train(*options, source=edited(labels, "lacking.json", change))
    assert (status, cause in error, list(tmp_path.iterdir())) == (2, True, [])


def test_a_stop_before_the_first_checkpoint_leaves_nothing(train, tmp_path):
    assert train(before_step=interrupt)[0] == 130
    assert not list(tmp_path.iterdir())
