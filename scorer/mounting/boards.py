"""The saved boards as the table knows them: which there are, and which is under the camera."""

from dataclasses import asdict, dataclass, fields, replace

from calibration.board import Board
from calibration.mounting import Mounting
from scorer.describing import describe_table
from scorer.mounting import recognition
from scorer.mounting.shelf import Kept, Shelf
from scorer.pictures.picture import Picture
from scorer.setup import Setup
from scorer.table import Table

SLOT = "boards"


@dataclass(frozen=True)
class Known:
    saved: int
    on_table: str | None = None  # the name of the board that was last recognised

    def to_json(self) -> object:
        return asdict(self)


class Boards:
    def __init__(self, table: Table) -> None:
        self.shelf = Shelf(table.folder)
        self._table = table
        self._from_flags = table.snapshot.table_setup
        self._announce(None)

    def locate(self, picture: Picture, setup: Setup) -> tuple[Setup, Board] | None:
        """The board in the picture and the table's sizes: a saved board's if it is one, else the flags'.

        During a game only that game's boards are considered.
        """
        is_playing = self._table.snapshot.game is not None
        candidates = [
            (kept, kept.profile.mounting)
            for kept in self.shelf.all()
            if kept.profile and kept.profile.mounting
            if not is_playing or self.setup_of(kept).rules.name == setup.rules.name
        ]
        for kept, mounting in candidates:
            own = self.setup_of(kept)
            if mounting.house_tapped and (
                board := recognition.where_it_was_tapped(picture, own, kept, mounting)
            ):
                return self._recognised(picture, board, kept, mounting)
        board = recognition.find_for(picture, setup)
        if board is None:
            return None
        match = recognition.best_match(board, candidates)
        if match is None:
            if recognition.is_in_plain_view(board):  # a hand over the rings is no reason to drop the sizes
                self._announce(None)
            return self._table.snapshot.setup, board
        own = self.setup_of(match[0])
        if (own.rules.on_sheet, own.lens) != (setup.rules.on_sheet, setup.lens):
            board = recognition.find_for(picture, own) or board
        return self._recognised(picture, board, *match)

    def setup_of(self, kept: Kept) -> Setup:
        """A flag overrides the profile, as everywhere."""
        setup, flags = describe_table(profile=kept.profile), self._from_flags
        if flags.rules.name != setup.rules.name:
            return setup
        usual = Setup.for_game(flags.rules)
        given = {field.name: getattr(flags, field.name) for field in fields(Setup)}
        return replace(
            setup, **{name: value for name, value in given.items() if value != getattr(usual, name)}
        )

    def shelf_changed(self, on_table: str | None) -> None:
        self._announce(self.shelf.named(on_table) if on_table else None)

    @property
    def on_table(self) -> str | None:
        known = self._table.snapshot.slots.get(SLOT)
        return known.on_table if isinstance(known, Known) else None

    def _recognised(
        self, picture: Picture, board: Board, kept: Kept, mounting: Mounting
    ) -> tuple[Setup, Board]:
        self._announce(kept)
        return self._table.snapshot.setup, recognition.as_set_up(picture.bgr, board, kept, mounting)

    def _announce(self, kept: Kept | None) -> None:
        setup = self.setup_of(kept) if kept else self._from_flags
        if setup != self._table.snapshot.table_setup:
            self._table.set_setup(setup)
        known = Known(len(self.shelf.all()), kept.name if kept else None)
        if known != self._table.snapshot.slots.get(SLOT):
            self._table.publish(SLOT, known)
