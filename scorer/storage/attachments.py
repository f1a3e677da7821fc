"""The files kept with ends. Pictures stay; the frames that reproduce a call can be spared."""

import errno
import logging
import os
import re
import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from calibration.files import write_atomically

FRAMES_BYTES = 200_000_000  # about 100 ends; a wrong call is reported soon or never
RESERVE_BYTES = 20_000_000  # that frames leave free on the disk: an evening's scores and photos


class KeptFiles:
    """A folder of files under names of our own. Each bears the time of its end as its time of change."""

    def __init__(self, folder: Path, suffix: str) -> None:
        self.folder = folder
        self._pattern = re.compile(rf"[0-9]{{8}}-[0-9a-f]{{8}}\.{suffix}")
        self._suffix = suffix

    def is_name(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(name))

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*") if self.is_name(path.name))

    def oldest_first(self) -> list[tuple[float, str, int]]:
        """The time, name and size of each."""
        facts = ((name, (self.folder / name).stat()) for name in self.names())
        return sorted((fact.st_mtime, name, fact.st_size) for name, fact in facts)

    def has(self, name: str | None) -> bool:
        return bool(name and self.is_name(name) and (self.folder / name).is_file())

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes() if self.is_name(name) else None
        except OSError:
            return None

    def keep(self, content: bytes, at_s: float) -> str | None:
        """The file's name; None if it could not be written."""
        name = f"{int(at_s / 60) % 10**8:08}-{secrets.token_hex(4)}.{self._suffix}"
        try:
            self.write(name, content, at_s)
        except OSError as error:
            logging.getLogger(__name__).warning("A file of the end was not kept: %s", error)
            return None
        return name

    def write(self, name: str, content: bytes, at_s: float) -> None:
        write_atomically(self.folder / name, content, private=True)
        os.utime(self.folder / name, (at_s, at_s))


class Attachments:
    def __init__(self, folder: Path, now_s: Callable[[], float]) -> None:
        self.pictures = KeptFiles(folder / "pictures", "jpg")
        self.frames = KeptFiles(folder / "frames", "zip")
        self.now_s = now_s
        self._folder = folder
        self._lock = threading.RLock()

    @property
    def spare_bytes(self) -> int:
        """How much may be added to the disk before frames have to go. Negative once they do."""
        return shutil.disk_usage(self._folder).free - RESERVE_BYTES

    @property
    def frames_room_bytes(self) -> int:
        with self._lock:
            return FRAMES_BYTES - sum(size for _, _, size in self.frames.oldest_first())

    def keep_picture(self, jpeg: bytes) -> str | None:
        self.make_room(len(jpeg))
        return self.pictures.keep(jpeg, self.now_s())

    def keep_frames(self, content: bytes) -> str | None:
        with self._lock, suppress(OSError):
            if self._has_made_room_for_frames(len(content)):
                # A Pi's clock may go back, and these are the newest whatever it says.
                times_s = (at_s + 1 for at_s, _, _ in self.frames.oldest_first())
                return self.frames.keep(content, max([self.now_s(), *times_s]))
        return None

    def take_over(self, other: "Attachments") -> None:
        """Its files, under their own names and within the usual bounds."""
        with self._lock:
            for at_s, name, size in other.pictures.oldest_first():
                self.make_room(size)
                self.pictures.write(name, other.pictures.read(name) or b"", at_s)
            for at_s, name, size in other.frames.oldest_first():
                if self._has_made_room_for_frames(size):
                    self.frames.write(name, other.frames.read(name) or b"", at_s)

    def _has_made_room_for_frames(self, size_bytes: int) -> bool:
        self._drop_frames(size_bytes - min(self.frames_room_bytes, self.spare_bytes))
        return size_bytes <= self.spare_bytes

    def make_room(self, size_bytes: int = 0) -> None:
        """On a disk that is nearly full, drop the oldest frames."""
        with suppress(OSError):  # the write that follows will say what is wrong
            if (lacking_bytes := size_bytes - self.spare_bytes) > 0:
                self._drop_frames(lacking_bytes)

    def _drop_frames(self, size_bytes: int) -> None:
        with self._lock:
            for _, name, size in self.frames.oldest_first():
                if size_bytes <= 0:
                    break
                (self.frames.folder / name).unlink()
                size_bytes -= size


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)
