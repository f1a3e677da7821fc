"""A sheet may have a house at each end. Each is watched, and the one that is played to is followed."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from calibration.arrays import Image, Point
from calibration.board import Board
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.live.observer import Job, Observer, Status
from scorer.live.reader import Rest
from scorer.pieces.locate import Locate, locate_board
from scorer.position import Position

FAR = 1.5  # house radii from the button


class Houses:
    """As an `Observer`, of the house in use."""

    def __init__(
        self,
        config: Callable[[], TableConfig],
        locate: Locate = locate_board,
        may_change: Callable[[], bool] = lambda: True,
        is_mid_end: Callable[[], bool] = lambda: False,
    ) -> None:
        self._config, self._locate, self._may_change = config, locate, may_change
        self._observer_of = partial(Observer, config, is_mid_end=is_mid_end)
        self.forget()

    @property
    def status(self) -> Status:
        return self._in_use.status

    @property
    def next_s(self) -> float:
        return min(observer.next_s for observer in self._observers)

    @property
    def light_changed_s(self) -> float:
        return self._in_use.light_changed_s

    @property
    def _in_use(self) -> Observer:
        return next(iter(self._observers))

    def forget(self) -> None:
        """Look for a board from scratch. No job may be waiting."""
        # With their buttons, if there are two. Both threads use it, so it is only ever replaced whole.
        self._observers: dict[Observer, Point | None] = {self._observer_of(self._first_house): None}

    def look_again(self) -> None:
        self._in_use.look_again()

    def read_still(self, picture: Picture) -> Position | None:
        return self._in_use.read_still(picture)

    def see(self, picture: Picture, at_s: float) -> Job | None:
        jobs = {observer: job for observer in self._observers if (job := observer.see(picture, at_s))}
        if not jobs:
            return None
        is_early, is_awaited = (
            all(job.is_early for job in jobs.values()),
            any(job.is_awaited for job in jobs.values()),
        )
        return Job(partial(self._read, jobs), is_early, is_awaited)

    def rests(self, frames: Iterable[tuple[Image, float]]) -> Iterator[Rest]:
        """Of frames that can wait while each is read."""
        jobs = (self.see(Picture(bgr), at_s) for bgr, at_s in frames)
        return (rest for job in jobs if job and not job.is_early and (rest := job.run()))

    def _read(self, jobs: dict[Observer, Job]) -> Rest | None:
        rests = {observer: rest for observer, job in jobs.items() if (rest := job.run())}
        for rest in rests.values() if self._may_change() else ():
            if len(self._observers) == 1:
                self._look_for_other(rest)
            if len(self._observers) == 2 and self._is_played_to_other(rest):
                self._observers = dict(reversed(self._observers.items()))
                break
        return rests.get(self._in_use)

    def _look_for_other(self, rest: Rest) -> None:
        """A stone that stops far from the house may lie in another, which the first search has missed."""
        position, config = rest.observation.position, self._config()
        camera, far = position.board.camera, [one.at for one in position.pieces if one.distance > FAR]
        if far and config.rules.on_sheet and rest.observation.motion.tracks:
            u, v = camera.to_image(far[0]).tolist()
            board = locate_board(rest.picture, config, near_px=(u, v))
            if board and math.dist(board.camera.button_px, camera.button_px) > camera.house_radius_px:
                self._watch_both(camera.button_px, board.camera.button_px)

    def _watch_both(self, *buttons_px: Point) -> None:
        """Afresh, since the last rest was read as if its stones were played to the first."""
        apart_px = math.dist(*buttons_px)
        self._observers = {self._observer_of(partial(_house_near, at, apart_px)): at for at in buttons_px}

    def _is_played_to_other(self, rest: Rest) -> bool:
        """Whether the longest track that leads to a stone ends nearer the house that is not in use."""
        sight = rest.observation.sight(self._config())
        arrivals = [track for mark in sight.marks if (track := sight.tracks.to(mark.at))]
        if not arrivals:
            return False
        longest = max(arrivals, key=lambda track: track.travel)
        end_px = rest.observation.position.board.camera.to_image(longest.points[-1])
        own, other = (math.dist(end_px, at) for at in self._observers.values() if at)
        return other < own

    def _first_house(self, picture: Picture, config: TableConfig) -> Board | None:
        board = self._locate(picture, config)
        if not (board and board.other_houses_px and config.rules.on_sheet):
            return board
        self._watch_both(board.camera.button_px, board.other_houses_px[0])
        return replace(board, other_houses_px=())


def _house_near(button_px: Point, apart_px: float, picture: Picture, config: TableConfig) -> Board | None:
    """None if only the other house shows."""
    board = locate_board(picture, config, near_px=button_px)
    return board if board and math.dist(board.camera.button_px, button_px) < apart_px / 2 else None
