"""The map between the board and the picture."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.camera import Camera, Lens

DOWN = np.diag([1.0, -1.0, -1.0])
LENS = Lens((1600, 1200), 1300, (810, 590), -0.1, 0.02)


def camera_at(tilt, turn, k1):
    rotation = cv2.Rodrigues(np.array([tilt, 0.0, 0]))[0] @ DOWN @ cv2.Rodrigues(np.array([0.0, 0, turn]))[0]
    return Camera(Lens(LENS.size_px, LENS.focal_px, LENS.principal_px, k1), rotation, -4 * rotation[2])


cameras = st.builds(camera_at, st.floats(0, 0.8), st.floats(-3, 3), st.floats(-0.15, 0.05))
points = st.tuples(st.floats(-1.3, 1.3), st.floats(-1.3, 1.3))


@given(cameras, points, st.floats(0, 0.2))
def test_a_point_comes_back_from_the_picture(camera, point, height):
    assert camera.to_board(camera.to_image(point, height), height) == pytest.approx(point, abs=1e-6)


@given(cameras, points, st.floats(0, 0.2))
def test_the_camera_agrees_with_opencv(camera, point, height):
    lens, rotation = camera.lens, camera.camera_from_board
    matrix = np.array([[1300.0, 0, 810], [0, 1300, 590], [0, 0, 1]])
    seen = (np.array([[*point, height]]) - camera.position) @ rotation.T
    expected = cv2.projectPoints(seen, np.zeros(3), np.zeros(3), matrix, np.array([lens.k1, 0, 0, 0]))[0]
    assert camera.to_image(point, height) == pytest.approx(expected.ravel(), abs=1e-6)


@given(st.floats(-0.15, 0.05), st.floats(0, 0.03), st.floats(0, 1599), st.floats(0, 1199))
def test_undistortion_agrees_with_opencv(k1, k2, u, v):
    matrix = np.array([[1300.0, 0, 810], [0, 1300, 590], [0, 0, 1]])
    ray = Lens(LENS.size_px, 1300, (810, 590), k1, k2).rays_from_pixels((u, v))
    coefficients = np.array([k1, k2, 0, 0])
    again = cv2.projectPoints(np.array([[*ray, 1]]), np.zeros(3), np.zeros(3), matrix, coefficients)[0]
    assert again.ravel() == pytest.approx((u, v), abs=1e-3)
    # OpenCV's own inverse stops after five plain iterations, a little short.
    assert ray == pytest.approx(
        cv2.undistortPoints(np.array([[[u, v]]]), matrix, coefficients).ravel(), abs=1e-3
    )


def test_a_barrel_lens_does_not_map_points_that_it_would_fold_back_into_the_picture():
    camera = camera_at(0, 0, -0.1)
    assert abs(camera.to_image((12.5, 0))[0] - 810) < 800
    assert camera.maps([(1, 1), (12.5, 0)]).tolist() == [True, False]


def test_a_lens_follows_a_resized_picture_but_not_a_cropped_one():
    half = LENS.resized((800, 600))
    ray = np.array([0.3, -0.2])
    assert half.pixels_from_rays(ray) + 0.5 == pytest.approx((LENS.pixels_from_rays(ray) + 0.5) / 2)
    assert LENS.resized((1600, 900)) is None
