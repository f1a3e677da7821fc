"""Checks that shotrock installs from wheels alone on every supported system. Needs uv, and the network."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "locks" / "run.txt"
PYTHONS = ("3.11", "3.13", "3.15")
AT_ONCE = 6  # each mostly waits for the network
SYSTEMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "macOS 13 on Apple silicon": "aarch64-apple-darwin",
    "macOS 13 on Intel": "x86_64-apple-darwin",
    "Linux on x86-64": "x86_64-manylinux_2_28",
    "Linux on aarch64": "aarch64-manylinux_2_28",
}
# A Pi is not installed from the lock: it keeps the numpy that its picamera2 was built against.
PI_RELEASES = {
    "Raspberry Pi OS Bookworm": ("aarch64-manylinux_2_36", "3.11", "numpy==1.24.2"),
    "Raspberry Pi OS Trixie": ("aarch64-manylinux_2_40", "3.13", "numpy==2.2.4"),
}


def fault(platform: str, python: str, pins: str, *, is_complete: bool) -> str | None:
    """Why the project's dependencies, with these pins, cannot be had as wheels."""
    command = ["uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", python, "pyproject.toml", "-"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    done = subprocess.run(command, input=pins, capture_output=True, text=True, cwd=ROOT, env=environment)
    if done.returncode:
        return done.stderr.strip()
    unlocked = set(done.stdout.split()) - set(pins.split())
    return f"The lock lacks {', '.join(sorted(unlocked))}." if is_complete and unlocked else None


def main() -> int:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        checks = {
            f"{name}, Python {python}": pool.submit(
                fault, platform, python, LOCK.read_text(), is_complete=True
            )
            for name, platform in SYSTEMS.items()
            for python in PYTHONS
        }
        checks |= {name: pool.submit(fault, *pi, is_complete=False) for name, pi in PI_RELEASES.items()}
    faults = {name: check.result() for name, check in checks.items()}
    for name, found in faults.items():
        print(f"{name}: {found or 'every wheel is there'}")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
