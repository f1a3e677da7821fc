"""The annotated picture marks the right things, whatever the call."""

import io
import re
from typing import get_args

import cv2
import numpy as np
import pytest
from PIL import Image

from calibration.board import Board
from calibration.camera import Camera, Lens
from scorer import phrases
from scorer.calling.call import Call
from scorer.calling.judge import judge
from scorer.describing import describe_table
from scorer.pictures.annotate import PANEL, annotate
from scorer.pictures.canvas import AMBER, GREEN, TEAM_INK
from scorer.position import Obstruction, Piece, Position, Shape
from scorer.report import report
from scorer.rules.ruleset import Colour

BOARD = Board(
    Camera(Lens((800, 800), 1000, (399.5, 399.5)), np.diag([1.0, -1, -1]), np.array([0, 0, 5.0])),
    ring_radii=(0.5, 1.0),
    band_bgr=((90, 90, 90),) * 3,
)
RADIUS = 0.12
STAND_INS = [(255, 0, 255), (0, 255, 255), (90, 0, 120)]  # colours that no mark has


def called(places, game="table", **more):
    setup = describe_table(game=game, teams="red,blue", house_mm=200)
    pieces = tuple(Piece(colour, (x, y), 0.001) for colour, x, y in places)
    position = Position(BOARD, Shape(RADIUS, 0.02), setup.teams, pieces, may_lie_out_of_view=False, **more)
    return judge(position, setup), setup


def annotated(call, setup, size=(800, 800)):
    photo = np.full((*size, 3), 90, np.uint8)
    for piece, colour in zip(call.pieces, STAND_INS, strict=False):
        centre = BOARD.camera.to_image(piece.piece.at).round().astype(int).tolist()
        cv2.circle(photo, centre, round(200 * RADIUS), colour[::-1], -1)
    whole = np.asarray(Image.open(io.BytesIO(annotate(photo, call, setup))), dtype=int)
    panel = round(PANEL * whole.shape[0] / 1000)
    return whole[:, :-panel], whole[:, -panel:]


def where(picture, colour):
    return np.argwhere(np.abs(picture - colour).max(axis=2) < 30)


def ringed_in(picture, stand_in, ink):
    """Whether the ink runs all the way round the piece."""
    body = where(picture, stand_in)
    centre, radius = np.median(body, axis=0), np.sqrt(len(body) / np.pi)
    offsets = where(picture, ink) - centre
    near = offsets[np.abs(np.hypot(*offsets.T) / radius - 1.08) < 0.12]
    return len(np.unique(np.arctan2(*near.T) // (np.pi / 8))) >= 16


def test_counting_pieces_are_ringed_in_green_and_the_piece_to_beat_in_amber():
    picture, panel = annotated(*called([("red", 0.3, 0.1), ("blue", -0.5, 0.2), ("red", 0.1, -0.9)]))
    assert [ringed_in(picture, stand_in, GREEN) for stand_in in STAND_INS] == [True, False, False]
    assert [ringed_in(picture, stand_in, AMBER) for stand_in in STAND_INS] == [False, True, False]
    assert panel[10, 10] == pytest.approx(TEAM_INK["red"], abs=8)


def test_a_rival_that_misses_the_house_gets_no_circle():
    picture, _ = annotated(*called([("red", 0.3, 0.1), ("blue", 0, -1.4)]))
    assert len(where(picture, AMBER)) == 0


def test_the_close_up_puts_the_closer_piece_ahead_by_the_gap():
    _, panel = annotated(*called([("red", 0.5, 0), ("blue", 0, -0.53)]))
    first, second = (where(panel, stand_in)[:, 1] for stand_in in STAND_INS[:2])
    assert (second.mean() - first.mean()) / np.ptp(first) == pytest.approx(0.03 / (2 * RADIUS), abs=0.02)


def test_an_unsure_call_never_wears_a_teams_colour():
    call, setup = called([("red", 0.5, 0), ("blue", 0, 0.5001)])
    assert call.status == "too_close"
    assert annotated(call, setup)[1][10, 10] == pytest.approx(AMBER, abs=8)


CROWD = [(("red", "blue")[n % 2], 0.26 * (n % 5) - 0.5, 0.26 * (n // 5) - 0.45) for n in range(25)]


@pytest.mark.parametrize(
    ("places", "more"),
    [
        ([], {}),
        ([("red", 0, 0), ("blue", 0, 0)], {}),
        ([("red", 1.119, 0)], {}),
        ([("red", 40, 0), ("blue", 0, 900)], {"game": "coin"}),
        (CROWD, {"obstructions": (Obstruction("hand", 0, ((0, 0), (90, 0), (0, 90))),)}),
    ],
    ids=["empty", "on the button", "biter", "far away", "crowd"],
)
def test_any_position_can_be_drawn(places, more):
    picture, panel = annotated(*called(places, **more))
    assert picture.std() > 5
    assert (panel.min(axis=2) > 200).any()


@pytest.mark.parametrize("size", [(1, 1), (10, 32_000)])
def test_so_can_a_picture_of_any_shape(size):
    picture, _ = annotated(Call("no_house", "no_house", "No house."), describe_table(), size)
    assert picture.shape[0] == 1200


def test_every_team_has_an_ink():
    assert set(TEAM_INK) == set(get_args(Colour))


@pytest.mark.parametrize(
    ("places", "sentence"),
    [
        ([("blue", 0, 0.55), ("red", 0.5, 0)], r"Red #1 measures 5\.0+ ± [\d.]+ mm closer than blue #2\."),
        ([("red", 1.1, 0)], r"Red #1 overlaps the house by 2\.0+ ± [\d.]+ mm\."),
        ([("red", 1.15, 0)], r"Red #1 misses the house by 3\.0+ ± [\d.]+ mm\."),
    ],
)
def test_the_deciding_measure_is_put_in_words(places, sentence):
    assert re.fullmatch(sentence, phrases.margin(report(*called(places))))
