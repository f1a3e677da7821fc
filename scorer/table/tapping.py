"""From a finger's tap on a picture to a measured piece."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from calibration.arrays import Point
from scorer.calling.uncertainty import place_sd
from scorer.pictures.overlay import circle, rim_height
from scorer.pictures.picture import Picture
from scorer.position import Piece, Position
from scorer.rules.allowed import Invalid
from scorer.rules.ruleset import Colour
from scorer.seeing import solid
from scorer.seeing.look import measure_at
from scorer.setup import Setup

# All in piece radii.
SEED_RINGS = ((0.35, 6), (0.7, 11))  # a fit reaches a third of a radius, so these cover a piece
TAP_SD = 0.35  # a finger's own error
ACROSS = np.linspace(-0.12, 0.12, 9)  # where colours are read, from inside an outline to outside
SAME_PIECE, SAME_FIT = 1.0, 0.04

ALONG = 6  # readings averaged along the outline, against noise and weave
LEAST_CONTRAST = 0.16  # in log colour; more than noise and a shadow's edge give
BLACK_LEVEL = 20  # of 255; keeps noise in a dark channel from passing for contrast
FARTHEST_TAP = 30.0  # house radii; beyond this lies the horizon of a tilted picture


def tapped_piece(picture: Picture, setup: Setup, others: Position, colour: Colour, px: Point) -> Piece:
    """The piece whose outline lies around the tap or, if none shows, one just there and only that sure."""
    radius = others.shape.radius
    x, y = others.board.camera.to_board(px, rim_height(others.shape)).tolist()
    if not math.hypot(x, y) < FARTHEST_TAP:
        raise Invalid("That place is not on the board.")
    shape = others.shape
    if not others.pieces:  # its size was a guess
        shape = measure_at(picture, setup, others.board, [(colour, (x, y))], None).shape
        radius = shape.radius
    rings = (circle((x, y), reach * radius, count)[:-1].tolist() for reach, count in SEED_RINGS)
    seeds = [(x, y), *((seed_x, seed_y) for ring in rings for seed_x, seed_y in ring)]

    def fitted(starts: Iterable[Point]) -> list[Position]:
        return [
            fit
            for fit in (measure_at(picture, setup, others.board, [(colour, at)], shape) for at in starts)
            if math.dist(fit.pieces[0].at, (x, y)) < radius
            and all(math.dist(fit.pieces[0].at, other.at) > SAME_PIECE * radius for other in others.pieces)
            and _contrast(picture, fit) > LEAST_CONTRAST
        ]

    fits = fitted(fit.pieces[0].at for fit in fitted(seeds))

    def agreeing(fit: Position) -> int:
        return sum(math.dist(fit.pieces[0].at, other.pieces[0].at) < SAME_FIT * radius for other in fits)

    # One start can catch on a handle or a shadow; the true outline draws in several.
    best = max(fits, key=lambda fit: (agreeing(fit), -fit.pieces[0].sd), default=None)
    if best is None or agreeing(best) < 2:
        return Piece(colour, (x, y), TAP_SD * radius)
    # Its errors were not fitted with the other pieces', so none of them may cancel.
    return replace(best.pieces[0], sd=place_sd(best.pieces[0], best), shared=())


def _contrast(picture: Picture, fit: Position) -> float:
    """The change of colour that two thirds of the outline show. A fit settles on bare board too."""
    camera, normals = fit.board.camera, solid.directions(32 * ALONG)
    outline = solid.outline(camera, np.array([fit.pieces[0].at]), fit.shape, normals)[0]
    pixels = camera.to_image(outline + ACROSS[:, None, None] * fit.shape.radius * normals).round().astype(int)
    u, v = np.moveaxis(pixels.clip(0, np.subtract(picture.bgr.shape[1::-1], 1)), -1, 0)
    # The whole range, since a coin on its own colour shows only the thin line of its rim.
    colours = picture.bgr[v, u].reshape(len(ACROSS), -1, ALONG, 3).mean(axis=2)
    change = np.ptp(np.log(colours + BLACK_LEVEL), axis=0).max(axis=-1)
    return float(np.quantile(change, 1 / 3))
