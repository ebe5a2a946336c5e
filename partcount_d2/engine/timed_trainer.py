"""The trainer, made to end at a set time."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import median
from time import monotonic
from typing import Any

from detectron2.config import CfgNode
from detectron2.engine import HookBase
from detectron2.utils.env import seed_all_rng
from detectron2.utils.events import EventStorage

from ..metrics.summary import Figures
from .averaging import WeightAveraging
from .solver import seek_schedule
from .stages import Stage, StagedTraining
from .trainer import Trainer

# What follows training runs on the CPU, and is no faster for a GPU that makes the steps short.
_SHORTEST_STEP = 0.15  # seconds
_LARGEST_RESERVE = 0.5  # as a share of the time that is left at the start
_CHECKPOINT_PERIOD = 20  # seconds


@dataclass
class Pacer:
    """Walks through the stages' steps, and skips ahead wherever it falls behind the clock.

    So the learning rate runs its whole course by the deadline, however the machine's speed changes.
    """

    deadline: float
    reserve: float  # the work that follows training, as a number of steps that take as long
    clock: Callable[[], float] = monotonic

    def steps(self, stages: list[Stage]) -> Iterator[tuple[Stage, int]]:
        """Each stage's first and last step are always among them."""
        durations: deque[float] = deque(maxlen=31)
        most_reserved = _LARGEST_RESERVE * (self.deadline - self.clock())
        for stage in stages:
            share = len(stage.steps) / (stages[-1].steps.stop - stage.steps.start)
            start, step = self.clock(), stage.steps.start
            while True:
                before = self.clock()
                yield stage, step
                now = self.clock()
                durations.append(now - before)
                if step == stage.steps[-1]:
                    break
                # The first steps are slow, as they fill caches, and would make the reserve look large.
                pace = median(durations) if len(durations) > 4 else 0
                reserved = min(self.reserve * max(pace, _SHORTEST_STEP), most_reserved)
                due = (now - start) / max(share * (self.deadline - reserved - start), 1e-9)
                step = min(max(step + 1, stage.steps.start + int(due * len(stage.steps))), stage.steps[-1])


class TimedTrainer(Trainer):
    """SOLVER.MAX_ITER is the most steps that it takes. It neither validates nor logs."""

    def __init__(self, cfg: CfgNode) -> None:
        super().__init__(cfg)
        self.steps_taken = dict.fromkeys(("detector", "counter", "model"), 0)

    @property
    def share_left(self) -> float:
        """Of the schedule, after the checkpoint that it went on from."""
        return 1 - self.start_iter / self.max_iter

    def build_hooks(self) -> list[HookBase]:
        return [WeightAveraging(self.cfg, self.network), StagedTraining(self.cfg, self.network)]

    def validate(self) -> Figures:
        """A few photos would choose a checkpoint by chance, and then flatter it. The averaged weights stand."""
        return {}

    def train_until(self, pacer: Pacer, show: Callable[[str], None]) -> None:
        seed_all_rng(self.cfg.SEED + self.start_iter)  # or a second attempt would see the first one's views again
        stages = [
            replace(one, steps=range(max(one.steps.start, self.start_iter), one.steps.stop)) for one in self.stages
        ]
        saved = pacer.clock()
        with EventStorage() as self.storage:
            for stage, step in pacer.steps([stage for stage in stages if stage.steps]):
                self.iter = step
                seek_schedule(self.scheduler, step)
                self.before_step()
                self.run_step()
                self.after_step()
                learner = "model" if stage.learning == "both" else stage.learning
                self.steps_taken[learner] += 1
                if step == stage.steps[-1] or pacer.clock() - saved >= _CHECKPOINT_PERIOD:
                    self.checkpointer.save("checkpoint")
                    saved = pacer.clock()
                show(f"Training the {learner}, step {self.steps_taken[learner]}")

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"steps_taken": self.steps_taken}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.steps_taken = state["steps_taken"]

    def config_as_run(self) -> CfgNode:
        """With the steps that were taken, so that train_net.py follows the same schedule."""
        cfg, total = self.cfg.clone(), sum(self.steps_taken.values())
        cfg.SOLVER.WARMUP_ITERS = round(cfg.SOLVER.WARMUP_ITERS * total / cfg.SOLVER.MAX_ITER)
        cfg.SOLVER.MAX_ITER, cfg.SOLVER.DETECTOR_SHARE = total, round(self.steps_taken["detector"] / total, 4)
        return cfg
