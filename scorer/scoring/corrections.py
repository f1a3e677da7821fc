"""The players' corrections to a position. Each gives a new one, to be judged again.

Pieces are named by their index in `Position.pieces`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from calibration.arrays import Point
from calibration.numerics import length
from scorer.pieces.silhouette import project_to_plane
from scorer.position import Piece, Position
from scorer.rules.allowed import Invalid, NotFound
from scorer.rules.ruleset import Colour

BY_PLAYER = "by_player"
TAP_SD = 0.35  # piece radii: a finger's own error
PIECE_SIZED = 1.5  # piece radii: a patch within this of a piece's centre is that piece's side and blur

Action = Literal[
    "add", "remove", "recolour", "move", "closer", "in_play", "out_of_play", "in_house", "out_of_house"
]


@dataclass(frozen=True)
class Correction:
    """A correction as a plain value, which can be stored and applied to a later reading."""

    action: Action
    piece: int | None = None
    colour: Colour | None = None
    at: Point | None = None  # in house radii
    than: int | None = None  # the piece that `piece` is closer than

    @property
    def pieces(self) -> set[int]:
        named = {"add": (), "closer": (self.piece, self.than)}.get(self.action, (self.piece,))
        return {piece for piece in named if piece is not None}

    def renumbered(self, numbers: Mapping[int, int]) -> Self:
        piece, than = (None if old is None else numbers.get(old) for old in (self.piece, self.than))
        return replace(self, piece=piece, than=than)

    def check(self, teams: Sequence[Colour]) -> None:
        """Raise `Invalid` unless it has all that its action needs."""
        if self.action in ("add", "recolour") and self.colour not in teams:
            raise Invalid(f"The colour must be {' or '.join(teams)}." if teams else "Start a game first.")
        if self.action in ("add", "move") and self.at is None:
            raise Invalid("Say where on the board the piece lies.")
        if self.action == "closer" and len(self.pieces) < 2:
            raise Invalid("Name two different pieces.")
        if self.action != "add" and self.piece is None:
            raise Invalid("Say which piece you mean.")


def apply(position: Position, correction: Correction) -> Position:
    """Raises `Refused`."""
    match correction:
        case Correction("add"):
            return add(position, tapped(position, correction))
        case Correction("move", int(index)):
            return move(position, index, tapped(position, correction))
        case Correction("remove", int(index)):
            return remove(position, index)
        case Correction("recolour", int(index), colour) if colour:
            return recolour(position, index, colour)
        case Correction("closer", int(index), than=int(than)):
            return rule_closer(position, index, than)
        case Correction("in_house" | "out_of_house" as action, int(index)):
            return rule_in_house(position, index, action == "in_house")
        case Correction("in_play" | "out_of_play" as action, int(index)):
            return rule_in_play(position, index, action == "in_play")
    raise Invalid("Say which piece you mean.")


def tapped(position: Position, correction: Correction) -> Piece:
    """The piece that an "add" or a "move" puts down, known only as well as a finger can point."""
    is_move = correction.action == "move" and correction.piece is not None
    colour = piece_at(position, correction.piece or 0).colour if is_move else correction.colour
    if colour is None or correction.at is None:
        raise Invalid("Say which colour lies where.")
    return Piece(colour, correction.at, TAP_SD * position.shape.radius)


def explaining(position: Position, at: Point, radius: float) -> Position:
    """Without the patches that are no more than a piece at this place."""
    middle = project_to_plane(position.board.camera, np.array(at), position.shape.height / 2)
    others = [
        patch
        for patch in position.obstructions
        if not patch.outline or length(np.array(patch.outline) - middle).max() > PIECE_SIZED * radius
    ]
    return replace(position, obstructions=tuple(others))


def add(position: Position, piece: Piece) -> Position:
    position = explaining(position, piece.at, position.radius_of(piece))
    return _with_team(replace(position, pieces=(*position.pieces, _vouched(piece))), piece.colour)


def remove(position: Position, index: int) -> Position:
    position = _without_rulings(position, index)

    def shifted(other: int) -> int:
        return other - (other > index)

    return replace(
        position,
        pieces=position.pieces[:index] + position.pieces[index + 1 :],
        ruled_closer=tuple((shifted(closer), shifted(farther)) for closer, farther in position.ruled_closer),
        ruled_in_house=tuple((shifted(other), word) for other, word in position.ruled_in_house),
        ruled_in_play=tuple((shifted(other), word) for other, word in position.ruled_in_play),
    )


def move(position: Position, index: int, placed: Piece) -> Position:
    """What was ruled about the piece's old place no longer holds."""
    return _replaced(_without_rulings(position, index), index, placed)


def recolour(position: Position, index: int, colour: Colour) -> Position:
    """Giving the colour that it has confirms it, and its team's name."""
    piece = piece_at(position, index)
    misnamed = tuple(one for one in position.misnamed if one[0] != colour)
    return _with_team(
        _replaced(replace(position, misnamed=misnamed), index, replace(piece, colour=colour)), colour
    )


def rule_closer(position: Position, closer: int, farther: int) -> Position:
    """The newest word wins: earlier ones that would close a circle with it are dropped."""
    if piece_at(position, closer) is piece_at(position, farther):
        raise Invalid("Choose two different pieces.")
    beyond = {farther}
    for _ in position.ruled_closer:
        beyond |= {far for near, far in position.ruled_closer if near in beyond and far != closer}
    kept = [(near, far) for near, far in position.ruled_closer if not (far == closer and near in beyond)]
    return replace(position, ruled_closer=tuple(dict.fromkeys([*kept, (closer, farther)])))


def rule_in_house(position: Position, index: int, touches: bool) -> Position:
    piece_at(position, index)
    return replace(position, ruled_in_house=tuple({**dict(position.ruled_in_house), index: touches}.items()))


def rule_in_play(position: Position, index: int, in_play: bool) -> Position:
    piece_at(position, index)
    return replace(position, ruled_in_play=tuple({**dict(position.ruled_in_play), index: in_play}.items()))


def rule_complete(position: Position) -> Position:
    """The marked pieces are right, and none is hidden or out of the picture."""
    pieces = tuple(_vouched(piece) if piece.doubts else _certain(piece) for piece in position.pieces)
    return replace(position, pieces=pieces, obstructions=(), may_lie_out_of_view=False, misnamed=())


def piece_at(position: Position, index: int) -> Piece:
    if not 0 <= index < len(position.pieces):
        raise NotFound("There is no such piece.")
    return position.pieces[index]


def _certain(piece: Piece) -> Piece:
    return replace(piece, probability=1.0, colour_probability=1.0)


def _vouched(piece: Piece) -> Piece:
    return replace(_certain(piece), flags=tuple(dict.fromkeys([*piece.flags, BY_PLAYER])))


def _replaced(position: Position, index: int, piece: Piece) -> Position:
    return replace(
        position, pieces=(*position.pieces[:index], _vouched(piece), *position.pieces[index + 1 :])
    )


def _with_team(position: Position, colour: Colour) -> Position:
    if colour in position.teams:
        return position
    # A team that was only guessed from the picture gives way once none of its pieces is left.
    others = [team for team in position.teams if any(piece.colour == team for piece in position.pieces)]
    if len(others) > 1:
        raise Invalid(f"The teams are {' and '.join(position.teams)}, not {colour}.")
    return replace(position, teams=(*others, colour))


def _without_rulings(position: Position, index: int) -> Position:
    piece_at(position, index)
    return replace(
        position,
        ruled_closer=tuple(pair for pair in position.ruled_closer if index not in pair),
        ruled_in_house=tuple(ruling for ruling in position.ruled_in_house if ruling[0] != index),
        ruled_in_play=tuple(ruling for ruling in position.ruled_in_play if ruling[0] != index),
    )
