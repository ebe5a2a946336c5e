import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from partcount_d2 import InputError
from partcount_d2.inference.tables import csv_bytes
from partcount_d2.user_tables import read_table

CLEAN = {"photo": ["é, 1.jpg", "007"], "x": [1234.5, 2.0]}


def read(path):
    return read_table(path, ["photo", "x"], ["note"], numbers=["x"])


def saved(folder, text, encoding="utf-8"):
    (folder / "t.csv").write_bytes(text.encode(encoding))
    return folder / "t.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'photo,x\n"é, 1.jpg",1234.5\n007,2',
        'Trial 4,,\r\n,,\r\n X , Photo ,other,\r\n"1,234.5", "é, 1.jpg",a,\r\n\r\n2.0,007,,\r\n',
        "sep=;\nphoto;x\né, 1.jpg;1.234,5\n# checked\nphoto;x\n007;2,000\n",
        "photo\tx\ré, 1.jpg\t1\u00a0234,5\r007\t2E+00\r",
    ],
)
def test_tables_as_people_and_spreadsheets_save_them(tmp_path, text, encoding):
    assert read(saved(tmp_path, text, encoding)).to_dict("list") == CLEAN


def test_the_index_is_the_line_and_empty_cells_stay_empty(tmp_path):
    table = read(saved(tmp_path, "title\nphoto,x,note\n\nNA,NA\n'=a,1,b\n"))
    assert table.index.tolist() == [4, 5]
    assert table[["photo", "note"]].to_numpy().tolist() == [["NA", ""], ["=a", "b"]]
    assert math.isnan(table["x"][4])


def test_a_workbook_with_a_cover_sheet_and_merged_cells(tmp_path):
    book = Workbook()
    book.active.append(["About this trial"])
    sheet = book.create_sheet("dots")
    for row in ["Title"], ["photo", "x"], [12, 1.234], [None, "2,5"]:
        sheet.append(row)
    sheet.merge_cells("A3:A4")
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx").to_dict("list") == {"photo": ["12", "12"], "x": [1.234, 2.5]}
    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="sheets 'dots' and"):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column is named photo, x"),
        ("photo,y\na,1", "no column is named x"),
        ("photo,x,X\na,1,2", "two columns are named 'x'"),
        ("photo,x\na,1,5", "line 2 has 3 cells"),
        ("photo;x\na;1.234", "line 2: x is '1.234', which may mean 1.234 or 1234"),
        ("photo,x\na,1\nb,about 3", "line 3: x is 'about 3', which is not a number"),
        ("photo,x\na,1e999", "not a number"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"t\.csv.*{cause}"):
        read(saved(tmp_path, text))


@given(st.lists(st.integers(-(10**9), 10**9), max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_read_alike_in_every_locale(tmp_path_factory, cents, marks):
    cells = (f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents)
    path = saved(tmp_path_factory.mktemp("table"), "photo;x\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert read(path)["x"].tolist() == [value / 100 for value in cents]


def test_names_that_were_kept_from_becoming_formulas_read_back(tmp_path):
    names = ["=1+1.jpg", "a;=1+1.jpg", "a;b's.jpg"]
    content = csv_bytes("photo,count", [[name, 1] for name in names])
    assert content.decode().splitlines()[1:] == ["'=1+1.jpg,1", "a;'=1+1.jpg,1", "a;b's.jpg,1"]
    (tmp_path / "a.csv").write_bytes(content)
    assert read_table(tmp_path / "a.csv", ["photo", "count"])["photo"].tolist() == names
