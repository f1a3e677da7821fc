"""What players have taught is a prior, which plain evidence overturns."""

from dataclasses import replace

import pytest

from scenes import COIN, DOME, coin_board, render
from scenes.marks import Disc, Mark
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.pieces.teaching import spot_at
from scorer.scoring.pipeline import score_picture
from tests.scorer.pieces.ends import GREEN, call, scene_of


def ignoring(scene, at_mm, game):
    picture, config = Picture(render(scene)), parse_table_config(game=game)
    spot = spot_at(picture, score_picture(picture, config).position, scene.pixel(*at_mm))
    return replace(config, ignored_spots=(spot,))


@pytest.mark.parametrize(("shape", "game"), [(COIN, "coin"), (DOME, "table")], ids=["coin", "stone"])
def test_a_plain_piece_as_far_out_as_an_ignored_mark_of_its_colour_is_asked_about(shape, game):
    config = ignoring(scene_of(shape, (("red", 0, 50), ("blue", -80, 0))), (0, 50), game)
    later = scene_of(shape, (("red", -50, 0), ("blue", 0, 75), ("red", 90, 0)))
    asked = score_picture(Picture(render(later)), config)
    assert (call(asked), asked.reason) == (("needs_review", "red", 1), "object")
    beaten = scene_of(shape, (("red", -50, 0), ("red", 0, 60), ("blue", 5, 10), ("red", 38, 0)))
    assert call(score_picture(Picture(render(beaten)), config)) == ("scored", "blue", 1)


def test_a_coin_on_part_of_a_large_ignored_mark_is_not_passed_over():
    board = replace(coin_board(200), artwork=(Mark(Disc((0, 50), 26), GREEN),))
    config = ignoring(scene_of(COIN, (("red", 70, 0), ("blue", -80, 0)), print=board), (0, 50), "coin")
    later = scene_of(COIN, (("red", 70, 0), ("blue", 0, 46)), print=board)
    assert score_picture(Picture(render(later)), config).reason == "object"
    beside = scene_of(COIN, (("red", 70, 0), ("blue", 0, -46)), print=board)
    assert call(score_picture(Picture(render(beside)), config)) == ("scored", "blue", 1)
