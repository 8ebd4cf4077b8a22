"""The sampler and denoiser of each preset. Height and width are multiples of `SIZE_MULTIPLE`."""

from collections.abc import Sequence
from typing import Literal, get_args

from torch import Tensor, nn

from .layers import DepthToSpace, UNet, Upsample, block, convolution, head, stem

Preset = Literal["fast", "small", "large"]
PRESETS: tuple[Preset, ...] = get_args(Preset)

SIZE_MULTIPLE = 32
SAMPLER_INPUT_CHANNELS = 16
DENOISER_INPUT_CHANNELS = 24
STATE_CHANNELS = 4
# A 5x5 kernel for this frame, one for the history, the history's weight, then the recurrent state.
FULL_HEAD_CHANNELS = 25 + 25 + 1 + STATE_CHANNELS
# A 5x5 kernel, and the weight that merges this level into the next finer one.
COARSE_HEAD_CHANNELS = 25 + 1

LARGE_DOWN = [(48, 48)] + [(48,)] * 5
LARGE_UP = [(96, 96)] * 4 + [(64, 64)]
SMALL_DOWN = [(24, 24)] + [(24,)] * 4 + [(48,)]
SMALL_UP = [(48, 48)] * 4 + [(32, 32)]


class Sampler(nn.Module):
    """Features [N, 16, H, W] to logits [N, 1, H, W]."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.layers(features)
        return logits


class Denoiser(nn.Module):
    """Features [N, 24, H, W] to the heads at full, half and quarter size. `body` gives features of `widths` there."""

    def __init__(self, body: nn.Module, widths: Sequence[int]) -> None:
        super().__init__()
        self.body = body
        self.full_head = head(widths[0], FULL_HEAD_CHANNELS)
        self.half_head = head(widths[1], COARSE_HEAD_CHANNELS)
        self.quarter_head = head(widths[2], COARSE_HEAD_CHANNELS)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        full, half, quarter = self.body(features)[:3]
        return self.full_head(full), self.half_head(half), self.quarter_head(quarter)


class Networks(nn.Module):
    """One model: the two networks are trained together."""

    def __init__(self, preset: Preset, sampler: Sampler, denoiser: Denoiser) -> None:
        super().__init__()
        self.preset = preset
        self.sampler = sampler
        self.denoiser = denoiser


class FinestLevel(nn.Module):
    def forward(self, levels: list[Tensor]) -> Tensor:
        return levels[0]


class AddedSkipBody(nn.Module):
    """Two levels, joined by a sum."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.encoder = block(inputs, width, width)
        self.coarse = nn.Sequential(nn.MaxPool2d(2), block(width, width, width), Upsample())
        self.decoder = block(width, width)

    def forward(self, features: Tensor) -> Tensor:
        skip = self.encoder(features)
        decoded: Tensor = self.decoder(self.coarse(skip) + skip)
        return decoded


class HalfSizeBody(nn.Module):
    """A U-Net that starts at half size. One narrow convolution of the input restores the detail of single pixels."""

    WIDTHS = (16, 32, 48)

    def __init__(self, inputs: int) -> None:
        super().__init__()
        full, half, quarter = self.WIDTHS
        self.stem = stem(inputs, half)
        self.unet = UNet(half, [(32, 32)] * 2 + [(48, 48)] * 3, [(48, 48), (48, 48), (48, quarter), (32, half)])
        # Each branch of the sum has half of He's variance.
        self.expand = nn.Sequential(convolution(half, 4 * full, size=1, gain=1), DepthToSpace())
        self.detail = convolution(inputs, full, gain=1)
        self.relu = nn.ReLU(inplace=True)

    def forward(self, features: Tensor) -> list[Tensor]:
        half, quarter = self.unet(self.stem(features))[:2]
        expanded = self.expand(half)
        return [self.relu(self.detail(features) + expanded), half, quarter]


def build_networks(preset: Preset) -> Networks:
    """A preset's networks with random weights."""
    if preset == "fast":
        body = UNet(16, [(16,)] * 4, [(16,)] * 3)
        sampler = Sampler(stem(SAMPLER_INPUT_CHANNELS, 16), body, FinestLevel(), head(16, 4), DepthToSpace())
        denoiser = Denoiser(HalfSizeBody(DENOISER_INPUT_CHANNELS), HalfSizeBody.WIDTHS)
    elif preset == "small":
        sampler = Sampler(AddedSkipBody(SAMPLER_INPUT_CHANNELS, 8), head(8, 1))
        denoiser = _unet_denoiser(SMALL_DOWN, SMALL_UP)
    elif preset == "large":
        sampler = Sampler(UNet(SAMPLER_INPUT_CHANNELS, LARGE_DOWN, LARGE_UP), FinestLevel(), head(LARGE_UP[-1][-1], 1))
        denoiser = _unet_denoiser(LARGE_DOWN, LARGE_UP)
    else:
        raise ValueError(f"There is no preset {preset!r}. Choose one of {', '.join(PRESETS)}.")
    return Networks(preset, sampler, denoiser)


def _unet_denoiser(down: Sequence[Sequence[int]], up: Sequence[Sequence[int]]) -> Denoiser:
    return Denoiser(UNet(DENOISER_INPUT_CHANNELS, down, up), [widths[-1] for widths in reversed(up)])
