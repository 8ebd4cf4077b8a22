"""Applies the predicted kernels and blends in the history: the twin of the filter shaders."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .guides import LARGEST_F16, Guides, grey, modulation
from .warp import Memory, Warped

TAPS = 25
KERNEL_LOGIT_BOUND = 30.0
MAX_PAST_SAMPLES = 128.0


def filter_frame(
    heads: tuple[Tensor, Tensor, Tensor], guides: Guides, warped: Warped, radiance: Tensor, counts: Tensor
) -> Memory:
    """`heads` are the denoiser's outputs at full, half and quarter size. The memory's colour is the frame's output."""
    full, half, quarter = (head.float() for head in heads)
    illumination = (radiance / modulation(guides.albedo)).clamp(max=LARGEST_F16)
    half_noisy, half_counts = _halve(illumination, counts)
    quarter_noisy, quarter_counts = _halve(half_noisy, half_counts)

    filtered = _apply_kernel(quarter[..., :TAPS], quarter_noisy, quarter_counts > 0)
    filtered = _merge(_apply_kernel(half[..., :TAPS], half_noisy, half_counts > 0), filtered, quarter[..., TAPS:])
    current, known = _merge(_apply_kernel(full[..., :TAPS], illumination, counts > 0), filtered, half[..., TAPS:])

    has_history = warped.cues[..., :1] > 0
    history, _ = _apply_kernel(full[..., TAPS : 2 * TAPS], warped.color, has_history)
    full = _crop(full, counts)
    weight = torch.where(known, torch.sigmoid(full[..., 2 * TAPS : 2 * TAPS + 1]), 1.0) * has_history
    color = torch.lerp(current * modulation(guides.albedo), history, weight).clamp(0, LARGEST_F16)
    samples = (counts + weight.detach() * warped.cues[..., 2:3]).clamp(max=MAX_PAST_SAMPLES)
    past = torch.cat([guides.motion[..., 3:], samples, grey(guides.albedo)], -1)
    return Memory(color, torch.tanh(full[..., 2 * TAPS + 1 :]), past)


def _apply_kernel(logits: Tensor, image: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """A softmax over the known taps of each 5x5 window, and whether there were any."""
    weights = torch.exp(_crop(logits, image).clamp(-KERNEL_LOGIT_BOUND, KERNEL_LOGIT_BOUND))
    weights = torch.unflatten(weights, -1, (1, 5, 5)) * _windows(known.float())
    total = weights.sum((-2, -1), keepdim=True)
    has_taps = total > 0
    return (weights / torch.where(has_taps, total, 1.0) * _windows(image)).sum((-2, -1)), has_taps[..., 0, 0]


def _merge(fine: tuple[Tensor, Tensor], coarse: tuple[Tensor, Tensor], logit: Tensor) -> tuple[Tensor, Tensor]:
    """fine + a * U(coarse - D(fine)). A pixel that the fine scale does not know takes the coarse one."""
    (image, known), (coarse_image, coarse_known) = fine, coarse
    correction = torch.sigmoid(_crop(logit, coarse_image)) * (coarse_image - _halve(image, known.float())[0])
    merged = (image + _double(correction, image)).clamp(0, LARGEST_F16)
    return torch.where(known, merged, _double(coarse_image, image)), _double(coarse_known, image)


def _halve(image: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The weighted mean of each 2x2 block, and the sum of its weights."""

    def block_sum(values: Tensor) -> Tensor:
        count, height, width, channels = values.shape
        even = F.pad(values, (0, 0, 0, width % 2, 0, height % 2))
        return even.reshape(count, (height + 1) // 2, 2, (width + 1) // 2, 2, channels).sum((2, 4))

    total = block_sum(weights)
    return block_sum(image * weights) / total.clamp(min=1), total


def _double(image: Tensor, like: Tensor) -> Tensor:
    return _crop(image.repeat_interleave(2, 1).repeat_interleave(2, 2), like)


def _windows(image: Tensor) -> Tensor:
    return F.pad(image, (0, 0, 2, 2, 2, 2)).unfold(1, 5, 1).unfold(2, 5, 1)


def _crop(image: Tensor, like: Tensor) -> Tensor:
    return image[:, : like.shape[1], : like.shape[2]]
