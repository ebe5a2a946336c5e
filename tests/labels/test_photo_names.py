import pytest

from partcount_d2.errors import InputError
from partcount_d2.labels.photo_names import PhotoNames

NAMES = PhotoNames(["a/1.jpg", "b/1.jpg", "a/Café.JPG", "b/0012.png", "top.jpg", "b/top.jpg"])


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("a\\1.jpg", "a/1.jpg"),
        ("./b/1", "b/1.jpg"),
        ("C:\\trial\\b\\1.jpg", "b/1.jpg"),
        ("cafe\u0301.jpg", "a/Café.JPG"),
        ("12", "b/0012.png"),
        ("TOP.jpg", "top.jpg"),
        ("/trial/b/top.jpg", "b/top.jpg"),
        ("c/1.jpg", None),
        ("", None),
    ],
)
def test_names_as_users_type_them(typed, expected):
    assert NAMES.find(typed, "here") == expected


def test_a_name_of_two_photos_is_refused():
    with pytest.raises(InputError, match=r"line 4: '1.jpg' may be a/1.jpg or b/1.jpg"):
        NAMES.find("1.jpg", "line 4")
