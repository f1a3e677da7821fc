"""Coins or stones, where nobody has said."""

from dataclasses import replace
from pathlib import Path

import pytest

import shotrock
from scenes import COIN, DOME, GRANITE, coin_board, jpeg, table_sheet
from tests.scorer.pieces.ends import END, call, scene_of

SAMPLES = Path(__file__).parents[3] / "sample_images"
SHORT = (("red", 0, -135), ("blue", 50, -150))  # of the house, where only a coin scores


def blind(scene, **flags):
    return shotrock.score_image(jpeg(scene), **flags)


@pytest.mark.parametrize("tilt_deg", [3, 40])
@pytest.mark.parametrize(("shape", "game"), [(COIN, "coin"), (DOME, "table"), (GRANITE, "table")])
def test_the_picture_tells_the_game_and_is_then_read_as_if_that_were_given(shape, game, tilt_deg):
    picture = jpeg(scene_of(shape, tilt_deg=tilt_deg))
    result = shotrock.score_image(picture)
    assert (result.game, call(result)) == (game, ("scored", "red", 2))
    assert result == shotrock.score_image(picture, game=game)


def test_stones_short_of_the_house_do_not_score_as_coins_would():
    assert call(blind(scene_of(DOME, SHORT))) == ("scored", None, 0)


def test_stones_on_a_coin_board_are_not_called_as_coins():
    result = blind(scene_of(DOME, (("red", 0, -125), ("blue", 130, 0)), print=coin_board(200)))
    assert result.reason == "game_unclear" or result.game == "table"


@pytest.mark.parametrize(("places", "reason"), [(END, None), (SHORT, "game_unclear")])
def test_a_doubt_about_the_game_is_a_question_only_if_the_score_hangs_on_it(monkeypatch, places, reason):
    monkeypatch.setattr("scorer.scoring.pipeline.stones_probability", lambda *_: 0.99)
    result = blind(scene_of(DOME, places))
    assert (result.game, result.reason) == ("table", reason)


def test_stones_of_other_colours_than_red_and_blue_raise_no_such_question(monkeypatch):
    monkeypatch.setattr("scorer.scoring.pipeline.stones_probability", lambda *_: 0.99)
    result = blind(scene_of(DOME, (("yellow", 30, 10), ("red", -20, -60), ("yellow", -70, 40))))
    assert (result.status, result.score.team) == ("scored", "yellow")


def test_a_doubt_is_a_question_too_where_the_other_game_would_be_too_close_to_call(monkeypatch):
    monkeypatch.setattr("scorer.scoring.pipeline.stones_probability", lambda *_: 0.3)
    at_the_edge = ("red", 20, 10), ("red", 0, -99.95 - COIN.radius_mm), ("blue", 135, 0)
    assert blind(scene_of(COIN, at_the_edge)).reason == "game_unclear"


def test_a_game_that_is_given_is_not_second_guessed():
    assert blind(scene_of(DOME), game="coin").game == "coin"


def test_without_a_house_there_is_no_game():
    bare = replace(table_sheet(200), rings=((100, table_sheet(200).paper),), ring_outline_mm=0)
    result = blind(scene_of(DOME, print=bare))
    assert (result.status, result.game) == ("no_house", None)


@pytest.mark.parametrize(("name", "game"), [("table", "table"), ("coin", "coin")])
def test_the_sample_pictures_need_no_flags(name, game):
    result = shotrock.score_image(SAMPLES / f"{name}.jpg")
    assert (result.game, result.status) == (game, "scored")


def test_a_reported_dead_heat_of_two_stones_is_not_measured_as_coins(shared):
    result = shotrock.score_image(shared / "reported/tie-4.jpg")
    assert (result.game, result.status) == ("table", "too_close")
