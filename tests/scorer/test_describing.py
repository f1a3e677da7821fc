"""A table as flags, forms and profiles describe it."""

import pytest

from calibration.profile import Profile
from scorer.config_parsing import ConfigError, parse_table_config


def test_each_game_brings_its_own_defaults():
    coin, table, ice = (parse_table_config(game=game) for game in (None, "table", "ice"))
    assert (coin.rules.name, coin.pieces, coin.teams, coin.house_mm) == ("coin", 4, ("red", "blue"), None)
    assert (table.pieces, table.teams, table.house_mm) == (8, None, None)
    assert (ice.house_mm, ice.piece_mm) == (3658, 290)


def test_a_flag_overrides_the_profile_and_a_blank_field_does_not():
    profile = Profile(game="table", pieces=4, house_mm=200, piece_mm=28)
    setup = parse_table_config(house_mm=210, piece_mm=" ", profile=profile)
    assert (setup.rules.name, setup.pieces, setup.house_mm, setup.piece_mm) == ("table", 4, 210, 28)


@pytest.mark.parametrize(
    "typed", [254, "254", " 254.0 ", "254,0", "254mm", "25,4 CM", "0.254 m", "10in", '10"']
)
def test_a_length_may_be_typed_in_any_usual_way(typed):
    assert parse_table_config(house_mm=typed).house_mm == pytest.approx(254)


@pytest.mark.parametrize("typed", ["red,blue", "Red, Blue", "RED blue", ["red", " blue"]])
def test_so_may_the_teams(typed):
    assert parse_table_config(game=" Table", teams=typed).teams == ("red", "blue")


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"game": "darts"}, "game cannot be 'darts'"),
        ({"teams": "red"}, "teams must be two colours"),
        ({"teams": "red,red"}, "different"),
        ({"teams": "red,pink"}, "cannot be 'pink'"),
        ({"pieces": 0}, "pieces must be a whole number"),
        ({"pieces": 2.5}, "pieces must be a whole number"),
        ({"house_mm": 0}, "house_mm must be between"),
        ({"house_mm": float("inf")}, "house_mm must be between"),
        ({"house_mm": "nan"}, "house_mm must be a length"),
        ({"house_mm": "3,658"}, "could be 3658 or 3.658"),
        ({"house_mm": 20, "piece_mm": 26}, "both are in millimetres"),
        ({"piece_mm": 2.6, "piece_height_mm": 14}, "both are in millimetres"),
    ],
)
def test_a_mistake_is_named(wrong, words):
    with pytest.raises(ConfigError, match=words):
        parse_table_config(**wrong)
