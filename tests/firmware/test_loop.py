"""The camera loop, with a camera that can be unplugged."""

import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

from firmware.cameras.discovery import find_camera
from firmware.cameras.source import CameraAbsent, CameraStalled, Frame
from firmware.loop import CameraLoop
from scorer.images.picture import Picture
from scorer.session import Session
from tests.scorer.live.videos import CONFIG, TERMS, at_rest, stone

PATIENCE_S = 90


LYING = stone("yellow", 20, -50), stone("red", -40, 40)


class Camera:
    """Shows pieces at rest, a tenth of a second to the frame."""

    name = "Test camera"

    def __init__(self, needs_consent=False):
        self.needs_consent, self.pieces, self.light, self.frames = needs_consent, LYING, 1.0, 0
        self.plugged, self.is_open, self.opened, self.settled = True, False, 0, 0

    def open(self):
        self.frames += 20
        if not self.plugged:
            raise CameraAbsent("No camera was found.")
        self.is_open, self.opened = True, self.opened + 1

    def newest(self, after_s=0):
        time.sleep(0.02)
        if not self.plugged:
            raise CameraStalled("The camera stopped.")
        self.frames += 1
        return Frame(cv2.convertScaleAbs(at_rest(*self.pieces)[0], alpha=self.light), self.frames / 10)

    def still(self):
        return Picture(cv2.resize(at_rest(*self.pieces)[1], None, fx=2, fy=2))

    def settle(self):
        self.settled += 1

    def close(self):
        self.is_open = False


@pytest.fixture
def session():
    with Session(None, CONFIG) as session:
        session.start(replace(TERMS, pieces=2))
        yield session


def live(session):
    return session.snapshot.slots["live"].to_json()


def until(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def loop_on(camera, session):
    return CameraLoop(lambda: camera, session, retry_s=(0.02,))


def test_a_camera_that_vanishes_is_reported_and_reopened_and_the_end_goes_on(session):
    camera = Camera()
    with loop_on(camera, session) as loop:
        until(lambda: live(session)["sign"] == "ready")
        camera.plugged = False
        until(lambda: live(session)["message"].startswith("No camera was found."))
        assert (live(session)["sign"], len(live(session)["pieces"])) == ("no_camera", 2)
        assert (loop.preview(), loop.still(), session.snapshot.game.ends) == (None, None, ())
        camera.pieces, camera.plugged = (*LYING, stone("red", 0, 0)), True
        until(lambda: len(session.snapshot.game.play.shots) == 3)
        until(lambda: (live(session)["message"], camera.opened) == ("", 2))
    assert not camera.is_open


def test_a_video_that_vanishes_is_no_camera(session, tmp_path, caplog):
    with CameraLoop(lambda: find_camera(str(tmp_path / "gone.mp4")), session):
        until(lambda: live(session)["sign"] == "no_camera")
    assert (live(session)["sign_words"], caplog.text) == ("No camera", "")


def test_a_webcam_is_not_opened_until_somebody_agrees_and_is_closed_when_they_take_it_back(session):
    camera = Camera(needs_consent=True)
    with loop_on(camera, session) as loop:
        until(lambda: live(session)["sign"] == "asking")
        loop.consent(False)
        until(lambda: live(session)["sign"] == "off")
        assert (camera.opened, loop.preview()) == (0, None)
        loop.consent(True)
        until(lambda: live(session)["sign"] == "ready")
        loop.consent(False)
        until(lambda: live(session)["sign"] == "off" and not camera.is_open)


def test_the_page_gets_a_preview_and_a_full_still(session):
    with loop_on(Camera(), session) as loop:
        until(lambda: live(session)["sign"] == "ready")
        assert cv2.imdecode(np.frombuffer(loop.preview(), np.uint8), 1).shape == (400, 640, 3)
        assert loop.still().bgr.shape == (800, 1280, 3)
        assert loop.measure().result(PATIENCE_S)


@pytest.mark.parametrize("light", [0.5, 0.02])
def test_the_camera_settles_again_when_the_light_changes(session, light):
    camera = Camera()
    with loop_on(camera, session):
        until(lambda: live(session)["sign"] == "ready")
        assert camera.settled == 0
        camera.light = light
        until(lambda: camera.settled)


def test_a_computer_that_is_too_slow_takes_fewer_frames_and_says_so_until_it_recovers(session):
    camera, asked_s = Camera(), []
    sound = camera.newest

    def newest(after_s):
        frame = sound()
        asked_s.append(after_s - frame.at_s)
        return replace(frame, decoding_s=decoding_s)

    camera.newest, decoding_s = newest, 0.7
    with loop_on(camera, session):
        until(lambda: "watches only 1 picture" in (live(session)["pace"] or "") and asked_s[-1] > 0.8)
        decoding_s = 0
        until(lambda: live(session)["pace"] is None)


def test_a_fault_in_following_does_not_stop_the_loop(session, caplog):
    camera = Camera()
    frames = iter([Frame(None, 0.0)])
    sound = camera.newest
    camera.newest = lambda _: next(frames, None) or sound()
    with loop_on(camera, session):
        until(lambda: live(session)["sign"] == "ready" and camera.opened == 2)
    assert "starts afresh" in caplog.text
