"""Coins or stones? A logistic regression on how flat the pieces look, and on the board's marks."""

import numpy as np

from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces import fitted
from scorer.pieces.fitted import Features
from scorer.pieces.measuring.priors import given_height_over_radius
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.proposals import propose
from scorer.pieces.seeing.rectified import widest_clearance
from scorer.pieces.seeing.segmentation import segment
from scorer.pieces.silhouette import FLAT_BELOW
from scorer.rules.ruleset import TABLE


def game_features(picture: Picture, config: TableConfig, as_board: Board, as_sheet: Board) -> Features:
    """From the same house, read with a coin board's edges and with a sheet's lines."""
    seen = segment(Sampler(picture, as_sheet), TableConfig.for_game(TABLE))
    found, sheet = propose(seen.view, seen.maps), as_sheet.layout
    votes, ratio = found.votes * (widest_clearance(sheet, found.points) > 0), given_height_over_radius(config)
    return {
        # The pieces of a set share their errors, so each further one adds less.
        "flatness": float(votes @ found.flat / np.sqrt(votes.sum() + 1)),
        "back_line": sheet.back.probability if sheet.back else 0.0,
        "hog_line": sheet.hog.probability if sheet.hog else 0.0,
        "corner_areas": float(bool(as_board.layout.corners)),
        "measured_tall": 0.0 if ratio is None else float(np.sign(ratio - FLAT_BELOW)),
    }


def stones_probability(picture: Picture, config: TableConfig, as_board: Board, as_sheet: Board) -> float:
    return float(fitted.probability("game", game_features(picture, config, as_board, as_sheet)))
