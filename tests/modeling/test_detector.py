import numpy as np
import pytest
import torch
from detectron2.structures import Boxes, Instances
from helpers import tiny_config

from partcount_d2.modeling.detector import Detector
from partcount_d2.modeling.training_photos import View, mixed

pytestmark = pytest.mark.usefixtures("events")


def view(value, side=8, exhaustive=True):
    truth = Instances((side, side), gt_boxes=Boxes(torch.tensor([[0.0, 0, value, value]])), gt_classes=torch.zeros(1))
    return View(torch.full((3, side, side), value, dtype=torch.uint8), truth, exhaustive)


def test_a_quality_score_is_right_when_it_equals_its_boxs_overlap():
    detector = Detector(tiny_config(overrides={"MODEL.RETINANET.QUALITY_SCORES": True}))
    anchors = Boxes(torch.tensor([[0.0, 0, 10, 6], [50, 50, 60, 60], [70, 70, 80, 80]]))
    true_boxes, labels = [torch.tensor([[0.0, 0, 10, 10]] * 3)], torch.tensor([[0, 1, -1]])  # object, none, ignored

    def loss(*scores):
        logits = torch.tensor(scores).logit().view(1, 3, 1)
        return detector._quality_losses(anchors, logits, labels, torch.zeros(1, 3, 4), true_boxes)["loss_cls"]

    assert loss(0.6, 1e-4, 0.9) == pytest.approx(0, abs=1e-9)
    assert min(loss(0.9, 1e-4, 0.9), loss(0.3, 1e-4, 0.9), loss(0.6, 0.5, 0.9)) > 1e-4


def test_mixed_views_show_the_objects_of_both():
    np.random.seed(0)
    first, second, last = mixed([view(100), view(200, exhaustive=False), view(7, side=9)], share=1)
    assert 140 <= first.image.min() == first.image.max() <= 160
    assert first.truth.gt_boxes.tensor[:, 2].tolist() == [100, 200]
    assert not first.exhaustive
    assert len(second.truth) == len(last.truth) == 1  # their neighbours have another size
