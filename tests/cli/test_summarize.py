import json

import pytest
from helpers import read_table
from openpyxl import Workbook
from PIL import Image

HEADER = "photo,group,object,class,score,at_edge,count\n"
OBJECTS = (
    HEADER + "01/a.jpg,01,1,ear,0.9,0,10\n01/a.jpg,01,2,ear,0.3,0,20\n01/a.jpg,01,3,ear,0.9,1,2\n"
    "01/b.jpg,01,1,ear,0.9,0,30\n'=x/c.jpg,'=x,1,ear,0.8,0,7\n"
)
PHOTOS = (
    "photo,group,status,objects\n01/a.jpg,01,ok,3\n01/b.jpg,01,ok,1\n01/none.jpg,01,ok,0\n01/bad.jpg,01,failed,\n"
    "'=x/c.jpg,'=x,ok,1\nbare/d.jpg,bare,ok,0\nlost/e.jpg,lost,failed,\n"
)


@pytest.fixture
def summarize(partcount, tmp_path):
    """Returns the exit status, all messages, and the rows by group."""

    def run(*options, objects=OBJECTS, photos=PHOTOS):
        (tmp_path / "objects.csv").write_text(objects)
        if photos:
            (tmp_path / "photos.csv").write_text(photos)
        out = tmp_path / "means.csv"
        status, output, errors = partcount("summarize", tmp_path / "objects.csv", "--out", out, *options)
        return status, output + errors, None if status else {row["group"]: row for row in read_table(out)}

    return run


def figures(rows):
    return {group: (row["photos"], row["objects"], row["mean"]) for group, row in rows.items()}


def test_a_row_for_every_plot(summarize):
    status, messages, rows = summarize()
    assert status == 0
    assert ",".join(rows["01"]) == "group,class,photos,objects,objects_per_photo,mean,mean_low,mean_high,method"
    assert float(rows["01"]["mean_low"]) < float(rows["01"]["mean"]) == 20 < float(rows["01"]["mean_high"])
    assert {group: ",".join(list(row.values())[1:]) for group, row in rows.items() if group != "01"} == {
        "'=x": "ear,1,1,1.0,7.0,,,mean",
        "bare": "ear,1,0,0.0,,,,mean",
        "lost": "ear,0,0,,,,,mean",
    }
    assert rows["01"]["objects_per_photo"] == "1.33"
    assert "01/bad.jpg" in messages


def test_method_softening_and_threshold(summarize):
    assert summarize("--method", "confidence-mean")[2]["01"]["mean"] == "20.0"
    weighted = OBJECTS.replace("0.3,0,20", "0.1,0,90")
    assert summarize("--method", "confidence-mean", "--beta", 0.5, objects=weighted)[2]["01"]["mean"] == "30.0"
    assert figures(summarize("--min-score", 0.9, objects=weighted)[2])["01"] == ("3", "3", "20.0")


def test_weak_detections_are_noted_unless_a_threshold_is_given(summarize):
    weak = OBJECTS.replace("0.3", "0.1")
    assert "score under" in summarize(objects=weak)[1]
    assert "score under" not in summarize("--min-score", 0, objects=weak)[1] + summarize()[1]


@pytest.mark.parametrize(("run", "mean"), [({"min_score": 0.1}, "20.0"), ({}, "43.33")])
def test_the_models_threshold_is_the_default_unless_boxes_were_given(summarize, tmp_path, run, mean):
    weak = OBJECTS.replace("0.3,0,20", "0.3,0,90")
    (tmp_path / "predictions.json").write_text(json.dumps({"info": {"model_threshold": 0.4} | run}))
    assert summarize(objects=weak)[2]["01"]["mean"] == mean
    assert summarize("--min-score", 0, objects=weak)[2]["01"]["mean"] == "43.33"


def test_objects_without_parts_count_down_to_the_runs_own_score(summarize, tmp_path):
    (tmp_path / "predictions.json").write_text(json.dumps({"info": {"model_threshold": 0.8, "min_score": 0.6}}))
    outlined = HEADER + "01/a.jpg,01,1,apple,0.9,0,\n01/a.jpg,01,2,apple,0.7,0,\n"
    _, messages, rows = summarize(objects=outlined)
    assert (rows["01"]["objects"], "kept no detection" in messages) == ("2", False)
    assert "kept no detection under 0.6" in summarize("--min-score", 0.1, objects=outlined)[1]


def test_objects_without_parts_give_objects_per_photo(summarize, partcount, tmp_path):
    outlined = HEADER + "01/a.jpg,01,1,apple,0.9,0,\n01/a.jpg,01,2,apple,0.9,1,\n01/b.jpg,01,1,apple,0.9,0,\n"
    _, messages, rows = summarize(objects=outlined)
    assert ",".join(rows["01"].values()) == "01,apple,3,3,1.0,,,,mean"
    assert "Objects per photo" in messages
    (tmp_path / "hand.csv").write_text("photo,object,actual\na.jpg,1,5\n")
    status, _, errors = partcount("calibrate", tmp_path / "objects.csv", tmp_path / "hand.csv", "--out", tmp_path / "c")
    assert (status, "nothing to calibrate" in errors) == (2, True)


def test_a_table_without_objects(summarize):
    assert figures(summarize(objects=HEADER)[2])["bare"] == ("1", "0", "")


def test_a_table_that_went_through_a_spreadsheet(summarize):
    saved = OBJECTS.replace(",01,", ",1,").replace("'", "").replace(",", ";").replace("0.", "0,")
    clean = summarize()[2]
    clean["1"] = clean.pop("01") | {"group": "1"}
    assert summarize(objects=saved)[2] == clean


def test_actual_counts_are_used(summarize):
    _, messages, rows = summarize(objects=OBJECTS.replace("\n", ",80.5\n").replace("count,80.5", "count,actual"))
    assert rows["01"]["mean"] == "80.5"
    assert "actual parts per ear" in messages


def test_joined_runs_with_the_same_photo_names(summarize):
    rows = summarize(objects=HEADER + "1.jpg,a,1,ear,1,0,5\n1.jpg,b,1,ear,1,0,9\n")[2]
    assert figures(rows) == {"a": ("1", "1", "5.0"), "b": ("1", "1", "9.0")}


def test_names_that_look_alike_are_one(summarize, tmp_path):
    (tmp_path / "plots.csv").write_text("photo,group\na,Plot A\nb,Plot\u00a0A\nc,plot a", "utf-8")
    _, messages, rows = summarize("--groups", tmp_path / "plots.csv", objects=OBJECTS.replace("2,ear", "2,Ear"))
    assert (figures(rows)["Plot A"], figures(rows)["plot a"]) == (("2", "4", "20.0"), ("1", "1", "7.0"))
    assert "only in case" in messages


def test_groups_from_a_workbook(summarize, tmp_path):
    book = Workbook()
    for row in ["Photo", "Group"], ["a.jpg", 7], ["C", 7], ["01\\b.jpg", "west"], ["d.jpg", "west"], ["z.jpg", 7]:
        book.active.append(row)
    book.save(tmp_path / "plots.xlsx")
    _, messages, rows = summarize("--groups", tmp_path / "plots.xlsx")
    assert (figures(rows)["7"], figures(rows)["west"]) == (("2", "4", "12.33"), ("2", "1", "30.0"))
    assert "line 6: z.jpg" in messages
    assert "01/none.jpg" in messages


@pytest.mark.parametrize(
    ("table", "cause"), [("a.jpg,1\na.jpg,2", "line 3 puts 01/a.jpg in '2'"), ("z.jpg,1", "none of the counted photos")]
)
def test_bad_groups(summarize, tmp_path, table, cause):
    (tmp_path / "plots.csv").write_text(f"photo,group\n{table}")
    status, message, _ = summarize("--groups", tmp_path / "plots.csv")
    assert status == 2
    assert cause in message


@pytest.mark.parametrize(
    ("objects", "options", "cause"),
    [
        (OBJECTS.replace("0.3", "30"), [], "line 3: score is 30"),
        (OBJECTS.replace(",20", ","), [], "line 3: count is empty"),
        (OBJECTS.replace(",20", ",-20"), [], "line 3: count is -20"),
        (OBJECTS.replace(",1,2\n", ",cut,2\n"), [], "line 4: at_edge is 'cut'"),
        (OBJECTS.replace("01,2,", "01,1,"), [], "line 3 repeats object 1"),
        (OBJECTS.replace("count", "count,actual").replace(",10", ",10,20"), [], "line 3: actual is empty"),
        (PHOTOS, [], "no column is named"),
        (OBJECTS, ["--part", "grain"], "add --tune"),
        (OBJECTS, ["--beta", "nan"], "--beta must be from 0 to 1"),
        (OBJECTS, ["--min-score", "50"], "--min-score must be from 0 to 1"),
    ],
)
def test_bad_input_is_named(summarize, tmp_path, objects, options, cause):
    status, message, _ = summarize(*options, objects=objects)
    assert status == 2
    assert cause in message
    assert not (tmp_path / "means.csv").exists()


def test_an_edited_result_is_not_replaced(summarize, tmp_path):
    summarize()
    edited = (tmp_path / "means.csv").read_text() + "my note"
    (tmp_path / "means.csv").write_text(edited)
    assert summarize()[0] == 2
    assert (tmp_path / "means.csv").read_text() == edited


def write_labels(folder, photo, counts):
    (folder / photo).parent.mkdir(parents=True)
    Image.new("RGB", (100, 100)).save(folder / photo)
    boxes = [[20, 20, 30, 30]] * (len(counts) - 1) + [[0, 0, 30, 30]]  # the frame cuts the last
    labels = {
        "images": [{"id": 1, "file_name": photo, "width": 100, "height": 100}],
        "categories": [{"id": 1, "name": "spike"}],
        "annotations": [
            {"id": i, "image_id": 1, "category_id": 1, "bbox": box, "count": count}
            for i, (box, count) in enumerate(zip(boxes, counts, strict=True), 1)
        ],
    }
    (folder / "labels.json").write_text(json.dumps(labels))
    return folder / "labels.json"


def noisy_plots():
    detections = {"p/a.jpg": [(0.9, 38), (0.7, 42), (0.4, 9), (0.2, 5)], "q/b.jpg": [(0.8, 60), (0.3, 6)]}
    return HEADER + "".join(
        f"{photo},{photo[0]},{number},ear,{score},0,{count}\n"
        for photo, found in detections.items()
        for number, (score, count) in enumerate(found, 1)
    )


@pytest.mark.parametrize("photo", ["p/a.jpg", "copies/a.jpg"])
def test_tuning_on_one_plot_carries_to_another(summarize, tmp_path, photo):
    labels = write_labels(tmp_path, photo, [38, 42, 3])
    _, messages, rows = summarize("--tune", labels, objects=noisy_plots(), photos=None)
    assert (rows["p"]["mean"], rows["q"]["mean"]) == ("40.0", "60.0")
    assert "--method mean --min-score 0.45" in messages


def test_tuning_searches_what_is_not_given(summarize, tmp_path):
    options = ["--tune", write_labels(tmp_path, "p/a.jpg", [20, 28, 3]), "--method", "confidence-mean"]
    assert "--beta 0.1 --min-score 0\n" in summarize(*options, "--min-score", 0, objects=noisy_plots())[1]


def test_tuning_on_other_photos_is_refused(summarize, tmp_path):
    status, message, _ = summarize("--tune", write_labels(tmp_path, "r/z.jpg", [1, 2]), objects=noisy_plots())
    assert status == 2
    assert "z.jpg" in message


@pytest.mark.parametrize(("colour", "status"), [("black", 0), ("green", 2)])
@pytest.mark.parametrize("labelled", ["other/a.jpg", "last_year/p/a.jpg"])
def test_tuning_takes_a_copy_but_no_namesake(summarize, tmp_path, labelled, colour, status):
    write_labels(tmp_path, "p/a.jpg", [1]).rename(tmp_path / "predictions.json")
    Image.new("RGB", (100, 100), colour).save(tmp_path / "p/a.jpg")
    outcome = summarize("--tune", write_labels(tmp_path, labelled, [38, 42, 3]), objects=noisy_plots(), photos=None)
    assert (outcome[0], "none of its photos" in outcome[1]) == (status, bool(status))


def test_a_table_of_only_photos_and_counts(summarize):
    _, messages, rows = summarize(objects="photo,count\np\\a.jpg,10\np\\a.jpg,30\nq/a.jpg,5\n", photos=None)
    assert figures(rows) == {"p": ("1", "2", "20.0"), "q": ("1", "1", "5.0")}
    assert "no column at_edge" in messages
    assert summarize(objects="photo,count\n", photos=None)[2] == {}
