"""The date, on a box that may have no clock of its own."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

# A Pi without a network wakes at the time it was switched off, so an unset clock is always behind.
UNSET_IF_BEHIND_S = 600
_LATEST_S = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


class Clock:
    def __init__(
        self, is_set: Callable[[], bool] = lambda: False, wall_s: Callable[[], float] = time.time
    ) -> None:
        """`is_set` says whether the system vouches for its own clock."""
        self._is_set = is_set
        self._wall_s = wall_s
        self._tablet_at_boot_s: float | None = None

    def hear(self, tablet_s: float) -> None:
        """Note a joined screen's time, in seconds since 1970."""
        if 0 < tablet_s < _LATEST_S:
            self._tablet_at_boot_s = tablet_s - time.monotonic()

    def now(self) -> str:
        return datetime.fromtimestamp(self.now_s(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def now_s(self) -> float:
        now_s = self._wall_s()
        if self._tablet_at_boot_s is not None:
            tablet_s = self._tablet_at_boot_s + time.monotonic()
            if tablet_s - now_s > UNSET_IF_BEHIND_S and not self._is_set():
                now_s = tablet_s
        return now_s
