"""`partcount train` with a tiny network and a dozen steps. As a script, it kills itself before a given step."""

import os
import signal
import sys

import pytest
from helpers import TINY, as_list

from partcount_d2.cli import main
from partcount_d2.engine import recipe, timed_trainer

STEPS = 12


def shrink(monkeypatch, before_step=lambda trainer: None):
    light_config, set_schedule, run_step = recipe.light_config, recipe.set_schedule, timed_trainer.Trainer.run_step

    def tiny_config(name):
        cfg = light_config(name)
        cfg.merge_from_list(as_list(TINY))
        return cfg

    def short_schedule(cfg, photos):
        set_schedule(cfg, photos)
        cfg.SOLVER.MAX_ITER, cfg.SOLVER.AVERAGE_SHARE = STEPS, 0.7

    def watched_step(trainer):
        before_step(trainer)
        run_step(trainer)

    monkeypatch.setattr(recipe, "light_config", tiny_config)
    monkeypatch.setattr(recipe, "set_schedule", short_schedule)
    monkeypatch.setattr(timed_trainer, "_CHECKPOINT_PERIOD", 0)
    monkeypatch.setattr(timed_trainer.TimedTrainer, "run_step", watched_step)


if __name__ == "__main__":
    shrink(
        pytest.MonkeyPatch(), lambda trainer: trainer.iter == int(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL)
    )
    main(sys.argv[2:])
