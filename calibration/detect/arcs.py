"""The edges of a thumbnail, cut into smooth arcs."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Indexes
from calibration.numerics import length

BLUR_PX = 1.1  # quiets the weave of a cloth sheet and keeps a thin band's two edges apart
WEAK_GRADIENT, STRONG_GRADIENT = 22, 44  # Sobel units: steps of about 8 and 16 levels, for pale rings
FAINT = 3.0  # how many times fainter the edges of a second look may be: white paper on a nearly white table
CHORD_PX = 4  # direction is taken over this many points
CORNER_RAD = 0.24  # a turn this much sharper than its surroundings ends an arc
MIN_LENGTH_PX = 12
MIN_TURN_RAD = 0.15
POINTS_PER_ARC = 12
MAX_ARCS = 120  # bounds the time on a busy picture
_ALONG = np.linspace(0, 1, POINTS_PER_ARC)


@dataclass(frozen=True, eq=False)
class Arcs:
    """Long, well-curved ones first."""

    points: Floats  # (arcs, POINTS_PER_ARC, 2), evenly spread
    lengths: Floats
    turns: Floats  # radians from end to end
    edge_map: Image
    edge_points: Floats  # (n, 2): every edge pixel
    edge_normals: Floats  # (n, 2) unit vectors of either sign


def find_arcs(bgr: Image, faintness: float = 1.0) -> Arcs:
    edge_map, points, normals = find_edges(bgr, faintness)
    return Arcs(*_cut_chains(edge_map), edge_map, points, normals)


def find_edges(bgr: Image, faintness: float = 1.0) -> tuple[Image, Floats, Floats]:
    """The map of edge pixels, their places and their normals; `faintness` divides the thresholds."""
    smooth = cv2.GaussianBlur(bgr, (5, 5), BLUR_PX)
    across, down = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    thresholds = WEAK_GRADIENT / faintness, STRONG_GRADIENT / faintness
    edge_map = np.asarray(cv2.Canny(across, down, *thresholds, L2gradient=True), np.uint8)

    # The direction of the colour structure tensor.
    index = np.flatnonzero(edge_map.ravel() > 0)
    du, dv = (gradient.reshape(-1, 3).take(index, axis=0).astype(np.float32) for gradient in (across, down))
    ones = np.ones(3, np.float32)
    angle = 0.5 * np.arctan2(2 * (du * dv) @ ones, (du * du - dv * dv) @ ones)
    rows, columns = np.divmod(index, bgr.shape[1])
    return edge_map, np.array([columns, rows], np.float32).T, np.array([np.cos(angle), np.sin(angle)]).T


def _smoothed(rows: Floats, window: int) -> Floats:
    return np.asarray(cv2.blur(rows, (window, 1)), np.float32)


def _cut_chains(edge_map: Image) -> tuple[Floats, Floats, Floats]:
    contours, _ = cv2.findContours(edge_map, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    chains = [chain for chain in contours if len(chain) >= 2 * MIN_LENGTH_PX]
    if not chains:
        return np.empty((0, POINTS_PER_ARC, 2)), np.empty(0), np.empty(0)
    points = _smoothed(np.ascontiguousarray(np.concatenate(chains)[:, 0].T, np.float32), 5)
    du, dv = points[:, CHORD_PX:] - points[:, :-CHORD_PX]
    before, after = np.s_[:-CHORD_PX], np.s_[CHORD_PX:]
    turn = np.zeros(points.shape[1], np.float32)
    turn[CHORD_PX:-CHORD_PX] = np.arctan2(
        du[before] * dv[after] - dv[before] * du[after], du[before] * du[after] + dv[before] * dv[after]
    )
    first, last = _between_corners(turn, np.cumsum([0] + [len(chain) for chain in chains]))
    turned = np.cumsum(turn, dtype=float) / CHORD_PX
    turns = turned[last] - turned[first]
    # A contour runs along both sides of an edge, so keeping the left turns keeps each arc once.
    kept = np.flatnonzero((last - first >= MIN_LENGTH_PX) & (turns > MIN_TURN_RAD))
    kept = kept[np.argsort((first - last)[kept] * np.minimum(turns[kept], 1), kind="stable")][:MAX_ARCS]
    spread = first[kept, None] + (last - first)[kept, None] * _ALONG
    sampled = points.T[np.rint(spread).astype(int)].astype(float)
    return sampled, length(np.diff(sampled, axis=1)).sum(axis=1), turns[kept]


def _between_corners(turn: Floats, joins: Indexes) -> tuple[Indexes, Indexes]:
    """The first and last point of each smooth run. `joins` are where one chain gives way to the next."""
    corner = np.abs(turn - _smoothed(turn.clip(-CORNER_RAD, CORNER_RAD)[None], 31)[0]) > CORNER_RAD
    corner.put(joins[:, None] + np.arange(-3, 3), True, mode="clip")
    changes = np.flatnonzero(corner[1:] != corner[:-1])
    return changes[::2] + 2, changes[1::2] - 1
