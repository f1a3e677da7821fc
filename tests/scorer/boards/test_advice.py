import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

from scenes import Light, Piece, Sensor
from scorer.boards.advice import advise
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.locate import locate_board
from scorer.rules.ruleset import COIN, TABLE
from scorer.scoring.pipeline import score_picture


def advice_on(picture, rules):
    return {
        one.kind: one
        for one in advise(picture.bgr, locate_board(picture, TableConfig.for_game(rules)), rules)
    }


def test_a_good_mounting_gets_no_advice(film, coin, sheet):
    assert advice_on(film(coin), COIN) == advice_on(film(sheet), TABLE) == {}


@pytest.mark.parametrize(
    ("camera", "kind", "serious"),
    [
        ({"aim_mm": (0, 120)}, "house_cut_off", True),
        ({"aim_mm": (0, 70)}, "no_room", False),
        ({"distance_mm": 900}, "too_far", False),
        ({"tilt_deg": 55}, "tilted", False),
        ({"tilt_deg": 73}, "tilted", True),
    ],
)
def test_a_poor_aim_is_named(film, coin, camera, kind, serious):
    assert advice_on(film(coin, **camera), COIN)[kind].serious == serious


@pytest.mark.parametrize("tilt_deg", [50, 65])
def test_a_low_seat_is_told_the_gap_that_it_can_call(film, coin, tilt_deg):
    message = advice_on(film(coin, tilt_deg=tilt_deg), COIN)["tilted"].message
    here_mm, above_mm = map(float, re.findall(r"([\d.]+) mm", message))

    def status(gap_mm):
        end = replace(coin, pieces=(Piece("red", 35, 35), Piece("blue", -49.5 - gap_mm, 0)))
        return score_picture(film(end, tilt_deg=tilt_deg), TableConfig.for_game(COIN)).status

    assert here_mm > above_mm
    assert (status(here_mm / 4), status(2 * here_mm)) == ("too_close", "scored")


def test_a_back_line_beyond_the_picture_is_said_to_be_out_of_view(film, sheet):
    advice = advice_on(film(sheet, aim_mm=(0, -152)), TABLE)
    assert advice["no_back_line"].message.startswith("The back line is out of view")
    assert "no_hog_line" not in advice


def test_blur_is_named(film, coin):
    assert (
        "too blurred" in advice_on(film(replace(coin, sensor=Sensor(blur_px=2.8))), COIN)["blurred"].message
    )


def test_glare_is_named_but_pale_pieces_on_a_dark_ring_are_not_glare(film, coin):
    veil = np.zeros((600, 800), np.float32)
    cv2.circle(veil, tuple(map(round, coin.pixel(80, 0))), 70, 130, -1)
    glared = np.minimum(film(coin).bgr + cv2.GaussianBlur(veil, (0, 0), 30)[..., None], 255).astype(np.uint8)
    assert "glare on the house" in advice_on(Picture(glared), COIN)["glare"].message
    pale = replace(coin, pieces=(Piece("white", 83, 0), Piece("silver", 79, 27)))
    assert "glare" not in advice_on(film(pale), COIN)


def test_overexposure_is_named(film, coin):
    assert "too_bright" in advice_on(film(replace(coin, light=Light(exposure=2.0))), COIN)


def test_a_dark_picture_asks_for_light_and_an_empty_one_for_the_house():
    assert list(advice_on(Picture(np.full((600, 800, 3), 8, np.uint8)), COIN)) == ["dark"]
    assert list(advice_on(Picture(np.full((600, 800, 3), 180, np.uint8)), COIN)) == ["no_house"]
