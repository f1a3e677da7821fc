"""The call on a known position. Lengths here are in millimetres, on a house of 200 mm."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.board import Board
from calibration.camera import Camera, Lens
from calibration.layout import Area, Layout, Line
from scorer.config import TableConfig
from scorer.position import Obstruction, Piece, Position, Shape
from scorer.rules.end import BLANK, EndScore
from scorer.rules.ruleset import COIN, TABLE
from scorer.scoring.decide import score_position
from scorer.scoring.question import question_of
from scorer.scoring.uncertainty import CERTAIN_SDS

STONES = TableConfig(TABLE, 8, ("blue", "red"), 200, 26, 14)
COINS = TableConfig(COIN, 4, ("blue", "red"), 200, 26, 2)
SHEET = Layout(
    back=Line((0, 1), 1.2, sd=0.001), hog=Line((0, -1), 2.5), sides=(Line((1, 0), 1.4), Line((-1, 0), 1.4))
)
SQUARE = Layout(
    edges=tuple(Line(normal, 1.5, sd=0.001) for normal in ((1, 0), (0, 1), (-1, 0), (0, -1))),
    corners=(Area(((1, 1), (3, 1), (3, 3), (1, 3))),),
)


def piece(colour, x_mm, y_mm=0.0, *flags, shared_mm=(), **more):
    shared = tuple((x / 100, y / 100) for x, y in shared_mm)
    return Piece(colour, (x_mm / 100, y_mm / 100), sd=0.001, shared=shared, flags=flags, **more)


def position(*pieces, layout=SHEET, view_mm=300, board=None, **more):
    lens = Lens((1000, 1000), 500 * 400 / view_mm, (499.5, 499.5))
    camera = Camera(lens, np.diag([1.0, -1.0, -1.0]), np.array([0.0, 0.0, 4.0]))
    seen = Board(
        camera, (0.3, 1.0), ((0, 0, 200), (200, 0, 0), (230, 230, 230)), layout=layout, **board or {}
    )
    return Position(seen, Shape(0.13, 0.02), ("blue", "red"), pieces, **more)


def status_of(call):
    return call.status, call.reason


def test_a_larger_coin_can_touch_the_house_where_a_smaller_one_does_not():
    large, small = (
        replace(piece("red", 0, y_mm), radius=radius) for y_mm, radius in ((-112, 0.14), (111, 0.09))
    )
    call = score_position(position(large, small, layout=Layout()), STONES)
    assert (call.status, [scored.counts for scored in call.pieces]) == ("scored", [False, True])


@pytest.mark.parametrize(
    ("y_mm", "expected"), [(60, ("scored", None)), (105, ("needs_review", "line_unclear"))]
)
def test_a_line_that_may_not_be_there_matters_only_where_it_changes_the_score(y_mm, expected):
    unsure = replace(SHEET, back=None, alternatives=(replace(SHEET, back=Line((0, 1), 1.1)),))
    assert status_of(score_position(position(piece("red", 0, y_mm), layout=unsure), STONES)) == expected


@pytest.mark.parametrize(
    ("probabilities", "status"), [((0.0015,), "scored"), ((0.0015, 0.0015), "needs_review")]
)
def test_small_doubts_about_lines_add_up(probabilities, status):
    others = (replace(SHEET, back=Line((0, 1), 1.1), probability=one) for one in probabilities)
    unsure = replace(SHEET, back=None, alternatives=tuple(others))
    assert score_position(position(piece("red", 0, 105), layout=unsure), STONES).status == status


@pytest.mark.parametrize(
    ("config", "x_mm", "reason"), [(STONES, 60, None), (STONES, 120, "ring_unclear"), (COINS, 120, None)]
)
def test_an_outer_ring_that_may_be_too_pale_to_see_matters_only_where_it_changes_the_score(
    config, x_mm, reason
):
    pale = position(piece("red", x_mm), board={"other_outer_rings": ((1.2, 0.2),)})
    assert score_position(pale, config).reason == reason


def test_spare_coins_beside_the_board_do_not_show_that_none_is_hidden():
    spares = [piece("blue", 170, y_mm) for y_mm in (-60, -20, 20, 60)]
    reds = [piece("red", x_mm, 60) for x_mm in (-60, -20, 20, 60)]
    covered = position(*reds, *spares, layout=SQUARE, obstructions=(Obstruction("object", 0.2),))
    assert status_of(score_position(covered, COINS)) == ("needs_review", "object")


def test_a_clear_end_is_scored_and_lists_the_pieces_nearest_first():
    call = score_position(position(piece("blue", 60), piece("red", 0, 40), piece("red", -10)), STONES)
    assert (call.status, call.score, call.message) == ("scored", EndScore("red", 2), "Red scores 2.")
    assert [(p.index, p.counts) for p in call.pieces] == [(2, True), (1, True), (0, False)]


@pytest.mark.parametrize(("share", "status"), [(0, "too_close"), (0.98, "too_close"), (1.02, "scored")])
def test_a_call_needs_a_gap_that_goes_the_other_way_under_once_in_500_times(share, status):
    gap_mm = share * CERTAIN_SDS * math.hypot(0.1, 0.1)
    call = score_position(position(piece("red", 30), piece("blue", -30 - gap_mm)), STONES)
    assert call.status == status
    assert call.closest == ("red" if status == "scored" else None)


def test_a_shared_error_cancels_for_neighbours_and_doubles_for_opposites():
    shift = {"shared_mm": [(0.5, 0)]}
    beside = position(piece("red", 60, 14, **shift), piece("blue", 61, -14, **shift))
    opposite = position(piece("red", 60, 14, **shift), piece("blue", -61, -14, **shift))
    assert score_position(beside, STONES).status == "scored"
    assert score_position(opposite, STONES).status == "too_close"


def test_a_tie_that_cannot_change_the_score_is_no_tie():
    pieces = piece("red", 10), piece("blue", -40), piece("red", 0, 70), piece("blue", 0, -70)
    assert score_position(position(*pieces), STONES).status == "scored"


def test_a_tie_for_the_second_point_is_too_close_though_the_shot_is_known():
    call = score_position(position(piece("red", 10), piece("red", 0, 70), piece("blue", 0, -70.1)), STONES)
    assert (status_of(call), call.closest, call.margin.against) == (("too_close", "tie"), "red", "piece")


@pytest.mark.parametrize(
    ("stone", "reason"), [(piece("red", 0, -113.1), "house_edge"), (piece("red", 0, 106.9), "back_line")]
)
def test_a_stone_at_a_mark_is_too_close_only_where_it_could_count(stone, reason):
    assert status_of(score_position(position(stone), STONES)) == ("too_close", reason)
    assert score_position(position(stone, piece("blue", 20)), STONES).status == "scored"


def test_a_stone_touching_the_back_line_is_out_even_in_the_house():
    call = score_position(position(piece("red", 0, 110)), STONES)
    assert (call.status, call.score, call.pieces[0].removal) == ("scored", BLANK, "back_line")


def test_a_coin_in_a_corner_area_is_waiting_unless_it_was_seen_played():
    assert score_position(position(piece("red", 125, 125), layout=SQUARE), COINS).score == BLANK
    assert score_position(position(piece("red", 125, 125, "played"), layout=SQUARE), COINS).score == EndScore(
        "red", 1
    )


def test_an_overhanging_coin_is_in_play_and_flagged():
    (coin,) = score_position(position(piece("red", -145), layout=SQUARE), COINS).pieces
    assert (coin.counts, coin.flags) == (True, ("overhanging",))


def test_the_players_word_settles_a_tie_a_biter_and_a_line():
    tie = position(piece("red", 30), piece("blue", -30.1), ruled_closer=((1, 0),))
    biter = position(piece("red", 0, -113.1), ruled_in_house=((0, True),))
    line = position(piece("red", 0, 106.9), ruled_in_play=((0, False),))
    calls = [score_position(ruled, STONES) for ruled in (tie, biter, line)]
    assert [call.score for call in calls] == [EndScore("blue", 1), EndScore("red", 1), BLANK]
    assert {call.status for call in calls} == {"scored"}


@pytest.mark.parametrize(
    ("obstruction", "expected"),
    [
        (Obstruction("hand", 0.9), ("needs_review", "hand")),
        (Obstruction("object", 0.3), ("needs_review", "object")),
        (Obstruction("stranger", 0.3), ("needs_review", "colours_unclear")),
        (Obstruction("object", 0.9), ("scored", None)),
    ],
)
def test_a_hand_always_stops_the_call_and_an_object_only_where_it_could_matter(obstruction, expected):
    seen = position(piece("red", 10), piece("blue", -50), obstructions=(obstruction,))
    assert status_of(score_position(seen, STONES)) == expected


@pytest.mark.parametrize(
    ("doubt", "reason"), [({"probability": 0.9}, "object"), ({"colour_probability": 0.9}, "colours_unclear")]
)
def test_a_doubt_about_a_piece_matters_only_where_it_could_change_the_score(doubt, reason):
    sure = piece("red", 10), piece("blue", -50)
    asked = score_position(position(*sure, piece("red", 0, 35, **doubt)), STONES)
    assert (status_of(asked), asked.confidence) == (("needs_review", reason), pytest.approx(0.9, abs=0.001))
    assert asked.alternatives == [(EndScore("red", 1), pytest.approx(0.1, abs=0.001))]
    assert score_position(position(*sure, piece("red", 0, 80, **doubt)), STONES).status == "scored"


def test_a_dead_heat_is_an_even_chance():
    call = score_position(position(piece("red", 30), piece("blue", -30.0001)), STONES)
    assert (call.confidence, *call.alternatives[0]) == (
        pytest.approx(0.5, abs=0.01),
        EndScore("blue", 1),
        pytest.approx(0.5, abs=0.01),
    )


def test_doubts_that_are_each_too_small_to_ask_about_add_up():
    reds = [piece("red", x_mm, probability=0.9992) for x_mm in (10, 40, 70, -30)]
    assert score_position(position(*reds[:1]), STONES).status == "scored"
    assert score_position(position(*reds), STONES).status == "needs_review"


def test_two_doubts_that_change_the_score_only_together_are_found():
    pieces = piece("red", 10), piece("blue", 40, probability=0.7), piece("blue", -50, probability=0.7)
    call = score_position(position(*pieces, piece("red", 0, 70)), STONES)
    assert call.alternatives == [(EndScore("red", 2), pytest.approx(0.09, abs=0.01))]
    assert call.doubts[0].piece in (1, 2)


def test_the_question_is_about_the_doubt_that_changes_the_score_most_often():
    pieces = (
        piece("red", 10, probability=0.99),
        piece("red", -30, probability=0.8),
        piece("blue", 0, 90, probability=0.6),
    )
    call = score_position(position(*pieces), STONES)
    question = question_of(call, STONES)
    assert (question.words, question.answers[0].correction.piece) == ("Is this a red stone?", 1)


def test_a_doubt_about_a_teams_name_matters_only_if_that_team_scores():
    pieces = piece("red", 10), piece("blue", -50)
    calls = [score_position(position(*pieces, misnamed=((team, 0.1),)), STONES) for team in ("red", "blue")]
    assert [call.reason for call in calls] == ["colours_unclear", None]


def test_more_pieces_than_a_side_has_need_review():
    five = [piece("red", x) for x in range(-60, 61, 30)]
    assert status_of(score_position(position(*five, layout=SQUARE), COINS)) == (
        "needs_review",
        "too_many_pieces",
    )


def test_a_close_up_says_who_is_closer_but_not_the_points():
    call = score_position(position(piece("red", 40, 40), piece("blue", -45, -45), view_mm=45), STONES)
    assert (status_of(call), call.closest) == (("needs_review", "out_of_view"), "red")


def test_a_close_up_is_scored_when_every_piece_is_in_view():
    pair = position(piece("red", 40, 40), piece("blue", -45, -45), view_mm=45)
    assert score_position(pair, replace(STONES, pieces=1)).status == "scored"


@pytest.mark.parametrize(("y_mm", "is_said"), [(60, False), (95, True), (110, True)])
def test_a_call_that_hangs_on_a_line_says_so(y_mm, is_said):
    call = score_position(position(piece("red", 0, 20), piece("red", 0, y_mm)), STONES)
    assert call.status == "scored"
    assert ("if shotrock has the back line in the right place" in call.message) == is_said


def test_stones_in_a_cropped_photo_are_called_with_a_caution_and_coins_are_not():
    coins = position(piece("red", 30), piece("blue", -50))  # the picture is square
    stones = replace(coins, shape=Shape(0.13, 0.14))
    assert score_position(coins, STONES).message == "Red scores 1."
    assert "the photo is cropped" in score_position(stones, STONES).message


def test_a_warped_board_widens_the_interval_and_says_so():
    pieces = piece("red", 30), piece("blue", -31)
    call = score_position(position(*pieces, board={"warp_sd": 0.012, "flags": ("not_flat",)}), STONES)
    assert score_position(position(*pieces), STONES).status == "scored"
    assert call.status == "too_close"
    assert "not flat" in call.message


places = st.floats(-135, 135)
ends = st.lists(st.builds(piece, st.sampled_from(["red", "blue"]), places, places), max_size=8)


@given(ends)
def test_swapping_the_teams_mirrors_the_call(pieces):
    other = {"red": "blue", "blue": "red", None: None}
    call = score_position(position(*pieces), STONES)
    swapped = score_position(position(*(replace(p, colour=other[p.colour]) for p in pieces)), STONES)
    assert (swapped.status, swapped.closest) == (call.status, other[call.closest])
    assert swapped.score == EndScore(other[call.score.team], call.score.points)


@given(ends, st.randoms())
def test_the_order_of_the_pieces_changes_nothing(pieces, random):
    calls = [
        score_position(position(*order), STONES) for order in (pieces, random.sample(pieces, len(pieces)))
    ]
    assert len({(call.status, call.score, call.closest) for call in calls}) == 1


@given(ends, st.integers(0, 2**32))
def test_a_scored_call_survives_errors_of_one_standard_deviation(pieces, seed):
    call = score_position(position(*pieces), STONES)
    turns = np.random.default_rng(seed).uniform(0, 2 * np.pi, len(pieces))
    nudged = [
        replace(p, at=(p.at[0] + p.sd * np.cos(turn), p.at[1] + p.sd * np.sin(turn)))
        for p, turn in zip(pieces, turns, strict=True)
    ]
    assert call.status != "scored" or score_position(position(*nudged), STONES).score == call.score


chances = st.sampled_from([1, 0.999, 0.9, 0.6])
unsure = st.builds(
    piece, st.sampled_from(["red", "blue"]), places, places, probability=chances, colour_probability=chances
)


@given(st.lists(unsure, max_size=6))
def test_the_scores_share_all_the_probability_and_one_threshold_calls(pieces):
    call = score_position(position(*pieces), STONES)
    assert sum(call.probabilities.values()) == pytest.approx(1)
    assert (call.status == "scored") == (call.confidence >= 0.998)
    assert call.status == "scored" or question_of(call, STONES)
