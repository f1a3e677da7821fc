"""Invents sets of pieces as people really own them: pocket change, painted coins, counters and stones."""

import math
from dataclasses import replace

from numpy.random import Generator

from scenes.colours import Rgb, near
from scenes.random_prints import choose, random_shape
from scenes.scene import Look, Piece, Shape

ALLOYS: dict[str, dict[Rgb, float]] = {
    "copper": {(184, 106, 66): 2, (146, 88, 58): 2, (206, 132, 88): 1, (112, 72, 52): 1},
    "gold": {(206, 166, 66): 2, (176, 150, 78): 2, (216, 188, 108): 1, (140, 120, 62): 1},
    "silver": {(176, 178, 182): 2, (160, 158, 148): 2, (204, 204, 202): 1, (124, 124, 122): 1},
}
MIN_SIZE_SHARE = 0.65  # of the largest coin in a set


def any_seed(rng: Generator) -> int:
    return int(rng.integers(1 << 31))


def coin_shape(rng: Generator, diameter_mm: float, *, metallic: bool, odd: float) -> Shape:
    """`odd` is the chance of many sides, and about twice that of a hole."""
    sides = choose(rng, {7: 3, 12: 3, 8: 1, 11: 1, 10: 1}) if rng.random() < odd else 0
    return Shape(
        "coin",
        round(diameter_mm, 2),
        round(diameter_mm * rng.uniform(0.055, 0.12), 2),
        bevel=rng.uniform(0.05, 0.25),
        metallic=metallic,
        gloss=rng.uniform(0, 0.4),
        sides=sides,
        scalloped=bool(sides and sides % 2 == 0 and rng.random() < 0.4),
        hole=rng.uniform(0.16, 0.3) if rng.random() < odd / 2 else 0.0,
    )


def coin_look(rng: Generator, spread: float) -> Look:
    """`spread` is the standard deviation of the logarithm of its brightness."""
    brightness = min(math.exp(rng.normal(-0.5 * spread, spread)), 1.9)
    return Look(any_seed(rng), brightness, rng.uniform(0.3, 1.3), rng.uniform(0.02, 0.3), rng.uniform(0.1, 1))


def metal_coin(rng: Generator, piece: Piece, spread: float, two_metal: float = 0.0) -> Piece:
    """Of the metal that its colour names. `two_metal` is the chance of another in its middle."""
    look = coin_look(rng, spread)
    if rng.random() < two_metal:
        look = replace(
            look, second=near(choose(rng, ALLOYS["gold" if piece.colour == "silver" else "silver"]), rng)
        )
    return replace(piece, paint=near(choose(rng, ALLOYS[piece.colour]), rng), look=look)


def counter_look(rng: Generator) -> Look:
    relief = rng.uniform(0.1, 0.7) * (rng.random() < 0.5)
    return Look(any_seed(rng), rng.uniform(0.85, 1.1), relief, rng.uniform(0, 0.04), rng.uniform(0, 0.25))


def numbered(piece: Piece) -> Piece:
    return replace(piece, look=replace(piece.look or Look(relief=0), lettered=True))


def stone_shape(rng: Generator, diameter_mm: float, kind: str) -> Shape:
    """A `dome`, a `ball` or a `granite` stone."""
    shape = random_shape(rng, "granite" if kind == "granite" else "dome", 200, ("red", "blue"))
    tall = shape.height_mm / shape.diameter_mm
    if kind == "granite":
        level = int(rng.uniform(60, 200))
        grey = near((level, level, int(level * rng.uniform(0.88, 1.03))), rng, 5)
        shape = replace(shape, top=rng.uniform(0.5, 0.85), grey=grey, handle=bool(rng.random() < 0.95))
        tall = rng.uniform(0.36, 0.66)
    else:
        shape = replace(shape, handle=bool(rng.random() < 0.65), gloss=rng.uniform(0.1, 1.2))
    if kind == "ball":
        shape = replace(
            shape, top=rng.uniform(0.05, 0.3), foot=rng.uniform(0.3, 0.7), belly=0.48, squareness=2
        )
        tall = rng.uniform(0.6, 0.92)
    return replace(shape, diameter_mm=round(diameter_mm, 2), height_mm=round(tall * diameter_mm, 2))


def stone_look(rng: Generator, shape: Shape) -> Look:
    """One for a whole set."""
    granite = shape.kind == "granite"
    handle = near(choose(rng, {(36, 36, 40): 2, (110, 110, 112): 2, (210, 210, 210): 1}), rng)
    return Look(
        any_seed(rng),
        tarnish=rng.uniform(0, 0.3),
        shine=rng.uniform(0, 0.3 if granite else 1.2),
        second=handle if rng.random() < (0.45 if granite else 0.12) else None,
        lettered=bool(rng.random() < (0.55 if granite else 0.08)),
    )


def laid_on(piece: Piece, under: Piece, apart_mm: float, angle: float) -> Piece:
    """The coin, lying partly on another: level if its middle is borne, and otherwise with one side down."""
    x, y = under.x_mm + apart_mm * math.cos(angle), under.y_mm + apart_mm * math.sin(angle)
    radius, height = piece.shape.radius_mm, under.shape.height_mm
    if apart_mm <= under.shape.radius_mm:
        return replace(piece, x_mm=x, y_mm=y, lift_mm=height)
    tilt = math.degrees(math.atan2(height, apart_mm + radius - under.shape.radius_mm))
    return replace(piece, x_mm=x, y_mm=y, tilt_deg=tilt, raised_deg=math.degrees(angle) + 180, lift_mm=0.05)
