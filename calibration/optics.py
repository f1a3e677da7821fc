"""The thirteen numbers that a picture of a flat board is fitted with, and what is known of them beforehand.

They are a homography from the undistorted picture to the board (8), radial distortion (2), the principal
point (2) and the logarithm of the focal length (1). Pixels are counted from the picture's middle, in half
diagonals. The edges fix the first ten whatever the focal length is. The last three only say where the camera
stands, and follow from the belief that the rings are round.
"""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera, Lens

COUNT = 13
BEND, BEND2, PRINCIPAL, FOCAL = 8, 9, slice(10, 12), 12

USUAL_FOCAL, USUAL_FOCAL_SD = 1.35, 0.35  # half diagonals, log: phones are 1.2, a Pi module 1.3, webcams 1.5
EXIF_FOCAL_SD = 0.025  # rounded to a millimetre in 26, and focusing close lengthens it
CALIBRATED_FOCAL_SD = 0.005
PRINCIPAL_SD = 0.008  # half diagonals; how well lenses are centred on sensors
CROPPED_PRINCIPAL_SD = 0.15
SENSOR_SHAPES = (4 / 3, 3 / 2, 16 / 9)  # any other shape has been cropped
BEND_SD = 0.02  # the share by which the picture's corners move
STRETCH_SD = 0.001  # a printer feeds paper about this truly


@dataclass(frozen=True, eq=False)
class Optics:
    """The size of the picture, and means and standard deviations for the last five numbers."""

    size_px: tuple[int, int]
    means: Floats
    sds: Floats

    @staticmethod
    def expected(size_px: tuple[int, int], lens: Lens | None, focal_px: float | None) -> "Optics":
        unit = float(np.hypot(*size_px)) / 2
        lens = lens.resized(size_px) if lens else None
        if lens:
            known = Optics(size_px, np.zeros(5), np.zeros(5)).lens_values(lens)
            return Optics(size_px, known, np.array([0.003, 0.002, 0.004, 0.004, CALIBRATED_FOCAL_SD]))
        shape = max(size_px) / min(size_px)
        whole = any(abs(shape / usual - 1) < 0.01 for usual in SENSOR_SHAPES)
        off_centre = PRINCIPAL_SD if whole else CROPPED_PRINCIPAL_SD
        focal, focal_sd = USUAL_FOCAL, USUAL_FOCAL_SD if whole else 1.3 * USUAL_FOCAL_SD
        if focal_px and 0.3 < focal_px / unit < 30:
            focal, focal_sd = focal_px / unit, EXIF_FOCAL_SD if whole else USUAL_FOCAL_SD / 1.5
        means = np.array([0, 0, 0, 0, np.log(focal)])
        return Optics(size_px, means, np.array([BEND_SD, BEND_SD / 4, off_centre, off_centre, focal_sd]))

    @staticmethod
    def remembered(lens: Lens) -> "Optics":
        """For a lens that was fitted to a board once, and stored without its errors."""
        known = Optics.expected(lens.size_px, lens, None)
        return Optics(
            lens.size_px, known.means, np.r_[known.sds[:2], PRINCIPAL_SD, PRINCIPAL_SD, USUAL_FOCAL_SD]
        )

    @property
    def unit_px(self) -> float:
        return float(np.hypot(*self.size_px)) / 2

    @property
    def middle_px(self) -> Floats:
        return np.array([(self.size_px[0] - 1) / 2, (self.size_px[1] - 1) / 2])

    @property
    def pixels_from_units(self) -> Floats:
        (u, v), unit = self.middle_px, self.unit_px
        return np.array([[unit, 0, u], [0, unit, v], [0, 0, 1]])

    def lens_values(self, lens: Lens) -> Floats:
        focal = lens.focal_px / self.unit_px
        u, v = (lens.principal_px - self.middle_px) / self.unit_px
        return np.array([lens.k1 / focal**2, lens.k2 / focal**4, u, v, np.log(focal)])

    def lens(self, values: Floats) -> Lens:
        focal = float(np.exp(values[FOCAL]))
        u, v = values[PRINCIPAL] * self.unit_px + self.middle_px
        bends = float(values[BEND]) * focal**2, float(values[BEND2]) * focal**4
        return Lens(self.size_px, focal * self.unit_px, (float(u), float(v)), *bends)

    def values(self, camera: Camera) -> Floats:
        """The numbers that give this camera."""
        lens = self.lens_values(camera.lens)
        matrix = camera.camera_from_board
        seen = np.column_stack([matrix[:, :2], -matrix @ camera.position])
        flat = np.linalg.inv(_intrinsics(np.r_[np.zeros(8), lens]) @ seen)
        return np.concatenate([(flat / flat[2, 2]).ravel()[:8], lens])

    def likeliest_focal(self, values: Floats) -> float:
        """The present log focal length, or the one that makes the rings round if that is far likelier.

        A stated focal length may be wrong by more than small steps can undo.
        """
        oval = stretch(values)
        if oval @ oval < (5 * STRETCH_SD) ** 2 or self.sds[-1] > 0.1:
            return float(values[FOCAL])
        trial, rounder = values.copy(), oval
        for _ in range(4):
            slope = (stretch(trial + 1e-4 * np.eye(COUNT)[FOCAL]) - rounder) * 1e4
            trial[FOCAL] -= np.clip(slope @ rounder / (slope @ slope + 1e-12), -0.3, 0.3)
            rounder = stretch(trial)

        def surprise(focal: float, left: Floats) -> float:
            off = (focal - self.means[-1]) / self.sds[-1]
            return float(3 * np.log1p(left @ left / STRETCH_SD**2 / 4) + 2.5 * np.log1p(off**2 / 4))

        better = surprise(trial[FOCAL], rounder) + 3 < surprise(values[FOCAL], oval)
        return float(trial[FOCAL] if better else values[FOCAL])

    def camera(self, values: Floats, projection: Floats | None = None) -> Camera:
        seen = np.linalg.solve(_intrinsics(values), project(values) if projection is None else projection)
        seen /= np.cbrt(np.linalg.det(seen[:, :3]))
        return Camera(self.lens(values), seen[:, :3], -np.linalg.solve(seen[:, :3], seen[:, 3]))


def homography(values: Floats) -> Floats:
    """Board from undistorted picture; takes one set of numbers or a stack."""
    return np.concatenate([values[..., :8], np.ones_like(values[..., :1])], -1).reshape(
        *values.shape[:-1], 3, 3
    )


def _intrinsics(values: Floats) -> Floats:
    matrix = np.zeros((*values.shape[:-1], 3, 3))
    matrix[..., 0, 0] = matrix[..., 1, 1] = np.exp(values[..., FOCAL])
    matrix[..., :2, 2], matrix[..., 2, 2] = values[..., PRINCIPAL], 1
    return matrix


def _seen(values: Floats) -> Floats:
    """The board's two axes and its origin, in the camera's frame, with the origin at depth 1."""
    seen = np.linalg.inv(homography(values) @ _intrinsics(values))
    scaled: Floats = seen / seen[..., 2:, 2:]
    return scaled


def project(values: Floats) -> Floats:
    """The (3, 4) matrix from points above the board to the undistorted picture."""
    seen = _seen(values)
    up = np.cross(seen[..., 0], seen[..., 1])
    up /= np.sqrt(np.linalg.norm(up, axis=-1, keepdims=True))
    matrix: Floats = _intrinsics(values) @ np.concatenate([seen[..., :2], up[..., None], seen[..., 2:]], -1)
    return matrix


def stretch(values: Floats) -> Floats:
    """How far out of round the print must be: x against y, and one diagonal against the other."""
    axes = _seen(values)[..., :2]
    products = axes.swapaxes(-1, -2) @ axes
    xx, yy, xy = products[..., 0, 0], products[..., 1, 1], products[..., 0, 1]
    return np.stack([(xx - yy) / (xx + yy), 2 * xy / (xx + yy)], axis=-1)
