"""Choosing the edge on each ray, and the shift of a whole outline on which the rays agree."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from calibration.arrays import Floats, Indexes
from calibration.numerics import parabolic_peak
from scorer.pieces.measuring.radial_profiles import REACH, SAMPLES, SEARCH_NORMALS, RadialProfiles


def ridges(profiles: RadialProfiles) -> Floats:
    """The edge evidence, thinned to where the gradient peaks and then spread by the error we allow."""
    sharp = profiles.sharpness
    peaks = np.zeros_like(sharp)
    peaks[..., 1:-1] = (sharp[..., 1:-1] >= sharp[..., :-2]) & (sharp[..., 1:-1] > sharp[..., 2:])
    flat = sharp.reshape(-1, sharp.shape[-1])
    # Beside a strong edge, a ripple is JPEG's ringing or a bevel.
    share = flat / (cv2.dilate(flat, np.ones((1, 9), np.uint8)) + 1e-9)
    evidence = (peaks * profiles.edge * (1 + profiles.tint) * profiles.visible[..., None]).reshape(flat.shape)
    spread = np.array([[0.25, 0.7, 1, 0.7, 0.25]], np.float32)
    return np.asarray(cv2.filter2D(evidence * np.sqrt(share), -1, spread), np.float32).reshape(sharp.shape)


@cache
def _shifts(reach: int, stride: int) -> tuple[Indexes, Floats]:
    """The shifts that `match_outlines` tries, in samples, and a matrix that averages what each lands on."""
    ticks = np.arange(-reach, reach + 1, stride)
    shifts = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    shifts = shifts[np.hypot(*shifts.T) <= reach]
    landing = np.rint(SEARCH_NORMALS @ shifts.T)[:, None] == np.arange(-reach, reach + 1)[:, None]
    return shifts, (landing / len(SEARCH_NORMALS)).astype(np.float32).reshape(-1, len(shifts))


def match_outlines(evidence: Floats, growths: Indexes, reach: int, stride: int = 1) -> tuple[Indexes, Floats]:
    """For each piece and each growth of its outline: the best shift, in samples, and its mean evidence."""
    shifts, averaging = _shifts(reach, stride)
    windows = np.stack(
        [evidence[..., REACH + growth - reach : REACH + growth + reach + 1] for growth in growths], 1
    )
    means = (windows.reshape(-1, len(averaging)) @ averaging).reshape(len(evidence), len(growths), -1)
    return shifts[means.argmax(axis=-1)], means.max(axis=-1).astype(float)


@dataclass(frozen=True, eq=False)
class EdgePoints:
    """The edge that each ray found. All are (n, rays)."""

    offset: Floats  # outward from `RadialProfiles.points`, in house radii
    edge: Floats  # 0 where there was none
    tint: Floats
    contrast: Floats  # log light just outside, less that just inside
    shadow: Floats  # log light farther out, less that just outside


def find_edge_points(profiles: RadialProfiles, expected: Floats, window: float) -> EdgePoints:
    """On each ray, the best edge within about `window` samples of the expected offset."""
    expected_samples = (expected / profiles.step).astype(np.float32)
    reach = min(REACH - 1, int(np.abs(expected_samples).max() + 2 * window))
    inner, middle, outer = (
        np.s_[..., REACH - reach + side : REACH + reach + side + 1] for side in (-1, 0, 1)
    )
    sharp, away = profiles.sharpness, SAMPLES[middle] - expected_samples[..., None]
    peaks = (sharp[middle] >= sharp[inner]) & (sharp[middle] > sharp[outer]) & (profiles.edge[middle] > 0)
    nearness = np.maximum(1 - (away / (2 * window)) ** 2, 0) ** 2
    score = peaks * nearness * np.sqrt(sharp[middle]) * (0.5 + profiles.tint[middle])
    best = score.argmax(axis=-1) + REACH - reach
    starts = len(SAMPLES) * np.arange(best.size).reshape(best.shape)  # of each ray in a flattened layer
    fraction = parabolic_peak(*(sharp.take(starts + best + side) for side in (-1, 0, 1)))
    found = (score.max(axis=-1) > 0) & profiles.visible
    on_edge = np.rint(expected_samples).astype(np.intp) + REACH
    inside, beside, far = (
        profiles.log_luma.take(starts + (on_edge + samples).clip(0, 2 * REACH)) for samples in (-4, 2, 14)
    )
    edge, tint = profiles.edge.take(starts + best) * found, profiles.tint.take(starts + best)
    return EdgePoints((best - REACH + fraction) * profiles.step, edge, tint, far - inside, far - beside)
