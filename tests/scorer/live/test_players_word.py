"""The players have the last word, and it lasts."""

import pytest

from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.events import CallMade, EndReplayed, EndScored, ShotsCorrected, Undone
from scorer.scoring.corrections import Correction


def test_nothing_that_happens_in_a_pause_is_a_shot(tabletop):
    play = tabletop("table")
    play.shoot("red", (50, 0))
    play.follower.pause(True)
    tried = play.shoot("yellow", (0, -30))
    assert play.live["sign"] == "paused"
    play.follower.pause(False)
    play.rest()
    assert (play.shots, play.live["headline"], play.shown(tried)["state"]) == (["red"], "Red lies 1", "spare")
    play.take(tried)
    play.shoot("yellow", (0, 60))
    assert (play.shots, play.ends) == (["red", "yellow"], [])


@pytest.mark.parametrize("how", ["tap", "call"])
def test_a_stone_ruled_out_of_play_stays_out_over_a_restart(tabletop, tmp_path, how):
    play = tabletop("table", pieces=1, folder=tmp_path)
    play.shoot("red", (0, 60))
    burned = play.shoot("yellow", (10, 0))
    if how == "tap":
        play.correct("out_of_play", burned)
    else:
        play.tell(CallMade(1, "removed", "yellow", by="player"))
    play.restart()
    assert (play.live["headline"], play.shots) == ("Red lies 1", ["red", "yellow"])
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_shots_after_an_end_was_entered_by_hand_belong_to_that_end(tabletop):
    play = tabletop("table")
    play.shoot("red", (20, -12))
    play.shoot("yellow", (-52, 20))
    play.tell(EndScored(1, "red", 1))
    play.shoot("red", (-8, 28))
    play.shoot("yellow", (40, -72))
    play.clear()
    assert (play.ends, len(play.game.ends[0].play.shots), play.shots) == ([("red", 1, "final")], 4, [])
    play.play_end()
    play.clear()
    assert play.ends[1:] == [("red", 2, "final")]


@pytest.mark.parametrize("game", ["coin", "table"])
def test_play_goes_on_when_the_count_is_one_too_high_and_a_piece_is_played_again(tabletop, game):
    play = tabletop(game)
    red, other = play.teams
    play.shoot(red, (60, -12))
    play.tell(ShotsCorrected(1, 2))
    play.shoot(other, (-52, 20))
    play.take(play.shoot(red, (-8, 28)))
    assert play.ends == []
    play.shoot(red, (-8, 38))
    play.shoot(other, (5, -5))
    play.clear()
    assert (play.ends, len(play.game.ends[0].play.shots)) == ([(other, 1, "final")], 4)


def test_an_end_that_is_replayed_leaves_no_trace(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.tell(EndReplayed(1))
    play.clear()
    assert (play.ends, play.shots) == ([], [])


def test_the_camera_never_overwrites_or_repeats_an_end_that_players_entered(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.tell(EndScored(1, "yellow", 1))
    play.clear()
    assert (play.ends, play.shots) == ([("yellow", 1, "final")], [])
    play.tell(Undone())
    play.rest()
    assert play.ends == []


def test_a_corrected_shot_count_is_believed(tabletop):
    play = tabletop("table")
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.tell(ShotsCorrected(1, 4))  # two more fell short, out of the camera's view
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_corrections_outlast_later_frames_hands_and_shots(tabletop):
    play = tabletop("table")
    wrong = play.shoot("red", (20, 0))
    crumb = play.shoot("red", (0, -35))
    play.correct("recolour", wrong, colour="yellow")
    play.correct("remove", crumb)
    play.correct("add", colour="yellow", at=(0.0, 0.5))
    assert play.live["headline"] == "Yellow lies 2"
    play.touch((10, -20))
    play.shoot("red", (-60, 50))
    assert play.live["headline"] == "Yellow lies 2"
    play.clear()
    assert (play.ends, play.live["pieces"]) == ([("yellow", 2, "final")], [])


def test_the_players_word_on_which_is_closer_settles_the_end(tabletop):
    play = tabletop("coin", pieces=1)
    red, blue = play.shoot("red", (52, 0)), play.shoot("blue", (-52, 0))
    play.correct("closer", red, than=play.shown(blue)["id"])
    play.correct("closer", blue, than=play.shown(red)["id"])  # they change their minds
    play.touch((50, 0))
    play.rest()
    play.clear()
    assert play.ends == [("blue", 1, "final")]


def test_a_correction_that_cannot_hold_is_refused(tabletop):
    play = tabletop("coin")
    coin = play.shoot("red", (52, 0))
    with pytest.raises(Conflict, match="no longer on the board"):
        play.follower.correct(Correction("remove", 99))
    with pytest.raises(Invalid, match="red or blue"):
        play.correct("recolour", coin, colour="green")
    with pytest.raises(Invalid, match="where on the board"):
        play.correct("add", colour="red", at=(40.0, 0.0))
