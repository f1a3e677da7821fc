"""Coin Curling's "How to Play": one test for each sentence that a scorer can apply, in the book's order."""

from itertools import product

import pytest

from scorer.rules import referee
from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.end import EndScore, Lie, counting_reach, removal, score_end
from scorer.rules.events import FOULS, CallAnswered, CallMade, Conceded, ShotPlayed
from scorer.rules.ruleset import COIN
from scorer.rules.words import call_sentence
from tests.playing import BLANK, BLUE, RED, played, terms

RADIUS = 13


def score(*coins):
    return score_end(coins, counting_reach(100, RADIUS, COIN))


def shots(*teams):
    return [ShotPlayed(1, team) for team in teams]


def foul(kind, team=RED):
    return CallMade(1, kind, team, by="player")


def test_the_object_is_to_land_your_coins_closest_to_the_center():
    assert score((RED, 31), (BLUE, 30)).team == BLUE


@pytest.mark.parametrize("ends", [1, 5, 7, 10])
def test_the_game_is_over_after_a_specified_number_of_ends(ends):
    assert not played(terms(ends=ends), *[(RED, 1)] * (ends - 1)).finished
    assert played(terms(ends=ends), *[(RED, 1)] * ends).finished


def test_distribute_4_red_coins_to_one_player_and_4_blue_coins_to_the_other():
    assert COIN.teams == (RED, BLUE)
    assert played(terms()).pieces_left == {RED: 4, BLUE: 4}


def test_teammates_have_the_same_color_coins():
    game = played(terms(names=("Ann and Bo", "Cy and Di")), (RED, 1), (RED, 2))
    assert game.totals == {RED: 3, BLUE: 0}


def test_the_team_who_has_been_coin_curling_the_longest_starts():
    assert played(terms(first=BLUE)).turn == BLUE


def test_this_gives_the_last_coin_advantage_to_the_newer_players():
    assert played(terms(first=BLUE)).hammer == RED


def test_to_begin_a_turn_a_player_holds_a_coin_within_their_corner_starting_area():
    assert removal(Lie(depth_in_corner=RADIUS + 1), RADIUS, COIN) == "waiting"


def test_after_the_live_coin_comes_to_rest_it_is_the_next_teams_turn():
    assert played(terms(), *shots(RED)).turn == BLUE


def test_play_proceeds_alternating_shots_between_teams():
    order = [RED, BLUE] * 4
    assert [played(terms(), *shots(*order[:count])).turn for count in range(8)] == order


def test_every_coin_on_the_board_remains_where_it_comes_to_rest():
    beyond_every_line = Lie(to_back_line=-50, to_hog_line=-50, to_side_line=-50, to_board_edge=1)
    assert removal(beyond_every_line, RADIUS, COIN) is None


def test_after_all_8_coins_have_been_played_the_end_is_over():
    game = played(terms(), *shots(*[RED, BLUE] * 4))
    assert (game.turn, game.pieces_left) == (None, {RED: 0, BLUE: 0})


def test_the_team_with_the_coin_closest_to_the_center_scores_one_point():
    assert score((RED, 10), (BLUE, 20), (RED, 30)) == EndScore(RED, 1)


def test_an_additional_point_for_each_coin_closer_than_the_opponents_closest():
    assert score((RED, 10), (RED, 15), (RED, 19), (BLUE, 20), (RED, 30)) == EndScore(RED, 3)


def test_after_the_score_is_recorded_the_board_is_cleared_and_play_proceeds_to_the_next_end():
    game = played(terms(), *shots(RED, BLUE), (RED, 1))
    assert (game.next_end, game.pieces_left) == (2, {RED: 4, BLUE: 4})


@pytest.mark.parametrize(("first", "scorer"), list(product([RED, BLUE], repeat=2)))
def test_the_team_who_scored_in_the_last_end_spins_first(first, scorer):
    assert played(terms(first=first), (scorer, 2)).first == scorer


def test_the_last_spin_in_the_end_is_called_the_hammer():
    game = played(terms(), *shots(RED, BLUE, RED, BLUE, RED, BLUE, RED))
    assert game.turn == game.hammer == BLUE


def test_play_proceeds_until_the_specified_number_of_ends_have_been_completed():
    assert played(terms(), *[(RED, 4)] * 4).next_end == 5
    with pytest.raises(Conflict, match="over"):
        played(terms(), *[(RED, 4)] * 6)


def test_a_recreational_game_goes_to_5_ends_and_a_full_game_to_10():
    five = [(RED, 1), *[BLANK] * 4]
    assert played(terms(), *five).finished
    assert played(terms(ends=10), *five).next_end == 6
    assert played(terms(ends=10), *five, *five).finished


def test_the_team_with_the_highest_total_score_wins():
    game = played(terms(), (RED, 1), (RED, 1), (BLUE, 4), (RED, 1), BLANK)
    assert (game.result, game.winner) == ("won", BLUE)


def test_a_game_can_be_mathematically_out_of_reach():
    assert played(terms(), (RED, 4), (RED, 4), BLANK).out_of_reach is None  # two fours would draw level
    assert played(terms(), (RED, 4), (RED, 4), (RED, 1)).out_of_reach == BLUE


@pytest.mark.parametrize("before", [[], shots(RED), [(BLUE, 3)], [(RED, 3)]])
def test_at_any_time_a_team_has_the_option_to_concede(before):
    game = played(terms(), *before, Conceded(BLUE))
    assert (game.result, game.winner, game.next_end) == ("conceded", RED, None)


def test_the_offending_player_calls_their_own_foul():
    assert played(terms(), foul("late_sweep", BLUE)).calls[0].team == BLUE
    with pytest.raises(Invalid, match="which team"):
        played(terms(), foul("late_sweep", None))


@pytest.mark.parametrize(("kind", "choice"), list(product(FOULS, ["leave", "put_back"])))
def test_the_non_fouling_team_may_leave_the_coins_as_they_lie_or_have_them_returned(kind, choice):
    assert played(terms(), foul(kind)).calls[0].answer is None
    game = played(terms(), foul(kind), CallAnswered(2, choice))
    assert (game.calls[0].answer, game.totals, game.next_end) == (choice, {RED: 0, BLUE: 0}, 1)


def said(kind):
    game = played(terms(), foul(kind))
    return call_sentence(game, game.calls[0])


def test_late_sweep_is_a_foul():
    assert said("late_sweep") == "Late sweep by Red."


def test_missed_sweep_is_a_foul():
    assert said("missed_sweep") == "Missed sweep by Red."


def test_interference_is_a_foul():
    assert said("interference") == "Interference by Red."


def test_a_coin_that_does_not_exit_the_corner_and_does_not_interfere_is_a_scratch():
    assert referee.is_scratch(left_corner=False, touched_another=False)
    assert not referee.is_scratch(left_corner=True, touched_another=False)
    assert not referee.is_scratch(left_corner=False, touched_another=True)


def test_there_is_no_limit_on_the_number_of_scratches():
    game = played(terms(), *[CallMade(1, "scratch", RED, shot=1)] * 12)
    assert (game.turn, game.pieces_left[RED]) == (RED, 4)


def test_you_do_not_get_different_points_for_landing_in_different_circles():
    assert {score((RED, distance), (BLUE, 400)) for distance in (0, 30, 60, 99, 300)} == {EndScore(RED, 1)}


def test_you_get_one_point_for_every_coin_closer_than_your_opponents_closest():
    assert score(*[(BLUE, 10 * n) for n in (1, 2, 3, 4)], (RED, 41)) == EndScore(BLUE, 4)
    with pytest.raises(Invalid, match="1 to 4"):
        played(terms(), (BLUE, 5))


def test_a_coin_that_comes_to_rest_off_the_board_is_removed_from_play():
    assert removal(Lie(to_board_edge=-1), RADIUS, COIN) == "off_board"
