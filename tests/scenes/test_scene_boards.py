import numpy as np
import pytest

from scenes import random_scene, render, truth
from scenes.boards import KINDS, any_board, no_house
from scenes.home_prints import STYLES

SMALL = (240, 180)


@pytest.mark.parametrize("style", STYLES)
def test_a_style_changes_the_look_of_a_board_and_not_its_house(style):
    plain, styled = (random_scene(3, size=SMALL, game="coin", style=one) for one in (False, style))
    assert truth(styled)["house_mm"] == pytest.approx(truth(plain)["house_mm"], abs=0.01)
    assert np.abs(render(styled).astype(int) - render(plain)).mean() > 1


def test_the_seeds_spread_over_every_kind_of_board_and_every_tilt():
    scenes = [any_board(seed, SMALL) for seed in range(60)]
    assert {scene.print.style for scene in scenes} == set(KINDS)
    assert {scene.camera.tilt_deg // 15 for scene in scenes} == set(range(5))
    assert 0 < sum(bool(scene.bulges) for scene in scenes) < 30


def test_a_picture_with_no_house_has_at_most_one_ring_printed():
    for seed in range(30):
        design = no_house(seed, SMALL).print
        assert sum(ink != design.paper for _, ink in design.rings) + bool(design.ring_outline_mm) <= 1
