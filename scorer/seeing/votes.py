"""Proposing pieces: every edge in the plan votes for the centre of the piece that it would belong to."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.board import Board
from calibration.camera import Camera
from scorer.position import Shape
from scorer.seeing import solid
from scorer.seeing.plan import Plan

# An edge is a gradient this many times the plan's median one, which is noise or weave.
EDGE_OVER_NOISE = 1.9
FAINTEST_EDGE = 4.0  # Sobel units, a step of one grey level: below it JPEG's blocks have edges too
RING_EDGE_PX = 2.0  # an edge this near a ring's, and along it, is print
VOTE_BLUR = 0.09  # piece radii: the error of a faint edge's direction, and of a guessed shape
ALIGNED_DEG = 11  # an edge turned by more than this counts less, and by twice this not at all
BINS_PER_RADIUS = 8  # in the count of votes, to a piece's radius
LEAST_VOTES = 0.1  # half of what the faintest pieces get
CLOSEST_PAIR = 0.4  # piece radii between two proposals: a piece and its shadow each get one


@dataclass(frozen=True, eq=False)
class Edges:
    """Each edge twice, since the piece may be on either side of it."""

    points: Floats
    normals: Floats
    weights: Floats
    index: Floats  # of the plan's size: the edge at each pixel, or -1


def find_edges(plan: Plan, board: Board, white: Floats) -> Edges:
    """The plan's edges, less those of the rings."""
    # A second gamma curve lifts the edges of dark pieces on dark rings.
    lifted = (200 * (np.arange(256) / float(white.max())) ** 0.7).clip(0, 255).astype(np.uint8)
    smooth = cv2.GaussianBlur(cv2.LUT(plan.bgr, lifted), (3, 3), 0.7)
    dx, dy = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    inner = cv2.erode(plan.seen, np.ones((5, 5), np.uint8))
    some = inner[::7, ::7] > 0
    if not some.any():
        some = inner[::7, ::7] == 0
    noise = float(np.median(np.hypot(dx[::7, ::7][some], dy[::7, ::7][some]).max(axis=-1)))
    faint = max(EDGE_OVER_NOISE * noise, FAINTEST_EDGE)
    rows, columns = np.nonzero((cv2.Canny(dx, dy, faint, 1.5 * faint, L2gradient=True) > 0) & (inner > 0))
    across, down = dx[rows, columns].astype(np.float32), dy[rows, columns].astype(np.float32)
    strongest = (across**2 + down**2).argmax(axis=1)[:, None]
    gradients = np.hstack([np.take_along_axis(part, strongest, axis=1) for part in (across, down)])
    strength = np.hypot(*gradients.T)
    points, normals = plan.to_board(np.stack([columns, rows], axis=-1)), gradients / strength[:, None]

    distance = np.maximum(np.hypot(*points.T), 1e-9)
    rings = np.array(board.ring_radii)
    near_ring = (np.abs(distance[:, None] - rings) * plan.px_per_radius < RING_EDGE_PX).any(axis=1)
    keep = ~(near_ring & (np.abs(solid.dot(points, normals)) > 0.97 * distance))
    weights = (strength / (strength + faint))[keep]
    index = np.full(plan.seen.shape, -1, np.int32)
    index[rows[keep], columns[keep]] = np.arange(len(weights))
    both_ways = np.vstack([normals[keep], -normals[keep]])
    return Edges(np.tile(points[keep], (2, 1)), both_ways, np.tile(weights, 2), index)


def edges_along(edges: Edges, plan: Plan, outline: Floats, normals: Floats) -> Floats:
    """For (n, k, 2) outline points, from 0 to 1: whether an edge lies there and runs the right way."""
    if not len(edges.weights):
        return np.zeros(outline.shape[:2])
    across = np.array([-1.2, -0.4, 0.4, 1.2])[:, None, None, None] / plan.px_per_radius
    found = plan.at(edges.index, outline + across * normals)
    off_deg = np.degrees(np.arccos(np.abs(solid.dot(edges.normals[found], normals)).clip(0, 1)))
    aligned = np.clip(2 - off_deg / ALIGNED_DEG, 0, 1) * np.minimum(1, 0.4 + edges.weights[found])
    best: Floats = (aligned * (found >= 0)).max(axis=0)
    return best


def propose(edges: Edges, plan: Plan, camera: Camera, shape: Shape, most: int) -> tuple[Floats, Floats]:
    """The likeliest centres for pieces of this shape, and roughly what share of each outline voted."""
    bins_per_radius = BINS_PER_RADIUS / shape.radius
    height, width = (int(side * bins_per_radius / plan.px_per_radius) + 1 for side in plan.seen.shape)
    centres = solid.centres_behind(camera, edges.points, edges.normals, shape)
    weights = edges.weights
    if shape.top_circle:
        # A shadow has a piece's outline, but no cap or groove. A groove is faint, so it only adds.
        of_outline, of_top = (0.6, 0.7) if shape.cap < 1 else (1.0, 0.5)
        caps = solid.centres_behind(camera, edges.points, edges.normals, shape, cap=True)
        centres, weights = (
            np.vstack([centres, caps]),
            np.concatenate([of_outline * weights, of_top / shape.top_circle * weights]),
        )
    bins = np.rint((centres - plan.origin) * bins_per_radius).astype(np.intp)
    inside = (bins >= 0).all(axis=1) & (bins[:, 0] < width) & (bins[:, 1] < height)
    counts = np.bincount(bins[inside] @ (1, width), weights[inside], height * width)
    votes = counts.reshape(height, width).astype(np.float32)

    sigma = VOTE_BLUR * BINS_PER_RADIUS * 1.3
    # Texture and lettering vote everywhere at once, so only a peak above its surroundings counts.
    peaks = cv2.GaussianBlur(votes, (0, 0), sigma) - cv2.blur(votes, (BINS_PER_RADIUS + 1,) * 2)
    peaks *= sigma**2 / (shape.radius * plan.px_per_radius)
    apart = 2 * int(CLOSEST_PAIR * BINS_PER_RADIUS / 1.4) + 1
    rows, columns = np.nonzero(
        (peaks >= cv2.dilate(peaks, np.ones((apart, apart), np.uint8))) & (peaks > LEAST_VOTES)
    )
    order = np.argsort(-peaks[rows, columns], kind="stable")[:most]
    rows, columns = rows[order], columns[order]
    return np.stack([columns, rows], axis=-1) / bins_per_radius + plan.origin, peaks[rows, columns]
