"""The playing surface, as the rules divide it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import TypeVar, cast

from calibration.arrays import Point
from calibration.layout import Area, Layout
from scorer.lines import lie_at
from scorer.rules.end import Removal, counting_reach, margins, removal
from scorer.rules.ruleset import RuleSet

UNMARKED_CORNER = 0.6  # from two edges, within which a corner area may lie unseen
UNMARKED_EDGE = 1.3  # from the button, likewise, where the edges are not known either

Owner = TypeVar("Owner")
Answer = TypeVar("Answer")


def by_place(method: Callable[[Owner, Point], Answer]) -> Callable[[Owner, Point], Answer]:
    """Keeps a method's answers, since every story asks the same of the same few places."""
    return cast(Callable[[Owner, Point], Answer], cached_property(lambda self: cache(partial(method, self))))


@dataclass(frozen=True)
class Sheet:
    rules: RuleSet
    layout: Layout
    radius: float  # of a piece
    field: Area  # what the camera sees

    @by_place
    def out_of_play(self, at: Point) -> Removal | None:
        """Why a piece that was played is out of play at a place. A corner area is no reason."""
        return removal(lie_at(at, self._lines), self.radius, self.rules)

    @cached_property
    def _lines(self) -> Layout:
        return replace(self.layout, corners=())

    @property
    def reach(self) -> float:
        return counting_reach(1.0, self.radius, self.rules)

    def is_arguable(self, at: Point) -> bool:
        """Whether it is within a piece's radius of being in play."""
        return min(margins(lie_at(at, self._lines), self.radius, self.rules).values()) > -self.radius

    def in_corner(self, at: Point, margin: float = 0.0) -> bool:
        """Whether a coin here could be in a starting area, even one that was not found in the print."""
        layout = self.layout
        if self.rules.on_sheet:
            return False
        if any(corner.depth(at) > -margin for corner in layout.corners):
            return True
        if len(layout.edges) != 4:
            return not layout.corners and math.hypot(*at) > UNMARKED_EDGE - margin
        second_nearest = sorted(edge.clearance(at) for edge in layout.edges)[1]
        return len(layout.corners) < 4 and second_nearest < UNMARKED_CORNER + margin

    @by_place
    def is_open(self, at: Point) -> bool:
        """Whether it is a place at which no piece would be left waiting."""
        return not (self.out_of_play(at) or self.in_corner(at))

    def is_short(self, at: Point) -> bool:
        """Of the hog line. Watching begins about there, so a stone may stop with no track to show for it."""
        return self.out_of_play(at) == "hog_line"

    def progress(self, at: Point) -> float:
        """How far down the sheet a point is; where the direction is not known, how near the button."""
        down = self.layout.down_sheet
        return at[0] * down[0] + at[1] * down[1] if down else -math.hypot(*at)
