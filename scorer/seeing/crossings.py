"""Choosing the edge on each ray, and the shift of a whole outline on which the rays agree."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from calibration.arrays import Floats
from scorer.seeing.rims import NORMALS, RAYS, REACH, Rims

LOCK_REACH = 12  # samples by which a proposal may be off


def ridges(rims: Rims) -> Floats:
    """The edge evidence, thinned to where the gradient peaks and then spread by the error we allow."""
    sharp = rims.sharpness
    if not sharp.size:
        return sharp
    peaks = np.zeros_like(sharp)
    peaks[..., 1:-1] = (sharp[..., 1:-1] >= sharp[..., :-2]) & (sharp[..., 1:-1] > sharp[..., 2:])
    flat = sharp.reshape(-1, sharp.shape[-1])
    # Beside a strong edge, a ripple is JPEG's ringing or a bevel.
    share = flat / (cv2.dilate(flat, np.ones((1, 9), np.uint8)) + 1e-9)
    evidence = (peaks * rims.edge * (1 + rims.tint) * rims.visible[..., None]).reshape(flat.shape)
    spread = np.array([[0.25, 0.7, 1, 0.7, 0.25]], np.float32)
    found: Floats = cv2.filter2D(evidence * np.sqrt(share), -1, spread).reshape(sharp.shape)
    return found


@cache
def _shifts(reach: int, stride: int) -> tuple[Floats, Floats]:
    """The shifts that `lock_on` tries, in samples, and the sample of each ray that each one lands on."""
    ticks = np.arange(-reach, reach + 1, stride)
    shifts = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    shifts = shifts[np.hypot(*shifts.T) <= reach]
    landing = np.rint(shifts @ NORMALS.T).astype(np.intp) + REACH
    return shifts, landing + np.arange(RAYS) * (2 * REACH + 1)


def lock_on(
    evidence: Floats, growths: Floats, reach: int = LOCK_REACH, stride: int = 1
) -> tuple[Floats, Floats]:
    """For each piece and each growth of its outline, the best shift and its mean `ridges`, in samples."""
    shifts, landing = _shifts(reach, stride)
    evidence = np.ascontiguousarray(evidence.reshape(-1, RAYS * (2 * REACH + 1)).T)
    totals = np.stack([evidence[landing + growth].sum(axis=1) for growth in growths])
    return shifts[totals.argmax(axis=1).T], totals.max(axis=1).T / RAYS


@dataclass(frozen=True, eq=False)
class Crossings:
    """The edge that each ray found. All are (n, RAYS)."""

    offset: Floats  # outward from `Rims.points`, in house radii
    edge: Floats  # 0 where there was none
    tint: Floats
    contrast: Floats  # log light just outside, less that just inside
    shadow: Floats  # log light farther out, less that just outside


def cross(rims: Rims, expected: Floats, window: float) -> Crossings:
    """On each ray, the best edge within about `window` samples of the expected offset."""
    sharp = rims.sharpness
    inner, here, outer = sharp[..., :-2], sharp[..., 1:-1], sharp[..., 2:]
    away = (
        np.arange(1 - REACH, REACH, dtype=np.float32) - (expected / rims.step).astype(np.float32)[..., None]
    )
    nearness = np.clip(1 - (away / (2 * window)) ** 2, 0, None) ** 2
    merit = (
        ((here >= inner) & (here > outer))
        * nearness
        * np.sqrt(here)
        * (rims.edge[..., 1:-1] > 0)
        * (0.5 + rims.tint[..., 1:-1])
    )
    best = merit.argmax(axis=-1)[..., None]

    def at_best(layer: Floats) -> Floats:
        return np.take_along_axis(layer, best, axis=-1)[..., 0]

    a, b, c = at_best(inner), at_best(here), at_best(outer)
    fraction = np.clip(0.5 * (a - c) / np.minimum(a - 2 * b + c, -1e-9), -0.5, 0.5)
    found = (at_best(merit) > 0) & rims.visible
    offset = (best[..., 0] + 1 - REACH + fraction) * rims.step
    middle = np.rint(expected / rims.step).astype(np.intp)[..., None] + REACH
    light = np.take_along_axis(rims.log_luma, (middle + np.array([-4, 2, 14])).clip(0, 2 * REACH), axis=-1)
    inside, beside, far = np.moveaxis(light, -1, 0)
    edge, tint = at_best(rims.edge[..., 1:-1]) * found, at_best(rims.tint[..., 1:-1])
    return Crossings(offset, edge, tint, far - inside, far - beside)
