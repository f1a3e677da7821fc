"""Following one end from its first shot to its clearing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scorer.calling.call import Call
from scorer.live import beginnings
from scorer.live.change import Change, Expecting, Shot, explain
from scorer.live.corrections import Correction, corrected
from scorer.live.flights import Flights
from scorer.live.lying import MOVED_BY_HAND, NO_CLEAR_VIEW, NOT_PUT_BACK, Lying, lying, refined, strays_among
from scorer.live.sheet import Sheet
from scorer.live.sight import Journey, Sight
from scorer.live.tracked import Tracked, corner_depth, out_of_play
from scorer.live.umpire import Umpire
from scorer.pictures.picture import Picture
from scorer.rules import referee
from scorer.rules.events import DrawWon
from scorer.rules.ruleset import Colour
from scorer.setup import Setup

# How long after it was last seen a played piece may still turn up, before the shot is counted without it.
OUT_OF_VIEW_S, LONGEST_SPIN_S = 2.3, 9.0
IN_HAND_S = 5.0  # after a piece is picked up, one of its colour that flies is taken for it
SWEPT_TOGETHER = 3  # pieces pushed at once, which nobody does but to clear them
STOOD_S = 5.0  # a position left this long after a hand changed it may be the one that the players mean


@dataclass(frozen=True)
class _Missing:
    """The piece of the last shot, which has not been seen at rest."""

    team: Colour
    call: int | None
    until_s: float  # it may come back till then; for ever, if it was not seen to leave


class EndFollower:
    def __init__(
        self, sheet: Sheet, ids: Iterator[int], pieces: Sequence[Tracked], sight: Sight | None
    ) -> None:
        """Whatever lies on the board as an end begins takes no part in it."""
        self.sheet, self._ids, self.sight = sheet, ids, sight
        self.pieces = [piece.as_spare() for piece in pieces if not piece.added]
        self.umpire = Umpire(sheet)
        self.lying: Lying | None = None  # the pieces as they are now
        self._to_score: Lying | None = None  # and as play left them, before any hand
        self._awaited: tuple[Change, float] | None = None  # a shot whose piece is not at rest, and till when
        self._missing: _Missing | None = None
        self._unseen_shots = 0
        self._inherited = False
        self._last_shot: Shot | None = None
        self._drawn: list[Colour] = []  # the teams that have played in the opening draw
        self._lifted: list[Tracked] = []  # pieces in play that hands have taken since the last shot
        self._pushed: set[int] = set()
        self._pushed_s = math.inf
        self._in_hand: list[tuple[Colour, float]] = []

    @property
    def awaiting(self) -> bool:
        return self._awaited is not None

    @property
    def last_seen(self) -> list[Tracked]:
        """The pieces at the last rest, even if what led to it has not been decided."""
        return self._awaited[0].pieces if self._awaited else self.pieces

    @property
    def _complete(self) -> bool:
        return self.sheet.shots_left == 0

    def inherit(self, sight: Sight, setup: Setup, *, as_played: bool) -> None:
        """Take up a board with no history, as after a restart in the middle of an end."""
        position, had_play = sight.position, any(piece.live for piece in self.pieces)
        as_played &= bool(self.sheet.play.shots) or beginnings.looks_played(position)
        self.pieces = beginnings.found_lying(position, setup.rules, self._ids, as_played=as_played)
        self.sight, self._awaited = sight, None
        self._inherited = any(piece.live for piece in self.pieces)
        if had_play and not self._inherited:
            self._record()
        self.rejudge(setup, settled=self._inherited and bool(self.sheet.play.shots))

    def see(self, sight: Sight, setup: Setup) -> Sight | None:
        """Follow a sight. Gives it back if the end was over before its shot, which is then the next end's."""
        self.pieces = [piece for piece in self.pieces if piece.seen.at not in sight.were_print]
        if self._awaited:
            earlier = self._awaited[0].flights.sight
            if Flights(sight, setup.rules).surely_a_new_shot:
                self._take(self._explain(earlier, setup), setup)
            else:
                sight = replace(sight, journey=earlier.journey.then(sight.journey))
        self._awaited = None
        change = self._explain(sight, setup)
        lost = next((shot for shot in change.shots if shot.piece is None), None)
        if lost and not any(old.live for old in change.taken):
            last_s = max((flight.end_s for flight in sight.journey.flights), default=sight.at_s)
            wait_s = 0.0 if lost.out_by and setup.rules.on_sheet else OUT_OF_VIEW_S
            wait_s = LONGEST_SPIN_S if not lost.out_by and not setup.rules.on_sheet else wait_s
            if sight.at_s < last_s + wait_s:
                self._awaited = change, last_s + wait_s
                return None
        if change.shots and self._was_over_before(change) and self._record():
            self.pieces = [piece for piece in self.pieces if piece not in change.taken]
            return sight
        self._take(change, setup)
        return None

    def tick(self, at_s: float, setup: Setup) -> bool:
        """Let time pass with the board at rest. Says whether anything came of it."""
        if self._awaited and at_s >= self._awaited[1]:
            sight, self._awaited = replace(self._awaited[0].flights.sight, at_s=at_s), None
            self._take(self._explain(sight, setup), setup)
            return True
        may_return = self._missing and at_s < self._missing.until_s and not setup.rules.on_sheet
        if self._complete and not may_return and all(piece.role != "played" for piece in self.pieces):
            return self._record()  # there is nothing left to clear
        return False

    def resume(self, sight: Sight, setup: Setup) -> None:
        """After a pause, the pieces are as they lie, and none of them was a shot."""
        change = self._explain(replace(sight, journey=Journey(blind=True)), setup)
        change.shots, change.scratch, change.returned = [], None, None
        if any(piece.live for piece in change.pieces):
            self.pieces, self.sight = change.pieces, sight
            self.rejudge(setup, settled=bool(self._to_score) and not (self._complete and change.taken))
            change.pushed, change.struck = [], []
            change.taken = change.taken if self._complete else []
        self._take(change, setup)

    def finish(self) -> None:
        """No more frames will come, so an end that has been played out need not wait for its clearing."""
        if self._complete:
            self._record()

    def correct(self, correction: Correction, setup: Setup) -> None:
        teams = setup.teams or (self.sight.position.teams if self.sight else ())
        self.pieces = corrected(self.pieces, correction, teams, next(self._ids))
        if correction.action in ("add", "in_play"):
            self._unseen_shots, self._missing = max(0, self._unseen_shots - 1), None
        self.rejudge(setup, settled=True)

    def adopt(self, before: Lying, call: Call, still: Picture) -> bool:
        """Take the call from a still, unless the pieces have moved or been corrected since `before`."""
        finer = refined(before, call, still)
        if finer is None or before is not self.lying or any(piece.by_player for piece in self.pieces):
            return False
        self.lying = finer
        self._to_score = finer if self._to_score and not (self._lifted or self._pushed) else self._to_score
        return True

    def has_leftovers(self, setup: Setup) -> bool:
        return bool(self.sight and strays_among(self.pieces, self.sight.position, setup))

    def rejudge(self, setup: Setup, *, settled: bool) -> None:
        """`settled`: this is the position that play has led to, whatever hands did before."""
        if self.sight is None:
            return
        practice = self.sheet.stage.end is None
        self.lying = lying(
            self.pieces, self.sight, setup, practice=practice, unaccounted=self._unseen_shots > 0
        )
        if settled:
            self._to_score, self._lifted, self._pushed, self._pushed_s = self.lying, [], set(), math.inf

    def _explain(self, sight: Sight, setup: Setup) -> Change:
        self._in_hand = [(team, at_s) for team, at_s in self._in_hand if sight.at_s - at_s < IN_HAND_S]
        missing = (
            self._missing.team if self._missing and self._started_s(sight) < self._missing.until_s else None
        )
        in_hand = [team for team, _ in self._in_hand]
        expecting = Expecting(setup.rules, self.sheet.turn, self._complete, in_hand, missing)
        return explain(self.pieces, sight, expecting, self._ids)

    @staticmethod
    def _started_s(sight: Sight) -> float:
        return min((flight.start_s for flight in sight.journey.flights), default=sight.at_s)

    def _was_over_before(self, change: Change) -> bool:
        """Whether the board was cleared, and the next end begun, with no rest in between."""
        taken = [old for old in change.taken if not self.umpire.explains(old)]
        if self._complete:
            return bool(taken) or not any(piece.live for piece in self.pieces)
        return change.shots[0].piece is not None and len(taken) > 1 and not any(p.live for p in change.pieces)

    def _take(self, change: Change, setup: Setup) -> None:
        sight, unclear = change.flights.sight, bool(self._to_score and self._to_score.unseen)
        self.pieces, self.sight = change.pieces, sight
        self._in_hand += [
            (old.colour, sight.at_s) for old in change.taken if not change.flights.in_corner(old.at)
        ]
        if change.shots or change.scratch is not None:
            self.umpire.play_goes_on(self.pieces)
        self.umpire.note_moves(change)
        played = bool(change.shots or change.returned is not None or change.struck or change.knocked_out)
        self._take_play(change, sight.at_s)
        guided = self.umpire.guide is not None
        lifted = [old for old in change.taken if not self.umpire.explains(old)]
        pushed = {old.id for old in change.pushed if not self.umpire.explains(old)}
        self.umpire.after_hands(change)
        lifted = [old for old in lifted if old in change.taken]
        if change.shots and lifted and (self._complete or len(lifted) > 1):
            self._unseen_shots += 1  # swept up before it had come to rest
            self._to_score = self._to_score and replace(self._to_score, unseen=NO_CLEAR_VIEW)
            played = self._to_score is None
        self._put_back(change)
        untouched = not (lifted or pushed or self._lifted or self._pushed)
        # Once all is played, only a better view or an explained change may alter the position to score.
        news = not self._complete or unclear or guided or any(old.live for old in change.taken)
        covered = any(piece.hidden and piece.live for piece in self.pieces)
        if (
            played
            or change.taken
            or change.pushed
            or change.set_down
            or not (self.lying and self.lying.from_still)
        ):
            self.rejudge(
                setup, settled=played or (bool(self._to_score) and untouched and news and not covered)
            )
        self._lifted += lifted
        self._pushed |= pushed
        self._pushed_s = min(self._pushed_s, sight.at_s) if pushed else self._pushed_s
        if self.sheet.stage.drawing:
            self._decide_draw()
        elif self._is_clearing():
            self._record()
        elif pushed and self._to_score and self.lying and self._to_score.call.score == self.lying.call.score:
            self._pushed_s = math.inf

    def _take_play(self, change: Change, at_s: float) -> None:
        sheet = self.sheet
        if scratched := change.now(change.scratch):
            advice = referee.scratch(scratched.colour)
            call = sheet.call(advice.kind, advice.team, len(sheet.play.shots) + 1, advice.message)
            self.pieces[self.pieces.index(scratched)] = replace(scratched, call=call)
        if (back := change.now(change.returned)) and (missing := self._missing):
            self._missing, self._unseen_shots = None, self._unseen_shots - math.isinf(missing.until_s)
            if change.flights.rules.on_sheet and math.isfinite(missing.until_s):  # off a rail out of view
                self.pieces[self.pieces.index(back)] = replace(
                    back, role="played", out_by="back_line", in_play=False
                )
            else:
                sheet.answer(missing.call, "dismissed")
                self._play(change, Shot(back.colour, back.id), at_s, replacing_last=True)
        for shot in change.shots:
            self._count_inherited(shot.team, at_s)
            last = self._last_shot
            retaken = bool(last and last.team == shot.team and last.piece in [old.id for old in self._lifted])
            self._lifted = []
            self._play(change, shot, at_s, replacing_last=retaken)
        if not change.shots and change.returned is None:
            self.umpire.after_shot(change, None, len(sheet.play.shots))

    def _play(self, change: Change, shot: Shot, at_s: float, *, replacing_last: bool) -> None:
        if piece := change.now(shot.piece):
            self.pieces[self.pieces.index(piece)] = replace(piece, role="played")
        number = self.sheet.shot(shot.team, at_s, replacing_last=replacing_last)
        call = self.umpire.after_shot(change, shot, number)
        change.struck, change.knocked_out = [], []  # they have had their calls
        self._last_shot, self._missing = shot, None
        self._drawn += [shot.team] * self.sheet.stage.drawing
        if shot.piece is None:
            self._missing = _Missing(shot.team, call, at_s + LONGEST_SPIN_S if shot.out_by else math.inf)
            self._unseen_shots += shot.out_by is None

    def _count_inherited(self, now: Colour, at_s: float) -> None:
        """Pieces that lay there before the camera looked were shots, now that play goes on around them."""
        if self._inherited and not self.sheet.play.shots:
            for team in beginnings.likely_order(self.pieces, now):
                self.sheet.shot(team, at_s)
        self._inherited = False

    def _put_back(self, change: Change) -> None:
        """A piece that was lifted and is set down again is the same piece."""
        position = change.flights.sight.position
        for piece in filter(None, map(change.now, change.set_down)):
            old = next((old for old in self._lifted if old.seen.colour == piece.seen.colour), None)
            in_play = not out_of_play(piece.at, position, change.flights.rules)
            if old and in_play and piece.role == "spare" and corner_depth(piece.at, position) < 0:
                self._lifted.remove(old)
                self._pushed.add(old.id)
                self.pieces[self.pieces.index(piece)] = old.moved_to(piece.seen)

    def _is_clearing(self) -> bool:
        left = sum(piece.live for piece in self.pieces)
        if self._complete:
            return bool(self._lifted) or len(self._pushed) >= SWEPT_TOGETHER
        # One piece picked up may be a shot taken back, so an end is not given up for less than half of them.
        return len(self.sheet.play.shots) > 1 and len(self._lifted) >= (max(2, left) if left else 1)

    def _record(self) -> bool:
        scored, left = self._to_score, self.sheet.shots_left
        if scored is None or left is None or not self.sheet.play.shots:
            return False
        doubt = NOT_PUT_BACK if self.umpire.guide else scored.doubt
        if self.sight and self.sight.at_s - self._pushed_s > STOOD_S:
            doubt = doubt or MOVED_BY_HAND
        if left:
            doubt = (
                "shots_missing",
                f"The board was cleared with {left} shot{'s' * (left > 1)} still to play.",
            )
        self._to_score = None
        self.sheet.score(scored.call.score, scored.picture, doubt)
        return True

    def _decide_draw(self) -> None:
        """When each team has played, the nearer legal stone wins; the players settle a dead heat."""
        if len(set(self._drawn)) < 2 or self.sight is None or any(piece.hidden for piece in self.pieces):
            return
        self._drawn = []
        if winner := beginnings.draw_winner(self.pieces, self.sight.position):
            self.sheet.send(DrawWon(winner, by="camera"))
        self.pieces = [piece.as_spare() for piece in self.pieces]
