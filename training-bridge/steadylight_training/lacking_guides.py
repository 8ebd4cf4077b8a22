"""Guides that a file may lack, and what `steadylight denoise` puts in their place: the twin of read-band.ts."""

import random

from torch import Tensor

# What a clip of another renderer lacks, and how often.
LACKING_CHANCES: dict[tuple[str, ...], float] = {
    (): 0.65,
    ("albedo", "normal", "depth", "motion"): 0.2,
    ("normal", "depth", "motion"): 0.05,
    ("depth", "motion"): 0.05,
    ("albedo",): 0.05,
}


def draw_lacking(rng: random.Random) -> tuple[str, ...]:
    return rng.choices(list(LACKING_CHANCES), list(LACKING_CHANCES.values()))[0]


def blank_guides(lacking: tuple[str, ...], albedo: Tensor, normal: Tensor, motion: Tensor) -> None:
    """In place. Without motion, the caller must also give no frame a history."""
    if "albedo" in lacking:
        albedo.fill_(1)
    if "normal" in lacking:
        normal[..., :2] = 0
        normal[..., 2] = 1
    if "depth" in lacking:
        motion[..., 2:] = 1
