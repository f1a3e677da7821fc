"""Standard deviations of distances and of the gaps between them, in house radii."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from calibration.arrays import Floats
from scorer.pieces import fitted
from scorer.position import Piece, Position
from scorer.result import THRESHOLD

INTERVAL_SDS = 1.96  # half of a 95% interval
# Errors have heavier tails than a Gaussian's: they follow Student's t, scaled to have the same interval.
DEGREES = fitted.weights("tails")["degrees"]


def t_scale(degrees: float) -> float:
    """At which a t distribution has the 95% interval of a unit Gaussian."""
    return INTERVAL_SDS / float(stdtrit(degrees, 0.975))


_SCALE = t_scale(DEGREES)
CERTAIN_SDS = float(stdtrit(DEGREES, THRESHOLD)) * _SCALE


def tail(sds: float) -> float:
    """The probability of an error this large, in one direction."""
    return float(stdtr(DEGREES, -abs(sds) / _SCALE))


def _shared_outward(piece: Piece) -> Floats:
    """How much the piece's distance grows with each shared error."""
    moves = np.array(piece.shared, dtype=float).reshape(-1, 2)
    outward: Floats = moves @ piece.at / max(piece.distance, 1e-12)
    return outward


def _own_variance(piece: Piece, position: Position) -> float:
    # The rings tell how flat the board is only as far as they reach.
    warp_sd = position.board.warp_sd * max(1.0, piece.distance)
    return piece.sd**2 + fitted.weights("variances")["warp"] * warp_sd**2


def place_sd(piece: Piece, position: Position) -> float:
    """Of the piece's place, in no particular direction."""
    return math.sqrt(_own_variance(piece, position) + float(np.square(piece.shared).sum()) / 2)


def distance_sd(piece: Piece, position: Position) -> float:
    sd = math.sqrt(_own_variance(piece, position) + float(np.square(_shared_outward(piece)).sum()))
    # On the button, an error in any direction is an error in distance.
    return max(sd, place_sd(piece, position)) if piece.distance < 3 * sd else sd


def gap_sd(a: Piece, b: Piece, position: Position) -> float:
    """Of the difference of two distances. A shared error cancels for neighbours and doubles for opposites."""
    if len(a.shared) != len(b.shared):
        return math.hypot(distance_sd(a, position), distance_sd(b, position))
    shared = float(np.square(_shared_outward(a) - _shared_outward(b)).sum())
    return math.sqrt(_own_variance(a, position) + _own_variance(b, position) + shared)
