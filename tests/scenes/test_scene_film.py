"""Films, and the demo game."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from scenes import (
    COIN,
    DOME,
    Camera,
    Film,
    Light,
    Piece,
    Prop,
    Scene,
    Script,
    Sensor,
    coin_board,
    demo,
    outcome,
    render,
)

STAGE = Scene(coin_board(), camera=Camera((320, 240), 330, 470, tilt_deg=10), sensor=Sensor(noise=0))


@pytest.mark.parametrize("shape", [COIN, DOME], ids=["spinning", "sliding"])
def test_each_frame_is_the_picture_that_would_be_rendered_whole(shape):
    script, film = Script(STAGE, fps=3), Film()
    script.shoot(Piece("red", 0, 10, shape), (-140, -140))
    script.shoot(Piece("blue", 14, -8, shape), (140, -140), knocks=(script.now.pieces[0], (-40, 60)))
    script.now = replace(script.now, camera=replace(STAGE.camera, roll_deg=3), light=Light(azimuth_deg=10))
    script.take(script.now.pieces, Prop("hand", 0, 0))
    for scene in script.frames:
        assert np.abs(film.frame(scene).astype(int) - render(scene)).max() <= 1
    assert script.now.pieces == ()


def test_a_still_board_gets_fresh_noise_in_each_frame():
    film, scene = Film(), replace(STAGE, sensor=Sensor(noise=2))
    change = film.frame(scene).astype(int) - film.frame(scene)
    assert change.std() == pytest.approx(2 * np.sqrt(2), rel=0.05)


def test_gain_is_a_change_of_exposure():
    dimmer = replace(STAGE, light=Light(exposure=STAGE.light.exposure / 2))
    assert np.abs(Film().frame(STAGE, gain=0.5).astype(int) - render(dimmer)).max() <= 1


def test_a_shot_cannot_pass_through_a_resting_piece():
    with pytest.raises(ValueError, match="no clear way"):
        Script(replace(STAGE, pieces=(Piece("red", 0, 0),))).shoot(Piece("blue", 0, 10), (0, -140))


def test_the_shipped_demo_is_the_scripted_game():
    script, ends = demo.game()
    first, second = (outcome(demo.STAGE.print, pieces) for pieces in ends)
    assert (first.team, first.points, second.deciding_gap_mm) == ("blue", 2, 0)
    assert script.frames[0] == script.frames[-1] == demo.STAGE
    video = cv2.VideoCapture(str(Path(demo.__file__).parents[1] / "shotrock" / "demo" / "game.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == len(script.frames)
    for _ in range(200):
        video.grab()
    difference = cv2.absdiff(video.read()[1], render(script.frames[200]))
    assert cv2.blur(difference, (15, 15)).max() < 20
