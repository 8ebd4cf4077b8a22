"""A run's checkpoint, and the settings that must stay the same for it to be resumed."""

import argparse
import io
import os
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import torch

from .clips import ShardFile
from .networks import Networks
from .trainer import Trainer

type Settings = dict[str, str]


def run_settings(options: argparse.Namespace, start: Networks, files: list[ShardFile], process_count: int) -> Settings:
    """The starting model and the shards are told by checksums and not by paths, so their folders may move."""
    weights = b"".join(parameter.detach().numpy().tobytes() for parameter in start.parameters())
    listing = repr([(file.path.name, file.clip_count, file.frames, file.side_px) for file in files]).encode()
    return {
        "--preset": start.preset,
        "--init": f"weights {zlib.crc32(weights):08x}" if options.init else "none",
        **{f"--{name}": str(getattr(options, name)) for name in ("sampling", "steps", "batch", "rate", "seed")},
        "shards": f"{len(files)} (list {zlib.crc32(listing):08x})",
        "processes": str(process_count),
    }


def differences(first: Settings, second: Settings) -> str:
    return "; ".join(
        f"{name} {first.get(name)}, not {value}" for name, value in second.items() if first.get(name) != value
    )


class Checkpoint(NamedTuple):
    path: Path
    settings: Settings

    def read(self) -> bytes | None:
        """The checked content, for `restore`. None when the run is new."""
        if not self.path.exists():
            return None
        content = self.path.read_bytes()
        try:
            # PyTorch writes each record's checksum, and loads without looking at it.
            if record := zipfile.ZipFile(io.BytesIO(content)).testzip():
                raise zipfile.BadZipFile(record)
            changes = differences(torch.load(io.BytesIO(content), "cpu")["settings"], self.settings)
        # The readers of zip and pickle fail in many ways, and all mean the same here.
        except Exception as error:
            raise ValueError(
                f"{self.path} is damaged, or not a checkpoint of this code. Delete it to start again, or change --out."
            ) from error
        if changes:
            raise ValueError(
                f"{self.path} belongs to another run, which had {changes}. Repeat its options, or change --out."
            )
        return content

    def write(self, trainer: Trainer, steps_done: int) -> None:
        """A failure, of the machine too, leaves the last checkpoint as it was."""
        content = io.BytesIO()
        torch.save({"step": steps_done, "settings": self.settings, "state": trainer.state_dict()}, content)
        partial = self.path.with_suffix(".part")
        with partial.open("wb") as file:
            file.write(content.getvalue())
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, self.path)


def restore(trainer: Trainer, content: bytes) -> int:
    """Gives the number of steps that are done."""
    saved = torch.load(io.BytesIO(content), trainer.rate.device)
    trainer.load_state_dict(saved["state"])
    return int(saved["step"])
