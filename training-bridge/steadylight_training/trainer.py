"""One optimisation step, captured as a CUDA graph where there is one GPU, and the state that a checkpoint holds."""

from typing import Any

import torch
from torch import Tensor, nn

from .batches import Batch
from .muon import Muon
from .networks import Networks
from .processes import ALONE, Processes
from .recurrent import Loop
from .unroll import unroll

WEIGHT_DECAY = 0.1
MAX_GRADIENT_NORM = 0.1
# Eager steps, which compile and allocate, before the capture.
STEPS_BEFORE_CAPTURE = 3


class Trainer:
    def __init__(self, networks: Networks, device: torch.device, adaptive: bool, processes: Processes = ALONE) -> None:
        self.on_gpu = device.type == "cuda"
        self.processes = processes
        self.networks = networks.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.loop = Loop(networks, fused=self.on_gpu)
        self.rate = torch.zeros((), device=device)
        self.sampler_weight = torch.zeros((), device=device) if adaptive else None
        self.trained: list[nn.Module] = [networks.sampler, networks.denoiser] if adaptive else [networks.denoiser]
        parameters = [parameter for network in self.trained for parameter in network.parameters()]
        self.muon = Muon([p for p in parameters if _is_hidden_weight(p)], self.rate, WEIGHT_DECAY)
        others = [p for p in parameters if not _is_hidden_weight(p)]
        self.adam = torch.optim.Adam(others, self.rate, (0.9, 0.99), 1e-12, capturable=self.on_gpu, fused=self.on_gpu)
        self._eager_steps = 0
        self._captured: tuple[torch.cuda.CUDAGraph, Batch, dict[str, Tensor]] | None = None

    def step(self, batch: Batch, rate: float, sampler_weight: float) -> dict[str, Tensor]:
        """Gives the losses, in tensors that the next step may overwrite."""
        self.rate.fill_(rate)
        if self.sampler_weight is not None:
            self.sampler_weight.fill_(sampler_weight)
        if self._captured is None:
            batch = Batch(*(tensor.clone(memory_format=torch.contiguous_format) for tensor in batch))
            # The exchange of gradients between processes stays out of any graph.
            if not self.on_gpu or self.processes.count > 1 or self._eager_steps < STEPS_BEFORE_CAPTURE:
                self._eager_steps += 1
                return self._optimise(batch)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                self._captured = graph, batch, self._optimise(batch)
        graph, inputs, losses = self._captured
        for target, source in zip(inputs, batch, strict=True):
            target.copy_(source)
        graph.replay()
        return losses

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).state_dict() for name in ("networks", "muon", "adam")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # Adam's settings suit the device, which may not be the one that saved them.
        state["adam"]["param_groups"] = self.adam.state_dict()["param_groups"]
        for name, part in state.items():
            getattr(self, name).load_state_dict(part)
        # Loading gave the optimiser a copy of the rate, which the schedule would not reach.
        self.adam.param_groups[0]["lr"] = self.rate

    def _optimise(self, batch: Batch) -> dict[str, Tensor]:
        self.networks.zero_grad()
        losses = unroll(self.loop, batch, self.sampler_weight)
        torch.autograd.backward(losses["loss"])
        for network in self.trained:
            for parameter in network.parameters():
                assert parameter.grad is not None
                # One overflow must not end a long run, and a captured step cannot branch on it.
                parameter.grad.nan_to_num_(0, 0, 0)
            self.processes.average_gradients(network)
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
        self.muon.step()
        self.adam.step()
        return {name: loss.detach() for name, loss in losses.items()}


def _is_hidden_weight(parameter: Tensor) -> bool:
    """Biases and the 1x1 convolutions that make outputs go to Adam."""
    return parameter.dim() == 4 and parameter.shape[-1] > 1
