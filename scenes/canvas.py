"""A small flat drawing made of polygons, and how the camera sees it."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from scenes.camera import Camera
from scenes.colours import Array, Rgb, linear
from scenes.grid import Patch, Window
from scenes.marks import LETTER_PX, Point, letter_distances, turned

WORDS = (
    "CURLING",
    "Open",
    "CLUB",
    "Brew",
    "2031",
    "NORTH",
    "cola",
    "BANK",
    "Sport",
    "ICE",
    "TV",
    "No.7",
    "W&G",
)
SIGNS = (*"123456789ACEGKMRSW$*", "10", "20", "25", "50")
_LINEAR = np.array([linear((level, level, level))[0] for level in range(256)], np.float32)


def pick(rng: Generator, options: tuple[str, ...]) -> str:
    return options[rng.integers(len(options))]


def polar(radius: Array | float, count: int = 48, at: Point = (0, 0)) -> Array:
    """A closed outline with its corners at even angles."""
    angle = np.arange(count) * (2 * np.pi / count)
    return np.stack([at[0] + radius * np.cos(angle), at[1] + radius * np.sin(angle)], 1)


def blob(rng: Generator, radius: float, roughness: float, at: Point = (0, 0)) -> Array:
    """A random outline, no wider than `radius`."""
    orders, angle = np.arange(2, 10)[:, None], np.arange(48) * (2 * np.pi / 48)
    waves = (
        rng.normal(0, roughness, orders.shape)
        / orders
        * np.cos(orders * angle + rng.uniform(0, 7, orders.shape))
    )
    reach = np.exp(waves.sum(0))
    return polar(radius * reach / reach.max(), at=at)


def rectangle(half_x: float, half_y: float, corner: float = 0.0, at: Point = (0, 0)) -> Array:
    corner = min(corner, half_x, half_y)
    signs = np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], 6, axis=0)
    angle = (np.arange(24) // 6 + np.arange(24) % 6 / 5) * np.pi / 2
    arcs = corner * np.stack([np.cos(angle), np.sin(angle)], 1)
    return np.asarray(signs * (half_x - corner, half_y - corner) + arcs + at)


def noise(rng: Generator, shape: tuple[int, ...], cells: float) -> Array:
    """Smooth noise of about unit spread, with `cells` bumps along its longer side."""
    coarse = rng.standard_normal(
        [max(2, round(cells * side / max(shape[:2]))) for side in shape[:2]], np.float32
    )
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


@lru_cache(maxsize=128)
def _letter_outlines(text: str) -> list[Array]:
    """Centred, for letters of size one."""
    ink = (letter_distances(text) < 0).astype(np.uint8)
    outlines = [line[:, 0] for line in cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]]
    points = np.vstack(outlines)
    return [(line - (points.min(0) + points.max(0)) / 2) * (1, -1) / LETTER_PX for line in outlines]


class Canvas:
    """Covers x from `left` to `right` and y within `half_y` of zero, in units of the thing's own size."""

    def __init__(
        self, px_per_unit: float, left: float = -1.1, right: float = 1.1, half_y: float = 1.1
    ) -> None:
        self.px_per_unit, self.corner = px_per_unit, np.array([left, -half_y])
        shape = round(2 * half_y * px_per_unit) + 1, round((right - left) * px_per_unit) + 1
        self.pixels: Array = np.zeros((*shape, 4), np.uint8)  # sRGB times coverage, then coverage

    def _fixed(self, points: Array) -> Array:
        return np.asarray((points - self.corner) * (16 * self.px_per_unit), np.int32)

    def fill(self, colour: Rgb | None, *outlines: Array) -> None:
        """An outline within another is a hole. None erases."""
        paint = (*colour[::-1], 255) if colour else (0, 0, 0, 0)
        cv2.fillPoly(self.pixels, [self._fixed(line) for line in outlines], paint, cv2.LINE_AA, 4)

    def line(self, colour: Rgb, points: Array, width: float, closed: bool = False) -> None:
        thickness = max(1, round(width * self.px_per_unit))
        cv2.polylines(
            self.pixels, [self._fixed(points)], closed, (*colour[::-1], 255), thickness, cv2.LINE_AA, 4
        )

    def text(self, colour: Rgb, text: str, at: Point, size: float, turn_deg: float = 0.0) -> None:
        lines = (turned(line[:, 0], line[:, 1], (0, 0), -turn_deg) for line in _letter_outlines(text))
        self.fill(colour, *(np.stack(line, 1) * size + at for line in lines))

    def legend(self, rng: Generator, colour: Rgb, radius: float, size: float) -> None:
        """Letters along an arc."""
        start = rng.uniform(0, 2 * np.pi)
        for step in range(int(rng.uniform(2, 6) * radius / (0.8 * size))):
            angle = start + step * 0.8 * size / radius
            at = radius * np.cos(angle), radius * np.sin(angle)
            self.text(colour, pick(rng, SIGNS[:20]), at, size, np.degrees(angle) - 90)

    def planes(self) -> tuple[Array, Array]:
        """Linear reflectance (rows, columns, 3), and coverage."""
        straight = cv2.cvtColor(self.pixels, cv2.COLOR_mRGBA2RGBA)
        colour = cv2.LUT(cv2.cvtColor(straight, cv2.COLOR_BGRA2BGR), _LINEAR)
        return colour, self.pixels[..., 3].astype(np.float32) / 255

    def corners(self) -> Array:
        """In pixels of the canvas."""
        rows, columns = self.pixels.shape[:2]
        return np.array([[0, 0], [columns - 1, 0], [columns - 1, rows - 1], [0, rows - 1]], np.float32)

    def seen(self, camera: Camera, at_mm: Array, size_mm: float, turn_deg: float) -> Array:
        """Its corners in the picture, when it lies level with its origin at a point of the world."""
        # Only the middle is projected, since the end of an arm may lie behind the camera.
        middle = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)
        x, y = middle.T * size_mm
        world = np.stack([*turned(x, y, (0, 0), -turn_deg), 0 * x], 1) + at_mm
        homography = cv2.getPerspectiveTransform(middle, camera.project(world).astype(np.float32))
        corners = self.corners() / self.px_per_unit + self.corner
        return np.asarray(cv2.perspectiveTransform(corners[None], homography)[0])

    def warp(self, values: Array, corners_px: Array, window: Window) -> Array:
        """A map of the canvas's shape, within a window. The lens bends only where its middle falls."""
        target = (corners_px - (window.left, window.top)).astype(np.float32)
        return cv2.warpPerspective(
            values, cv2.getPerspectiveTransform(self.corners(), target), window.shape[::-1]
        )

    def lay(
        self, values: Array, camera: Camera, at_mm: Point, size_mm: float, turn_deg: float
    ) -> Patch | None:
        """A map of the canvas's shape, flat on the board."""
        corners = self.seen(camera, np.array([*at_mm, 0]), size_mm, turn_deg)
        window = Window.around(corners, 1, camera.size)
        return None if window.empty else Patch(window, self.warp(values, corners, window))


def canvas_scale(camera: Camera, size_mm: float) -> float:
    """Pixels per unit: finer than the picture's for a small thing, since OpenCV's edges are generous."""
    size_px = size_mm * camera.px_per_mm(np.zeros(3))
    return size_px * float(np.clip(60 / size_px, 1, 1.8))
