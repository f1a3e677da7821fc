"""How a solid's surface looks: paint, embossing, speckle and highlights."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from scenes.colours import Array, linear
from scenes.faces import FACE_PX, cap_face, coin_face, label_face
from scenes.marks import Lettering
from scenes.scene import Light, Look, Shape
from scenes.solids import Hits, Solid

RELIEF_PX = 192
SPECKLE_MM = 0.4
COFFEE = (44, 26, 16)
_SPECKLE = np.exp(0.3 * np.random.default_rng(2).normal(size=(32, 32, 32)) - 0.045)


@dataclass(frozen=True)
class Finish:
    paint: Array
    shape: Shape | None  # None: a mug
    look: Look | None = None
    width_px: float = FACE_PX  # finer detail than the picture can show is blurred away


@lru_cache(maxsize=8)
def _relief(face: str) -> Array:
    """The x and y slopes of a coin's face, which has a raised rim and a raised figure."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, RELIEF_PX)] * 2)
    figure = Lettering((0, 0), face, 1.5 / max(len(face), 1.4)).distance(x, y)
    raised = (np.hypot(x, y) > 0.84) | (figure < 0)
    down, right = np.gradient(cv2.GaussianBlur(raised.astype(np.float32), (0, 0), 2.2))
    return np.stack([right, down]).astype(np.float32) * 3.2


def _face_at(face: Array, point: Array, radius_mm: float) -> Array:
    place = np.clip((point[:2] / radius_mm + 1) / 2, 0, 1) * (FACE_PX - 1) + 0.5
    column, row = place.astype(np.intp)
    return np.asarray(face.reshape(-1, 4).take(row * FACE_PX + column, axis=0).T.copy())


def _shade_used_coin(
    finish: Finish, shape: Shape, look: Look, hits: Hits, on_top: Array, light: Light, lamp: Array
) -> Array:
    """Metal mirrors a room that is not modelled, so each coin's seed chooses what it sees there."""
    rng = np.random.default_rng([look.seed, 1])
    slope_x, slope_y, tone, middle = _face_at(coin_face(look, finish.width_px), hits.point, shape.radius_mm)
    albedo = finish.paint[:, None] * tone
    if look.second:
        albedo += middle * (linear(look.second)[:, None] * tone - albedo)
    if look.lettered:
        label = _face_at(label_face(look.seed, finish.width_px), hits.point, shape.radius_mm)
        albedo = albedo * (1 - label[3]) + label[:3]
    bearing = np.arctan2(lamp[1], lamp[0]) + rng.normal(0, 0.4)
    cos, sin = math.cos(bearing), math.sin(bearing)
    facing = np.where(on_top, -slope_x * cos - slope_y * sin, hits.normal[0] * cos + hits.normal[1] * sin)
    steep = np.where(on_top, np.minimum(np.hypot(slope_x, slope_y), 1), 1)
    x, y = (hits.point[:2] / shape.radius_mm).astype(np.float32)
    angle = np.arctan2(y, x)
    across = x * cos + y * sin
    sweep = np.exp(
        look.shine * rng.normal(0, 0.6) * np.tanh(rng.uniform(1, 4) * (across + rng.normal(0, 0.3)))
    )
    fan = 1 + look.shine * rng.uniform(0, 0.35) * np.cos(2 * (angle - float(bearing)))
    matt = np.exp((1.3 - light.ambient) * np.clip(facing, -1, 1) - rng.uniform(0, 0.8) * steep)
    matt *= np.where(on_top, sweep * fan, rng.uniform(0.4, 1) * (1 + 0.3 * np.sin(40 * angle)))
    # A dark coin mirrors the dark, so its glints do not dim with it.
    glint = look.shine * rng.uniform(0.2, 1.6) * (np.clip(facing, 0, 1) ** 2 + rng.uniform(0, 0.3) * steep**2)
    white = rng.uniform(0.05, 0.45) if shape.metallic else rng.uniform(0, 0.12)
    return np.asarray(look.brightness * albedo * matt + glint * (albedo + white) + 0.03 * shape.gloss)


def _mark_stone(albedo: Array, finish: Finish, shape: Shape, look: Look, hits: Hits, bands: int) -> None:
    cap, body = hits.part == bands - 1, hits.part < bands - 1
    if shape.kind == "granite":
        band = np.abs(hits.point[2, body] / shape.height_mm - shape.belly) < 0.25
        albedo[:, body] *= np.where(band, np.random.default_rng(look.seed).uniform(0.6, 1.3), 1)
        grey = linear(shape.grey)[:, None]
        albedo[:, body] = grey + (albedo[:, body] - grey) * min(0.5 + 2 * look.tarnish, 1) * min(
            finish.width_px / 50, 1
        )
    else:  # a dome's top is not quite flat
        hits.normal[:2, cap] += hits.point[:2, cap] * (0.5 / shape.radius_mm)
        hits.normal[:, cap] /= np.sqrt((hits.normal[:, cap] ** 2).sum(0))
    if look.lettered:
        face = _face_at(cap_face(look.seed, finish.width_px), hits.point[:, cap], shape.top * shape.radius_mm)
        albedo[:, cap] = albedo[:, cap] * (1 - face[3]) + face[:3]
    if look.second:
        albedo[:, hits.part >= bands] = linear(look.second)[:, None]
    albedo *= look.brightness


def _further_highlights(look: Look, light: Light, mirrored: Array) -> Array:
    """The room's other lamps, which all the stones of a picture share."""
    rng = np.random.default_rng([light.seed, 2])
    lamps = rng.normal((0, 0, 1), (0.7, 0.7, 0.2), (rng.integers(1, 5), 3))
    lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
    sizes = rng.uniform(0.005, 0.04, (len(lamps), 1)).astype(np.float32)
    return np.asarray(
        look.shine * np.exp(-(np.minimum((1 - lamps.astype(np.float32) @ mirrored) / sizes, 5) ** 2)).sum(0)
    )


def shade(
    solid: Solid, finish: Finish, hits: Hits, rays: Array, light: Light, own_from_world: Array
) -> Array:
    """The light (3, n) that leaves the points hit, where the white board would give one."""
    shape, point, normal = finish.shape, hits.point, hits.normal
    lamp = (own_from_world @ light.toward_lamp).astype(point.dtype)
    rays, own_from_world = rays.astype(point.dtype), own_from_world.astype(point.dtype)
    up, overhead = own_from_world[:, 2], float(light.toward_lamp[2])
    on_top = hits.part == solid.bands - 1
    if shape and finish.look and shape.kind == "coin":
        return _shade_used_coin(finish, shape, finish.look, hits, on_top, light, lamp)
    albedo = np.repeat(finish.paint[:, None], len(on_top), 1)
    if shape is None:
        albedo[:, on_top] = linear(COFFEE)[:, None]
    elif shape.kind == "coin":
        column, row = ((point[:2, on_top] / shape.radius_mm + 1) / 2 * (RELIEF_PX - 1) + 0.5).astype(np.intp)
        slope = _relief(shape.face)[:, row, column]
        tipped = np.vstack([-slope, np.ones(len(row))])
        normal[:, on_top] = tipped / np.sqrt((tipped**2).sum(0))
        albedo[:, on_top] *= 1 - 0.45 * np.abs(slope).max(0)
    elif shape.kind == "granite":
        stone = hits.part < solid.bands - 1
        x, y, z = np.floor(point[:, stone] / SPECKLE_MM + 0.37).astype(np.intp) % len(_SPECKLE)
        albedo[:, stone] = linear(shape.grey)[:, None] * _SPECKLE[x, y, z]
    if shape and finish.look:
        _mark_stone(albedo, finish, shape, finish.look, hits, solid.bands)

    seen = np.ones_like(point[0])
    if shape and solid.rods:
        below = (hits.part < solid.bands) & (point[2] > 0.7 * shape.height_mm)
        length, offset = solid.rods[-1].nearest(point[:, below], lamp[:, None])
        penumbra = np.abs(length) * np.tan(np.radians(light.softness_deg)) + 0.1
        seen[below] = np.clip(
            0.5 + (np.sqrt((offset**2).sum(0)) - solid.rods[-1].radius) / penumbra / 2, 0, 1
        )

    # A wide lamp reaches a little way round the side that faces away from it.
    facing, wrap = lamp @ normal, math.sin(math.radians(light.softness_deg)) / 2
    direct = (1 - light.ambient) / overhead * seen * (np.sqrt(facing**2 + wrap**2) + facing) / 2
    upward = up @ normal
    room = light.ambient * (1 + upward) / 2 + 0.3 * (1 - upward) / 2  # the rest comes back off the board

    glancing = -(rays * normal).sum(0)
    mirrored = rays + 2 * glancing * normal
    size = 1 - math.cos(math.radians(light.softness_deg + 6))
    off_lamp = np.maximum(1 - lamp @ mirrored, 0)
    if shape and shape.metallic:
        sheen = (1 - light.ambient) * 1.3 / (1 + off_lamp / (size + 0.08)) ** 2
        return np.asarray(
            albedo * (0.45 * (room + direct) + 0.25 * (1 + up @ mirrored) * light.ambient + sheen)
        )
    gloss = shape.gloss if shape else 0.5
    highlight = gloss * seen * (1 - light.ambient) * min(2.0, 0.04 / size) / (1 + (off_lamp / size) ** 2)
    if finish.look:
        highlight += _further_highlights(finish.look, light, own_from_world.T @ mirrored)
    grazing = np.clip(1 - glancing, 0, 1) ** 2
    return np.asarray(albedo * (room + direct) + highlight + gloss * (0.015 + 0.12 * grazing * grazing))
