"""A sheet may have a house at each end. Each is watched, and the one that is played to is followed."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from calibration.arrays import Point
from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.observer import Observer, Rest, Status
from scorer.live.story.tracks import ARRIVAL
from scorer.pieces.locate import Locate, locate_board
from scorer.position import Position


class Houses:
    """As an `Observer`, of the house in use."""

    def __init__(
        self, config: Callable[[], TableConfig], locate: Locate, may_change: Callable[[], bool]
    ) -> None:
        self._config, self._locate, self._may_change = config, locate, may_change
        self._observers = [Observer(config, self._first_house)]  # that of the house in use comes first
        self._buttons_px: list[Point] = []

    @property
    def status(self) -> Status:
        return self._observers[0].status

    @status.setter
    def status(self, status: Status) -> None:
        self._observers[0].status = status

    @property
    def light_changed_s(self) -> float:
        return self._observers[0].light_changed_s

    def forget(self) -> None:
        """Look for a board from scratch."""
        self._observers = [Observer(self._config, self._first_house)]

    def look_again(self) -> None:
        self._observers[0].look_again()

    def read_still(self, picture: Picture) -> Position | None:
        return self._observers[0].read_still(picture)

    def see(self, picture: Picture, at_s: float) -> Rest | None:
        rests = [observer.see(picture, at_s) for observer in list(self._observers)]
        if len(rests) > 1 and self._may_change() and any(map(self._is_played_to_other, filter(None, rests))):
            for pair in (self._observers, self._buttons_px, rests):
                pair.reverse()
        return rests[0]

    def _is_played_to_other(self, rest: Rest) -> bool:
        """Whether the longest track that leads to a stone ends nearer the house that is not in use."""
        sight = rest.observation.sight(self._config())
        reach = ARRIVAL * sight.sheet.radius
        arrivals = [
            track
            for track in sight.tracks.long
            if any(math.dist(track.points[-1], mark.at) < reach for mark in sight.marks)
        ]
        if not arrivals:
            return False
        longest = max(arrivals, key=lambda track: track.travel)
        end_px = rest.observation.position.board.camera.to_image(longest.points[-1])
        own, other = (math.dist(end_px, at) for at in self._buttons_px)
        return other < own

    def _first_house(self, picture: Picture, config: TableConfig) -> Board | None:
        board = self._locate(picture, config)
        if not (board and board.other_houses_px and config.rules.on_sheet):
            return board
        self._buttons_px = [board.camera.button_px, board.other_houses_px[0]]
        self._observers = [Observer(self._config, partial(_house_near, at)) for at in self._buttons_px]
        return replace(board, other_houses_px=())


def _house_near(button_px: Point, picture: Picture, config: TableConfig) -> Board | None:
    return locate_board(picture, config, near_px=button_px)
