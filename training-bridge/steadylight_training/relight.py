"""Changes of light that no guide announces. They teach the denoiser to distrust history that has gone stale."""

import math
import random

import torch
from torch import Tensor

SHADOW_SPEED_PX = (1.0, 16.0)
SHADOW_SOFTNESS_PX = (0.5, 12.0)
SWITCH_SOFTNESS_PX = (1.0, 100.0)
MOST_STOPS = 4.0
TINT_STOPS = 0.3
# A light is switched before one of this many last frames.
SWITCH_FRAMES = 4


def random_gains(frames: int, side: int, rng: random.Random, device: torch.device) -> Tensor:
    """Factors [frames, H, W, 3] for a clip's radiance: an edge of light that sweeps over it, or appears or goes."""
    angle, stops = rng.uniform(0, 2 * math.pi), rng.choice((-1, 1)) * rng.uniform(0.5, MOST_STOPS)
    from_centre = torch.arange(side, device=device) - side / 2
    beyond_edge = math.cos(angle) * from_centre + math.sin(angle) * from_centre[:, None] - rng.gauss(0, side / 4)
    frames_left = torch.arange(frames - 1, -1, -1, device=device)[:, None, None]
    if rng.random() < 0.5:
        swept = beyond_edge + _log_uniform(rng, SHADOW_SPEED_PX) * frames_left
        share = torch.sigmoid(swept / _log_uniform(rng, SHADOW_SOFTNESS_PX)) - 0.5
    else:
        is_before = frames_left >= rng.randint(1, SWITCH_FRAMES)
        share = torch.sigmoid(beyond_edge / _log_uniform(rng, SWITCH_SOFTNESS_PX)) * is_before
    return torch.stack([torch.exp2(share * (stops + rng.gauss(0, TINT_STOPS))) for _ in range(3)], -1)


def _log_uniform(rng: random.Random, bounds: tuple[float, float]) -> float:
    return math.exp(rng.uniform(*map(math.log, bounds)))
