import struct
from functools import cache
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pillow_heif import register_heif_opener

from partcount_d2 import InputError
from partcount_d2.labels.model import Photo
from partcount_d2.photos import from_array, from_pillow, photo_size, read_labelled_photo, read_photo, rescale

register_heif_opener()

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), dtype=np.uint8)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_16_bit_grey_equals_8_bit_grey(tmp_path, suffix):
    grey = PIXELS[..., 0]
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / f"deep.{suffix}")
    assert np.array_equal(read_photo(tmp_path / f"deep.{suffix}"), np.dstack([grey] * 3))


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_exif_rotation_is_applied(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / f"turned.{suffix}", exif=exif)
    assert np.array_equal(read_photo(tmp_path / f"turned.{suffix}"), PIXELS)
    assert np.array_equal(from_pillow(Image.open(tmp_path / f"turned.{suffix}")), PIXELS)


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "CMYK"])
def test_an_uncompressed_tiff_is_turned_in_every_mode(tmp_path, mode):
    upright, exif = Image.fromarray(PIXELS).convert(mode), Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.tif", exif=exif)
    assert np.array_equal(read_photo(tmp_path / "a.tif"), upright.convert("RGB"))


def test_only_fully_transparent_pixels_are_hidden(tmp_path):
    alpha = np.repeat(np.uint8([0, 128, 255]), 10)[None].repeat(20, 0)
    Image.fromarray(np.dstack([PIXELS, alpha])).save(tmp_path / "a.png")
    pixels = read_photo(tmp_path / "a.png")
    assert (pixels[:, :10] == 255).all()
    assert np.array_equal(pixels[:, 10:], PIXELS[:, 10:])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "BMP"])
@given(place=st.floats(0, 1), byte=st.integers(0, 255), cut=st.booleans())
def test_damage_anywhere_gives_pixels_or_a_message(tmp_path_factory, kind, place, byte, cut):
    path, content = tmp_path_factory.getbasetemp() / "damaged", encoded(kind)
    at = int(place * (len(content) - 1))
    path.write_bytes(content[:at] + bytes([byte]) + (b"" if cut else content[at + 1 :]))
    try:
        pixels = read_photo(path)
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
    else:
        assert (pixels.dtype, pixels.shape[2:]) == (np.uint8, (3,))


@cache
def encoded(kind):
    Image.fromarray(PIXELS).save(buffer := BytesIO(), kind)
    return buffer.getvalue()


@pytest.mark.parametrize(("mode", "name"), [("RGBA", "a.png"), ("CMYK", "a.jpg"), ("RGB", "a.heic"), ("RGB", "a.webp")])
def test_modes_and_formats_keep_the_colour(tmp_path, mode, name):
    Image.new("RGB", (64, 48), (200, 100, 30)).convert(mode).save(tmp_path / name)
    assert read_photo(tmp_path / name)[20, 20].tolist() == pytest.approx([200, 100, 30], abs=5)


@pytest.mark.parametrize(("kept", "cause"), [(0, "empty"), (-200, "truncated")])
def test_damaged_photo_is_named(tmp_path, kept, cause):
    path = tmp_path / "bad.jpg"
    Image.fromarray(PIXELS).save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=rf"bad\.jpg.*{cause}"):
        read_photo(path)


@pytest.mark.parametrize("size", [(30_000, 20_000), (100_000, 100_000), (300_000, 10)])
def test_a_photo_past_the_limit_is_refused_from_its_header(tmp_path, size):
    Image.new("RGB", (4, 4)).save(tmp_path / "huge.bmp")
    with (tmp_path / "huge.bmp").open("r+b") as file:
        file.seek(18)
        file.write(np.array(size, "<i4").tobytes())
    with pytest.raises(InputError, match=r"huge\.bmp: over the limit of 500 megapixels"):
        read_photo(tmp_path / "huge.bmp")


def test_strips_make_up_the_whole_photo(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (701, 900, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.bmp")
    assert np.array_equal(read_photo(tmp_path / "a.bmp"), pixels)


def test_size_must_agree_with_the_labels(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"30x20.*20x30"):
        read_labelled_photo(Photo(tmp_path / "a.png", 20, 30))


def test_array_needs_its_channel_order_and_bytes():
    assert np.array_equal(from_array(PIXELS[..., ::-1], "bgr"), PIXELS)
    with pytest.raises(InputError, match="channel_order"):
        from_array(PIXELS, None)
    with pytest.raises(InputError, match="uint8"):
        from_array(PIXELS / 255, "RGB")


@given(st.integers(1, 300), st.integers(1, 300), st.floats(0.02, 3))
def test_rescale_gives_the_size_and_keeps_the_level(height, width, factor):
    small = rescale(np.full((height, width, 3), 77, np.uint8), factor)
    assert small.shape == (max(1, round(height * factor)), max(1, round(width * factor)), 3)
    assert np.abs(small.astype(int) - 77).max() <= 1


def test_a_photo_is_turned_though_another_tag_has_a_wrong_type(tmp_path):
    tags = [(0x0112, 3, 1, b"\6"), (0x011A, 2, 3, b"72")]  # the orientation, and a resolution as text
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + b"".join(struct.pack("<HHI4s", *t) for t in tags) + bytes(4)
    Image.fromarray(PIXELS).save(tmp_path / "a.jpg", exif=exif)
    assert read_photo(tmp_path / "a.jpg").shape == from_pillow(Image.open(tmp_path / "a.jpg")).shape == (30, 20, 3)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic"])
def test_the_size_in_the_header_is_that_of_the_turned_photo(tmp_path, suffix):
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[0x0112] = 6
    Image.fromarray(PIXELS).save(path, exif=exif.tobytes())
    assert photo_size(path) == read_photo(path).shape[1::-1] == (20, 30)
