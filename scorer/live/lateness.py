"""Places what the players do among the frames, which may come late."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

SLACK_S = 1.0  # frames are always a little late
MAX_LAG_S = 90.0  # more than a phone keeps
DRIFT = 0.02  # by which the frames' clock may run slow
CATCHING_UP_S = 0.5


class Lateness(Generic[T]):
    """The least delay of any frame is taken for none, which relates the frames' clock to the machine's."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._offset_s = self._rest_offset_s = math.inf  # the machine's time, less the frames'
        self._frame_s = -math.inf
        self._acts: deque[tuple[float, T]] = deque()

    def __bool__(self) -> bool:
        """Whether any act is waiting for its frames."""
        return bool(self._acts)

    def note_frame(self, at_s: float) -> None:
        drifted_s = self._offset_s + DRIFT * (at_s - self._frame_s) if at_s >= self._frame_s else math.inf
        offset_s, self._frame_s = self._clock() - at_s, at_s
        self._offset_s = offset_s if offset_s - drifted_s > MAX_LAG_S else min(offset_s, drifted_s)

    def is_catching_up(self) -> bool:
        """Whether frames have come faster than they were taken, since this was last asked."""
        before_s, self._rest_offset_s = self._rest_offset_s, self._offset_s
        return math.isfinite(before_s) and self._offset_s < before_s - CATCHING_UP_S

    def note_act(self, act: T) -> None:
        """From any thread."""
        self._acts.append((self._clock(), act))

    def due(self, at_s: float) -> Iterator[T]:
        """The acts that had happened by the time of a frame, the oldest first."""
        while self._acts and self._acts[0][0] - self._offset_s <= at_s + SLACK_S:
            yield self._acts.popleft()[1]
