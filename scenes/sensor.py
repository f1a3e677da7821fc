"""From linear light to a camera's picture: blur, noise, the sRGB curve and sharpening."""

from functools import lru_cache

import cv2
import numpy as np

from scenes.colours import Array, encoded
from scenes.scene import Sensor

LEVELS = 4096
DARK = 0.004  # read noise, as the light whose shot noise would equal it
NOISE_BANK = 1 << 20
# Shot noise is even in the square root of the light, so it is added there.
_CURVE = np.round(255 * encoded((np.arange(LEVELS) / (LEVELS - 96)) ** 2 - DARK)).astype(np.uint8)
STRIP_ROWS = 32  # small enough to stay in the processor's cache


@lru_cache(maxsize=1)
def _noise_bank() -> Array:
    return np.random.default_rng(3).standard_normal(2 * NOISE_BANK, np.float32)


def reach_px(sensor: Sensor) -> int:
    """How far developing spreads a change."""
    return int(4 * sensor.blur_px + 2 + (6 if sensor.sharpen else 0))


def develop(light: Array, sensor: Sensor) -> Array:
    if sensor.blur_px:
        side = 2 * int(3 * sensor.blur_px + 0.8) + 1
        light = cv2.GaussianBlur(light, (side, side), sensor.blur_px)
    picture, rng = np.empty(light.shape, np.uint8), np.random.default_rng(sensor.seed)
    for top in range(0, len(light), STRIP_ROWS):
        root = np.sqrt(np.maximum(light[top : top + STRIP_ROWS] + DARK, 0))
        if sensor.noise:
            start = rng.integers(NOISE_BANK)
            root += _noise_bank()[start : start + root.size].reshape(root.shape) * (sensor.noise / 245)
        index = np.clip(root * (LEVELS - 96) + 0.5, 0, LEVELS - 1).astype(np.intp)
        picture[top : top + STRIP_ROWS] = _CURVE.take(index)
    if sensor.sharpen:
        return cv2.addWeighted(
            picture, 1 + sensor.sharpen, cv2.GaussianBlur(picture, (0, 0), 1.3), -sensor.sharpen, 0
        )
    return picture


def add_grain(picture: Array, levels: float, seed: int) -> Array:
    """Cheap fresh noise for one frame of a film."""
    bank = _grain_bank(levels, picture.size)
    start = np.random.default_rng(seed).integers(picture.size)
    return cv2.add(picture, bank[start : start + picture.size].reshape(picture.shape), dtype=cv2.CV_8U)


@lru_cache(maxsize=2)
def _grain_bank(levels: float, size: int) -> Array:
    return np.asarray(
        np.round(levels * np.random.default_rng(4).standard_normal(2 * size, np.float32)), np.int8
    )
