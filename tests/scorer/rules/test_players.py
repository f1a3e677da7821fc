"""Whose throw it is, and what a game adds up to."""

import pytest

from scorer.rules import events as e
from scorer.rules import words
from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.history import end_history
from scorer.rules.statistics import appearances, biggest_swing
from tests.playing import BLANK, BLUE, RED, played, seen_shots, terms

PAIRS = ("Ann", "Al"), ("Bo", "Bea")


def throwing_order(agreed, *before):
    steps, order = list(before), []
    while (game := played(agreed, *steps)).turn:
        order.append(game.player)
        steps.append(e.ShotPlayed(game.next_end, game.turn))
    return order


def test_in_two_on_two_coin_curling_teams_alternate_and_each_player_has_two_coins():
    assert throwing_order(terms(players=PAIRS)) == ["Ann", "Bo", "Al", "Bea"] * 2
    assert throwing_order(terms(players=PAIRS), (BLUE, 1))[:2] == ["Bo", "Ann"]


def test_where_a_team_is_a_player_short_one_of_them_plays_an_additional_stone():
    order = throwing_order(terms("table", pieces=4, players=(("A", "B", "C"), ("W", "X", "Y", "Z"))))
    assert "".join(order) == "AWBXCYAZ"


def test_with_more_players_than_pieces_the_others_play_the_next_end():
    agreed = terms(pieces=2, players=(("A", "B", "C"), ()))
    assert throwing_order(agreed, BLANK) == ["C", None, "A", None]


def test_one_against_one_the_turn_moves_with_the_count():
    games = (played(terms(names=("Cat", "Dev")), e.ShotsCorrected(1, count)) for count in range(3))
    assert [game.player for game in games] == ["Cat", "Dev", "Cat"]


def test_the_sides_still_alternate_when_a_correction_changes_the_starter_of_a_counted_end():
    steps = (RED, 1), e.ShotsCorrected(2, 1), e.EndCorrected(1, BLUE, 1)
    games = (played(terms(players=(PAIRS[0], ("Bo",))), *steps, e.ShotsCorrected(2, n)) for n in range(1, 5))
    assert [game.player for game in games] == ["Ann", "Bo", "Al", "Bo"]


@pytest.mark.parametrize(
    ("players", "cause", "field"),
    [
        ((tuple("ABCDE"), ()), "at most 4 players", "teams.0.players"),
        ((("Zoë",), ("ZOE\u0308",)), "Two players are called", "teams.1.players"),
        (((" ",), ()), "empty", "teams.0.players"),
        ((("x" * 41,), ()), "40", "teams.0.players"),
    ],
)
def test_players_that_will_not_do_are_refused_at_their_field(players, cause, field):
    with pytest.raises(Invalid, match=cause) as refusal:
        played(terms(players=players))
    assert refusal.value.field == field


def test_renaming_keeps_the_players_unless_it_names_others():
    game = played(terms(players=PAIRS), e.Renamed(("Ants", "")))
    assert [team.label for team in game.terms.teams] == ["Ants", "Bo & Bea"]
    assert played(terms(players=PAIRS), e.Renamed(("", ""), players=(("Cy",), ()))).player == "Cy"


def test_teams_of_one_name_are_told_apart_by_colour():
    game = played(terms(names=("Sam", "sam")), e.Conceded(BLUE))
    assert words.standing(game) == "Game to Sam (red): sam (blue) conceded."


def test_points_are_split_by_the_hammer_and_a_score_without_it_is_a_steal():
    game = played(terms(ends=4, players=PAIRS), (RED, 2), (BLUE, 3), BLANK, (RED, 4))
    ann, _, bo, _ = appearances(game)
    names = "ends_with_hammer", "points_with_hammer", "ends_without_hammer", "points_without_hammer", "steals"
    assert [[player.counts[name] for name in names] for player in (ann, bo)] == [
        [2, 4, 2, 2, 1],
        [2, 3, 2, 0, 0],
    ]
    assert (ann.outcome["wins"], bo.outcome["losses"], ann.rivals) == (1, 1, ("Bo", "Bea"))


def test_stops_belong_to_the_thrower_and_are_turned_so_that_the_sheet_points_up():
    game = played(terms("table", players=PAIRS), *seen_shots(1, (-0.5, 0.1), (0, 0), (0.3, 0)))
    ann, al, _, bea = appearances(game)
    assert (ann.stops, al.stops, bea.stops) == (((-0.1, -0.5),), ((0, 0.3),), ())


def test_the_biggest_swing_counts_the_points_taken_away_too():
    shots = seen_shots(1, (0.3, 0), (0.9, 0), (0.4, 0.3), (0.1, 0), (0.8, 0.5))
    game = played(terms("table", players=PAIRS), *shots, (BLUE, 1))
    swing = biggest_swing(game)
    assert (swing.shot, swing.points) == (4, 3)
    assert (
        words.swing_sentence(game, swing, "Bea")
        == "Bea, with shot 4 of end 1: from 2 for Ann & Al to 1 for Bo & Bea."
    )


def test_a_shot_after_an_unseen_one_is_given_no_swing():
    last = seen_shots(1, (0.3, 0), (0.1, 0))[-1]
    assert biggest_swing(played(terms(), e.ShotPlayed(1, RED), last, (BLUE, 1))) is None


def test_an_end_that_was_overruled_has_no_shot_of_the_game():
    shots = seen_shots(1, (0.3, 0), (0.1, 0))
    assert biggest_swing(played(terms(), *shots, (BLUE, 1), e.EndCorrected(1, RED, 1))) is None


def test_an_end_lists_every_score_that_it_has_held():
    events = [
        e.Started(terms()),
        e.EndScored(1, RED, 1, "provisional", by="camera"),
        e.EndCorrected(1, RED, 1),
        e.EndScored(2, RED, 4),
        e.EndCorrected(1, BLUE, 2),
        *[e.Undone()] * 4,
        e.EndScored(1, None, 0),
    ]
    assert [(change.team, change.points, change.by, change.message) for change in end_history(events, 1)] == [
        (RED, 1, "camera", "Scored by the camera."),
        (RED, 1, "player", "Confirmed by a player."),
        (BLUE, 2, "player", "Corrected by a player."),
        (RED, 1, "player", "Brought back when a player tapped Undo."),
        (RED, 1, "player", "Brought back when a player tapped Undo. Then a player undid it."),
        (None, 0, "player", "A player entered it by hand."),
    ]


def test_a_voided_game_takes_no_scores_and_voiding_is_not_a_step_to_undo():
    with pytest.raises(Conflict, match="voided"):
        played(terms(), e.Voided(), (RED, 1))
    assert played(terms(), (RED, 1), e.Voided(), e.Voided(False), e.Undone()).ends == ()


def test_shots_played_after_an_end_was_entered_by_hand_belong_to_it():
    game = played(terms(), e.ShotPlayed(1, RED), (RED, 1), e.ShotPlayed(1, BLUE))
    assert (len(game.ends[0].play.shots), game.play.shots) == (2, ())


def test_the_cameras_picture_goes_with_an_end_that_is_undone():
    game = played(terms(), (RED, 1), e.PictureAttached(1, "a", by="camera"), e.Undone(), (BLUE, 1))
    assert game.ends[0].picture is None


def test_a_camera_that_withdraws_its_only_shot_withdraws_its_starter():
    seen = e.StarterNamed(1, BLUE, by="camera"), e.ShotPlayed(1, BLUE), e.ShotsCorrected(1, 0, by="camera")
    assert played(terms(), *seen).first == RED
    assert played(terms(), *seen, e.ShotPlayed(1, BLUE)).first == BLUE
