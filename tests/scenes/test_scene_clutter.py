import json
import math
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from scenes import (
    COIN,
    Camera,
    Decal,
    Form,
    Glare,
    Label,
    Light,
    Look,
    Piece,
    Prop,
    Scene,
    Sensor,
    Shadow,
    coin_board,
    labelled,
    labels,
    random_scene,
    render,
    training_scene,
    truth,
)
from scenes.__main__ import main
from scenes.decals import DECALS
from scenes.forms import FORMS
from scenes.hard_cases import cluttered_scene
from scenes.random_pieces import numbered

COLOURS = ((20, 160, 60), (250, 200, 0), (10, 10, 10), (200, 0, 200))
SMALL = (240, 180)
# Seen from so far above, at 2 px a millimetre, heights hardly move an outline.
STAGE = Scene(coin_board(), camera=Camera((160, 160), 8000, 4000), sensor=Sensor(noise=0))
RED = Piece("red", 0, 0, look=Look(3))


def test_a_card_over_half_a_coin_hides_half_of_it():
    card = Prop("clutter", 100, 0, 0, 2, form=Form("card", 100, 0.3, COLOURS, seed=0))
    marked, visible = labels(replace(STAGE, pieces=(RED,), props=(card,)))
    assert (marked[80, 70], marked[80, 90], marked[80, 10]) == (Label.PIECE, Label.OBJECT, Label.BARE)
    assert visible[0] == pytest.approx(0.5, abs=0.06)


def test_a_coin_on_another_hides_the_lens_that_they_share():
    upper = replace(RED, x_mm=COIN.radius_mm, lift_mm=COIN.height_mm)
    lens = (2 * math.pi / 3 - math.sqrt(3) / 2) / math.pi
    assert labels(replace(STAGE, pieces=(upper, RED)))[1] == pytest.approx((1, 1 - lens), abs=0.02)


def test_what_the_picture_cuts_off_is_not_visible():
    assert labels(replace(STAGE, pieces=(replace(RED, x_mm=40),)))[1][0] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("strength", "visible"), [(0.3, 1), (2, 0)])
def test_only_strong_glare_hides_a_piece(strength, visible):
    light = Light(glares=(Glare((0, 0), 25, strength),))
    assert labels(replace(STAGE, pieces=(RED,), light=light))[1] == (visible,)


@pytest.mark.parametrize("draft", [False, True])
def test_a_twelve_sided_holed_coin_has_its_outline_and_shows_the_board(draft):
    coin = replace(RED, colour="blue", x_mm=20, y_mm=14, shape=replace(COIN, sides=12, hole=0.3))
    seen = labelled(replace(STAGE, pieces=(coin,), draft=draft))
    rows, columns = np.nonzero(seen.owners == 0)
    assert len(rows) == pytest.approx(3 * (2 * COIN.radius_mm) ** 2, rel=0.02)
    assert (columns.mean(), rows.mean()) == pytest.approx(STAGE.pixel(20, 14), abs=0.15)
    blue, _, red = seen.picture[round(rows.mean()), round(columns.mean())].astype(int)
    assert red > 2 * blue


def test_print_and_shadows_show_but_are_bare():
    empty = render(STAGE).astype(int)
    shaded = replace(STAGE, light=Light(shadows=(Shadow((0, 0), 30),)))
    decals = [Decal(kind, (0, 0), 30, COLOURS) for kind in DECALS]
    for scene in [shaded, *(replace(STAGE, print=replace(STAGE.print, decals=(d,))) for d in decals)]:
        assert np.abs(render(scene) - empty).max() > 10
        assert not labels(scene)[0].any()


@pytest.mark.parametrize("kind", FORMS)
def test_a_form_is_labelled_where_it_is_drawn(kind):
    thing = Prop("clutter", 0, 0, 30, 0, form=Form(kind, 25, 0.5, COLOURS, seed=1))
    scene = replace(STAGE, props=(thing,))
    marked = labels(scene)[0]
    changed = np.abs(render(scene).astype(int) - render(STAGE)).max(2) > 12
    assert set(np.unique(marked)) == {Label.BARE, Label.HAND if kind in ("hand", "person") else Label.OBJECT}
    assert changed[marked > 0].mean() > 0.9
    assert not changed[cv2.dilate(marked, np.ones((11, 11))) == 0].any()


def test_an_arm_that_reaches_behind_the_camera_stays_in_its_place():
    arm = Prop("clutter", 0, 0, 90, 20, form=Form("hand", 100, 10, COLOURS, seed=3))
    marked = labels(replace(STAGE, camera=Camera((160, 160), 120, 300, 45), props=(arm,)))[0]
    assert (marked[80:, 80] == Label.HAND).all()
    assert not marked[:40].any() and not marked[:, :15].any()


def test_training_scenes_are_repeatable_small_and_labelled_where_their_pieces_stand():
    scene = training_scene(6)
    seen = labelled(scene)
    assert scene == training_scene(6)
    assert seen.picture.shape[0] <= 520 and seen.picture.shape[1] <= 600
    whole = [index for index, visible in enumerate(seen.visible) if visible > 0.99]
    assert len(whole) >= 3
    for index in whole:
        x, y = scene.pixel(scene.pieces[index].x_mm, scene.pieces[index].y_mm)
        assert seen.owners[round(y), round(x)] == index


@pytest.mark.parametrize("seed", range(3))
def test_a_cover_hides_some_of_a_piece_and_leaves_the_score(seed):
    tidy, covered = (truth(random_scene(seed, size=SMALL, clutter=name)) for name in (False, "cover"))
    assert (covered["score"], covered["variant"]) == (tidy["score"], "cover")
    assert min(piece["visible"] for piece in covered["pieces"] if piece["in_play"]) < 0.95


def test_far_clutter_lies_beyond_the_house_and_every_piece_that_counts():
    for seed in range(8):
        scene = random_scene(seed, clutter="far")
        thing, line = scene.props[-1], truth(replace(scene, group=""))
        nearest = math.hypot(thing.x_mm, thing.y_mm) - thing.form.size_mm
        assert nearest > max(line["house_mm"] / 2, *(p["distance_mm"] * p["counts"] for p in line["pieces"]))


def test_an_overlap_is_named_only_when_a_coin_lies_on_another():
    scenes = [random_scene(seed, game="coin", few=True, clutter="overlap") for seed in range(12)]
    assert {scene.variant for scene in scenes} == {"overlap", "near"}
    for scene in scenes:
        assert (scene.variant == "overlap") == any(piece.lift_mm for piece in scene.pieces)


def test_only_change_has_mixed_sizes_and_no_stated_size():
    metal, change = (truth(random_scene(4, coins=name)) for name in ("metal", "change"))
    assert {piece["diameter_mm"] for piece in metal["pieces"]} == {metal["piece_mm"]}
    assert len({piece["diameter_mm"] for piece in change["pieces"]}) > 1 and "piece_mm" not in change
    assert set(change["colours"]) < {"copper", "gold", "silver"}


def test_a_second_house_is_in_view_and_printed_like_the_first():
    scene = replace(random_scene(1, size=SMALL, second_house=True), pieces=())
    picture, (outer, _), (inner, _) = render(scene).astype(int), *scene.print.rings[:2]
    across = (outer + inner) / 2 / math.sqrt(2)
    spots = [scene.pixel(across, across + y) for y in (0, scene.print.other_houses_mm[0][1])]
    first, second = (picture[round(y), round(x)] for x, y in spots)
    assert np.abs(first - second).max() < 30


def test_the_command_passes_its_options_on(tmp_path, monkeypatch):
    flags = ["--seeds", "2:3", "--cluttered", "--few", "--second-house", "--coins", "change"]
    monkeypatch.setattr(sys, "argv", ["scenes", str(tmp_path), *flags])
    monkeypatch.setattr(cv2, "setNumThreads", lambda count: None)
    main()
    line = json.loads((tmp_path / "truth.jsonl").read_text())
    assert (line["group"], line["variant"].split("+")[0]) == ("clutter", "change")
    assert 1 <= len(line["pieces"]) <= 3 and len(line["other_buttons_px"]) == 1


@pytest.mark.parametrize("options", [{"clutter": "cat"}, {"coins": "euro"}, {"coins": True, "kind": "dome"}])
def test_an_impossible_option_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        random_scene(0, **options)


def test_a_cluttered_scene_has_things_lying_on_its_pieces():
    scene = cluttered_scene(4)
    assert scene == cluttered_scene(4)
    assert any(prop.height_mm > 0 and prop.form for prop in scene.props)


def test_a_numbered_coin_shows_its_label():
    plain = replace(STAGE, pieces=(Piece("red", 0, 0, look=Look(1)),))
    marked = replace(plain, pieces=tuple(map(numbered, plain.pieces)))
    changed = np.abs(render(marked).astype(int) - render(plain)).max(axis=-1) > 60
    assert changed[65:95, 65:95].sum() > 50 and changed.sum() == changed[55:105, 55:105].sum()
