"""The rate at which a computer can watch frames, and still have time to read rests and serve pages."""

import statistics
from collections import deque

from scorer.live.watch import FRAME_INTERVAL_S

MAX_SHARE = 0.7  # of one core
FRAMES = 30  # whose median is taken, so that a search for the board does not count


class Pace:
    """A lower resolution would save only decoding, and would cost accuracy, so it is the rate that falls."""

    def __init__(self) -> None:
        self._work_s = deque([0.0] * FRAMES, maxlen=FRAMES)

    def note(self, work_s: float) -> None:
        self._work_s.append(work_s)

    @property
    def interval_s(self) -> float:
        return statistics.median(self._work_s) / MAX_SHARE

    @property
    def slowed_to_fps(self) -> int | None:
        """None while it is near the rate at which frames are looked at anyway."""
        return max(round(1 / self.interval_s), 1) if self.interval_s > 1.5 * FRAME_INTERVAL_S else None
