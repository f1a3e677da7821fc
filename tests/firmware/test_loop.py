"""The camera loop, with a camera that can be unplugged."""

import time

import cv2
import numpy as np
import pytest

from firmware.frames import CameraAbsent, CameraStalled, Frame
from firmware.loop import CameraLoop
from scorer.pictures.picture import Picture
from scorer.rules.events import EndScored
from tests.scorer.live.tabletop import Piece, Tabletop

PATIENCE_S = 30


class Camera:
    """Films a tabletop, a tenth of a second to the frame."""

    name = "Test camera"

    def __init__(self, play, needs_consent=False):
        self.play, self.needs_consent = play, needs_consent
        self.plugged, self.is_open, self.opened, self.settled = True, False, 0, 0

    def open(self):
        self.play.frames += 20
        if not self.plugged:
            raise CameraAbsent("No camera was found.")
        self.is_open, self.opened = True, self.opened + 1

    def newest(self):
        time.sleep(0.01)
        if not self.plugged:
            raise CameraStalled("The camera stopped.")
        self.play.frames += 1
        return Frame(self.play.picture(), self.play.frames / 10)

    def still(self):
        return Picture(cv2.resize(self.play.picture(), None, fx=2, fy=2))

    def settle(self):
        self.settled += 1

    def close(self):
        self.is_open = False


@pytest.fixture
def play():
    play = Tabletop("coin", lying=[("red", (20, 0)), ("blue", (-50, 60))])
    yield play
    play.table.close()


def until(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def loop_on(camera):
    return CameraLoop(lambda: camera, camera.play.table, retry_s=(0.02,))


def test_a_camera_that_vanishes_is_reported_and_reopened_and_the_game_goes_on_by_hand(play):
    camera = Camera(play)
    with loop_on(camera) as loop:
        until(lambda: play.live["sign"] == "ready")
        camera.plugged = False
        until(lambda: play.live["message"].startswith("No camera was found."))
        assert (play.live["sign"], len(play.live["pieces"])) == ("no_camera", 2)
        assert (loop.preview(), loop.still(), play.ends) == (None, None, [])
        play.table.apply(play.game.id, EndScored(1, "red", 1))
        play.pieces = [*play.pieces, Piece("blue", (0, -50))]
        camera.plugged = True
        until(lambda: play.shots == ["blue"])
        assert (play.ends, play.live["message"], camera.opened) == ([("red", 1, "final")], "", 2)
    assert not camera.is_open


def test_a_webcam_is_not_opened_until_somebody_agrees_and_is_closed_when_they_take_it_back(play):
    camera = Camera(play, needs_consent=True)
    with loop_on(camera) as loop:
        until(lambda: play.live["sign"] == "asking")
        loop.consent(False)
        until(lambda: play.live["sign"] == "off")
        assert (camera.opened, loop.preview()) == (0, None)
        loop.consent(True)
        until(lambda: play.live["sign"] == "ready")
        loop.consent(False)
        until(lambda: play.live["sign"] == "off" and not camera.is_open)


def test_the_page_gets_a_preview_and_a_full_still(play):
    with loop_on(Camera(play)) as loop:
        until(lambda: play.live["sign"] == "ready")
        assert cv2.imdecode(np.frombuffer(loop.preview(), np.uint8), 1).shape == (420, 600, 3)
        assert loop.still().bgr.shape == (840, 1200, 3)
        assert loop.measure().result(PATIENCE_S)


@pytest.mark.parametrize("light", [0.5, 0.02])
def test_the_camera_settles_again_when_the_light_changes(play, light):
    camera = Camera(play)
    with loop_on(camera):
        until(lambda: play.live["sign"] == "ready")
        assert camera.settled == 0
        play.light = (light,) * 3
        until(lambda: camera.settled)


def test_a_fault_in_following_does_not_stop_the_loop(play, caplog):
    camera = Camera(play)
    frames = iter([Frame(np.zeros((4, 4), np.float64), 0.0)])
    sound = camera.newest
    camera.newest = lambda: next(frames, None) or sound()
    with loop_on(camera):
        until(lambda: play.live["sign"] == "ready" and camera.opened == 2)
    assert "starts afresh" in caplog.text
