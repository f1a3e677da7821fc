"""Regions of a view's labels, at one cell to `STRIDE_PX` pixels."""

from collections.abc import Iterator

import cv2
import numpy as np

from calibration.arrays import Floats, Mask, Point
from calibration.camera import Camera
from calibration.numerics import circle_points
from scorer.pieces import silhouette
from scorer.pieces.measuring.faces import DISC
from scorer.pieces.seeing.network import STRIDE_PX
from scorer.pieces.seeing.rectified import RectifiedView
from scorer.pieces.silhouette import Solids

# In its radii, what a known piece explains: its blur, and a stone's handle.
COIN_MARGIN, STONE_MARGIN = 1.08, 1.18


def share_of_disc(mask: Mask | Floats, radius_px: float) -> Floats:
    """How much of a disc around each cell the mask fills."""
    ticks = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = np.clip(radius_px + 0.5 - np.hypot(ticks, ticks[:, None]), 0, 1).astype(np.float32)
    return np.asarray(cv2.filter2D(mask.astype(np.float32), -1, disc / disc.sum()), np.float32)


def explained_by(view: RectifiedView, camera: Camera, *known: Solids) -> Mask:
    """The cells that these solids fill."""
    drawn = np.zeros(np.floor_divide(view.seen.shape, STRIDE_PX), np.uint8)
    for solids in known:
        margin = COIN_MARGIN if silhouette.is_flat(solids.shape) else STONE_MARGIN
        grown = solids.reshaped(radius=margin * solids.shape.radius, height=margin * solids.shape.height)
        for outline in grown.outline(camera, circle_points(24)):
            cells = (view.to_px(outline) + 0.5) / STRIDE_PX - 0.5
            cv2.fillConvexPoly(drawn, np.rint(16 * cells).astype(np.int32), (1,), shift=4)
    return drawn > 0


def patches(view: RectifiedView, mask: Mask) -> Iterator[tuple[Mask, tuple[Point, ...]]]:
    """Each connected part, with its outline on the board."""
    for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        filled = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [contour], (1,))
        cells = cv2.approxPolyDP(contour, 0.7, closed=True).reshape(-1, 2).astype(float)
        outline = view.to_board((cells + 0.5) * STRIDE_PX - 0.5)
        yield np.asarray(filled > 0), tuple(map(tuple, outline.tolist()))


def cells_under(view: RectifiedView, cells: Floats, camera: Camera, solids: Solids) -> Floats:
    """(n, samples): the cells under each solid, evenly over it."""
    discs = solids.centres[:, None] + solids.radii[:, None, None] * DISC
    places = view.to_px(silhouette.project_to_plane(camera, discs, solids.shape.height / 2)) // STRIDE_PX
    columns, rows = np.moveaxis(places.astype(np.intp).clip(0, np.subtract(cells.shape[::-1], 1)), -1, 0)
    return np.asarray(cells[rows, columns])
