"""The referee's calls on what a shot did, and guiding pieces back to where they were."""

import math
from collections.abc import Sequence
from dataclasses import replace

from scorer.live.end.state import EndState, Guide, TrackedCall, TrackedPiece
from scorer.live.end.tracks import Tracks
from scorer.live.end.transition import Transition
from scorer.position import Piece
from scorer.rules import referee
from scorer.rules.events import REMOVED, Answer

PUT_BACK = 0.25  # piece radii, about three millimetres: as well as fingers can place a piece


def with_call(state: EndState, advice: referee.Advice, shot: int, piece: int | None) -> EndState:
    call = TrackedCall(state.next_id, advice.kind, advice.team, shot, advice.message, piece)
    return replace(state, calls=(*state.calls, call), next_id=state.next_id + 1)


def referee_rest(
    state: EndState, transition: Transition, new_ids: set[int], scratches: Sequence[Piece]
) -> EndState:
    """Make the calls on one rest, at which the pieces of `new_ids` were played."""
    if new_ids or scratches:
        state = _with_advice_ended(state)
    for coin in (piece for piece in state.pieces if piece.piece in scratches):
        advice = referee.scratch(coin.colour)
        state = with_call(replace(state, launch=None), advice, len(state.shots) + 1, coin.id)
    moved = state.now(transition.moved)
    if state.shots and (new_ids or _were_struck(moved, state)):
        state = _call_shot(state, transition, new_ids)
    if new_ids or moved:
        state = replace(state, last_moved=tuple(old for old in transition.moved if old.in_play))
    return follow_up(state)


def _with_advice_ended(state: EndState) -> EndState:
    """Play goes on, which ends the advice about the last shot."""
    unanswered = [call for call in state.calls if call.answer in (None, "put_back")]
    return answered(without_guide(state), unanswered, "done").undisplaced()


def _were_struck(moved: Sequence[TrackedPiece], state: EndState) -> bool:
    """As against being put back or cleared away."""
    is_being_cleared = any(piece.is_displaced and piece.presence == "lifted" for piece in moved)
    return not is_being_cleared and any(
        not piece.is_displaced and piece.id not in state.excused for piece in moved
    )


def _call_shot(state: EndState, transition: Transition, new_ids: set[int]) -> EndState:
    """Referee what has moved by itself: the pieces of the new shots, and those that they struck."""
    tracks, before = transition.tracks, {old.id: old for old in transition.moved if old.in_play}
    state = state.with_pieces(*_rebounded(state, before, tracks))
    pieces = [piece for piece in state.played if piece.id in before or piece.id in new_ids]
    pieces.sort(key=lambda piece: tracks.went_out_s(piece.at))
    numbers = {
        shot.piece: number for number, shot in enumerate(state.shots, start=1) if shot.piece in new_ids
    }
    fates = [_fate(piece, before.get(piece.id), state, tracks) for piece in pieces]
    last, word = len(state.shots), tracks.rules.piece_word
    for advice in referee.referee(last, state.shots[-1].team, fates, state.game.options, word):
        removed = None if advice.removes is None else pieces[advice.removes]
        piece_id = removed.id if removed else None
        state = with_call(state, advice, numbers.get(removed.id, last) if removed else last, piece_id)
        if advice.restores:
            guards = tuple(
                before[pieces[index].id] for index in advice.restores if pieces[index].id in before
            )
            # Players often put back all that was struck, though the rulebook asks only for the guards.
            state = replace(
                state, guide=Guide(state.calls[-1], guards, frozenset(piece.id for piece in pieces))
            )
            if removed:
                state = state.with_pieces(replace(removed, out_by="free_guard_zone", is_ruled=True))
    return state


def _rebounded(state: EndState, before: dict[int, TrackedPiece], tracks: Tracks) -> list[TrackedPiece]:
    struck = (piece for piece in state.played if piece.id in before and piece.lies_in_play)
    return [
        replace(piece, out_by="back_line", is_ruled=True) for piece in struck if tracks.rebounded_to(piece.at)
    ]


def _fate(piece: TrackedPiece, before: TrackedPiece | None, state: EndState, tracks: Tracks) -> referee.Fate:
    knows_tee_line = tracks.position.board.layout.down_sheet is not None
    was_guard = (
        before is not None
        and knows_tee_line
        and referee.is_guard(
            tracks.progress(before.at), before.piece.distance, tracks.radius, 1.0, state.game.options
        )
    )
    out_by = None if piece.out_by in ("free_guard_zone", "removed") else piece.out_by
    rebounded = out_by == "back_line" and piece.is_present and not tracks.out_of_play(piece.at)
    return referee.Fate(piece.colour, out_by, before is None, was_guard, rebounded)


def answered(state: EndState, calls: Sequence[TrackedCall], answer: Answer) -> EndState:
    return replace(state, calls=tuple(replace(c, answer=answer) if c in calls else c for c in state.calls))


def without_guide(state: EndState) -> EndState:
    """A stone that is left lying after a guard call is in play again."""
    left = (piece for piece in state.pieces if piece.out_by == "free_guard_zone" and piece.is_present)
    return replace(state, guide=None).with_pieces(
        *(replace(piece, out_by=None, is_ruled=False) for piece in left)
    )


def targets_reached(state: EndState) -> list[bool]:
    if state.guide is None or state.position is None:
        return [False]
    reach = PUT_BACK * state.position.shape.radius
    seen = [piece for piece in state.pieces if piece.in_play and piece.presence == "seen"]
    return [
        any(piece.colour == target.colour and math.dist(piece.at, target.at) < reach for piece in seen)
        for target in state.guide.targets
    ]


def follow_up(state: EndState) -> EndState:
    """Close the calls that the players have carried out, and withdraw those that later rests disprove."""
    is_removed = not any(piece.out_by == "free_guard_zone" and piece.is_present for piece in state.pieces)
    if state.guide and is_removed and all(targets_reached(state)):
        done = [call for call in state.calls if call.id == state.guide.call.id]
        state = answered(replace(state, guide=None), done, "done")
    for call in state.calls:
        if answer := _outcome(call, state):
            state = answered(state, [call], answer)
    return state


def _outcome(call: TrackedCall, state: EndState) -> Answer | None:
    piece = state.piece(call.piece)
    if (
        call.kind in referee.CALL_FOR.values()
        and call.piece not in state.excused
        and (not piece or piece.in_play)
    ):
        return "dismissed"
    is_to_be_picked_up = call.answer is None and call.piece and call.kind != "free_guard_zone"
    return "done" if is_to_be_picked_up and (not piece or piece.presence == "lifted") else None


def with_removal_as_meant(state: EndState, transition: Transition) -> EndState:
    """The players said to remove a stone, and the one that they then pick up says which."""
    lifted = [
        piece for old in transition.moved if (piece := state.piece(old.id)) and piece.presence == "lifted"
    ]
    if len(lifted) != 1 or not lifted[0].in_play:
        return state
    for call in state.calls:
        guessed = state.piece(call.piece)
        if call.kind == REMOVED and call.answer is None and guessed and guessed.colour == lifted[0].colour:
            calls = tuple(replace(each, piece=lifted[0].id) if each == call else each for each in state.calls)
            meant = replace(lifted[0], out_by="removed", is_ruled=True, is_displaced=False)
            return replace(state, calls=calls).with_pieces(
                meant, replace(guessed, out_by=None, is_ruled=False)
            )
    return state
