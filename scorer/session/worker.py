"""Where measuring runs: outside the session's lock, one job at a time."""

import ctypes
import platform
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from scorer.rules.allowed import Refused

T = TypeVar("T")

QUEUE_LENGTH = 4  # with the running job; nobody waits longer than that on a Pi


class Busy(Refused):
    """The queue is full."""


def _release_freed_memory() -> None:
    """glibc keeps what the last photo's decoder freed, up to 200 MB, and the next may not fit in its gaps."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class Worker:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="measure")
        self._places = threading.Semaphore(QUEUE_LENGTH)

    def submit(self, job: Callable[[], T]) -> Future[T]:
        if not self._places.acquire(blocking=False):
            raise Busy("Other pictures are being measured; try again in a moment.")

        def work() -> T:
            try:
                _release_freed_memory()
                return job()
            finally:
                self._places.release()

        return self._pool.submit(work)

    def run(self, job: Callable[[], T]) -> T:
        return self.submit(job).result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
