"""Deep adaptive sampling and reconstruction (Kuznetsov et al. 2018), with the bridge's networks, guides and loss."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from steadylight_training.budget import CAP
from steadylight_training.guides import Guides
from steadylight_training.recurrent import Prepared
from steadylight_training.warp import Memory

from .direct import Direct

# From this budget up, the bridge's counts have a floor of one sample.
FLOORED_SPP = 2


class Dasr(Direct):
    """One pilot sample in each pixel feeds the sampler, which places the rest of the budget."""

    is_adaptive = True

    def __init__(self, fused: bool = False) -> None:
        super().__init__(fused)
        self._share_out, self.expected_counts = self.expected_counts, self._counts_with_pilot
        self._mix_layers, self.trace = self.trace, self._trace_with_pilot

    @contextmanager
    def playing(self, layers: Tensor, exposure: Tensor) -> Iterator[None]:
        self._coming_layers = iter(layers)
        self._exposure = exposure[:, None, None, None]
        yield

    def prepare(self, memory: Memory, guides: Guides, has_history: Tensor) -> Prepared:
        self._layers = next(self._coming_layers)
        return super().prepare(memory, guides, has_history)

    def logits(self, frame: Prepared, spp: Tensor) -> Tensor:
        """The pilot takes the place of the history."""
        pilot = self._layers[..., 0, :].float() * self._exposure
        return super().logits(frame._replace(warped=frame.warped._replace(color=pilot)), spp)

    def _counts_with_pilot(self, logits: Tensor, spp: Tensor) -> Tensor:
        floored = spp.clamp(min=FLOORED_SPP)
        return 1 + (self._share_out(logits, floored) - 1) * ((spp - 1) / (floored - 1))[:, None, None, None]

    def _trace_with_pilot(self, expected: Tensor, layers: Tensor, dither: Tensor) -> tuple[Tensor, Tensor]:
        """The pilot is the only layer of one sample, so the others come in pairs and each count is odd.

        The counts get a gradient too, for `_features`.
        """
        odd = 1 + 2 * ((expected.detach() - 1) / 2 + dither).floor()
        radiance, counts = self._mix_layers(expected, layers, odd + 0.5 - expected.detach())
        return radiance, counts + (expected - expected.detach())

    def _features(self, frame: Prepared, radiance: Tensor, counts: Tensor, log_blurred: Tensor) -> Tensor:
        """More samples move the noisy inputs towards a clean frame's.

        That step is taken after their compression, whose slope at black would drown it.
        """
        noisy = super()._features(frame, radiance, counts, log_blurred)
        if not counts.requires_grad:
            return noisy
        with torch.no_grad():
            reference, _ = self._mix_layers(torch.full_like(counts, CAP), self._layers, torch.zeros_like(counts))
            clean = super()._features(frame, reference * self._exposure, counts, log_blurred.detach())
        return torch.addcmul(noisy, (counts - counts.detach()) / counts.detach(), clean - noisy.detach())
