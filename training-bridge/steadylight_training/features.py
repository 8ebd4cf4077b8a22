"""The networks' inputs: the twin of features.wgsl, pack-sampler.wgsl and pack-denoiser.wgsl."""

import torch
from torch import Tensor

from .guides import BACKGROUND_DEPTH, LARGEST_F16, Guides, grey, log_view_depth, motion_px
from .networks import SIZE_MULTIPLE
from .warp import Warped


def geometry_features(guides: Guides, has_history: Tensor) -> Tensor:
    """What both networks see: relative depth, the normal, and how far history was carried."""
    depth = guides.motion[..., 3:]
    log_depth = log_view_depth(depth)
    is_surface = depth < BACKGROUND_DEPTH
    mean = (log_depth * is_surface).sum((1, 2), keepdim=True) / is_surface.sum((1, 2), keepdim=True).clamp(min=1)
    speed = (motion_px(guides.motion).norm(dim=-1, keepdim=True).sqrt() / 4).clamp(max=1.5)
    relative_depth = (0.5 * (log_depth - mean)).clamp(-3, 3)
    return torch.cat([relative_depth, guides.normal, speed * has_history[:, None, None, None]], -1)


def sampler_features(albedo: Tensor, geometry: Tensor, warped: Warped, spp: Tensor) -> Tensor:
    depth, shape = geometry[..., :1], geometry[..., 1:]
    budget = _count_feature(spp)[:, None, None, None].expand_as(depth)
    return _pack(_compress(grey(warped.color)), grey(albedo), depth, budget, shape, *_history_features(warped))


def denoiser_features(albedo: Tensor, geometry: Tensor, warped: Warped, radiance: Tensor, counts: Tensor) -> Tensor:
    # The curve is so steep at black, where many samples lie, that a gradient through it would drown the sampler's.
    noisy, history = _compress(radiance.detach()), _compress(warped.color.detach())
    change = 2 * grey(noisy - history) * warped.cues[..., :1] * (counts > 0)
    return _pack(noisy, _count_feature(counts), history, change, albedo, geometry, *_history_features(warped))


def _compress(exposed: Tensor) -> Tensor:
    return (torch.log1p(exposed.clamp(0, LARGEST_F16)) + 1e-4) ** (1 / 2.2)


def _count_feature(counts: Tensor) -> Tensor:
    return torch.log2(1 + counts.clamp(max=63)) / 4


def _history_features(warped: Warped) -> list[Tensor]:
    cues = warped.cues
    return [cues[..., :2], torch.log2(1 + cues[..., 2:3]) / 6, 2 * cues[..., 3:], warped.state]


def _pack(*parts: Tensor) -> Tensor:
    """Joins channels, and mirrors the frame into the padding that the networks need."""
    features = torch.cat(parts, -1)
    for axis in (1, 2):
        length = features.shape[axis]
        if length % SIZE_MULTIPLE:
            index = torch.arange(length + -length % SIZE_MULTIPLE, device=features.device)
            features = features.index_select(axis, torch.minimum(index, 2 * length - 2 - index).clamp(min=0))
    return features
