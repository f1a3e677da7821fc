"""Hands, brooms and the rail: rounded figures that lie level above the board."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scenes.camera import Camera
from scenes.colours import Array, Rgb, linear
from scenes.grid import Layer, Patch, Window
from scenes.marks import Point, turned
from scenes.scene import Prop, Scene
from scenes.sheet import meet_sheet

PX_PER_MM = 1.5
BORDER_MM = 36.0  # room for the shadow's blur
WOOD: Rgb = (196, 156, 104)
Limb = tuple[Point, float, Point, float]  # one end and its radius, then the other


@dataclass(frozen=True)
class Figure:
    """Maps in the prop's own frame: its tip is at the origin and it points along +x."""

    corner_mm: Point
    albedo: Array
    cover: Array
    normal: Array


def _parts(prop: Prop) -> list[tuple[Rgb, float, list[Limb]]]:
    """Colour, how far the limbs melt together, and the limbs; from the lowest part up."""
    if prop.kind == "rail":
        return [(prop.colour, 0.1, [((-prop.length_mm / 2, 0), 7, (prop.length_mm / 2, 0), 7)])]
    if prop.kind == "broom":
        head: list[Limb] = [((-7, -13), 7, (-7, 13), 7)]
        return [(prop.colour, 0.1, head), (WOOD, 0.1, [((-8, 0), 3, (-190, 0), 3.4)])]
    hand: list[Limb] = [
        ((-16, 25), 7.2, (-84, 21), 9.6),
        ((-8, 3), 7.4, (-82, 2), 9.6),
        ((-15, -18), 7, (-84, -16), 9.2),
        ((-37, -39), 6.2, (-91, -31), 8.4),
        ((-72, 60), 8, (-108, 48), 10.5),
        ((-108, 48), 10.5, (-150, 16), 17),
        ((-96, 13), 18, (-160, 6), 22),
        ((-99, -20), 19, (-160, -7), 22),
        ((-165, 0), 26, (-300, -6), 33),
    ]
    return [(prop.skin, 1.6, hand), (prop.colour, 0.1, [((-275, -5), 38, (-640, -20), 48)])]


@lru_cache(maxsize=8)
def _figure(prop: Prop) -> Figure:
    parts = _parts(prop)
    limbs = [limb for *_, limbs in parts for limb in limbs]
    ends = np.array([(*at, radius) for a, ra, b, rb in limbs for at, radius in ((a, ra), (b, rb))])
    low, high = (ends[:, :2] - ends[:, 2:]).min(0) - BORDER_MM, (ends[:, :2] + ends[:, 2:]).max(0) + BORDER_MM
    x, y = np.meshgrid(*(np.arange(low[n], high[n], 1 / PX_PER_MM, dtype=np.float32) for n in (0, 1)))
    albedo, normal = np.zeros((*x.shape, 3), np.float32), np.zeros((*x.shape, 3), np.float32)
    cover = np.zeros_like(x)
    for colour, melt, limbs in parts:
        inside, height = np.full_like(x, -1e3), np.zeros_like(x)
        for (ax, ay), ra, (bx, by), rb in limbs:
            share = np.clip(
                ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / math.dist((ax, ay), (bx, by)) ** 2, 0, 1
            )
            off, radius = (
                np.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay)),
                ra + share * (rb - ra),
            )
            inside = np.maximum(inside, radius - off)
            height = np.maximum(height, np.sqrt(np.maximum(radius**2 - off**2, 0)))
        own = np.clip(0.5 + cv2.GaussianBlur(inside, (0, 0), melt * PX_PER_MM) * PX_PER_MM, 0, 1)
        down, right = np.gradient(
            cv2.GaussianBlur(height, (0, 0), 0.6 + 1.5 * melt * PX_PER_MM), 1 / PX_PER_MM
        )
        slope = np.dstack([-right, -down, np.ones_like(x)])
        normal = np.where((own > 0.5)[..., None] | (cover == 0)[..., None], slope, normal)
        albedo += own[..., None] * (linear(colour) - albedo)
        cover += own * (1 - cover)
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    return Figure((float(low[0]), float(low[1])), albedo, cover, normal)


def draw_prop(scene: Scene, prop: Prop) -> Layer:
    light, lamp = scene.light, scene.light.toward_lamp
    figure = _figure(replace(prop, x_mm=0, y_mm=0, heading_deg=0, height_mm=0))
    own_x, own_y = turned(lamp[:1], lamp[1:2], (0, 0), prop.heading_deg)
    facing = np.maximum(figure.normal @ np.array([own_x[0], own_y[0], lamp[2]], np.float32), 0)
    lit = (
        light.ambient * (0.5 + 0.5 * figure.normal[..., 2]) + (1 - light.ambient) / max(lamp[2], 0.6) * facing
    )
    body = np.dstack([figure.albedo * lit[..., None] * (0.9 * light.colour), figure.cover]).astype(np.float32)
    blur_mm = min(
        0.5 + 0.5 * prop.height_mm * math.tan(math.radians(light.softness_deg)) / lamp[2], BORDER_MM / 3
    )
    side = 2 * int(blur_mm * PX_PER_MM) + 1
    shadow = cv2.blur(cv2.blur(figure.cover, (side, side)), (side, side))
    run_x, run_y = prop.height_mm * lamp[:2] / lamp[2]
    fallen = replace(prop, x_mm=prop.x_mm - run_x, y_mm=prop.y_mm - run_y, height_mm=0)
    aloft = prop.kind != "rail"
    return Layer(
        1e3 + prop.height_mm if aloft else -1e6,
        _lay(scene.camera, prop, figure, body, spare_mm=BORDER_MM - 2),
        _lay(scene.camera, fallen, figure, shadow, spare_mm=BORDER_MM - 2.5 * blur_mm),
        aloft=aloft,
    )


def _lay(camera: Camera, prop: Prop, figure: Figure, values: Array, spare_mm: float) -> Patch | None:
    """A map of the figure as the camera sees it. Its outermost `spare_mm` are known to be empty."""
    rows, columns = np.array(values.shape[:2]) / PX_PER_MM - spare_mm
    x, y = np.meshgrid(np.linspace(spare_mm, columns, 24), np.linspace(spare_mm, rows, 8))
    x, y = turned(x + figure.corner_mm[0], y + figure.corner_mm[1], (0, 0), -prop.heading_deg)
    seen = camera.project(np.dstack([x + prop.x_mm, y + prop.y_mm, 0 * x + prop.height_mm]))
    stride = max(float(np.linalg.norm(np.diff(seen, axis=axis), axis=2).max()) for axis in (0, 1))
    close = ((seen > -stride) & (seen < np.array(camera.size) + stride)).all(2)
    if not close.any() or (window := Window.around(seen[close], 2, camera.size)).empty:
        return None
    x, y, _ = meet_sheet((), camera.position_mm - (0, 0, prop.height_mm), camera.rays(*window.cells()))
    x, y = turned(x, y, (prop.x_mm, prop.y_mm), prop.heading_deg)
    columns, rows = (
        window.spread((own - low) * PX_PER_MM) for own, low in zip((x, y), figure.corner_mm, strict=True)
    )
    return Patch(window, cv2.remap(values, columns, rows, cv2.INTER_LINEAR))
