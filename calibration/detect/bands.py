"""Reads the coloured bands about a centre, and how well a banded disc explains the picture there."""

from dataclasses import dataclass, replace
from itertools import compress, pairwise

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Indexes, Mask
from calibration.colours import DEEPEST_SHADE, SAME_COLOUR, band_colours, contrast, hue_contrast, lit_sides
from calibration.detect.arcs import POINTS_PER_ARC, Arcs
from calibration.detect.concentric import ConcentricCircles
from calibration.imaging import LOG, in_picture, sample
from calibration.numerics import directions, length, median

SECTORS = 96
ALIGNED_COS = 0.975  # an edge pixel is on a ring when it faces within 13 degrees of the centre
MIN_COVERAGE = 0.22  # of the part of a ring's edge that is in the picture
MIN_SECTORS = 5
MIN_FOLLOWED_RAD = 0.35  # a shorter arc, as of wood grain, fits some far circle by chance
WELL_IN_VIEW = 0.3  # of a circle; with less it may be wood grain, and should not set the scale
MAX_EDGES = 16
MIN_STEP = 14.0  # levels between two bands; less is a thin line on one band
MIN_BAND = 0.045  # of the outer radius; anything thinner is an outline
MIN_DISC = 0.05  # of the outer radius; anything smaller is a centre dot

# Bins of radius: a pixel wide, and wider on a large house, which a bent board moves more.
_RADII = np.r_[np.arange(125), 125 * 1.008 ** np.arange(300)]
_AROUND = directions((np.arange(SECTORS) + 0.5) * 2 * np.pi / SECTORS - np.pi)


@dataclass(frozen=True, eq=False)
class RingCandidate:
    """A first reading of a house, in the thumbnail."""

    circles: ConcentricCircles
    radii: Floats  # of the edges, ascending, in the circles' rectified pixels
    colours: Floats  # (edges + 1, 3): inside each edge, then outside
    coverage: Floats  # per edge: of the part in the picture, the share that was found
    in_view: Floats  # per edge: the share of it that is in the picture
    explained: Floats  # per edge: the share of the band inside it that has the band's colour
    flags: tuple[str, ...] = ()
    rim_radius: float | None = None  # of a round board

    @property
    def support_px(self) -> float:
        """The length of edge that was found."""
        return float(2 * np.pi * (self.radii * self.coverage * self.in_view).sum())

    def inner(self, edges: int) -> "RingCandidate":
        return replace(
            self,
            radii=self.radii[:edges],
            colours=self.colours[: edges + 1],
            coverage=self.coverage[:edges],
            in_view=self.in_view[:edges],
            explained=self.explained[:edges],
        )


@dataclass(frozen=True, eq=False)
class _Circle:
    """A radius at which many edge pixels face the centre."""

    radius: float
    coverage: float
    in_view: float
    sectors: Mask  # in which they do


@dataclass(frozen=True, eq=False)
class _Edge:
    """A circle that parts two colours."""

    radius: float
    coverage: float
    in_view: float
    inside: Floats
    outside: Floats

    @property
    def evidence(self) -> float:
        return float(self.coverage * self.in_view**0.5)


def read_rings(bgr: Image, arcs: Arcs, circles: ConcentricCircles, members: Mask) -> RingCandidate | None:
    """The edges about this centre that part two bands of different colours; None with fewer than two."""
    found = _voted_circles(bgr.shape, arcs, circles, members)
    if len(found) < 2:
        return None
    support = np.array([circle.coverage * min(circle.in_view / WELL_IN_VIEW, 1) for circle in found])
    outer = max(circle.radius for circle in compress(found, support >= 0.5 * support.max()))
    gap = max(2.5, 0.45 * MIN_BAND * outer)
    edges: list[_Edge] = []
    for circle in found:
        is_new = all(abs(circle.radius - edge.radius) >= 1.5 * gap for edge in edges)
        if is_new and circle.radius >= MIN_DISC * outer and (edge := _as_edge(bgr, circles, circle, gap)):
            edges.append(edge)
    edges = _consistent(sorted(edges, key=lambda edge: edge.radius))
    if len(edges) < 2:
        return None
    radii, coverage, in_view = np.array([(edge.radius, edge.coverage, edge.in_view) for edge in edges]).T
    colours = band_colours([np.array([edge.inside, edge.outside]) for edge in edges])
    return RingCandidate(circles, radii, colours, coverage, in_view, _explained(bgr, circles, radii, colours))


def _voted_circles(
    shape: tuple[int, ...], arcs: Arcs, circles: ConcentricCircles, members: Mask
) -> list[_Circle]:
    """A Hough vote over the radius, in which each sector counts once. The best covered come first."""
    radius, angle, outward = circles.polar(arcs.edge_points)
    facing = np.abs(outward[0] * arcs.edge_normals[:, 0] + outward[1] * arcs.edge_normals[:, 1])
    voters = (facing > ALIGNED_COS * np.hypot(*outward)) & (radius < _RADII[-1])
    radius, sector = radius[voters], ((angle[voters] + np.pi) * (SECTORS / (2 * np.pi))).astype(int) % SECTORS
    rows = np.rint(np.interp(radius, _RADII, np.arange(len(_RADII)))).astype(int)
    votes = np.zeros((len(_RADII), SECTORS), np.uint8)
    votes[rows, sector] = 1
    sectors = cv2.dilate(votes, np.ones((3, 1), np.uint8)) > 0
    # On a small circle there are fewer edge pixels than sectors.
    counts = sectors.sum(axis=1) * np.maximum(1, SECTORS / (5.5 * np.maximum(_RADII, 1)))
    heights = counts + votes.sum(axis=1) / 4
    peaks = np.flatnonzero((heights[1:-1] >= heights[:-2]) & (heights[1:-1] > heights[2:])) + 1
    peaks = peaks[(counts[peaks] >= MIN_SECTORS) & (peaks >= 3)]

    in_view = in_picture(shape, circles.to_image(_RADII[peaks, None, None] * _AROUND), 2).sum(axis=1)
    coverage = np.minimum(counts[peaks] / np.maximum(in_view, MIN_SECTORS), 1)
    good = np.flatnonzero(coverage >= _min_coverage(arcs, circles, members, peaks, counts[peaks], in_view))
    return [
        _Circle(
            float(radius[np.abs(rows - peaks[number]) <= 1].mean()),
            float(coverage[number]),
            float(in_view[number] / SECTORS),
            sectors[peaks[number]],
        )
        for number in good[np.argsort(-coverage[good], kind="stable")][:MAX_EDGES]
    ]


def _min_coverage(
    arcs: Arcs, circles: ConcentricCircles, members: Mask, peaks: Indexes, counts: Floats, in_view: Indexes
) -> Floats:
    """For each peak, the coverage that chance is unlikely to give it."""
    # A short stretch in a corner of the picture is easily matched, so it must be nearly whole.
    needed = MIN_COVERAGE + 0.5 * np.maximum(0, 1 - in_view / (0.4 * SECTORS))
    # The sides of a square board touch a circle too, but none of their arcs follows it.
    radii, arc_radii = _RADII[peaks], circles.polar(arcs.points[members, POINTS_PER_ARC // 2])[0]
    followed_rad = (np.abs(arc_radii - radii[:, None]) < 2 + 0.01 * arc_radii) @ arcs.turns[members]
    outermost = radii[followed_rad > MIN_FOLLOWED_RAD].max(initial=0) or arc_radii.max()
    unfollowed = (followed_rad < 0.4 * counts * 2 * np.pi / SECTORS) & (radii > 0.5 * outermost)
    beyond = radii > 1.05 * outermost
    return np.where(beyond, 0.55 * SECTORS / np.maximum(in_view, 1), needed + 0.25 * unfollowed)


def _as_edge(bgr: Image, circles: ConcentricCircles, circle: _Circle, gap: float) -> _Edge | None:
    """The step across it must be the same most of the way round. In log levels, shade does not change it."""
    points = _AROUND[circle.sectors][:, None] * np.array([[circle.radius - gap], [circle.radius + gap]])
    sides = sample(bgr, circles.to_image(points))
    steps = LOG[sides[:, 1]] - LOG[sides[:, 0]]
    step = median(steps)
    steady = length(steps - step) < 0.6 * length(step)
    share = np.count_nonzero(steady) / len(steady)
    if share < 0.5 or circle.coverage * share < 0.8 * MIN_COVERAGE:
        return None
    inside, outside = lit_sides(sides[steady].astype(float))
    if length(outside - inside) < MIN_STEP:
        return None
    return _Edge(circle.radius, circle.coverage * share, circle.in_view, inside, outside)


def _consistent(edges: list[_Edge]) -> list[_Edge]:
    """Drop faint edges that disagree with their neighbours about the band between: pieces and lettering."""
    while True:
        weaker = [
            min(inner, outer, key=lambda edge: edge.evidence)
            for inner, outer in pairwise(edges)
            if _band_contrast(inner.outside, outer.inside) > 2 * SAME_COLOUR
        ]
        doubtful = [edge for edge in weaker if edge.evidence < 0.5]
        if not doubtful:
            return edges
        edges.remove(min(doubtful, key=lambda edge: edge.coverage))


def _band_contrast(inner: Floats, outer: Floats) -> float:
    """The inner edge may lie wholly in a shadow that the outer one leaves."""
    could_be_shade = 0.4 * outer.sum() < inner.sum() < outer.sum()
    return hue_contrast(inner, outer) if could_be_shade else contrast(inner, outer)


def _explained(bgr: Image, circles: ConcentricCircles, radii: Floats, colours: Floats) -> Floats:
    """The share of each band with a small residual from its colour, in full light or its sector's own."""
    starts = np.append(0, radii[:-1])
    probes = starts[:, None] + (radii - starts)[:, None] * np.array([0.25, 0.5, 0.75])
    pixels = circles.to_image(probes.reshape(-1, 1, 1) * _AROUND)
    seen, observed = in_picture(bgr.shape, pixels), sample(bgr, pixels).astype(np.float32)
    model = np.repeat(colours[:-1], 3, axis=0)[:, None]
    gains = (observed @ model.swapaxes(1, 2))[..., 0] / ((model * model).sum(axis=2) + 1)
    light = median(np.where(seen, gains, 1)).clip(DEEPEST_SHADE, 1.4)
    residuals = np.minimum(length(observed - model), length(observed / light[:, None] - model))
    small = residuals < np.repeat(0.45 * length(np.diff(colours, axis=0)), 3)[:, None]
    explained, tried = (mask.reshape(len(radii), -1).sum(axis=1) for mask in (small & seen, seen))
    return np.asarray(explained / np.maximum(tried, 1))
