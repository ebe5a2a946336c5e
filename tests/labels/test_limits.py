"""Input past a limit is refused by name, before it takes the memory."""

import json
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from partcount_d2 import InputError, user_text, user_workbooks
from partcount_d2.labels.reading import read_labels
from partcount_d2.user_tables import read_table

SHEET = "xl/worksheets/sheet1.xml"


@pytest.mark.parametrize(("name", "limit"), [("a.json", 300), ("a.xml", 300), ("a.txt", 300), ("a.csv", 100)])
def test_files_over_the_limit(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit * 10**6 + 1)
    with pytest.raises(InputError, match=f"{name}.*limit is {limit} MB"):
        read_labels(tmp_path / name)


def test_deep_json(tmp_path):
    (tmp_path / "a.json").write_text("[" * 10**6)
    with pytest.raises(InputError, match=r"a\.json: nested"):
        read_labels(tmp_path / "a.json")


def test_thousands_of_boxes_on_one_spot(tmp_path):
    shapes = [{"label": "a", "shape_type": "rectangle", "points": [[0, 0], [99, 99]]}] * 3000
    shapes += [{"label": "b", "shape_type": "points", "points": [[x, y] for x in range(70) for y in range(70)]}]
    (tmp_path / "a.json").write_text(json.dumps({"shapes": shapes, "imagePath": "a.jpg"}))
    with pytest.raises(InputError, match=r"a\.json: a\.jpg: its boxes overlap"):
        read_labels(tmp_path / "a.json")


def edited_workbook(folder, old, new):
    book = Workbook()
    for row in ["photo"], ["a.jpg"]:
        book.active.append(row)
    book.save(folder / "clean.xlsx")
    with ZipFile(folder / "clean.xlsx") as clean, ZipFile(folder / "t.xlsx", "w", ZIP_DEFLATED) as edited:
        for name in clean.namelist():
            edited.writestr(name, clean.read(name).replace(old, new) if name == SHEET else clean.read(name))
    return folder / "t.xlsx"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"<sheetData>", b"<sheetData>" + b" " * 10**6, "limit is 1 MB"),
        (b'<row r="2"', b'<row r="999999999999"', "cells"),
        (b"<worksheet", b'<!DOCTYPE a [<!ENTITY e "e">]><worksheet', "entities"),
        (b"</sheetData>", b"", "not an Excel workbook"),
    ],
    ids=["unpacks", "far row", "entities", "damaged"],
)
def test_workbooks_that_grow_when_read(tmp_path, monkeypatch, old, new, cause):
    monkeypatch.setattr(user_workbooks, "MOST_TABLE_BYTES", user_text.MOST_TABLE_BYTES // 100)
    monkeypatch.setattr(user_workbooks, "_MOST_CELLS", 1000)
    with pytest.raises(InputError, match=rf"t\.xlsx.*{cause}"):
        read_table(edited_workbook(tmp_path, old, new), ["photo"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'ref="A1:A2"', b'ref="A1:XFD1048576"'),
        (b"</sheetData>", b'</sheetData><mergeCells><mergeCell ref="B1:XFD1048576"/></mergeCells>'),
    ],
)
def test_a_sheet_that_claims_every_cell_is_read(tmp_path, old, new):
    assert read_table(edited_workbook(tmp_path, old, new), ["photo"])["photo"].tolist() == ["a.jpg"]
