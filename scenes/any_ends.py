"""Ends as players would photograph them. With their weights, they are our prior for what a photo shows."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.hard_cases import small_form
from scenes.random_clutter import placed
from scenes.random_ends import polar_point
from scenes.random_pieces import counter_look, numbered, stone_look, stone_shape
from scenes.random_prints import choose
from scenes.random_scenes import random_scene
from scenes.scene import Scene
from scenes.training import any_decals, any_light, any_texture

SIZES = {(1600, 1200): 2.0, (1280, 720): 2.0, (1024, 768): 3.0, (800, 600): 2.0, (640, 480): 1.0}
OPTIONS = {"style": 0.2, "hard": 0.15, "clutter": 0.35, "coins": 0.25, "few": 0.2, "bulged": 0.03}
UNTIDY_WEIGHT = 0.1  # nearly half are drawn untidy, to have enough of those; we expect one in twelve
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


def weight_of(end: Scene) -> float:
    is_untidy = end.group == "clutter" or end.print.decals or any(prop.form for prop in end.props)
    return UNTIDY_WEIGHT if is_untidy else 1.0
