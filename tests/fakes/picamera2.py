"""A stand-in for picamera2 and libcamera, with their known traps, for work without a Pi.

A `Rig` is the hardware and the room. Put `rig.modules()` into `sys.modules`, then change the rig's fields to
dim the light or pull the cable. Where the real library would block for ever, this one raises `WouldHang`.
"""

import math
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from calibration.arrays import Floats, Image

Config = dict[str, Any]
Size = tuple[int, int]

# Each mode's size, bit depth, frame rate, and the part of the sensor that it reads.
SENSORS: dict[str, list[tuple[Size, int, float, Size]]] = {
    "imx219": [
        ((640, 480), 10, 206, (1280, 960)),
        ((1640, 1232), 10, 41, (3280, 2464)),
        ((1920, 1080), 10, 47, (1920, 1080)),
        ((3280, 2464), 10, 21, (3280, 2464)),
    ],
    "imx708": [
        ((1536, 864), 10, 120, (3072, 1728)),
        ((2304, 1296), 10, 56, (4608, 2592)),
        ((4608, 2592), 10, 14.35, (4608, 2592)),
    ],
    "imx477": [
        ((1332, 990), 10, 120, (2664, 1980)),
        ((2028, 1080), 12, 50, (4056, 2160)),
        ((2028, 1520), 12, 40, (4056, 3040)),
        ((4056, 3040), 12, 10, (4056, 3040)),
    ],
    "imx296": [((1456, 1088), 10, 60, (1456, 1088))],
}
SENSORS["imx708_wide"] = SENSORS["imx708"]
CONTROL_DELAY_FRAMES = 6
# As slow as libcamera's algorithms.
SCAN_FRAMES, DARK_SCAN_FRAMES = 73, 109
AWB_PERIOD_FRAMES, AWB_SPEED = 10, 0.05
MAX_AUTO_LIGHT_US = 66_000 * 16
# Changes B, G, R so that OpenCV's BT.601 encoder writes the YUV that BT.709 would.
BT709_THROUGH_BT601 = np.array([[0.958, 0.032, 0.010], [-0.067, 1.172, -0.105], [0.008, 0.078, 0.914]])

AfModeEnum = IntEnum("AfModeEnum", "Manual Auto Continuous", start=0)
AfTriggerEnum = IntEnum("AfTriggerEnum", "Start Cancel", start=0)
AfStateEnum = IntEnum("AfStateEnum", "Idle Scanning Focused Failed", start=0)
NoiseReductionModeEnum = IntEnum("NoiseReductionModeEnum", "Off Fast HighQuality Minimal", start=0)


TUNING_VARIABLE = "LIBCAMERA_RPI_TUNING_FILE"


class WouldHang(BaseException):
    """Not an `Exception`, since no handler can catch a hang."""


def stock_tuning() -> Config:
    return {"version": 2, "algorithms": [{"rpi.awb": {}}, {"rpi.contrast": {"ce_enable": 1}}]}


@dataclass
class Rig:
    sensor: str | None = "imx708"  # None: no camera on the ribbon
    pi5: bool = False
    mono: bool = False
    usb_camera: bool = False
    release: tuple[int, int, int] = (0, 3, 38)
    busy: bool = False
    cable_dropped: bool = False
    max_pixels: float = math.inf  # that the streams' buffers can hold in one frame
    max_raw_pixels: float = math.inf  # and the sensor's own, which are allocated only at the start
    has_tuning_file: bool = True
    max_lores_px: int = 1920
    scene: Image = field(default_factory=lambda: np.full((48, 64, 3), 128, np.uint8))  # the whole field
    needed_us: float = 60_000  # exposure x gain that shows the scene as it is
    colour_gains: tuple[float, float] = (1.8, 1.6)
    mains_hz: int | None = None  # None: the light is steady
    dioptres: float | None = 2.0  # None: nothing to focus on
    cameras: list["Picamera2"] = field(default_factory=list)
    tuning: Config | None = None  # what libcamera's manager started with; None while it is not running

    def modules(self) -> dict[str, Any]:
        enums = SimpleNamespace(AfModeEnum=AfModeEnum, AfTriggerEnum=AfTriggerEnum, AfStateEnum=AfStateEnum)
        enums.draft = SimpleNamespace(NoiseReductionModeEnum=NoiseReductionModeEnum)
        spaces = SimpleNamespace(Smpte170m=lambda: "Smpte170m", Rec709=lambda: "Rec709")
        return {
            "picamera2": SimpleNamespace(Picamera2=type("Picamera2", (Picamera2,), {"rig": self})),
            "libcamera": SimpleNamespace(controls=enums, ColorSpace=spaces),
        }


class CompletedRequest:
    def __init__(self, camera: "Picamera2", metadata: Config, start_us: float) -> None:
        self._camera, self._metadata, self._start_us = camera, metadata, start_us

    def get_metadata(self) -> Config:
        return self._metadata

    def make_array(self, name: str) -> Image:
        planes = self._camera._picture(name)
        height = self._camera.camera_configuration()[name]["size"][1]
        gains = self._row_gains(height)
        if np.ptp(gains) < 1e-3:
            planes[:height] = cv2.convertScaleAbs(planes[:height], alpha=gains[0])
        else:
            planes[:height] = np.minimum(planes[:height].T * gains.astype(np.float32), 255).T
        return planes

    def release(self) -> None:
        self._camera._held -= 1

    def _row_gains(self, height: int) -> Floats:
        rig, exposure_us = self._camera.rig, self._metadata["ExposureTime"]
        gain = self._metadata["AnalogueGain"] * self._metadata["DigitalGain"]
        light = np.full(height, exposure_us * gain / rig.needed_us)
        if rig.mains_hz:  # a lamp that dips by a third, through a rolling shutter
            rate = 4 * math.pi * rig.mains_hz / 1e6
            starts = self._start_us + np.linspace(0, 25_000, height)
            light *= 1 + (np.sin(rate * (starts + exposure_us)) - np.sin(rate * starts)) / (
                3 * rate * exposure_us
            )
        gains: Floats = light ** (1 / 2.2)
        return gains


class Picamera2:
    rig: Rig
    is_open: bool

    @classmethod
    def load_tuning_file(cls, tuning_file: str) -> Config:
        if not cls.rig.has_tuning_file:
            raise RuntimeError("Tuning file not found")
        return stock_tuning()

    @staticmethod
    def find_tuning_algo(tuning: Config, name: str) -> Config:
        return next(algorithm for algorithm in tuning["algorithms"] if name in algorithm)[name]

    @classmethod
    def global_camera_info(cls) -> list[Config]:
        if cls.rig.tuning is None and TUNING_VARIABLE in os.environ:
            return []  # libcamera starts with a tuning file that has been deleted
        cls.rig.tuning = cls.rig.tuning or stock_tuning()
        usb = [{"Model": "HD Webcam", "Id": "/base/scb/pcie/usb@0,0-1.1:1.0", "Num": 0}] * cls.rig.usb_camera
        ribbon = {"Model": cls.rig.sensor, "Id": f"/base/soc/i2c0mux/{cls.rig.sensor}@1a", "Num": len(usb)}
        return ([ribbon] if cls.rig.sensor else []) + usb

    def __init__(self, camera_num: int = 0, tuning: Config | None = None) -> None:
        rig = self.rig
        rig.tuning = rig.tuning or tuning or stock_tuning()
        if tuning:
            os.environ[TUNING_VARIABLE] = "deleted.json"
        if rig.sensor is None or camera_num > 0:
            absent = IndexError if rig.release <= (0, 3, 31) else RuntimeError
            raise absent(f"No camera number {camera_num} found")
        if rig.busy or any(camera.is_open for camera in rig.cameras):
            cause = RuntimeError("Failed to acquire camera: Device or resource busy")
            raise RuntimeError("Camera __init__ sequence did not complete.") from cause
        rig.cameras.append(self)
        self.is_open, self.started = True, False
        self.applied: Config = {}  # the controls in force
        self._modes = SENSORS[rig.sensor]
        self._mode = self._modes[-1]
        self._has_motor = rig.sensor.startswith("imx708")
        self._config: Config = {}
        self._asked: Config = {}
        self._on_the_way: deque[Config] = deque([{}] * CONTROL_DELAY_FRAMES)
        self._pictures: dict[str, Image] = {}
        self._held = self._stuck_jobs = self._scan = self._awb_frames = 0
        self._colour_gains = self._awb_target = np.array([2.2, 1.4])
        self._light_us, self._clock_us, self._lens, self._focus = 20_000.0, 0.0, 1.0, AfStateEnum.Idle

    @property
    def sensor_modes(self) -> list[Config]:
        self.configure(self.create_video_configuration())
        full_width, full_height = self._modes[-1][3]
        return [
            {"size": size, "bit_depth": bits, "fps": fps}
            | {"crop_limits": ((full_width - width) // 2, (full_height - height) // 2, width, height)}
            for size, bits, fps, (width, height) in self._modes
        ]

    @property
    def camera_controls(self) -> dict[str, tuple[Any, Any, Any]]:
        controls: dict[str, tuple[Any, Any, Any]] = {
            "ExposureTime": (30, 10**8, 20_000),
            "AnalogueGain": (1.12, 16.0, 1.0),
            "FrameDurationLimits": (round(1e6 / self._mode[2]), 10**8, 33_333),
            "NoiseReductionMode": (0, 4, 0),
            "Sharpness": (0.0, 16.0, 1.0),
        }
        if not self.rig.mono:
            controls |= {"AwbEnable": (False, True, None), "ColourGains": (0.0, 32.0, None)}
        if self._has_motor:
            controls |= {"AfMode": (0, 2, 0), "AfTrigger": (0, 1, 0), "LensPosition": (0.0, 32.0, 1.0)}
        return controls

    def create_video_configuration(
        self,
        main: Config | None = None,
        lores: Config | None = None,
        raw: Config | None = None,
        colour_space: object = "Rec709",
        buffer_count: int = 6,
        sensor: Config | None = None,
    ) -> Config:
        return {
            "main": {"format": "XBGR8888", "size": (1280, 720)} | (main or {}),
            "lores": lores and {"format": "YUV420"} | lores,
            "raw": raw,
            "colour_space": colour_space,
            "buffer_count": buffer_count,
            "sensor": sensor,
        }

    def configure(self, camera_config: Config) -> None:
        main, lores = camera_config["main"], camera_config["lores"]
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        if lores and (lores["size"][0] > main["size"][0] or lores["size"][1] > main["size"][1]):
            raise RuntimeError("lores stream dimensions may not exceed main stream")
        if lores and lores["format"] != "YUV420" and not self.rig.pi5:
            raise RuntimeError("lores stream must be YUV")
        if any(side % 2 for stream in (main, lores) if stream for side in stream["size"]):
            raise RuntimeError("width and height should be even")
        if math.prod(main["size"]) > self.rig.max_pixels:
            raise OSError(12, "Cannot allocate memory")
        if lores:  # adjusted without a word
            width, height = lores["size"]
            shrink = min(1, self.rig.max_lores_px / width)
            lores["size"] = (2 * round(width * shrink / 2), 2 * round(height * shrink / 2))
        width, height = (camera_config["sensor"] or {}).get("output_size", main["size"])
        large_enough = (mode for mode in self._modes if mode[0][0] >= width and mode[0][1] >= height)
        alike = [mode for mode in large_enough if abs(mode[0][0] / mode[0][1] - width / height) < 0.01]
        self._mode = (alike or self._modes[-1:])[0]
        self._config, self._pictures = camera_config, {}
        self._asked = {"FrameDurationLimits": (33_333, 33_333), "NoiseReductionMode": 1}

    def camera_configuration(self) -> Config:
        return self._config

    def set_controls(self, controls: Config) -> None:
        for name, value in controls.items():
            if name not in self.camera_controls:
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
            whole = not isinstance(self.camera_controls[name][0], float)
            if whole and any(isinstance(part, float) for part in np.ravel(value).tolist()):
                raise RuntimeError(f"Unable to cast {name} to an integer")
        self._asked |= controls

    def start(self) -> None:
        if math.prod(self._mode[0]) > self.rig.max_raw_pixels:
            raise RuntimeError("Failed to start camera: Cannot allocate memory")
        self.applied, self._asked, self.started = self.applied | self._asked, {}, True

    def capture_request(self, wait: float | None = None) -> CompletedRequest:
        if not self.started or self.rig.cable_dropped or self._held >= self._config["buffer_count"]:
            if wait is None or wait is True:
                raise WouldHang
            self._stuck_jobs += 1
            raise TimeoutError
        self._held += 1
        self._on_the_way.append(self._asked)
        arrived, self._asked = self._on_the_way.popleft(), {}
        self.applied |= arrived
        duration_us = max(self.applied["FrameDurationLimits"][0], 1e6 / self._mode[2])
        self._clock_us += duration_us
        return CompletedRequest(self, self._expose(duration_us) | self._move_lens(arrived), self._clock_us)

    @contextmanager
    def captured_request(self, wait: float | None = None) -> Iterator[CompletedRequest]:
        request = self.capture_request(wait)
        try:
            yield request
        finally:
            request.release()

    def cancel_all_and_flush(self) -> None:
        self._stuck_jobs = 0

    def stop(self) -> None:
        if self._stuck_jobs:
            raise WouldHang
        self.started = False

    def close(self) -> None:
        self.stop()
        self.is_open, self.rig.tuning = False, None

    def _expose(self, duration_us: float) -> Config:
        self._light_us *= (min(self.rig.needed_us, MAX_AUTO_LIGHT_US) / self._light_us) ** 0.2
        min_gain, max_gain, _ = self.camera_controls["AnalogueGain"]
        fixed_us, fixed_gain = self.applied.get("ExposureTime"), self.applied.get("AnalogueGain")
        automatic_us = max(min(self._light_us / min_gain, 27_000), self._light_us / max_gain)
        exposure_us = min(fixed_us or automatic_us, duration_us)
        gain = min(max(fixed_gain or self._light_us / exposure_us, min_gain), max_gain)
        digital_gain = 1.0 if fixed_us and fixed_gain else max(1.0, self._light_us / exposure_us / gain)
        metadata = {"ExposureTime": int(exposure_us), "AnalogueGain": gain, "DigitalGain": digital_gain}
        return metadata if self.rig.mono else metadata | {"ColourGains": self._balance_white()}

    def _balance_white(self) -> tuple[float, ...]:
        if self.applied.get("AwbEnable", True):
            self._awb_frames += 1
            if self._awb_frames % AWB_PERIOD_FRAMES == 0:
                self._awb_target = np.array(self.rig.colour_gains)
            self._colour_gains = self._colour_gains + AWB_SPEED * (self._awb_target - self._colour_gains)
        else:
            self._colour_gains = self._awb_target = np.array(self.applied["ColourGains"])
        return tuple(self._colour_gains.tolist())

    def _move_lens(self, arrived: Config) -> Config:
        if not self._has_motor:
            return {}
        if self.applied.get("AfMode", AfModeEnum.Manual) == AfModeEnum.Manual:
            self._scan, self._focus, self._lens = 0, AfStateEnum.Idle, arrived.get("LensPosition", self._lens)
        elif "AfTrigger" in arrived:
            self._scan = SCAN_FRAMES if self.rig.dioptres else DARK_SCAN_FRAMES
            self._focus, self._lens = AfStateEnum.Scanning, 7.0
        elif self._scan:
            self._scan -= 1
            if not self._scan:
                self._focus = AfStateEnum.Focused if self.rig.dioptres else AfStateEnum.Failed
                self._lens = self.rig.dioptres or self._lens
        return {"AfState": int(self._focus), "LensPosition": self._lens}

    def _picture(self, name: str) -> Image:
        if name not in self._pictures:
            self._pictures[name] = self._render(**self._config[name])
        return self._pictures[name].copy()

    def _render(self, size: Size, format: str) -> Image:
        seen = np.array(self._mode[3]) / self._modes[-1][3]
        left, top = np.round((1 - seen) / 2 * self.rig.scene.shape[1::-1]).astype(int)
        bgr: Image = cv2.resize(self.rig.scene[top : -top or None, left : -left or None], size)
        if format == "RGB888":  # libcamera names the bytes from the other end
            return bgr
        if format == "XBGR8888":
            return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGBA)
        padded = cv2.copyMakeBorder(
            bgr, 0, 0, 0, -size[0] % (128 if self.rig.pi5 else 64), cv2.BORDER_CONSTANT
        )
        if self._config["colour_space"] == "Rec709":
            padded = cv2.transform(padded, BT709_THROUGH_BT601)
        return cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420)
