"""Work that is done in order behind the frames, so that watching for motion need not wait for it."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from typing import NamedTuple

MAX_BEHIND_S = 6.0  # each rest that waits holds a picture
SLACK_S = 0.5  # by which frames may come faster than they were taken


class _Pending(NamedTuple):
    frame_s: float
    clock_s: float
    done: Future[None]


class Jobs:
    """For the thread that has the frames. With no executor, each job is done at once."""

    def __init__(self, executor: Executor | None, clock: Callable[[], float]) -> None:
        self._executor, self._clock = executor, clock
        self._pending = deque[_Pending]()

    @property
    def has_spare_time(self) -> bool:
        return self._executor is not None and all(job.done.done() for job in self._pending)

    def add(self, job: Callable[[], None], frame_s: float) -> None:
        """Raises what an earlier job raised. Frames from a backlog can wait, so they keep to its pace."""
        if self._executor is None:
            job()
            return
        while self._pending and not self._may_run_on(self._pending[0], frame_s):
            self._pending.popleft().done.result()
        self._pending.append(_Pending(frame_s, self._clock(), self._executor.submit(job)))

    def wait(self) -> None:
        pending, self._pending = self._pending, deque()
        for done in wait([job.done for job in pending]).done:
            done.result()

    def _may_run_on(self, job: _Pending, frame_s: float) -> bool:
        waited_s = self._clock() - job.clock_s
        return not job.done.done() and frame_s - job.frame_s < min(waited_s + SLACK_S, MAX_BEHIND_S)
