"""The designs on used coins and on the caps of stones. Each map spans the face, from -1 to 1."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from scenes.canvas import SIGNS, WORDS, Canvas, blob, noise, pick, polar, rectangle
from scenes.colours import Array, Rgb
from scenes.scene import Look

FACE_PX = 96
DESIGNS = 300  # of coins; each is drawn once and kept
RAISED: Rgb = (255, 255, 255)
_OUT = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, FACE_PX, dtype=np.float32)] * 2))


def _blank() -> Canvas:
    return Canvas((FACE_PX - 1) / 2, -1, 1, 1)


def _resolved(face: Array, width_px: float) -> Array:
    return cv2.GaussianBlur(face, (0, 0), max(0.3 * FACE_PX / width_px, 0.3))


def _struck(rng: Generator) -> Array:
    """The height of the design, from 0 to 1."""
    canvas, motif = _blank(), rng.random()
    at = rng.normal(0, 0.1), rng.normal(0, 0.1)
    if motif < 0.4:  # a head, a beast or a map
        canvas.fill(RAISED, blob(rng, rng.uniform(0.45, 0.7), 0.5, at))
    elif motif < 0.8:
        canvas.text(RAISED, pick(rng, SIGNS), at, rng.uniform(0.7, 1.4))
    else:  # a shield or a building
        canvas.line(
            RAISED,
            rectangle(rng.uniform(0.25, 0.5), rng.uniform(0.25, 0.5), rng.uniform(0, 0.3)),
            0.06,
            closed=True,
        )
        canvas.text(RAISED, pick(rng, WORDS), at, 0.3)
    for _ in range(rng.integers(0, 7)):
        canvas.line(RAISED, rng.uniform(-0.55, 0.55, 2) + rng.normal(0, 0.15, (3, 2)), 0.03)
    if rng.random() < 0.6:
        canvas.legend(rng, RAISED, rng.uniform(0.62, 0.75), rng.uniform(0.2, 0.3))
    if rng.random() < 0.3:
        canvas.line(RAISED, polar(rng.uniform(0.5, 0.8)), 0.03, closed=True)
    design = canvas.pixels[..., 3].astype(np.float32) / 255
    design *= 0.8 + rng.uniform(0, 0.4) * noise(rng, design.shape, rng.uniform(10, 30))
    rim = np.clip((_OUT - rng.uniform(0.8, 0.93)) * 40, 0, 1)
    return np.asarray(np.maximum(design, rim * rng.uniform(0.5, 1.3)))


@lru_cache(maxsize=DESIGNS)
def _design(number: int) -> tuple[Array, Array]:
    """Height, and stains."""
    rng = np.random.default_rng(number)
    height = cv2.GaussianBlur(_struck(rng), (0, 0), rng.uniform(0.6, 1.4))
    return height, noise(rng, height.shape, rng.uniform(3, 8)) + 0.5 * noise(rng, height.shape, 24)


@lru_cache(maxsize=32)
def coin_face(look: Look, width_px: float) -> Array:
    """Four planes: the slopes in x and y, the tone, and the share of the middle's metal."""
    rng = np.random.default_rng(look.seed)
    height, stains = _design(look.seed % DESIGNS)[0] * look.relief, _design(int(rng.integers(DESIGNS)))[1]
    slopes = [cv2.Sobel(height, cv2.CV_32F, *order, scale=0.5) for order in ((1, 0), (0, 1))]
    wear = rng.normal(0.15, 0.3) * (height - height.mean())  # high places are rubbed bright, or dulled
    tone = np.exp(look.tarnish * (stains + rng.normal(0, 1.2) * (_OUT**2 - 0.5)) + wear)
    middle = rng.uniform(0.6, 0.76) > _OUT
    return _resolved(cv2.merge([*slopes, tone, middle.astype(np.float32)]), width_px)


@lru_cache(maxsize=32)
def cap_face(seed: int, width_px: float) -> Array:
    """Lettering, bolts and plates: reflectance times coverage, then coverage."""
    rng, canvas = np.random.default_rng(seed), _blank()
    level = int(rng.choice([25, 60, 130, 235]))
    ink = level, level, level
    if rng.random() < 0.5:
        canvas.legend(rng, ink, 0.72, 0.35)
    if rng.random() < 0.5:
        canvas.text(ink, pick(rng, SIGNS), (0, 0.55), 0.55)
    if rng.random() < 0.4:
        canvas.fill(ink, rectangle(rng.uniform(0.5, 0.9), rng.uniform(0.12, 0.3), 0.1))
    for side in (-1, 1) if rng.random() < 0.5 else ():
        canvas.fill(ink, polar(0.12, 12, (rng.normal(0, 0.2), 0.65 * side)))
    colour, cover = canvas.planes()
    return _resolved(np.dstack([colour * cover[..., None], cover]), width_px)


@lru_cache(maxsize=32)
def label_face(seed: int, width_px: float) -> Array:
    """The same for a coin's number, on a round label or on the coin itself."""
    rng, canvas = np.random.default_rng(seed), _blank()
    paper, ink = ((238, 238, 234), (30, 30, 34))[:: rng.choice([1, 1, -1])]
    if rng.random() < 0.7:
        canvas.fill(paper, polar(rng.uniform(0.3, 0.72), 48, tuple(rng.normal(0, 0.03, 2))))
    if rng.random() < 0.9:
        canvas.text(ink, pick(rng, SIGNS), (0, 0), rng.uniform(0.5, 1))
    colour, cover = canvas.planes()
    return _resolved(np.dstack([colour * cover[..., None], cover]), width_px)
