"""Keeping the fit of one board true while the camera sways, the light changes or the table is knocked."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.board import Board
from calibration.locate import refit_board
from calibration.registration import estimate_rotation, moved_in_picture, rotate_frame
from scorer.images.picture import Picture
from scorer.live.stabiliser import Stabiliser, SteadyFrame

MAX_DRIFT_PX = 0.015  # of a steady frame: about 0.04 mm
MAX_BLUR_CHANGE = 0.03  # of the sharpness
MAX_MOVE_PX, MAX_MOVED_BLUR_CHANGE = 1.0, 0.08  # the same, for a fit that is only moved with the print
MOVED_SD = 0.001  # house radii, by which that may miss a new fit
MAX_LIGHT_CHANGE = 0.08  # in any channel; the fit holds the print's colours too
MIN_PRINT_CORRELATION = 0.4  # of two pictures of one board, turned to match


@dataclass(frozen=True, eq=False)
class FittedBoard:
    board: Board
    picture: Picture  # that it was fitted to
    frame: SteadyFrame
    drift_px: Floats
    stabiliser: Stabiliser

    def light_change(self, frame: SteadyFrame) -> float:
        """The most by which a channel has changed since the fit, as a logarithm."""
        return float(np.abs(np.log(_usual_levels(frame) / _usual_levels(self.frame))).max())

    def moved(self, picture: Picture, frame: SteadyFrame) -> Board | None:
        """The board in a later picture, with no new fit; None if it needs one."""
        drift_px = self.stabiliser.exact_drift_px(picture.bgr, frame.alignment.drift_px)
        if not self._suits(picture, frame, drift_px, MAX_MOVE_PX, MAX_MOVED_BLUR_CHANGE):
            return None
        movement = self.stabiliser.movement(picture.bgr.shape[1], self.drift_px, drift_px)
        return replace(
            moved_in_picture(self.board, movement), warp_sd=math.hypot(self.board.warp_sd, MOVED_SD)
        )

    def updated(self, picture: Picture, frame: SteadyFrame) -> Self | None:
        """The fit for a later picture in which the print has been followed."""
        drift_px = self.stabiliser.exact_drift_px(picture.bgr, frame.alignment.drift_px)
        if self._suits(picture, frame, drift_px, MAX_DRIFT_PX, MAX_BLUR_CHANGE):
            return self
        if board := refit_board(picture.bgr, self.board):
            board = rotate_frame(board, self.stabiliser.turn_of(board, drift_px), self.board)
            return type(self)(board, picture, frame, drift_px, self.stabiliser)
        return (
            self
            if self._lies_within(MAX_DRIFT_PX, picture, drift_px) or "from_taps" in self.board.flags
            else None
        )

    def _suits(
        self, picture: Picture, frame: SteadyFrame, drift_px: Floats, reach_px: float, blur_change: float
    ) -> bool:
        as_sharp = math.isclose(
            frame.alignment.sharpness, self.frame.alignment.sharpness, rel_tol=blur_change
        )
        return (
            self._lies_within(reach_px, picture, drift_px)
            and as_sharp
            and self.light_change(frame) < MAX_LIGHT_CHANGE
        )

    def _lies_within(self, reach_px: float, picture: Picture, drift_px: Floats) -> bool:
        return picture.bgr.shape == self.picture.bgr.shape and math.dist(drift_px, self.drift_px) < reach_px

    def found_again(self, picture: Picture, find: Callable[[Picture], Board | None]) -> Board | None:
        """The board after a knock, in the frame and with the lines that it had; or any other board."""
        board = None
        for search in (partial(refit_board, picture.bgr, self.board), partial(find, picture)):
            board = search()
            if board and (same := self.in_own_frame(picture, board)):
                return same
        return board

    def in_own_frame(self, picture: Picture, board: Board) -> Board | None:
        """Another picture's fit, turned to this one's frame; None if the prints do not match."""
        angle, correlation = estimate_rotation(self.picture.bgr, self.board, picture.bgr, board)
        return rotate_frame(board, angle, self.board) if correlation > MIN_PRINT_CORRELATION else None


def _usual_levels(frame: SteadyFrame) -> Floats:
    return np.asarray(np.median(cv2.resize(frame.bgr, (16, 16)).reshape(-1, 3), axis=0) + 1)
