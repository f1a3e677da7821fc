"""`--camera URL`, against an MJPEG stream that the test serves."""

import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from benchmarks.network import MjpegServer
from calibration.imaging import encode_jpeg
from firmware.cameras.discovery import find_camera
from firmware.cameras.source import CameraAbsent, CameraStalled

LOGIN = "admin:p@ss-hunter2"


def grey_stream(level, size=(48, 64)):
    def frames():
        jpeg = encode_jpeg(np.full((*size, 3), level, np.uint8))
        while True:
            yield jpeg
            time.sleep(0.02)

    return frames


def test_frames_are_smaller_than_stills():
    with MjpegServer(grey_stream(100, (200, 2048)), LOGIN) as stream:
        camera = find_camera(f" HTTP://{LOGIN}@127.0.0.1:{stream.port}/Video ")
        with closing(camera):
            camera.open()
            assert (camera.newest().bgr.shape, camera.still().bgr.shape) == ((150, 1536, 3), (200, 2048, 3))


def test_a_stream_that_ends_is_reported_and_taken_up_again_and_no_password_is_shown(capfd):
    with MjpegServer(grey_stream(100), LOGIN) as stream:
        camera = find_camera(f"http://{LOGIN}@127.0.0.1:{stream.port}/video?pwd=hunter2")
        camera.open()
        before = camera.newest()
    with pytest.raises(CameraStalled) as stalled:
        for _ in range(1000):
            camera.newest()
    camera.close()
    with MjpegServer(grey_stream(0), "admin:changed", stream.port), pytest.raises(CameraAbsent) as refused:
        camera.open()
    with MjpegServer(grey_stream(200), LOGIN, stream.port), closing(camera):
        camera.open()
        after = camera.newest()
    assert (before.bgr.mean(), after.bgr.mean()) == pytest.approx((100, 200), abs=3)
    assert after.at_s > before.at_s
    assert "password" in str(refused.value)
    assert "hunter2" not in f"{camera.name} {stalled.value} {refused.value} {capfd.readouterr()}"


@pytest.mark.parametrize("spec", ["rtps://me:hunter2@cam/1", "me:hunter2@cam/1", "cam/video?pwd=hunter2"])
def test_a_mistyped_address_is_not_repeated(spec):
    with pytest.raises(ValueError, match="must begin http") as mistyped:
        find_camera(spec)
    assert "hunter2" not in str(mistyped.value)


JPEG = encode_jpeg(np.full((48, 64, 3), 100, np.uint8))
THUMBNAIL = encode_jpeg(np.zeros((8, 8, 3), np.uint8))
WITH_THUMBNAIL = JPEG[:2] + b"\xff\xe1" + (len(THUMBNAIL) + 2).to_bytes(2) + THUMBNAIL + JPEG[2:]
BENT = {
    "boundary after": (b"Content-Type: image/jpeg\r\n\r\n" + JPEG + b"\r\n--frame\r\n") * 50,
    "wrong length": (b"--other\nContent-Length: 7\n\n" + JPEG) * 50,
    "no parts": JPEG * 50,
    "one to a request": JPEG,
    "a thumbnail": WITH_THUMBNAIL * 50,
    "frames cut short": (JPEG[:-9] + JPEG) * 50,
}


@pytest.mark.parametrize("way", BENT)
def test_a_camera_that_bends_the_format_still_gives_pictures(way):
    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n"
            )
            self.wfile.write(BENT[way])

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        with closing(find_camera(f"http://127.0.0.1:{server.server_port}/")) as camera:
            camera.open()
            assert [round(camera.newest().bgr.mean()) for _ in range(4)] == [100] * 4
        server.shutdown()
