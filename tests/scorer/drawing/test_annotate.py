"""The annotated picture marks the right things, whatever the decision."""

import io
import tracemalloc
from typing import get_args

import cv2
import numpy as np
import pytest
from PIL import Image

from calibration.board import Board
from calibration.camera import Camera, Lens
from scorer import phrases
from scorer.config_parsing import parse_table_config
from scorer.drawing.annotate import PANEL, SIGNATURE, annotate, is_annotated
from scorer.drawing.canvas import AMBER, GREEN, PINK, TEAM_INK
from scorer.drawing.closeup import closeup_jpeg
from scorer.drawing.crop import Viewport
from scorer.position import Obstruction, Piece, Position, Shape
from scorer.report import report
from scorer.rules.ruleset import Colour
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision

BOARD = Board(
    Camera(Lens((800, 800), 1000, (399.5, 399.5)), np.diag([1.0, -1, -1]), np.array([0, 0, 5.0])),
    ring_radii=(0.5, 1.0),
    band_bgr=((90, 90, 90),) * 3,
)
RADIUS = 0.12
STAND_INS = [(255, 0, 255), (0, 255, 255), (90, 0, 120)]  # colours that no mark has


def decided(places, game="table", **more):
    config = parse_table_config(game=game, teams="red,blue", house_mm=200)
    pieces = tuple(
        Piece(colour, (x, y), 0.001, radius=own[0] if own else None) for colour, x, y, *own in places
    )
    position = Position(BOARD, Shape(RADIUS, 0.02), config.teams, pieces, may_lie_out_of_view=False, **more)
    return score_position(position, config), config


def annotated(decision, config, size=(800, 800)):
    photo = np.full((*size, 3), 90, np.uint8)
    for piece, colour in zip(decision.pieces, STAND_INS, strict=False):
        centre = BOARD.camera.to_image(piece.piece.at).round().astype(int).tolist()
        cv2.circle(photo, centre, round(200 * decision.position.radius_of(piece.piece)), colour[::-1], -1)
    whole = np.asarray(Image.open(io.BytesIO(annotate(photo, decision, config))), dtype=int)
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
    picture, panel = annotated(*decided([("red", 0.3, 0.1), ("blue", -0.5, 0.2), ("red", 0.1, -0.9)]))
    assert [ringed_in(picture, stand_in, GREEN) for stand_in in STAND_INS] == [True, False, False]
    assert [ringed_in(picture, stand_in, AMBER) for stand_in in STAND_INS] == [False, True, False]
    assert panel[10, 10] == pytest.approx(TEAM_INK["red"], abs=8)


def test_a_rival_that_misses_the_house_gets_no_circle():
    picture, _ = annotated(*decided([("red", 0.3, 0.1), ("blue", 0, -1.4)]))
    assert len(where(picture, AMBER)) == 0


def test_the_close_up_puts_the_closer_piece_ahead_by_the_gap():
    _, panel = annotated(*decided([("red", 0.5, 0), ("blue", 0, -0.53)]))
    first, second = (where(panel, stand_in)[:, 1] for stand_in in STAND_INS[:2])
    assert (second.mean() - first.mean()) / np.ptp(first) == pytest.approx(0.03 / (2 * RADIUS), abs=0.02)


def test_so_it_does_where_the_farther_coin_is_larger_and_has_the_nearer_edge():
    _, panel = annotated(*decided([("red", 0.5, 0, 0.08), ("blue", 0, -0.53)], game="coin"))
    first, second = (where(panel, stand_in)[:, 1] for stand_in in STAND_INS[:2])
    rows = where(panel, STAND_INS[1])[:, 0]
    line = panel[rows.min() : rows.max(), :, 0].mean(axis=0).argmax()  # the reddest column across blue's lane
    assert line == pytest.approx(first.mean(), abs=3)
    assert (second.mean() - line) / np.ptp(second) == pytest.approx(0.03 / (2 * RADIUS), abs=0.02)


def test_only_a_patch_that_stops_the_score_is_pink_and_every_patch_is_in_view():
    def with_patch(x):
        patch = Obstruction("object", x, ((x - 0.1, -0.1), (x + 0.1, -0.1), (x + 0.1, 0.1), (x - 0.1, 0.1)))
        return decided([("red", -0.5, 0), ("blue", 0, 0.8)], obstructions=(patch,))

    assert len(where(annotated(*with_patch(0.3))[0], PINK)) > 500
    assert len(where(annotated(*with_patch(1.8))[0], PINK)) == 0
    crop = Viewport.of(np.zeros((800, 800, 3)), with_patch(1.8)[0])
    assert crop.place(BOARD.camera.to_image((1.9, 0)))[0] < crop.width


def test_an_annotated_picture_is_known_again(tmp_path):
    (path := tmp_path / "end.jpg").write_bytes(annotate(np.zeros((80, 80, 3), np.uint8), *decided([])))
    assert (is_annotated(path), Image.open(path).info["comment"]) == (True, SIGNATURE)


def test_an_unsure_score_never_wears_a_teams_colour():
    decision, config = decided([("red", 0.5, 0), ("blue", 0, 0.5001)])
    assert decision.status == "too_close"
    assert annotated(decision, config)[1][10, 10] == pytest.approx(AMBER, abs=8)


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
    picture, panel = annotated(*decided(places, **more))
    assert picture.std() > 5
    assert (panel.min(axis=2) > 200).any()


@pytest.mark.parametrize("house_mm", [None, 200])
def test_no_words_run_off_the_panel(house_mm):
    decision, _ = decided(CROWD, obstructions=(Obstruction("hand", 0, ((0, 0), (90, 0), (0, 90))),))
    _, panel = annotated(decision, parse_table_config(game="table", teams="red,blue", house_mm=house_mm))
    assert np.ptp(panel[200:, -16:], axis=(0, 1)).max() < 20


@pytest.mark.parametrize("size", [(1, 1), (10, 32_000)])
def test_so_can_a_picture_of_any_shape(size):
    picture, _ = annotated(Decision("no_house", "no_house", "No house."), parse_table_config(), size)
    assert picture.shape[0] == 1200


def test_every_team_has_an_ink():
    assert set(TEAM_INK) == set(get_args(Colour))


@pytest.mark.parametrize(
    ("places", "sentence"),
    [
        ([("blue", 0, 0.55), ("red", 0.5, 0)], "Red is closer than blue by a quarter of a stone."),
        ([("blue", 0, 0.501), ("red", 0.5, 0)], "The gap between red and blue is only a hair."),
        (
            [("red", 0.1, 0), ("blue", 0, 0.5), ("red", 0.52, 0)],
            "Red misses its second point by a sliver.",
        ),
        (
            [("red", 0.1, 0), ("red", 0, 0.5), ("blue", 0.52, 0)],
            "Red wins its second point by a sliver.",
        ),
        (
            [("red", 0.1, 0), ("blue", 0, 0.5), ("red", 0.501, 0)],
            "For red's second point, the gap is only a hair.",
        ),
        ([("red", 1.1, 0)], "Red is in the house by a sliver."),
        ([("red", 0.2, 0), ("red", 1.15, 0)], "Red's second piece misses the house by a sliver."),
    ],
)
def test_the_deciding_measure_is_put_in_words_that_agree_with_the_score(places, sentence):
    assert phrases.margin(report(*decided(places))) == sentence


def test_under_a_doubt_the_measure_is_not_put_as_a_ruling():
    doubted = decided([("red", 0.5, 0), ("blue", 0, 0.55)], obstructions=(Obstruction("hand", 0),))
    assert phrases.margin(report(*doubted)).startswith("As marked, red is closer")


@pytest.mark.parametrize("places", [[("red", 0.5, 0), ("blue", -0.51, 0)], [("red", 1.11, 0)]])
def test_a_close_up_takes_little_memory(places):
    decision, _ = decided(places)
    photo = np.full((800, 800, 3), 90, np.uint8)
    tracemalloc.start()
    try:
        closeup_jpeg(photo, decision)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 30e6


def test_the_figure_and_its_interval_stand_below_the_words():
    assert (
        phrases.measured(report(*decided([("blue", 0, 0.55), ("red", 0.5, 0)])))
        == "The gap is 5.00 ± 0.28 mm."
    )
