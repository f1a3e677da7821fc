"""What can be printed. Each figure gives its signed distance in millimetres, negative inside."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import map_coordinates

from scenes.colours import Array, Rgb

Point = tuple[float, float]
LETTER_PX = 64


def turned(x: Array, y: Array, about: Point, turn_deg: float) -> tuple[Array, Array]:
    """Points in the frame of something that lies at `about`, turned anticlockwise."""
    x, y = x - about[0], y - about[1]
    if not turn_deg:
        return x, y
    cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
    return x * cos + y * sin, y * cos - x * sin


@dataclass(frozen=True)
class Disc:
    at_mm: Point
    radius_mm: float

    def distance(self, x: Array, y: Array) -> Array:
        x, y = turned(x, y, self.at_mm, 0)
        return np.asarray(np.sqrt(x * x + y * y) - self.radius_mm)


@dataclass(frozen=True)
class Loop:
    """A circle as a hand draws it: off its centre, a little oval, and unsteady."""

    at_mm: Point
    radius_mm: float
    wobble_mm: float  # the root mean square of its departure from the circle
    seed: int = 0

    def distance(self, x: Array, y: Array) -> Array:
        x, y = turned(x, y, self.at_mm, 0)
        orders, rng = np.arange(1, 9), np.random.default_rng(self.seed)
        sizes = rng.rayleigh(size=len(orders)) * np.minimum(2.5 / orders, 1) ** 1.5
        angles = np.linspace(-np.pi, np.pi, 721)
        waves = sizes @ np.cos(orders[:, None] * angles + rng.uniform(0, math.tau, (len(orders), 1)))
        departure = np.interp(np.arctan2(y, x), angles, waves * self.wobble_mm / waves.std())
        return np.asarray(np.sqrt(x * x + y * y) - self.radius_mm - departure, x.dtype)


@dataclass(frozen=True)
class Polygon:
    """A regular one about the button, with a side across +x."""

    sides: int
    inradius_mm: float

    def distance(self, x: Array, y: Array) -> Array:
        angles = (math.tau * side / self.sides for side in range(self.sides))
        return np.asarray(np.max([x * math.cos(a) + y * math.sin(a) for a in angles], 0) - self.inradius_mm)


@dataclass(frozen=True)
class Box:
    at_mm: Point
    half_mm: Point
    turn_deg: float = 0.0

    def distance(self, x: Array, y: Array) -> Array:
        x, y = turned(x, y, self.at_mm, self.turn_deg)
        return np.asarray(np.maximum(np.abs(x) - self.half_mm[0], np.abs(y) - self.half_mm[1]))


@dataclass(frozen=True)
class Stroke:
    """A straight line with round ends."""

    start_mm: Point
    end_mm: Point
    width_mm: float

    def from_spine(self, x: Array, y: Array) -> Array:
        x, y = turned(x, y, self.start_mm, 0)
        run_x, run_y = self.end_mm[0] - self.start_mm[0], self.end_mm[1] - self.start_mm[1]
        share = np.clip((x * run_x + y * run_y) / (run_x**2 + run_y**2), 0, 1)
        return np.asarray(np.sqrt((x - share * run_x) ** 2 + (y - share * run_y) ** 2))

    def distance(self, x: Array, y: Array) -> Array:
        return self.from_spine(x, y) - self.width_mm / 2


@dataclass(frozen=True)
class Lettering:
    at_mm: Point
    text: str
    size_mm: float
    turn_deg: float = 0.0

    def distance(self, x: Array, y: Array) -> Array:
        field, px_per_mm = letter_distances(self.text), LETTER_PX / self.size_mm
        x, y = turned(x, y, self.at_mm, self.turn_deg)
        half_y, half_x = (field.shape[0] - 1) / 2, (field.shape[1] - 1) / 2
        outside = np.maximum(np.abs(x) - half_x / px_per_mm, np.abs(y) - half_y / px_per_mm)
        distance, within = outside + self.size_mm / 4, outside < 0
        places = [half_y - y[within] * px_per_mm, half_x + x[within] * px_per_mm]
        distance[within] = map_coordinates(field, places, order=1, mode="nearest") / px_per_mm
        return np.asarray(distance)


@lru_cache(maxsize=128)
def letter_distances(text: str) -> Array:
    font = ImageFont.load_default(LETTER_PX)
    page = Image.new("L", (int(font.getlength(text)) + LETTER_PX, 2 * LETTER_PX))
    middle = (page.width / 2, page.height / 2)
    ImageDraw.Draw(page).text(middle, text, fill=255, font=font, anchor="mm", stroke_width=2)
    ink = (np.asarray(page) > 127).astype(np.uint8)
    outside, inside = (cv2.distanceTransform(mask, cv2.DIST_L2, 5) for mask in (1 - ink, ink))
    return cv2.GaussianBlur(outside - inside, (0, 0), 0.8)


@dataclass(frozen=True)
class Mark:
    figure: Disc | Loop | Polygon | Box | Stroke | Lettering
    colour: Rgb
    outline_mm: float = 0.0  # if set, only a line of this width along the figure's edge is drawn

    def line(self, x: Array, y: Array) -> tuple[Array, float]:
        """Distance from the mark's edge, or from the middle of its line, and half of that line's width."""
        if isinstance(self.figure, Stroke):
            return self.figure.from_spine(x, y), self.figure.width_mm / 2
        return self.figure.distance(x, y), self.outline_mm / 2
