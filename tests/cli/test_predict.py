import subprocess
import sys

import numpy as np
import pytest
from helpers import read_table
from PIL import Image

from partcount_d2 import Predictor
from partcount_d2.labels.coco import read_coco
from partcount_d2.synthetic.grapes import render_scene

SCENE = render_scene(7, clusters=4)[0]


def save(path, pixels=SCENE):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def test_tables_predictions_and_overlays_agree(partcount, tmp_path):
    photo = save(tmp_path / "plot1" / "a.png")
    save(tmp_path / "plot2" / "row" / "a, é.JPG")
    out = tmp_path / "out"
    assert partcount("predict", tmp_path / "plot1", tmp_path / "plot2", "--out", out)[0] == 0

    photos, objects = read_table(out / "photos.csv"), read_table(out / "objects.csv")
    assert ",".join(photos[0]) == "photo,group,status,objects,parts,message"
    assert ",".join(objects[0]) == "photo,group,object,class,score,x1,y1,x2,y2,at_edge,count,count_low,count_high"
    assert [(row["photo"], row["group"]) for row in photos] == [
        ("plot1/a.png", "plot1"),
        ("plot2/row/a, é.JPG", "plot2/row"),
    ]
    counts = [int(row["count"]) for row in objects if row["group"] == "plot1"]
    assert (len(counts), sum(counts)) == (int(photos[0]["objects"]), int(photos[0]["parts"]))
    assert all(int(row["count_low"]) <= int(row["count"]) <= int(row["count_high"]) for row in objects)

    predicted = read_coco(out / "predictions.json").photos[0]
    assert predicted.path.samefile(photo)
    assert [len(obj.parts) for obj in predicted.objects] == counts != []
    assert Image.open(out / "overlays" / "plot1" / "a.png.jpg").width == 2048

    predictor = Predictor()
    for same in [(photo,), (str(photo),), (Image.open(photo),), (SCENE, "RGB"), (SCENE[..., ::-1], "BGR")]:
        assert [obj.count for obj in predictor(*same)] == counts


def test_a_bad_photo_fails_alone_and_a_blank_one_counts_zero(partcount, tmp_path):
    save(tmp_path / "blank.png", np.full((300, 400, 3), 128, np.uint8))
    save(tmp_path / "dot.png", np.zeros((1, 1, 3), np.uint8))
    for name in ("empty.jpg", ".hidden.jpg", "Thumbs.db"):
        (tmp_path / name).touch()
    status, _, errors = partcount("predict", tmp_path, "--out", tmp_path / "out")
    assert (status, "empty.jpg" in errors) == (1, True)
    rows = [(row["photo"], row["status"], row["objects"]) for row in read_table(tmp_path / "out" / "photos.csv")]
    assert rows == [("blank.png", "ok", "0"), ("dot.png", "ok", "0"), ("empty.jpg", "failed", "")]


def test_an_object_that_the_frame_cuts_is_marked(partcount, tmp_path):
    x1, _, x2, _ = Predictor()(SCENE, "RGB")[-1].box
    partcount("predict", save(tmp_path / "a.png", SCENE[:, : int(0.3 * x1 + 0.7 * x2)]), "--out", tmp_path)
    assert [row["at_edge"] for row in read_table(tmp_path / "objects.csv")] == ["0", "0", "0", "1"]


def test_a_second_run_replaces_its_own_files_and_never_reads_them(partcount, tmp_path):
    first = save(tmp_path / "a.jpg")
    partcount("predict", tmp_path, "--out", tmp_path / "out")
    first.rename(tmp_path / "b.jpg")
    assert partcount("predict", tmp_path, "--out", tmp_path / "out")[0] == 0
    assert [row["photo"] for row in read_table(tmp_path / "out" / "photos.csv")] == ["b.jpg"]
    assert [path.name for path in (tmp_path / "out" / "overlays").iterdir()] == ["b.jpg"]


def test_corrected_predictions_are_not_replaced(partcount, tmp_path):
    arguments = ("predict", save(tmp_path / "a.jpg"), "--out", tmp_path / "out")
    partcount(*arguments)
    (tmp_path / "out" / "predictions.json").write_text("corrected")
    status, _, errors = partcount(*arguments)
    assert (status, "predictions.json" in errors) == (2, True)
    assert (tmp_path / "out" / "predictions.json").read_text() == "corrected"


def test_a_run_in_which_every_photo_fails_keeps_the_earlier_results(partcount, tmp_path):
    partcount("predict", save(tmp_path / "a.jpg"), "--out", tmp_path / "out")
    (tmp_path / "bad.jpg").touch()
    assert partcount("predict", tmp_path / "bad.jpg", "--out", tmp_path / "out")[0] == 2
    assert read_table(tmp_path / "out" / "photos.csv")[0]["photo"] == "a.jpg"


def test_names_cannot_become_formulas(partcount, tmp_path):
    partcount("predict", save(tmp_path / "=1+1.jpg"), "--out", tmp_path, "--no-report")
    assert read_table(tmp_path / "objects.csv")[0]["photo"] == "'=1+1.jpg"
    assert not (tmp_path / "overlays").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no such file"),
        (["empty"], "No photos"),
        (["a.jpg", "--model", "pears"], "pears"),
        (["a.jpg", "--min-score", "40"], "at most 1"),
        (["a.jpg", "--device", "tpu"], "tpu"),
    ],
)
def test_mistakes_get_one_message_and_write_nothing(partcount, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.jpg")
    (tmp_path / "empty").mkdir()
    status, _, errors = partcount("predict", *arguments, "--out", "out")
    assert (status, cause in errors, errors.count("\n")) == (2, True, 1)
    assert not (tmp_path / "out").exists()


def test_counting_imports_neither_pytorch_nor_detectron2_and_leaves_no_telemetry(tmp_path):
    (home := tmp_path / "home").mkdir()
    command = [sys.executable, "-X", "importtime", "-m", "partcount_d2", "predict", save(tmp_path / "a.jpg")]
    done = subprocess.run(
        [*command, "--out", tmp_path], capture_output=True, text=True, check=True, env={"HOME": str(home)}
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "detectron2"}
    assert not list(home.iterdir())
