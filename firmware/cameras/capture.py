"""What the sources that read through OpenCV's `VideoCapture` share."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import cv2
import numpy as np

from calibration.arrays import Image
from firmware.cameras.mjpeg import Mjpeg
from firmware.cameras.source import FRAME_WIDTH_PX, CameraStalled, Frame
from scorer.images.picture import Picture

T = TypeVar("T")

TIMEOUT_S = 4.0  # V4L2 would wait ten seconds, and a first frame can take two
MAX_CORRUPT_FRAMES = 5  # one bad JPEG is a hiccup; so many in a row are a fault
RETRY_GRAB_S = 0.05


class CaptureThread(threading.Thread):
    """Owns a capture, and drains it so that no frame is stale. Converts only the frames asked for."""

    def __init__(
        self,
        capture: cv2.VideoCapture | Mjpeg,
        *,
        stalled: str,
        corrupt: str,
        retries_grabs: bool = False,
        before_release: Callable[[Any], None] = lambda _: None,
    ) -> None:
        """`stalled` and `corrupt` are the messages for those faults.

        `retries_grabs` is for a driver whose grab gives up sooner than a camera may take to start.
        """
        super().__init__(name="capture", daemon=True)
        self._capture, self._stalled, self._corrupt = capture, stalled, corrupt
        self._retries_grabs, self._before_release = retries_grabs, before_release
        self._jobs: queue.SimpleQueue[tuple[Callable[[Any], Any], Future[Any]]]
        self._jobs = queue.SimpleQueue()
        self._ended = threading.Event()
        self.start()

    def run(self) -> None:
        try:
            while self._grab():
                if not self._jobs.empty():
                    job, answer = self._jobs.get()
                    try:
                        answer.set_result(job(self._capture))
                    except cv2.error:
                        answer.set_result(None)
        except cv2.error:
            pass  # as a failed grab: whoever asks next is told
        finally:
            self._ended.set()
            while not self._jobs.empty():
                self._jobs.get()[1].set_exception(TimeoutError())
            self._before_release(self._capture)
            self._capture.release()

    def _grab(self) -> bool:
        while not self._ended.is_set():
            if self._capture.grab():
                return True
            if not self._retries_grabs:
                break
            self._ended.wait(RETRY_GRAB_S)
        return False

    def ask(self, job: Callable[[cv2.VideoCapture], T]) -> T | None:
        """Run the job once the next frame has arrived; None if OpenCV failed. Raises `CameraStalled`."""
        if self._ended.is_set():
            raise CameraStalled(self._stalled)
        answer: Future[T | None] = Future()
        self._jobs.put((job, answer))
        try:
            return answer.result(TIMEOUT_S)
        except TimeoutError:
            raise CameraStalled(self._stalled) from None

    def picture(self) -> tuple[Image, float]:
        """The next frame at its full size, and when it came."""
        for _ in range(MAX_CORRUPT_FRAMES):
            answer = self.ask(lambda capture: (time.monotonic(), *capture.retrieve()))
            if answer is not None and answer[1]:
                return np.asarray(answer[2], np.uint8), answer[0]
        raise CameraStalled(self._corrupt)

    def frame(self) -> Frame:
        """The next frame, at the size for following play."""
        bgr, at_s = self.picture()
        height, width = bgr.shape[:2]
        if width > FRAME_WIDTH_PX:
            size = FRAME_WIDTH_PX, round(height * FRAME_WIDTH_PX / width)
            bgr = np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_AREA), np.uint8)
        return Frame(bgr, at_s, decoding_s=time.monotonic() - at_s)

    def close(self) -> None:
        self._ended.set()
        self.join(TIMEOUT_S)


class CaptureSource:
    """The part of a frame source that is the same wherever its capture comes from."""

    _thread: CaptureThread | None = None

    def newest(self, after_s: float = 0.0) -> Frame:
        time.sleep(max(after_s - time.monotonic(), 0))
        return self._reading().frame()

    def still(self) -> Picture:
        return Picture(self._reading().picture()[0])

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is not None:
            thread.close()

    def _reading(self) -> CaptureThread:
        if self._thread is None:
            raise CameraStalled("The camera is not open.")
        return self._thread
