"""The camera loop: one thread owns the camera and watches its newest frame, and another reads the rests."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import cv2
import numpy as np

from calibration.imaging import encode_jpeg
from firmware.cameras.source import CameraAbsent, CameraError, EndOfVideo, Frame, FrameSource
from firmware.pace import Pace
from scorer.images.picture import Picture
from scorer.live.controller import Follower
from scorer.pieces.locate import Locate, locate_board
from scorer.position import Position
from scorer.session import Session

RETRY_S = (0.5, 1.0, 2.0, 4.0)  # between attempts to open the camera; the last repeats
STILL_S = 15.0  # a Pi camera changes its mode for a still, and back
SETTLE_EVERY_S = 10.0  # at most; each settling blinds the camera for a second or two
SETTLING_S = 4.0  # a change of light so soon after is the new exposure itself
WELL_EXPOSED = (60, 250)  # for the brightest tenth of a picture in which no board can be found
PREVIEW_PX, PREVIEW_QUALITY = 960, 75
BY_HAND = "The game goes on by hand meanwhile."

log = logging.getLogger(__name__)


class CameraLoop:
    """Any thread may call its methods. It is also the web app's `CameraView`."""

    def __init__(
        self,
        find: Callable[[], FrameSource | None],
        session: Session,
        *,
        locate: Locate = locate_board,
        retry_s: tuple[float, ...] = RETRY_S,
    ) -> None:
        """`find` is asked again after every fault, so a camera that is plugged in later is found."""
        self._find, self._session, self._retry_s = find, session, retry_s
        self._reader = ThreadPoolExecutor(1, thread_name_prefix="reader")
        self.follower = Follower(session, locate, reader=self._reader)
        self.heartbeat_s = time.monotonic()  # of its last pass
        self.frame_s: float | None = None  # and of its last frame
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._stopping, self._woken = threading.Event(), threading.Event()
        self._relocate, self._resettle = threading.Event(), threading.Event()
        self._stills: queue.SimpleQueue[Future[Picture | None]] = queue.SimpleQueue()
        self._latest: Frame | None = None
        # The allocator keeps a picture's worth of memory for each thread that has ever shrunk one.
        self._previews = ThreadPoolExecutor(1, thread_name_prefix="preview")
        self._allowed: bool | None = None
        self._name = ""
        self._settled_s = -math.inf

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self.follower.no_frames("starting", "")
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(STILL_S)
        self._reader.shutdown()

    def latest(self) -> Frame | None:
        return self._latest

    def preview(self) -> bytes | None:
        frame = self._latest
        if frame is None:
            return None
        return self._previews.submit(_preview, frame).result()

    def still(self) -> Picture | None:
        if self._latest is None:
            return None
        answer: Future[Picture | None] = Future()
        self._stills.put(answer)
        try:
            return answer.result(STILL_S)
        except TimeoutError:
            return None

    def read_still(self, still: Picture) -> Position | None:
        """The position in a still as live play knows it; None if it does not know this board."""
        return self.follower.read_still(still)

    def consent(self, allowed: bool) -> None:
        """It holds until shotrock stops, and may be taken back."""
        self._allowed = allowed
        self._woken.set()

    def wake(self) -> None:
        """Look for the camera now, and not after the wait between attempts."""
        self._woken.set()

    def relocate(self) -> None:
        """Forget the board, and find it again."""
        self._relocate.set()

    def resettle(self) -> None:
        """Have the camera find its exposure and focus again."""
        self._resettle.set()

    def measure(self) -> "Future[bool]":
        """Settle a close call on the live panel from a still. Raises `Busy`."""
        return self._session.worker.submit(lambda: self.follower.measure(self.still))

    def _run(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            self.heartbeat_s, frame_s, source = time.monotonic(), self.frame_s, None
            self._woken.clear()
            try:
                source = self._found()
                if source is None:
                    self.follower.no_frames("no_camera", "")
                elif source.needs_consent and not self._allowed:
                    self.follower.no_frames("asking" if self._allowed is None else "off", source.name)
                else:
                    try:
                        self._follow(source)
                    finally:
                        self.follower.wait()
            except EndOfVideo as ended:
                self.follower.finish()
                self._idle(str(ended))
            except CameraError as fault:
                self.follower.no_frames("no_camera", self._name, f"{fault} {BY_HAND}")
            except Exception:  # a fault of ours must not cost the players their camera for the evening
                log.exception("Following the camera failed, and starts afresh.")
                self.follower.observer.forget()
            finally:
                self._latest = None
                if source is not None:
                    source.close()
                while not self._stills.empty():
                    self._stills.get().set_result(None)
            failures = 0 if self.frame_s != frame_s else failures + 1
            self._woken.wait(self._retry_s[min(failures, len(self._retry_s) - 1)])

    def _found(self) -> FrameSource | None:
        try:
            return self._find()
        except ValueError as fault:  # what was a camera at the start, such as a file, is one no longer
            raise CameraAbsent(str(fault)) from fault

    def _idle(self, message: str) -> None:
        self._latest = None
        while not self._stopping.is_set():
            self.heartbeat_s = time.monotonic()
            self.follower.no_frames("no_camera", self._name, message)
            self._stopping.wait(1)

    def _follow(self, source: FrameSource) -> None:
        source.open()
        self._name = source.name
        self.follower.no_frames("starting", self._name)
        pace, next_s, slowed_to_fps = Pace(), -math.inf, None
        self.follower.slow_down(None)
        while not self._stopping.is_set() and (self._allowed or not source.needs_consent):
            frame = self._latest = source.newest(next_s)
            self.heartbeat_s = self.frame_s = time.monotonic()
            if self._relocate.is_set():
                self._relocate.clear()
                self.follower.wait()
                self.follower.observer.forget()
            self.follower.see(frame.bgr, frame.at_s, frame.focal_px)
            pace.note(frame.decoding_s + time.monotonic() - self.frame_s)
            next_s = max(self.follower.observer.next_s, frame.at_s + pace.interval_s)
            if pace.slowed_to_fps != slowed_to_fps:
                self.follower.slow_down(slowed_to_fps := pace.slowed_to_fps)
            if self._wants_settling(frame):
                self._resettle.clear()
                self._settled_s = frame.at_s
                source.settle()
            if not self._stills.empty():
                self._take_still(source)

    def _wants_settling(self, frame: Frame) -> bool:
        observer = self.follower.observer
        if self._resettle.is_set() or frame.at_s - self._settled_s < SETTLE_EVERY_S:
            return self._resettle.is_set()
        if observer.status == "searching":  # a box switched on before the lamp is locked for the dark
            return not WELL_EXPOSED[0] < np.percentile(frame.bgr[::32, ::32], 90) < WELL_EXPOSED[1]
        has_new_light = observer.light_changed_s > self._settled_s + SETTLING_S
        return observer.status == "blurred" or (observer.status == "ready" and has_new_light)

    def _take_still(self, source: FrameSource) -> None:
        picture = None
        try:
            picture = source.still()
        finally:
            while not self._stills.empty():  # screens that ask together share one picture
                self._stills.get().set_result(picture)


def _preview(frame: Frame) -> bytes:
    scale = min(1.0, PREVIEW_PX / max(frame.bgr.shape[:2]))
    small = cv2.resize(frame.bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return encode_jpeg(np.asarray(small, np.uint8), PREVIEW_QUALITY)
