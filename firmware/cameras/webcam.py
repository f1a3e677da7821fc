"""A USB or built-in webcam as a frame source."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Floats
from firmware.cameras.capture import CaptureSource, CaptureThread
from firmware.cameras.source import CameraAbsent, CameraBusy

V4L2_DEVICES = Path("/sys/class/video4linux")
DEVICE_FOLDER = Path("/dev")
NO_SUCH_WEBCAM = 99  # OpenCV reads hundreds as the name of a backend
WANTED_SIZE_PX = (1920, 1080)  # the driver grants the nearest that it has
SETTLE_FRAMES = 25
CONTROL_DELAY_FRAMES = 5
MAX_LEVEL_CHANGE = 0.1  # a lock that changes a colour by a larger share has jumped to a stale value
MAX_DETAIL_CHANGE = 0.3
# Each automatic control, with V4L2's values for on and off. Elsewhere they differ between drivers.
AUTO_CONTROLS = (
    (cv2.CAP_PROP_AUTO_EXPOSURE, 3, 1),
    (cv2.CAP_PROP_AUTO_WB, 1, 0),
    (cv2.CAP_PROP_AUTOFOCUS, 1, 0),
)


@dataclass(frozen=True)
class Device:
    name: str
    path: Path | None = None  # None where the system cannot list its cameras


def webcams() -> list[Device] | None:
    """Linux's USB cameras, without opening any; None on other systems.

    Numbers under /dev change when a camera is plugged in again, and a Pi's own hardware takes dozens of them.
    """
    if sys.platform != "linux":
        return None
    found = []
    for node in V4L2_DEVICES.glob("video*"):
        try:
            port = str((node / "device").resolve())
            if "/usb" in port and int((node / "index").read_text()) == 0:  # later nodes carry metadata
                name = (node / "name").read_text(errors="replace").split(":")[0].strip()
                found.append((port, Device(name or "Webcam", DEVICE_FOLDER / node.name)))
        except (OSError, ValueError):
            continue  # unplugged while we looked
    return [device for _, device in sorted(found, key=lambda entry: entry[0])]


def webcam(number: int) -> Device:
    """Raises `CameraAbsent`."""
    devices = webcams()
    if devices is None:
        return Device("Webcam")
    if not devices:
        raise CameraAbsent("No webcam was found: plug it in, or try another USB socket.")
    if number >= len(devices):
        known = ", ".join(f"usb:{index} ({device.name})" for index, device in enumerate(devices))
        raise CameraAbsent(f"There is no webcam usb:{number}: choose from {known}.")
    return devices[number]


def request_permission() -> None:
    """Have macOS ask whether shotrock may use cameras, which it does only on the main thread.

    OpenCV asks before it looks for the device, so naming one that does not exist switches none on.
    """
    if sys.platform == "darwin":
        cv2.VideoCapture(NO_SUCH_WEBCAM, cv2.CAP_AVFOUNDATION).release()


class Webcam(CaptureSource):
    def __init__(self, number: int, *, needs_consent: bool = False) -> None:
        self.needs_consent = needs_consent
        self._number = number
        self._device = webcam(number)

    @property
    def name(self) -> str:
        return self._device.name

    def open(self) -> None:
        self._device = webcam(self._number)
        path = self._device.path
        if path is not None and not os.access(path, os.R_OK | os.W_OK):
            raise CameraAbsent(
                f"This user may not open {path}: add it to the group `video`, and log in again."
            )
        capture = (
            cv2.VideoCapture(self._number) if path is None else cv2.VideoCapture(str(path), cv2.CAP_V4L2)
        )
        if not capture.isOpened():
            capture.release()
            if path is None:
                raise CameraAbsent("The webcam does not open: plug it in, and allow this program to use it.")
            raise CameraBusy(f"Another program is using the {self.name}: close that program.")
        # The format comes first: uncompressed, USB 2 carries only five such frames a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE_PX[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE_PX[1])
        self._thread = CaptureThread(
            capture,
            stalled=f"The {self.name} sends no pictures: check its cable, and close programs that use it.",
            corrupt=f"The {self.name} sends broken pictures: try a shorter cable or another socket.",
            retries_grabs=path is None,  # macOS waits only a second
            before_release=self._unlock,
        )
        self.settle()

    def settle(self) -> None:
        """Lock each automatic control that can be locked without changing the picture.

        Many webcams jump to a stale value when one is switched off. Those keep it on.
        """
        controls = self._auto_controls()
        for control, on, _ in controls:
            self._set(control, on)
        self._skip(SETTLE_FRAMES)
        for control, on, off in controls:
            before = self._appearance()
            if self._set(control, off):
                self._skip(CONTROL_DELAY_FRAMES)
                change = np.abs(self._appearance() - before) / np.maximum(before, 1)
                if change[:3].max() > MAX_LEVEL_CHANGE or change[3] > MAX_DETAIL_CHANGE:
                    self._set(control, on)
                    self._skip(SETTLE_FRAMES)

    def _auto_controls(self) -> tuple[tuple[int, int, int], ...]:
        return () if self._device.path is None else AUTO_CONTROLS

    def _unlock(self, capture: cv2.VideoCapture) -> None:
        # The camera itself remembers its controls, and the next video call should not inherit our locks.
        for control, on, _ in self._auto_controls():
            capture.set(control, on)

    def _set(self, control: int, value: int) -> bool:
        return bool(self._reading().ask(lambda capture: capture.set(control, value)))

    def _skip(self, frames: int) -> None:
        for _ in range(frames):
            self._reading().ask(lambda _: None)

    def _appearance(self) -> Floats:
        """The mean blue, green and red, and the amount of detail."""
        small = self._reading().picture()[0][::2, ::2]
        detail = cv2.Laplacian(cv2.GaussianBlur(small[..., 1], (3, 3), 0), cv2.CV_32F)
        return np.array([*small.mean(axis=(0, 1)), np.asarray(detail, np.float64).std()])
