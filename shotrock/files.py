"""Which files a batch reads, and where its pictures go."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from calibration.trace import Trace
from scorer.drawing.annotate import is_annotated

PICTURE_SUFFIXES = {
    ".avif",
    ".bmp",
    ".heic",
    ".heif",
    ".jfif",
    ".jpe",
    ".jpeg",
    ".jpg",
    ".mpo",
    ".png",
    ".webp",
}
LONGEST_STEM_BYTES = 200  # file systems allow 255 for the whole name


def with_folders_opened(names: Iterable[str]) -> list[str]:
    """Each folder gives way to the pictures in it. One without any stays, to be reported."""
    return [picture for name in names for picture in _pictures_in(name) or [name]]


def _pictures_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            found = [entry.path for entry in entries if not entry.name.startswith(".") and entry.is_file()]
    except (OSError, ValueError):
        return []
    pictures = [name for name in found if Path(name).suffix.lower() in PICTURE_SUFFIXES]
    return sorted((name for name in pictures if not is_annotated(Path(name))), key=_as_people_sort)


def _as_people_sort(name: str) -> tuple[str, str]:
    """End 2 comes before end 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name


class OutputFolder:
    """Gives each picture its own name. It replaces only what an earlier run wrote, and never an input."""

    def __init__(self, folder: Path, inputs: Sequence[str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._inputs = {_identity(Path(name)) for name in inputs}
        self._used: set[str] = set()

    def write_annotated(self, image: str, jpeg: bytes) -> Path:
        path = next(
            path
            for path in self._places(image, "-annotated.jpg")
            if not path.is_symlink()
            and (not path.exists() or (is_annotated(path) and _identity(path) not in self._inputs))
        )
        path.write_bytes(jpeg)
        return path

    def write_stages(self, image: str, trace: Trace) -> Path:
        """A folder with one picture for each stage, and their timings."""
        import cv2

        folder = next(
            path
            for path in self._places(image, "-stages")
            if not os.path.lexists(path) or self._holds_only_stages(path)
        )
        folder.mkdir(exist_ok=True)
        for stale in folder.iterdir():
            stale.unlink()
        timings = [f"{1000 * stage.seconds:8.1f} ms  {stage.name}\n" for stage in trace.stages]
        total = f"{1000 * sum(stage.seconds for stage in trace.stages):8.1f} ms  in all\n"
        (folder / "timings.txt").write_text("".join(timings) + total, encoding="utf-8")
        for number, stage in enumerate(trace.stages, 1):
            name = f"{number:02}-{re.sub(r'[^a-z0-9]+', '-', stage.name.lower())}.jpg"
            (folder / name).write_bytes(cv2.imencode(".jpg", stage.draw())[1].tobytes())
        return folder

    def _holds_only_stages(self, folder: Path) -> bool:
        return (folder / "timings.txt").is_file() and all(
            re.fullmatch(r"timings\.txt|\d\d-[a-z0-9-]+\.jpg", path.name)
            and _identity(path) not in self._inputs
            for path in folder.iterdir()
        )

    def _places(self, image: str, ending: str) -> Iterable[Path]:
        stem = Path(image).stem
        while len(os.fsencode(stem)) > LONGEST_STEM_BYTES:
            stem = stem[:-1]
        for number in count(1):
            name = f"{stem}{ending}" if number == 1 else f"{stem}-{number}{ending}"
            if name.casefold() not in self._used:  # a Mac's or a memory card's file system ignores case
                self._used.add(name.casefold())
                yield self._folder / name


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    return facts.st_dev, facts.st_ino
