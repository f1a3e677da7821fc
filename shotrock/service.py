"""The server that `doctor` and `card` are about: the installed service, or else a plain `shotrock serve`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from firmware.settings import DATA_DIR, installed
from shotrock.commands import options
from shotrock.commands.serve import DEFAULT_PORT, data_folder


@dataclass(frozen=True)
class Service:
    port: int
    data_dir: Path
    camera: str
    is_installed: bool = False

    @contextmanager
    def as_its_user(self) -> Iterator[None]:
        """Under sudo, act as the folder's owner, who could not read a file that root had made there."""
        if sys.platform == "win32" or os.geteuid() != 0 or not self.data_dir.is_dir():
            yield
            return
        owner, own_group = self.data_dir.stat(), os.getegid()
        os.setegid(owner.st_gid)
        os.seteuid(owner.st_uid)
        try:
            yield
        finally:
            os.seteuid(0)
            os.setegid(own_group)


def find_service(port: int | None, data_dir: Path | None, camera: str | None = None) -> Service:
    """Naming a folder means a server of one's own, to which the service's settings do not apply."""
    try:
        settings = None if data_dir else installed()
    except PermissionError:
        options.stop("The service's settings and games are private to it; run this again with sudo.", 1)
    if settings:
        return Service(port or settings.port, DATA_DIR, camera or settings.camera, is_installed=True)
    return Service(port or DEFAULT_PORT, data_folder(data_dir), camera or "auto")
