"""What moves between two rests: hands and brooms, and pieces in free flight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Point
from calibration.board import Board
from scorer.live.gate import FAINTEST, LIFT, SOFT_PX
from scorer.live.lighting import OPPONENTS, not_shadow
from scorer.live.overhead import on_surface
from scorer.live.sight import Flight, Journey, Reach
from scorer.rules.ruleset import Colour
from scorer.seeing.colours import SWATCHES

# In pieces' areas. A spinning coin shows a sliver; an arm comes in from the side; a struck pair is large.
SLIVER, ARM, LOOSE_HAND = 0.06, 1.8, 9.0
FASTEST = 25.0  # house radii a second: a hard takeout
LONGEST_GAP_S = 0.45  # for which a flight may go unseen and still be the same one
NEAR_HAND, NEAR_HAND_S = 0.7, 0.6  # house radii and seconds, between a hand and a flight that it began
MOST_FLIGHTS, MOST_POINTS = 40, 400  # a table that never comes to rest must not fill the memory


@dataclass
class _Track:
    from_hand: bool
    times: list[float] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    shades: list[Floats] = field(default_factory=list)  # its most colourful pixel, and what that covered
    been_on_board: bool = False

    def ahead(self, at_s: float) -> tuple[Point, float]:
        """Where it should be, and how far that is from where it was; a first sighting could go anywhere."""
        (x, y), elapsed_s = self.points[-1], at_s - self.times[-1]
        if len(self.points) < 2:
            return (x, y), FASTEST * min(elapsed_s, 0.1)
        steps = elapsed_s / max(self.times[-1] - self.times[-2], 1e-3)
        dx, dy = (x - self.points[-2][0]) * steps, (y - self.points[-2][1]) * steps
        return (x + dx, y + dy), math.hypot(dx, dy)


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
        self._reached = self._hands.copy()
        self._last_hands = self._hands
        self._last_hands_s = -math.inf
        self._tracks: list[_Track] = []

    def _to_board(self, pixels: Floats) -> Floats:
        return self._board.camera.to_board((pixels + 0.5) / self._scale - 0.5)

    @property
    def hand_on_board(self) -> bool:
        return bool(cv2.countNonZero(self._hands & self.watched))

    def follow(self, small: Image, moved: Mask, at_s: float, radius: float, threshold: float) -> bool:
        """Note a frame with motion in it, and say whether a piece from the board is still under way."""
        radius_px = radius * self._px_per_radius
        change = cv2.subtract(cv2.LUT(small, LIFT), self._rest_lifted, dtype=cv2.CV_32F)
        foreign, tint = not_shadow(change, threshold / FAINTEST, SOFT_PX)
        _, labels, boxes, centres = cv2.connectedComponentsWithStats(foreign)
        areas = boxes[:, 4] / (math.pi * radius_px**2)
        at_side = ((boxes[:, :2] == 0) | (boxes[:, :2] + boxes[:, 2:4] == foreign.shape[::-1])).any(axis=1)
        length = boxes[:, 2:4].max(axis=1) / radius_px
        is_hand = (at_side & (areas > ARM)) | (areas > LOOSE_HAND) | (length > LOOSE_HAND)
        is_hand[0] = False
        self._hands = is_hand.view(np.uint8)[labels] if is_hand.any() else np.zeros_like(foreign)
        near_hands = self._hands
        if is_hand.any():
            near_hands = cv2.dilate(self._hands, np.ones((2 * round(radius_px / 2) + 1,) * 2, np.uint8))
            self._reached |= near_hands
            self._last_hands, self._last_hands_s = self._hands, at_s
        flying = []
        for label in np.flatnonzero(~is_hand & ~at_side & (areas > SLIVER))[-MOST_FLIGHTS:]:
            left, top, width, height = boxes[label, :4]
            box = np.s_[top : top + height, left : left + width]
            own = labels[box] == label
            if label and (moved[box][own].sum() >= 2) and not near_hands[box][own].any():
                spot = np.unravel_index((tint[box] * own).argmax(), own.shape)
                flying.append((centres[label], np.array([small[box][spot], self._rest[box][spot]], float)))
        return self._link(flying, at_s, radius)

    def _link(self, flying: Sequence[tuple[Floats, Floats]], at_s: float, radius: float) -> bool:
        points = [(float(x), float(y)) for x, y in (self._to_board(pixel) for pixel, _ in flying)]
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
                self._tracks.append(_Track(self._hand_near(pixel, at_s)))
            track = self._tracks[owners.get(index, -1)]
            for series in (track.times, track.points, track.shades):
                del series[MOST_POINTS : MOST_POINTS + 1]
            track.times.append(at_s)
            track.points.append(points[index])
            track.shades.append(shade)
            track.been_on_board |= bool(self.watched[int(pixel[1]), int(pixel[0])])
            under_way |= track.been_on_board and len(track.points) < MOST_POINTS
        while len(self._tracks) > MOST_FLIGHTS:
            self._tracks.remove(min(self._tracks, key=lambda track: len(track.points)))
        return under_way

    def _hand_near(self, pixel: Floats, at_s: float) -> bool:
        reach_px = round(NEAR_HAND * self._px_per_radius)
        left, top = (max(0, int(value) - reach_px) for value in pixel)
        around = self._last_hands[top : int(pixel[1]) + reach_px, left : int(pixel[0]) + reach_px]
        return at_s - self._last_hands_s < NEAR_HAND_S and bool(around.any())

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
            if track.been_on_board and len(track.points) > 1
        )
        return Journey(flights, (Reach(self._reached, self._board.camera),) if self._reached.any() else ())

    def _leaving(self, track: _Track) -> bool:
        next_point, _ = track.ahead(3 * track.times[-1] - 2 * track.times[-2])
        pixels = self._board.camera.to_image([track.points[-1], next_point])
        room_px = np.minimum(pixels, np.array(self._board.camera.lens.size_px) - pixels).min()
        return bool(room_px < 0.3 * self._board.camera.house_radius_px)

    def restart(self, small: Image) -> None:
        """The board is at rest in this frame. An arm that lies in it is not part of the scene."""
        arms = np.zeros_like(self._hands)
        if self._hands.any():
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
