import torch
from helpers import tiny_config
from hypothesis import given
from hypothesis import strategies as st

from partcount_d2.engine.stages import Stage
from partcount_d2.engine.timed_trainer import Pacer
from partcount_d2.engine.trainer import Trainer

STAGES = [Stage("detector", range(4000)), Stage("counter", range(4000, 8000))]


def paced(seconds_per_step, deadline=600, reserve=100):
    """The time at which each step ends, on a machine whose speed is a function of the time."""
    now, ends = 0.0, {}
    pacer = Pacer(deadline, reserve, lambda: now)
    for _, step in pacer.steps(STAGES):
        assert step > next(reversed(ends), -1)
        ends[step] = now = now + seconds_per_step(now)
    return ends


@given(st.floats(0.2, 2), st.floats(0.2, 2), st.floats(0, 300))
def test_training_leaves_the_reserve_even_if_the_load_changes(before, after, change):
    ends = paced(lambda now: before if now < change else after)
    assert {0, 3999, 4000, 7999} <= set(ends)
    assert abs(ends[7999] - (600 - 100 * after)) <= 2 * after


def test_the_stages_share_the_time():
    ends = paced(lambda now: 0.25)
    assert abs(ends[3999] - ends[7999] / 2) < 1


def test_a_fast_machine_takes_every_step_and_ends_early():
    assert list(paced(lambda now: 0.01)) == list(range(8000))


def test_with_no_time_left_each_stage_still_runs():
    assert list(paced(lambda now: 1, deadline=-5)) == [0, 3999, 4000, 7999]


def test_each_stage_ends_with_the_mean_of_its_late_weights(scenes, tmp_path):
    def weights(share, step):
        settings = {"SOLVER.MAX_ITER": 8, "SOLVER.CHECKPOINT_PERIOD": 1, "SOLVER.AVERAGE_SHARE": share}
        if not (folder := tmp_path / str(share)).exists():
            folder.mkdir()
            Trainer(tiny_config(overrides=settings | {"OUTPUT_DIR": str(folder), "DATASETS.TEST": ()})).train()
        return torch.load(folder / f"model_{step:07d}.pth", weights_only=True)["model"]

    for key, last in ("detector.head.cls_score.weight", 3), ("counter.fine.1.running_mean", 7):
        plain = [weights(0.0, step)[key] for step in (last - 1, last)]
        assert not torch.allclose(*plain)
        assert torch.allclose(weights(0.5, last)[key], sum(plain) / 2, atol=1e-6)
