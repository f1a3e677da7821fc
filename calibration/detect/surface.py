"""The board round a house, as a thumbnail shows it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.camera import Camera
from calibration.imaging import LOG, Thumbnail

BARE_TINT = 0.08  # in log levels; the pale squares of a checked cloth differ by more
TINT_PER_SHADE = 0.15  # shadows are lit by another light
MAX_LIGHT, MAX_SHADE = 0.6, 1.0  # in log levels
MIN_STEP = 0.005  # house radii


@dataclass(frozen=True, eq=False)
class Surface:
    thumbnail: Thumbnail
    camera: Camera
    ground_bgr: Floats  # of the bare board, in the full picture

    @cached_property
    def step(self) -> float:
        """About one pixel of the thumbnail, in house radii."""
        return max(self.thumbnail.scale / self.camera.house_radius_px, MIN_STEP)

    @cached_property
    def _ground(self) -> list[float]:
        return [float(LOG[int(min(level * self.thumbnail.gain, 255))]) for level in self.ground_bgr]

    def brightness(self, log_bgr: Floats) -> Floats:
        """Of (3, ...) log levels, over the bare board's."""
        return np.asarray((log_bgr[0] + log_bgr[1] + log_bgr[2] - sum(self._ground)) / 3)

    def is_bare(self, log_bgr: Floats) -> Mask:
        """Whether (3, ...) log levels have the bare board's tint, in any likely light or shade."""
        blue, green, red = (plane - ground for plane, ground in zip(log_bgr, self._ground, strict=True))
        light = (blue + green + red) / 3
        tint_squared = blue * blue + green * green + red * red - 3 * light * light
        same_tint = tint_squared < (BARE_TINT + TINT_PER_SHADE * np.abs(light)) ** 2
        return np.asarray(same_tint & (light < MAX_LIGHT) & (light > -MAX_SHADE))
