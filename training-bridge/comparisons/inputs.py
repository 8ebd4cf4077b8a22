"""Reads what `steadylight bench quality --write-inputs` wrote: a folder for each clip, and a file for each frame."""

import json
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from steadylight_training.clips import read_frames
from steadylight_training.guides import Guides

INPUTS_VERSION = 1
REMEDY = "Write the inputs with `steadylight bench quality --write-inputs`."


class Clip(NamedTuple):
    folder: Path
    spp: float
    scored: list[int]


class Frame(NamedTuple):
    """A batch of one."""

    guides: Guides
    # [1, H, W, 6, 3], with the exposure applied.
    layers: Tensor
    exposure: Tensor
    has_history: Tensor


def find_clips(folder: Path) -> list[Clip]:
    if not (paths := sorted(folder.glob("*/clip.json"))):
        raise ValueError(f"There are no clips in {folder}. {REMEDY}")
    return [_read_clip(path) for path in paths]


def read_frame(clip: Clip, index: int, device: torch.device) -> Frame:
    path = clip.folder / f"{index:04}.safetensors"
    try:
        with safe_open(path, "pt", str(device)) as file:
            tensors = [*read_frames(file), file.get_tensor("exposure"), file.get_tensor("cut")]
    except (SafetensorError, FileNotFoundError) as error:
        raise ValueError(f"{path} is missing or damaged ({error}). {REMEDY}") from error
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise ValueError(f"{path} holds NaN or infinity. {REMEDY}")
    layers, albedo, normal, motion, exposure, cut = (tensor[0].float() for tensor in tensors)
    return Frame(Guides(albedo, normal, motion), layers.movedim(1, -2), exposure, cut == 0)


def _read_clip(path: Path) -> Clip:
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if (version := record["formatVersion"]) == INPUTS_VERSION:
            return Clip(path.parent, float(record["spp"]), [int(frame) for frame in record["scored"]])
    except (ValueError, TypeError, KeyError) as error:
        raise ValueError(f"{path} is damaged ({error!r}). {REMEDY}") from error
    raise ValueError(f"{path} has format version {version}, and this code reads {INPUTS_VERSION}.")
