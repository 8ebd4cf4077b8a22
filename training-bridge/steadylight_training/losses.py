"""The loss on the final images: spatial, temporal, and one that keeps their brightness."""

import torch
from torch import Tensor

TEMPORAL_WEIGHT = 0.5
SQUARED_SHARE = 0.7
# L1 seeks the median, which for a path tracer lies below the mean. Matching the means of blocks undoes that.
BRIGHTNESS_WEIGHT = 0.1
BRIGHTNESS_BLOCK = 32
SATURATION_WEIGHT = 1e-5


def displayed(radiance: Tensor) -> Tensor:
    """x / (1 + x), then sRGB: the space that the metrics score in."""
    mapped = radiance / (1 + radiance)
    return torch.where(mapped < 0.0031308, 12.92 * mapped, 1.055 * mapped.clamp(min=0.0031308) ** (1 / 2.4) - 0.055)


def clip_losses(outputs: Tensor, references: Tensor, has_history: Tensor) -> dict[str, Tensor]:
    """For consecutive frames [frames, clips, H, W, 3]. "loss" is for the optimiser, the rest for its curves."""
    error = displayed(outputs) - displayed(references)
    spatial = _distance(error).mean()
    temporal = (_distance(error[1:] - error[:-1]) * has_history[1:]).mean()
    brightness = (_log_block_means(outputs) - _log_block_means(references)).abs().mean()
    return {
        "loss": spatial + TEMPORAL_WEIGHT * temporal + BRIGHTNESS_WEIGHT * brightness,
        "spatial": spatial,
        "temporal": temporal,
        "brightness": brightness,
        "psnr": -10 * torch.log10(error.square().mean((2, 3, 4)) + 1e-7).mean(),
    }


def saturation_penalty(logits: list[Tensor]) -> Tensor:
    """A saturated softmax or sigmoid has no gradient, so nothing else would stop its logits from running away."""
    return SATURATION_WEIGHT * torch.stack([image[:, ::3, ::3].float().square().mean() for image in logits]).sum()


def _distance(error: Tensor) -> Tensor:
    """For each image, L1 mixed with the root of the squared error, which minds the few large errors at edges."""
    return torch.lerp(error.abs().mean((2, 3, 4)), (error.square().mean((2, 3, 4)) + 1e-8).sqrt(), SQUARED_SHARE)


def _log_block_means(radiance: Tensor) -> Tensor:
    frames, clips, height, _, _ = radiance.shape
    blocks = radiance.reshape(frames, clips, height // BRIGHTNESS_BLOCK, BRIGHTNESS_BLOCK, -1, BRIGHTNESS_BLOCK, 3)
    return torch.log(blocks.mean((3, 5)) + 0.02)
