"""python -m training.network_weights FOLDER: renders scenes into FOLDER, trains, and writes the weights."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import cv2
import torch

from training.examples import FIRST_CAMOUFLAGE, FIRST_LOOKALIKE, Example, cached_example
from training.fit import Stage, fit, new_network
from training.network import Network, export

WEIGHTS = Path(__file__).parents[1] / "scorer" / "pieces" / "network.onnx"
SEEDS = (
    range(2000),
    range(FIRST_LOOKALIKE, FIRST_LOOKALIKE + 320),
    range(FIRST_CAMOUFLAGE, FIRST_CAMOUFLAGE + 1100),
)
# Each stage, with how often it repeats the plain scenes, the lookalikes and the camouflaged pieces.
STAGES = (
    (Stage(8000, pace=1.0, flat_weight=0.2), (1, 0, 0)),
    (Stage(2200, pace=0.3, flat_weight=1.0), (1, 3, 0)),
    (Stage(10000, pace=0.5, flat_weight=0.7), (1, 2, 2)),
)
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
    parser.add_argument("folder", type=Path, help="keeps the rendered scenes, 1 MB each, for the next run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.set_num_threads(1)  # sums in another order would give other weights
    cv2.setNumThreads(1)
    options.folder.mkdir(parents=True, exist_ok=True)
    sets = [[cached_example(options.folder, seed) for seed in seeds] for seeds in SEEDS]
    network = new_network(options.seed)
    for number, (stage, repeats) in enumerate(STAGES):
        examples = [one for each, times in zip(sets, repeats, strict=True) for one in each * times]
        train(network, examples, stage, options.seed + number)
    export(network, options.output)


if __name__ == "__main__":
    main()
