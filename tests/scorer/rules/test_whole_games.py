"""Where the rulebooks are silent, and what corrections do to a game."""

from dataclasses import replace

import pytest

from scorer.rules import events as e
from scorer.rules.allowed import Conflict, Invalid, NotFound
from scorer.rules.terms import Team
from scorer.rules.words import end_sentence, standing
from tests.playing import BLANK, BLUE, RED, played, terms

LEVEL = (RED, 1), (BLUE, 1)


def provisional(end, team=RED, points=1):
    return e.EndScored(end, team, points, "provisional", "tie", "Too close.", "kept.jpg", by="camera")


def test_a_level_game_goes_to_extra_ends_until_someone_scores():
    assert played(terms(ends=2), *LEVEL, BLANK).next_end == 4
    assert played(terms(ends=2), *LEVEL, BLANK, (BLUE, 1)).winner == BLUE


def test_a_draw_where_allowed_goes_to_neither_team():
    game = played(terms(ends=2, draw_allowed=True), *LEVEL)
    assert (game.result, game.winner, game.finished) == ("drawn", None, True)


def test_the_hammer_follows_a_correction_through_later_blank_ends():
    game = played(terms(), (RED, 1), BLANK, BLANK, e.EndCorrected(1, BLUE, 1))
    assert ([end.first for end in game.ends], game.hammer) == ([RED, BLUE, BLUE], RED)


@pytest.mark.parametrize("last", [(RED, 1), e.Conceded(BLUE)])
def test_undo_reopens_a_finished_game(last):
    game = played(terms(ends=1), last, e.Undone())
    assert (game.finished, game.next_end, game.last_step) == (False, 1, None)


def test_a_correction_can_reopen_a_finished_game():
    assert played(terms(ends=2), (RED, 2), (BLUE, 1), e.EndCorrected(1, RED, 1)).next_end == 3


def test_an_extra_end_that_was_never_needed_is_set_aside_and_not_lost():
    steps = *LEVEL, (BLUE, 3), e.EndCorrected(1, RED, 2)
    game = played(terms(ends=2), *steps)
    assert (game.winner, game.totals, len(game.set_aside)) == (RED, {RED: 2, BLUE: 1}, 1)
    assert played(terms(ends=2), *steps, e.EndCorrected(2, BLUE, 2)).totals == {RED: 2, BLUE: 5}


def test_later_ends_go_on_after_a_provisional_one_and_no_winner_is_declared():
    steps = provisional(1), (RED, 4)
    game = played(terms(ends=2), *steps)
    assert (game.finished, game.winner, standing(game)) == (False, None, "Settle end 1 to finish the game.")
    settled = played(terms(ends=2), *steps, e.EndCorrected(1, RED, 1))
    assert (settled.winner, settled.ends[0].state, settled.ends[0].picture) == (RED, "final", "kept.jpg")


def test_nobody_is_out_of_reach_on_a_provisional_score():
    assert played(terms(ends=3), (RED, 4), provisional(2, RED, 4)).out_of_reach is None


def test_a_removed_stone_cannot_help_a_team_to_catch_up():
    agreed = terms("table", ends=2, pieces=4)
    assert played(agreed, (RED, 4)).out_of_reach is None
    assert played(agreed, (RED, 4), e.CallMade(2, e.REMOVED, BLUE, by="player")).out_of_reach == BLUE


def test_who_was_seen_to_start_outranks_who_should_have_and_holds_through_a_blank():
    game = played(terms(), (RED, 1), e.StarterNamed(2, BLUE, by="camera"), BLANK)
    assert (game.ends[1].first, game.first) == (BLUE, BLUE)


@pytest.mark.parametrize(
    ("word", "camera"),
    [
        ([(RED, 1)], e.EndScored(1, BLUE, 2, by="camera")),
        ([(RED, 1)], e.EndCorrected(1, BLUE, 2, by="camera")),
        ([provisional(1), e.EndCorrected(1, RED, 1)], e.EndCorrected(1, BLUE, 2, by="camera")),
        ([e.StarterNamed(1, RED)], e.StarterNamed(1, BLUE, by="camera")),
        ([e.CallMade(1, "scratch"), e.CallAnswered(2, "dismissed")], e.CallAnswered(2, "done", by="camera")),
    ],
)
def test_the_camera_never_overwrites_what_a_person_entered(word, camera):
    played(terms(), *word)
    with pytest.raises(Conflict):
        played(terms(), *word, camera)


def test_undo_takes_back_the_end_and_not_the_shots_that_the_camera_has_seen_since():
    game = played(terms(), e.EndScored(1, RED, 1, by="camera"), e.ShotPlayed(2, RED), e.Undone(), (RED, 2))
    assert (game.totals[RED], len(game.play.shots)) == (2, 1)


def test_after_a_shot_out_of_turn_the_team_that_is_behind_plays():
    assert played(terms(), e.ShotPlayed(1, RED), e.ShotPlayed(1, RED), e.ShotPlayed(1, BLUE)).turn == BLUE


def test_the_shot_count_can_be_corrected_either_way_and_is_never_a_gate():
    nine = [e.ShotPlayed(1, RED)] * 9
    assert played(terms(), *nine, (BLUE, 4)).totals[BLUE] == 4
    assert played(terms(), *nine, e.ShotsCorrected(1, 1)).pieces_left == {RED: 3, BLUE: 4}
    assert played(terms(), e.ShotsCorrected(1, 5)).pieces_left == {RED: 1, BLUE: 2}


def test_replaying_an_end_forgets_its_shots_and_calls_and_can_be_undone():
    steps = (
        e.StarterNamed(1, BLUE, by="camera"),
        e.ShotPlayed(1, BLUE),
        e.CallMade(1, "scratch"),
        e.EndReplayed(1),
    )
    game = played(terms(), *steps)
    assert (game.play.shots, game.calls, game.first) == ((), (), RED)
    assert len(played(terms(), *steps, e.Undone()).play.shots) == 1


def test_the_world_curling_back_line_reaches_the_rules_of_one_end():
    assert terms("table", world_curling_back_line=True).rules.stays_until_across_back_line
    assert not terms("table").rules.stays_until_across_back_line


@pytest.mark.parametrize(
    ("step", "refusal", "words"),
    [
        ((RED, 0), Invalid, "1 to 4"),
        ((RED, -1), Invalid, "1 to 4"),
        ((None, 1), Invalid, "need a team"),
        (("green", 1), Invalid, "red and blue, not green"),
        (e.EndScored(2, RED, 1), Conflict, "is end 1, not end 2"),
        (e.EndCorrected(1, RED, 1), NotFound, "not been played"),
        (e.Undone(), Conflict, "nothing to undo"),
        (e.CallMade(1, e.REMOVED, RED), Invalid, "call a foul"),
        (e.CallAnswered(7, "done"), NotFound, "no call 7"),
        (e.ShotsCorrected(1, 9), Invalid, "0 to 8"),
        (e.Renamed(("a\x00", "")), Invalid, "invisible"),
    ],
)
def test_what_cannot_happen_is_refused_with_the_reason(step, refusal, words):
    with pytest.raises(refusal, match=words):
        played(terms(), step)


@pytest.mark.parametrize(
    "change", [{"ends": 0}, {"pieces": 17}, {"first": "green"}, {"teams": (Team(RED), Team(RED))}]
)
def test_impossible_terms_are_refused(change):
    with pytest.raises(Invalid):
        played(replace(terms(), **change))


def test_the_call_of_an_end_reads_well_for_colours_and_for_any_name():
    assert end_sentence(played(terms(), (BLUE, 2))) == "Blue scores 2. Blue leads 2 to 0. Blue starts."
    assert end_sentence(played(terms(), BLANK)) == "Blank end. Level at 0. Red starts."
    named = played(terms(ends=1, names=("The {Ants}", "")), (RED, 2))
    assert end_sentence(named) == "2 for The {Ants}. Game to The {Ants}, 2 to 0."
