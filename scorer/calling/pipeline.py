"""The whole way from a picture to a call."""

import numpy as np

from calibration.arrays import Image
from calibration.board import Board
from calibration.trace import Trace
from scorer.calling.call import Call
from scorer.calling.judge import judge
from scorer.pictures.picture import Picture
from scorer.seeing.look import look
from scorer.setup import Setup

SMALLEST_SIDE_PX = 48  # a house of fewer pixels has no rings to speak of
DARKEST_WHITE = 14  # of 255; a dim room's paper is several times brighter
GREY_SPREAD = 4  # of 255 between a pixel's channels: what JPEG adds to a grey picture


def _unusable(bgr: Image, setup: Setup) -> Call | None:
    """What is wrong with a picture in which nothing could be seen, whatever it showed."""
    if min(bgr.shape[:2]) < SMALLEST_SIDE_PX:
        return Call("error", "too_small", "The picture is too small to show a house, so use the original.")
    stride = max(1, min(bgr.shape[:2]) // 120)
    blue, green, red = bgr[::stride, ::stride].reshape(-1, 3).T
    brightest = np.maximum(np.maximum(blue, green), red)
    if np.percentile(brightest, 99.5) < DARKEST_WHITE:
        return Call("no_house", "too_dark", "The picture is black, so uncover the lens or add light.")
    grey = np.percentile(brightest - np.minimum(np.minimum(blue, green), red), 99.9) <= GREY_SPREAD
    if grey and not (setup.teams and set(setup.teams) <= {"black", "white", "silver"}):
        return Call(
            "error", "no_colour", "The picture has no colour to tell the teams by, so take it in colour."
        )
    return None


def call_picture(
    picture: Picture, setup: Setup, *, board: Board | None = None, trace: Trace | None = None
) -> Call:
    """Find the board unless it is given, find and measure the pieces, and make the call."""
    if fault := _unusable(picture.bgr, setup):
        return fault
    position = look(picture, setup, board=board, trace=trace)
    if position is None:
        return Call(
            "no_house", "no_house", "No curling house was found, so take the rings from above, whole."
        )
    return judge(position, setup)
