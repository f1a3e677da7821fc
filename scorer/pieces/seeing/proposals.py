"""From the network's maps to a list of possible pieces."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from calibration.arrays import Floats, Indexes, Mask, Point
from calibration.numerics import length
from scorer.pieces.seeing.network import STRIDE_PX, Maps
from scorer.pieces.seeing.rectified import RectifiedView

MIN_LOG_ODDS = -7.0  # below which a place does not vote
PLAIN = 0.0  # log odds from which a piece is likelier than not
MAX_VOTES, MAX_PROPOSALS = 1500, 48  # the sixteen pieces of a full end, and as many spares and marks again
SAME_PIECE = 0.5  # piece radii between two votes; one coin on another lies at least 0.6 from it
ON_ANY_BOARD = 1.5  # house radii
PEAK_CELLS = 3  # the likeliest of a proposal's votes, over which its log odds are averaged


@dataclass(frozen=True, eq=False)
class Proposals:
    """Each field has one row to a proposal, the likeliest first."""

    points: Floats  # where the middle of the silhouette lies on the board's plane
    radii: Floats
    log_odds: Floats
    flat: Floats  # the log odds that it is a coin, not a stone

    @property
    def is_plain(self) -> Mask:
        return self.log_odds > PLAIN

    @property
    def votes(self) -> Floats:
        """How much say each has in what the set is like."""
        return np.asarray(expit(self.log_odds) ** 4 * place_prior(self.points))

    def of(self, chosen: Indexes | Mask) -> "Proposals":
        return Proposals(self.points[chosen], self.radii[chosen], self.log_odds[chosen], self.flat[chosen])


def place_prior(points: Floats) -> Floats:
    """Where the board's edges are unknown, a checked cloth must not outvote the pieces at the house."""
    return np.asarray(np.maximum(length(points) / ON_ANY_BOARD, 1) ** -6.0)


def propose(
    view: RectifiedView,
    maps: Maps,
    min_log_odds: float = MIN_LOG_ODDS,
    near: tuple[Point, float] | None = None,
) -> Proposals:
    """Each likely place votes for a centre; non-maximum suppression gathers the votes.

    `near` is a centre and a radius to which the search is kept.
    """
    voting = view.seen[::STRIDE_PX, ::STRIDE_PX] & (maps.centre > min_log_odds)
    if near:
        voting &= length(view.grid(STRIDE_PX) - near[0]) < near[1]
    rows, columns = np.nonzero(voting)
    prior = place_prior(view.to_board(np.column_stack([columns, rows]) * float(STRIDE_PX)))
    order = np.argsort(-maps.centre[rows, columns] - np.log(prior))[:MAX_VOTES]
    places = rows[order], columns[order]
    votes_px = np.column_stack(places[::-1]) * STRIDE_PX + (STRIDE_PX - 1) / 2 + maps.offset_px[places]
    log_odds, radii_px = maps.centre[places], maps.radius_px[places]
    weights = expit(log_odds) ** 2
    values = np.column_stack([votes_px, radii_px, maps.flat[places]])

    left = np.ones(len(weights), bool)
    found: list[list[float]] = []
    while left.any() and len(found) < MAX_PROPOSALS:
        best = int(left.argmax())
        agreeing = left & (length(votes_px - votes_px[best]) < SAME_PIECE * radii_px[best])
        left &= ~agreeing
        mean = weights[agreeing] @ values[agreeing] / weights[agreeing].sum()
        peak = np.sort(log_odds[agreeing])[-PEAK_CELLS:] - min_log_odds
        found.append([*mean, min_log_odds + peak.sum() / PEAK_CELLS])
    table = np.array(sorted(found, key=lambda row: -row[4])).reshape(-1, 5)
    return Proposals(view.to_board(table[:, :2]), table[:, 2] / view.px_per_radius, table[:, 4], table[:, 3])
