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
INDEPENDENT_RAYS = 8
OUTLIER_SDS = 3.5  # Tukey's biweight gives no weight past this
REWEIGHTINGS = 4
BIASES = 7


@dataclass(frozen=True, eq=False)
class Readings:
    """Points on one circle of each piece: its outline, or the rim of its cap."""

    points: Floats  # (n, RAYS, 2), on the board
    sd: Floats  # (n, RAYS); infinite where a ray found nothing
    cap: bool
    # (n, RAYS, BIASES): how far each ray is off for one standard deviation of each bias that rays share.
    biases: Floats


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
    residuals: Floats  # (n, circles, RAYS), in house radii
    inliers: Floats  # (n, circles, RAYS), from 0 to 1
    camera_moves: Floats  # in standard deviations of each of `Board.camera_errors`


def _reach_less_sizes(camera: Camera, points: Floats, sizes: Floats, cap: bool) -> Floats:
    slope = solid.slope_at(camera, points, NORMALS)
    rest: Floats = solid.dot(points, NORMALS) - solid.terms(slope, cap=cap) @ sizes
    return rest


def _shared_columns(board: Board, readings: Readings, sizes: Floats) -> Floats:
    """How the predicted reach of every ray changes with each camera error and each size."""
    camera, points = board.camera, readings.points
    columns = [readings.biases, solid.terms(solid.slope_at(camera, points, NORMALS), cap=readings.cap)]
    if board.camera_errors:
        # A camera error barely bends one outline, so every eighth ray stands for its neighbours.
        few = points[:, 4::8]
        pixels = camera.to_image(few)
        here = _reach_less_sizes(camera, points, sizes, readings.cap)
        moves = []
        for other in board.camera_errors:
            moved = points + np.repeat(other.to_board(pixels) - few, 8, axis=1)
            moves.append(here - _reach_less_sizes(other, moved, sizes, readings.cap))
        columns.insert(0, np.stack(moves, axis=-1))
    return np.concatenate(columns, axis=-1)


def fit_pieces(board: Board, circles: list[Readings], centres: Floats, shape: Shape, belief: Belief) -> Fit:
    """Refine centres and shape from a start that is within a few pixels."""
    sizes, errors, count = solid.sizes_of(shape), len(board.camera_errors) + BIASES, len(centres)
    shared = np.concatenate([_shared_columns(board, circle, sizes) for circle in circles], axis=1)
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
    return Fit(
        centres=each[:, :2],
        shape=solid.resized(shape, common[errors:], float(np.sqrt(covariance[errors, errors]))),
        own_sd=np.sqrt(np.linalg.eigvalsh(own_covariance[:, :2, :2])[:, 1]),
        shared=-(follows[:, :2] @ spread).transpose(0, 2, 1),
        residuals=residuals.reshape(count, len(circles), RAYS),
        inliers=(inliers * np.isfinite(sd)).reshape(count, len(circles), RAYS),
        camera_moves=common[:errors],
    )
