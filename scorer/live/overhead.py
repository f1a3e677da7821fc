"""The table redrawn from straight above, where a piece has one size and a knocked camera changes nothing."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from calibration.layout import Layout, Line

PX_PER_RADIUS = 96  # the smallest pieces, those of ice, are then 15 pixels across
FARTHEST = 4.6  # house radii: room for a stone that stops short of the farthest hog line
UNMARKED_REACH = 2.2  # house radii: the playing surface of a board whose edges are not known
CELL_PX = 16  # the camera is worked out on a grid this coarse; between its points the map is straight enough


def _inside(lines: list[Line | None], points: Floats, margin: float) -> Mask:
    inside = np.ones(points.shape[:-1], bool)
    for line in lines:
        if line is not None:
            inside &= points @ np.array(line.normal) < line.offset + margin
    return inside


def on_surface(layout: Layout, points: Floats, margin: float = 0.0, run_off: float = 0.0) -> Mask:
    """Which (..., 2) points are within `margin` of the sides and edges, and `run_off` of the end lines."""
    inside = _inside([*layout.sides, *layout.edges], points, margin)
    inside &= _inside([layout.back, layout.hog], points, run_off)
    reach = FARTHEST if layout.edges or layout.sides or layout.hog else UNMARKED_REACH
    within: Mask = inside & (np.hypot(points[..., 0], points[..., 1]) < reach)
    return within


class Overhead:
    """Pixels of this view are `PX_PER_RADIUS` to the house radius, on one lattice whatever the camera."""

    def __init__(self, board: Board) -> None:
        self.board = board
        ticks = np.arange(-FARTHEST * PX_PER_RADIUS // CELL_PX, FARTHEST * PX_PER_RADIUS // CELL_PX + 2)
        cells = np.stack(np.meshgrid(ticks, ticks), axis=-1)
        in_view = np.vstack([cells[self._seen(cells * CELL_PX / PX_PER_RADIUS)], [[0, 0]]])
        low, high = in_view.min(axis=0) - 1, in_view.max(axis=0) + 1
        self.corner_px = low * CELL_PX  # where the top-left pixel is, counted from the button

        xs, ys = ((np.arange(low[i] - 1, high[i] + 1) + 0.5) * CELL_PX - 0.5 for i in (0, 1))
        coarse = board.camera.to_image(np.stack(np.meshgrid(xs, ys), axis=-1) / PX_PER_RADIUS)
        fine = cv2.resize(coarse.clip(-3e4, 3e4).astype(np.float32), None, fx=CELL_PX, fy=CELL_PX)
        self._places = np.ascontiguousarray(fine[CELL_PX:-CELL_PX, CELL_PX:-CELL_PX])
        self.size_px = self._places.shape[1], self._places.shape[0]
        grid = np.stack(np.meshgrid(np.arange(self.size_px[0]), np.arange(self.size_px[1])), axis=-1)
        points = self.to_board(grid)
        self.seen: Mask = self._seen(points).view(np.uint8)
        self.in_play: Mask = on_surface(board.layout, points).view(np.uint8) & self.seen
        self._halvings = max(0, int(np.log2(board.camera.house_radius_px / PX_PER_RADIUS) + 0.2))

    def _seen(self, points: Floats) -> Mask:
        camera = self.board.camera
        pixels = camera.to_image(points)
        inside = ((pixels >= 2) & (pixels <= np.array(camera.lens.size_px) - 3)).all(axis=-1)
        # A barrel lens's formula folds far points back into the picture; those do not map back.
        seen: Mask = inside & (np.abs(camera.to_board(pixels) - points).max(axis=-1) < 0.05)
        return seen

    def to_px(self, points: ArrayLike) -> Floats:
        pixels: Floats = np.asarray(points, dtype=float) * PX_PER_RADIUS - self.corner_px
        return pixels

    def to_board(self, pixels: ArrayLike) -> Floats:
        points: Floats = (np.asarray(pixels, dtype=float) + self.corner_px) / PX_PER_RADIUS
        return points

    def draw(self, bgr: Image) -> Floats:
        """A frame as this view shows it, in float32."""
        for _ in range(self._halvings):
            bgr = cv2.pyrDown(bgr)
        places = self._places / 2**self._halvings
        drawn = cv2.remap(bgr, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload,unused-ignore]
        return cv2.GaussianBlur(drawn.astype(np.float32), (3, 3), 0.6)

    def draw_mask(self, mask: Mask) -> Mask:
        """A mask of the whole frame, at any size, as this view shows it."""
        places = self._places * np.float32(mask.shape[1] / self.board.camera.lens.size_px[0])
        drawn: Mask = cv2.remap(mask, places, None, cv2.INTER_NEAREST)  # type: ignore[call-overload,unused-ignore]
        return drawn

    def taken_from(self, other: "Overhead", layer: Floats) -> Floats:
        """A layer of another view of the same board, cut and padded to this one."""
        shift = np.hstack([np.eye(2), (other.corner_px - self.corner_px)[:, None]])
        return cv2.warpAffine(layer, shift, self.size_px, flags=cv2.INTER_NEAREST)

    def discs(self, centres_px: ArrayLike, radius_px: float) -> Mask:
        mask = np.zeros(self.seen.shape, np.uint8)
        for x, y in np.rint(np.reshape(centres_px, (-1, 2))).astype(int):
            cv2.circle(mask, (int(x), int(y)), round(radius_px), (1,), -1)
        return mask


def sample(layer: Floats, pixels: Floats) -> Floats:
    """The values of a layer at (rows, columns, 2) pixels, clamped to its edges."""
    places = pixels.astype(np.float32)
    return cv2.remap(layer, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
