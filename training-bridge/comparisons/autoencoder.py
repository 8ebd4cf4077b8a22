"""The network of the recurrent autoencoder (Chaitanya et al. 2017)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from steadylight_training.layers import Upsample, convolution, head

WIDTHS = (32, 43, 57, 76, 101, 101)
LEAK = 0.1
# Tensor cores take channels in eights.
CHANNEL_MULTIPLE = 8


class Layer(nn.Module):
    """A 3x3 convolution of its joined inputs, and a leaky ReLU. Each image is padded to `multiple` channels.

    The padding's weights start at zero and get no gradient, so it changes no result.
    """

    def __init__(self, inputs: Sequence[int], outputs: int, multiple: int) -> None:
        super().__init__()
        self.convolution = convolution(sum(inputs), outputs)
        weights = torch.split(self.convolution.weight.detach(), list(inputs), 1)
        joined = torch.cat([_pad(weight, 1, multiple) for weight in weights], 1)
        self.convolution.weight = nn.Parameter(_pad(joined, 0, multiple))
        self.convolution.bias = nn.Parameter(_pad(torch.zeros(outputs), 0, multiple))

    def forward(self, *images: Tensor) -> Tensor:
        return F.leaky_relu(self.convolution(torch.cat(images, 1) if images[1:] else images[0]), LEAK, inplace=True)


class Level(nn.Module):
    """Layers in a row, of which one also takes a second image: the last frame's state, or the encoder's skip."""

    def __init__(self, inputs: int, width: int, layers: int, multiple: int) -> None:
        super().__init__()
        sources = [[inputs], *[[width]] * (layers - 1)]
        sources[-2] = [*sources[-2], width]
        self.layers = nn.ModuleList(Layer(widths, width, multiple) for widths in sources)

    def forward(self, image: Tensor, second: Tensor) -> Tensor:
        *opening, joining, closing = self.layers
        for layer in opening:
            image = layer(image)
        result: Tensor = closing(joining(image, second))
        return result


class RecurrentAutoencoder(nn.Module):
    """Features [N, C, H, W] and the last frame's state, to three channels and the next state. Nothing is warped."""

    def __init__(self, inputs: int, multiple: int = CHANNEL_MULTIPLE) -> None:
        super().__init__()
        self.state_widths = [width + -width % multiple for width in WIDTHS]
        self.encoder = nn.ModuleList(Level(a, b, 3, multiple) for a, b in pairwise((inputs, *WIDTHS)))
        self.decoder = nn.ModuleList(Level(a, b, 2, multiple) for b, a in pairwise(WIDTHS))
        self.upsample = Upsample()
        self.head = head(WIDTHS[0], 3)

    def empty_state(self, features: Tensor, dtype: torch.dtype) -> list[Tensor]:
        count, _, height, width = features.shape
        return [
            features.new_zeros(count, height >> level, width >> level, channels, dtype=dtype).permute(0, 3, 1, 2)
            for level, channels in enumerate(self.state_widths)
        ]

    def forward(self, features: Tensor, state: list[Tensor], has_history: Tensor) -> tuple[Tensor, list[Tensor]]:
        encoded: list[Tensor] = []
        for level, past in zip(self.encoder, state, strict=True):
            image = F.max_pool2d(encoded[-1], 2) if encoded else features
            encoded.append(level(image, past * has_history[:, None, None, None]))
        image = encoded[-1]
        for index in reversed(range(len(self.decoder))):
            image = self.decoder[index](self.upsample(image), encoded[index])
        return self.head(image), encoded


def _pad(tensor: Tensor, axis: int, multiple: int) -> Tensor:
    return F.pad(tensor.movedim(axis, -1), (0, -tensor.shape[axis] % multiple)).movedim(-1, axis).contiguous()
