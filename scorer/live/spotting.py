"""Proposing pieces from what differs from the empty board. Lengths here are pixels of the overhead view."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from scorer.live.gate import Window

# Sobel units of lifted levels: a step of about three levels, which a piece on its own colour still has.
FAINTEST_RIM = 9.0
RIM_OVER_NOISE = 2.5  # times the median gradient, in a dim and noisy picture
SHADOW_BLUR_PX = 2.0  # what survives this blur is soft, and is taken out before edges are looked for
RIM_WIDTH = 0.14  # piece radii: a tall stone seen from the side is this far from round
CLOSEST_PAIR = 1.1  # piece radii between two proposals; a coin can lie well over another
WHOLE_RIM_FIT = 0.62  # what a clean circle scores before scaling: blur and saturation take the rest
PRINT_SHIMMER = 0.05  # of a printed edge's strength, which two views never cancel exactly
SUM = np.ones((1, 3), np.float32)


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    radius: float
    rim: float  # roughly, the share of the circle along which there is a new edge


class NewEdges:
    """The edges that the view has and the empty board has not. A faint one counts as much as a bold one."""

    def __init__(self, lifted: Floats, change: Floats, usable: Mask, window: Window) -> None:
        self._corner = window[1].start, window[0].start
        lifted, change, usable = lifted[window], change[window], usable[window]
        sharp = change - cv2.GaussianBlur(change, (9, 9), SHADOW_BLUR_PX)
        dx, dy = cv2.Sobel(sharp, cv2.CV_32F, 1, 0), cv2.Sobel(sharp, cv2.CV_32F, 0, 1)
        xx, yy, xy = (cv2.transform(a * b, SUM) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
        in_view = edge_energy(lifted)
        # Where a piece has left, or covers a printed line, the edge belongs to the empty board.
        energy = cv2.min(xx + yy, in_view)
        noise = float(np.median((xx + yy)[::7, ::7][usable[::7, ::7] > 0])) if usable[::7, ::7].any() else 0
        faint = max(FAINTEST_RIM**2, RIM_OVER_NOISE**2 * noise) + PRINT_SHIMMER**2 * in_view
        strength = energy / (energy + faint + 0.15 * cv2.dilate(energy, np.ones((5, 5), np.uint8)))
        weight = strength * usable / (xx + yy + 1e-3)
        # Each edge's direction as a doubled angle, so that it does not matter which side is brighter.
        self._cos, self._sin = cv2.pyrDown((xx - yy) * weight), cv2.pyrDown(2 * xy * weight)

    def circles(self, radius: float, least: float) -> list[Spot]:
        """The places that a circle of this radius fits, best first."""
        cos, sin = _ring(round(radius / 2, 1))
        fit: Floats = cv2.filter2D(self._cos, -1, cos, borderType=cv2.BORDER_CONSTANT)
        fit += cv2.filter2D(self._sin, -1, sin, borderType=cv2.BORDER_CONSTANT)
        peaks = (fit >= cv2.dilate(fit, np.ones((3, 3), np.uint8))) & (fit > least)
        spots = []
        for row, column in np.argwhere(peaks[1:-1, 1:-1]) + 1:
            x = column + _summit(fit[row, column - 1 : column + 2])
            y = row + _summit(fit[row - 1 : row + 2, column])
            spots.append(
                Spot(2 * x + self._corner[0], 2 * y + self._corner[1], radius, float(fit[row, column]))
            )
        return sorted(spots, key=lambda spot: -spot.rim)


def edge_energy(lifted: Floats) -> Floats:
    dx, dy = cv2.Sobel(lifted, cv2.CV_32F, 1, 0), cv2.Sobel(lifted, cv2.CV_32F, 0, 1)
    return cv2.transform(dx * dx + dy * dy, SUM)


def _summit(three: Floats) -> float:
    left, middle, right = three.tolist()
    return float(0.5 * (left - right) / min(left - 2 * middle + right, -1e-9))


@lru_cache(32)
def _ring(radius: float) -> tuple[Floats, Floats]:
    width = max(0.6, RIM_WIDTH * radius)
    ticks = np.arange(-int(radius + 2.5 * width), int(radius + 2.5 * width) + 1)
    x, y = np.meshgrid(ticks, ticks)
    band = np.exp(-0.5 * ((np.hypot(x, y) - radius) / width) ** 2)
    doubled = 2 * np.arctan2(y, x)
    # A sharp edge is about a pixel wide at half size, whatever the band's width.
    band /= WHOLE_RIM_FIT * band.sum() / np.hypot(1, width)
    return (band * np.cos(doubled)).astype(np.float32), (band * np.sin(doubled)).astype(np.float32)


def apart(spots: list[Spot], taken: list[Spot]) -> list[Spot]:
    """The spots, in order, that are clear of better ones and of those taken."""
    kept: list[Spot] = []
    for spot in spots:
        others = (*taken, *kept)
        if all(
            np.hypot(spot.x - o.x, spot.y - o.y) > CLOSEST_PAIR * max(spot.radius, o.radius) for o in others
        ):
            kept.append(spot)
    return kept
