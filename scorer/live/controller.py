"""Following a table: frames go in, and shots, calls and ends go to the game that is on it."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace

from calibration.arrays import Image
from scorer.drawing.closeup import question_jpeg
from scorer.images.picture import Picture
from scorer.live.end import machine, rescoring
from scorer.live.end.state import EndState, GameInfo
from scorer.live.end.transition import NUDGE
from scorer.live.game_writer import write_events
from scorer.live.journal import Journal
from scorer.live.observation import Observation
from scorer.live.observer import Observer, Rest
from scorer.live.view import LiveSign, LiveView, play_json
from scorer.pieces.locate import Locate, locate_board
from scorer.position import Position
from scorer.rules.game import Game
from scorer.scoring.corrections import Correction
from scorer.session import Session

SLOT = "live"
SIGN_HOLD_S = 0.4  # the least time between two signs of motion, so that the screens do not flicker
MAX_SECOND_LOOKS = 2  # at one position, to confirm what rests on a single reading


class Follower:
    """One thread feeds it frames. Any thread may pause it, correct a piece or measure."""

    def __init__(
        self, session: Session, locate: Locate = locate_board, *, keeps_evidence: bool = True
    ) -> None:
        """Without evidence, ends are recorded with no pictures and nothing lasts over a restart."""
        self._session = session
        self.observer = Observer(lambda: session.snapshot.setup, locate)  # works outside the lock
        self._journal = Journal(session) if keeps_evidence else None
        self._lock = threading.RLock()
        self._state = self._journal.recall() if self._journal else EndState()
        self._game: Game | None = None  # as the state last heard of it
        self._view = LiveView()
        self._fault: LiveSign | None = "starting"
        self._is_paused = self._was_paused = False
        self._second_looks = 0
        self._at_s = self._sign_s = 0.0
        self._apply(GameInfo.of(session.snapshot.game))

    def see(self, bgr: Image, at_s: float, focal_px: float | None = None) -> None:
        """Take the next frame. Its time is all the clock there is, so a replay may run at any speed."""
        rest = self.observer.see(Picture(bgr, focal_px), at_s)
        if rest and self.take(rest):
            self.observer.look_again()
        with self._lock:
            before, had_fault = self._state, self._fault is not None
            self._at_s, self._fault = at_s, None
            self._catch_up()
            if self._state is not before or had_fault:
                self._publish(replace(self._view, message=""))
            elif at_s - self._sign_s >= SIGN_HOLD_S:
                self._publish_sign(self._view)

    def take(self, rest: Rest) -> bool:
        """Take the next rest, and say whether a second look at it could settle a doubt."""
        with self._lock:
            self._at_s, self._fault = rest.observation.at_s, None
            self._catch_up()
            if self._is_paused:
                self._was_paused = True
                return False
            observation, self._was_paused = replace(rest.observation, after_pause=self._was_paused), False
            self._apply(observation, replace(rest, observation=observation))
            self._publish(replace(self._view, message=""))
            has_moved = observation.motion.tracks or observation.motion.hands
            self._second_looks = 0 if has_moved else self._second_looks + 1
            return self._second_looks < MAX_SECOND_LOOKS and rescoring.is_worth_a_second_look(self._state)

    def no_frames(self, sign: LiveSign, camera: str, message: str = "") -> None:
        """Say why no frames are coming. The pieces stay as they were last seen."""
        with self._lock:
            self._catch_up()
            self._fault = sign
            self._publish(replace(self._view, camera=camera, message=message))

    def finish(self) -> None:
        """The frames have ended for good."""
        self._command(machine.VideoEnded())

    def correct(self, correction: Correction) -> None:
        """Raises `Refused`."""
        self._command(correction)

    def pause(self, paused: bool) -> None:
        """While paused, nothing that happens on the board is a shot."""
        with self._lock:
            self._catch_up()
            self._is_paused = paused
            if not paused and self._was_paused:
                self.observer.look_again()
            self._publish(self._view)

    def measure(self, take_still: Callable[[], Picture | None]) -> bool:
        """Settle a close call from a sharper picture. Says whether it showed the same pieces."""
        still = take_still()
        return still is not None and self._read_still(still)[1]

    def read_still(self, still: Picture) -> Position | None:
        """The position in a still, with the board's own lines and all that the players have ruled."""
        return self._read_still(still)[0]

    def question_jpeg(self) -> bytes | None:
        """What the live panel asks about, magnified."""
        with self._lock:
            latest = self._state.latest
            picture = self._journal.picture(latest.rest) if latest and self._journal else None
        decision, config = latest and latest.decision, self._session.snapshot.setup
        return question_jpeg(picture.bgr, decision, config) if picture and decision else None

    def _read_still(self, still: Picture) -> tuple[Position | None, bool]:
        seen = self.observer.read_still(still)
        if seen is None:
            return None, False
        with self._lock:
            self._catch_up()
            config, before = self._session.snapshot.setup, self._state
            rest = Rest(Observation(self._at_s, seen), still)
            trial, events = machine.step(before, rest.observation, config)
            is_same = not events and _lie_alike(trial, before, NUDGE * seen.shape.radius)
            if is_same and not self._is_paused:
                self.take(rest)
        lying = [piece for piece in trial.played if piece.presence == "seen"] + rescoring.strays(
            trial, seen, config
        )
        position = rescoring.position_of(lying, trial, seen)
        return replace(position, obstructions=seen.obstructions), is_same

    def _command(self, given: machine.Input) -> None:
        with self._lock:
            self._catch_up()
            self._apply(given)
            self._publish(self._view)

    def _catch_up(self) -> None:
        """Take up what players have done to the game."""
        if (game := self._session.snapshot.game) is not self._game:
            self._apply(GameInfo.of(game))

    def _apply(self, given: machine.Input, rest: Rest | None = None) -> None:
        before, config = self._state, self._session.snapshot.setup
        self._state, events = machine.step(before, given, config)
        if self._journal:
            self._journal.note(before, rest or given, self._state)
        write_events(self._session, before.game.id, events, self._journal)
        self._game = self._session.snapshot.game
        if (game := GameInfo.of(self._game)) != self._state.game:
            self._state, events = machine.step(self._state, game, self._session.snapshot.setup)
            write_events(self._session, game.id, events, self._journal)
        if self._journal:
            self._journal.remember(self._state)

    def _sign(self) -> LiveSign:
        if self._fault or self._is_paused:
            return self._fault or "paused"
        status = self.observer.status
        return "clearing" if status in ("ready", "hand") and self._view.play.get("needs_clearing") else status

    def _publish(self, view: LiveView) -> None:
        snapshot = self._session.snapshot
        shown, self._view = (
            self._view,
            replace(view, play=play_json(self._state, snapshot.game, snapshot.setup)),
        )
        self._publish_sign(shown)

    def _publish_sign(self, shown: LiveView) -> None:
        sign = self._sign()
        self._view = self._view if sign == self._view.sign else replace(self._view, sign=sign)
        if self._view is not shown and (self._view != shown or SLOT not in self._session.snapshot.slots):
            self._sign_s = self._at_s
            self._session.publish(SLOT, self._view)


def _lie_alike(one: EndState, other: EndState, tolerance: float) -> bool:
    ones, others = (
        {piece.id: piece.at for piece in state.pieces if piece.presence == "seen" and not piece.out_by}
        for state in (one, other)
    )
    return ones.keys() == others.keys() and all(math.dist(ones[key], others[key]) < tolerance for key in ones)
