"""Invents prints, pieces and tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from scenes.colours import METALS, TEAM_PAINTS, Array, Rgb, near
from scenes.marks import Box, Disc, Lettering, Mark
from scenes.prints import BLUE, INK, PAPER, RED, Game, Print
from scenes.scene import Shape, Table

T = TypeVar("T")
NAVY, SKY, TEAL, GREEN = (36, 44, 96), (96, 164, 222), (26, 134, 134), (44, 140, 76)
AMBER, ORANGE, PLUM, SLATE = (240, 196, 50), (236, 124, 40), (110, 56, 140), (70, 74, 84)
RING_COLOURS: dict[Rgb, float] = {BLUE: 5, RED: 5, NAVY: 2, SKY: 2, TEAL: 1, GREEN: 1.5, AMBER: 1}
RING_COLOURS |= {ORANGE: 0.7, PLUM: 0.6, SLATE: 0.5}
PAPERS: dict[Rgb, float] = {PAPER: 6, (222, 234, 244): 2, (238, 230, 208): 1.5, (200, 202, 204): 1}
WORDS = (
    "HURRY HARD",
    "GOOD CURLING",
    "SWEEP!",
    "WINTER CUP",
    "EST. 1962",
    "THE HAMMER",
    "ICE CLUB",
    "PEBBLE",
)
TEAMS: dict[Game, dict[tuple[str, str], float]] = {
    "coin": {("red", "blue"): 16, ("red", "yellow"): 1, ("silver", "copper"): 0.7, ("gold", "silver"): 0.7},
    "table": {("red", "blue"): 6, ("red", "yellow"): 5, ("yellow", "blue"): 4, ("orange", "blue"): 3},
}
ODD_TEAMS = 0.1  # the share of sets with any two colours that people can tell apart
ALIKE = [{"white", "silver"}, {"yellow", "gold"}, {"orange", "copper"}, {"orange", "gold"}, {"red", "copper"}]


def choose(rng: Generator, weights: Mapping[T, float]) -> T:
    shares = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def random_teams(rng: Generator, game: Game) -> tuple[str, str]:
    if rng.random() > ODD_TEAMS:
        return choose(rng, TEAMS[game])
    names = [name for name in TEAM_PAINTS if game == "coin" or name not in METALS]
    return choose(rng, {(a, b): 1 for a in names for b in names if a < b and {a, b} not in ALIKE})


def random_shape(rng: Generator, kind: str, house_mm: float, teams: tuple[str, str]) -> Shape:
    if kind == "coin":
        return Shape(
            "coin",
            round(float(np.clip(house_mm * rng.uniform(0.105, 0.15), 19, 33)), 1),
            round(rng.uniform(1.5, 2.8), 1),
            bevel=rng.uniform(0.05, 0.22),
            metallic=bool(rng.random() < 0.3 or set(teams) & set(METALS)),
            face=str(rng.choice(["5", "1", "20", "C", "K", "50", "*"])),
            gloss=rng.uniform(0.02, 0.25),
        )
    diameter, dome = round(house_mm * rng.uniform(0.1, 0.15), 1), kind == "dome"
    return Shape(
        "dome" if dome else "granite",
        diameter,
        round(diameter * (rng.uniform(0.48, 0.68) if dome else rng.uniform(0.4, 0.56)), 1),
        belly=rng.uniform(0.25, 0.5) if dome else rng.uniform(0.42, 0.52),
        top=rng.uniform(0.3, 0.7) if dome else rng.uniform(0.56, 0.74),
        foot=rng.uniform(0.7, 0.92) if dome else rng.uniform(0.6, 0.82),
        squareness=rng.uniform(2.0, 2.9),
        gloss=rng.uniform(0.2, 0.9) if dome else rng.uniform(0.1, 0.4),
        grey=near(choose(rng, {(150, 148, 146): 3, (116, 118, 120): 1, (176, 174, 168): 1}), rng, 4),
    )


def random_table(rng: Generator) -> Table:
    woods = {(200, 158, 108): 2, (150, 100, 60): 2, (92, 58, 42): 1, (84, 84, 84): 1, (222, 196, 150): 1}
    cloths = {(224, 222, 216): 1, (52, 54, 60): 1, (40, 96, 64): 1, (120, 40, 46): 0.5, (110, 130, 160): 1}
    turn, kind = rng.uniform(0, 180), choose(rng, {"wood": 6, "plain": 3, "checked": 1})
    if kind == "checked":
        check = near(choose(rng, {RED: 2, BLUE: 1, GREEN: 1}), rng)
        return Table("checked", (near(PAPER, rng, 4), check), turn, rng.uniform(14, 40))
    red, green, blue = base = near(choose(rng, woods if kind == "wood" else cloths), rng)
    if kind == "wood":
        return Table("wood", (base, (int(0.8 * red), int(0.74 * green), int(0.68 * blue))), turn)
    return Table("plain", (base, (int(0.92 * red), int(0.92 * green), int(0.92 * blue))), turn)


def ring_radii(radius: float, widths: Array) -> Array:
    """Of rings whose widths, outermost first, share out this radius."""
    return np.asarray(radius * np.cumsum(widths[::-1])[::-1] / widths.sum())


def _rings(rng: Generator, game: Game, radius: float, paper: Rgb) -> tuple[tuple[float, Rgb], ...]:
    """Two to four rings around a button. Most prints leave every second one unprinted."""
    count = choose(rng, {2: 1, 3: 6, 4: 2})
    widths = np.append(rng.uniform(0.75, 1.25, count), rng.uniform(0.28, 0.6))
    radii = ring_radii(radius, widths)
    gaps, colours = count > 2 and rng.random() < 0.8, list[Rgb]()
    for index in range(count + 1):
        if (gaps and index % 2) or (not gaps and index == count):
            colours.append(PAPER)
        elif index == 0 and game == "table" and rng.random() < 0.7:
            colours.append(choose(rng, {BLUE: 3, NAVY: 1, SKY: 1}))
        else:
            colours.append(
                choose(rng, {ink: share for ink, share in RING_COLOURS.items() if ink not in colours})
            )
    inks = [paper if colour == PAPER else near(colour, rng) for colour in colours]
    return tuple((round(float(r), 3), ink) for r, ink in zip(radii, inks, strict=True))


def _artwork(rng: Generator, design: Print, piece_mm: float) -> tuple[Mark, ...]:
    radius, marks = design.house_mm / 2, []
    spare = min(design.half_width_mm, design.back_mm) - radius
    beyond = radius + spare * 0.6 if design.game == "coin" else radius * rng.uniform(1.4, 1.9)

    def ink() -> Rgb:
        return near(choose(rng, {INK: 3, RED: 1, BLUE: 1, SKY: 1, (160, 164, 170): 1}), rng)

    if rng.random() < 0.75:
        size = radius * rng.uniform(0.1, 0.17)
        marks.append(
            Mark(Lettering((0, -beyond), str(rng.choice(WORDS)), size, 180 * int(rng.integers(2))), ink())
        )
    if rng.random() < 0.3:  # within the house
        (outer, under), (inner, _) = design.rings[1:3]
        colour = ink() if under == design.paper else design.paper
        size = min(0.4 * (outer - inner), 0.11 * radius)
        marks.append(
            Mark(Lettering((0, (outer + inner) / 2), str(rng.choice(WORDS)).split()[-1], size), colour)
        )
    if rng.random() < 0.35:  # a logo
        at, size = (0.0, beyond) if design.game == "coin" else (0.0, -beyond - 0.42 * radius), 0.14 * radius
        emblem = Box(at, (size, size), 45) if rng.random() < 0.5 else Box(at, (2.2 * size, 0.8 * size))
        marks += [
            Mark(emblem, ink()),
            Mark(Lettering(at, str(rng.choice(["WC", "62", "GC"])), size), design.paper),
        ]
    if rng.random() < 0.4:  # dots, clearly smaller than a piece
        size, count = piece_mm / 2 * rng.uniform(0.2, 0.5), int(rng.integers(3, 7))
        colours = (ink(), ink()) if rng.random() < 0.4 else design.corner_colours
        x = (radius + 0.55 * (design.half_width_mm - radius)) * rng.choice([-1, 1])
        marks += [
            Mark(Disc((x, (n - (count - 1) / 2) * 3.2 * size), size), colours[n % 2]) for n in range(count)
        ]
    return tuple(marks)


def random_print(rng: Generator, game: Game, house_mm: float, piece_mm: float) -> Print:
    radius, paper = house_mm / 2, near(choose(rng, PAPERS), rng, 3)
    half = radius * (rng.uniform(1.45, 1.8) if game == "coin" else rng.uniform(1.25, 1.6))
    design = Print(
        game,
        _rings(rng, game, radius, paper),
        half,
        half,
        half,
        paper,
        near(INK, rng),
        ring_outline_mm=rng.uniform(0.3, 0.8) * (rng.random() < 0.3),
        cross_mm=rng.uniform(0.3, 1.0) * (rng.random() < (0.55 if game == "coin" else 0.85)),
        dot_mm=rng.uniform(0.8, 2.5) * (rng.random() < (0.9 if game == "coin" else 0.3)),
        weave=rng.uniform(0.01, 0.06) * (rng.random() < 0.3),
    )
    if game == "coin":
        length = half * (1 if rng.random() < 0.7 else rng.uniform(1.05, 1.2))
        corner = max(radius * rng.uniform(0.45, 0.65), 1.9 * piece_mm)
        colours = (near(RED, rng), near(BLUE, rng)) if rng.random() < 0.7 else (design.ink, design.ink)
        design = replace(design, front_mm=length, back_mm=length, corner_mm=corner, corner_colours=colours)
        design = replace(design, line_mm=rng.uniform(1, 3))
    else:
        back_line = radius * (1.006 if rng.random() < 0.25 else rng.uniform(1.08, 1.35))
        design = replace(
            design,
            front_mm=10 * radius,
            back_mm=back_line + piece_mm * rng.uniform(1.6, 2.6),
            back_line_mm=back_line,
            hog_line_mm=radius * rng.uniform(2.3, 3.5),
            side_line_mm=half - rng.uniform(1, 6) if rng.random() < 0.8 else None,
            line_mm=rng.uniform(0.7, 2),
            hog_width_mm=rng.uniform(2, 5),
            hog_colour=near(RED, rng) if rng.random() < 0.8 else design.ink,
            rail=bool(rng.random() < 0.85),
        )
    return replace(design, artwork=_artwork(rng, design, piece_mm))
