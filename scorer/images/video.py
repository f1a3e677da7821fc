"""The frames of a video file."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

from calibration.arrays import Image
from scorer.images.decode import PictureError

DEFAULT_FPS = 30.0  # for a file that does not say
MAX_STEP_S = 60.0  # between two frames; more is a broken timestamp
MAX_SIDE_PX = 2000  # a 4K video is halved: it measures no finer, and costs four times the memory
MAX_PIXELS = 4096 * 2304  # a decoder holds a score of frames
KEPT_FRAMES, RECENT_S = 10, 0.5  # of a video's end; and the age within which they are evenly spaced
HEAD_BYTES = 12
# MP4 and QuickTime, WebM and Matroska, and AVI. FFmpeg would also follow a playlist to any file or address.
_VIDEO = re.compile(
    rb"....(ftyp(?!he[ivl]|mif|msf|avi[fs])|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI ", re.DOTALL
)

Due: TypeAlias = Callable[[], float]  # the time before which no further frame is wanted


def is_video(head: bytes) -> bool:
    """From a file's first `HEAD_BYTES`."""
    return bool(_VIDEO.match(head))


def open_with_ffmpeg(address: str, parameters: Sequence[int] = ()) -> cv2.VideoCapture:
    """Silences OpenCV and FFmpeg, whose messages quote the address, password and all."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # it moved in OpenCV 4.13
    return cv2.VideoCapture(address, cv2.CAP_FFMPEG, parameters)


class Video:
    """Upright, with times that always grow. Raises `PictureError`."""

    def __init__(self, path: Path) -> None:
        # An absolute path cannot be taken for an address, as "rtsp:x.mp4" would be.
        self._capture = capture = open_with_ffmpeg(os.fspath(path.absolute()))
        if not capture.isOpened():
            raise PictureError("damaged", "The file is not a video that can be read; try MP4 with H.264.")
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            capture.release()
            raise PictureError("too_large", "The video is larger than 4K; film at a smaller size.")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        fps, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.step_s = 1 / (fps if 0 < fps <= 1000 else DEFAULT_FPS)
        self.seconds = count * self.step_s if math.isfinite(count) and count > 1 else None
        self.at_s = 0.0
        self._file_s: float | None = None  # the last frame's time as the file has it

    def advance(self) -> bool:
        """Step to the next frame, without the cost of turning it into a picture."""
        if not self._capture.grab():
            return False
        file_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if self._file_s is not None:
            self.at_s += file_s - self._file_s if 0 < file_s - self._file_s < MAX_STEP_S else self.step_s
        self._file_s = file_s
        return True

    def picture(self) -> Image | None:
        read, bgr = self._capture.retrieve()
        if not read or bgr is None:
            return None
        while max(bgr.shape[:2]) > MAX_SIDE_PX:
            bgr = cv2.resize(bgr, (bgr.shape[1] // 2, bgr.shape[0] // 2), interpolation=cv2.INTER_AREA)
        return np.asarray(bgr, np.uint8)

    @property
    def width_px(self) -> int:
        """Of the file's own frames."""
        return int(self._capture.get(cv2.CAP_PROP_FRAME_WIDTH))

    def frames(self, due: Due = lambda: 0.0) -> Iterator[tuple[float, Image]]:
        """The rest of the file, as fast as it decodes."""
        while self.advance():
            if self.at_s >= due() and (bgr := self.picture()) is not None:
                yield self.at_s, bgr

    def last_frames(self, before_s: float = math.inf) -> list[tuple[float, Image]]:
        """The last one first, and then others at ever longer intervals, back to the start."""
        kept: list[tuple[float, Image]] = []
        for at_s, bgr in self.frames():
            if at_s >= before_s:
                break
            kept.append((at_s, bgr))
            if len(kept) > KEPT_FRAMES:
                log_ages = np.log([at_s - one_s + RECENT_S for one_s, _ in kept])
                del kept[1 + int((log_ages[:-2] - log_ages[2:]).argmin())]
        return kept[::-1]

    def close(self) -> None:
        self._capture.release()
