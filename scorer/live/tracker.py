"""What moves between two rests: hands and brooms, and pieces that slide or spin by themselves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Image, Indexes, Point
from calibration.layout import Layout
from calibration.numerics import depth_in, length
from scorer.live.association import assign
from scorer.live.motion import MIN_MOVED_PX, SQUARE, Window, change_between, outlines_of, window_around
from scorer.live.stabiliser import HOUSE_RADIUS_PX, Stabiliser, SteadyFrame, near_board
from scorer.live.story.tracks import Motion, Polygon, Track

# A change that is not this many times the least counts only close to a piece that has just moved, as when
# a spinning coin crosses a ring of its own colour.
PLAIN_CHANGE = 2.0
MAX_ANCHOR_AGE_S = 0.5  # a creeping stone adds up to motion over this time, and a drifting light does not
ARM_AREA, HAND_AREA = 4.5, 9.0  # in pieces' areas: coming in from the side, and anywhere
HAND_LENGTH = 9.0  # piece radii; a blurred stone and the one that it strikes are shorter
HAND_MARGIN = 1.5  # piece radii around a hand, within which a patch may be its finger or its shadow
MAX_SPEED = 18.0  # house radii a second: a hard takeout
MAX_GAP_S = 0.65  # for which a piece may go unseen and keep its track
ROCKING_S = 0.3  # for three sightings
MAX_TRACKS, MAX_POINTS = 40, 300  # a table that never comes to rest must not fill the memory
WATCHED_MARGIN = 0.15  # house radii around the board; farther out, people may fidget as they like
HOUSE_MARGIN = 1.3  # house radii from the button, within which a moving hand spoils the view


@dataclass(frozen=True)
class Activity:
    """What moved in one frame."""

    pieces: tuple[Point, ...] = ()
    on_board: bool = False  # anything at all
    over_house: bool = False
    is_hand: bool = False


class MotionTracker:
    """Compares each frame with a recent one, to see what moves, and with the last rest, to see what it is."""

    def __init__(self, stabiliser: Stabiliser, layout: Layout, frame: SteadyFrame) -> None:
        self._stabiliser = stabiliser
        self._watched = near_board(layout, stabiliser.points, WATCHED_MARGIN)
        self._house = length(stabiliser.points) < HOUSE_MARGIN
        self._anchor, self._anchor_s = frame, -math.inf
        self._hands: Image = np.zeros(self._watched.shape, np.uint8)
        self._just_moved = self._hands
        self.restart(frame)

    def restart(self, rest: SteadyFrame) -> None:
        self._background = rest
        self._reached = np.zeros_like(self._hands)
        self._tracks: list[list[tuple[float, Point]]] = []

    def moved(self, frame: SteadyFrame, at_s: float) -> Image | None:
        """The pixels that have moved since the last frame with motion, if there are any."""
        change, moved = change_between(frame, self._anchor), None
        if change is not None:
            plain = (change > PLAIN_CHANGE).view(np.uint8)
            seeds = plain | self._just_moved if cv2.countNonZero(plain) >= MIN_MOVED_PX else self._just_moved
            moved = (change > 1) & _grown(seeds, HOUSE_RADIUS_PX / 5)
            moved = moved if cv2.countNonZero(moved) >= MIN_MOVED_PX else None
        if moved is not None or at_s - self._anchor_s > MAX_ANCHOR_AGE_S:
            self._anchor, self._anchor_s = frame, at_s
            self._just_moved = np.zeros_like(self._hands) if moved is None else moved
        return moved

    def follow(
        self, frame: SteadyFrame, moved: Image, at_s: float, piece_radius: float, covers: Sequence[Polygon]
    ) -> Activity:
        """Sort what has moved into hands and pieces.

        `covers` lay there at the last rest. Of such a hand only the fingertips move, which pass for pieces.
        """
        radius_px = piece_radius * HOUSE_RADIUS_PX
        window = window_around(moved, HAND_LENGTH * radius_px / 2)
        foreground = self._foreground(frame, window)
        uncovered, self._hands = self._hands[window], np.zeros_like(moved)
        self._hands[window] = _hands_in(foreground, radius_px)
        hands, around_moved = self._hands[window] | uncovered, _grown(moved[window], radius_px / 2)
        by_hand = around_moved & hands
        self._reached[window] |= by_hand
        blobs = self._blobs(
            foreground & around_moved, _grown(hands, HAND_MARGIN * radius_px), window, radius_px
        )
        pieces = [at for at in blobs if all(depth_in(cover, at) < -piece_radius for cover in covers)]
        self._link(pieces, at_s, piece_radius)
        on_board = np.count_nonzero(moved & self._watched) >= MIN_MOVED_PX
        under_way = [track[-1][1] for track in self._tracks if _is_under_way(track, at_s, piece_radius)]
        return Activity(
            tuple(under_way),
            bool(on_board or under_way),
            bool((moved & self._house).any()),
            bool((by_hand & self._watched[window]).any()),
        )

    def summary(self, unseen_s: float) -> Motion:
        tracks = tuple(
            Track(tuple(round(at_s, 3) for at_s, _ in track), tuple(point for _, point in track))
            for track in self._tracks
            if len(track) > 1
        )
        hulls = (
            cv2.approxPolyDP(cv2.convexHull(outline), 1.0, True) for outline in outlines_of(self._reached)
        )
        return Motion(tracks, tuple(self._on_board(hull.reshape(-1, 2).tolist()) for hull in hulls), unseen_s)

    def changed_places(self, frame: SteadyFrame, piece_radius: float) -> Sequence[Point]:
        """Patches of a piece's size that differ from the last rest."""
        whole = np.s_[0 : frame.bgr.shape[0], 0 : frame.bgr.shape[1]]
        foreground, radius_px = self._foreground(frame, whole), piece_radius * HOUSE_RADIUS_PX
        return self._blobs(foreground, _hands_in(foreground, radius_px), whole, radius_px)

    def _foreground(self, frame: SteadyFrame, window: Window) -> Image:
        change = change_between(frame, self._background, window)
        if change is None:
            return np.zeros_like(self._hands[window])
        return np.asarray(
            cv2.morphologyEx((change[window] > 1).view(np.uint8), cv2.MORPH_CLOSE, SQUARE), np.uint8
        )

    def _blobs(self, mask: Image, hands: Image, window: Window, radius_px: float) -> Polygon:
        """The centres of the patches that touch no hand and no side. A spinning coin may show in parts."""
        centres = []
        for outline in outlines_of(_grown(mask, radius_px / 3)):
            left, top, width, height = cv2.boundingRect(outline)
            box = np.s_[top : top + height, left : left + width]
            if cv2.countNonZero(mask[box]) >= MIN_MOVED_PX and not (
                hands[box].any() or _is_cut(outline, mask)
            ):
                centres.append(
                    (window[1].start + left + (width - 1) / 2, window[0].start + top + (height - 1) / 2)
                )
        return self._on_board(centres[:MAX_TRACKS]) if centres else ()

    def _on_board(self, pixels: Sequence[Sequence[float]]) -> Polygon:
        points = self._stabiliser.to_board(np.reshape(pixels, (-1, 2)))
        return tuple((x, y) for x, y in points.round(3).tolist())

    def _link(self, points: Sequence[Point], at_s: float, piece_radius: float) -> None:
        recent = [track for track in self._tracks if at_s - track[-1][0] <= MAX_GAP_S]
        pairs = assign(recent, points, lambda track, point: _link_cost(track, point, at_s, piece_radius))
        for track, index in pairs.items():
            del recent[track][MAX_POINTS : MAX_POINTS + 1]
            recent[track].append((at_s, points[index]))
        self._tracks += [[(at_s, point)] for index, point in enumerate(points) if index not in pairs.values()]
        while len(self._tracks) > MAX_TRACKS:
            self._tracks.remove(min(self._tracks, key=len))


def _is_under_way(track: list[tuple[float, Point]], at_s: float, radius: float) -> bool:
    """A coin may rock in one place, but it does so without a break, and a fingertip twitches now and then."""
    is_rocking = len(track) > 2 and at_s - track[-3][0] < ROCKING_S
    return track[-1][0] == at_s and (is_rocking or math.dist(track[0][1], track[-1][1]) > 2 * radius)


def _link_cost(track: list[tuple[float, Point]], point: Point, at_s: float, radius: float) -> float:
    """How far the point is from where the track was heading; infinite if it is out of its reach."""
    last_s, last = track[-1]
    if len(track) == 1:
        miss, reach = math.dist(last, point), MAX_SPEED * min(at_s - last_s, 0.25)
    else:
        before_s, before = track[-2]
        steps = (at_s - last_s) / max(last_s - before_s, 1e-3)
        ahead = last[0] + (last[0] - before[0]) * steps, last[1] + (last[1] - before[1]) * steps
        miss, reach = math.dist(ahead, point), 1.3 * math.dist(ahead, last)
    return miss + at_s - last_s if miss < reach + 2 * radius else math.inf


def _grown(mask: Image, by_px: float) -> Image:
    return np.asarray(cv2.dilate(mask, np.ones((2 * round(by_px) + 1,) * 2, np.uint8)), np.uint8)


def _is_cut(outline: Indexes, mask: Image) -> bool:
    left, top, width, height = cv2.boundingRect(outline)
    return left == 0 or top == 0 or top + height == mask.shape[0] or left + width == mask.shape[1]


def _hands_in(foreground: Image, radius_px: float) -> Image:
    hands = np.zeros_like(foreground)
    for outline in outlines_of(foreground):
        area = cv2.contourArea(outline) / (math.pi * radius_px**2)
        is_long = max(cv2.boundingRect(outline)[2:]) > HAND_LENGTH * radius_px
        if is_long or area > (ARM_AREA if _is_cut(outline, foreground) else HAND_AREA):
            cv2.drawContours(hands, [outline], -1, (1,), -1)
    return hands
