"""Letting exposure, white balance and focus settle, and then locking them."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from calibration.arrays import Floats
from firmware.pi import flicker

Metadata = dict[str, Any]

CONTROL_DELAY_FRAMES = 8  # a control passes through the queued requests and then the sensor's own delay
STEADY_FRAMES = 5
STEADY_SHARE = 0.02
MOST_FRAMES = 45  # two to three seconds; whatever is still wandering then is locked where it is
RIPPLE_FRAMES = 5
ROW_STEP_PX = 8


class Automatics:
    """`capture` waits for a frame and gives its metadata and grey picture."""

    def __init__(self, camera: Any, enums: Any, capture: Callable[[], tuple[Metadata, Floats]]) -> None:
        self._camera = camera
        self._enums = enums
        self._capture = capture
        self._pulses_us = list(flicker.PULSES_US)  # the likelier first
        self._lens_position: float | None = None

    def settle(self) -> None:
        if self._has("ExposureTime", "AnalogueGain"):
            # Zero means automatic, both before and after libcamera gained its separate mode controls.
            self._set(ExposureTime=0, AnalogueGain=0.0, AwbEnable=True)
            self._lock_light(self._steady_frames())
        if self._has("AfMode", "AfTrigger", "LensPosition"):
            self._lock_focus()

    def _has(self, *names: str) -> bool:
        return set(names) <= set(self._camera.camera_controls)

    def _set(self, **controls: object) -> None:
        """Set the controls that this camera has, and wait until its frames show them."""
        self._camera.set_controls({name: value for name, value in controls.items() if self._has(name)})
        for _ in range(CONTROL_DELAY_FRAMES):
            self._capture()

    def _steady_frames(self) -> Floats:
        """Exposure x gain, and the red and blue gains, once they have stopped changing."""
        recent: deque[tuple[float, ...]] = deque(maxlen=STEADY_FRAMES)
        for _ in range(MOST_FRAMES):
            metadata, _ = self._capture()
            light_us = metadata["ExposureTime"] * metadata["AnalogueGain"]
            recent.append((light_us, *metadata.get("ColourGains", (1.0, 1.0))))
            spread = np.ptp(np.array(recent), axis=0) / np.mean(recent, axis=0)
            if len(recent) == STEADY_FRAMES and spread.max() < STEADY_SHARE:
                break
        steady: Floats = np.median(recent, axis=0)
        return steady

    def _lock_light(self, steady: Floats) -> None:
        light_us, red, blue = steady.tolist()
        gains = self._camera.camera_controls["AnalogueGain"][:2]

        def lock(pulse_us: float) -> float:
            exposure_us, gain = flicker.whole_pulses(light_us, pulse_us, gains)
            self._set(ExposureTime=exposure_us, AnalogueGain=gain, AwbEnable=False, ColourGains=(red, blue))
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

    def _lock_focus(self) -> None:
        state = self._enums.AfStateEnum
        self._set(AfMode=self._enums.AfModeEnum.Auto, AfTrigger=self._enums.AfTriggerEnum.Start)
        for _ in range(MOST_FRAMES):
            metadata, _ = self._capture()
            if metadata.get("AfState") in (state.Focused, state.Failed):
                break
        # A scan that fails, as in the dark, must not spoil a focus that was good.
        if metadata.get("AfState") == state.Focused or self._lens_position is None:
            self._lens_position = metadata.get("LensPosition", self._lens_position)
        position = {} if self._lens_position is None else {"LensPosition": float(self._lens_position)}
        self._set(AfMode=self._enums.AfModeEnum.Manual, **position)
