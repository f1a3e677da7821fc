"""python -m training.network_weights NETWORK FOLDER: renders scenes, trains, and writes the weights."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from scorer.pieces.seeing.network import INPUTS
from training.batches import FINE, WIDE, batch
from training.examples import (
    FIRST_CAMOUFLAGE,
    FIRST_CLUTTERED,
    FIRST_FINE_VIEW,
    FIRST_LOOKALIKE,
    Example,
    cached_example,
)
from training.fit import Stage, fit, label_losses, new_network, piece_losses
from training.loop import export
from training.network import Network, labelling_part

FOLDER = Path(__file__).parents[1] / "scorer" / "pieces" / "seeing"
WEIGHTS = {"pieces": FOLDER / "network.onnx", "fine_view": FOLDER / "fine_view.onnx"}
SEEDS = (
    range(2000),
    range(FIRST_LOOKALIKE, FIRST_LOOKALIKE + 320),
    range(FIRST_CAMOUFLAGE, FIRST_CAMOUFLAGE + 1100),
    range(FIRST_CLUTTERED, FIRST_CLUTTERED + 3000),
    range(FIRST_FINE_VIEW, FIRST_FINE_VIEW + 4000),
)
# Each stage, with how often it repeats the plain, lookalike, camouflage, cluttered and fine-view scenes.
STAGES = {
    "pieces": (
        (Stage(8000, 1.0, partial(piece_losses, flat_weight=0.2)), (1, 0, 0, 0, 0)),
        (Stage(2200, 0.3, partial(piece_losses, flat_weight=1.0)), (1, 3, 0, 0, 0)),
        (Stage(10000, 0.5, partial(piece_losses, flat_weight=0.7)), (1, 2, 2, 0, 0)),
    ),
    "fine_view": (
        (Stage(20000, 0.5, label_losses), (1, 1, 1, 2, 0)),
        (Stage(14000, 0.3, label_losses, FINE), (1, 1, 1, 1, 3)),
    ),
}
TYPICAL_CROPS = 120
REPORT_EVERY = 200


def train(network: Network, examples: Sequence[Example], stage: Stage, seed: int) -> None:
    recent = []
    for step, losses in enumerate(fit(network, examples, stage, seed), 1):
        recent.append(losses)
        if step % REPORT_EVERY == 0:
            print(step, *(f"{loss:.3f}" for loss in torch.stack(recent).mean(dim=0)), flush=True)
            recent = []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=WEIGHTS, help="fine_view starts from the weights of pieces")
    parser.add_argument("folder", type=Path, help="keeps the rendered scenes, 1 MB each, for the next run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)  # sums in another order would give other weights
    cv2.setNumThreads(1)
    options.folder.mkdir(parents=True, exist_ok=True)
    used = np.any([repeats for _, repeats in STAGES[options.network]], axis=0)
    sets = [
        [cached_example(options.folder, seed) for seed in seeds] if is_used else []
        for seeds, is_used in zip(SEEDS, used, strict=True)
    ]
    if options.network == "pieces":
        network = new_network(options.seed)
    else:
        typical = batch(sets[-2][:TYPICAL_CROPS], WIDE, np.random.default_rng(options.seed))[0]
        network = labelling_part(WEIGHTS["pieces"], torch.from_numpy(typical))
    for number, (stage, repeats) in enumerate(STAGES[options.network]):
        examples = [one for each, times in zip(sets, repeats, strict=True) for one in each * times]
        train(network, examples, stage, options.seed + number)
    export(
        network,
        np.zeros((INPUTS, 64, 64), np.float32),
        options.output or WEIGHTS[options.network],
        any_size=True,
    )


if __name__ == "__main__":
    main()
