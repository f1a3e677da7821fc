"""Ends as players would photograph them. With their weights, they are our prior for what a photo shows."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.hard_cases import small_form
from scenes.random_clutter import placed, random_person
from scenes.random_ends import polar_point
from scenes.random_pieces import counter_look, laid_on, numbered, stone_look, stone_shape
from scenes.random_prints import choose
from scenes.random_scenes import random_scene
from scenes.scene import Scene
from scenes.training import any_decals, any_light, any_sensor, any_texture, as_ice

SIZES = {(1600, 1200): 2.0, (1280, 720): 2.0, (1024, 768): 3.0, (800, 600): 2.0, (640, 480): 1.0}
OPTIONS = {"style": 0.2, "hard": 0.15, "clutter": 0.35, "coins": 0.25, "few": 0.2, "bulged": 0.03}
UNTIDY_WEIGHT = 0.1  # nearly half are drawn untidy, to have enough of those; we expect one in twelve
ICE_STONE = 0.078  # house radii
ICE_DECALS = ("logo", "rings", "picture", "word", "scuffs")
CROSSED = 0.01  # of ends are played on the other game's board, so that no mark alone tells the game


def _other_set(rng: Generator, scene: Scene) -> Scene:
    """Counters or numbered coins, or stones from another maker, of the same width."""
    shape = scene.pieces[0].shape
    if shape.kind == "coin":
        pieces = [replace(piece, look=counter_look(rng)) for piece in scene.pieces]
        return replace(scene, pieces=tuple(map(numbered, pieces) if rng.random() < 0.4 else pieces))
    shape = stone_shape(rng, shape.diameter_mm, choose(rng, {"granite": 2, "dome": 2, "ball": 1}))
    shape, look = replace(shape, diameter_mm=scene.pieces[0].shape.diameter_mm), stone_look(rng, shape)
    return replace(scene, pieces=tuple(replace(piece, shape=shape, look=look) for piece in scene.pieces))


def any_end(seed: int, size: tuple[int, int] | None = None) -> Scene:
    rng = np.random.default_rng([seed, 300])
    style, hard, clutter, coins, few, bulged = (rng.random(len(OPTIONS)) < [*OPTIONS.values()]).tolist()
    crossed = not coins and rng.random() < CROSSED
    on_sheet, is_low = rng.random(2) < (0.5, 0.15)
    scene = random_scene(
        seed,
        game=("table" if on_sheet else "coin") if crossed else None,
        kind=("coin" if on_sheet else "dome") if crossed else None,
        view="low" if is_low else None,
        size=size or choose(rng, SIZES),
        style=style,
        hard=hard,
        clutter=clutter and not crossed,
        coins=coins,
        few=few,
        bulged=bulged,
    )
    if not scene.pieces:
        return scene
    design, first = scene.print, scene.pieces[0]
    if not coins and rng.random() < 0.3:
        scene = _other_set(rng, scene)
    if rng.random() < 0.25:
        design = replace(design, texture=design.texture or any_texture(rng))
    if rng.random() < 0.12:
        design = replace(design, decals=any_decals(rng, design, scene.camera, first.shape.radius_mm))
    if rng.random() < 0.15:
        scene = replace(scene, light=any_light(rng, design, scene.camera, first.shape.kind))
    if rng.random() < 0.08:  # a thing of about a piece's size, on one or anywhere
        at = polar_point(choose(rng, {2: 1, 60: 1}), rng.uniform(0, math.tau), (first.x_mm, first.y_mm))
        thing = placed(rng, small_form(rng, scene, first.shape.radius_mm), at, scene.pieces)
        scene = replace(scene, props=(*scene.props, thing))
    return replace(scene, print=design)


def stacked_end(seed: int) -> Scene:
    """The nearest coin lies under another, of which a crescent shows."""
    scene, rng = (
        random_scene(seed, game="coin", size=(1024, 768), coins=seed % 3 == 0),
        np.random.default_rng(seed),
    )
    under, *others, spare = sorted(scene.pieces, key=lambda piece: piece.distance_mm)
    upper = replace(under, look=spare.look) if rng.random() < 0.6 else spare
    upper = laid_on(upper, under, under.shape.radius_mm * rng.uniform(0.12, 0.7), rng.uniform(0, math.tau))
    return replace(scene, pieces=(under, *others, upper), group="clutter")


def cropped_end(seed: int) -> Scene:
    """Stones from overhead, where it matters, with two sides cut off close to the house and the pieces."""
    scene, rng = (
        random_scene(seed, game="table", view="overhead", size=(1280, 960)),
        np.random.default_rng([seed, 302]),
    )
    camera, reach_mm = scene.camera, 0.62 * scene.print.house_mm
    ring = [polar_point(reach_mm, angle) for angle in np.arange(12) * math.tau / 12]
    pixels = scene.pixels(np.array([*ring, *((piece.x_mm, piece.y_mm) for piece in scene.pieces)]))
    spare = np.maximum([pixels.min(axis=0) - 40, camera.size - pixels.max(axis=0) - 40], 0)
    (du, width), (dv, height) = (
        ((side - 0.5) * int(spare[side, axis]), camera.size[axis] - int(spare[side, axis]))
        for axis, side in enumerate(rng.integers(2, size=2))
    )
    return replace(scene, camera=replace(camera, size=(width, height), off_centre_px=(du, dv), exif=False))


def ice_end(seed: int) -> Scene:
    """As television shows one: from far above, and with players in the house but nothing else."""
    rng = np.random.default_rng([seed, 301])
    scene = random_scene(seed, kind="granite", teams=("red", "yellow"), view="overhead", size=(640, 480))
    design, radius_mm = as_ice(rng, scene.print), ICE_STONE * scene.print.house_mm / 2
    shape = replace(stone_shape(rng, 2 * radius_mm, "granite"), height_mm=0.79 * radius_mm)
    pieces = [replace(piece, shape=shape, look=stone_look(rng, shape)) for piece in scene.pieces]
    places = (
        polar_point(design.house_mm * rng.uniform(0.1, 0.9), rng.uniform(0, math.tau)) for _ in range(4)
    )
    people = [random_person(rng, design, radius_mm, at) for at in places if rng.random() < 0.3]
    light = replace(any_light(rng, design, scene.camera, "ice"), glares=())
    decals = any_decals(rng, design, scene.camera, radius_mm)
    return replace(
        scene,
        print=replace(design, decals=tuple(one for one in decals if one.kind in ICE_DECALS)),
        pieces=tuple(pieces[: rng.integers(1, len(pieces) + 1)]),
        props=tuple(people),
        light=light,
        sensor=any_sensor(rng, light, seed),
        variant="ice",
    )


def weight_of(end: Scene) -> float:
    is_untidy = end.group == "clutter" or end.print.decals or any(prop.form for prop in end.props)
    return UNTIDY_WEIGHT if is_untidy and end.variant != "ice" else 1.0
