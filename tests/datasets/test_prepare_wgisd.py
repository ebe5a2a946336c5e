"""datasets/prepare_wgisd.py, on a small made-up clone and on a sample of the real one."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle

SCRIPT = Path(__file__).parents[2] / "datasets" / "prepare_wgisd.py"
spec = importlib.util.spec_from_file_location("prepare_wgisd", SCRIPT)
assert spec and spec.loader
script = importlib.util.module_from_spec(spec)
spec.loader.exec_module(script)

W, H = 2048, 128  # powers of two, so that the YOLO fractions are exact
BOXES = [[100, 10, 60, 100], [300, 10, 2, 50], [170, 10, 60, 100], [500, 10, 60, 100]]


def column(x, n):
    return [[x, 20 + 5 * i] for i in range(n)]


def berries(name, dots):
    return "".join(f"{name}.jpg 0 {x} {y}\r\n" for x, y in dots)


def load(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


def run(clone, out):
    return script.main([str(clone), "--out", str(out)])


@pytest.fixture
def clone(tmp_path):
    root = tmp_path / "clone"
    (root / "data").mkdir(parents=True)
    (root / "contrib/berries").mkdir(parents=True)
    yolo = "".join(f"0 {(x + w / 2) / W} {(y + h / 2) / H} {w / W} {h / H}\n" for x, y, w, h in BOXES)
    for name in ("CDY_1", "CDY_2027", "CFR_2", "SVB_3", "SYH_4"):
        Image.new("RGB", (W, H)).save(root / f"data/{name}.jpg")
        (root / f"data/{name}.txt").write_text(yolo)
    masks = np.zeros((H, W, len(BOXES)))
    for i, (x, y, w, h) in enumerate(BOXES):
        masks[y : y + h // 2, x : x + w, i] = 1  # the top half of each box
    np.savez_compressed(root / "data/CDY_1.npz", masks)
    dots = [[120, 20], [90, 20], [89, 20], [163, 20], [166, 20], [120, 100], [300, 20], [92, 2], [-30, 20]]
    for name in ("CDY_1", "CFR_2"):
        (root / f"contrib/berries/{name}-berries.txt").write_text("".join(f"{x}\t{y}\n" for x, y in dots))
    (root / "train.txt").write_text("SVB_3\nCDY_1\nCFR_2\nCDY_2027\n\n")
    (root / "test.txt").write_text("SYH_4\n")
    (root / "train_berries.txt").write_text(
        berries("CDY_1", column(120, 8))
        + berries("CFR_2", column(200, 6))
        + berries("CDY_1", column(121, 7) + column(520, 6))
    )
    (root / "val_berries.txt").write_text(berries("SVB_3", column(120, 7)))
    (root / "test_berries.txt").write_text(berries("SYH_4", column(520, 9)))
    return root


@pytest.fixture
def out(clone, tmp_path):
    assert run(clone, tmp_path / "out") == 0
    return tmp_path / "out"


def test_splits_and_photos(clone, out):
    def names(file):
        return [Path(image["file_name"]).stem for image in load(out, file)["images"]]

    assert names("clusters_train") == names("countable_train") == ["CDY_1", "CFR_2"]
    assert names("clusters_val") == ["CDY_2027", "SVB_3"]
    assert names("countable_val") == ["SVB_3"]
    assert names("clusters_test") == names("countable_test") == ["SYH_4"]
    assert (out / "images/SYH_4.jpg").read_bytes() == (clone / "data/SYH_4.jpg").read_bytes()
    assert len(list(out.iterdir())) == 7


def test_clusters(out):
    labels = load(out, "clusters_train")
    assert labels["categories"] == [{"id": 1, "name": "cluster", "part": "berry"}]
    masked, unmasked = labels["images"]
    by_id = {a["id"]: a for a in labels["annotations"]}
    assert list(by_id) == [100, 102, 103, 300, 302, 303]  # the 2 px box is gone
    # 10 px from a mask is in reach, and between two masks the nearer wins.
    assert by_id[100]["parts"] == [[90, 20], [120, 20], [163, 20]]
    assert by_id[102]["parts"] == [[166, 20]]
    # Off the photo; 11 px away; 11.3 px on the diagonal; in a box but off its mask; on the dropped box.
    assert masked["stray_parts"] == [[-30, 20], [89, 20], [92, 2], [120, 100], [300, 20]]
    assert "parts" not in by_id[103]
    assert rle.toBbox(by_id[102]["segmentation"]).tolist() == [170, 10, 60, 50]
    assert by_id[102]["area"] == 3000
    # Without masks the dots are not used.
    assert unmasked == {"id": 3, "file_name": "images/CFR_2.jpg", "width": W, "height": H, "group": "CFR"}
    ids = {"id": 300, "image_id": 3, "category_id": 1}
    assert by_id[300] == {**ids, "bbox": BOXES[0], "area": 6000, "iscrowd": 0}


def test_countable_shares_ids_and_keeps_a_bunch_once(out):
    labels = load(out, "countable_train")
    assert [(image["id"], image["exhaustive"]) for image in labels["images"]] == [(1, False), (3, False)]
    assert [(a["id"], a["bbox"], a["parts"]) for a in labels["annotations"]] == [
        (100, BOXES[0], column(120, 8)),
        (103, BOXES[3], column(520, 6)),
        (302, BOXES[2], column(200, 6)),
    ]


@pytest.mark.parametrize(
    ("dots", "counts"),
    [
        pytest.param(column(20, 3) + column(90, 9), {0: 12}, id="fewest boxes"),
        pytest.param(column(20, 12) + column(104, 2) + column(150, 6), {0: 14, 1: 6}, id="margin"),
        pytest.param(column(20, 9) + column(150, 5), {0: 14}, id="spill-over"),
        pytest.param(column(20, 9) + column(150, 6) + [[400, 20]], {0: 9, 1: 7}, id="leftover"),
    ],
)
def test_dots_to_boxes(dots, counts):
    groups = script.assign_to_boxes(dots, {0: [0, 0, 100, 100], 1: [80, 0, 100, 100]}, script.BOX_MARGIN)
    assert {line: len(parts) for line, parts in groups.items()} == counts


def test_missing_photos_are_named(clone, tmp_path, capsys):
    (clone / "data/CDY_1.jpg").unlink()
    (clone / "data/CFR_2.jpg").unlink()
    assert run(clone, tmp_path / "out") == 0
    notes = capsys.readouterr().err
    assert "CDY_1.jpg is missing" in notes and "CFR_2.jpg is missing" in notes
    [image] = load(tmp_path / "out", "clusters_train")["images"]
    assert (image["file_name"], image["width"], image["height"]) == ("images/CDY_1.jpg", W, H)


def test_second_run_replaces_its_own_files(clone, out):
    (clone / "test_berries.txt").write_text(berries("SYH_4", column(520, 7)))
    assert run(clone, out) == 0
    assert len(load(out, "countable_test")["annotations"][0]["parts"]) == 7


@pytest.mark.parametrize("name", ["countable_test.json", "images/SYH_4.jpg"])
def test_refuses_to_replace_other_files(clone, tmp_path, capsys, name):
    out = tmp_path / "out"
    (out / "images").mkdir(parents=True)
    (out / name).write_text('{"info": {}}')
    assert run(clone, out) == 2
    assert f"{out / name}: not written by this script" in capsys.readouterr().err
    assert [path for path in out.rglob("*") if path.is_file()] == [out / name]
    assert (out / name).read_text() == '{"info": {}}'


def save_rotated(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (W, H)).save(path, exif=exif)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("train.txt", Path.unlink, "is missing"),
        ("data/CFR_2.txt", Path.unlink, "No such file"),
        ("data/CFR_2.txt", lambda p: p.write_text("0 0.5 0.5 0.1\n"), "line 1"),
        ("data/CFR_2.txt", lambda p: p.write_text("0 100 50 20 20\n"), "fractions"),
        ("data/CFR_2.txt", lambda p: p.write_text(""), "no box holds"),
        ("data/CFR_2.jpg", lambda p: p.write_text("text"), "not a readable photo"),
        ("data/CFR_2.jpg", lambda p: Image.new("RGB", (1024, 64)).save(p), "1024 px wide"),
        ("data/CFR_2.jpg", save_rotated, "EXIF"),
        ("data/CDY_1.npz", lambda p: p.write_bytes(p.read_bytes()[:200]), "not a NumPy archive"),
        ("data/CDY_1.npz", lambda p: np.savez(p, np.zeros((H, W, 3), bool)), "shape"),
        ("contrib/berries/CDY_1-berries.txt", lambda p: p.write_text("1 2\n3 nan\n"), "line 2"),
        ("val_berries.txt", lambda p: p.write_bytes(b"\xff\xfe\x00"), "line 1"),
    ],
)
def test_bad_input(clone, tmp_path, capsys, name, damage, cause):
    damage(clone / name)
    assert run(clone, tmp_path / "out") == 2
    [error] = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("note:")]
    assert str(clone / name) in error and cause in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("root", [None, "elsewhere"])
def test_default_output_folder(clone, tmp_path, root):
    env = {key: value for key, value in os.environ.items() if key != "DETECTRON2_DATASETS"}
    env |= {"DETECTRON2_DATASETS": root} if root else {}
    subprocess.run([sys.executable, SCRIPT, clone], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / (root or "datasets") / "wgisd/clusters_train.json").is_file()


@pytest.fixture
def wgisd():
    folder = Path(os.environ.get("DETECTRON2_DATASETS", "datasets")) / "wgisd"
    if not (folder / "upstream_sample").is_dir():
        pytest.skip("needs $DETECTRON2_DATASETS/wgisd/upstream_sample")
    return folder


def by_photo(labels):
    """Drop the ids, which depend on what other photos the clone has."""
    return {
        image["file_name"]: [
            {key: value for key, value in entry.items() if key not in ("id", "image_id")}
            for entry in [image, *(a for a in labels["annotations"] if a["image_id"] == image["id"])]
        ]
        for image in labels["images"]
    }


@pytest.mark.parametrize("with_photos", [False, True])
def test_upstream_sample_gives_the_reference_labels(wgisd, tmp_path, with_photos):
    clone = wgisd / "upstream_sample"
    if with_photos:
        names = (clone / "train.txt").read_text().split()
        files = {path.relative_to(clone): path for path in clone.rglob("*") if path.is_file()}
        files |= {Path(f"data/{name}.jpg"): wgisd / f"images/{name}.jpg" for name in names}
        clone = tmp_path / "clone"
        for name, source in files.items():  # not copytree, which would keep read-only modes
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, clone / name)
    assert run(clone, tmp_path / "out") == 0
    assert len(list((tmp_path / "out/images").iterdir())) == 2 * with_photos
    for name in ("clusters_train", "countable_train"):
        built, reference = by_photo(load(tmp_path / "out", name)), by_photo(load(wgisd, name))
        assert len(built) == 2
        assert built == {photo: reference[photo] for photo in built}


@pytest.mark.parametrize("split", script.SPLITS)
def test_box_rule_gives_every_reference_count(wgisd, split):
    clusters = by_photo(load(wgisd, f"clusters_{split}"))
    for photo, (_, *counted) in by_photo(load(wgisd, f"countable_{split}")).items():
        boxes = dict(enumerate(a["bbox"] for a in clusters[photo][1:]))
        margin = script.WIDE_MARGIN.get(Path(photo).stem, script.BOX_MARGIN)
        groups = script.assign_to_boxes([dot for a in counted for dot in a["parts"]], boxes, margin)
        assert [(boxes[i], groups[i]) for i in sorted(groups)] == [(a["bbox"], a["parts"]) for a in counted]
