"""Teaches the network of `scorer.pieces.seeing.network`."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from scorer.pieces.seeing.network import CENTRE, FLAT, HIDDEN, LABELS, OFFSET, RADIUS
from training import batches
from training.cache import NETWORK
from training.examples import examples
from training.loop import Task
from training.network import Network


def losses(outputs: Tensor, targets: Tensor) -> Tensor:
    """No class is weighted above another, so that the outputs are probabilities."""

    def mean(values: Tensor, weight: int) -> Tensor:
        return (values * targets[:, weight]).sum() / (targets[:, weight].sum() + 1)

    def surprise(output: int, target: int, weight: int) -> Tensor:
        each = binary_cross_entropy_with_logits(outputs[:, output], targets[:, target], reduction="none")
        return mean(each, weight)

    offset = (outputs[:, OFFSET] - targets[:, batches.OFFSET_TARGET]).abs().sum(dim=1)
    radius = (outputs[:, RADIUS] - targets[:, batches.RADIUS_TARGET]).abs()
    label = cross_entropy(outputs[:, LABELS], targets[:, batches.LABEL_TARGET].long(), reduction="none")
    parts = (
        120 * surprise(CENTRE, batches.CENTRE_TARGET, batches.CENTRE_WEIGHT),
        45 * surprise(HIDDEN, batches.HIDDEN_TARGET, batches.HIDDEN_WEIGHT),
        mean(offset, batches.SHAPE_WEIGHT),
        4 * mean(radius, batches.SHAPE_WEIGHT),
        2 * surprise(FLAT, batches.FLAT_TARGET, batches.SHAPE_WEIGHT),
        8 * mean(label, batches.LABEL_WEIGHT),
    )
    return torch.stack(parts)


TASK = Task(
    NETWORK,
    examples,
    range(10_000),
    range(100_000, 100_200),
    batches.crop,
    Network,
    losses,
    steps=42_000,
    batch=9,
    rounds=2,
    bfloat16=True,
    any_size=True,
)
