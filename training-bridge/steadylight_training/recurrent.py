"""One frame of the closed loop, in the two halves that the runtime has: place samples, then reconstruct."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from .budget import expected_counts, trace
from .features import denoiser_features, geometry_features, sampler_features
from .guides import Guides
from .kernel_filter import filter_frame
from .networks import Networks
from .warp import Memory, Warped, warp


class Prepared(NamedTuple):
    guides: Guides
    geometry: Tensor
    warped: Warped


class Loop:
    """`fused` compiles each part and runs the networks in bfloat16, for training on a GPU."""

    def __init__(self, networks: Networks, fused: bool = False) -> None:
        # Each network in a process adds variants of the same functions. Past the limit they would run uncompiled.
        torch._dynamo.config.recompile_limit = 64

        def fuse[F: Callable[..., Any]](function: F) -> F:
            return cast(F, torch.compile(function, dynamic=False)) if fused else function

        self.networks = networks
        self.fused = fused
        self.expected_counts = fuse(expected_counts)
        self.trace = fuse(trace)
        self._warp = fuse(warp)
        self._geometry_features = fuse(geometry_features)
        self._sampler_features = fuse(sampler_features)
        self._denoiser_features = fuse(denoiser_features)
        self._filter_frame = fuse(filter_frame)
        self._sampler = fuse(networks.sampler)
        self._denoiser = fuse(networks.denoiser)

    def prepare(self, memory: Memory, guides: Guides, has_history: Tensor) -> Prepared:
        return Prepared(guides, self._geometry_features(guides, has_history), self._warp(memory, guides, has_history))

    def logits(self, frame: Prepared, spp: Tensor) -> Tensor:
        # The counts' gradient is a noisy estimate. It trains the sampler, and must not run on into the denoiser.
        warped = Warped(*(image.detach() for image in frame.warped))
        features = self._sampler_features(frame.guides.albedo, frame.geometry, warped, spp)
        height, width = frame.geometry.shape[1:3]
        logits: Tensor = self._run(self._sampler, features)
        return logits.permute(0, 2, 3, 1)[:, :height, :width].float()

    def reconstruct(self, frame: Prepared, radiance: Tensor, counts: Tensor) -> tuple[Memory, list[Tensor]]:
        """Gives the denoiser's heads too."""
        features = self._denoiser_features(frame.guides.albedo, frame.geometry, frame.warped, radiance, counts)
        full, half, quarter = (head.permute(0, 2, 3, 1) for head in self._run(self._denoiser, features))
        memory = self._filter_frame((full, half, quarter), frame.guides, frame.warped, radiance, counts)
        return memory, [full, half, quarter]

    def _run(self, network: Callable[[Tensor], Any], features: Tensor) -> Any:
        # The cache of cast weights would outlive a CUDA graph's capture.
        with torch.autocast(features.device.type, torch.bfloat16, enabled=self.fused, cache_enabled=False):
            return network(features.permute(0, 3, 1, 2))
