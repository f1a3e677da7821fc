"""Coins or stones? A logistic regression on how flat the pieces look, and on the board's marks."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.measuring.priors import given_height_over_radius
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.network import sigmoid
from scorer.pieces.seeing.proposals import place_prior, propose
from scorer.pieces.seeing.rectified import widest_clearance
from scorer.pieces.seeing.segmentation import segment
from scorer.pieces.silhouette import FLAT_BELOW
from scorer.rules.ruleset import TABLE

WEIGHTS_FILE = "game.json"  # `python -m training.game_weights` writes it


def picture_features(picture: Picture, as_board: Board, as_sheet: Board) -> dict[str, float]:
    """From the same house, read with a coin board's edges and with a sheet's lines."""
    seen = segment(Sampler(picture, as_sheet), TableConfig.for_game(TABLE))
    found, sheet = propose(seen.view, seen.maps), as_sheet.layout
    votes = found.probability**4 * place_prior(found.points) * (widest_clearance(sheet, found.points) > 0)
    flat = found.flat.clip(1e-4, 1 - 1e-4)
    return {
        "constant": 1.0,
        # The pieces of a set share their errors, so each further one adds less.
        "flatness": float(votes @ np.log(flat / (1 - flat)) / np.sqrt(votes.sum() + 1)),
        "back_line": sheet.back.probability if sheet.back else 0.0,
        "hog_line": sheet.hog.probability if sheet.hog else 0.0,
        "corner_areas": float(bool(as_board.layout.corners)),
    }


def ruler_features(config: TableConfig) -> dict[str, float]:
    ratio = given_height_over_radius(config)
    return {"measured_tall": 0.0 if ratio is None else float(np.sign(ratio - FLAT_BELOW))}


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes()))


def stones_probability(picture: Picture, config: TableConfig, as_board: Board, as_sheet: Board) -> float:
    features = picture_features(picture, as_board, as_sheet) | ruler_features(config)
    return float(sigmoid(np.array(sum(_weights()[name] * value for name, value in features.items()))))
