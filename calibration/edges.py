"""Finds edges in the full picture, to a small part of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.sampling import LINEAR, LUMINANCE, in_picture, length, sample

PLATEAU_PX = 2  # on each side of an edge's window, to read the two colours from
LEAST_LUMINANCE_SHARE = 0.33  # of a step's size; below it, as for yellow on white, colour is measured


@dataclass(frozen=True, eq=False)
class Crossings:
    """Points on an edge, and the linear colours before and after it."""

    pixels: Floats
    before: Floats
    after: Floats
    found: Mask


def seek(
    bgr: Image, pixels: Floats, normals: Floats, steps: Floats, reach_px: float, stride_px: float
) -> Floats:
    """Move each point along its normal to the nearby place that is most like its step of colour."""
    count = int(np.ceil(reach_px / stride_px)) + 2
    offsets = np.arange(-count, count + 1) * stride_px
    strips = sample(bgr, pixels[:, None] + offsets[:, None] * normals[:, None]).astype(np.float32)
    level = (strips @ steps.astype(np.float32)[..., None])[..., 0]
    rise = level[:, 2:] - level[:, :-2]
    nearness = 1 - 0.4 * (offsets[2:-2] / offsets[-1]) ** 2
    best = np.argmax(rise[:, 1:-1] * nearness, axis=1) + 1
    left, middle, right = (rise[np.arange(len(best)), best + shift] for shift in (-1, 0, 1))
    part = np.clip(0.5 * (right - left) / np.maximum(2 * middle - left - right, 1e-6), -0.5, 0.5)
    moved: Floats = pixels + (offsets[best + 1] + part * stride_px)[:, None] * normals
    return moved


def _strips(bgr: Image, pixels: Floats, normals: Floats, half_px: int) -> tuple[Floats, Floats, Floats, Mask]:
    """Whole pixels along the row or column nearest each normal, so that nothing is interpolated."""
    level = np.abs(normals[:, :1]) >= np.abs(normals[:, 1:])
    axes = np.sign(normals) * np.where(level, (1, 0), (0, 1))
    starts = np.rint(pixels)
    grid = (
        starts[:, None] + np.arange(-half_px - PLATEAU_PX, half_px + PLATEAU_PX + 1)[:, None] * axes[:, None]
    )
    inside = in_picture(bgr.shape, grid[:, 0]) & in_picture(bgr.shape, grid[:, -1])
    return cv2.LUT(sample(bgr, grid, cv2.INTER_NEAREST), LINEAR), starts, axes, inside


def step_weights(step: Floats) -> Floats:
    """The mix of channels in which to measure a step. JPEG keeps luminance sharper than colour."""
    size = float(np.linalg.norm(step)) + 1e-9
    change = float(step @ LUMINANCE)
    return np.sign(change) * LUMINANCE if abs(change) > LEAST_LUMINANCE_SHARE * size else step / size


def measure_step(bgr: Image, pixels: Floats, normals: Floats, weights: Floats, half_px: int) -> Crossings:
    """Locate steps by how much of each colour a window holds.

    In linear light that area does not depend on the blur, and an outline shifts it equally all round a ring.
    """
    strips, starts, axes, inside = _strips(bgr, pixels, normals, half_px)
    before, after = (strips[:, 0] + strips[:, 1]) / 2, (strips[:, -1] + strips[:, -2]) / 2
    level = (strips @ weights.astype(np.float32)[..., None])[..., 0]
    low, high = (level[:, 0] + level[:, 1]) / 2, (level[:, -1] + level[:, -2]) / 2
    total = level[:, PLATEAU_PX:-PLATEAU_PX].sum(axis=1)
    shift = ((2 * half_px + 1) * (low + high) / 2 - total) / np.maximum(high - low, 1e-6)
    found = inside & (high > low) & (np.abs(shift) < 0.6 * half_px + 0.5)
    return Crossings(starts + np.clip(shift, -half_px, half_px)[:, None] * axes, before, after, found)


def measure_stroke(bgr: Image, pixels: Floats, normals: Floats, half_px: int) -> Crossings:
    """Locate a thin dark line by the centroid of the light it takes away; `after` is its darkest colour."""
    strips, starts, axes, inside = _strips(bgr, pixels, normals, half_px)
    level = strips @ LUMINANCE
    first, last = (level[:, 0] + level[:, 1]) / 2, (level[:, -1] + level[:, -2]) / 2
    offsets = np.arange(-half_px, half_px + 1)
    ground = (first + last)[:, None] / 2 + (last - first)[:, None] * offsets / (2 * half_px + PLATEAU_PX + 1)
    ink = 1 - level[:, PLATEAU_PX:-PLATEAU_PX] / np.maximum(ground, 1e-4)
    deepest = ink.max(axis=1)
    ink = np.maximum(ink - 0.15 * deepest[:, None], 0)
    shift = ink @ offsets / np.maximum(ink.sum(axis=1), 1e-6)
    found = inside & (deepest > 0.04) & (np.abs(first - last) < 0.3 * deepest * (first + last))
    darkest = strips[np.arange(len(ink)), ink.argmax(axis=1) + PLATEAU_PX]
    return Crossings(starts + shift[:, None] * axes, (strips[:, 0] + strips[:, -1]) / 2, darkest, found)


def like(colours: Floats, usual: Floats) -> Mask:
    """Whether linear colours could be the usual one under other light: shade, or some glare."""
    roots, usual_roots = np.sqrt(colours + 0.01), np.sqrt(usual + 0.01)
    ratio = length(roots) / length(usual_roots)
    similar: Mask = length(roots / ratio[:, None] - usual_roots) < 0.22 * length(usual_roots)
    return similar & (ratio > 0.55) & (ratio < 1.9)


def crossing(offsets: Floats, levels: Floats, level: float) -> float:
    """The last offset at which a rising profile passes the level."""
    below = np.flatnonzero(levels[:-1] < level)
    if not len(below):
        return float(offsets[0])
    at = int(below[-1])
    part = (level - levels[at]) / max(float(levels[at + 1] - levels[at]), 1e-9)
    return float(offsets[at] + min(part, 1) * (offsets[at + 1] - offsets[at]))
