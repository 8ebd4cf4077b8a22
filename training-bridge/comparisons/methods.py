"""The methods by name, and where a run keeps their weights."""

import io
from pathlib import Path

import torch
from torch import Tensor

from steadylight_training.checkpoint import Checkpoint

from .dasr import Dasr
from .direct import Direct
from .kernel_methods import Adaptive, Kernels, Method
from .rae import Rae

METHODS: dict[str, type[Method]] = {
    "direct": Direct,
    "kernels": Kernels,
    "history": Method,
    "adaptive": Adaptive,
    "dasr": Dasr,
    "rae": Rae,
}


def checkpoint_path(run: Path, name: str) -> Path:
    return run / f"{name}.pt"


def load_weights(run: Path, name: str) -> dict[str, Tensor]:
    """Of a method that has had all its steps. With fewer, the comparison would be unfair."""
    path = checkpoint_path(run, name)
    if not (content := Checkpoint(path, {}).read()):
        raise ValueError(f"There is no {path}. Train {name} with `python -m comparisons.train`.")
    saved = torch.load(io.BytesIO(content), "cpu")
    if saved["step"] < (steps := int(saved["settings"]["--steps"])):
        raise ValueError(f"{path} has had {saved['step']} of its {steps} steps. Run the training command again.")
    return dict(saved["state"]["networks"])
