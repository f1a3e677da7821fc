"""Finds edges in the full picture, to a small part of a pixel.

A step is placed by the area of its two colours in a short row of whole pixels, in linear light, which does
not depend on the blur. A thin circle is placed by the middle of its ink.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Point
from calibration.imaging import LUMINANCE, in_picture, sample, sample_linear
from calibration.numerics import length, median, parabolic_peak

PLATEAU_PX = 2  # on each side of an edge's window, to read the two colours from
MIN_LUMINANCE_SHARE = 0.33  # of a step's size; below it, as for yellow on white, colour is measured
STROKE_SAMPLES = 14  # to each side of a stroke, at most
FAINTEST_STROKE = 0.04  # of the ground's light


@dataclass(frozen=True, eq=False)
class LocatedEdges:
    pixels: Floats
    sides: Floats  # (points, 2, 3): the linear colours before and after each
    found: Mask


@dataclass(frozen=True, eq=False)
class LocatedStroke:
    pixels: Floats
    found: Mask


def along_normals(pixels: Floats, normals: Floats, offsets: Floats) -> Floats:
    """(points, offsets, 2) pixels. Each coordinate is contiguous, which numpy and OpenCV both prefer."""
    grid = normals.T[..., None].astype(np.float32) * offsets.astype(np.float32)
    grid += pixels.T[..., None].astype(np.float32)
    return grid.transpose(1, 2, 0)


def _mix(strips: Floats, weights: Floats) -> Floats:
    """One level from three channels, by one set of weights or by a set for each strip."""
    return np.asarray((strips @ weights.astype(np.float32)[..., None])[..., 0])


def snap_to_step(
    bgr: Image, pixels: Floats, normals: Floats, steps: Floats, reach_px: float, stride_px: float
) -> Floats:
    """Move each point along its normal to the nearby place that is most like its step of colour."""
    count = int(np.ceil(reach_px / stride_px)) + 2
    offsets = np.arange(-count, count + 1) * stride_px
    levels = _mix(sample(bgr, along_normals(pixels, normals, offsets)).astype(np.float32), steps)
    rises = levels[:, 2:] - levels[:, :-2]
    nearness = 1 - 0.4 * (offsets[2:-2] / offsets[-1]) ** 2
    best = (rises[:, 1:-1] * nearness).argmax(axis=1) + 1
    places = np.arange(len(best)) * rises.shape[1] + best
    between = parabolic_peak(rises.take(places - 1), rises.take(places), rises.take(places + 1))
    return np.asarray(pixels + (offsets[best + 1] + between * stride_px)[:, None] * normals)


def _strips(bgr: Image, pixels: Floats, normals: Floats, half_px: int) -> tuple[Floats, Floats, Floats, Mask]:
    """Whole pixels along the row or column nearest each normal, so that nothing is interpolated."""
    sizes, axes, middles = np.abs(normals), np.sign(normals), np.rint(pixels)
    along_row = sizes[:, 0] >= sizes[:, 1]
    axes[:, 0] *= along_row
    axes[:, 1] *= ~along_row
    grid = along_normals(middles, axes, np.arange(-half_px - PLATEAU_PX, half_px + PLATEAU_PX + 1.0))
    inside = in_picture(bgr.shape, grid[:, 0]) & in_picture(bgr.shape, grid[:, -1])
    return sample_linear(bgr, grid, whole_pixels=True), middles, axes, inside


def _plateaus(strips: Floats) -> Floats:
    """The means of the first two samples, and of the last two."""
    last = strips.shape[1] - 1
    return np.asarray((strips[:, ::last] + strips[:, 1 :: last - 2]) / 2)


def step_weights(step: Floats) -> Floats:
    """The mix of channels in which to measure a step. JPEG keeps luminance sharper than colour."""
    size, change = float(step @ step) ** 0.5 + 1e-9, float(step @ LUMINANCE)
    if abs(change) > MIN_LUMINANCE_SHARE * size:
        return LUMINANCE if change > 0 else -LUMINANCE
    return np.asarray(step / size)


def measure_step(bgr: Image, pixels: Floats, normals: Floats, weights: Floats, half_px: int) -> LocatedEdges:
    """Locate steps by how much of each colour a window holds.

    In linear light that area does not depend on the blur, and an outline shifts it equally all round a ring.
    """
    strips, middles, axes, inside = _strips(bgr, pixels, normals, half_px)
    levels = _mix(strips, weights)
    low, high = _plateaus(levels).T
    total = levels[:, PLATEAU_PX:-PLATEAU_PX].sum(axis=1)
    shift = ((2 * half_px + 1) * (low + high) / 2 - total) / np.maximum(high - low, 1e-6)
    found = inside & (high > low) & (np.abs(shift) < 0.6 * half_px + 0.5)
    return LocatedEdges(middles + shift.clip(-half_px, half_px)[:, None] * axes, _plateaus(strips), found)


def measure_stroke(
    bgr: Image, pixels: Floats, normals: Floats, halves_px: Floats, reach_px: float = 0.0
) -> LocatedStroke:
    """Locate a thin line, dark or light, by the centroid of its ink in a window this far to each side."""
    half = int(np.clip(np.ceil(halves_px.max()), 4, STROKE_SAMPLES))
    more = int(np.ceil(reach_px / halves_px.max() * half))
    across = normals * halves_px[:, None] / half
    grid = along_normals(pixels, across, np.arange(-half - more, half + more + 1.0))
    strips = sample_linear(bgr, grid)
    # A stroke, unlike a step, departs from what lies on both sides of it. It also goes on to the next point.
    roots, moves = np.asarray(cv2.blur(np.sqrt(strips), (1, 3)), np.float32), np.arange(-more, more + 1)
    middles = roots[:, half:-half]
    ridges = np.minimum(length(middles - roots[:, : -2 * half]), length(middles - roots[:, 2 * half :]))
    best = (ridges * (1 - 0.4 * (moves / (more + 1)) ** 2)).argmax(axis=1)
    offsets = np.arange(-half, half + 1)
    windows = strips[np.arange(len(best))[:, None], best[:, None] + half + offsets]

    sides = _plateaus(windows)
    changes = windows - sides[:, :1] - np.diff(sides, axis=1) * (0.5 + offsets / (2 * half - 1))[:, None]
    weights = step_weights(changes[:, half - 1 : half + 2].mean(axis=(0, 1)))
    ink = changes @ weights
    deepest = ink.max(axis=1)
    ink = np.maximum(ink - 0.2 * deepest[:, None], 0)
    shift = moves[best] + ink @ offsets / np.maximum(ink.sum(axis=1), 1e-9)
    depths = deepest / (sides.mean(axis=1) @ np.abs(weights) + 1e-3)
    found = in_picture(bgr.shape, grid[:, 0]) & in_picture(bgr.shape, grid[:, -1])
    found &= depths > max(FAINTEST_STROKE, 0.3 * float(median(depths)))
    steps = np.diff(sides, axis=1)[:, 0] @ weights
    found &= np.abs(steps - median(steps)) < 0.6 * deepest
    return LocatedStroke(pixels + shift[:, None] * across, found)


def boldest_change(ground: Floats, weights: Floats) -> float:
    """From this linear colour to black or to white, whichever lies the way of the weights."""
    return float(np.maximum(-ground * weights, (1 - ground) * weights).sum())


def true_width(seen_px: float, boldness: float, blur_px: float) -> Point:
    """Blur widens a stroke. The least that it can be, were its ink the boldest, and the likeliest width."""
    min_px = seen_px * boldness
    return min_px, max(min_px, max(seen_px**2 - (2.35 * blur_px) ** 2, 0) ** 0.5)


def crossing(offsets: Floats, levels: Floats, level: float) -> float:
    """The last offset at which a rising profile passes the level."""
    below = (levels[:-1] < level).nonzero()[0]
    if not len(below):
        return float(offsets[0])
    at = int(below[-1])
    part = (level - levels[at]) / max(float(levels[at + 1] - levels[at]), 1e-9)
    return float(offsets[at] + min(part, 1) * (offsets[at + 1] - offsets[at]))
