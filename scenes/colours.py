"""Colours. Everything is mixed in linear light, blue first, as the finished picture is stored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rgb = tuple[int, int, int]  # sRGB, 0 to 255

TEAM_PAINTS: dict[str, Rgb] = {
    "red": (200, 36, 40),
    "orange": (240, 128, 26),
    "yellow": (240, 204, 36),
    "green": (34, 146, 70),
    "blue": (32, 72, 184),
    "purple": (118, 50, 160),
    "black": (34, 34, 38),
    "white": (238, 238, 234),
    "silver": (176, 178, 182),
    "gold": (206, 166, 66),
    "copper": (184, 106, 66),
}
METALS = ("silver", "gold", "copper")


def linear(colour: Rgb) -> Array:
    level = np.array(colour[::-1]) / 255
    return np.asarray(np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4), np.float32)


def encoded(light: Array) -> Array:
    """sRGB levels from 0 to 1."""
    light = np.clip(light, 0, 1)
    return np.asarray(np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055))


def near(colour: Rgb, rng: np.random.Generator, spread: float = 8) -> Rgb:
    """Another maker's idea of the same colour."""
    shade = np.array(colour) * rng.uniform(1 - spread / 60, 1 + spread / 120) + rng.normal(0, spread / 2, 3)
    red, green, blue = (int(level) for level in np.clip(shade, 12, 246))
    return red, green, blue
