"""The loss and the training loop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scorer.pieces.seeing.network import CENTRE, FLAT, LABELS, OFFSET, RADIUS, Label
from training import batches
from training.examples import UNSEEN, Example
from training.network import Network
from training.optimiser import Optimiser, pace_at

BATCH = 12
LABEL_WEIGHTS = (1.0, 1.5, 2.0, 2.0, 2.0)  # to miss a thing costs more than to ask about nothing


@dataclass(frozen=True)
class Stage:
    steps: int
    pace: float  # the share of the learning rates that it rises to
    losses: Callable[[Tensor, Tensor], Tensor]  # from the outputs and the targets
    framing: batches.Framing = batches.WIDE


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def label_losses(outputs: Tensor, targets: Tensor) -> Tensor:
    """Of each crop's labels alone."""
    labels = targets[:, batches.LABEL_TARGET].long()
    each = functional.cross_entropy(outputs, labels, ignore_index=UNSEEN, reduction="none")
    return 10 * _mean(each, targets[:, batches.LABEL_WEIGHT] * (labels != UNSEEN))[None]


def piece_losses(outputs: Tensor, targets: Tensor, flat_weight: float) -> Tensor:
    """Of each crop's centres, offsets, radii, kinds of piece (by `flat_weight`) and labels."""
    centres, near = targets[:, batches.CENTRE_TARGET], targets[:, batches.SHAPE_WEIGHT]
    centre = functional.binary_cross_entropy_with_logits(outputs[:, CENTRE], centres, reduction="none")
    offset = (outputs[:, OFFSET] - targets[:, batches.OFFSET_TARGET]).abs().sum(dim=1)
    radius = (outputs[:, RADIUS] - targets[:, batches.RADIUS_TARGET]).abs()
    flat = functional.binary_cross_entropy_with_logits(
        outputs[:, FLAT], targets[:, batches.FLAT_TARGET], reduction="none"
    )
    label = functional.cross_entropy(
        outputs[:, LABELS],
        targets[:, batches.LABEL_TARGET].long(),
        torch.tensor(LABEL_WEIGHTS),
        ignore_index=UNSEEN,
    )
    parts = (
        70 * _mean(centre, targets[:, batches.CENTRE_WEIGHT]),
        _mean(offset, near),
        4 * _mean(radius, near),
        flat_weight * _mean(flat, near),
        5 * label,
    )
    return torch.stack(parts)


def new_network(seed: int) -> Network:
    torch.manual_seed(seed)
    network = Network()
    with torch.no_grad():  # most places are bare
        network.head.bias[CENTRE], network.head.bias[LABELS.start + Label.BARE] = -4.0, 2.0
    return network


def fit(network: Network, examples: Sequence[Example], stage: Stage, seed: int) -> Iterator[Tensor]:
    """Trains in place, and yields the losses of each step."""
    rng = np.random.default_rng(seed)
    network.to(memory_format=torch.channels_last)
    optimiser = Optimiser(network)
    for step in range(1, stage.steps + 1):
        chosen = [examples[index] for index in rng.integers(len(examples), size=BATCH)]
        inputs, targets = map(torch.from_numpy, batches.batch(chosen, stage.framing, rng))
        network.train().zero_grad()
        parts = stage.losses(network(inputs.contiguous(memory_format=torch.channels_last)), targets)
        optimiser.descend(parts, stage.pace * pace_at(step, stage.steps))
        yield parts.detach()
