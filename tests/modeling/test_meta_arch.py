import pytest
import torch
from detectron2.modeling import build_model
from helpers import load_config, tiny_config, training_batch, without

from partcount_d2 import InputError, load_model
from partcount_d2.modeling.crops import Cropper

pytestmark = pytest.mark.usefixtures("scenes", "events")

COUNTED = {"pred_boxes", "scores", "pred_classes", "pred_counts"}
DOTS = {"pred_parts", "pred_part_scores"}
OFFLINE = {"MODEL.TIMM.PRETRAINED": False, "MODEL.COUNTER.TIMM.PRETRAINED": False}


def gradient(module):
    return sum(float(p.grad.abs().sum()) for p in module.parameters() if p.grad is not None)


@pytest.mark.parametrize(("config", "fields"), [("paper_dr", DOTS), ("paper_msr", {"pred_variances"})])
def test_paper_size_configs_train_and_count(config, fields):
    small = {"MODEL.PARTCOUNT.DETECTOR_SIZE": 160, "MODEL.COUNTER.CROPS_PER_BATCH": 1}
    cfg = load_config(config, OFFLINE | small)
    model, batch = build_model(cfg), training_batch(cfg)
    losses = model(batch)
    assert set(losses) == {"loss_cls", "loss_box_reg", *model.counter.loss_names}
    photo = batch[0] | {"instances": batch[0]["instances"][:1], "height": 100, "width": 100}
    model.detector.test_score_thresh = model.score_thresh = 1.1  # untrained scores mean nothing
    assert set(model.eval()([photo])[0]["instances"].get_fields()) == COUNTED | fields


@pytest.mark.parametrize("config", ["light_msr", "light_dr", "light_density"])
def test_boxes_without_dots_train_only_the_detector_yet_every_parameter_enters(config):
    cfg = tiny_config(config)
    model = build_model(cfg)
    sum(model(training_batch(cfg, without("parts", "count"))).values()).backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert gradient(model.detector) > 0
    assert gradient(model.counter) == 0


def test_no_gradient_flows_through_the_crops_of_the_detectors_boxes(trained_model):
    model = load_model(trained_model, "cpu").train()
    model.train_boxes = "detector"
    model(training_batch(tiny_config()))["loss_count"].backward()
    assert gradient(model.counter) > 0
    assert gradient(model.detector) == 0


def test_an_empty_photo_is_background_only_if_exhaustive():
    cfg = tiny_config()
    model = build_model(cfg)

    def loss(exhaustive):
        return model(training_batch(cfg, lambda r: r | {"annotations": [], "exhaustive": exhaustive}))["loss_cls"]

    assert loss(True) > 0
    assert loss(False) == 0


def test_no_cap_of_100_objects():
    model = build_model(tiny_config()).eval()
    assert len(model.detect(torch.zeros(240, 320, 3, dtype=torch.uint8).numpy(), 0.001)[0]) > 200


def test_dots_are_scaled_with_the_boxes(trained_model):
    model, photo = load_model(trained_model, "cpu"), training_batch(tiny_config())[0]["image"]
    plain, halved = model(
        [{"image": photo}, {"image": photo, "height": photo.shape[1] / 2, "width": photo.shape[2] / 2}]
    )
    plain, halved = plain["instances"], halved["instances"]
    assert len(plain) > 0
    assert torch.allclose(halved.pred_boxes.tensor * 2, plain.pred_boxes.tensor)
    assert torch.allclose(halved.pred_parts * 2, plain.pred_parts, equal_nan=True)
    assert plain.pred_parts.isfinite().all(2).sum(1).tolist() == plain.pred_counts.tolist()


def test_crops_keep_the_photos_resolution():
    photo = torch.rand(3, 50, 60)
    crop = Cropper((20, 10), margin=0)(photo, torch.tensor([[5.0, 8, 15, 28]]))
    assert torch.allclose(crop[0], photo[:, 8:28, 5:15], atol=1e-5)


def test_labels_that_can_teach_nothing_are_an_error(monkeypatch):
    cfg = tiny_config()
    model = build_model(cfg)
    with pytest.raises(InputError, match="NUM_CLASSES"):
        model(training_batch(cfg, lambda r: r | {"annotations": [a | {"category_id": 1} for a in r["annotations"]]}))
    monkeypatch.setattr("partcount_d2.modeling.meta_arch._PATIENCE", 0)
    with pytest.raises(InputError, match="register_parts_dataset"):
        model(training_batch(cfg, without("parts", "count")))
