"""How the empty board would look in this picture's light."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Image
from calibration.numerics import robust_fit
from scorer.pieces.seeing.rectified import RectifiedView

BLACK_LEVEL = 16  # of 255; keeps the noise of a dark channel small in its logarithm
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + BLACK_LEVEL)
STRIDE_PX = 8  # between the samples that the light is fitted to
LIGHT_SCALES = (0.2, 0.1, 0.07)  # in log level: what departs further is not the bare board
LIGHT_RIDGE = (1e-3, 1.0, 1.0, 30.0, 30.0, 30.0)  # in samples; light that is little seen is taken as even
MAX_LIGHT_DISTANCE = 2.0  # house radii; a polynomial runs wild beyond the samples


def _log_image(bgr: Image) -> Floats:
    return np.asarray(cv2.LUT(bgr, LOG_LEVELS), np.float32)


def _printed(view: RectifiedView, ring_radii: Sequence[float], band_bgr: ArrayLike) -> Image:
    """Plain bands, in even light."""
    points, steps = view.grid(), 4 * view.px_per_radius
    distance = np.arange(int(1.1 * steps))[:, None] / steps
    colours = np.asarray(band_bgr, np.float32)
    past = np.clip((distance - ring_radii) * view.px_per_radius / 1.5 + 0.5, 0, 1)
    by_distance = (colours[0] + past @ np.diff(colours, axis=0)).round().astype(np.uint8)
    step = (cv2.magnitude(points[..., 0], points[..., 1]) * np.float32(steps) + 0.5).astype(np.intp)
    return np.asarray(by_distance.take(step, axis=0, mode="clip"), np.uint8)


def predict_empty_board(view: RectifiedView, ring_radii: Sequence[float], band_bgr: ArrayLike) -> Image:
    """The rings, under a smooth light that is fitted to whatever in the view agrees with them."""
    printed = _printed(view, ring_radii, band_bgr)
    coarse = np.s_[STRIDE_PX // 2 :: STRIDE_PX, STRIDE_PX // 2 :: STRIDE_PX]
    gains = _log_image(view.bgr[coarse]) - _log_image(printed[coarse])
    x, y = np.moveaxis(MAX_LIGHT_DISTANCE * np.tanh(view.grid(STRIDE_PX) / MAX_LIGHT_DISTANCE), -1, 0)
    design = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    usable = view.seen[coarse] & view.on_board[coarse]
    in_house = usable & (np.hypot(x, y) < 1)
    if not in_house.any():
        return printed
    light = np.empty_like(gains)
    for channel, level in enumerate(np.median(gains[in_house], axis=0)):
        start = np.r_[level, np.zeros(5)]
        fitted = robust_fit(design[usable], gains[usable, channel], start, LIGHT_SCALES, LIGHT_RIDGE)
        light[..., channel] = design @ fitted
    gain = cv2.resize(np.exp(light), printed.shape[1::-1])
    return ((printed + np.float32(BLACK_LEVEL)) * gain - BLACK_LEVEL).clip(0, 255).astype(np.uint8)
