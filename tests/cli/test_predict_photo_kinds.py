"""One real photo, saved in each way that cameras and programs save photos, through `predict`."""

import shutil

import cv2
import numpy as np
import pillow_heif
import pytest
from helpers import read_table
from PIL import Image

from partcount_d2 import predict_photos

SAME_PIXELS = ["葡萄/گروه 1/a, é.JPEG", "turned.PNG", "turned.TIF", "alpha.tiff", "deep.png", "deep.tif"]
OTHER_PIXELS = ["turned.jpg", "turned.WebP", "turned.HEIC", "cmyk.jpg", "grey.png"]
SAME_GREY = ["grey16.png", "grey16_big_endian.tif", "grey16_turned.tif"]
CUT_SHORT = ["plain.jpg", "turned.PNG", "turned.TIF", "turned.WebP", "turned.HEIC"]


def save_in_every_way(source, folder):
    (folder / SAME_PIXELS[0]).parent.mkdir(parents=True)
    for name in ("plain.jpg", SAME_PIXELS[0], ".hidden.jpg", "Thumbs.db"):
        shutil.copy(source, folder / name)

    pillow_heif.register_heif_opener()
    photo, exif = Image.open(source), Image.Exif()
    exif[0x0112] = 6
    for suffix in ("PNG", "TIF", "jpg", "WebP", "HEIC"):
        quickly = {"compress_level": 1, "method": 0, "enc_params": {"preset": "ultrafast"}}
        lossy = {} if suffix == "TIF" else {"quality": 85}
        turned = photo.transpose(Image.Transpose.ROTATE_90)
        turned.save(folder / f"turned.{suffix}", exif=exif.tobytes(), **lossy, **quickly)
    photo.convert("CMYK").save(folder / "cmyk.jpg", quality=90)
    Image.merge("RGBA", [*photo.split(), Image.new("L", photo.size, 200)]).save(folder / "alpha.tiff")
    for name in ("deep.png", "deep.tif"):
        cv2.imwrite(str(folder / name), np.asarray(photo)[..., ::-1].astype(np.uint16) * 257)

    photo.convert("L").save(folder / "grey.png", compress_level=1)
    deep_grey = np.asarray(photo.convert("L")).astype(np.uint16) * 257
    Image.fromarray(deep_grey).save(folder / "grey16.png", compress_level=1)
    Image.fromarray(deep_grey.astype(">u2")).save(folder / "grey16_big_endian.tif")
    Image.fromarray(np.rot90(deep_grey)).save(folder / "grey16_turned.tif", exif=exif)

    for name in CUT_SHORT:
        content = (folder / name).read_bytes()
        (folder / f"cut_{name}").write_bytes(content[: len(content) // 2])
    (folder / "cut_to_nothing.jpg").touch()


@pytest.fixture(scope="module")
def rows(wgisd, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    save_in_every_way(wgisd / "images" / "CFR_1628.jpg", folder / "photos")
    predict_photos(folder / "photos", folder / "out", report=False)
    return {row["photo"]: row for row in read_table(folder / "out" / "photos.csv")}


@pytest.mark.parametrize("name", SAME_PIXELS)
def test_the_same_pixels_give_the_same_total(rows, name):
    assert int(rows[name]["parts"]) == int(rows["plain.jpg"]["parts"]) > 0


# Grey passes on this photo, but not on every photo: docs/counting.md has the figures.
@pytest.mark.parametrize("name", OTHER_PIXELS)
def test_other_pixels_give_a_total_within_8_percent(rows, name):
    assert int(rows[name]["parts"]) == pytest.approx(int(rows["plain.jpg"]["parts"]), rel=0.08)


@pytest.mark.parametrize("name", SAME_GREY)
def test_16_bit_grey_gives_what_8_bit_grey_does(rows, name):
    assert int(rows[name]["parts"]) == int(rows["grey.png"]["parts"])


def test_only_the_damaged_files_fail_and_each_is_named(rows):
    failed = {name for name, row in rows.items() if row["status"] == "failed"}
    assert failed == {"cut_to_nothing.jpg", *(f"cut_{name}" for name in CUT_SHORT)}
    assert rows.keys() - failed == {"plain.jpg", *SAME_PIXELS, *OTHER_PIXELS, *SAME_GREY}
    for name in failed:
        assert rows[name]["message"].startswith(f"{name}: ")
        assert "cut short" in rows[name]["message"]
