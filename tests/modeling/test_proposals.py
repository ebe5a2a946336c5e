import pytest
import torch
from detectron2.modeling import build_model
from detectron2.structures import Boxes, Instances
from helpers import load_config
from small_fruit import TINY_PROPOSER, tiny_proposer

from partcount_d2.errors import InputError
from partcount_d2.modeling.proposals.targets import Targets, draw
from partcount_d2.modeling.proposals.windows import Windows

SYSTEMS = ["fastmask", "attentionmask", "attentionmask_s4_s16", "tiled_fastmask", "tiled_attentionmask"]


def truth(*boxes):
    masks = torch.full((len(boxes), 48, 48), 255, dtype=torch.uint8)
    return Instances((128, 128), gt_boxes=Boxes(torch.tensor(boxes)), gt_box_masks=masks)


def batch(*photos, exhaustive=True):
    image = torch.randint(255, (3, 128, 128), dtype=torch.uint8)
    return [{"image": image, "instances": one, "exhaustive": exhaustive} for one in photos]


@pytest.fixture
def windows():
    return Windows([torch.randn(2, 3, 128 // stride, 128 // stride) for stride in (4, 8, 16)], [4, 8, 16])


def test_a_window_is_the_ten_by_ten_cells_around_its_place():
    levels = [torch.randn(2, 3, 12, 7), torch.randn(2, 3, 6, 4)]
    expected = torch.cat([torch.nn.functional.unfold(torch.nn.functional.pad(x, [5, 4, 5, 4]), 10) for x in levels], 2)
    windows, places = Windows(levels, [4, 8]), torch.arange(12 * 7 + 6 * 4)
    assert torch.equal(windows.features(torch.ones_like(places), places).transpose(1, 2).flatten(1), expected[1].T)
    assert windows.boxes(torch.tensor([7 + 2, 84 + 4])).tolist() == [[-12, -16, 28, 24], [-40, -32, 40, 48]]


@pytest.mark.parametrize(
    ("side", "open_ended", "strides"),
    [(20, False, {4}), (32, False, {4, 8}), (80, False, {16}), (10, False, set()), (10, True, {4}), (140, True, {16})],
)
def test_positive_windows_are_near_the_centre_on_the_level_that_fits(windows, side, open_ended, strides):
    box = [64 - side / 2, 60, 64 + side / 2, 68]
    targets = Targets(windows, [truth(box), truth()], (4, 8), open_ended)
    assert set(windows.strides[targets.positive[0]].tolist()) == strides
    assert targets.positive[0].sum() == 5 * len(strides)  # the centre and its four neighbours
    assert not (targets.positive & targets.near_miss).any()
    assert not (targets.attended[1] | targets.near_miss[1]).any()


def test_a_windows_mask_is_that_of_its_own_object(windows):
    boxes = truth([54, 54, 74, 74], [76, 54, 96, 74])
    boxes.gt_box_masks[0, :, :24] = 0
    targets = Targets(windows, [truth(), boxes], (4, 8), False)
    image, place = torch.tensor([1]), torch.tensor([16 * 32 + 16])  # the S4 window from 44 to 84
    expected = torch.zeros(40, 40, dtype=torch.bool)
    expected[10:30, 20:30] = True
    assert torch.equal(targets.masks(image, place, 40)[0] > 0.5, expected)
    assert targets.attended[1].view(-1)[: 32 * 32].view(32, 32)[16, [14, 17, 21, 26]].tolist() == [0, 1, 1, 0]


def test_draw_marks_fillers_where_windows_are_too_few():
    images, places, drawn = draw(torch.tensor([[0, 1.0, 0], [0, 0, 0.2]]), 4)
    assert sorted(zip(images[drawn > 0].tolist(), places[drawn > 0].tolist(), strict=True)) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("name", [*(f"proposals/{system}" for system in SYSTEMS), "apples"])
def test_every_parameter_is_in_the_loss_with_and_without_objects(name):
    model = build_model(tiny_proposer(name))
    for photos in [truth([20, 20, 90, 90], [0, 100, 20, 120]), truth()], [truth(), truth()]:
        model.zero_grad()
        losses = model(batch(*photos))
        sum(losses.values()).backward()
        assert ("loss_scale_attention" in losses) == ("fastmask" not in name)
        assert all(p.grad is not None and p.grad.isfinite().all() for p in model.parameters())


def test_a_photo_that_is_not_exhaustive_teaches_no_background():
    assert not any(build_model(tiny_proposer())(batch(truth(), truth(), exhaustive=False)).values())


def test_attention_decides_which_windows_are_extracted():
    model = build_model(tiny_proposer("proposals/attentionmask", {"MODEL.PROPOSALS.MAX_WINDOWS": 50})).eval()
    for bias, expected in (-100, 0), (100, 50):
        for attention in model.attention:
            attention[-1].bias.data.fill_(bias)
        windows, scores, masks = model.propose_in(torch.zeros(3, 70, 90), torch.tensor(0.0))
        assert (windows.shape, scores.shape, masks.shape) == ((expected, 4), (expected,), (expected, 40, 40))


@pytest.mark.parametrize(
    "mistake", [{"STRIDES": [5, 10]}, {"STRIDES": [8, 4]}, {"TILE": (320, 240)}, {"ENLARGE": 0.0}, {"MASK_THRESH": 1.5}]
)
def test_bad_settings_are_refused(mistake):
    overrides = {f"MODEL.PROPOSALS.{key}": value for key, value in mistake.items()}
    with pytest.raises(InputError, match=r"MODEL\.PROPOSALS"):
        build_model(load_config("proposals/attentionmask", TINY_PROPOSER | overrides))
