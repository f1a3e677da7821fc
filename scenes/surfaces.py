"""How a solid's surface looks: paint, embossing, speckle and highlights."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from scenes.colours import Array, linear
from scenes.marks import Lettering
from scenes.scene import Light, Shape
from scenes.solids import Hits, Solid

RELIEF_PX = 192
SPECKLE_MM = 0.4
COFFEE = (44, 26, 16)
_SPECKLE = np.exp(0.3 * np.random.default_rng(2).normal(size=(32, 32, 32)) - 0.045)


@dataclass(frozen=True)
class Finish:
    paint: Array
    shape: Shape | None  # None: a mug


@lru_cache(maxsize=8)
def _relief(face: str) -> Array:
    """The x and y slopes of a coin's face, which has a raised rim and a raised figure."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, RELIEF_PX)] * 2)
    figure = Lettering((0, 0), face, 1.5 / max(len(face), 1.4)).distance(x, y)
    raised = (np.hypot(x, y) > 0.84) | (figure < 0)
    down, right = np.gradient(cv2.GaussianBlur(raised.astype(np.float32), (0, 0), 2.2))
    return np.stack([right, down]).astype(np.float32) * 3.2


def shade(
    solid: Solid, finish: Finish, hits: Hits, rays: Array, light: Light, own_from_world: Array
) -> Array:
    """The light (3, n) that leaves the points hit, where the white board would give one."""
    shape, point, normal = finish.shape, hits.point, hits.normal
    lamp, up = own_from_world @ light.toward_lamp, own_from_world[:, 2]
    on_top = hits.part == solid.bands - 1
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

    seen = np.ones(len(on_top))
    if shape and solid.rods:
        below = (hits.part < solid.bands) & (point[2] > 0.7 * shape.height_mm)
        length, offset = solid.rods[-1].nearest(point[:, below], lamp[:, None])
        penumbra = np.abs(length) * np.tan(np.radians(light.softness_deg)) + 0.1
        seen[below] = np.clip(
            0.5 + (np.sqrt((offset**2).sum(0)) - solid.rods[-1].radius) / penumbra / 2, 0, 1
        )

    # A wide lamp reaches a little way round the side that faces away from it.
    facing, wrap = lamp @ normal, np.sin(np.radians(light.softness_deg)) / 2
    direct = (1 - light.ambient) / light.toward_lamp[2] * seen * (np.sqrt(facing**2 + wrap**2) + facing) / 2
    upward = up @ normal
    room = light.ambient * (1 + upward) / 2 + 0.3 * (1 - upward) / 2  # the rest comes back off the board

    glancing = -(rays * normal).sum(0)
    mirrored = rays + 2 * glancing * normal
    size = 1 - np.cos(np.radians(light.softness_deg + 6))
    off_lamp = np.maximum(1 - lamp @ mirrored, 0)
    if shape and shape.metallic:
        sheen = (1 - light.ambient) * 1.3 / (1 + off_lamp / (size + 0.08)) ** 2
        return np.asarray(
            albedo * (0.45 * (room + direct) + 0.25 * (1 + up @ mirrored) * light.ambient + sheen)
        )
    gloss = shape.gloss if shape else 0.5
    highlight = gloss * seen * (1 - light.ambient) * min(2.0, 0.04 / size) / (1 + (off_lamp / size) ** 2)
    grazing = np.clip(1 - glancing, 0, 1) ** 2
    return np.asarray(albedo * (room + direct) + highlight + gloss * (0.015 + 0.12 * grazing * grazing))
