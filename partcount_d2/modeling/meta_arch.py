"""The two-stage network: RetinaNet on a small copy, ROIAlign on the full photo, then a counter."""

from typing import Any, Self

import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.structures import Instances
from torch import Tensor, nn

from ..errors import InputError
from ..inference.pipeline import count_parts, find_objects
from ..inference.tiling import detector_scale
from ..labels.model import Object
from ..metrics.matching import match_boxes
from .borrowed import NoBackbone
from .counters import Counter, CropTargets, build_counter
from .crop_sampler import CropSampler
from .crops import Cropper
from .detector import Detector, Pyramid
from .instances import to_instances
from .training_photos import TrainingPhoto, as_array, detectors_view, mixed

_PATIENCE = 300  # steps


@META_ARCH_REGISTRY.register()
class PartCounter(nn.Module):
    @configurable
    def __init__(
        self,
        *,
        detector: Detector,
        counter: Counter,
        cropper: Cropper,
        crop_sampler: CropSampler,
        detector_size: int,
        score_thresh: float,
        tile_size: int = 0,
        mixup: float = 0.0,
        shares_parts: bool = False,
        train_boxes: str = "labels",
        learning: str = "both",
    ) -> None:
        super().__init__()
        if learning not in ("both", "detector", "counter"):
            raise InputError(f'MODEL.PARTCOUNT.TRAIN is "both", "detector" or "counter", not {learning!r}')
        if train_boxes not in ("labels", "detector"):
            raise InputError(f'MODEL.COUNTER.TRAIN_BOXES is "labels" or "detector", not {train_boxes!r}')
        if any(side % max(1, counter.backbone.size_divisibility) for side in cropper.size):
            raise InputError(f"MODEL.COUNTER.CROP_SIZE must be multiples of {counter.backbone.size_divisibility}")
        self.detector = detector
        self.counter = counter
        self.cropper = cropper
        self.crop_sampler = crop_sampler
        self.detector_size, self.tile_size = detector_size, tile_size
        self.crop_size, self.crop_margin = cropper.size, cropper.margin
        self.counts_on_features = isinstance(counter.backbone, NoBackbone)
        self.score_thresh = score_thresh
        self.mixup = mixup
        self.shares_parts = shares_parts
        self.train_boxes = train_boxes
        self.learning = learning
        # The steps in which the detector and the counter learned, so that an untrained half cannot go unnoticed.
        self.steps_trained: Tensor
        self.register_buffer("steps_trained", torch.zeros(2, dtype=torch.int64))
        self._steps_without_crops = 0
        if learning != "both":
            (counter if learning == "detector" else detector).requires_grad_(False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        detector, settings = Detector(cfg), cfg.MODEL.COUNTER
        counter = build_counter(cfg, detector.backbone)
        stride = counter.backbone.output_shape()[counter.in_features[0]].stride
        return {
            "detector": detector,
            "counter": counter,
            "cropper": Cropper(
                tuple(settings.CROP_SIZE), settings.MARGIN, stride if settings.FEATURES == "detector" else 1
            ),
            "crop_sampler": CropSampler(settings.CROPS_PER_BATCH, settings.BOX_JITTER, "parts" in counter.outputs),
            "detector_size": cfg.MODEL.PARTCOUNT.DETECTOR_SIZE,
            "tile_size": cfg.MODEL.PARTCOUNT.TILE_SIZE,
            "score_thresh": cfg.MODEL.PARTCOUNT.SCORE_THRESH,
            "mixup": cfg.INPUT.MIXUP,
            "shares_parts": settings.SHARE_PARTS,
            "train_boxes": settings.TRAIN_BOXES,
            "learning": cfg.MODEL.PARTCOUNT.TRAIN,
        }

    @property
    def device(self) -> torch.device:
        return self.detector.device

    def train(self, mode: bool = True) -> Self:
        """The half that is not `learning` stays in eval mode, so its BatchNorm is frozen too."""
        super().train(mode)
        self.detector.train(mode and self.learning != "counter")
        self.counter.train(mode and self.learning != "detector")
        return self

    def forward(self, batched_inputs: list[dict[str, Any]]) -> dict[str, Tensor] | list[dict[str, Instances]]:
        """Each input has an `image` (3, H, W) at full resolution; for training, what PartCountMapper adds.

        Returns losses in training. Otherwise, per input, in the pixels of its `height` and `width`:

        - `instances`: the objects at the working threshold, with `pred_boxes`, `scores`, `pred_classes` and
          `pred_counts`. By counter, also `pred_variances`, and `pred_parts` (N, P, 2) and
          `pred_part_scores` (N, P), both padded with NaN;
        - `candidates`: all detections, weak ones too, without counts;
        - `on_true_boxes`: the counts in the input's own `instances`, where it has them.
        """
        if not self.training:
            return [self._infer(inputs) for inputs in batched_inputs]
        photos = [self._training_photo(inputs) for inputs in batched_inputs]
        losses: dict[str, Tensor] = {}
        pyramid: Pyramid = {}
        if self.learning != "counter" or self.counts_on_features:
            views = [detectors_view(photo, self.device) for photo in photos]
            views = views if self.counts_on_features else mixed(views, self.mixup)
            pyramid = self.detector.batch_pyramid([view.image for view in views])
        if self.learning != "counter":
            self.steps_trained[0] += 1
            losses |= self.detector.training_losses(pyramid, [v.truth for v in views], [v.exhaustive for v in views])
        if self.learning != "detector":
            losses |= self._counter_losses(photos, pyramid)
        return losses

    def count_in_boxes(self, photo: Tensor, boxes: Tensor) -> dict[str, Tensor]:
        """The counter's outputs for boxes (N, 4) in a (3, H, W) photo, with dots in the photo's pixels.

        If the model `counts_on_features`, the photo is the detector's copy.
        """
        if self.counts_on_features:
            crops = self.cropper(self.detector.pyramid(photo.float())[self.counter.in_features[0]][0], boxes)
        else:
            crops = self.detector.normalise(self.cropper(photo, boxes))
        outputs = self.counter(crops)
        if "parts" in outputs:
            outputs["parts"] = self.cropper.to_photo(outputs["parts"], boxes)
        return outputs

    @torch.no_grad()
    def detect(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        boxes, scores, classes = self.detector.detect(self._tensor(photo), torch.tensor(min_score))
        return boxes.cpu().numpy(), scores.cpu().numpy(), classes.cpu().numpy()

    @torch.no_grad()
    def count(self, photo: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
        outputs = self.count_in_boxes(self._tensor(photo), torch.from_numpy(boxes).to(self.device))
        return {key: value.cpu().numpy() for key, value in outputs.items()}

    def _tensor(self, photo: np.ndarray) -> Tensor:
        return torch.tensor(photo, device=self.device).permute(2, 0, 1)

    def _infer(self, inputs: dict[str, Any]) -> dict[str, Instances]:
        photo = as_array(inputs["image"])
        size: tuple[Any, Any] = (inputs.get("height", photo.shape[0]), inputs.get("width", photo.shape[1]))
        if photo.shape[0] < size[0] and photo.shape[1] < size[1]:
            raise InputError(
                f"The model got a {size[1]}x{size[0]} photo shrunk to {photo.shape[1]}x{photo.shape[0]}, which "
                "blurs the parts. It shrinks photos itself, for the detector only: set INPUT.MIN_SIZE_TEST to 0."
            )
        candidates = find_objects(self, photo, min(self.detector.test_score_thresh, self.score_thresh))
        to_count = {"instances": [obj for obj in candidates if obj.score >= self.score_thresh]}
        if "instances" in inputs:
            boxes, classes = inputs["instances"].gt_boxes.tensor.tolist(), inputs["instances"].gt_classes.tolist()
            to_count["on_true_boxes"] = [Object(tuple(b), c) for b, c in zip(boxes, classes, strict=True)]
        results = {"candidates": to_instances(candidates, photo.shape, size)}
        for key, objects in to_count.items():
            counted = count_parts(self, photo, objects, keep_all=key == "on_true_boxes")
            results[key] = to_instances(counted, photo.shape, size, self.counter.outputs)
        return {key: instances.to(self.device) for key, instances in results.items()}

    def _training_photo(self, inputs: dict[str, Any]) -> TrainingPhoto:
        if not inputs["instances"].has("gt_counts"):
            raise InputError(
                "The mapper dropped the dots and counts. Build the training loader with "
                "build_detection_train_loader(cfg, mapper=PartCountMapper(cfg, is_train=True))."
            )
        if (inputs["instances"].gt_classes >= self.detector.num_classes).any():
            raise InputError(
                f"The labels have more classes than MODEL.RETINANET.NUM_CLASSES, {self.detector.num_classes}"
            )
        # The image may be a window of the photo, and must shrink as the whole photo would.
        factor = detector_scale((inputs["width"], inputs["height"]), self.detector_size, self.tile_size)
        # Labels are many small tensors, which a CPU sorts out faster than a GPU.
        pixels, truth, strays = (inputs[key].to("cpu") for key in ("image", "instances", "stray_parts"))
        return TrainingPhoto(pixels, factor, truth, strays, inputs["exhaustive"])

    def _counter_losses(self, photos: list[TrainingPhoto], pyramid: Pyramid) -> dict[str, Tensor]:
        batch = None
        if self.train_boxes == "detector":
            batch = self.crop_sampler(self.cropper, photos, list(map(self._true_positives, photos)))
        if batch is None:  # also while the detector finds nothing
            labelled = [(photo.truth.gt_boxes.tensor, torch.arange(len(photo.truth))) for photo in photos]
            batch = self.crop_sampler(self.cropper, photos, labelled)
        # Distributed training needs the same parameters and loss names on all ranks, crops or no crops.
        zero = 0 * torch.stack([p.sum() for p in self.counter.parameters() if p.requires_grad]).sum()
        if batch is None:
            self._steps_without_crops += 1
            if self._steps_without_crops > _PATIENCE and not self.steps_trained[1]:
                raise InputError(
                    f"The counter got no labelled object in {_PATIENCE} steps. Register the labels with "
                    "register_parts_dataset: register_coco_instances drops the dots. Counts alone need MSRCounter."
                )
            return dict.fromkeys(self.counter.loss_names, zero)
        self.steps_trained[1] += 1
        targets = CropTargets(*(target.to(self.device) for target in batch[1]))
        losses = self.counter.losses(self._training_crops(photos, pyramid, batch[0]), targets)
        return {name: losses[name] + zero for name in self.counter.loss_names}

    def _training_crops(self, photos: list[TrainingPhoto], pyramid: Pyramid, boxes: dict[int, Tensor]) -> Tensor:
        boxes = {number: chosen.to(self.device) for number, chosen in boxes.items()}
        if self.counts_on_features:  # the one case in which the counter's gradient reaches the detector
            features = pyramid[self.counter.in_features[0]]
            return torch.cat([self.cropper(features[n], chosen * photos[n].factor) for n, chosen in boxes.items()])
        crops = [self.cropper(photos[n].pixels.to(self.device), chosen) for n, chosen in boxes.items()]
        return self.detector.normalise(torch.cat(crops))

    def _true_positives(self, photo: TrainingPhoto) -> tuple[Tensor, Tensor]:
        """The detector's boxes that are right, and the index of the true object in each."""
        true_boxes = photo.truth.gt_boxes.tensor
        self.detector.eval()
        boxes, _, classes = self.detect(photo.detectors_copy(), self.score_thresh)
        self.train()
        boxes = boxes / photo.factor
        matches = match_boxes(boxes, classes, true_boxes.numpy(), photo.truth.gt_classes.numpy())
        return true_boxes.new_tensor(boxes[matches >= 0]), torch.from_numpy(matches[matches >= 0])
