"""Direct prediction: the network gives each pixel's colour, and no weights."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from steadylight_training.guides import LARGEST_F16, modulation
from steadylight_training.networks import STATE_CHANNELS
from steadylight_training.recurrent import Prepared
from steadylight_training.warp import Memory, Warped

from .kernel_methods import Kernels, like_history

# Keeps the logarithm finite where no sample found light.
DARKEST = 1e-3
LOG_FEATURE_SCALE = 0.25


class Direct(Kernels):
    """Three channels of the same denoiser's head correct the logarithm of the slightly blurred illumination.

    So it starts from a usable image, as the kernels do. From nothing, it would spend a short run on learning to copy.
    """

    def reconstruct(self, frame: Prepared, radiance: Tensor, counts: Tensor) -> tuple[Memory, list[Tensor]]:
        reflectance = modulation(frame.guides.albedo)
        log_blurred = torch.log(_blur(radiance / reflectance, counts.detach()) + DARKEST)
        heads = [
            head.permute(0, 2, 3, 1) for head in self._predict(self._features(frame, radiance, counts, log_blurred))
        ]
        height, width = radiance.shape[1:3]
        log_illumination = (log_blurred + heads[0][:, :height, :width, :3]).clamp(max=math.log(LARGEST_F16))
        return Memory(log_illumination.exp() * reflectance, frame.warped.state, frame.warped.color), heads

    def _features(self, frame: Prepared, radiance: Tensor, counts: Tensor, log_blurred: Tensor) -> Tensor:
        """The noisy and the blurred illumination take the places of the history and its state."""
        albedo, radiance = frame.guides.albedo, radiance.detach()
        state = F.pad(LOG_FEATURE_SCALE * log_blurred, (0, STATE_CHANNELS - 3))
        spare = Warped(like_history(radiance / modulation(albedo)), like_history(state), frame.warped.cues)
        return self._denoiser_features(albedo, frame.geometry, spare, radiance, counts.detach())

    def _predict(self, features: Tensor) -> list[Tensor]:
        return list(self._run(self._denoiser, features))


def _blur(image: Tensor, counts: Tensor) -> Tensor:
    """The mean of the samples under a 5x5 tent."""
    sums = F.pad(torch.cat([image * counts, counts], -1), (0, 0, 2, 2, 2, 2)).permute(0, 3, 1, 2)
    sums = F.avg_pool2d(F.avg_pool2d(sums, 3, stride=1), 3, stride=1).permute(0, 2, 3, 1)
    return sums[..., :3] / sums[..., 3:]
