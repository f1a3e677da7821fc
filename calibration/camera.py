"""The camera model, which maps between the board and the picture.

Board frame: the origin is the button, z points up, and the unit is the outer ring's radius.
Image frame: pixels, with (0, 0) at the centre of the top-left pixel and v pointing down.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Point

UNDISTORT_STEPS = 5  # Newton's method; five steps reach a thousandth of a pixel on a wide lens


@dataclass(frozen=True)
class Lens:
    """A pinhole with radial distortion, as OpenCV defines k1 and k2, for pictures of one size."""

    size_px: tuple[int, int]  # width, height
    focal_px: float
    principal_px: Point
    k1: float = 0.0
    k2: float = 0.0

    def pixels_from_rays(self, rays: Floats) -> Floats:
        """Map (..., 2) points of the plane z = 1 in front of the camera to pixels."""
        r2 = (rays * rays).sum(axis=-1, keepdims=True)
        pixels: Floats = rays * (self.focal_px * (1 + r2 * (self.k1 + self.k2 * r2))) + self.principal_px
        return pixels

    def rays_from_pixels(self, pixels: ArrayLike) -> Floats:
        """The inverse of `pixels_from_rays`."""
        bent: Floats = (np.asarray(pixels, dtype=float) - self.principal_px) / self.focal_px
        bent_r2 = (bent * bent).sum(axis=-1, keepdims=True)
        scale = np.ones_like(bent_r2)
        for _ in range(UNDISTORT_STEPS if self.k1 or self.k2 else 0):
            r2 = bent_r2 * scale * scale
            slope = np.maximum(1 + r2 * (3 * self.k1 + 5 * self.k2 * r2), 0.2)
            scale = np.clip(scale - (scale * (1 + r2 * (self.k1 + self.k2 * r2)) - 1) / slope, 0.1, 4)
        rays: Floats = bent * scale
        return rays

    def resized(self, size_px: tuple[int, int]) -> "Lens | None":
        """The same lens for the whole picture at another size; None if the shape differs."""
        scale = size_px[0] / self.size_px[0]
        if abs(self.size_px[1] * scale - size_px[1]) > 0.01 * size_px[1]:
            return None
        u, v = ((value + 0.5) * scale - 0.5 for value in self.principal_px)
        return Lens(size_px, self.focal_px * scale, (u, v), self.k1, self.k2)


@dataclass(frozen=True, eq=False)
class Camera:
    """A lens at a place above the board."""

    lens: Lens
    # (3, 3): a rotation, times the slight stretch that makes the rings of an imperfect print round
    camera_from_board: Floats
    position: Floats  # (3,) in the board frame

    def to_image(self, points: ArrayLike, height: ArrayLike = 0.0) -> Floats:
        """The pixels that show (..., 2) board points, raised by `height`."""
        flat = np.asarray(points, dtype=float) - self.position[:2]
        rise = np.asarray(height, dtype=float)[..., None] - self.position[2]
        seen = flat @ self.camera_from_board[:, :2].T + rise * self.camera_from_board[:, 2]
        return self.lens.pixels_from_rays(seen[..., :2] / np.maximum(seen[..., 2:], 1e-6))

    def to_board(self, pixels: ArrayLike, height: ArrayLike = 0.0) -> Floats:
        """Where the rays through (..., 2) pixels meet the plane at `height` above the board."""
        back = self.board_from_camera.T
        rays = self.lens.rays_from_pixels(pixels) @ back[:2] + back[2]
        drop = np.asarray(height, dtype=float)[..., None] - self.position[2]
        points: Floats = self.position[:2] + rays[..., :2] * drop / np.minimum(rays[..., 2:], -1e-6)
        return points

    @cached_property
    def board_from_camera(self) -> Floats:
        return np.linalg.inv(self.camera_from_board)

    @property
    def button_px(self) -> Point:
        u, v = self.to_image((0.0, 0.0))
        return float(u), float(v)

    @property
    def tilt_deg(self) -> float:
        """The angle between the vertical and the line from the button to the camera."""
        return float(np.degrees(np.arctan2(np.hypot(*self.position[:2]), self.position[2])))

    @property
    def house_radius_px(self) -> float:
        """Pixels to one house radius at the button, across the tilt."""
        steps = self.to_image(np.eye(2) * 1e-3) - self.button_px
        return float(np.linalg.norm(steps, 2) * 1e3)
