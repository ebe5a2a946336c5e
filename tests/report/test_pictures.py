import json
from io import BytesIO

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from partcount_d2.labels.model import Object
from partcount_d2.report.picture_size import picture_scale
from partcount_d2.report.pictures import ENDINGS, photo_files, photo_key

WIDTH, HEIGHT = 700, 500
# Red tells a pixel's x, and green its y.
PIXELS = np.dstack([*np.meshgrid(np.arange(WIDTH) // 3, np.arange(HEIGHT) // 3), np.zeros((HEIGHT, WIDTH))]).astype(
    "u1"
)
BOXES = st.tuples(st.integers(0, WIDTH - 60), st.integers(0, HEIGHT - 60), st.integers(60, 600), st.integers(60, 600))


def sheet_and_details(objects):
    files = photo_files("page.html", "a.jpg", PIXELS, objects)
    key = photo_key("a.jpg")
    details = files[f"page_files/{key}.js"].removeprefix(f'receiveDetails("{key}",'.encode()).removesuffix(b");\n")
    return np.asarray(Image.open(BytesIO(files[f"page_files/{key}{ENDINGS['crops']}"]))), json.loads(details)


@given(st.lists(BOXES, min_size=1, max_size=7))
def test_the_middle_of_each_cell_shows_the_middle_of_its_box(places):
    objects = [Object((x, y, min(x + width, WIDTH), min(y + height, HEIGHT))) for x, y, width, height in places]
    sheet, details = sheet_and_details(objects)
    cell = sheet.shape[1] // details["columns"]
    for index, obj in enumerate(objects):
        row, column = divmod(index, details["columns"])
        shown = sheet[row * cell + cell // 2, column * cell + cell // 2, :2]
        assert np.allclose(shown, np.reshape(obj.box, (2, 2)).mean(0) / 3, atol=6)


def test_a_thousand_objects_and_boxes_outside_the_photo_fit_one_sheet():
    odd = [Object((-90, -90, -50, -50)), Object((900, 10, 950, 50)), Object((5, 5, 5, 5))]
    sheet, details = sheet_and_details([Object((0, 0, 300, 300))] * 1000 + odd)
    assert len(details["windows"]) == 1003
    assert sheet.shape[0] * sheet.shape[1] <= 6_000_000


def test_panoramas_and_small_objects_keep_their_detail_up_to_a_limit():
    def scale(width, height, side):
        return picture_scale(np.broadcast_to(0, (height, width, 3)), 2048, [Object((0, 0, side, side))])

    assert scale(4096, 3072, 500) == 0.5
    assert scale(8 * 2048, 1365, 200) == scale(6000, 4000, 40) == 1
    assert scale(10_000, 10_000, 40) == 0.5
