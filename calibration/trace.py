"""Timings and pictures of the stages, for `--debug`."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from calibration.arrays import Image


@dataclass(frozen=True)
class Stage:
    name: str
    seconds: float
    draw: Callable[[], Image]  # called only when somebody wants the picture


@dataclass
class Trace:
    stages: list[Stage] = field(default_factory=list)
    _last_s: float = field(default_factory=time.perf_counter)

    def done(self, name: str, draw: Callable[[], Image]) -> None:
        """Note that a stage has just ended."""
        now_s = time.perf_counter()
        self.stages.append(Stage(name, now_s - self._last_s, draw))
        self._last_s = now_s
