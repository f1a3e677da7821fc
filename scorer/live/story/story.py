"""One account of an end so far, as plain values."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field

from calibration.arrays import Point
from scorer.live.story.costs import Turn, cost_of
from scorer.live.story.sight import Mark, Sight
from scorer.rules.diagram import ShotTrace
from scorer.rules.end import EndScore, Removal, score_end
from scorer.rules.events import Answer
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Options

Presence: TypeAlias = Literal[
    "seen",
    "covered",  # something lies where it was
    "missing",  # it is there, and the reading has missed it
    "lifted",  # by a hand
    "gone",  # out of play and out of sight
    "lost",  # it was played, and has not been seen at rest
]
Out: TypeAlias = Removal | Literal["free_guard_zone", "removed"]


@dataclass(frozen=True)
class Terms:
    """What the stories need to know of the game."""

    pieces: int = 0  # a side
    options: Options = field(default_factory=Options)
    first: Colour | None = None  # who should start
    learnt_pieces: int | None = None  # a side, in an earlier end that had another number
    is_entered: bool = False  # the players have recorded this end themselves
    owed: EndScore | None = None  # an end that they recorded before the camera had seen any of it


@dataclass(frozen=True)
class Piece:
    """One that was played in this end."""

    id: int
    colour: Colour
    at: Point = (0.0, 0.0)
    presence: Presence = "lost"
    mark: int | None = None  # at which it was last seen
    index: int | None = None  # among the pieces of the rest, while it is seen
    out_by: Out | None = None
    is_ruled: bool = False  # a ruling says whether it is in play, whatever its place
    is_vouched: bool = False  # the players gave its colour
    misses: int = 0

    @property
    def is_present(self) -> bool:
        return self.presence in ("seen", "covered")

    @property
    def lies_in_play(self) -> bool:
        return self.is_present and not self.out_by

    def seen_as(self, mark: Mark, sight: Sight) -> "Piece":
        """One that was out stays out, wherever it is knocked. A ruling that it is in lapses as it moves."""
        is_ruled = self.is_ruled if mark.id == self.mark else self.out_by is not None
        out_by = self.out_by if is_ruled else sight.sheet.out_of_play(mark.at)
        if mark.said:
            is_ruled, out_by = True, "removed" if mark.said == "out_of_play" else None
        is_vouched = self.is_vouched or mark.is_vouched
        return Piece(self.id, self.colour, mark.at, "seen", mark.id, mark.index, out_by, is_ruled, is_vouched)


@dataclass(frozen=True)
class Shot:
    team: Colour
    piece: int
    at_s: float | None = None
    is_witnessed: bool = False  # as against a piece that has only turned up
    is_live: bool = False  # and its frames came as they were taken
    trace: Annotated[ShotTrace | None, Field(exclude=True)] = None


@dataclass(frozen=True)
class Call:
    kind: str
    team: Colour
    shot: int | None
    message: str = ""
    piece: int | None = None  # for a scratch, its mark
    answer: Answer | None = None
    ruling: int | None = None  # its id in the game, if the players made it

    @property
    def key(self) -> tuple[str, Colour | None, int | None]:
        return self.kind, self.team, self.shot


@dataclass(frozen=True)
class Guide:
    """Where pieces are to be put back."""

    call: Call
    targets: tuple[Piece, ...]  # as they lay
    pieces: tuple[int, ...]  # those that hands may move or take meanwhile


@dataclass(frozen=True)
class Lie:
    """The pieces at one rest."""

    rest: int = 0
    pieces: tuple[Piece, ...] = ()
    strays: tuple[Piece, ...] = ()  # they lie where they could count, and were not played

    @property
    def key(self) -> frozenset[object]:
        """The same for every reading of one position."""
        pieces = (one for one in self.pieces if one.presence != "gone")
        return frozenset((one.mark, one.colour, one.presence, one.out_by, one.is_ruled) for one in pieces)

    def scores(self, reach: float, others: Sequence[Piece] = ()) -> list[EndScore]:
        """As it lies, and then with all and with each of the others."""
        lying = [one for one in self.pieces if one.lies_in_play]
        choices = ((), others, *([other] for other in others))
        return [score_of([*lying, *choice], reach) for choice in choices]

    @property
    def absent(self) -> list[Piece]:
        """Those that should be lying in play."""
        return [one for one in self.pieces if one.presence in ("missing", "lifted") and not one.out_by]


def score_of(pieces: Iterable[Piece], reach: float) -> EndScore:
    return score_end([(one.colour, math.hypot(*one.at)) for one in pieces], reach)


@dataclass(frozen=True)
class Story:
    cost: float = 0.0
    turns: tuple[tuple[float, str, float], ...] = ()  # each with its time
    pieces: tuple[Piece, ...] = ()
    shots: tuple[Shot, ...] = ()
    calls: tuple[Call, ...] = ()
    guide: Guide | None = None
    last_moved: tuple[Piece, ...] = ()  # as they lay before, in case a foul is called
    lie: Lie = Lie()  # as play left the pieces
    handled_s: float | None = None  # since when hands have changed that
    was_away: bool = False  # the camera, for some of this end
    was_lying: bool = False  # its first pieces were there at the camera's first look
    doubt: str | None = None  # the reason why its score cannot be trusted
    finished: "Story | None" = None  # the end before, until that is recorded
    is_entered: bool = False  # once finished: it is an end that the players have recorded

    def paying(self, at_s: float, *turns: Turn) -> Self:
        noted = tuple((at_s, name, times) for name, times in turns if times)
        return replace(self, cost=self.cost + cost_of(*turns), turns=self.turns + noted) if noted else self

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Stories with one key have the same future, and are kept as one."""
        calls = frozenset((call.key, call.answer == "dismissed") for call in self.calls)
        record = tuple(shot.team for shot in self.shots), calls, self.lie.key, self.doubt, self.is_entered
        return *record, Lie(0, self.pieces).key, self.finished and self.finished.key

    def piece(self, piece_id: int | None) -> Piece | None:
        return next((piece for piece in self.pieces if piece.id == piece_id), None)

    def with_pieces(self, *changed: Piece) -> Self:
        """With these in place of those of the same ids, or added."""
        return replace(self, pieces=tuple({piece.id: piece for piece in (*self.pieces, *changed)}.values()))

    def without(self, piece: Piece) -> Self:
        """As if it had never been played."""
        shots = tuple(shot for shot in self.shots if shot.piece != piece.id)
        return replace(self, pieces=tuple(one for one in self.pieces if one.id != piece.id), shots=shots)

    def with_shot(self, team: Colour, piece: Piece | None = None, at_s: float | None = None) -> Self:
        """The piece takes its mark's id, if it has one that no other piece has taken."""
        piece, spare_id = piece or Piece(0, team), min((0, *(one.id for one in self.pieces))) - 1
        piece = replace(piece, id=piece.mark if piece.mark and not self.piece(piece.mark) else spare_id)
        return replace(self, shots=(*self.shots, Shot(team, piece.id, at_s)), pieces=(*self.pieces, piece))

    def as_it_lies(self, sight: Sight) -> Lie:
        played = {piece.mark for piece in self.pieces}
        strays = (Piece(mark.id, mark.colour, mark.at) for mark in sight.in_open if mark.id not in played)
        return Lie(sight.rest, self.pieces, tuple(strays))

    def accepted(self, sight: Sight) -> Self:
        """The pieces lie as play, or the players' word, has left them."""
        return replace(self, lie=self.as_it_lies(sight), handled_s=None)

    def shots_by(self, team: Colour) -> int:
        return sum(shot.team == team for shot in self.shots)

    def shots_left(self, terms: Terms) -> int:
        is_as_before = terms.learnt_pieces and len(self.shots) == 2 * terms.learnt_pieces
        return 0 if is_as_before else 2 * terms.pieces - len(self.shots)

    def due(self, teams: Sequence[Colour]) -> Colour | None:
        """Teams alternate, so after a shot out of turn the team that is behind plays."""
        if not self.shots:
            return None
        first = self.shots[0].team
        second = next((team for team in teams if team != first), first)
        return second if self.shots_by(first) > self.shots_by(second) else first

    def since_last_shot_s(self, at_s: float) -> float:
        """The frames' clock may have started afresh since, so only the size of the difference tells."""
        last_s = self.shots[-1].at_s if self.shots else None
        return math.inf if last_s is None else abs(at_s - last_s)
