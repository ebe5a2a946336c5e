import json
import shutil
import subprocess
import sys

import numpy as np
import pillow_heif
import pytest
from helpers import read_table
from PIL import Image
from small_runs import small_model

from partcount_d2 import Predictor
from partcount_d2.field.calibration import Calibration, Line
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Category, Labels, Object, Photo
from partcount_d2.labels.to_coco import to_coco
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
    assert len(list((tmp_path / "out" / "report_files").iterdir())) == 4


def test_a_copied_report_holds_no_photos(partcount, tmp_path):
    partcount("predict", save(tmp_path / "a.jpg"), "--out", tmp_path / "out")
    copy = shutil.copytree(tmp_path / "out" / "report_files", tmp_path / "sent" / "pictures")
    for inputs in [copy.parent], list(copy.glob("*.jpg")):
        status, _, errors = partcount("predict", *inputs, "--out", tmp_path / "again")
        assert (status, "No photos" in errors) == (2, True)


def test_a_run_without_a_report_leaves_no_outdated_one(partcount, tmp_path):
    arguments = ("predict", save(tmp_path / "a.jpg"), "--out", tmp_path / "out")
    partcount(*arguments)
    partcount(*arguments, "--no-report")
    left = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert [name for name in left if not name.startswith(".partcount-")] == [
        "objects.csv",
        "photos.csv",
        "predictions.json",
    ]


def test_each_photo_has_its_own_overlay(partcount, tmp_path):
    for name in ("a.jpg", "a.png", "a.png.jpg"):
        save(tmp_path / name, SCENE[:40, :40])
    assert partcount("predict", tmp_path, "--out", tmp_path / "out")[0] == 0
    assert len(list((tmp_path / "out" / "overlays").iterdir())) == 3


@pytest.mark.parametrize("pattern", ["predictions.json", "report.html", "report_files/*crops*", "report_files/*.js"])
def test_edited_files_are_not_replaced(partcount, tmp_path, pattern):
    arguments = ("predict", save(tmp_path / "a.jpg"), "--out", tmp_path / "out")
    partcount(*arguments)
    (edited,) = (tmp_path / "out").glob(pattern)
    edited.write_text("corrected")
    status, _, errors = partcount(*arguments)
    assert (status, edited.name in errors) == (2, True)
    assert edited.read_text() == "corrected"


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
        (["a.jpg", "--calibration", "a.jpg"], "not a calibration"),
        (["a.jpg", "--boxes", "none.json"], "none.json"),
        (["a.jpg", "--boxes", "none.json", "--min-score", "0.5"], "--boxes skips"),
        (["a.jpg", "--object", "ear"], "add --boxes"),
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


def write_boxes(path, boxes_by_photo, size=SCENE.shape[1::-1]):
    photos = [Photo(photo, *size, list(map(Object, boxes))) for photo, boxes in boxes_by_photo.items()]
    path.write_text(json.dumps(to_coco(Labels([Category("bunch")], photos), path.parent, "")))
    return path


def test_given_boxes_are_all_counted_in_their_order(partcount, tmp_path):
    true = render_scene(7, clusters=4)[1]
    boxes = [obj.box for obj in true] + [(0, 0, 20, 20)]
    photos = [save(tmp_path / "photos" / name) for name in ("boxed.png", "empty.png", "unlabelled.png")]
    small = save(tmp_path / "photos" / "resized.png", SCENE[::2, ::2])
    labels = write_boxes(tmp_path / "labels.json", {photos[0]: boxes, photos[1]: [], small: boxes})
    options = ("--boxes", labels, "--not-exhaustive", "--out", tmp_path / "out")
    assert partcount("predict", tmp_path / "photos", *options)[0] == 1

    objects = read_table(tmp_path / "out" / "objects.csv")
    written = [[float(row[side]) for side in ("x1", "y1", "x2", "y2")] for row in objects]
    assert np.allclose(written, boxes, atol=0.15)
    assert sum(int(row["count"]) for row in objects[:4]) == pytest.approx(sum(obj.count for obj in true), rel=0.1)
    rows = read_table(tmp_path / "out" / "photos.csv")
    assert [row["objects"] for row in rows] == ["5", "0", "", ""]
    assert ("resized" in rows[2]["message"], "not in the labels" in rows[3]["message"]) == (True, True)
    assert not read_coco(tmp_path / "out" / "predictions.json").photos[0].exhaustive


def test_boxes_go_to_a_namesake_only_if_their_own_photo_is_gone_or_on_request(partcount, tmp_path):
    (tmp_path / "labels").mkdir()
    own = tmp_path / "labels" / "a.png"
    labels = write_boxes(tmp_path / "labels" / "labels.json", {own: [(0, 0, 50, 50)]})
    arguments = ("predict", save(tmp_path / "other" / "a.png"), "--boxes", labels, "--out", tmp_path / "out")
    assert partcount(*arguments)[0] == 0
    save(own)
    status, _, errors = partcount(*arguments)
    assert (status, "--images" in errors) == (2, True)
    assert partcount(*arguments, "--images", tmp_path / "other")[0] == 0


def test_a_calibration_adds_actual_counts(partcount, tmp_path):
    line = Line(slope=1.5, intercept=2, views=9, bunches=9, visible_range=(1, 99), mrd_percent=None, one_minus_fvu=None)
    (tmp_path / "line.json").write_text(Calibration(classes={"cluster": line}).model_dump_json())
    partcount("predict", save(tmp_path / "a.png"), "--calibration", tmp_path / "line.json", "--out", tmp_path)
    rows = read_table(tmp_path / "objects.csv")
    assert list(rows[0])[-2:] == ["count_high", "actual"]
    assert [float(row["actual"]) for row in rows] == [1.5 * int(row["count"]) + 2 for row in rows]
    assert '"calibrated": true' in (tmp_path / "report.html").read_text("utf-8")


def test_heic_is_read_under_any_suffix_in_a_fresh_process(tmp_path):
    pillow_heif.from_pillow(Image.fromarray(SCENE[:64, :64])).save(tmp_path / "a.jpg")
    command = [sys.executable, "-m", "partcount_d2", "predict", tmp_path, "--out", tmp_path, "--no-report"]
    subprocess.run(command, check=True, capture_output=True)
    assert read_table(tmp_path / "photos.csv")[0]["status"] == "ok"


def test_counting_imports_no_library_that_it_does_not_need_and_leaves_no_telemetry(tmp_path):
    (home := tmp_path / "home").mkdir()
    command = [sys.executable, "-X", "importtime", "-m", "partcount_d2", "predict", save(tmp_path / "a.jpg")]
    done = subprocess.run(
        [*command, "--out", tmp_path, "--no-report"],
        capture_output=True,
        text=True,
        check=True,
        env={"HOME": str(home)},
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "detectron2", "pillow_heif", "jinja2", "pandas", "scipy", "matplotlib"}
    assert not list(home.iterdir())


def test_the_means_hold_every_given_box_whatever_its_score(partcount, tmp_path):
    labels = write_boxes(tmp_path / "labels.json", {save(tmp_path / "a.png"): [(50, 50, 90, 90)]})
    labels.write_text(labels.read_text().replace('"score": 1.0', '"score": 0.01'))
    partcount("predict", tmp_path, "--boxes", labels, "--out", tmp_path / "out")
    assert '"objects": 1,' in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_model_folder_with_a_shipped_models_name_is_not_passed_over(partcount, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_model(tmp_path / "grapes")
    status, _, errors = partcount("predict", save(tmp_path / "a.jpg"), "--model", "grapes", "--out", "out")
    assert (status, "./grapes" in errors) == (2, True)
    assert Predictor("./grapes").info.detector_size == 384


def test_a_lower_threshold_adds_objects_and_changes_none():
    crowded, predictor = render_scene(3, clusters=14)[0], Predictor()
    usual, more = (
        [(o.box, o.count, o.score) for o in p(crowded, "RGB")] for p in (predictor, Predictor(min_score=0.05))
    )
    assert len(more) > len(usual)
    assert [obj for obj in more if obj[2] >= predictor.min_score] == usual
