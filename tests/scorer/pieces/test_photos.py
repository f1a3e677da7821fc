"""Rendered ends, scored as a user would score them."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import shotrock
from scenes import (
    COIN,
    DOME,
    GRANITE,
    Light,
    Prop,
    Sensor,
    coin_board,
    jpeg,
    random_scene,
    render,
    table_sheet,
)
from tests.scorer.pieces.ends import END, GREEN, SIZE, call, errors_mm, scene_of, score

POOR = pytest.mark.parametrize("sensor", [Sensor(blur_px=2.0), Sensor(jpeg_quality=20)], ids=["blur", "jpeg"])
KINDS = pytest.mark.parametrize("shape", [COIN, DOME, GRANITE], ids=lambda shape: shape.kind)


@KINDS
@pytest.mark.parametrize("tilt_deg", [3, 40])
def test_a_pieces_height_does_not_move_it_in_a_tilted_picture(shape, tilt_deg):
    scene = scene_of(shape, tilt_deg=tilt_deg, print=table_sheet(200, outer=GREEN, inner=GREEN))
    result = score(scene)
    assert (call(result), len(result.pieces)) == (("scored", "red", 2), 4)
    assert max(error for error, _ in errors_mm(scene, result)) < (0.3 if shape is COIN else 1.0)


@KINDS
def test_the_size_and_the_teams_come_from_the_picture(shape):
    places = [({"red": "green", "blue": "yellow"}[colour], x, y) for colour, x, y in END]
    scene = scene_of(shape, places, teams=("green", "yellow"), print=table_sheet(200))
    result = score(scene, bare=True, teams=None)
    assert (call(result), len(result.pieces)) == (("scored", "green", 2), 4)


@pytest.mark.parametrize("azimuth_deg", [20, 200])
def test_a_stone_and_its_hard_shadow_are_not_taken_for_a_larger_stone(azimuth_deg):
    drum = replace(DOME, belly=0.5, top=0.8, foot=0.8, height_mm=17)
    scene = scene_of(drum, light=Light(azimuth_deg, elevation_deg=60, softness_deg=3, ambient=0.3))
    assert max(error for error, _ in errors_mm(scene, score(scene, bare=True))) < 1.0


@KINDS
@pytest.mark.parametrize("azimuth_deg", [20, 140, 260])
def test_touching_pieces_on_their_own_colour_keep_their_places_under_a_lamp_from_any_side(shape, azimuth_deg):
    places = (("red", 13, 13), ("blue", 0, -83), ("blue", 26, -79), ("red", -13, 15))
    scene = scene_of(shape, places, light=Light(azimuth_deg, elevation_deg=45, softness_deg=5, ambient=0.35))
    result = score(scene)
    assert (call(result), len(result.pieces)) == (("scored", "red", 2), 4)
    assert all(error < 1.5 * stated for error, stated in errors_mm(scene, result))


@KINDS
def test_a_piece_dead_on_the_button_is_seen(shape):
    result = score(scene_of(shape, (("blue", 0.2, 0), *END[1:])))
    assert (result.score.team, result.score.points) == ("blue", 1)
    assert result.pieces[0].distance_mm < 1


def test_a_button_in_a_teams_colour_and_a_pieces_size_is_print():
    scene = scene_of(COIN, END[1:])
    picture = render(scene)
    turns = np.linspace(0, 2 * np.pi, 60)
    button = np.array([scene.pixel(13 * np.cos(turn), 13 * np.sin(turn)) for turn in turns])
    cv2.fillConvexPoly(picture, np.rint(button * 16).astype(np.int32), (190, 90, 40), cv2.LINE_AA, 4)
    assert call(score(scene, cv2.imencode(".png", picture)[1].tobytes())) == ("scored", "red", 1)


def test_pieces_evenly_spaced_in_a_row_are_not_taken_for_print():
    scene = scene_of(COIN, [("red", x, 50) for x in (-50, 0, 50)], light=Light(elevation_deg=88, ambient=0.9))
    assert call(score(scene)) == ("scored", "red", 3)


@pytest.mark.parametrize("shape", [COIN, GRANITE], ids=lambda shape: shape.kind)
@pytest.mark.parametrize(("gap_mm", "status"), [(0, "too_close"), (1.5, "scored")])
def test_a_dead_heat_is_too_close_and_a_gap_that_a_ruler_just_shows_is_called(shape, gap_mm, status):
    result = score(scene_of(shape, (("red", 50, 0), ("blue", -50 - gap_mm, 0), ("blue", 0, -85))))
    assert result.status == status
    assert result.closest == ("red" if gap_mm else None)


def test_coins_in_a_corner_area_or_beside_the_board_never_count():
    scene = scene_of(COIN, (("red", 20, 50), ("red", 138, 138), ("red", -178, 0), ("blue", -138, 138)))
    assert call(score(scene)) == ("scored", "red", 1)


def test_a_stone_on_the_back_line_does_not_count_though_it_touches_the_house():
    assert call(score(scene_of(GRANITE, (("red", 20, 50), ("red", 0, 111))))) == ("scored", "red", 1)


@pytest.mark.parametrize("bare", [False, True])
def test_an_empty_board_is_a_blank_end(bare):
    result = score(scene_of(COIN, ()), bare=bare)
    assert (call(result), len(result.pieces)) == (("scored", None, 0), 0)


@pytest.mark.parametrize("seed", [2, 10, 31])
def test_round_letters_on_an_empty_board_are_not_small_pieces(seed):
    scene = replace(random_scene(seed, view="overhead", size=(1024, 768)), pieces=())
    result = shotrock.score_image(jpeg(scene), game=scene.print.game)
    assert (result.score.team, len(result.pieces)) == (None, 0) and result.confidence > 0.9


@pytest.mark.parametrize("skin", [(236, 196, 174), (104, 68, 48)], ids=["pale", "dark"])
def test_a_hand_over_the_house_needs_review(skin):
    result = score(scene_of(COIN, props=(Prop("hand", 30, 0, heading_deg=180, skin=skin),)))
    assert (result.status, result.reason) == ("needs_review", "hand")


def test_a_piece_of_a_third_colour_that_could_count_needs_review():
    result = score(scene_of(COIN, (*END, ("green", 15, 12))), teams="red,blue")
    assert (result.status, result.reason) == ("needs_review", "colours_unclear")


@pytest.mark.parametrize("piece_mm", [17, 40])
def test_a_mistyped_piece_size_is_named_and_never_passes_for_a_blank_end(piece_mm):
    result = score(scene_of(COIN), piece_mm=piece_mm)
    assert (result.status, result.reason, result.score.points) == ("needs_review", "piece_size", 2)


@pytest.mark.parametrize("sensor", [Sensor(blur_px=3), Sensor(2, jpeg_quality=20)], ids=["blur", "jpeg"])
def test_a_picture_too_poor_to_show_a_coin_on_its_own_colour_needs_review(sensor):
    result = score(scene_of(COIN, sensor=sensor))
    assert (result.status, result.reason) == ("needs_review", "blurred")


def test_so_does_a_picture_reduced_to_a_small_palette():
    scene = scene_of(COIN)
    Image.fromarray(render(scene)[..., ::-1]).quantize(32).save(file := io.BytesIO(), "PNG")
    result = score(scene, file.getvalue())
    assert result.status == "needs_review"


@POOR
def test_blur_and_heavy_compression_widen_the_interval(sensor):
    green = coin_board(200, outer=GREEN, inner=GREEN)
    clean, poor = (score(scene_of(COIN, sensor=used, print=green)) for used in (Sensor(), sensor))
    assert call(poor)[1:] == call(clean)[1:] and poor.confidence > 0.99
    assert all(
        a.uncertainty_mm > 1.2 * b.uncertainty_mm for a, b in zip(poor.pieces, clean.pieces, strict=True)
    )


@settings(max_examples=5)
@given(
    seed=st.integers(0, 10_000),
    turn_deg=st.integers(0, 359),
    mirrored=st.booleans(),
    scale=st.sampled_from([0.75, 1.0, 1.4]),
)
def test_a_turned_mirrored_or_rescaled_picture_gets_the_same_call(seed, turn_deg, mirrored, scale):
    scene = random_scene(seed, size=SIZE, gap_mm=6.0)
    upright = Image.fromarray(render(scene)[..., ::-1])
    changed = upright.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else upright
    changed = changed.rotate(turn_deg, Image.Resampling.BICUBIC, expand=True, fillcolor=(120, 120, 120))
    changed = changed.resize([round(side * scale) for side in changed.size], Image.Resampling.LANCZOS)
    results = []
    for picture in (upright, changed):
        picture.save(file := io.BytesIO(), "JPEG", quality=92)
        results.append(score(scene, file.getvalue()))
    assert call(results[0]) == call(results[1])
