"""Fits one camera to points on rings and straight lines, by robust Gauss-Newton with priors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Floats
from calibration.camera import radial_slope, undistortion_scale
from calibration.fit.priors import (
    FOCAL,
    K1,
    K2,
    PARAM_COUNT,
    PRINCIPAL,
    STRETCH_SD,
    WIDE_FOCAL_SD,
    IntrinsicsPrior,
    stretch,
)
from calibration.fit.result import FitResult, Observation
from calibration.numerics import MAD_TO_SD, median, solve_linear

BLOCK = 8  # neighbouring points, whose errors are judged together
SHARED_ERROR = 5.0  # an error that a whole block shares is taken to last for this many blocks
MIN_NOISE_PX = 0.03
OBSERVATION_FLOOR_PX = 0.02  # of a whole ring or line; demosaicing and sharpening move edges this much
COLOUR_FLOOR_PX = 0.12  # JPEG and video keep colour at half size, and not always in register
LINE_FLOOR = 0.0001  # house radii more for a line, since a board lies less flat toward its edges
SQUARE_SD_RAD = 0.0007  # how truly a print's lines are parallel or at right angles
OUTLIER_SDS = 6.0  # where Tukey's weight reaches zero
MAX_STEPS = 7
SMALL_STEP = 2.0  # chi-squared of a whole step; the next would be a small part of it
SETTLING_STEPS = 2  # in which lines may pull the distortion far from its prior
_NUDGE = 1e-6  # for the Jacobian of the print's stretch, by finite differences
_NUDGES = _NUDGE * np.eye(PARAM_COUNT + 1, PARAM_COUNT, -1)


class Problem:
    """The unknowns are the camera's parameters, then each observation's size, then each one's angle."""

    def __init__(self, intrinsics: IntrinsicsPrior, observations: Sequence[Observation]) -> None:
        self.intrinsics = intrinsics
        self.counts = np.array([len(one.pixels) for one in observations])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.owner = np.repeat(np.arange(len(observations)), self.counts)  # each point's observation
        self.is_line = np.array([one.angle is not None for one in observations])
        self.on_line = self.is_line[self.owner]
        pixels = np.concatenate([one.pixels for one in observations])
        self.points = np.ascontiguousarray(((pixels - intrinsics.middle_px) / intrinsics.unit_px).T)
        self.start = np.array([one.size for one in observations] + [one.angle or 0.0 for one in observations])
        self._index = np.arange(len(self.owner))
        self._block_firsts = np.flatnonzero((self._index - self.firsts[self.owner]) % BLOCK == 0)
        self._floors_px = np.array(
            [COLOUR_FLOOR_PX if one.in_colour else OBSERVATION_FLOOR_PX for one in observations]
        )
        self._lines = PARAM_COUNT + len(observations) + np.flatnonzero(self.is_line)
        self._identity = np.eye(PARAM_COUNT + len(self.start))
        # The outer ring's radius is the unit. Other sizes and angles are held only so as not to be singular.
        self._stiffness = np.ones(len(self.start))
        self._stiffness[: len(observations)][[one.is_unit for one in observations]] = 1e7

    def residuals(self, unknowns: Floats) -> tuple[Floats, Floats]:
        """Each point's distance from its ring or line in pixels, and the (unknowns, points) Jacobian."""
        h0, h1, h2, h3, h4, h5, h6, h7, k1, k2, centre_u, centre_v = unknowns[:FOCAL].tolist()
        du, dv = self.points[0] - centre_u, self.points[1] - centre_v
        distorted_r2 = du * du + dv * dv
        scale = undistortion_scale(distorted_r2, k1, k2)
        u, v = du * scale + centre_u, dv * scale + centre_v
        inverse_w = 1 / (h6 * u + h7 * v + 1)
        x, y = (h0 * u + h1 * v + h2) * inverse_w, (h3 * u + h4 * v + h5) * inverse_w
        sizes, angles = unknowns[PARAM_COUNT:].reshape(2, -1)
        radius = np.sqrt(x * x + y * y) + 1e-12
        nx = np.where(self.on_line, np.cos(angles)[self.owner], x / radius)
        ny = np.where(self.on_line, np.sin(angles)[self.owner], y / radius)
        offset = nx * x + ny * y
        by_u = (nx * h0 + ny * h3 - offset * h6) * inverse_w
        by_v = (nx * h1 + ny * h4 - offset * h7) * inverse_w
        to_px = self.intrinsics.unit_px / np.sqrt(by_u * by_u + by_v * by_v)

        jacobian = np.zeros((len(unknowns), len(u)))
        terms = np.array([u * inverse_w, v * inverse_w, inverse_w])
        jacobian[0:3], jacobian[3:6], jacobian[6:8] = nx * terms, ny * terms, -offset * terms[:2]
        r2 = distorted_r2 * scale * scale
        by_scale = (by_u * du + by_v * dv) * scale / radial_slope(r2, k1, k2)
        jacobian[K1] = -by_scale * r2
        jacobian[K2] = jacobian[K1] * r2
        by_centre = 2 * by_scale * (k1 + 2 * k2 * r2) * scale * scale
        jacobian[PRINCIPAL] = by_u * (1 - scale) + by_centre * du, by_v * (1 - scale) + by_centre * dv
        jacobian[PARAM_COUNT + self.owner, self._index] = -1
        jacobian[PARAM_COUNT + len(sizes) + self.owner, self._index] = nx * y - ny * x
        jacobian *= to_px
        return (offset - sizes[self.owner]) * to_px, jacobian

    def weights(self, residuals: Floats, house_px: float, settling: bool) -> tuple[Floats, Floats]:
        """Each point's robust weight, and its inverse variance allowing for what neighbours share.

        While the fit is settling, shared errors may yet be the camera's, and so count against nothing.
        """
        sizes = np.abs(residuals)
        ring_sd = MAD_TO_SD * float(median(sizes[~self.on_line]))
        own_sds = MAD_TO_SD * self._medians(sizes)
        # A ring that fits far worse than the others is mostly covered, so it sets no scale of its own.
        scales = np.where(self.is_line, own_sds, np.minimum(own_sds, 3 * ring_sd))
        scales = np.maximum(scales, max(0.7 * ring_sd, MIN_NOISE_PX))
        robust = np.maximum(1 - (sizes / (OUTLIER_SDS * scales)[self.owner]) ** 2, 0) ** 2
        floors_px = self._floors_px + self.is_line * (LINE_FLOOR * house_px)
        noise_px = np.maximum(scales, own_sds)
        if settling:  # a line that the lens has bent is not a noisy one
            noise_px = np.where(self.is_line, np.minimum(noise_px, 4 * max(ring_sd, MIN_NOISE_PX)), noise_px)
        variances = noise_px**2 + self.counts * floors_px**2
        if not settling:
            sums = np.add.reduceat(robust * residuals, self._block_firsts)
            totals = np.add.reduceat(robust, self._block_firsts) + 1e-9
            owners = self.owner[self._block_firsts]
            block_variances = np.bincount(owners, sums**2 / totals) / np.bincount(owners, totals)
            variances += BLOCK * SHARED_ERROR * np.maximum(block_variances - scales**2 / BLOCK, 0)
        return robust, (1 / variances)[self.owner]

    def _medians(self, sizes: Floats) -> Floats:
        """Of each observation, in one sort: each is lifted clear of the one before."""
        lift = 1e4
        ordered = np.sort(np.minimum(sizes, lift - 1) + lift * self.owner) % lift
        middles = ordered[self.firsts + (self.counts - 1) // 2], ordered[self.firsts + self.counts // 2]
        return np.asarray((middles[0] + middles[1]) / 2)

    def priors(self, unknowns: Floats, settling: bool) -> tuple[Floats, Floats]:
        """The priors as residuals in standard deviations, and their (priors, unknowns) Jacobian."""
        parts = [self._lens_priors(unknowns, settling), self._gauge(unknowns)]
        if len(self._lines) > 1:
            parts.append(self._right_angles(unknowns))
        residuals, jacobians = zip(*parts, strict=True)
        return np.concatenate(residuals), np.concatenate(jacobians)

    def _lens_priors(self, unknowns: Floats, settling: bool) -> tuple[Floats, Floats]:
        """The five intrinsics, and the two components of the print's stretch."""
        errors = unknowns[K1:PARAM_COUNT] - self.intrinsics.means
        sds = self.intrinsics.sds.copy()
        sds[1] += 0.3 * abs(errors[0])  # a lens with much k1 has some k2
        stretches = stretch(unknowns[:PARAM_COUNT] + _NUDGES) / STRETCH_SD
        residuals = np.concatenate([errors / sds, stretches[0]])
        jacobian = np.zeros((7, len(unknowns)))
        jacobian[:5] = self._identity[K1:PARAM_COUNT] / sds[:, None]
        jacobian[5:, :PARAM_COUNT] = (stretches[1:] - stretches[0]).T / _NUDGE

        k1, k2, u, v, focal, oblong, skewed = (residuals**2).tolist()
        if not len(self._lines):  # to rings alone, distortion looks much like other ring radii
            k1, k2 = k1 / 4, k2 / 4
        elif settling:
            k1 += 60
        if residuals[0] >= 1:  # lenses distort much only as a barrel; the other way, the board is bent
            k1 = 0
        if sds[4] > WIDE_FOCAL_SD:  # needs no heavy tail
            focal = 0
        weights = _student_weights(np.array([k1, k2, u + v, u + v, focal, oblong + skewed, oblong + skewed]))
        return residuals * weights, jacobian * weights[:, None]

    def _gauge(self, unknowns: Floats) -> tuple[Floats, Floats]:
        """No point fixes the board's unit or its rotation about the button, so both stay as they are."""
        rotation = np.zeros(len(unknowns))
        rotation[:2], rotation[3:5] = -unknowns[3:5], unknowns[:2]
        jacobian = self._identity[FOCAL:].copy()
        jacobian[0] = rotation * (1e5 / (rotation @ rotation))
        jacobian[1:] *= self._stiffness[:, None]
        return np.append(0, (unknowns[PARAM_COUNT:] - self.start) * self._stiffness), jacobian

    def _right_angles(self, unknowns: Floats) -> tuple[Floats, Floats]:
        first, others = self._lines[0], self._lines[1:]
        skews = (unknowns[others] - unknowns[first] + np.pi / 4) % (np.pi / 2) - np.pi / 4
        weights = _student_weights((skews / SQUARE_SD_RAD) ** 2) / SQUARE_SD_RAD
        return skews * weights, (self._identity[others] - self._identity[first]) * weights[:, None]


def _student_weights(squared_residuals: Floats) -> Floats:
    """A prior that the picture contradicts gives way: crops, wide lenses and bad prints all happen."""
    return np.asarray(1 / np.sqrt(1 + squared_residuals / 4))


def solve(
    intrinsics: IntrinsicsPrior,
    params: Floats,
    observations: Sequence[Observation],
    *,
    rough_start: bool = False,
) -> FitResult:
    """Start from `params`, and stop once a step is within the uncertainty.

    A rough start has never been fitted, so its focal length may be far off.
    """
    problem = Problem(intrinsics, observations)
    unknowns = np.concatenate([params, problem.start])
    house_px = intrinsics.unit_px / np.sqrt(abs(params[0] * params[4] - params[1] * params[3]))
    settling = any(one.angle is not None for one in observations)
    for number in range(MAX_STEPS):
        if rough_start and number == 1:
            unknowns[FOCAL] = intrinsics.likeliest_focal(unknowns[:PARAM_COUNT])
        residuals, jacobian = problem.residuals(unknowns)
        robust, precision = problem.weights(residuals, house_px, settling)
        prior_residuals, prior_jacobian = problem.priors(unknowns, settling)
        weighted = jacobian * (robust * precision)
        information = weighted @ jacobian.T + prior_jacobian.T @ prior_jacobian
        gradient = weighted @ residuals + prior_jacobian.T @ prior_residuals
        step = solve_linear(information, gradient)
        step /= max(1, abs(step[FOCAL]) / 0.3, abs(step[K1]) / 0.1, np.hypot(*step[PRINCIPAL]) / 0.2)
        unknowns = unknowns - step
        converged = step @ gradient < SMALL_STEP
        if converged and not settling and (number or not rough_start):
            break
        settling = settling and not converged and number + 1 < SETTLING_STEPS
    covariance = np.linalg.inv(information)
    sizes, angles = unknowns[PARAM_COUNT:].reshape(2, -1).tolist()
    fitted = tuple(
        replace(one, size=size, angle=None if one.angle is None else angle)
        for one, size, angle in zip(observations, sizes, angles, strict=True)
    )
    return FitResult(
        intrinsics,
        unknowns[:PARAM_COUNT],
        covariance[:PARAM_COUNT, :PARAM_COUNT],
        fitted,
        size_sds=np.sqrt(np.abs(covariance.diagonal()[PARAM_COUNT : PARAM_COUNT + len(fitted)])),
        residuals_px=tuple(np.split(residuals - step @ jacobian, problem.firsts[1:])),
        weights=tuple(np.split(robust, problem.firsts[1:])),
    )
