import random

import pytest
import torch

from steadylight_training.batches import augment
from steadylight_training.budget import CAP, LAYER_COUNTS, expected_counts, trace
from steadylight_training.clips import Clips
from steadylight_training.guides import Guides
from steadylight_training.warp import Memory, warp


@pytest.mark.parametrize("spp", [1.0, 4.0, 15.0])
def test_counts_keep_their_mean_under_the_cap(spp):
    counts = expected_counts(
        3 * torch.randn(1, 64, 64, 1, generator=torch.Generator().manual_seed(0)), torch.tensor([spp])
    )
    assert counts.mean().item() == pytest.approx(spp, rel=0.02)
    assert counts.max() <= CAP
    assert counts.min() >= (1 if spp >= 2 else 0)


def test_thirteen_samples_mix_three_layers_and_move_towards_the_mean_of_all():
    layers = torch.arange(1.0, 7).reshape(1, 1, 1, 6, 1)
    expected = torch.full((1, 1, 1, 1), 13.2, requires_grad=True)
    radiance, counts = trace(expected, layers, torch.zeros_like(expected))
    radiance.sum().backward()
    mean_of_all = sum(count * value for value, count in enumerate(LAYER_COUNTS, 1)) / CAP
    assert counts.item() == 13
    assert radiance.item() == pytest.approx((1 + 4 * 3 + 8 * 4) / 13)
    assert expected.grad.item() == pytest.approx((mean_of_all - radiance.item()) / 13)


@pytest.mark.parametrize("seed", range(8))
def test_motion_and_normals_turn_with_the_image(seed):
    side = 16
    first = torch.rand(side, side, 3)
    images = torch.stack([first, first.roll((1, 2), (0, 1))])[:, None]
    motion = torch.tensor([2 / side, 1 / side, 1, 1]).repeat(2, 1, side, side, 1)
    # Leaning the way that the image moves: right, and down.
    normal = torch.tensor([2.0, -1, 1]).repeat(2, 1, side, side, 1)
    clips = augment(Clips(images[:, :, None], images, normal, motion, images), random.Random(seed))
    previous, current = clips.albedo
    memory = Memory(previous, torch.zeros(1, side, side, 4), torch.ones(1, side, side, 3))
    warped = warp(memory, Guides(current, clips.normal[1], clips.motion[1]), torch.tensor([True]))
    assert torch.allclose(warped.color[:, 2:-2, 2:-2], current[:, 2:-2, 2:-2], atol=1e-5)
    assert torch.equal(clips.normal[..., :2], clips.motion[..., :2] * torch.tensor([side, -side]))
