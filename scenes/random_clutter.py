"""Invents what makes a picture untidy: clutter, decals, shadows and glare."""

import colorsys
import math
from collections.abc import Sequence

from numpy.random import Generator

from scenes.colours import Rgb, near
from scenes.marks import Point
from scenes.prints import Decal, Print
from scenes.random_pieces import ALLOYS, any_seed
from scenes.random_prints import choose
from scenes.scene import Form, Glare, Piece, Prop, Shadow

# For each form: how common it is, the range of its size in piece radii, and of its thickness over its size.
FAMILY: dict[str, tuple[float, tuple[float, float], tuple[float, float]]] = {
    "polygon": (2, (1.2, 6), (0.004, 0.3)),
    "card": (4, (1.2, 6), (0.004, 0.4)),
    "disc": (3, (1.7, 5.5), (0.006, 0.9)),
    "ring": (1, (1.4, 4), (0.04, 0.4)),
    "glass": (1.2, (1.8, 4.5), (0.02, 1.6)),
    "rod": (2, (3, 10), (0.02, 0.1)),
    "cord": (0.5, (3, 7), (0.02, 0.06)),
    "key": (1, (1.6, 3.2), (0.05, 0.12)),
    "crumpled": (2.5, (1.2, 6.5), (0.03, 0.5)),
    "crisp": (1.5, (0.8, 2.8), (0.08, 0.4)),
    "cap": (1.8, (0.9, 1.35), (0.3, 0.45)),
    "die": (0.8, (0.6, 1.2), (1.3, 1.6)),
}
SKIN_RANGE = ((244, 204, 184), (206, 150, 116), (140, 92, 62), (72, 46, 36))


def between(rng: Generator, low: float, high: float) -> float:
    """Even in the logarithm."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def any_colour(rng: Generator) -> Rgb:
    saturation = rng.uniform(0, 0.15) if rng.random() < 0.25 else rng.uniform(0.35, 1)
    shade = colorsys.hsv_to_rgb(rng.random(), saturation, rng.uniform(0.12, 0.97))
    red, green, blue = (int(255 * level) for level in shade)
    return red, green, blue


def _palette(rng: Generator, design: Print, own: float) -> tuple[Rgb, ...]:
    """Four different colours. `own` is the chance that each is exactly one of the print's."""
    inks = [design.paper, design.paper, design.ink, *(colour for _, colour in design.rings)]
    colours: dict[Rgb, None] = {}
    while len(colours) < 4:
        colours[inks[rng.integers(len(inks))] if rng.random() < own else any_colour(rng)] = None
    return tuple(colours)


def _skin(rng: Generator) -> Rgb:
    index, share = int(rng.choice([0, 0, 1, 2])), rng.random()
    red, green, blue = (int(a + share * (b - a)) for a, b in zip(*SKIN_RANGE[index : index + 2], strict=True))
    return near((red, green, blue), rng)


def random_form(rng: Generator, design: Print, piece_radius_mm: float, kind: str | None = None) -> Form:
    kind = kind or choose(rng, {name: share for name, (share, *_) in FAMILY.items()})
    _, sizes, thicknesses = FAMILY[kind]
    size, colours = piece_radius_mm * between(rng, *sizes), _palette(rng, design, 0.45)
    if kind == "key" or (kind in ("cap", "ring") and rng.random() < 0.35):
        colours = (near(choose(rng, ALLOYS["silver"] | ALLOYS["gold"]), rng), *colours[1:])
    elif kind == "crisp" and rng.random() < 0.6:
        colours = (near((222, 178, 96), rng, 18), *colours[1:])
    return Form(kind, size, size * between(rng, *thicknesses), colours, any_seed(rng))


def placed(rng: Generator, form: Form, at_mm: Point, pieces: Sequence[Piece]) -> Prop:
    """On the board, or on top of the pieces that are in its way."""
    under = [
        p for p in pieces if math.dist(at_mm, (p.x_mm, p.y_mm)) < 0.8 * form.size_mm + p.shape.radius_mm / 2
    ]
    height = max((piece.shape.height_mm + piece.lift_mm for piece in under), default=0.0)
    return Prop("clutter", *at_mm, rng.uniform(0, 360), height, form=form)


def random_hand(rng: Generator, design: Print, at_mm: Point) -> Prop:
    """It comes from outside the house."""
    colours = (_skin(rng), *_palette(rng, design, 0.3))
    form = Form("hand", design.house_mm * rng.uniform(0.25, 0.55), 10, colours, any_seed(rng))
    heading = math.degrees(math.atan2(-at_mm[1], -at_mm[0])) + rng.normal(0, 40)
    return Prop("clutter", *at_mm, heading, rng.uniform(12, 45), form=form)


def random_person(rng: Generator, design: Print, piece_radius_mm: float, at_mm: Point) -> Prop:
    shirt = choose(rng, {(30, 30, 36): 2, (236, 236, 238): 1.5, any_colour(rng): 4})
    colours = (_skin(rng), shirt, *_palette(rng, design, 0.3))
    form = Form("person", piece_radius_mm * rng.uniform(5.5, 9.5), piece_radius_mm, colours, any_seed(rng))
    return Prop("clutter", *at_mm, rng.uniform(0, 360), 2 * piece_radius_mm, form=form)


def random_decal(rng: Generator, design: Print, kind: str, at_mm: Point, size_mm: float) -> Decal:
    colours = _palette(rng, design, 0.15 if kind == "sticker" else 0.5)
    if kind in ("stain", "scuffs"):
        colours = (near(choose(rng, {(110, 76, 40): 2, (60, 60, 60): 2, (235, 235, 235): 1}), rng),)
    turn = rng.uniform(0, 360) if rng.random() < 0.4 else 90.0 * int(rng.integers(4))
    return Decal(kind, at_mm, size_mm, colours, turn, any_seed(rng))


def random_shadow(rng: Generator, design: Print, at_mm: Point, *, hard: bool) -> Shadow:
    size, blur = (
        design.house_mm * between(rng, 0.15, 0.6),
        rng.uniform(0.4, 2) if hard else between(rng, 2, 16),
    )
    tint = rng.normal(0.04, 0.1) * (rng.random() < 0.5)
    return Shadow(at_mm, size, rng.uniform(0.3, 0.68), blur, tint, any_seed(rng))


def random_glare(rng: Generator, design: Print, at_mm: Point, *, burnt: bool) -> Glare:
    strength = between(rng, 0.9, 4) if burnt else between(rng, 0.05, 0.7)
    radius = design.house_mm * (between(rng, 0.05, 0.22) if burnt else between(rng, 0.05, 0.5))
    grain = rng.uniform(0, 0.3) * (rng.random() < 0.5)
    return Glare(
        at_mm, radius, strength, rng.uniform(0.3, 1), rng.uniform(0, 180), between(rng, 0.8, 3), grain
    )
