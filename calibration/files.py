"""Writing a file so that a power cut leaves either the old content or the new."""

import os
import shutil
import tempfile
from pathlib import Path

DRAFT_PREFIX = ".saving-"


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace the file, or create it and its folder. Only its owner can read a `private` one.

    Any other file keeps its permissions, and a symbolic link still points to it.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if private:
            draft.chmod(0o600)
        elif path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    _sync_folder(path.parent)


def remove_drafts(folder: Path) -> None:
    """What writes that were cut off have left in a folder, and in those directly below it."""
    for draft in [*folder.glob(f"{DRAFT_PREFIX}*"), *folder.glob(f"*/{DRAFT_PREFIX}*")]:
        shutil.rmtree(draft, ignore_errors=True)


def _sync_folder(folder: Path) -> None:
    if os.name != "posix":  # Windows cannot open a folder
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
