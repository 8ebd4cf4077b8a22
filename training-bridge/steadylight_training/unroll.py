"""Runs the loop over a batch of clips, and scores its last frames."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .batches import Batch
from .budget import bound_outliers
from .guides import Guides
from .losses import clip_losses, saturation_penalty
from .recurrent import Loop
from .warp import Memory, empty_memory

FRAMES_WITH_GRADIENTS = 3


class Unroll:
    """The losses of the whole method. It keeps the last frame's memory for the clips that go on in the next batch."""

    def __init__(self, loop: Loop, adaptive: bool) -> None:
        self.loop = loop
        self.adaptive = adaptive
        self._carried: Memory | None = None

    def __call__(self, batch: Batch, sampler_weight: Tensor) -> dict[str, Tensor]:
        """`sampler_weight` fades from random smooth sample maps, at 0, to the sampler's."""
        loop = self.loop
        frames = len(batch.layers)
        first_scored = frames - len(batch.reference)
        exposure = batch.exposure[:, None, None, None]
        references = batch.reference * exposure
        memory = self._carried = self._carried or empty_memory(_guides(batch, 0))
        outputs = []
        for frame in range(frames):
            needs_gradients = frame >= frames - FRAMES_WITH_GRADIENTS
            if needs_gradients and not memory.color.requires_grad:
                # So that all these frames share their compiled functions.
                memory = Memory(
                    memory.color.clone().requires_grad_(), memory.state.clone().requires_grad_(), memory.past
                )
            with torch.set_grad_enabled(needs_gradients):
                prepared = loop.prepare(memory, _guides(batch, frame), batch.has_history[frame])
                logits = predicted = torch.zeros_like(memory.past[..., :1])
                if self.adaptive:
                    predicted = loop.logits(prepared, batch.spp)
                    logits = torch.lerp(_smooth_noise(logits), predicted, sampler_weight)
                    logits = logits * batch.adapts[:, None, None, None]
                expected = loop.expected_counts(logits, batch.spp)
                if expected.requires_grad:
                    expected.register_hook(bound_outliers)  # type: ignore[no-untyped-call]
                radiance, counts = loop.trace(expected, batch.layers[frame], torch.rand_like(expected))
                memory, heads = loop.reconstruct(prepared, radiance * exposure, counts)
                outputs.append(memory.color)
        # In place, as a captured step reads the same memory each time. A NaN would outlive a cut.
        for kept, image in zip(self._carried, memory, strict=True):
            kept.copy_(image.detach().nan_to_num(0, 0, 0))
        losses = clip_losses(torch.stack(outputs[first_scored:]), references, batch.has_history[first_scored:])
        losses["loss"] = losses["loss"] + saturation_penalty([predicted, *heads])
        return losses | {"count_spread": (expected.std((1, 2, 3)) / batch.spp).mean()}


def _guides(batch: Batch, frame: int) -> Guides:
    return Guides(batch.albedo[frame].float(), batch.normal[frame].float(), batch.motion[frame])


def _smooth_noise(like: Tensor) -> Tensor:
    count, height, width, _ = like.shape
    coarse = torch.randn(count, 1, height // 8, width // 8, device=like.device)
    return F.interpolate(coarse, (height, width), mode="bilinear").reshape(like.shape)
