"""Whether the board is still where it was fitted, and which way it has turned if not."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.board import Board
from calibration.camera import Camera
from scorer.live.overhead import FARTHEST, PX_PER_RADIUS, Overhead, on_surface, sample

ACROSS_PX = np.array([-3.0, -1.0, 0.0, 1.0, 3.0])  # where an edge is sampled
LEAST_STEP = 14.0  # grey levels across an edge that can serve as a mark
MARKS = 300  # in the house, and as many again outside it
FEWEST_MARKS = 25  # with fewer, a hand could cover most of them
ANGLES = 1440  # a quarter of a degree each; the peak between them is interpolated


@dataclass(frozen=True)
class Drift:
    shift: float  # of the print's edges since the fit, in house radii
    sharpness: float  # of those edges, as a share of what it was


def _grey(view: Floats) -> Floats:
    return cv2.cvtColor(view, cv2.COLOR_BGR2GRAY)


class Landmarks:
    """Edges of the print as they lay at the fit. They are never renewed, so a slow creep adds up."""

    def __init__(self, overhead: Overhead, view: Floats, covered: Mask) -> None:
        grey = _grey(view)
        dx, dy = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
        ridges = cv2.Canny(dx.astype(np.int16), dy.astype(np.int16), 2 * LEAST_STEP, 2 * LEAST_STEP)
        usable = cv2.erode(overhead.seen & (1 - covered), np.ones((9, 9), np.uint8))
        rows, columns = np.nonzero(cv2.bitwise_and(ridges, usable))
        normals = np.stack([dx[rows, columns], dy[rows, columns]], axis=-1)
        normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        pixels = np.stack([columns, rows], axis=-1)
        points = overhead.to_board(pixels)
        in_house = np.hypot(*points.T) < 1.1
        # A turn about the button moves no ring, so the marks outside the house are heard on their own.
        outside = ~in_house & on_surface(overhead.board.layout, points, 0.05, 0.1)
        self._groups: list[tuple[Floats, Floats, Floats]] = []
        for group in map(np.flatnonzero, (in_house, outside)):
            group = group[:: max(1, len(group) // (2 * MARKS))]
            places = pixels[group, None] + ACROSS_PX[:, None] * normals[group, None]
            if len(group) >= FEWEST_MARKS:
                step, middle, slope = _profiles(grey, places)
                kept = (step > LEAST_STEP) & (slope > 0.15) & (slope < 0.55)  # not the side of a thin line
                if kept.sum() >= FEWEST_MARKS:
                    self._groups.append((places[kept], middle[kept], slope[kept]))

    def drift(self, view: Floats) -> Drift:
        grey, shifts, sharpness = _grey(view), [0.0], []
        for places, old_middle, old_slope in self._groups:
            step, middle, slope = _profiles(grey, places)
            moved_px = np.where(step > LEAST_STEP / 4, np.abs(middle - old_middle) / old_slope, np.inf)
            shifts.append(float(np.median(moved_px.clip(0, PX_PER_RADIUS))) / PX_PER_RADIUS)
            sharpness.append(float(np.median(slope / old_slope)))
        return Drift(max(shifts), sharpness[0] if sharpness else 1.0)


def _profiles(grey: Floats, places: Floats) -> tuple[Floats, Floats, Floats]:
    """Each edge's height, and as shares of it its middle and its slope: the light changes neither."""
    dark, below, middle, above, bright = sample(grey, places).T
    step = np.maximum(bright - dark, 1e-3)
    return step, (middle - dark) / step, (above - below) / (2 * step)


def _unrolled(overhead: Overhead, view: Floats, usable: Mask, reach: float) -> Floats:
    """The print's edges by angle and radius, less what is the same all the way round."""
    grey = np.log(_grey(view) + 20)
    edges = cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    edges = cv2.GaussianBlur(edges * cv2.erode(usable, np.ones((7, 7), np.uint8)), (0, 0), 1.5)
    angles = np.arange(ANGLES) * 2 * np.pi / ANGLES
    radii = np.arange(0.1, reach, 2 / PX_PER_RADIUS)
    pixels = overhead.to_px(radii[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1))
    unrolled = sample(edges, pixels)
    centred: Floats = unrolled - unrolled.mean(axis=1, keepdims=True)
    return centred


def turn_between(old: Overhead, old_view: Floats, new: Overhead, new_view: Floats) -> tuple[float, float]:
    """The angle from the old board frame to the new one, and how alike (0 to 1) the prints then are."""
    # The table around the board may not have moved with it.
    near = cv2.dilate(old.in_play, np.ones((15, 15), np.uint8)) & old.seen
    reach = min(FARTHEST, float(np.hypot(*old.to_board(np.argwhere(near)[::50, ::-1]).T).max(initial=1.2)))
    before, after = _unrolled(old, old_view, near, reach), _unrolled(new, new_view, new.seen, reach)
    match = np.fft.irfft((np.fft.rfft(after) * np.fft.rfft(before).conj()).sum(axis=0), ANGLES)
    best = int(match.argmax())
    left, peak, right = match[best - 1], match[best], match[(best + 1) % ANGLES]
    between = 0.5 * (left - right) / min(left - 2 * peak + right, -1e-12)
    likeness = peak / max(float(np.linalg.norm(before) * np.linalg.norm(after)), 1e-12)
    return float((best + between) * 2 * np.pi / ANGLES), float(likeness)


def turned_back(board: Board, angle: float, like: Board) -> Board:
    """The board in the frame of an earlier one, from which its own is turned by `angle`."""
    cos, sin = np.cos(angle), np.sin(angle)
    new_from_old = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])

    def back(camera: Camera) -> Camera:
        return Camera(camera.lens, camera.camera_from_board @ new_from_old, new_from_old.T @ camera.position)

    errors = tuple(map(back, board.camera_errors))
    return replace(board, camera=back(board.camera), camera_errors=errors, layout=like.layout)
