"""A model that outlines, from `train` to `predict`, `evaluate` and `summarize`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, as_list, read_table
from PIL import Image
from small_fruit import TINY_PROPOSER, discs, write_discs

from partcount_d2 import Predictor, load_model
from partcount_d2.cli import main
from partcount_d2.engine import recipe
from partcount_d2.inference.outlining import Candidates
from partcount_d2.labels.model import Photo
from partcount_d2.labels.reading import read_labels
from partcount_d2.metrics.mask_recall import MaskOutcome
from partcount_d2.synthetic.apples import paint_apples


def shrink(monkeypatch, steps):
    light_config, set_schedule = recipe.light_config, recipe.set_schedule

    def tiny_config(name):
        cfg = light_config(name)
        cfg.merge_from_list(as_list(TINY_PROPOSER | {"SOLVER.BASE_LR": 0.006, "MODEL.PROPOSALS.ATTENTION_POWER": 1.0}))
        return cfg

    def short_schedule(cfg, photos):
        set_schedule(cfg, photos)
        cfg.SOLVER.MAX_ITER, cfg.SOLVER.AVERAGE_SHARE, cfg.INPUT.WINDOW = steps, 0.1, (96, 96)

    monkeypatch.setattr(recipe, "light_config", tiny_config)
    monkeypatch.setattr(recipe, "set_schedule", short_schedule)


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return write_discs(tmp_path_factory.mktemp("discs"), range(20))


@pytest.fixture(scope="module")
def model(labels, tmp_path_factory):
    out = tmp_path_factory.mktemp("models") / "discs"
    with pytest.MonkeyPatch.context() as monkeypatch, pytest.raises(SystemExit) as stop:
        shrink(monkeypatch, 250)
        main(["train", str(labels), "--out", str(out), "--minutes", "60"])
    assert not stop.value.code
    return out


def test_train_on_masks_makes_a_model_that_finds_them(model, partcount, tmp_path):
    assert json.loads((model / "model.json").read_text())["kind"] == "outliner"
    assert (model / "validation.html").exists()
    unseen = write_discs(tmp_path, range(100, 106))
    figures = json.loads(partcount("evaluate", unseen, "--model", model, "--json")[1])
    assert figures["masks"]["F1"] > 85
    assert figures["proposals"]["AR@100"] > 50
    assert "AR@100" in partcount("evaluate", unseen, "--model", model)[1]


def test_train_net_gives_the_figures_of_evaluate(model, partcount, tmp_path):
    val = model / "val.json"
    options = {"MODEL.WEIGHTS": model / "weights.safetensors", "DATASETS.TEST": [str(val)], "OUTPUT_DIR": tmp_path}
    command = [ROOT / "tools/train_net.py", "--config-file", model / "config.yaml", "--eval-only"]
    command += as_list(options | {"DATASETS.TRAIN": []})
    printed = subprocess.run([sys.executable, *map(str, command)], capture_output=True, text=True, check=True).stdout
    rows = [line.split("copypaste: ")[1].split(",") for line in printed.splitlines() if "copypaste" in line]
    figures = json.loads(partcount("evaluate", val, "--model", model, "--json")[1])
    assert list(map(float, rows[2][:2])) == pytest.approx(list(figures["proposals"].values())[:2], abs=0.6)
    assert list(map(float, rows[5])) == pytest.approx(list(figures["masks"].values()), abs=0.01)


@pytest.mark.parametrize("size", [(1, 1), (50, 37), (96, 144)])
def test_the_graph_agrees_with_the_modules_at_any_size(model, size):
    pixels = discs(7)[0][: size[0], : size[1]].copy()
    graph, modules = (Candidates(n, pixels, 0.2).objects(0.2) for n in (Predictor(model).networks, load_model(model)))
    assert [obj.score for obj in graph] == pytest.approx([obj.score for obj in modules], abs=1e-3)
    assert len(MaskOutcome(Photo("", *size[::-1], modules), [], graph).matches(0.95)) == len(modules)


def test_predict_writes_masks_and_fruit_counts_without_pytorch(model, partcount, tmp_path):
    (tmp_path / "row").mkdir()
    pixels, truth = discs(1, columns=20, rows=8)  # two tiles
    Image.fromarray(pixels).save(tmp_path / "row/many.png")
    Image.fromarray(pixels[:2]).save(tmp_path / "row/none.png")
    script = "import sys; sys.modules.update(torch=None, detectron2=None); from partcount_d2.cli import main; main()"
    arguments = ["predict", tmp_path / "row", "--model", model, "--out", tmp_path / "out"]
    subprocess.run([sys.executable, "-c", script, *map(str, arguments)], check=True, capture_output=True)

    written = (tmp_path / "out/predictions.json").read_bytes()
    found = read_labels(tmp_path / "out/predictions.json").photos[0].objects
    assert len(MaskOutcome(Photo("", 960, 384, truth), [], found).matches()) > 140
    photos, objects = (read_table(tmp_path / "out" / name) for name in ("photos.csv", "objects.csv"))
    assert [(row["objects"], row["parts"]) for row in photos] == [(str(len(found)), ""), ("0", "")]
    assert {row[column] for row in objects for column in ("count", "count_low", "count_high")} == {""}
    assert "2 of the photos had been counted before" in partcount(*arguments)[1]
    assert (tmp_path / "out/predictions.json").read_bytes() == written
    partcount("summarize", tmp_path / "out/objects.csv", "--out", tmp_path / "groups.csv")
    assert float(read_table(tmp_path / "groups.csv")[0]["objects_per_photo"]) == len(found) / 2


def test_the_reports_mean_has_all_the_fruit_that_the_run_kept(partcount, tmp_path):
    Image.fromarray(paint_apples(1, *discs(1, cell=96))[0]).save(tmp_path / "a.png")
    partcount("predict", tmp_path / "a.png", "--model", "apples", "--min-score", 0.05, "--out", tmp_path / "out")
    scores = [float(row["score"]) for row in read_table(tmp_path / "out/objects.csv")]
    assert min(scores) < Predictor("apples").min_score
    assert f'"mean": {len(scores)}.0' in (tmp_path / "out/report.html").read_text("utf-8")


def test_tile_brings_larger_fruit_to_the_models_size(model):
    pixels, truth = discs(2, cell=192, radii=(36, 52))
    found = Predictor(model, tile=4 * 768)(pixels, "RGB")
    assert len(MaskOutcome(Photo("", 576, 384, truth), [], found).matches()) >= 5


def test_training_goes_on_from_a_model_at_the_labels_scale(model, partcount, monkeypatch, tmp_path):
    shrink(monkeypatch, 2)
    large = write_discs(tmp_path, range(5), cell=192, radii=(47, 48))
    status, printed, _ = partcount("train", large, "--from", model, "--out", tmp_path / "next")
    assert not status
    assert "at 51% of their size" in printed


def edited(labels, change):
    content = json.loads(labels.read_text())
    change(content)
    labels.with_name("edited.json").write_text(json.dumps(content))
    return labels.with_name("edited.json")


def drop_a_mask(content):
    del content["annotations"][3]["segmentation"]


def add_a_class(content):
    content["categories"].append({"id": 2, "name": "pear"})
    for annotation in content["annotations"][::2]:
        annotation["category_id"] = 2


def add_counts(content):
    for annotation in content["annotations"]:
        annotation["count"] = 3


def test_mistakes_get_one_message(model, labels, partcount, tmp_path):
    def refusal(*arguments):
        status, _, message = partcount(*arguments)
        assert status == 2
        return message

    out = ["--out", tmp_path / "out"]
    assert "no mask" in refusal("train", edited(labels, drop_a_mask), *out)
    assert "no mask" in refusal("evaluate", edited(labels, drop_a_mask), "--model", model)
    assert "--object" in refusal("train", edited(labels, add_a_class), *out)
    assert "outlines objects" in refusal("train", edited(labels, add_counts), "--from", model, *out)
    assert "counts parts" in refusal("train", labels, "--from", "grapes", *out)
    assert "only outlines" in refusal("predict", labels.parent, "--model", model, "--boxes", labels, *out)
    assert not (tmp_path / "out").exists()


def test_the_shipped_model_finds_no_apples_in_a_blank_photo():
    assert Predictor("apples")(Image.new("RGB", (300, 200), "white")) == []


def test_the_shipped_model_keeps_its_f1(partcount):
    labels = Path(os.getenv("DETECTRON2_DATASETS", "datasets"), "add256/apples_test.json")
    if not labels.exists():
        pytest.skip("needs ADD 256 under $DETECTRON2_DATASETS")
    assert json.loads(partcount("evaluate", labels, "--model", "apples", "--json")[1])["masks"]["F1"] > 80
