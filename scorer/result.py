"""The answer for one picture, as programs get it. These fields are public: add, but never rename."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from scorer.rules.end import EndScore

THRESHOLD = 0.998  # the probability from which a score is called


@dataclass(frozen=True, kw_only=True)
class MeasuredPiece:
    """One coin or stone. The `_mm` fields are None unless the house's size is known."""

    colour: str
    px: tuple[float, float]  # the middle of its footprint, in the picture as a viewer shows it
    distance: float  # from the button to its centre, in house radii
    uncertainty: float  # half-width of a 95% interval of `distance`
    distance_mm: float | None
    uncertainty_mm: float | None
    in_play: bool
    out_of_play: str | None  # the rule that removes it, such as "back_line"
    counts: bool
    flags: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Margin:
    """The comparison that comes nearest to changing the score."""

    against: str  # "piece", "house", or a line such as "back_line"
    pieces: tuple[int, ...]  # indexes into `Result.pieces`; of a pair, the closer one first
    gap: float  # in house radii
    uncertainty: float  # half-width of a 95% interval of `gap`
    gap_mm: float | None
    uncertainty_mm: float | None
    gap_widths: float  # the same gap, in a piece's widths


@dataclass(frozen=True)
class Alternative:
    """Another score that the end may have."""

    team: str | None
    points: int
    probability: float


@dataclass(frozen=True, kw_only=True)
class Result:
    """What one picture says."""

    image: str | None
    status: Literal["scored", "too_close", "needs_review", "no_house", "error"]
    reason: str | None
    message: str
    game: str | None = None  # as given, or as the picture shows it; None where it shows no house
    score: EndScore | None = None
    confidence: float | None = None  # the probability that `score` is true
    alternatives: tuple[Alternative, ...] = ()  # likeliest first
    closest: str | None = None
    button_px: tuple[float, float] | None = None
    pieces: tuple[MeasuredPiece, ...] = ()  # nearest first
    margin: Margin | None = None
    flags: tuple[str, ...] = ()  # doubts about the board, such as "not_flat"
    views: int = 0  # the pictures or frames that were used

    def to_json(self) -> dict[str, Any]:
        """The same as plain dicts and lists, equal to a parsed line of `shotrock score --json`."""
        return asdict(self, dict_factory=_with_lists)


def _with_lists(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields}
