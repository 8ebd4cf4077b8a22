"""Writes networks as ONNX into a folder, each with random inputs and PyTorch's outputs at a few sizes."""

import sys
from pathlib import Path

import torch
from torch import nn

from steadylight_training.export import export_model
from steadylight_training.layers import DepthToSpace, Upsample, convolution
from steadylight_training.networks import PRESETS, build_networks
from steadylight_training.onnx_graph import to_onnx

SIZES = [(96, 64), (32, 32), (64, 32)]
torch.manual_seed(1)


class PixelShuffle(DepthToSpace):
    def forward(self, x):
        return nn.functional.pixel_shuffle(x, 2)


class Form(nn.Module):
    """Five channels in. No channel count is a multiple of four unless it has to be."""

    def __init__(self, body, *convolutions):
        super().__init__()
        self.body = body
        self.a, self.b, self.c = [*(convolution(*shape) for shape in convolutions), None, None][:3]
        self.relu, self.pool, self.up = nn.ReLU(), nn.MaxPool2d(2), Upsample()
        self.dcr, self.crd = DepthToSpace(), PixelShuffle()

    def forward(self, x):
        return self.body(self, x)


def skip(m, x):
    fine = m.relu(m.a(x))
    return m.c(torch.cat([x, m.up(m.b(m.pool(fine))), fine], 1))


FORMS = {
    "3x3": Form(lambda m, x: m.a(x), (5, 13)),
    "1x1 and ReLU": Form(lambda m, x: m.relu(m.a(x)), (5, 18, 1)),
    "2x2 and pooling": Form(lambda m, x: m.pool(m.a(x)), (5, 7, 2, 2)),
    "concatenation of three": Form(skip, (5, 6), (6, 70, 1), (81, 3)),
    "sum on load": Form(lambda m, x: m.b(m.up(m.relu(m.a(x))) + x), (5, 5, 2, 2), (5, 2, 1)),
    "sum on store": Form(lambda m, x: m.relu(m.a(x) + m.up(m.b(x))), (5, 6, 1), (5, 6, 2, 2)),
    "depth to space DCR": Form(lambda m, x: m.dcr(m.relu(m.a(x))), (5, 24, 2, 2)),
    "depth to space CRD": Form(lambda m, x: m.relu(m.crd(m.a(x))), (5, 24, 2, 2)),
}


def randomise(network):
    """Biases start at zero, which would hide their faults. Weights become exact in f16, as they are in a file."""
    for name, values in network.named_parameters():
        if name.endswith("bias"):
            values.normal_(std=0.2 if "head" not in name else 0.02)
        values.copy_(values.half())


def write_examples(network, channels, output_names, prefix):
    for width, height in SIZES:
        features = torch.randn(1, channels, height, width).half().float()
        outputs = network(features)
        named = zip(output_names, outputs if isinstance(outputs, tuple) else [outputs], strict=True)
        for name, values in [("features", features), *named]:
            values.contiguous().numpy().tofile(f"{prefix}.{width}x{height}.{name}")


@torch.no_grad()
def main(folder):
    for preset in PRESETS:
        networks = build_networks(preset)
        randomise(networks)
        export_model(networks, folder / preset, {})
        write_examples(networks.sampler, 16, ["logits"], folder / preset / "sampler")
        write_examples(networks.denoiser, 24, ["full", "half", "quarter"], folder / preset / "denoiser")
    for name, form in FORMS.items():
        randomise(form)
        model = to_onnx(form, 5, ["result"])
        for attribute in (a for node in model.graph.node for a in node.attribute if a.s == b"DCR"):
            attribute.s = name[-3:].encode()
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
        write_examples(form, 5, ["result"], folder / name)


main(Path(sys.argv[1]))
