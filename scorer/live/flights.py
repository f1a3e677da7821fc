"""Reading flights: which could be a shot, which a scratch, a rebound or a piece tossed back."""

import math
from dataclasses import dataclass
from functools import cached_property

from calibration.arrays import Point
from scorer.live.sight import Flight, Sight
from scorer.live.tracked import corner_depth, out_of_play
from scorer.rules.end import Removal
from scorer.rules.ruleset import Colour, RuleSet

TRAVEL = 3.0  # piece radii that a flight covers before it is taken for more than a wobble or a fingertip
ARRIVAL = 1.5  # piece radii between a flight's last sighting and the piece that made it
NEAR_CORNER = 0.45  # house radii that a spun coin may cover before the hand has let it be seen
SPIN_S = 1.0  # a tossed coin has stopped by then, and a spun one has not
WOBBLE_S = 0.19  # a mishit coin topples for longer than a hand takes to uncover one that it set down
UNMARKED_CORNER = 1.3  # house radii from the button, beyond which a corner area may lie unseen


@dataclass(frozen=True)
class Flights:
    """The flights that led up to a sight."""

    sight: Sight
    rules: RuleSet

    @property
    def _radius(self) -> float:
        return self.sight.position.shape.radius

    @cached_property
    def long(self) -> list[Flight]:
        return [flight for flight in self.sight.journey.flights if flight.travel > TRAVEL * self._radius]

    def down_sheet(self, point: Point) -> float | None:
        """How far past the tee line a point is; None where the picture shows no direction of play."""
        down = self.sight.position.board.layout.down_sheet
        return None if down is None else point[0] * down[0] + point[1] * down[1]

    def _is_delivery(self, flight: Flight) -> bool:
        """Stones come down the sheet, from a hand that is short of the hog line if it is seen at all."""
        start, hog = flight.points[0], self.sight.position.board.layout.hog
        if flight.from_hand and (hog.clearance(start) > self._radius if hog else math.hypot(*start) < 2):
            return False
        return self.goes_down_sheet(flight)

    def goes_down_sheet(self, flight: Flight) -> bool:
        along = [self.down_sheet(point) or 0.0 for point in flight.points]
        if self.down_sheet(flight.points[0]) is None:
            along = [-math.hypot(*point) for point in flight.points]
        first = min(along[:2])  # a speck of noise may have been linked to its start
        return first < 1 and max(along[1:]) - first > 1.5 * self._radius and along[-1] > first

    def in_corner(self, point: Point, margin: float = 0.0) -> bool:
        position = self.sight.position
        if position.board.layout.corners:
            on_board = margin > 0 or out_of_play(point, position, self.rules) is None
            return on_board and corner_depth(point, position) > -margin
        return not self.rules.on_sheet and math.hypot(*point) > UNMARKED_CORNER - margin / 2

    @cached_property
    def launches(self) -> list[Flight]:
        """The flights that begin as a shot does."""
        if self.rules.on_sheet:
            return [flight for flight in self.sight.journey.flights if self._is_delivery(flight)]
        return [
            flight
            for flight in self.long
            if self.in_corner(flight.points[0], NEAR_CORNER) and not all(map(self.in_corner, flight.points))
        ]

    @property
    def surely_a_new_shot(self) -> bool:
        """As against a coin that comes back over the board's edge, where a broom may have sent it."""
        if self.rules.on_sheet or not self.launches:
            return bool(self.launches)
        first = self.launches[0]
        return first.from_hand and not out_of_play(first.points[0], self.sight.position, self.rules)

    @property
    def spun(self) -> bool:
        """Whether a coin was in motion for longer than a slide could last."""
        spans = [
            flight.end_s - flight.start_s for flight in self.sight.journey.flights if len(flight.points) > 3
        ]
        return not self.rules.on_sheet and bool(self.long) and max(spans, default=0) > SPIN_S

    @property
    def colour(self) -> Colour | None:
        """Of the piece that was played, before it could strike another."""
        first = self.launches or self.long
        return first[0].colour if first else None

    def ending_at(self, point: Point) -> list[Flight]:
        flights = self.sight.journey.flights
        return [flight for flight in flights if math.dist(flight.points[-1], point) < ARRIVAL * self._radius]

    def toppled_at(self, point: Point) -> bool:
        """Whether a coin that lies here in a corner area fell by itself, having never left it."""
        unmarked = not self.sight.position.board.layout.corners
        left = any(
            flight.travel > 4 * self._radius if unmarked else not all(map(self.in_corner, flight.points))
            for flight in self.long
        )
        return not left and self.wobbled_at(point)

    def wobbled_at(self, point: Point) -> bool:
        return any(flight.end_s - flight.start_s > WOBBLE_S for flight in self.ending_at(point))

    def went_out_s(self, point: Point) -> float:
        """Roughly when the piece that lies here, out of play, went out."""
        for flight in self.ending_at(point):
            for index, at in enumerate(flight.points):
                if out_of_play(at, self.sight.position, self.rules) not in (None, "hog_line"):
                    return flight.start_s + (flight.end_s - flight.start_s) * index / len(flight.points)
        return self.sight.at_s

    def rebounded_to(self, point: Point) -> bool:
        """No collision sends a stone back up the sheet; only the rail does."""
        back = self.sight.position.board.layout.back
        if back is None:
            return False
        nearest = min(
            (back.clearance(at) for f in self.ending_at(point) for at in f.points), default=math.inf
        )
        return nearest < 1.2 * self._radius and back.clearance(point) - nearest > 0.8 * self._radius

    @cached_property
    def exits(self) -> list[tuple[Flight, Removal]]:
        """The flights that end out of play or out of the picture, and at no piece; the last comes first."""
        position, found = self.sight.position, []
        resting = {id(flight) for piece in position.pieces for flight in self.ending_at(piece.at)}
        for flight in sorted(self.long, key=lambda flight: -flight.end_s):
            why = out_of_play(flight.points[-1], position, self.rules)
            if id(flight) not in resting and why != "hog_line" and (why or flight.left_view):
                found.append((flight, why or self._way_out(flight)))
        return found

    def _way_out(self, flight: Flight) -> Removal:
        if not self.rules.on_sheet:
            return "off_board"
        (ax, ay), (bx, by) = flight.points[-2:]
        lines = self.sight.position.board.layout
        speeds = [(side, side.normal[0] * (bx - ax) + side.normal[1] * (by - ay)) for side in lines.sides]
        to_side = min(
            (side.clearance((bx, by)) / speed for side, speed in speeds if speed > 0), default=math.inf
        )
        ahead = self.down_sheet((bx - ax, by - ay))
        if ahead is None or ahead <= 0:
            return "side_line" if ahead is not None else "back_line"
        to_back = lines.back.clearance((bx, by)) if lines.back else 1 - (self.down_sheet((bx, by)) or 0)
        return "side_line" if to_side < to_back / ahead else "back_line"
