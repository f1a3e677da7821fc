"""The part of a photo that an annotated picture shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.numerics import circle_points
from scorer.drawing.canvas import DRAWN_PX, NIGHT
from scorer.position import Position
from scorer.scoring.decision import Decision

HEIGHT = 1000.0
WIDTHS = (700.0, 1400.0)  # a picture of a more extreme shape gets bars
BORDER = 0.14  # house radii, around what must be in view
MAX_SHOWN_DISTANCE = 2.0  # house radii; a guard beyond this would shrink the house to nothing


@dataclass(frozen=True)
class Viewport:
    """Where the picture's pixels lie on the canvas."""

    width: float
    zoom: float
    corner_px: Point
    height: float = HEIGHT

    @classmethod
    def of(cls, bgr: Image, decision: Decision) -> "Viewport":
        whole = np.array(bgr.shape[1::-1], dtype=float)
        low, high = np.zeros(2), whole
        if decision.position and not decision.position.board.other_houses_px:
            needed = np.clip(_needed_px(decision, decision.position), 0, whole)
            low, high = needed.min(axis=0), needed.max(axis=0)
        size = np.minimum(np.maximum(high - low, max((high - low).max(), 1) * np.array([1, 0.8])), whole)
        centre = np.clip((low + high) / 2, size / 2, whole - size / 2)
        width = float(np.clip(HEIGHT * size[0] / size[1], *WIDTHS))
        zoom = float(min(width / size[0], HEIGHT / size[1]))
        return cls(width, zoom, (centre[0] - width / zoom / 2, centre[1] - HEIGHT / zoom / 2))

    def place(self, pixels: Floats) -> Floats:
        return np.asarray((pixels + 0.5 - self.corner_px) * self.zoom)

    def photo(self, bgr: Image) -> Image:
        zoom = self.zoom * DRAWN_PX
        smooth = cv2.GaussianBlur(bgr, (0, 0), 0.4 / zoom) if zoom < 0.7 else bgr
        shift = (0.5 - np.array(self.corner_px)) * zoom - 0.5
        matrix = np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]])
        size = (round(self.width * DRAWN_PX), round(self.height * DRAWN_PX))
        warped = cv2.warpAffine(smooth, matrix, size, flags=cv2.INTER_CUBIC, borderValue=NIGHT[::-1])
        return np.asarray(warped, np.uint8)


def _needed_px(decision: Decision, position: Position) -> Floats:
    """Points round the house, the pieces near it, and every obstruction."""
    points = [circle_points(48, 1 + BORDER)]
    for scored in decision.pieces:
        if scored.counts or scored.piece.distance < MAX_SHOWN_DISTANCE:
            points.append(
                circle_points(12, 1.5 * position.radius_of(scored.piece) + BORDER) + scored.piece.at
            )
    for obstruction in position.covers:
        points += [circle_points(4, BORDER) + corner for corner in obstruction.outline]
    return position.board.camera.to_image(np.vstack(points))
