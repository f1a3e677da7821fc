"""The motion gate: the only work that every frame pays for."""

import math
from typing import TypeAlias

import cv2
import numpy as np

from calibration.arrays import Image, Mask

Window: TypeAlias = tuple[slice, slice]

LONG_SIDE_PX = 320  # a piece is then about ten pixels across
# Brightness is compared on a logarithmic scale, where a change of exposure is nearly one offset everywhere.
# The toe keeps the noise of the darkest tones from growing without limit.
TOE = 40
LIFT = np.rint(255 * np.log1p(np.arange(256) / TOE) / np.log1p(255 / TOE)).astype(np.uint8)
SOFT_PX = 21  # a change wider than this with no edge is flicker, or the shadow of somebody passing
# In lifted levels. A video codec's key frames pass the first here and there, so a change that faint counts
# only close to where something has just moved: a coin that slides onto a ring of its own colour.
FAINTEST, PLAIN = 7.0, 14.0
CLOSE_PX, JUST_NOW_S = 12, 0.35
OVER_NOISE = 4.0  # times the median change of a pixel's worst channel: about five standard deviations
SHIMMER = 0.06  # of an edge's contrast: compression, or a tremor of a tenth of a pixel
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


def window_around(mask: Mask, margin_px: float) -> Window:
    left, top, width, height = cv2.boundingRect(mask)
    rows, columns, margin = *mask.shape, math.ceil(margin_px)
    return (
        slice(max(0, top - margin), min(rows, top + height + margin)),
        slice(max(0, left - margin), min(columns, left + width + margin)),
    )


class Gate:
    """Compares each frame with the first of the quiet spell, so that a creeping piece adds up to motion."""

    def __init__(self) -> None:
        self._anchor: Image | None = None
        self._last: Mask | None = None  # the last motion
        self._last_s = -math.inf
        self.noise = 1.0  # how much higher the thresholds stand than in a clean picture

    def moved(self, lifted: Image, at_s: float) -> Mask | None:
        """Where the frame differs from the anchor (uint8), or None where nothing does."""
        if self._anchor is None:
            return np.ones(lifted.shape[:2], np.uint8)
        moved = self.difference(
            lifted, self._anchor, self._last if at_s - self._last_s < JUST_NOW_S else None
        )
        if moved is not None:
            self._last, self._last_s = moved, at_s
        return moved

    def difference(self, lifted: Image, other: Image, recent: Mask | None = None) -> Mask | None:
        change = cv2.subtract(lifted, other, dtype=cv2.CV_16S)
        sharp = worst_channel(cv2.convertScaleAbs(change - cv2.blur(change, (SOFT_PX, SOFT_PX))))
        # The mean of the middle half stands in for the median, which whole levels make too coarse.
        sample = np.sort(sharp[::8, ::8], axis=None, kind="stable")
        usual = float(sample[len(sample) // 4 : 3 * len(sample) // 4 + 1].mean())
        self.noise = max(1.0, OVER_NOISE * usual / FAINTEST)
        moved: Mask = (sharp > int(FAINTEST * self.noise)).view(np.uint8)
        if cv2.countNonZero(moved) < FEWEST_PX:
            return None
        window = window_around(moved, 1)
        contrast = cv2.morphologyEx(other[window], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        shimmer = cv2.convertScaleAbs(worst_channel(contrast), alpha=SHIMMER)
        excess = cv2.subtract(sharp[window], shimmer)
        moved[window] = excess > int(FAINTEST * self.noise)
        if np.count_nonzero(excess > int(FAINTEST * self.noise + PLAIN - FAINTEST)) < FEWEST_PX:
            moved &= 0 if recent is None else cv2.dilate(recent, np.ones((2 * CLOSE_PX + 1,) * 2, np.uint8))
        return moved if cv2.countNonZero(moved) >= FEWEST_PX else None

    def anchor(self, lifted: Image, only: Mask | None = None) -> None:
        """Compare later frames with this one: everywhere, or only where the mask is set."""
        if only is None or self._anchor is None:
            self._anchor = lifted.copy()
        else:
            cv2.copyTo(lifted, only, self._anchor)
