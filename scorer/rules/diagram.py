"""What was measured, as plain values that are stored with a game's events.

Lengths are in house radii from the button, with x to the right and y up. Field names are the stored format.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorer.rules.ruleset import Colour

Point: TypeAlias = tuple[float, float]
Path: TypeAlias = tuple[tuple[float, float, float], ...]  # seconds into the shot, x, y
# The affine map (a, b, c, d, e, f) that takes the unit circle to a circle's image, as SVG writes it.
Ellipse: TypeAlias = tuple[float, float, float, float, float, float]
Reader: TypeAlias = Literal["photo", "camera", "player"]


@dataclass(frozen=True)
class DiagramLine:
    normal: Point  # away from the button
    offset: float
    width: float = 0.0


@dataclass(frozen=True)
class BoardDiagram:
    """Enough to draw the board from above."""

    rings: tuple[float, ...]  # ascending radii
    colours: tuple[str, ...]  # "#rrggbb" inside each ring, then outside the house
    piece_radius: float
    back: DiagramLine | None = None
    hog: DiagramLine | None = None
    sides: tuple[DiagramLine, ...] = ()
    edges: tuple[DiagramLine, ...] = ()
    corners: tuple[tuple[Point, ...], ...] = ()
    down_sheet: Point | None = None
    picture_right: Point = (1.0, 0.0)


@dataclass(frozen=True)
class PlacedPiece:
    colour: Colour
    at: Point
    counts: bool = False
    in_play: bool = True


@dataclass(frozen=True)
class KnockedPiece:
    colour: Colour | None
    path: Path


@dataclass(frozen=True)
class ShotTrace:
    """How one shot went."""

    pieces: tuple[PlacedPiece, ...]  # in play after it, nearest first
    path: Path = ()  # of the piece that was played
    knocked: tuple[KnockedPiece, ...] = ()
    stop: Point | None = None  # of the piece that was played; None if it left play or was not seen
    board: BoardDiagram | None = None


@dataclass(frozen=True)
class Gap:
    """The comparison that came nearest to changing the score."""

    against: str  # "piece", "house" or a line
    colours: tuple[Colour, ...]  # of a pair, the closer one first
    size: float  # positive: the first is closer, touches the house, or is in play
    uncertainty: float  # half-width of a 95% interval
    message: str


@dataclass(frozen=True)
class Overlay:
    """Where the measurements lie in the end's picture, in its pixels."""

    size_px: tuple[int, int]
    house: tuple[Point, ...]
    pieces: tuple[Ellipse, ...]  # as in `Evidence.pieces`


@dataclass(frozen=True)
class ReadingStep:
    """A picture's own reading, or a player's correction of it, and the score that the position then gave."""

    by: Reader
    message: str
    status: str
    team: Colour | None
    points: int


@dataclass(frozen=True)
class Evidence:
    """What the camera or a photo made of an end's last position, with the players' corrections."""

    status: str
    message: str
    team: Colour | None  # the score that was read, whatever was recorded
    points: int
    board: BoardDiagram
    pieces: tuple[PlacedPiece, ...]  # nearest first, in play or not
    overlay: Overlay
    house_mm: float | None = None
    gap: Gap | None = None
    closeup: str | None = None  # the name of a kept picture that magnifies the gap
    frames: str | None = None  # the name of the kept files that reproduce the call
    steps: tuple[ReadingStep, ...] = ()  # how it came to this, if players corrected it
