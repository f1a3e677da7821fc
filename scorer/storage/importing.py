"""Reading an export, as JSON or as a zip with the pictures. Every refusal is an `Invalid`."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, Annotated
from zipfile import ZipInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictStr, TypeAdapter, ValidationError

from scorer.rules.allowed import Invalid, Refused, check_stored
from scorer.rules.events import EndScored, Event, PictureAttached
from scorer.storage.archives import Archive, is_zip, open_zip
from scorer.storage.attachments import Attachments, KeptFiles
from scorer.storage.codec import DiskFull, Entry, TaggedEvent, first_fault
from scorer.storage.export import GAMES_FILE
from scorer.storage.export_text import listed_games

MAX_JSON_BYTES = 120_000_000  # about 400 long camera games
MAX_ZIP_BYTES = 8_000_000_000  # about 6,000 with their pictures
MAX_UNPACKED_BYTES = 10_000_000_000
MAX_ENTRIES = 100_000
MAX_FILE_BYTES = 30_000_000  # of one picture, or one end's frames

_EVENT: TypeAdapter[Event] = TypeAdapter(TaggedEvent, config=ConfigDict(allow_inf_nan=False))


def _in_utc(text: str) -> str:
    """A time without a zone is in UTC already."""
    try:
        time = datetime.fromisoformat(text.strip().upper())
        time = time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise ValueError("it is not a date and time") from None
    return time.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


class _Dated(BaseModel):
    at: Annotated[StrictStr, AfterValidator(_in_utc)]


class _Game(BaseModel):
    id: Annotated[StrictStr, Field(pattern=r"^[0-9a-z]{1,64}$")]
    events: Annotated[list[object], Field(min_length=1)]


@dataclass(frozen=True)
class Export:
    """An export that is open. It is read twice: to check all of it, and then to store it."""

    _games: IO[bytes]
    _size_bytes: int
    _archive: Archive | None = None
    _files: Mapping[str, ZipInfo] = field(default_factory=dict)
    _frame_times_s: dict[str, float] = field(default_factory=dict)  # of their ends; `check` finds them

    @property
    def share_read(self) -> float:
        return min(1.0, self._games.tell() / max(1, self._size_bytes))

    def games(self) -> Iterator[tuple[str, list[Entry]]]:
        """Each game's id and entries, well formed but not checked against the rules."""
        for number, game in enumerate(listed_games(self._games), start=1):
            yield _read_game(number, game)

    def check(self, on_game: Callable[[], None]) -> set[str]:
        """The ids of its games. Stops at the first that is damaged or breaks a rule."""
        digests: dict[str, int] = {}
        for number, (game_id, entries) in enumerate(self.games(), start=1):
            try:
                check_stored([entry.event for entry in entries])
            except Refused as error:
                raise Invalid(
                    f"Game {number} in this export breaks a rule, so nothing was imported: {error}"
                ) from error
            digest = hash(tuple(entries))
            if digests.setdefault(game_id, digest) != digest:
                raise Invalid(f"This export holds two different games with the id {game_id}.")
            self._frame_times_s.update(_frame_times_s(entries))
            on_game()
        return set(digests)

    def check_room(self, attachments: Attachments) -> None:
        """Nothing that is here makes room for an import."""
        pictures_bytes = sum(entry.file_size for entry in self.lacking(attachments.pictures).values())
        if self._size_bytes + pictures_bytes > attachments.spare_bytes:
            raise DiskFull("this import")

    def restore_files(self, attachments: Attachments) -> int:
        """Every picture, and the newest frames that fit. Gives how many ends' frames did not."""
        if self._archive is None:
            return 0
        now_s = attachments.now_s()
        for name, entry in self.lacking(attachments.pictures).items():
            attachments.pictures.write(name, self._archive.read(entry, MAX_FILE_BYTES), now_s)
        frames = self.lacking(attachments.frames)
        waiting = sorted((min(self._frame_times_s.get(name, 0), now_s), name) for name in frames)
        room_bytes = min(attachments.frames_room_bytes, attachments.spare_bytes)
        while waiting and (room_bytes := room_bytes - frames[waiting[-1][1]].file_size) >= 0:
            at_s, name = waiting.pop()
            attachments.frames.write(name, self._archive.read(frames[name], MAX_FILE_BYTES), at_s)
        return len(waiting)

    def lacking(self, here: KeptFiles) -> dict[str, ZipInfo]:
        named = ((*path.partition("/")[::2], entry) for path, entry in self._files.items())
        return {
            name: entry
            for folder, name, entry in named
            if folder == here.folder.name and here.is_name(name) and not here.has(name)
        }


@contextmanager
def open_export(file: IO[bytes]) -> Iterator[Export]:
    if not is_zip(file):
        yield Export(file, file.seek(0, io.SEEK_END))
        return
    with ExitStack() as opened:
        archive = opened.enter_context(
            open_zip(file, "export", max_entries=MAX_ENTRIES, max_bytes=MAX_UNPACKED_BYTES)
        )
        files = archive.folder_of(GAMES_FILE)
        games = files.pop(GAMES_FILE)
        for entry in files.values():
            archive.read(entry, MAX_FILE_BYTES)  # so that damage shows before anything is stored
        yield Export(opened.enter_context(archive.open(games)), games.file_size, archive, files)


def _read_game(number: int, fields: object) -> tuple[str, list[Entry]]:
    damaged = f"Game {number} in this export is damaged, so nothing was imported"
    entries: list[Entry] = []
    try:
        game = _Game.model_validate(fields)
    except ValidationError as error:
        raise Invalid(f"{damaged}: {first_fault(error)[1]}") from error
    try:
        for event in game.events:
            entries.append(Entry(_Dated.model_validate(event).at, _EVENT.validate_python(event)))
    except ValidationError as error:
        raise Invalid(f"{damaged}: in event {len(entries) + 1}, {first_fault(error)[1]}") from error
    return game.id, entries


def _frame_times_s(entries: list[Entry]) -> Iterator[tuple[str, float]]:
    for entry in entries:
        event = entry.event
        if isinstance(event, EndScored | PictureAttached) and event.evidence and event.evidence.frames:
            yield event.evidence.frames, max(0.0, datetime.fromisoformat(entry.at).timestamp())
