"""Opening a zip that somebody sent, within limits."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from scorer.rules.allowed import Invalid

_END_RECORD, _END_RECORD_REACH = b"PK\x05\x06", 66_000  # its mark, and how far from the end it may lie
_MAX_DIRECTORY_BYTES = 300  # for each entry; ours take under 100
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


def is_zip(file: IO[bytes]) -> bool:
    start = file.read(2)
    file.seek(0)
    return start == b"PK"


@contextmanager
def open_zip(file: IO[bytes], what: str, *, max_entries: int, max_bytes: int) -> Iterator["Archive"]:
    """Raises `Invalid`, also for damage that shows only on reading. `what` is "report" or "export"."""
    too_many = Invalid(f"This {what} holds more than {max_entries:,} files.")
    if _directory_bytes(file) > max_entries * _MAX_DIRECTORY_BYTES:  # zipfile would read it all first
        raise too_many
    try:
        with zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
            if len(entries) > max_entries:
                raise too_many
            if sum(entry.file_size for entry in entries) > max_bytes:
                raise Invalid(f"This {what} unpacks to more than {max_bytes // 10**6} MB.")
            if any(entry.flag_bits & 1 for entry in entries):
                raise Invalid(f"This {what} has a password; save it again without one.")
            if any(
                entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries
            ):
                raise Invalid(f"This {what} is compressed in an unusual way; save it as a plain zip.")
            if any(entry.header_offset < 0 for entry in entries):
                raise zipfile.BadZipFile
            yield Archive(archive, what)
    except _FAULTS as error:
        raise Invalid(f"This {what} is cut short or damaged.") from error


class Archive:
    """Nothing is ever unpacked to a path that the zip names."""

    def __init__(self, archive: zipfile.ZipFile, what: str) -> None:
        self._archive, self._what = archive, what

    def folder_of(self, name: str) -> dict[str, zipfile.ZipInfo]:
        """The entries beside and below the file of that name, which re-zipping may have put in a folder."""
        entries = [entry for entry in self._archive.infolist() if not entry.is_dir()]
        found = [entry.filename for entry in entries if entry.filename.rpartition("/")[2] == name]
        if not found:
            raise Invalid(f"This zip is not a shotrock {self._what}: it has no {name}.")
        folder = min(found, key=len).removesuffix(name)
        return {e.filename.removeprefix(folder): e for e in entries if e.filename.startswith(folder)}

    def open(self, entry: zipfile.ZipInfo) -> IO[bytes]:
        return self._archive.open(entry)

    def read(self, entry: zipfile.ZipInfo, max_bytes: int) -> bytes:
        self.check_size(entry, max_bytes)
        with self.open(entry) as file:
            return file.read(max_bytes)  # with no size, it would inflate all that a false header hides

    def check_size(self, entry: zipfile.ZipInfo, max_bytes: int) -> None:
        if entry.file_size > max_bytes:
            raise Invalid(f"A file in this {self._what} is larger than {max_bytes // 10**6} MB.")


def _directory_bytes(file: IO[bytes]) -> int:
    file.seek(max(0, file.seek(0, 2) - _END_RECORD_REACH))
    _, mark, record = file.read().rpartition(_END_RECORD)
    return int.from_bytes(record[8:12], "little") if mark else 0
