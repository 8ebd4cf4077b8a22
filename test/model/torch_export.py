"""Writes a small U-Net with PyTorch's own exporter, at each opset given after the folder."""

import sys

import torch
from torch import nn


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Conv2d(4, 2, 3, padding="same")
        self.out = nn.Conv2d(4, 2, 1, padding="valid")
        # The exporter keeps one of two equal tensors, and reaches it by an Identity.
        for layer in (self.down, self.out):
            nn.init.constant_(layer.bias, 0.5)

    def forward(self, x):
        fine = self.down(x).relu()
        coarse = nn.functional.interpolate(nn.functional.max_pool2d(fine, 2), scale_factor=2)
        return self.out(torch.cat([coarse, fine], 1))


folder, *opsets = sys.argv[1:]
for opset in opsets:
    torch.onnx.export(
        Network(),
        (torch.zeros(1, 4, 32, 32),),
        f"{folder}/{opset}.onnx",
        dynamo=False,
        opset_version=int(opset),
        input_names=["x"],
        output_names=["y"],
        dynamic_axes={"x": {2: "height", 3: "width"}},
    )
