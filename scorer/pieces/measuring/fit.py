"""One robust least-squares fit of all the pieces' centres, their common shape and the camera's errors."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.board import Board
from calibration.camera import Camera
from calibration.numerics import circle_points
from scorer.pieces import silhouette
from scorer.pieces.measuring.radial_profiles import NORMALS, RAYS
from scorer.pieces.silhouette import Solids
from scorer.position import Shape

# Neighbouring rays share their shading, so a whole outline is worth only this many independent observations.
INDEPENDENT_RAYS = 10
OUTLIER_SDS = 3.5  # Tukey's biweight gives no weight past this
REWEIGHTINGS = 2
OWN_SIZE_SD, SAME_SIZE_SD = 0.06, 1e-4  # piece radii, about the start
# A crop moves the point below the camera, and in a face-on picture only the pieces' walls show that.
CROPPED_SLOPE_SD = 0.1
SIZES = 6  # of `silhouette.sizes_of`


@dataclass(frozen=True, eq=False)
class CircleObservations:
    """Points on one circle of each piece: its outline, or the rim of its cap."""

    points: Floats  # (n, RAYS, 2), on the board
    sd: Floats  # (n, RAYS); infinite where a ray found nothing
    cap: bool
    tinted: Floats  # (n, RAYS), 0 to 1: the material changes there
    # (n, RAYS, errors): how far each ray is off for one standard deviation of each error that rays share.
    errors: Floats


@dataclass(frozen=True, eq=False)
class GaussianPrior:
    """What we take some unknowns to be before measuring: `rows . x = values`, each row to within 1."""

    rows: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    solids: Solids
    own_sd: Floats  # (n,)
    shared: Floats  # (n, errors, 2)
    missing: Floats  # (n,): the share of its rays that found no edge on the outline
    untinted: Floats  # the same, for an edge at which the material changes
    chi_squared: Floats  # the mean over its rays


@dataclass(frozen=True, eq=False)
class _Problem:
    """`reach = own_jacobian . own + shared_jacobian . shared`, for each ray of each piece."""

    reach: Floats  # (n, rays)
    own_jacobian: Floats  # (rays, own unknowns)
    own_start: Floats  # (n, own unknowns)
    own_precision: Floats  # (n, own unknowns)
    shared_jacobian: Floats  # (n, rays, shared unknowns)
    shared_prior: GaussianPrior

    def residuals(self, own: Floats, shared: Floats) -> Floats:
        return self.reach - own @ self.own_jacobian.T - self.shared_jacobian @ shared


@dataclass(frozen=True, eq=False)
class _Solution:
    own: Floats
    shared: Floats
    own_covariance: Floats  # for known shared unknowns
    own_from_shared: Floats  # how far the own unknowns give way to each shared one
    shared_information: Floats


def camera_effects(board: Board, solids: Solids, *, cap: bool) -> Floats:
    """(n, RAYS, errors): how far each ray's edge seems to move with each of the camera's errors."""
    few, sizes = circle_points(8), silhouette.sizes_of(solids.shape)
    points = solids.outline(board.camera, few, cap=cap)
    pixels = board.camera.to_image(points)

    def centre_reach(camera: Camera, seen: Floats) -> Floats:
        terms = silhouette.terms(silhouette.slope_at(camera, seen, few), cap=cap)
        return silhouette.dot(seen, few) - terms @ sizes

    here = centre_reach(board.camera, points)
    moves = np.array([here - centre_reach(other, other.to_board(pixels)) for other in board.camera_errors])
    # A camera's error shifts, swells and squeezes an outline, which a few rays are enough to tell.
    effects = moves.reshape(-1, len(solids), 8) @ np.linalg.pinv(_harmonics(few)) @ _harmonics(NORMALS)
    return np.asarray(effects.transpose(1, 2, 0))


def _harmonics(normals: Floats) -> Floats:
    x, y = normals.T
    return np.array([np.ones_like(x), x, y, x * x - y * y, x * y])


def _shared_jacobian(camera: Camera, circle: CircleObservations, shape: Shape) -> Floats:
    """How the predicted reach of every ray changes with a crop, each shared error and each size."""
    slopes = silhouette.slope_at(camera, circle.points, NORMALS)
    steeper, flatter = (
        silhouette.terms(slopes[..., None] + sign * CROPPED_SLOPE_SD * NORMALS, cap=circle.cap)
        for sign in (1, -1)
    )
    crop = (steeper - flatter) @ silhouette.sizes_of(shape) / 2
    return np.concatenate([crop, circle.errors, silhouette.terms(slopes, cap=circle.cap)], axis=-1)


def _problem(
    camera: Camera, circles: list[CircleObservations], start: Solids, own_size: Mask, prior: GaussianPrior
) -> _Problem:
    """Each piece has its centre, its width, and for each circle a small growth, which blur and glare give."""
    shape, errors = start.shape, 2 + circles[0].errors.shape[-1]
    growth = np.repeat(np.eye(len(circles)), RAYS, axis=0)
    width = growth @ [shape.top_circle if circle.cap else 1.0 for circle in circles]
    own_start = np.zeros((len(start), 3 + len(circles)))
    own_start[:, :2], own_start[:, 2] = start.centres, start.radii - shape.radius
    own_sd = np.full_like(own_start, np.hypot(0.25 / camera.house_radius_px, 0.004 * shape.radius))
    own_sd[:, :2] = shape.radius / 4  # keeps a piece with no edges where it was proposed
    own_sd[:, 2] = shape.radius * np.where(own_size, OWN_SIZE_SD, SAME_SIZE_SD)
    rows = np.block(
        [[np.eye(errors), np.zeros((errors, SIZES))], [np.zeros((len(prior.rows), errors)), prior.rows]]
    )
    return _Problem(
        reach=np.concatenate([silhouette.dot(circle.points, NORMALS) for circle in circles], axis=1),
        own_jacobian=np.column_stack([np.tile(NORMALS, (len(circles), 1)), width, growth]),
        own_start=own_start,
        own_precision=own_sd**-2.0,
        shared_jacobian=np.concatenate(
            [_shared_jacobian(camera, circle, shape) for circle in circles], axis=1
        ),
        shared_prior=GaussianPrior(rows, np.concatenate([np.zeros(errors), prior.values])),
    )


def _solve(problem: _Problem, weights: Floats) -> _Solution:
    """Weighted least squares, with each piece's own unknowns eliminated by the Schur complement."""
    jacobian, prior = problem.shared_jacobian, problem.shared_prior
    weighted_own = (weights[..., None] * problem.own_jacobian).transpose(0, 2, 1)
    own_prior = problem.own_precision[..., None] * np.eye(problem.own_start.shape[1])
    own_covariance = np.linalg.inv(weighted_own @ problem.own_jacobian + own_prior)
    coupling = weighted_own @ jacobian
    own_from_shared = own_covariance @ coupling
    own_gradient = weighted_own @ problem.reach[..., None] + own_prior @ problem.own_start[..., None]
    alone = (own_covariance @ own_gradient)[..., 0]

    weighted = (jacobian * weights[..., None]).reshape(-1, jacobian.shape[-1]).T
    information = weighted @ jacobian.reshape(weighted.T.shape) + prior.rows.T @ prior.rows
    information -= np.concatenate(coupling).T @ np.concatenate(own_from_shared)
    gradient = weighted @ problem.reach.ravel() + prior.rows.T @ prior.values
    shared = np.linalg.solve(information, gradient - np.einsum("nij,ni->j", coupling, alone))
    return _Solution(alone - own_from_shared @ shared, shared, own_covariance, own_from_shared, information)


def _solve_robustly(problem: _Problem, sd: Floats, shape: Shape) -> tuple[_Solution, Floats]:
    """With each ray's weight as an inlier."""
    no_errors = np.zeros(problem.shared_jacobian.shape[-1] - SIZES)
    residuals = problem.residuals(problem.own_start, np.r_[no_errors, silhouette.sizes_of(shape)])
    for rounds_left in range(REWEIGHTINGS, -1, -1):
        inliers = np.clip(1 - (residuals / (sd * OUTLIER_SDS * (1 + rounds_left / 1.5))) ** 2, 0, None) ** 2
        solution = _solve(problem, inliers / sd**2 * (INDEPENDENT_RAYS / RAYS))
        residuals = problem.residuals(solution.own, solution.shared)
    return solution, inliers


def _is_cropped(solution: _Solution) -> bool:
    """Whether that is the likelier, by the Savage-Dickey ratio of a solution that allows it."""
    crop, covariance = solution.shared[:2], np.linalg.inv(solution.shared_information)[:2, :2]
    return bool(crop @ np.linalg.solve(covariance, crop) + np.linalg.slogdet(covariance)[1] > 0)


def fit_pieces(
    camera: Camera, circles: list[CircleObservations], start: Solids, own_size: Mask, prior: GaussianPrior
) -> Fit:
    """Refine centres and shape from a start within a few pixels, and the widths of the `own_size` pieces."""
    problem = _problem(camera, circles, start, own_size, prior)
    sd = np.concatenate([circle.sd for circle in circles], axis=1)
    solution, inliers = _solve_robustly(problem, sd, start.shape)
    if not _is_cropped(solution):
        uncropped = problem.shared_jacobian * (np.arange(len(solution.shared)) >= 2)
        problem = replace(problem, shared_jacobian=uncropped)
        solution, inliers = _solve_robustly(problem, sd, start.shape)

    residuals = problem.residuals(solution.own, solution.shared)
    covariance = np.linalg.inv(solution.shared_information)
    spread = np.linalg.cholesky((covariance + covariance.T) / 2)
    squares = np.minimum(np.abs(residuals / sd), OUTLIER_SDS) ** 2
    chi_squared = squares.sum(axis=1) / np.maximum(np.isfinite(sd).sum(axis=1), 1)
    tinted = np.concatenate([circle.tinted for circle in circles], axis=1) * inliers
    untinted = 1 - tinted.reshape(len(start), len(circles), RAYS).mean(axis=-1).max(axis=1)
    shape = silhouette.resized(
        start.shape, solution.shared[-SIZES:], float(np.sqrt(covariance[-SIZES, -SIZES]))
    )
    return Fit(
        Solids(shape, solution.own[:, :2], 1 + solution.own[:, 2] / shape.radius),
        own_sd=np.sqrt(np.linalg.eigvalsh(solution.own_covariance[:, :2, :2])[:, 1]),
        shared=-(solution.own_from_shared[:, :2] @ spread).transpose(0, 2, 1),
        missing=1
        - (inliers * np.isfinite(sd)).reshape(len(start), len(circles), RAYS).mean(axis=-1).max(axis=1),
        untinted=untinted,
        chi_squared=chi_squared,
    )
