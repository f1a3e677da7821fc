"""Following a table: frames go in, and shots, calls and ends go to the game that is on it."""

import copy
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from calibration.arrays import Image
from scorer.drawing.closeup import question_jpeg
from scorer.images.picture import Picture
from scorer.live.ends import EndFollower, Input, VideoEnded
from scorer.live.game_writer import GameWriter
from scorer.live.houses import Houses
from scorer.live.jobs import Jobs
from scorer.live.journal import Before, Journal
from scorer.live.judging import Verdict, position_of
from scorer.live.lateness import Lateness
from scorer.live.observation import Observation
from scorer.live.observer import Job
from scorer.live.reader import Rest
from scorer.live.story.beam import likely_calls
from scorer.live.story.state import LIKELY_CALL, UNLIKELY_CALL, GameInfo, State
from scorer.live.view import LiveSign, LiveView, play_json
from scorer.pieces.locate import Locate, locate_board
from scorer.position import Position
from scorer.rules.events import DrawWon
from scorer.scoring.corrections import Correction
from scorer.session import Session
from scorer.session.snapshot import Snapshot

SLOT = "live"
SIGN_HOLD_S = 0.4  # the least time between two signs of motion, so that the screens do not flicker
MAX_SECOND_LOOKS = 2  # at one position, to confirm what rests on a single reading


class Follower:
    """One thread feeds it frames. Any thread may pause it, correct a piece or measure."""

    def __init__(
        self,
        session: Session,
        locate: Locate = locate_board,
        *,
        keeps_evidence: bool = True,
        clock: Callable[[], float] = time.monotonic,
        explain: Callable[[tuple[str, ...]], object] = lambda _: None,
        reader: Executor | None = None,
    ) -> None:
        """Without evidence, ends are recorded with no pictures and nothing lasts over a restart.

        Rests are read on the one thread of `reader`, or else before the next frame is taken.
        """
        self._session, self._explain, self._jobs = session, explain, Jobs(reader, clock)
        self.observer = Houses(
            lambda: session.snapshot.setup, locate, self._is_between_ends, self._is_mid_end
        )
        self._journal = Journal(session) if keeps_evidence else None
        self._lock = threading.RLock()
        self._ends, self._is_paused = (
            self._journal.recall() if self._journal else (EndFollower(State()), False)
        )
        self._view = LiveView()
        self._fault: LiveSign | None = "starting"
        self._was_paused = self._is_paused
        self._second_looks = 0
        self._at_s = self._sign_s = 0.0
        self._lateness, self._writer_id = Lateness[GameInfo](clock), 0
        self._game = session.snapshot.game
        session.subscribe(self._note_act)
        self._apply(GameInfo.of(self._game))

    def see(self, bgr: Image, at_s: float, focal_px: float | None = None) -> None:
        """Take the next frame. Play is followed by its time alone, so a replay may run at any speed."""
        self._lateness.note_frame(at_s)
        job = self.observer.see(Picture(bgr, focal_px), at_s)
        if job and job.is_early and not self._jobs.has_spare_time:
            job = None
        self._jobs.add(partial(self._after_frame, job, at_s, self._is_paused), at_s)
        if job and job.is_awaited:
            self.wait()

    def wait(self) -> None:
        """Until every frame so far has been taken in."""
        self._jobs.wait()

    def _after_frame(self, job: Job | None, at_s: float, is_paused: bool) -> None:
        if job and (rest := job.run()) and self._take(rest, is_paused):
            self.observer.look_again()
        with self._lock:
            before, had_fault = self._ends.state, self._fault is not None
            self._at_s, self._fault = at_s, None
            self._catch_up()
            if self._ends.state is not before or had_fault:
                self._publish(replace(self._view, message=""))
            elif at_s - self._sign_s >= SIGN_HOLD_S:
                self._publish_sign(self._view)

    def take(self, rest: Rest) -> bool:
        """Take a rest that was read elsewhere, and say whether a second look at it could settle a doubt."""
        self._lateness.note_frame(rest.observation.at_s)
        return self._take(rest, self._is_paused)

    def _take(self, rest: Rest, is_paused: bool = False) -> bool:
        """`is_paused` is as it was when the rest was seen."""
        with self._lock:
            self._at_s, self._fault = rest.observation.at_s, None
            self._catch_up()
            if is_paused:
                self._was_paused = True
                self._publish(self._view)
                return not self._is_paused
            is_backlog = self._lateness.is_catching_up()
            observation = replace(rest.observation, after_pause=self._was_paused, is_backlog=is_backlog)
            self._was_paused = False
            self._apply(observation, replace(rest, observation=observation))
            self._publish(replace(self._view, message=""))
            has_moved = observation.motion.tracks or observation.motion.hands
            self._second_looks = 0 if has_moved else self._second_looks + 1
            return self._second_looks < MAX_SECOND_LOOKS and self._ends.is_worth_a_second_look

    def no_frames(self, sign: LiveSign, camera: str, message: str = "") -> None:
        """Say why no frames are coming. The pieces stay as they were last seen."""
        with self._lock:
            self._catch_up()
            self._fault = sign
            self._publish(replace(self._view, camera=camera, message=message))

    def slow_down(self, frames_per_s: int | None) -> None:
        """Say at what lower rate this computer watches, if it has had to take one."""
        with self._lock:
            self._publish(replace(self._view, slowed_to_fps=frames_per_s))

    def finish(self) -> None:
        """The frames have ended for good."""
        self._command(VideoEnded())

    def correct(self, correction: Correction) -> None:
        """Raises `Refused`."""
        self._command(correction)

    def pause(self, paused: bool) -> None:
        """While paused, nothing that happens on the board is a shot."""
        with self._lock:
            self._is_paused = paused
            self._catch_up()
            if not paused and self._was_paused:
                self.observer.look_again()
            if self._journal:
                self._journal.remember(self._ends, paused)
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
            latest = self._ends.latest
            picture = self._journal.picture(latest.lie.rest) if latest and self._journal else None
        decision, config = latest and latest.decision, self._session.snapshot.setup
        return question_jpeg(picture.bgr, decision, config) if picture and decision else None

    def _read_still(self, still: Picture) -> tuple[Position | None, bool]:
        seen = self.observer.read_still(still)
        if seen is None:
            return None, False
        with self._lock:
            self._catch_up()
            rest, trial = Rest(Observation(self._at_s, seen), still), copy.copy(self._ends)
            trial.judged, trial.positions = {}, dict(trial.positions)
            trial.take(rest.observation, self._session.snapshot.setup)
            is_same = trial.shown().keys() == self._ends.shown().keys()
            if is_same and not self._is_paused:
                self._take(rest)
        sight, best = trial.state.sight, trial.state.best
        assert sight
        strays = (stray.seen_as(sight.lying[stray.id], sight) for stray in best.as_it_lies(sight).strays)
        pieces = [*(piece for piece in best.pieces if piece.presence == "seen"), *strays]
        position = position_of(pieces, trial.position or seen, trial.said)
        return replace(position, obstructions=seen.obstructions), is_same

    def _is_between_ends(self) -> bool:
        return not any(piece.lies_in_play for piece in self._ends.state.best.pieces)

    def _is_mid_end(self) -> bool:
        """Whether a shot is still to come after the one whose rest is being read."""
        state = self._ends.state
        return state.phase in ("waiting", "playing") and state.best.shots_left(state.terms) > 1

    def _command(self, given: Input) -> None:
        with self._lock:
            self._catch_up()
            self._apply(given)
            self._publish(self._view)

    def _note_act(self, snapshot: Snapshot) -> None:
        """Inside the session's lock, so it only notes what has happened, and when."""
        if snapshot.game is not self._game and threading.get_ident() != self._writer_id:
            self._lateness.note_act(GameInfo.of(snapshot.game))
        self._game = snapshot.game

    def _catch_up(self) -> None:
        """Take up what players had done to the game by the time of the latest frame."""
        for act in self._lateness.due(self._at_s):
            self._apply(act)

    def _apply(self, given: Input, rest: Rest | None = None) -> None:
        ends, before = self._ends, self._journal and Before.of(self._ends)
        verdict = ends.take(given, self._session.snapshot.setup)
        if verdict is None:  # a shot shows without waiting for its picture to be kept
            self._written(None)
        if self._journal and before:
            self._journal.note(before, rest or given, ends)
        if verdict:
            self._written(verdict)
        if isinstance(given, GameInfo) and not ends.state.marks:
            self.observer.look_again()
        if self._journal:
            self._journal.remember(ends, self._is_paused)

    def _written(self, verdict: Verdict | None) -> None:
        self._writer_id = threading.get_ident()
        try:
            self._write(verdict)
        finally:
            self._writer_id = 0

    def _write(self, verdict: Verdict | None) -> None:
        ends, config = self._ends, self._session.snapshot.setup
        writer = GameWriter(self._session, ends.state.game.id)
        if verdict:
            writer.record(
                verdict, ends.position, self._journal.reading(verdict.judged) if self._journal else None
            )
            self._explain(verdict.ending.explanation)
        elif ends.state.phase == "draw" and (winner := ends.draw_winner(config)):
            writer.write(DrawWon(winner, by="camera"))
        # The players may have done more by now, at times whose frames are still to come.
        if self._lateness:
            return
        if verdict:
            ends.state = replace(ends.state, game=replace(ends.state.game, end=GameInfo.of(self._game).end))
        if verdict or GameInfo.of(self._game).stage != ends.state.game.stage:
            ends.take_own(GameInfo.of(self._game), config)
        state, end = ends.state, ends.state.entered or ends.state.game.end
        if end and state.sight and not (state.game.in_draw or state.reopened or state.best.finished):
            calls = (likely_calls(state.stories, least) for least in (LIKELY_CALL, UNLIKELY_CALL))
            writer.mirror(end, state.best.shots, next(calls), next(calls), ends.position)
            if not self._lateness:
                ends.state = replace(state, game=GameInfo.of(self._game))

    def _sign(self) -> LiveSign:
        if self._fault or self._is_paused:
            return self._fault or "paused"
        status = self.observer.status
        return "clearing" if status in ("ready", "hand") and self._view.play.get("needs_clearing") else status

    def _publish(self, view: LiveView) -> None:
        snapshot, shown = self._session.snapshot, self._view
        self._view = replace(view, play=play_json(self._ends, snapshot.game, snapshot.setup))
        self._publish_sign(shown)

    def _publish_sign(self, shown: LiveView) -> None:
        sign = self._sign()
        self._view = self._view if sign == self._view.sign else replace(self._view, sign=sign)
        if self._view is not shown and (self._view != shown or SLOT not in self._session.snapshot.slots):
            self._sign_s = self._at_s
            self._session.publish(SLOT, self._view)
