"""Ends that pass for another score until they are looked at closely. Asking is not enough to pass."""

import pytest

from scenes import COIN, render
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.scoring.pipeline import score_picture
from tests.scorer.pieces.ends import END, SCENES, call, lying, scene_of, score, settled, stored, true_call

PLAIN = ["two-stones-that-look-flat", "matt-stone-on-its-own-colour", "glossy-black-stones"]
UNSETTLED = {
    "card-in-the-rings-own-ink": "object",
    "lone-small-coin": "colours_unclear",
    "partly-covered-1": "object",
}


@pytest.mark.parametrize(
    "name", sorted({path.stem for path in SCENES.iterdir()} - {"checked-cloth", *UNSETTLED, *PLAIN})
)
def test_a_hard_end_is_called_or_is_settled_by_a_question_about_one_thing(name):
    assert settled(stored(name), questions=3) == true_call(stored(name))


@pytest.mark.parametrize(("name", "reason"), UNSETTLED.items())
def test_these_take_more_than_a_question_to_settle_but_are_read_rightly(name, reason):
    result = score(stored(name))
    assert (result.reason, call(result)[1:]) == (reason, true_call(stored(name))[1:])


@pytest.mark.parametrize("name", PLAIN)
def test_these_need_no_question_and_no_sizes(name):
    assert call(score(stored(name), bare=True)) == true_call(stored(name))


def test_a_thing_that_both_looks_find_is_outlined_once():
    scene = scene_of(COIN, props=(lying("disc", END[0][1:], 24, (150, 110, 60)),))
    position = score_picture(Picture(render(scene)), parse_table_config()).position
    assert len([found for found in position.covers if found.nearest < 0.5]) == 1
