"""The one interface over Pi cameras, webcams, network cameras, phones and video files.

A source is made cheaply and touches no hardware until `open`. One thread at a time uses it. After any
`CameraError` the caller closes it, and may open it again.
"""

from dataclasses import dataclass
from typing import Protocol

from calibration.arrays import Image
from scorer.images.picture import Picture

FRAME_WIDTH_PX = 1536  # for following play; stills keep the full size


class CameraError(Exception):
    """The camera gives no pictures. The text is one plain sentence: the cause, and what to do."""


class CameraAbsent(CameraError):
    """There is no such camera or file, or its driver is not installed."""


class CameraBusy(CameraError):
    """Another program holds the camera."""


class CameraStalled(CameraError):
    """The camera was open and its frames stopped."""


class EndOfVideo(CameraError):
    """A video file has been played to its end."""


@dataclass(frozen=True, eq=False)
class Frame:
    bgr: Image  # the reader's to keep: the source never writes to it again
    at_s: float  # when it was taken; never decreases, even across a reopening (`time.monotonic` will do)
    focal_px: float | None = None  # in the pixels of `bgr`, where the camera's model gives it
    decoding_s: float = 0.0  # what making it has cost, where that is much


class FrameSource(Protocol):
    @property
    def name(self) -> str:
        """What the page calls it, such as "Camera Module 3"."""

    @property
    def needs_consent(self) -> bool:
        """True for a camera that may face people and that nobody named: a webcam found by `auto`."""

    def open(self) -> None:
        """Start the camera, let exposure, colour and focus settle, and lock them. Raises `CameraError`."""

    def newest(self, after_s: float = 0.0) -> Frame:
        """The newest frame not yet handed out, dropping older ones. None is needed from before `after_s`.

        Waits for it a few seconds at most, then raises `CameraStalled`.
        """

    def still(self) -> Picture:
        """A picture at the full resolution; frames go on afterwards. Its field of view may differ."""

    def settle(self) -> None:
        """The light has changed: find exposure and white balance again, and lock them."""

    def close(self) -> None:
        """Let the camera go. Never raises or hangs, whatever state the source is in."""
