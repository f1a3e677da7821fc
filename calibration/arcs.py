"""The edges of a small picture, cut into smooth arcs."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.sampling import directions, length

BLUR_PX = 1.1  # quiets the weave of a cloth sheet and keeps a thin band's two edges apart
WEAK_GRADIENT, STRONG_GRADIENT = 22, 44  # Sobel units: steps of about 8 and 16 levels, for pale rings
CHORD_PX = 4  # direction is taken over this many points
CORNER_RAD = 0.24  # a turn this much sharper than its surroundings ends an arc
SHORTEST_PX = 12
STRAIGHTEST_RAD = 0.15
POINTS_PER_ARC = 12
MOST_ARCS = 120  # bounds the time on a busy picture


@dataclass(frozen=True, eq=False)
class Arcs:
    """Long, well-curved ones first."""

    points: Floats  # (arcs, POINTS_PER_ARC, 2), evenly spread
    lengths: Floats
    turns: Floats  # radians from end to end
    edge_map: Mask
    edge_points: Floats  # (n, 2): every edge pixel
    edge_normals: Floats  # (n, 2) unit vectors of either sign


def find_arcs(bgr: Image) -> Arcs:
    edge_map, points, normals = find_edges(bgr)
    return Arcs(*_cut_chains(edge_map), edge_map, points, normals)


def find_edges(bgr: Image, faintness: float = 1.0) -> tuple[Mask, Floats, Floats]:
    """The map of edge pixels, their places and their normals; `faintness` divides the thresholds."""
    smooth = cv2.GaussianBlur(bgr, (5, 5), BLUR_PX)
    across, down = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    edge_map = cv2.Canny(
        across, down, WEAK_GRADIENT / faintness, STRONG_GRADIENT / faintness, L2gradient=True
    )

    index = np.flatnonzero(edge_map.ravel() > 0)
    du = across.reshape(-1, 3).take(index, axis=0).astype(np.float32)
    dv = down.reshape(-1, 3).take(index, axis=0).astype(np.float32)
    ones = np.ones(3, np.float32)
    angle = 0.5 * np.arctan2(2 * (du * dv) @ ones, (du * du - dv * dv) @ ones)
    rows, columns = np.divmod(index, bgr.shape[1])
    return edge_map, np.column_stack([columns, rows]).astype(float), directions(angle)


def _cut_chains(edge_map: Mask) -> tuple[Floats, Floats, Floats]:
    contours, _ = cv2.findContours(edge_map, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    chains = [chain for chain in contours if len(chain) >= 2 * SHORTEST_PX]
    if not chains:
        return np.empty((0, POINTS_PER_ARC, 2)), np.empty(0), np.empty(0)
    points: Floats = cv2.blur(np.concatenate(chains).astype(np.float32), (1, 5)).reshape(-1, 2)
    chords = points[CHORD_PX:] - points[:-CHORD_PX]
    heading = np.arctan2(chords[:, 1], chords[:, 0])
    turn = np.zeros(len(points), np.float32)
    turn[CHORD_PX:-CHORD_PX] = (heading[CHORD_PX:] - heading[:-CHORD_PX] + np.pi) % (2 * np.pi) - np.pi
    usual = cv2.blur(np.clip(turn, -CORNER_RAD, CORNER_RAD)[:, None], (1, 31))[:, 0]
    corner = np.abs(turn - usual) > CORNER_RAD
    joins = np.cumsum([0] + [len(chain) for chain in chains])
    corner[np.clip(joins[:, None] + np.arange(-3, 3), 0, len(points) - 1)] = True

    changes = np.flatnonzero(corner[1:] != corner[:-1])
    first, last = changes[::2] + 2, changes[1::2] - 1
    turned = np.cumsum(turn, dtype=float) / CHORD_PX
    turns = turned[last] - turned[first]
    # A contour runs along both sides of an edge, so keeping the left turns keeps each arc once.
    kept = np.flatnonzero((last - first >= SHORTEST_PX) & (turns > STRAIGHTEST_RAD))
    kept = kept[np.argsort((first - last)[kept] * np.minimum(turns[kept], 1), kind="stable")][:MOST_ARCS]
    spread = first[kept, None] + (last - first)[kept, None] * np.linspace(0, 1, POINTS_PER_ARC)
    sampled = points[np.rint(spread).astype(int)].astype(float)
    return sampled, length(np.diff(sampled, axis=1)).sum(axis=1), turns[kept]
