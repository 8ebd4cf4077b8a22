"""Loads the shards that `steadylight dataset` writes."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from tqdm import tqdm

from .budget import LAYER_COUNTS
from .networks import SIZE_MULTIPLE

DATASET_VERSION = "1"
REFERENCE_FRAMES = 2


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


class Shard(NamedTuple):
    clips: Clips
    # Each clip goes on from the one before.
    is_continuous: bool
    # As another renderer would give them: white noise, and one guide sample a pixel.
    is_outside: bool
    clip_count: int


class Dataset(NamedTuple):
    """Shards stay apart, as joining them would need their memory twice."""

    shards: list[Shard]
    scenes: list[str]

    @property
    def clip_count(self) -> int:
        return sum(shard.clip_count for shard in self.shards)


class ShardFile(NamedTuple):
    path: Path
    scene: str
    clip_count: int
    frames: int
    side_px: int


def load_dataset(folders: list[Path], device: torch.device) -> Dataset:
    return load_shards(find_shards(folders), device)


def find_shards(folders: list[Path]) -> list[ShardFile]:
    """Reads and checks the headers alone, so that a bad shard is named before the slow load."""
    paths: list[Path] = []
    for folder in folders:
        if not (found := list(folder.glob("*.safetensors"))):
            raise ValueError(f"There are no shards in {folder}. Make some with `steadylight dataset`.")
        paths += found
    first, *others = files = [_read_header(path) for path in sorted(paths)]
    for file in others:
        if (file.frames, file.side_px) != (first.frames, first.side_px):
            raise ValueError(f"The clips of {file.path} and {first.path} differ in size or length. Render them alike.")
    return files


def load_shards(files: list[ShardFile], device: torch.device) -> Dataset:
    shards = [_load_shard(file.path, device) for file in tqdm(files, "Loading shards", disable=None)]
    return Dataset(shards, scenes_of(files))


def scenes_of(files: list[ShardFile]) -> list[str]:
    return sorted({file.scene for file in files})


def read_frames(file: Any) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """From an open safetensors file, the fields of `Clips` that every frame has."""
    layers, albedo, normal = (file.get_tensor(name)[..., :3].contiguous() for name in ("layers", "albedo", "normal"))
    # The matrices are stored by columns, so row vectors multiply them from the left.
    view_normal = (normal.float() @ file.get_tensor("viewFromWorld")[..., None, :3, :3]).half()
    return layers, albedo, view_normal, file.get_tensor("motion")


def _read_header(path: Path) -> ShardFile:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118 (not a dict)
    except SafetensorError as error:
        raise _damaged(path, str(error)) from error
    if (version := metadata.get("formatVersion")) != DATASET_VERSION:
        raise ValueError(f"{path} has format version {version}, and this code reads {DATASET_VERSION}.")
    if "scene" not in metadata:
        raise _damaged(path, "its metadata names no scene")
    clips, frames, side = [*shapes.get("motion", []), 0, 0, 0][:3]
    image = [side, side, 4]
    expected = {
        **{name: [clips, frames, *image] for name in ("motion", "albedo", "normal")},
        "layers": [clips, frames, len(LAYER_COUNTS), *image],
        "reference": [clips, REFERENCE_FRAMES, *image],
        "viewFromWorld": [clips, frames, 4, 4],
    }
    if missing := [name for name in expected if name not in shapes]:
        raise _damaged(path, f"it lacks {', '.join(missing)}")
    for name, shape in expected.items():
        if shapes[name] != shape:
            raise _damaged(path, f"{name} has the shape {shapes[name]} and needs {shape}")
    if clips == 0 or frames < REFERENCE_FRAMES or side == 0 or side % SIZE_MULTIPLE:
        raise ValueError(
            f"{path} has {clips} clips of {frames} frames of {side}x{side}. Give at least one, of "
            f"{REFERENCE_FRAMES} frames or more, with a side that is a multiple of {SIZE_MULTIPLE}."
        )
    return ShardFile(path, metadata["scene"], clips, frames, side)


def _load_shard(path: Path, device: torch.device) -> Shard:
    with safe_open(path, "pt", str(device)) as file:
        clips = Clips(*read_frames(file), file.get_tensor("reference")[..., :3].contiguous())
        metadata = file.metadata()
    # The trainer drops gradients that are not finite, so such a clip would silently waste each step that drew it.
    for name, tensor in clips._asdict().items():
        if not tensor.isfinite().all():
            raise _damaged(path, f"{name} holds NaN or infinity")
    return Shard(clips, metadata.get("continuous") == "true", metadata.get("outside") == "true", len(clips.layers))


def _damaged(path: Path, cause: str) -> ValueError:
    return ValueError(f"The shard {path} is damaged ({cause}). Delete it, and render it again.")
