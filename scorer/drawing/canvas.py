"""Smooth shapes and text, in layout units with y pointing down."""

import re
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from calibration.arrays import Floats, Image, Point
from calibration.imaging import encode_jpeg

Ink = tuple[int, ...]  # red, green, blue, and optionally alpha
Box = tuple[float, float, float, float]  # left, top, right, bottom

DRAWN_PX = 2.4  # to one layout unit; Pillow draws without smoothing, so the result is halved at the end
FAR_PX = 20_000  # points behind the camera project much farther, past what the drawing code can hold

NIGHT, SLATE, WHITE, MUTED = (16, 20, 27), (36, 43, 55), (255, 255, 255), (158, 169, 186)
GREEN, AMBER, PINK, HALO = (74, 222, 128), (255, 200, 61), (255, 105, 180), (0, 0, 0, 150)
TEAM_INK: dict[str, Ink] = {
    "red": (226, 52, 56),
    "orange": (245, 130, 32),
    "yellow": (250, 212, 40),
    "green": (36, 160, 84),
    "blue": (48, 112, 236),
    "purple": (146, 84, 222),
    "black": (8, 8, 10),
    "white": (246, 246, 246),
    "silver": (186, 192, 200),
    "gold": (214, 172, 62),
    "copper": (184, 104, 58),
}


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self._image = Pillow.new(
            "RGB", (2 * round(width * DRAWN_PX / 2), 2 * round(height * DRAWN_PX / 2)), NIGHT
        )
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def jpeg(self, quality: int) -> bytes:
        return encode_jpeg(np.ascontiguousarray(np.asarray(self._image.reduce(2))[..., ::-1]), quality)

    def paste(self, bgr: Image, corner: Point) -> None:
        """Lay down a picture that has `DRAWN_PX` pixels to the unit."""
        photo = Pillow.fromarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        self._image.paste(photo, (round(corner[0] * DRAWN_PX), round(corner[1] * DRAWN_PX)))

    def line(
        self, points: Floats | Sequence[Point | Floats], ink: Ink, width: float, *, halo: bool = False
    ) -> None:
        """With `halo`, a dark edge keeps the line visible on any print."""
        if halo:
            self.line(points, HALO, width + 2.2)
        # Pillow snaps a line's corners to whole pixels, which makes circles wobble; OpenCV does not.
        drawn = np.clip(np.asarray(points, dtype=float) * DRAWN_PX - 0.5, -FAR_PX, FAR_PX)
        low = np.maximum(drawn.min(axis=0) - width * DRAWN_PX - 2, 0).astype(int)
        high = np.minimum(drawn.max(axis=0) + width * DRAWN_PX + 2, self._image.size).astype(int)
        if (high > low).all():
            mask = np.zeros((high - low)[::-1], np.uint8)
            sixteenths = ((drawn - low) * 16).round().astype(np.int32)
            thickness = max(1, round(width * DRAWN_PX - 1.5))  # smoothing widens it
            cv2.polylines(mask, [sixteenths], False, ink[3:] or (255,), thickness, cv2.LINE_AA, 4)
            self._image.paste(ink[:3], (int(low[0]), int(low[1])), Pillow.fromarray(mask))

    def dashes(self, points: Floats, ink: Ink, width: float, dash: float = 12) -> None:
        along = np.r_[0, np.cumsum(np.hypot(*np.diff(np.clip(points, -3000, 5000), axis=0).T))]
        count = max(1, round(along[-1] / (1.6 * dash)))
        for start in np.arange(count) / count:
            steps = (start + np.linspace(0, 0.62, 3) / count) * along[-1]
            self.line(
                np.stack([np.interp(steps, along, axis) for axis in points.T], 1), ink, width, halo=True
            )

    def box(self, box: Box, ink: Ink, radius: float = 0, edge: Ink | None = None) -> None:
        drawn = [side * DRAWN_PX for side in box]
        self._pen.rounded_rectangle(drawn, radius * DRAWN_PX, ink, edge, round(1.5 * DRAWN_PX))

    def disc(self, centre: Point, radius: float, ink: Ink, edge: Ink | None = None) -> None:
        x, y = centre
        drawn = [side * DRAWN_PX - 0.5 for side in (x - radius, y - radius, x + radius, y + radius)]
        self._pen.ellipse(drawn, ink, edge, round(1.3 * DRAWN_PX))

    def text(
        self, at: Point, text: str, size: float, ink: Ink, anchor: str = "lm", bold: bool = False
    ) -> None:
        """`anchor` is Pillow's: "lm" is the left end, at mid-height."""
        place = (at[0] * DRAWN_PX, at[1] * DRAWN_PX)
        self._pen.text(place, text, ink, _font(size), anchor, stroke_width=size / 22 if bold else 0)

    def badge(self, centre: Point, radius: float, number: int, colour: str) -> None:
        """A piece's number on its team's colour."""
        ink = TEAM_INK[colour]
        self.disc(centre, radius, ink, WHITE)
        self.text(centre, str(number), radius * 1.2, readable_on(ink), "mm", bold=True)

    def cross(self, centre: Point | Floats, arm: float, ink: Ink, width: float) -> None:
        for step in np.eye(2) * arm:
            self.line([centre - step, centre + step], ink, width, halo=True)

    def tick(self, centre: Point, size: float, ink: Ink) -> None:
        self.line(np.array([(-0.45, 0.02), (-0.12, 0.34), (0.48, -0.36)]) * size + centre, ink, size / 5.5)


def closed(outline: Floats) -> Floats:
    """An outline as a line that comes back to its start."""
    return np.vstack([outline, outline[:1]])


def readable_on(ground: Ink) -> Ink:
    return NIGHT if np.dot(ground, (0.3, 0.59, 0.11)) > 160 else WHITE


def text_width(text: str, size: float) -> float:
    return _font(size).getlength(text) / DRAWN_PX


def wrapped(text: str, size: float, width: float) -> list[str]:
    lines: list[str] = []
    for word in re.split(r"(?<!±) (?!±|mm)", text):  # a figure stays in one piece
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * DRAWN_PX)  # Pillow brings it along, and a Pi Lite has no other
