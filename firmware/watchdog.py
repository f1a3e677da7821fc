"""Telling systemd that the service is ready and still well, as sd_notify(3) describes."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

BEATS_PER_TIMEOUT = 4
# Opening and settling a camera takes ten seconds, and a hard picture as long again on a Pi 4.
LOOP_SILENCE_S = 60.0
# Reopening does not cure every fault of a camera's driver; a new process is the next remedy.
CAMERA_SILENCE_S = 90.0


def notify(message: str) -> None:
    """Does nothing unless systemd started this process and is listening."""
    address = os.environ.get("NOTIFY_SOCKET", "")
    if not address.startswith(("/", "@")):
        return
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.settimeout(1)
            sender.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)
    except OSError as error:
        log.warning("systemd could not be told %r: %s", message, error)


def camera_fault(last_pass_s: float, last_frame_s: float | None, now_s: float) -> str | None:
    """Why the camera loop needs a new process, if it does.

    Only a camera that has worked in this process can ask for one. A camera that is dead from the start would
    otherwise interrupt, again and again, a game that is being scored by hand.
    """
    if last_frame_s is None:
        return None
    if now_s - last_pass_s > LOOP_SILENCE_S:
        return "the camera loop is stuck"
    if now_s - last_frame_s > CAMERA_SILENCE_S:
        return "the camera stopped, and reopening it has not helped"
    return None


@contextmanager
def watched(fault: Callable[[], str | None]) -> Iterator[None]:
    """Report ready, then feed the watchdog for as long as `fault` finds none. It may block for ever."""
    stopping = threading.Event()

    def feed(interval_s: float) -> None:
        while not stopping.wait(interval_s):
            if found := fault():
                log.error("systemd will restart shotrock unless this passes: %s.", found)
            else:
                notify("WATCHDOG=1")

    timeout_us = os.environ.get("WATCHDOG_USEC", "")
    if timeout_us.isdecimal() and int(timeout_us) > 0:
        interval_s = int(timeout_us) / 1e6 / BEATS_PER_TIMEOUT
        threading.Thread(target=feed, args=(interval_s,), name="watchdog", daemon=True).start()
    notify("READY=1")
    try:
        yield
    finally:
        stopping.set()
        notify("STOPPING=1")
