"""What lies on the board. All lengths are in house radii, and pixels are those of `Picture.bgr`."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from calibration.arrays import Point
from calibration.board import Board
from scorer.rules.ruleset import Colour

# A "stranger" is a piece in neither team's colour, and "camouflage" a ring on which a piece would not show.
ObstructionKind = Literal["hand", "object", "glare", "stranger", "camouflage"]
# Probabilities. They say what is marked, named and counted as seen; the call has a threshold of its own.
SURE, SUSPECTED = 0.95, 0.02
NEGLIGIBLE = 1e-5  # the probability of a piece that is not handed on
MAX_BLUR = 0.22  # piece radii; past this a piece on its own colour has no edge left to find
MIN_PIECE_PX = 5.0  # radius; below this a piece cannot be told from a printed dot


@dataclass(frozen=True)
class Shape:
    """The solid that all pieces of a set share: a cylinder with rounded shoulders."""

    radius: float
    height: float
    roundness: float = 0.0  # 0 for square shoulders, 1 for a side that is one curve
    cap: float = 1.0  # the coloured top's radius, as a share of the piece's; under 1 on a grey stone
    radius_sd: float = 0.0
    taper: float = 0.0  # how much rounder the shoulder is than the foot, on the scale of `roundness`
    groove: float = 0.0  # the radius of a dark ring on a coin's face, as a share of the piece's; 0 for none
    cap_rise: float = 0.0  # of the cap's rim above `height`

    @property
    def top_circle(self) -> float | None:
        """The radius of a circle on the piece's top that helps to place it, as a share of the piece's."""
        return self.cap if self.cap < 1 else self.groove or None

    @property
    def rim_height(self) -> float:
        """Where a piece is widest: the top of a flat coin, the middle of a round stone."""
        return self.height * (1 - self.roundness / 2)


@dataclass(frozen=True)
class Piece:
    colour: Colour
    at: Point  # the middle of its footprint
    sd: float  # its own error, in each direction
    # How far it moves with one standard deviation of each error that all pieces share; empty for none.
    shared: tuple[Point, ...] = ()
    # "leaning", "cut_off", "by_player"; and "played" for a coin that is known to have been spun, so that a
    # corner area does not excuse it.
    flags: tuple[str, ...] = ()
    radius: float | None = None  # its own, where it differs from the set's
    probability: float = 1.0  # that it is a piece at all
    colour_probability: float = 1.0  # that it is this team's, if so

    @property
    def is_doubtful(self) -> bool:
        return self.probability < SURE

    @property
    def is_colour_unclear(self) -> bool:
        return self.colour_probability < SURE

    @property
    def doubts(self) -> tuple[str, ...]:
        """As results name them."""
        return ("doubtful",) * self.is_doubtful + ("colour_unclear",) * self.is_colour_unclear

    def migrated(self) -> "Piece":
        """Reports and saved ends of version 1 have flags in place of the probabilities."""
        names = {"doubtful": "probability", "colour_unclear": "colour_probability"}
        even: dict[str, Any] = {names[flag]: 0.5 for flag in self.flags if flag in names}
        return replace(self, flags=tuple(flag for flag in self.flags if flag not in names), **even)

    @property
    def distance(self) -> float:
        return math.hypot(*self.at)


@dataclass(frozen=True)
class Obstruction:
    """A place where a piece may lie besides those that are listed: something there could be or hide one."""

    kind: ObstructionKind
    nearest: float  # the least distance from the button at which it could hide a piece's centre
    outline: tuple[Point, ...] = ()
    team: Colour | None = None  # where it could hide only this team's pieces
    probability: float = 0.5  # that a piece is there
    farthest: float | None = None  # where it is wider than a piece


@dataclass(frozen=True)
class Viewpoint:
    direction: tuple[float, float, float]  # unit vector from the button to the camera
    field: tuple[Point, ...]  # the outline of the places at which a piece is in its picture


@dataclass(frozen=True, eq=False)
class Position:
    board: Board
    shape: Shape
    teams: tuple[Colour, ...]  # as given, or as many as were seen
    pieces: tuple[Piece, ...]  # in play or not
    obstructions: tuple[Obstruction, ...] = ()
    # The players' word, as indexes into `pieces`: (closer, farther), (piece, touches the house),
    # and (piece, is in play).
    ruled_closer: tuple[tuple[int, int], ...] = ()
    ruled_in_house: tuple[tuple[int, bool], ...] = ()
    ruled_in_play: tuple[tuple[int, bool], ...] = ()
    size_as_given: bool = True  # False where the pieces are plainly not the size that the players gave
    # False where frames before this one show that nothing lies out of the picture.
    may_lie_out_of_view: bool = True
    misnamed: tuple[tuple[Colour, float], ...] = ()  # the probability that a team has another colour
    colours_seen: tuple[Colour, ...] = ()  # what the pieces look like, where the teams are called otherwise
    as_taught: bool = True  # False where the pieces are plainly not those that the players taught
    other_viewpoints: tuple[Viewpoint, ...] = ()  # of the views that were pooled with the board's own

    @property
    def is_blurred(self) -> bool:
        return self.board.blur_px > MAX_BLUR * self.shape.radius * self.board.camera.house_radius_px

    @property
    def is_too_small(self) -> bool:
        return self.shape.radius * self.board.camera.house_radius_px < MIN_PIECE_PX

    @property
    def is_poor(self) -> bool:
        """So that a place which looks bare need not be."""
        return self.is_blurred or self.is_too_small

    @property
    def covers(self) -> tuple[Obstruction, ...]:
        """The obstructions that are more than a faint suspicion."""
        return tuple(one for one in self.obstructions if one.probability > SUSPECTED or one.kind == "hand")

    def radius_of(self, piece: Piece) -> float:
        return piece.radius or self.shape.radius
