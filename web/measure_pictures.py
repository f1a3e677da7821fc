"""The pictures on the Measure page: the photo, and the deciding pieces magnified."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.camera import Camera
from calibration.layout import Line
from scorer.calling.call import Call, Margin
from scorer.calling.margins import is_certain
from scorer.pictures.overlay import circle, rim_height
from scorer.pictures.picture import Picture
from scorer.position import Position

PHOTO_PX = 1600  # long side
WINDOW_PX = 480
WINDOW_RADII = 2.3  # a window's side, in piece radii
LEAD_RADII = 0.55  # from the deciding edge to the window's middle
BEYOND_BGR = (70, 60, 52)  # where a window reaches out of the picture


@dataclass(frozen=True, eq=False)
class Window:
    """A square of the board seen from straight above, with the button's side at the bottom."""

    camera: Camera
    height: float  # of the plane that it shows true
    centre: Floats
    axes: Floats  # (2, 2): the board's step for the window's whole width, and for its whole height
    outline: Floats  # of the piece, on the board
    mark: Floats  # what it is measured against

    def shares(self, points: Floats) -> Floats:
        """Board points as shares of the window's side."""
        shares: Floats = (points - self.centre) @ np.linalg.inv(self.axes) + 0.5
        return shares

    def jpeg(self, picture: Picture) -> bytes:
        steps = (np.arange(WINDOW_PX) + 0.5) / WINDOW_PX - 0.5
        points = self.centre + np.stack(np.meshgrid(steps, steps), axis=-1) @ self.axes
        pixels = self.camera.to_image(points, self.height).astype(np.float32)
        return _encoded(
            cv2.remap(picture.bgr, pixels[..., 0], pixels[..., 1], cv2.INTER_CUBIC, borderValue=BEYOND_BGR)
        )


def photo(picture: Picture) -> bytes:
    """Upright and without EXIF, so that a tap lands on the pixel that was measured."""
    shrink = min(1.0, PHOTO_PX / max(picture.bgr.shape[:2]))
    width, height = (max(1, round(side * shrink)) for side in picture.bgr.shape[1::-1])
    return _encoded(cv2.resize(picture.bgr, (width, height), interpolation=cv2.INTER_AREA))


def windows(call: Call) -> dict[int, Window]:
    """By piece, for the deciding comparison; empty if anybody can see how it goes."""
    margin, position = call.margin, call.position
    if margin is None or position is None or (is_certain(margin) and abs(margin.gap) > position.shape.radius):
        return {}
    radius, camera = position.shape.radius, position.board.camera

    def window(index: int, up: Floats, centre: Floats, height: float, mark: Floats) -> Window:
        axes = np.array([(up[1], -up[0]), -up]) * WINDOW_RADII * radius
        return Window(camera, height, centre, axes, circle(position.pieces[index].at, radius, 72), mark)

    if margin.second is not None:
        # Both at one distance from the button, so that one line runs through the two windows.
        finish = position.pieces[margin.first].distance - radius
        pair = {}
        for index in (margin.first, margin.second):
            up = _outward(position.pieces[index].at)
            mark = line_points(Line((up[0], up[1]), finish))
            pair[index] = window(
                index, up, up * (finish + LEAD_RADII * radius), rim_height(position.shape), mark
            )
        return pair
    at = position.pieces[margin.first].at
    up, mark = _limit(margin, position)
    toward = min(mark - at, key=lambda step: math.hypot(*step)) @ up
    centre = at + up * (toward - math.copysign(LEAD_RADII * radius, toward))
    return {margin.first: window(margin.first, up, centre, 0.0, mark)}


def line_points(line: Line, near: Point = (0, 0), reach: float = 1.3) -> Floats:
    """A stretch of the line's nearer edge."""
    normal = np.array(line.normal)
    along = np.linspace(-reach, reach, 16)[:, None] * (-normal[1], normal[0])
    points: Floats = near + normal * line.clearance(near) + along
    return points


def _limit(margin: Margin, position: Position) -> tuple[Floats, Floats]:
    """The outward direction across what a single piece is measured against, and its points."""
    at, layout = position.pieces[margin.first].at, position.board.layout
    if margin.against == "house":
        return _outward(at), circle((0, 0), 1, 720)
    if margin.against == "waiting":
        outline = max(layout.corners, key=lambda corner: corner.depth(at)).outline
        return _outward(at), np.array([*outline, outline[0]])
    lines = {"back_line": [layout.back], "hog_line": [layout.hog], "side_line": layout.sides}
    line = min(filter(None, lines.get(margin.against, layout.edges)), key=lambda line: line.clearance(at))
    if (
        margin.against == "back_line" and line.clearance(at) < 0
    ):  # by World Curling's rule, its far edge decides
        line = Line(line.normal, line.offset + line.width)
    return np.array(line.normal), line_points(line, at)


def _outward(at: Point) -> Floats:
    bearing = math.atan2(at[1], at[0])
    return np.array([math.cos(bearing), math.sin(bearing)])


def _encoded(bgr: Image) -> bytes:
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 86])[1].tobytes()
