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
from calibration.files import write_atomically
from calibration.imaging import encode_jpeg
from calibration.profile import Profile, ProfileError, load_last_good, save_profile, spare_copy
from scorer.config_parsing import PROFILE_WORDS, ConfigError, parse_table_config

FOLDER_NAME = "boards"
MAX_STEM = 40
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d|")


@dataclass(frozen=True)
class SavedBoard:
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
            bgr = cv2.imdecode(np.fromfile(self.picture_path, np.uint8), cv2.IMREAD_COLOR)
        except (OSError, cv2.error):
            return None
        return None if bgr is None else np.asarray(bgr, np.uint8)


class ProfileStore:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / FOLDER_NAME
        self._lock = threading.RLock()

    def all(self) -> list[SavedBoard]:
        """In order of name. People edit and copy these files, so they are read afresh each time."""
        with self._lock:
            paths = self.folder.glob("*.[tT][oO][mM][lL]")
            # macOS leaves a hidden twin of each file that it copies.
            return [_read(path) for path in sorted(paths) if not path.name.startswith(".")]

    def named(self, name: str) -> SavedBoard | None:
        return next((saved for saved in self.all() if _folded(saved.name) == _folded(name)), None)

    def save(self, profile: Profile, bgr: Image, replacing: SavedBoard | None = None) -> None:
        """Replace the profile of the same name, or add it; `replacing` goes too. Raises `OSError`."""
        with self._lock:
            name = profile.name or ""
            saved = self.named(name) or replacing or SavedBoard(self._free_path(name), None)
            write_atomically(saved.picture_path, encode_jpeg(bgr, quality=95))
            save_profile(saved.path, profile)
            if replacing and replacing.path != saved.path:
                self.remove(replacing)

    def remove(self, saved: SavedBoard) -> None:
        with self._lock:
            for path in (saved.path, spare_copy(saved.path), saved.picture_path):
                path.unlink(missing_ok=True)

    def _free_path(self, name: str) -> Path:
        stem = "-".join(re.findall(r"\w+", _folded(name)))[:MAX_STEM]
        if _RESERVED_ON_WINDOWS.fullmatch(stem):
            stem = f"board-{stem}".rstrip("-")
        taken = {_folded(saved.path.stem) for saved in self.all()}
        stems = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return self.folder / f"{next(stem for stem in stems if stem not in taken)}.toml"


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _read(path: Path) -> SavedBoard:
    try:
        profile, fault = load_last_good(path, PROFILE_WORDS)
        parse_table_config(profile=profile)
    except ProfileError as error:
        return SavedBoard(path, None, str(error))
    except ConfigError as error:
        return SavedBoard(path, None, f"{path.name}: {error}")
    return SavedBoard(path, profile, f"{fault} The copy from its last save is in use." if fault else None)
