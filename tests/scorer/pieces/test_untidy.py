"""Clutter, glare, shadows and pocket change."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.layout import Layout
from scenes import (
    COIN,
    DOME,
    GRANITE,
    Camera,
    Decal,
    Glare,
    Light,
    Look,
    Prop,
    Shadow,
    coin_board,
    render,
    table_sheet,
)
from scenes.home_prints import STYLES, restyled
from scenes.prints import PAPER, RED
from scenes.random_pieces import laid_on
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.pieces.detect import detect_pieces
from scorer.pieces.teaching import spot_at, team_sample
from scorer.scoring.pipeline import score_picture
from scorer.session.tapping import tapped_piece
from tests.scorer.pieces.ends import END, GREEN, call, errors_mm, lying, scene_of, score, settled, stored

SHOT = END[0][1:]
STRIPED = Light(shadows=(Shadow((70, -40), 70, depth=0.65, blur_mm=0.6),))


def changed(scene, index, **changes):
    pieces = list(scene.pieces)
    pieces[index] = replace(pieces[index], **changes)
    return replace(scene, pieces=tuple(pieces))


def metal(scene):
    teams = {"red": "copper", "blue": "gold"}
    pieces = (
        replace(piece, colour=teams[piece.colour], shape=replace(piece.shape, metallic=True), look=Look(seed))
        for seed, piece in enumerate(scene.pieces)
    )
    return replace(scene, pieces=tuple(pieces), teams=("copper", "gold"))


@pytest.mark.parametrize(
    ("kind", "colour"),
    [("disc", (150, 110, 60)), ("card", PAPER), ("polygon", RED)],
    ids=["mat", "white", "ink"],
)
def test_a_thing_over_the_shot_coin_is_outlined_and_asked_about(kind, colour):
    picture = Picture(render(scene_of(COIN, props=(lying(kind, SHOT, 30, colour),))))
    decision = score_picture(picture, parse_table_config())
    assert (decision.status, decision.reason) == ("needs_review", "object")
    nearest = min(decision.position.covers, key=lambda found: found.nearest)
    assert nearest.nearest < math.hypot(*SHOT) / 100 and len(nearest.outline) > 2


def test_a_white_slip_on_white_paper_could_hide_a_coin_too():
    result = score(scene_of(COIN, END[:2], props=(lying("card", (-105, -75), 22, PAPER),)))
    assert (result.status, result.reason) == ("needs_review", "object")


@pytest.mark.parametrize("at_mm", [(12, -20), (-30, 10)])
def test_a_slip_of_the_boards_own_paper_with_no_thickness_is_asked_about(at_mm):
    scene = scene_of(
        COIN, (("red", *at_mm), *END[2:]), props=(lying("card", at_mm, 34, PAPER, thickness_mm=0.1),)
    )
    assert score(scene).reason == "object"


def test_a_mug_where_no_coin_could_count_costs_nothing():
    assert call(score(scene_of(COIN, props=(Prop("mug", -100, 95),)))) == ("scored", "red", 2)


def test_nor_does_a_thing_in_the_house_when_every_coin_shows():
    scene = scene_of(COIN, props=(lying("card", (-12, 32), 14, (60, 60, 60), height_mm=0),))
    assert call(score(scene, pieces=2)) == ("scored", "red", 2)


def test_glare_that_burns_out_the_shot_coin_is_named():
    result = score(scene_of(COIN, light=Light(glares=(Glare(SHOT, 26, strength=3),))))
    assert (result.status, result.reason) == ("needs_review", "glare")


@pytest.mark.parametrize("shape", [COIN, GRANITE], ids=lambda shape: shape.kind)
def test_a_hard_shadow_across_the_house_changes_nothing(shape):
    scene = scene_of(
        shape,
        light=STRIPED,
        print=(coin_board if shape is COIN else table_sheet)(200, outer=GREEN, inner=GREEN),
    )
    assert call(score(scene)) == ("scored", "red", 2)


def test_a_coin_on_its_own_colour_under_a_shadows_edge_is_never_lost():
    assert settled(scene_of(COIN, light=STRIPED)) == ("scored", "red", 2)


def test_a_bottle_cap_by_the_button_never_scores():
    scene = scene_of(COIN, END[2:], props=(lying("cap", SHOT, 14, RED, 0, thickness_mm=6),))
    assert settled(scene, questions=3) == ("scored", "blue", 2)


@pytest.mark.parametrize("shape", [COIN, DOME], ids=lambda shape: shape.kind)
@pytest.mark.parametrize(("kind", "at_mm", "size_mm"), [("logo", (0, 0), 13), ("sticker", (50, -20), 9)])
def test_a_logo_or_a_sticker_in_a_teams_colour_never_scores(shape, kind, at_mm, size_mm):
    scene = scene_of(shape, ())
    decals = (Decal(kind, at_mm, size_mm, (RED, PAPER, RED), seed=2),)
    assert settled(replace(scene, print=replace(scene.print, decals=decals)), bare=True) == (
        "scored",
        None,
        0,
    )


def test_a_cloth_of_coin_sized_checks_does_not_crowd_out_the_coins_in_the_house():
    scene = stored("checked-cloth")
    picture, config = Picture(render(scene)), parse_table_config(teams=scene.teams)
    edgeless = replace(detect_pieces(picture, config).board, layout=Layout())
    found = edgeless.camera.to_image([p.at for p in detect_pieces(picture, config, board=edgeless).pieces])
    in_house = [piece for piece in scene.pieces if piece.distance_mm < scene.print.house_mm / 2]
    assert all(min(math.dist(px, scene.pixel(p.x_mm, p.y_mm)) for px in found) < 5 for p in in_house)


def test_the_centre_decides_between_coins_of_different_sizes():
    scene = changed(
        scene_of(COIN, (("red", 52, 0), ("blue", -54, 0), ("blue", 0, -120))),
        0,
        shape=replace(COIN, diameter_mm=18),
    )
    result = score(scene)
    assert settled(scene, questions=1) == ("scored", "red", 1)
    assert max(error for error, _ in errors_mm(scene, result)) < 0.4


@pytest.mark.parametrize(
    "odd",
    [
        {"look": Look(1, brightness=0.4, tarnish=0.5)},
        {"look": Look(2, brightness=1.5, shine=1.0)},
        {"look": Look(4, second=(190, 190, 186))},
        {"shape": replace(COIN, metallic=True, sides=7)},
        {"shape": replace(COIN, metallic=True, hole=0.25)},
    ],
    ids=["dark", "bright", "two metals", "seven sides", "hole"],
)
def test_an_odd_coin_counts_like_any_other(odd):
    scene = changed(metal(scene_of(COIN)), 0, **odd)
    result = score(scene, bare=True)
    look = odd.get("look")  # which of two metals is its team, and is a dark rim another coin?
    questions = int(bool(look and (look.second or look.brightness < 1)))
    assert (settled(scene, bare=True, questions=questions), len(result.pieces)) == (
        ("scored", "copper", 2),
        4,
    )
    assert max(error for error, _ in errors_mm(scene, result)) < 0.6


def test_a_coin_half_under_another_is_still_read():
    scene = scene_of(COIN, print=coin_board(200, outer=GREEN, inner=GREEN))
    under, second, upper, last = scene.pieces
    scene = replace(scene, pieces=(under, second, laid_on(upper, under, 13, -1.0), last))
    result = score(scene)
    assert (call(result), len(result.pieces)) == (("scored", "red", 1), 4)
    assert all(error < stated for error, stated in errors_mm(scene, result))


@pytest.mark.parametrize("angle", [-1.0, 0.6, 2.1])
@pytest.mark.parametrize("apart_mm", [6.5, 8])
def test_a_coin_mostly_under_another_is_read_or_asked_about(apart_mm, angle):
    scene = scene_of(COIN, print=coin_board(200, outer=GREEN, inner=GREEN))
    under, second, *others = scene.pieces
    assert settled(replace(scene, pieces=(under, laid_on(second, under, apart_mm, angle), *others))) == (
        "scored",
        "red",
        2,
    )


def test_team_names_that_do_not_fit_the_coins_are_asked_about():
    result = score(metal(scene_of(COIN)), teams="silver,copper")
    assert (result.status, result.reason) == ("needs_review", "colours_unclear")
    assert "look copper and gold" in result.message


def test_a_set_taught_in_one_picture_is_read_in_another():
    first, config = metal(scene_of(COIN)), parse_table_config()
    picture = Picture(render(first))
    position = detect_pieces(picture, config)
    samples = []
    for team, true in (("blue", first.pieces[0]), ("red", first.pieces[2])):
        piece = tapped_piece(
            picture, config, replace(position, pieces=()), team, first.pixel(true.x_mm, true.y_mm)
        )
        samples.append(team_sample(picture, position, piece, team))
    later = metal(scene_of(COIN, [(team, -y, x) for team, x, y in END], light=Light(exposure=0.6)))
    decision = score_picture(Picture(render(later)), replace(config, team_samples=tuple(samples)))
    assert call(decision) == ("scored", "blue", 2)


def test_a_tapped_coin_is_fitted_at_its_own_size():
    scene = changed(scene_of(COIN), 1, shape=replace(COIN, diameter_mm=19))
    picture, config = Picture(render(scene)), parse_table_config()
    position = detect_pieces(picture, config)
    others = replace(position, pieces=tuple(piece for piece in position.pieces if piece.radius is None))
    piece = tapped_piece(picture, config, others, "red", scene.pixel(-44, 11))
    assert (200 * piece.radius, 100 * piece.distance) == pytest.approx((19, math.hypot(-48, 8)), abs=0.5)


def test_an_ignored_spot_stays_ignored_from_another_side_and_a_coin_on_it_still_counts():
    spot = lying("disc", (0, 52), 12, (230, 200, 30), height_mm=0)
    scene, config = scene_of(COIN, END[:2], props=(spot,)), parse_table_config()
    picture = Picture(render(scene))
    asked = score_picture(picture, config)
    assert asked.status == "needs_review"
    config = replace(config, ignored_spots=(spot_at(picture, asked.position, scene.pixel(0, 52)),))
    turned = replace(scene, camera=replace(scene.camera, roll_deg=192))
    assert call(score_picture(Picture(render(turned)), config)) == ("scored", "red", 2)
    covered = scene_of(COIN, (END[0], ("red", 0, -80), ("blue", 0, 52)))
    decision = score_picture(Picture(render(covered)), config)
    assert (call(decision)[1:], len(decision.pieces)) == (("red", 1), 3) and decision.confidence > 0.99


@pytest.mark.parametrize("shape", [DOME, GRANITE], ids=lambda shape: shape.kind)
@pytest.mark.parametrize("tilt_deg", [8, 30])
def test_the_interval_holds_for_two_stones_whose_sizes_nobody_gave(shape, tilt_deg):
    scene = scene_of(shape, (("red", 20, -30), ("blue", -45, 30)), tilt_deg)
    assert all(error < stated for error, stated in errors_mm(scene, score(scene, bare=True)))


@pytest.mark.parametrize(
    ("places", "reason", "team"),
    [
        ((("red", 12, -20), ("blue", 30, 52)), None, "red"),
        ((("red", 12, -380), ("blue", 30, -290)), None, "blue"),
        ((*END, ("blue", 30, -190)), None, "red"),
        ((("red", 12, -20), ("blue", 30, -290)), "two_houses", None),
    ],
    ids=["the first", "the second", "a guard near the second", "both"],
)
def test_of_two_houses_the_one_that_holds_pieces_is_scored(places, reason, team):
    sheet = replace(
        table_sheet(), other_houses_mm=((0, -320),), hog_line_mm=None, back_line_mm=None, artwork=()
    )
    camera = Camera((1200, 900), 1000, 560, tilt_deg=4, roll_deg=90, aim_mm=(0, -160))
    result = score(replace(scene_of(DOME, places, print=sheet), camera=camera))
    assert result.reason == reason
    assert reason or result.score.team == team


@pytest.mark.parametrize("style", STYLES)
def test_an_end_on_a_home_made_board_is_scored(style):
    scene = scene_of(COIN, print=restyled(np.random.default_rng(1), coin_board(), style), tilt_deg=20)
    result = score(scene)
    assert call(result) == ("scored", "red", 2)
    assert all(error < 1.5 * stated for error, stated in errors_mm(scene, result))


def test_silver_on_wood_is_not_taken_for_blue_under_a_warm_lamp():
    wood = (206, 166, 116)
    board = replace(
        coin_board(), paper=wood, rings=((100, wood), (60, wood), (25, wood)), ring_outline_mm=1.5
    )
    places = [("silver" if team == "red" else "copper", x, y) for team, x, y in END]
    scene = scene_of(COIN, places, print=board)
    assert call(score(scene, teams="silver,copper")) == ("scored", "silver", 2)
    assert score(scene, teams="red,blue").reason == "colours_unclear"


def test_capped_stones_show_that_a_face_on_picture_was_cropped():
    scene = replace(scene_of(GRANITE), camera=Camera((1600, 1200), 1400, 520, aim_mm=(75, -50)))
    cropped = cv2.imencode(".jpg", render(scene)[:900, :1200])[1].tobytes()
    assert all(error < stated for error, stated in errors_mm(scene, score(scene, cropped)))
