import json
import shutil

import pytest

from partcount_d2 import Predictor


def test_the_shipped_model_has_the_validation_figures_that_it_states(partcount, wgisd):
    info = Predictor().info
    figures = json.loads(partcount("evaluate", wgisd / "clusters_val.json", "--json")[1])
    for task in ("bbox", "count"):
        assert figures[task] == pytest.approx(info.validation[task], abs=0.5)
    assert figures["bbox"]["AP50"] > 82
    assert "non-commercial" in info.licence


def test_missing_photos_are_named_and_images_finds_them(partcount, scenes, trained_model, tmp_path):
    labels = shutil.copy(scenes["val"], tmp_path)
    status, _, errors = partcount("evaluate", labels, "--model", trained_model)
    assert (status, "synthetic_100.jpg" in errors) == (2, True)
    assert partcount("evaluate", labels, "--model", trained_model, "--images", scenes["val"].parent)[0] == 0


def test_other_formats_and_the_readers_options(partcount, scenes, tmp_path):
    partcount("convert", scenes["val"], "--to", "labelme", "--out", tmp_path)
    figures = [partcount("evaluate", labels, "--json")[:2] for labels in (scenes["val"], tmp_path)]
    assert figures[0] == figures[1]
    status, _, errors = partcount("evaluate", tmp_path, "--object", "ear")
    assert (status, "'cluster'" in errors) == (2, True)
