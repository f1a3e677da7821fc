"""What the camera reports each time the board comes to rest. Lengths are in house radii."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from calibration.arrays import Point
from calibration.numerics import depth_in
from scorer.position import Position

Polygon: TypeAlias = tuple[Point, ...]

NEVER_SEEN_S = 1e9  # before the first rest; finite, so that JSON can hold it


@dataclass(frozen=True)
class Track:
    """Something of a piece's size that moved with no hand on it."""

    times_s: tuple[float, ...]
    points: tuple[Point, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.points) == len(self.times_s):
            raise ValueError("A track has two or more points, each with its time.")

    @property
    def duration_s(self) -> float:
        return self.times_s[-1] - self.times_s[0]

    @property
    def travel(self) -> float:
        return max(math.dist(self.points[0], point) for point in self.points)


@dataclass(frozen=True)
class Motion:
    """What happened between two rests."""

    tracks: tuple[Track, ...] = ()  # in the order in which they began
    hands: tuple[Polygon, ...] = ()  # everywhere that a hand or a broom has been
    unseen_s: float = 0.0  # for how long the camera was away, covered or knocked

    def hand_reached(self, point: Point) -> bool:
        return any(depth_in(hand, point) >= 0 for hand in self.hands)


@dataclass(frozen=True)
class Observation:
    at_s: float
    position: Position  # as the photo detector reads it
    motion: Motion = Motion()
    after_pause: bool = False  # whatever has happened since the last rest was not play
