"""The table: the current game, and whatever else the screens show."""

import logging
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Self

from scorer.record.codec import Entry
from scorer.record.log import EventLog
from scorer.record.pictures import KeptPictures
from scorer.rules.allowed import Conflict, NotFound, check, check_terms
from scorer.rules.events import Event, Started
from scorer.rules.game import Game
from scorer.rules.replay import replay
from scorer.rules.ruleset import COIN
from scorer.rules.terms import Terms
from scorer.setup import Setup
from scorer.table.clock import Clock
from scorer.table.snapshot import Slot, Snapshot
from scorer.table.worker import Worker

GAMES_IN_MEMORY = 128  # several pages of history


class Table:
    """Safe from any thread. A command that returns is on the disk; one that raises changed nothing."""

    def __init__(
        self, folder: Path | None = None, setup: Setup | None = None, clock: Clock | None = None
    ) -> None:
        """With no folder, nothing outlasts `close`. Raises `RecordError`."""
        with ExitStack() as opened:
            self._log = EventLog(folder)
            opened.callback(self._log.close)
            self.folder = folder or Path(
                opened.enter_context(tempfile.TemporaryDirectory(prefix="shotrock-"))
            )
            self.pictures = KeptPictures(self.folder / "pictures")
            self.clock = clock or Clock()
            self.worker = Worker()
            self.closed = False
            self._changed = threading.Condition()  # its lock is re-entrant, so listeners may send commands
            self._listeners: list[Callable[[Snapshot], None]] = []
            self._stored = lru_cache(GAMES_IN_MEMORY)(self._load)
            shown = self._log.shown()
            self._snapshot = Snapshot(0, self.game(shown) if shown else None, setup or Setup.for_game(COIN))
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.worker.close()
        with self._changed:
            self.closed = True
            self._changed.notify_all()
            self._opened.close()

    # Reading

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot

    def wait(self, after: int, timeout_s: float) -> Snapshot:
        """The newest snapshot, once its serial is above `after`, time is up, or the table closes."""
        with self._changed:
            self._changed.wait_for(lambda: self._snapshot.serial > after or self.closed, timeout_s)
            return self._snapshot

    def subscribe(self, listener: Callable[[Snapshot], None]) -> Callable[[], None]:
        """Call the listener after every change, inside the lock, so it must be quick. Returns its undoing."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def game(self, game_id: str) -> Game:
        with self._changed:
            return self._stored(game_id).game

    def history(self, limit: int, before: str | None = None) -> list[Game]:
        """The last stored come first."""
        with self._changed:
            return [self._stored(game_id).game for game_id in self._log.game_ids(limit, before)]

    def records(self) -> Iterator[tuple[Game, Sequence[Entry]]]:
        """Every game, oldest first. Play goes on between one and the next."""
        with self._changed:
            game_ids = self._log.game_ids()
        for game_id in reversed(game_ids):
            with self._changed:
                entries = self._log.entries(game_id)
            yield _Stored(game_id, entries).game, entries

    # Commands

    def start(self, terms: Terms, *, if_revision: int | None = None) -> Game:
        """Start a game and show it. `if_revision` is about the game it replaces, which stays resumable."""
        check_terms(terms)
        with self._changed:
            _check_revision(self._snapshot.game, if_revision)
            game_id = secrets.token_hex(6)
            self._log.append([(game_id, 0, [Entry(self.clock.now(), Started(terms))])], show=game_id)
            game = self.game(game_id)
            self._announce(replace(self._snapshot, game=game))
            return game

    def apply(self, game_id: str, *events: Event, if_revision: int | None = None) -> Game:
        """Add events to a game, all or none. The camera may only touch the game that is shown."""
        with self._changed:
            stored = self._stored(game_id)
            is_shown = self._snapshot.game is not None and self._snapshot.game.id == game_id
            if not is_shown and any(event.by == "camera" for event in events):
                raise Conflict("That game is no longer on the table.")
            _check_revision(stored.game, if_revision)
            after = stored
            for event in events:
                check(after.game, event)
                after = _Stored(game_id, [*after.entries, Entry(self.clock.now(), event)])
            self._log.append([(game_id, len(stored.entries), after.entries[len(stored.entries) :])])
            stored.entries, stored.game = after.entries, after.game
            if is_shown:
                self._announce(replace(self._snapshot, game=after.game))
            return after.game

    def show(self, game_id: str | None, *, if_revision: int | None = None) -> None:
        """Resume a stored game or, with None, put the game away and practise."""
        with self._changed:
            game = self.game(game_id) if game_id else None
            _check_revision(game or self._snapshot.game, if_revision)
            self._log.show(game_id)
            self._announce(replace(self._snapshot, game=game))

    def adopt(self, games: Mapping[str, Sequence[Entry]]) -> int:
        """Store checked games from an export, and say how many brought anything new.

        A game that is here gains the events that it lacks. One that went another way becomes a copy.
        """
        with self._changed:
            batches: list[tuple[str, int, Sequence[Entry]]] = []
            for game_id, entries in games.items():
                here = self._log.entries(game_id)
                while here[: len(entries)] != list(entries[: len(here)]):
                    game_id += "x"
                    here = self._log.entries(game_id)
                if len(entries) > len(here) and game_id not in (batch[0] for batch in batches):
                    batches.append((game_id, len(here), entries[len(here) :]))
            self._log.append(batches)
            self._stored.cache_clear()
            shown = self._snapshot.game
            self._announce(replace(self._snapshot, game=shown and self.game(shown.id)))
            return len(batches)

    def set_setup(self, setup: Setup) -> None:
        with self._changed:
            self._announce(replace(self._snapshot, table_setup=setup))

    def publish(self, name: str, value: Slot | None) -> None:
        """Fill a slot or, with None, empty it. Slots are not stored."""
        self.update(name, lambda _: value)

    def update(self, name: str, change: Callable[[Snapshot], Slot | None]) -> None:
        """Fill a slot from the snapshot, with no other command in between. `change` must be quick."""
        with self._changed:
            value = change(self._snapshot)
            if value is not self._snapshot.slots.get(name):
                slots = {
                    key: slot
                    for key, slot in {**self._snapshot.slots, name: value}.items()
                    if slot is not None
                }
                self._announce(replace(self._snapshot, slots=MappingProxyType(slots)))

    def _announce(self, snapshot: Snapshot) -> None:
        self._snapshot = replace(snapshot, serial=self._snapshot.serial + 1)
        self._changed.notify_all()
        for listener in tuple(self._listeners):
            try:
                listener(self._snapshot)
            except Exception:  # the change is already on the disk, and must be acknowledged
                logging.getLogger(__name__).exception("A listener failed.")

    def _load(self, game_id: str) -> "_Stored":
        entries = self._log.entries(game_id)
        if not entries:
            raise NotFound("There is no such game.")
        try:
            return _Stored(game_id, entries)
        except (ValueError, LookupError) as error:
            raise self._log.damaged() from error


def _check_revision(game: Game | None, if_revision: int | None) -> None:
    if if_revision not in (None, game.revision if game else 0):
        raise Conflict("The game has just changed; look again before you go on.")


class _Stored:
    """A game's entries, and what they add up to."""

    def __init__(self, game_id: str, entries: list[Entry]) -> None:
        self.entries = entries
        self.game = replay(game_id, [entry.event for entry in entries], entries[0].at)
