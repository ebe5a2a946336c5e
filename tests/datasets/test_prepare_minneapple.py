"""datasets/prepare_minneapple.py, on a small made-up copy and on a sample of the real one."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image

from partcount_d2.labels.masks import LocalMask
from partcount_d2.labels.reading import read_labels

main = runpy.run_path(str(ROOT / "datasets" / "prepare_minneapple.py"))["main"]


def write_frame(folder, name):
    numbers = np.zeros((30, 40), np.uint8)
    numbers[2:6, 3:9] = 7
    numbers[20:24, 10:12] = numbers[20:24, 15:18] = 200  # an apple behind a branch
    for kind, image in ("images", Image.new("RGB", (40, 30))), ("masks", Image.fromarray(numbers)):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        image.save(folder / kind / f"{name}.png")


@pytest.fixture
def train(tmp_path):
    for name in ("a_1_image1", "a_1_image6", "a_1_image11", "b_2_image1"):
        write_frame(tmp_path / "upstream/detection/train", name)
    return tmp_path / "upstream/detection/train"


def run(tmp_path):
    return main([str(tmp_path / "upstream"), "--out", str(tmp_path / "out")])


def test_each_number_is_an_apple_and_whole_videos_are_held_out(train, tmp_path):
    write_frame(train.with_name("test"), "dataset1_back_1")
    assert run(tmp_path) == run(tmp_path) == 0
    splits = {split: read_labels(tmp_path / f"out/apples_{split}.json").photos for split in ("train", "val", "test")}
    assert [[photo.group for photo in photos] for photos in splits.values()] == [
        ["a_1"] * 3,
        ["b_2"],
        ["dataset1_back"],
    ]
    photo = splits["val"][0]
    assert photo.path.is_file()
    assert [obj.box for obj in photo.objects] == [(3, 2, 9, 6), (10, 20, 18, 24)]
    assert [LocalMask.of(obj.outline, 40, 30).area for obj in photo.objects] == [24, 20]


@pytest.mark.parametrize(
    "spoil",
    [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[:60]),
        lambda path: Image.new("L", (30, 40)).save(path),
        lambda path: Image.new("RGB", (40, 30)).save(path),
    ],
)
def test_a_bad_mask_is_named_and_nothing_is_written(train, tmp_path, capsys, spoil):
    spoil(train / "masks/b_2_image1.png")
    assert run(tmp_path) == 2
    assert "b_2_image1.png" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_users_file_is_not_replaced(train, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/apples_val.json").write_text("mine")
    assert run(tmp_path) == 2
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


def test_the_real_sample(tmp_path):
    sample = Path(os.getenv("DETECTRON2_DATASETS", "datasets")) / "minneapple"
    if not (sample / "masks/20150919_174151_image1.png").exists():
        pytest.skip("needs MinneApple's images/ and masks/ under $DETECTRON2_DATASETS/minneapple")
    assert main([str(sample), "--out", str(tmp_path)]) == 0
    photos = [photo for file in tmp_path.iterdir() for photo in read_labels(file).photos]
    first = next(photo for photo in photos if photo.path.name == "20150919_174151_image1.png")
    assert (first.width, first.height, len(first.objects)) == (720, 1280, 95)
