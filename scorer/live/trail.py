"""What moves between two rests: hands and brooms, and pieces in free flight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Point
from calibration.board import Board
from scorer.live.gate import LIFT, SOFT_PX, Gate, Window, window_around
from scorer.live.lighting import OPPONENTS, not_shadow, usual_change
from scorer.live.overhead import on_surface
from scorer.live.sight import Flight, Journey, Reach
from scorer.rules.ruleset import Colour
from scorer.seeing.colours import SWATCHES

# In pieces' areas. A spinning coin shows a sliver; an arm comes in from the side; a struck pair is large.
SLIVER, ARM, LOOSE_HAND = 0.06, 1.8, 9.0
FASTEST = 25.0  # house radii a second: a hard takeout
LONGEST_GAP_S = 0.45  # for which a flight may go unseen and still be the same one
NEAR_HAND, NEAR_HAND_S = 0.7, 0.6  # house radii and seconds, between a hand and a flight that it began
SPECK_TRAVEL = 0.15  # house radii; noise flickers in one place
FINGER_S = 0.11  # the same frame, or the next
MOST_FLIGHTS, MOST_POINTS = 40, 400  # a table that never comes to rest must not fill the memory


@dataclass
class _Track:
    from_hand: bool
    times: list[float] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    shades: list[Floats] = field(default_factory=list)  # its most colourful pixel, and what that covered
    been_on_board: bool = False
    alone: int = 0  # sightings with no hand anywhere near

    def ahead(self, at_s: float) -> tuple[Point, float]:
        """Where it should be, and how far that is from where it was; a first sighting could go anywhere."""
        (x, y), elapsed_s = self.points[-1], at_s - self.times[-1]
        if len(self.points) < 2:
            return (x, y), FASTEST * min(elapsed_s, 0.1)
        steps = elapsed_s / max(self.times[-1] - self.times[-2], 1e-3)
        dx, dy = (x - self.points[-2][0]) * steps, (y - self.points[-2][1]) * steps
        return (x + dx, y + dy), math.hypot(dx, dy)


@dataclass(frozen=True, eq=False)
class _Blobs:
    """What differs from the last rest, in connected parts; all but the first two have a row for each."""

    labels: Floats
    tint: Floats
    boxes: Floats
    centres: Floats
    is_hand: Mask
    is_cut: Mask  # by the side of the picture, or of the window
    may_be_piece: Mask


class Trail:
    """Works on the gate's small frames, against the frame of the last rest."""

    def __init__(self, board: Board, small: Image) -> None:
        self._board = board
        height, width = small.shape[:2]
        self._scale = width / board.camera.lens.size_px[0]
        self._px_per_radius = board.camera.house_radius_px * self._scale
        points = self._to_board(np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1))
        # Where motion keeps the board from being at rest. Elsewhere people may fidget as they like.
        self.watched: Mask = on_surface(board.layout, points, 0.15, 1.0).view(np.uint8)
        self._rest = small.copy()
        self._rest_lifted = cv2.LUT(small, LIFT)
        self._hands = np.zeros((height, width), np.uint8)
        self._reached: Mask = self._hands.copy()
        self._last_hands = self._hands
        self._last_hands_s = -math.inf
        self._tracks: list[_Track] = []

    def _to_board(self, pixels: Floats) -> Floats:
        return self._board.camera.to_board((pixels + 0.5) / self._scale - 0.5)

    @property
    def hand_on_board(self) -> bool:
        return bool(cv2.countNonZero(self._hands & self.watched))

    def follow(
        self, small: Image, lifted: Image, moved: Mask, at_s: float, radius: float, noise: float
    ) -> bool:
        """Note a frame with motion in it, and say whether a piece from the board is still under way."""
        radius_px = radius * self._px_per_radius
        offset = usual_change(lifted, self._rest_lifted)
        whole = np.s_[0 : moved.shape[0], 0 : moved.shape[1]]
        # Mostly one piece moves alone, and a window around it shows all there is to see.
        window = whole if self._hands.any() else window_around(moved, SOFT_PX // 2 + 2 * radius_px)
        blobs = self._blobs(lifted, window, offset, noise, radius_px)
        if window != whole and (blobs.is_hand | blobs.is_cut)[blobs.labels[moved[window] > 0]].any():
            window, blobs = whole, self._blobs(lifted, whole, offset, noise, radius_px)

        uncovered = self._hands  # what a hand has just let be seen has not moved
        self._hands = near_hands = np.zeros_like(moved)
        if window == whole and blobs.is_hand.any():
            self._hands = blobs.is_hand.view(np.uint8).take(blobs.labels)
            near_hands = cv2.dilate(self._hands, np.ones((2 * round(radius_px / 2) + 1,) * 2, np.uint8))
            self._reached = cv2.bitwise_or(self._reached, near_hands)
            self._last_hands, self._last_hands_s = self._hands, at_s
        flying = []
        for label in np.flatnonzero(blobs.may_be_piece)[-MOST_FLIGHTS:]:
            left, top, width, height = blobs.boxes[label, :4]
            box = np.s_[top : top + height, left : left + width]
            own = blobs.labels[box] == label
            by_itself = (moved[window][box] > uncovered[window][box])[own].sum() >= 2
            if by_itself and not near_hands[window][box][own].any():
                spot = np.unravel_index((blobs.tint[box] * own).argmax(), own.shape)
                shade = np.array([frame[window][box][spot] for frame in (small, self._rest)], float)
                flying.append((blobs.centres[label] + (window[1].start, window[0].start), shade))
        return self._link(flying, at_s, radius)

    def _blobs(self, lifted: Image, window: Window, offset: Floats, noise: float, radius_px: float) -> _Blobs:
        change = cv2.subtract(lifted[window], self._rest_lifted[window], dtype=cv2.CV_32F)
        foreign, tint = not_shadow(change, offset, noise, SOFT_PX)
        _, labels, boxes, centres = cv2.connectedComponentsWithStats(foreign)
        areas = boxes[:, 4] / (math.pi * radius_px**2)
        is_cut = ((boxes[:, :2] == 0) | (boxes[:, :2] + boxes[:, 2:4] == foreign.shape[::-1])).any(axis=1)
        is_long = boxes[:, 2:4].max(axis=1) > LOOSE_HAND * radius_px
        is_hand = (is_cut & (areas > ARM)) | (areas > LOOSE_HAND) | is_long
        may_be_piece = ~is_hand & ~is_cut & (areas > SLIVER)
        is_hand[0] = is_cut[0] = may_be_piece[0] = False  # label 0 is the background
        return _Blobs(labels, tint, boxes, centres, is_hand, is_cut, may_be_piece)

    def is_as_it_was(self, lifted: Image, gate: Gate) -> bool:
        """Whether nothing came of the motion since the last rest: a flicker, or somebody walking by."""
        nothing_seen = not self._reached.any() and all(
            math.dist(track.points[0], track.points[-1]) < SPECK_TRAVEL for track in self._tracks
        )
        return nothing_seen and gate.difference(lifted, self._rest_lifted) is None

    def _link(self, flying: Sequence[tuple[Floats, Floats]], at_s: float, radius: float) -> bool:
        if not flying:
            return False
        points = [(x, y) for x, y in self._to_board(np.array([pixel for pixel, _ in flying])).tolist()]
        pairs = []
        for number, track in enumerate(self._tracks):
            if at_s - track.times[-1] <= LONGEST_GAP_S:
                expected, stride = track.ahead(at_s)
                for index, point in enumerate(points):
                    if math.dist(point, expected) < 2 * radius + 1.3 * stride:
                        pairs.append((math.dist(point, expected) + at_s - track.times[-1], number, index))
        owners: dict[int, int] = {}
        for _, number, index in sorted(pairs):
            if index not in owners and number not in owners.values():
                owners[index] = number
        under_way = False
        for index, (pixel, shade) in enumerate(flying):
            if index not in owners:
                self._tracks.append(_Track(self._hand_near(pixel, at_s, NEAR_HAND_S)))
            track = self._tracks[owners.get(index, -1)]
            for series in (track.times, track.points, track.shades):
                del series[MOST_POINTS : MOST_POINTS + 1]
            track.times.append(at_s)
            track.points.append(points[index])
            track.shades.append(shade)
            track.alone += not self._hand_near(pixel, at_s, FINGER_S)
            track.been_on_board |= bool(self.watched[int(pixel[1]), int(pixel[0])])
            under_way |= track.been_on_board and len(track.points) < MOST_POINTS
        while len(self._tracks) > MOST_FLIGHTS:
            self._tracks.remove(min(self._tracks, key=lambda track: len(track.points)))
        return under_way

    def _hand_near(self, pixel: Floats, at_s: float, within_s: float) -> bool:
        reach_px = round(NEAR_HAND * self._px_per_radius)
        left, top = (max(0, int(value) - reach_px) for value in pixel)
        around = self._last_hands[top : int(pixel[1]) + reach_px, left : int(pixel[0]) + reach_px]
        return at_s - self._last_hands_s < within_s and bool(around.any())

    def journey(self, teams: Sequence[Colour], white: Floats) -> Journey:
        flights = tuple(
            Flight(
                tuple(track.points),
                track.times[0],
                track.times[-1],
                _team_of(np.array(track.shades), teams, white),
                track.from_hand,
                self._leaving(track),
            )
            for track in self._tracks
            # A fingertip or a broom's head can seem to part from its hand, but not far or for long.
            if track.been_on_board and track.alone > 1
        )
        return Journey(flights, (Reach(self._reached, self._board.camera),) if self._reached.any() else ())

    def _leaving(self, track: _Track) -> bool:
        next_point, _ = track.ahead(3 * track.times[-1] - 2 * track.times[-2])
        pixels = self._board.camera.to_image([track.points[-1], next_point])
        room_px = np.minimum(pixels, np.array(self._board.camera.lens.size_px) - pixels).min()
        return bool(room_px < 0.3 * self._board.camera.house_radius_px)

    def restart(self, small: Image, *, covered: bool) -> None:
        """The board is at rest in this frame. An arm by which it is `covered` is no part of the scene."""
        arms = np.zeros_like(self._hands)
        if covered and self._hands.any():
            _, labels = cv2.connectedComponents(self._hands)
            at_side = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
            on_board = np.intersect1d(at_side, labels[(self._hands & self.watched) > 0])
            arms = np.isin(labels, on_board).view(np.uint8) & self._hands
        if arms.mean() > 0.5:  # no arm is so large: the light has changed
            arms[:] = 0
        cv2.copyTo(small, 1 - cv2.dilate(arms, np.ones((5, 5), np.uint8)), self._rest)
        self._rest_lifted = cv2.LUT(self._rest, LIFT)
        self._hands, self._reached, self._tracks = arms, arms.copy(), []


def _team_of(shades: Floats, teams: Sequence[Colour], white: Floats) -> Colour | None:
    """A blurred piece pulls what lies under it toward its own colour; see toward which team's."""
    if len(teams) != 2:
        return None
    stress = OPPONENTS.T * (0.4, 1, 1)  # shadows and grey bodies pull the brightness too
    pull = (shades[:, 0] - shades[:, 1]) / white @ stress
    votes = []
    for team in teams:
        swatch = SWATCHES[team]
        saturation = 0.0 if np.isinf(swatch.hue_tolerance_deg) else 0.8
        hsv = np.array([[[swatch.hue_deg, saturation, np.clip(0.8, *swatch.value)]]], np.float32)
        toward = (cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0] - shades[:, 1] / white) @ stress
        votes.append(float(((pull * toward).sum(axis=1) / (np.linalg.norm(toward, axis=1) + 0.05)).sum()))
    clear = abs(votes[0] - votes[1]) > 0.2 * np.linalg.norm(pull, axis=1).sum()
    return teams[int(np.argmax(votes))] if clear else None
