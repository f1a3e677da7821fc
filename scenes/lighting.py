"""Light that falls on board and pieces alike: shadows of unseen things, blotches, glare and sparkles."""

from functools import lru_cache

import cv2
import numpy as np

from scenes.camera import Camera
from scenes.canvas import Canvas, blob, canvas_scale, noise, polar, rectangle
from scenes.colours import Array
from scenes.forms import FORMS
from scenes.grid import Window
from scenes.marks import turned
from scenes.scene import Light, Shadow
from scenes.sheet import meet_sheet

WHITE = (255, 255, 255)
SHADOW_REACH = 6.0  # in units of its size: an arm or a pole runs out of the picture


def _shadow_cover(shadow: Shadow, camera: Camera) -> Array:
    rng, whole = np.random.default_rng(shadow.seed), Window(0, 0, *camera.size)
    canvas, kind = Canvas(canvas_scale(camera, shadow.size_mm) / 2, -SHADOW_REACH, 1.2, 1.2), rng.random()
    if kind < 0.25:
        FORMS["hand"](canvas, rng, (WHITE, WHITE))
    elif kind < 0.5:  # a phone or a head, and what holds it up
        canvas.fill(WHITE, rectangle(rng.uniform(0.4, 1), rng.uniform(0.4, 1), rng.uniform(0, 0.9)))
        canvas.fill(WHITE, rectangle(3, rng.uniform(0.03, 0.4), at=(-3, 0)))
    elif kind < 0.65:  # bars
        for y in np.arange(rng.uniform(-1, 0), 1, rng.uniform(0.4, 1.5)):
            canvas.fill(WHITE, rectangle(4, rng.uniform(0.03, 0.15), at=(-3, y)))
    elif kind < 0.8:
        canvas.fill(WHITE, rectangle(3.5, 1.1, at=(-2.5, 0)))
    else:
        canvas.fill(WHITE, blob(rng, 1, 0.6) if rng.random() < 0.7 else polar(rng.uniform(0.3, 1)))
    corners = canvas.seen(camera, np.array([*shadow.at_mm, 0]), shadow.size_mm, rng.uniform(0, 360))
    cover = canvas.warp(canvas.pixels[..., 3].astype(np.float32) / 255, corners, whole)
    side = 2 * int(1.2 * shadow.blur_mm * camera.px_per_mm(np.zeros(3))) + 1
    return cv2.blur(cv2.blur(cover, (side, side)), (side, side))


@lru_cache(maxsize=1)
def _gain(camera: Camera, light: Light) -> Array:
    rng, shape = np.random.default_rng([light.seed, 0]), camera.size[::-1]
    small = (shape[0] // 8 + 2, shape[1] // 8 + 2)
    level = noise(rng, small, rng.uniform(2, 7))
    uneven = np.dstack([level + 0.35 * noise(rng, small, 3) for _ in range(3)])
    planes: list[Array] = list(cv2.split(cv2.resize(np.exp(light.blotches * (uneven - 0.5)), camera.size)))
    for shadow in light.shadows:
        cover = _shadow_cover(shadow, camera)
        for plane, lean in zip(planes, (1, 0, -1), strict=True):
            plane *= 1 - shadow.depth * (1 - lean * shadow.tint) * cover
    return cv2.merge(planes)


@lru_cache(maxsize=1)
def veil(camera: Camera, light: Light) -> Array:
    """The light that glare adds to each pixel."""
    rng, whole = np.random.default_rng([light.seed, 1]), Window(0, 0, *camera.size)
    total = np.zeros(whole.shape, np.float32)
    for glare in light.glares:
        x, y, _ = meet_sheet((), camera.position_mm, camera.rays(*whole.cells()))
        x, y = turned(x, y, glare.at_mm, glare.turn_deg)
        square = (
            (x**2 + (y / glare.aspect) ** 2) / glare.radius_mm**2 * np.exp(0.15 * noise(rng, x.shape, 20))
        )
        spot = whole.spread(
            glare.strength * (0.93 * np.exp(-(square**glare.edge)) + 0.07 / (1 + square) ** 1.5)
        )
        total += spot * np.exp(glare.grain * noise(rng, whole.shape, max(whole.shape) / 2.5))
    return total


@lru_cache(maxsize=1)
def _sparkles(camera: Camera, light: Light) -> Array:
    rng = np.random.default_rng([light.seed, 3])
    specks = np.zeros(camera.size[::-1], np.float32)
    middle, spread = rng.uniform(0.2, 0.8, 2), rng.uniform(0.08, 0.4)
    for x, y in rng.normal(middle, spread, (light.sparkles, 2)) * camera.size:
        axes = int(rng.integers(0, 4)), int(rng.integers(0, 2))
        cv2.ellipse(
            specks, (int(x), int(y)), axes, rng.uniform(0, 180), 0, 360, (rng.uniform(0.15, 1.2),), -1
        )
    return cv2.GaussianBlur(specks, (0, 0), rng.uniform(0.5, 1.5))


def relight(picture: Array, window: Window, camera: Camera, light: Light) -> None:
    """Changes `picture`, which holds linear light within `window`."""
    part = window.within(Window(0, 0, *camera.size))
    if light.shadows or light.blotches:
        picture *= _gain(camera, light)[part]
    if light.glares:
        picture += cv2.merge([veil(camera, light)[part]] * 3)
    if light.sparkles:
        picture += cv2.merge([_sparkles(camera, light)[part] * light.exposure] * 3)
