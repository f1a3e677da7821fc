"""From frames to sights: waits for the board to come to rest, and then looks once."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

import cv2
import numpy as np

from calibration.arrays import Image, Mask
from calibration.board import Board
from calibration.house import find_board
from calibration.lens import lens_for
from scorer.live.gate import FEWEST_PX, LIFT, Gate, shrink
from scorer.live.sight import Journey, Sight
from scorer.live.survey import AnotherBoard, Blurred, Lost, Survey
from scorer.live.trail import Trail
from scorer.pictures.picture import Picture
from scorer.setup import Setup

Locate: TypeAlias = Callable[[Picture, Setup], tuple[Setup, Board] | None]
Sign: TypeAlias = Literal["searching", "ready", "moving", "hand", "blurred"]

REST_S = 0.6  # of stillness; a stone's last millimetre takes less, and nobody waits longer to see the call
AVERAGED_S, MOST_AVERAGED = 0.45, 8  # the last frames of the rest, whose mean is measured
AWAY_S = 1.5  # between frames; a whole shot could fit in a longer gap
RETRY_S = 2.0  # between searches for a board that is not there
BLURRED_S = 10.0  # after which the focus is not coming back, and the blur goes into the error bars


class Eye:
    def __init__(self, setup: Setup, locate: Locate | None = None) -> None:
        self._asked = self.setup = setup
        self._locate = locate
        self.forget()

    def forget(self) -> None:
        """Look for a board from scratch."""
        self.setup = self._asked
        self.sign: Sign = "searching"
        self._rest_sign: Sign = "ready"
        self.light_changed = False  # for the camera's owner to clear
        self._gate = Gate()
        self._trail: Trail | None = None
        self._survey: Survey | None = None
        self._frames: deque[tuple[float, Image]] = deque(maxlen=MOST_AVERAGED)
        self._size: tuple[int, ...] = ()
        self._restless: Mask | None = None  # where things are moving, beside the board
        self._frame_s = self._moved_s = self._restless_s = self._tried_s = -math.inf
        self._due = self._blind = False
        self._first = True

    def use(self, setup: Setup) -> None:
        """Take up the table's set-up, keeping what is known of the board if it is the same game's."""
        if setup == self._asked:
            return
        old, self._asked = self._asked, setup
        if setup.rules.name != self.setup.rules.name or setup.lens not in (old.lens, self.setup.lens):
            self.forget()
            return
        self.setup = replace(
            setup,
            teams=setup.teams or self.setup.teams,
            house_mm=setup.house_mm or self.setup.house_mm,
            piece_mm=setup.piece_mm or self.setup.piece_mm,
            piece_height_mm=setup.piece_height_mm or self.setup.piece_height_mm,
        )
        if self._survey:
            self._survey.use(self.setup)
            self.look_again()

    def look_again(self) -> None:
        """Give a sight at the next rest, even if nothing moves. Any thread may ask."""
        self._due, self._tried_s = True, -math.inf

    def see(self, bgr: Image, at_s: float, focal_px: float | None = None) -> Sight | None:
        """Take the next frame. A sight comes once for each time that the board comes to rest."""
        if bgr.shape != self._size:
            self.forget()
            self._size, self._tried_s = bgr.shape, at_s
        if at_s - self._frame_s > AWAY_S:
            self._moved_s, self._due, self._blind = at_s, True, self._survey is not None
        self._frame_s = at_s
        small = shrink(bgr)
        self._note_motion(small, at_s)
        self._frames.append((at_s, bgr))
        at_rest = at_s - self._moved_s >= REST_S - 1e-3
        may_try = at_s - self._tried_s >= RETRY_S
        if self._trail is None and may_try and not at_rest:
            # People around a table are never all still, so find out which part of the picture matters.
            self._tried_s = at_s
            board = self._find(Picture(bgr, focal_px))
            self._trail = Trail(board, small) if board else None
        if self._restless is not None and at_s - self._restless_s >= REST_S:
            self._restless, self._due = None, True
        if at_rest and self._due and (may_try or self._tried_s <= self._moved_s):
            return self._look(small, at_s, focal_px)
        return None

    def _note_motion(self, small: Image, at_s: float) -> None:
        lifted = cv2.LUT(small, LIFT)
        moved = self._gate.moved(lifted, at_s)
        if moved is None:
            return
        trail, survey = self._trail, self._survey
        under_way = bool(
            trail and survey and trail.follow(small, lifted, moved, at_s, survey.radius, self._gate.noise)
        )
        if trail is None or under_way or np.count_nonzero(moved & trail.watched) >= FEWEST_PX:
            self._gate.anchor(lifted)
            self._moved_s, self._due, self._restless = at_s, True, None
            if trail and self.sign in ("ready", "moving", "hand"):
                self.sign = "hand" if trail.hand_on_board and not under_way else "moving"
        else:
            self._gate.anchor(lifted, 1 - trail.watched)
            self._restless = moved if self._restless is None else self._restless | moved
            self._restless_s = at_s

    def _find(self, picture: Picture) -> Board | None:
        if self._locate:
            self.setup, board = self._locate(picture, self._asked) or (self.setup, None)
            return board
        lens = lens_for(self.setup.lens, (picture.bgr.shape[1], picture.bgr.shape[0]))
        return find_board(
            picture.bgr, on_sheet=self.setup.rules.on_sheet, lens=lens, focal_px=picture.focal_px
        )

    def _look(self, small: Image, at_s: float, focal_px: float | None) -> Sight | None:
        asked, self._tried_s = self._tried_s == -math.inf or self._blind, at_s
        settled = not asked and self._survey is not None and self.sign in ("ready", "moving")
        if settled and self._trail and self._trail.is_as_it_was(cv2.LUT(small, LIFT), self._gate):
            self.sign, self._due = self._rest_sign, False
            return None
        picture = Picture(
            _mean([bgr for when_s, bgr in self._frames if at_s - when_s <= AVERAGED_S]), focal_px
        )
        restless = np.zeros(small.shape[:2], np.uint8) if self._restless is None else self._restless
        try:
            if self._survey is None:
                if (found := self._find(picture)) is None:
                    raise Lost
                self._survey, self._trail = Survey(picture, self.setup, found), None
            board = self._survey.board
            position, hidden = self._survey.read(
                picture,
                cv2.dilate(restless, np.ones((7, 7), np.uint8)),
                lambda: self._find(picture),
                even_blurred=at_s - self._moved_s > BLURRED_S,
            )
        except AnotherBoard:
            self.forget()
            return None
        except (Blurred, Lost) as fault:
            self.sign = "blurred" if isinstance(fault, Blurred) else "searching"
            self._blind = self._survey is not None
            return None
        journey = Journey(blind=self._blind or self._survey.relit)
        if self._trail and self._survey.knocked:
            journey = Journey(blind=True)
        elif self._trail:
            journey = journey.then(self._trail.journey(position.teams, self._survey.white))
        if self._trail and position.board is board:
            self._trail.restart(small, covered=bool(position.obstructions))
        else:
            self._trail = Trail(position.board, small)
        self.light_changed |= self._survey.relit
        covered = hidden or any(found.kind == "hand" for found in position.obstructions)
        self.sign = self._rest_sign = "hand" if covered else "ready"
        sight = Sight(at_s, picture, position, hidden, journey, self._survey.were_print, self._first)
        self._due = self._blind = self._first = False
        return sight


def _mean(frames: list[Image]) -> Image:
    """Averaging takes out sensor noise, flicker and much of what compression adds."""
    total = frames[0].astype(np.uint16)
    for frame in frames[1:]:
        total += frame
    return cv2.convertScaleAbs(total, alpha=1 / len(frames))
