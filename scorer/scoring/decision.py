"""The answer to "who scores?". All lengths are in house radii."""

from dataclasses import dataclass
from typing import Literal

from scorer.position import Piece, Position
from scorer.rules.end import EndScore, Removal

Status = Literal["scored", "too_close", "needs_review", "no_house", "error"]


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
