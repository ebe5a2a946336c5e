import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from partcount_d2.engine.muon import orthogonalised, step_matrices


@settings(derandomize=True, max_examples=30, deadline=None)
@given(rows=st.integers(2, 40), columns=st.integers(2, 40), scale=st.sampled_from([1e-4, 1.0, 1e4]))
def test_weak_and_strong_directions_come_out_alike(rows, columns, scale):
    generator = torch.Generator().manual_seed(rows * columns)
    left, _, right = torch.linalg.svd(torch.randn(rows, columns, generator=generator), full_matrices=False)
    strengths = scale * torch.logspace(0, -2, len(right))
    in_those_directions = left.T @ orthogonalised(left * strengths @ right) @ right.T
    assert torch.allclose(in_those_directions, torch.eye(len(right)), atol=0.35)


def test_a_zero_gradient_gives_no_step():
    assert not orthogonalised(torch.zeros(16, 32)).any()


def test_muon_steps_the_channel_mixers_and_leaves_the_rest_to_the_optimizer():
    torch.manual_seed(0)
    mixer, depthwise = nn.Conv2d(16, 32, 3), nn.Conv2d(32, 32, 3, groups=32)
    net = nn.Sequential(mixer, depthwise).to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(net.parameters(), lr=0.01, weight_decay=0)
    net(torch.randn(8, 16, 12, 12)).square().mean().backward()
    before, gradient = mixer.weight.detach().clone(), mixer.weight.grad.clone()
    step_matrices(optimizer)

    step = (mixer.weight - before).detach()
    assert step.square().mean().sqrt() == pytest.approx(0.0025, rel=0.3)
    assert torch.cosine_similarity(step.flatten(), -gradient.flatten(), 0) > 0.6
    assert [weight.grad is None for weight in net.parameters()] == [True, False, False, False]
