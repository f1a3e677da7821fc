"""An MJPEG or RTSP stream as a frame source.

Its address may hold a password anywhere, so no part of it goes into a name, a message or a log.
"""

import cv2

from firmware.cameras.capture import TIMEOUT_S, CaptureSource, CaptureThread
from firmware.cameras.mjpeg import Mjpeg
from firmware.cameras.source import CameraAbsent
from scorer.images.video import open_with_ffmpeg

SCHEMES = ("http", "https", "rtsp")
OPEN_TIMEOUT_S = 10.0  # a security camera may send a key frame only every few seconds

NO_STREAM = (
    "The network camera gives no stream: check that it is on, and the address and password in --camera."
)
STALLED = "The network camera stopped sending pictures: check its power and the Wi-Fi."
CORRUPT = "The network camera sends broken pictures: lower its resolution, or move it nearer to the Wi-Fi."


class NetworkCamera(CaptureSource):
    name = "Network camera"
    needs_consent = False

    def __init__(self, address: str) -> None:
        self._address = address

    def open(self) -> None:
        capture = (
            self._rtsp() if self._address.lower().startswith("rtsp") else Mjpeg(self._address, TIMEOUT_S)
        )
        if not capture.grab():
            capture.release()
            raise CameraAbsent(NO_STREAM)
        self._thread = CaptureThread(capture, stalled=STALLED, corrupt=CORRUPT)

    def _rtsp(self) -> cv2.VideoCapture:
        parameters = [
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, round(OPEN_TIMEOUT_S * 1000)),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(TIMEOUT_S * 1000)),
            *(cv2.CAP_PROP_N_THREADS, 1),  # each further decoding thread holds back a frame
        ]
        return open_with_ffmpeg(self._address, parameters)

    def settle(self) -> None:
        """The camera keeps its own exposure."""
