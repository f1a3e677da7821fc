"""Where a board's rings and marks lie in its picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibration.arrays import Floats
from calibration.board import Board
from calibration.layout import Area, Layout, Line

MarkKind = Literal["back", "hog", "side", "edge", "corner"]

REACH = 8.0  # house radii: past the end of any board
STEP = 0.04  # house radii between points; a lens bends straight lines
SAME_PLACE = 0.02


@dataclass(frozen=True, eq=False)
class Drawn:
    kind: MarkKind
    mark: Line | Area
    pixels: Floats  # (n, 2), along the part that is in view


def marks(layout: Layout) -> Iterator[tuple[MarkKind, Line | Area]]:
    if layout.back:
        yield "back", layout.back
    if layout.hog:
        yield "hog", layout.hog
    yield from (("side", side) for side in layout.sides)
    yield from (("edge", edge) for edge in layout.edges)
    yield from (("corner", corner) for corner in layout.corners)


def drawn_marks(board: Board) -> list[Drawn]:
    """Each mark, cut to the picture and to the board's sides."""
    drawn = []
    for kind, mark in marks(board.layout):
        points = _along_line(mark) if isinstance(mark, Line) else _round_area(mark)
        bounds = [line for line in (*board.layout.sides, *board.layout.edges) if line is not mark]
        kept = board.camera.sees(points)
        for bound in bounds:
            kept &= points @ np.array(bound.normal) <= bound.offset + SAME_PLACE
        if kept.sum() > 1:
            # An area's outline is a loop: start it where it comes onto the board.
            order = np.roll(np.arange(len(points)), -int(np.argmin(kept)) if kind == "corner" else 0)
            drawn.append(Drawn(kind, mark, board.camera.to_image(points[order][kept[order]])))
    return drawn


def _along_line(line: Line) -> Floats:
    x, y = line.normal
    return np.asarray(np.array((x, y)) * line.offset + np.arange(-REACH, REACH, STEP)[:, None] * (-y, x))


def _round_area(area: Area) -> Floats:
    corners = np.array(area.outline)
    sides = zip(corners, np.roll(corners, -1, axis=0), strict=True)
    return np.vstack([np.linspace(a, b, 2 + int(min(math.dist(a, b), REACH) / STEP)) for a, b in sides])
