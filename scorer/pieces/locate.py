"""The board in a picture, for a table's rules and lens."""

import math
from collections.abc import Callable

from calibration.arrays import Point
from calibration.board import Board
from calibration.camera import Lens
from calibration.lens.scaling import lens_for
from calibration.locate import board_from_taps, find_board
from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.rules.allowed import Invalid

MIN_HOUSE_PX = 16  # radius; two taps nearer than this are one place tapped twice

Locate = Callable[[Picture, TableConfig], Board | None]


def locate_board(
    picture: Picture, config: TableConfig, near_px: Point | None = None, trace: Trace | None = None
) -> Board | None:
    """The main house or, of several, the one whose centre is nearest to `near_px`."""
    lens, on_sheet = _lens(picture, config), config.rules.on_sheet
    return find_board(
        picture.bgr, on_sheet=on_sheet, lens=lens, focal_px=picture.focal_px, near_px=near_px, trace=trace
    )


def board_at_taps(picture: Picture, config: TableConfig, centre_px: Point, ring_px: Point) -> Board:
    """The house that a player points out. Raises `Invalid`."""
    if math.dist(centre_px, ring_px) < MIN_HOUSE_PX:
        raise Invalid("Tap the centre of the house, and then the outside of its outer ring.")
    lens, on_sheet = _lens(picture, config), config.rules.on_sheet
    return board_from_taps(
        picture.bgr, centre_px, ring_px, on_sheet=on_sheet, lens=lens, focal_px=picture.focal_px
    )


def _lens(picture: Picture, config: TableConfig) -> Lens | None:
    return lens_for(config.lens, picture.size_px, picture.orientation)
