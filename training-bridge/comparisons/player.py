"""Runs a trained method over the frames of one clip, in f32."""

import torch
from torch import Tensor

from steadylight_training.warp import Memory, empty_memory

from .inputs import Frame
from .kernel_methods import Method


class Player:
    def __init__(self, method: Method, spp: float) -> None:
        self.method = method
        self._spp = spp
        self._dithers = torch.Generator().manual_seed(0)
        self._memory: Memory | None = None
        self._paths = 0.0
        self._pixels = 0

    @property
    def paths_per_pixel(self) -> float:
        """The samples that were really mixed, over all frames that ran."""
        return self._paths / self._pixels

    @torch.no_grad()
    def play(self, frame: Frame) -> Tensor:
        """Gives [H, W, 3], without exposure."""
        method, (guides, layers, exposure, has_history) = self.method, frame
        memory = self._memory or empty_memory(guides)
        spp = torch.full_like(exposure, self._spp)
        with method.playing(layers[None], torch.ones_like(exposure)):
            prepared = method.prepare(memory._replace(color=memory.color * exposure), guides, has_history)
            logits = method.logits(prepared, spp) if method.is_adaptive else torch.zeros_like(memory.past[..., :1])
            expected = method.expected_counts(logits, spp)
            dither = torch.rand(expected.shape, generator=self._dithers).to(expected.device)
            radiance, counts = method.trace(expected, layers, dither)
            memory, _ = method.reconstruct(prepared, radiance, counts)
        # Kept without exposure, which changes from frame to frame.
        self._memory = memory._replace(color=memory.color / exposure)
        self._paths += counts.double().sum().item()
        self._pixels += counts.numel()
        return self._memory.color[0]
