"""Following ends, with no session: rests and the players' word go in, and verdicts come out."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from scorer.config import TableConfig
from scorer.live.judging import Judged, Verdict, judge, position_of
from scorer.live.observation import Observation
from scorer.live.story import players
from scorer.live.story.beam import Ending
from scorer.live.story.changes import MISSES
from scorer.live.story.sight import Mark
from scorer.live.story.state import GameInfo, State, finish, see
from scorer.live.story.story import Lie, Piece
from scorer.live.story.tracks import NO_MOTION
from scorer.pieces.pooling.pool import Pool, ViewsDiffer
from scorer.pieces.pooling.view import View
from scorer.position import Position
from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.ruleset import Colour
from scorer.scoring.corrections import Correction
from scorer.scoring.decide import score_position

MAX_MARKS = 64  # twice the largest game
MAX_DISTANCE = 4.6  # house radii: past the farthest hog line
MAX_VIEWS = 3  # of one rest that are pooled
KEPT_LIES = 3  # of the best stories: each keeps a picture
SPARE_IDS = 10**6  # for a mark whose own id has gone elsewhere with its piece


@dataclass(frozen=True)
class VideoEnded:
    """No more frames will come."""


Input: TypeAlias = Observation | Correction | GameInfo | VideoEnded


class EndFollower:
    def __init__(
        self, state: State, said: tuple[Correction, ...] = (), judged: tuple[Judged, ...] = ()
    ) -> None:
        self.state, self.said = state, said  # the corrections that only the judge needs, by their marks
        self.judged = {one.lie.key: one for one in judged}
        self.positions: dict[int, Position] = {}  # by rest, for as long as a story may be scored on it
        self.latest: Judged | None = None  # as the pieces lie now
        self._at_s: float | None = None
        self._views: list[View] = []  # of the last rest, the newest first

    @property
    def position(self) -> Position | None:
        return self.positions.get(self.state.rests)

    def take(self, given: Input, config: TableConfig) -> Verdict | None:
        """Raises `Refused` for a correction that cannot hold."""
        end, ending = self.state.entered or self.state.game.end or 0, None
        is_owed = self.state.terms.owed is not None
        match given:
            case Observation(at_s, position, motion):
                if at_s == self._at_s:  # the same frame again
                    given = replace(given, motion=replace(motion, tracks=()))
                position = self._pooled(position, is_same_rest=motion == NO_MOTION and at_s != self._at_s)
                sight = replace(given, position=position).sight(config)
                self._at_s, (self.state, ending) = at_s, see(self.state, sight)
                self.positions[self.state.rests] = replace(position, teams=config.teams or position.teams)
            case Correction():
                self._correct(given, config)
            case GameInfo():
                self.state, ending = players.hear(self.state, given)
            case VideoEnded():
                self.state, ending = finish(self.state)
        verdict = (
            self._verdict(end - (is_owed and ending.story.is_entered), ending, config) if ending else None
        )
        self._judge_the_best(config)
        return verdict

    def _pooled(self, position: Position, *, is_same_rest: bool) -> Position:
        """With the earlier readings of this rest, back to one that disagrees."""
        pool, earlier = Pool.of(View(position)), self._views[: MAX_VIEWS - 1] * is_same_rest
        with suppress(ViewsDiffer):
            for view in earlier:
                pool = pool.with_view(view)
        self._views = [pool.sightings[0].view, *earlier[: len(pool) - 1]]
        return pool.position

    def take_own(self, game: GameInfo, config: TableConfig) -> None:
        """The game has moved on by the camera's own word."""
        is_same = game.stage == self.state.game.stage
        self.state = self.state.begun(game, self.state.stories) if is_same else self.state.begun(game)
        self._judge_the_best(config)

    def _judged(self, lie: Lie, config: TableConfig) -> Judged:
        """Of several readings of one position, the surest."""
        old, sight, seen = self.judged.get(lie.key), self.state.sight, self.positions.get(lie.rest)
        if sight is None or seen is None:  # it was seen before a restart
            return old or Judged(
                lie, lie.scores(sight.sheet.reach if sight else math.inf)[0], 0, "no_clear_view"
            )
        if old and old.lie == lie and old.decision:
            return old
        new = judge(lie, seen, self.said, config, sight.sheet.reach)
        if old and old.score != new.score and not (old.reason or new.reason):
            new = replace(new, reason="too_close")
        was_surer = old and old.lie.strays == lie.strays and old.confidence > new.confidence and new.reason
        self.judged[lie.key] = old if old and was_surer else new
        return self.judged[lie.key]

    def _verdict(self, end: int, ending: Ending, config: TableConfig) -> Verdict:
        return Verdict(end, ending, self._judged(ending.story.lie, config))

    def _judge_the_best(self, config: TableConfig) -> None:
        state, sight = self.state, self.state.sight
        distinct: dict[frozenset[object], Lie] = {}
        for lie in ((one.finished or one).lie for one in state.stories):
            distinct.setdefault(lie.key, lie)
        lies = [*distinct.values()][:KEPT_LIES]
        if sight and self.position:
            now = state.best.as_it_lies(sight)
            self.latest = self._judged(now, config)
            lies += [now, self._judged(lies[0], config).lie]
        self.judged = {key: one for key, one in self.judged.items() if key in {lie.key for lie in lies}}
        rests = {state.rests, *(lie.rest for lie in lies), *(one.lie.rest for one in self.judged.values())}
        self.positions = {rest: seen for rest, seen in self.positions.items() if rest in rests}
        self.said = tuple(one for one in self.said if one.pieces <= {mark.id for mark in state.marks})

    @property
    def is_worth_a_second_look(self) -> bool:
        """Whether another reading of the same position could settle a doubt."""
        best, phase = self.state.best, self.state.phase
        is_missing = any(0 < piece.misses < MISSES for one in self.state.stories[:3] for piece in one.pieces)
        last = best.shots[-1] if best.shots else None
        is_unconfirmed = last and last.at_s == self._at_s and not (last.is_witnessed and last.piece > 0)
        is_unsure = phase == "complete" and self.latest and (self.latest.reason or not self.latest.pieces)
        return bool(is_missing or is_unconfirmed or is_unsure or best.finished)

    def shown(self) -> dict[int, tuple[Mark, Piece | None]]:
        """What lies on the board, by the ids that the screens know."""
        played = {piece.mark: piece for piece in self.state.best.pieces if piece.is_present}
        lying = self.state.sight.marks if self.state.sight else ()
        covered = (mark for mark in self.state.marks if mark.id in played and mark not in lying)
        taken, found = {piece.id for piece in played.values()}, {}
        for mark in sorted((*lying, *covered), key=lambda one: one.id):
            piece = played.get(mark.id)
            found[piece.id if piece else mark.id + SPARE_IDS * (mark.id in taken)] = mark, piece
        return found

    def _correct(self, correction: Correction, config: TableConfig) -> None:
        shown, self.judged = self.shown(), {}
        if self.position is None:
            raise Conflict("The camera has not seen the board yet.")
        correction.check(self.position.teams)
        if correction.at and not math.hypot(*correction.at) <= MAX_DISTANCE:
            raise Invalid("Say where on the board the piece lies.")
        if not correction.pieces <= shown.keys():
            raise Conflict("That piece is no longer on the board.")
        if correction.action == "add" and correction.colour and correction.at:
            if len(self.state.marks) >= MAX_MARKS:
                raise Invalid("There are too many pieces on the board already.")
            mark = Mark(self.state.next_id, correction.colour, correction.at, history="stayed", said="added")
            self.state = players.say(self.state, replace(mark, is_vouched=True))
            return
        mark, _ = shown[correction.piece or 0]
        match correction.action:
            case "recolour" if correction.colour:
                mark = replace(mark, colour=correction.colour, probability=1.0, is_vouched=True)
            case "remove" | "in_play" | "out_of_play" as action:
                mark = replace(mark, said="ignored" if action == "remove" else action)
            case _:
                ids = {number: one.id for number, (one, _) in shown.items()}
                self.said = (*self.said, correction.renumbered(ids))[-MAX_MARKS:]
        self.state = players.say(self.state, mark)

    def draw_winner(self, config: TableConfig) -> Colour | None:
        """When each team has played, the nearer legal stone wins. The players settle a dead heat."""
        best, seen = self.state.best, self.position
        has_played = {shot.team for shot in best.shots if shot.is_witnessed}
        if seen is None or len(has_played) < 2 or any(piece.presence == "covered" for piece in best.pieces):
            return None
        closest = score_position(position_of(best.pieces, seen, self.said), config).closest
        return next((team for team in has_played if team == closest), None)
