"""The last photos that were measured, on the disk, so that a restart before Record loses none."""

import io
import logging
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO

from scorer.storage.attachments import Attachments

KEPT_PHOTOS = 8
_PHOTO_ID, _NOTE_ID = re.compile("[0-9a-f]{16}"), re.compile("[0-9a-f]{16}-[0-9a-f]{8}")

log = logging.getLogger(__name__)


class PendingPhotos:
    """A folder for each photo, with a note for each of its readings. A failed write costs only that copy."""

    def __init__(self, folder: Path, attachments: Attachments) -> None:
        self._folder, self._attachments = folder / "pending", attachments

    def keep_photo(self, photo_id: str, original: IO[bytes], view_id: str = "") -> None:
        """With a `view_id`, it is a further view of the same position."""
        size_bytes, path = original.seek(0, io.SEEK_END), self.photo_path(photo_id, view_id)
        try:
            newest_first = sorted(self._folder.glob("*"), key=lambda path: -path.stat().st_mtime)
            for old in newest_first[KEPT_PHOTOS - 1 :] if not path.parent.exists() else ():
                shutil.rmtree(old)
            self._attachments.make_room(size_bytes)
            if size_bytes > self._attachments.spare_bytes:
                raise OSError("the room that is left is for scores")
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            original.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(original, copy)
        except OSError as error:
            with suppress(OSError):
                path.unlink()
            log.warning("A photo will not last over a restart: %s", error)

    def keep_note(self, note_id: str, text: str) -> None:
        """Its id is its photo's, a hyphen and eight digits."""
        try:
            self._note_path(note_id).write_text(text, "utf-8")
        except OSError as error:
            log.debug("A reading will not last over a restart: %s", error)

    def photo_path(self, photo_id: str, view_id: str = "") -> Path:
        if not (_PHOTO_ID.fullmatch(photo_id) and _PHOTO_ID.fullmatch(view_id or photo_id)):
            raise FileNotFoundError
        return self._folder / photo_id / f"photo{view_id}"

    def note(self, note_id: str) -> bytes:
        """Raises OSError."""
        return self._note_path(note_id).read_bytes()

    def _note_path(self, note_id: str) -> Path:
        if not _NOTE_ID.fullmatch(note_id):
            raise FileNotFoundError
        return self._folder.joinpath(*note_id.split("-"))
