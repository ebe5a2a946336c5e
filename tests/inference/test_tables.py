import csv
import io
import json
import tracemalloc
from contextlib import closing

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.inference.tables import PhotoResult, Tables, at_edge
from partcount_d2.labels.model import Category, Labels, Object, Photo
from partcount_d2.labels.to_coco import to_coco


def result(folder, name, objects):
    counted = [Object((1, 2, 30, 40), count=40, parts=np.full((40, 2), 9.5)) for _ in range(objects)]
    return PhotoResult(name, Photo(folder / "a.jpg", 64, 48, counted, name))


def written(folder, results, categories):
    with closing(Tables(folder, categories, calibrated=False)) as tables:
        for each in results:
            tables.add(each)
        return {name: b"".join(content) for name, content in tables.files()}


@given(st.lists(st.integers(0, 3), max_size=4))
def test_predictions_are_the_label_file_of_all_the_photos(tmp_path_factory, sizes):
    folder, categories = tmp_path_factory.getbasetemp(), [Category("ear", "grain")]
    results = [result(folder, "a", size) for size in sizes]
    predictions = json.loads(written(folder, results, categories)["predictions.json"])
    labels = Labels(categories, [each.photo for each in results])
    assert predictions == to_coco(labels, folder, predictions["info"]["description"])


@given(st.text("=+-@ \t\r\n,;\"'é葡a1", min_size=1))
def test_names_come_back_whole_and_never_as_formulas(tmp_path_factory, name):
    folder = tmp_path_factory.getbasetemp()
    content = written(folder, [result(folder, name, 1)], [Category(name)])["objects.csv"]
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    for cell in (row["photo"], row["group"], row["class"]):
        assert cell.replace("'", "") == name.replace("'", "")
        assert not any(piece.lstrip().startswith(("=", "+", "-", "@")) for piece in cell.split(";"))
    assert content.startswith(b"\xef\xbb\xbf") != name.isascii()


def test_memory_does_not_grow_with_the_photos(tmp_path):
    with closing(Tables(tmp_path, [Category("ear")], calibrated=False)) as tables:
        tracemalloc.start()
        for _ in range(100):
            tables.add(result(tmp_path, "a", 15))
        size = sum(len(chunk) for _, content in tables.files() for chunk in content)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < size / 2


def test_the_edge_of_a_panorama_is_as_narrow_as_a_photos(tmp_path):
    for width in (2048, 8 * 2048):
        photo = Photo(tmp_path, width, 1365)
        assert [at_edge(Object((500, top, 600, 300)), photo) for top in (9, 12)] == [True, False]
