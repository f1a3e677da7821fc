"""The whole way from a picture to a call."""

import numpy as np

from calibration.arrays import Image
from calibration.board import Board
from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.detect import detect_pieces
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision

SMALLEST_SIDE_PX = 48  # a house of fewer pixels has no rings to speak of
DARKEST_WHITE = 14  # of 255; a dim room's paper is several times brighter
GREY_SPREAD = 4  # of 255 between a pixel's channels: what JPEG adds to a grey picture


def _unusable(bgr: Image, config: TableConfig) -> Decision | None:
    """What is wrong with a picture in which nothing could be seen, whatever it showed."""
    if min(bgr.shape[:2]) < SMALLEST_SIDE_PX:
        return Decision(
            "error", "too_small", "The picture is too small to show a house, so use the original."
        )
    stride = max(1, min(bgr.shape[:2]) // 120)
    blue, green, red = bgr[::stride, ::stride].reshape(-1, 3).T
    brightest = np.maximum(np.maximum(blue, green), red)
    if np.percentile(brightest, 99.5) < DARKEST_WHITE:
        return Decision("no_house", "too_dark", "The picture is black, so uncover the lens or add light.")
    grey = np.percentile(brightest - np.minimum(np.minimum(blue, green), red), 99.9) <= GREY_SPREAD
    if grey and not (config.teams and set(config.teams) <= {"black", "white", "silver"}):
        return Decision(
            "error", "no_colour", "The picture has no colour to tell the teams by, so take it in colour."
        )
    return None


def score_picture(
    picture: Picture, config: TableConfig, *, board: Board | None = None, trace: Trace | None = None
) -> Decision:
    """Find the board unless it is given, find and measure the pieces, and make the call."""
    if fault := _unusable(picture.bgr, config):
        return fault
    position = detect_pieces(picture, config, board=board, trace=trace)
    if position is None:
        return Decision(
            "no_house", "no_house", "No curling house was found, so take the rings from above, whole."
        )
    return score_position(position, config)
