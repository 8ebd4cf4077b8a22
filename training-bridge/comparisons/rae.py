"""The recurrent autoencoder (Chaitanya et al. 2017), with the bridge's guides and loss."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn

from steadylight_training.guides import Guides
from steadylight_training.networks import DENOISER_INPUT_CHANNELS
from steadylight_training.recurrent import Prepared
from steadylight_training.warp import Memory

from .autoencoder import RecurrentAutoencoder
from .direct import Direct
from .kernel_methods import like_history


class Rae(Direct):
    """Its state has six sizes and does not fit the loop's `Memory`, so it is kept here."""

    is_recurrent = True

    def __init__(self, fused: bool = False) -> None:
        super().__init__(fused)
        self._network = RecurrentAutoencoder(DENOISER_INPUT_CHANNELS)
        self._forward = torch.compile(self._network, dynamic=False) if fused else self._network
        self.model = nn.ModuleList([self._network])
        self._carried: list[Tensor] = []
        self._state: list[Tensor] = []

    @contextmanager
    def playing(self, layers: Tensor, exposure: Tensor) -> Iterator[None]:
        yield
        # In place, as a captured step reads the same memory each time. A NaN would outlive a cut.
        for kept, image in zip(self._carried, self._state, strict=True):
            kept.copy_(image.detach().nan_to_num(0, 0, 0))
        self._state = self._carried

    def prepare(self, memory: Memory, guides: Guides, has_history: Tensor) -> Prepared:
        self._has_history = has_history
        return super().prepare(memory, guides, has_history)

    def _predict(self, features: Tensor) -> list[Tensor]:
        if not self._carried:
            dtype = torch.bfloat16 if self.fused else features.dtype
            self._state = self._carried = self._network.empty_state(features.permute(0, 3, 1, 2), dtype)
        if torch.is_grad_enabled() and not self._state[0].requires_grad:
            self._state = [like_history(image.clone()) for image in self._state]
        network = partial(self._forward, state=self._state, has_history=self._has_history)
        color, self._state = self._run(network, features)
        return [color]
