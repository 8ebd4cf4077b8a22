"""A frame's guides. Images everywhere in this package are [N, H, W, C], as the shaders index them."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

LARGEST_F16 = 65504.0
BACKGROUND_DEPTH = 64.0


class Guides(NamedTuple):
    albedo: Tensor
    # In view space.
    normal: Tensor
    # Current minus previous position in UV, the surface's last depth (-1 without history), and its depth now.
    motion: Tensor


def grey(color: Tensor) -> Tensor:
    return 0.2989 * color[..., 0:1] + 0.587 * color[..., 1:2] + 0.114 * color[..., 2:3]


def modulation(albedo: Tensor) -> Tensor:
    """Radiance is divided by this while it is filtered in space, so that textures stay sharp."""
    return albedo + 0.04


def log_view_depth(encoded: Tensor) -> Tensor:
    return torch.expm1(encoded * math.log(2)).clamp(min=1e-20).log2()


def motion_px(motion: Tensor) -> Tensor:
    height, width = motion.shape[1:3]
    return torch.stack([motion[..., 0] * width, motion[..., 1] * height], -1)
