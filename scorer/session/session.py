"""The session: the current game, the record of all games, and whatever else the screens show."""

import logging
import secrets
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import MappingProxyType
from typing import Self

from calibration.files import remove_drafts
from scorer.config import TableConfig
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.rules import events as e
from scorer.rules.allowed import Conflict, NotFound, check, check_terms
from scorer.rules.game import Game
from scorer.rules.ruleset import GameName
from scorer.rules.terms import GameConfig, name_key
from scorer.session.clock import Clock
from scorer.session.evidence import Reading, keep_evidence, keep_picture
from scorer.session.snapshot import Slot, Snapshot, Taught
from scorer.session.worker import Worker
from scorer.storage.attachments import Attachments
from scorer.storage.codec import DiskFull, Entry
from scorer.storage.index import PlayerTotals
from scorer.storage.log import EventLog, Record
from scorer.storage.serialisers import COPY_MARK, Json

# A game as it was (None before its start), the one event that came, and the game as it then stood.
GameListener = Callable[[Game | None, e.Event, Game], None]

GAMES_IN_MEMORY = 8  # the one in play and those being looked at; a camera game takes about 1 MB


class Stale(Conflict):
    """The write was made for a revision that is no longer the game's."""


class Session:
    """Safe from any thread. A command that returns is on the disk; one that raises changed nothing."""

    def __init__(
        self,
        folder: Path | None = None,
        setup: TableConfig | None = None,
        clock: Clock | None = None,
        *,
        profile_path: Path | None = None,
    ) -> None:
        """With no folder, nothing outlasts `close`. Raises `RecordError`."""
        with ExitStack() as opened:
            self.folder = folder or Path(
                opened.enter_context(tempfile.TemporaryDirectory(prefix="shotrock-"))
            )
            self.clock = clock or Clock()
            self.attachments = Attachments(self.folder, self.clock.now_s)
            self.attachments.make_room()
            self._log = EventLog(folder)
            opened.callback(self._log.close)
            remove_drafts(self.folder)  # only now is it sure that no other shotrock is writing them
            self.pictures = self.attachments.pictures
            self.profile_path = profile_path  # the file that --board named
            self.worker = Worker()
            self.closed = False
            self._changed = threading.Condition()  # its lock is re-entrant, so listeners may send commands
            self._listeners: list[Callable[[Snapshot], None]] = []
            self._game_listeners: list[GameListener] = []
            self._recent: dict[str, Record] = {}  # the least recently used first
            shown = self._log.shown()
            self._snapshot = Snapshot(0, self.game(shown) if shown else None, setup or parse_table_config())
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
        """The newest snapshot, once its serial is above `after`, time is up, or the session closes."""
        with self._changed:
            self._changed.wait_for(lambda: self._snapshot.serial > after or self.closed, timeout_s)
            return self._snapshot

    def subscribe(self, listener: Callable[[Snapshot], None]) -> Callable[[], None]:
        """Call the listener after every change, inside the lock, so it must be quick. Returns its undoing."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def subscribe_to_games(self, listener: GameListener) -> Callable[[], None]:
        """The same for each event of any game, but not for imported ones."""
        self._game_listeners.append(listener)
        return lambda: self._game_listeners.remove(listener)

    def game(self, game_id: str) -> Game:
        return self.record(game_id).game

    def record(self, game_id: str) -> Record:
        with self._changed:
            record = self._recent.get(game_id) or self._log.record(game_id)
            if record is None:
                raise NotFound("There is no such game.")
            self._cache(record)
            return record

    def records(self) -> Iterator[Record]:
        """Every game, oldest first. Play goes on between one and the next."""
        with self._changed:
            game_ids = self._log.game_ids()
        for game_id in game_ids:
            with self._changed:
                record = self._log.record(game_id)
            if record:
                yield record

    def export_version(self) -> int:
        with self._changed:
            return self._log.events_version()

    def history(
        self, limit: int, before: str | None = None, *, player: str | None = None, voided: bool = False
    ) -> list[Json]:
        """Summaries, the last played first."""
        with self._changed:
            return self._log.index.summaries(limit, before, player=player, voided=voided)

    def players(self) -> dict[str, Counter[str]]:
        with self._changed:
            return self._log.index.players()

    def player(self, name: str) -> PlayerTotals:
        with self._changed:
            totals = self._log.index.player(name)
        if totals is None:
            raise NotFound("Nobody of that name has played.")
        return totals

    def recall(self, key: str) -> str | None:
        with self._changed:
            return self._log.recall(key)

    # Commands

    def start(self, terms: GameConfig, *, if_revision: int | None = None, if_game: str | None = None) -> Game:
        """Start a game and show it. The conditions are about the game it replaces, which stays resumable."""
        check_terms(terms)
        with self._changed:
            _check_revision(self._snapshot.game, if_revision, if_game)
            started = e.Started(terms)
            record = Record.of(secrets.token_hex(6), [Entry(self.clock.now(), started)])
            self._writable_log().append_and_show(None, record, record.game.id)
            self._cache(record)
            self._tell_game_listeners([(None, started, record.game)])
            self._announce(replace(self._snapshot, game=record.game))
            return record.game

    def apply(self, game_id: str, *events: e.Event, if_revision: int | None = None) -> Game:
        """Add events to a game, all or none. The camera may only touch the game that is shown."""
        with self._changed:
            before = after = self.record(game_id)
            is_shown = self._snapshot.game is not None and self._snapshot.game.id == game_id
            if not is_shown and any(event.by == "camera" for event in events):
                raise Conflict("That game is no longer on the table.")
            _check_revision(before.game, if_revision)
            steps = []
            for event in events:
                game = after.game
                check(game, event)
                entry = Entry(self.clock.now(), _without_repeated_board(game, event))
                after = Record.of(game_id, [*after.entries, entry])
                steps.append((game, event, after.game))
            if is_shown and after.game.voided:
                self._writable_log().append_and_show(before, after, None)
            else:
                self._writable_log().append([(before, after)])
            self._cache(after)
            self._tell_game_listeners(steps)
            if is_shown:
                self._announce(replace(self._snapshot, game=None if after.game.voided else after.game))
            return after.game

    def score_end(
        self, game_id: str, scored: e.EndScored, reading: Reading, *, if_revision: int | None = None
    ) -> Game:
        """Record an end with its picture, position and frames."""
        game = self._allowing(game_id, scored, if_revision)
        picture = keep_picture(self.attachments, reading.picture)
        if picture is None and scored.by == "player":  # who can try again, where the camera cannot
            raise DiskFull("this photo")
        evidence = keep_evidence(self.attachments, reading, game.terms.options)
        return self.apply(
            game_id, replace(scored, picture=picture, evidence=evidence), if_revision=if_revision
        )

    def attach_evidence(self, game_id: str, end: int, reading: Reading) -> Game:
        """Add what the camera saw to an end that was entered by hand."""
        game = self._allowing(game_id, e.PictureAttached(end, None, by="camera"))
        picture = keep_picture(self.attachments, reading.picture)
        evidence = keep_evidence(self.attachments, reading, game.terms.options)
        return self.apply(game_id, e.PictureAttached(end, picture, evidence, by="camera"))

    def attach_photo(self, game_id: str, end: int, photo: Picture) -> Game:
        self._allowing(game_id, e.PictureAttached(end, None))
        picture = keep_picture(self.attachments, photo)
        if picture is None:
            raise DiskFull("this photo")
        return self.apply(game_id, e.PictureAttached(end, picture))

    def rename_player(self, old: str, new: str) -> None:
        """In all their games. Given another player's name, the two become one. Play goes on meanwhile."""
        self.player(old)
        with self._changed:
            games = self._log.index.people_by_game(old)
        for people in games.values():
            if name_key(new) != name_key(old) and name_key(new) in people:
                raise Conflict(f"{old} and {new} played in one game, so they are two people.", field="to")
        for game_id in games:
            self.apply(game_id, e.PlayerRenamed(old, new))

    def set_voided(self, game_id: str, voided: bool, *, if_revision: int | None = None) -> Game:
        with self._changed:
            game = self.game(game_id)
            return (
                game
                if game.voided == voided
                else self.apply(game_id, e.Voided(voided), if_revision=if_revision)
            )

    def show(
        self, game_id: str | None, *, if_revision: int | None = None, if_game: str | None = None
    ) -> None:
        """Resume a stored game, even a voided one; or, with None, put the game away and practise."""
        with self._changed:
            _check_revision(self._snapshot.game, None, if_game)
            _check_revision(self.game(game_id) if game_id else self._snapshot.game, if_revision)
            game = self.set_voided(game_id, False) if game_id else None
            self._writable_log().show(game_id)
            self._announce(replace(self._snapshot, game=game))

    def adopt(self, games: Sequence[tuple[str, Sequence[Entry]]]) -> list[str]:
        """Store checked games from an export, all or none, and give the ids of those that brought news.

        A game that is here gains the events that it lacks. One that went another way becomes a copy.
        """
        with self._changed:
            changes = {after.game.id: (before, after) for before, after in map(self._merged, games) if after}
            self._log.append(list(changes.values()))
            for game_id in changes:
                self._recent.pop(game_id, None)
            shown = self._snapshot.game
            if shown and shown.id in changes:
                game = self.game(shown.id)
                if game.voided:
                    self._log.show(None)
                self._announce(replace(self._snapshot, game=None if game.voided else game))
            return list(changes)

    def remember(self, key: str, text: str | None) -> None:
        """Keep a small text over a restart, outside the log and its exports."""
        with self._changed:
            self._writable_log().remember(key, text)

    def set_setup(self, setup: TableConfig) -> None:
        with self._changed:
            self._announce(replace(self._snapshot, table_setup=setup))

    def set_taught(self, taught: Mapping[GameName, Taught]) -> None:
        with self._changed:
            self._announce(replace(self._snapshot, taught=MappingProxyType(dict(taught))))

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

    def _allowing(self, game_id: str, event: e.Event, if_revision: int | None = None) -> Game:
        """Refuses early, so that no files are written for an event that cannot follow."""
        game = self.game(game_id)
        _check_revision(game, if_revision)
        check(game, event)
        return game

    def _merged(self, game: tuple[str, Sequence[Entry]]) -> tuple[Record | None, Record | None]:
        """The stored game that an imported one continues, if any; and what it becomes, if that is news."""
        game_id, entries = game
        while here := self._log.record(game_id):
            if all(ours.event == theirs.event for ours, theirs in zip(here.entries, entries, strict=False)):
                added = entries[len(here.entries) :]
                return here, Record.of(game_id, [*here.entries, *added]) if added else None
            game_id += COPY_MARK
        return None, Record.of(game_id, entries)

    def _writable_log(self) -> EventLog:
        self.attachments.make_room()
        return self._log

    def _cache(self, record: Record) -> None:
        self._recent.pop(record.game.id, None)
        self._recent[record.game.id] = record
        if len(self._recent) > GAMES_IN_MEMORY:
            del self._recent[next(iter(self._recent))]

    def _announce(self, snapshot: Snapshot) -> None:
        self._snapshot = replace(snapshot, serial=self._snapshot.serial + 1)
        self._changed.notify_all()
        for listener in tuple(self._listeners):
            with _logging_faults():
                listener(self._snapshot)

    def _tell_game_listeners(self, steps: Sequence[tuple[Game | None, e.Event, Game]]) -> None:
        for step, listener in product(steps, self._game_listeners):
            with _logging_faults():
                listener(*step)


@contextmanager
def _logging_faults() -> Iterator[None]:
    """The change is already on the disk, and must be acknowledged whatever a listener does."""
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception("A listener failed.")


def _check_revision(game: Game | None, if_revision: int | None, if_game: str | None = None) -> None:
    """With no game, the revision is 0 and the id is empty."""
    revision, game_id = (game.revision, game.id) if game else (0, "")
    if if_revision not in (None, revision) or if_game not in (None, game_id):
        raise Stale("The game has just changed; look again before you go on.")


def _without_repeated_board(game: Game, event: e.Event) -> e.Event:
    """One drawing of the board serves all of an end's shots."""
    if isinstance(event, e.ShotPlayed) and event.trace and game.plays[event.end - 1].board:
        return replace(event, trace=replace(event.trace, board=None))
    return event
