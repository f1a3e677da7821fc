"""One robust least-squares fit of all the pieces' centres, their common shape and the camera's errors."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from calibration.board import Board
from calibration.camera import Camera
from scorer.position import Shape
from scorer.seeing import solid
from scorer.seeing.rims import NORMALS, RAYS

# Neighbouring rays share their shading, so a whole outline is worth only this many independent readings.
INDEPENDENT_RAYS = 10
OUTLIER_SDS = 3.5  # Tukey's biweight gives no weight past this
REWEIGHTINGS = 4
# With no change of colour to go by, a bevel and a shadow together can pass for a clean outline.
DECOY_SD = 0.06  # piece radii


@dataclass(frozen=True, eq=False)
class Readings:
    """Points on one circle of each piece: its outline, or the rim of its cap."""

    points: Floats  # (n, RAYS, 2), on the board
    sd: Floats  # (n, RAYS); infinite where a ray found nothing
    cap: bool
    tinted: Floats  # (n, RAYS), 0 to 1: the material changes there
    # (n, RAYS, errors): how far each ray is off for one standard deviation of each error that rays share.
    errors: Floats


@dataclass(frozen=True, eq=False)
class Belief:
    """What we take the sizes to be before measuring: `rows . sizes = values`, each row to within 1."""

    rows: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    centres: Floats  # (n, 2)
    shape: Shape
    own_sd: Floats  # (n,)
    shared: Floats  # (n, errors, 2)


def camera_effects(board: Board, centres: Floats, shape: Shape, *, cap: bool) -> Floats:
    """(n, RAYS, errors): how far each ray's edge seems to move with each of the camera's errors."""
    few, sizes = solid.directions(8), solid.sizes_of(shape)
    points = solid.outline(board.camera, centres, shape, few, cap=cap)
    pixels = board.camera.to_image(points)

    def centre_reach(camera: Camera, seen: Floats) -> Floats:
        rest: Floats = solid.dot(seen, few) - solid.terms(solid.slope_at(camera, seen, few), cap=cap) @ sizes
        return rest

    here = centre_reach(board.camera, points)
    moves = np.array([here - centre_reach(other, other.to_board(pixels)) for other in board.camera_errors])
    # A camera's error shifts, swells and squeezes an outline, which a few rays are enough to tell.
    effects: Floats = (
        moves.reshape(-1, len(centres), 8) @ np.linalg.pinv(_harmonics(few)) @ _harmonics(NORMALS)
    )
    return effects.transpose(1, 2, 0)


def _harmonics(normals: Floats) -> Floats:
    x, y = normals.T
    return np.array([np.ones_like(x), x, y, x * x - y * y, x * y])


def _shared_columns(camera: Camera, readings: Readings) -> Floats:
    """How the predicted reach of every ray changes with each shared error and each size."""
    sizes = solid.terms(solid.slope_at(camera, readings.points, NORMALS), cap=readings.cap)
    return np.concatenate([readings.errors, sizes], axis=-1)


def fit_pieces(board: Board, circles: list[Readings], centres: Floats, shape: Shape, belief: Belief) -> Fit:
    """Refine centres and shape from a start that is within a few pixels."""
    sizes, errors, count = solid.sizes_of(shape), circles[0].errors.shape[-1], len(centres)
    shared = np.concatenate([_shared_columns(board.camera, circle) for circle in circles], axis=1)
    reach = np.concatenate([solid.dot(circle.points, NORMALS) for circle in circles], axis=1)
    sd = np.concatenate([circle.sd for circle in circles], axis=1)
    # Each piece has its centre and, for each circle, a small growth: blur and glare swell or shrink it.
    growth = np.repeat(np.eye(len(circles)), RAYS, axis=0)
    own = np.hstack([np.tile(NORMALS, (len(circles), 1)), growth])
    pixel = 1 / board.camera.house_radius_px
    growth_sd = np.hypot(0.25 * pixel, 0.004 * shape.radius)
    # The weak pull toward the start keeps a piece with no edges where it was proposed.
    own_prior = np.array([shape.radius / 4] * 2 + [growth_sd] * len(circles)) ** -2.0
    own_start = np.hstack([centres, np.zeros((count, len(circles)))])
    prior_rows = np.block(
        [[np.eye(errors), np.zeros((errors, 6))], [np.zeros((len(belief.rows), errors)), belief.rows]]
    )
    prior_values = np.concatenate([np.zeros(errors), belief.values])

    common, each = np.concatenate([np.zeros(errors), sizes]), own_start
    for round_left in range(REWEIGHTINGS, -1, -1):
        residuals = reach - each @ own.T - shared @ common
        inliers = np.clip(1 - (residuals / (sd * OUTLIER_SDS * (1 + round_left / 3))) ** 2, 0, None) ** 2
        weights = inliers / sd**2 * (INDEPENDENT_RAYS / RAYS)
        weighted_own = (weights[..., None] * own).transpose(0, 2, 1)
        own_covariance = np.linalg.inv(weighted_own @ own + np.diag(own_prior))
        coupling = weighted_own @ shared
        follows = own_covariance @ coupling
        alone = (own_covariance @ (weighted_own @ reach[..., None] + (own_start * own_prior)[..., None]))[
            ..., 0
        ]
        flat, weighted = shared.reshape(-1, errors + 6), (shared * weights[..., None]).reshape(-1, errors + 6)
        information = (
            weighted.T @ flat - np.einsum("nij,nik->jk", coupling, follows) + prior_rows.T @ prior_rows
        )
        pull = (
            weighted.T @ reach.ravel() - np.einsum("nij,ni->j", coupling, alone) + prior_rows.T @ prior_values
        )
        common = np.linalg.solve(information, pull)
        each = alone - follows @ common

    covariance = np.linalg.inv(information)
    spread = np.linalg.cholesky((covariance + covariance.T) / 2)
    residuals = reach - each @ own.T - shared @ common
    found = np.isfinite(sd)
    misfit = (np.minimum(np.abs(residuals / sd), OUTLIER_SDS) ** 2).sum(axis=1) / np.maximum(
        found.sum(axis=1), 1
    )
    tinted = np.concatenate([circle.tinted for circle in circles], axis=1) * inliers
    untinted = 1 - tinted.reshape(count, len(circles), RAYS).mean(axis=-1).max(axis=1)
    own_sd = np.sqrt(np.linalg.eigvalsh(own_covariance[:, :2, :2])[:, 1] * np.maximum(1, misfit))
    decoy_sd = DECOY_SD * shape.radius * np.clip((untinted - 0.45) / 0.45, 0, 1) ** 2
    return Fit(
        centres=each[:, :2],
        shape=solid.resized(shape, common[errors:], float(np.sqrt(covariance[errors, errors]))),
        own_sd=np.hypot(own_sd * (1 + untinted**2), decoy_sd),
        shared=-(follows[:, :2] @ spread).transpose(0, 2, 1),
    )
