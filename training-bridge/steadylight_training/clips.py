"""Loads the shards that `steadylight dataset` writes."""

from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from tqdm import tqdm

DATASET_VERSION = "1"


class Clips(NamedTuple):
    """Each is [clips, frames, ...]. Radiance has the clip's exposure applied."""

    # [..., 6, H, W, 3]
    layers: Tensor
    albedo: Tensor
    # In view space.
    normal: Tensor
    motion: Tensor
    # Of the last frames only.
    reference: Tensor


class Dataset(NamedTuple):
    """Shards stay apart, as joining them would need their memory twice."""

    shards: list[Clips]
    scenes: list[str]

    @property
    def clip_count(self) -> int:
        return sum(len(shard.layers) for shard in self.shards)


def load_dataset(folders: list[Path], device: torch.device) -> Dataset:
    paths = sorted(path for folder in folders for path in folder.glob("*.safetensors"))
    if not paths:
        raise ValueError(
            f"There are no shards in {', '.join(map(str, folders))}. Make some with `steadylight dataset`."
        )
    loaded = [_load_shard(path, device) for path in tqdm(paths, "Loading shards", disable=None)]
    for path, (shard, _) in zip(paths, loaded, strict=True):
        if shard.layers.shape[1:] != loaded[0][0].layers.shape[1:]:
            raise ValueError(f"The clips of {path} and {paths[0]} differ in size or length. Render them alike.")
    return Dataset([shard for shard, _ in loaded], sorted({scene for _, scene in loaded}))


def _load_shard(path: Path, device: torch.device) -> tuple[Clips, str]:
    try:
        with safe_open(path, "pt", str(device)) as file:
            metadata = file.metadata() or {}
            if (version := metadata.get("formatVersion")) != DATASET_VERSION:
                raise ValueError(f"{path} has format version {version}, and this code reads {DATASET_VERSION}.")
            layers, albedo, normal, reference = (
                file.get_tensor(name)[..., :3].contiguous() for name in ("layers", "albedo", "normal", "reference")
            )
            rotation = file.get_tensor("viewFromWorld")[..., None, :3, :3]
            motion = file.get_tensor("motion")
    except SafetensorError as error:
        raise ValueError(f"The shard {path} is damaged ({error}). Delete it, and render it again.") from error
    # The matrices are stored by columns, so row vectors multiply them from the left.
    view_normal = (normal.float() @ rotation).half()
    return Clips(layers, albedo, view_normal, motion, reference), metadata["scene"]
