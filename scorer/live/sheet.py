"""The camera's line on the score sheet: one end of one game, which may be no game at all."""

import logging
from dataclasses import dataclass

import cv2

from scorer.pictures.picture import Picture
from scorer.record.codec import RecordError
from scorer.rules import events as e
from scorer.rules.allowed import Refused
from scorer.rules.end import BLANK, EndScore
from scorer.rules.game import Game, Play
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Options
from scorer.table import Table

KEPT_LONG_SIDE_PX, KEPT_QUALITY = 1280, 85  # about 150 kB, and enough to settle an end by eye


@dataclass(frozen=True)
class Stage:
    """What is being played. Whenever it changes, the pieces on the board stop counting."""

    game: str | None = None
    end: int | None = None  # None: practice, or the game is over
    replays: int = 0
    drawing: bool = False

    @classmethod
    def of(cls, game: Game | None) -> "Stage":
        if game is None or game.next_end is None:
            return cls()
        return cls(game.id, game.next_end, game.play.replays, game.in_opening_draw and not game.draw_winner)


class Sheet:
    """Writes only to the stage that it was made for, so that a stale result is dropped."""

    def __init__(self, table: Table, game: Game | None) -> None:
        self._table, self._game = table, game
        self.stage = Stage.of(game)
        self.end = self.stage.end or 0
        self.scoring = bool(self.stage.end) and not self.stage.drawing

    @property
    def game(self) -> Game | None:
        game = self._table.snapshot.game
        self._game = game if Stage.of(game) == self.stage else self._game
        return self._game if self.stage.end else None

    @property
    def play(self) -> Play:
        return self.game.play if self.game else Play()

    @property
    def options(self) -> Options:
        return self.game.terms.options if self.game else Options()

    @property
    def turn(self) -> Colour | None:
        return self.game.turn if self.game and self.scoring else None

    @property
    def shots_left(self) -> int | None:
        return (
            max(0, 2 * self.game.terms.pieces - len(self.play.shots)) if self.game and self.scoring else None
        )

    def send(self, *events: e.Event) -> int | None:
        """The revision that the last event made; None if the players have overruled it or moved on."""
        if self.stage.game is None or Stage.of(self._table.snapshot.game) != self.stage:
            return None
        try:
            return self._table.apply(self.stage.game, *events).revision
        except Refused as refusal:
            logging.getLogger(__name__).debug("Dropped: %s", refusal)
        except RecordError as fault:
            logging.getLogger(__name__).warning("%s", fault)
        return None

    def shot(self, team: Colour, at_s: float, *, replacing_last: bool = False) -> int:
        """Note a shot, and give its number."""
        if self.scoring:
            if replacing_last and self.play.shots:
                self.send(e.ShotsCorrected(self.end, len(self.play.shots) - 1, by="camera"))
            if not self.play.shots and self.play.first != team:
                self.send(e.StarterNamed(self.end, team, by="camera"))
            self.send(e.ShotPlayed(self.end, team, round(at_s, 2)))
        return len(self.play.shots)

    def call(self, kind: str, team: Colour, shot: int, message: str) -> int | None:
        return self.send(e.CallMade(self.end, kind, team, shot or None, message)) if self.scoring else None

    def answer(self, call: int | None, answer: e.Answer) -> None:
        if (
            any(ruling.id == call and ruling.answer in (None, "put_back") for ruling in self.play.calls)
            and call
        ):
            self.send(e.CallAnswered(call, answer, by="camera"))

    def score(self, score: EndScore | None, picture: Picture, doubt: tuple[str, str] | None) -> None:
        """Record the end: provisionally, if there is a doubt, with its reason and message."""
        if not (self.scoring and self.game):
            return
        score, terms = score or BLANK, self.game.terms
        team = next((colour for colour in terms.colours if colour == score.team), None)
        points = min(score.points, terms.pieces) if team else 0
        name = self._table.pictures.keep(jpeg_of(picture, KEPT_LONG_SIDE_PX, KEPT_QUALITY))
        reason, message = doubt or (None, "")
        state: e.EndState = "provisional" if doubt else "final"
        self.send(e.EndScored(self.end, team, points, state, reason, message, name, by="camera"))


def jpeg_of(picture: Picture, long_side_px: int, quality: int) -> bytes:
    scale, bgr = long_side_px / max(picture.bgr.shape[:2]), picture.bgr
    if scale < 1:
        bgr = cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()
