"""Applying the referee's rules to what a shot did, and following up the calls, the players' as well."""

import math
from collections.abc import Sequence
from dataclasses import replace

from scorer.calling.standing import lie_at
from scorer.live.change import Change, Shot
from scorer.live.guide import Guide
from scorer.live.sheet import Sheet
from scorer.live.tracked import Tracked, out_of_play
from scorer.position import Position
from scorer.rules import referee
from scorer.rules.end import margins
from scorer.rules.events import FOULS, REMOVED, Answer
from scorer.rules.referee import Fate
from scorer.rules.ruleset import RuleSet

ARGUABLE = 1.0  # piece radii out of play, within which dismissing the call puts the piece back in


class Umpire:
    """For one end. Its methods change the list of pieces that they are given."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.guide: Guide | None = None
        self._displaced: list[Tracked] = []  # by the last shot or hand, as they lay before it
        self._at_foul: dict[int, list[Tracked]] = {}
        self._answers: dict[int, Answer | None] = {call.id: call.answer for call in sheet.play.calls}

    def after_shot(self, change: Change, shot: Shot | None, number: int) -> int | None:
        """Make the calls. With no shot, pieces have moved on after it. Gives the call on a lost piece."""
        flights, rules = change.flights, change.flights.rules
        position, options = flights.sight.position, self._sheet.options

        def fate(old: Tracked | None, new: Tracked | None) -> Fate:
            piece = new or old
            assert piece is not None
            out_by = out_of_play(new.at, position, rules) if new else None
            rebounded = bool(new and not out_by and flights.rebounded_to(new.at))
            past_tee = flights.down_sheet(old.at) if old else None
            guard = bool(old and past_tee is not None) and referee.is_guard(
                past_tee or 0.0, (old or piece).piece.distance, position.shape.radius, 1.0, options
            )
            return Fate(piece.colour, "back_line" if rebounded else out_by, old is None, guard, rebounded)

        cases: list[tuple[Tracked | None, Tracked | None, Fate]] = []
        if shot:
            new = change.now(shot.piece)
            cases.append(
                (None, new, fate(None, new) if new else Fate(shot.team, shot.out_by, was_played=True))
            )
        cases += [
            (old, change.now(old.id), fate(old, change.now(old.id))) for old in change.struck if old.live
        ]
        cases += [(old, None, replace(fate(old, None), out_by=why)) for old, why in change.knocked_out]
        shots = self._sheet.play.shots
        if not cases:
            return None
        team = shot.team if shot else shots[-1].team if shots else cases[0][2].team
        cases.sort(key=lambda case: flights.went_out_s(case[1].at) if case[1] else -math.inf)
        fates = [case[2] for case in cases]
        for _, new, result in cases:
            if new and result.out_by:
                _change(
                    change.pieces, new.id, out_by=result.out_by, in_play=False if result.rebounded else None
                )
        lost_call = None
        for advice in (
            referee.referee(number, team, fates, options, rules.piece_word) if self._sheet.scoring else ()
        ):
            call = self._sheet.call(advice.kind, advice.team, number, advice.message)
            old, removed, _ = (None, None, None) if advice.removes is None else cases[advice.removes]
            if removed:
                _change(change.pieces, removed.id, call=call)
            elif old is None:
                lost_call = call
            if advice.restores and call:
                if removed:
                    _change(change.pieces, removed.id, out_by="free_guard_zone", in_play=False)
                restored = [old for index in advice.restores if (old := cases[index][0])]
                self.guide = Guide.back_to(
                    call, restored, removed, [old for old in change.struck if old.live]
                )
        return lost_call

    def note_moves(self, change: Change) -> None:
        """Remember where things were, in case a foul is called."""
        displaced = [*change.struck, *change.pushed, *(old for old, _ in change.knocked_out), *change.taken]
        if change.shots or any(old.live for old in displaced):
            self._displaced = [old for old in displaced if old.live]

    def play_goes_on(self, pieces: list[Tracked]) -> None:
        """A new shot ends the advice about the last. A stone left lying after a guard call stays in play."""
        for call in self._sheet.play.calls:
            if call.by == "camera" or call.answer == "put_back":
                self._sheet.answer(call.id, "done")
        self._release(pieces)

    def _release(self, pieces: list[Tracked]) -> None:
        self.guide = None
        for piece in [piece for piece in pieces if piece.out_by == "free_guard_zone"]:
            _change(pieces, piece.id, out_by=None, in_play=None)

    def explains(self, piece: Tracked) -> bool:
        """Whether a hand has a reason to move or take this piece."""
        return not piece.live or piece.call is not None or bool(self.guide and piece.id in self.guide.pieces)

    def after_hands(self, change: Change) -> None:
        pieces, position = change.pieces, change.flights.sight.position
        for old in list(change.taken):
            meant = next(
                (p for p in pieces if p.out_by == "removed" and p.call and p.colour == old.colour), None
            )
            if (
                old.live and meant and len(change.taken) == 1
            ):  # the players' word was about this stone instead
                _change(pieces, meant.id, out_by=None, in_play=None, call=None)
                change.taken[0] = replace(old, out_by="removed")
            elif not (self.guide and old.call == self.guide.call):
                self._sheet.answer(old.call, "done")
        if self.guide is None:
            return
        for piece_id in (*change.set_down, *(old.id for old in change.pushed)):
            piece = change.now(piece_id)
            in_play = piece and not out_of_play(piece.at, position, change.flights.rules)
            if piece and in_play and not piece.live and self.guide.lacks(piece.colour, pieces):
                _change(pieces, piece_id, role="played", out_by=None, in_play=None, call=None)
                self.guide = replace(self.guide, pieces=self.guide.pieces | {piece_id})
        self._close_guide(pieces, position)

    def _close_guide(self, pieces: Sequence[Tracked], position: Position) -> None:
        if self.guide and self.guide.is_done(pieces, position.shape.radius):
            self._sheet.answer(self.guide.call, "done")
            self.guide = None

    def hear_players(self, pieces: list[Tracked], position: Position, rules: RuleSet) -> bool:
        """Act on the calls that players have made, answered or undone. Says whether there were any."""
        calls = {call.id: call for call in self._sheet.play.calls}
        news = [call for call in calls.values() if self._answers.get(call.id, "new") != call.answer]
        undone = self._answers.keys() - calls.keys()
        known, self._answers = self._answers, {call.id: call.answer for call in calls.values()}
        heard = False
        for call_id in (*undone, *(call.id for call in news if call.answer == "dismissed")):
            heard = True
            self._withdraw(call_id, pieces, position, rules)
        for call in news:
            if call.kind in FOULS:
                displaced = self._at_foul.setdefault(call.id, self._displaced)
                if call.answer == "put_back" and displaced:
                    self.guide = Guide.back_to(call.id, displaced)
                    self._close_guide(pieces, position)
            elif call.kind == REMOVED and call.id not in known:
                own = [piece.id for piece in pieces if piece.live and piece.colour == call.team]
                already_taken = any(
                    p.colour == call.team and p.id not in [q.id for q in pieces] for p in self._displaced
                )
                if own and not already_taken:
                    _change(pieces, max(own), out_by="removed", in_play=False, call=call.id)
            if self.guide and self.guide.call == call.id and call.answer in ("done", "leave"):
                self.guide = None
            heard |= call.by == "player"
        return heard

    def _withdraw(self, call_id: int, pieces: list[Tracked], position: Position, rules: RuleSet) -> None:
        if self.guide and self.guide.call == call_id:
            self._release(pieces)
        radius = position.shape.radius
        for piece in [piece for piece in pieces if piece.call == call_id and piece.out_by]:
            gaps = margins(lie_at(piece.at, position.board.layout), radius, rules)
            if min(gap for why, gap in gaps.items() if why != "waiting") > -ARGUABLE * radius:
                _change(pieces, piece.id, out_by=None, in_play=True)


def _change(pieces: list[Tracked], piece_id: int, **changes: object) -> None:
    index = next(index for index, piece in enumerate(pieces) if piece.id == piece_id)
    pieces[index] = replace(pieces[index], **changes)  # type: ignore[arg-type]
