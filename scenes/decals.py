"""Flat things on the board: logos, stickers, lettering and dirt. None casts a shadow."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from scenes.camera import Camera
from scenes.canvas import SIGNS, WORDS, Canvas, blob, canvas_scale, noise, pick, polar, rectangle
from scenes.colours import Array, Rgb
from scenes.grid import Window
from scenes.prints import Decal

Colours = tuple[Rgb, ...]


def any_of(rng: Generator, colours: Colours) -> Rgb:
    return colours[rng.integers(len(colours))]


def _badge(rng: Generator) -> Array:
    shield = np.array([[-0.7, 0.7], [0, 0.9], [0.7, 0.7], [0.65, -0.3], [0, -1], [-0.65, -0.3]])
    points = 2 * int(rng.integers(4, 12))
    star = polar(np.resize([1, rng.uniform(0.4, 0.8)], points), points)
    oblong = rectangle(1, rng.uniform(0.35, 0.9), rng.uniform(0, 0.4))
    oval = polar(1.0) * (1, rng.uniform(0.45, 0.8))
    outlines = [
        polar(1.0),
        polar(1.0),
        polar(1.0, 4),
        polar(1.0, int(rng.integers(3, 7))),
        shield,
        star,
        oblong,
        oval,
    ]
    return outlines[rng.integers(len(outlines))]


def _rings(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    count, width, drop = int(rng.integers(2, 6)), rng.uniform(0.03, 0.09), rng.uniform(0, 0.5)
    radius = 1 / (0.6 * count + 0.5)
    for index, x in enumerate(np.linspace(radius - 1, 1 - radius, count)):
        ring = polar(radius, at=(x, radius * drop * (-1) ** index))
        canvas.line(colours[index % len(colours)], ring, width, closed=True)


def picture(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    for _ in range(rng.integers(2, 8)):
        x, y = rng.uniform(-0.45, 0.45, 2)
        if rng.random() < 0.6:
            canvas.fill(any_of(rng, colours), blob(rng, rng.uniform(0.15, 0.55), 0.8, (x, y)))
        else:
            canvas.line(any_of(rng, colours), rng.uniform(-0.7, 0.7, (3, 2)), rng.uniform(0.03, 0.2))


def _word(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    word = pick(rng, WORDS if rng.random() < 0.8 else SIGNS)
    canvas.text(colours[0], word, (0, 0), min(2.7 / len(word), 1.8))


def logo(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    if rng.random() < 0.7:
        outline = _badge(rng)
        if rng.random() < 0.75:
            canvas.fill(colours[0], outline)
            colours = colours[1:]
        if rng.random() < 0.5:
            canvas.line(
                any_of(rng, colours), outline * rng.uniform(0.75, 1), rng.uniform(0.03, 0.12), closed=True
            )
    if rng.random() < 0.2:
        canvas.legend(rng, colours[0], 0.75, 0.28)
    if rng.random() < 0.55:
        picture(canvas, rng, colours)
        if rng.random() < 0.6:
            return
    word = pick(rng, WORDS + SIGNS[::2])
    canvas.text(any_of(rng, colours), word, (0, rng.normal(0, 0.1)), min(2.2 / len(word), 1.2))


def _sticker(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    canvas.fill(colours[0], polar(1.0) if rng.random() < 0.75 else _badge(rng))
    if rng.random() < 0.2:
        canvas.text(colours[1], pick(rng, SIGNS), (0, 0), 1.1)


def _discs(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    """A row to keep the score on."""
    count, hollow, shades = int(rng.integers(4, 9)), rng.random() < 0.25, int(rng.integers(1, 3))
    radius = rng.uniform(0.65, 0.92) / count
    for index in range(count):
        at, colour = ((2 * index + 1) / count - 1, 0.0), colours[index % shades]
        canvas.fill(colour, polar(radius, at=at), *[polar(0.8 * radius, at=at)] * hollow)
        canvas.text(colour if hollow else (240, 240, 236), str(index + 1), at, 1.4 * radius)


def _stain(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    if rng.random() < 0.35:  # left by a glass
        canvas.line(colours[0], blob(rng, 0.95, 0.03)[: rng.integers(25, 49)], rng.uniform(0.03, 0.12))
    else:
        canvas.fill(colours[0], blob(rng, 0.95, 0.5))


def _scuffs(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    along = np.linspace(-1, 1, 12)[:, None]
    for _ in range(rng.integers(1, 9)):
        start, run, bend = rng.normal(0, (0.3, 0.35, 0.1), (2, 3)).T
        canvas.line(colours[0], start + along * run + along**2 * bend, rng.uniform(0.004, 0.03))


DECALS: dict[str, Callable[[Canvas, Generator, Colours], None]] = {
    "logo": logo,
    "rings": _rings,
    "picture": picture,
    "word": _word,
    "sticker": _sticker,
    "discs": _discs,
    "stain": _stain,
    "scuffs": _scuffs,
}


def print_decal(inks: list[Array], decal: Decal, camera: Camera) -> None:
    """Adds it to the picture's three planes of reflectance."""
    rng = np.random.default_rng(decal.seed)
    canvas = Canvas(canvas_scale(camera, decal.size_mm), half_y=0.3 if decal.kind == "discs" else 1.1)
    DECALS[decal.kind](canvas, rng, decal.colours)
    colour, cover = canvas.planes()
    if decal.kind in ("stain", "scuffs"):
        cover *= np.clip(rng.uniform(0.08, 0.35) * (1 + 0.5 * noise(rng, cover.shape, 7)), 0, 1)
        cover = cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.4, 3 if decal.kind == "stain" else 0.8))
    elif rng.random() < 0.2:  # faded, or under ice
        cover *= rng.uniform(0.4, 0.9)
    values = cv2.merge([*(plane * cover for plane in cv2.split(colour)), cover])
    if patch := canvas.lay(values, camera, decal.at_mm, decal.size_mm, decal.turn_deg):
        for channel, ink in enumerate(inks):
            under = ink[patch.window.within(Window(0, 0, *camera.size))]
            under *= 1 - patch.values[..., 3]
            under += patch.values[..., channel]
