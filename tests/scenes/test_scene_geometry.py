"""The pictures show things where the truth says they are. OpenCV's camera model is the outside witness."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from scenes import COIN, DOME, GRANITE, Bulge, Camera, Light, Piece, Print, Scene, Sensor, render, truth
from scenes.picture import draw, render_light
from scenes.sheet import world_from_sheet
from scenes.solids import solid_of

EVEN = Light(ambient=1, exposure=1, gradient=0, falloff=0)
DISC = Print("coin", ((80, (60, 60, 60)),), 150, 150, 150)
CAMERAS = {
    "overhead": Camera((640, 480), 700, 380, roll_deg=11, aim_mm=(3.3, -7.1)),
    "phone": Camera((480, 640), 600, 330, tilt_deg=45, azimuth_deg=33, roll_deg=140, k1=0.02),
    "wide": Camera((642, 481), 380, 190, tilt_deg=20, aim_mm=(15, 0), k1=-0.09),
}
ANGLES = np.linspace(0, 2 * np.pi, 720, endpoint=False)
cameras = pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)


def opencv_pixels(scene, world_mm):
    stated, (width, height) = truth(scene)["camera"], scene.camera.size
    rotation, focal = np.array(stated["rotation"]), stated["focal_px"]
    matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    pose = cv2.Rodrigues(rotation)[0], -rotation @ stated["position_mm"]
    bend = np.array([stated["k1"], 0, 0, 0])
    return cv2.projectPoints(np.ascontiguousarray(world_mm, float), *pose, matrix, bend)[0][:, 0]


def edge_offsets_px(plane, curve_px):
    """How far the picture's step lies from a closed curve, averaged over each of 12 arcs."""
    tangent = np.roll(curve_px, -1, 0) - np.roll(curve_px, 1, 0)
    normal = tangent[:, ::-1] * (1, -1) / np.linalg.norm(tangent, axis=1, keepdims=True)
    along = np.linspace(-3, 3, 61)
    places = curve_px[:, None] + along[:, None] * normal[:, None]
    profile = map_coordinates(plane.astype(float), [places[..., 1], places[..., 0]], order=1)
    step = (profile - profile[:, :1]) / (profile[:, -1:] - profile[:, :1] + 1e-12)
    return (3 - (step[:, 1:] + step[:, :-1]).sum(1) / 2 * 0.1).reshape(12, -1).mean(1)


def rim_px(scene, radius_mm=80):
    return opencv_pixels(
        scene, world_from_sheet(scene.bulges, *(radius_mm * f(ANGLES) for f in (np.cos, np.sin))).T
    )


@cameras
@pytest.mark.parametrize("bulges", [(), (Bulge("bump", (60, 20), 3, 25), Bulge("fold", (0, -30), 3, 30, 90))])
def test_a_printed_edge_is_true_to_a_fiftieth_of_a_pixel(camera, bulges):
    scene = Scene(DISC, camera=camera, light=EVEN, bulges=bulges)
    assert np.abs(edge_offsets_px(render_light(scene)[..., 1], rim_px(scene))).max() < 0.02


def test_the_edge_check_notices_a_twentieth_of_a_pixel():
    scene = Scene(DISC, camera=CAMERAS["overhead"], light=EVEN)
    offsets = edge_offsets_px(render_light(scene)[..., 1], rim_px(scene) + np.array([0.05, 0]))
    assert np.abs(offsets).max() == pytest.approx(0.05, abs=0.01)


def test_the_sensor_blurs_in_linear_light_and_moves_no_edge():
    scene = Scene(DISC, camera=CAMERAS["phone"], light=EVEN, sensor=Sensor(blur_px=0.7, noise=0))
    light = ((render(scene)[..., 1] / 255 + 0.055) / 1.055) ** 2.4
    assert np.abs(edge_offsets_px(light, rim_px(scene))).max() < 0.02


def test_an_out_of_round_print_is_longer_one_way_and_shorter_the_other():
    scene = Scene(replace(DISC, stretch=0.01), camera=CAMERAS["overhead"], light=EVEN)
    oval = np.stack([80.8 * np.cos(ANGLES), 79.2 * np.sin(ANGLES), 0 * ANGLES], 1)
    assert np.abs(edge_offsets_px(render_light(scene)[..., 1], opencv_pixels(scene, oval))).max() < 0.02


def test_a_line_thinner_than_a_pixel_holds_its_true_amount_of_ink():
    design = replace(DISC, rings=((80, DISC.paper),), ring_outline_mm=0.3, ink=(0, 0, 0))
    light = render_light(Scene(design, camera=Camera((400, 400), 800, 400), light=EVEN))[..., 1]
    assert (1 - light / light[200, 200]).sum() == pytest.approx(2 * np.pi * 159.7 * 0.6, rel=0.01)


@cameras
@pytest.mark.parametrize("shape", [COIN, DOME, GRANITE], ids=lambda shape: shape.kind)
def test_a_piece_s_outline_is_true_to_a_fiftieth_of_a_pixel(camera, shape):
    shape = replace(shape, diameter_mm=2 * shape.diameter_mm, height_mm=1.5 * shape.height_mm)
    scene = Scene(DISC, (Piece("red", 31.3, -22.7, shape),), camera)
    body = draw(scene, scene.pieces[0]).body
    rims = [
        np.stack([31.3 + r * np.cos(ANGLES), -22.7 + r * np.sin(ANGLES), z + 0 * ANGLES], 1)
        for r, z in solid_of(shape).profile
    ]
    hull = cv2.convexHull(opencv_pixels(scene, np.vstack(rims)).astype(np.float32))[:, 0].astype(float)
    hull = np.vstack([hull, hull[:1]]) - (body.window.left, body.window.top) + 4
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(hull, axis=0), axis=1)))
    outline = np.stack([np.interp(ANGLES / 2 / np.pi * along[-1], along, hull[:, n]) for n in (0, 1)], 1)
    offsets = np.sort(np.abs(edge_offsets_px(np.pad(body.values[..., 3], 4), outline)))
    arcs_with_handle = 0 if shape.kind == "coin" else 3
    assert offsets[-1 - arcs_with_handle] < 0.02


@cameras
def test_the_truth_s_pixels_are_those_of_its_camera(camera):
    scene = Scene(DISC, (Piece("red", 70, -40),), camera)
    line = truth(scene)
    expected = opencv_pixels(scene, [[0, 0, 0], [70, -40, 0]])
    assert np.array([line["button_px"], line["pieces"][0]["px"]]) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("kind", ["bump", "wave", "fold"])
def test_distance_on_a_bulged_sheet_is_measured_along_it(kind):
    path = world_from_sheet([Bulge(kind, (40, 0), 6, 20)], np.linspace(0, 90, 2000), np.zeros(2000))
    assert np.linalg.norm(np.diff(path), axis=0).sum() == pytest.approx(90, abs=0.002)
    assert np.linalg.norm(path[:, -1] - path[:, 0]) < 89.7


def test_a_piece_rides_on_a_bulge():
    scene = Scene(DISC, (Piece("red", 0, 0),), CAMERAS["phone"], bulges=(Bulge(height_mm=5),))
    body = draw(scene, scene.pieces[0]).body
    moments = cv2.moments(np.ascontiguousarray(body.values[..., 3]))
    middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + (body.window.left, body.window.top)
    assert middle == pytest.approx(opencv_pixels(scene, [[0, 0, 5 + COIN.height_mm / 2]])[0], abs=0.4)


@pytest.mark.parametrize("azimuth_deg", [0, 100, 250])
def test_a_shadow_falls_away_from_the_lamp(azimuth_deg):
    lamp = replace(EVEN, azimuth_deg=azimuth_deg, elevation_deg=40, softness_deg=2, ambient=0.4)
    scene = Scene(DISC, (Piece("red", 0, 0, DOME),), CAMERAS["overhead"], lamp)
    light, toward = render_light(scene)[..., 1], 19 * lamp.toward_lamp[:2] / np.cos(np.radians(40))
    lit, shaded = (light[round(y), round(x)] for x, y in (scene.pixel(*toward), scene.pixel(*-toward)))
    assert shaded / lit == pytest.approx(0.4, abs=0.05)


def test_a_nearer_stone_hides_a_further_one():
    stones = Piece("blue", 0, -13, DOME), Piece("red", 0, 13, DOME)
    scene = Scene(DISC, stones, Camera((320, 240), 900, 300, tilt_deg=60))
    x, y = opencv_pixels(scene, [[0, -7, 12]])[0]
    blue, _, red = render(scene)[round(y), round(x)]
    assert blue > 1.5 * red


def test_the_house_s_diameter_is_that_of_the_outside_of_its_outline():
    scene = Scene(
        replace(DISC, ring_outline_mm=0.8, ink=DISC.rings[0][1]), camera=CAMERAS["overhead"], light=EVEN
    )
    rim = rim_px(scene, truth(scene)["house_mm"] / 2)
    assert np.abs(edge_offsets_px(render_light(scene)[..., 1], rim)).max() < 0.02
