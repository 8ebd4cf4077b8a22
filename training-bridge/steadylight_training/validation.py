"""Scores the networks on scenes that they do not train on, the same way each time."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from .budget import CAP
from .clips import Clips, Dataset, load_dataset
from .guides import Guides, grey
from .losses import displayed
from .networks import Networks
from .recurrent import Loop
from .warp import empty_memory

BUDGETS_SPP = (1, 4, 8)
# Pictures are of this budget, which is also scored with even counts, to show what the sampler is worth.
MAIN_SPP = 4
PICTURED_CLIPS = 4
# Stops the scores at 140 dB, as the metrics do.
MIN_SQUARED_ERROR = 1e-14


class Case(NamedTuple):
    spp: int
    adaptive: bool

    @property
    def name(self) -> str:
        return f"{self.spp}spp-{'adaptive' if self.adaptive else 'even'}"


class Rendered(NamedTuple):
    # Of the frames that have a reference: [clips, frames, H, W, 3].
    outputs: Tensor
    # Of the last frame. The counts are those before rounding.
    noisy: Tensor
    counts: Tensor


def load_held_out(folders: list[Path], training_scenes: list[str], device: torch.device) -> Dataset:
    dataset = load_dataset(folders, device)
    if shared := sorted(set(dataset.scenes) & set(training_scenes)):
        raise ValueError(
            f"Both the training and the validation shards hold {', '.join(shared)}. Keep each scene in one of them."
        )
    return dataset


class Validation:
    def __init__(self, dataset: Dataset, networks: Networks, adaptive: bool) -> None:
        self.dataset = dataset
        # Not the trainer's loop: other shapes would recompile its functions.
        self.loop = Loop(networks)
        self.cases = list(dict.fromkeys([*(Case(spp, adaptive) for spp in BUDGETS_SPP), Case(MAIN_SPP, False)]))

    @torch.no_grad()
    def report(self, curves: SummaryWriter, steps_done: int) -> dict[str, Any]:
        """Adds scores and pictures to the curves, and gives the record for the model's card."""
        scores = {}
        for case in self.cases:
            values, picture = self._evaluate(case)
            for name, value in values.items():
                curves.add_scalar(f"validation-{name}/{case.name}", value, steps_done)
            if case.spp == MAIN_SPP:
                curves.add_image(f"validation/{case.name}", picture, steps_done, dataformats="HWC")
            # JSON has no NaN, and black references must not cost a run its model.
            scores[case.name] = {name: round(x, 4) if math.isfinite(x) else None for name, x in values.items()}
        return {"clips": self.dataset.clip_count, "scenes": self.dataset.scenes, "scores": scores}

    def _evaluate(self, case: Case) -> tuple[dict[str, float], Tensor]:
        # A generator of its own repeats the dithers, and leaves training's random numbers alone.
        dithers = torch.Generator().manual_seed(0)
        pictured = range(0, len(self.dataset.shards), math.ceil(len(self.dataset.shards) / PICTURED_CLIPS))
        scores, rows = [], []
        for index, (clips, *_) in enumerate(self.dataset.shards):
            rendered = self._render(clips, case, dithers)
            scores.append(clip_scores(rendered, clips.reference.float()))
            if index in pictured:
                rows.append(_picture_row(rendered, clips.reference.float()))
        means = {name: torch.cat([shard[name] for shard in scores]).mean().item() for name in scores[0]}
        return means, torch.cat(rows)

    def _render(self, clips: Clips, case: Case, dithers: torch.Generator) -> Rendered:
        count, frames = clips.layers.shape[:2]
        device = clips.layers.device
        spp = torch.full((count,), float(case.spp), device=device)
        memory = empty_memory(_guides(clips, 0))
        outputs = []
        for frame in range(frames):
            prepared = self.loop.prepare(memory, _guides(clips, frame), torch.full((count,), frame > 0, device=device))
            logits = self.loop.logits(prepared, spp) if case.adaptive else torch.zeros_like(memory.past[..., :1])
            expected = self.loop.expected_counts(logits, spp)
            dither = torch.rand(expected.shape, generator=dithers).to(device)
            radiance, counts = self.loop.trace(expected, clips.layers[:, frame].movedim(1, -2), dither)
            memory, _ = self.loop.reconstruct(prepared, radiance, counts)
            outputs.append(memory.color)
        return Rendered(torch.stack(outputs[-clips.reference.shape[1] :], 1), radiance, expected)


def clip_scores(rendered: Rendered, references: Tensor) -> dict[str, Tensor]:
    """One of each score for each clip."""
    error = displayed(rendered.outputs) - displayed(references)
    return {
        "psnr": _psnr(error),
        "tpsnr": _psnr(error.diff(dim=1)),
        "luminance": grey(rendered.outputs).mean((1, 2, 3, 4)) / grey(references).mean((1, 2, 3, 4)),
        "countSpread": rendered.counts.std((1, 2, 3)) / rendered.counts.mean((1, 2, 3)),
    }


def _psnr(error: Tensor) -> Tensor:
    return -10 * error.square().mean((2, 3, 4)).clamp(min=MIN_SQUARED_ERROR).log10().mean(1)


def _guides(clips: Clips, frame: int) -> Guides:
    return Guides(clips.albedo[:, frame].float(), clips.normal[:, frame].float(), clips.motion[:, frame])


def _picture_row(rendered: Rendered, references: Tensor) -> Tensor:
    """The first clip's last frame: noisy, sample map, output and reference."""
    sample_map = (rendered.counts[0].log1p() / math.log1p(CAP)).expand(-1, -1, 3)
    noisy, output, reference = map(displayed, (rendered.noisy[0], rendered.outputs[0, -1], references[0, -1]))
    return torch.cat([noisy, sample_map, output, reference], 1)
