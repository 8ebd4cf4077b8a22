"""The parts that the networks are built from."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

HEAD_GAIN = 0.1


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 2**0.5) -> nn.Conv2d:
    """A convolution that scales the size of its input by `gain`. The default is He's, for a ReLU."""
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2)
    nn.init.normal_(layer.weight, std=gain / (inputs * size * size) ** 0.5)
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


def head(inputs: int, outputs: int) -> nn.Conv2d:
    """Starts near zero, so that training begins from box filters and uniform sampling."""
    return convolution(inputs, outputs, size=1, gain=HEAD_GAIN)


def block(*widths: int) -> nn.Sequential:
    """3x3 convolutions with ReLU, from the first width through the others."""
    return nn.Sequential(*(part for pair in pairwise(widths) for part in (convolution(*pair), nn.ReLU(inplace=True))))


def stem(inputs: int, outputs: int) -> nn.Sequential:
    """Halves the size, and unlike pooling keeps what tells the four pixels apart."""
    return nn.Sequential(convolution(inputs, outputs, size=2, stride=2), nn.ReLU(inplace=True))


class Upsample(nn.Module):
    """Doubles the size by repeating pixels."""

    def forward(self, x: Tensor) -> Tensor:
        # Autocast would widen this to f32, and with it the concatenation that follows.
        with torch.autocast(x.device.type, enabled=False):
            doubled: Tensor = nn.functional.interpolate(x, scale_factor=2.0, mode="nearest")
        return doubled


class DepthToSpace(nn.Module):
    """Turns each quarter of the channels into one pixel of a 2x2 block: ONNX's DCR order, which suits channels_last."""

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        blocks = x.permute(0, 2, 3, 1).reshape(batch, height, width, 2, 2, channels // 4)
        return blocks.transpose(2, 3).reshape(batch, 2 * height, 2 * width, channels // 4).permute(0, 3, 1, 2)


class UNet(nn.Module):
    """Max pooling down, nearest upsampling and concatenated skips up.

    `down` and `up` list each level's convolution widths in the order that they run; `up` has one level fewer.
    The result is every decoder level's features, finest first.
    """

    def __init__(self, inputs: int, down: Sequence[Sequence[int]], up: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.pool = nn.MaxPool2d(2)
        self.upsample = Upsample()
        self.down = nn.ModuleList()
        self.up = nn.ModuleList()
        channels = inputs
        for widths in down:
            self.down.append(block(channels, *widths))
            channels = widths[-1]
        for widths, skip in zip(up, reversed(down[:-1]), strict=True):
            self.up.append(block(channels + skip[-1], *widths))
            channels = widths[-1]

    def forward(self, x: Tensor) -> list[Tensor]:
        skips: list[Tensor] = []
        for level in self.down:
            skips.append(level(self.pool(skips[-1]) if skips else x))
        decoded = [skips.pop()]
        for level in self.up:
            decoded.append(level(torch.cat([self.upsample(decoded[-1]), skips.pop()], 1)))
        return decoded[:0:-1]
