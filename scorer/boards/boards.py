"""The saved boards as the table knows them: which there are, and which is under the camera."""

from dataclasses import asdict, dataclass, fields, replace

from calibration.board import Board
from calibration.saved_pose import SavedPose
from scorer.boards import recognition
from scorer.boards.store import ProfileStore, SavedBoard
from scorer.config import TableConfig
from scorer.config_parsing import parse_table_config
from scorer.images.picture import Picture
from scorer.pieces.locate import locate_board
from scorer.session import Session

SLOT = "boards"


@dataclass(frozen=True)
class BoardStatus:
    saved: int
    on_table: str | None = None  # the name of the board that was last recognised
    is_size_in_doubt: bool = False  # it looks larger or smaller than it did, so it gets no millimetres

    def to_json(self) -> object:
        return asdict(self)


class Boards:
    def __init__(self, session: Session) -> None:
        self.shelf = ProfileStore(session.folder)
        self._session = session
        self._from_flags = session.snapshot.table_setup
        self._size_seen = 0.0  # the `apparent_size` of the board on the table
        self._confirmed: dict[str, float] = {}  # by name: a size at which the players said that it is theirs
        self._announce(None)

    def locate(self, picture: Picture, setup: TableConfig) -> Board | None:
        """The board in the picture. The session is given its sizes: a saved board's, or else the flags'.

        During a game only that game's boards are considered.
        """
        is_playing = self._session.snapshot.game is not None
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
        board = locate_board(picture, setup)
        if board is None:
            return None
        match = recognition.best_match(board, candidates)
        if match is None:
            if recognition.is_in_plain_view(board):  # a hand over the rings is no reason to drop the sizes
                self._announce(None)
            return board
        own = self.setup_of(match[0])
        if (own.rules.on_sheet, own.lens) != (setup.rules.on_sheet, setup.lens):
            board = locate_board(picture, own) or board
        return self._recognised(picture, board, *match)

    def setup_of(self, kept: SavedBoard) -> TableConfig:
        """A flag overrides the profile, as everywhere."""
        setup, flags = parse_table_config(profile=kept.profile).either[0], self._from_flags.either[0]
        if flags.rules.name != setup.rules.name:
            return setup
        usual = TableConfig.for_game(flags.rules)
        given = {field.name: getattr(flags, field.name) for field in fields(TableConfig)}
        return replace(
            setup, **{name: value for name, value in given.items() if value != getattr(usual, name)}
        )

    def shelf_changed(self, on_table: str | None) -> None:
        self._announce(self.shelf.named(on_table) if on_table else None)

    def confirm_size(self, kept: SavedBoard) -> None:
        """The players' word that it is the camera that has moved."""
        if kept.name == self.on_table:
            self._confirmed[kept.name] = self._size_seen
            self._announce(kept)

    @property
    def on_table(self) -> str | None:
        known = self._session.snapshot.slots.get(SLOT)
        return known.on_table if isinstance(known, BoardStatus) else None

    def _recognised(self, picture: Picture, board: Board, kept: SavedBoard, mounting: SavedPose) -> Board:
        self._size_seen, saved = recognition.apparent_size(board), recognition.apparent_size(mounting.board())
        known = saved, self._confirmed.get(kept.name, saved)
        self._announce(
            kept, is_resized=min(abs(self._size_seen - size) for size in known) > recognition.SAME_SIZE
        )
        return recognition.as_set_up(picture.bgr, board, kept, mounting)

    def _announce(self, kept: SavedBoard | None, *, is_resized: bool = False) -> None:
        setup = self.setup_of(kept) if kept else self._from_flags
        in_doubt = is_resized and setup.house_mm not in (None, self._from_flags.house_mm)
        if in_doubt:
            setup = replace(setup, house_mm=None)
        if setup != self._session.snapshot.table_setup:
            self._session.set_setup(setup)
        known = BoardStatus(len(self.shelf.all()), kept.name if kept else None, in_doubt)
        if known != self._session.snapshot.slots.get(SLOT):
            self._session.publish(SLOT, known)
