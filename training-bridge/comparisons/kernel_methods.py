"""The methods that predict kernels. Each is a `Loop`, so the bridge's unroll trains them all."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from steadylight_training.guides import Guides
from steadylight_training.networks import STATE_CHANNELS, build_networks
from steadylight_training.recurrent import Loop, Prepared
from steadylight_training.warp import Memory, Warped

CUE_CHANNELS = 4


class Method(Loop):
    """As it stands, kernels and warped history on even counts."""

    is_adaptive = False
    is_recurrent = True

    def __init__(self, fused: bool = False) -> None:
        super().__init__(build_networks("fast"), fused)
        # The networks that learn.
        self.model = nn.ModuleList(
            [self.networks.sampler, self.networks.denoiser] if self.is_adaptive else [self.networks.denoiser]
        )

    @contextmanager
    def playing(self, layers: Tensor, exposure: Tensor) -> Iterator[None]:
        """Encloses a run of frames, whose `layers` are [frames, clips, H, W, 6, 3]."""
        yield


class Adaptive(Method):
    is_adaptive = True


class Kernels(Method):
    """One frame at a time: the denoiser's inputs for history stay zero."""

    is_recurrent = False

    def prepare(self, memory: Memory, guides: Guides, has_history: Tensor) -> Prepared:
        geometry = self._geometry_features(guides, has_history & self.is_recurrent)
        color, state, cues = (geometry.new_zeros(*geometry.shape[:3], n) for n in (3, STATE_CHANNELS, CUE_CHANNELS))
        return Prepared(guides, geometry, Warped(like_history(color), like_history(state), cues))


def like_history(image: Tensor) -> Tensor:
    """Asks for a gradient, as history does. Compiled functions are keyed by that, and would be compiled again."""
    return image.requires_grad_() if torch.is_grad_enabled() else image
