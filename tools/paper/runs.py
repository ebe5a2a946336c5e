"""One config's training, through train_net.py, and the file that keeps its scores."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from detectron2.config import CfgNode, get_cfg

from partcount_d2.config import add_partcount_config
from partcount_d2.engine.loading import build_trained_model
from partcount_d2.engine.stages import BEST

from .scoring import score_counts, score_photo_means

_ROOT = Path(__file__).parents[2]
# Each variant's name in the tables, and the paper's MRD and 1-FVU for it on grapes.
VARIANTS = {
    "msr_p3_p7": ("MSR, P3-P7", "14.7, 0.751"),
    "msr_p3_p5": ("MSR, P3-P5", "16.2, 0.696"),
    "msr_p3": ("MSR, P3", "16.0, 0.705"),
    "dr": ("D+R", "9.2, 0.831"),
    "dr_same_radii": ("D+R, same radii", "11.0, 0.822"),
    "dr_no_intermediate": ("D+R, no intermediate losses", "17.1, 0.664"),
    "simultaneous": ("D+R, simultaneous", ""),
    "shared_backbone": ("D+R, shared backbone", "10.0, 0.690"),
    "crop_from_p3": ("D+R, crop from P3", "19.3, 0.557"),
    "dr_full_size": ("D+R, the paper's size", "9.2, 0.831"),
}
PHOTO_MEANS = {"global_count": "global counts", "two_stage": "two stages"}
RUNS = sorted([*VARIANTS, *PHOTO_MEANS], key=lambda name: name == "dr_full_size")  # the longest last


@dataclass
class Run:
    name: str
    out: Path
    overrides: list[str]

    @property
    def scores_file(self) -> Path:
        return self.out / f"{self.name}.json"

    @property
    def needs_detector(self) -> bool:
        return bool(self.config().MODEL.WEIGHTS)

    def config(self) -> CfgNode:
        """For a model whose weights come from a file, or do not matter."""
        cfg = get_cfg()
        add_partcount_config(cfg)
        cfg.merge_from_file(str(self._config_file), allow_unsafe=False)
        cfg.merge_from_list(self.overrides)
        cfg.MODEL.TIMM.PRETRAINED = cfg.MODEL.COUNTER.TIMM.PRETRAINED = False
        return cfg

    def train(self) -> None:
        folder = self.out / self.name
        if (folder / "model_final.pth").exists():
            return
        print(f"Training {self.name}; its log is {folder / 'log.txt'}", file=sys.stderr)
        options = [*self.overrides, "OUTPUT_DIR", folder]
        if self.needs_detector:
            options += ["MODEL.WEIGHTS", self.out / "detector" / f"{BEST}.pth"]
        command = [sys.executable, _ROOT / "tools/train_net.py", "--config-file", self._config_file, "--resume"]
        subprocess.run(list(map(str, command + options)), stdout=subprocess.DEVNULL, check=True)

    def train_and_score(self) -> None:
        if self.scores_file.exists():
            return
        self.train()
        model = build_trained_model(self.config(), self.out / self.name / f"{BEST}.pth")
        scores = score_photo_means(model) if self.name in PHOTO_MEANS else score_counts(model)
        partial = self.scores_file.with_suffix(".partial")
        partial.write_text(json.dumps(scores))
        partial.replace(self.scores_file)

    def scores(self) -> dict[str, Any]:
        return json.loads(self.scores_file.read_bytes())

    @property
    def _config_file(self) -> Path:
        return _ROOT / "configs" / "paper" / f"{self.name}.yaml"
