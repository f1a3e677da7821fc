"""Reading a board at rest as a photo, with the help of its last fit and of what lay there before."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from calibration.arrays import Point
from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.board_tracker import FittedBoard
from scorer.live.observation import Observation
from scorer.live.stabiliser import SteadyFrame
from scorer.live.story.tracks import MIN_UNSEEN_S, Motion
from scorer.pieces.detect import detect_pieces
from scorer.pieces.locate import Locate
from scorer.pieces.measuring.priors import DEFAULT_RADIUS
from scorer.position import Obstruction, Position, Shape

MIN_MODELS = 2  # pieces, from which a reading's shape serves later ones


@dataclass(frozen=True, eq=False)
class Look:
    picture: Picture
    steady: SteadyFrame
    changed: Sequence[Point]  # since the last rest
    is_second: bool = False  # it was asked for, to settle a doubt


@dataclass(frozen=True, eq=False)
class Rest:
    observation: Observation
    picture: Picture
    hints: tuple[Point, ...] = ()  # where the detector was told to look


class Reader:
    """In mid-end it reads quickly, with the last fit and shape. What may be scored is read in full."""

    def __init__(
        self, config: Callable[[], TableConfig], locate: Locate, is_mid_end: Callable[[], bool]
    ) -> None:
        self._config, self._locate, self._is_mid_end = config, locate, is_mid_end
        self._position: Position | None = None
        # From the last full reading of enough pieces, with the set-up for which it holds.
        self._shape: tuple[TableConfig | None, Shape | None] = None, None
        self._ahead: dict[Look, tuple[Position | None, FittedBoard | None]] = {}

    @property
    def piece_radius(self) -> float:
        return self._position.shape.radius if self._position and self._position.pieces else DEFAULT_RADIUS

    @property
    def places(self) -> list[Point]:
        return [piece.at for piece in self._position.pieces] if self._position else []

    @property
    def covers(self) -> Sequence[Obstruction]:
        return self._position.covers if self._position else ()

    def find(self, picture: Picture) -> Board | None:
        return self._locate(picture, self._config())

    def read_ahead(self, look: Look, fit: FittedBoard) -> None:
        """In case the look turns out to be of a rest."""
        self._ahead = {look: self._seen(look, fit)}

    def read(
        self, look: Look, fit: FittedBoard, motion: Motion, at_s: float
    ) -> tuple[Rest | None, FittedBoard | None]:
        """With the fit brought up to date, unless the board had to be found again."""
        position, updated = self._ahead.pop(look) if look in self._ahead else self._seen(look, fit)
        if position is None:
            return None, None
        motion = motion if updated else replace(motion, unseen_s=max(motion.unseen_s, MIN_UNSEEN_S))
        rest = Rest(Observation(at_s, position, motion), look.picture, self._hints(look.changed))
        self._position = position
        return rest, updated

    def read_still(self, picture: Picture, fit: FittedBoard) -> Position | None:
        """What a picture of any size and field shows, in the frames' own board frame and with their lines."""
        board = fit.found_again(picture, self.find)
        if board is None or board.layout is not fit.board.layout:
            return None
        return detect_pieces(picture, self._config(), board=board, hints=self._known_places())

    def _seen(self, look: Look, fit: FittedBoard) -> tuple[Position | None, FittedBoard | None]:
        config, is_aligned = self._config(), look.steady.alignment.is_aligned
        detect = partial(detect_pieces, look.picture, config, hints=self._hints(look.changed))
        of_config, shape = self._shape
        is_quick = is_aligned and of_config == config and self._is_mid_end() and not look.is_second
        if is_quick and (board := fit.moved(look.picture, look.steady)):
            return detect(board=board, known=shape), fit
        updated = fit.updated(look.picture, look.steady) if is_aligned else None
        board = updated.board if updated else fit.found_again(look.picture, self.find)
        position = detect(board=board) if board else None
        if position and sum(not piece.is_doubtful for piece in position.pieces) >= MIN_MODELS:
            self._shape = config, position.shape
        return position, updated

    def _hints(self, changed: Sequence[Point]) -> tuple[Point, ...]:
        """Where a piece lay and nothing has changed, and where something has changed and no piece lay."""
        known, reach = self._known_places(), 2 * self.piece_radius
        pairs = ((known, changed), (changed, known))
        return tuple(
            at
            for ones, others in pairs
            for at in ones
            if all(math.dist(at, other) > reach for other in others)
        )

    def _known_places(self) -> list[Point]:
        pieces = self._position.pieces if self._position else ()
        return [piece.at for piece in pieces if not piece.is_doubtful]
