"""Calibrating a lens from photos of a chessboard."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.camera import Lens

CORNERS = (9, 6)  # the inner corners of the board that `shotrock print` draws, and of OpenCV's
SEARCH_PX = (1000, 2000)  # the longer side at which the board is looked for; the second finds a distant one
MIN_VIEWS = 4
SAME_VIEW = 0.005  # of the diagonal: corners that moved less than this add nothing
OUTLIER_RATIO = 3.0  # a photo with this many times the median error is blurred, or its board is bent
GOOD_FIT = 0.0005  # of the diagonal: an error below this is never an outlier
MAX_RMS = 0.002  # of the diagonal: above this the model does not describe the lens
MAX_FOCAL_SD = 0.02  # the focal length's standard deviation, as a share; EXIF is as good as that
MIN_TILT_DEG = 12.0  # between two photos' boards; parallel boards cannot tell focal length from distance
MODEL = cv2.CALIB_FIX_ASPECT_RATIO | cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3  # what `Lens` holds
TILT_MORE = "The photos do not fix the focal length; tilt the chessboard by about 30 degrees, each way."


@dataclass(frozen=True, eq=False)
class ChessboardView:
    """One photo's chessboard."""

    size_px: tuple[int, int]
    corners_px: Floats  # (n, 2), row by row


@dataclass(frozen=True)
class Calibration:
    lens: Lens
    rms_px: float
    focal_sd_px: float
    reach: float  # how far the corners came, as a share of the way from the picture's centre to its corner


class CalibrationError(Exception):
    """One sentence on why these photos give no lens."""


def find_chessboard(bgr: Image, corners: tuple[int, int] = CORNERS) -> Floats | None:
    """The chessboard's inner corners, found small and refined at full size."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    if min(grey.shape) < 10 * min(corners):
        return None
    for scale in dict.fromkeys(min(1.0, side / max(grey.shape)) for side in SEARCH_PX):
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        found, rough = cv2.findChessboardCorners(small, corners, flags=flags)
        if found:
            grid = ((rough + 0.5) / scale - 0.5).reshape(corners[1], corners[0], 2).astype(np.float32)
            spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
            half = max(2, int(spacing / 3))  # a window that reached the next corner would be pulled to it
            until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.001)
            refined = cv2.cornerSubPix(grey, grid.reshape(-1, 1, 2), (half, half), (-1, -1), until)
            return np.asarray(refined, np.float32).reshape(-1, 2)
    return None


def calibrate(
    views: Sequence[ChessboardView], useless: dict[int, str], corners: tuple[int, int] = CORNERS
) -> Calibration:
    """Fit a lens. Even if that fails, `useless` gains the index of each view left out, and why."""
    size_px = next(iter(Counter(view.size_px for view in views).most_common(1)), ((0, 0), 0))[0]
    diagonal_px = float(np.hypot(*size_px))
    kept: list[int] = []
    for index, view in enumerate(views):
        if view.size_px != size_px:
            useless[index] = "It is {} x {} px, and most are {} x {}.".format(*view.size_px, *size_px)
        elif any(_moved_px(view, views[other]) < SAME_VIEW * diagonal_px for other in kept):
            useless[index] = "It repeats an earlier view; move or tilt the chessboard between photos."
        else:
            kept.append(index)
    while len(kept) >= MIN_VIEWS:
        calibration, errors_px, tilt_deg = _fit([views[index] for index in kept], corners)
        if errors_px.max() <= max(OUTLIER_RATIO * np.median(errors_px), GOOD_FIT * diagonal_px):
            _check(calibration, tilt_deg, diagonal_px)
            return calibration
        useless[kept.pop(int(errors_px.argmax()))] = (
            f"Its corners miss the model by {errors_px.max():.1f} px; it is blurred, or the board is bent."
        )
    raise CalibrationError(
        f"{len(kept)} of the photos can be used, and {MIN_VIEWS} are needed; take about ten."
    )


def _moved_px(view: ChessboardView, other: ChessboardView) -> float:
    """A chessboard's corners may be listed from either end."""
    return min(float(np.abs(view.corners_px - other.corners_px[::way]).max()) for way in (1, -1))


def _fit(views: list[ChessboardView], corners: tuple[int, int]) -> tuple[Calibration, Floats, float]:
    """The lens, each view's error, and the largest angle between two views' boards."""
    size_px = views[0].size_px
    board = np.array([(x, y, 0) for y in range(corners[1]) for x in range(corners[0])], np.float32)
    seen = [view.corners_px.astype(np.float32) for view in views]
    try:
        fit: Any = cv2.calibrateCameraExtended(
            [board] * len(views), seen, size_px, np.eye(3), np.zeros(5), flags=MODEL
        )
    except cv2.error:
        raise CalibrationError(TILT_MORE) from None
    rms_px, matrix, distortion, rotations, _, deviations, _, errors_px = fit
    k1, k2 = (float(k) for k in distortion.ravel()[:2])
    lens = Lens(size_px, float(matrix[0, 0]), (float(matrix[0, 2]), float(matrix[1, 2])), k1, k2)
    middle = (np.array(size_px) - 1) / 2
    reach = np.linalg.norm(np.vstack(seen) - middle, axis=1).max() / np.linalg.norm(middle)
    normals = np.array([cv2.Rodrigues(rotation)[0][:, 2] for rotation in rotations])
    tilt_deg = np.degrees(np.arccos(min(1.0, np.abs(normals @ normals.T).min())))
    calibration = Calibration(lens, float(rms_px), float(deviations.ravel()[:2].max()), float(reach))
    return calibration, errors_px.ravel(), float(tilt_deg)


def _check(calibration: Calibration, tilt_deg: float, diagonal_px: float) -> None:
    lens = calibration.lens
    if not calibration.rms_px <= MAX_RMS * diagonal_px:
        raise CalibrationError(
            f"The best lens misses the corners by {calibration.rms_px:.1f} px; "
            "keep the chessboard flat, and use one camera at one zoom and focus."
        )
    if tilt_deg < MIN_TILT_DEG or not calibration.focal_sd_px <= MAX_FOCAL_SD * lens.focal_px:
        raise CalibrationError(TILT_MORE)
    # Beyond the last corner seen, the distortion is a guess, and a bad guess folds the picture over.
    edge_px = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * (np.array(lens.size_px) - 1.0)
    if not np.allclose(
        lens.pixels_from_rays(lens.rays_from_pixels(edge_px)), edge_px, atol=0.01 * diagonal_px
    ):
        raise CalibrationError(
            "The lens is unknown at the picture's corners; add photos with the chessboard there."
        )
