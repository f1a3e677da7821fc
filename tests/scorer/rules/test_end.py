"""The rules of one end, in the order of the rulebooks. Lengths are millimetres."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorer.rules.end import BLANK, EndScore, Lie, counting, counting_reach, removal, score_end
from scorer.rules.ruleset import COIN, ICE, TABLE

RED, BLUE = "red", "blue"
RIVAL = {RED: BLUE, BLUE: RED}
HOUSE, PIECE = 100, 10  # radii


def score(rules, red=(), blue=()):
    pieces = [(RED, distance) for distance in red] + [(BLUE, distance) for distance in blue]
    return score_end(pieces, counting_reach(HOUSE, PIECE, rules))


@pytest.mark.parametrize("rules", [COIN, TABLE, ICE], ids=lambda rules: rules.name)
class TestEveryGame:
    def test_the_closest_piece_scores_one(self, rules):
        assert score(rules, red=[30], blue=[20, 40]) == EndScore(BLUE, 1)

    def test_each_piece_closer_than_the_opponents_best_scores_one_more(self, rules):
        assert score(rules, red=[10, 20, 30, 60], blue=[50]) == EndScore(RED, 3)

    def test_with_no_opposing_piece_every_one_counts(self, rules):
        assert score(rules, red=[10, 50, 90]) == EndScore(RED, 3)

    def test_an_empty_board_is_a_blank_end(self, rules):
        assert score(rules) == BLANK

    def test_a_tie_for_shot_is_a_blank_end(self, rules):
        assert score(rules, red=[20, 30], blue=[20]) == BLANK

    def test_a_later_piece_that_ties_does_not_count(self, rules):
        assert score(rules, red=[10, 40], blue=[40]) == EndScore(RED, 1)

    def test_team_mates_may_tie_with_each_other(self, rules):
        assert score(rules, red=[25, 25], blue=[40]) == EndScore(RED, 2)

    def test_a_line_that_is_unknown_removes_nothing(self, rules):
        assert removal(Lie(), PIECE, rules) is None


class TestCoinCurling:
    def test_a_coin_counts_anywhere_on_the_board(self):
        assert score(COIN, red=[150, 180], blue=[200]) == EndScore(RED, 2)

    def test_a_coin_at_rest_off_the_board_is_out(self):
        assert removal(Lie(to_board_edge=-1), PIECE, COIN) == "off_board"

    def test_an_overhanging_coin_is_in_play_while_its_centre_is_on_the_board(self):
        assert removal(Lie(to_board_edge=1), PIECE, COIN) is None

    def test_a_coin_wholly_inside_a_corner_area_is_waiting_to_be_played(self):
        assert removal(Lie(depth_in_corner=PIECE + 1), PIECE, COIN) == "waiting"

    def test_a_coin_partly_out_of_the_corner_area_is_in_play(self):
        assert removal(Lie(depth_in_corner=PIECE - 1), PIECE, COIN) is None

    def test_there_are_no_hog_back_or_side_lines(self):
        assert removal(Lie(to_back_line=-50, to_hog_line=-50, to_side_line=-50), PIECE, COIN) is None


@pytest.mark.parametrize("rules", [TABLE, ICE], ids=lambda rules: rules.name)
class TestOnASheet:
    def test_a_stone_that_only_touches_the_house_counts(self, rules):
        assert score(rules, red=[HOUSE + PIECE]) == EndScore(RED, 1)

    def test_a_stone_that_misses_the_house_does_not(self, rules):
        assert score(rules, red=[50, HOUSE + PIECE + 0.01], blue=[200]) == EndScore(RED, 1)

    def test_stones_in_play_but_none_in_the_house_make_a_blank_end(self, rules):
        assert score(rules, red=[120], blue=[130]) == BLANK

    def test_a_stone_must_clear_the_hog_line(self, rules):
        assert removal(Lie(to_hog_line=PIECE + 1), PIECE, rules) is None
        assert removal(Lie(to_hog_line=PIECE - 1), PIECE, rules) == "hog_line"

    def test_a_stone_that_touches_a_side_line_is_out(self, rules):
        assert removal(Lie(to_side_line=PIECE + 1), PIECE, rules) is None
        assert removal(Lie(to_side_line=PIECE), PIECE, rules) == "side_line"


def test_on_a_table_a_stone_must_stop_before_the_back_line():
    assert removal(Lie(to_back_line=PIECE + 1), PIECE, TABLE) is None
    assert removal(Lie(to_back_line=PIECE), PIECE, TABLE) == "back_line"


def test_on_ice_a_stone_stays_until_it_is_wholly_across_the_back_line():
    assert removal(Lie(to_back_line=-PIECE - 1, back_line_width=2), PIECE, ICE) is None
    assert removal(Lie(to_back_line=-PIECE - 3, back_line_width=2), PIECE, ICE) == "back_line"


def test_every_order_of_eight_coins_scores_its_leading_run():
    for order in set(itertools.permutations([RED, BLUE] * 4)):
        run = order.index(RIVAL[order[0]])
        assert score_end([(team, place) for place, team in enumerate(order)], math.inf) == EndScore(
            order[0], run
        )


# Whole numbers from a short range, so that ties are common.
ends = st.lists(st.tuples(st.sampled_from([RED, BLUE]), st.integers(0, 14)), max_size=16)
reaches = st.sampled_from([7, math.inf])


@given(ends, reaches)
def test_swapping_the_teams_mirrors_the_call(pieces, reach):
    call = score_end(pieces, reach)
    swapped = [(RIVAL[team], distance) for team, distance in pieces]
    assert score_end(swapped, reach) == EndScore(RIVAL.get(call.team), call.points)


@given(ends, reaches, st.data())
def test_the_order_of_the_pieces_changes_nothing(pieces, reach, data):
    assert score_end(data.draw(st.permutations(pieces)), reach) == score_end(pieces, reach)


@given(ends, reaches, st.sampled_from([0.25, 25.4, 1829]))
def test_the_unit_of_length_changes_nothing(pieces, reach, unit):
    scaled = [(team, distance * unit) for team, distance in pieces]
    assert score_end(scaled, reach * unit) == score_end(pieces, reach)


@given(ends, reaches)
def test_the_counting_pieces_are_one_teams_and_make_up_its_score(pieces, reach):
    call = score_end(pieces, reach)
    assert [pieces[index][0] for index in counting(pieces, reach)] == [call.team] * call.points
