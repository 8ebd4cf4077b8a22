"""Logits to sample counts, the twin of shaders/sampling, and the stand-in for the tracer that uses them."""

import torch
from torch import Tensor

LOGIT_BOUND = 4.0
# Each frame is stored as independent means of these many samples, so any count up to their sum is a mix of layers.
LAYER_COUNTS = (1, 2, 4, 8, 16, 32)
CAP = sum(LAYER_COUNTS)
REDISTRIBUTIONS = 3
MIN_CHANCE = 0.2
MAX_GRADIENT_OVER_MEAN = 30


def expected_counts(logits: Tensor, spp: Tensor) -> Tensor:
    """The real-valued counts that the shaders round. `spp` has one budget for each image, of at most CAP / 4."""
    spp = spp[:, None, None, None]
    floor = (spp >= 2).to(spp.dtype)
    # Centring first keeps the bound from saturating everywhere, which would freeze the map at uniform.
    weights = torch.exp(LOGIT_BOUND * torch.tanh((logits - _mean(logits)) / LOGIT_BOUND))
    shares = weights * (spp - floor) / _mean(weights)
    for _ in range(REDISTRIBUTIONS):
        capped = shares >= CAP - floor
        shares = weights * (spp - floor - _mean(capped * (CAP - floor))) / _mean(weights * ~capped)
    return floor + torch.minimum(shares, CAP - floor)


def trace(expected: Tensor, layers: Tensor, dither: Tensor) -> tuple[Tensor, Tensor]:
    """Rounds the counts, and gives them with the mean of that many samples from `layers` [N, H, W, 6, 3].

    The tracer is not differentiated. More samples move the mean towards a reference (Kuznetsov et al. 2018). That
    gradient is linear in the reference, so the mean of all layers serves. The loss's own reference would not: its noise
    would meet itself there, and draw samples to wherever it is noisy.
    """
    counts = (expected.detach() + dither).floor().clamp(max=CAP)
    layer_counts = 2 ** torch.arange(len(LAYER_COUNTS), device=layers.device)
    divisor = counts.clamp(min=1)
    radiance = ((counts.long() & layer_counts)[..., None] * layers.float()).sum(-2) / divisor
    reference = (layer_counts[:, None] * layers.float()).sum(-2) / CAP
    # An empty pixel has no gradient, so one that is seldom sampled must count for more when it is.
    chance_of_any = expected.detach().clamp(MIN_CHANCE, 1)
    return radiance + (expected - expected.detach()) * (reference - radiance) / (divisor * chance_of_any), counts


def bound_outliers(gradient: Tensor) -> Tensor:
    """For the counts' gradient, in which a few fireflies would outweigh the rest of an image."""
    bound = MAX_GRADIENT_OVER_MEAN * _mean(gradient.abs())
    return gradient.clamp(-bound, bound)


def _mean(image: Tensor) -> Tensor:
    return image.mean((1, 2), keepdim=True)
