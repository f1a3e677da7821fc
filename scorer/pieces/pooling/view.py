"""One picture's position, and where on the board it leaves a doubt."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Floats, Mask, Point
from calibration.numerics import as_points, length, turned
from calibration.registration import print_edges, turned_board
from scorer.images.picture import Picture
from scorer.pieces.seeing.rectified import MAX_DISTANCE, widest_clearance
from scorer.pieces.silhouette import lift_from_plane
from scorer.position import SUSPECTED, Obstruction, Position, Viewpoint

CELL = 0.025  # house radii: a fifth of a piece's
CELLS = 2 * round(MAX_DISTANCE / CELL) + 1
SLACK = 0.4  # piece radii by which a doubt may be misplaced, or a piece cut off
SAME_VIEWPOINT_RAD = 0.25  # between two lines of sight, within which their errors are much the same
POINTS_A_SIDE = 12  # of the picture's border


@dataclass(frozen=True, eq=False)
class View:
    position: Position
    # By which its turn is found. Without them, it is in the frame of the views that it joins.
    print_edges: Floats | None = None
    other_turns: tuple[float, ...] = ()  # from its frame, where that might as well be turned

    @classmethod
    def of(cls, picture: Picture, position: Position) -> "View":
        return cls(position, print_edges(picture.bgr, position.board))

    def turned(self, angle: float, other_turns: tuple[float, ...]) -> "View":
        """With everything turned about the button, but for its print."""

        def points(given: tuple[Point, ...]) -> tuple[Point, ...]:
            return as_points(turned(np.reshape(given, (-1, 2)), angle))

        old = self.position
        position = replace(
            old,
            board=turned_board(old.board, angle),
            pieces=tuple(
                replace(one, at=points((one.at,))[0], shared=points(one.shared)) for one in old.pieces
            ),
            obstructions=tuple(replace(one, outline=points(one.outline)) for one in old.obstructions),
        )
        return View(position, None, other_turns)

    @cached_property
    def centres(self) -> Floats:
        return np.reshape([piece.at for piece in self.position.pieces], (-1, 2))

    @cached_property
    def viewpoint(self) -> Viewpoint:
        camera, shape = self.position.board.camera, self.position.shape
        seen = camera.to_board(camera.lens.border_px(POINTS_A_SIDE), shape.height / 2).reshape(-1, 2)
        seen /= np.maximum(length(seen) / (2 * MAX_DISTANCE), 1)[:, None]  # the horizon may be in view
        x, y, z = (camera.position / length(camera.position)).tolist()
        return Viewpoint((x, y, z), as_points(seen))

    def likeness(self, other: "View") -> float:
        """1 from the same place, and 0 from another side."""
        apart = length(np.subtract(self.viewpoint.direction, other.viewpoint.direction))
        return float(np.exp(-0.5 * (apart / SAME_VIEWPOINT_RAD) ** 2))

    def footprint(self, obstruction: Obstruction) -> Floats:
        """The outline of where the centre of a piece under it would lie."""
        outline, position = np.reshape(obstruction.outline, (-1, 2)), self.position
        return lift_from_plane(position.board.camera, outline, position.shape.height / 2)

    @cached_property
    def _doubts(self) -> Floats:
        position, doubts = self.position, np.full((CELLS, CELLS), np.inf, np.float32)
        if position.is_poor:
            return doubts
        width = 1 + 2 * round(SLACK * position.shape.radius / CELL)
        outlined = sorted(
            (one for one in position.obstructions if one.outline), key=lambda one: one.probability
        )
        areas = [(self.footprint(one), max(one.probability, one.kind == "hand")) for one in outlined]
        for outline, doubt in ((np.array(self.viewpoint.field), 0.0), *areas):
            cv2.fillPoly(doubts, [_cells(outline)], (doubt,))
            cv2.polylines(doubts, [_cells(outline)], True, (doubt or np.inf,), width)
        return doubts

    def doubt_at(self, centres: Floats) -> Floats:
        """The probability of the obstruction over each of (n, 2); infinite where this view cannot tell."""
        tried = np.array([turned(centres, -angle) for angle in (0.0, *self.other_turns)])
        x, y = np.moveaxis(_cells(tried).clip(0, CELLS - 1), -1, 0)
        searched = (widest_clearance(self.position.board.layout, tried) > 0) & (length(tried) < MAX_DISTANCE)
        return np.asarray(np.where(searched, self._doubts[y, x], np.inf).max(axis=0))

    def is_clear_at(self, centres: Floats) -> Mask:
        """Where any piece would be among its own."""
        return self.doubt_at(centres) < SUSPECTED


def _cells(points: Floats) -> np.typing.NDArray[np.int32]:
    return np.rint(points / CELL + CELLS // 2).astype(np.int32)


def places_in(outline: Floats) -> Floats:
    """(n, 2) points that fill it evenly."""
    corners = _cells(outline).clip(0, CELLS - 1)
    origin = corners.min(axis=0)
    filled = cv2.fillPoly(np.zeros(np.ptp(corners, axis=0)[::-1] + 1, np.uint8), [corners - origin], (1,))
    return np.asarray((np.argwhere(filled)[:, ::-1] + origin - CELLS // 2) * CELL)
