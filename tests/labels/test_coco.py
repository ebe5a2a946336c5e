import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2 import InputError
from partcount_d2.labels.coco import read_coco
from partcount_d2.labels.model import Category, Labels, Object, Photo
from partcount_d2.labels.to_coco import to_coco


def write(folder, *annotations, encoding="utf-8", **changes):
    content = {
        "images": [{"id": 7, "file_name": "plot\\é.jpg", "width": 100, "height": 80}],
        "categories": [{"id": 9, "name": "spike"}, {"id": 0, "name": "bunch", "part": "banana"}],
        "annotations": [{"image_id": 7, "category_id": 0, "bbox": [1, 2, 10, 20], **a} for a in annotations],
    }
    (folder / "labels.json").write_text(json.dumps(content | changes, ensure_ascii=False), encoding=encoding)
    return folder / "labels.json"


def test_not_counted_zero_count_alone_and_parts_over_count(tmp_path):
    labels = read_coco(write(tmp_path, {}, {"parts": []}, {"count": 5}, {"count": 5, "parts": [[3, 4]]}))
    objects = labels.photos[0].objects
    assert [obj.count for obj in objects] == [None, 0, 5, 1]
    assert [obj.parts is not None for obj in objects] == [False, True, False, True]
    assert objects[0].box == (1, 2, 11, 22)
    assert labels.categories[objects[0].category] == Category("bunch", "banana")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tmp_path, encoding):
    assert read_coco(write(tmp_path, encoding=encoding)).photos[0].path == tmp_path / "plot" / "é.jpg"


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"image_id": 8}, "no image has the id 8"),
        ({"category_id": 3}, "no category has the id 3"),
        ({"bbox": [0, 0, -5, 5]}, r"annotations\.0\.bbox\.2"),
        ({"parts": [[1, 2, 3]]}, r"annotations\.0\.parts\.0"),
        ({"count": -1}, r"annotations\.0\.count"),
        ({"iscrowd": 1}, "exhaustive"),
    ],
)
def test_mistakes_name_the_file_and_the_place(tmp_path, annotation, cause):
    with pytest.raises(InputError, match=rf"labels\.json.*{cause}"):
        read_coco(write(tmp_path, annotation))


def test_an_id_used_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match="two categories"):
        read_coco(write(tmp_path, categories=[{"id": 1, "name": "a"}, {"id": 1, "name": "b"}]))


dots = st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), max_size=4)


@given(st.lists(st.none() | dots, max_size=4), dots, st.booleans())
def test_written_labels_read_back(tmp_path_factory, parts, strays, exhaustive):
    folder = tmp_path_factory.mktemp("labels")
    objects = [Object((1, 2, 30, 40), 0, *(() if p is None else (len(p), np.reshape(p, (-1, 2))))) for p in parts]
    photo = Photo(folder / "a.jpg", 100, 100, objects, "plot", exhaustive, np.reshape(strays, (-1, 2)))
    content = to_coco(Labels([Category("cluster", "berry")], [photo]), folder, "")
    (folder / "a.json").write_text(json.dumps(content))
    back = read_coco(folder / "a.json")
    assert to_coco(back, folder, "") == content
    assert [obj.count for obj in back.photos[0].objects] == [None if p is None else len(p) for p in parts]
