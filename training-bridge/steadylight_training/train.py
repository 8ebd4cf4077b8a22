"""Trains a sampler and a denoiser together, and exports them as a model folder."""

import argparse
import os
import random
import shlex
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from .batches import draw_batch
from .clips import Dataset, load_dataset
from .export import export_model, load_model
from .networks import PRESETS, Networks, build_networks
from .trainer import Trainer

WARM_UP = 0.02
# Fractions of a run from scratch. The denoiser first learns what samples are worth; then the sampler takes over.
SAMPLER_FADE = (0.08, 0.16)
LOG_EVERY = 50
CHECKPOINT_SECONDS = 30


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m steadylight_training.train", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders of shards from `steadylight dataset`")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the run's folder; running again resumes it")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--preset", choices=PRESETS, default="fast", help="the networks to train from scratch")
    start.add_argument("--init", type=Path, help="a model folder to train further")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--batch", type=int, default=8, help="clips a step")
    parser.add_argument("--rate", type=float, default=2e-3, help="the peak learning rate")
    parser.add_argument("--sampling", choices=("adaptive", "uniform"), default="adaptive")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--credit", action="append", default=[], help="a line for the model's credits; repeatable")
    options = parser.parse_args(arguments)
    if min(options.steps, options.batch, options.rate) <= 0:
        parser.error("--steps, --batch and --rate must be above 0")
    return options


def train(options: argparse.Namespace, dataset: Dataset, networks: Networks, device: torch.device) -> None:
    trainer = Trainer(networks, device, adaptive=options.sampling == "adaptive")
    checkpoint = options.out / "checkpoint.pt"
    first_step = _resume(checkpoint, trainer, options)
    saved_at = time.monotonic()
    steps = tqdm(range(first_step, options.steps), "Training", options.steps, initial=first_step, mininterval=5)
    with SummaryWriter(options.out / "curves", purge_step=first_step) as curves:
        for step in steps:
            progress = (step + 0.5) / options.steps
            rate = options.rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            fade = min(max((progress - SAMPLER_FADE[0]) / (SAMPLER_FADE[1] - SAMPLER_FADE[0]), 0), 1)
            # Each step has its own seed, so that a resumed run draws what an unbroken one would.
            rng = random.Random(f"{options.seed}/{step}")
            torch.manual_seed(rng.getrandbits(63))
            batch = draw_batch(dataset, options.batch, rng)
            losses = trainer.step(batch, rate, 1 if options.init else fade)
            is_last = step + 1 == options.steps
            if step % LOG_EVERY == 0 or is_last:
                values = {name: loss.item() for name, loss in losses.items()}
                for name, value in values.items():
                    curves.add_scalar(name, value, step)
                steps.set_postfix({name: values[name] for name in ("loss", "psnr", "count_spread")}, refresh=False)
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS or is_last:
                partial = checkpoint.with_suffix(".part")
                torch.save(
                    {"step": step + 1, "run": _run_of(options, networks), "state": trainer.state_dict()}, partial
                )
                os.replace(partial, checkpoint)
                saved_at = time.monotonic()


def _run_of(options: argparse.Namespace, networks: Networks) -> str:
    return f"{networks.preset}, {options.sampling}, {options.steps} steps"


def _resume(checkpoint: Path, trainer: Trainer, options: argparse.Namespace) -> int:
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint, trainer.rate.device)
    if saved["run"] != _run_of(options, trainer.networks):
        raise ValueError(f"{checkpoint} belongs to another run ({saved['run']}). Repeat its options, or change --out.")
    trainer.load_state_dict(saved["state"])
    return int(saved["step"])


def main(arguments: list[str]) -> None:
    options = parse_arguments(arguments)
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    card: dict[str, Any] = {}
    networks, card = load_model(options.init) if options.init else (build_networks(options.preset), card)
    dataset = load_dataset(options.data, device)
    train(options, dataset, networks, device)
    run = {
        "command": shlex.join(["python", "-m", "steadylight_training.train", *arguments]),
        "steps": options.steps,
        "data": {"clips": dataset.clip_count, "scenes": dataset.scenes},
    }
    credits = list(dict.fromkeys([*card.get("credits", []), *options.credit]))
    export_model(networks, options.out / "model", {"training": [*card.get("training", []), run], "credits": credits})
    print(f"Wrote {options.out / 'model'}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
