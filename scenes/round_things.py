"""Things of concentric circles that are no house. Lengths are in units of the thing's radius."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from scenes.canvas import SIGNS, Canvas, blob, pick, polar
from scenes.colours import Array, Rgb, near
from scenes.decals import Colours, any_of, logo
from scenes.forms import DARK, Surface, darker, decorate

CHINA: Rgb = (236, 234, 228)
POINTS = 120


def _circle(radius: float) -> Array:
    return polar(radius, POINTS)


def _plate(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """Its well is plain, and any bands keep to its rim."""
    glaze, well = near(CHINA, rng, 5) if rng.random() < 0.7 else colours[0], rng.uniform(0.6, 0.82)
    canvas.fill(glaze, _circle(1))
    if rng.random() < 0.35:
        canvas.fill(any_of(rng, colours), _circle(rng.uniform(0.93, 1)), _circle(rng.uniform(well, 0.92)))
    for radius in rng.uniform(well, 0.98, rng.integers(3)):
        canvas.line(any_of(rng, colours), _circle(radius), rng.uniform(0.006, 0.04), closed=True)
    if rng.random() < 0.25:
        canvas.legend(rng, colours[1], (1 + well) / 2, 0.6 * (1 - well))
    canvas.fill(darker(glaze, rng.uniform(0.82, 0.97)), _circle(well))
    canvas.fill(darker(glaze, rng.uniform(0.94, 1)), polar(well * rng.uniform(0.8, 0.97), POINTS, (0.015, 0)))
    for _ in range(rng.integers(5) * (rng.random() < 0.4)):  # food
        canvas.fill(
            any_of(rng, colours), blob(rng, rng.uniform(0.1, 0.45), 0.4, tuple(rng.normal(0, 0.2, 2)))
        )
    return Surface(rng.uniform(0.02, 0.1), 0, rng.uniform(0, 1))


def _cup(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """From above, on a saucer or by itself."""
    glaze, radius = near(CHINA, rng) if rng.random() < 0.5 else colours[0], min(rng.uniform(0.55, 1.4), 1)
    canvas.fill(glaze, _circle(1))
    canvas.fill(darker(glaze, 0.7), polar(radius, POINTS, (0.04, 0)))
    canvas.line(glaze, np.array([[0, radius], [0, 1.08]]), 0.18)
    canvas.fill(any_of(rng, (glaze, CHINA)), _circle(radius))
    canvas.fill(darker(glaze, rng.uniform(0.6, 0.9)), _circle(radius * rng.uniform(0.85, 0.93)))
    drink = near(any_of(rng, ((44, 26, 16), (150, 100, 60), (200, 150, 40))), rng)
    canvas.fill(drink, polar(radius * rng.uniform(0.65, 0.82), POINTS, tuple(rng.normal(0, 0.03, 2))))
    return Surface(0.1, 0, rng.uniform(0, 1))


def _sectors(canvas: Canvas, colours: Colours, radius: float, count: int) -> None:
    rim = polar(radius, 6 * count)
    for number in range(count):
        arc = rim.take(range(6 * number, 6 * number + 7), axis=0, mode="wrap")
        canvas.fill(colours[number % len(colours)], np.vstack([arc, [0, 0]]))


def _dartboard(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    beds = near(DARK, rng), near(any_of(rng, ((232, 214, 170), (230, 200, 60), CHINA)), rng)
    wires = (near((200, 40, 40), rng), near((40, 140, 70), rng)) if rng.random() < 0.8 else colours[:2]
    canvas.fill(beds[0], _circle(1))
    canvas.legend(rng, CHINA, 0.88, 0.12)
    size, treble, width = rng.uniform((0.7, 0.55, 0.03), (0.88, 0.68, 0.09))
    radii = size * np.array([1, 1 - width, treble, treble - width, 1.8 * width, 0.8 * width])
    for radius, inks in zip(radii, (wires, beds, wires, beds, wires[1:], wires[:1]), strict=True):
        _sectors(canvas, inks, radius, 20)
    if rng.random() < 0.6:  # the spider, and the ring that holds the numbers
        steel, gauge = darker(CHINA, rng.uniform(0.4, 1)), rng.uniform(0.003, 0.012)
        for radius in (*radii, rng.uniform(0.94, 0.99)):
            canvas.line(steel, _circle(radius), gauge, closed=True)
        for way in polar(1, 20):
            canvas.line(steel, np.outer(radii[[0, 4]], way), gauge)
    return Surface(0.02, 0, 0.1)


def _crokinole(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """A deck with circles of 4, 8 and 12 inches, inside a ditch and a rail or a broad frame."""
    wood = near(any_of(rng, ((214, 180, 130), (200, 196, 186), (170, 120, 76), CHINA)), rng)
    ditch, plain = min(rng.uniform(0.65, 1.1), 0.96), rng.random() < 0.5
    inch = ditch / rng.uniform(14.5, 16)
    canvas.fill(darker(wood, 1 if plain else rng.uniform(0.4, 1)), _circle(1))
    canvas.fill(darker(wood, rng.uniform(0.3, 0.85)), _circle(ditch))
    canvas.fill(
        darker(wood, rng.uniform(0.85 if plain else 0.3, 1)), _circle(ditch * rng.uniform(0.93, 0.99))
    )
    canvas.fill(wood, _circle(13 * inch))
    width = inch * rng.uniform(0.05, 0.16)
    for inches in (12, 8, 4):
        canvas.line(DARK, _circle(inches * inch), width, closed=True)
    for way in polar(inch, 4):
        canvas.line(DARK, np.outer([8, 12], way), width)
    canvas.fill(darker(wood, rng.uniform(0.6, 1)), _circle(0.7 * inch))
    peg = any_of(rng, (DARK, darker(wood, 0.6), CHINA))
    for at in polar(4 * inch, 8):
        canvas.fill(peg, polar(0.22 * inch, 12, tuple(at)))
    discs = np.where(rng.random(48) < 0.5, 13.8, rng.uniform(1, 12, 48))
    for at in polar(inch * discs, 48)[rng.integers(48, size=rng.integers(24))]:
        canvas.fill(any_of(rng, colours[:2]), polar(0.63 * inch, 16, tuple(at)))
    return Surface(0.03, 0, rng.uniform(0, 0.5))


def _clock(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    face = rng.uniform(0.8, 0.95)
    canvas.fill(colours[0], _circle(1))
    canvas.fill(near(CHINA, rng), _circle(face))
    canvas.line(DARK, _circle(0.95 * face), 0.008, closed=True)
    for at in polar(0.78 * face, 12):
        canvas.text(DARK, pick(rng, SIGNS[:9]), tuple(at), 0.18)
    for tip in polar(rng.uniform(0.4, 0.75, 60), 60)[rng.integers(60, size=3)]:
        canvas.line(DARK, np.array([-0.15 * tip, tip]), rng.uniform(0.01, 0.05))
    return Surface(0.08, 0, rng.uniform(0, 1))


def _slice(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """Of an orange or a kiwi."""
    flesh = near(any_of(rng, ((240, 150, 30), (236, 214, 80), (120, 170, 50), (220, 70, 70))), rng)
    outline, pith = blob(rng, 1, 0.03), near((240, 232, 200), rng)
    canvas.fill(darker(flesh, 0.8), outline)
    canvas.fill(pith, outline * rng.uniform(0.92, 0.97))
    canvas.fill(flesh, outline * rng.uniform(0.8, 0.92))
    for tip in polar(rng.uniform(0.5, 0.9), count := int(rng.integers(8, 40))):
        canvas.line(pith if count < 16 else DARK, np.outer([0.4 * (count >= 16), 1], tip), 0.02)
    canvas.fill(pith, blob(rng, rng.uniform(0.08, 0.3), 0.2))
    return Surface(0.05, 0.2, rng.uniform(0, 0.6))


def _hoop(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """One ring: a roll of tape, a lid's rim, or a circle that somebody drew."""
    canvas.fill(
        colours[0], _circle(1), _circle(1 - rng.choice([0.01, 0.03, 0.1, 0.3]) * rng.uniform(0.6, 1.2))
    )
    return Surface(rng.uniform(0, 0.05), 0, rng.uniform(0, 0.5))


def _tin(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """Or a lid, a coaster or a reel, with whatever is printed on it."""
    canvas.fill(colours[0], _circle(1))
    inner = rng.uniform(0.72, 0.95)
    canvas.fill(any_of(rng, (colours[0], colours[1], darker(colours[0], 0.85))), _circle(inner))
    canvas.line(
        darker(colours[0], rng.uniform(0.4, 0.9)), _circle(inner), rng.uniform(0.01, 0.06), closed=True
    )
    if rng.random() < 0.4:
        canvas.legend(rng, colours[2], 0.8 * inner, 0.2)
    (logo if rng.random() < 0.3 else decorate)(canvas, rng, colours[1:])
    return Surface(rng.uniform(0.03, 0.2), 0, rng.uniform(0, 1.2))


ROUND_THINGS: dict[str, Callable[[Canvas, Generator, Colours], Surface]] = {
    "plate": _plate,
    "cup": _cup,
    "dartboard": _dartboard,
    "crokinole": _crokinole,
    "clock": _clock,
    "slice": _slice,
    "hoop": _hoop,
    "tin": _tin,
}
