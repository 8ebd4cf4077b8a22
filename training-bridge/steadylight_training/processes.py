"""The processes that train one model together. `torchrun` starts several; alone, nothing is exchanged."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import nn

from .clips import ShardFile


@dataclass(frozen=True)
class Processes:
    rank: int
    count: int
    # The rank among the processes of this machine.
    local_rank: int

    @property
    def is_first(self) -> bool:
        """The first process alone reads and writes the run's folder, so machines need share no disk."""
        return self.rank == 0

    @property
    def device(self) -> torch.device:
        if not torch.cuda.is_available():
            return torch.device("cpu")
        return torch.device("cuda", self.local_rank) if self.count > 1 else torch.device("cuda")

    def share_of(self, files: list[ShardFile]) -> list[ShardFile]:
        if len(files) < self.count:
            raise ValueError(f"{self.count} processes need a shard each, and there are {len(files)}. Render more.")
        return files[self.rank :: self.count]

    def from_first[T](self, value: T) -> T:
        """The value that the first process gives."""
        values = [value]
        if self.count > 1:
            dist.broadcast_object_list(values, 0)
        return values[0]

    def average_gradients(self, network: nn.Module) -> None:
        if self.count == 1:
            return
        gradients = [parameter.grad for parameter in network.parameters() if parameter.grad is not None]
        joined = torch.cat([gradient.flatten() for gradient in gradients]) / self.count
        dist.all_reduce(joined)
        for gradient, mean in zip(gradients, torch.split(joined, [g.numel() for g in gradients]), strict=True):
            gradient.copy_(mean.view(gradient.shape))

    @contextmanager
    def failing_together(self) -> Iterator[None]:
        """Bad input to any process stops all, with one message a machine, where they would lose their connection."""
        if self.count == 1:
            yield
            return
        message = None
        try:
            yield
        except (ValueError, OSError) as error:
            message = str(error)
        messages: list[str | None] = [None] * self.count
        dist.all_gather_object(messages, message)
        if first := next(filter(None, messages), None):
            raise ValueError(first) if self.local_rank == 0 else SystemExit(1)


ALONE = Processes(rank=0, count=1, local_rank=0)


@contextmanager
def join_processes() -> Iterator[Processes]:
    """Connects to the others that `torchrun` names in the environment."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ALONE
        return
    processes = Processes(*(int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")))
    on_gpu = processes.device.type == "cuda"
    if on_gpu:
        if processes.local_rank >= (gpus := torch.cuda.device_count()):
            raise ValueError(f"This machine has more processes than GPUs. Give --nproc-per-node {gpus}.")
        torch.cuda.set_device(processes.device)
    dist.init_process_group("nccl" if on_gpu else "gloo")
    try:
        yield processes
    finally:
        dist.destroy_process_group()
