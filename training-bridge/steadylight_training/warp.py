"""Fetches last frame's memory at each pixel's previous position: the twin of warp.wgsl."""

from typing import NamedTuple

import torch
from torch import Tensor

from .guides import LARGEST_F16, Guides, grey, log_view_depth, motion_px
from .networks import STATE_CHANNELS


class Memory(NamedTuple):
    color: Tensor
    state: Tensor
    # Encoded depth, the samples behind the colour, and grey albedo.
    past: Tensor


class Warped(NamedTuple):
    color: Tensor
    state: Tensor
    # Whether there is history; how well its depth matches; its samples; how much the albedo has changed.
    cues: Tensor


def empty_memory(guides: Guides) -> Memory:
    shape = guides.albedo.shape[:3]
    return Memory(*(guides.albedo.new_zeros(*shape, channels) for channels in (3, STATE_CHANNELS, 3)))


def warp(memory: Memory, guides: Guides, has_history: Tensor) -> Warped:
    """`has_history` is one boolean for each image."""
    height, width = guides.motion.shape[1:3]
    device = guides.motion.device
    shift = motion_px(guides.motion)
    x = torch.arange(width, device=device) - shift[..., 0]
    y = torch.arange(height, device=device)[:, None] - shift[..., 1]
    inside = (x >= -0.5) & (x <= width - 0.5) & (y >= -0.5) & (y <= height - 0.5)
    valid = (inside & (guides.motion[..., 2] >= 0) & has_history[:, None, None])[..., None]
    fx, fy = x - x.floor(), y - y.floor()

    colors = _taps(memory.color, x, y, -1, 4)
    cubic = (_outer(_catmull_rom(fy), _catmull_rom(fx)) * colors).sum(-2)
    color = torch.maximum(cubic, 0.75 * colors.detach().amin(-2)).clamp(max=LARGEST_F16)

    bilinear = _outer(torch.stack([1 - fy, fy], -1), torch.stack([1 - fx, fx], -1))
    state = (bilinear * _taps(memory.state, x, y, 0, 2)).sum(-2)
    past = _taps(memory.past, x, y, 0, 2)
    samples, grey_albedo = torch.split((bilinear * past[..., 1:]).sum(-2), 1, -1)
    depth_error = (log_view_depth(past[..., 0]) - log_view_depth(guides.motion[..., 2:3])).abs().amin(-1, keepdim=True)
    cues = [torch.ones_like(samples), torch.exp(-12 * depth_error), samples, grey(guides.albedo) - grey_albedo]
    return Warped(color * valid, state * valid, torch.cat(cues, -1) * valid)


def _catmull_rom(t: Tensor) -> Tensor:
    u = 1 - t
    return torch.stack(
        [-0.5 * t * u * u, 1 + t * t * (1.5 * t - 2.5), 1 + u * u * (1.5 * u - 2.5), -0.5 * u * t * t], -1
    )


def _outer(down: Tensor, across: Tensor) -> Tensor:
    return (down[..., :, None] * across[..., None, :]).flatten(-2)[..., None]


def _taps(image: Tensor, x: Tensor, y: Tensor, first: int, side: int) -> Tensor:
    """The side x side texels around each position, clamped to the image: [N, H, W, taps, C]."""
    count, height, width, _ = image.shape
    tap = torch.arange(side * side, device=image.device)
    columns = (x.floor().long()[..., None] + first + tap % side).clamp(0, width - 1)
    rows = (y.floor().long()[..., None] + first + tap // side).clamp(0, height - 1)
    return image[torch.arange(count, device=image.device)[:, None, None, None], rows, columns]
