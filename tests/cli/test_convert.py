import errno
import json
import shlex
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pytest
from label_samples import EXPECTED, PHOTO, digest, save_photo, write_sample
from pycocotools import mask as rle

from partcount_d2.labels.doubts import Doubt
from partcount_d2.labels.model import Category, Labels, Object, Photo
from partcount_d2.labels.reading import read_labels
from partcount_d2.labels.to_coco import to_coco

OUT = {"labelme": "corrected", "cvat": "corrected/a.xml"}


@pytest.fixture
def original(tmp_path):
    """Everything that a label file can say."""
    ring = np.zeros((100, 200), np.uint8, order="F")
    ring[60:100, 160:200], ring[70:80, 170:180] = 1, 0
    mask = {"size": [100, 200], "counts": rle.encode(ring)["counts"].decode()}
    objects = [
        Object((0, 0, 50, 50), 0, 2, np.array([[10.5, 10], [60, 20]]), 0.75, outline=[[1, 1, 40, 1, 1, 40]]),
        Object((40, 0, 90, 50), 0),
        Object((100, 0, 150, 50), 0, 0, np.zeros((0, 2))),
        Object((0, 55, 50, 95), 1, 12),
        Object((158, 58, 200, 100), 0, 1, np.array([[165.0, 65]]), outline=mask),
        Object((160, 60, 200, 100), 1, score=0.5, outline=mask),
        Object((60, 60, 90, 90), 1, 3, score=0.5, outline=[[60, 60, 70, 60, 60, 70], [90, 90, 80, 90, 90, 80]]),
    ]
    photos = [
        Photo(tmp_path / "photos/p1/a.jpg", 200, 100, objects, "R&D <é>", False, np.array([[70.0, 30], [20, 70]])),
        Photo(tmp_path / "photos/p1/a.png", 200, 100),
        Photo(tmp_path / "photos/p2/a.jpg", 200, 100, objects[:1], "p2"),
    ]
    for photo in photos:
        save_photo(photo.path, (200, 100))
    labels = Labels([Category("bunch", "berry"), Category("pod", "pea")], photos)
    (tmp_path / "original.json").write_text(json.dumps(to_coco(labels, tmp_path, "")))
    return tmp_path / "original.json"


@pytest.mark.parametrize("to", OUT)
def test_labels_come_back_with_nothing_lost(partcount, original, tmp_path, to):
    assert partcount("convert", original, "--to", to, "--out", tmp_path / OUT[to])[0] == 0
    assert partcount("convert", tmp_path / "corrected", "--out", tmp_path / "back.json")[0] == 0
    before, after = (json.loads(path.read_text()) | {"info": ""} for path in (original, tmp_path / "back.json"))
    assert after == before


def test_corrections_in_labelme_count(partcount, original, tmp_path):
    partcount("convert", original, "--to", "labelme", "--out", tmp_path / "photos")
    path = tmp_path / "photos/p1/a.jpg.json"
    content = json.loads(path.read_text())
    next(shape for shape in content["shapes"] if shape.get("description") == "count=12")["description"] = "Count: 14"
    content["shapes"] += [{"label": "berry", "shape_type": "point", "points": [dot]} for dot in ([25, 10], [125, 25])]
    path.write_text(json.dumps(content))
    assert [obj.count for obj in read_labels(path).photos[0].objects] == [3, None, 1, 14, 1, None, 3]


def test_the_cvat_task_declares_every_label_and_attribute(partcount, original, tmp_path):
    partcount("convert", original, "--out", tmp_path / "a.xml")
    task = json.loads((tmp_path / "a.task-labels.json").read_text("utf-8"))
    declared = {label["name"]: {attribute["name"] for attribute in label["attributes"]} for label in task}
    root = ElementTree.parse(tmp_path / "a.xml")
    assert [image.get("name") for image in root.iter("image")] == ["p1/a.jpg", "p1/a.png", "p2/a.jpg"]
    for shape in root.iterfind("image/*"):
        assert {attribute.get("name") for attribute in shape} <= declared[shape.get("label")]


@pytest.mark.parametrize(("to", "out"), [("coco", "original.json"), *OUT.items()])
def test_it_replaces_nothing(partcount, original, tmp_path, to, out):
    partcount("convert", original, "--to", to, "--out", tmp_path / out)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    status, _, errors = partcount("convert", original, "--to", to, "--out", tmp_path / out)
    assert (status, "already there" in errors) == (2, True)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_an_outline_that_gives_its_box_is_one_shape(partcount, original, tmp_path):
    partcount("convert", original, "--out", tmp_path / "a.xml")
    shapes = ElementTree.parse(tmp_path / "a.xml").find("image")
    assert [[s.tag for s in shapes if s.get("group_id") == n] for n in "56"] == [["box", "mask", "points"], ["mask"]]


@pytest.mark.parametrize("to", OUT)
def test_a_full_disk_leaves_no_file(partcount, original, tmp_path, monkeypatch, to):
    def fill_up(path, content):
        path.write_text("half")
        if len(list((tmp_path / "corrected").rglob("*.partial"))) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    status, _, errors = partcount("convert", original, "--to", to, "--out", tmp_path / OUT[to])
    assert (status, ".json cannot be written: No space left" in errors) == (2, True)
    assert not any(path.is_file() for path in (tmp_path / "corrected").rglob("*"))


def test_yolo_needs_its_photos(partcount, tmp_path):
    path, dots = write_sample(tmp_path, "yolo")
    assert partcount("convert", path, "--dots", dots, "--out", tmp_path / "a.json")[0] == 0
    assert digest(read_labels(tmp_path / "a.json")) == EXPECTED
    (tmp_path / PHOTO).unlink()
    status, _, errors = partcount("convert", path, "--dots", dots, "--out", tmp_path / "b.json")
    assert (status, "--images" in errors) == (2, True)


def test_the_command_that_it_suggests_keeps_names_as_text(partcount, original, tmp_path):
    out = tmp_path / 'a "$HOME"'
    output = partcount("convert", original, "--to", "labelme", "--out", out)[1]
    assert shlex.split(output.partition("Correct them with: ")[2].splitlines()[0])[2:] == ["--output", str(out)]


def test_the_cvat_tasks_labels_raise_no_doubt(partcount, original, tmp_path):
    partcount("convert", original, "--to", "cvat", "--out", tmp_path / "cvat")
    assert Doubt.OTHER_FILE not in read_labels(tmp_path / "cvat").doubts.kinds()


@pytest.mark.parametrize(
    ("error", "status", "message"), [(KeyboardInterrupt, 130, "Stopped"), (MemoryError, 2, "memory")]
)
def test_ctrl_c_and_a_full_memory_get_a_message(partcount, original, tmp_path, monkeypatch, error, status, message):
    monkeypatch.setattr(Path, "write_bytes", Mock(side_effect=error))
    done = partcount("convert", original, "--out", tmp_path / "a.json")
    assert (done[0], message in done[2]) == (status, True)
