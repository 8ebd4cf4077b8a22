"""Makes several short runs under one `torchrun`, which is slow to start, and saves what this process saw: `FOLDER`."""

import sys
from contextlib import suppress

import torch

from steadylight_training import train
from steadylight_training.processes import join_processes
from steadylight_training.trainer import Trainer

folder = sys.argv[1]
train.CHECKPOINT_SECONDS = 0
train.EPISODE_STEPS = 1
take_step = Trainer.step
seen = {}


def run(processes, name, data, *options, stop_after=None):
    steps = seen.setdefault(name, [])

    def watched_step(trainer, batch, *arguments):
        if len(steps) == stop_after:
            raise KeyboardInterrupt
        take_step(trainer, batch, *arguments)
        weights = torch.cat([parameter.detach().flatten() for parameter in trainer.networks.parameters()])
        steps.append({"weights": weights, "exposure": batch.exposure})

    Trainer.step = watched_step
    # Each process has its own folder, as on machines that share no disk.
    out = f"{folder}/rank-{processes.rank}/{name}"
    train.run(
        train.parse_arguments([f"{folder}/{data}", "-o", out, "--steps", "2", "--batch", "1", *options]), processes
    )


with join_processes() as processes:
    run(processes, "whole", "data", "--validation", f"{folder}/held-out")
    for data in ("other-first", "other-second"):
        run(processes, data, data)
    with suppress(KeyboardInterrupt):
        run(processes, "resumed", "data", stop_after=1)
    run(processes, "resumed", "data")

    for name, *arguments in [("infinite",) * 2, ("few", "held-out"), ("unlike", "data", "--seed", str(processes.rank))]:
        try:
            run(processes, name, *arguments)
        except (ValueError, SystemExit) as error:
            seen[name] = str(error)

    layer = torch.nn.Conv2d(2, 3, 3).to(memory_format=torch.channels_last)
    layer.weight.grad = torch.empty_like(layer.weight).copy_(torch.arange(54).view(3, 2, 3, 3) + 10 * processes.rank)
    processes.average_gradients(layer)
    seen["mean"] = layer.weight.grad
    torch.save(seen, f"{folder}/seen-{processes.rank}.pt")
