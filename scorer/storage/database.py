"""The SQLite file: opening it safely, its schema, and its faults in words. One thread at a time uses it."""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from scorer.storage.codec import VERSION, RecordError

FILE_NAME = "games.sqlite3"
LOCK_NAME = "lock"
APPLICATION_ID = int.from_bytes(b"ROCK")
MAX_FULLY_CHECKED_BYTES = 20_000_000  # past this, start-up leaves the bulky table to be checked when read
MIN_SHARED_BYTES = 100_000  # free, for the file through which SQLite's connections share a database

# By the version that brought them. A later version only adds tables, or has the derived ones made again.
_LOG_TABLES = {
    1: {
        "games": "number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE",
        "events": """game INTEGER NOT NULL REFERENCES games, revision INTEGER NOT NULL, at TEXT NOT NULL,
            version INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (game, revision)""",
        # The last row names the game on the scoreboard; NULL is practice.
        "shown": "number INTEGER PRIMARY KEY, game INTEGER REFERENCES games",
    },
    2: {
        # An event's paths and positions, as compressed JSON.
        "measured": """game INTEGER NOT NULL REFERENCES games, revision INTEGER NOT NULL, body BLOB NOT NULL,
            PRIMARY KEY (game, revision)""",
    },
}
_OTHER_TABLES = {
    2: {
        "notes": "key TEXT PRIMARY KEY, text TEXT",
        # These three are derived from the log: see `GameIndex`.
        "summaries": """game INTEGER PRIMARY KEY, started_at TEXT NOT NULL, voided INTEGER NOT NULL,
            body TEXT NOT NULL, UNIQUE (voided, started_at, game)""",
        "appearances": """player TEXT NOT NULL, started_at TEXT NOT NULL, game INTEGER NOT NULL,
            name TEXT NOT NULL, kind TEXT NOT NULL, stops TEXT, PRIMARY KEY (player, started_at, game)""",
        "tallies": """player TEXT NOT NULL, scope TEXT NOT NULL, subject TEXT NOT NULL, name TEXT NOT NULL,
            count INTEGER NOT NULL, PRIMARY KEY (player, scope, subject, name)""",
    },
}
_MAGIC = b"SQLite format 3\0"


class Database:
    """When a transaction ends, it is on the disk."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, it is in memory. Raises `RecordError`."""
        self._path = folder / FILE_NAME if folder else None
        with ExitStack() as opened, self._explained():
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                opened.enter_context(closing(_claim(self._path.parent)))
                self._inspect(self._path)
            self._db = _connect(self._path, "rwc")
            opened.callback(self._db.close)
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = FULL")  # NORMAL can lose commits when the power goes
            self._db.execute("PRAGMA fullfsync = ON")  # and on a Mac, so can a plain fsync
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def upgrade(self) -> bool:
        """Add the tables that the file lacks, and say whether it was older. Call it in a transaction."""
        [(version,)] = self.execute("PRAGMA user_version")
        for later in range(version + 1, VERSION + 1):
            for statement in _schema(later):
                self.execute(statement)
        return bool(version < VERSION)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN")
            yield

    def execute(self, statement: str, *given: object) -> list[Any]:
        """The rows, if it gives any."""
        with self._explained():
            return self._db.execute(statement, given).fetchall()

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explained():
            self._db.executemany(statement, rows)

    def damaged(self) -> RecordError:
        return RecordError(
            f"{self._path} is damaged or is not a shotrock record, and was left as it is: move it and its "
            "-wal file aside, start again, and import your last export."
        )

    def newer(self) -> RecordError:
        return RecordError(
            f"{self._path} was written by a newer shotrock, and was left as it is: upgrade shotrock, or "
            "choose another folder with --data-dir."
        )

    def _inspect(self, path: Path) -> None:
        """Look through a read-only connection, since even closing a writable one can change the file."""
        if not path.exists():
            return
        with path.open("rb") as file:
            start = file.read(len(_MAGIC))
        if not start and _was_used(path.parent):
            raise RecordError(
                f"{path} is empty, so the record of games is gone, and it was left as it is: move it and its "
                "-wal file aside, start again, and import your last export."
            )
        if start not in (b"", _MAGIC):  # SQLite would take a one-byte file for a new one
            raise self.damaged()
        with closing(_connect(path, "ro")) as db:
            try:
                self._check(db, is_large=path.stat().st_size > MAX_FULLY_CHECKED_BYTES)
            except sqlite3.OperationalError as error:
                # Cut off during its very first write; a writable connection rolls that back.
                if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
                    raise

    def _check(self, db: sqlite3.Connection, *, is_large: bool) -> None:
        [owner] = db.execute("PRAGMA application_id").fetchone()
        [version] = db.execute("PRAGMA user_version").fetchone()
        found = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if (owner, version) == (0, 0) and not found:
            return
        if owner in (0, APPLICATION_ID) and version > VERSION:
            raise self.newer()
        tables = {name for earlier in range(1, version + 1) for name in _tables(earlier)}
        if owner != APPLICATION_ID or not tables or not found >= tables:
            raise self.damaged()
        for scope in tables - {"measured"} if is_large else ["1"]:  # "1": everything, up to the first fault
            if db.execute(f"PRAGMA quick_check({scope})").fetchone()[0] != "ok":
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


def _connect(path: Path | None, mode: str) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode={mode}" if path else ":memory:"
    address = re.sub("^file://(?!/)", "file:////", address)  # SQLite takes a network folder's host only so
    is_full = path is not None and shutil.disk_usage(path.parent).free < MIN_SHARED_BYTES
    if is_full:  # with no locks of its own and no other connection, SQLite opens without writing
        address += f"&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    db = sqlite3.connect(address, uri=True, check_same_thread=False)
    db.execute(f"PRAGMA locking_mode = {'EXCLUSIVE' if is_full else 'NORMAL'}")
    return db


def _was_used(folder: Path) -> bool:
    """A first start that was cut off leaves an empty database too, but nothing beside it."""
    return any(path.name not in (FILE_NAME, f"{FILE_NAME}-journal", LOCK_NAME) for path in folder.iterdir())


def _claim(folder: Path) -> sqlite3.Connection:
    """A lock that works on every system, and that dies with the process."""
    lock = sqlite3.connect(folder / LOCK_NAME, timeout=0.5, check_same_thread=False)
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


def _tables(version: int) -> dict[str, str]:
    return _LOG_TABLES.get(version, {}) | _OTHER_TABLES.get(version, {})


def _schema(version: int) -> Iterator[str]:
    """From the version before to this one."""
    for name, columns in _tables(version).items():
        yield f"CREATE TABLE {name} ({columns})"
    for name in _LOG_TABLES.get(version, {}):
        for verb in ("update", "delete"):
            refusal = "BEGIN SELECT RAISE(ABORT, 'append-only'); END"
            yield f"CREATE TRIGGER {name}_no_{verb} BEFORE {verb} ON {name} {refusal}"
    yield f"PRAGMA application_id = {APPLICATION_ID}"
    yield f"PRAGMA user_version = {version}"
