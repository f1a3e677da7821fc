"""Photos that players measure and then correct. Everything slow here runs on the table's worker."""

import math
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace

from calibration.arrays import Point
from calibration.board import Board
from calibration.house import board_from_taps, refit_board
from calibration.lens import lens_for
from scorer.calling.call import Call
from scorer.calling.judge import judge
from scorer.calling.pipeline import call_picture
from scorer.pictures.picture import Picture
from scorer.position import Position
from scorer.rules.allowed import Conflict, Invalid, NotFound
from scorer.rules.game import Game
from scorer.setup import Setup

KEPT_BYTES = 110_000_000  # of decoded pictures: three from a phone
KEPT_MEASUREMENTS = 200  # every correction makes one
SMALLEST_HOUSE_PX = 12  # radius; two taps nearer than this are one place tapped twice


@dataclass(frozen=True, eq=False)
class Measurement:
    """One call on one picture. A correction makes another, so each can be gone back to."""

    id: str
    picture: Picture
    setup: Setup
    call: Call
    game_id: str | None = None  # what it was made for
    end: int | None = None
    is_opening_draw: bool = False
    is_corrected: bool = False

    def check_is_for(self, game_id: str, end: int) -> None:
        if (self.game_id, self.end) != (game_id, end):
            raise Conflict("That photo was measured for another end; take a new one.")


@dataclass(frozen=True, eq=False)
class _Tapped:
    board: Board
    taps: tuple[Point, Point]  # the centre and the outer ring, as shares of the picture's size


class Measurements:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, Measurement] = OrderedDict()
        self._tapped: dict[str, _Tapped] = {}  # by game

    def call(self, picture: Picture, setup: Setup) -> Call:
        """Where no house is found, the board that was last tapped is tried."""
        call = call_picture(picture, setup)
        tapped = self._tapped.get(setup.rules.name)
        if call.reason == "no_house" and tapped:
            board = refit_board(picture.bgr, tapped.board)
            return call_picture(picture, setup, board=board) if board else call
        return call

    def measure(self, picture: Picture, setup: Setup, game: Game | None) -> Measurement:
        """`game` is the one that was being played when the photo came."""
        is_draw = bool(game and game.in_opening_draw)
        if is_draw:  # one stone each, and the nearer wins even outside the house
            setup = replace(setup, pieces=1, rules=replace(setup.rules, must_touch_house=False))
        call = self.call(picture, setup)
        return self._keep(
            Measurement(
                "", picture, setup, call, game.id if game else None, game.next_end if game else None, is_draw
            )
        )

    def get(self, measurement_id: str) -> Measurement:
        with self._lock:
            if measurement_id not in self._kept:
                raise NotFound("That photo is no longer here; measure it again.")
            return self._kept[measurement_id]

    def correct(self, before: Measurement, edit: Callable[[Position], Position]) -> Measurement:
        if before.call.position is None:
            raise Conflict("Mark the house first.")
        call = judge(edit(before.call.position), before.setup)
        return self._keep(replace(before, call=call, is_corrected=True))

    def mark_house(self, before: Measurement, centre_px: Point, ring_px: Point) -> Measurement:
        if math.dist(centre_px, ring_px) < SMALLEST_HOUSE_PX:
            raise Invalid("Tap the centre, and then the outside of the outer ring.")
        picture, setup, (width, height) = before.picture, before.setup, _size_px(before.picture)
        board = board_from_taps(
            picture.bgr,
            centre_px,
            ring_px,
            on_sheet=setup.rules.on_sheet,
            lens=lens_for(setup.lens, (width, height), picture.orientation),
            focal_px=picture.focal_px,
        )
        centre, ring = ((u / width, v / height) for u, v in (centre_px, ring_px))
        self._tapped[setup.rules.name] = _Tapped(board, (centre, ring))
        return self._keep(replace(before, call=call_picture(picture, setup, board=board)))

    def last_taps(self, measurement: Measurement) -> list[Point]:
        """Where the house was last marked, in this picture's pixels: a start for marking it again."""
        tapped, (width, height) = (
            self._tapped.get(measurement.setup.rules.name),
            _size_px(measurement.picture),
        )
        return [(u * width, v * height) for u, v in tapped.taps] if tapped else []

    def _keep(self, measurement: Measurement) -> Measurement:
        measurement = replace(measurement, id=secrets.token_hex(8))
        with self._lock:
            self._kept[measurement.id] = measurement
            while len(self._kept) > KEPT_MEASUREMENTS or self._is_over_budget():
                self._kept.popitem(last=False)
        return measurement

    def _is_over_budget(self) -> bool:
        pictures = {kept.picture for kept in self._kept.values()}
        return len(pictures) > 1 and sum(picture.bgr.nbytes for picture in pictures) > KEPT_BYTES


def _size_px(picture: Picture) -> tuple[int, int]:
    return picture.bgr.shape[1], picture.bgr.shape[0]
