"""What the motion before a rest says: which tracks began as a shot does, which left the board, and so on."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from calibration.arrays import Point
from calibration.layout import Area
from scorer.live.story.sheet import Sheet, by_place
from scorer.rules.end import Removal

Polygon: TypeAlias = tuple[Point, ...]

NEVER_SEEN_S = 1e9  # before the first rest; finite, so that JSON can hold it
MIN_UNSEEN_S = 1.2  # a whole shot could fit in so long a gap, or in a knock that loses the board
# In piece radii.
MIN_TRAVEL = 3.0  # a shorter track is a wobble or a fingertip
MIN_DELIVERY = 1.5  # down the sheet, since a stone may stop as soon as it is in view
ARRIVAL = 1.8  # between a track and the piece that made it
NEAR_TRACK = 2.5  # between a piece and the track of another that strikes it
REBOUND = 0.8  # back from the back line; no collision sends a stone up the sheet

NEAR_CORNER = 0.45  # that a spun coin may cover before the hand lets it be seen
SHOT_S = 2.5  # for one shot, or for clearing the board
SPIN_S = 1.0  # a tossed coin has stopped by then, and a spun one has not
TOPPLE_S = 0.25  # a mishit coin rocks for longer than a hand takes to uncover one that it set down
STEPS_AHEAD = 1.5  # frames' worth of its last speed that a piece may have gone on unseen
STEPS_BEFORE = 3.0  # and of its first, that it may have come unseen; a struck piece starts fastest


def along(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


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

    @cached_property
    def travel(self) -> float:
        return max(math.dist(self.points[0], point) for point in self.points)

    def nearest(self, at: Point) -> int:
        """The index of its point that is."""
        return min(range(len(self.points)), key=lambda index: math.dist(self.points[index], at))


Exit: TypeAlias = tuple[Track, Removal]


@dataclass(frozen=True)
class Motion:
    """What happened between two rests."""

    tracks: tuple[Track, ...] = ()  # in the order in which they began
    hands: tuple[Polygon, ...] = ()  # convex: everywhere that a hand or a broom has been
    unseen_s: float = 0.0  # for how long the camera was away, covered, knocked or too slow

    @property
    def unseen_shots(self) -> int:
        """How many there was time for."""
        return math.ceil(self.unseen_s / SHOT_S)

    def then(self, later: "Motion") -> "Motion":
        return Motion(self.tracks + later.tracks, self.hands + later.hands, self.unseen_s + later.unseen_s)

    def hand_reached(self, point: Point) -> bool:
        return any(len(hand) > 2 and Area(hand).depth(point) >= 0 for hand in self.hands)


NO_MOTION = Motion()


@dataclass(frozen=True)
class Tracks:
    motion: Motion
    sheet: Sheet
    places: tuple[Point, ...]  # of all that lies at the rest

    @cached_property
    def long(self) -> list[Track]:
        least = MIN_TRAVEL * self.sheet.radius
        return [track for track in self.motion.tracks if track.travel > least or self._is_delivery(track)]

    @cached_property
    def launches(self) -> list[Track]:
        """The tracks that begin as a shot does."""
        return [*filter(self._is_delivery if self.sheet.rules.on_sheet else self._is_spin, self.long)]

    @cached_property
    def shot_count(self) -> int:
        """The launches that are surely separate shots: each from the start, once the last was over."""
        count, over_s = 0, -math.inf
        for track in self.launches:
            is_from_start = self.sheet.rules.on_sheet or self.sheet.in_corner(track.points[0], NEAR_CORNER)
            count += is_from_start and track.times_s[0] > over_s and track.duration_s > SPIN_S / 2
            over_s = max(over_s, track.times_s[-1])
        return count

    def _is_spin(self, track: Track) -> bool:
        if track.duration_s > SPIN_S:
            return not all(map(self.sheet.out_of_play, track.points))
        return self.sheet.in_corner(track.points[0], NEAR_CORNER) and any(
            map(self.sheet.is_open, track.points)
        )

    def _is_delivery(self, track: Track) -> bool:
        progress, radius = [*map(self.sheet.progress, track.points)], self.sheet.radius
        start = int(progress[1] < progress[0])  # a speck of noise may have been linked to its start
        has_come = max(progress[start:]) - progress[start] > MIN_DELIVERY * radius
        return self.sheet.rules.on_sheet and progress[start] < -1 - radius and has_come

    def leads_to(self, track: Track, at: Point) -> bool:
        reach = ARRIVAL * self.sheet.radius + STEPS_AHEAD * math.dist(*track.points[-2:])
        return math.dist(track.points[-1], at) < reach

    def passes(self, track: Track, at: Point) -> bool:
        """Whether what made the track may have struck a piece here, or have set out from here unseen."""
        index = track.nearest(at)
        step = math.dist(*track.points[max(index - 1, 0) :][:2])
        return math.dist(track.points[index], at) < NEAR_TRACK * self.sheet.radius + step / (1 + bool(index))

    @by_place
    def to(self, at: Point) -> Track | None:
        """The long track that ends nearest here, if it may have ended here."""
        leading = (track for track in self.long if self.leads_to(track, at))
        return min(leading, key=lambda track: math.dist(track.points[-1], at), default=None)

    @by_place
    def settled_at(self, at: Point) -> bool:
        """Whether the coin here rocked by itself, or the stone crept down the sheet as it came into view."""
        leading, progress = [one for one in self.motion.tracks if self.leads_to(one, at)], self.sheet.progress
        if not self.sheet.rules.on_sheet:
            return any(track.duration_s > TOPPLE_S for track in leading)
        crept = max((progress(at) - progress(track.points[0]) for track in leading), default=0)
        return progress(at) < -1.5 and crept > self.sheet.radius / 2

    def has_settled(self, at: Point) -> bool:
        """The same, in a place where a shot may stop with no longer track."""
        return self.settled_at(at) and self.sheet.out_of_play(at) in (None, "hog_line")

    @by_place
    def left_corner_for(self, at: Point) -> bool:
        track = self.to(at)
        return track is not None and not all(
            self.sheet.in_corner(one, self.sheet.radius) for one in track.points
        )

    def rebounded_to(self, at: Point) -> bool:
        back, track, radius = self.sheet.layout.back, self.to(at), self.sheet.radius
        if back is None or track is None or math.dist(track.points[-1], at) > ARRIVAL * radius:
            return False
        nearest = min(map(back.clearance, track.points[1:]))
        return nearest < radius and back.clearance(at) - nearest > REBOUND * radius

    @by_place
    def went_out_s(self, at: Point) -> float:
        """When the piece that is here, or was last seen here, crossed a line."""
        track = self.to(at)
        samples = zip(track.times_s, track.points, strict=True) if track else ()
        return next((at_s for at_s, point in samples if self._is_past(point)), math.inf)

    def _is_past(self, at: Point) -> bool:
        return self.sheet.out_of_play(at) not in (None, "hog_line")

    @cached_property
    def exits(self) -> tuple[Exit, ...]:
        """The tracks that leave the board or the picture and end at no piece or hand, with the way out."""
        crossing = (track for track in self.motion.tracks if track in self.long or self._ends_well_out(track))
        return tuple(
            (track, way) for track in filter(self._could_have_left, crossing) if (way := self._way_out(track))
        )

    def _ends_well_out(self, track: Track) -> bool:
        """A coin that is swept off the board may show only from its edge on."""
        return any(edge.clearance(track.points[-1]) < -self.sheet.radius for edge in self.sheet.layout.edges)

    def _could_have_left(self, track: Track) -> bool:
        end, out_of_play = track.points[-1], self.sheet.out_of_play
        near = [at for at in self.places if math.dist(end, at) < ARRIVAL * self.sheet.radius]
        has_stopped = any(out_of_play(at) or not out_of_play(end) for at in near)
        was_on_board = not all(
            map(self._is_past, (along(track.points[0], track.points[1], -STEPS_BEFORE), *track.points))
        )
        return was_on_board and not has_stopped and not self.motion.hand_reached(end)

    def _way_out(self, track: Track) -> Removal | None:
        before, last = track.points[-2:]
        ahead = [along(before, last, 1 + STEPS_AHEAD * step / 3) for step in range(4)]
        if min(map(self.sheet.field.depth, ahead)) < 2 * self.sheet.radius:  # it went on out of the picture
            ahead = [
                along(before, last, 1 + step / 10 / (math.dist(before, last) + 1e-9)) for step in range(30)
            ]
        return next(map(self.sheet.out_of_play, filter(self._is_past, ahead)), None)
