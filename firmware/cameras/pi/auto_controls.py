"""Letting exposure, white balance and focus settle, and then locking them."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from calibration.arrays import Image
from firmware.cameras.pi import flicker

Metadata = dict[str, Any]

CONTROL_DELAY_FRAMES = 8  # a control passes through the queued requests and then the sensor's own delay
# White balance is estimated every ten frames, and its gains go 5% of the remaining way in each frame.
# Gains that move by 1% over twelve frames have about as far still to go.
STEADY_FRAMES = 12
MAX_SPREADS = (0.02, 0.01, 0.01)  # of the exposure, and of the red and blue gains
MAX_SETTLE_FRAMES = 110  # enough for gains that must double; what still wanders then is locked where it is
MAX_FOCUS_FRAMES = 150  # a scan by contrast takes 48 to 73 frames, and 109 in the dark
DEFAULT_DIOPTRES = 2.0  # half a metre, the usual height of a camera over a board
BLANKING_US = 1000  # a frame lasts a few rows longer than its exposure
RIPPLE_FRAMES = 5
ROW_STEP_PX = 8


class AutoControls:
    """`capture` waits for a frame and gives its metadata and grey picture."""

    def __init__(self, camera: Any, enums: Any, capture: Callable[[], tuple[Metadata, Image]]) -> None:
        self._camera = camera
        self._enums = enums
        self._capture = capture
        self._pulses_us = list(flicker.PULSES_US)  # the likelier first
        self._dioptres = DEFAULT_DIOPTRES

    def settle(self) -> None:
        if self._has("ExposureTime", "AnalogueGain"):
            # Zero means automatic, both before and after libcamera gained its separate mode controls.
            limits_us = self._frame_limits_us(0)
            self._set(ExposureTime=0, AnalogueGain=0.0, AwbEnable=True, FrameDurationLimits=limits_us)
            self._lock_light(*self._settled_values())
        if self._has("AfMode", "AfTrigger", "LensPosition"):
            self._lock_focus()

    def _has(self, *names: str) -> bool:
        return set(names) <= set(self._camera.camera_controls)

    def _set(self, **controls: object) -> None:
        """Set the controls that this camera has, and wait until its frames show them."""
        self._camera.set_controls({name: value for name, value in controls.items() if self._has(name)})
        for _ in range(CONTROL_DELAY_FRAMES):
            self._capture()

    def _settled_values(self) -> tuple[float, float, float]:
        """Exposure x gains, and the red and blue gains, once they have stopped changing."""
        recent: deque[tuple[float, float, float]] = deque(maxlen=STEADY_FRAMES)
        for _ in range(MAX_SETTLE_FRAMES):
            metadata, _ = self._capture()
            light_us = metadata["ExposureTime"] * metadata["AnalogueGain"] * metadata.get("DigitalGain", 1.0)
            red, blue = metadata.get("ColourGains", (1.0, 1.0))
            recent.append((light_us, red, blue))
            spreads = np.ptp(np.array(recent), axis=0) / np.mean(recent, axis=0)
            if len(recent) == STEADY_FRAMES and (spreads < MAX_SPREADS).all():
                break
        return recent[-1]

    def _lock_light(self, light_us: float, red: float, blue: float) -> None:
        gains = self._camera.camera_controls["AnalogueGain"][:2]

        def lock(pulse_us: float) -> float:
            exposure_us, gain = flicker.whole_pulses(light_us, pulse_us, gains)
            self._set(
                ExposureTime=exposure_us,
                AnalogueGain=gain,
                FrameDurationLimits=self._frame_limits_us(exposure_us),
                AwbEnable=False,
                ColourGains=(red, blue),
            )
            greys = (self._capture()[1] for _ in range(RIPPLE_FRAMES))
            return flicker.ripple([grey[::ROW_STEP_PX].mean(axis=1) for grey in greys])

        likelier, other = self._pulses_us
        first_ripple = lock(likelier)
        if first_ripple <= flicker.STEADY_RIPPLE:
            return
        if lock(other) < first_ripple:
            self._pulses_us.reverse()
        else:
            lock(likelier)

    def _frame_limits_us(self, exposure_us: int) -> tuple[int, int]:
        shortest_us = self._camera.camera_controls.get("FrameDurationLimits", (0,))[0]
        duration_us = flicker.frame_duration_us(max(shortest_us, exposure_us + BLANKING_US))
        return duration_us, duration_us

    def _lock_focus(self) -> None:
        state = self._enums.AfStateEnum
        self._set(AfMode=self._enums.AfModeEnum.Auto, AfTrigger=self._enums.AfTriggerEnum.Start)
        for _ in range(MAX_FOCUS_FRAMES):
            metadata, _ = self._capture()
            if metadata.get("AfState") in (state.Focused, state.Failed):
                break
        # A scan that fails, as in the dark, leaves the lens anywhere, and must not spoil a good focus.
        if metadata.get("AfState") == state.Focused:
            self._dioptres = float(metadata.get("LensPosition", self._dioptres))
        self._set(AfMode=self._enums.AfModeEnum.Manual, LensPosition=self._dioptres)
