"""Draws training batches: clips, augmented, each with a budget, a cut and a kind of sample map."""

import random
from typing import NamedTuple

import torch
from torch import Tensor

from .budget import CAP
from .clips import Clips, Dataset

TYPICAL_SPP = 4.0
SPP_SPREAD_STOPS = 0.8
EXPOSURE_SPREAD_STOPS = 1.0
# The chance of a cut at the last frame, the one before it, and so on.
CUT_CHANCES = (0.1, 0.07, 0.05, 0.04, 0.03)
# Hosts that cannot vary their counts use the same denoiser.
UNIFORM_CHANCE = 0.1


class Batch(NamedTuple):
    """Images are [frames, clips, ...], so that each frame is contiguous."""

    # [..., H, W, 6, 3]
    layers: Tensor
    albedo: Tensor
    normal: Tensor
    motion: Tensor
    reference: Tensor
    has_history: Tensor
    # One for each clip.
    exposure: Tensor
    spp: Tensor
    adapts: Tensor


def draw_batch(dataset: Dataset, size: int, rng: random.Random) -> Batch:
    shards = rng.choices(dataset.shards, [len(shard.layers) for shard in dataset.shards], k=size)
    picks = [(shard, rng.randrange(len(shard.layers))) for shard in shards]
    clips = Clips(*(torch.stack([shard[field][i] for shard, i in picks], 1) for field in range(len(Clips._fields))))
    layers, albedo, normal, motion, reference = augment(clips, rng)

    frames = len(layers)
    cuts = rng.choices(
        [*range(frames - 1, frames - 1 - len(CUT_CHANCES), -1), 0], [*CUT_CHANCES, 1 - sum(CUT_CHANCES)], k=size
    )
    choices = [
        *([frame not in (0, cut) for cut in cuts] for frame in range(frames)),
        [2 ** rng.gauss(0, EXPOSURE_SPREAD_STOPS) for _ in picks],
        [min(max(TYPICAL_SPP * 2 ** rng.gauss(0, SPP_SPREAD_STOPS), 1), CAP / 4) for _ in picks],
        [rng.random() >= UNIFORM_CHANCE for _ in picks],
    ]
    table = torch.tensor(choices, dtype=torch.float32).to(layers.device, non_blocking=True)
    exposure, spp, adapts = table[frames:]
    return Batch(layers.movedim(2, -2), albedo, normal, motion, reference, table[:frames] > 0, exposure, spp, adapts)


def augment(clips: Clips, rng: random.Random) -> Clips:
    """Flips, quarter turns and a shuffle of the colour channels. Vectors turn with the image."""
    for component, axis in enumerate((-2, -3)):
        if rng.random() < 0.5:
            clips = Clips(*(image.flip(axis) for image in clips))
            clips.normal[..., component].neg_()
            clips.motion[..., component].neg_()
    if rng.random() < 0.5:
        clips = Clips(*(image.transpose(-2, -3) for image in clips))
        # Normals have y up and motion has y down.
        (nx, ny, nz), (mx, my, *depths) = clips.normal.unbind(-1), clips.motion.unbind(-1)
        clips = clips._replace(normal=torch.stack([-ny, -nx, nz], -1), motion=torch.stack([my, mx, *depths], -1))
    order = rng.sample(range(3), 3)
    shuffled = {
        name: torch.stack([getattr(clips, name)[..., channel] for channel in order], -1)
        for name in ("layers", "albedo", "reference")
    }
    return clips._replace(**shuffled)
