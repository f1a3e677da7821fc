import builtins
import sys
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.cameras.discovery import find_camera
from firmware.cameras.pi import camera as camera_module
from firmware.cameras.pi import flicker
from firmware.cameras.pi.camera import PiCamera
from firmware.cameras.source import CameraAbsent, CameraBusy, CameraError, CameraStalled
from firmware.loop import CameraLoop
from scorer.session import Session


def opened():
    camera = PiCamera()
    camera.open()
    return camera


def level(camera):
    return float(camera.newest().bgr[..., 1].mean())


@pytest.mark.parametrize(
    ("sensor", "pi5", "name", "frame_px", "still_px"),
    [
        ("imx219", False, "Camera Module 2", (1536, 1154), (3280, 2464)),
        ("imx708", True, "Camera Module 3", (1536, 864), (4608, 2592)),
        ("imx708_wide", False, "Camera Module 3 Wide", (1536, 864), (4608, 2592)),
        ("imx477", True, "High Quality Camera", (1536, 1152), (2028, 1520)),
        ("imx296", False, "Global Shutter Camera", (1408, 1052), (1456, 1088)),
    ],
)
def test_every_camera_shows_its_whole_field_in_true_colours(rig, sensor, pi5, name, frame_px, still_px):
    rig.sensor, rig.pi5, rig.max_lores_px = sensor, pi5, 1920
    rig.scene[:3, :3], rig.scene[-3:, -3:] = (30, 40, 200), (40, 180, 50)
    camera = opened()
    assert camera.name == name
    for bgr, size_px in ((camera.newest().bgr, frame_px), (camera.still().bgr, still_px)):
        assert bgr.shape == (*size_px[::-1], 3)
        assert bgr[0, 0].tolist() == pytest.approx((30, 40, 200), abs=6)
        assert bgr[-1, -1].tolist() == pytest.approx((40, 180, 50), abs=6)


def test_the_focal_length_follows_the_stream_and_is_absent_for_an_unknown_lens(rig):
    camera = opened()
    assert camera.newest().focal_px == pytest.approx(1183 / 12, abs=0.1)
    assert camera.still().focal_px == pytest.approx(3 * 1183, abs=3)
    camera.close()
    rig.sensor = "imx296"
    assert opened().newest().focal_px is None


def test_a_size_that_the_driver_adjusts_is_read_back(rig):
    rig.max_lores_px = 1000
    assert opened().newest().bgr.shape == (562, 1000, 3)


@pytest.mark.parametrize("buffers", ["max_pixels", "max_raw_pixels"])
def test_too_little_memory_falls_back_to_a_smaller_mode_with_the_same_field(rig, buffers):
    setattr(rig, buffers, 4e6)
    assert opened().still().bgr.shape == (1296, 2304, 3)


def test_no_memory_at_all_is_a_plain_error(rig):
    rig.max_pixels = 0
    with pytest.raises(CameraError, match="Cannot allocate memory"):
        opened()


def test_exposure_colour_and_focus_stay_locked_until_asked_to_settle(rig):
    camera = opened()
    controls = rig.cameras[-1].applied
    assert level(camera) == pytest.approx(128, abs=4)
    rig.needed_us, rig.colour_gains, rig.dioptres = 4 * rig.needed_us, (1.2, 2.6), 1.25
    assert max(level(camera) for _ in range(10)) < 80
    assert controls["ColourGains"] == pytest.approx((1.8, 1.6), rel=0.015)
    assert (controls["AwbEnable"], controls["LensPosition"]) == (False, 2)
    camera.settle()
    assert level(camera) == pytest.approx(128, abs=4)
    assert controls["ColourGains"] == pytest.approx((1.2, 2.6), rel=0.015)
    assert (controls["LensPosition"], controls["AfMode"]) == (1.25, 0)


def test_a_box_switched_on_before_the_lamp_focuses_at_table_height_and_keeps_a_focus_that_was_good(rig):
    rig.dioptres = None
    camera, positions = opened(), []
    for rig.dioptres in (None, 1.25, None):
        camera.settle()
        positions.append(rig.cameras[-1].applied["LensPosition"])
    assert positions == [2.0, 1.25, 1.25]


def test_a_very_dim_room_is_as_bright_locked_as_it_was_on_automatic(rig):
    rig.sensor, rig.needed_us = "imx296", 1_000_000
    assert level(opened()) == pytest.approx(128, abs=4)


def test_the_tone_curve_is_fixed_and_no_frame_is_blended_with_earlier_ones(rig):
    opened()
    camera = rig.cameras[-1]
    assert camera.find_tuning_algo(rig.tuning, "rpi.contrast") == {"ce_enable": 0}
    assert camera.applied["NoiseReductionMode"].name == "Off"


def test_a_sensor_with_no_tuning_file_still_works(rig):
    rig.has_tuning_file = False
    assert level(opened()) == pytest.approx(128, abs=4)


@pytest.mark.parametrize(("mains_hz", "exposure_us"), [(50, 10_000), (60, 16_667)])
def test_the_exposure_is_a_whole_number_of_the_lamp_s_pulses_in_any_country(rig, mains_hz, exposure_us):
    rig.mains_hz, rig.needed_us = mains_hz, 19_000
    camera = opened()
    assert rig.cameras[-1].applied["ExposureTime"] == exposure_us
    assert np.ptp(camera.newest().bgr[:, 0, 1]) <= 1


def test_a_camera_without_focus_or_colour_gets_no_such_controls(rig):
    rig.sensor, rig.mono = "imx296", True
    opened()
    assert set(rig.cameras[-1].applied) == {
        "ExposureTime",
        "AnalogueGain",
        "FrameDurationLimits",
        "NoiseReductionMode",
        "Sharpness",
    }


def test_a_dropped_cable_is_reported_and_the_camera_reopens_once_it_is_back(rig):
    camera = opened()
    before_s = camera.newest().at_s
    rig.cable_dropped = True
    with pytest.raises(CameraStalled, match="ribbon"):
        camera.newest()
    camera.close()
    with pytest.raises(CameraStalled):
        camera.open()
    camera.close()
    rig.cable_dropped = False
    camera.open()
    assert camera.newest().at_s > before_s


def test_closing_returns_even_if_the_driver_never_does(rig, monkeypatch):
    camera, released = opened(), threading.Event()
    monkeypatch.setattr(camera_module, "CLOSE_TIMEOUT_S", 0.05)
    monkeypatch.setattr(rig.cameras[-1], "close", released.wait)
    camera.close()
    released.set()
    with pytest.raises(CameraStalled):
        camera.newest()


def test_a_busy_camera_is_told_from_an_absent_one(rig):
    rig.busy = True
    with pytest.raises(CameraBusy, match="Another program"):
        opened()


def test_a_usb_camera_in_libcamera_s_list_is_not_a_pi_camera(rig):
    rig.usb_camera, rig.sensor = True, "imx296"
    assert opened().name == "Global Shutter Camera"
    rig.sensor = None
    with pytest.raises(CameraAbsent, match="ribbon"):
        opened()


@pytest.mark.parametrize("release", [(0, 3, 31), (0, 3, 38)])
def test_a_camera_that_goes_between_listing_and_opening_is_absent(rig, monkeypatch, release):
    rig.sensor, rig.release = None, release
    monkeypatch.setattr(camera_module, "attached", lambda: (0, "imx708"))
    with pytest.raises(CameraAbsent):
        opened()


def test_a_picamera2_broken_by_the_wrong_numpy_is_named(monkeypatch):
    real_import = builtins.__import__

    def broken(name, *args, **kwargs):
        if name == "picamera2":
            raise ValueError("numpy.dtype size changed")
        return real_import(name, *args, **kwargs)

    monkeypatch.setattr(builtins, "__import__", broken)
    with pytest.raises(CameraAbsent, match=r"does not load \(numpy.dtype size changed\)"):
        opened()


def test_a_missing_picamera2_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraAbsent, match="not installed"):
        opened()


@given(st.floats(100, 1_050_000), st.sampled_from(flicker.PULSES_US))
def test_whole_pulses_keep_the_picture_s_brightness(light_us, pulse_us):
    exposure_us, gain = flicker.whole_pulses(light_us, pulse_us, (1.0, 16.0))
    assert 0.99 <= exposure_us * gain / light_us <= 1.16
    pulses = exposure_us / pulse_us
    assert pulses < 0.87 or pulses == pytest.approx(round(pulses), abs=1e-3)


@given(st.integers(4_000, 100_000))
def test_frames_are_never_in_step_with_either_mains(shortest_us):
    duration_us = flicker.frame_duration_us(shortest_us)
    assert duration_us >= shortest_us
    assert all(0.2 <= duration_us / pulse % 1 <= 0.8 for pulse in flicker.PULSES_US)


def test_the_live_loop_reports_a_dropped_cable_and_takes_the_camera_up_again(rig):
    def until(sign):
        snapshot, deadline_s = session.snapshot, time.monotonic() + 30
        while snapshot.slots["live"].sign != sign and time.monotonic() < deadline_s:
            snapshot = session.wait(snapshot.serial, 1)
        assert snapshot.slots["live"].sign == sign
        return snapshot.slots["live"]

    rig.sensor = "imx296"
    with Session() as session, CameraLoop(lambda: find_camera("pi"), session, retry_s=(0.05,)):
        until("searching")
        rig.cable_dropped = True
        assert "ribbon" in until("no_camera").message
        rig.cable_dropped = False
        assert until("searching").camera == "Global Shutter Camera"
    assert not any(camera.is_open for camera in rig.cameras)
