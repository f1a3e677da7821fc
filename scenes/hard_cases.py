"""Training scenes with more of what is hard: things that pass for pieces, and pieces that pass for print."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.colours import TEAM_PAINTS, Rgb, near
from scenes.marks import Point
from scenes.prints import Decal, Print
from scenes.random_clutter import between, placed, random_decal, random_form
from scenes.random_ends import polar_point
from scenes.random_pieces import any_seed
from scenes.random_prints import choose
from scenes.scene import Look, Piece, Prop, Scene, Sensor
from scenes.training import HOUSE_RADIUS_MM, anywhere, scatter, training_scene

HOUSE_FILLED = 0.27  # the share of the house under pieces, which leaves bare rings to compare them with
MAX_STICKER = 0.55  # coin radii; a larger flat disc may be small change, and must not be learnt as print


def lookalike_scene(seed: int) -> Scene:
    """A training scene with more of what passes for a piece: black shadows, printed discs and stickers."""
    scene, rng = training_scene(seed), np.random.default_rng([seed, 101])
    design, radius_mm = scene.print, max(piece.shape.radius_mm for piece in scene.pieces)
    inks = [*(ink for _, ink in design.rings if ink != design.paper), *TEAM_PAINTS.values()]
    sizes = [("discs", rng.uniform(32, 65)) for _ in range(rng.integers(1, 4))]
    if design.game == "table":  # no stone is flat
        sizes += [("sticker", radius_mm * rng.uniform(0.5, 1.15)) for _ in range(rng.integers(1, 5))]
    decals = []
    for kind, size_mm in sizes:
        colours = tuple(near(inks[index], rng, 8) for index in rng.integers(min(len(inks), 6), size=3))
        decal = random_decal(rng, design, kind, anywhere(rng, scene.camera), size_mm)
        decals.append(replace(decal, colours=colours))
    light = scene.light
    if rng.random() < (0.75 if design.game == "table" else 0.3):  # one bare lamp
        light = replace(
            light,
            ambient=rng.uniform(0.06, 0.3),
            softness_deg=rng.uniform(1, 6),
            elevation_deg=rng.uniform(25, 62),
        )
    return replace(scene, print=replace(design, decals=(*design.decals, *decals)), light=light)


def _ink_at(design: Print, distance_mm: float) -> Rgb:
    return min(
        ((radius, ink) for radius, ink in design.rings if radius > distance_mm), default=(0, design.paper)
    )[1]


def _camouflaged(rng: Generator, piece: Piece, design: Print) -> Piece:
    """In a shade of the ink beneath it, and often as plain as a piece can be."""
    ink = _ink_at(design, piece.distance_mm + rng.normal(0, piece.shape.radius_mm / 2))
    if rng.random() > (0.8 if ink != design.paper else 0.12):
        return piece
    red, green, blue = (min(int(level), 255) for level in rng.lognormal(-0.1, 0.2) * np.array(ink))
    matt = Look(any_seed(rng), 1.0, rng.uniform(0.1, 0.8), rng.uniform(0.02, 0.2), rng.uniform(0, 0.15))
    shape = replace(piece.shape, metallic=False, gloss=min(piece.shape.gloss, rng.exponential(0.4)))
    look = (None, matt, matt, piece.look)[rng.integers(4)]
    return replace(piece, shape=shape, paint=near((red, green, blue), rng, 5), look=look)


def _thin_things(rng: Generator, scene: Scene, radius_mm: float) -> tuple[Prop, ...]:
    """Slips in the colour of the board beneath them, and rods and keys across pieces."""
    props = []
    for _ in range(choose(rng, {0: 3, 1: 4, 2: 2})):
        kind = choose(rng, {"card": 4, "polygon": 2, "disc": 1, "crumpled": 1, "rod": 1, "key": 1.5})
        form, at = random_form(rng, scene.print, 0.8 * radius_mm, kind), anywhere(rng, scene.camera)
        if kind in ("rod", "key"):
            under = scene.pieces[rng.integers(len(scene.pieces))]
            at = under.x_mm + rng.normal(0, 4), under.y_mm + rng.normal(0, 4)
        else:
            ink = near(choose(rng, {_ink_at(scene.print, math.hypot(*at)): 1, scene.print.paper: 2}), rng, 3)
            size_mm = radius_mm * between(rng, 1.6 if kind == "disc" else 1.2, 3.2)
            form = replace(form, size_mm=size_mm, thickness_mm=between(rng, 0.15, 2.5), colours=(ink,) * 4)
        props.append(placed(rng, form, at, scene.pieces))
    return tuple(props)


def _could_be_a_coin(decal: Decal, design: Print, radius_mm: float) -> bool:
    return design.game == "coin" and decal.kind == "sticker" and decal.size_mm > MAX_STICKER * radius_mm


def camouflage_scene(seed: int) -> Scene:
    """A crowded house of pieces on their own colour, as clean as a large photo is once it is made small."""
    scene, rng = training_scene(seed), np.random.default_rng([seed, 102])
    design, radius_mm = scene.print, max(piece.shape.radius_mm for piece in scene.pieces)
    if rng.random() < 0.8:
        quality = int(rng.integers(93, 100))
        scene = replace(scene, sensor=Sensor(rng.uniform(0.3, 0.6), between(rng, 0.2, 0.9), 0, quality, seed))
    if scene.variant == "ice":  # no stone there has a ring's colour
        return scene

    def in_house() -> Point:
        return polar_point(1.05 * HOUSE_RADIUS_MM * rng.random() ** 0.7, rng.uniform(0, math.tau))

    count = int(HOUSE_FILLED * (HOUSE_RADIUS_MM / radius_mm) ** 2)
    loose = [replace(piece, lift_mm=0, tilt_deg=0) for piece in scene.pieces[:count]]
    laid = scatter(rng, loose, design, in_house, rng.uniform(0.1, 0.45) * (design.game == "coin"))
    decals = [
        decal
        for decal in design.decals
        if rng.random() < 0.5 and not _could_be_a_coin(decal, design, radius_mm)
    ]
    steep = design.game == "table" and rng.random() < 0.35
    scene = replace(
        scene,
        print=replace(design, decals=tuple(decals)),
        pieces=tuple(_camouflaged(rng, piece, design) for piece in laid),
        camera=replace(scene.camera, tilt_deg=rng.uniform(20, 42)) if steep else scene.camera,
        light=replace(scene.light, exposure=rng.uniform(0.45, 1.05), sparkles=0),
    )
    return replace(scene, props=_thin_things(rng, scene, radius_mm))
