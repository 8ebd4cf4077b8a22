"""One method in training: its trainer, its checkpoint, and the frames of each batch that it sees."""

import math
import time

import torch
from torch import Tensor

from steadylight_training.batches import Batch
from steadylight_training.checkpoint import Checkpoint, restore
from steadylight_training.clips import REFERENCE_FRAMES
from steadylight_training.train import DIVERGED_AFTER_LOGS
from steadylight_training.trainer import Trainer
from steadylight_training.unroll import Unroll

from .kernel_methods import Method


class Learner:
    def __init__(self, method: Method, checkpoint: Checkpoint, frames: int, device: torch.device) -> None:
        """`frames` are for a recurrent method. The others run the scored frames alone."""
        self.checkpoint = checkpoint
        self._method = method
        self._frames = frames if method.is_recurrent else REFERENCE_FRAMES
        self._unroll = Unroll(method, method.is_adaptive)
        self._broken_logs = 0
        self.trainer = Trainer(method.model, list(method.model), self._losses, device)
        saved = checkpoint.read()
        self.steps_done = restore(self.trainer, saved) if saved else 0

    def step(self, batch: Batch, rate: float, sampler_weight: float) -> None:
        self.trainer.step(last_frames(batch, self._frames), rate, sampler_weight)
        self.steps_done += 1

    def logged_step(self, batch: Batch, rate: float, sampler_weight: float) -> str:
        """Waits for the step, to give its psnr and time. Raises if the method has diverged."""
        started = time.perf_counter()
        self.step(batch, rate, sampler_weight)
        losses = self.trainer.losses()
        time_ms = 1000 * (time.perf_counter() - started)
        self._broken_logs = 0 if math.isfinite(losses["loss"]) else self._broken_logs + 1
        if self._broken_logs == DIVERGED_AFTER_LOGS:
            raise FloatingPointError("It has diverged. Lower --rate, and change --out.")
        spread = f" spread {losses['count_spread']:.2f}" if self._method.is_adaptive else ""
        return f"{losses['psnr']:.2f} dB {time_ms:.0f} ms{spread}"

    def _losses(self, batch: Batch, sampler_weight: Tensor) -> dict[str, Tensor]:
        with self._method.playing(batch.layers, batch.exposure):
            return self._unroll(batch, sampler_weight)


def last_frames(batch: Batch, count: int) -> Batch:
    """Where frames are left out, the first of the others has no history."""
    if count >= len(batch.layers):
        return batch
    has_history = batch.has_history[-count:].clone()
    has_history[0].zero_()
    images = {name: getattr(batch, name)[-count:] for name in ("layers", "albedo", "normal", "motion")}
    return batch._replace(**images, has_history=has_history)
