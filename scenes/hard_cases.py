"""Training scenes with more of what is hard: things that pass for pieces, and pieces that pass for print."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.colours import TEAM_PAINTS, Rgb, near
from scenes.marks import Point
from scenes.prints import Decal, Print
from scenes.random_clutter import FAMILY, any_colour, between, placed, random_decal, random_form
from scenes.random_ends import polar_point
from scenes.random_pieces import any_seed, laid_on
from scenes.random_prints import choose
from scenes.scene import Form, Look, Piece, Prop, Scene, Sensor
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
    scene = replace(
        scene,
        print=replace(design, decals=tuple(decals)),
        pieces=tuple(_camouflaged(rng, piece, design) for piece in laid),
        light=replace(scene.light, exposure=rng.uniform(0.45, 1.05), sparkles=0),
    )
    return replace(scene, props=_thin_things(rng, scene, radius_mm))


def small_form(rng: Generator, scene: Scene, radius_mm: float) -> Form:
    """Large things are seldom missed, so most of these are about the size of a piece."""
    if rng.random() < 0.1:  # a tin, a lid or a stack of chips
        size_mm, colours = radius_mm * rng.uniform(1.1, 2.4), tuple(any_colour(rng) for _ in range(4))
        return Form("tin", size_mm, size_mm * rng.uniform(0.25, 0.9), colours, any_seed(rng))
    kind = choose(
        rng, {kind: share for kind, (share, *_) in FAMILY.items()} | {"cap": 3, "crisp": 3, "key": 2}
    )
    form = random_form(rng, scene.print, radius_mm, kind)
    if kind in ("polygon", "card", "disc", "crumpled", "glass", "ring"):
        size_mm = radius_mm * between(rng, 1.6 if kind == "disc" else 1.1, 3.4)
        form = replace(form, size_mm=size_mm, thickness_mm=form.thickness_mm * size_mm / form.size_mm)
    if kind == "card" and rng.random() < 0.4:
        paper = near(choose(rng, {scene.print.paper: 1, (240, 240, 238): 1, form.colours[0]: 1}), rng, 5)
        size_mm, colours = radius_mm * rng.uniform(1.8, 3.8), (paper, *form.colours[1:])
        return Form("leaflet", size_mm, between(rng, 0.15, 1), colours, form.seed)
    paint = scene.pieces[rng.integers(len(scene.pieces))].paint
    if paint and rng.random() < 0.25:
        form = replace(form, colours=(near(paint, rng, 10), *form.colours[1:]))
    return form


def _stacked(rng: Generator, pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    """With a few more coins, each over most of another."""
    lone = [piece for piece in pieces if not piece.lift_mm]
    uppers = []
    for index in rng.permutation(len(lone))[: rng.integers(4)]:
        under, upper = lone[index], lone[rng.integers(len(lone))]
        apart_mm = under.shape.radius_mm * rng.uniform(0.3, 0.9)
        uppers.append(laid_on(upper, under, apart_mm, rng.uniform(0, math.tau)))
    return (*pieces, *uppers)


def cluttered_scene(seed: int) -> Scene:
    """A house strewn with small things, of which half lie over a piece."""
    rng = np.random.default_rng([seed, 103])
    scene = camouflage_scene(seed) if rng.random() < 0.45 else training_scene(seed)
    if rng.random() < 0.5:
        scene = replace(scene, sensor=Sensor(rng.uniform(0.3, 0.6), between(rng, 0.2, 0.9), 0, 95, seed))
    radius_mm = max(piece.shape.radius_mm for piece in scene.pieces)
    if scene.print.game == "coin":
        scene = replace(scene, pieces=_stacked(rng, scene.pieces))
    props: list[Prop] = []
    for _ in range(round(1.6 * HOUSE_RADIUS_MM / radius_mm)):
        form, under = small_form(rng, scene, radius_mm), scene.pieces[rng.integers(len(scene.pieces))]
        over = form.kind not in ("cap", "die") and rng.random() < 0.6
        about, within_mm = ((under.x_mm, under.y_mm), 0.6 * form.size_mm) if over else ((0, 0), 140)
        at = polar_point(within_mm * rng.random(), rng.uniform(0, math.tau), about)
        if all(math.dist(at, (p.x_mm, p.y_mm)) > form.size_mm + p.form.size_mm for p in props if p.form):
            props.append(placed(rng, form, at, scene.pieces))
    return replace(scene, props=tuple(props))


def hard_scene(seed: int) -> Scene:
    """Any of the others, and now and then with a sticker of a piece's own size and colour."""
    rng = np.random.default_rng([seed, 104])
    scene = choose(rng, {cluttered_scene: 4, camouflage_scene: 2.5, lookalike_scene: 1.5, training_scene: 2})(
        seed
    )
    design, piece = scene.print, scene.pieces[0]
    if rng.random() > 0.3:
        return scene
    at = polar_point(HOUSE_RADIUS_MM * rng.random(), rng.uniform(0, math.tau))
    sticker = random_decal(rng, design, "sticker", at, piece.shape.radius_mm * rng.uniform(0.55, 1))
    colours = (near(piece.paint, rng, 10), *sticker.colours[1:]) if piece.paint else sticker.colours
    return replace(scene, print=replace(design, decals=(*design.decals, replace(sticker, colours=colours))))
