"""Sorting pieces into teams, from their colours alone: hue in degrees, saturation, and value."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.taught import TeamSample
from scorer.config_parsing import parse_table_config
from scorer.pieces.colours import stored_bgr
from scorer.pieces.teams import sort_into_teams
from scorer.position import Shape

RED, BLUE, GREEN, YELLOW = (358, 0.8, 0.7), (220, 0.75, 0.6), (130, 0.7, 0.5), (50, 0.8, 0.95)
COPPER, BRASS, STEEL = (22, 0.6, 0.5), (42, 0.55, 0.6), (200, 0.04, 0.6)
CLEAR = 4  # log odds


def teams_of(*colours, samples=(), doubtful=0, **flags):
    config = replace(parse_table_config(**flags), team_samples=samples)
    telling = np.arange(len(colours)) < len(colours) - doubtful
    return sort_into_teams(
        np.array(colours, float), telling, config, Shape(0.13, 0.14 if config.rules.on_sheet else 0.02)
    )


def is_clear(teams):
    named = min(teams.naming[colour] for colour in teams.names if colour in teams.colours) > CLEAR
    return (teams.leads > CLEAR).all() and named and not teams.better_names and None not in teams.colours


def test_each_piece_goes_to_the_team_of_its_colour():
    teams = teams_of(RED, BLUE, BLUE, RED)
    assert (teams.colours, is_clear(teams)) == (["red", "blue", "blue", "red"], True)


def test_dark_and_bright_coins_of_one_metal_are_one_team():
    teams = teams_of(
        (21, 0.65, 0.28), (24, 0.55, 0.85), (41, 0.5, 0.3), (44, 0.55, 0.95), teams="copper,gold"
    )
    assert (teams.colours, is_clear(teams)) == (["copper", "copper", "gold", "gold"], True)


@pytest.mark.parametrize("tint_deg", [-8, 0, 8])
def test_two_metals_are_told_apart_by_comparison_when_the_light_tints_both(tint_deg):
    coins = [(hue + tint_deg + wear, 0.55, 0.5) for hue in (23, 39) for wear in (-1, 0, 0.5, 1)]
    teams = teams_of(*coins, teams="gold,copper")
    assert (teams.colours, is_clear(teams)) == (["copper"] * 4 + ["gold"] * 4, True)


def test_a_coin_halfway_between_two_metals_is_unclear():
    assert teams_of(COPPER, COPPER, BRASS, BRASS, (32, 0.57, 0.55), teams="copper,gold").leads[-1] < CLEAR


def test_so_is_a_lone_coin_that_either_name_fits():
    assert teams_of((32, 0.57, 0.55), teams="copper,gold").leads[0] < CLEAR


@pytest.mark.parametrize("names", ["silver,copper", "gold,silver", "red,blue"])
def test_names_that_do_not_fit_are_noticed(names):
    assert teams_of(*[COPPER] * 4, *[BRASS] * 4, teams=names).better_names == ("copper", "gold")


@pytest.mark.parametrize("coins", [[COPPER], [(16, 0.6, 0.7)] * 2, [(16, 0.6, 0.67), (232, 0.16, 0.7)]])
def test_a_coin_or_two_of_loose_change_is_not_called_red_or_blue(coins):
    assert not is_clear(teams_of(*coins))


def test_a_red_coin_in_warm_light_is_red_and_plainly_so_beside_a_blue_one():
    assert teams_of((8, 0.75, 0.7)).colours == ["red"]
    assert is_clear(teams_of((8, 0.75, 0.7), BLUE))


def test_an_everyday_name_for_a_metal_will_do():
    teams = teams_of(BRASS, BRASS, STEEL, STEEL, teams="yellow,silver")
    assert (teams.colours, is_clear(teams)) == (["yellow", "yellow", "silver", "silver"], True)


def test_a_piece_of_a_third_colour_is_neither_teams():
    assert teams_of(RED, RED, BLUE, BLUE, GREEN).colours == ["red", "red", "blue", "blue", None]


def test_stones_that_nobody_named_get_their_colours_names():
    assert teams_of(YELLOW, GREEN, YELLOW, game="table").colours == ["yellow", "green", "yellow"]


def test_one_colour_in_light_and_shade_is_not_split_in_two():
    assert teams_of(RED, (357, 0.76, 0.4), (0, 0.82, 0.75), (358, 0.8, 0.42), game="table").names == ("red",)


def test_a_doubtful_mark_does_not_found_a_team():
    teams = teams_of(RED, RED, GREEN, game="table", doubtful=1)
    assert (teams.names, teams.colours[-1]) == (("red",), None)


METALS = tuple(
    TeamSample(team, stored_bgr(np.array(hsv))) for team, hsv in (("red", BRASS), ("blue", COPPER))
)


def test_one_taught_piece_of_each_side_overrules_the_names():
    teams = teams_of(COPPER, (40, 0.5, 0.4), BRASS, (24, 0.62, 0.7), samples=METALS)
    assert (teams.colours, is_clear(teams), teams.as_taught) == (["blue", "red", "red", "blue"], True, True)


@pytest.mark.parametrize("game", ["coin", "table"])
def test_a_set_that_is_plainly_not_the_taught_one_goes_by_its_colours(game):
    teams = teams_of(RED, BLUE, BLUE, RED, samples=METALS, game=game)
    assert (teams.colours, is_clear(teams), teams.as_taught) == (["red", "blue", "blue", "red"], True, False)


def test_a_set_that_fits_neither_the_teaching_nor_the_names_is_called_what_it_looks_like():
    teams = teams_of(RED, GREEN, GREEN, RED, samples=METALS)
    assert (teams.better_names, teams.as_taught) == (("green", "red"), False)


@pytest.mark.parametrize("hue_deg", range(-4, 22, 2))
def test_a_taught_team_that_the_light_tints_is_not_given_to_the_other_without_a_question(hue_deg):
    teams = teams_of((hue_deg % 360, 0.62, 0.52), (hue_deg % 360, 0.65, 0.5), samples=METALS)
    assert teams.colours == ["blue", "blue"] or not is_clear(teams)


@given(
    st.lists(st.sampled_from([RED, BLUE, GREEN]), min_size=1, max_size=8), st.randoms(use_true_random=False)
)
def test_the_order_of_the_pieces_changes_nothing(colours, random):
    shuffled = random.sample(colours, len(colours))
    first, second = (dict(zip(order, teams_of(*order).colours, strict=True)) for order in (colours, shuffled))
    assert first == second
