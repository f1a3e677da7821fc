"""A video file as a camera."""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from firmware.cameras.source import CameraAbsent, CameraStalled, EndOfVideo, Frame
from scorer.images.decode import PictureError
from scorer.images.picture import Picture
from scorer.images.video import Due, Video

MAX_BEHIND_S = 0.14  # a slow machine drops this much at most, and then plays the file slower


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
        self._video: Video | None = None
        self._last: Frame | None = None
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
        try:
            self._video = video = Video(self._path)
        except PictureError as fault:
            raise CameraAbsent(re.sub("^The (file|video)", lambda _: self.name, fault.message)) from None
        video.at_s = self._last.at_s + video.step_s if self._last else 0.0
        self.seconds, self._started_s, self._held_s = video.seconds, None, 0.0
        self._on_start()

    @property
    def _opened(self) -> Video:
        if self._video is None:
            raise CameraStalled(f"{self.name} is not open.")
        return self._video

    def frames(self, due: Due = lambda: 0.0) -> Iterator[Frame]:
        """The rest of the file, as fast as it decodes."""
        return (Frame(bgr, at_s) for at_s, bgr in self._opened.frames(due))

    def newest(self, after_s: float = 0.0) -> Frame:
        """Plays at the speed at which it was filmed, and drops the frames that nobody asked for in time."""
        at_s, now_s = self._next(), time.monotonic() * self._speed
        if self._started_s is None:
            self._started_s = now_s - at_s
        self._started_s = max(self._started_s, now_s - at_s - MAX_BEHIND_S)
        while at_s + self._opened.step_s < now_s - self._started_s:
            at_s = self._next()
        time.sleep(min(1.0, max(0.0, self._started_s + at_s - now_s) / self._speed))
        bgr = self._last.bgr if self._held_s and self._last else self._opened.picture()
        if bgr is None:
            raise CameraStalled(f"{self.name} is damaged.")
        self._last = Frame(bgr, at_s)
        return self._last

    def _next(self) -> float:
        """The time of the next frame."""
        video = self._opened
        if video.advance():
            return video.at_s
        if self._repeat and self._last and self._held_s < self._interval_s:
            self._held_s += video.step_s
            return video.at_s + self._held_s
        if self._repeat:
            started_s, at_s = self._started_s, video.at_s + self._held_s + video.step_s
            self.open()
            self._started_s, self._opened.at_s = started_s, at_s
        if not (self._repeat and self._opened.advance()):
            raise EndOfVideo(f"{self.name} has ended.")
        return self._opened.at_s

    def still(self) -> Picture:
        return Picture((self._last or self.newest()).bgr)

    def settle(self) -> None:
        """A video's exposure is what it is."""

    def close(self) -> None:
        if self._video is not None:
            self._video.close()
            self._video = None
