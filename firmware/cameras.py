"""From `--camera` to a frame source."""

import os
import re
from pathlib import Path

from firmware.frames import CameraAbsent, FrameSource
from firmware.pi.camera import PiCamera, attached
from firmware.video import VideoFile
from firmware.webcam import Webcam

BOARD_MODEL = Path("/proc/device-tree/model")


def pi_model() -> str | None:
    """Such as "Raspberry Pi 5 Model B Rev 1.0"; None on any other computer."""
    try:
        model = BOARD_MODEL.read_text(errors="replace").strip("\0\n")
    except OSError:
        return None
    return model if model.startswith("Raspberry Pi") else None


def find_camera(spec: str) -> FrameSource | None:
    """The source that `auto`, `pi`, `usb:N` or a video file's name stands for, not yet opened.

    Gives None for `none`. Raises `ValueError` for a spec that can never work, and `CameraAbsent` for a camera
    that may yet be plugged in.
    """
    word = spec.strip().lower()
    if word == "none":
        return None
    if word == "auto":
        return _any_camera()
    if word == "pi":
        return PiCamera(attached()[1])
    if usb := re.fullmatch(r"usb(?::\s*([0-9]{1,3}))?", word):
        return Webcam(int(usb[1] or 0))
    if os.path.isfile(spec):  # noqa: PTH113 (before Python 3.14, Path.is_file raises on an overlong name)
        return VideoFile(Path(spec))
    raise ValueError(
        f"The camera must be auto, pi, usb:N, none or a video file, and there is no file {spec!r}."
    )


def _any_camera() -> FrameSource:
    on_pi = pi_model() is not None
    try:
        return PiCamera(attached()[1])
    except CameraAbsent as no_pi_camera:
        try:
            # A Pi has no webcam of its own: whoever plugged one in meant it for this.
            return Webcam(0, needs_consent=not on_pi)
        except CameraAbsent:
            if on_pi:
                raise no_pi_camera from None
            raise
