"""A pyramid, an attention map per level, and two heads on the windows that it marks."""

from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, build_backbone
from detectron2.structures import Boxes, ImageList, Instances
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import InputError
from ...inference.outline_settings import OutlineSettings
from ...inference.outlining import Candidates
from ...labels.model import Object, boxes_of
from .config import outline_settings
from .heads import MASK_SIDE, MaskHead, ObjectnessHead, scale_attention
from .losses import WEIGHTS, scale_attention_loss, window_loss
from .pyramid import Pyramid
from .targets import Targets, draw
from .windows import SIDE, Windows


def proposes_masks(cfg: CfgNode) -> bool:
    return MaskProposer.__name__ == cfg.MODEL.META_ARCHITECTURE


@META_ARCH_REGISTRY.register()
class MaskProposer(nn.Module):
    learning = "both"  # the trainer's one stage: no part is frozen

    @configurable
    def __init__(
        self,
        *,
        pyramid: Pyramid,
        dim: int,
        fc_dim: int,
        attention: bool,
        fit: tuple[float, float],
        open_ended: bool,
        windows_per_batch: tuple[int, int, int],
        max_windows: int,
        attention_power: float,
        min_score: float,
        score_thresh: float,
        settings: OutlineSettings,
        pixel_mean: list[float],
        pixel_std: list[float],
    ) -> None:
        super().__init__()
        self.pyramid = pyramid
        self.attention = nn.ModuleList(scale_attention(dim) for _ in pyramid.strides if attention)
        self.objectness, self.mask_head = ObjectnessHead(dim, fc_dim), MaskHead(dim, fc_dim)
        self.fit, self.open_ended, self.windows_per_batch = fit, open_ended, windows_per_batch
        self.max_windows, self.min_score, self.score_thresh = max_windows, min_score, score_thresh
        self.attention_power, self.settings = attention_power, settings
        self.pixel_mean: Tensor
        self.pixel_std: Tensor
        self.register_buffer("pixel_mean", torch.tensor(pixel_mean).view(3, 1, 1), persistent=False)
        self.register_buffer("pixel_std", torch.tensor(pixel_std).view(3, 1, 1), persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        node, backbone = cfg.MODEL.PROPOSALS, build_backbone(cfg)
        return {
            "pyramid": Pyramid(backbone if node.TOP_DOWN else backbone.bottom_up, node.STRIDES, node.CONV_DIM),
            "dim": node.CONV_DIM,
            "fc_dim": node.FC_DIM,
            "attention": node.ATTENTION,
            "fit": node.FIT,
            "open_ended": node.OPEN_ENDED,
            "windows_per_batch": node.WINDOWS_PER_BATCH,
            "max_windows": node.MAX_WINDOWS,
            "attention_power": node.ATTENTION_POWER,
            "min_score": node.MIN_SCORE,
            "score_thresh": cfg.MODEL.PARTCOUNT.SCORE_THRESH,
            "settings": outline_settings(cfg),
            "pixel_mean": cfg.MODEL.PIXEL_MEAN,
            "pixel_std": cfg.MODEL.PIXEL_STD,
        }

    @property
    def device(self) -> torch.device:
        return self.pixel_mean.device

    def forward(self, batched_inputs: list[dict[str, Any]]) -> dict[str, Tensor] | list[dict[str, Instances]]:
        """Each input has an `image` (3, H, W) at full resolution; for training, what MaskMapper adds.

        Returns losses in training. Otherwise, per input, the best 100 `proposals`, and as `instances` the
        objects at the working threshold. Both have `pred_boxes`, `scores`, `pred_classes` (all 0) and
        `pred_rles`, an array of COCO's run-length masks.
        """
        return self._losses(batched_inputs) if self.training else list(map(self._infer, batched_inputs))

    def propose_in(self, image: Tensor, min_score: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`MaskNetwork.propose` for a (3, H, W) image. Traces to a graph for any image size."""
        (height, width), step = image.shape[1:], self.pyramid.divisibility
        padding = [0, (step - width % step) % step, 0, (step - height % step) % step]
        windows, attention = self._look(F.pad(self._normalise(image[None]), padding))
        places = (attention[0] >= 0).nonzero()[:, 0]
        if self.attention:
            places = places[self._best(attention[0][places])]
        features = windows.features(torch.zeros_like(places), places)
        scores = self.objectness(features).sigmoid() * attention[0][places].sigmoid() ** self.attention_power
        kept = (scores >= min_score).nonzero()[:, 0]
        kept = kept[self._best(scores[kept])]
        masks = self.mask_head(features.index_select(0, kept))[0].sigmoid()
        return windows.boxes(places[kept]), scores[kept], (255 * masks + 0.5).to(torch.uint8)

    @torch.no_grad()
    def propose(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        image = torch.tensor(photo, device=self.device).permute(2, 0, 1)
        windows, scores, masks = self.propose_in(image, torch.tensor(min_score))
        return windows.cpu().numpy(), scores.cpu().numpy(), masks.cpu().numpy()

    def _best(self, values: Tensor) -> Tensor | slice:
        return values.argsort(descending=True)[: self.max_windows] if self.max_windows else slice(None)

    def _normalise(self, images: Tensor) -> Tensor:
        return (images.float() - self.pixel_mean) / self.pixel_std

    def _look(self, images: Tensor) -> tuple[Windows, Tensor]:
        """All windows, and the attention's logits (images, places). Without attention they are 0, which marks all."""
        levels = self.pyramid(images)
        windows = Windows(levels, self.pyramid.strides)
        if not self.attention:
            return windows, torch.zeros_like(windows.strides).expand(images.shape[0], -1)
        maps = [attend(level).flatten(1) for attend, level in zip(self.attention, levels, strict=True)]
        return windows, torch.cat(maps, 1)

    def _losses(self, batch: list[dict[str, Any]]) -> dict[str, Tensor]:
        truth = [inputs["instances"].to("cpu") for inputs in batch]
        if not truth[0].has("gt_box_masks"):
            raise InputError("MaskProposer needs a training loader with mapper=MaskMapper(cfg, is_train=True).")
        pixels = ImageList.from_tensors([inputs["image"] for inputs in batch], self.pyramid.divisibility).tensor
        exhaustive = torch.tensor([[inputs["exhaustive"]] for inputs in batch], device=self.device)
        windows, attention = self._look(self._normalise(pixels.to(self.device)))
        targets = Targets(windows, truth, self.fit, self.open_ended)

        background = ~targets.positive & ~targets.near_miss & exhaustive
        pools = targets.positive, targets.near_miss, background * attention.detach().float().sigmoid() ** 2
        draws = [draw(pool.float(), number) for pool, number in zip(pools, self.windows_per_batch, strict=True)]
        images, places, drawn = map(torch.cat, zip(*draws, strict=True))
        features = windows.features(images, places)
        on_images, on_places, on_drawn = draws[0]
        masks, boxes = self.mask_head(features[: len(on_drawn)])
        losses = {
            "loss_objectness": window_loss(self.objectness(features), targets.positive[images, places].float(), drawn),
            "loss_mask": window_loss(masks, targets.masks(on_images, on_places, MASK_SIDE), on_drawn),
            "loss_window_attention": window_loss(boxes, targets.boxes(on_images, on_places, SIDE), on_drawn),
        }
        if self.attention:
            negative = ~targets.attended & (exhaustive | targets.near_miss)
            losses["loss_scale_attention"] = scale_attention_loss(
                attention, targets.attended, negative, windows.levels, len(self.attention)
            )
        return {name: WEIGHTS[name] * loss for name, loss in losses.items()}

    def _infer(self, inputs: dict[str, Any]) -> dict[str, Instances]:
        photo = inputs["image"].permute(1, 2, 0).to("cpu", torch.uint8).numpy()
        size = photo.shape[:2]
        if size != (inputs.get("height", size[0]), inputs.get("width", size[1])):
            raise InputError(
                "MaskProposer enlarges photos itself, and got a resized one: set INPUT.MIN_SIZE_TEST to 0."
            )
        candidates = Candidates(self, photo, min(self.min_score, self.score_thresh))
        found = {"proposals": candidates.proposals(), "instances": candidates.objects(self.score_thresh)}
        return {key: _instances(objects, size).to(self.device) for key, objects in found.items()}


def _instances(objects: list[Object], size: tuple[int, int]) -> Instances:
    return Instances(
        size,
        pred_boxes=Boxes(torch.from_numpy(boxes_of(objects))),
        scores=torch.tensor([obj.score for obj in objects]),
        pred_classes=torch.zeros(len(objects), dtype=torch.int64),
        pred_rles=np.array([obj.outline for obj in objects], dtype=object),
    )
