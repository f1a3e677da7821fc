"""From a finger's tap on a picture to a measured piece."""

import math
from dataclasses import replace

from calibration.arrays import Point
from scorer.calling.uncertainty import place_sd
from scorer.pictures.overlay import circle, rim_height
from scorer.pictures.picture import Picture
from scorer.position import Piece, Position
from scorer.rules.allowed import Invalid
from scorer.rules.ruleset import Colour
from scorer.seeing.look import measure_at
from scorer.setup import Setup

# All in piece radii.
SEED_RING = 0.5  # a fit reaches a third of a radius, so seven starts cover most of a piece
TAP_SD = 0.35  # a finger's own error
FOUND_SD = 0.04  # a fit that is vaguer than this has not found an outline
SAME_PIECE = 1.0
FARTHEST_TAP = 30.0  # house radii; beyond this lies the horizon of a tilted picture


def tapped_piece(picture: Picture, setup: Setup, others: Position, colour: Colour, px: Point) -> Piece:
    """The piece whose outline lies around the tap or, if none shows, one just there and only that sure."""
    radius = others.shape.radius
    x, y = others.board.camera.to_board(px, rim_height(others.shape)).tolist()
    if not math.hypot(x, y) < FARTHEST_TAP:
        raise Invalid("That place is not on the board.")
    shape = others.shape if others.pieces else None  # with no piece seen, its size was a guess
    seeds = [(x, y), *map(tuple, circle((x, y), SEED_RING * radius, 6)[:-1].tolist())]
    fits = (measure_at(picture, setup, others.board, [(colour, seed)], shape) for seed in seeds)
    found = [
        # Its errors were not fitted with the other pieces', so none of them may cancel.
        replace(piece, sd=place_sd(piece, fit), shared=())
        for fit in fits
        for piece in fit.pieces
        if piece.sd < FOUND_SD * radius
        and math.dist(piece.at, (x, y)) < radius
        and all(math.dist(piece.at, other.at) > SAME_PIECE * radius for other in others.pieces)
    ]
    return min(found, key=lambda piece: piece.sd, default=Piece(colour, (x, y), TAP_SD * radius))
