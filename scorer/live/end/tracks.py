"""What the tracks before a rest say: which began as a shot does, which left the board, which toppled."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibration.arrays import Point
from calibration.numerics import depth_in
from scorer.live.observation import Motion, Track
from scorer.position import Position
from scorer.rules.end import Removal, removal
from scorer.rules.ruleset import RuleSet
from scorer.scoring.ranking import lie_at

MIN_TRAVEL = 3.0  # piece radii; a shorter track is a wobble or a fingertip
MIN_DELIVERY = 1.5  # piece radii down the sheet, since a stone may stop as soon as it is in view
ARRIVAL = 1.8  # piece radii between a track and the piece that made it
NEAR_TRACK = 2.5  # piece radii between a piece and the track of another that strikes it
NEAR_CORNER = 0.45  # house radii that a spun coin may cover before the hand lets it be seen
UNMARKED_CORNER = 0.6  # house radii from two edges, within which a corner area may lie unseen
UNMARKED_EDGE = 1.3  # house radii from the button, likewise, where the edges are not known either
SPIN_S = 1.0  # a tossed coin has stopped by then, and a spun one has not
TOPPLE_S = 0.25  # a mishit coin rocks for longer than a hand takes to uncover one that it set down
STEPS_AHEAD = 1.5  # frames' worth of its last speed that a piece may have gone on unseen
STEPS_BEFORE = 3.0  # and of its first, that it may have come unseen; a struck piece starts fastest
REBOUND = 0.8  # piece radii back from the back line; no collision sends a stone up the sheet


def out_of_play(at: Point, position: Position, rules: RuleSet) -> Removal | None:
    """Why a piece that was played is out of play at this place. A corner area is no reason."""
    lie = replace(lie_at(at, position.board.layout), depth_in_corner=-math.inf)
    return removal(lie, position.shape.radius, rules)


def in_corner(at: Point, position: Position, rules: RuleSet, margin: float = 0.0) -> bool:
    """Whether a coin here could be in a starting area, even one that was not found in the print."""
    layout = position.board.layout
    if rules.on_sheet:
        return False
    if any(corner.depth(at) > -margin for corner in layout.corners):
        return True
    if len(layout.edges) != 4:
        return not layout.corners and math.hypot(*at) > UNMARKED_EDGE - margin
    second_nearest = sorted(edge.clearance(at) for edge in layout.edges)[1]
    return len(layout.corners) < 4 and second_nearest < UNMARKED_CORNER + margin


@dataclass(frozen=True)
class Tracks:
    motion: Motion
    position: Position
    rules: RuleSet

    @property
    def radius(self) -> float:
        return self.position.shape.radius

    def out_of_play(self, at: Point) -> Removal | None:
        return out_of_play(at, self.position, self.rules)

    def in_corner(self, at: Point, margin: float = 0.0) -> bool:
        return in_corner(at, self.position, self.rules, margin)

    def is_covered(self, at: Point, margin: float = 1.0) -> bool:
        """Whether something lies within `margin` piece radii of this place."""
        return any(depth_in(found.outline, at) > -margin * self.radius for found in self.position.covers)

    def progress(self, at: Point) -> float:
        """How far down the sheet a point is; where the direction is not known, how near the button."""
        down = self.position.board.layout.down_sheet
        return at[0] * down[0] + at[1] * down[1] if down else -math.hypot(*at)

    @cached_property
    def long(self) -> list[Track]:
        tracks = self.motion.tracks
        return [
            track for track in tracks if track.travel > MIN_TRAVEL * self.radius or self._is_delivery(track)
        ]

    @cached_property
    def launches(self) -> list[Track]:
        """The tracks that begin as a shot does."""
        if self.rules.on_sheet:
            return [track for track in self.long if self._is_delivery(track)]
        return [track for track in self.long if self._is_spin(track)]

    @property
    def shot_count(self) -> int:
        """The launches that are surely separate shots: each from the start, once the last was over."""
        count, over_s = 0, -math.inf
        for track in self.launches:
            is_from_start = self.rules.on_sheet or self.in_corner(track.points[0], NEAR_CORNER)
            count += is_from_start and track.times_s[0] > over_s and track.duration_s > SPIN_S / 2
            over_s = max(over_s, track.times_s[-1])
        return count

    def _is_spin(self, track: Track) -> bool:
        if track.duration_s > SPIN_S:
            return not all(map(self.out_of_play, track.points))
        return self.in_corner(track.points[0], NEAR_CORNER) and any(map(self._is_open_board, track.points))

    @property
    def shows_play(self) -> bool:
        """A coin whose start was missed may still be seen to spin on one spot."""
        spins = (track for track in self.motion.tracks if track.duration_s > SPIN_S)
        is_spinning = not self.rules.on_sheet and any(self._is_open_board(spin.points[-1]) for spin in spins)
        return bool(self.launches) or is_spinning

    def _is_open_board(self, at: Point) -> bool:
        return not (self.out_of_play(at) or self.in_corner(at))

    def _is_delivery(self, track: Track) -> bool:
        along = [self.progress(point) for point in track.points]
        start = int(np.argmin(along[:2]))  # a speck of noise may have been linked to its start
        from_outside = along[start] < -1 - self.radius
        return (
            self.rules.on_sheet
            and from_outside
            and max(along[start:]) - along[start] > MIN_DELIVERY * self.radius
        )

    def leads_to(self, track: Track, at: Point) -> bool:
        reach = ARRIVAL * self.radius + STEPS_AHEAD * math.dist(*track.points[-2:])
        return math.dist(track.points[-1], at) < reach

    def passes(self, track: Track, at: Point) -> bool:
        """Whether what made the track may have struck a piece here, or have set out from here unseen."""
        reach = NEAR_TRACK * self.radius
        is_origin = math.dist(track.points[0], at) < reach + math.dist(*track.points[:2])
        return is_origin or any(math.dist(point, at) < reach for point in track.points)

    def to(self, at: Point) -> Track | None:
        """The long track that ends nearest here, if it may have ended here."""
        leading = (track for track in self.long if self.leads_to(track, at))
        return min(leading, key=lambda track: math.dist(track.points[-1], at), default=None)

    def crept_to(self, at: Point) -> bool:
        """Whether the stone here came down the sheet by itself, having barely come into view.

        A hand may have been there too: the one that delivered it, or flicker at the picture's edge.
        """
        if not self.rules.on_sheet or self.progress(at) > -1.5:
            return False
        leading = (track for track in self.motion.tracks if self.leads_to(track, at))
        return any(self.progress(at) - self.progress(track.points[0]) > self.radius / 2 for track in leading)

    def was_slid_back(self, at: Point) -> bool:
        """Whether the stone here came up the sheet, as when players return it."""
        track = self.to(at)
        if track is None or not self.rules.on_sheet or self.launches:
            return False
        return self.progress(at) < self.progress(track.points[0]) - MIN_TRAVEL * self.radius

    def toppled_at(self, at: Point) -> bool:
        """Whether the coin here rocked by itself, as against being set down."""
        return any(track.duration_s > TOPPLE_S and self.leads_to(track, at) for track in self.motion.tracks)

    def left_corner_for(self, at: Point) -> bool:
        track = self.to(at)
        return track is not None and not all(self.in_corner(point, self.radius) for point in track.points)

    def rebounded_to(self, at: Point) -> bool:
        back, track = self.position.board.layout.back, self.to(at)
        if back is None or track is None:
            return False
        nearest = min(map(back.clearance, track.points[1:]))
        return nearest < self.radius and back.clearance(at) - nearest > REBOUND * self.radius

    def went_out_s(self, at: Point) -> float:
        """When the piece that is here, or was last seen here, crossed a line."""
        track = self.to(at)
        samples = zip(track.times_s, track.points, strict=True) if track else ()
        return next(
            (at_s for at_s, point in samples if self.out_of_play(point) not in (None, "hog_line")), math.inf
        )

    @cached_property
    def exits(self) -> list[tuple[Track, Removal]]:
        """The tracks that leave the board or the picture and end at no piece or hand, with the way out."""
        crossing = (track for track in self.motion.tracks if track in self.long or self._ends_well_out(track))
        unexplained = (track for track in crossing if self._could_have_left(track))
        return [(track, way) for track in unexplained if (way := self._way_out(track))]

    def _ends_well_out(self, track: Track) -> bool:
        """A coin that is swept off the board may show only from its edge on."""
        edges = self.position.board.layout.edges
        return any(edge.clearance(track.points[-1]) < -self.radius for edge in edges)

    def _could_have_left(self, track: Track) -> bool:
        end = track.points[-1]
        near = [
            piece.at for piece in self.position.pieces if math.dist(end, piece.at) < ARRIVAL * self.radius
        ]
        has_stopped = any(self.out_of_play(at) or not self.out_of_play(end) for at in near)
        first, second = np.array(track.points[:2])
        x, y = first - STEPS_BEFORE * (second - first)
        was_on_board = any(self.out_of_play(at) in (None, "hog_line") for at in ((x, y), *track.points))
        return was_on_board and not has_stopped and not self.motion.hand_reached(end)

    def _way_out(self, track: Track) -> Removal | None:
        before, last = np.array(track.points[-2:])
        step = last - before
        camera = self.position.board.camera
        ahead = last + np.linspace(0, STEPS_AHEAD, 4)[:, None] * step
        if not camera.sees(ahead, 2 * self.radius * camera.house_radius_px).all():
            ahead = last + np.linspace(0, 3, 30)[:, None] * step / (math.hypot(*step) + 1e-9)
        ways = (self.out_of_play((x, y)) for x, y in ahead.tolist())
        return next((way for way in ways if way not in (None, "hog_line")), None)
