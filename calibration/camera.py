"""The camera model, which maps between the board and the picture.

Board frame: the origin is the button, z points up, and the unit is the outer ring's radius.
Image frame: pixels, with (0, 0) at the centre of the top-left pixel and v pointing down.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Mask, Point

UNDISTORT_STEPS = 5  # Newton's method; five steps reach a thousandth of a pixel on a wide lens
MILD_BEND = 0.04  # two steps do as well below this


def _pairs(first: Floats, second: Floats) -> Floats:
    """Coordinates are worked on apart, since numpy is slow along an axis of two."""
    pairs = np.empty((*first.shape, 2))
    pairs[..., 0], pairs[..., 1] = first, second
    return pairs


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
        return self._pixels(rays[..., 0], rays[..., 1])

    def _pixels(self, x: Floats, y: Floats) -> Floats:
        r2 = x * x + y * y
        scale = self.focal_px * (1 + r2 * (self.k1 + self.k2 * r2))
        return _pairs(x * scale + self.principal_px[0], y * scale + self.principal_px[1])

    def rays_from_pixels(self, pixels: ArrayLike) -> Floats:
        """The inverse of `pixels_from_rays`."""
        return _pairs(*self._rays(np.asarray(pixels, dtype=float)))

    def _rays(self, pixels: Floats) -> tuple[Floats, Floats]:
        x = (pixels[..., 0] - self.principal_px[0]) / self.focal_px
        y = (pixels[..., 1] - self.principal_px[1]) / self.focal_px
        bent_r2 = x * x + y * y
        scale: Floats | float = 1.0
        r2 = bent_r2
        for _ in range(UNDISTORT_STEPS if abs(self.k1) + abs(self.k2) > MILD_BEND else 2):
            slope = np.maximum(1 + r2 * (3 * self.k1 + 5 * self.k2 * r2), 0.2)
            scale = scale - (scale * (1 + r2 * (self.k1 + self.k2 * r2)) - 1) / slope
            scale = np.minimum(np.maximum(scale, 0.1), 4)
            r2 = bent_r2 * scale * scale
        return x * scale, y * scale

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
        return self.lens._pixels(*self._rays(points, height))

    def _rays(self, points: ArrayLike, height: ArrayLike) -> tuple[Floats, Floats]:
        flat = np.asarray(points, dtype=float)
        x, y = flat[..., 0] - self.position[0], flat[..., 1] - self.position[1]
        z = np.asarray(height, dtype=float) - self.position[2]
        right, down, depth = (a * x + b * y + c * z for a, b, c in self.camera_from_board.tolist())
        depth = np.maximum(depth, 1e-6)
        return right / depth, down / depth

    def maps(self, points: ArrayLike) -> Mask:
        """Whether `to_image` holds at (..., 2) board points: far outside the picture, a lens folds back."""
        x, y = self._rays(points, 0.0)
        r2, lens = x * x + y * y, self.lens
        corner_r2 = (lens.size_px[0] ** 2 + lens.size_px[1] ** 2) / (2 * lens.focal_px) ** 2
        holds: Mask = (1 + r2 * (3 * lens.k1 + 5 * lens.k2 * r2) > 0.2) & (r2 < 6 * corner_r2)
        return holds

    def to_board(self, pixels: ArrayLike, height: ArrayLike = 0.0) -> Floats:
        """Where the rays through (..., 2) pixels meet the plane at `height` above the board."""
        u, v = self.lens._rays(np.asarray(pixels, dtype=float))
        x, y, z = (a * u + b * v + c for a, b, c in self.board_from_camera.tolist())
        far = (np.asarray(height, dtype=float) - self.position[2]) / np.minimum(z, -1e-6)
        return _pairs(self.position[0] + x * far, self.position[1] + y * far)

    @cached_property
    def board_from_camera(self) -> Floats:
        return np.linalg.inv(self.camera_from_board)

    @cached_property
    def button_px(self) -> Point:
        u, v = self.to_image((0.0, 0.0))
        return float(u), float(v)

    @cached_property
    def tilt_deg(self) -> float:
        """The angle between the vertical and the line from the button to the camera."""
        return float(np.degrees(np.arctan2(np.hypot(*self.position[:2]), self.position[2])))

    @cached_property
    def house_radius_px(self) -> float:
        """Pixels to one house radius at the button, across the tilt."""
        steps = self.to_image(np.eye(2) * 1e-3) - self.button_px
        return float(np.linalg.norm(steps, 2) * 1e3)
