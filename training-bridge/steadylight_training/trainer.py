"""One optimisation step, captured as a CUDA graph where there is one GPU, and the state that a checkpoint holds."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from .batches import Batch
from .muon import Muon
from .networks import Networks
from .processes import ALONE, Processes
from .recurrent import Loop
from .unroll import Unroll

WEIGHT_DECAY = 0.1
MAX_GRADIENT_NORM = 0.1
# Eager steps, which compile and allocate, before the capture.
STEPS_BEFORE_CAPTURE = 3

# From a batch and how far the sampler has faded in. "loss" is minimised, and the others are only reported.
type Losses = Callable[[Batch, Tensor], dict[str, Tensor]]


class Trainer:
    """On a GPU, steps run on a stream of their own, so that the small kernels of several trainers overlap."""

    def __init__(
        self,
        model: nn.Module,
        trained: list[nn.Module],
        losses: Losses,
        device: torch.device,
        processes: Processes = ALONE,
    ) -> None:
        """`trained` are the parts of `model` that learn. Each one's gradient is clipped by itself."""
        self.processes = processes
        self.networks = model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.rate = torch.zeros((), device=device)
        self._sampler_weight = torch.zeros((), device=device)
        self._trained = trained
        self._losses_of = losses
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None  # type: ignore[no-untyped-call]
        on_gpu = self._stream is not None
        parameters = [parameter for network in trained for parameter in network.parameters()]
        self.muon = Muon([p for p in parameters if _is_hidden_weight(p)], self.rate, WEIGHT_DECAY)
        others = [p for p in parameters if not _is_hidden_weight(p)]
        self.adam = torch.optim.Adam(others, self.rate, (0.9, 0.99), 1e-12, capturable=on_gpu, fused=on_gpu)
        self._eager_steps = 0
        self._captured: tuple[torch.cuda.CUDAGraph, Batch] | None = None
        self._last_losses: dict[str, Tensor] = {}

    def step(self, batch: Batch, rate: float, sampler_weight: float) -> None:
        """Does not wait for the GPU. Call `wait` before using the networks."""
        self.wait()
        self.rate.fill_(rate)
        self._sampler_weight.fill_(sampler_weight)
        if self._captured:
            graph, inputs = self._captured
            for target, source in zip(inputs, batch, strict=True):
                target.copy_(source)
        else:
            inputs = Batch(*(tensor.clone(memory_format=torch.contiguous_format) for tensor in batch))
            # The exchange of gradients between processes stays out of any graph.
            if not self._stream or self.processes.count > 1 or self._eager_steps < STEPS_BEFORE_CAPTURE:
                self._eager_steps += 1
                self._optimise(inputs)
                return
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=self._stream):
                self._optimise(inputs)
            self._captured = graph, inputs
        assert self._stream
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            graph.replay()

    def wait(self) -> None:
        """Orders the caller's GPU work after the last step."""
        if self._stream:
            torch.cuda.current_stream().wait_stream(self._stream)

    def losses(self) -> dict[str, float]:
        """Of the last step."""
        self.wait()
        return {name: loss.item() for name, loss in self._last_losses.items()}

    def state_dict(self) -> dict[str, Any]:
        self.wait()
        return {name: getattr(self, name).state_dict() for name in ("networks", "muon", "adam")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # Adam's settings suit the device, which may not be the one that saved them.
        state["adam"]["param_groups"] = self.adam.state_dict()["param_groups"]
        for name, part in state.items():
            getattr(self, name).load_state_dict(part)
        # Loading gave the optimiser a copy of the rate, which the schedule would not reach.
        self.adam.param_groups[0]["lr"] = self.rate

    def _optimise(self, batch: Batch) -> None:
        self.networks.zero_grad()
        losses = self._losses_of(batch, self._sampler_weight)
        torch.autograd.backward(losses["loss"])
        for network in self._trained:
            for parameter in network.parameters():
                assert parameter.grad is not None
                # One overflow must not end a long run, and a captured step cannot branch on it.
                parameter.grad.nan_to_num_(0, 0, 0)
            self.processes.average_gradients(network)
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
        self.muon.step()
        self.adam.step()
        self._last_losses = {name: loss.detach() for name, loss in losses.items()}


def loop_trainer(networks: Networks, adaptive: bool, device: torch.device, processes: Processes = ALONE) -> Trainer:
    """Trains the whole method, or without `adaptive` its denoiser on even counts."""
    trained: list[nn.Module] = [networks.sampler, networks.denoiser] if adaptive else [networks.denoiser]
    return Trainer(networks, trained, Unroll(Loop(networks, fused=device.type == "cuda"), adaptive), device, processes)


def _is_hidden_weight(parameter: Tensor) -> bool:
    """Biases and the 1x1 convolutions that make outputs go to Adam."""
    return parameter.dim() == 4 and parameter.shape[-1] > 1
