"""What a mounting can measure, judged by the pieces that lie on the board."""

import statistics
from dataclasses import dataclass
from itertools import combinations

from scorer.config import TableConfig
from scorer.position import Position
from scorer.scoring.uncertainty import CERTAIN_SDS, INTERVAL_SDS, distance_sd, gap_sd

NEAR_RADII = 1.3  # pieces farther out seldom decide an end, and are measured less well


@dataclass(frozen=True)
class Accuracy:
    """In house radii."""

    uncertainty: float  # half-width of a 95% interval of one piece's distance
    callable_gap: float  # the least gap between two pieces that is called

    def sentence(self, config: TableConfig) -> str:
        def length(radii: float) -> str:
            if config.mm_per_radius is None:
                return f"{radii * 50:.2g}% of the house's width"
            return f"{radii * config.mm_per_radius:.2g} mm"

        return (
            f"Distances are good to {length(self.uncertainty)}, "
            f"and a gap of {length(self.callable_gap)} is enough to call."
        )


def accuracy_of(position: Position) -> Accuracy | None:
    """None without two clear pieces in or near the house."""
    pieces = [piece for piece in position.pieces if piece.distance < NEAR_RADII and not piece.flags]
    if len(pieces) < 2:
        return None
    return Accuracy(
        INTERVAL_SDS * statistics.median(distance_sd(piece, position) for piece in pieces),
        CERTAIN_SDS * statistics.median(gap_sd(a, b, position) for a, b in combinations(pieces, 2)),
    )
