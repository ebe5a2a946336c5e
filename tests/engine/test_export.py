import json
import shutil

import numpy as np
import pytest
from detectron2.modeling import build_model
from helpers import tiny_config

from partcount_d2 import InputError, Predictor, load_model
from partcount_d2.engine.onnx_export import write_graphs
from partcount_d2.inference.onnx_networks import OnnxNetworks
from partcount_d2.inference.pipeline import count_parts, find_objects
from partcount_d2.synthetic.grapes import render_scene


@pytest.mark.parametrize(("clusters", "tiles"), [(0, 1), (1, 1), (3, 11)])
def test_onnx_equals_pytorch_for_no_object_one_and_hundreds(trained_model, clusters, tiles):
    scenes = [render_scene(500 + seed, (320, 240), clusters, berry_radius=6)[0] for seed in range(tiles**2)]
    photo = np.vstack([np.hstack(scenes[row::tiles]) for row in range(tiles)])
    results = []
    for networks in Predictor(trained_model).networks, load_model(trained_model, "cpu"):
        networks.detector_size *= tiles
        results.append(sorted(count_parts(networks, photo, find_objects(networks, photo, 0.4)), key=lambda o: o.box))
    assert len(results[0]) == pytest.approx(clusters * tiles**2, rel=0.35)
    shifts = []
    for onnx, pytorch in zip(*results, strict=True):
        assert onnx.count == pytorch.count
        assert (*onnx.box, onnx.score) == pytest.approx((*pytorch.box, pytorch.score), abs=0.01)
        shifts += np.linalg.norm(onnx.parts[:, None] - pytorch.parts, axis=2).min(1, initial=99).tolist()
    # Where two cells tie for a peak, rounding decides.
    assert sum(shift > 0.05 for shift in shifts) <= 0.002 * len(shifts)


@pytest.mark.parametrize("config", ["light_msr", "light_dr", "paper/shared_backbone", "paper/crop_from_p3"])
def test_the_papers_counters_export(config, trained_model, tmp_path):
    model = build_model(tiny_config(config, {"MODEL.COUNTER.CROP_SIZE": (128, 96)})).eval()
    write_graphs(model, tmp_path)
    photo, boxes = render_scene(0, (320, 240))[0], np.float32([[5, 5, 80, 150], [90, 9, 300, 230], [0, 0, 9, 9]])
    onnx = OnnxNetworks(tmp_path, Predictor(trained_model).info, 1).count(photo, boxes)
    assert tuple(onnx) == model.counter.outputs
    assert onnx["counts"] == pytest.approx(model.count(photo, boxes)["counts"], abs=1e-3)


def test_the_folder_describes_the_model_and_names_no_path(trained_model, scenes):
    info = json.loads((trained_model / "model.json").read_text())
    assert info["categories"] == [{"name": "cluster", "part": "berry"}]
    assert info["trained_on"][0]["photos"] == 40
    assert info["interval"]["calibrated_on"] == info["validation"]["count"]["objects"]
    for path in trained_model.iterdir():
        assert str(scenes["val"].parents[2]).encode() not in path.read_bytes()


def test_export_replaces_nothing(partcount, trained_run, trained_model, tmp_path):
    status, _, errors = partcount("export", trained_run, "--out", trained_model)
    assert (status, "will not be replaced" in errors) == (2, True)
    status, _, errors = partcount("export", tmp_path, "--out", tmp_path / "model")
    assert (status, "not a finished run" in errors) == (2, True)


def test_a_models_config_cannot_run_code(trained_model, tmp_path):
    folder = shutil.copytree(trained_model, tmp_path / "model")
    (folder / "config.yaml").write_text(f"SEED: !!python/object/apply:os.mkdir ['{tmp_path / 'ran'}']")
    with pytest.raises(InputError, match="plain YAML"):
        load_model(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("model.json", '{"format_version": 2}', "newer"), ("model.json", "{", "damaged"), ("counter.onnx", "", "damaged")],
)
def test_a_damaged_or_newer_folder_is_refused_by_name(trained_model, tmp_path, name, content, cause):
    folder = shutil.copytree(trained_model, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        Predictor(folder)
