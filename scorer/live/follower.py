"""Following a table: frames go in, and shots, calls and ends go to the game that is on it."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import replace

from calibration.arrays import Image
from scorer.calling.pipeline import call_picture
from scorer.live.corrections import Correction
from scorer.live.ends import EndFollower
from scorer.live.eye import Eye, Locate
from scorer.live.sheet import Sheet, Stage
from scorer.live.sight import Sight
from scorer.live.view import LiveSign, LiveView, play_json
from scorer.pictures.picture import Picture
from scorer.rules.allowed import Conflict
from scorer.table import Table

SLOT = "live"
SIGN_HOLD_S = 0.4  # the least time between two signs of motion, so that the screens do not flicker


class Follower:
    """One thread feeds it frames. Any thread may pause it, correct a piece or measure."""

    def __init__(self, table: Table, locate: Locate | None = None) -> None:
        self._table = table
        self.eye = Eye(
            table.snapshot.setup, locate
        )  # for the feeding thread alone; it works outside the lock
        self._lock = threading.RLock()
        self._ids = itertools.count(1)
        self._setup = self.eye.setup
        self._end = EndFollower(Sheet(table, table.snapshot.game), self._ids, (), None)
        self._game = table.snapshot.game
        self._view = LiveView()
        self._fault: LiveSign | None = "starting"
        self._paused = self._resuming = self._board_is_new = self._has_seen = False
        self._at_s = self._sign_s = 0.0

    def see(self, bgr: Image, at_s: float, focal_px: float | None = None) -> None:
        """Take the next frame. Its time is all the clock there is, so a replay may run at any speed."""
        self.eye.use(self._table.snapshot.setup)
        sight = self.eye.see(bgr, at_s, focal_px)
        with self._lock:
            news = self._keep_up() or self._fault is not None
            self._at_s, self._setup, self._fault = at_s, self.eye.setup, None
            if sight and self._paused:
                self._resuming, self._board_is_new = True, self._board_is_new or sight.first
            elif sight:
                self._follow(sight)
            elif self.eye.sign in ("ready", "hand") and not self._paused:
                news |= self._end.tick(at_s, self._setup)
            news |= self._keep_up()
            if sight or news or (self._sign() != self._view.sign and at_s - self._sign_s >= SIGN_HOLD_S):
                self._publish(replace(self._view, message=""), anew=bool(sight or news))

    def _follow(self, sight: Sight) -> None:
        end, setup = self._end, self._setup
        if sight.first or self._board_is_new:
            # Pieces that were seen in practice are warm-up shots, even if the board had to be found again.
            end.inherit(sight, setup, as_played=not self._has_seen or bool(end.sheet.play.shots))
        elif self._resuming:
            end.resume(sight, setup)
        elif left_over := end.see(sight, setup):
            self._keep_up()
            self._end.see(left_over, setup)
        self._has_seen, self._resuming, self._board_is_new = True, False, False

    def _keep_up(self) -> bool:
        """Take up what players have done to the game. Says whether the screens need telling."""
        game = self._table.snapshot.game
        if game is self._game:
            return False
        self._game, end = game, self._end
        if Stage.of(game) != end.sheet.stage:
            self._end = EndFollower(Sheet(self._table, game), self._ids, end.last_seen, end.sight)
            self._end.rejudge(self._setup, settled=False)
        elif end.sight and end.umpire.hear_players(end.pieces, end.sight.position, self._setup.rules):
            end.rejudge(self._setup, settled=True)
        return True

    def _sign(self) -> LiveSign:
        if self._fault or self._paused:
            return self._fault or "paused"
        end, sign = self._end, self.eye.sign
        if sign == "ready" and end.awaiting:
            return "moving"
        game = end.sheet.game
        between_ends = bool(game and game.ends and not game.play.shots)
        return (
            "clearing"
            if sign in ("ready", "hand") and between_ends and end.has_leftovers(self._setup)
            else sign
        )

    def _publish(self, view: LiveView, *, anew: bool = True) -> None:
        view = replace(view, sign=self._sign(), play=play_json(self._end, self._setup) if anew else view.play)
        if view != self._view or SLOT not in self._table.snapshot.slots:
            self._view, self._sign_s = view, self._at_s
            self._table.publish(SLOT, view)

    def no_frames(self, sign: LiveSign, camera: str, message: str = "") -> None:
        """Say why no frames are coming. The pieces stay as they were last seen."""
        with self._lock:
            self._keep_up()
            self._fault = sign
            self._publish(replace(self._view, camera=camera, message=message))

    def finish(self) -> None:
        """The frames have ended for good."""
        with self._lock:
            self._end.tick(float("inf") if not self._end.awaiting else self._at_s, self._setup)
            self._keep_up()
            self._end.finish()
            self._keep_up()
            self._publish(self._view)

    def pause(self, paused: bool) -> None:
        """While paused, nothing that happens on the board is a shot or a clearing."""
        with self._lock:
            self._paused = paused
            if not paused and self._resuming:
                self.eye.look_again()
            self._publish(self._view)

    def correct(self, correction: Correction) -> None:
        """Raises `Refused`."""
        with self._lock:
            self._keep_up()
            if self._end.sight is None:
                raise Conflict("The camera has not seen the board yet.")
            self._end.correct(correction, self._setup)
            self._publish(self._view)

    def measure(self, take_still: Callable[[], Picture | None]) -> bool:
        """Settle a close call from a sharper picture, fitted afresh. Says whether it told us more."""
        with self._lock:
            end, before, setup = self._end, self._end.lying, self._setup
        still = take_still() if before else None
        if still is None or before is None:
            return False
        call = call_picture(still, setup)
        with self._lock:
            adopted = end is self._end and end.adopt(before, call, still)
            self._publish(self._view)
            return adopted
