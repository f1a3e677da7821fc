"""From `--camera` to a frame source."""

import os
import re
from pathlib import Path

from firmware.cameras.network import SCHEMES, NetworkCamera
from firmware.cameras.pi.camera import PiCamera, attached
from firmware.cameras.source import CameraAbsent, FrameSource
from firmware.cameras.video import VideoFile
from firmware.cameras.webcam import Webcam

BOARD_MODEL = Path("/proc/device-tree/model")


def pi_model() -> str | None:
    """Such as "Raspberry Pi 5 Model B Rev 1.0"; None on any other computer."""
    try:
        model = BOARD_MODEL.read_text(errors="replace").strip("\0\n")
    except OSError:
        return None
    return model if model.startswith("Raspberry Pi") else None


def find_camera(spec: str) -> FrameSource | None:
    """The source that `auto`, `pi`, `usb:N`, a stream's address or a video's name stands for, not yet opened.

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
    scheme, separator, rest = spec.strip().partition("://")
    if separator and scheme.lower() in SCHEMES and rest:
        return NetworkCamera(f"{scheme.lower()}://{rest}")
    if os.path.isfile(spec):  # noqa: PTH113 (before Python 3.14, Path.is_file raises on an overlong name)
        return VideoFile(Path(spec))
    if re.search(r"//|[@?=]", spec):  # a mistyped address may hold a password, so it is not repeated
        raise ValueError("There is no such file, and an address must begin http://, https:// or rtsp://.")
    raise ValueError(
        "The camera must be auto, pi, usb:N, none, a stream's address or a video file, "
        f"and there is no file {spec!r}."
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
