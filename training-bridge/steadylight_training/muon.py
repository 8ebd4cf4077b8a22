"""Muon (Jordan et al. 2024): momentum, with each convolution's update made orthogonal."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ITERATIONS = 5
# Gives updates the size of AdamW's, so that both take one learning rate (Liu et al. 2025).
UPDATE_RMS = 0.2


class Muon(nn.Module):
    """All weights are padded into one batch of matrices: a few kernels a step, where torch.optim's takes hundreds."""

    momentum: Tensor

    def __init__(self, weights: list[nn.Parameter], rate: Tensor, weight_decay: float) -> None:
        super().__init__()
        self.weights = weights
        self.rate = rate
        self.weight_decay = weight_decay
        self.rows = max(len(weight) for weight in weights)
        self.columns = max(weight[0].numel() for weight in weights)
        self.register_buffer("momentum", weights[0].new_zeros(len(weights), self.rows, self.columns))

    @torch.no_grad()
    def step(self) -> None:
        gradients = torch.stack([self._padded_gradient(weight) for weight in self.weights])
        self.momentum.lerp_(gradients, 1 - MOMENTUM)
        updates = _orthogonalise(gradients.lerp(self.momentum, MOMENTUM)) * self.rate
        kept = 1 - self.rate * self.weight_decay
        for weight, update in zip(self.weights, updates, strict=True):
            rows, columns = len(weight), weight[0].numel()
            scale = UPDATE_RMS * max(rows, columns) ** 0.5
            weight.mul_(kept).sub_(update[:rows, :columns].unflatten(1, weight.shape[1:]), alpha=scale)

    def _padded_gradient(self, weight: nn.Parameter) -> Tensor:
        assert weight.grad is not None
        matrix = weight.grad.flatten(1)
        return F.pad(matrix, (0, self.columns - matrix.shape[1], 0, self.rows - len(matrix)))


def _orthogonalise(matrices: Tensor) -> Tensor:
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-20)
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = a * x + (b * gram + c * gram @ gram) @ x
    return x
