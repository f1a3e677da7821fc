"""Importing an export while play goes on: first all of it is checked, and then it is stored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from scorer.session.session import Session
from scorer.storage.codec import Entry
from scorer.storage.importing import open_export

SLOT = "import"
EVENTS_AT_A_TIME = 2000  # play waits while they are stored


@dataclass(frozen=True)
class Imported:
    imported: int
    already_here: int
    copies: int  # of the imported, those that differ from the stored game of the same id
    voided: int  # of the imported, those that History lists apart
    pictures: int  # that were not here
    frames_left_out: int  # the oldest ends', for which there was no room


@dataclass(frozen=True)
class _Progress:
    percent: int

    def to_json(self) -> object:
        return {"percent": self.percent}


def import_export(session: Session, file: IO[bytes]) -> Imported:
    """Raises `Invalid` or `DiskFull` with nothing stored. Cut off, it brings the rest next time."""
    stored, voided = set[str](), 0

    def show_progress(percent: float) -> None:
        if session.snapshot.slots.get(SLOT) != _Progress(round(percent)):
            session.publish(SLOT, _Progress(round(percent)))

    try:
        with open_export(file) as export:
            given = export.check(lambda: show_progress(50 * export.share_read))
            export.check_room(session.attachments)
            pictures = len(export.lacking(session.attachments.pictures))
            for batch in _batches(export.games()):
                stored.update(adopted := session.adopt(batch))
                voided += sum(session.game(one).voided for one in adopted)
                show_progress(50 + 50 * export.share_read)
            left_out = export.restore_files(session.attachments)
    finally:
        session.publish(SLOT, None)
    return Imported(len(stored), len(given) - len(stored), len(stored - given), voided, pictures, left_out)


def _batches(games: Iterable[tuple[str, list[Entry]]]) -> Iterator[list[tuple[str, list[Entry]]]]:
    batch, events = [], 0
    for game in games:
        batch.append(game)
        events += len(game[1])
        if events >= EVENTS_AT_A_TIME:
            yield batch
            batch, events = [], 0
    yield batch
