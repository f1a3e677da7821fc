"""From frames to observations: waits for the board to come to rest, and then reads it as a photo."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import cv2
import numpy as np

from calibration.arrays import Image, Point
from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.board_tracker import FittedBoard
from scorer.live.observation import Observation
from scorer.live.stabiliser import NO_DRIFT, Stabiliser, SteadyFrame
from scorer.live.story.tracks import NEVER_SEEN_S
from scorer.live.tracker import Activity, MotionTracker
from scorer.pieces.detect import detect_pieces
from scorer.pieces.locate import Locate, locate_board
from scorer.pieces.measuring.priors import DEFAULT_RADIUS
from scorer.position import Position

Status: TypeAlias = Literal["searching", "ready", "moving", "hand", "blurred"]

# The least time between frames that are looked at. A stone is quick, and the next may follow it at once.
FRAME_INTERVAL_S, STONE_INTERVAL_S = 0.09, 0.06
REST_S = 0.39  # of stillness; a stone's last millimetre takes less
PAUSE_S = 0.19  # of stillness after a shot, which is a rest too if the next shot or a hand cuts it short
FIDGET_S = 1.0  # for which a hand that moves outside the house delays a reading
BUSY_INTERVAL_S = 2.5  # between readings while it goes on moving
MAX_FRAME_GAP_S = 1.2  # a whole shot could fit in a longer one
SLOW_FRAME_S = 0.45  # and in this, enough of one to lose its track
RETRY_S = 2.0  # between searches for a board that is not there
MIN_SHARPNESS = 0.92  # as a share of what it was at the fit
HUNTING_S, BLURRED_S = 1.0, 3.0  # autofocus is back after the first; after the second the blur is measured
AVERAGED_FRAMES, SAME_DRIFT_PX = 4, 0.1
NEW_LIGHT, LIGHT_CHECK_S = 0.15, 1.0  # the change in any channel that calls for a new exposure
SECOND_LOOK_S = 0.3  # after a reading, for the next to be of other frames
BARE_REACH = 1.3  # house radii; pieces farther out may be waiting beside the board


@dataclass(frozen=True, eq=False)
class Rest:
    observation: Observation
    picture: Picture
    hints: tuple[Point, ...] = ()  # where the detector was told to look


@dataclass(frozen=True, eq=False)
class _Frame:
    at_s: float
    picture: Picture
    steady: SteadyFrame


@dataclass
class _Timers:
    """When each thing last happened, on the frames' clock."""

    motion_s: float  # anything on the board
    play_s: float  # a piece, or a hand over the house
    piece_s: float = -math.inf
    reading_s: float = -math.inf
    light_check_s: float = -math.inf

    def is_at_rest(self, at_s: float) -> bool:
        only_fidgeting = at_s - self.play_s >= FIDGET_S and at_s - self.reading_s >= BUSY_INTERVAL_S
        return only_fidgeting or (at_s - self.motion_s >= REST_S and at_s - self.reading_s >= SECOND_LOOK_S)

    def note(self, activity: Activity, at_s: float) -> None:
        if activity.on_board:
            self.motion_s = at_s
        if activity.pieces or activity.over_house:
            self.play_s = at_s
        if activity.pieces:
            self.piece_s = at_s


class _Watch:
    """One board, for as long as the camera keeps its place."""

    def __init__(
        self,
        board: Board,
        picture: Picture,
        config: TableConfig,
        at_s: float,
        was_covered: bool | None = None,
    ) -> None:
        self.config, self.started_s = config, at_s
        self.was_covered = was_covered  # when it was found; None until the first reading tells
        self.stabiliser = Stabiliser(board, picture.bgr)
        steady = self.stabiliser.steady(picture.bgr)
        self.fit = FittedBoard(board, picture, steady, NO_DRIFT)
        self.tracker = MotionTracker(self.stabiliser, board.layout, steady)
        self.timers = _Timers(at_s, at_s)
        self.still_frames = deque([_Frame(at_s, picture, steady)], maxlen=AVERAGED_FRAMES)

    def _has_stone_unread(self) -> bool:
        return self.config.rules.on_sheet and self.timers.piece_s > self.timers.reading_s

    def min_interval_s(self) -> float:
        return STONE_INTERVAL_S if self._has_stone_unread() else FRAME_INTERVAL_S

    def has_paused(self) -> bool:
        """Whether a stone had stopped. A coin that seems to may only be spinning over its own colour."""
        last = self.still_frames[-1]
        was_still = last.at_s - self.timers.motion_s >= PAUSE_S
        return self._has_stone_unread() and was_still and last.steady.alignment.is_aligned

    def has_new_light(self, frame: _Frame) -> bool:
        if frame.at_s - self.timers.light_check_s < LIGHT_CHECK_S:
            return False
        self.timers.light_check_s = frame.at_s
        return self.fit.light_change(frame.steady) > NEW_LIGHT

    def suits(self, bgr: Image, config: TableConfig) -> bool:
        same_shape = self.fit.board.camera.lens.resized((bgr.shape[1], bgr.shape[0])) is not None
        return same_shape and (config.rules.name, config.lens) == (self.config.rules.name, self.config.lens)


class Observer:
    """For one thread, but for `look_again` and `read_still`. Frames carry their own times."""

    def __init__(self, config: Callable[[], TableConfig], locate: Locate = locate_board) -> None:
        """The set-up is asked for at each use, since finding a saved board may change it."""
        self._config, self._locate = config, locate
        self.status: Status = "searching"
        self.light_changed_s = -math.inf
        self._watch: _Watch | None = None
        self._position: Position | None = None
        self._is_due = False  # a reading is wanted, whatever has moved
        self._has_moved = False  # one is, if the motion came to anything
        self._frame_s = self._searched_s = -math.inf
        self._unseen_s = NEVER_SEEN_S

    def forget(self) -> None:
        """Look for a board from scratch."""
        self._watch, self._searched_s, self.status = None, -math.inf, "searching"

    def look_again(self) -> None:
        """Read the next rest, even if nothing moves."""
        self._is_due = True

    def read_still(self, picture: Picture) -> Position | None:
        """What a picture of any size and field shows, in the frames' own board frame and with their lines."""
        fit = self._watch.fit if self._watch else None
        board = fit.found_again(picture, self._find) if fit else None
        if fit is None or board is None or board.layout is not fit.board.layout:
            return None
        return detect_pieces(picture, self._config(), board=board, hints=self._known_places())

    def see(self, picture: Picture, at_s: float) -> Rest | None:
        """Take the next frame. A rest comes once each time that the board falls still."""
        gap_s = at_s - self._frame_s
        if self._watch and 0 <= gap_s < self._watch.min_interval_s():
            return None
        self._frame_s = at_s
        if self._watch and not self._watch.suits(picture.bgr, self._config()):
            self.forget()
        if not 0 <= gap_s <= MAX_FRAME_GAP_S or self.status == "searching":
            self._unseen_s, self._is_due = min(self._unseen_s + abs(gap_s), NEVER_SEEN_S), True
        if self._watch is None:
            self._search(picture, at_s)
            return None
        frame = _Frame(at_s, picture, self._watch.stabiliser.steady(picture.bgr))
        return self._watch_frame(self._watch, frame, gap_s)

    def _watch_frame(self, watch: _Watch, frame: _Frame, gap_s: float) -> Rest | None:
        moved, rest = watch.tracker.moved(frame.steady, frame.at_s), None
        if moved is not None:
            rest = self._read(watch, frame.at_s) if watch.has_paused() else None
            self._follow(watch, frame, moved)
            self._unseen_s += gap_s if SLOW_FRAME_S < gap_s <= MAX_FRAME_GAP_S else 0
        watch.still_frames.append(frame)
        self._is_due |= watch.has_new_light(frame)
        is_ready = (self._is_due or self._has_moved) and watch.timers.is_at_rest(frame.at_s)
        if rest or not (is_ready and self._is_readable(watch, frame)):
            return rest
        if self._is_due or self._may_have_changed(watch, frame):
            return self._read(watch, frame.at_s)
        self._has_moved, self.status = False, self._resting_status
        return None

    def _may_have_changed(self, watch: _Watch, frame: _Frame) -> bool:
        """Not if hands have only fidgeted, or come and gone away from the pieces."""
        motion, radius = watch.tracker.summary(0.0), self._piece_radius
        if not frame.steady.alignment.is_aligned or any(track.travel > radius for track in motion.tracks):
            return True
        places = [piece.at for piece in self._position.pieces] if self._position else []
        return any(map(motion.hand_reached, [(0.0, 0.0), *places])) or bool(
            watch.tracker.changed_places(frame.steady, radius)
        )

    @property
    def _resting_status(self) -> Status:
        covers = self._position.covers if self._position else ()
        return "hand" if any(found.kind == "hand" and found.nearest < 1 for found in covers) else "ready"

    def _search(self, picture: Picture, at_s: float) -> None:
        if at_s - self._searched_s >= RETRY_S:
            self._searched_s = at_s
            if board := self._find(picture):
                self._watch, self._searched_s = _Watch(board, picture, self._config(), at_s), -math.inf

    def _find(self, picture: Picture) -> Board | None:
        return self._locate(picture, self._config())

    @property
    def _piece_radius(self) -> float:
        return self._position.shape.radius if self._position and self._position.pieces else DEFAULT_RADIUS

    def _follow(self, watch: _Watch, frame: _Frame, moved: Image) -> None:
        activity = watch.tracker.follow(frame.steady, moved, frame.at_s, self._piece_radius)
        watch.timers.note(activity, frame.at_s)
        if activity.on_board:
            may_be_hand = activity.is_hand or (self._position is not None and self._position.covers)
            if not (self._has_moved and may_be_hand):  # only a hand fidgets, and that takes time to tell
                watch.timers.play_s = frame.at_s
            watch.still_frames.clear()
            self._has_moved = True
            if self.status != "searching":
                self.status = "hand" if activity.is_hand and not activity.pieces else "moving"

    def _is_readable(self, watch: _Watch, frame: _Frame) -> bool:
        if frame.at_s - self._searched_s < RETRY_S and watch.timers.motion_s <= self._searched_s:
            return False
        waited_s = frame.at_s - watch.timers.play_s
        is_blurred = frame.steady.alignment.sharpness < MIN_SHARPNESS * watch.fit.frame.alignment.sharpness
        if is_blurred and frame.steady.alignment.is_aligned and waited_s < BLURRED_S:
            self.status = "blurred" if waited_s > HUNTING_S else self.status
            return False
        return True

    def _read(self, watch: _Watch, at_s: float) -> Rest | None:
        steady, picture = watch.still_frames[-1].steady, _averaged(watch.still_frames)
        hints = self._hints(watch.tracker.changed_places(steady, self._piece_radius))
        if watch.fit.light_change(steady) > NEW_LIGHT:
            self.light_changed_s = at_s
        fit = watch.fit.updated(picture, steady, watch.stabiliser) if steady.alignment.is_aligned else None
        board = fit.board if fit else watch.fit.found_again(picture, self._find)
        position = detect_pieces(picture, self._config(), board=board, hints=hints) if board else None
        if position is None:
            self.status, self._searched_s = "searching", at_s
            return None
        motion = watch.tracker.summary(self._unseen_s if fit else max(self._unseen_s, MAX_FRAME_GAP_S))
        self._watch = watch = self._next_watch(watch, fit, position, picture, at_s)
        watch.timers.reading_s = at_s
        self._position, self._unseen_s = position, 0.0
        self._is_due = self._has_moved = False
        self.status = self._resting_status
        return Rest(Observation(at_s, position, motion), picture, hints)

    def _next_watch(
        self, watch: _Watch, fit: FittedBoard | None, position: Position, picture: Picture, at_s: float
    ) -> _Watch:
        if fit is None:
            return _Watch(position.board, picture, self._config(), at_s)
        is_bare = not position.covers and all(piece.distance > BARE_REACH for piece in position.pieces)
        # Hands and pieces can hide a line, so a board that was found under them is found again once bare.
        if is_bare and watch.was_covered and (board := self._find(picture)):
            return _Watch(board, picture, self._config(), at_s, was_covered=False)
        if watch.was_covered is None:
            watch.was_covered = not is_bare or watch.timers.motion_s > watch.started_s
        watch.fit = fit
        watch.tracker.restart(watch.still_frames[-1].steady)
        return watch

    def _hints(self, changed: Sequence[Point]) -> tuple[Point, ...]:
        """Where a piece lay and nothing has changed, and where something has changed and no piece lay."""
        known, reach = self._known_places(), 2 * self._piece_radius
        pairs = ((known, changed), (changed, known))
        return tuple(
            at
            for ones, others in pairs
            for at in ones
            if all(math.dist(at, other) > reach for other in others)
        )

    def _known_places(self) -> list[Point]:
        pieces = self._position.pieces if self._position else ()
        return [piece.at for piece in pieces if not piece.is_doubtful]


def _averaged(frames: Sequence[_Frame]) -> Picture:
    """The mean of the last frame and of those before it that lie exactly as it does, which has less noise."""
    last = frames[-1]
    alike = [
        frame.picture.bgr
        for frame in frames
        if frame.picture.bgr.shape == last.picture.bgr.shape
        and math.dist(frame.steady.alignment.drift_px, last.steady.alignment.drift_px) <= SAME_DRIFT_PX
        and frame.steady.alignment.sharpness >= MIN_SHARPNESS * last.steady.alignment.sharpness
    ]
    mean = alike[0]
    for count, bgr in enumerate(alike[1:], start=2):
        mean = np.asarray(cv2.addWeighted(mean, 1 - 1 / count, bgr, 1 / count, 0), np.uint8)
    return Picture(mean, last.picture.focal_px)
