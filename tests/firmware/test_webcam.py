"""Webcams and `--camera`, on a made-up /sys and a made-up capture."""

import itertools
import sys
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from firmware.cameras import capture, webcam
from firmware.cameras import discovery as cameras
from firmware.cameras.discovery import find_camera
from firmware.cameras.source import CameraAbsent, CameraBusy, CameraStalled
from tests.fakes.picamera2 import Rig

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="V4L2 is Linux's")


class Computer:
    """Also stands for `cv2.VideoCapture`, of the one webcam that is open."""

    def __init__(self, folder):
        self.folder = folder
        self.busy = self.unplugged = self.frozen = self.stale_exposure = self.released = False
        self.corrupt = self.grabbed = 0
        self.controls = {}
        self.size = (480, 640)

    def plug(self, number, port, name="HD Webcam: HD Webcam", index=0):
        node, device = self.folder / f"class/video{number}", self.folder / "devices" / port
        for path in (node, device):
            path.mkdir(parents=True, exist_ok=True)
        (node / "device").symlink_to(device)
        (node / "name").write_text(name + "\n")
        (node / "index").write_text(f"{index}\n")
        (self.folder / node.name).touch()

    def be_a_pi(self):
        cameras.BOARD_MODEL.write_text("Raspberry Pi 4 Model B Rev 1.4\0")

    def __call__(self, path, backend=None):
        self.path, self.released = path, False
        return self

    def isOpened(self):
        return not self.busy

    def set(self, control, value):
        self.controls[control] = value
        return control != cv2.CAP_PROP_AUTOFOCUS

    def grab(self):
        time.sleep(0.5 if self.frozen else 0.001)
        self.grabbed += 1
        return not self.unplugged

    def retrieve(self):
        if self.corrupt:
            self.corrupt -= 1
            raise cv2.error("bad JPEG")
        dark = self.stale_exposure and self.controls[cv2.CAP_PROP_AUTO_EXPOSURE] == 1
        return True, np.full((*self.size, 3), 20 if dark else 120, np.uint8)

    def release(self):
        self.released = True


@pytest.fixture
def computer(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("computer")
    computer = Computer(folder)
    monkeypatch.setattr(webcam, "V4L2_DEVICES", folder / "class")
    monkeypatch.setattr(webcam, "DEVICE_FOLDER", folder)
    monkeypatch.setattr(cameras, "BOARD_MODEL", folder / "model")
    monkeypatch.setattr(cv2, "VideoCapture", computer)
    monkeypatch.setitem(sys.modules, "picamera2", None)
    return computer


@pytest.fixture
def camera(computer):
    computer.plug(0, "usb1/1-2")
    camera = find_camera("usb:0")
    yield camera
    camera.close()


def test_usb_numbers_count_webcams_and_skip_the_pi_s_own_nodes_and_metadata_nodes(computer):
    computer.plug(0, "platform/csi", "unicam-image")
    computer.plug(8, "usb1/1-2", "Left: Left")
    computer.plug(9, "usb1/1-2", "Left: Left", index=1)
    computer.plug(2, "usb1/1-3", "Right")
    assert [find_camera(spec).name for spec in ("usb:0", " USB: 1", "usb")] == ["Left", "Right", "Left"]
    with pytest.raises(CameraAbsent, match=r"choose from usb:0 \(Left\), usb:1 \(Right\)"):
        find_camera("usb:2")


def test_auto_asks_before_a_laptop_s_webcam_and_does_not_touch_it(computer):
    computer.plug(0, "usb1/1-2")
    assert find_camera("auto").needs_consent
    assert not find_camera("usb:0").needs_consent
    assert not hasattr(computer, "path")


def test_auto_on_a_pi_prefers_its_own_camera_and_asks_nobody(computer, monkeypatch):
    computer.be_a_pi()
    computer.plug(0, "usb1/1-2")
    assert (find_camera("auto").name, find_camera("auto").needs_consent) == ("HD Webcam", False)
    monkeypatch.setitem(sys.modules, "picamera2", Rig().modules()["picamera2"])
    assert find_camera("auto").name == find_camera("PI").name == "Camera Module 3"


def test_no_camera_is_explained_in_the_terms_of_the_computer(computer, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", Rig(sensor=None).modules()["picamera2"])
    with pytest.raises(CameraAbsent, match="No webcam"):
        find_camera("auto")
    computer.be_a_pi()
    with pytest.raises(CameraAbsent, match="ribbon"):
        find_camera("auto")


def test_none_is_no_camera():
    assert find_camera("None") is None


@pytest.mark.parametrize("spec", ["", "usb:-1", "usb:one", "0", "missing.mp4", "x" * 5000])
def test_a_spec_that_can_never_work_lists_those_that_can(spec):
    with pytest.raises(ValueError, match="auto, pi, usb:N, none, a stream's address or a video"):
        find_camera(spec)


def test_the_format_is_set_before_the_size_and_frames_are_smaller_than_stills(computer, camera):
    computer.size = (1080, 1920)
    camera.open()
    assert list(computer.controls)[:2] == [cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_FRAME_WIDTH]
    assert (camera.newest().bgr.shape, camera.still().bgr.shape) == ((864, 1536, 3), (1080, 1920, 3))


def test_the_queue_is_drained_while_nobody_reads(computer, camera):
    camera.open()
    grabbed, deadline_s = computer.grabbed, time.monotonic() + 5
    while computer.grabbed < grabbed + 5 and time.monotonic() < deadline_s:
        time.sleep(0.01)
    assert computer.grabbed >= grabbed + 5


def test_automatic_controls_are_locked_while_open_and_handed_back_on_closing(computer, camera):
    camera.open()
    assert (computer.controls[cv2.CAP_PROP_AUTO_EXPOSURE], computer.controls[cv2.CAP_PROP_AUTO_WB]) == (1, 0)
    camera.close()
    assert (computer.controls[cv2.CAP_PROP_AUTO_EXPOSURE], computer.controls[cv2.CAP_PROP_AUTO_WB]) == (3, 1)
    assert computer.released


def test_a_lock_that_spoils_the_picture_is_undone(computer, camera):
    computer.stale_exposure = True
    camera.open()
    assert camera.newest().bgr.mean() == 120


def test_one_corrupt_frame_is_skipped_and_many_are_a_fault(computer, camera):
    camera.open()
    computer.corrupt = 2
    assert camera.newest().bgr.mean() == 120
    computer.corrupt = 50
    with pytest.raises(CameraStalled, match="broken pictures"):
        camera.newest()


@pytest.mark.parametrize("fault", ["unplugged", "frozen"])
def test_a_webcam_that_stops_is_reported_and_reopened_under_its_new_number(
    computer, camera, monkeypatch, fault
):
    camera.open()
    with monkeypatch.context() as patched:
        patched.setattr(capture, "TIMEOUT_S", 0.1)
        setattr(computer, fault, True)
        with pytest.raises(CameraStalled, match="check its cable"):
            camera.newest(), camera.newest()
    camera.close()
    setattr(computer, fault, False)
    for folder in (computer.folder, computer.folder / "class"):
        (folder / "video0").rename(folder / "video4")
    camera.open()
    assert computer.path.endswith("video4")
    assert camera.newest().bgr.mean() == 120


def test_a_webcam_in_a_video_call_is_busy(computer, camera):
    computer.busy = True
    with pytest.raises(CameraBusy, match="Another program"):
        camera.open()


def test_a_mac_s_webcam_may_miss_its_first_frames(computer, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    grabs = itertools.chain([False, False], iter(computer.grab, None))
    monkeypatch.setattr(computer, "grab", lambda: next(grabs))
    with closing(find_camera("usb:0")) as camera:
        camera.open()
        assert camera.newest().bgr.mean() == 120
