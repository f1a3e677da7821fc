"""The report of one end's call: a small zip that reproduces it, and that holds no names.

report.json   the set-up, the call and the players' correction
other files   a photo and the corrections to it, or the frames at each rest and live play's own notes
"""

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from scorer.config import TableConfig
from scorer.rules.allowed import Invalid
from scorer.rules.end import EndScore
from scorer.rules.game import End
from scorer.rules.ruleset import Colour
from scorer.rules.terms import MAX_PIECES, Options
from scorer.storage.archives import is_zip, open_zip
from scorer.storage.codec import first_fault

FORMAT, VERSION = "shotrock-report", 1
REPORT_FILE, PHOTO_FILE = "report.json", "photo.jpg"
MAX_FILES = 64  # a rest after each of 32 shots, and as many again
MAX_FILE_BYTES = 4_000_000
MAX_BYTES = 30_000_000
MAX_SIDE_PX = 4096
FILE_NAME = re.compile(r"[a-z0-9-]{1,40}\.(jpg|json)")

_Pixels = Annotated[int, Field(ge=0, le=MAX_SIDE_PX)]


@dataclass(frozen=True)
class Crop:
    """Where a cropped photo lay in the whole one, whose middle and focal length the camera model needs."""

    origin_px: tuple[_Pixels, _Pixels]
    size_px: tuple[_Pixels, _Pixels]  # of the whole photo
    focal_px: Annotated[float, Field(gt=1, lt=1e6)] | None = None
    orientation: Annotated[int, Field(ge=1, le=8)] = 1


@dataclass(frozen=True)
class ReportedScore:
    team: Colour | None
    points: int
    status: str
    message: str


@dataclass(frozen=True)
class Report:
    source: Literal["camera", "photo"]
    setup: TableConfig
    call: ReportedScore  # what was read
    options: Options = field(default_factory=Options)
    first: Colour | None = None
    correction: EndScore | None = None  # what the players recorded instead
    crop: Crop | None = None  # of a photo
    corrections: tuple[str, ...] = ()  # to the position, in words; the other files replay them
    files: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def expected(self) -> EndScore:
        return self.correction or EndScore(self.call.team, self.call.points)

    def of_end(self, end: End) -> "Report":
        """With the players' word on the end as it now stands."""
        recorded, called = EndScore(end.team, end.points), EndScore(self.call.team, self.call.points)
        is_corrected = end.by == "player" and recorded != called
        return replace(self, first=end.first, correction=recorded if is_corrected else None)


class _Header(BaseModel):
    format: Literal["shotrock-report"]
    version: Annotated[int, Field(ge=1)]


_REPORT = TypeAdapter(Report)


def describe(report: Report) -> dict[str, object]:
    """What report.json holds."""
    return {
        "format": FORMAT,
        "version": VERSION,
        **_REPORT.dump_python(report, mode="json", exclude={"files"}),
    }


def write_report(report: Report) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(REPORT_FILE, TypeAdapter(object).dump_json(describe(report), indent=1))
        for name, file in report.files.items():
            archive.writestr(name, file, zipfile.ZIP_STORED if name.endswith(".jpg") else None)
    return content.getvalue()


def is_report(path: Path) -> bool:
    """Whether it is a zip, and so no video."""
    try:
        with path.open("rb") as file:
            return is_zip(file)
    except OSError:
        return False


def read_report(source: Path | bytes) -> Report:
    """Raises `Invalid`."""
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            return _read(file)
    except OSError as error:
        raise Invalid(f"This report cannot be read: {error.strerror}.") from error


def _read(file: IO[bytes]) -> Report:
    # Zipping it again on a Mac adds a hidden file for each of ours.
    with open_zip(file, "report", max_entries=2 * MAX_FILES + 8, max_bytes=MAX_BYTES) as archive:
        entries = archive.folder_of(REPORT_FILE)
        files = {
            name: archive.read(entry, MAX_FILE_BYTES)
            for name, entry in entries.items()
            if FILE_NAME.fullmatch(name)
        }
    description = files.pop(REPORT_FILE).removeprefix(b"\xef\xbb\xbf")
    try:
        if _Header.model_validate_json(description).version > VERSION:
            raise Invalid("This report is from a newer shotrock; upgrade shotrock to read it.")
        report = replace(_REPORT.validate_json(description), files=files)
    except ValidationError as error:
        raise Invalid(f"This report's {REPORT_FILE} is damaged: {first_fault(error)[1]}") from error
    _check(report)
    return report


def _check(report: Report) -> None:
    setup = report.setup
    if len(report.files) > MAX_FILES:
        raise Invalid(f"This report holds more than {MAX_FILES} files.")
    sizes_mm = (setup.house_mm, setup.piece_mm, setup.piece_height_mm)
    if not 1 <= setup.pieces <= MAX_PIECES or any(
        size is not None and not 0 < size < 1e5 for size in sizes_mm
    ):
        raise Invalid("This report's set-up has an impossible size or number of pieces.")
    if report.source == "photo" and not (PHOTO_FILE in report.files and report.crop):
        raise Invalid("This report has lost its photo.")
