"""The whole way from a picture to a call."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Image, Point
from calibration.board import Board
from calibration.numerics import length
from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.detect import detect_pieces
from scorer.pieces.locate import locate_board
from scorer.position import Position
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision
from scorer.scoring.ranking import Ranking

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


def _may_hold_pieces(position: Position, others_px: Sequence[Point], config: TableConfig) -> bool:
    """Whether a piece in play is nearer to this house than to the others, or could be hidden in it."""
    buttons = position.board.camera.to_board(others_px)
    pieces = (position.pieces[index] for index in Ranking.of(position, config).in_play())
    return any(one.distance < length(buttons - one.at).min() for one in pieces) or any(
        obstruction.nearest < 1 for obstruction in position.obstructions
    )


def _in_the_house_in_use(picture: Picture, first: Position, config: TableConfig) -> Position:
    """Of several houses, the one that holds pieces. If more do, the first, which names the others."""
    buttons_px, in_use = [first.board.camera.button_px, *first.board.other_houses_px], []
    for button_px in first.board.other_houses_px:
        board = locate_board(picture, config, near_px=button_px)
        position = detect_pieces(picture, config, board=board) if board else None
        if position is None:
            return first
        others_px = [other for other in buttons_px if other != button_px]
        in_use += [position] * _may_hold_pieces(position, others_px, config)
    if not in_use:
        return replace(first, board=replace(first.board, other_houses_px=()))
    return first if len(in_use) > 1 or _may_hold_pieces(first, buttons_px[1:], config) else in_use[0]


def score_picture(
    picture: Picture, config: TableConfig, *, board: Board | None = None, trace: Trace | None = None
) -> Decision:
    """Find the board unless it is given, find and measure the pieces, and make the call."""
    if fault := _unusable(picture.bgr, config):
        return fault
    position = detect_pieces(picture, config, board=board, trace=trace)
    if position is None:
        return Decision("no_house", "no_house", "No curling house was found, so take the rings again, whole.")
    return score_position(_in_the_house_in_use(picture, position, config), config)
