"""One file to attach to a bug report.

It is built from a list of what goes in, so the PIN, the hotspot's password and the games cannot.
"""

import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import cv2

from firmware.doctor.finding import Finding
from firmware.doctor.system import output_of
from scorer.boards.store import ProfileStore
from scorer.images.picture import Picture

LOG_LINES = 300
# The journal may still hold the PIN and join key, which earlier releases printed there.
_SECRET_LINE = re.compile(r"^.*(\bPIN\b|key=).*$", re.MULTILINE)


def write_bug_report(
    path: Path, findings: Sequence[Finding], store: ProfileStore, picture: Picture | None
) -> None:
    """A ZIP file. Raises `OSError`, and never replaces a file."""
    log = output_of("journalctl", "--unit=shotrock", f"--lines={LOG_LINES}", "--no-pager", "--no-hostname")
    packages = sorted({f"{package.name} {package.version}" for package in metadata.distributions()})
    with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as report:
        report.writestr("doctor.txt", "".join(f"{f.status:6}{f.check:10}{f.message}\n" for f in findings))
        report.writestr("packages.txt", "\n".join(packages))
        report.writestr("log.txt", _SECRET_LINE.sub("(left out)", log))
        for saved in store.all():
            with suppress(OSError):  # the findings say so already
                report.writestr(f"boards/{saved.path.name}", saved.path.read_bytes())
        if picture is not None:
            report.writestr("picture.png", cv2.imencode(".png", picture.bgr)[1].tobytes())
