"""All that is known of the end in play, as plain values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, InstanceOf

from calibration.arrays import Point
from scorer.live.observation import Track
from scorer.position import Piece, Position
from scorer.rules.diagram import ShotTrace
from scorer.rules.end import EndScore, Removal
from scorer.rules.events import Answer
from scorer.rules.game import Game, Ruling
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Options
from scorer.scoring.corrections import Correction
from scorer.scoring.decision import Decision, Doubt

CERTAIN_VOTES = 1000  # for a colour: the camera never outvotes the players

Phase: TypeAlias = Literal[
    "practice",  # no game is on, so whatever lies in play is called and nothing is recorded
    "draw",  # the opening draw: one stone each
    "waiting",  # for the first shot; what lies on the board is left over
    "playing",
    "complete",  # every piece has been played; the end is recorded when they are cleared
    "entered",  # the players have recorded the end themselves, and its pieces still lie there
]
# "spare": waiting, left over, or set down by hand. "ignored": the players say that it is no piece.
Role: TypeAlias = Literal["played", "spare", "ignored"]
Presence: TypeAlias = Literal[
    "seen",
    "covered",  # something lies where it was
    "missing",  # its place is bare, and nothing explains that
    "lifted",  # a hand was there
    "gone",  # it was seen to leave
]
Out: TypeAlias = Removal | Literal["free_guard_zone", "removed"]


@dataclass(frozen=True)
class GameInfo:
    """What the state machine needs to know of the game. It holds no names."""

    id: str | None = None
    end: int | None = None  # None: practice, or the game is over
    replays: int = 0
    in_draw: bool = False
    pieces: int = 0  # a side
    options: Options = field(default_factory=Options)
    first: Colour | None = None
    shots: tuple[Colour, ...] = ()
    rulings: tuple[Ruling, ...] = ()

    @classmethod
    def of(cls, game: Game | None) -> Self:
        if game is None:
            return cls()
        terms, play = game.terms, game.play
        in_draw = game.in_opening_draw and not game.draw_winner
        shots = tuple(shot.team for shot in play.shots)
        return cls(
            game.id,
            game.next_end,
            play.replays,
            in_draw,
            terms.pieces,
            terms.options,
            play.first,
            shots,
            play.calls,
        )

    @property
    def stage(self) -> tuple[str | None, int | None, int, bool]:
        """Whenever this changes, the pieces on the board stop counting."""
        return self.id, self.end, self.replays, self.in_draw


@dataclass(frozen=True)
class TrackedPiece:
    id: int
    piece: Annotated[Piece, AfterValidator(Piece.migrated)]  # as it was last seen
    role: Role = "spare"
    presence: Presence = "seen"
    out_by: Out | None = None
    is_ruled: bool = False  # a ruling says whether it is in play, whatever its place
    is_displaced: bool = False  # since the last shot, by something other than play or a call
    is_added: bool = False  # by the players; the camera has not seen it
    sightings: int = 1
    misses: int = 0  # rests in a row at which its place was bare
    colour_votes: int = 1  # sightings for its colour, less those against

    @property
    def colour(self) -> Colour:
        return self.piece.colour

    @property
    def at(self) -> Point:
        return self.piece.at

    @property
    def is_present(self) -> bool:
        return self.presence in ("seen", "covered")

    @property
    def in_play(self) -> bool:
        return self.role == "played" and self.out_by is None

    @property
    def lies_in_play(self) -> bool:
        return self.in_play and self.is_present


@dataclass(frozen=True)
class TrackedShot:
    team: Colour
    at_s: float | None = None
    piece: int | None = None  # None where the shot is inferred, or is the players' word
    is_witnessed: bool = True  # False where a piece has only turned up
    trace: Annotated[ShotTrace | None, Field(exclude=True)] = None


@dataclass(frozen=True)
class TrackedCall:
    """The camera's call, or the players' removal of a stone."""

    id: int
    kind: str
    team: Colour
    shot: int | None
    message: str
    piece: int | None
    answer: Answer | None = None

    def is_recorded_as(self, ruling: Ruling) -> bool:
        return (self.kind, self.team, self.shot) == (ruling.kind, ruling.team, ruling.shot)


@dataclass(frozen=True)
class Guide:
    """Where pieces are to be put back."""

    call: TrackedCall
    targets: tuple[TrackedPiece, ...]  # as they lay
    pieces: frozenset[int]  # those that hands may move or take meanwhile


@dataclass(frozen=True)
class ScoredPosition:
    """What the position at one rest is worth."""

    rest: int
    score: EndScore | None
    doubt: Doubt | None
    ids: tuple[int, ...] = ()  # of the pieces in the decision's position
    decision: Annotated[InstanceOf[Decision] | None, Field(exclude=True)] = None


@dataclass(frozen=True)
class Boundary:
    """A moment at which the board was empty, and so at which a new end may have begun unnoticed."""

    shots: int
    first_id: int  # of what came after it
    scored: ScoredPosition | None
    is_likely: bool  # as against the board's having been emptied by play


@dataclass(frozen=True)
class EndState:
    game: GameInfo = GameInfo()  # with the end that is being followed
    next_game: GameInfo | None = None  # once the players have recorded that end themselves
    expected_first: Colour | None = None  # before any shot was seen
    pieces: tuple[TrackedPiece, ...] = ()
    shots: tuple[TrackedShot, ...] = ()
    calls: tuple[TrackedCall, ...] = ()
    corrections: tuple[Correction, ...] = ()  # that still hold; they name pieces by id
    guide: Guide | None = None
    last_moved: tuple[TrackedPiece, ...] = ()  # as they lay before, in case a foul is called
    launch: Track | None = None  # of a shot whose piece has not been found
    boundary: Boundary | None = None
    scored: ScoredPosition | None = None  # on the position as play left it
    latest: ScoredPosition | None = None  # and as it is now
    changed_s: float | None = None  # since when hands have left the two different
    rests: int = 0
    at_s: float = 0.0
    next_id: int = 1
    position: Annotated[InstanceOf[Position] | None, Field(exclude=True)] = None  # at the last rest

    @property
    def phase(self) -> Phase:
        if self.game.end is None:
            return "practice"
        if self.game.in_draw:
            return "draw"
        if self.next_game:
            return "entered"
        return "waiting" if not self.shots else "complete" if self.shots_left <= 0 else "playing"

    @property
    def shots_left(self) -> int:
        return 2 * self.game.pieces - len(self.shots)

    @property
    def played(self) -> list[TrackedPiece]:
        return [piece for piece in self.pieces if piece.role == "played"]

    @property
    def excused(self) -> frozenset[int]:
        """The pieces that hands may move or take, to put them back."""
        return self.guide.pieces if self.guide else frozenset()

    def shots_by(self, team: Colour) -> int:
        return sum(shot.team == team for shot in self.shots)

    def due(self, teams: tuple[Colour, ...]) -> Colour | None:
        """Teams alternate, so after a shot out of turn the team that is behind plays."""
        first = self.shots[0].team if self.shots else self.game.first
        if first is None or self.shots_left <= 0:
            return None
        second = next((team for team in teams if team != first), None)
        return second if second and self.shots_by(first) > self.shots_by(second) else first

    def piece(self, piece_id: int | None) -> TrackedPiece | None:
        return next((piece for piece in self.pieces if piece.id == piece_id), None)

    def with_pieces(self, *changed: TrackedPiece) -> Self:
        """With these in place of those of the same ids, or added."""
        pieces = {piece.id: piece for piece in (*self.pieces, *changed)}
        return replace(
            self, pieces=tuple(pieces.values()), next_id=max(self.next_id, max(pieces, default=0) + 1)
        )

    def now(self, olds: Iterable[TrackedPiece]) -> list[TrackedPiece]:
        """Those of these pieces that were in play, as they are now."""
        ids = {old.id for old in olds if old.in_play}
        return [piece for piece in self.pieces if piece.id in ids]

    def undisplaced(self) -> Self:
        return self.with_pieces(*(replace(piece, is_displaced=False) for piece in self.pieces))

    def since_last_shot_s(self) -> float:
        """The frames' clock may have started afresh since, so only the size of the difference tells."""
        at_s = self.shots[-1].at_s if self.shots else None
        return math.inf if at_s is None else abs(self.at_s - at_s)

    def without(self, *wrong: TrackedPiece) -> Self:
        """As if these pieces and their shots had never been seen."""
        ids = {piece.id for piece in wrong}
        pieces = tuple(piece for piece in self.pieces if piece.id not in ids)
        return replace(self, pieces=pieces, shots=tuple(shot for shot in self.shots if shot.piece not in ids))
