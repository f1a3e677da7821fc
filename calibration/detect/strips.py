"""Strips of the picture whose rows lead outward from the button, so that a ring or a line is one row.

Each row lies farther out than the last by a fixed factor, which makes a mark look the same at any size.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Image
from calibration.imaging import LOG, in_picture, sample
from calibration.networks import OPPONENT

COLUMNS = 48
SAMPLES = 3  # to a row, so that no thin line falls between two
STEP_GAIN = 8.0  # brings out a pale ring
INPUTS = 8
PEAK = np.arange(-2, 3)  # the rows over which a network spreads one mark


@dataclass(frozen=True)
class Rows:
    first: float
    factor: float
    count: int

    def distance(self, row: ArrayLike) -> Floats:
        return np.asarray(self.first * self.factor ** np.asarray(row))

    def row(self, distance: ArrayLike) -> Floats:
        return np.asarray(np.log(np.divide(distance, self.first)) / np.log(self.factor))

    @property
    def sampled(self) -> Floats:
        """The distances at which `read_strip` wants its pixels."""
        return self.distance((np.arange(SAMPLES * self.count) + 0.5) / SAMPLES - 0.5)

    def peaks(self, probabilities: Floats, least: float) -> Iterator[tuple[float, float]]:
        """The distance and the whole probability of each peak that has so much, the likeliest first."""
        left = np.pad(probabilities, len(PEAK))
        while (totals := np.convolve(left, np.ones(len(PEAK)), "same")).max() > least:
            near = int((totals + left).argmax()) + PEAK
            if (total := float(left[near].sum())) > least:
                yield float(self.distance(left[near] @ near / total - len(PEAK))), total
            left[near] = 0


def read_strip(bgr: Image, pixels: Floats) -> Image:
    """From (samples, columns, 2) pixels: B, G and R, and then 255 where those are in the picture."""
    seen = in_picture(bgr.shape, pixels[SAMPLES // 2 :: SAMPLES])
    colours = cv2.resize(sample(bgr, pixels), seen.shape[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.merge([*cv2.split(colours), 255 * seen.view(np.uint8)]), np.uint8)


def features(strip: Image) -> Floats:
    """(INPUTS, rows, columns): colour, its change going outward, what is in the picture, and the row."""
    seen = strip[..., 3] / np.float32(255)
    levels = cv2.transform(cv2.LUT(cv2.cvtColor(strip, cv2.COLOR_BGRA2BGR), LOG), OPPONENT)
    steps = np.tanh(STEP_GAIN * np.diff(levels, axis=0, prepend=levels[:1]))
    levels -= np.array(cv2.mean(levels, strip[..., 3])[:3], np.float32)
    rows = np.broadcast_to(np.linspace(-1, 1, len(strip), dtype=np.float32)[:, None], seen.shape)
    return np.stack([*(plane * seen for plane in (*cv2.split(levels), *cv2.split(steps))), seen, rows])
