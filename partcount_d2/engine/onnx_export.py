"""Models as ONNX graphs, with box decoding, NMS, RoIAlign, peak finding and the choice of windows inside."""

import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..inference.model_folder import COUNTER_GRAPH, DETECTOR_GRAPH, PROPOSER_GRAPH
from ..modeling import MaskProposer, PartCounter


class _Half(nn.Module):
    def __init__(self, model: PartCounter) -> None:
        super().__init__()
        self.model = model


class _DetectorGraph(_Half):
    def forward(self, photo: Tensor, min_score: Tensor) -> tuple[Tensor, ...]:
        return self.model.detector.detect(photo.permute(2, 0, 1).float(), min_score)


class _CounterGraph(_Half):
    def forward(self, photo: Tensor, boxes: Tensor) -> tuple[Tensor, ...]:
        outputs = self.model.count_in_boxes(photo.permute(2, 0, 1), boxes)
        return tuple(outputs[name] for name in self.model.counter.outputs)


class _ProposerGraph(nn.Module):
    def __init__(self, model: MaskProposer) -> None:
        super().__init__()
        self.model = model

    def forward(self, photo: Tensor, min_score: Tensor) -> tuple[Tensor, ...]:
        return self.model.propose_in(photo.permute(2, 0, 1), min_score)


def write_graphs(model: Any, folder: Path) -> None:
    photo = torch.zeros(200, 300, 3, dtype=torch.uint8)
    detector_inputs = {"photo": photo, "min_score": torch.tensor(0.0)}
    if isinstance(model, MaskProposer):
        _write(_ProposerGraph(model), folder / PROPOSER_GRAPH, detector_inputs, ("windows", "scores", "masks"))
        return
    _write(_DetectorGraph(model), folder / DETECTOR_GRAPH, detector_inputs, ("boxes", "scores", "classes"))
    counter_inputs = {"photo": photo, "boxes": torch.tensor([[0.0, 0, 50, 90], [9, 9, 99, 99]])}
    _write(_CounterGraph(model), folder / COUNTER_GRAPH, counter_inputs, model.counter.outputs)


def _write(graph: nn.Module, path: Path, inputs: dict[str, Tensor], outputs: tuple[str, ...]) -> None:
    varying = {name: {0: "objects"} for name in ("boxes", *outputs)} | {"photo": {0: "height", 1: "width"}}
    with warnings.catch_warnings(), torch.no_grad():
        # The tracer warns of each of Detectron2's shape assertions. Tests compare graphs and modules.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=varying,
            opset_version=17,
            dynamo=False,
        )
