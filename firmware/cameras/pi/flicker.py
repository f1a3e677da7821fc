"""Exposures that do not see lamps flicker.

A lamp pulses twice in each mains cycle, and an exposure of a whole number of pulses gathers the same light
whenever it starts. Nobody tells us the mains frequency, so the camera tries both.
"""

import math
from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats

PULSES_US = (1e6 / 100, 1e6 / 120)  # at 50 Hz and at 60 Hz
MAX_EXPOSURE_US = 34_000  # beyond this a spinning coin smears into a still disc
MAX_DIM_EXPOSURE_US = 70_000  # once the gain has run out; as far as the automatic exposure goes
MIN_FRAME_US = 45_000  # more frames than these only heat the Pi
FRAME_STEP_US = 500
MIN_DRIFT = 0.2  # of a pulse, from frame to frame
OVEREXPOSURE = 1.15  # so much extra light is worth taking to reach a whole pulse
STEADY_RIPPLE = 0.002  # a row's brightness varies less than this through noise alone


def frame_duration_us(shortest_us: int) -> int:
    """A frame time out of step with both frequencies, so that flicker moves and can be seen."""
    duration = max(MIN_FRAME_US, shortest_us)
    while not all(MIN_DRIFT <= duration / pulse % 1 <= 1 - MIN_DRIFT for pulse in PULSES_US):
        duration += FRAME_STEP_US
    return duration


def whole_pulses(light_us: float, pulse_us: float, gains: tuple[float, float]) -> tuple[int, float]:
    """Split exposure x gain into the longest whole number of pulses and a gain within `gains`.

    Light too bright for a single pulse is nearly always daylight, and gets the short exposure that it needs.
    """
    min_gain, max_gain = gains
    wanted = int(OVEREXPOSURE * light_us / min_gain / pulse_us)
    needed = min(math.ceil(light_us / max_gain / pulse_us), int(MAX_DIM_EXPOSURE_US / pulse_us))
    pulses = min(wanted, max(int(MAX_EXPOSURE_US / pulse_us), needed))
    exposure_us = pulses * pulse_us if pulses else light_us / min_gain
    return max(1, round(exposure_us)), float(np.clip(light_us / exposure_us, min_gain, max_gain))


def ripple(row_means: Sequence[Floats]) -> float:
    """How much the rows' brightness varies over some frames. The median ignores a passing hand."""
    rows = np.array(row_means)
    return float(np.median(rows.std(axis=0) / np.maximum(rows.mean(axis=0), 1)))
