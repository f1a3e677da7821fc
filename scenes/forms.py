"""The outlines and finishes of clutter, seen from above. Lengths are in units of the thing's size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from scenes.canvas import WORDS, Canvas, blob, pick, polar, rectangle
from scenes.colours import Array, Rgb
from scenes.decals import Colours, any_of, logo, picture

HAIRS: Colours = ((30, 24, 22), (74, 50, 34), (130, 96, 60), (206, 176, 116), (170, 168, 164), (150, 70, 36))
DARK: Rgb = (28, 28, 32)


@dataclass(frozen=True)
class Surface:
    rounding: float = 0.0  # how far in from the outline the top curves down
    crumple: float = 0.0  # the slope of its creases
    gloss: float = 0.0
    opacity: float = 1.0


def darker(colour: Rgb, share: float) -> Rgb:
    red, green, blue = (int(level * share) for level in colour)
    return red, green, blue


def decorate(canvas: Canvas, rng: Generator, colours: Colours) -> None:
    """Leaves what is drawn plain, or prints on it."""
    before, style, inks = canvas.pixels.copy(), rng.random(), colours[1:]
    if style < 0.45:
        return
    if style < 0.65:
        logo(canvas, rng, inks)
    elif style < 0.75:
        picture(canvas, rng, inks)
    elif style < 0.87:
        size = rng.uniform(0.12, 0.35)
        for y in np.arange(-0.7, 0.8, 1.5 * size):
            canvas.text(inks[0], pick(rng, WORDS), (rng.normal(0, 0.2), y), size)
    else:
        pitch, checked = rng.uniform(0.12, 0.5), rng.random() < 0.5
        for place in np.arange(-1, 1, pitch):
            stripe = rectangle(pitch / 5, 1.1, at=(place, 0))
            canvas.fill(inks[0], stripe)
            if checked:
                canvas.fill(inks[-1], stripe[:, ::-1])
    np.copyto(canvas.pixels, before, where=before[..., 3:] < 255)


def _flat(canvas: Canvas, rng: Generator, colours: Colours, outline: Array) -> Surface:
    canvas.fill(colours[0], outline)
    if rng.random() < 0.3:
        canvas.line(colours[1], outline * rng.uniform(0.75, 0.95), rng.uniform(0.02, 0.1), closed=True)
    decorate(canvas, rng, colours)
    return Surface(rng.uniform(0, 0.12), rng.uniform(0, 0.06), rng.uniform(0, 0.8) * (rng.random() < 0.4))


def _polygon(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    corners = int(rng.integers(3, 9))
    return _flat(canvas, rng, colours, polar(rng.uniform(0.5, 1, corners), corners))


def _card(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    corner = rng.uniform(0, 0.3) * (rng.random() < 0.6)
    return _flat(canvas, rng, colours, rectangle(1, rng.uniform(0.3, 1), corner))


def _leaflet(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """A playing card, a receipt or a picture."""
    half, style = rng.uniform(0.45, 0.8), rng.random()
    canvas.fill(colours[0], rectangle(1, half, rng.uniform(0, 0.1)))
    before = canvas.pixels.copy()
    if style < 0.4:
        pip = polar(rng.uniform(0.1, 0.18), int(rng.choice([3, 4, 5, 24])))
        for x in np.linspace(-0.6, 0.6, rng.integers(1, 5)):
            for y in (0,) if rng.random() < 0.3 else (-0.45 * half, 0.45 * half):
                canvas.fill(colours[1], pip + np.array([x, y]))
    elif style < 0.7:
        size = rng.uniform(0.08, 0.16)
        for x in np.arange(-0.85, 0.85, 1.6 * size):
            canvas.text(colours[1], pick(rng, WORDS), (x, rng.normal(0, 0.1)), size, 90)
    else:
        for _ in range(rng.integers(4, 30)):
            canvas.fill(
                any_of(rng, colours), blob(rng, rng.uniform(0.1, 0.5), 0.8, tuple(rng.uniform(-1, 1, 2)))
            )
    np.copyto(canvas.pixels, before, where=before[..., 3:] < 255)
    return Surface(0, rng.uniform(0, 0.1), rng.uniform(0, 0.5))


def _disc(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    return _flat(canvas, rng, colours, polar(1.0, 96))


def _ring(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    width, squash = rng.uniform(0.08, 0.4), (1, min(1, rng.uniform(0.5, 1.5)))
    canvas.fill(colours[0], polar(1.0) * squash, polar(1 - width) * squash)
    return Surface(width / 2, 0, rng.uniform(0, 1))


def _glass(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """A tumbler, a clear lid or a wrapper."""
    round_ = rng.random() < 0.6
    outline = polar(1.0) if round_ else rectangle(1, rng.uniform(0.25, 0.9), 0.1)
    canvas.fill(colours[0], outline)
    canvas.line((250, 250, 250), outline * 0.95, 0.05, closed=True)
    canvas.line(darker(colours[0], 0.4), outline * rng.uniform(0.65, 0.9), 0.04, closed=True)
    return Surface(0.2, 0 if round_ else rng.uniform(0, 0.6), rng.uniform(0.5, 1.5), rng.uniform(0.3, 0.75))


def _rod(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """A pen, a straw, a spoon or a broom."""
    half, end = rng.uniform(0.015, 0.09), rng.random()
    canvas.fill(colours[0], rectangle(1, half, rng.uniform(0, half)))
    if end < 0.35:
        canvas.fill(colours[1], rectangle(0.2, 1.15 * half, half, (0.8, 0)))
    elif end < 0.65:
        canvas.fill(colours[1], rectangle(rng.uniform(0.05, 0.1), rng.uniform(0.12, 0.28), 0.04, (0.9, 0)))
    elif end < 0.8:
        canvas.fill(colours[0], polar(0.17) * (1.5, 1) + (0.75, 0))
    return Surface(half, 0, rng.uniform(0, 1))


def _cord(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    along, width = np.linspace(0, 1, 40)[:, None], rng.uniform(0.03, 0.1)
    path = sum(0.5 * np.sin(along * rng.uniform(2, 9, 2) + rng.uniform(0, 7, 2)) for _ in range(2))
    canvas.line(colours[0], np.asarray(path), width)
    return Surface(width / 2, 0, rng.uniform(0, 0.5))


def _key(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    bow = rng.uniform(0.3, 0.45)
    teeth = np.stack([np.linspace(-0.4, 1, 12), rng.uniform(0.04, 0.2, 12)], 1)
    canvas.fill(colours[0], np.vstack([teeth, [[1, -0.1], [-0.4, -0.12]]]))
    head = rectangle(bow, bow, rng.uniform(0.1, 0.6), (bow - 1, 0))
    canvas.fill(colours[int(rng.random() < 0.3)], head)
    canvas.fill(None, polar(rng.uniform(0.06, 0.15), at=(-0.75, 0)))
    return Surface(0.06, 0.1, rng.uniform(0.3, 1.5))


def _crumpled(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """A ball of paper or foil, or a cloth."""
    canvas.fill(colours[0], blob(rng, 1, rng.uniform(0.2, 0.6))[:: rng.integers(1, 5)])
    decorate(canvas, rng, colours)
    return Surface(rng.uniform(0.05, 0.5), rng.uniform(0.2, 1), rng.uniform(0, 1.2) * (rng.random() < 0.3))


def _crisp(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """Or a nut, a sweet or a leaf."""
    canvas.fill(colours[0], blob(rng, 1, rng.uniform(0.15, 0.4)) * (1, rng.uniform(0.45, 0.8)))
    return Surface(rng.uniform(0.05, 0.6), rng.uniform(0.1, 0.6), rng.uniform(0, 0.3))


def _cap(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """A crown cap, either way up."""
    flutes, upturned = 21, rng.random() < 0.3
    canvas.fill(colours[0], polar(np.resize([1, 1, 0.87, 0.87], 4 * flutes), 4 * flutes))
    for tip in polar(0.9, flutes):
        canvas.line(darker(colours[0], 0.45), np.array([tip * 0.88, tip * 1.05]), 0.06)
    canvas.fill((206, 206, 200) if upturned else colours[0], polar(0.76))
    if upturned:
        canvas.line((130, 130, 126), polar(0.62), 0.08, closed=True)
    elif rng.random() < 0.7:
        word = pick(rng, WORDS)
        canvas.text(colours[1], word, (0, 0), min(2 / len(word), 0.9))
    return Surface(0.25, 0.05, rng.uniform(0.2, 1.2))


def _die(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    canvas.fill(colours[0], rectangle(0.8, 0.8, rng.uniform(0.05, 0.3)))
    pips, ink = int(rng.integers(1, 7)), DARK if sum(colours[0]) > 380 else (240, 240, 240)
    pairs = [(0.42, 0.42), (0.42, -0.42), (0.42, 0.0)][: pips // 2]
    for at in [*pairs, *((-x, -y) for x, y in pairs), *[(0.0, 0.0)] * (pips % 2)]:
        canvas.fill(ink, polar(0.14, 16, at))
    return Surface(0.15, 0, rng.uniform(0, 0.8))


def _limb(canvas: Canvas, colour: Rgb, joints: Array, width: float) -> None:
    """With a darker edge, so that it stands out from the limbs beneath it."""
    canvas.line(darker(colour, 0.78), joints, width)
    canvas.line(colour, joints, 0.75 * width)


def _hand(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """One unit is 100 mm of an adult's. The knuckles are at the origin, and the fingers point along +x."""
    skin, sleeve, mirror = colours[0], colours[1], (1, rng.choice([-1, 1]))
    spread, pose = rng.uniform(0, 0.3), rng.random()
    reach = rng.uniform(0.85, 1, 4) if pose < 0.45 else rng.uniform(0.15, 0.7, 4)
    if pose > 0.75:  # pointing or pinching
        reach[0] = rng.uniform(0.7, 1)
    for finger, length in enumerate(reach * (0.8, 0.88, 0.8, 0.62)):
        angle = spread * (1.3 - finger) + rng.normal(0, 0.04)
        knuckle = np.array([-0.04 * abs(finger - 1), 0.29 - 0.19 * finger])
        tip = knuckle + length * np.array([np.cos(angle), np.sin(angle)])
        _limb(canvas, skin, np.array([knuckle, tip]) * mirror, rng.uniform(0.16, 0.2))
        if reach[finger] > 0.7:
            nail = tuple(min(255, level + 22) for level in skin)
            canvas.fill((nail[0], nail[1], nail[2]), polar(0.05, 12, tuple(tip)) * mirror)
    thumb = np.array(
        [[-0.65, 0.2], [-0.3, rng.uniform(0.42, 0.58)], [rng.uniform(0, 0.2), rng.uniform(0.42, 0.85)]]
    )
    _limb(canvas, skin, thumb * mirror, 0.22)
    canvas.fill(skin, rectangle(0.46, 0.39, 0.25, (-0.38, 0)))
    bend = rng.normal(0, 0.08)
    canvas.fill(skin, np.array([[-0.6, 0.29], [-7, 0.6 + bend], [-7, -0.6 + bend], [-0.6, -0.29]]))
    cuff, half = -rng.uniform(0.85, 3.2), rng.uniform(0.4, 0.55)
    if rng.random() < 0.2:  # a watch
        canvas.fill(any_of(rng, colours[1:]), rectangle(0.1, 0.33, 0.03, (-1, 0)))
    if rng.random() < 0.8:
        canvas.fill(sleeve, np.array([[cuff, half], [-7, 0.75 + bend], [-7, -0.75 + bend], [cuff, -half]]))
    return Surface(rng.uniform(0.15, 0.35), rng.uniform(0.05, 0.3), rng.uniform(0, 0.15))


def _person(canvas: Canvas, rng: Generator, colours: Colours) -> Surface:
    """Standing, leaning or crouching. The head is about 0.3 units wide."""
    skin, shirt, trim = colours[:3]
    lean, broad = rng.uniform(0.05, 0.5), rng.uniform(0.22, 0.34)
    trousers = DARK if rng.random() < 0.75 else trim
    for side in (-1, 1):
        hip = np.array([-lean, 0.1 * side])
        leg = hip + np.cumsum([(0, 0), *rng.normal((-0.05, 0.08 * side), 0.17, (2, 2))], 0)
        _limb(canvas, trousers, np.clip(leg, -0.9, 0.9), 0.17)
    if rng.random() < 0.7:
        broom = np.array([rng.uniform(-0.3, 0.4, 2), polar(0.95)[rng.integers(-12, 12)]])
        canvas.line(any_of(rng, (DARK, trim, (230, 230, 230))), broom, 0.03)
        canvas.fill(trim, rectangle(0.04, 0.11, 0.03, tuple(broom[1])))
    canvas.fill(shirt, rectangle(lean / 2 + 0.13, broad, 0.16, (-lean / 2, 0)))
    canvas.text(trim, pick(rng, WORDS), (-lean / 2 - 0.05, 0), 0.12, 90)
    for side in (-1, 1):
        arm = np.cumsum([(0, broad * side), *rng.normal((0.17, 0.02 * side), 0.12, (2, 2))], 0)
        _limb(canvas, skin if rng.random() < 0.4 else shirt, arm, 0.1)
        _limb(canvas, shirt if rng.random() < 0.6 else trim, arm[:2], 0.13)
        canvas.fill(skin if rng.random() < 0.5 else DARK, polar(0.055, 12, tuple(arm[2])))
    head, forward = rng.uniform(0.12, 0.16), rng.uniform(0.02, 0.2)
    canvas.fill(skin, polar(0.85 * head, at=(forward + 0.05, 0)))
    canvas.fill(any_of(rng, (*HAIRS, skin, trim)), blob(rng, head, 0.08, (forward, 0)))
    return Surface(0.12, rng.uniform(0.2, 0.6), rng.uniform(0, 0.2))


FORMS: dict[str, Callable[[Canvas, Generator, Colours], Surface]] = {
    "polygon": _polygon,
    "card": _card,
    "leaflet": _leaflet,
    "disc": _disc,
    "ring": _ring,
    "glass": _glass,
    "rod": _rod,
    "cord": _cord,
    "key": _key,
    "crumpled": _crumpled,
    "crisp": _crisp,
    "cap": _cap,
    "die": _die,
    "hand": _hand,
    "person": _person,
}
