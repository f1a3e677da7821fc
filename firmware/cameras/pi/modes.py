"""Which sensor mode and streams to ask a Pi camera for."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from firmware.cameras.source import FRAME_WIDTH_PX

FULL_FIELD_SHARE = 0.97  # binned modes lose a few rows; the least cropped of the others keeps 75%
MIN_FPS = 13.0  # play is followed at 10, and this admits Camera Module 3 at its full size
ROW_ALIGNMENT_PX = 128  # YUV rows of such a width have no padding on any Pi


@dataclass(frozen=True)
class Mode:
    size_px: tuple[int, int]
    bit_depth: int

    @property
    def frame_size_px(self) -> tuple[int, int]:
        """The small stream, with the sensor's shape."""
        width, height = self.size_px
        small = min(FRAME_WIDTH_PX, width - width % ROW_ALIGNMENT_PX)
        return small, 2 * round(height * small / width / 2)


@dataclass(frozen=True)
class Model:
    name: str
    field_deg: tuple[float, float] | None = None  # across and down; None where the owner picks the lens

    def focal_px(self, width_px: int) -> float | None:
        if self.field_deg is None:
            return None
        return width_px / 2 / math.tan(math.radians(self.field_deg[0] / 2))


MODELS = {
    "ov5647": Model("Camera Module 1"),  # its many copies have other lenses
    "imx219": Model("Camera Module 2", (62.2, 48.8)),
    "imx708": Model("Camera Module 3", (66.0, 41.0)),
    "imx708_wide": Model("Camera Module 3 Wide", (102.0, 67.0)),
    "imx477": Model("High Quality Camera"),
    "imx296": Model("Global Shutter Camera"),
}


def model_of(sensor: str) -> Model:
    return MODELS.get(sensor.removesuffix("_noir"), Model(f"Pi camera ({sensor})"))


def full_field_modes(sensor_modes: Iterable[Mapping[str, Any]]) -> list[Mode]:
    """The modes that see the whole field, best first: the largest that is fast enough.

    Left to itself, picamera2 picks by output size, and for most sizes that is a cropped mode.
    """
    modes = [mode for mode in sensor_modes if "crop_limits" in mode]

    def field(mode: Mapping[str, Any]) -> int:
        _, _, width, height = mode["crop_limits"]
        return int(width * height)

    def preference(mode: Mapping[str, Any]) -> tuple[float, int, int]:
        return min(mode["fps"], MIN_FPS), math.prod(mode["size"]), mode["bit_depth"]

    widest = max(map(field, modes), default=0)
    full = [mode for mode in modes if field(mode) >= FULL_FIELD_SHARE * widest]
    return [Mode(mode["size"], mode["bit_depth"]) for mode in sorted(full, key=preference, reverse=True)]
