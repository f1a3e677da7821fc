"""Reading a picture at places on the board."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from scorer.pictures.picture import Picture
from scorer.seeing.colours import white_of

GOOD_JPEG = 75  # below this quality, blocks start to move edges
COMPRESSION_COST = 1.5  # what the worst quality adds to an edge's error, as a multiple of it


class Sampler:
    """A picture of a known board, halved as often as a reader's step allows."""

    def __init__(self, picture: Picture, board: Board) -> None:
        self.board = board
        self.camera = board.camera
        self.white = white_of(board)
        self.px_per_radius = board.camera.house_radius_px
        # What one pixel's worth of error grows to under blur and compression, in house radii.
        compression = 1 + max(0, GOOD_JPEG - (picture.jpeg_quality or 100)) / GOOD_JPEG * COMPRESSION_COST
        self.grain = max(1.0, board.blur_px) * compression / self.px_per_radius
        self._halvings = [picture.bgr]

    def level_for(self, step: float) -> int:
        """The smallest copy whose pixels are no larger than a step of this many house radii."""
        return max(0, int(np.log2(max(step * self.px_per_radius, 1e-9))))

    def colour_count(self) -> int:
        """How many different colours some ten thousand pixels have."""
        bgr = self._halvings[0]
        stride = max(1, int(np.sqrt(bgr.shape[0] * bgr.shape[1]) / 100))
        return len(np.unique(bgr[::stride, ::stride].astype(np.int32) @ (1, 1 << 8, 1 << 16)))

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
