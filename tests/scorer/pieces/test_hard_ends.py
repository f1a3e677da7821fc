"""Ends that pass for another score until they are looked at closely. Asking is not enough to pass."""

from dataclasses import replace

import pytest

from scenes import COIN, render
from scenes.random_pieces import laid_on
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.scoring.pipeline import score_picture
from tests.scorer.pieces.ends import END, SCENES, call, lying, scene_of, score, settled, stored, true_call

PLAIN = ["two-stones-that-look-flat", "matt-stone-on-its-own-colour", "glossy-black-stones"]
UNSETTLED = {
    "lone-small-coin": "blurred",
    "partly-covered-1": "object",
}


@pytest.mark.parametrize(
    "name",
    sorted(
        {path.stem for path in SCENES.iterdir()}
        - {"checked-cloth", "card-in-the-rings-own-ink", *UNSETTLED, *PLAIN}
    ),
)
def test_a_hard_end_is_called_or_is_settled_by_a_question_about_one_thing(name):
    assert settled(stored(name), questions=3) == true_call(stored(name))


@pytest.mark.parametrize(("name", "reason"), UNSETTLED.items())
def test_these_take_more_than_a_question_to_settle_but_are_read_rightly(name, reason):
    result = score(stored(name))
    assert (result.reason, call(result)[1:]) == (reason, true_call(stored(name))[1:])


def test_a_card_in_the_rings_own_ink_is_outlined_and_what_it_hides_is_among_the_likely_scores():
    scene = stored("card-in-the-rings-own-ink")
    result = score(scene)
    assert result.reason == "object"
    assert true_call(scene)[1:] in [(one.team, one.points) for one in (result.score, *result.alternatives)]


@pytest.mark.parametrize("radii", [0.3, 0.45, 0.6])
@pytest.mark.parametrize("angle", [0.5, 3.5])
def test_a_coin_that_lies_on_another_of_its_colour_is_asked_about(radii, angle):
    scene = scene_of(COIN, (("red", -48, 8), ("blue", 30, 52)))
    upper = laid_on(scene.pieces[0], scene.pieces[0], radii * COIN.radius_mm, angle)
    result = score(replace(scene, pieces=(*scene.pieces, upper)))
    assert call(result) in (("needs_review", "red", 1), ("needs_review", "red", 2), ("scored", "red", 2))


@pytest.mark.parametrize("name", PLAIN)
def test_these_need_no_question_and_no_sizes(name):
    assert call(score(stored(name), bare=True)) == true_call(stored(name))


def test_a_thing_that_both_looks_find_is_outlined_once():
    scene = scene_of(COIN, props=(lying("disc", END[0][1:], 24, (150, 110, 60)),))
    position = score_picture(Picture(render(scene)), parse_table_config()).position
    assert len([found for found in position.covers if found.nearest < 0.5]) == 1
