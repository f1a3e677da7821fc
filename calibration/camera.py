"""The camera model, which maps between the board and the picture.

Board frame: the origin is the button, z points up, and the unit is the outer ring's radius.
Image frame: pixels, with (0, 0) at the centre of the top-left pixel and v pointing down.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Mask, Point
from calibration.imaging import in_picture

UNDISTORT_STEPS = 4  # these reach a thousandth of a pixel on a wide lens
MILD_DISTORTION = 0.04  # one step does as well below this
MIN_RADIAL_SLOPE = 0.2


def _planes(points: ArrayLike, height: ArrayLike = 0.0) -> tuple[Floats, Floats, tuple[int, ...]]:
    """(..., 2) points as two rows, since numpy is slow along an axis of two; with heights, and the shape."""
    pairs, heights = np.asarray(points, dtype=float), np.asarray(height, dtype=float)
    if heights.ndim:
        shape = np.broadcast_shapes(pairs.shape[:-1], heights.shape)
        pairs, heights = np.broadcast_to(pairs, (*shape, 2)), np.broadcast_to(heights, shape).ravel()
    return pairs.reshape(-1, 2).T, heights, pairs.shape


def _pairs(planes: Floats, shape: tuple[int, ...]) -> Floats:
    pairs = np.empty(shape)
    pairs.reshape(-1, 2).T[:] = planes
    return pairs


def radial_slope(r2: Floats, k1: float, k2: float) -> Floats:
    """The derivative of the distorted radius by the true one, held clear of zero, where a lens folds back."""
    return np.maximum(1 + r2 * (3 * k1 + 5 * k2 * r2), MIN_RADIAL_SLOPE)


def undistortion_scale(distorted_r2: Floats, k1: float, k2: float) -> Floats:
    """The true radius over the distorted one, by Newton's method."""
    scale = 1 / np.maximum(1 + distorted_r2 * (k1 + k2 * distorted_r2), 0.5)
    for _ in range(UNDISTORT_STEPS if abs(k1) + abs(k2) > MILD_DISTORTION else 1):
        r2 = distorted_r2 * scale * scale
        scale = scale - (scale * (1 + r2 * (k1 + k2 * r2)) - 1) / radial_slope(r2, k1, k2)
        scale = np.minimum(np.maximum(scale, 0.1), 4)
    return np.asarray(scale)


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
        planes, _, shape = _planes(rays)
        return _pairs(self._distort(planes), shape)

    def rays_from_pixels(self, pixels: ArrayLike) -> Floats:
        """The inverse of `pixels_from_rays`."""
        planes, _, shape = _planes(pixels)
        return _pairs(self._undistort(planes), shape)

    @cached_property
    def _principal_column(self) -> Floats:
        return np.array(self.principal_px)[:, None]

    def _distort(self, rays: Floats) -> Floats:
        r2, focal_px = rays[0] * rays[0] + rays[1] * rays[1], self.focal_px
        scale = focal_px + r2 * (focal_px * self.k1 + focal_px * self.k2 * r2)
        return np.asarray(rays * scale + self._principal_column)

    def _undistort(self, pixels: Floats) -> Floats:
        rays = np.subtract(pixels, self._principal_column, order="C") / self.focal_px
        return np.asarray(rays * undistortion_scale(rays[0] * rays[0] + rays[1] * rays[1], self.k1, self.k2))

    def border_px(self, count: int) -> Floats:
        """(4, count, 2) pixels along the picture's sides, each from corner to corner."""
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * self.size_px - 0.5
        return np.asarray(np.linspace(corners[:-1], corners[1:], count, axis=1))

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
        planes, heights, shape = _planes(points, height)
        return _pairs(self.lens._distort(self._rays(planes, heights)), shape)

    def _rays(self, planes: Floats, heights: Floats) -> Floats:
        seen = self.camera_from_board[:, :2] @ planes
        seen += self.camera_from_board[:, 2:] * heights + self._origin_column
        return np.asarray(seen[:2] / np.maximum(seen[2], 1e-6))

    @cached_property
    def _origin_column(self) -> Floats:
        """The button, in the camera's frame."""
        return np.asarray(-self.camera_from_board @ self.position[:, None])

    def maps(self, points: ArrayLike) -> Mask:
        """Whether `to_image` holds at (..., 2) board points: far outside the picture, a lens folds back."""
        planes, heights, shape = _planes(points)
        x, y = self._rays(planes, heights)
        r2, lens = x * x + y * y, self.lens
        corner_r2 = (lens.size_px[0] ** 2 + lens.size_px[1] ** 2) / (2 * lens.focal_px) ** 2
        return np.asarray(
            (radial_slope(r2, lens.k1, lens.k2) > MIN_RADIAL_SLOPE) & (r2 < 6 * corner_r2)
        ).reshape(shape[:-1])

    def sees(self, points: ArrayLike, margin_px: float = 0.0) -> Mask:
        """Whether (..., 2) board points are in the picture, at least this far from its border."""
        width, height = self.lens.size_px
        return in_picture((height, width), self.to_image(points), margin_px) & self.maps(points)

    def to_board(self, pixels: ArrayLike, height: ArrayLike = 0.0) -> Floats:
        """Where the rays through (..., 2) pixels meet the plane at `height` above the board."""
        planes, heights, shape = _planes(pixels, height)
        rays = self.board_from_camera[:, :2] @ self.lens._undistort(planes) + self.board_from_camera[:, 2:]
        far = (heights - self.position[2]) / np.minimum(rays[2], -1e-6)
        return _pairs(rays[:2] * far + self.position[:2, None], shape)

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
        (a, b), (c, d) = ((self.to_image(np.eye(2) * 1e-3) - self.button_px) * 1e3).tolist()
        return (math.hypot(a + d, b - c) + math.hypot(a - d, b + c)) / 2  # the larger singular value
