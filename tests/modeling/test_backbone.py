import pytest
import timm
import torch
from detectron2.modeling import build_backbone
from helpers import load_config

from partcount_d2 import InputError
from partcount_d2.modeling.timm_backbone import TimmBackbone, create_model

FEATURES = ["res2", "res3", "res4"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mobilenetv3_small_050", {}),
        ("convnext_atto", {}),
        ("test_resnet", {}),
        ("test_vit", {"dynamic_img_size": True}),
        ("swin_tiny_patch4_window7_224", {"strict_img_size": False}),
    ],
)
def test_timm_models_give_the_shapes_that_they_state(name, arguments):
    backbone = TimmBackbone(name, FEATURES, pretrained=False, freeze_bn=False, **arguments)
    features = backbone(torch.zeros(2, 3, 96, 64))
    for key, shape in backbone.output_shape().items():
        assert features[key].shape == (2, shape.channels, 96 // shape.stride, 64 // shape.stride)


@pytest.mark.parametrize("name", ["mobilenetv3_large_100", "convnext_atto", "test_resnet"])
def test_freezing_stops_at_its_stride(name):
    backbone = TimmBackbone(name, FEATURES, pretrained=False, freeze_bn=False)
    backbone.freeze(2)
    features = backbone.train()(torch.randn(2, 3, 64, 64))
    assert [features[key].requires_grad for key in FEATURES] == [False, True, True]


def test_a_timm_pyramid_can_reach_p7():
    cfg = load_config("light_msr", {"MODEL.TIMM.PRETRAINED": False, "MODEL.FPN.P6_P7": True})
    pyramid = build_backbone(cfg)(torch.zeros(2, 3, 256, 256))
    assert {name: level.shape[-1] for name, level in pyramid.items()} == {"p3": 32, "p4": 16, "p5": 8, "p6": 4, "p7": 2}


def test_detectron2s_resnet_computes_what_timms_does(monkeypatch):
    source = timm.create_model("resnet50", zero_init_last=False).eval()
    monkeypatch.setattr(timm, "create_model", lambda *args, **kwargs: source)
    resnet = build_backbone(load_config("paper_dr", {})).bottom_up.eval()
    images = torch.randn(1, 3, 64, 64)
    assert torch.allclose(resnet(images)["res5"], source.forward_features(images), rtol=1e-3, atol=1e-2)
    with pytest.raises(InputError, match="FORMAT: RGB"):
        build_backbone(load_config("paper_dr", {"INPUT.FORMAT": "BGR"}))


def test_weights_that_cannot_be_downloaded_say_so(monkeypatch):
    def offline(*args, **kwargs):
        raise OSError("no route")

    monkeypatch.setattr(timm, "create_model", offline)
    with pytest.raises(InputError, match="resnet18 must be downloaded once"):
        create_model("resnet18", pretrained=True)


def test_a_channel_that_never_fired_in_training_has_a_bounded_gain():
    backbone = build_backbone(load_config("light_density", {"MODEL.TIMM.PRETRAINED": False})).eval()
    norms = [module for module in backbone.bottom_up.modules() if isinstance(module, torch.nn.BatchNorm2d)]
    frozen, learning = norms[0], norms[-1]
    learning.running_var.zero_()
    assert 1 < learning(torch.ones(1, learning.num_features, 1, 1)).max() < 40
    assert frozen.eps == 1e-5  # ImageNet's statistics go with it
