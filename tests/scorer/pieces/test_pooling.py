"""What holds of any pool, on positions that need no picture."""

import math
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.board import Board
from calibration.camera import Camera, Lens
from calibration.numerics import turned
from scorer.pieces.pooling.pool import Pool
from scorer.pieces.pooling.view import View
from scorer.position import Piece, Position, Shape
from scorer.scoring.uncertainty import distance_sd

PLACES = np.array([(0.3, 0.1), (-0.2, 0.5), (0.1, -0.8), (-0.9, -0.4)])
PLAIN_PRINT = np.zeros((9, 1440))
views = st.tuples(st.floats(-3, 3), st.floats(-3, 3), st.floats(-1.5, 1.5), st.floats(0.6, 0.9999))


def view(turn, side, height_sds, probability):
    """In a frame of its own, with its pieces moved along its line of sight by a wrong height."""
    toward = turned(np.array([1.0, 0]), side + turn)
    camera = Camera(
        Lens((2000, 2000), 500, (999.5, 999.5)), np.diag([1.0, -1, -1]), np.array([*2 * toward, 4])
    )
    pieces = (
        Piece(
            colour,
            tuple(at + 0.01 * height_sds * toward),
            0.001,
            (tuple(0.01 * toward),),
            probability=probability,
        )
        for colour, at in zip(("red", "blue") * 2, turned(PLACES, turn), strict=True)
    )
    board = Board(camera, (0.5, 1.0), ((220, 220, 220),) * 3)
    return View(Position(board, Shape(0.12, 0.1), ("red", "blue"), tuple(pieces)), PLAIN_PRINT)


def pooled(first, *others):
    return reduce(Pool.with_view, others, Pool.of(first)).position


@given(st.lists(views, min_size=2, max_size=4))
def test_views_in_any_frames_give_each_piece_once_within_its_interval_and_no_surer_than_the_surest(drawn):
    position = pooled(*(view(*one) for one in drawn))
    assert len(position.pieces) == len(PLACES)
    for piece, at in zip(position.pieces, PLACES, strict=True):
        assert abs(piece.distance - math.hypot(*at)) < 2 * distance_sd(piece, position)
        assert piece.probability <= max(one[3] for one in drawn) + 1e-9


@given(views, st.integers(2, 30))
def test_copies_are_no_surer_than_one(drawn, copies):
    one = view(*drawn).position
    many = pooled(*[view(*drawn)] * copies)
    for alone, piece in zip(one.pieces, many.pieces, strict=True):
        assert distance_sd(piece, many) == pytest.approx(distance_sd(alone, one), rel=1e-3)
        assert piece.probability == pytest.approx(alone.probability)


def test_two_sides_solve_for_the_height_that_neither_can_tell():
    position = pooled(view(0, 0, 1.5, 0.999), view(2, 1.6, 1.5, 0.999))
    assert [piece.distance for piece in position.pieces] == pytest.approx(np.hypot(*PLACES.T), abs=0.002)
