"""Small, crowded and widely varied scenes, to train on. They are not ends that a game could reach."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from scenes.camera import FULL_FRAME_DIAGONAL_MM, Camera
from scenes.colours import METALS, TEAM_PAINTS, Rgb, near
from scenes.home_prints import STYLES, restyled
from scenes.marks import Box, Mark, Point
from scenes.prints import Decal, Print, Texture
from scenes.random_clutter import (
    any_colour,
    between,
    placed,
    random_decal,
    random_form,
    random_glare,
    random_hand,
    random_person,
    random_shadow,
)
from scenes.random_pieces import (
    MIN_SIZE_SHARE,
    any_seed,
    coin_look,
    coin_shape,
    counter_look,
    laid_on,
    metal_coin,
    numbered,
    stone_look,
    stone_shape,
)
from scenes.random_prints import choose, random_print, random_table, random_teams
from scenes.scene import Light, Piece, Prop, Scene, Sensor, Table
from scenes.sheet import meet_sheet

SETS = {"metal": 27, "painted": 20, "counters": 8, "dome": 11, "ball": 8, "granite": 11, "ice": 15}
COIN_KINDS = ("metal", "painted", "counters")
HOUSE_MM = 200.0
HOUSE_RADIUS_MM = HOUSE_MM / 2
MAX_SIZE = (600, 520)
PIECE_PX = (8, 17, 24)  # the least, usual and greatest radius; a photo has more detail than a view of it
FARTHEST_MM = 300  # at which anything is put
TRIES = 12


def training_scene(seed: int) -> Scene:
    """Its `variant` names the set of pieces: one of SETS."""
    rng = np.random.default_rng([seed, 100])
    kind = choose(rng, SETS)
    radius = HOUSE_RADIUS_MM * (
        rng.uniform(0.07, 0.095) if kind == "ice" else rng.triangular(0.07, 0.14, 0.22)
    )
    camera, design = _camera(rng, radius), _print(rng, kind, radius)
    design = replace(design, decals=any_decals(rng, design, camera, radius))
    teams = random_teams(rng, design.game)
    loose = _pieces(rng, kind, radius, design, teams)[: choose(rng, {None: 17, int(rng.integers(1, 5)): 3})]
    if kind in COIN_KINDS and rng.random() < 0.12:
        loose = [numbered(piece) for piece in loose]
    overlaps = rng.uniform(0, 0.2) if design.game == "coin" else 0
    pieces = scatter(rng, loose, design, partial(anywhere, rng, camera), overlaps)
    table = random_table(rng)
    if kind == "ice" or rng.random() < 0.15:
        carpet = near(choose(rng, {(20, 30, 70): 2, (20, 50, 150): 1, any_colour(rng): 2}), rng)
        table = Table("plain", (carpet, near(carpet, rng, 4)))
    light = any_light(rng, design, camera, kind)
    props = _props(rng, design, camera, pieces, radius, kind)
    sensor = any_sensor(rng, light, seed)
    return Scene(design, pieces, camera, light, table, sensor, (), props, teams, "training", kind, draft=True)


def _camera(rng: Generator, radius_mm: float) -> Camera:
    house_px = float(np.clip(rng.triangular(*PIECE_PX) * HOUSE_RADIUS_MM / radius_mm, 75, 200))
    width, height = (min(int(house_px * rng.uniform(2.9, 4.2)), limit) for limit in MAX_SIZE)
    focal_px = between(rng, 28, 80) * math.hypot(width, height) / FULL_FRAME_DIAGONAL_MM
    tilt = rng.uniform(*choose(rng, {(0, 20): 11, (20, 45): 5, (45, 70): 4}))
    azimuth, roll = rng.uniform(0, 360, 2).tolist()
    aim = rng.normal(0, 14), rng.normal(0, 14)
    return Camera((width, height), focal_px, focal_px * HOUSE_RADIUS_MM / house_px, tilt, azimuth, roll, aim)


def anywhere(rng: Generator, camera: Camera) -> Point:
    """In view, and more often near the house."""
    if rng.random() < 0.5:
        distance, angle = 1.15 * HOUSE_RADIUS_MM * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        return distance * math.cos(angle), distance * math.sin(angle)
    x_px, y_px = rng.uniform(0, camera.size)[:, None]
    x, y, _ = meet_sheet((), camera.position_mm, camera.rays(x_px, y_px))
    return (float(x[0]), float(y[0])) if math.hypot(x[0], y[0]) < FARTHEST_MM else anywhere(rng, camera)


def recoloured(rng: Generator, design: Print) -> Print:
    grey = int(rng.uniform(140, 230))
    papers = {design.paper: 12, near((grey, grey, grey), rng, 5): 4, (232, 216, 190): 2, any_colour(rng): 1}
    paper = choose(rng, papers | {near((48, 50, 56), rng): 0.6})
    rings = tuple(
        (
            radius,
            paper if ink == design.paper else any_colour(rng) if rng.random() < 0.3 else near(ink, rng, 12),
        )
        for radius, ink in design.rings
    )
    return replace(
        design, paper=paper, rings=rings, ink=any_colour(rng) if rng.random() < 0.2 else design.ink
    )


def as_ice(rng: Generator, design: Print) -> Print:
    radius = design.house_mm / 2
    paper, half = near((232, 232, 238), rng, 6), radius * rng.uniform(1.18, 1.45)
    outer, inner = (any_colour(rng) if rng.random() < 0.4 else design.rings[n][1] for n in (0, 2))
    radii = radius * np.array([1, 2 / 3, 1 / 3, rng.uniform(0.083, 0.17)])
    bumpers = (
        Mark(Box((side * half, 0), (rng.uniform(2, 7), 2000)), near((36, 36, 44), rng)) for side in (-1, 1)
    )
    return replace(
        design,
        rings=tuple(zip(radii.tolist(), (outer, paper, inner, paper), strict=True)),
        paper=paper,
        ink=near(choose(rng, {(70, 70, 84): 2, (200, 110, 130): 1, (150, 150, 160): 1}), rng),
        half_width_mm=half,
        back_mm=radius * rng.uniform(1.5, 2.2),
        back_line_mm=radius,
        side_line_mm=None,
        cross_mm=rng.uniform(0.3, 1),
        line_mm=0.7,
        rail=False,
        artwork=tuple(bumpers),
    )


def any_texture(rng: Generator) -> Texture:
    """Of cloth, paper, metal or wood."""
    return Texture(
        twill=between(rng, 0.02, 0.2) * (rng.random() < 0.4),
        pitch_mm=rng.uniform(2, 5),
        turn_deg=rng.uniform(0, 180),
        mottle=rng.uniform(0, 0.06),
        sheen=between(rng, 0.004, 0.05) * (rng.random() < 0.4),
        seed=any_seed(rng),
        grain=between(rng, 0.02, 0.14) * (rng.random() < 0.4),
    )


def _print(rng: Generator, kind: str, radius_mm: float) -> Print:
    design = random_print(rng, "coin" if kind in COIN_KINDS else "table", HOUSE_MM, 2 * radius_mm)
    if kind != "ice" and rng.random() < 0.2:
        return restyled(rng, design, str(rng.choice(STYLES)))
    design = replace(design, texture=any_texture(rng) if kind != "ice" and rng.random() < 0.5 else None)
    if kind == "ice":
        return as_ice(rng, design)
    design = replace(recoloured(rng, design), rail=design.rail and rng.random() < 0.4)
    if rng.random() < 0.25:
        design = replace(design, cross_mm=rng.uniform(1, 3.5), line_mm=rng.uniform(1.5, 4))
    if rng.random() < 0.35:  # no edge in view
        design = replace(design, half_width_mm=900, front_mm=900, back_mm=900, corner_mm=None, rail=False)
        if rng.random() < 0.5:
            design = replace(design, cross_mm=0, dot_mm=0, ring_outline_mm=0, artwork=())
    return design


def any_decals(rng: Generator, design: Print, camera: Camera, radius_mm: float) -> tuple[Decal, ...]:
    decals = []
    if rng.random() < 0.45:  # on the button
        kind = choose(rng, {"logo": 5, "rings": 1, "picture": 1.5, "word": 1, "sticker": 2})
        size = radius_mm * rng.uniform(0.25, 0.75) if kind == "sticker" else rng.uniform(7, 26)
        decals.append(random_decal(rng, design, kind, (0, 0), size))
    sizes: dict[str, tuple[float, float]] = {
        "logo": (8, 42),
        "rings": (12, 40),
        "picture": (12, 50),
        "word": (15, 70),
        "discs": (30, 70),
    }
    sizes |= {"sticker": (0.2 * radius_mm, 0.85 * radius_mm), "stain": (8, 45), "scuffs": (20, 70)}
    for _ in range(rng.integers(0, 8)):
        kind = choose(rng, dict.fromkeys(sizes, 1.0) | {"logo": 2.5, "sticker": 3.5})
        decals.append(random_decal(rng, design, kind, anywhere(rng, camera), between(rng, *sizes[kind])))
    return tuple(decals)


def _paints(rng: Generator, design: Print, teams: tuple[str, str]) -> dict[str, Rgb]:
    """Often nearly a ring's own colour."""
    rings = [ink for _, ink in design.rings if ink != design.paper] or [design.paper]
    paints = {}
    for index, team in enumerate(teams):
        ring, usual = near(rings[-index], rng, 5), near(TEAM_PAINTS[team], rng, 12)
        paints[team] = choose(rng, {ring: 3.5, usual: 5, any_colour(rng): 1.5})
    return paints


def _pieces(
    rng: Generator, kind: str, radius_mm: float, design: Print, teams: tuple[str, str]
) -> list[Piece]:
    """All on the button, as yet."""
    count = int(rng.integers(10, 25 if radius_mm < 16 else 17))
    paints = _paints(rng, design, teams)
    pieces = [
        Piece(teams[n % 2], 0, 0, turn_deg=rng.uniform(0, 360), paint=paints[teams[n % 2]])
        for n in range(count)
    ]
    if kind not in COIN_KINDS:
        shape = stone_shape(rng, 2 * radius_mm, "granite" if kind == "ice" else kind)
        look = stone_look(rng, shape)
        return [
            replace(p, shape=shape, look=replace(look, brightness=rng.uniform(0.85, 1.1))) for p in pieces
        ]
    smallest = MIN_SIZE_SHARE if rng.random() < (0.8 if kind == "metal" else 0.4) else 0.97
    smallest = min(max(smallest, 0.07 * HOUSE_RADIUS_MM / radius_mm), 1)
    metallic, odd = kind == "metal", 0.22 if kind == "metal" else 0.08
    shares = [1, *rng.uniform(smallest, 1, 3)]
    shapes = [coin_shape(rng, 2 * radius_mm * share, metallic=metallic, odd=odd) for share in shares]
    pieces = [replace(piece, shape=shapes[rng.integers(len(shapes))]) for piece in pieces]
    spread = rng.uniform(0.25, 0.85)
    if metallic:
        return [metal_coin(rng, replace(p, colour=str(rng.choice(METALS))), spread, 0.12) for p in pieces]
    return [
        replace(p, look=coin_look(rng, spread) if kind == "painted" else counter_look(rng)) for p in pieces
    ]


def _moved(
    rng: Generator, piece: Piece, others: list[Piece], place: Callable[[], Point], overlaps: float
) -> tuple[Piece, Piece | None]:
    """The piece at a random place, and the coin that it lies on."""
    draw, angle = rng.random(), rng.uniform(0, math.tau)
    if not others:
        x, y = rng.normal(0, 8, 2).tolist() if draw < 0.4 else place()
        return replace(piece, x_mm=x, y_mm=y), None
    other = others[rng.integers(len(others))]
    touching = piece.shape.radius_mm + other.shape.radius_mm
    if draw < overlaps and not other.lift_mm:
        return laid_on(piece, other, touching / 2 * rng.uniform(0.6, 1.9), angle), other
    x, y = place()
    if draw > 0.72:
        apart = touching + 0.02 + rng.exponential(2) * (rng.random() < 0.4)
        x, y = other.x_mm + apart * math.cos(angle), other.y_mm + apart * math.sin(angle)
    return replace(piece, x_mm=x, y_mm=y), None


def scatter(
    rng: Generator, pieces: list[Piece], design: Print, place: Callable[[], Point], overlaps: float
) -> tuple[Piece, ...]:
    """Each at a `place`, against another, or with the chance `overlaps` on top of one."""
    laid: list[Piece] = []
    for piece in pieces:
        for _ in range(TRIES):
            moved, under = _moved(rng, piece, laid, place, overlaps)
            at, radius = (moved.x_mm, moved.y_mm), moved.shape.radius_mm
            free = all(
                p is under or math.dist(at, (p.x_mm, p.y_mm)) >= radius + p.shape.radius_mm for p in laid
            )
            on_board = abs(at[0]) < design.half_width_mm and -design.front_mm < at[1] < design.back_mm
            if free and (on_board or rng.random() < 0.25):
                laid.append(moved)
                break
    return tuple(laid)


def _props(
    rng: Generator, design: Print, camera: Camera, pieces: tuple[Piece, ...], radius_mm: float, kind: str
) -> tuple[Prop, ...]:
    props: list[Prop] = []
    for _ in range(choose(rng, {0: 2, 1: 2, 2: 2.5, 3: 2, 4: 1, 5: 0.7})):
        at, draw = anywhere(rng, camera), rng.random()
        if draw < (0.6 if kind == "ice" else 0.02):
            props.append(random_person(rng, design, min(radius_mm, 10), at))
        elif draw > 0.87 and kind != "ice" and not any(prop.human for prop in props):
            props.append(random_hand(rng, design, at))
        else:
            form = random_form(rng, design, radius_mm)
            for _ in range(TRIES if form.kind in ("cap", "die") else 0):  # these would slide off a piece
                if all(math.dist(at, (p.x_mm, p.y_mm)) > form.size_mm + p.shape.radius_mm for p in pieces):
                    break
                at = anywhere(rng, camera)
            props.append(placed(rng, form, at, pieces))
    return tuple(props)


def any_light(rng: Generator, design: Print, camera: Camera, kind: str) -> Light:
    warmth = rng.normal(0.04, 0.25 if rng.random() < 0.3 else 0.08)
    cast = np.exp([warmth, rng.normal(0, 0.05), -1.3 * warmth])
    red, green, blue = (cast / cast.max()).tolist()
    shadows = range(choose(rng, {0: 6, 1: 3, 2: 1}))
    glares = range(choose(rng, {0: 6, 1: 3, 2: 1}))
    diffuse = rng.random() < (0.8 if kind == "ice" else 0.2)
    return Light(
        azimuth_deg=rng.uniform(0, 360),
        elevation_deg=rng.uniform(65, 88) if diffuse else rng.triangular(22, 60, 85),
        softness_deg=between(rng, 2, 28),
        ambient=rng.uniform(0.7, 0.92) if diffuse else rng.uniform(0.25, 0.75),
        exposure=between(rng, 0.08, 0.4)
        if rng.random() < (0.04 if kind == "ice" else 0.13)
        else rng.uniform(0.5, 1.3),
        cast=(red, green, blue),
        gradient=rng.uniform(0, 0.2),
        falloff=rng.uniform(0, 0.08),
        glare=between(rng, 0.01, 0.2) * (rng.random() < 0.25),
        shadows=tuple(
            random_shadow(rng, design, anywhere(rng, camera), hard=rng.random() < 0.55) for _ in shadows
        ),
        glares=tuple(
            random_glare(rng, design, anywhere(rng, camera), burnt=rng.random() < 0.4) for _ in glares
        ),
        blotches=rng.uniform(0.02, 0.2) * (rng.random() < 0.6),
        sparkles=int(between(rng, 3, 80)) * (rng.random() < 0.25),
        seed=any_seed(rng),
    )


def any_sensor(rng: Generator, light: Light, seed: int) -> Sensor:
    blur = rng.uniform(0.35, 0.9) if rng.random() < 0.75 else rng.uniform(0.9, 2)
    noise = between(rng, 0.4, 3.5) * (1.8 if light.exposure < 0.4 else 1)
    quality = int(rng.integers(50, 99) if rng.random() < 0.55 else rng.integers(88, 99))
    return Sensor(blur, noise, rng.uniform(0.2, 0.9) * (rng.random() < 0.35), quality, seed)
