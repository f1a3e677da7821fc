"""What goes into the camera's fit, and what comes out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.fit.priors import FOCAL, K1, K2, PARAM_COUNT, PRINCIPAL, IntrinsicsPrior, projection
from calibration.numerics import circle_points, directions

MAX_MODES = 8
# Where pieces lie, as homogeneous points: near the button and outside the house, flat and at a stone's top.
_PROBES = np.array(
    [(*xy, z, 1) for radius in (0.4, 1.2) for xy in circle_points(8, radius) for z in (0, 0.14)]
)
_IN_BOARD_UNITS = np.arange(PARAM_COUNT) < 6  # the homography's first two rows


@dataclass(frozen=True, eq=False)
class Observation:
    """Points, in order, on a ring of radius `size`, or on a line that far from the button."""

    pixels: Floats
    size: float
    angle: float | None = None  # of a line's normal
    is_unit: bool = False  # the outer ring, whose radius is not fitted
    in_colour: bool = False  # measured in colour, not luminance


@dataclass(frozen=True, eq=False)
class FitResult:
    intrinsics: IntrinsicsPrior
    params: Floats
    covariance: Floats  # of `params`
    observations: tuple[Observation, ...]  # with their fitted sizes and angles
    size_sds: Floats
    residuals_px: tuple[Floats, ...]
    weights: tuple[Floats, ...]  # 0 for an outlier, up to 1

    @cached_property
    def camera(self) -> Camera:
        return self.intrinsics.camera(self.params)

    @property
    def posterior(self) -> IntrinsicsPrior:
        """What a later picture from this camera may assume; widened, as it will show the same rings again."""
        sds = np.minimum(1.5 * np.sqrt(np.abs(self.covariance.diagonal()[K1:])), self.intrinsics.sds)
        return IntrinsicsPrior(self.intrinsics.size_px, self.params[K1:], sds)

    def rescaled(self, unit: float) -> "FitResult":
        """The same fit with another length of the board as the unit."""
        factors = np.where(_IN_BOARD_UNITS, 1 / unit, 1)
        observations = tuple(replace(one, size=one.size / unit) for one in self.observations)
        covariance = self.covariance * factors * factors[:, None]
        return replace(self, params=self.params * factors, covariance=covariance, observations=observations)

    def recentred(self, button: Floats, sd: float) -> "FitResult":
        """The same fit with this point as the origin, which is known only so well."""
        params, covariance = self.params.copy(), self.covariance.copy()
        params[:6] -= np.outer(button, np.append(params[6:8], 1)).ravel()
        covariance[[2, 5], [2, 5]] += sd**2
        observations = tuple(
            one if one.angle is None else replace(one, size=one.size - float(button @ directions(one.angle)))
            for one in self.observations
        )
        return replace(self, params=params, covariance=covariance, observations=observations)

    def error_cameras(self, scale_sd: float) -> tuple[Camera, ...]:
        """The camera one standard deviation away along the directions that move pieces most.

        The projection matrix moves along its tangent, so that even a wide error acts linearly.
        """
        scaling = scale_sd * self.params * _IN_BOARD_UNITS
        variances, axes = np.linalg.eigh(self.covariance + np.outer(scaling, scaling))
        deviations = (axes * np.sqrt(np.maximum(variances, 0))).T
        matrices = projection(np.vstack([self.params, self.params + 1e-3 * deviations]))
        base, tangents = matrices[0], (matrices[1:] - matrices[0]) * 1e3

        seen = _PROBES @ base.T
        undistorted = seen[:, :2] / seen[:, 2:]
        shifts = _PROBES @ tangents.swapaxes(1, 2)
        effects = (shifts[..., :2] - undistorted * shifts[..., 2:]) / seen[:, 2:]
        radial = undistorted - self.params[PRINCIPAL]
        r2 = (radial * radial).sum(axis=1, keepdims=True)
        effects += radial * r2 * (deviations[:, K1, None, None] + r2 * deviations[:, K2, None, None])
        modes = np.linalg.svd(effects.reshape(PARAM_COUNT, -1), full_matrices=False)[0].T[:MAX_MODES]
        # Each step is taken toward the higher camera, whose height stays finite however wide the error.
        modes *= np.where(modes @ deviations[:, FOCAL] > 0, -1, 1)[:, None]
        moved = base + (modes @ tangents.reshape(PARAM_COUNT, -1)).reshape(-1, 3, 4)
        return self.intrinsics.cameras(self.params + modes @ deviations, moved)
