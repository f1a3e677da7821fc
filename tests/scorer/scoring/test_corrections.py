"""Corrections to a position, judged again."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.board import Board
from calibration.camera import Camera, Lens
from scorer.config import TableConfig
from scorer.position import Obstruction, Piece, Position, Shape
from scorer.rules.end import EndScore
from scorer.rules.ruleset import TABLE
from scorer.scoring import corrections as editing
from scorer.scoring.decide import score_position
from scorer.session import Invalid, NotFound
from scorer.session.recipe import Recipe
from tests.playing import BLUE, RED

CAMERA = Camera(Lens((2000, 2000), 2000, (1000, 1000)), np.diag([1.0, -1, -1]), np.array([0, 0, 5.0]))
BOARD = Board(CAMERA, (1.0,), ((200, 0, 0), (250, 250, 250)))
SETUP = TableConfig(TABLE, 4, (RED, BLUE))


def stone(colour, distance, bearing=0.0, **more):
    return Piece(colour, (distance * np.cos(bearing), distance * np.sin(bearing)), 0.002, **more)


def lying(*pieces, **more):
    return Position(BOARD, Shape(0.1, 0.1), (RED, BLUE), pieces, may_lie_out_of_view=False, **more)


def called(position):
    call = score_position(position, SETUP)
    return call.score if call.status == "scored" else call.status


TIE = lying(stone(RED, 0.9), stone(RED, 0.3, 1), stone(BLUE, 0.3, 3))
CLEAR = lying(stone(RED, 0.2), stone(BLUE, 0.5, 2), stone(RED, 0.8, 4))


def test_the_call_follows_adding_removing_moving_and_recolouring():
    assert called(CLEAR) == EndScore(RED, 1)
    assert called(editing.add(CLEAR, stone(RED, 0.35, 5))) == EndScore(RED, 2)
    assert called(editing.remove(CLEAR, 0)) == EndScore(BLUE, 1)
    assert called(editing.move(CLEAR, 1, stone(BLUE, 1.5))) == EndScore(RED, 2)
    assert called(editing.recolour(CLEAR, 1, RED)) == EndScore(RED, 3)


def test_the_players_last_word_settles_a_tie():
    assert called(TIE) == "too_close"
    once = editing.rule_closer(TIE, 2, 1)
    assert called(once) == EndScore(BLUE, 1)
    assert called(editing.rule_closer(once, 1, 2)) == EndScore(RED, 1)


def test_a_ruling_stays_with_its_pieces_when_another_is_removed_and_goes_when_one_of_them_moves():
    ruled = editing.rule_closer(TIE, 2, 1)
    assert called(editing.remove(ruled, 0)) == EndScore(BLUE, 1)
    assert called(editing.move(ruled, 2, stone(BLUE, 0.6))) == EndScore(RED, 1)


def test_players_say_whether_a_stone_touches_the_house_or_is_in_play():
    biter = lying(stone(RED, 1.1))
    assert called(biter) == "too_close"
    assert called(editing.rule_in_house(biter, 0, True)) == EndScore(RED, 1)
    assert called(editing.rule_in_house(editing.rule_in_house(biter, 0, True), 0, False)) == EndScore(None, 0)
    assert called(editing.rule_in_play(CLEAR, 0, False)) == EndScore(BLUE, 1)


def test_players_can_vouch_for_what_the_picture_left_in_doubt():
    doubted = lying(stone(RED, 0.2, probability=0.6), obstructions=(Obstruction("hand", 0.5),))
    assert called(doubted) == "needs_review"
    assert called(editing.rule_complete(doubted)) == EndScore(RED, 1)


def test_a_third_colour_and_a_piece_that_is_not_there_are_refused():
    with pytest.raises(Invalid, match="red and blue"):
        editing.add(CLEAR, stone("green", 0.1))
    for index in (-1, 3):
        with pytest.raises(NotFound):
            editing.remove(CLEAR, index)


@given(st.lists(st.permutations(range(4)).map(lambda order: tuple(order[:2])), min_size=1, max_size=8))
def test_after_any_rulings_the_last_one_holds_and_none_contradict(rulings):
    position = lying(*(stone([RED, BLUE][n % 2], 0.2 + 0.1 * n, n) for n in range(4)))
    for ruling in rulings:
        position = editing.rule_closer(position, *ruling)
    order = [piece.index for piece in score_position(position, SETUP).pieces]
    assert rulings[-1] in position.ruled_closer
    assert all(order.index(closer) < order.index(farther) for closer, farther in position.ruled_closer)


def test_a_doubt_that_an_old_report_kept_as_a_flag_is_still_a_doubt():
    stored = {"colour": RED, "at": (0.2, 0), "sd": 0.002, "flags": ("doubtful", "played")}
    rulings = dict.fromkeys(("obstructions", "ruled_closer", "ruled_in_house", "ruled_in_play"), ())
    recipe = Recipe.model_validate(
        {"followed": {"pieces": [stored], "may_lie_out_of_view": False, **rulings}}
    )
    assert recipe.followed.pieces[0].flags == ("played",)
    assert called(lying(*recipe.followed.pieces)) == "needs_review"
