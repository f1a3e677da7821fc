"""Boards of every kind from every seat, and pictures that have none, to train and test on."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.camera import FULL_FRAME_DIAGONAL_MM, Camera
from scenes.colours import Rgb, near
from scenes.home_prints import STYLES, faded, mixed
from scenes.marks import Box, Lettering, Mark
from scenes.prints import Print, Texture
from scenes.random_clutter import any_colour, between, placed, random_form, random_hand, random_person
from scenes.random_ends import polar_point
from scenes.random_pieces import any_seed
from scenes.random_prints import WORDS, choose, ring_radii
from scenes.random_scenes import BENDS, View, framed, random_scene
from scenes.round_things import ROUND_THINGS
from scenes.scene import Form, Prop, Scene, Shadow, Table
from scenes.training import any_decals, any_light, any_sensor, as_ice, recoloured

MAX_TILT_DEG = 75  # at which a house is found
SIZES = {(640, 480): 4.0, (640, 360): 3.0, (480, 640): 1.0, (528, 396): 2.0, (800, 600): 1.0}
KINDS = ("bands", *STYLES)


def any_board(seed: int, size: tuple[int, int] = (1600, 1200), *, bent: float = 0.2) -> Scene:
    """An end on any kind of board, from any tilt at which a house should be found. `bent` is a chance."""
    rng = np.random.default_rng([seed, 200])
    style, tilt = KINDS[rng.integers(len(KINDS))], rng.uniform(0, MAX_TILT_DEG)
    bend = BENDS[rng.integers(len(BENDS))] if rng.random() < bent else False
    view: View = "overhead" if tilt < 8 else "phone" if tilt < 45 else "low"
    scene = random_scene(seed, view=view, size=size, style=style != "bands" and style, bulged=bend)
    camera = framed(scene, replace(scene.camera, tilt_deg=tilt), rng.uniform(1.02, 1.3), mounted=tilt < 8)
    return replace(scene, camera=camera)


def _any_camera(rng: Generator, size: tuple[int, int], radius_mm: float) -> Camera:
    """From a close-up to a house far away, and through a wide or a long lens."""
    tilt = abs(rng.normal(0, 8)) if rng.random() < 0.35 else rng.uniform(0, MAX_TILT_DEG + 4)
    focal_35mm = between(rng, 20, 40) if rng.random() < 0.7 else between(rng, 40, 200)
    focal_px = focal_35mm * math.hypot(*size) / FULL_FRAME_DIAGONAL_MM
    radius_px = min(size) * choose(
        rng, {between(rng, 0.17, 0.5): 8, between(rng, 0.07, 0.17): 1, between(rng, 0.5, 1.4): 1}
    )
    distance_mm = max(focal_px * radius_mm / radius_px, 2 * radius_mm * math.sin(math.radians(tilt)))
    aim = polar_point(
        radius_mm * abs(rng.normal(0, 0.3)) * min(size) / 2 / radius_px, rng.uniform(0, math.tau)
    )
    k1 = rng.normal(-0.01, 0.02) * (focal_35mm < 40)
    azimuth, roll = rng.uniform(0, 360, 2).tolist()
    return Camera(size, focal_px, distance_mm, tilt, azimuth, roll, aim, k1)


def _in_rings(rng: Generator, design: Print) -> list[Mark]:
    """Sponsors' names round a ring, as on ice."""
    ring = int(rng.integers(len(design.rings) - 1))
    outer, inner = design.rings[ring][0], design.rings[ring + 1][0]
    colour, size_mm, word = (
        any_colour(rng),
        (outer - inner) * rng.uniform(0.3, 0.6),
        str(rng.choice(WORDS))[:5],
    )
    angles = np.linspace(0, 360, rng.integers(2, 7), endpoint=False) + rng.uniform(0, 360)
    return [
        Mark(
            Lettering(polar_point((outer + inner) / 2, math.radians(angle)), word, size_mm, angle - 90),
            colour,
        )
        for angle in angles.tolist()
    ]


def _other_proportions(rng: Generator, design: Print) -> Print:
    """Without the button or the inner ring, or with more rings than most."""
    radius, inks = design.house_mm / 2, [ink for _, ink in design.rings if ink != design.paper]
    count = choose(rng, {2: 1, 3: 3, 4: 2, 5: 2, 6: 1})
    widths = np.append(rng.uniform(0.5, 1.5, count - 1), rng.uniform(0.4, 1.4))
    radii = ring_radii(radius, widths)
    gaps = count > 2 and rng.random() < 0.7
    colours: list[Rgb] = [
        design.paper if gaps and n % 2 else inks[n // 2] if gaps and n < 2 * len(inks) else any_colour(rng)
        for n in range(count)
    ]
    return replace(design, rings=tuple(zip(radii.tolist(), colours, strict=True)))


def _spaced_by_eye(rng: Generator, design: Print) -> Print:
    """The same rings or the outer two, unevenly, about a middle that may take up most of the house."""
    colours = [colour for _, colour in design.rings[: choose(rng, {2: 1, None: 1})]]
    widths = np.append(rng.uniform(0.6, 1.4, len(colours) - 1), rng.uniform(0.5, 2.4))
    radii = ring_radii(design.house_mm / 2, widths)
    return replace(design, rings=tuple(zip(radii.tolist(), colours, strict=True)))


def _as_arena(rng: Generator, design: Print) -> Print:
    design = replace(as_ice(rng, design), hog_line_mm=1.75 * design.house_mm, artwork=(), style="ice")
    if rng.random() < 0.3:  # between two other sheets
        half = design.half_width_mm
        houses = (-2 * half, 0.0), (2 * half, 0.0)
        return replace(design, side_line_mm=half, half_width_mm=3 * half, other_houses_mm=houses)
    bumpers = rng.uniform(2, 12), near((36, 36, 44), rng) if rng.random() < 0.5 else any_colour(rng)
    return replace(design, border=bumpers)


def _any_coin_board(rng: Generator, design: Print) -> Print:
    """Round, of any length and width, or with straight corner areas."""
    half, length = design.house_mm / 2 * np.sort(rng.uniform(1.1, 2.4, 2))
    if rng.random() < 0.15:
        half = min(half, design.half_width_mm)
        return replace(design, sides=0, half_width_mm=half, front_mm=half, back_mm=half, corner_mm=None)
    if rng.random() < 0.4:
        corner_mm = min(design.corner_mm or 0, math.hypot(half, half) - 0.52 * design.house_mm)
        length = choose(rng, {half: 1, length: 1})
        design = replace(design, half_width_mm=half, front_mm=length, back_mm=length, corner_mm=corner_mm)
    if design.corner_mm and rng.random() < 0.25:
        size_mm, turn_deg = design.corner_mm * rng.uniform(0.6, 1), choose(rng, {45: 2, 0: 1})
        colour, line_mm = any_colour(rng), design.line_mm * (rng.random() < 0.5)
        areas = (Mark(Box(at, (size_mm, size_mm), turn_deg), colour, line_mm) for at in design.corners_mm)
        design = replace(design, corner_mm=None, artwork=(*design.artwork, *areas))
    return design


def _any_print(rng: Generator, design: Print, camera: Camera) -> Print:
    if design.style == "bands":
        design = _other_proportions(rng, design) if rng.random() < 0.25 else design
        if design.game == "table" and len(design.rings) > 2 and rng.random() < 0.45:
            design = _as_arena(rng, design)
        else:
            design = recoloured(rng, design) if rng.random() < 0.6 else design
            design = faded(design, between(rng, 0.01, 0.15)) if rng.random() < 0.1 else design
    elif design.rings[0][1] == design.paper and rng.random() < 0.35:  # thin circles
        design = _spaced_by_eye(rng, design)
    if rng.random() < (0.6 if design.style == "ice" else 0.1):
        design = replace(design, artwork=(*design.artwork, *_in_rings(rng, design)))
    if rng.random() < 0.2:
        design = replace(design, cross_mm=rng.uniform(0.8, 3), line_mm=rng.uniform(1, 4))
    if design.game == "table" and design.style != "ice":
        hog_mm = design.house_mm * rng.uniform(0.85, 1.9) if rng.random() < 0.93 else None
        back_line_mm = design.back_line_mm if rng.random() < 0.93 else None
        design = replace(design, hog_line_mm=hog_mm, back_line_mm=back_line_mm)
        design = replace(design, hog_dash_mm=rng.uniform(3, 14)) if rng.random() < 0.1 else design
    elif design.sides == 4 and design.game == "coin":
        design = _any_coin_board(rng, design)
    if rng.random() < 0.12:  # the house is drawn on the table itself
        design = replace(design, half_width_mm=3e3, front_mm=3e3, back_mm=3e3, corner_mm=None, rail=False)
    if not design.texture and rng.random() < 0.3:
        twill, sheen = between(rng, 0.02, 0.16), between(rng, 0.002, 0.05)
        design = replace(design, texture=Texture(twill, rng.uniform(2, 5), 45, 0.04, sheen, any_seed(rng)))
    decals = any_decals(rng, design, camera, 0.065 * design.house_mm) if rng.random() < 0.5 else ()
    return replace(design, decals=decals)


def _round_thing(rng: Generator, kind: str, radius_mm: float) -> Form:
    colours = tuple(any_colour(rng) for _ in range(4))
    return Form(kind, radius_mm, radius_mm * between(rng, 0.003, 0.12), colours, any_seed(rng))


def _any_props(rng: Generator, scene: Scene) -> list[Prop]:
    design, radius_mm, props = scene.print, scene.print.house_mm / 2, list(scene.props)
    for _ in range(choose(rng, {0: 4, 1: 3, 2: 2, 4: 1})):
        at, draw = polar_point(radius_mm * rng.uniform(0, 2.2), rng.uniform(0, math.tau)), rng.random()
        if design.style == "ice":
            props.append(random_person(rng, design, 0.08 * radius_mm, at))
        elif draw < 0.2:
            props.append(random_hand(rng, design, at))
        else:
            props.append(placed(rng, random_form(rng, design, 0.12 * radius_mm), at, scene.pieces))
    if rng.random() < 0.18:  # a mat or a card over the middle
        kind = choose(rng, {"tin": 2, "disc": 2, "card": 5, "plate": 0.5})
        form = _round_thing(rng, kind, radius_mm * rng.uniform(0.25, 0.62))
        if rng.random() < 0.5:  # thin, and of the board's own colour
            colours = near(design.paper, rng, 3), *form.colours[1:]
            form = replace(form, colours=colours, thickness_mm=between(rng, 0.2, 2))
        at = polar_point(between(rng, 0.3, 20), rng.uniform(0, math.tau))
        props.append(placed(rng, form, at, scene.pieces))
    if rng.random() < 0.12:  # a book or a score sheet, laid square along one side
        form, side = _round_thing(rng, "card", radius_mm * rng.uniform(1.5, 3.5)), int(rng.integers(4))
        at = polar_point(form.size_mm + radius_mm * rng.uniform(1, 1.6), side * math.pi / 2)
        props.append(
            Prop("clutter", *at, 90 * side + rng.normal(0, 1), 0, form=replace(form, thickness_mm=1))
        )
    return props


def _any_table(rng: Generator, scene: Scene) -> Table:
    paper, draw = scene.print.paper, rng.random()
    if scene.print.style == "ice" or draw < 0.1:
        carpet = any_colour(rng) if rng.random() < 0.7 else paper
        return Table("plain", (carpet, near(carpet, rng, 4)))
    if draw < 0.2:  # nearly the board's own colour
        cloth = mixed(paper, any_colour(rng), between(rng, 0.02, 0.2))
        return Table("plain", (cloth, near(cloth, rng, 1)))
    if draw < 0.3:
        checks = near(paper, rng, 3), mixed(paper, any_colour(rng), rng.uniform(0.1, 1))
        return Table(
            "checked", checks, rng.normal(0, 3) if rng.random() < 0.5 else 45 * draw, rng.uniform(10, 60)
        )
    return scene.table


def _in_any_light(rng: Generator, scene: Scene) -> Scene:
    light = any_light(rng, scene.print, scene.camera, scene.print.style)
    if rng.random() < 0.15:  # a shadow whose edge may run along a line
        at = polar_point(scene.print.half_width_mm * rng.uniform(0.7, 1.3), math.pi / 2 * rng.integers(4))
        shadow = Shadow(
            at, scene.print.house_mm, rng.uniform(0.3, 0.75), between(rng, 0.5, 6), 0, any_seed(rng)
        )
        light = replace(light, shadows=(*light.shadows, shadow))
    return replace(scene, light=light, sensor=any_sensor(rng, light, any_seed(rng)), draft=True)


def training_board(seed: int) -> Scene:
    """As small as a thumbnail, and far more varied and untidy than an end."""
    rng = np.random.default_rng([seed, 201])
    size, style = choose(rng, SIZES), bool(rng.random() < 0.5)
    bulged, second_house = (rng.random(2) < (0.15, 0.03)).tolist()
    scene = random_scene(seed, size=size, style=style, bulged=bulged, second_house=second_house)
    camera = _any_camera(rng, size, scene.print.house_mm / 2)
    pieces = scene.pieces[: rng.integers(3)] if rng.random() < 0.2 else scene.pieces
    if pieces and rng.random() < 0.15:  # dead on the button, where it could pass for a ring
        x, y = rng.normal(0, between(rng, 0.2, 3), 2).tolist()
        first = replace(pieces[0], x_mm=x, y_mm=y)
        pieces = (first, *(piece for piece in pieces[1:] if piece.distance_mm > first.shape.diameter_mm + 3))
    scene = replace(scene, camera=camera, pieces=pieces, print=_any_print(rng, scene.print, camera))
    return _in_any_light(
        rng, replace(scene, props=tuple(_any_props(rng, scene)), table=_any_table(rng, scene))
    )


def no_house(seed: int, size: tuple[int, int] | None = None) -> Scene:
    """A table with one of ROUND_THINGS on it, or only pieces, or a board on which one ring is printed."""
    rng = np.random.default_rng([seed, 202])
    kind = choose(
        rng, dict.fromkeys((*ROUND_THINGS, "ring", "pieces"), 1.0) | {"plate": 3, "cup": 2, "crokinole": 2}
    )
    scene = random_scene(seed, style=bool(rng.random() < 0.5))
    design, radius_mm = scene.print, scene.print.house_mm / 2
    rings = ((radius_mm, design.paper),)
    design, props, pieces = (
        replace(design, ring_outline_mm=0, dot_mm=0, cross_mm=0, rings=rings),
        [],
        scene.pieces,
    )
    if kind == "ring":
        band = ((radius_mm, any_colour(rng)), (radius_mm * rng.uniform(0.7, 0.93), design.paper))
        design = (
            replace(design, rings=band)
            if rng.random() < 0.5
            else replace(design, ring_outline_mm=between(rng, 0.6, 4))
        )
    elif kind == "pieces":
        pieces = tuple(replace(p, x_mm=p.x_mm - pieces[0].x_mm, y_mm=p.y_mm - pieces[0].y_mm) for p in pieces)
        radius_mm *= between(rng, 0.2, 1)
    else:
        props = [placed(rng, _round_thing(rng, kind, radius_mm), (0, 0), ())]
        pieces = tuple(piece for piece in pieces if piece.distance_mm > 1.15 * radius_mm)
        if rng.random() < 0.7:  # on the bare table
            design = replace(design, half_width_mm=1, front_mm=1, back_mm=1, rail=False)
    camera = _any_camera(rng, size or choose(rng, SIZES), radius_mm)
    scene = replace(scene, print=design, props=tuple(props), pieces=pieces, camera=camera, bulges=())
    return replace(_in_any_light(rng, scene), group="no house", variant=kind)
