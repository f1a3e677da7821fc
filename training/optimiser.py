"""Muon for the kernels, which needs fewer steps than Adam, and Adam for the rest."""

import math

import torch
from torch import Tensor, nn

MATRIX_RATE, VECTOR_RATE, WEIGHT_DECAY, MOMENTUM = 0.012, 0.004, 0.02, 0.92
WARM_UP_STEPS, COOL_DOWN_SHARE = 50, 0.6
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Muon's coefficients (Jordan and others, 2024)


def pace_at(step: int, steps: int) -> float:
    """The share of the learning rates, for a step that is counted from 1."""
    return min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / math.ceil(COOL_DOWN_SHARE * steps))


def _orthogonalised(matrix: Tensor) -> Tensor:
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix


class Optimiser:
    """PyTorch's own Muon takes no convolutions."""

    def __init__(self, network: nn.Module) -> None:
        is_kernel = {one: one.ndim == 4 and "head" not in name for name, one in network.named_parameters()}
        self.kernels = [one for one in is_kernel if is_kernel[one]]
        self.velocities = [torch.zeros_like(kernel) for kernel in self.kernels]
        self.adam = torch.optim.Adam([one for one in is_kernel if not is_kernel[one]], betas=(0.9, 0.99))

    def descend(self, losses: Tensor, pace: float) -> None:
        torch.autograd.backward(losses.sum())
        self.adam.param_groups[0]["lr"], rate = pace * VECTOR_RATE, pace * MATRIX_RATE
        self.adam.step()
        with torch.no_grad():
            for kernel, velocity in zip(self.kernels, self.velocities, strict=True):
                assert kernel.grad is not None
                velocity.mul_(MOMENTUM).add_(kernel.grad)
                step = _orthogonalised((kernel.grad + MOMENTUM * velocity).flatten(1))
                kernel.mul_(1 - rate * WEIGHT_DECAY).sub_(step.view(kernel.shape), alpha=rate)
