"""The pictures on the Measure page: the photo, and the deciding pieces magnified."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.imaging import encode_jpeg
from calibration.layout import Line
from calibration.numerics import circle_points, length, quarter_turn
from scorer.drawing.canvas import closed
from scorer.drawing.closeup import FinishLine, from_above, outward
from scorer.drawing.overlay import line_points
from scorer.images.picture import Picture
from scorer.position import Piece, Position
from scorer.scoring.decision import Margin
from scorer.scoring.margins import is_certain

PHOTO_PX = 1600  # long side
WINDOW_PX = 480
JPEG_QUALITY = 86
WINDOW_RADII = 2.3  # a window's side, in piece radii
LEAD_RADII = 0.55  # from the deciding edge to the window's middle


@dataclass(frozen=True, eq=False)
class Window:
    """A square of the board seen from straight above, with the button's side at the bottom."""

    camera: Camera
    height: float  # of the plane that it shows true
    centre: Floats
    up: Floats  # the board's step from the window's bottom to its top
    mark: Floats  # what the piece is measured against
    is_at_centre: bool = False  # whether it is the piece's centre that is compared with the mark

    @property
    def axes(self) -> Floats:
        return -np.array([quarter_turn(self.up), self.up])

    def shares(self, points: Floats) -> Floats:
        """Board points as shares of the window's side."""
        return np.asarray((points - self.centre) @ np.linalg.inv(self.axes) + 0.5)

    def jpeg(self, picture: Picture) -> bytes:
        steps = (np.arange(WINDOW_PX) + 0.5) / WINDOW_PX - 0.5
        points = self.centre + np.stack(np.meshgrid(steps, steps), axis=-1) @ self.axes
        return encode_jpeg(from_above(picture.bgr, self.camera, points, self.height), JPEG_QUALITY)


def photo(picture: Picture) -> bytes:
    """Upright and without EXIF, so that a tap lands on the pixel that was measured."""
    shrink = min(1.0, PHOTO_PX / max(picture.size_px))
    width, height = (max(1, round(side * shrink)) for side in picture.size_px)
    small = cv2.resize(picture.bgr, (width, height), interpolation=cv2.INTER_AREA)
    return encode_jpeg(np.asarray(small, np.uint8), JPEG_QUALITY)


def is_close(position: Position, margin: Margin) -> bool:
    """False if anybody can see how it goes."""
    return not is_certain(margin) or abs(margin.gap) <= position.shape.radius


def windows(position: Position, margin: Margin) -> dict[int, Window]:
    """By piece."""
    if margin.second is None:
        return {margin.first: _against_a_mark(position, position.pieces[margin.first], margin)}
    pair = {index: position.pieces[index] for index in (margin.first, margin.second)}
    radius, finish = max(map(position.radius_of, pair.values())), FinishLine.of(position, *pair.values())
    # Both at one distance from the button and one scale, so that one line runs through the two windows.
    middle = finish.distance + (0 if finish.is_at_centre else LEAD_RADII * radius)
    found = {}
    for index, piece in pair.items():
        up = outward(piece.at)
        mark = line_points(Line((up[0], up[1]), finish.distance))
        found[index] = Window(
            position.board.camera,
            position.shape.rim_height,
            up * middle,
            up * WINDOW_RADII * radius,
            mark,
            finish.is_at_centre,
        )
    return found


def _against_a_mark(position: Position, piece: Piece, margin: Margin) -> Window:
    (up, mark), radius = _mark(position, piece, margin), position.radius_of(piece)
    steps = mark - piece.at
    toward = float(steps[length(steps).argmin()] @ up)
    centre = piece.at + up * (toward - math.copysign(LEAD_RADII * radius, toward))
    return Window(
        position.board.camera, 0.0, centre, up * WINDOW_RADII * radius, mark, margin.against == "off_board"
    )


def _mark(position: Position, piece: Piece, margin: Margin) -> tuple[Floats, Floats]:
    """The outward direction across what a single piece is measured against, and its points."""
    at, layout = piece.at, position.board.layout
    if margin.against == "house":
        return outward(at), closed(circle_points(720))
    if margin.against == "waiting":
        outline = closed(np.array(max(layout.corners, key=lambda corner: corner.depth(at)).outline))
        return outward(at), np.linspace(outline[:-1], outline[1:], 60, axis=1).reshape(-1, 2)
    lines = {"back_line": [layout.back], "hog_line": [layout.hog], "side_line": layout.sides}
    line = min(filter(None, lines.get(margin.against, layout.edges)), key=lambda line: line.clearance(at))
    if margin.against == "back_line" and line.clearance(at) < 0:
        line = Line(line.normal, line.offset + line.width)  # by World Curling's rule, its far edge decides
    return np.array(line.normal), line_points(line, at)
