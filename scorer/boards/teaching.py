"""Keeps what players teach about their set in the profile of the board in use."""

import logging
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from calibration.profile import Profile, ProfileError, load_last_good, save_profile
from scorer.boards.boards import SLOT, BoardStatus
from scorer.boards.store import ProfileStore
from scorer.config_parsing import PROFILE_WORDS
from scorer.rules.allowed import Conflict
from scorer.rules.ruleset import COIN, RULE_SETS, GameName
from scorer.session import Session, Snapshot
from scorer.session.snapshot import Taught
from scorer.storage.codec import RecordError

FOLDER_NAME = "taught"
SIZES = ("house_mm", "piece_mm", "piece_height_mm")


class Teaching:
    """The session is told what each game's profile holds, and again when another board is recognised."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._store = ProfileStore(session.folder)
        self._given_game = session.snapshot.table_setup.rules.name
        self._on_table = _on_table(session.snapshot)
        self._writing = threading.Lock()
        self._announce()
        session.subscribe(self._follow)

    def path(self, game: GameName) -> Path:
        """The file of `--board`; or else the saved board under the camera; or else one for the game alone."""
        if self._session.profile_path and game == self._given_game:
            return self._session.profile_path
        saved = self._store.named(self._on_table) if self._on_table else None
        if saved and saved.profile and (saved.profile.game or COIN.name) == game:
            return saved.path
        return self._own_path(game)

    def change(self, game: GameName, change: Callable[[Taught], Taught]) -> Taught:
        """On the disk first. Raises `Conflict` for a spoilt profile, and `RecordError`."""
        with self._writing:
            path = self.path(game)
            profile = _load_to_change(path, game)
            taught = change(_taught(profile))
            _save(path, self._with(profile, taught, is_own=path == self._own_path(game)))
            self._announce()
            return taught

    def sizes(self, game: GameName) -> dict[str, float]:
        """Those given on Measure. They belong to no saved board, so live play does not take them."""
        try:
            return _load(self._own_path(game), game)[0].model_dump(include=set(SIZES), exclude_none=True)
        except ProfileError:
            return {}

    def keep_sizes(self, game: GameName, sizes: Mapping[str, float | None]) -> None:
        """None forgets one. Raises as `change` does."""
        with self._writing:
            path = self._own_path(game)
            if any(self.sizes(game).get(name) != mm for name, mm in sizes.items()):
                _save(path, _load_to_change(path, game).model_copy(update=sizes))

    def _with(self, profile: Profile, taught: Taught, *, is_own: bool) -> Profile:
        """The teams' names go with their samples, so that the profile is enough for `shotrock score`."""
        named = tuple(sample.team for sample in taught.team_samples)
        teams = (None if is_own else profile.teams) or (named if len(set(named)) == len(named) == 2 else None)
        return profile.model_copy(update={**vars(taught), "teams": teams})

    def _own_path(self, game: GameName) -> Path:
        return self._session.folder / FOLDER_NAME / f"{game}.toml"

    def _follow(self, snapshot: Snapshot) -> None:
        if _on_table(snapshot) != self._on_table:
            self._on_table = _on_table(snapshot)
            self._announce()

    def _announce(self) -> None:
        known = {}
        for game in RULE_SETS:
            try:
                known[game] = _taught(_load(self.path(game), game)[0])
            except ProfileError as fault:
                logging.getLogger(__name__).warning("%s", fault)
        if known != self._session.snapshot.taught:
            self._session.set_taught(known)


def _on_table(snapshot: Snapshot) -> str | None:
    status = snapshot.slots.get(SLOT)
    return status.on_table if isinstance(status, BoardStatus) else None


def _load(path: Path, game: GameName) -> tuple[Profile, ProfileError | None]:
    return load_last_good(path, PROFILE_WORDS) if path.exists() else (Profile(game=game), None)


def _load_to_change(path: Path, game: GameName) -> Profile:
    try:
        profile, fault = _load(path, game)
    except ProfileError as error:
        profile, fault = Profile(), error
    if fault:  # saving would throw away what a person is editing
        raise Conflict(f"The board's profile needs fixing first. {fault}")
    return profile


def _save(path: Path, profile: Profile) -> None:
    try:
        save_profile(path, profile)
    except OSError as error:
        raise RecordError(f"That could not be saved in {path}: {error.strerror}.") from error


def _taught(profile: Profile) -> Taught:
    return Taught(profile.team_samples, profile.ignored_spots)
