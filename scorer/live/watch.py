"""One board under watch: its fit, what has moved on it and when, and its last still frames."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Image
from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.board_tracker import FittedBoard
from scorer.live.reader import Look
from scorer.live.stabiliser import NO_DRIFT, Stabiliser, SteadyFrame
from scorer.live.tracker import Activity, MotionTracker

# The least time between frames that are looked at. A stone is quick, and the next may follow it at once.
FRAME_INTERVAL_S, STONE_INTERVAL_S = 0.09, 0.06
REST_S = 0.39  # of stillness; a stone's last millimetre takes less
PAUSE_S = 0.19  # of stillness after a stone, which is a rest too if the next shot or a hand cuts it short
FIDGET_S = 1.0  # for which a hand that moves outside the house delays a reading
BUSY_INTERVAL_S = 2.5  # between readings while it goes on moving
MIN_SHARPNESS = 0.92  # as a share of what it was at the fit
AVERAGED_FRAMES, SAME_DRIFT_PX = 4, 0.1
NEW_LIGHT, LIGHT_CHECK_S = 0.15, 1.0  # the change in any channel that calls for a new exposure
SECOND_LOOK_S = 0.3  # after a reading, for the next to be of other frames


@dataclass(frozen=True, eq=False)
class WatchedFrame:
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


class Watch:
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
        self.still_frames = deque([WatchedFrame(at_s, picture, steady)], maxlen=AVERAGED_FRAMES)
        self.early: Look | None = None  # taken since the last motion

    def min_interval_s(self) -> float:
        is_sliding = self.config.rules.on_sheet and self.timers.piece_s > self.timers.reading_s
        return STONE_INTERVAL_S if is_sliding else FRAME_INTERVAL_S

    def has_just_paused(self, frame: WatchedFrame, is_mid_end: bool) -> bool:
        """A coin stops dead. A stone creeps, which matters where it may be scored."""
        timers, creeps = self.timers, self.config.rules.on_sheet and not is_mid_end
        pause_s = PAUSE_S if creeps else self.min_interval_s()
        has_stopped = timers.piece_s > timers.reading_s and frame.at_s - timers.motion_s >= pause_s
        return has_stopped and not self.early and frame.steady.alignment.is_aligned

    @property
    def has_stone_rested(self) -> bool:
        """A coin that seemed to stop may only have been spinning over its own colour."""
        return self.config.rules.on_sheet and self.still_frames[-1].at_s - self.timers.motion_s >= PAUSE_S

    def is_blurred(self, frame: WatchedFrame) -> bool:
        return frame.steady.alignment.sharpness < MIN_SHARPNESS * self.fit.frame.alignment.sharpness

    def look(self, piece_radius: float, frames: int = AVERAGED_FRAMES) -> Look:
        steady = self.still_frames[-1].steady
        changed = self.tracker.changed_places(steady, piece_radius)
        still = [*self.still_frames][-frames:]
        if self.config.rules.on_sheet:  # the frame that showed the last motion may show the stone short
            still = [one for one in still[:-1] if one.at_s > self.timers.piece_s] + still[-1:]
        return Look(_averaged(still), steady, changed)

    def has_new_light(self, frame: WatchedFrame) -> bool:
        if frame.at_s - self.timers.light_check_s < LIGHT_CHECK_S:
            return False
        self.timers.light_check_s = frame.at_s
        return self.fit.light_change(frame.steady) > NEW_LIGHT

    def suits(self, bgr: Image, config: TableConfig) -> bool:
        same_shape = self.fit.board.camera.lens.resized((bgr.shape[1], bgr.shape[0])) is not None
        return same_shape and (config.rules.name, config.lens) == (self.config.rules.name, self.config.lens)


def _averaged(frames: Sequence[WatchedFrame]) -> Picture:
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
