"""The camera. The world has the button at its origin, +y toward the back line and +z up, in millimetres."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenes.colours import Array

FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)


@dataclass(frozen=True)
class Camera:
    """Pixel (0, 0) is the top-left pixel's centre."""

    size: tuple[int, int] = (1600, 1200)  # width, height
    focal_px: float = 1400.0
    distance_mm: float = 450.0  # from the point it is aimed at
    tilt_deg: float = 0.0  # from straight down
    azimuth_deg: float = -90.0  # the side it stands on, anticlockwise from +x
    roll_deg: float = 0.0  # at 0 the far side is at the top
    aim_mm: tuple[float, float] = (0.0, 0.0)
    k1: float = 0.0  # as OpenCV's: the ideal radius r is drawn at r (1 + k1 r²)
    exif: bool = False  # whether a saved file states the focal length
    off_centre_px: tuple[float, float] = (0.0, 0.0)  # of the lens's axis, after a crop

    @property
    def principal_px(self) -> Array:
        return np.asarray((np.array(self.size) - 1) / 2 + self.off_centre_px)

    @cached_property
    def camera_from_world(self) -> Array:
        """Its rows are the picture's right, the picture's down and the line of sight."""
        tilt, azimuth, roll = np.radians([self.tilt_deg, self.azimuth_deg, self.roll_deg])
        sight = -np.array([np.sin(tilt) * np.cos(azimuth), np.sin(tilt) * np.sin(azimuth), np.cos(tilt)])
        right = np.array([-np.sin(azimuth), np.cos(azimuth), 0.0])
        down = np.cross(sight, right)
        cos, sin = np.cos(roll), np.sin(roll)
        return np.array([cos * right + sin * down, cos * down - sin * right, sight])

    @cached_property
    def position_mm(self) -> Array:
        return np.asarray(np.array([*self.aim_mm, 0.0]) - self.distance_mm * self.camera_from_world[2])

    @property
    def focal_35mm(self) -> int:
        return round(self.focal_px * FULL_FRAME_DIAGONAL_MM / math.hypot(*self.size))

    def project(self, world_mm: Array) -> Array:
        """Points (..., 3) to pixels (..., 2)."""
        seen = (world_mm - self.position_mm) @ self.camera_from_world.T
        ideal = seen[..., :2] / np.maximum(seen[..., 2:], 1.0)
        square = ideal[..., :1] ** 2 + ideal[..., 1:] ** 2
        if self.k1 < 0:  # far outside the picture, a barrel lens would fold back
            square = np.minimum(square, -1 / (3 * self.k1))
        return np.asarray(ideal * (1 + self.k1 * square) * self.focal_px + self.principal_px)

    def rays(self, x_px: Array, y_px: Array) -> Array:
        """Unit directions (3, ...) through the pixels."""
        u, v = self.principal_px.tolist()
        x, y = (x_px - u) / self.focal_px, (y_px - v) / self.focal_px
        if self.k1:
            bend, scale = self.k1 * (x * x + y * y), np.ones(())
            for _ in range(2 if abs(self.k1) < 0.04 else 4):  # Newton's method on s (1 + bend s²) = 1
                term = bend * scale * scale
                scale = scale - (scale * (1 + term) - 1) / np.maximum(1 + 3 * term, 0.2)
            x, y = x * scale, y * scale
        z = 1 / np.sqrt(1 + x * x + y * y)
        return np.asarray(self.camera_from_world.T @ np.array([x * z, y * z, z]).reshape(3, -1)).reshape(
            3, *z.shape
        )

    def px_per_mm(self, world_mm: Array) -> float:
        """The scale at a point, across the line of sight."""
        return self.focal_px / float((world_mm - self.position_mm) @ self.camera_from_world[2])
