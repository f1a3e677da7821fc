"""The board redrawn from straight above, small enough to search."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from calibration.layout import Layout
from scorer.pieces.sampling import Sampler

MAX_DISTANCE = 3.6  # house radii: just past the hog line on ice, the longest of the layouts
BEYOND_LINES = 0.35  # house radii: room to see the whole of a piece that lies across a line
MAX_SLOPE = 0.35  # of the line from the button to the camera, up to which stones look round enough
RUN_OFF = 0.35  # house radii
CELL_PX = 16  # the camera is worked out on a grid this coarse; between its points the map is straight enough


@dataclass(frozen=True, eq=False)
class RectifiedView:
    """Its sides are multiples of `CELL_PX`."""

    bgr: Image
    seen: Mask  # in the picture, and on or near the board
    on_board: Mask
    origin_px: Floats  # where the button lies
    px_per_radius: float  # along the rows
    axes: Floats = field(default_factory=lambda: np.eye(2))  # a turn, and a squeeze down the columns

    def to_px(self, points: Floats) -> Floats:
        return np.asarray(points @ self.axes.T * self.px_per_radius + self.origin_px)

    def to_board(self, pixels: Floats) -> Floats:
        return np.asarray((pixels - self.origin_px) @ np.linalg.inv(self.axes).T / self.px_per_radius)

    def grid(self, stride: int = 1) -> Floats:
        """The board point at the middle of each square of `stride` pixels, as (rows, columns, 2)."""
        rows, columns = (np.arange(side // stride) * stride + (stride - 1) / 2 for side in self.seen.shape)
        across = self.to_board(np.column_stack([columns, 0 * columns])).astype(np.float32)
        down = (self.to_board(np.column_stack([0 * rows, rows])) - self.to_board(np.zeros(2))).astype(
            np.float32
        )
        # Each coordinate is contiguous, which numpy works through several times faster.
        return np.moveaxis(np.array([across[:, axis] + down[:, axis, None] for axis in (0, 1)]), 0, -1)


def clearance(layout: Layout, points: Floats) -> Floats:
    """From (..., 2) points to the nearest line or edge; negative outside."""
    nearest = np.full(points.shape[:-1], np.inf)
    for line in layout.lines:
        nearest = np.minimum(nearest, line.offset - points @ np.array(line.normal))
    return nearest


def widest_clearance(layout: Layout, points: Floats) -> Floats:
    """The same by whichever of the likely layouts leaves most room."""
    return np.asarray(np.max([clearance(one, points) for one in (layout, *layout.alternatives)], axis=0))


def search_room(layout: Layout, points: Floats) -> Floats:
    """The same, with the strips past the hog and back lines in which stones stop and are called out."""
    hog, back = (line and replace(line, offset=line.offset + RUN_OFF) for line in (layout.hog, layout.back))
    return np.maximum(
        widest_clearance(layout, points), clearance(replace(layout, hog=hog, back=back), points)
    )


def _grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys), axis=-1)


def _enlarged(coarse: Floats) -> Floats:
    fine = cv2.resize(coarse.astype(np.float32), None, fx=CELL_PX, fy=CELL_PX)
    return np.asarray(fine[CELL_PX:-CELL_PX, CELL_PX:-CELL_PX], np.float32)


def _redrawn(sampler: Sampler, points: Floats, px_per_radius: float) -> tuple[Image, Mask]:
    """The picture between the board points of a coarse grid, and where that lies in the picture."""
    pixels = _enlarged(sampler.camera.to_image(points).clip(-1e5, 1e5))
    return sampler.read(pixels, sampler.level_for(1.3 / px_per_radius)), sampler.in_picture(pixels)


def _axes(board: Board, tallness: float) -> Floats:
    """Square with the lines, which makes the view small and the same from any side.

    A slanting view stretches tall pieces, so it is instead squeezed until they are nearly round again.
    """
    nadir, lines = board.camera.position[:2], board.layout.lines
    stretch = tallness * max(float(np.hypot(*nadir) / board.camera.position[2]) - MAX_SLOPE, 0)
    x, y = nadir / np.hypot(*nadir) if stretch else lines[0].normal if lines else (0, 1)
    return np.array([[y, -x], [x / (1 + stretch), y / (1 + stretch)]])


def rectify(
    sampler: Sampler, px_per_radius: float, tallness: float = 0.0, reach: float = MAX_DISTANCE
) -> RectifiedView:
    """The part of the board that is in the picture and within `reach` of the button.

    `tallness` is a piece's height over its width.
    """
    camera, layout, axes = sampler.camera, sampler.board.layout, _axes(sampler.board, tallness)
    ticks = np.linspace(-reach, reach, 73)
    points = _grid(ticks, ticks).reshape(-1, 2)
    wanted = camera.sees(points) & (search_room(layout, points) > -BEYOND_LINES)
    kept = np.vstack([points[wanted & (np.hypot(*points.T) <= reach)], np.zeros((1, 2))]) @ axes.T
    low, high = kept.min(axis=0) - (ticks[1] - ticks[0]) / 2, kept.max(axis=0) + (ticks[1] - ticks[0]) / 2

    cells = np.ceil((high - low) * px_per_radius / CELL_PX).astype(int)
    xs, ys = (low[i] + ((np.arange(-1, cells[i] + 1) + 0.5) * CELL_PX - 0.5) / px_per_radius for i in (0, 1))
    points = _grid(xs, ys) @ np.linalg.inv(axes).T
    bgr, in_picture = _redrawn(sampler, points, px_per_radius)
    room = _enlarged(np.where(camera.maps(points), search_room(layout, points).clip(max=9), -9))
    seen = in_picture & (room > -BEYOND_LINES)
    return RectifiedView(
        bgr,
        seen,
        _enlarged(widest_clearance(layout, points).clip(-9, 9)) > 0,
        -low * px_per_radius,
        px_per_radius,
        axes,
    )
