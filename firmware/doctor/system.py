"""Checks of the computer: versions, power, disk and port."""

import errno
import json
import os
import platform
import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException
from importlib import metadata
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from firmware.cameras.discovery import pi_model
from firmware.cameras.pi.camera import import_picamera2
from firmware.cameras.source import CameraAbsent
from firmware.doctor.finding import Finding
from scorer.boards.store import ProfileStore

# An older picamera2 cannot time a capture out.
MIN_VERSIONS = {"OpenCV": (4, 10), "numpy": (1, 24), "picamera2": (0, 3, 21)}
MIN_FREE_MB = 300  # the kept frames' budget, and room for games and pictures
TIMEOUT_S = 5.0
HOT_C = 80  # from which a Pi slows down
# The bits of `vcgencmd get_throttled` that say "at some time since boot".
UNDER_VOLTAGE, TOO_HOT = 1 << 16, 1 << 17 | 1 << 19


def output_of(*command: str) -> str:
    """Empty where the program is missing or hangs."""
    try:
        return subprocess.run(command, capture_output=True, timeout=TIMEOUT_S).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        return ""


def versions() -> Iterator[Finding]:
    found = {"shotrock": metadata.version("shotrock"), "Python": platform.python_version()}
    found |= {"OpenCV": cv2.__version__, "numpy": np.__version__}
    if pi_model():
        try:
            import_picamera2()
            found["picamera2"] = metadata.version("picamera2")
        except CameraAbsent as fault:
            yield Finding("versions", "fault", str(fault))
        except metadata.PackageNotFoundError:
            pass  # it loads, from a checkout of its own
    listed = ", ".join(f"{name} {version}" for name, version in found.items())
    yield Finding("versions", "ok", f"{listed}, on {pi_model() or platform.platform()}.")
    for name, min_version in MIN_VERSIONS.items():
        if name in found and tuple(map(int, re.findall(r"\d+", found[name])[:3])) < min_version:
            fix = "run `sudo apt update && sudo apt full-upgrade`" if name == "picamera2" else "install again"
            yield Finding(
                "versions", "fault", f"{name} is older than {'.'.join(map(str, min_version))}: {fix}."
            )


def power() -> Iterator[Finding]:
    if heat := re.fullmatch(r"temp=([\d.]+)'C\s*", output_of("vcgencmd", "measure_temp")):
        is_hot = float(heat[1]) >= HOT_C
        yield Finding(
            "heat", "note" if is_hot else "ok", f"{heat[1]} °C{': give it a heat sink or a fan' * is_hot}."
        )
    throttled = re.fullmatch(r"throttled=(0x[0-9a-f]+)\s*", output_of("vcgencmd", "get_throttled"))
    if throttled is None:
        return
    bits = int(throttled[1], 16)
    if bits & UNDER_VOLTAGE:
        yield Finding("power", "fault", "The supply's voltage has dipped: use the official power supply.")
    elif bits & TOO_HOT:
        yield Finding("power", "note", "The Pi has slowed down to keep cool: give it a heat sink or a fan.")
    else:
        yield Finding("power", "ok", "No dips or overheating since the Pi started.")


def disk(data_dir: Path) -> Finding:
    try:
        folder = next(path for path in (data_dir, *data_dir.absolute().parents) if path.exists())
        with tempfile.TemporaryFile(dir=folder):
            free_mb = shutil.disk_usage(folder).free / 1e6
    except OSError as error:
        fix = "the card may be failing, so back it up" if error.errno == errno.EROFS else "check who owns it"
        return Finding("disk", "fault", f"{data_dir} cannot be written ({error.strerror}): {fix}.")
    if free_mb < MIN_FREE_MB:
        return Finding("disk", "fault", f"Only {free_mb:.0f} MB are free for {data_dir}: delete something.")
    return Finding("disk", "ok", f"{free_mb / 1e3:.1f} GB free for {data_dir}.")


def profiles(store: ProfileStore) -> Iterator[Finding]:
    boards = store.all()
    for saved in boards:
        if saved.fault:
            yield Finding("profiles", "fault", f"{saved.fault} Fix that line, or set the board up again.")
    if names := [saved.name for saved in boards if saved.profile]:
        yield Finding("profiles", "ok", f"{', '.join(names)}.")


def ask_server(port: int, path: str) -> bytes | None:
    """What the shotrock on this machine answers, or None if it does not."""
    connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)
    try:
        connection.request("GET", f"/api/v1{path}")
        answer = connection.getresponse()
        return answer.read() if answer.status == 200 and answer.getheader("Server") == "shotrock" else None
    except (OSError, HTTPException):
        return None
    finally:
        connection.close()


def server_state(port: int) -> dict[str, Any] | None:
    answer = ask_server(port, "/state")
    return None if answer is None else dict(json.loads(answer))


def idle_port(port: int, *, is_service: bool) -> Finding:
    """For a port on which shotrock does not answer."""
    try:
        socket.create_server(("", port)).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            fix = "run the installer again with --port 8080" if is_service else "choose another with --port"
            return Finding("port", "fault", f"Another program holds port {port}: stop it, or {fix}.")
        if not is_service:
            cause = os.strerror(error.errno or 0)
            return Finding("port", "fault", f"Port {port} cannot be used ({cause}): choose one above 1023.")
    if is_service:
        fix = "run `sudo systemctl restart shotrock`; `journalctl -u shotrock -n 30` says why it stopped"
        return Finding("port", "fault", f"The service does not answer on port {port}: {fix}.")
    return Finding("port", "ok", f"Port {port} is free for `shotrock serve`.")
