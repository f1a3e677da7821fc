"""Draws clutter: a shaded top, walls that drop straight from its outline, and shadows."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from scenes.canvas import Canvas, canvas_scale, noise
from scenes.colours import Array, linear
from scenes.forms import FORMS, Surface
from scenes.grid import Layer, Patch, Window
from scenes.marks import turned
from scenes.round_things import ROUND_THINGS
from scenes.scene import Form, Light, Prop, Scene

MAX_SLICES = 12  # copies of the outline that make up a wall or its shadow
EXTENTS = {"hand": (-6.0, 1.1, 1.1), "rod": (-1.1, 1.1, 0.35)}  # left, right and half the height


def _lit(canvas: Canvas, surface: Surface, rng: Generator, light: Light, heading_deg: float) -> Array:
    """The top's light times its coverage, then its coverage."""
    albedo, cover = canvas.planes()
    inward = cv2.distanceTransform((cover > 0.5).astype(np.uint8), cv2.DIST_L2, 3)
    rounding = max(float(surface.rounding * canvas.px_per_unit), 0.5)
    height = rounding * np.sqrt(1 - (1 - np.minimum(inward / rounding, 1)) ** 2)
    cells = rng.uniform(2, 6) * max(cover.shape) / canvas.px_per_unit
    height += np.abs(noise(rng, cover.shape, cells)) * (0.6 * surface.crumple * max(cover.shape) / cells)
    height = cv2.GaussianBlur(height, (0, 0), 0.7 + 0.08 * rounding)
    right, down = (cv2.Sobel(height, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    lamp = light.toward_lamp
    lamp_x, lamp_y = (float(part[0]) for part in turned(lamp[:1], lamp[1:2], (0, 0), heading_deg))
    lamp_z, upward = float(lamp[2]), 1 / np.sqrt(1 + right**2 + down**2)
    toward = -right * lamp_x - down * lamp_y
    direct = np.maximum(toward + lamp_z, 0) * upward / lamp_z
    lit = light.ambient * (0.5 + 0.5 * upward) + (1 - light.ambient) * direct
    lit *= 1 + rng.uniform(0, 0.07) * noise(rng, cover.shape, rng.choice([3, 12, 60]))
    aligned = (toward + lamp_z + 1) * upward / math.sqrt(2 + 2 * lamp_z)
    shine = surface.gloss * (0.6 * np.exp((aligned - 1) * 120) * (1.1 - upward**8) + 0.02)
    shine += surface.gloss * 0.1 * np.maximum(noise(rng, cover.shape, 3), 0) ** 2
    cover *= surface.opacity
    planes = zip(cv2.split(albedo), light.colour, strict=True)
    return cv2.merge([*((plane * lit + shine) * cover * gain for plane, gain in planes), cover])


def _swept(canvas: Canvas, cover: Array, start_px: Array, end_px: Array, window: Window) -> Array:
    """All that the outline covers on its way from one place in the picture to another."""
    swept = np.zeros(window.shape, np.float32)
    for share in np.linspace(0, 1, min(2 + int(np.abs(end_px - start_px).max() / 2), MAX_SLICES)):
        np.maximum(swept, canvas.warp(cover, start_px + share * (end_px - start_px), window), out=swept)
    return swept


def _soft(values: Array, blur_px: float) -> Array:
    if blur_px < 2.5:
        return cv2.GaussianBlur(values, (0, 0), blur_px)
    side = 2 * int(1.2 * blur_px) + 1
    return cv2.blur(cv2.blur(values, (side, side)), (side, side))


def draw_clutter(scene: Scene, prop: Prop, form: Form) -> Layer:
    camera, light, rng = scene.camera, scene.light, np.random.default_rng(form.seed)
    scale = canvas_scale(camera, form.size_mm) * (0.7 if form.kind == "hand" else 1)  # it is out of focus
    canvas = Canvas(scale, *EXTENTS.get(form.kind, (-1.1, 1.1, 1.1)))
    surface = (FORMS | ROUND_THINGS)[form.kind](canvas, rng, form.colours)
    at, lamp = np.array([prop.x_mm, prop.y_mm, 0]), light.toward_lamp
    heights = prop.height_mm, prop.height_mm + form.thickness_mm
    up = np.array([0, 0, 1])
    places = [at + height * way for way in (up, up - lamp / lamp[2]) for height in heights]
    bottom, top, near, far = (canvas.seen(camera, place, form.size_mm, prop.heading_deg) for place in places)
    px_per_mm = camera.px_per_mm(at)
    blur = 0.5 + 0.4 * sum(heights) / 2 * px_per_mm * math.tan(math.radians(light.softness_deg)) / lamp[2]
    halo = 0.7 + 0.35 * min(heights[1], 25) * px_per_mm
    window = Window.around(np.array([bottom, top, near, far]), 2.5 * max(blur, halo), camera.size)
    if not cv2.isContourConvex(top.astype(np.float32)):  # it reaches behind the camera
        window = Window(0, 0, *camera.size)
    if window.empty or px_per_mm < 0:  # or lies there
        return Layer(0, None, None)

    values = _lit(canvas, surface, rng, light, prop.heading_deg)
    cover, body = np.ascontiguousarray(values[..., 3]), canvas.warp(values, top, window)
    whole = body[..., 3].copy()
    if not prop.human:
        whole = _swept(canvas, cover, bottom, top, window)
        wall = linear(form.colours[0]) * light.colour * rng.uniform(0.4, 0.8)
        showing = np.maximum(whole - body[..., 3], 0)
        body += cv2.merge([showing * float(level) for level in (*wall, 1)])
    x, y = (np.clip(np.array([place]), -300, 300) for place in at[:2])
    body = cv2.multiply(body, (*[float(light.strength(x, y)[0])] * 3, 1.0))
    shadow = _soft(_swept(canvas, cover, near, far, window), blur)
    contact = _soft(whole, halo) * (0.4 if prop.human else 0.75)
    return Layer(
        1e3 + heights[1],
        Patch(window, body),
        Patch(window, shadow),
        Patch(window, contact),
        True,
        surface.opacity,
    )
