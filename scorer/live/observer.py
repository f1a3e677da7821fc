"""Watching frames for the board to come to rest. Reading a rest is slow, so that is handed on as a job."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import cv2
import numpy as np

from calibration.arrays import Image
from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.board_tracker import FittedBoard
from scorer.live.reader import Look, Reader, Rest
from scorer.live.stabiliser import NO_DRIFT, Stabiliser, SteadyFrame
from scorer.live.story.tracks import MIN_UNSEEN_S, NEVER_SEEN_S, Motion
from scorer.live.tracker import Activity, MotionTracker
from scorer.pieces.locate import Locate
from scorer.position import Position

Status: TypeAlias = Literal["searching", "ready", "moving", "hand", "blurred"]

# The least time between frames that are looked at. A stone is quick, and the next may follow it at once.
FRAME_INTERVAL_S, STONE_INTERVAL_S = 0.09, 0.06
REST_S = 0.39  # of stillness; a stone's last millimetre takes less
PAUSE_S = 0.19  # of stillness after a stone, which is a rest too if the next shot or a hand cuts it short
ON_THE_SPOT_S = 2.5  # for which a coin may spin in one place, as a blur that shows no motion
EARLY_FRAMES = 2  # the last of a pause, which are read while the rest is waited out
FIDGET_S = 1.0  # for which a hand that moves outside the house delays a reading
BUSY_INTERVAL_S = 2.5  # between readings while it goes on moving
SLOW_FRAME_S = 0.45  # enough of a shot fits in a longer gap to lose its track
RETRY_S = 2.0  # between searches for a board that is not there
MIN_SHARPNESS = 0.92  # as a share of what it was at the fit
HUNTING_S, BLURRED_S = 1.0, 3.0  # autofocus is back after the first; after the second the blur is measured
AVERAGED_FRAMES, SAME_DRIFT_PX = 4, 0.1
NEW_LIGHT, LIGHT_CHECK_S = 0.15, 1.0  # the change in any channel that calls for a new exposure
SECOND_LOOK_S = 0.3  # after a reading, for the next to be of other frames
BARE_REACH = 1.3  # house radii; pieces farther out may be waiting beside the board


@dataclass(frozen=True, eq=False)
class Job:
    """Jobs are run in order, on any one thread."""

    run: Callable[[], Rest | None]
    is_early: bool = False  # it gives no rest, and only spares a later job its work
    is_awaited: bool = False  # the print is lost, so nothing can be watched until it has run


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
        stabiliser = Stabiliser(board, picture.bgr)
        steady = stabiliser.steady(picture.bgr)
        self.fit = FittedBoard(board, picture, steady, NO_DRIFT, stabiliser)
        self.tracker = MotionTracker(stabiliser, board.layout, steady)
        self.timers = _Timers(at_s, at_s)
        self.still_frames = deque([_Frame(at_s, picture, steady)], maxlen=AVERAGED_FRAMES)
        self.early: Look | None = None  # taken since the last motion

    def min_interval_s(self) -> float:
        is_quick = self.config.rules.on_sheet and self.timers.piece_s > self.timers.reading_s
        return STONE_INTERVAL_S if is_quick else FRAME_INTERVAL_S

    def has_just_paused(self, frame: _Frame, is_mid_end: bool) -> bool:
        """A coin stops dead. A stone creeps, which matters where it may be scored."""
        timers, creeps = self.timers, self.config.rules.on_sheet and not is_mid_end
        pause_s = PAUSE_S if creeps else self.min_interval_s()
        has_stopped = timers.piece_s > timers.reading_s and frame.at_s - timers.motion_s >= pause_s
        return has_stopped and not self.early and frame.steady.alignment.is_aligned

    @property
    def has_stone_rested(self) -> bool:
        """A coin that seemed to stop may only have been spinning over its own colour."""
        return self.config.rules.on_sheet and self.still_frames[-1].at_s - self.timers.motion_s >= PAUSE_S

    def is_blurred(self, frame: _Frame) -> bool:
        return frame.steady.alignment.sharpness < MIN_SHARPNESS * self.fit.frame.alignment.sharpness

    def look(self, piece_radius: float, frames: int = AVERAGED_FRAMES) -> Look:
        steady = self.still_frames[-1].steady
        changed = self.tracker.changed_places(steady, piece_radius)
        still = [*self.still_frames][-frames:]
        if self.config.rules.on_sheet:  # the frame that showed the last motion may show the stone short
            still = [one for one in still[:-1] if one.at_s > self.timers.piece_s] + still[-1:]
        return Look(_averaged(still), steady, changed)

    def has_new_light(self, frame: _Frame) -> bool:
        if frame.at_s - self.timers.light_check_s < LIGHT_CHECK_S:
            return False
        self.timers.light_check_s = frame.at_s
        return self.fit.light_change(frame.steady) > NEW_LIGHT

    def suits(self, bgr: Image, config: TableConfig) -> bool:
        same_shape = self.fit.board.camera.lens.resized((bgr.shape[1], bgr.shape[0])) is not None
        return same_shape and (config.rules.name, config.lens) == (self.config.rules.name, self.config.lens)


class Observer:
    """One thread feeds it frames, which carry their own times."""

    def __init__(
        self, config: Callable[[], TableConfig], locate: Locate, is_mid_end: Callable[[], bool]
    ) -> None:
        """The set-up is asked for at each use, since finding a saved board may change it."""
        self._config, self._is_mid_end, self._reader = config, is_mid_end, Reader(config, locate, is_mid_end)
        self.light_changed_s = -math.inf
        self._watch: _Watch | None = None
        self._is_lost = True  # no board was found at the last reading
        self._activity: Status | None = None  # since the last rest
        self._is_due = False  # a reading is wanted, whatever has moved
        self._has_moved = False  # one is, if the motion came to anything
        self._frame_s = self._searched_s = -math.inf
        self._unseen_s = NEVER_SEEN_S
        # The motion of a spin that may not be over, which goes with the next rest; and when that is due.
        self._spin: Motion | None = None
        self._spin_over_s = math.inf

    @property
    def status(self) -> Status:
        is_under_a_hand = any(one.kind == "hand" and one.nearest < 1 for one in self._reader.covers)
        return "searching" if self._is_lost else self._activity or ("hand" if is_under_a_hand else "ready")

    @property
    def next_s(self) -> float:
        """The time before which a frame would be passed over."""
        return self._frame_s + (watch.min_interval_s() if (watch := self._watch) else 0)

    def look_again(self) -> None:
        """Read the next rest, even if nothing moves. From any thread."""
        self._is_due = True

    def read_still(self, picture: Picture) -> Position | None:
        """From any thread."""
        return self._reader.read_still(picture, watch.fit) if (watch := self._watch) else None

    def see(self, picture: Picture, at_s: float) -> Job | None:
        """Take the next frame. A job that gives a rest comes once each time that the board falls still."""
        if self._frame_s <= at_s < self.next_s:
            return None
        gap_s, self._frame_s = at_s - self._frame_s, at_s
        if self._watch and not self._watch.suits(picture.bgr, self._config()):
            self._watch, self._searched_s, self._is_lost = None, -math.inf, True
        if not 0 <= gap_s <= MIN_UNSEEN_S or self._is_lost:
            self._unseen_s, self._is_due = min(self._unseen_s + abs(gap_s), NEVER_SEEN_S), True
        if (watch := self._watch) is None:
            self._search(picture, at_s)
            return None
        return self._watch_frame(
            watch, _Frame(at_s, picture, watch.fit.stabiliser.steady(picture.bgr)), gap_s
        )

    def _watch_frame(self, watch: _Watch, frame: _Frame, gap_s: float) -> Job | None:
        moved, job = watch.tracker.moved(frame.steady, frame.at_s), None
        if moved is not None:
            if watch.early and watch.has_stone_rested:
                job = self._rest(watch, watch.early, frame.at_s)
            self._follow(watch, frame, moved)
            self._unseen_s += gap_s if SLOW_FRAME_S < gap_s <= MIN_UNSEEN_S else 0
        watch.still_frames.append(frame)
        self._is_due |= watch.has_new_light(frame) or frame.at_s > self._spin_over_s
        is_ready = (self._is_due or self._has_moved) and watch.timers.is_at_rest(frame.at_s)
        if not (job or is_ready) and watch.has_just_paused(frame, self._is_mid_end()):
            watch.early = look = watch.look(self._reader.piece_radius, EARLY_FRAMES)
            return Job(lambda: self._reader.read_ahead(look, watch.fit), is_early=True)
        if job or not (is_ready and self._is_readable(watch, frame)):
            return job
        if self._is_due or self._may_have_changed(watch, frame):
            look = watch.early or replace(
                watch.look(self._reader.piece_radius), is_second=not self._has_moved
            )
            return self._rest(watch, look, frame.at_s)
        self._has_moved, self._activity, watch.early = False, None, None
        return None

    def _may_have_changed(self, watch: _Watch, frame: _Frame) -> bool:
        """Not if hands have only fidgeted, or come and gone away from the pieces."""
        motion, radius = watch.tracker.summary(0.0), self._reader.piece_radius
        if not frame.steady.alignment.is_aligned or any(track.travel > radius for track in motion.tracks):
            return True
        return any(map(motion.hand_reached, [(0.0, 0.0), *self._reader.places])) or bool(
            watch.tracker.changed_places(frame.steady, radius)
        )

    def _search(self, picture: Picture, at_s: float) -> None:
        if at_s - self._searched_s >= RETRY_S:
            self._searched_s = at_s
            if board := self._reader.find(picture):
                self._watch, self._searched_s = _Watch(board, picture, self._config(), at_s), -math.inf

    def _follow(self, watch: _Watch, frame: _Frame, moved: Image) -> None:
        covers = [cover.outline for cover in self._reader.covers]
        activity = watch.tracker.follow(frame.steady, moved, frame.at_s, self._reader.piece_radius, covers)
        watch.timers.note(activity, frame.at_s)
        if activity.on_board:
            may_be_hand = activity.is_hand or self._reader.covers
            if not (self._has_moved and may_be_hand):  # only a hand fidgets, and that takes time to tell
                watch.timers.play_s = frame.at_s
            watch.still_frames.clear()
            self._has_moved, watch.early = True, None
            self._activity = "hand" if activity.is_hand and not activity.pieces else "moving"

    def _is_readable(self, watch: _Watch, frame: _Frame) -> bool:
        if frame.at_s - self._searched_s < RETRY_S and watch.timers.motion_s <= self._searched_s:
            return False
        waited_s = frame.at_s - watch.timers.play_s
        if watch.is_blurred(frame) and frame.steady.alignment.is_aligned and waited_s < BLURRED_S:
            self._activity, watch.early = "blurred" if waited_s > HUNTING_S else self._activity, None
            return False
        return True

    def _rest(self, watch: _Watch, look: Look, at_s: float) -> Job:
        """Watching begins afresh at once. Where the print is lost, the reading will bring a new watch."""
        motion, is_aligned = watch.tracker.summary(self._unseen_s), look.steady.alignment.is_aligned
        if is_aligned:
            watch.tracker.restart(watch.still_frames[-1].steady)
        if watch.fit.light_change(look.steady) > NEW_LIGHT:
            self.light_changed_s = at_s
        watch.timers.reading_s, watch.early, self._spin_over_s = at_s, None, math.inf
        self._is_due, self._has_moved, self._activity, self._unseen_s = False, False, None, 0.0
        return Job(partial(self._read, watch, look, motion, at_s), is_awaited=self._is_lost or not is_aligned)

    def _read(self, watch: _Watch, look: Look, motion: Motion, at_s: float) -> Rest | None:
        """As a job, while later frames may be being watched."""
        spin, self._spin = self._spin, None
        rest, fit = self._reader.read(look, watch.fit, spin.then(motion) if spin else motion, at_s)
        self._is_lost = rest is None
        if rest is None:
            self._searched_s, self._unseen_s, self._spin = at_s, self._unseen_s + motion.unseen_s, spin
            return None
        position, picture = rest.observation.position, rest.picture
        if fit is None:
            self._watch = _Watch(position.board, picture, self._config(), at_s)
            self._watch.timers.reading_s = at_s
            return rest
        watch.fit = fit
        if not spin and any(
            map(rest.observation.sight(self._config()).may_spin_at, {*look.changed} & {*rest.hints})
        ):
            self._spin, self._spin_over_s = motion, at_s + ON_THE_SPOT_S
            return None
        is_bare = not position.covers and all(piece.distance > BARE_REACH for piece in position.pieces)
        if watch.was_covered is None:
            watch.was_covered = not is_bare or watch.timers.motion_s > watch.started_s
        # Hands and pieces can hide a line, so a board that was found under them is found again once bare.
        elif is_bare and watch.was_covered and (board := self._reader.find(picture)):
            new = _Watch(board, picture, self._config(), at_s, was_covered=False)
            self._watch = new if watch.timers.motion_s < at_s else self._watch  # unless play has gone on
        return rest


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
