"""Reading an export, as JSON or as a zip with the pictures. Every refusal is an `Invalid`."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, StrictStr, ValidationError

from scorer.rules.allowed import Invalid, Refused, check, check_terms
from scorer.rules.events import Event, ShotPlayed, Started
from scorer.rules.replay import replay
from scorer.storage.archives import is_zip, open_zip
from scorer.storage.attachments import Attachments
from scorer.storage.codec import VERSION, Entry, decode, first_fault
from scorer.storage.export import CSV_COLUMNS, FORMAT, GAMES_FILE
from scorer.storage.json_stream import JsonStream, Malformed

MAX_JSON_BYTES = 120_000_000  # about 400 long camera games; a zip holds ten times as many
MAX_ZIP_BYTES = 550_000_000  # both budgets of kept files, and the games
MAX_UNPACKED_BYTES = 1_500_000_000
MAX_ENTRIES = 50_000
MAX_FILE_BYTES = 30_000_000  # of one picture, or one end's frames
MAX_GAME_BYTES = 4_000_000  # over ten times a long camera game
MAX_EVENTS = 5000  # besides shots, in one game; each costs a replay, and a long game has 50
MAX_NUMBER = 1e15  # no time, count or length comes near
_FREE_TEXT = ("name", "names", "message", "at")  # everything else is a fixed word, in any letter case
_NOT_AN_EXPORT = "This file is not a shotrock export; choose one that History saved."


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
    restore_files: Callable[[Attachments], None] = lambda _: None

    @property
    def share_read(self) -> float:
        return min(1.0, self._games.tell() / max(1, self._size_bytes))

    def games(self) -> Iterator[tuple[str, list[Entry]]]:
        """Each game's id and entries, well formed but not checked against the rules."""
        for number, game in enumerate(_listed_games(self._games), start=1):
            yield _read_game(number, game)

    def check(self, on_game: Callable[[], None] = lambda: None) -> set[str]:
        """The ids of its games. Stops at the first that is damaged or breaks a rule."""
        digests: dict[str, int] = {}
        for number, (game_id, entries) in enumerate(self.games(), start=1):
            try:
                _check_rules(game_id, [entry.event for entry in entries])
            except Refused as error:
                raise Invalid(
                    f"Game {number} in this export breaks a rule, so nothing was imported: {error}"
                ) from error
            digest = hash(tuple(entries))
            if digests.setdefault(game_id, digest) != digest:
                raise Invalid(f"This export holds two different games with the id {game_id}.")
            on_game()
        return set(digests)


@contextmanager
def open_export(file: IO[bytes]) -> Iterator[Export]:
    if not is_zip(file):
        yield Export(file, file.seek(0, io.SEEK_END))
        return
    with ExitStack() as opened:
        archive = opened.enter_context(
            open_zip(file, "export", max_entries=MAX_ENTRIES, max_bytes=MAX_UNPACKED_BYTES)
        )
        entries = archive.folder_of(GAMES_FILE)
        games = entries.pop(GAMES_FILE)
        for entry in entries.values():
            archive.read(entry, MAX_FILE_BYTES)  # so that damage shows before anything is stored

        def restore_files(attachments: Attachments) -> None:
            stores = attachments.by_folder()
            for path, entry in entries.items():
                folder, _, name = path.partition("/")
                if folder in stores:
                    stores[folder].restore(name, archive.read(entry, MAX_FILE_BYTES))
            for files in stores.values():
                files.trim()

        yield Export(opened.enter_context(archive.open(games)), games.file_size, restore_files)


def _listed_games(file: IO[bytes]) -> Iterator[object]:
    file.seek(0)
    start = file.read(20)
    file.seek(0)
    if CSV_COLUMNS[0].encode() in start:
        raise Invalid("This is the CSV export; only the JSON and zip exports can be imported.")
    text = io.TextIOWrapper(file, json.detect_encoding(start))  # UTF-8, -16 or -32, as json.loads does
    decoder = json.JSONDecoder(
        object_pairs_hook=_folded,
        parse_float=lambda digits: _bounded(float(digits)),
        parse_int=lambda digits: _bounded(int(digits)),
        parse_constant=lambda word: _bounded(float(word)),
    )
    try:
        yield from _walk(JsonStream(text, decoder, MAX_GAME_BYTES))
    except UnicodeError as error:
        raise Invalid("This file is not Unicode text; if it is an export, save it again as UTF-8.") from error
    except Malformed as error:
        other = (
            f"has a game of over {MAX_GAME_BYTES // 10**6} MB" if error.may_be_too_long else "is cut short"
        )
        raise Invalid(f"This file is not JSON, is damaged or {other} at line {error.line}.") from error
    except (RecursionError, ValueError) as error:
        raise Invalid(_NOT_AN_EXPORT) from error
    finally:
        text.detach()


def _walk(stream: JsonStream) -> Iterator[object]:
    if not stream.peek():
        raise Invalid("This file is empty.")
    if stream.peek() == "[":
        raise Invalid(_NOT_AN_EXPORT)
    header: dict[str, Any] = {}
    for key in stream.keys():  # noqa: SIM118 (not a dict)
        if key.strip().lower() == "games" and stream.peek() == "[" and "games" not in header:
            _check_header({"format": FORMAT, "version": VERSION} | header | {"games": []})
            yield from stream.items()
            header["games"] = []
        else:
            header = _folded([*header.items(), (key, stream.value())])
            if len(header) > 20:  # ours has three
                raise Invalid(_NOT_AN_EXPORT)
    stream.finish()
    _check_header(header)


def _check_header(header: dict[str, Any]) -> None:
    if header.get("format") != FORMAT:
        raise Invalid(_NOT_AN_EXPORT)
    version = header.get("version")
    if isinstance(version, int) and version > VERSION:
        raise Invalid("This export is from a newer shotrock; upgrade shotrock to import it.")
    if version not in range(1, VERSION + 1) or header.get("games") != []:
        raise Invalid("This export has lost its version or its list of games.")


def _bounded(number: float) -> float:
    if not abs(number) < MAX_NUMBER:
        raise ValueError(number)
    return number


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for given, value in pairs:
        key = given.strip().lower()
        value = value.strip().lower() if isinstance(value, str) and key not in _FREE_TEXT else value
        if fields.setdefault(key, value) != value:
            raise Invalid(f'This file gives "{key[:40]}" twice, with different values.')
    return fields


def _read_game(number: int, fields: object) -> tuple[str, list[Entry]]:
    damaged = f"Game {number} in this export is damaged, so nothing was imported"
    entries: list[Entry] = []
    try:
        game = _Game.model_validate(fields)
        json.dumps(fields, ensure_ascii=False).encode()
    except ValidationError as error:
        raise Invalid(f"{damaged}: {first_fault(error)[1]}") from error
    except UnicodeError as error:  # it could be stored, but never exported again
        raise Invalid(f"{damaged}: a name or message holds half a character.") from error
    try:
        for event in game.events:
            entries.append(Entry(_Dated.model_validate(event).at, decode(event)))
    except ValidationError as error:
        raise Invalid(f"{damaged}: in event {len(entries) + 1}, {first_fault(error)[1]}") from error
    return game.id, entries


def _check_rules(game_id: str, events: Sequence[Event]) -> None:
    start = events[0]
    if not isinstance(start, Started):
        raise Invalid('A game begins with the event "started".')
    check_terms(start.terms)
    if sum(not _is_seen_shot(event) for event in events) > MAX_EVENTS:
        raise Invalid(f"A game has at most {MAX_EVENTS} events besides its shots.")
    so_far = replay(game_id, events[:1])
    for revision, event in enumerate(events[1:], start=2):
        check(so_far, event)
        if not _is_seen_shot(event):
            so_far = replay(game_id, events[:revision])


def _is_seen_shot(event: Event) -> bool:
    """Most events are, and none of them changes what is allowed next."""
    return isinstance(event, ShotPlayed) and event.by == "camera"
