"""The fake has the real library's traps; otherwise the camera's tests would prove nothing."""

import sys

import numpy as np
import pytest

from firmware.pi.fake import AfModeEnum, WouldHang


def opened():
    return sys.modules["picamera2"].Picamera2()


def started(**streams):
    camera = opened()
    camera.configure(camera.create_video_configuration(**streams))
    camera.start()
    return camera


def after_a_while(camera):
    for _ in range(30):
        with camera.captured_request(wait=1) as request:
            metadata = request.get_metadata()
    return metadata


def array(camera, stream="main"):
    with camera.captured_request(wait=1) as request:
        return request.make_array(stream)


@pytest.mark.parametrize(("asked", "brightest_byte"), [({"format": "RGB888"}, 2), ({}, 0)])
def test_rgb888_is_blue_first_and_the_default_is_red_first(rig, asked, brightest_byte):
    rig.scene[:] = (0, 0, 200)
    assert array(started(main=asked))[0, 0, :3].argmax() == brightest_byte


def test_the_small_stream_cannot_be_the_larger(rig):
    with pytest.raises(RuntimeError, match="may not exceed"):
        started(lores={"size": (1920, 1080)})


@pytest.mark.parametrize("pi5", [False, True])
def test_the_small_stream_must_be_yuv_before_the_pi_5(rig, pi5):
    rig.pi5 = pi5
    if pi5:
        assert array(started(lores={"size": (640, 360), "format": "RGB888"}), "lores").shape == (360, 640, 3)
    else:
        with pytest.raises(RuntimeError, match="must be YUV"):
            started(lores={"size": (640, 360), "format": "RGB888"})


def test_yuv_rows_come_with_their_padding(rig):
    assert array(started(lores={"size": (600, 400)}), "lores").shape == (600, 640)


@pytest.mark.parametrize("sensor", ["imx219", "imx708"])
def test_asking_for_720p_crops_the_field(rig, sensor):
    rig.sensor = sensor
    rig.scene[:, :4] = 255
    assert array(started(main={"size": (1280, 720)}))[..., :3].max() < 150


def test_the_modes_cannot_be_read_once_started(rig):
    with pytest.raises(RuntimeError, match="must be stopped"):
        _ = started().sensor_modes


def test_configuring_discards_earlier_controls(rig):
    camera = opened()
    camera.set_controls({"ExposureTime": 1234})
    camera.configure(camera.create_video_configuration())
    camera.start()
    assert after_a_while(camera)["ExposureTime"] != 1234


def test_a_control_that_the_camera_lacks_is_an_error(rig):
    rig.sensor = "imx219"
    with pytest.raises(RuntimeError, match="Control AfMode is not advertised by libcamera"):
        started().set_controls({"AfMode": AfModeEnum.Manual})


def test_an_exposure_must_be_a_whole_number(rig):
    with pytest.raises(RuntimeError, match="integer"):
        started().set_controls({"ExposureTime": 8333.3})


def test_the_lens_obeys_only_in_manual_mode(rig):
    camera = started()
    camera.set_controls({"AfMode": AfModeEnum.Auto, "LensPosition": 5.0})
    assert after_a_while(camera)["LensPosition"] != 5.0
    camera.set_controls({"AfMode": AfModeEnum.Manual, "LensPosition": 5.0})
    assert after_a_while(camera)["LensPosition"] == 5.0


def test_flicker_avoidance_ends_once_the_gain_is_fixed(rig):
    camera = started()
    camera.set_controls({"AeFlickerMode": 1, "AeFlickerPeriod": 10_000})
    assert after_a_while(camera)["ExposureTime"] == 20_000
    camera.set_controls({"AnalogueGain": 2.0})
    assert after_a_while(camera)["ExposureTime"] % 10_000


def test_a_free_exposure_shows_a_lamp_s_flicker_as_bands(rig):
    rig.mains_hz = 50
    camera = started()
    camera.set_controls({"ExposureTime": 25_000})
    after_a_while(camera)
    assert np.ptp(array(camera)[:, 0, 0]) >= 4


def test_unreleased_requests_starve_the_camera_and_then_stop_hangs_until_flushed(rig):
    camera = started(buffer_count=2)
    camera.capture_request()
    camera.capture_request()
    with pytest.raises(WouldHang):
        camera.capture_request()
    with pytest.raises(TimeoutError):
        camera.capture_request(wait=1)
    with pytest.raises(WouldHang):
        camera.close()
    camera.cancel_all_and_flush()
    camera.close()


@pytest.mark.parametrize(("release", "error"), [((0, 3, 31), IndexError), ((0, 3, 38), RuntimeError)])
def test_an_absent_camera_raises_what_its_release_raises(rig, release, error):
    rig.sensor, rig.release = None, release
    with pytest.raises(error):
        opened()


def test_a_busy_camera_names_the_cause_only_in_the_chain(rig):
    started()
    with pytest.raises(RuntimeError, match="sequence did not complete") as raised:
        opened()
    assert "Device or resource busy" in str(raised.value.__cause__)
