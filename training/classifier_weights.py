"""python -m training.classifier_weights FOLDER: fits and prints the weights in `seeing.classify`."""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from calibration.arrays import Floats, Mask
from calibration.numerics import length
from scenes import Scene, random_scene
from scenes.files import write_scene
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.pieces.detect import MOSTLY_COVERED
from scorer.pieces.locate import locate_board
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.candidates import examine
from scorer.pieces.seeing.classify import LOGIT, LOGIT_RANGE, OUTLINED_TWIN, SUSPECTED_TWIN, WEIGHTS
from scorer.pieces.seeing.network import sigmoid
from scorer.pieces.seeing.occlusion import covered_shares
from scorer.pieces.seeing.rectified import clearance
from scorer.pieces.seeing.segmentation import segment


def _nearly_empty(seed: int) -> Scene:
    """One piece on a tidy board, or none on a board of lookalikes."""
    if seed // 2 % 2:
        scene = random_scene(seed, coins=seed % 3 == 0)
        return replace(scene, pieces=scene.pieces[:1])
    return replace(random_scene(seed, clutter="sticker+logo" if seed % 8 < 4 else "cap"), pieces=())


SETS: dict[str, tuple[range, Callable[[int], Scene]]] = {
    "few": (range(70), partial(random_scene, few=True)),
    "coins": (range(200, 300), partial(random_scene, coins=True)),
    "change": (range(800, 920), partial(random_scene, coins="change")),
    "lookalikes": (range(400, 460), partial(random_scene, clutter="cap+cap+cap+sticker+logo")),
    "nearly-empty": (range(500, 800), _nearly_empty),
    "plain": (range(110_000, 110_300), random_scene),
    "clutter": (range(111_000, 111_400), partial(random_scene, clutter=True)),
}
PRIOR_SD = 5.0  # of each weight
MIN_TWIN = 0.3  # only a piece with a twin can be told from print without the network
MISSED_SHARE = 0.002  # of real pieces, that the network passes over because none was drawn like them


def _ends(folder: Path, seeds: range, invent: Callable[[int], Scene]) -> Iterator[dict[str, Any]]:
    path = folder / "truth.jsonl"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(write_scene(folder, seed, invent(seed))) + "\n" for seed in seeds))
    return map(json.loads, path.read_text().splitlines())


def _candidates(folder: Path, end: dict[str, Any]) -> tuple[Floats, Mask]:
    """The features of the candidates on the board, and which are pieces. Every second end has a ruler."""
    sizes = {name: end[name] for name in end if name in ("house_mm", "piece_mm") and end["seed"] % 2}
    picture, config = read_picture(folder / end["image"]), parse_table_config(game=end["game"], **sizes)
    board = locate_board(picture, config)
    if board is None:
        return np.zeros((0, len(WEIGHTS))), np.zeros(0, bool)
    sampler = Sampler(picture, board)
    seen = segment(sampler, config)
    found = examine(sampler, seen, config, (), min_probability=0)
    true = board.camera.to_board(np.reshape([piece["px"] for piece in end["pieces"]], (-1, 2)))
    real = (length(found.solids.centres[:, None] - true) < found.solids.radii[:, None] / 2).any(axis=1)
    # A thing that covers a piece is an obstruction, and no example of one.
    covered = covered_shares(seen.view, seen.maps, board.camera, found.solids) > MOSTLY_COVERED
    telling = (clearance(board.layout, found.solids.centres) > 0) & ~covered
    return found.features[telling], np.asarray(real)[telling]


def fit_weights(features: Floats, real: Mask) -> Floats:
    missed = features[real & (features[:, OUTLINED_TWIN] > MIN_TWIN)]
    missed[:, LOGIT], missed[::2, SUSPECTED_TWIN] = LOGIT_RANGE[0], 0
    rows = np.vstack([np.where(real, 1, -1)[:, None] * features, missed])
    counts = np.r_[np.ones(len(features)), np.full(len(missed), MISSED_SHARE)]

    def cost(weights: Floats) -> float:
        prior = 0.5 * np.square(weights / PRIOR_SD).sum()
        return float(counts @ np.logaddexp(0, -rows @ weights) + prior)

    return np.asarray(minimize(cost, np.zeros(len(WEIGHTS))).x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the rendered ends for the next run")
    folder = parser.parse_args().folder
    found = [
        _candidates(folder / name, end)
        for name, recipe in SETS.items()
        for end in _ends(folder / name, *recipe)
    ]
    features, real = (np.concatenate(part) for part in zip(*found, strict=True))
    weights = fit_weights(features, real)
    print(f"{real.sum()} pieces and {(~real).sum()} other candidates give", weights.round(2).tolist())
    bands = np.array([0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1])
    for name, chosen in (("pieces", real), ("others", ~real)):
        print(
            name,
            "by probability",
            bands.tolist(),
            np.histogram(sigmoid(features[chosen] @ weights), bands)[0],
        )


if __name__ == "__main__":
    main()
