"""Reads the coloured bands of a family of circles, and decides whether they are a house."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from calibration.arcs import POINTS_PER_ARC, Arcs
from calibration.arrays import Floats, Image, Mask
from calibration.concentric import Family
from calibration.sampling import directions, in_picture, length, median, sample

SECTORS = 96
ALIGNED_COS = 0.975  # an edge pixel is on a ring when it faces within 13 degrees of the centre
LEAST_COVER = 0.22  # of the part of a ring's edge that is in the picture
LEAST_SECTORS = 5
LEAST_STEP = 14.0  # levels between two bands; less is a thin line on one band
THINNEST_BAND = 0.045  # of the outer radius; anything thinner is an outline
SMALLEST_DISC = 0.05  # of the outer radius; anything smaller is a centre dot
SAME_COLOUR = 0.2  # see `contrast`

# Bins of radius: a pixel wide, and wider on a large house, which a bent board moves more.
_RADII = np.r_[np.arange(125), 125 * 1.008 ** np.arange(300)]
_AROUND = directions((np.arange(SECTORS) + 0.5) * 2 * np.pi / SECTORS - np.pi)


@dataclass(frozen=True, eq=False)
class Rings:
    """A first reading of a house, in the reduced picture."""

    family: Family
    radii: Floats  # of the edges, ascending, in the family's flat pixels
    colours: Floats  # (edges + 1, 3): inside each edge, then outside
    cover: Floats  # per edge: of the part in the picture, the share that was found
    in_view: Floats  # per edge: the share of it that is in the picture
    evenness: Floats  # per edge: the share of the band inside it that has the band's colour
    flags: tuple[str, ...] = ()
    rim_radius: float | None = None  # of a round board

    @property
    def support_px(self) -> float:
        return float(2 * np.pi * (self.radii * self.cover * self.in_view).sum())

    def inner(self, edges: int) -> "Rings":
        parts = self.cover[:edges], self.in_view[:edges], self.evenness[:edges]
        return Rings(self.family, self.radii[:edges], self.colours[: edges + 1], *parts)


def contrast(first: Floats, second: Floats) -> float:
    """How unlike two colours are, from 0 up; shade counts for less than hue."""
    level = max(float(first.mean()), float(second.mean()), 30.0)
    change = (first - second) / level
    return float(np.hypot(change.mean(), 2 * np.linalg.norm(change - change.mean())))


def read_rings(bgr: Image, arcs: Arcs, family: Family, members: Mask) -> Rings | None:
    """The edges of the family that part two bands of different colours."""
    radius, angle, slopes = family.polar(arcs.edge_points)
    facing = np.abs(np.einsum("ij,ij->i", slopes[:, :2], arcs.edge_normals)) / length(slopes[:, :2])
    on_ring = (facing > ALIGNED_COS) & (radius < _RADII[-1])
    sector = ((angle[on_ring] + np.pi) * (SECTORS / (2 * np.pi))).astype(int) % SECTORS
    radius = radius[on_ring]
    rows = np.rint(np.interp(radius, _RADII, np.arange(len(_RADII)))).astype(int)
    hits = np.zeros((len(_RADII), SECTORS), np.uint8)
    hits[rows, sector] = 1
    found = cv2.dilate(hits, np.ones((3, 1), np.uint8))
    # On a small circle there are fewer edge pixels than sectors.
    count = found.sum(axis=1) * np.maximum(1, SECTORS / (5.5 * np.maximum(_RADII, 1)))
    sharp = count + hits.sum(axis=1) / 4
    peaks = np.flatnonzero((sharp[1:-1] >= sharp[:-2]) & (sharp[1:-1] > sharp[2:])) + 1
    peaks = peaks[(count[peaks] >= LEAST_SECTORS) & (peaks >= 3)]
    in_view = in_picture(bgr.shape, family.to_image(_RADII[peaks, None, None] * _AROUND), 2).sum(axis=1)
    cover = np.minimum(count[peaks] / np.maximum(in_view, LEAST_SECTORS), 1)
    # A short stretch in a corner of the picture is easily matched by chance, so it must be nearly whole.
    least = LEAST_COVER + 0.5 * np.maximum(0, 1 - in_view / (0.4 * SECTORS))
    # The sides of a square board touch a circle too, but none of their arcs follows it.
    arc_radii = family.polar(arcs.points[members, POINTS_PER_ARC // 2])[0]
    followed = (np.abs(arc_radii - _RADII[peaks, None]) < 2 + 0.01 * arc_radii) @ arcs.turns[members]
    astray = (followed < 0.4 * count[peaks] * 2 * np.pi / SECTORS) & (_RADII[peaks] > 0.5 * arc_radii.max())
    beyond = _RADII[peaks] > 1.05 * arc_radii.max()
    least = np.where(beyond, 0.55 * SECTORS / np.maximum(in_view, 1), least + 0.25 * astray)
    good = np.flatnonzero(cover >= least)
    if len(good) < 2:
        return None

    outer = _RADII[peaks[good]][cover[good] >= 0.5 * cover[good].max()].max()
    gap = max(2.5, 0.45 * THINNEST_BAND * outer)
    edges: list[tuple[float, float, float, Floats, Floats]] = []
    for peak in good[np.argsort(-cover[good], kind="stable")][:16]:
        middle = float(radius[np.abs(rows - peaks[peak]) <= 1].mean())
        if middle < SMALLEST_DISC * outer or any(abs(middle - edge[0]) < 1.5 * gap for edge in edges):
            continue
        where = _AROUND[found[peaks[peak]] > 0]
        sides = sample(bgr, family.to_image(where[:, None] * np.array([[middle - gap], [middle + gap]])))
        steps = sides[:, 1].astype(float) - sides[:, 0]
        step = median(steps)
        size = float(np.linalg.norm(step))
        steady = length(steps - step) < 0.6 * size
        if size >= LEAST_STEP and steady.mean() >= 0.5 and cover[peak] * steady.mean() >= 0.8 * LEAST_COVER:
            inside, outside = median(sides[steady].astype(float))
            edges.append((middle, cover[peak] * steady.mean(), in_view[peak] / SECTORS, inside, outside))
    edges = _consistent(sorted(edges, key=lambda edge: edge[0]))
    if len(edges) < 2:
        return None
    middles, covers, views, insides, outsides = (np.array(column) for column in zip(*edges, strict=True))
    colours = np.vstack([insides, outsides[-1]])
    return Rings(family, middles, colours, covers, views, _evenness(bgr, family, middles, colours))


def _consistent(
    edges: list[tuple[float, float, float, Floats, Floats]],
) -> list[tuple[float, float, float, Floats, Floats]]:
    """Drop faint edges that disagree with their neighbours about the band between: pieces and lettering."""
    while True:
        doubtful = [
            min((number, number + 1), key=lambda index: edges[index][1] * edges[index][2] ** 0.5)
            for number, (inner, outer) in enumerate(pairwise(edges))
            if contrast(inner[4], outer[3]) > 2 * SAME_COLOUR
        ]
        doubtful = [index for index in doubtful if edges[index][1] * edges[index][2] ** 0.5 < 0.5]
        if not doubtful:
            return edges
        edges.pop(min(doubtful, key=lambda index: edges[index][1]))


def _evenness(bgr: Image, family: Family, radii: Floats, colours: Floats) -> Floats:
    starts = np.r_[0, radii[:-1]]
    circles = starts[:, None] + (radii - starts)[:, None] * np.array([0.25, 0.5, 0.75])
    pixels = family.to_image(circles[..., None, None] * _AROUND).reshape(len(radii), -1, 2)
    seen = in_picture(bgr.shape, pixels)
    off = length(sample(bgr, pixels) - colours[:-1, None])
    even = off < 0.45 * length(np.diff(colours, axis=0))[:, None]
    shares: Floats = (even & seen).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)
    return shares
