"""The thirteen parameters that a picture of a flat board is fitted with, and their priors.

They are a homography from the undistorted picture to the board (8), radial distortion (2), the principal
point (2) and the logarithm of the focal length (1). Pixels are counted from the picture's middle, in half
diagonals. The edges fix the first ten whatever the focal length is. The last three only say where the camera
stands, and follow from the prior that the rings are round.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera, Lens

PARAM_COUNT = 13
K1, K2, PRINCIPAL, FOCAL = 8, 9, slice(10, 12), 12

DEFAULT_FOCAL = 1.35  # half diagonals: phones are 1.2, a Pi module 1.3, webcams 1.5
DEFAULT_FOCAL_SD = 0.35  # of its logarithm, like those below
WIDE_FOCAL_SD = 0.1  # a prior wider than this states no focal length
EXIF_FOCAL_SD = 0.025  # rounded to a millimetre in 26, and focusing close lengthens it
CALIBRATED_SDS = (0.003, 0.002, 0.004, 0.004, 0.005)
PRINCIPAL_SD = 0.008  # half diagonals; how well lenses are centred on sensors
CROPPED_PRINCIPAL_SD = 0.15
SENSOR_SHAPES = (4 / 3, 3 / 2, 16 / 9)  # any other shape has been cropped
DISTORTION_SD = 0.02  # the share by which the picture's corners move
STRETCH_SD = 0.001  # a printer feeds paper about this truly


def is_whole(size_px: tuple[int, int]) -> bool:
    """As against cropped, to judge by its shape."""
    return any(abs(max(size_px) / min(size_px) / sensor - 1) < 0.01 for sensor in SENSOR_SHAPES)


@dataclass(frozen=True, eq=False)
class IntrinsicsPrior:
    """The size of the picture, and means and standard deviations for the last five parameters."""

    size_px: tuple[int, int]
    means: Floats
    sds: Floats

    @staticmethod
    def expected(size_px: tuple[int, int], lens: Lens | None, focal_px: float | None) -> "IntrinsicsPrior":
        """From a calibration if it suits this picture, or else from a stated focal length, or nothing."""
        if lens := lens.resized(size_px) if lens else None:
            return IntrinsicsPrior(size_px, _lens_params(lens), np.array(CALIBRATED_SDS))
        unit_px, whole = float(np.hypot(*size_px)) / 2, is_whole(size_px)
        principal_sd = PRINCIPAL_SD if whole else CROPPED_PRINCIPAL_SD
        focal, focal_sd = DEFAULT_FOCAL, DEFAULT_FOCAL_SD if whole else 1.3 * DEFAULT_FOCAL_SD
        if focal_px and 0.3 < focal_px / unit_px < 30:
            focal, focal_sd = focal_px / unit_px, EXIF_FOCAL_SD if whole else DEFAULT_FOCAL_SD / 1.5
        sds = np.array([DISTORTION_SD, DISTORTION_SD / 4, principal_sd, principal_sd, focal_sd])
        return IntrinsicsPrior(size_px, np.array([0, 0, 0, 0, np.log(focal)]), sds)

    @staticmethod
    def remembered(lens: Lens) -> "IntrinsicsPrior":
        """For a lens that was fitted to a board once, and stored without its errors."""
        sds = np.array([*CALIBRATED_SDS[:2], PRINCIPAL_SD, PRINCIPAL_SD, DEFAULT_FOCAL_SD])
        return IntrinsicsPrior(lens.size_px, _lens_params(lens), sds)

    @cached_property
    def unit_px(self) -> float:
        return float(np.hypot(*self.size_px)) / 2

    @cached_property
    def middle_px(self) -> Floats:
        return np.array([(self.size_px[0] - 1) / 2, (self.size_px[1] - 1) / 2])

    @property
    def pixels_from_units(self) -> Floats:
        (u, v), unit = self.middle_px, self.unit_px
        return np.array([[unit, 0, u], [0, unit, v], [0, 0, 1]])

    def lens(self, params: Floats) -> Lens:
        focal = float(np.exp(params[FOCAL]))
        u, v = (params[PRINCIPAL] * self.unit_px + self.middle_px).tolist()
        k1, k2 = float(params[K1]) * focal**2, float(params[K2]) * focal**4
        return Lens(self.size_px, focal * self.unit_px, (u, v), k1, k2)

    def camera(self, params: Floats) -> Camera:
        return self.cameras(params[None], projection(params[None]))[0]

    def cameras(self, params: Floats, projections: Floats) -> tuple[Camera, ...]:
        """A camera for each row of parameters, which give its lens, and each (3, 4) projection matrix."""
        poses = np.linalg.solve(_camera_matrix(params), projections)
        poses /= np.cbrt(np.linalg.det(poses[..., :3]))[:, None, None]
        positions = -np.linalg.solve(poses[..., :3], poses[..., 3:])[..., 0]
        return tuple(map(Camera, map(self.lens, params), poses[..., :3], positions))

    def likeliest_focal(self, params: Floats) -> float:
        """The present log focal length, or the one that makes the rings round if that is far likelier.

        A stated focal length may be wrong by more than small steps can undo.
        """
        if self.sds[-1] > WIDE_FOCAL_SD:
            return float(params[FOCAL])
        present = stretch(params)
        if present @ present < (5 * STRETCH_SD) ** 2:
            return float(params[FOCAL])
        trial, remaining = params.copy(), present
        for _ in range(4):
            slope = (stretch(trial + 1e-4 * np.eye(PARAM_COUNT)[FOCAL]) - remaining) * 1e4
            trial[FOCAL] -= np.clip(slope @ remaining / (slope @ slope + 1e-12), -0.3, 0.3)
            remaining = stretch(trial)
        gain = self._negative_log_prior(params, present) - self._negative_log_prior(trial, remaining)
        return float(trial[FOCAL] if gain > 3 else params[FOCAL])

    def _negative_log_prior(self, params: Floats, stretched: Floats) -> float:
        """Student's t with four degrees of freedom, for the print's stretch and for the focal length."""
        focal_sds = (params[FOCAL] - self.means[-1]) / self.sds[-1]
        return float(
            3 * np.log1p(stretched @ stretched / STRETCH_SD**2 / 4) + 2.5 * np.log1p(focal_sds**2 / 4)
        )


def _lens_params(lens: Lens) -> Floats:
    unit_px = float(np.hypot(*lens.size_px)) / 2
    focal = lens.focal_px / unit_px
    u, v = (np.array(lens.principal_px) - (np.array(lens.size_px) - 1) / 2) / unit_px
    return np.array([lens.k1 / focal**2, lens.k2 / focal**4, u, v, np.log(focal)])


def params_of(camera: Camera) -> Floats:
    params = np.concatenate([np.zeros(8), _lens_params(camera.lens)])
    rotation = camera.camera_from_board
    pose = np.column_stack([rotation[:, :2], -rotation @ camera.position])
    board_from_image = np.linalg.inv(_camera_matrix(params) @ pose)
    params[:8] = (board_from_image / board_from_image[2, 2]).ravel()[:8]
    return params


def homography(params: Floats) -> Floats:
    """Board from undistorted picture. Like the functions below, it takes one set of parameters or a stack."""
    entries = params[..., :9].copy()
    entries[..., 8] = 1
    return entries.reshape(*params.shape[:-1], 3, 3)


def _camera_matrix(params: Floats) -> Floats:
    matrix = np.zeros((*params.shape[:-1], 3, 3))
    matrix[..., 0, 0] = matrix[..., 1, 1] = np.exp(params[..., FOCAL])
    matrix[..., :2, 2], matrix[..., 2, 2] = params[..., PRINCIPAL], 1
    return matrix


def _plane_pose(params: Floats) -> Floats:
    """As columns: the board's two axes and its origin, in the camera's frame, with the origin at depth 1."""
    pose = np.linalg.inv(homography(params) @ _camera_matrix(params))
    return np.asarray(pose / pose[..., 2:, 2:])


def projection(params: Floats) -> Floats:
    """The (3, 4) matrix from points above the board to the undistorted picture."""
    pose = _plane_pose(params)
    ahead, behind = pose[..., [1, 2, 0], :], pose[..., [2, 0, 1], :]
    up = ahead[..., :1] * behind[..., 1:2] - behind[..., :1] * ahead[..., 1:2]  # the axes' cross product
    up /= (up * up).sum(axis=-2, keepdims=True) ** 0.25
    return np.asarray(_camera_matrix(params) @ np.concatenate([pose[..., :2], up, pose[..., 2:]], -1))


def stretch(params: Floats) -> Floats:
    """How far out of round the print must be: x against y, and one diagonal against the other."""
    axes = _plane_pose(params)[..., :2]
    products = axes.swapaxes(-1, -2) @ axes
    xx, yy, xy = products[..., 0, 0], products[..., 1, 1], products[..., 0, 1]
    return np.asarray((np.array([xx - yy, 2 * xy]) / (xx + yy)).T)
