import pytest
from label_samples import PHOTO, save_photo, write_sample
from PIL import Image


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_prints_what_it_understood_and_draws_it(partcount, tmp_path):
    write_sample(tmp_path, "cvat")
    status, output, _ = partcount("check", ".", "--not-exhaustive")
    assert status == 0
    for fact in "1 photo, 1 not exhaustive", "spike: 3 objects with 5 parts", "1 not dotted", "Dots in no box":
        assert fact in output
    drawing = Image.open(tmp_path / "label_check" / "overlays" / PHOTO)
    red, green, _ = drawing.getpixel((1843, 921))  # the stray dot
    assert red > green + 80
    assert partcount("check", ".", "--not-exhaustive")[1] == output  # its own files change nothing


@pytest.mark.parametrize("flag", ["--draw", "--no-draw"])
def test_photos_that_are_resized_damaged_or_missing(partcount, tmp_path, flag):
    path, _ = write_sample(tmp_path, "cvat")
    for change, doubt in [
        (lambda photo: save_photo(photo, (100, 50)), "is 100x50, not 2000x1000"),
        (lambda photo: photo.write_bytes(b""), "cannot be read"),
        (lambda photo: photo.unlink(), "missing"),
    ]:
        change(tmp_path / PHOTO)
        status, output, _ = partcount("check", path, flag)
        assert (status, doubt in output) == (1, True)


def test_it_replaces_no_foreign_file(partcount, tmp_path):
    path, _ = write_sample(tmp_path, "cvat")
    (tmp_path / "doubts.txt").write_text("mine")
    assert partcount("check", path, "--out", ".")[0] == 2
    assert (tmp_path / "doubts.txt").read_text() == "mine"


def test_it_stays_out_of_the_results_of_predict(partcount, tmp_path):
    path, _ = write_sample(tmp_path, "cvat")
    (tmp_path / "objects.csv").touch()
    assert "results of `predict`" in partcount("check", path, "--out", ".")[2]


@pytest.mark.parametrize("command", [["check"], ["convert", "--to", "labelme"]])
def test_a_file_in_the_place_of_the_folder(partcount, tmp_path, command):
    path, _ = write_sample(tmp_path, "cvat")
    status, _, errors = partcount(*command, path, "--out", path)
    assert (status, "a file is in the way" in errors) == (2, True)
