"""Stopped runs, changed photos and settings, and folders that cannot be written."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import read_table
from small_runs import SCENE, results_in, save, small_model

from partcount_d2 import Predictor, output_folder, predict_photos
from partcount_d2.inference.batch import count_photos
from partcount_d2.inference.model_folder import read_info, write_info
from partcount_d2.inference.saved_counts import Saved, SavedCounts
from partcount_d2.labels.model import Object


@pytest.fixture
def model(tmp_path):
    return small_model(tmp_path / "model")


@pytest.fixture
def photos(tmp_path):
    for index in range(3):
        save(tmp_path / "photos" / f"{index}.bmp", np.roll(SCENE, 40 * index, 1))
    return tmp_path / "photos"


def counted_anew(*arguments, **options):
    return [result.name for result in predict_photos(*arguments, **options) if not result.reused]


def test_only_new_and_changed_photos_are_counted(photos, model, tmp_path):
    arguments = photos, tmp_path / "out", model
    assert len(counted_anew(*arguments)) == 3
    assert counted_anew(*arguments) == []
    before = (photos / "1.bmp").stat()
    save(photos / "1.bmp", SCENE[::-1])
    os.utime(photos / "1.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))
    save(photos / "3.bmp", SCENE)
    (photos / "0.bmp").unlink()
    assert counted_anew(*arguments) == ["1.bmp", "3.bmp"]
    predict_photos(photos, tmp_path / "fresh", model)
    assert results_in(tmp_path / "out") == results_in(tmp_path / "fresh")
    assert len(list((tmp_path / "out" / ".partcount-counted").iterdir())) == 3


def test_other_settings_or_another_model_count_everything_again(photos, model, tmp_path):
    arguments = photos / "0.bmp", tmp_path / "out", model
    for options in {}, {"min_score": 0.2}, {"tile": 256}, {}:
        assert counted_anew(*arguments, report=False, **options) == ["0.bmp"]
    info = read_info(model)
    info.crop_margin += 0.01
    write_info(model, info)
    assert counted_anew(*arguments, report=False) == ["0.bmp"]


def test_edited_boxes_are_counted_again(photos, model, tmp_path):
    predict_photos(photos, tmp_path / "found", model, report=False)
    labels = json.loads((tmp_path / "found" / "predictions.json").read_bytes())
    boxes = tmp_path / "found" / "boxes.json"
    for expected in ["0.bmp", "1.bmp", "2.bmp"], ["0.bmp"]:
        labels["annotations"][0]["bbox"][2] -= 1
        boxes.write_text(json.dumps(labels))
        assert counted_anew(photos, tmp_path / "out", model, boxes=boxes, report=False) == expected


def test_missing_pictures_are_drawn_without_counting(photos, model, tmp_path, monkeypatch):
    predict_photos(photos, tmp_path / "fresh", model)
    predict_photos(photos, tmp_path / "out", model, report=False)
    monkeypatch.delattr(Predictor, "find")
    predict_photos(photos, tmp_path / "out", model)
    (tmp_path / "out" / "overlays" / "1.bmp.jpg").unlink()
    predict_photos(photos, tmp_path / "out", model)
    assert results_in(tmp_path / "out") == results_in(tmp_path / "fresh")


def test_a_saved_result_comes_back_exactly_or_not_at_all(tmp_path):
    store, mask = SavedCounts(tmp_path, ""), {"size": [4, 4], "counts": "52203"}
    dots = np.array([[0.15, 2.25]], "f")
    store.save("key", Saved(4, 4, True, [Object((0, 0.1, 2, 3), outline=mask), Object((0, 0, 1, 1), 1, 1, dots)]))
    fruit, bunch = store.load("key").objects
    assert fruit == Object((0, 0.1, 2, 3), outline=mask)
    assert (bunch.parts.dtype, bunch.parts.tolist()) == (dots.dtype, dots.tolist())
    (file,) = (tmp_path / ".partcount-counted").iterdir()
    whole = file.read_bytes()
    for damaged in [*(whole[:length] for length in range(len(whole))), bytes(len(whole)), whole[:-1] + b"?"]:
        file.write_bytes(damaged)
        assert store.load("key") is None


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_the_earlier_results_and_goes_on(photos, model, tmp_path, stop):
    out = tmp_path / "out"
    predict_photos(photos, out, model, min_score=0.99)
    earlier = results_in(out)
    for index in range(3, 14):
        (photos / f"{index}.bmp").symlink_to(photos / "0.bmp")
    command = [sys.executable, "-m", "partcount_d2", "predict", photos, "--out", out, "--model", model]
    # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
    hear_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as run:
        while run.poll() is None and len(list((out / ".partcount-counted").iterdir())) < 3 + 2:
            time.sleep(0.005)
        run.send_signal(stop)
        errors = run.stderr.read()
    if stop == signal.SIGINT:
        assert (run.returncode, "goes on from here" in errors, "Traceback" in errors) == (130, True, False)
    assert results_in(out) == earlier
    assert 0 < len(counted_anew(photos, out, model)) < 14
    predict_photos(photos, tmp_path / "unbroken", model)
    assert results_in(out) == results_in(tmp_path / "unbroken")
    assert not list(out.rglob("*partial"))


def test_a_run_killed_while_it_moves_its_files_goes_on(photos, model, tmp_path, monkeypatch):
    def move_half(folder):
        for name in list(folder._staged)[::2]:
            output_folder._partial(folder.path / name).replace(folder.path / name)
        raise SystemExit

    predict_photos(photos, tmp_path / "out", model, min_score=0.99)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(output_folder.OutputFolder, "_move_staged", move_half)
        predict_photos(photos, tmp_path / "out", model)
    assert counted_anew(photos, tmp_path / "out", model) == []
    predict_photos(photos, tmp_path / "unbroken", model)
    assert results_in(tmp_path / "out") == results_in(tmp_path / "unbroken")


@pytest.mark.parametrize("name", ["overlays/1.bmp.jpg", "predictions.json", "report.html"])
def test_a_full_disk_is_named_and_leaves_the_earlier_results(partcount, photos, model, tmp_path, name):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    out = tmp_path / "out"
    predict_photos(photos, out, model, min_score=0.99)
    earlier = results_in(out)
    output_folder._partial(out / name).symlink_to("/dev/full")
    status, _, errors = partcount("predict", photos, "--out", out, "--model", model)
    assert (status, f"{out / name}: {os.strerror(errno.ENOSPC)}" in errors) == (2, True)
    assert results_in(out) == earlier
    assert partcount("predict", photos, "--out", out, "--model", model)[0] == 0


def test_a_second_run_on_one_folder_is_refused(partcount, photos, model, tmp_path):
    first = count_photos(photos, tmp_path / "out", model, report=False)
    next(first)
    status, _, errors = partcount("predict", photos, "--out", tmp_path / "out", "--model", model)
    assert (status, "another run" in errors) == (2, True)
    assert len(list(first)) == 2
    assert len(read_table(tmp_path / "out" / "photos.csv")) == 3


def test_outputs_are_no_photos_even_where_the_shell_names_them(photos, model):
    predict_photos(photos, photos, model)
    output_folder.OutputFolder(photos, []).write("fit.png", (photos / "0.bmp").read_bytes())
    for inputs in [photos], list(photos.glob("[!.]*")), list(photos.rglob("*.[bjp][mpn][pg]")):
        assert [result.name for result in predict_photos(inputs, photos, model)] == ["0.bmp", "1.bmp", "2.bmp"]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("counter.onnx", flip_a_byte, "damaged"),
        ("detector.onnx", os.remove, "missing"),
        ("model.json", lambda path: path.write_bytes(path.read_bytes()[:99]), "damaged"),
        ("model.json", lambda path: shutil.copy(path.with_name("counter.onnx"), path), "damaged"),
        ("model.json", lambda path: path.write_text('{"format_version": 1}'), "categories"),
        ("model.json", lambda path: path.write_text('{"format_version": 99}'), "newer"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(partcount, photos, model, tmp_path, name, damage, cause):
    damage(model / name)
    status, _, errors = partcount("predict", photos, "--out", tmp_path / "out", "--model", model)
    assert (status, str(model / name) in errors, cause in errors) == (2, True, True)
    assert not (tmp_path / "out").exists()


def test_the_means_keep_the_models_threshold_under_a_lower_score(photos, model, tmp_path):
    scores = sorted(obj.score for obj in Predictor(model)(photos / "0.bmp"))
    info = read_info(model)
    info.score_threshold = (scores[-1] + scores[-2]) / 2
    write_info(model, info)
    predict_photos(photos / "0.bmp", tmp_path, model, min_score=0.2)
    recorded = json.loads((tmp_path / "predictions.json").read_bytes())["info"]
    assert (recorded["model_threshold"], recorded["min_score"]) == (info.score_threshold, 0.2)
    assert len(read_table(tmp_path / "objects.csv")) > 1
    assert '"objects": 1,' in (tmp_path / "report.html").read_text("utf-8")


def test_a_second_plot_renames_the_first_ones_photos_but_does_not_count_them_again(photos, model, tmp_path):
    predict_photos(photos, tmp_path / "out", model)
    plots = photos, save(tmp_path / "more" / "a.bmp", SCENE).parent
    assert counted_anew(plots, tmp_path / "out", model) == ["more/a.bmp"]
    predict_photos(plots, tmp_path / "fresh", model)
    assert results_in(tmp_path / "out") == results_in(tmp_path / "fresh")
