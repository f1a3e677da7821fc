"""Ends that pass for another score until the deciding pieces are looked at closely."""

import pytest

from scenes import COIN, random_scene, render, truth
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.scoring.pipeline import score_picture
from tests.scorer.pieces.ends import END, call, lying, scene_of, score

ENDS = {
    "a bottle cap among grey stones": 365007,
    "a bottle cap among silver coins": 365690,
    "a bottle cap on its own colour": 361097,
    "a sticker in a team's colour": 362883,
    "a card in the ring's own ink": 351042,
    "a slip in the other team's colour on a coin": 364728,
    "a crisp on a coin on its own colour": 341515,
    "a coin on its own colour under another": 364675,
    "a coin on its own colour under a sheen": 364615,
    "a stone that glare turns pink": 361511,
    "a logo on a button in a team's colour": 371924,
    "a stone dead on the button": 351605,
}


@pytest.mark.parametrize("seed", ENDS.values(), ids=ENDS.keys())
def test_an_untidy_end_is_called_rightly_or_asked_about(seed):
    scene = random_scene(seed, clutter=True)
    result, true = score(scene), truth(scene)["score"]
    assert result.status == "needs_review" or call(result) == ("scored", true["team"], true["points"])


def test_a_printed_ring_that_shows_from_under_a_coin_is_no_second_coin():
    result = score(random_scene(367302, clutter=True, coins=True))
    assert result.status == "needs_review" or call(result) == ("scored", "copper", 1)


def test_a_logo_on_the_button_costs_no_call():
    scene = random_scene(365047, clutter=True)
    assert (scene.variant, call(score(scene))) == ("logo", ("scored", "blue", 2))


def test_a_thing_that_both_views_find_is_outlined_once():
    scene = scene_of(COIN, props=(lying("disc", END[0][1:], 24, (150, 110, 60)),))
    position = score_picture(Picture(render(scene)), parse_table_config()).position
    assert len([found for found in position.obstructions if found.nearest < 0.5]) == 1
