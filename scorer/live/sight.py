"""What the eye reports each time the board comes to rest. All lengths are in house radii."""

import math
from dataclasses import dataclass

from calibration.arrays import Mask, Point
from calibration.camera import Camera
from scorer.pictures.picture import Picture
from scorer.position import Position
from scorer.rules.ruleset import Colour


@dataclass(frozen=True)
class Flight:
    """Something of a piece's size that moved with no hand on it."""

    points: tuple[Point, ...]
    start_s: float
    end_s: float
    colour: Colour | None = None  # None where it was too blurred to tell
    from_hand: bool = False  # a hand was close by as it began
    left_view: bool = False  # it was last seen heading out of the picture

    @property
    def travel(self) -> float:
        return max(math.dist(self.points[0], point) for point in self.points)


@dataclass(frozen=True, eq=False)
class Reach:
    """Everywhere that a hand or a broom has been."""

    mask: Mask
    camera: Camera

    def covers(self, point: Point) -> bool:
        height, width = self.mask.shape
        u, v = (self.camera.to_image(point) + 0.5) * width / self.camera.lens.size_px[0]
        return bool(self.mask[int(min(max(v, 0), height - 1)), int(min(max(u, 0), width - 1))])


@dataclass(frozen=True)
class Journey:
    """What happened between two rests."""

    flights: tuple[Flight, ...] = ()  # in order of their starts
    reaches: tuple[Reach, ...] = ()
    blind: bool = False  # the camera was away, covered or knocked, so anything may have happened

    def touched(self, point: Point) -> bool:
        return self.blind or any(reach.covers(point) for reach in self.reaches)

    def then(self, later: "Journey") -> "Journey":
        return Journey(self.flights + later.flights, self.reaches + later.reaches, self.blind or later.blind)


@dataclass(frozen=True, eq=False)
class Sight:
    at_s: float
    picture: Picture  # the mean of the frames at rest
    position: Position  # every piece in view, in play or not, and those last seen where something now lies
    hidden: frozenset[int] = frozenset()  # indexes of the latter
    journey: Journey = Journey()
    were_print: tuple[Point, ...] = ()  # what earlier sights took for pieces
    first: bool = False  # of a board that was not known before, so nothing carries over
