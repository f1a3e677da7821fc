"""A knocked camera, another light, a lost picture; and the players' own word."""

from dataclasses import replace

import numpy as np
import pytest

import scenes
from scorer.live.corrections import Correction
from scorer.live.follower import Follower
from scorer.pictures.picture import Picture
from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.ruleset import COIN, TABLE
from scorer.setup import Setup
from scorer.table import Table


@pytest.mark.parametrize("game", ["coin", "table"])
@pytest.mark.parametrize("pose", [(0, 0.6, 0), (2, 6, -4), (-5, 20, 6)])
def test_after_a_knock_the_board_is_fitted_again_and_the_end_goes_on(tabletop, game, pose):
    play = tabletop(game, pieces=1)
    red = play.shoot("red", (-52, 0))
    before = play.shown(red)
    play.pose = pose
    play.wait()
    # On the old geometry, this one would seem the farther.
    play.shoot(play.teams[1], (51.2, 0))
    assert (play.shown(red)["id"], play.shown(red)["distance_mm"]) == (
        before["id"],
        pytest.approx(before["distance_mm"], abs=0.2),
    )
    assert (len(play.shots), play.calls, play.live["lying"]["team"]) == (2, [], play.teams[1])


def test_a_knock_in_the_middle_of_a_shot_loses_nothing(tabletop):
    play = tabletop("table")
    play.shoot("red", (-52, 0))
    stone = play.launch("yellow")
    play.glide({stone: (100, 0)}, 0.3)
    play.pose = (2, 6, -4)
    play.glide({stone: (20, 0)})
    play.wait()
    assert (play.shots, play.live["headline"]) == (["red", "yellow"], "Yellow lies 1")


@pytest.mark.parametrize(
    "light", [(0.6, 0.85, 1.05), (1.08, 0.92, 0.7), (0.4, 0.4, 0.4)], ids=["warm", "cool", "dim"]
)
def test_the_teams_keep_their_colours_when_the_light_changes(tabletop, light):
    play = tabletop("coin")
    play.shoot("red", (20, -12))
    play.shoot("blue", (-84, 0))
    play.light = light
    play.wait()
    assert play.follower.eye.light_changed
    play.shoot("red", (-8, 28))
    play.shoot("blue", (40, -72))
    assert play.shots == ["red", "blue", "red", "blue"]
    play.clear()
    assert play.ends == [("red", 2, "final")]


def test_a_lamp_from_any_side_leaves_the_distances_and_their_order():
    places = {"red": (-48.0, 10.0), "yellow": (22.0, -46.0)}
    stones = tuple(scenes.Piece(colour, *at, scenes.GRANITE) for colour, at in places.items())
    scene = scenes.Scene(
        scenes.table_sheet(200), (), scenes.Camera((800, 600), 900, 500), teams=tuple(places)
    )
    with Table(None, Setup(TABLE, 1, tuple(places), 200, 26, 12)) as table:
        follower, film, frames = Follower(table), scenes.Film(), iter(range(99))
        for azimuth, pieces in [(0, ()), (0, stones), (120, stones), (240, stones)]:
            lit = replace(scene, pieces=pieces, light=scenes.Light(azimuth, elevation_deg=40, ambient=0.45))
            for _ in range(5):
                follower.see(film.frame(lit), next(frames) / 5)
            live = table.snapshot.slots["live"].to_json()
            distances = {piece["colour"]: piece["distance_mm"] for piece in live["pieces"]}
            assert distances == pytest.approx({piece.colour: piece.distance_mm for piece in pieces}, abs=0.8)
        assert live["headline"] == "Red lies 1"


def test_no_picture_is_never_no_pieces(tabletop):
    play = tabletop("table", pieces=1)
    play.shoot("red", (20, 0))
    play.shoot("yellow", (0, 60))
    play.light = (0, 0, 0)
    play.wait()
    assert (play.live["sign"], len(play.live["pieces"]), play.ends) == ("searching", 2, [])
    play.light = (1, 1, 1)
    play.wait()
    assert (play.live["sign"], len(play.shots)) == ("ready", 2)
    play.clear()
    assert play.ends == [("red", 1, "final")]


def test_a_shot_played_while_the_camera_was_away_is_found_afterwards(tabletop):
    play = tabletop("table")
    red = play.shoot("red", (20, 0))
    play.pieces.append(replace(red, colour="yellow", at=(0, 60)))
    play.frames += 100
    play.wait()
    assert play.shots == ["red", "yellow"]


def test_a_blurred_frame_is_not_measured(tabletop):
    play = tabletop("table")
    play.blur_px = 3.5
    play.shoot("red", (20, 0))
    assert (play.live["sign"], play.shots) == ("blurred", [])
    play.blur_px = 0.7
    play.wait()
    assert (play.live["sign"], play.shots) == ("ready", ["red"])


def test_corrections_outlast_later_frames_hands_and_shots(tabletop):
    play = tabletop("table", pieces=3)
    wrong = play.shoot("red", (20, 0))
    crumb = play.shoot("red", (0, -35))
    play.correct("recolour", wrong, colour="yellow")
    play.correct("remove", crumb)
    play.correct("add", colour="yellow", at=(0.0, 0.5))
    assert play.live["headline"] == "Yellow lies 2"
    play.reach((10, -20), hold=1)
    play.shoot("red", (-60, 50))
    assert play.live["headline"] == "Yellow lies 2"
    play.clear()
    assert (play.ends, play.live["pieces"]) == ([("yellow", 2, "shots_missing")], [])


def test_the_players_word_on_which_is_closer_settles_the_end(tabletop):
    play = tabletop("coin", pieces=1)
    red, blue = play.shoot("red", (52, 0)), play.shoot("blue", (-52, 0))
    play.correct("closer", red, than=play.shown(blue)["id"])
    play.correct("closer", blue, than=play.shown(red)["id"])  # they change their minds
    play.reach((50, 0), hold=1)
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


def test_a_still_is_fitted_afresh_settles_a_close_call_and_never_advances_the_end(tabletop):
    play = tabletop("coin", pieces=1)
    red, _ = play.shoot("red", (52, 0)), play.shoot("blue", (-52, 0))
    assert play.live["status"] == "too_close"
    # The still sees another field, and resolves what the frames could not.
    red.at, play.pose = (53.5, 0), (3, 14, -8)
    still = Picture(np.ascontiguousarray(play.picture()[10:, 30:]))
    red.at, play.pose = (52, 0), (0, 0, 0)
    assert play.follower.measure(lambda: still)
    assert (play.live["headline"], play.ends, len(play.shots)) == ("Blue lies 1", [], 2)
    play.reach((50, 0), hold=1)
    assert play.live["headline"] == "Blue lies 1"
    play.clear()
    assert play.ends == [("blue", 1, "final")]


def test_a_still_of_pieces_that_have_since_moved_is_dropped(tabletop):
    play = tabletop("coin")
    play.shoot("red", (52, 0))

    def slow_still():
        still = Picture(play.picture())
        play.shoot("blue", (0, -20))
        return still

    assert not play.follower.measure(slow_still)
    assert play.live["headline"] == "Blue lies 1"


def test_a_light_that_changes_in_the_middle_of_a_shot_loses_nothing(tabletop):
    play = tabletop("coin")
    coin = play.launch("red")
    play.light = (0.45, 0.7, 0.95)
    play.glide({coin: (0, 52)})
    coin.spinning = False
    play.wait()
    assert (play.shots, play.live["headline"]) == (["red"], "Red lies 1")


def test_another_board_in_place_of_the_first_is_found_and_followed(tabletop):
    play = tabletop("table", started=False)
    play.shoot("red", (20, 0))
    play.kind, play.pieces = "coin", []
    play.table.set_setup(replace(play.table.snapshot.setup, rules=COIN, teams=("red", "blue")))
    play.wait(1.5)
    play.shoot("blue", (0, 52))
    assert (play.live["game"], play.live["headline"]) == ("coin", "Blue lies 1")
