"""Reading a picture at places on the board."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from scorer.seeing.colours import white_of


class Sampler:
    """A picture of a known board, halved as often as a reader's step allows."""

    def __init__(self, bgr: Image, board: Board) -> None:
        self.board = board
        self.camera = board.camera
        self.white = white_of(board)
        self.px_per_radius = board.camera.house_radius_px
        self._halvings = [bgr]

    def level_for(self, step: float) -> int:
        """The smallest copy whose pixels are no larger than a step of this many house radii."""
        return max(0, int(np.log2(max(step * self.px_per_radius, 1e-9))))

    def in_picture(self, pixels: Floats, border_px: float = 0.0) -> Mask:
        height, width = self._halvings[0].shape[:2]
        u, v = pixels[..., 0] - border_px, pixels[..., 1] - border_px
        inside: Mask = (
            (u >= 0) & (v >= 0) & (u <= width - 1 - 2 * border_px) & (v <= height - 1 - 2 * border_px)
        )
        return inside

    def read(self, pixels: Floats, level: int) -> Image:
        """The colours at (..., columns, 2) pixels of the full-size picture."""
        while len(self._halvings) <= level:
            last = self._halvings[-1]
            height, width = max(1, last.shape[0] // 2), max(1, last.shape[1] // 2)
            even = last[: 2 * height, : 2 * width]
            self._halvings.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        if not pixels.size:
            return np.zeros((*pixels.shape[:-1], 3), np.uint8)
        shrink = np.float32(0.5**level)
        places = pixels.astype(np.float32, copy=False).reshape(-1, pixels.shape[-2], 2)
        places = places * shrink + (shrink - 1) / 2
        read = cv2.remap(
            self._halvings[level], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )  # type: ignore[call-overload,unused-ignore]
        colours: Image = read.reshape(*pixels.shape[:-1], 3)
        return colours
