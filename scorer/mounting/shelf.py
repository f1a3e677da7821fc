"""The box's named board profiles. Each is a TOML file, with the picture from its set-up beside it."""

import re
import threading
import unicodedata
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Image
from calibration.profile import Profile, ProfileError, load_last_good, save_profile, spare_copy
from scorer.describing import PROFILE_WORDS, SetupError, describe_table
from scorer.record.files import write_whole

FOLDER_NAME = "boards"
LONGEST_STEM = 40
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d|")


@dataclass(frozen=True)
class Kept:
    path: Path
    profile: Profile | None  # None: neither the file nor its spare copy can be used
    fault: str | None = None

    @property
    def name(self) -> str:
        return (self.profile and self.profile.name) or self.path.stem

    @property
    def picture_path(self) -> Path:
        return self.path.with_suffix(".jpg")

    def picture(self) -> Image | None:
        try:
            return cv2.imdecode(np.fromfile(self.picture_path, np.uint8), cv2.IMREAD_COLOR)
        except (OSError, cv2.error):
            return None


class Shelf:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / FOLDER_NAME
        self._lock = threading.RLock()

    def all(self) -> list[Kept]:
        """In order of name. People edit and copy these files, so they are read afresh each time."""
        with self._lock:
            paths = self.folder.glob("*.[tT][oO][mM][lL]")
            # macOS leaves a hidden twin of each file that it copies.
            return [_read(path) for path in sorted(paths) if not path.name.startswith(".")]

    def named(self, name: str) -> Kept | None:
        return next((kept for kept in self.all() if _folded(kept.name) == _folded(name)), None)

    def save(self, profile: Profile, bgr: Image) -> None:
        """Replace the profile of the same name, or add it. Raises `OSError`."""
        with self._lock:
            name = profile.name or ""
            kept = self.named(name) or Kept(self._free_path(name), None)
            write_whole(kept.picture_path, cv2.imencode(".jpg", bgr)[1].tobytes())
            save_profile(kept.path, profile)

    def remove(self, kept: Kept) -> None:
        with self._lock:
            for path in (kept.path, spare_copy(kept.path), kept.picture_path):
                path.unlink(missing_ok=True)

    def _free_path(self, name: str) -> Path:
        stem = "-".join(re.findall(r"\w+", _folded(name)))[:LONGEST_STEM]
        if _RESERVED_ON_WINDOWS.fullmatch(stem):
            stem = f"board-{stem}".rstrip("-")
        taken = {_folded(kept.path.stem) for kept in self.all()}
        stems = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return self.folder / f"{next(stem for stem in stems if stem not in taken)}.toml"


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _read(path: Path) -> Kept:
    try:
        profile, fault = load_last_good(path, PROFILE_WORDS)
        describe_table(profile=profile)
    except ProfileError as error:
        return Kept(path, None, str(error))
    except SetupError as error:
        return Kept(path, None, f"{path.name}: {error}")
    return Kept(path, profile, f"{fault} The copy from its last save is in use." if fault else None)
