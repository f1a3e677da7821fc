"""The directions in which a board's lines may run."""

import numpy as np

from calibration.arrays import Floats
from calibration.detect.strips import PEAK
from calibration.detect.surface import Surface
from calibration.numerics import circle_points, length, quarter_turn

BINS = 480  # round the circle
SPREAD_BINS = 5  # an edge pixel's direction is this uncertain
MAX_VOTERS = 3000
MAX_AXES = 3
MAX_RADIUS = 3.2  # house radii
CENTRE_LINE = 0.08  # a line this near the button is a centre or tee line
MIN_OFFSET = 0.95  # any other that crosses the house is a shadow's edge, or something that lies there
MIN_LENGTH = 0.35  # house radii of line, or so, that make an axis
RIVAL_SHARE = 0.35  # of the best axis's votes
_NORMALS = circle_points(BINS).astype(np.float32)
_NEIGHBOURS = (np.arange(BINS) + np.arange(-SPREAD_BINS, SPREAD_BINS + 1)[:, None]) % BINS


def find_axes(surface: Surface, pixels: Floats, normals: Floats) -> list[float]:
    """Angles modulo a right angle, likeliest first: a Hough transform of the thumbnail's edge pixels."""
    skip = 1 + len(pixels) // MAX_VOTERS
    pixels = surface.thumbnail.to_full(pixels[::skip])
    points, ahead = surface.camera.to_board([pixels, pixels + quarter_turn(normals[::skip])])
    across = quarter_turn(ahead - points)
    offsets, radii = (points * across).sum(axis=1) / (length(across) + 1e-12), length(points)
    outside = (radii > 1.04) & (np.abs(offsets) > MIN_OFFSET - 0.1 * radii)
    voters = (radii < MAX_RADIUS) & (outside | (np.abs(offsets) < CENTRE_LINE))
    angles = (np.arctan2(across[:, 1], across[:, 0]) + np.pi * (offsets < 0))[voters]
    strengths = _strongest_lines(points[voters].astype(np.float32), angles, 1.2 * surface.step)

    needed = max(RIVAL_SHARE * float(strengths.max()), MIN_LENGTH / (surface.step * skip))
    near = np.arange(len(strengths))[:, None] + PEAK
    around = strengths.take(near, mode="wrap")
    peaks = np.flatnonzero((around.argmax(axis=1) == len(PEAK) // 2) & (strengths >= needed))
    best = peaks[np.argsort(-strengths[peaks])[:MAX_AXES]]
    return [float(np.average(near[peak], weights=around[peak] ** 4)) * 2 * np.pi / BINS for peak in best]


def _strongest_lines(points: Floats, angles: Floats, cell: float) -> Floats:
    """For each axis, the votes of the best line on each of its four sides. Near lines count for more."""
    nearest = np.rint(angles * (BINS / (2 * np.pi))).astype(int)
    bins = _NEIGHBOURS.take(nearest % BINS, axis=1)
    offsets = points[:, 0] * _NORMALS[:, 0].take(bins) + points[:, 1] * _NORMALS[:, 1].take(bins)
    cells = int(MAX_RADIUS / cell) + 3
    places = np.maximum(offsets / cell + 0.5, 0).astype(int) * BINS + bins
    votes = np.bincount(places.ravel(), minlength=cells * BINS).reshape(cells, BINS)
    votes = votes[: places.max(initial=BINS) // BINS + 1].astype(np.float32)
    weights = 1 / np.maximum(np.arange(len(votes) - 1, dtype=np.float32) * cell, 1.3)
    return np.asarray(((votes[1:] + votes[:-1]) * weights[:, None]).max(axis=0).reshape(4, -1).sum(axis=0))
