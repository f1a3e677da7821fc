"""Watching frames for the board to come to rest. Reading a rest is slow, so that is handed on as a job."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from calibration.arrays import Image
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.reader import Look, Reader, Rest
from scorer.live.story.tracks import MIN_UNSEEN_S, NEVER_SEEN_S, Motion
from scorer.live.watch import NEW_LIGHT, Watch, WatchedFrame
from scorer.pieces.locate import Locate
from scorer.position import Position

Status: TypeAlias = Literal["searching", "ready", "moving", "hand", "blurred"]

ON_THE_SPOT_S = 2.5  # for which a coin may spin in one place, as a blur that shows no motion
EARLY_FRAMES = 2  # the last of a pause, which are read while the rest is waited out
SLOW_FRAME_S = 0.45  # enough of a shot fits in a longer gap to lose its track
RETRY_S = 2.0  # between searches for a board that is not there
HUNTING_S, BLURRED_S = 1.0, 3.0  # autofocus is back after the first; after the second the blur is measured
BARE_REACH = 1.3  # house radii; pieces farther out may be waiting beside the board


@dataclass(frozen=True, eq=False)
class Job:
    """Jobs are run in order, on any one thread."""

    run: Callable[[], Rest | None]
    is_early: bool = False  # it gives no rest, and only spares a later job its work
    is_awaited: bool = False  # the print is lost, so nothing can be watched until it has run


class Observer:
    """One thread feeds it frames, which carry their own times."""

    def __init__(
        self, config: Callable[[], TableConfig], locate: Locate, is_mid_end: Callable[[], bool]
    ) -> None:
        """The set-up is asked for at each use, since finding a saved board may change it."""
        self._config, self._is_mid_end, self._reader = config, is_mid_end, Reader(config, locate, is_mid_end)
        self.light_changed_s = -math.inf
        self._watch: Watch | None = None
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
            watch, WatchedFrame(at_s, picture, watch.fit.stabiliser.steady(picture.bgr)), gap_s
        )

    def _watch_frame(self, watch: Watch, frame: WatchedFrame, gap_s: float) -> Job | None:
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

    def _may_have_changed(self, watch: Watch, frame: WatchedFrame) -> bool:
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
                self._watch, self._searched_s = Watch(board, picture, self._config(), at_s), -math.inf

    def _follow(self, watch: Watch, frame: WatchedFrame, moved: Image) -> None:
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

    def _is_readable(self, watch: Watch, frame: WatchedFrame) -> bool:
        if frame.at_s - self._searched_s < RETRY_S and watch.timers.motion_s <= self._searched_s:
            return False
        waited_s = frame.at_s - watch.timers.play_s
        if watch.is_blurred(frame) and frame.steady.alignment.is_aligned and waited_s < BLURRED_S:
            self._activity, watch.early = "blurred" if waited_s > HUNTING_S else self._activity, None
            return False
        return True

    def _rest(self, watch: Watch, look: Look, at_s: float) -> Job:
        """Watching begins afresh at once. Where the print is lost, the reading will bring a new watch."""
        motion, is_aligned = watch.tracker.summary(self._unseen_s), look.steady.alignment.is_aligned
        if is_aligned:
            watch.tracker.restart(watch.still_frames[-1].steady)
        if watch.fit.light_change(look.steady) > NEW_LIGHT:
            self.light_changed_s = at_s
        watch.timers.reading_s, watch.early, self._spin_over_s = at_s, None, math.inf
        self._is_due, self._has_moved, self._activity, self._unseen_s = False, False, None, 0.0
        return Job(partial(self._read, watch, look, motion, at_s), is_awaited=self._is_lost or not is_aligned)

    def _read(self, watch: Watch, look: Look, motion: Motion, at_s: float) -> Rest | None:
        """As a job, while later frames may be being watched."""
        spin, self._spin = self._spin, None
        rest, fit = self._reader.read(look, watch.fit, spin.then(motion) if spin else motion, at_s)
        self._is_lost = rest is None
        if rest is None:
            self._searched_s, self._unseen_s, self._spin = at_s, self._unseen_s + motion.unseen_s, spin
            return None
        position, picture = rest.observation.position, rest.picture
        if fit is None:
            self._watch = Watch(position.board, picture, self._config(), at_s)
            self._watch.timers.reading_s = at_s
            return rest
        watch.fit = fit
        arrivals = {*look.changed} & {*rest.hints}
        if not spin and arrivals and any(map(rest.observation.sight(self._config()).may_spin_at, arrivals)):
            self._spin, self._spin_over_s = motion, at_s + ON_THE_SPOT_S
            return None
        is_bare = not position.covers and all(piece.distance > BARE_REACH for piece in position.pieces)
        if watch.was_covered is None:
            watch.was_covered = not is_bare or watch.timers.motion_s > watch.started_s
        # Hands and pieces can hide a line, so a board that was found under them is found again once bare.
        elif is_bare and watch.was_covered and (board := self._reader.find(picture)):
            new = Watch(board, picture, self._config(), at_s, was_covered=False)
            self._watch = new if watch.timers.motion_s < at_s else self._watch  # unless play has gone on
        return rest
