"""A model folder's graphs on ONNX Runtime."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from ..errors import InputError
from .model_folder import COUNTER_GRAPH, DETECTOR_GRAPH, PROPOSER_GRAPH, CounterInfo, OutlinerInfo


class OnnxNetworks:
    def __init__(self, folder: Path, info: CounterInfo, threads: int) -> None:
        self.detector_size, self.tile_size, self.crop_size = info.detector_size, info.tile_size, info.crop_size
        self.crop_margin, self.shares_parts = info.crop_margin, info.shares_parts
        self.counts_on_features = info.counts_on_features
        with ThreadPoolExecutor(1) as second_core:
            counter = second_core.submit(_session, folder / COUNTER_GRAPH, threads)
            self._detector, self._counter = _session(folder / DETECTOR_GRAPH, threads), counter.result()
        self._counter_outputs = [output.name for output in self._counter.get_outputs()]

    def detect(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        boxes, scores, classes = self._detector.run(None, {"photo": photo, "min_score": np.array(min_score, "f")})
        return boxes, scores, classes

    def count(self, photo: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
        outputs = self._counter.run(None, {"photo": photo, "boxes": boxes})
        return dict(zip(self._counter_outputs, outputs, strict=True))


class OnnxProposer:
    def __init__(self, folder: Path, info: OutlinerInfo, threads: int) -> None:
        self.settings, self._graph = info.outlines, _session(folder / PROPOSER_GRAPH, threads)

    def propose(self, photo: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        windows, scores, masks = self._graph.run(None, {"photo": photo, "min_score": np.array(min_score, "f")})
        return windows, scores, masks


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The two sessions take turns, so one's idle threads must not spin on the other's cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise InputError(f"{path}: missing or damaged: {error}") from error
