"""python -m training.game_weights FOLDER: fits, checks and writes the weights of `scorer.pieces.game`."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from calibration.arrays import Floats
from scenes import Scene, random_scene, save, training_scene
from scenes.boards import training_board
from scenes.files import seed_range
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.pieces import game
from scorer.pieces.locate import locate_board
from scorer.pieces.seeing.network import sigmoid
from scorer.scoring.pipeline import SURE_OF_GAME

PRIOR_SD = 3.0  # of each weight
CROSSED = 40  # one end in so many is played on the other game's board, so that no mark alone is proof

Example = tuple[dict[str, float], bool]  # the features, and whether the pieces are stones


def any_end(seed: int) -> Scene:
    """Half are ends as players would photograph them. The rest have odder pieces, or odder boards."""
    rng = np.random.default_rng([seed, 300])
    if seed % CROSSED == 0:
        on_sheet = rng.random() < 0.5
        return random_scene(seed, game="table" if on_sheet else "coin", kind="coin" if on_sheet else "dome")
    if seed % 4 == 2:
        scene = training_scene(seed)
        return replace(scene, pieces=scene.pieces[: rng.geometric(0.2)])
    if seed % 4 == 3:
        return training_board(seed)
    low, style, hard, clutter, coins, few = (rng.random(6) < (0.25, 0.3, 0.2, 0.3, 0.15, 0.3)).tolist()
    return random_scene(
        seed, view="low" if low else None, style=style, hard=hard, clutter=clutter, coins=coins, few=few
    )


def examples(folder: Path, seeds: range, *, with_ruler: bool) -> Iterator[Example]:
    """Of the ends whose house is found. `with_ruler` gives every third one its pieces' sizes."""
    for seed in seeds:
        scene, path = any_end(seed), folder / f"{seed:06}.jpg"
        picture, config = read_picture(path if path.exists() else save(scene, path)), parse_table_config()
        as_board, as_sheet = (locate_board(picture, one) for one in config.either)
        if as_board and as_sheet and scene.pieces:
            shape = scene.pieces[0].shape
            if with_ruler and seed % 3 == 0:
                config = replace(config, piece_mm=shape.diameter_mm, piece_height_mm=shape.height_mm)
            features = game.picture_features(picture, as_board, as_sheet) | game.ruler_features(config)
            yield features, shape.kind != "coin"


def _signed(found: list[Example]) -> Floats:
    """Rows whose product with the weights is the log odds of the true game."""
    return np.array([np.multiply([*features.values()], 1 if stones else -1) for features, stones in found])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.game_weights", description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the pictures; empty it when the generator changes")
    parser.add_argument("--seeds", type=seed_range, default=range(1200), metavar="A:B", help="to fit on")
    parser.add_argument("--check", type=seed_range, default=range(200_000, 200_250), metavar="A:B")
    parser.add_argument("--output", type=Path, default=Path(game.__file__).with_name(game.WEIGHTS_FILE))
    options = parser.parse_args(arguments)
    options.folder.mkdir(parents=True, exist_ok=True)
    found = list(examples(options.folder, options.seeds, with_ruler=True))
    rows = _signed(found)

    def cost(weights: Floats) -> float:
        return float(np.logaddexp(0, -rows @ weights).sum() + 0.5 * np.square(weights / PRIOR_SD).sum())

    weights = minimize(cost, np.zeros(rows.shape[1])).x.round(2)
    options.output.write_text(
        json.dumps(dict(zip(found[0][0], weights.tolist(), strict=True)), indent=2) + "\n"
    )
    true = sigmoid(_signed(list(examples(options.folder, options.check, with_ruler=False))) @ weights)
    bands = [0.5, 0.9, 0.99, SURE_OF_GAME, 1]
    print("the likelier game's probability, from", bands[:-1])
    print("right", np.histogram(true, bands)[0], "wrong", np.histogram(1 - true, bands)[0])


if __name__ == "__main__":
    main()
