"""Small numerical routines that several stages share."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats, Mask, Point

MAD_TO_SD = 1.48  # a normal distribution's standard deviation, in median absolute deviations
_QUARTER_TURN = np.array([-1.0, 1.0])


def median(values: Floats) -> Floats:
    """Along the first axis; several times quicker than numpy's own on short arrays."""
    ordered, middle = values.copy(), len(values) // 2
    ordered.sort(axis=0)
    return np.asarray(ordered[middle] if len(values) % 2 else ordered[middle - 1] / 2 + ordered[middle] / 2)


def masked_quantile(values: Floats, mask: Mask, share: float) -> Floats:
    """Along the last axis, among the values where the mask is set; 0 where it is set nowhere."""
    ordered = np.where(mask, values, np.inf)
    ordered.sort(axis=-1)
    counts = mask.sum(axis=-1)
    firsts = np.arange(0, ordered.size, ordered.shape[-1]).reshape(ordered.shape[:-1])
    return np.where(counts > 0, ordered.take(firsts + (share * counts).astype(int)), 0)


def length(vectors: Floats) -> Floats:
    """Along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def directions(angles: ArrayLike) -> Floats:
    """Unit vectors, (..., 2)."""
    vectors = np.empty((*np.shape(angles), 2))
    vectors[..., 0], vectors[..., 1] = np.cos(angles), np.sin(angles)
    return vectors


def quarter_turn(vectors: Floats) -> Floats:
    """(..., 2) vectors, turned from the first axis toward the second."""
    return np.asarray(vectors[..., ::-1] * _QUARTER_TURN)


def turned(points: Floats, angle: float) -> Floats:
    """(..., 2) points, turned anticlockwise about the origin."""
    return np.asarray(np.cos(angle) * points + np.sin(angle) * quarter_turn(points))


def as_points(points: Floats) -> tuple[Point, ...]:
    """(n, 2) as plain values."""
    return tuple((x, y) for x, y in points.tolist())


def depth_in(polygon: Sequence[Point], point: Point) -> float:
    """How far inside the polygon the point lies; negative outside."""
    return cv2.pointPolygonTest(np.array(polygon, np.float32), point, True) if polygon else -np.inf


def circle_points(count: int, radius: float = 1.0) -> Floats:
    """(count, 2) points evenly spread round the origin, anticlockwise from the x axis."""
    return radius * directions(np.arange(count) * 2 * np.pi / count)


def fit_circle(points: Floats) -> tuple[Floats, float]:
    """The centre and radius of the algebraic least-squares circle; the radius is infinite on a line."""
    mean = points.mean(axis=0)
    centred = points - mean
    u, v = centred.T
    uu, uv, vv, squares = u @ u, u @ v, v @ v, u * u + v * v
    determinant = uu * vv - uv * uv
    if determinant <= 1e-12 * (uu + vv) ** 2:
        return mean, np.inf
    centre = np.array([[vv, -uv], [-uv, uu]]) @ (squares @ centred) / (2 * determinant)
    return centre + mean, float(np.sqrt(squares.mean() + centre @ centre))


def parabolic_peak(before: ArrayLike, peak: ArrayLike, after: ArrayLike) -> Floats:
    """Where the parabola through three evenly spaced samples is highest: -0.5 to 0.5 steps from `peak`."""
    left, middle, right = np.asarray(before), np.asarray(peak), np.asarray(after)
    curvature = np.maximum(2 * middle - left - right, 1e-12)
    return np.asarray(0.5 * (right - left) / curvature).clip(-0.5, 0.5)


def solve_linear(matrix: Floats, vector: Floats) -> Floats:
    """For one small system, where numpy's checks take longer than the work. Zeros if it is singular."""
    return np.asarray(cv2.solve(matrix, vector[:, None], flags=cv2.DECOMP_LU)[1][:, 0], float)


def robust_fit(
    design: Floats, observed: Floats, start: ArrayLike, scales: Iterable[float], ridge: ArrayLike = 1e-6
) -> Floats:
    """The coefficients for which `design @ coefficients` fits most of `observed`.

    Iteratively reweighted least squares with Geman-McClure weights: one round for each of `scales`, the
    residual at which an observation keeps a quarter of its weight. `ridge` draws coefficients toward zero.
    """
    coefficients = np.asarray(start, dtype=float)
    penalty = np.eye(design.shape[1]) * np.asarray(ridge)
    for scale in scales:
        weighted = design.T / (1 + ((observed - design @ coefficients) / scale) ** 2) ** 2
        coefficients = solve_linear(weighted @ design + penalty, weighted @ observed)
    return coefficients
