"""A Pi camera as a frame source.

The sensor runs in one full-field mode and feeds two streams: a small one for following play and a large one
for measuring. Both have the same field and exposure, and a still never interrupts the frames.
"""

import gc
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np

from calibration.arrays import Image
from firmware.cameras.pi.auto_controls import AutoControls, Metadata
from firmware.cameras.pi.modes import Mode, full_field_modes, model_of
from firmware.cameras.source import CameraAbsent, CameraBusy, CameraError, CameraStalled, Frame
from scorer.images.picture import Picture

log = logging.getLogger(__name__)

CAPTURE_TIMEOUT_S = 2.0  # without one, a loose ribbon blocks a capture for ever
CLOSE_TIMEOUT_S = 5.0
BUFFERS = 4  # with fewer, frames are dropped while we hold one; each is up to 20 MB of scarce CMA memory

NO_CAMERA = "No Pi camera was found: switch the Pi off, and check both ends of the ribbon cable."
BUSY = "Another program is using the Pi camera: close it, and shotrock will take the camera over."
STALLED = "The Pi camera stopped sending pictures: check both ends of its ribbon cable."


def import_picamera2() -> Any:
    """The module. Raises `CameraAbsent`, saying what is wrong with its installation."""
    try:
        import picamera2
    except Exception as error:  # a numpy of the wrong major version raises ValueError
        if isinstance(error, ModuleNotFoundError) and error.name == "picamera2":
            cause = "is not installed"
        else:
            cause = f"does not load ({error})"
        raise CameraAbsent(f"picamera2 {cause}: on a Pi, run firmware/install.sh to fix that.") from error
    return picamera2


def attached() -> tuple[int, str]:
    """The number and sensor of the first camera on a ribbon. Raises `CameraAbsent`."""
    picamera2 = import_picamera2()
    try:
        cameras = picamera2.Picamera2.global_camera_info()
    except RuntimeError as error:
        raise CameraAbsent(f"libcamera does not start ({error}): restart the Pi.") from error
    # The constructor takes a place in this sorted list, which is not the entry's "Num".
    for number, info in enumerate(cameras):
        if "/usb" not in info["Id"]:
            return number, info.get("Model", "unknown")
    raise CameraAbsent(NO_CAMERA)


class PiCamera:
    needs_consent = False

    def __init__(self, sensor: str = "unknown") -> None:
        self._model = model_of(sensor)
        self._camera: Any = None
        self._auto_controls: AutoControls | None = None
        self._sizes_px: dict[str, tuple[int, int]] = {}

    @property
    def name(self) -> str:
        return self._model.name

    def open(self) -> None:
        number, sensor = attached()
        self._model = model_of(sensor)
        try:
            self._camera = _open_with_fixed_tone_curve(number, sensor)
        except IndexError as error:  # how releases up to 0.3.31 say that it has just gone
            raise CameraAbsent(NO_CAMERA) from error
        except (RuntimeError, OSError) as error:
            raise _explained(error) from error
        try:
            self._start()
        except (RuntimeError, OSError) as error:
            raise _explained(error) from error
        self.settle()

    def newest(self, after_s: float = 0.0) -> Frame:
        time.sleep(max(after_s - time.monotonic(), 0))
        bgr = self._bgr("lores")
        return Frame(bgr, time.monotonic(), self._model.focal_px(bgr.shape[1]))

    def still(self) -> Picture:
        bgr = self._bgr("main")
        return Picture(bgr, self._model.focal_px(bgr.shape[1]))

    def settle(self) -> None:
        if self._auto_controls is None:
            raise CameraStalled(STALLED)
        self._auto_controls.settle()

    def close(self) -> None:
        camera, self._camera, self._auto_controls = self._camera, None, None
        if camera is None:
            return
        # A wedged driver can block in libcamera's stop, where nothing can interrupt it.
        closing = threading.Thread(target=_close, args=(camera,), name="close camera", daemon=True)
        closing.start()
        closing.join(CLOSE_TIMEOUT_S)

    def _start(self) -> None:
        import libcamera

        # Reading the modes reconfigures the camera, so it comes first.
        modes = full_field_modes(self._camera.sensor_modes)
        if not modes:
            raise CameraError(f"The {self.name} lists no sensor modes, so shotrock cannot use it.")
        for mode in modes:
            try:
                self._configure(mode, libcamera.ColorSpace.Smpte170m())
                self._camera.set_controls(self._fixed_controls(libcamera.controls))  # `configure` drops them
                self._camera.start()  # which allocates the raw buffers
                break
            except (RuntimeError, OSError) as error:  # most likely too little memory
                if mode is modes[-1]:
                    raise
                log.warning("The camera refused %s, so a smaller mode is tried: %s", mode, error)
        granted = self._camera.camera_configuration()
        self._sizes_px = {stream: granted[stream]["size"] for stream in ("main", "lores")}
        self._auto_controls = AutoControls(self._camera, libcamera.controls, self._metadata_and_grey)

    def _configure(self, mode: Mode, colour_space: object) -> None:
        configuration = self._camera.create_video_configuration(
            main={"size": mode.size_px, "format": "YUV420"},  # half the memory traffic of RGB888
            lores={"size": mode.frame_size_px, "format": "YUV420"},  # the only choice before the Pi 5
            raw=None,
            sensor={"output_size": mode.size_px, "bit_depth": mode.bit_depth},
            colour_space=colour_space,  # OpenCV decodes YUV as BT.601; the default here is BT.709
            buffer_count=BUFFERS,
        )
        self._camera.configure(configuration)

    def _fixed_controls(self, enums: Any) -> dict[str, object]:
        controls = {
            "Sharpness": 0.0,  # sharpening draws a halo on the very edges that we measure
            "NoiseReductionMode": enums.draft.NoiseReductionModeEnum.Off,  # a Pi 5 blends in earlier frames
        }
        return {name: value for name, value in controls.items() if name in self._camera.camera_controls}

    @contextmanager
    def _request(self) -> Iterator[Any]:
        if self._camera is None:
            raise CameraStalled(STALLED)
        try:
            with self._camera.captured_request(wait=CAPTURE_TIMEOUT_S) as request:
                yield request
        except (RuntimeError, OSError) as error:  # TimeoutError is an OSError
            raise CameraStalled(STALLED) from error

    def _bgr(self, stream: str) -> Image:
        with self._request() as request:
            yuv = request.make_array(stream)
        width, _ = self._sizes_px[stream]
        # The rows' padding is part of the planes' layout, so it is cropped only after converting.
        bgr = np.asarray(cv2.cvtColor(yuv, cv2.COLOR_YUV2BGR_I420), np.uint8)
        return bgr if bgr.shape[1] == width else bgr[:, :width].copy()

    def _metadata_and_grey(self) -> tuple[Metadata, Image]:
        width, height = self._sizes_px["lores"]
        with self._request() as request:
            return request.get_metadata(), request.make_array("lores")[:height, :width]


def _open_with_fixed_tone_curve(number: int, sensor: str) -> Any:
    """The stock tuning stretches the contrast of each frame, so a passing hand would change all the rest."""
    camera_class = import_picamera2().Picamera2
    try:
        tuning = camera_class.load_tuning_file(f"{sensor}.json")
        camera_class.find_tuning_algo(tuning, "rpi.contrast")["ce_enable"] = 0
    except (RuntimeError, OSError, ValueError, LookupError, StopIteration):
        log.warning("The %s has no tuning file that shotrock can read, so its contrast may vary.", sensor)
        return camera_class(number)
    # libcamera read its tuning when it listed the cameras, and starts afresh only once the last has closed.
    camera_class(number).close()
    gc.collect()
    try:
        return camera_class(number, tuning=tuning)
    finally:
        # picamera2 deletes the file that this names, and libcamera's next start would then find no camera.
        os.environ.pop("LIBCAMERA_RPI_TUNING_FILE", None)


def _explained(error: BaseException) -> CameraError:
    while error.__cause__ is not None:
        error = error.__cause__
    if "busy" in str(error).lower():
        return CameraBusy(BUSY)
    if str(error).startswith("No camera number"):
        return CameraAbsent(NO_CAMERA)
    return CameraError(f"The Pi camera does not start ({error}): run `shotrock doctor`.")


def _close(camera: Any) -> None:
    try:
        camera.cancel_all_and_flush()  # a capture that timed out is still queued, and `stop` waits behind it
        camera.close()
    except Exception:
        log.exception("The Pi camera did not close cleanly")
