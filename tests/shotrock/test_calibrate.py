"""`shotrock calibrate lens`, on chessboards seen through a known lens and on OpenCV's photographs."""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from typer.testing import CliRunner

from calibration.camera import Lens
from calibration.lens.scaling import lens_for
from calibration.profile import load_profile
from shotrock.cli import app

SIZE, FOCAL, PRINCIPAL, K1 = (640, 480), 600.0, (328.0, 233.0), -0.15
# Turns about x, y and z in radians, then the chessboard's middle in squares.
POSES = [
    (0.5, 0.0, 0.1, -2.0, -1.5, 17),
    (-0.5, 0.1, 0.0, 2.0, 1.5, 17),
    (0.0, 0.5, -0.1, 3.0, -2.0, 18),
    (0.1, -0.5, 0.1, -3.0, 2.0, 18),
    (0.3, 0.3, 0.5, 0.0, 0.0, 16),
    (-0.3, 0.4, -0.3, 0.5, 0.0, 15),
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def rays():
    pixels = np.dstack(np.meshgrid(*map(np.arange, SIZE))).astype(np.float32).reshape(-1, 1, 2)
    matrix = np.array([[FOCAL, 0, PRINCIPAL[0]], [0, FOCAL, PRINCIPAL[1]], [0, 0, 1]])
    return cv2.undistortPoints(pixels, matrix, np.array([K1, 0, 0, 0])).reshape(SIZE[1], SIZE[0], 2)


def photo(pose, bend=0.0):
    turn = cv2.Rodrigues(np.array(pose[:3], float))[0]
    board_from_ray = np.linalg.inv(np.column_stack([turn[:, 0], turn[:, 1], pose[3:]]))
    x, y = (
        np.moveaxis(cv2.perspectiveTransform(rays(), board_from_ray), 2, 0)
        + np.array([5, 3.5])[:, None, None]
    )
    y = y + bend * np.sin(x)
    squares = np.tanh(14 * np.sin(np.pi * x)) * np.tanh(14 * np.sin(np.pi * y))
    grey = np.where((x > 0) & (x < 10) & (y > 0) & (y < 7), 128 + 100 * squares, 228)
    return Image.fromarray(cv2.GaussianBlur(grey.astype(np.uint8), (0, 0), 0.8))


def photos(poses=POSES):
    for index, pose in enumerate(poses):
        photo(pose).save(f"{index}.png")
    return [f"{index}.png" for index in range(len(poses))]


def calibrate(*arguments):
    return CliRunner().invoke(app, ["calibrate", "lens", *map(str, arguments)], catch_exceptions=False)


def assert_is_the_true_lens(lens):
    assert lens.size_px == SIZE
    assert lens.focal_px == pytest.approx(FOCAL, rel=0.005)
    assert lens.principal_px == pytest.approx(PRINCIPAL, abs=2)
    assert lens.k1 == pytest.approx(K1, abs=0.02)


def test_the_lens_joins_what_the_profile_already_holds():
    Path("mine.toml").write_text("version = 1\nhouse_mm = 240  # measured twice\n")
    done = calibrate(*photos(), "--board", "mine.toml")
    assert "RMS error 0.0" in done.stdout
    assert_is_the_true_lens(load_profile("mine.toml").lens)
    assert "house_mm = 240  # measured twice" in Path("mine.toml").read_text()


def test_it_says_which_photos_were_useless_and_why():
    names = photos()
    Image.new("L", SIZE, 200).save("wall.png")
    photo(POSES[0]).resize((800, 600)).save("larger.png")
    photo((0.2, -0.2, 0, 0, 0, 16), bend=0.08).save("bent.png")
    done = calibrate("absent.png", "wall.png", *names, "larger.png", "bent.png", names[0], "--json")
    said = {entry["image"]: entry["message"] for entry in json.loads(done.stdout)["useless"]}
    why = {"absent": "no such", "wall": "No whole", "larger": "800 x 600", "bent": "is bent", "0": "repeats"}
    assert list(said) == [f"{name}.png" for name in why]
    assert all(words in said[f"{name}.png"] for name, words in why.items())
    assert_is_the_true_lens(load_profile("board.toml").lens)


def test_a_phone_may_tag_each_photo_with_another_turn():
    for index, (pose, orientation) in enumerate(zip(POSES, (6, 6, 3, 8, 6, 1), strict=True)):
        tags = Image.Exif()
        tags[Base.Orientation] = orientation
        photo(pose).save(f"{index}.png", exif=tags)
    assert "Used 6 of 6" in calibrate(".").stdout
    assert_is_the_true_lens(load_profile("board.toml").lens)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_stored_lens_follows_the_photos_turn_and_size(orientation):
    stored = Image.new("L", (40, 30))
    stored.putpixel((25, 11), 255)
    stored.getexif()[Base.Orientation] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored)).repeat(3, axis=0).repeat(3, axis=1)
    lens = lens_for(Lens((40, 30), 50, (25, 11)), upright.shape[::-1], orientation)
    assert lens.principal_px == pytest.approx(np.argwhere(upright).mean(axis=0)[::-1])
    assert lens.focal_px == pytest.approx(150)


def test_a_lens_is_not_used_on_a_picture_of_another_shape():
    assert lens_for(Lens((640, 480), 500, (320, 240)), (1280, 720)) is None


@pytest.mark.parametrize(
    ("poses", "words"),
    [(POSES[:3], "4 are needed"), ([(0, 0, *pose[2:]) for pose in POSES], "tilt the chessboard")],
)
def test_photos_that_cannot_fix_a_lens_store_nothing(poses, words):
    done = calibrate(*photos(poses))
    assert done.exit_code == 1
    assert words in done.stderr
    assert not Path("board.toml").exists()


def test_a_profile_with_a_mistake_is_left_as_it_is():
    Path("board.toml").write_text("house_mm = wide\n")
    done = calibrate("any.png")
    assert (done.exit_code, Path("board.toml").read_text()) == (2, "house_mm = wide\n")
    assert "line 1" in done.stderr


def test_opencvs_photographs_give_its_published_focal_length(shared):
    answer = json.loads(calibrate(shared / "lens", "--json").stdout)
    assert answer["useless"] == []
    assert answer["lens"]["focal_px"] == pytest.approx(535.9, rel=0.01)
    assert answer["lens"]["rms_px"] <= 0.45
