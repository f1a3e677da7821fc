"""Rectangles of pixels, and the coarse grid on which smooth things are worked out."""

from dataclasses import dataclass

import cv2
import numpy as np

from scenes.colours import Array

CELL_PX = 4  # interpolating perspective over this much moves a point by under 0.005 px


@dataclass(frozen=True)
class Window:
    left: int
    top: int
    right: int  # one past the last
    bottom: int

    @classmethod
    def around(cls, points_px: Array, margin_px: float, size: tuple[int, int]) -> "Window":
        points = points_px.reshape(-1, 2)
        left, top = np.floor(points.min(0) - margin_px).clip(0, size)
        right, bottom = np.ceil(points.max(0) + margin_px + 1).clip(0, size)
        return cls(int(left), int(top), int(right), int(bottom))

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def empty(self) -> bool:
        return min(self.shape) <= 0

    def __and__(self, other: "Window") -> "Window":
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Window(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def corners(self) -> Array:
        return np.array([[self.left, self.top], [self.right - 1, self.bottom - 1]])

    def within(self, outer: "Window") -> tuple[slice, slice]:
        """Where this lies in an array that covers `outer`."""
        rows = slice(self.top - outer.top, self.bottom - outer.top)
        return rows, slice(self.left - outer.left, self.right - outer.left)

    def cells(self) -> tuple[Array, Array]:
        """The x and y of the middles of the cells that cover the window, with one to spare all round."""
        rows, columns = (np.arange(-1, -(-side // CELL_PX) + 1) * CELL_PX for side in self.shape)
        x, y = np.meshgrid(self.left + columns + (CELL_PX - 1) / 2, self.top + rows + (CELL_PX - 1) / 2)
        return x, y

    def crop(self, fine: Array) -> Array:
        return fine[CELL_PX : CELL_PX + self.shape[0], CELL_PX : CELL_PX + self.shape[1]]

    def spread(self, coarse: Array) -> Array:
        """Values at the cells, interpolated to every pixel of the window."""
        return self.crop(enlarge(coarse))


def enlarge(coarse: Array, how: int = cv2.INTER_LINEAR) -> Array:
    return cv2.resize(np.asarray(coarse, np.float32), None, fx=CELL_PX, fy=CELL_PX, interpolation=how)


@dataclass(frozen=True)
class Patch:
    window: Window
    values: Array


@dataclass(frozen=True)
class Layer:
    """What one object adds to the picture."""

    order: float  # drawn from the lowest up
    body: Patch | None  # light times coverage in three channels, then coverage
    shadow: Patch | None  # the share of the lamp that it hides
    contact: Patch | None = None  # the share of the room's light that it hides
    aloft: bool = False  # its shadow falls on the pieces too
    opacity: float = 1.0  # the body's coverage, where it is whole

    @property
    def patches(self) -> list[Patch]:
        return [patch for patch in (self.body, self.shadow, self.contact) if patch]
