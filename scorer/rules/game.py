"""A game as it stands. Totals, hammer, turn and result are derived each time, and never stored."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scorer.rules.diagram import BoardDiagram, Evidence, ShotTrace
from scorer.rules.events import REMOVED, Answer, EndState, Event, Source
from scorer.rules.ruleset import Colour
from scorer.rules.terms import GameConfig

Result = Literal["won", "conceded", "drawn"]


@dataclass(frozen=True)
class Shot:
    team: Colour
    at_s: float | None = None
    trace: ShotTrace | None = None


@dataclass(frozen=True)
class Ruling:
    """A call, with the players' answer to it."""

    id: int  # the revision that made it
    end: int
    kind: str
    team: Colour | None
    shot: int | None
    message: str
    by: Source
    answer: Answer | None = None


@dataclass(frozen=True)
class Play:
    """What has happened within one end."""

    first: Colour | None = None
    first_by: Source | None = None  # None where `first` follows from the rules, or from the first shot
    shots: tuple[Shot, ...] = ()
    calls: tuple[Ruling, ...] = ()
    replays: int = 0

    @property
    def board(self) -> BoardDiagram | None:
        return next((shot.trace.board for shot in self.shots if shot.trace and shot.trace.board), None)

    def played(self, team: Colour) -> int:
        return sum(shot.team == team for shot in self.shots)

    def due(self, terms: GameConfig) -> Colour | None:
        """Teams alternate, so after a shot out of turn the team that is behind plays."""
        first = self.first or (self.shots[0].team if self.shots else None)
        if first is None:
            return None
        return terms.other(first) if self.played(first) > self.played(terms.other(first)) else first


@dataclass(frozen=True)
class End:
    number: int
    team: Colour | None
    points: int
    state: EndState
    by: Source
    play: Play
    reason: str | None = None
    message: str = ""
    picture: str | None = None
    evidence: Evidence | None = None
    alternatives: tuple[tuple[Colour | None, int], ...] = ()  # while it is provisional
    by_hand: bool = True  # whether its first score was entered without a measured position

    @property
    def first(self) -> Colour | None:
        return self.play.first

    @property
    def is_overruled(self) -> bool:
        """Whether its score is another than its picture gave."""
        read = self.evidence
        return read is not None and (read.team, read.points) != (self.team, self.points)


@dataclass(frozen=True)
class Game:
    id: str
    revision: int  # how many events it has
    terms: GameConfig
    ends: tuple[End, ...] = ()
    play: Play = Play()  # the end in play
    # Extra ends that a correction made needless. They return if the game is level again.
    set_aside: tuple[End, ...] = ()
    draw_winner: Colour | None = None
    conceded_by: Colour | None = None
    last_step: Event | None = None  # what Undo would take back
    started_at: str = ""  # ISO 8601, in UTC
    last_step_revision: int | None = None
    voided: bool = False

    @property
    def totals(self) -> dict[Colour, int]:
        return dict(zip(self.terms.colours, self._sums, strict=True))

    @cached_property
    def _sums(self) -> tuple[int, ...]:
        return tuple(sum(end.points for end in self.ends if end.team == team) for team in self.terms.colours)

    @cached_property
    def leader(self) -> Colour | None:
        (one, one_total), (other, other_total) = self.totals.items()
        return None if one_total == other_total else one if one_total > other_total else other

    @property
    def played_out(self) -> bool:
        """All the ends have been played, extra ends included."""
        return self.terms.is_played_out(len(self.ends), is_level=self.leader is None)

    @property
    def next_end(self) -> int | None:
        """The number of the end in play, or None when play is over."""
        return None if self.played_out or self.conceded_by else len(self.ends) + 1

    @property
    def first(self) -> Colour | None:
        return self.play.first

    @property
    def hammer(self) -> Colour | None:
        return self.first and self.terms.other(self.first)

    @property
    def in_opening_draw(self) -> bool:
        """The draw is still to be played, or its winner has yet to choose."""
        return self.terms.options.opening_draw and self.first is None and self.next_end == 1

    @property
    def pieces_left(self) -> dict[Colour, int]:
        return {team: max(0, self.terms.pieces - self.play.played(team)) for team in self.terms.colours}

    @property
    def turn(self) -> Colour | None:
        """Who plays next; None when every piece has been played."""
        return self.play.due(self.terms) if self.next_end and any(self.pieces_left.values()) else None

    @property
    def player(self) -> str | None:
        """Whose throw it is, if that team's players are known."""
        if self.turn is None or self.next_end is None:
            return None
        return self.terms.player(self.turn, self.next_end, self.play.played(self.turn))

    @cached_property
    def plays(self) -> tuple[Play, ...]:
        """Of every end that counts, and then of the end in play."""
        recorded = tuple(end.play for end in self.ends)
        return (*recorded, self.play) if self.next_end else recorded

    def throwers(self, end: int) -> list[str | None]:
        """The player of each shot of an end."""
        played: Counter[Colour] = Counter()
        players = []
        for shot in self.plays[end - 1].shots:
            players.append(self.terms.player(shot.team, end, played[shot.team]))
            played[shot.team] += 1
        return players

    @property
    def unsettled(self) -> tuple[End, ...]:
        return tuple(end for end in self.ends if end.state == "provisional")

    @property
    def calls(self) -> tuple[Ruling, ...]:
        """Every call of the game, in order of time."""
        return tuple(call for play in (*(end.play for end in self.ends), self.play) for call in play.calls)

    @cached_property
    def result(self) -> Result | None:
        if self.played_out and not self.unsettled:
            return "won" if self.leader else "drawn"
        return "conceded" if self.conceded_by else None

    @property
    def finished(self) -> bool:
        return self.result is not None

    @property
    def winner(self) -> Colour | None:
        if self.result == "conceded" and self.conceded_by:
            return self.terms.other(self.conceded_by)
        return self.leader if self.result == "won" else None

    @property
    def out_of_reach(self) -> Colour | None:
        """The team that could not draw level even if all its remaining pieces counted."""
        if self.next_end is None or self.leader is None or self.unsettled:
            return None
        behind = self.terms.other(self.leader)
        removed = sum(call.kind == REMOVED and call.team == behind for call in self.play.calls)
        best = (self.terms.ends - len(self.ends)) * self.terms.pieces - min(removed, self.terms.pieces)
        return behind if self.totals[behind] + best < self.totals[self.leader] else None
