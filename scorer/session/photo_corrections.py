"""What players say about a photo.

A correction names a piece or a patch by its pixel, so that it still holds when the photo is read again
with other settings, and when it was made before the answer to the last one came.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from calibration.arrays import Point
from calibration.numerics import length
from calibration.taught import IgnoredSpot, TeamSample
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces import colours
from scorer.pieces.teaching import spot_at, team_sample
from scorer.position import Obstruction, Piece, Position
from scorer.rules.allowed import Invalid, NotFound
from scorer.rules.ruleset import Colour
from scorer.scoring import corrections
from scorer.session.history import deed
from scorer.session.tapping import tapped_piece

# In piece radii.
SAME_PATCH = 0.5  # between the middles of two readings of one patch
MAX_FITTED_SD = 0.25  # a tapped piece that is less sure than this has no outline in the picture


@dataclass(frozen=True)
class Mark:
    """A piece of this colour is here. It is added, recoloured or confirmed."""

    colour: Colour
    px: Point
    edit: Literal["mark"] = "mark"


@dataclass(frozen=True)
class Move:
    px: Point
    to_px: Point
    edit: Literal["move"] = "move"


@dataclass(frozen=True)
class Remove:
    """This neither is nor hides a piece. To ignore it is to say so for every picture of the board."""

    px: Point
    is_patch: bool = False
    edit: Literal["remove", "ignore"] = "remove"


@dataclass(frozen=True)
class Closer:
    px: Point
    than_px: Point
    edit: Literal["closer"] = "closer"


@dataclass(frozen=True)
class RulePiece:
    px: Point
    holds: bool
    edit: Literal["in_house", "in_play"]


@dataclass(frozen=True)
class Complete:
    """The marked pieces are right, and there are no others."""

    edit: Literal["complete"] = "complete"


@dataclass(frozen=True)
class Teach:
    """One piece of each side, by whose look the teams are known from now on."""

    pieces: tuple[Mark, Mark]
    edit: Literal["teach"] = "teach"


@dataclass(frozen=True)
class ChosenHouse:
    """Without `ring_px`, it chooses among the houses that were found."""

    centre_px: Point
    ring_px: Point | None = None
    edit: Literal["house"] = "house"


Correction = Mark | Move | Remove | Closer | RulePiece | Complete | Teach | ChosenHouse


def piece_px(position: Position, piece: Piece) -> Point:
    u, v = position.board.camera.to_image(piece.at, position.shape.rim_height).tolist()
    return u, v


def marks_of(position: Position) -> tuple[Mark, ...]:
    return tuple(Mark(piece.colour, piece_px(position, piece)) for piece in position.pieces)


def check_inside(picture: Picture, correction: Correction) -> None:
    """Raise `Invalid` if the correction puts something outside the picture."""
    places: Sequence[Point] = ()
    match correction:
        case Mark(px=px) | Move(to_px=px):
            places = [px]
        case Teach(pieces):
            places = [mark.px for mark in pieces]
        case ChosenHouse(centre_px, ring_px):
            places = [centre_px, ring_px or centre_px]
    width, height = picture.size_px
    if not all(-1 <= u <= width and -1 <= v <= height for u, v in places):
        raise Invalid("That place is outside the picture.")


@dataclass(frozen=True, eq=False)
class PhotoPosition:
    """A position, with the picture that it was read from."""

    picture: Picture
    config: TableConfig
    position: Position

    def corrected(self, correction: Correction) -> Position:
        """Raises `Refused`. A marked house changes the reading itself, and so nothing here."""
        position = self.position
        match correction:
            case Mark():
                return self._marked(correction)
            case Teach((first, second)):
                return replace(self, position=self._marked(first))._marked(second)
            case Move(px, to_px):
                index = self._index(px)
                others = replace(self, position=corrections.remove(position, index))
                return corrections.move(position, index, others._tapped(position.pieces[index].colour, to_px))
            case Remove():
                return self._without(correction)
            case Closer(px, than_px):
                return corrections.rule_closer(position, self._index(px), self._index(than_px))
            case RulePiece(px, holds, "in_house"):
                return corrections.rule_in_house(position, self._index(px), holds)
            case RulePiece(px, holds):
                return corrections.rule_in_play(position, self._index(px), holds)
            case Complete():
                return replace(corrections.rule_complete(position), colours_seen=())
        return position

    def deed(self, correction: Correction) -> str:
        """Completes "A player ...", for a correction that this position has taken."""
        word = self.config.rules.piece_word

        def colour(px: Point) -> Colour | None:
            return None if (index := self._find(px)) is None else self.position.pieces[index].colour

        match correction:
            case Mark(marked, px):
                return deed("recolour" if colour(px) else "add", colour(px) or marked, marked, self.config)
            case Move(px):
                return deed("move", colour(px), None, self.config)
            case Remove(px, is_patch) if is_patch or not colour(px):
                return f"said that a patch hides no {word}"
            case Remove(px):
                return deed("remove", colour(px), None, self.config)
            case Closer(px, than_px):
                return deed("closer", colour(px), colour(than_px), self.config)
            case RulePiece(px, holds, edit):
                opposite: corrections.Action = "out_of_house" if edit == "in_house" else "out_of_play"
                return deed(edit if holds else opposite, colour(px), None, self.config)
            case Teach():
                return f"pointed out a {word} of each side"
        return f"said that every {word} is marked right"

    def shows(self, marks: Sequence[Mark]) -> bool:
        """Whether it has just these pieces."""
        found = [self._find(mark.px) for mark in marks]
        return len(set(found) - {None}) == len(marks) == len(self.position.pieces) and all(
            index is not None and self.position.pieces[index].colour == mark.colour
            for index, mark in zip(found, marks, strict=True)
        )

    def samples(self, teach: Teach) -> tuple[TeamSample, ...]:
        """How the two tapped pieces look. Raises `Invalid`."""
        word = self.config.rules.piece_word
        first, second = (self._sample(mark) for mark in teach.pieces)
        if first.team == second.team:
            raise Invalid(f"Tap one {word} of each side.")
        if colours.same(colours.stored_hsv(first.bgr), colours.stored_hsv(second.bgr)):
            raise Invalid(f"Those two {word}s look alike, so try two others, or add more light.")
        return first, second

    def spot(self, ignored: Remove) -> IgnoredSpot:
        """The piece or patch as a spot of the board. Raises `Refused`."""
        position, camera = self.position, self.position.board.camera
        if ignored.is_patch:
            patch = self._patch(ignored.px)
            return spot_at(self.picture, replace(position, pieces=(), obstructions=(patch,)), ignored.px)
        piece = position.pieces[self._index(ignored.px)]
        u, v = camera.to_image(piece.at, position.shape.height / 2).tolist()
        return spot_at(self.picture, replace(position, pieces=(piece,)), (u, v))

    def _sample(self, mark: Mark) -> TeamSample:
        self._check_team(mark)
        index = self._find(mark.px)
        piece = self._tapped(mark.colour, mark.px) if index is None else self.position.pieces[index]
        if piece.sd > MAX_FITTED_SD * self.position.shape.radius:
            word = self.config.rules.piece_word
            raise Invalid(f"No {word} shows where you tapped for {mark.colour}, so tap the middle of one.")
        return team_sample(self.picture, self.position, piece, mark.colour)

    def _find(self, px: Point) -> int | None:
        """The piece that shows at a pixel."""
        position = self.position
        at = position.board.camera.to_board(px, position.shape.rim_height).tolist()
        offsets = [math.dist(at, piece.at) / position.radius_of(piece) for piece in position.pieces]
        return offsets.index(min(offsets)) if offsets and min(offsets) < 1 else None

    def _index(self, px: Point) -> int:
        index = self._find(px)
        if index is None:
            raise NotFound(f"No {self.config.rules.piece_word} is marked there.")
        return index

    def _patch(self, px: Point) -> Obstruction:
        """The patch whose outline has its middle at a pixel."""
        at = self.position.board.camera.to_board(px)
        offsets = {
            patch: float(length(np.mean(patch.outline, axis=0) - at))
            for patch in self.position.obstructions
            if patch.outline
        }
        if not offsets or not min(offsets.values()) < SAME_PATCH * self.position.shape.radius:
            raise NotFound("Nothing is outlined there.")
        return min(offsets, key=offsets.__getitem__)

    def _tapped(self, colour: Colour, px: Point) -> Piece:
        return tapped_piece(self.picture, self.config, self.position, colour, px)

    def _check_team(self, mark: Mark) -> None:
        if (teams := self.config.teams) and mark.colour not in teams:
            raise Invalid(f"The teams are {' and '.join(teams)}, not {mark.colour}.")

    def _marked(self, mark: Mark) -> Position:
        self._check_team(mark)
        if (index := self._find(mark.px)) is not None:
            return corrections.recolour(self.position, index, mark.colour)
        return corrections.add(self.position, self._tapped(mark.colour, mark.px))

    def _without(self, removed: Remove) -> Position:
        """What was taken for a piece in one reading may be a patch in the next, or nothing."""
        position = self.position
        if removed.is_patch:
            patch = self._patch(removed.px)
            return replace(position, obstructions=tuple(one for one in position.obstructions if one != patch))
        if (index := self._find(removed.px)) is not None:
            return corrections.remove(position, index)
        x, y = position.board.camera.to_board(removed.px, position.shape.rim_height).tolist()
        return corrections.explaining(position, (x, y), position.shape.radius)
