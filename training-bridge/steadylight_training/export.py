"""Writes and reads a model folder: sampler.onnx, denoiser.onnx and model.json."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import numpy_helper

from .networks import DENOISER_INPUT_CHANNELS, SAMPLER_INPUT_CHANNELS, Networks, build_networks
from .onnx_graph import SCALES_NAME, to_onnx

VERSIONS = {"formatVersion": 1, "featureVersion": 1}
CARD_FILE = "model.json"


def export_model(networks: Networks, folder: str | Path, card: dict[str, Any]) -> None:
    """Writes the model, with `card` saying how it was trained. A failure leaves an earlier model as it was."""
    header = {**VERSIONS, "preset": networks.preset}
    sampler = to_onnx(networks.sampler, SAMPLER_INPUT_CHANNELS, ["logits"])
    denoiser = to_onnx(networks.denoiser, DENOISER_INPUT_CHANNELS, ["full", "half", "quarter"])
    files = {
        "sampler.onnx": sampler.SerializeToString(),
        "denoiser.onnx": denoiser.SerializeToString(),
        # The header comes first, and wins over the one in a card that was loaded from another model.
        CARD_FILE: (json.dumps(header | card | header, indent=2, allow_nan=False) + "\n").encode(),
    }
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".export-") as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(content)
        # The card goes first and returns last, so networks from two exports never pass for one model.
        (folder / CARD_FILE).unlink(missing_ok=True)
        for name in files:
            os.replace(Path(staging, name), folder / name)


def load_model(folder: str | Path) -> tuple[Networks, dict[str, Any]]:
    """The networks of an exported model, in f32 on the CPU and ready to train further, and its card."""
    folder = Path(folder)
    card = _read_card(folder)
    networks = build_networks(card.get("preset", ""))
    for name, network in networks.named_children():
        path = folder / f"{name}.onnx"
        try:
            tensors = onnx.load(path).graph.initializer
            weights = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in tensors if t.name != SCALES_NAME}
            network.load_state_dict(weights)
        except (FileNotFoundError, DecodeError, RuntimeError) as error:
            raise ValueError(
                f"{path} is missing, damaged or not the {name} of the preset {networks.preset}. Copy the model again."
            ) from error
    return networks, card


def _read_card(folder: Path) -> dict[str, Any]:
    path = folder / CARD_FILE
    if not path.is_file():
        raise ValueError(f"There is no model in {folder}. Give a folder that holds {CARD_FILE}, such as RUN/model.")
    try:
        card: dict[str, Any] = {**json.loads(path.read_text(encoding="utf-8-sig"))}
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error}). Copy the model again.") from error
    for key, version in VERSIONS.items():
        if card.get(key) != version:
            raise ValueError(f"{folder} has {key} {card.get(key)}, and this code reads {version}. Export it again.")
    return card
