"""The append-only event log, in SQLite. Its owner calls it from one thread at a time."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from scorer.record.codec import VERSION, Entry, RecordError, decode, encode

FILE_NAME = "games.sqlite3"
APPLICATION_ID = int.from_bytes(b"ROCK")

_TABLES = {
    "games": "number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE",
    "events": """game INTEGER NOT NULL REFERENCES games, revision INTEGER NOT NULL, at TEXT NOT NULL,
        version INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (game, revision)""",
    # The last row names the game on the scoreboard; NULL is practice.
    "shown": "number INTEGER PRIMARY KEY, game INTEGER REFERENCES games",
}
_MAGIC = b"SQLite format 3\0"
_NUMBER = "(SELECT number FROM games WHERE id = ?)"


class EventLog:
    """When a write returns, it is on the disk."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, the log is in memory."""
        self._path = folder / FILE_NAME if folder else None
        with ExitStack() as opened, self._explained():
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                opened.enter_context(closing(_claim(self._path.parent)))
                self._inspect(self._path)
            self._db = sqlite3.connect(self._path or ":memory:", check_same_thread=False)
            opened.callback(self._db.close)
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = FULL")  # NORMAL can lose commits when the power goes
            if self._db.execute("PRAGMA user_version").fetchone()[0] == 0:
                self._db.executescript(_schema())
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def append(self, batches: Sequence[tuple[str, int, Sequence[Entry]]], *, show: str | None = None) -> None:
        """Add (game, its revision so far, new entries), all or nothing, and perhaps show one of the games."""
        with self._explained(), self._db:
            for game_id, revision, entries in batches:
                if revision == 0:
                    self._db.execute("INSERT INTO games (id) VALUES (?)", (game_id,))
                self._db.executemany(
                    f"INSERT INTO events VALUES ({_NUMBER}, ?, ?, ?, ?)",
                    [
                        (
                            game_id,
                            number,
                            entry.at,
                            VERSION,
                            json.dumps(encode(entry.event), separators=(",", ":")),
                        )
                        for number, entry in enumerate(entries, start=revision + 1)
                    ],
                )
            if show:
                self._db.execute(f"INSERT INTO shown (game) VALUES ({_NUMBER})", (show,))

    def show(self, game_id: str | None) -> None:
        with self._explained(), self._db:
            self._db.execute(f"INSERT INTO shown (game) VALUES ({_NUMBER})", (game_id,))

    def shown(self) -> str | None:
        rows = self._rows(
            "SELECT id FROM shown LEFT JOIN games ON game = games.number ORDER BY shown.number DESC LIMIT 1"
        )
        return rows[0][0] if rows else None

    def entries(self, game_id: str) -> list[Entry]:
        """Empty if there is no such game."""
        rows = self._rows(
            f"SELECT at, version, body FROM events WHERE game = {_NUMBER} ORDER BY revision", game_id
        )
        if any(int(version) > VERSION for _, version, _ in rows):
            raise self._newer()
        try:
            return [Entry(at, decode(json.loads(body))) for at, _, body in rows]
        except ValueError as error:
            raise self.damaged() from error

    def game_ids(self, limit: int = -1, before: str | None = None) -> list[str]:
        """The last stored come first."""
        where, given = (f"WHERE number < {_NUMBER}", [before]) if before else ("", [])
        return [
            row[0]
            for row in self._rows(f"SELECT id FROM games {where} ORDER BY number DESC LIMIT ?", *given, limit)
        ]

    def damaged(self) -> RecordError:
        return RecordError(
            f"{self._path} is damaged or is not a shotrock record, and was left as it is: move it and its "
            "-wal file aside, start again, and import your last export."
        )

    def _newer(self) -> RecordError:
        return RecordError(
            f"{self._path} was written by a newer shotrock, and was left as it is: upgrade shotrock, or "
            "choose another folder with --data-dir."
        )

    def _rows(self, query: str, *given: object) -> list[tuple[str, ...]]:
        with self._explained():
            return self._db.execute(query, given).fetchall()

    def _inspect(self, path: Path) -> None:
        """Look through a read-only connection, since even closing a writable one can change the file."""
        if not path.exists():
            return
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) not in (b"", _MAGIC):  # SQLite would take a one-byte file for a new one
                raise self.damaged()
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            try:
                owner, version = (
                    db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
                )
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname == "SQLITE_READONLY_ROLLBACK":
                    return  # cut off during its very first write; a writable connection rolls that back
                raise
            tables = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if (owner, version) == (0, 0) and not tables:
                return
            if owner in (0, APPLICATION_ID) and version > VERSION:
                raise self._newer()
            whole = owner == APPLICATION_ID and version > 0 and tables >= set(_TABLES)
            if not whole or db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise self.damaged()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or error
            raise RecordError(
                f"{self._path} cannot be used ({cause}): check that its folder is writable and that the "
                "disk has room."
            ) from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self.damaged() from error


def _claim(folder: Path) -> sqlite3.Connection:
    """A lock that works on every system, and that dies with the process."""
    lock = sqlite3.connect(folder / "lock", timeout=0.5, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        raise RecordError(
            f"Another shotrock is using {folder}: stop it, or choose another folder with --data-dir."
        ) from error
    return lock


def _schema() -> str:
    tables = (f"CREATE TABLE {name} ({columns});" for name, columns in _TABLES.items())
    guards = (
        f"CREATE TRIGGER {name}_no_{verb} BEFORE {verb} ON {name} "
        "BEGIN SELECT RAISE(ABORT, 'append-only'); END;"
        for name in _TABLES
        for verb in ("update", "delete")
    )
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
    return " ".join(("BEGIN;", *tables, *guards, marks, "COMMIT;"))
