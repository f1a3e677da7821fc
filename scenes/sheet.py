"""A sheet that does not lie flat. Sheet coordinates are millimetres measured along its surface."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from scenes.colours import Array

REACH_WIDTHS = 6  # beyond this a bulge has died away
CREASE_MM = 2.0  # a fold is rounded over this much
TABLE_STEPS = 4096


@dataclass(frozen=True)
class Bulge:
    """A round `bump` over a coin, the soft `wave` of a rolled sheet, or the sharp ridge of a `fold`.

    Waves and folds keep every length on the sheet. A bump keeps lengths toward its middle.
    """

    kind: Literal["bump", "wave", "fold"] = "bump"
    at_mm: tuple[float, float] = (0.0, 0.0)
    height_mm: float = 2.0
    width_mm: float = 35.0
    across_deg: float = 0.0  # the direction that crosses a wave or fold

    @cached_property
    def _section(self) -> tuple[Array, Array]:
        """Height, and length taken up by the climb, at even steps from the crest."""
        along, step = np.linspace(0, REACH_WIDTHS * self.width_mm, TABLE_STEPS, retstep=True)
        if self.kind == "fold":
            shape = np.exp((CREASE_MM - np.hypot(along, CREASE_MM)) / self.width_mm)
        else:
            shape = np.exp(-0.5 * (along / self.width_mm) ** 2)
        height = self.height_mm * (shape - shape[-1])
        taken = np.cumsum(step - np.sqrt(step**2 - np.diff(height) ** 2))
        return height, np.concatenate([[0.0], taken])

    def shift(self, u_mm: Array, v_mm: Array) -> tuple[Array, Array, Array]:
        """How far points of the sheet are moved in x, y and z."""
        u, v = u_mm - self.at_mm[0], v_mm - self.at_mm[1]
        if self.kind == "bump":
            along = np.sqrt(u * u + v * v) + 1e-9
            out_x, out_y = u / along, v / along
        else:
            cos, sin = math.cos(math.radians(self.across_deg)), math.sin(math.radians(self.across_deg))
            signed = u * cos + v * sin
            along, out_x, out_y = np.abs(signed), np.sign(signed) * cos, np.sign(signed) * sin
        place = np.minimum(along / (REACH_WIDTHS * self.width_mm) * (TABLE_STEPS - 1), TABLE_STEPS - 1.001)
        index = place.astype(np.intp)
        height, taken = (row[index] + (place - index) * np.diff(row)[index] for row in self._section)
        return -taken * out_x, -taken * out_y, height


def world_from_sheet(bulges: Sequence[Bulge], u_mm: Array, v_mm: Array) -> Array:
    """Points (3, ...)."""
    world = np.stack([u_mm, v_mm, np.zeros_like(u_mm)]).astype(float)
    for bulge in bulges:
        world += np.stack(bulge.shift(u_mm, v_mm))
    return world


def meet_sheet(bulges: Sequence[Bulge], origin_mm: Array, rays: Array) -> tuple[Array, Array, Array]:
    """Where rays (3, ...) land, in sheet coordinates, and the height there."""
    fall = np.minimum(rays[2], -0.02)  # whatever is above the horizon is more table
    run_x, run_y = rays[0] / fall, rays[1] / fall
    flat_u, flat_v = origin_mm[0] - origin_mm[2] * run_x, origin_mm[1] - origin_mm[2] * run_y
    u, v, height = flat_u, flat_v, np.zeros_like(flat_u)
    for _ in range(5 if bulges else 0):  # each round gains a factor of about ten
        x, y, height = world_from_sheet(bulges, u, v)
        u, v = u + flat_u + height * run_x - x, v + flat_v + height * run_y - y
    return u, v, height


def resting_plane(bulges: Sequence[Bulge], at_mm: tuple[float, float], foot_mm: float) -> tuple[Array, Array]:
    """The middle of a round foot standing on the sheet, and its upward normal."""
    if not bulges:
        return np.array([*at_mm, 0.0]), np.array([0.0, 0, 1])
    u = at_mm[0] + foot_mm * np.array([0.0, 1, -1, 0, 0])
    v = at_mm[1] + foot_mm * np.array([0.0, 0, 0, 1, -1])
    middle, east, west, north, south = world_from_sheet(bulges, u, v).T
    normal = np.cross(east - west, north - south)
    return middle, normal / np.linalg.norm(normal)
