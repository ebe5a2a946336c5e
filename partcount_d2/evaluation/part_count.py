"""The DatasetEvaluator for boxes, counts and dots."""

import json
import logging
from collections import OrderedDict
from itertools import chain
from pathlib import Path
from typing import Any

from detectron2.evaluation import DatasetEvaluator
from detectron2.utils import comm

from ..data.catalog import dataset_labels
from ..labels.model import Labels, Photo
from ..labels.to_coco import to_coco
from ..metrics.summary import Figures, Outcome, summarise
from ..modeling.instances import to_objects
from ..report.figures import describe

logger = logging.getLogger(f"detectron2.{__name__}")  # where Detectron2's handlers show it


class PartCountEvaluator(DatasetEvaluator):
    """Gives `bbox`, `count`, `count_on_true_boxes` and `parts` figures; docs/metrics.md defines them."""

    def __init__(self, dataset_name: str, output_dir: str | None = None) -> None:
        """With `output_dir`, the counted objects are also written there, as `predictions.json`."""
        self._labels = dataset_labels(dataset_name)
        self._truth = {photo.id: photo for photo in self._labels.photos}
        self._output_dir = output_dir
        self.reset()

    def reset(self) -> None:
        self._outcomes: list[Outcome] = []

    def process(self, inputs: list[dict[str, Any]], outputs: list[dict[str, Any]]) -> None:
        for record, output in zip(inputs, outputs, strict=True):
            objects = to_objects(output["instances"])
            candidates = to_objects(output["candidates"]) if "candidates" in output else objects
            on_true_boxes = to_objects(output["on_true_boxes"]) if "on_true_boxes" in output else None
            self._outcomes.append(Outcome(self._truth[record["image_id"]], candidates, objects, on_true_boxes))

    def evaluate(self) -> Figures:
        outcomes = list(chain.from_iterable(comm.gather(self._outcomes)))
        if not comm.is_main_process():
            return {}
        if self._output_dir:
            self._write_predictions(outcomes, Path(self._output_dir))
        return OrderedDict(self._summarise(outcomes))

    def _summarise(self, outcomes: list[Any]) -> Figures:
        figures = summarise(outcomes)
        logger.info("\n%s", describe(figures))
        if "count_on_true_boxes" not in figures:
            logger.warning("No counts on true boxes: for those, give the test loader a PartCountMapper.")
        return figures

    def _write_predictions(self, outcomes: list[Outcome], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        photos = [Photo(o.truth.path, o.truth.width, o.truth.height, o.objects, o.truth.group) for o in outcomes]
        content = to_coco(Labels(self._labels.categories, photos), folder, "Model-labelled by partcount")
        (folder / "predictions.json").write_text(json.dumps(content))
