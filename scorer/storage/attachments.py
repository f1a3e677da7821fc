"""The files kept with ends, within disk budgets: pictures, and the frames that reproduce a call."""

import errno
import logging
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from calibration.files import write_atomically

PICTURES_BYTES = 200_000_000  # over a thousand ends, and a small part of the smallest SD card
FRAMES_BYTES = 200_000_000  # about 100 ends; a wrong call is reported soon or never
FREED_BYTES = 5_000_000  # at a time, on a full disk: an evening's scores and replays


class KeptFiles:
    """The oldest files make room for new ones. They are numbered, since a Pi's clock jumps."""

    def __init__(
        self, folder: Path, suffix: str, budget_bytes: int, free_space: Callable[[], bool] | None = None
    ) -> None:
        """`free_space` is called when the disk is full, and says whether it deleted anything."""
        self.folder = folder
        self._pattern = re.compile(rf"[0-9]{{8}}-[0-9a-f]{{8}}\.{suffix}")
        self._suffix = suffix
        self._budget_bytes = budget_bytes
        self._free_space = free_space or self.drop_oldest
        self._lock = threading.RLock()

    def is_name(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(name))

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(path.name for path in self.folder.glob("*") if self.is_name(path.name))

    def has(self, name: str | None) -> bool:
        return bool(name and self.is_name(name) and (self.folder / name).is_file())

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes() if self.is_name(name) else None
        except OSError:
            return None

    def keep(self, content: bytes) -> str | None:
        """The file's name; None if it could not be written, which must not cost the end its score."""
        with self._lock:
            try:
                number = max((int(name[:8]) for name in self.names()), default=0) + 1
                name = f"{min(number, 99_999_999):08}-{secrets.token_hex(4)}.{self._suffix}"
                self.trim(len(content))
                self._write(name, content)
            except OSError as error:
                logging.getLogger(__name__).warning("A file of the end was not kept: %s", error)
                return None
        return name

    def restore(self, name: str, content: bytes) -> None:
        """Put back an exported file, under the name by which its game knows it. Raises OSError."""
        if self.is_name(name) and not self.has(name):
            write_atomically(self.folder / name, content, private=True)

    def trim(self, room_bytes: int = 0) -> None:
        """Delete the oldest files until the budget has this much room."""
        with self._lock:
            used = room_bytes
            for name in reversed(self.names()):
                used += (self.folder / name).stat().st_size
                if used > self._budget_bytes:
                    (self.folder / name).unlink()

    def drop_oldest(self) -> bool:
        """Whether any space was freed."""
        freed = 0
        with self._lock, suppress(OSError):
            for path in (self.folder / name for name in self.names()):
                size = path.stat().st_size
                path.unlink()
                freed += size
                if freed >= FREED_BYTES:
                    break
        return freed > 0

    def _write(self, name: str, content: bytes) -> None:
        try:
            write_atomically(self.folder / name, content, private=True)
        except OSError as error:
            if not (is_disk_full(error) and self._free_space()):
                raise
            write_atomically(self.folder / name, content, private=True)


class Attachments:
    def __init__(self, folder: Path) -> None:
        self.frames = KeptFiles(folder / "frames", "zip", FRAMES_BYTES)
        self.pictures = KeptFiles(folder / "pictures", "jpg", PICTURES_BYTES, self.free_space)

    def by_folder(self) -> dict[str, KeptFiles]:
        return {files.folder.name: files for files in (self.pictures, self.frames)}

    def free_space(self) -> bool:
        """Frames go first, then pictures. Scores and replays never do."""
        return self.frames.drop_oldest() or self.pictures.drop_oldest()


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)
