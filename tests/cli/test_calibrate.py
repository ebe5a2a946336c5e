from xml.etree import ElementTree

import pytest
from helpers import read_table
from PIL import Image

from partcount_d2.errors import InputError
from partcount_d2.field.calibration import read_calibration
from partcount_d2.synthetic.grapes import render_scene

NAME = "<b>$ear_$"
OBJECTS = "photo,group,object,class,score,at_edge,count\n" + "".join(
    f"p/a.jpg,p,{number},{category},0.9,{int(number == 5)},{count}\n"
    for number, (category, count) in enumerate([*((NAME, c) for c in (10, 20, 30, 40, 3, 10, 10)), ("pod", 4)], 1)
)
COUNTS = "a.jpg,1,23\na.jpg,#2,43\na.jpg,3,63\n"


@pytest.fixture
def calibrate(partcount, tmp_path):
    def run(counts):
        (tmp_path / "objects.csv").write_text(OBJECTS)
        (tmp_path / "hand.csv").write_text(f"photo,object,actual,bunch\n{counts}")
        return partcount("calibrate", tmp_path / "objects.csv", tmp_path / "hand.csv", "--out", tmp_path / "fit.json")

    return run


def test_fits_reports_and_plots(calibrate, tmp_path):
    status, output, notes = calibrate(COUNTS + "a.jpg,4,\na.jpg,5,90\na.jpg,99,5\nz.jpg,1,5\na.jpg,8,9\na.jpg,1,23")
    assert status == 0
    assert "actual = 2.000 * visible + 3.00, from 3 views" in output
    assert "MRD 0.0%, 1-FVU 1.000" in output
    for passed_over in ("line 6: a.jpg, object 5", "line 7: a.jpg, object 99", "line 8: z.jpg, object 1", "pod"):
        assert passed_over in notes
    calibration = read_calibration(tmp_path / "fit.json")
    assert (calibration.actual(NAME, 50), calibration.actual("pod", 50)) == (103, None)
    assert NAME in ElementTree.parse(tmp_path / "fit.svg").getroot().itertext()
    with pytest.raises(InputError, match="cluster"):
        read_calibration(tmp_path / "fit.json", ["cluster"])
    assert calibrate(COUNTS + "a.jpg,4,99")[0] == 0


def test_a_bunch_ties_views_and_may_be_counted_once(calibrate):
    assert "4 views of 3 bunches" in calibrate("a.jpg,1,23,A\na.jpg,6,,a\na.jpg,2,43,\na.jpg,3,63,\n")[1]


def test_a_line_that_predicts_nothing_is_noted(calibrate):
    assert "do not predict" in calibrate("a.jpg,1,50\na.jpg,2,90\na.jpg,3,40\na.jpg,4,55")[2]


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ("", "no row gives"),
        ("z.jpg,1,5", "line 2: z.jpg, object 1"),
        ("a.jpg,1,23,A\na.jpg,2,23,A\na.jpg,3,63,B", "at least 3 different objects, and there are 2"),
        ("a.jpg,1,20\na.jpg,6,25\na.jpg,7,30", "all show 10 parts"),
        ("a.jpg,1,23,A\na.jpg,2,43,A", "line 3: actual is 43"),
        (COUNTS + "a.jpg,1,24", "line 5: a.jpg, object 1 has another count"),
        (COUNTS + "a.jpg,4,-1", "line 5: actual is -1"),
        (COUNTS + "a.jpg,left,9", "line 5: object is 'left'"),
    ],
)
def test_bad_hand_counts_are_named(calibrate, tmp_path, counts, cause):
    status, _, message = calibrate(counts)
    assert status == 2
    assert cause in message
    assert not (tmp_path / "fit.json").exists()


@pytest.mark.parametrize("name", ["fit.json", "fit.svg"])
def test_other_files_are_not_replaced(calibrate, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert calibrate(COUNTS)[0] == 2
    assert [path.read_text() for path in tmp_path.glob("fit.*")] == ["mine"]
    with pytest.raises(InputError, match="is not a calibration"):
        read_calibration(tmp_path / name)


def test_from_photos_to_actual_means(partcount, tmp_path):
    Image.fromarray(render_scene(7)[0]).save(tmp_path / "vine.jpg")
    out, fit = tmp_path / "out", tmp_path / "out/fit.json"
    predict = ["predict", tmp_path / "vine.jpg", "--out", out, "--no-report"]
    summarize = ["summarize", out / "objects.csv", "--out", out / "means.csv"]
    assert partcount(*predict)[0] == partcount(*summarize)[0] == 0
    visible = float(read_table(out / "means.csv")[0]["mean"])
    rows = [f"vine.jpg,{row['object']},{2 * int(row['count']) + 3}\n" for row in read_table(out / "objects.csv")]
    (tmp_path / "hand.csv").write_text("".join(["photo,object,actual\n", *rows]))
    calibrate = ["calibrate", out / "objects.csv", tmp_path / "hand.csv", "--out"]
    assert (
        partcount(*calibrate, fit)[0] == partcount(*predict, "--calibration", fit)[0] == partcount(*summarize)[0] == 0
    )
    assert float(read_table(out / "means.csv")[0]["mean"]) == pytest.approx(2 * visible + 3, abs=0.02)
    # Partcount wrote these too, but another command did.
    assert partcount(*summarize[:-1], out / "objects.csv")[0] == partcount(*calibrate, out / "predictions.json")[0] == 2
