"""The DatasetEvaluator for mask proposals."""

from typing import Any

from detectron2.structures import Instances

from ..labels.masks import require_masks
from ..labels.model import Object
from ..metrics.mask_recall import MaskOutcome, summarise_masks
from ..metrics.summary import Figures
from ..modeling.instances import to_objects
from .part_count import PartCountEvaluator


class MaskEvaluator(PartCountEvaluator):
    """Gives `proposals` (AR@10, AR@100, and AR@100 by size) and `masks` (F1); docs/metrics.md defines them."""

    def __init__(self, dataset_name: str, size_limits: tuple[float, float], output_dir: str | None = None) -> None:
        """`size_limits` are the mask areas that part very small, small and medium objects."""
        super().__init__(dataset_name, output_dir)
        require_masks(self._labels, dataset_name)
        self._size_limits = size_limits

    def process(self, inputs: list[dict[str, Any]], outputs: list[dict[str, Any]]) -> None:
        for record, output in zip(inputs, outputs, strict=True):
            proposals, objects = _outlined(output["proposals"]), _outlined(output["instances"])
            self._outcomes.append(MaskOutcome(self._truth[record["image_id"]], proposals, objects))

    def _summarise(self, outcomes: list[Any]) -> Figures:
        return summarise_masks(outcomes, self._size_limits)


def _outlined(instances: Instances) -> list[Object]:
    objects = to_objects(instances)
    for obj, mask in zip(objects, instances.pred_rles, strict=True):
        obj.outline = mask
    return objects
