"""A video file as a camera."""

import math
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from firmware.cameras.capture import open_with_ffmpeg
from firmware.cameras.source import CameraAbsent, CameraStalled, EndOfVideo, Frame
from scorer.images.picture import Picture

DEFAULT_FPS = 30.0  # for a file that does not say
MAX_STEP_S = 60.0  # between two frames; more is a broken timestamp
MAX_BEHIND_S = 0.14  # a slow machine drops this much at most, and then plays the file slower
MAX_SIDE_PX = 2000  # a 4K video is halved: it measures no finer, and costs four times the memory


class VideoFile:
    """Its frames bear the file's own times, which go on growing when it repeats."""

    needs_consent = False

    def __init__(
        self,
        path: Path | str,
        *,
        repeat: bool = False,
        interval_s: float = 0.0,
        speed: float = 1.0,
        on_start: Callable[[], object] = lambda: None,
    ) -> None:
        """Between repeats, the last frame is held for `interval_s`. `on_start` comes before each round."""
        self._path, self._repeat, self._interval_s = Path(path), repeat, interval_s
        self._speed, self._on_start = speed, on_start
        self._held_s = 0.0
        self._capture: cv2.VideoCapture | None = None
        self._last: Frame | None = None
        self._step_s = 1 / DEFAULT_FPS
        self._at_s = 0.0
        self._file_s: float | None = None  # the last frame's time as the file has it
        self._started_s: float | None = None  # when, by the machine's clock, the frames' clock read zero
        self.seconds: float | None = None  # its length, once it is open and if it says

    @property
    def name(self) -> str:
        return self._path.name

    def open(self) -> None:
        self.close()
        if not self._path.is_file():
            raise CameraAbsent(
                f"{self._path} is a folder." if self._path.is_dir() else f"There is no file {self._path}."
            )
        # An absolute path cannot be taken for an address, as "rtsp:x.mp4" would be.
        capture = open_with_ffmpeg(os.fspath(self._path.absolute()))
        if not capture.isOpened():
            raise CameraAbsent(f"{self.name} is not a video that can be read; try MP4 with H.264.")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        fps, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self._step_s = 1 / (fps if 0 < fps <= 1000 else DEFAULT_FPS)
        self.seconds = count * self._step_s if math.isfinite(count) and count > 1 else None
        self._capture, self._file_s, self._started_s, self._held_s = capture, None, None, 0.0
        self._on_start()

    def _advance(self) -> bool:
        """Step to the next frame, without the cost of turning it into a picture."""
        if self._capture is None:
            raise CameraStalled(f"{self.name} is not open.")
        if not self._capture.grab():
            return False
        file_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if self._file_s is not None or self._last is not None:
            step_s = file_s - (self._file_s or 0.0)
            self._at_s += step_s if self._file_s is not None and 0 < step_s < MAX_STEP_S else self._step_s
        self._file_s = file_s
        return True

    def _frame(self) -> Frame | None:
        read, bgr = self._capture.retrieve() if self._capture else (False, None)
        if not read or bgr is None:
            return None
        while max(bgr.shape[:2]) > MAX_SIDE_PX:
            bgr = cv2.resize(bgr, (bgr.shape[1] // 2, bgr.shape[0] // 2), interpolation=cv2.INTER_AREA)
        self._last = Frame(np.asarray(bgr, np.uint8), self._at_s)
        return self._last

    def frames(self, max_fps: float = math.inf) -> Iterator[Frame]:
        """The rest of the file, as fast as it decodes."""
        next_s = -math.inf
        while self._advance():
            if self._at_s >= next_s and (frame := self._frame()):
                next_s = self._at_s + 1 / max_fps
                yield frame

    def newest(self) -> Frame:
        """Plays at the speed at which it was filmed, and drops the frames that nobody asked for in time."""
        self._next()
        now_s = time.monotonic() * self._speed
        if self._started_s is None:
            self._started_s = now_s - self._at_s
        self._started_s = max(self._started_s, now_s - self._at_s - MAX_BEHIND_S)
        while self._at_s + self._step_s < now_s - self._started_s:
            self._next()
        time.sleep(min(1.0, max(0.0, self._started_s + self._at_s - now_s) / self._speed))
        frame = Frame(self._last.bgr, self._at_s) if self._held_s and self._last else self._frame()
        if frame is None:
            raise CameraStalled(f"{self.name} is damaged.")
        return frame

    def _next(self) -> None:
        if self._advance():
            return
        if self._repeat and self._last and self._held_s < self._interval_s:
            self._held_s += self._step_s
            self._at_s += self._step_s
            return
        if self._repeat:
            started_s = self._started_s
            self.open()
            self._started_s = started_s
        if not (self._repeat and self._advance()):
            raise EndOfVideo(f"{self.name} has ended.")

    def still(self) -> Picture:
        return Picture((self._last or self.newest()).bgr)

    def settle(self) -> None:
        """A video's exposure is what it is."""

    def close(self) -> None:
        if self._capture is not None:
            self._capture.release()
            self._capture = None
