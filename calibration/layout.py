"""The marks that decide whether a piece is in play. All lengths are in house radii."""

import cmath
import math
from dataclasses import dataclass, field, replace

from calibration.arrays import Point

NEGLIGIBLE = 0.01  # the probability of a reading of the board that is not handed on


@dataclass(frozen=True)
class Line:
    """A straight line or edge of the board."""

    normal: Point  # unit vector, pointing away from the button
    offset: float  # from the button to the line's nearer edge
    width: float = 0.0
    sd: float = 0.0  # of the offset
    probability: float = field(default=1.0, compare=False)  # that it is there

    @property
    def angle(self) -> float:
        return math.atan2(self.normal[1], self.normal[0])

    def clearance(self, point: Point) -> float:
        """From the point to the nearer edge; negative once past it."""
        return self.offset - point[0] * self.normal[0] - point[1] * self.normal[1]


@dataclass(frozen=True)
class Area:
    """A corner starting area: a convex polygon along the marking's edge that faces the house.

    It reaches well past the board's own edges, so that only the marking limits the depth.
    """

    outline: tuple[Point, ...]
    sd: float = 0.0

    def depth(self, point: Point) -> float:
        """How far inside the area the point lies; negative outside."""
        sides = list(zip(self.outline, self.outline[1:] + self.outline[:1], strict=True))
        turn = math.copysign(1, sum(ax * by - ay * bx for (ax, ay), (bx, by) in sides))
        return min(
            turn * ((bx - ax) * (point[1] - ay) - (by - ay) * (point[0] - ax)) / math.hypot(bx - ax, by - ay)
            for (ax, ay), (bx, by) in sides
        )


@dataclass(frozen=True)
class Layout:
    """Only what was seen: a line that is out of the picture is absent, and removes nothing."""

    back: Line | None = None
    hog: Line | None = None
    sides: tuple[Line, ...] = ()
    edges: tuple[Line, ...] = ()  # of a coin board; a round one has many
    corners: tuple[Area, ...] = ()
    down_sheet: Point | None = None  # unit vector from the hog line toward the back line
    # Other readings of the picture, the likeliest first. Each is a whole layout, with one thing changed.
    alternatives: tuple["Layout", ...] = ()
    probability: float = field(default=1.0, compare=False)  # of an alternative, that its change is right

    @property
    def lines(self) -> tuple[Line, ...]:
        return (*filter(None, (self.back, self.hog)), *self.sides, *self.edges)

    def turned(self, angle: float) -> "Layout":
        """Anticlockwise about the button."""

        def point(given: Point) -> Point:
            moved = complex(*given) * cmath.rect(1, angle)
            return moved.real, moved.imag

        def line(given: Line) -> Line:
            return replace(given, normal=point(given.normal))

        return Layout(
            self.back and line(self.back),
            self.hog and line(self.hog),
            tuple(map(line, self.sides)),
            tuple(map(line, self.edges)),
            tuple(replace(corner, outline=tuple(map(point, corner.outline))) for corner in self.corners),
            self.down_sheet and point(self.down_sheet),
            tuple(other.turned(angle) for other in self.alternatives),
            self.probability,
        )
