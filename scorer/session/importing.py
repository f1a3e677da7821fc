"""Importing an export while play goes on: first all of it is checked, and then it is stored."""

from dataclasses import dataclass
from itertools import islice
from typing import IO

from scorer.session.session import Session
from scorer.storage.importing import open_export

SLOT = "import"
GAMES_AT_A_TIME = 20  # play waits while they are stored


@dataclass(frozen=True)
class Imported:
    imported: int
    already_here: int
    copies: int  # of the imported, those that differ from the stored game of the same id


@dataclass(frozen=True)
class _Progress:
    percent: int

    def to_json(self) -> object:
        return {"percent": self.percent}


def import_export(session: Session, file: IO[bytes]) -> Imported:
    """Raises `Invalid` with nothing stored. If the disk fills, importing again brings the rest."""
    stored: set[str] = set()

    def show_progress(percent: float) -> None:
        if session.snapshot.slots.get(SLOT) != _Progress(round(percent)):
            session.publish(SLOT, _Progress(round(percent)))

    try:
        with open_export(file) as export:
            given = export.check(lambda: show_progress(50 * export.share_read))
            games = export.games()
            while batch := list(islice(games, GAMES_AT_A_TIME)):
                stored.update(session.adopt(batch))
                show_progress(50 + 50 * export.share_read)
            export.restore_files(session.attachments)
    finally:
        session.publish(SLOT, None)
    return Imported(len(stored), len(given) - len(stored), len(stored - given))
