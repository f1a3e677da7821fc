"""A USB or built-in webcam as a frame source."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from firmware.frames import CameraAbsent, CameraBusy, CameraStalled, Frame
from scorer.pictures.picture import Picture

T = TypeVar("T")

V4L2_DEVICES = Path("/sys/class/video4linux")
DEVICE_FOLDER = Path("/dev")
WANTED_SIZE_PX = (1920, 1080)  # the driver grants the nearest that it has
FRAME_WIDTH_PX = 1536
TIMEOUT_S = 4.0  # OpenCV itself waits ten seconds, and a first frame can take two
CORRUPT_FRAMES = 5  # one bad JPEG is a hiccup; so many in a row are a fault
SETTLE_FRAMES = 25
CONTROL_DELAY_FRAMES = 5
SAME_SHARE = 0.1  # a lock that changes a colour's level by more than this has jumped to a stale value
SAME_DETAIL_SHARE = 0.3
# Each automatic, with V4L2's values for on and off. Other systems' values differ from driver to driver.
AUTOMATICS = (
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


class _Reader(threading.Thread):
    """Owns the capture, and drains it so that no frame is stale. Decodes only the frames asked for."""

    def __init__(self, capture: cv2.VideoCapture, on_exit: Callable[[cv2.VideoCapture], None]) -> None:
        super().__init__(name="webcam", daemon=True)
        self._capture = capture
        self._on_exit = on_exit
        self._jobs: queue.SimpleQueue[tuple[Callable[[cv2.VideoCapture], Any], Future[Any]]]
        self._jobs = queue.SimpleQueue()
        self.ended = threading.Event()

    def run(self) -> None:
        try:
            while not self.ended.is_set() and self._capture.grab():
                if not self._jobs.empty():
                    job, answer = self._jobs.get()
                    try:
                        answer.set_result(job(self._capture))
                    except cv2.error:
                        answer.set_result(None)
        except cv2.error:
            pass  # as a failed grab: whoever asks next is told
        finally:
            self.ended.set()
            while not self._jobs.empty():
                self._jobs.get()[1].set_exception(TimeoutError())
            self._on_exit(self._capture)

    def ask(self, job: Callable[[cv2.VideoCapture], T]) -> T | None:
        """Run the job once the next frame has arrived; None if OpenCV failed. Raises `TimeoutError`."""
        if self.ended.is_set():
            raise TimeoutError
        answer: Future[T | None] = Future()
        self._jobs.put((job, answer))
        return answer.result(TIMEOUT_S)


class Webcam:
    def __init__(self, number: int, *, needs_consent: bool = False) -> None:
        self.needs_consent = needs_consent
        self._number = number
        self._device = webcam(number)
        self._reader: _Reader | None = None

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
        self._reader = _Reader(capture, self._release)
        self._reader.start()
        self.settle()

    def newest(self) -> Frame:
        bgr = self._picture()
        height, width = bgr.shape[:2]
        if width > FRAME_WIDTH_PX:
            size = FRAME_WIDTH_PX, round(height * FRAME_WIDTH_PX / width)
            bgr = cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)
        return Frame(bgr, time.monotonic())

    def still(self) -> Picture:
        return Picture(self._picture())

    def settle(self) -> None:
        """Lock each automatic that can be locked without changing the picture.

        Many webcams jump to a stale value when an automatic is switched off. Those keep it on.
        """
        automatics = self._automatics()
        for control, on, _ in automatics:
            self._set(control, on)
        self._skip(SETTLE_FRAMES)
        for control, on, off in automatics:
            before = self._appearance()
            if self._set(control, off):
                self._skip(CONTROL_DELAY_FRAMES)
                change = np.abs(self._appearance() - before) / np.maximum(before, 1)
                if change[:3].max() > SAME_SHARE or change[3] > SAME_DETAIL_SHARE:
                    self._set(control, on)
                    self._skip(SETTLE_FRAMES)

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader is not None:
            reader.ended.set()
            reader.join(TIMEOUT_S)

    def _automatics(self) -> tuple[tuple[int, int, int], ...]:
        return () if self._device.path is None else AUTOMATICS

    def _release(self, capture: cv2.VideoCapture) -> None:
        # The camera itself remembers its controls, and the next video call should not inherit our locks.
        for control, on, _ in self._automatics():
            capture.set(control, on)
        capture.release()

    def _ask(self, job: Callable[[cv2.VideoCapture], T]) -> T | None:
        try:
            if self._reader is None:
                raise TimeoutError
            return self._reader.ask(job)
        except TimeoutError:
            raise CameraStalled(
                f"The {self.name} sends no pictures: check its cable, and close other programs that use it."
            ) from None

    def _set(self, control: int, value: int) -> bool:
        return bool(self._ask(lambda capture: capture.set(control, value)))

    def _skip(self, frames: int) -> None:
        for _ in range(frames):
            self._ask(lambda _: None)

    def _picture(self) -> Image:
        for _ in range(CORRUPT_FRAMES):
            answer = self._ask(lambda capture: capture.retrieve())
            if answer is not None and answer[0]:
                return answer[1]
        raise CameraStalled(f"The {self.name} sends broken pictures: try a shorter cable or another socket.")

    def _appearance(self) -> Floats:
        """The mean blue, green and red, and the amount of detail."""
        small = self._picture()[::2, ::2]
        detail = cv2.Laplacian(cv2.GaussianBlur(small[..., 1], (3, 3), 0), cv2.CV_32F).std()
        return np.array([*small.mean(axis=(0, 1)), detail])
