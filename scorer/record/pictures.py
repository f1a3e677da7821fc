"""The pictures kept with ends, within a disk budget."""

import logging
import re
import secrets
import threading
from pathlib import Path

from scorer.record.files import write_whole

BUDGET_BYTES = 200_000_000  # about a thousand ends, and a small part of the smallest SD card
_NAME = re.compile(r"\d{8}-[0-9a-f]{8}\.jpg")


class KeptPictures:
    """The oldest pictures make room for new ones. They are numbered, since a Pi's clock jumps."""

    def __init__(self, folder: Path, budget_bytes: int = BUDGET_BYTES) -> None:
        self._folder = folder
        self._budget_bytes = budget_bytes
        self._lock = threading.Lock()

    def keep(self, jpeg: bytes) -> str | None:
        """The picture's name; None if it could not be written, which must not cost the end its score."""
        with self._lock:
            try:
                kept = sorted(path for path in self._folder.glob("*.jpg") if _NAME.fullmatch(path.name))
                name = f"{int(kept[-1].name[:8]) + 1 if kept else 1:08}-{secrets.token_hex(4)}.jpg"
                used = len(jpeg)
                for path in reversed(kept):
                    used += path.stat().st_size
                    if used > self._budget_bytes:
                        path.unlink()
                write_whole(self._folder / name, jpeg)
            except OSError as error:
                logging.getLogger(__name__).warning("The end's picture was not kept: %s", error)
                return None
        return name

    def read(self, name: str) -> bytes | None:
        try:
            return (self._folder / name).read_bytes() if _NAME.fullmatch(name) else None
        except OSError:
            return None
