"""The two hand-written Jacobians, against central differences.

Both hold the scale from board to pixels constant, which is exact where the residuals are zero.
"""

import cv2
import numpy as np
import pytest

from calibration.camera import Camera, Lens
from calibration.detect.arcs import POINTS_PER_ARC
from calibration.detect.concentric import ConcentricCircles
from calibration.fit.priors import IntrinsicsPrior, params_of
from calibration.fit.result import Observation
from calibration.fit.solver import Problem, solve
from calibration.numerics import circle_points, directions

SIZE = (1600, 1200)
PRIOR = IntrinsicsPrior.expected(SIZE, None, None)


def central_differences(function, at, steps):
    return np.array(
        [(function(at + move) - function(at - move)) / (2 * move.sum()) for move in np.diag(steps)]
    )


def exact_view(k1, k2):
    rotation = cv2.Rodrigues(np.array([0.4, -0.2, 0.3]))[0] @ np.diag([1.0, -1, -1])
    camera = Camera(Lens(SIZE, 1300, (803, 596), k1, k2), rotation, np.array([0.2, 0, 0]) - 4.5 * rotation[2])
    rings = [Observation(camera.to_image(circle_points(60, r)), r, is_unit=r == 1) for r in (0.35, 0.7, 1)]
    along = np.linspace(-1.2, 1.2, 40)[:, None]
    lines = [
        Observation(
            camera.to_image(1.4 * directions(angle) + along * directions(angle + np.pi / 2)), 1.4, angle
        )
        for angle in (0.2, 0.2 + np.pi / 2, 0.2 + np.pi)
    ]
    return camera, [*rings, *lines]


@pytest.mark.parametrize(("k1", "k2"), [(0, 0), (0.03, 0), (-0.12, 0.03)])
def test_the_camera_fits_jacobian(k1, k2):
    camera, observations = exact_view(k1, k2)
    problem = Problem(PRIOR, observations)
    unknowns = np.concatenate([params_of(camera), problem.start])
    residuals, jacobian = problem.residuals(unknowns)
    assert np.abs(residuals).max() < 1e-3
    expected = central_differences(
        lambda at: problem.residuals(at)[0], unknowns, np.full(len(unknowns), 1e-6)
    )
    assert jacobian == pytest.approx(expected, rel=1e-3, abs=0.01)


def test_the_camera_fit_recovers_a_wide_lens_from_a_start_without_distortion():
    camera, observations = exact_view(-0.1, 0)
    start = params_of(camera) * (np.arange(13) != 8)
    fitted = solve(PRIOR, start, observations, rough_start=True).camera
    assert fitted.to_board(camera.to_image(circle_points(8, 1.3))) == pytest.approx(
        circle_points(8, 1.3), abs=1e-3
    )


def test_the_concentric_circles_jacobian():
    params = np.array([300, 210, 0.08, -0.05, 4e-4, -6e-4])
    arcs = [
        r * directions(start + np.linspace(0, 1.2, POINTS_PER_ARC))
        for r, start in [(40, 0), (90, 2), (90, 4)]
    ]
    pixels = ConcentricCircles(params).to_image(np.array(arcs))
    residuals, jacobian = ConcentricCircles(params).residuals(pixels)
    assert np.abs(residuals).max() < 1e-6
    steps = np.array([1e-3, 1e-3, 1e-6, 1e-6, 1e-8, 1e-8])
    expected = central_differences(lambda at: ConcentricCircles(at).residuals(pixels)[0], params, steps)
    assert jacobian.swapaxes(0, 1) == pytest.approx(expected, rel=1e-4, abs=1e-4)
