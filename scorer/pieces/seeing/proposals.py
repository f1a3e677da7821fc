"""From the network's maps to a list of possible pieces."""

from dataclasses import astuple, dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Indexes, Mask, Point
from calibration.numerics import length
from scorer.pieces.seeing.network import STRIDE_PX, Label, Maps
from scorer.pieces.seeing.rectified import RectifiedView
from scorer.pieces.seeing.segmentation import Segmentation

MIN_CENTRE = 0.005  # the probability below which a place does not vote
MAX_VOTES, MAX_PROPOSALS = 1500, 48  # the sixteen pieces of a full end, and as many spares and marks again
SAME_PIECE = 0.5  # piece radii between two votes; one coin on another lies at least 0.6 from it
MIN_CONTRAST, MAX_DISCS = 0.06, 6  # in log level; a coin on its own colour departs about this much
ON_ANY_BOARD = 1.5  # house radii
CORE = 0.25  # piece radii about a centre, over which its probability is averaged


@dataclass(frozen=True, eq=False)
class Proposals:
    """Each field has one row to a proposal, the likeliest first."""

    points: Floats  # where the middle of the silhouette lies on the board's plane
    radii: Floats
    probability: Floats
    flat: Floats  # the probability that it is a coin, not a stone

    def of(self, chosen: Indexes | Mask) -> "Proposals":
        return Proposals(self.points[chosen], self.radii[chosen], self.probability[chosen], self.flat[chosen])

    def joined(self, other: "Proposals") -> "Proposals":
        return Proposals(*map(np.concatenate, zip(astuple(self), astuple(other), strict=True)))


def place_prior(points: Floats) -> Floats:
    """Where the board's edges are unknown, a checked cloth must not outvote the pieces at the house."""
    return np.asarray(np.maximum(length(points) / ON_ANY_BOARD, 1) ** -6.0)


def propose(
    view: RectifiedView, maps: Maps, min_centre: float = MIN_CENTRE, near: tuple[Point, float] | None = None
) -> Proposals:
    """Each likely place votes for a centre; non-maximum suppression gathers the votes.

    `near` is a centre and a radius to which the search is kept.
    """
    strength = np.where(view.seen[::STRIDE_PX, ::STRIDE_PX], maps.centre, 0)
    if near:
        strength[length(view.grid(STRIDE_PX) - near[0]) > near[1]] = 0
    rows, columns = np.nonzero(strength > min_centre)
    prior = place_prior(view.to_board(np.column_stack([columns, rows]) * float(STRIDE_PX)))
    order = np.argsort(-strength[rows, columns] * prior)[:MAX_VOTES]
    places = rows[order], columns[order]
    votes_px = np.column_stack(places[::-1]) * STRIDE_PX + (STRIDE_PX - 1) / 2 + maps.offset_px[places]
    weights, radii_px = strength[places], maps.radius_px[places]
    values = np.column_stack([votes_px, radii_px, maps.flat[places]])

    left = np.ones(len(weights), bool)
    found: list[list[float]] = []
    while left.any() and len(found) < MAX_PROPOSALS:
        best = int(left.argmax())
        agreeing = left & (length(votes_px - votes_px[best]) < SAME_PIECE * radii_px[best])
        left &= ~agreeing
        mean = weights[agreeing] ** 2 @ values[agreeing] / (weights[agreeing] ** 2).sum()
        core = max(2, round(np.pi * (CORE * mean[2] / STRIDE_PX) ** 2))
        found.append([*mean, np.sort(weights[agreeing])[-core:].sum() / core])
    table = np.array(sorted(found, key=lambda row: -row[4])).reshape(-1, 5)
    return Proposals(view.to_board(table[:, :2]), table[:, 2] / view.px_per_radius, table[:, 4], table[:, 3])


def _departure(seen: Segmentation) -> Floats:
    """From the empty board, in log level; capped, so that a strong mark does not pass for a wide one."""
    view, empty = (
        cv2.resize(bgr, seen.maps.centre.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) + 30
        for bgr in (seen.view.bgr, seen.empty_bgr)
    )
    return np.asarray(
        np.minimum(np.abs(np.log(view / empty)) @ np.full(3, 1 / 3, np.float32), 3 * MIN_CONTRAST)
    )


def _disc_contrast(departure: Floats, radius_px: float) -> Floats:
    """How much more a disc at each place departs from the empty board than the ring around it does."""
    ticks = np.arange(-int(1.5 * radius_px), int(1.5 * radius_px) + 1)
    away = np.hypot(ticks, ticks[:, None]) / radius_px
    inside, around = away < 0.95, (away > 1.05) & (away < 1.5)
    kernel = (inside / inside.sum() - around / around.sum()).astype(np.float32)
    return np.asarray(cv2.filter2D(departure, -1, kernel), np.float32)


def with_discs(proposals: Proposals, seen: Segmentation, radii: Floats) -> Proposals:
    """Adds the discs of these radii that the network passed over, so that it alone cannot lose a piece."""
    view, coarse, departure = seen.view, np.s_[::STRIDE_PX, ::STRIDE_PX], _departure(seen)
    by_radius = np.array(
        [_disc_contrast(departure, radius * view.px_per_radius / STRIDE_PX) for radius in radii]
    )
    contrast, uncovered = by_radius.max(axis=0), seen.maps.labels[..., : Label.OBJECT].sum(axis=-1) > 0.5
    peaks = (contrast > MIN_CONTRAST) & (contrast >= cv2.dilate(contrast, np.ones((7, 7), np.uint8)))
    peaks &= uncovered & view.seen[coarse] & view.on_board[coarse]
    points, found = view.grid(STRIDE_PX)[peaks], radii[by_radius[:, peaks].argmax(axis=0)]
    new = (length(points[:, None] - proposals.points) > 1.3 * found[:, None]).all(axis=1)
    best = np.argsort(-contrast[peaks] * new)[: min(MAX_DISCS, new.sum())]
    return proposals.joined(Proposals(points[best], found[best], np.zeros(len(best)), np.ones(len(best))))
