"""The answer to "who scores?". All lengths are in house radii."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from scorer.pieces.pooling.pool import Pool
from scorer.position import Piece, Position
from scorer.rules.end import EndScore, Removal

Status = Literal["scored", "too_close", "needs_review", "no_house", "error"]

MAX_CONFIDENCE = 0.9999  # about as much as the draws and the tests can show
MIN_ALTERNATIVE = 0.001
UNNAMED = "unnamed"  # a team of which no piece shows, where nobody has given the colours


@dataclass(frozen=True)
class ScoredPiece:
    index: int  # in `Position.pieces`
    piece: Piece
    uncertainty: float  # half-width of a 95% interval of its distance
    removal: Removal | None  # why it is out of play
    counts: bool
    flags: tuple[str, ...] = ()  # the piece's own, and doubts about lines

    @property
    def in_play(self) -> bool:
        return self.removal is None


@dataclass(frozen=True)
class Margin:
    """The comparison that comes nearest to changing the score."""

    against: Literal["piece", "house"] | Removal
    first: int  # index in `Position.pieces`; of a pair, the closer one
    second: int | None  # the other of a pair
    gap: float  # positive: `first` is closer, touches the house, or is in play
    uncertainty: float  # half-width of a 95% interval of the gap


@dataclass(frozen=True)
class Doubt:
    """A reason for which a person should look before the score is believed."""

    reason: str
    message: str
    piece: int | None = None  # what it is about, as an index in `Position`
    obstruction: int | None = None
    probability: float = 0.0  # that it changes the score
    spoils: bool = False  # the whole reading, so that no other doubt is worth settling first


@dataclass(frozen=True, eq=False)
class Decision:
    status: Status
    reason: str | None
    message: str
    score: EndScore | None = None
    closest: str | None = None
    pieces: tuple[ScoredPiece, ...] = ()  # nearest first
    margin: Margin | None = None
    position: Position | None = None  # None for `no_house` and `error`
    probabilities: Mapping[EndScore, float] = field(default_factory=dict)  # short of 1 by what cannot be told
    doubts: tuple[Doubt, ...] = ()  # that stop the call; the one to ask about comes first
    pool: Pool | None = None  # of several views, as they were before any correction

    @property
    def confidence(self) -> float | None:
        return min(self.probabilities.get(self.score, 0), MAX_CONFIDENCE) if self.score else None

    @property
    def alternatives(self) -> list[tuple[EndScore, float]]:
        """The other scores that are worth naming, the likeliest first."""
        others = (
            one for one in self.probabilities.items() if one[0] != self.score and one[0].team != UNNAMED
        )
        return sorted((one for one in others if one[1] >= MIN_ALTERNATIVE), key=lambda one: -one[1])
