"""The Table Curling rulebook: one test for each sentence that a scorer can apply, in the book's order."""

import pytest

from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.end import BLANK as NO_SCORE
from scorer.rules.end import EndScore, Lie, counting_reach, removal, score_end
from scorer.rules.events import REMOVED, CallMade, DrawWon, ShotPlayed, StarterNamed
from scorer.rules.referee import Fate, draw_winner, is_guard, referee
from scorer.rules.ruleset import TABLE
from scorer.rules.terms import Options
from tests.playing import BLANK, BLUE, RED, played, terms

HOUSE, RADIUS = 100, 13
GUARD_ZONE = Options(free_guard_zone=True)
TAKEOUT = [Fate(BLUE, "back_line", was_guard=True), Fate(RED, was_played=True)]


def table(**changes):
    return terms("table", **changes)


def score(*stones):
    return score_end(stones, counting_reach(HOUSE, RADIUS, TABLE))


def calls(fates, shot=2, options=Options()):  # noqa: B008 - it is frozen
    return referee(shot, RED, fates, options, "stone")


def test_two_teams_alternate_in_sliding_their_stones():
    assert played(table(), ShotPlayed(1, RED)).turn == BLUE
    assert played(table(), ShotPlayed(1, RED), ShotPlayed(1, BLUE)).turn == RED


def test_after_each_round_the_team_whose_stones_are_closer_to_the_center_scores():
    assert score((RED, 50), (BLUE, 40)).team == BLUE


def test_the_team_with_the_most_points_overall_after_eight_rounds_wins():
    game = played(table(), (BLUE, 8), *[(RED, 1)] * 7)
    assert (game.result, game.winner) == ("won", BLUE)


def test_give_each_team_eight_stones_of_the_same_color():
    assert played(table()).pieces_left == {RED: 8, BLUE: 8}
    assert played(table(pieces=4)).pieces_left == {RED: 4, BLUE: 4}


def test_it_is_not_a_problem_if_one_team_has_one_less_player():
    assert played(table(names=("Ann, Bo and Cy", "Di and Ed"))).pieces_left == {RED: 8, BLUE: 8}


def test_determine_a_starting_team():
    assert played(table(first=BLUE)).turn == BLUE
    assert played(table(first=None), StarterNamed(1, BLUE)).turn == BLUE


def test_take_turns_until_all_sixteen_stones_have_been_played():
    sixteen = [ShotPlayed(1, team) for team in [RED, BLUE] * 8]
    assert played(table(), *sixteen[:15]).turn == BLUE
    assert played(table(), *sixteen).turn is None


def test_the_winner_of_a_round_starts_the_next_round():
    game = played(table(), (BLUE, 1), (BLUE, 2), (RED, 1))
    assert [*(end.first for end in game.ends), game.first] == [RED, BLUE, BLUE, RED]


def test_in_case_of_a_tie_the_team_that_started_the_previous_round_begins():
    assert played(table(), BLANK).first == RED
    assert played(table(), (BLUE, 1), BLANK, BLANK).first == BLUE


def test_play_a_total_of_eight_rounds():
    assert played(table(), *[(RED, 8)] * 7).next_end == 8
    assert played(table(), *[(RED, 8)] * 8).next_end is None


def test_a_stone_must_be_let_go_before_the_near_hog_line():
    game = played(table(), CallMade(1, REMOVED, RED, by="player"))
    assert [(call.kind, call.team) for call in game.calls] == [(REMOVED, RED)]


def test_a_stone_must_slide_across_the_far_hog_line():
    assert removal(Lie(to_hog_line=RADIUS - 1), RADIUS, TABLE) == "hog_line"
    assert removal(Lie(to_hog_line=RADIUS + 1), RADIUS, TABLE) is None


def test_a_stone_must_come_to_rest_within_the_playing_area_before_the_back_line():
    assert removal(Lie(to_back_line=RADIUS + 1, to_side_line=RADIUS + 1), RADIUS, TABLE) is None
    assert removal(Lie(to_back_line=RADIUS - 1), RADIUS, TABLE) == "back_line"
    assert removal(Lie(to_side_line=RADIUS - 1), RADIUS, TABLE) == "side_line"


def test_stones_that_do_not_meet_these_conditions_are_removed_until_the_next_round():
    assert [call.removes for call in calls([Fate(RED, "hog_line", was_played=True)])] == [0]
    game = played(table(), ShotPlayed(1, RED), CallMade(1, REMOVED, RED, by="player"), BLANK)
    assert (game.pieces_left[RED], game.play.calls) == (8, ())


def test_remove_any_stone_that_has_been_moved_onto_or_behind_the_back_line():
    assert [(call.kind, call.team) for call in calls(TAKEOUT)] == [("back_line", BLUE)]


def test_remove_any_stone_that_has_gone_out_of_the_playing_area():
    assert [(call.kind, call.team) for call in calls([Fate(BLUE, "side_line")])] == [("out_of_play", BLUE)]


def test_one_point_for_each_stone_in_the_house_closer_than_the_best_of_the_other_team():
    assert score((RED, 10), (RED, 20), (BLUE, 30), (RED, 40)) == EndScore(RED, 2)
    assert score((RED, 10), (RED, 150), (BLUE, 160)) == EndScore(RED, 1)


def test_a_stone_is_in_the_house_even_if_it_is_only_touching_the_blue_circle():
    assert score((RED, HOUSE + RADIUS)) == EndScore(RED, 1)
    assert score((RED, HOUSE + RADIUS + 0.01)) == NO_SCORE


def test_at_the_beginning_of_the_game_play_one_stone_per_team():
    assert draw_winner([(RED, 190), (BLUE, 180)]) == BLUE
    game = played(table(first=None, opening_draw=True), DrawWon(BLUE))
    assert (game.next_end, game.totals, game.hammer) == (1, {RED: 0, BLUE: 0}, None)
    with pytest.raises(Conflict, match="no opening draw"):
        played(table(), DrawWon(BLUE))


@pytest.mark.parametrize("chosen", [RED, BLUE])
def test_the_winner_determines_which_team_will_start(chosen):
    game = played(table(first=None, opening_draw=True), DrawWon(BLUE), StarterNamed(1, chosen))
    assert (game.draw_winner, game.first, game.in_opening_draw) == (BLUE, chosen, False)


def test_agree_whether_to_use_the_area_between_the_far_hog_line_and_the_tee_line_as_a_free_guard_zone():
    assert not table().options.free_guard_zone
    assert is_guard(-50, 50, RADIUS, HOUSE, GUARD_ZONE)
    assert not is_guard(50, 50, RADIUS, HOUSE, GUARD_ZONE)
    with pytest.raises(Invalid, match="Coin Curling has no"):
        played(terms("coin", free_guard_zone=True))


def test_stones_in_this_area_may_be_kicked_out_only_from_the_fifth_played_stone_on():
    kinds = [calls(TAKEOUT, shot, GUARD_ZONE)[0].kind for shot in (2, 4, 5)]
    assert kinds == ["free_guard_zone", "free_guard_zone", "back_line"]


def test_put_a_stone_that_has_been_kicked_out_illegally_back_to_its_original_place():
    assert [call.restores for call in calls(TAKEOUT, 2, GUARD_ZONE)] == [(0,)]


def test_instead_remove_the_played_stone_from_the_game():
    assert [call.removes for call in calls(TAKEOUT, 2, GUARD_ZONE)] == [1]
