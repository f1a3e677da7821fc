"""Boards as plainer makers and families make them: thin circles, chalk on felt, paint on wood."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.colours import Rgb, near
from scenes.marks import Disc
from scenes.prints import BLUE, INK, RED, Print, Texture
from scenes.random_pieces import any_seed
from scenes.random_prints import AMBER, GREEN, NAVY, SKY, choose, ring_radii

STYLES = ("circles", "chalk", "drawn", "pale", "painted", "mixed", "shaped")
FELTS = {(36, 104, 62): 3.0, (44, 46, 50): 2.0, (30, 52, 110): 1.5, (110, 32, 40): 1.0, (70, 48, 36): 1.0}
WOODS = {(214, 180, 130): 2.0, (186, 146, 100): 2.0, (196, 166, 124): 1.5, (150, 108, 70): 1.0}  # and card
CHALKS = {(236, 236, 230): 6.0, (238, 220, 120): 1.0, (190, 196, 200): 1.0}
PENS = {INK: 5.0, RED: 1.5, BLUE: 2.0, GREEN: 0.5, (110, 110, 116): 1.0}


def mixed(one: Rgb, other: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(one, other, strict=True))
    return red, green, blue


def _on(rng: Generator, design: Print, paper: Rgb, texture: Texture) -> Print:
    """The same print on another material."""
    rings = tuple((radius, paper if ink == design.paper else ink) for radius, ink in design.rings)
    texture = replace(texture, turn_deg=90.0 * int(rng.integers(2)), seed=any_seed(rng))
    return replace(design, paper=paper, rings=rings, texture=texture)


def _on_wood(rng: Generator, design: Print) -> Print:
    texture = Texture(mottle=rng.uniform(0, 0.03), grain=rng.uniform(0, 0.1))
    return _on(rng, design, near(choose(rng, WOODS), rng), texture)


def _on_felt(rng: Generator, design: Print) -> Print:
    chalk, texture = near(choose(rng, CHALKS), rng, 4), Texture(mottle=rng.uniform(0, 0.06))
    artwork = tuple(m if isinstance(m.figure, Disc) else replace(m, colour=chalk) for m in design.artwork)
    design = replace(design, ink=chalk, corner_colours=(chalk, chalk), hog_colour=chalk, artwork=artwork)
    return _on(rng, design, near(choose(rng, FELTS), rng), texture)


def _in_circles(rng: Generator, design: Print, least_mm: float, most_mm: float) -> Print:
    """Two to five thin circles. The innermost may be as small as a piece."""
    count = choose(rng, {2: 1.5, 3: 4, 4: 3, 5: 1.5})
    widths = np.append(rng.uniform(0.8, 1.2, count - 1), rng.uniform(0.45, 1.1))
    radii = ring_radii(design.house_mm / 2, widths)
    width_mm = rng.uniform(least_mm, most_mm)
    return replace(
        design,
        rings=tuple((round(float(radius), 3), design.paper) for radius in radii),
        ring_outline_mm=width_mm,
        dot_mm=max(design.dot_mm, rng.uniform(0.7, 1.5) * width_mm) * bool(design.dot_mm),
        cross_mm=design.cross_mm * (rng.random() < 0.5),
    )


def _in_pen(rng: Generator, design: Print, least_mm: float, most_mm: float) -> Print:
    design = _in_circles(rng, _on_wood(rng, design) if rng.random() < 0.3 else design, least_mm, most_mm)
    pens = tuple(near(choose(rng, PENS), rng) for _ in range(rng.integers(1, 4)))
    return replace(design, outline_inks=pens)


def _drawn(rng: Generator, design: Print) -> Print:
    design = (
        _in_circles(rng, _on_felt(rng, design), 1, 3)
        if rng.random() < 0.2
        else _in_pen(rng, design, 0.6, 2.5)
    )
    wobble_mm = design.house_mm / 2 * rng.uniform(0.002, 0.014)
    return replace(design, wobble_mm=wobble_mm, wobble_seed=any_seed(rng), cross_mm=0, artwork=())


def faded(design: Print, share: float, rings: int = 1) -> Print:
    """With only this share of the ink in its outermost rings."""
    pale = tuple((radius, mixed(design.paper, ink, share)) for radius, ink in design.rings[:rings])
    return replace(design, rings=pale + design.rings[rings:], ring_outline_mm=0)


def _mixed(rng: Generator, design: Print) -> Print:
    """Thin circles, with some of the rings between them filled."""
    design = _in_pen(rng, design, 0.5, 2)
    filled = rng.random(len(design.rings)) < np.linspace(0.15, 0.8, len(design.rings))
    inks = (near(choose(rng, {RED: 3, BLUE: 2, AMBER: 1, SKY: 1}), rng) for _ in filled)
    rings = (
        (radius, mixed(paper, ink, rng.uniform(0.3, 1) * fill))
        for (radius, paper), ink, fill in zip(design.rings, inks, filled, strict=True)
    )
    return replace(design, rings=tuple(rings))


def _shaped(rng: Generator, design: Print) -> Print:
    """A round or many-sided coin board, or a sheet that has fewer lines."""
    design = _in_pen(rng, design, 0.5, 2) if rng.random() < 0.3 else design
    if design.game == "table":
        return replace(design, side_line_mm=None, rail=False, hog_dash_mm=rng.uniform(3, 12))
    half = 1.12 * design.half_width_mm
    corner_mm = design.corner_mm and 0.85 * design.corner_mm if rng.random() < 0.6 else None
    sides = choose(rng, {0: 3, 6: 1, 8: 1})
    return replace(design, sides=sides, half_width_mm=half, front_mm=half, back_mm=half, corner_mm=corner_mm)


def restyled(rng: Generator, design: Print, style: str) -> Print:
    """The print in one of STYLES, with the same house and the same lines."""
    match style:
        case "circles":
            design = _in_pen(rng, design, 0.5, 2.5)
        case "chalk":
            design = _in_circles(rng, _on_felt(rng, design), 0.8, 3.5)
        case "drawn":
            design = _drawn(rng, design)
        case "pale":
            design = faded(design, rng.uniform(0.08, 0.3), choose(rng, {1: 3, 4: 1}))
        case "painted":
            design = _on_wood(rng, design) if rng.random() < 0.6 else _on_felt(rng, design)
        case "mixed":
            design = _mixed(rng, design)
        case "shaped":
            design = _shaped(rng, design)
    if design.game == "coin" and rng.random() < 0.25:
        ink = near(choose(rng, {design.ink: 2, NAVY: 1, RED: 1}), rng)
        design = replace(design, border=(rng.uniform(1.5, 9), ink))
    return replace(design, style=style, filled_corners=bool(rng.random() < 0.2))
