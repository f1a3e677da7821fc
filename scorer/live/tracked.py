"""Pieces with identities, and what the players have said about them. Lengths are in house radii."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from calibration.arrays import Point
from scorer.calling.standing import lie_at
from scorer.position import Piece, Position
from scorer.rules.end import Removal, removal
from scorer.rules.ruleset import Colour, RuleSet

# "spare": waiting in a corner, left over from before this end, or set down by hand.
# "ignored": the players say that it is no piece.
Role: TypeAlias = Literal["played", "spare", "ignored"]
Out: TypeAlias = Removal | Literal["free_guard_zone", "removed"]

TAP_SD = 0.01  # house radii: a finger on a tablet


@dataclass(frozen=True)
class Tracked:
    id: int
    seen: Piece  # as the camera has it
    role: Role
    out_by: Out | None = None
    call: int | None = None  # the ruling that concerns it, which explains its being picked up
    hidden: bool = False
    in_play: bool | None = None  # whatever its place says
    # The players' word. All but the colour lapse when the piece moves.
    colour_given: Colour | None = None
    place_given: Point | None = None
    in_house: bool | None = None
    closer_than: frozenset[int] = frozenset()
    added: bool = False  # the camera does not see it

    @property
    def colour(self) -> Colour:
        return self.colour_given or self.seen.colour

    @property
    def at(self) -> Point:
        return self.place_given or self.seen.at

    @property
    def live(self) -> bool:
        return self.role == "played" and self.out_by is None

    @property
    def by_player(self) -> bool:
        ruled = self.in_house is not None or self.closer_than or self.in_play
        return bool(ruled or self.colour_given or self.place_given or self.added)

    @property
    def piece(self) -> Piece:
        flags = [flag for flag in self.seen.flags if not (self.colour_given and flag == "colour_unclear")]
        flags += ["by_player"] * self.by_player
        piece = replace(self.seen, colour=self.colour, flags=(*flags, "played"))
        return replace(piece, at=self.place_given, sd=TAP_SD) if self.place_given else piece

    def moved_to(self, seen: Piece) -> "Tracked":
        """A piece that was out stays out, wherever it is knocked."""
        if "colour_unclear" in seen.flags:
            unclear = "colour_unclear" in self.seen.flags
            flags = tuple(flag for flag in seen.flags if unclear or flag != "colour_unclear")
            seen = replace(seen, colour=self.seen.colour, flags=flags)
        in_play = False if self.out_by else None
        return Tracked(self.id, seen, self.role, self.out_by, self.call, False, in_play, self.colour_given)

    def as_spare(self) -> "Tracked":
        role: Role = "ignored" if self.role == "ignored" else "spare"
        return Tracked(self.id, self.seen, role, hidden=self.hidden, colour_given=self.colour_given)


def out_of_play(at: Point, position: Position, rules: RuleSet) -> Removal | None:
    """Why a piece that was played is out of play at this place. A corner area is no reason."""
    lie = replace(lie_at(at, position.board.layout), depth_in_corner=-math.inf)
    return removal(lie, position.shape.radius, rules)


def corner_depth(at: Point, position: Position) -> float:
    return lie_at(at, position.board.layout).depth_in_corner


def position_of(pieces: Sequence[Tracked], seen: Position) -> Position:
    """The position to judge. The frames before it have shown all that lies in it, or out of the picture."""
    index_of = {piece.id: index for index, piece in enumerate(pieces)}

    def closer() -> Iterator[tuple[int, int]]:
        for index, piece in enumerate(pieces):
            yield from ((index, index_of[other]) for other in piece.closer_than if other in index_of)

    return replace(
        seen,
        pieces=tuple(piece.piece for piece in pieces),
        obstructions=(),
        ruled_closer=tuple(closer()),
        ruled_in_house=tuple((i, p.in_house) for i, p in enumerate(pieces) if p.in_house is not None),
        ruled_in_play=tuple((i, p.in_play) for i, p in enumerate(pieces) if p.in_play is not None),
        may_lie_out_of_view=False,
    )
