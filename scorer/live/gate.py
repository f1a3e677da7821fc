"""The motion gate: the only work that every frame pays for."""

import cv2
import numpy as np

from calibration.arrays import Image, Mask

LONG_SIDE_PX = 320  # a piece is then about ten pixels across
# Brightness is compared on a logarithmic scale, where a change of exposure is nearly one offset everywhere.
# The toe keeps the noise of the darkest tones from growing without limit.
TOE = 40
LIFT = np.rint(255 * np.log1p(np.arange(256) / TOE) / np.log1p(255 / TOE)).astype(np.uint8)
SOFT_PX = 21  # a change wider than this with no edge is flicker, or the shadow of somebody passing
FAINTEST = 7.0  # lifted levels: above what a video codec's key frames add
OVER_NOISE = 4.0  # times the median change of a pixel's worst channel: about five standard deviations
FEWEST_PX = 4  # fewer changed pixels are noise


def shrink(bgr: Image) -> Image:
    """A small, smooth copy of a frame."""
    scale = LONG_SIDE_PX / max(bgr.shape[:2])
    size = max(1, round(bgr.shape[1] * scale)), max(1, round(bgr.shape[0] * scale))
    # Halving is much quicker than one large step, and averages as well.
    while min(bgr.shape[1] // size[0], bgr.shape[0] // size[1]) >= 2:
        bgr = cv2.resize(bgr, (bgr.shape[1] // 2, bgr.shape[0] // 2))
    return cv2.GaussianBlur(cv2.resize(bgr, size), (3, 3), 0)


def worst_channel(image: Image) -> Image:
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)


class Gate:
    """Compares each frame with the first of the quiet spell, so that a creeping piece adds up to motion."""

    def __init__(self) -> None:
        self._anchor: Image | None = None
        self.threshold = FAINTEST

    def moved(self, lifted: Image) -> Mask | None:
        """Where the frame differs from the anchor (uint8), or None where nothing does."""
        if self._anchor is None:
            return np.ones(lifted.shape[:2], np.uint8)
        change = cv2.subtract(lifted, self._anchor, dtype=cv2.CV_16S)
        sharp = worst_channel(cv2.convertScaleAbs(change - cv2.blur(change, (SOFT_PX, SOFT_PX))))
        # The mean of the quieter half stands in for the median, which whole levels make too coarse.
        sample = np.sort(sharp[::8, ::8], axis=None)
        noise = float(sample[len(sample) // 4 : 3 * len(sample) // 4 + 1].mean())
        self.threshold = max(FAINTEST, OVER_NOISE * noise)
        moved: Mask = (sharp > self.threshold).view(np.uint8)
        return moved if cv2.countNonZero(moved) >= FEWEST_PX else None

    def anchor(self, lifted: Image, only: Mask | None = None) -> None:
        """Compare later frames with this one: everywhere, or only where the mask is set."""
        if only is None or self._anchor is None:
            self._anchor = lifted.copy()
        else:
            cv2.copyTo(lifted, only, self._anchor)
