"""The append-only log of games' events. Its owner calls it from one thread at a time."""

import json
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from scorer.rules.game import Game
from scorer.rules.replay import replay
from scorer.storage.codec import MEASURED_FIELDS, VERSION, Entry, decode, encode, version_of
from scorer.storage.database import FILE_NAME, Database
from scorer.storage.index import GAME_NUMBER, GameIndex

__all__ = ["FILE_NAME", "EventLog", "Record"]


@dataclass(frozen=True)
class Record:
    """A game's entries, and what they add up to."""

    game: Game
    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, game_id: str, entries: Sequence[Entry]) -> "Record":
        return cls(replay(game_id, [entry.event for entry in entries], entries[0].at), tuple(entries))


class EventLog:
    """When a write returns, it is on the disk. Every method may raise `RecordError`."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, the log is in memory. An older file is upgraded, wholly or not at all."""
        self._db = Database(folder)
        self.index = GameIndex(self._db, self._game)
        with ExitStack() as on_failure:
            on_failure.callback(self._db.close)
            with self._db.transaction():
                if self._db.upgrade():
                    self.index.rebuild(self.game_ids())
            on_failure.pop_all()

    def close(self) -> None:
        self._db.close()

    def append(self, changes: Sequence[tuple[Record | None, Record]]) -> None:
        """Store games as they were and now are, all or none. The new entries are those that were added."""
        with self._db.transaction():
            for before, after in changes:
                self._append(before, after)

    def append_and_show(self, before: Record | None, after: Record, shown: str | None) -> None:
        with self._db.transaction():
            self._append(before, after)
            self._show(shown)

    def show(self, game_id: str | None) -> None:
        with self._db.transaction():
            self._show(game_id)

    def shown(self) -> str | None:
        rows = self._db.execute(
            "SELECT id FROM shown LEFT JOIN games ON game = games.number ORDER BY shown.number DESC LIMIT 1"
        )
        return rows[0][0] if rows else None

    def record(self, game_id: str) -> Record | None:
        rows = self._db.execute(
            "SELECT at, version, events.body, measured.body FROM events LEFT JOIN measured "
            f"USING (game, revision) WHERE game = {GAME_NUMBER} ORDER BY revision",
            game_id,
        )
        try:
            if any(version > VERSION for _, version, _, _ in rows):
                raise self._db.newer()
            entries = [
                Entry(
                    at, decode(json.loads(body) | (json.loads(zlib.decompress(measured)) if measured else {}))
                )
                for at, _, body, measured in rows
            ]
            return Record.of(game_id, entries) if entries else None
        except (ValueError, LookupError, TypeError, zlib.error) as error:
            raise self._db.damaged() from error

    def game_ids(self) -> list[str]:
        """In the order of storing, voided ones too."""
        return [game_id for (game_id,) in self._db.execute("SELECT id FROM games ORDER BY number")]

    def events_version(self) -> int:
        """The oldest version that has every kind of event in the log."""
        [(version,)] = self._db.execute("SELECT max(version) FROM events")
        return int(version or 1)

    def remember(self, key: str, text: str | None) -> None:
        with self._db.transaction():
            self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, text)

    def recall(self, key: str) -> str | None:
        rows = self._db.execute("SELECT text FROM notes WHERE key = ?", key)
        return rows[0][0] if rows else None

    def _game(self, game_id: str) -> Game:
        if record := self.record(game_id):
            return record.game
        raise self._db.damaged()

    def _show(self, game_id: str | None) -> None:
        self._db.execute(f"INSERT INTO shown (game) VALUES ({GAME_NUMBER})", game_id)

    def _append(self, before: Record | None, after: Record) -> None:
        game_id, known = after.game.id, len(before.entries) if before else 0
        if before is None:
            self._db.execute("INSERT INTO games (id) VALUES (?)", game_id)
        events, bulk = [], []
        for revision, entry in enumerate(after.entries[known:], start=known + 1):
            fields = encode(entry.event)
            if measured := {name: fields.pop(name) for name in MEASURED_FIELDS if name in fields}:
                bulk.append((game_id, revision, zlib.compress(_compact(measured).encode())))
            events.append((game_id, revision, entry.at, version_of(entry.event), _compact(fields)))
        self._db.execute_many(f"INSERT INTO events VALUES ({GAME_NUMBER}, ?, ?, ?, ?)", events)
        self._db.execute_many(f"INSERT INTO measured VALUES ({GAME_NUMBER}, ?, ?)", bulk)
        self.index.update(before.game if before else None, after.game)


def _compact(fields: object) -> str:
    return json.dumps(fields, separators=(",", ":"))
