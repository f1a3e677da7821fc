"""A small, steady copy of the board's part of each frame, in which to look for motion."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from calibration.imaging import sample
from calibration.layout import Layout
from calibration.numerics import length, robust_fit

HOUSE_RADIUS_PX = 44  # a piece is then about eleven pixels across
MAX_REACH = 4.6  # house radii: past the farthest hog line
UNMARKED_REACH = 2.2  # of a board whose edges are not known
MARGIN = 0.55  # house radii around the board, in which hands are seen to arrive and pieces to leave
ACROSS_PX = np.arange(-3.0, 4.0)  # where the profile of an edge is sampled
CENTRING = np.eye(len(ACROSS_PX)) - 1 / len(ACROSS_PX)  # takes a row's mean from it
HOUSE_EDGE = 1.1  # house radii: just outside the rings
MIN_GRADIENT = 0.3  # of white, as Sobel's operator gives it: a step of a tenth
SAME_LEVEL, MAX_CHANGED = 3, 0.1  # until this share of the samples changes by more, nothing has shifted
LANDMARKS = 100  # in the house, and as many again outside it
MIN_LANDMARKS = 20  # with fewer, one hand could outvote the print
MIN_CORRELATION = 0.6  # of a landmark's profile with its first, below which it is covered or gone
MIN_MATCHED = 0.3  # of the landmarks; a forearm and a full house leave more
STEADY_PX = 0.03  # a smaller shift is not worth warping the frame again
MAX_RESIDUAL_PX = 0.25  # more means that the board or the camera has jumped
LEVER_PX = 2 * HOUSE_RADIUS_PX  # from the middle: where a drift's last six terms move the print by their size
# In landmarks' worth. A shift is believed at once; a turn, a zoom or a tilt only when many agree.
RIDGE = np.array([0.1, 0.1, *[1.0] * 6])
NO_DRIFT = np.zeros(8)
ITERATIONS = 3


def near_board(layout: Layout, points: Floats, margin: float) -> Mask:
    """Which (..., 2) points are within `margin` of the playing surface."""
    marked = layout.edges or layout.sides or layout.hog
    inside = length(points) < (MAX_REACH if marked else UNMARKED_REACH + margin)
    for line in layout.lines:
        run_off = MARGIN if line in (layout.back, layout.hog) else 0.0  # stones come to rest there too
        inside &= points @ np.array(line.normal) < line.offset + margin + run_off
    return np.asarray(inside)


@dataclass(frozen=True, eq=False)
class Alignment:
    drift_px: Floats  # of the print since the first frame: a homography's terms, in a steady frame's pixels
    levels: Image  # across the print's edges, a row for each landmark
    profiles: Floats  # the same, freed of the light's level and contrast
    is_aligned: bool  # False once no drift explains where the print is

    @cached_property
    def sharpness(self) -> float:
        return float(length(np.diff(self.profiles)).mean())


@dataclass(frozen=True, eq=False)
class SteadyFrame:
    bgr: Image
    alignment: Alignment  # one object for as long as the print looks the same


class Stabiliser:
    """Follows the print's edges from frame to frame, so that a camera in a hand is not taken for motion."""

    def __init__(self, board: Board, bgr: Image) -> None:
        self._camera = camera = board.camera
        ticks = np.linspace(-MAX_REACH, MAX_REACH, 93)
        points = np.stack(np.meshgrid(ticks, ticks), axis=-1)
        shown = points[near_board(board.layout, points, MARGIN) & camera.sees(points)]
        pixels = camera.to_image(np.vstack([shown, (-1, -1), (1, 1)])).clip(0, camera.lens.size_px)
        self._step_px = camera.house_radius_px / HOUSE_RADIUS_PX
        self._origin_px = pixels.min(axis=0)
        width, height = np.maximum(np.ptp(pixels, axis=0) / self._step_px, 8).astype(int).tolist()
        self._size = width, height
        self._from_unit = np.array([[LEVER_PX, 0, width / 2], [0, LEVER_PX, height / 2], [0, 0, 1]])
        self._to_unit = np.linalg.inv(self._from_unit)
        self.points = self.to_board(np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1))
        small = self._warp(bgr, NO_DRIFT)
        pixels, normals = _landmarks(small, self.points, board.layout)
        self._places = (pixels[:, None] + ACROSS_PX[:, None] * normals[:, None]).astype(np.float32)
        moves = (_mapped(self._homography(term), pixels) - pixels for term in np.eye(len(NO_DRIFT)))
        self._slopes = np.column_stack([(move * normals).sum(axis=1) for move in moves])
        self._in_house = length(self.to_board(pixels)) < HOUSE_EDGE
        levels = self._levels(small)
        self._reference = _profiles(levels)
        self._offset_weights = _offset_weights(self._reference)
        self._alignment = Alignment(NO_DRIFT, levels, self._reference, True)

    def to_board(self, pixels: Floats) -> Floats:
        return self._camera.to_board(self._origin_px + (pixels + 0.5) * self._step_px - 0.5)

    def turn_of(self, board: Board, drift_px: Floats) -> float:
        """By how much a later fit has turned about the button, which its rings cannot tell it."""
        pixels = self._places[:, len(ACROSS_PX) // 2]
        seen = board.camera.to_board(_mapped(self._to_frame(board.camera.lens.size_px[0], drift_px), pixels))
        return float(np.angle(np.vdot(self.to_board(pixels) @ (1, 1j), seen @ (1, 1j))))

    def movement(self, width_px: int, old_drift_px: Floats, drift_px: Floats) -> Floats:
        """The homography from the pixels of one frame to those of a later one."""
        old, new = (self._to_frame(width_px, one) for one in (old_drift_px, drift_px))
        return np.asarray(new @ np.linalg.inv(old))

    def steady(self, bgr: Image) -> SteadyFrame:
        """The frame may have any size, but must have the shape of the first."""
        small = self._warp(bgr, self._alignment.drift_px)
        levels = self._levels(small)
        changed = np.count_nonzero(cv2.absdiff(levels, self._alignment.levels) > SAME_LEVEL)
        if changed > MAX_CHANGED * levels.size:
            small, self._alignment = self._aligned(bgr, small)
        return SteadyFrame(small, self._alignment)

    def exact_drift_px(self, bgr: Image, drift_px: Floats) -> Floats:
        """Finer than `Alignment.drift_px`, which lets small shifts pass."""
        return drift_px + self._misalignment(_profiles(self._levels(self._warp(bgr, drift_px))))[0]

    def _aligned(self, bgr: Image, small: Image) -> tuple[Image, Alignment]:
        drift_px = self._alignment.drift_px
        for _ in range(ITERATIONS):
            step_px, is_aligned = self._misalignment(_profiles(self._levels(small)))
            if math.hypot(*step_px) < STEADY_PX:
                break
            drift_px = drift_px + step_px
            small = self._warp(bgr, drift_px)
        levels = self._levels(small)
        return small, Alignment(drift_px, levels, _profiles(levels), is_aligned)

    def _homography(self, drift_px: Floats) -> Floats:
        """From where the print was in a steady frame to where it is."""
        x, y, a, b, c, d, e, f = (drift_px / LEVER_PX).tolist()
        return np.asarray(self._from_unit @ [[1 + a, b, x], [c, 1 + d, y], [e, f, 1]] @ self._to_unit)

    def _to_frame(self, width_px: int, drift_px: Floats) -> Floats:
        scale = width_px / self._camera.lens.size_px[0]
        step = self._step_px * scale
        left, top = (self._origin_px * scale + 0.5 * step - 0.5).tolist()
        return np.asarray(np.array([[step, 0, left], [0, step, top], [0, 0, 1]]) @ self._homography(drift_px))

    def _warp(self, bgr: Image, drift_px: Floats) -> Image:
        """Reads four pixels for each of its own: the same spots of the board each time, so none aliases."""
        matrix, flags = self._to_frame(bgr.shape[1], drift_px), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        small = cv2.warpPerspective(bgr, matrix, self._size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.GaussianBlur(small, (3, 3), 0), np.uint8)

    def _levels(self, small: Image) -> Image:
        return sample(np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), np.uint8), self._places)

    def _misalignment(self, profiles: Floats) -> tuple[Floats, bool]:
        """One Lucas-Kanade step, and whether the print lies where it did once that is taken."""
        matched = (profiles * self._reference).sum(axis=1) > MIN_CORRELATION
        if matched.sum() < max(MIN_LANDMARKS, MIN_MATCHED * len(matched)):
            return NO_DRIFT, len(matched) < MIN_LANDMARKS
        offsets_px = (profiles * self._offset_weights).sum(axis=1)
        step_px = robust_fit(self._slopes[matched], offsets_px[matched], NO_DRIFT, (1.5, 0.6), RIDGE)
        residuals_px = np.where(matched, np.abs(offsets_px - self._slopes @ step_px), np.inf)
        # A turn about the button moves no ring, so the landmarks outside the house are heard on their own.
        groups = (residuals_px[self._in_house], residuals_px[~self._in_house])
        return step_px, all(
            np.mean(group < MAX_RESIDUAL_PX) > MIN_MATCHED for group in groups if len(group) >= MIN_LANDMARKS
        )


def _mapped(homography: Floats, pixels: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(np.asarray(pixels, float)[None], homography)[0])


def _landmarks(small: Image, points: Floats, layout: Layout) -> tuple[Floats, Floats]:
    """Pixels on the print's edges, and the unit vectors across them."""
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    dx, dy = cv2.spatialGradient(grey)
    min_gradient = MIN_GRADIENT * float(np.quantile(grey, 0.9))
    on_edge = (cv2.Canny(dx, dy, min_gradient, min_gradient) > 0) & near_board(layout, points, 0.08)
    in_house = length(points) < HOUSE_EDGE
    groups = [np.argwhere(on_edge & where) for where in (in_house, ~in_house)]
    spread = [group[:: max(1, len(group) // LANDMARKS)] for group in groups]
    rows, columns = np.vstack(
        [*spread, (0, 0)]
    ).T  # never empty, even for a house that was tapped in the dark
    normals = np.column_stack([dx[rows, columns], dy[rows, columns]]).astype(float)
    return np.column_stack([columns, rows]).astype(float), normals / (length(normals)[:, None] + 1e-6)


def _profiles(levels: Image) -> Floats:
    """Rows with a mean of 0 and a length of 1."""
    centred = levels @ CENTRING
    return np.asarray(centred / (length(centred)[:, None] + 1e-6))


def _offset_weights(profiles: Floats) -> Floats:
    """Rows whose product with a later profile is how far its edge has moved, in pixels."""
    slopes = np.gradient(profiles, axis=1) @ CENTRING
    slopes -= profiles * (slopes * profiles).sum(axis=1, keepdims=True)
    return np.asarray(-slopes / (length(slopes)[:, None] ** 2 + 1e-6))
