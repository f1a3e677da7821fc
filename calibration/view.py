"""The reduced picture, addressed in points of the board."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.camera import Camera
from calibration.sampling import Reduced, in_picture, sample

BARE_TINT = 0.08  # in log levels; the pale squares of a checked cloth differ by more
NODE = 8  # the camera is evaluated at every eighth sample, and interpolated between
LOG = np.log(np.arange(256) + 24).astype(np.float32)  # the offset keeps noise in the dark from growing


@dataclass(frozen=True, eq=False)
class View:
    small: Reduced
    camera: Camera
    ground: Floats  # whole levels of the bare board, as `small` shows it

    @cached_property
    def step(self) -> float:
        """About one pixel of the reduced picture, in house radii."""
        return max(self.small.scale / self.camera.house_radius_px, 0.005)

    def pixels(self, points: Floats) -> Floats:
        """Points past the turn of the lens's distortion, which would fold back in, fall outside."""
        pixels = self.small.from_full(self.camera.to_image(points))
        pixels[~self.camera.maps(points)] = -1e4
        return pixels

    def colours(self, nodes: Floats) -> tuple[Floats, Mask]:
        """Colours on a grid `NODE` times finer than the given one, from half a step past its first node."""
        grid = cv2.resize(self.pixels(nodes).astype(np.float32), None, fx=NODE, fy=NODE)
        grid = grid[NODE // 2 : -NODE // 2, NODE // 2 : -NODE // 2]
        return sample(self.small.bgr, grid), in_picture(self.small.bgr.shape, grid)

    def bare(self, colours: Floats) -> Mask:
        """Whether colours have the bare board's tint, in any likely light or shade."""
        blue, green, red = (LOG.take(colours[..., n]) - LOG[self.ground[n]] for n in range(3))
        light = np.abs(blue + green + red) / 3
        tint = blue * blue + green * green + red * red - 3 * light * light
        bare: Mask = (tint < (BARE_TINT + 0.15 * light) ** 2) & (light < 0.6)
        return bare
