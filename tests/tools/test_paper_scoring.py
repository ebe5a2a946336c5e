from importlib import import_module
from pathlib import Path

from helpers import ROOT

from partcount_d2.labels.model import Object, Photo
from partcount_d2.metrics.summary import Outcome


def test_each_class_gets_the_threshold_of_its_own_detections(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    scores = {(0, "right"): 0.9, (1, "right"): 0.4, (0, "wrong"): 0.69, (1, "wrong"): 0.29}
    found = [Object((20 * n, 0, 20 * n + 9, 9), key[0], score=score) for n, (key, score) in enumerate(scores.items())]
    detections = [Outcome(Photo(Path("a.jpg"), 999, 9, found[:2]), found, [])]
    threshold = import_module("paper.scoring")._threshold
    assert [threshold(detections, category) for category in (0, 1)] == [0.8, 0.35]
