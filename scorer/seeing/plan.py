"""The board redrawn from straight above, small enough to search."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.layout import Layout, Line
from scorer.seeing.sampling import Sampler

FARTHEST = 3.6  # house radii: just past the hog line on ice, the longest of the layouts
BEYOND_LINES = 0.35  # house radii: room to see the whole of a piece that lies across a line
CELL_PX = 8  # the camera is worked out on a grid this coarse; between its points the map is straight enough


@dataclass(frozen=True, eq=False)
class Plan:
    bgr: Image
    seen: Mask  # uint8; 0 where the picture does not reach
    origin: Floats  # the board point at the centre of the top-left pixel
    px_per_radius: float

    def to_px(self, points: Floats) -> Floats:
        pixels: Floats = (points - self.origin) * self.px_per_radius
        return pixels

    def to_board(self, pixels: Floats) -> Floats:
        points: Floats = pixels / self.px_per_radius + self.origin
        return points

    def at(self, layer: Floats, points: Floats) -> Floats:
        """The values of a layer of the plan's size at board points, clamped to its edges."""
        pixels = np.rint(self.to_px(points)).astype(np.intp)
        height, width = self.seen.shape
        values: Floats = layer[pixels[..., 1].clip(0, height - 1), pixels[..., 0].clip(0, width - 1)]
        return values


def bounds_of(layout: Layout) -> list[Line]:
    return [line for line in (layout.back, layout.hog, *layout.sides, *layout.edges) if line]


def clearance(layout: Layout, points: Floats) -> Floats:
    """From (..., 2) points to the nearest line or edge; negative outside."""
    nearest = np.full(points.shape[:-1], np.inf)
    for line in bounds_of(layout):
        nearest = np.minimum(nearest, line.offset - points @ np.array(line.normal))
    return nearest


def _grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys), axis=-1)


def _in_front(sampler: Sampler, points: Floats, pixels: Floats) -> Mask:
    """A barrel lens's formula folds far points back into the picture; those do not map back."""
    same: Mask = np.abs(sampler.camera.to_board(pixels) - points).max(axis=-1) < 0.05
    return same


def draw_plan(sampler: Sampler, px_per_radius: float) -> Plan:
    """The part of the board that is in the picture and near enough to be in play."""
    ticks = np.linspace(-FARTHEST, FARTHEST, 49)
    points = _grid(ticks, ticks)
    pixels = sampler.camera.to_image(points)
    wanted = sampler.in_picture(pixels) & _in_front(sampler, points, pixels)
    wanted &= (clearance(sampler.board.layout, points) > -BEYOND_LINES) & (np.hypot(*points.T).T <= FARTHEST)
    kept = np.vstack([points[wanted], np.zeros((1, 2))])
    low, high = kept.min(axis=0) - (ticks[1] - ticks[0]), kept.max(axis=0) + (ticks[1] - ticks[0])

    cells = np.ceil((high - low) * px_per_radius / CELL_PX).astype(int)
    xs, ys = (low[i] + ((np.arange(-1, cells[i] + 1) + 0.5) * CELL_PX - 0.5) / px_per_radius for i in (0, 1))
    points = _grid(xs, ys)
    pixels = sampler.camera.to_image(points)
    usable = _in_front(sampler, points, pixels) & (clearance(sampler.board.layout, points) > -BEYOND_LINES)

    def enlarged(coarse: Floats, how: int) -> Floats:
        fine = cv2.resize(coarse, None, fx=CELL_PX, fy=CELL_PX, interpolation=how)
        return fine[CELL_PX:-CELL_PX, CELL_PX:-CELL_PX]

    places = enlarged(pixels.clip(-1e5, 1e5).astype(np.float32), cv2.INTER_LINEAR)
    seen = sampler.in_picture(places).view(np.uint8) & enlarged(usable.view(np.uint8), cv2.INTER_NEAREST)
    return Plan(sampler.read(places, sampler.level_for(1.3 / px_per_radius)), seen, low, px_per_radius)
