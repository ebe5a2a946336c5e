from pathlib import Path

import numpy as np
import pytest
import torch
from detectron2.data import DatasetCatalog
from detectron2.modeling import build_model
from helpers import tiny_config, training_batch
from safetensors.torch import save

from partcount_d2 import InputError
from partcount_d2.data.paper_protocol import parts_as_objects
from partcount_d2.engine.stages import merit
from partcount_d2.labels.model import Category, Labels, Object, Photo

pytestmark = pytest.mark.usefixtures("scenes", "events")

SMALL = {"MODEL.COUNTER.CROP_SIZE": (128, 96), "MODEL.COUNTER.TRAIN_BOXES": "labels", "MODEL.WEIGHTS": ""}
COUNTERS = ["dr", "dr_same_radii", "dr_no_intermediate", "msr_p3", "msr_p3_p5", "msr_p3_p7"]


def variant(name, **overrides):
    cfg = tiny_config(f"paper/{name}", SMALL | overrides)
    return build_model(cfg).train(), training_batch(cfg)


@pytest.mark.parametrize("name", [*COUNTERS, "simultaneous", "shared_backbone", "crop_from_p3"])
def test_the_counters_loss_reaches_its_head_and_only_a_borrowed_backbone(name):
    model, batch = variant(name)
    losses = model(batch)
    sum(losses[key] for key in model.counter.loss_names).backward()
    reached = {key for key, value in model.named_parameters() if value.grad is not None and value.grad.any()}
    assert {
        key for key, _ in model.named_parameters() if key.startswith("counter.") and "backbone" not in key
    } <= reached
    borrows = name in ("shared_backbone", "crop_from_p3")
    assert any(key.startswith("detector.backbone.bottom_up") for key in reached) == borrows
    assert any(key.startswith("counter.backbone") for key in model.state_dict()) != borrows
    assert save({key: value.contiguous() for key, value in model.state_dict().items()})  # it refuses shared tensors


def test_without_intermediate_maps_their_loss_is_zero():
    model, batch = variant("dr_no_intermediate")
    losses = model(batch)
    assert losses["loss_intermediate_maps"] == 0 < losses["loss_map"]


def test_crops_from_p3_are_the_same_in_training_and_in_counting():
    model, (photo, _) = variant("crop_from_p3", **{"MODEL.COUNTER.BOX_JITTER": 0.0})
    height, width = photo["image"].shape[1:]
    photo, seen = photo | {"instances": photo["instances"][:1], "height": height, "width": width}, []
    model.counter.backbone.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0]))
    model([photo])
    model.detector.test_score_thresh = model.score_thresh = 1.1
    model.eval()([photo])
    assert seen[0].shape == (24, 128 // 8, 96 // 8)
    assert torch.cosine_similarity(seen[0].flatten(), seen[1].flatten(), dim=0) > 0.9999


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"SOLVER.DETECTOR_SHARE": 0.5}, "DETECTOR_SHARE"),
        ({"MODEL.COUNTER.IN_FEATURES": ["p2"]}, "IN_FEATURES"),
        ({"MODEL.COUNTER.FEATURES": "p3"}, "FEATURES"),
    ],
)
def test_a_borrowed_backbone_refuses_what_it_cannot_do(overrides, cause):
    with pytest.raises(InputError, match=cause):
        variant("shared_backbone", **overrides)


def test_the_best_checkpoint_has_the_lowest_mrd_among_those_with_recall():
    def rank(recall, mrd):
        return merit({"count": {"recall": recall, "MRD_over_IoUs": mrd}, "bbox": {"AP": 50}}, "both")

    assert rank(30, 10) > rank(90, 11) > rank(29, 1)


def test_dots_become_squares_as_wide_as_they_are_apart():
    cluster = Object((0, 0, 40, 20), count=2, parts=np.array([[10.0, 10], [16, 10]]))
    photos = [Photo(Path("a.jpg"), 99, 99, [cluster], stray_parts=np.array([[70.0, 70]])), Photo(Path("b.jpg"), 9, 9)]
    labels = parts_as_objects(Labels([Category("cluster", "berry")], photos))
    (photo,) = labels.photos
    assert [category.name for category in labels.categories] == ["cluster", "berry"]
    assert sorted(obj.box for obj in photo.objects if obj.category) == [
        (7, 7, 13, 13),
        (13, 7, 19, 13),
        (67, 67, 73, 73),
    ]


def test_the_papers_protocol_makes_other_clusters_background(wgisd):
    assert not any(record["exhaustive"] for record in DatasetCatalog.get("wgisd_countable_test"))
    assert all(record["exhaustive"] for record in DatasetCatalog.get("wgisd_paper_test"))
