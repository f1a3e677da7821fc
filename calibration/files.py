"""Writing a file so that a power cut leaves either the old content or the new."""

import os
import secrets
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

DRAFT_PREFIX = ".saving-"


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace the file, or create it and its folder. Only its owner can read a `private` one.

    Any other file keeps its permissions, and a symbolic link still points to it.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not in a temporary folder, whose owner-only rights a file would inherit on Windows.
    draft = path.with_name(DRAFT_PREFIX + secrets.token_hex(4))
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists() and not private:
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def remove_drafts(folder: Path) -> None:
    """What writes that were cut off have left in a folder, and in those directly below it."""
    for draft in [*folder.glob(f"{DRAFT_PREFIX}*"), *folder.glob(f"*/{DRAFT_PREFIX}*")]:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def _sync_folder(folder: Path) -> None:
    if os.name != "posix":  # Windows cannot open a folder
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
