"""Reading a picture at places on the board."""

import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from calibration.imaging import halved, in_picture, sample
from scorer.images.picture import Picture
from scorer.pieces.colours import white_of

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
        self.effective_blur = max(1.0, board.blur_px) * compression / self.px_per_radius
        self._halvings = [picture.bgr]

    def level_for(self, step: float) -> int:
        """The smallest copy whose pixels are no larger than a step of this many house radii."""
        return max(0, int(np.log2(max(step * self.px_per_radius, 1e-9))))

    def colour_count(self) -> int:
        """How many different colours some ten thousand pixels have."""
        bgr = self._halvings[0]
        stride = max(1, int(np.sqrt(bgr.shape[0] * bgr.shape[1]) / 100))
        codes = np.sort(bgr[::stride, ::stride].astype(np.int32) @ (1, 1 << 8, 1 << 16), axis=None)
        return 1 + int(np.count_nonzero(np.diff(codes)))  # np.unique takes twenty times as long

    def in_picture(self, pixels: Floats, margin_px: float = 0.0) -> Mask:
        return in_picture(self._halvings[0].shape, pixels, margin_px)

    def read(self, pixels: Floats, level: int) -> Image:
        """The colours at (..., columns, 2) pixels of the full-size picture."""
        while len(self._halvings) <= level:
            self._halvings.append(halved(self._halvings[-1]))
        if not pixels.size:
            return np.zeros((*pixels.shape[:-1], 3), np.uint8)
        shrink = np.float32(0.5**level)
        places = pixels.astype(np.float32, copy=False).reshape(-1, pixels.shape[-2], 2)
        places = places * shrink + (shrink - 1) / 2 if level else places
        return sample(self._halvings[level], places).reshape(*pixels.shape[:-1], 3)
