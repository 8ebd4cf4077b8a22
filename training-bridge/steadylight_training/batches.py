"""Draws training batches: clips, augmented, each with a budget, a cut and a kind of sample map."""

import random
from typing import NamedTuple

import torch
from torch import Tensor

from .budget import CAP
from .clips import Clips, Dataset, Shard
from .guides import LARGEST_F16
from .lacking_guides import blank_guides, draw_lacking
from .relight import random_gains

# As many as a shard has clips. State is carried between the steps of an episode, and never beyond it.
EPISODE_STEPS = 4
TYPICAL_SPP = 4.0
SPP_SPREAD_STOPS = 0.8
EXPOSURE_SPREAD_STOPS = 1.0
# The chance of a cut at the last frame, the one before it, and so on.
CUT_CHANCES = (0.07, 0.05, 0.04, 0.03)
# Hosts that cannot vary their counts use the same denoiser.
UNIFORM_CHANCE = 0.06
OUTSIDE_UNIFORM_CHANCE = 0.7
RELIGHT_CHANCE = 0.08


class Batch(NamedTuple):
    """Images are [frames, clips, ...], so that each frame is contiguous."""

    # [..., H, W, 6, 3]
    layers: Tensor
    albedo: Tensor
    normal: Tensor
    motion: Tensor
    reference: Tensor
    # In the first frame, it says that the clip goes on from the last batch.
    has_history: Tensor
    # One for each clip.
    exposure: Tensor
    spp: Tensor
    adapts: Tensor


class Take(NamedTuple):
    """What one place in the batch plays during an episode."""

    # A shard and a clip in it, for each step.
    clips: list[tuple[Shard, int]]
    exposure: float
    spp: float
    adapts: bool
    lacking: tuple[str, ...]


def draw_batch(dataset: Dataset, size: int, seed: str, step: int) -> Batch:
    """The batch is a function of `seed` and `step`. Within an episode, it may go on from the step before."""
    episode, part = divmod(step, EPISODE_STEPS)
    episode_rng, rng = random.Random(f"{seed}/episode {episode}"), random.Random(f"{seed}/step {step}")
    takes = [_draw_take(dataset, episode_rng) for _ in range(size)]
    picks = [take.clips[part] for take in takes]
    clips = Clips(
        *(torch.stack([shard.clips[field][i] for shard, i in picks], 1) for field in range(len(Clips._fields)))
    )
    layers, albedo, normal, motion, reference = augment(clips, episode_rng)

    frames, _, side = albedo.shape[:3]
    for place, take in enumerate(takes):
        blank_guides(take.lacking, albedo[:, place], normal[:, place], motion[:, place])
        if rng.random() < RELIGHT_CHANCE:
            gains = random_gains(frames, side, rng, layers.device)
            layers[:, place] = (layers[:, place] * gains[:, None]).clamp(max=LARGEST_F16)
            reference[:, place] = (reference[:, place] * gains[-len(reference) :]).clamp(max=LARGEST_F16)
    cuts = rng.choices(
        [*range(frames - 1, frames - 1 - len(CUT_CHANCES), -1), None], [*CUT_CHANCES, 1 - sum(CUT_CHANCES)], k=size
    )
    goes_on = [
        part > 0 and shard.is_continuous and take.clips[part - 1][0] is shard and take.clips[part - 1][1] == i - 1
        for take, (shard, i) in zip(takes, picks, strict=True)
    ]
    continues = [goes_on, *([frame != cut for cut in cuts] for frame in range(1, frames))]
    choices = [
        *([on and "motion" not in take.lacking for on, take in zip(row, takes, strict=True)] for row in continues),
        *zip(*((take.exposure, take.spp, take.adapts) for take in takes), strict=True),
    ]
    table = torch.tensor(choices, dtype=torch.float32).to(layers.device, non_blocking=True)
    exposure, spp, adapts = table[frames:]
    return Batch(layers.movedim(2, -2), albedo, normal, motion, reference, table[:frames] > 0, exposure, spp, adapts)


def _draw_take(dataset: Dataset, rng: random.Random) -> Take:
    """A continuous shard in its order, or else clips from any shards that were rendered like the first."""
    (first,) = _draw_shards(dataset.shards, 1, rng)
    if first.is_continuous:
        clips = [(first, i % first.clip_count) for i in range(EPISODE_STEPS)]
    else:
        alike = [shard for shard in dataset.shards if not shard.is_continuous and shard.is_outside == first.is_outside]
        clips = [(shard, rng.randrange(shard.clip_count)) for shard in _draw_shards(alike, EPISODE_STEPS, rng)]
    return Take(
        clips,
        exposure=2 ** rng.gauss(0, EXPOSURE_SPREAD_STOPS),
        spp=min(max(TYPICAL_SPP * 2 ** rng.gauss(0, SPP_SPREAD_STOPS), 1), CAP / 4),
        adapts=rng.random() >= (OUTSIDE_UNIFORM_CHANCE if first.is_outside else UNIFORM_CHANCE),
        lacking=draw_lacking(rng) if first.is_outside else (),
    )


def _draw_shards(shards: list[Shard], count: int, rng: random.Random) -> list[Shard]:
    return rng.choices(shards, [shard.clip_count for shard in shards], k=count)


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
