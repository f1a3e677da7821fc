"""When an end is over, and where one end stopped and the next began if that was missed at the time."""

from collections.abc import Collection
from dataclasses import replace

from scorer.live.end.rescoring import NO_CLEAR_VIEW, is_counted_out
from scorer.live.end.shots import with_unfound_shot
from scorer.live.end.state import Boundary, EndState, GameInfo, TrackedPiece
from scorer.live.end.tracks import Tracks
from scorer.live.end.transition import CONFIRMING_MISSES, STILL_LIVE_S, Transition
from scorer.rules.ruleset import Colour

MAX_PRACTICE_SHOTS = 2  # one a side
SWEPT_TOGETHER = 3  # pieces pushed at once, which nobody does but to clear them
WHOLE_END_S = 15.0  # unseen for longer, the board may have been cleared and played on again


def with_displaced(state: EndState, transition: Transition, *, has_new_shot: bool) -> EndState:
    """Mark the pieces in play that have been moved or taken, with no shot or call to explain it."""
    tracks, places = transition.tracks, {old.id: old.at for old in transition.moved}
    is_play = has_new_shot or bool(tracks.launches and state.shots_left > 0)
    has_stopped = state.shots_left <= 0 and state.since_last_shot_s() > STILL_LIVE_S

    def is_displaced(piece: TrackedPiece) -> bool:
        by_hand = tracks.motion.hand_reached(places[piece.id])
        if piece.is_present:
            return not is_play and (by_hand or has_stopped)
        return by_hand or piece.presence != "gone" or (has_stopped and not is_play)

    moved = (piece for piece in state.now(transition.moved) if piece.id not in state.excused)
    unexplained = (piece for piece in moved if piece.out_by != "removed" and is_displaced(piece))
    return state.with_pieces(*(replace(piece, is_displaced=True) for piece in unexplained))


def _taken_and_left(state: EndState) -> tuple[list[TrackedPiece], list[TrackedPiece]]:
    """Of the pieces that the last shot left in play. Those that only the players see go with the rest."""
    taken = [piece for piece in state.played if piece.is_displaced and not piece.lies_in_play]
    return taken, [piece for piece in state.played if piece.lies_in_play and not piece.is_added]


def is_over(state: EndState, transition: Transition, *, has_new_shot: bool) -> bool:
    """Whether the board has been cleared. `has_new_shot`: a piece has arrived by play meanwhile."""
    if not state.shots:
        return False
    taken, left = _taken_and_left(state)
    moved, motion = {old.id for old in transition.moved}, transition.tracks.motion
    none_stayed = all(piece.id in moved for piece in left)
    play_resumes = has_new_shot or bool(left and transition.tracks.launches)
    if none_stayed and _may_have_been_cleared_unseen(transition, [*taken, *left]):
        return True
    if play_resumes and _has_no_shot_to_come(state, none_stayed):
        return True
    if _may_be_misread(taken, is_next_end=play_resumes and none_stayed):
        return False
    if state.shots_left <= 0:
        return _is_cleared_when_complete(state, taken, left)
    return _is_cleared_early(state, taken, left, play_resumes and (none_stayed or bool(motion.hands)))


def _may_have_been_cleared_unseen(transition: Transition, lay_in_play: list[TrackedPiece]) -> bool:
    return transition.tracks.motion.unseen_s > WHOLE_END_S and bool(lay_in_play or not transition.arrivals)


def _may_be_misread(taken: list[TrackedPiece], *, is_next_end: bool) -> bool:
    """One bad reading can lose every piece, so a hand, a second look or the next end must bear it out."""
    is_unconfirmed = any(piece.presence == "missing" and piece.misses < CONFIRMING_MISSES for piece in taken)
    return is_unconfirmed and not (is_next_end and len(taken) > 1)


def _has_no_shot_to_come(state: EndState, none_stayed: bool) -> bool:
    if state.phase == "entered":
        return state.shots_left <= 0
    return none_stayed and state.boundary is None and _is_surely_complete(state)


def _is_surely_complete(state: EndState) -> bool:
    may_be_early = state.boundary is not None and state.boundary.is_likely
    return is_counted_out(state) and all(shot.piece for shot in state.shots) and not may_be_early


def _is_cleared_when_complete(state: EndState, taken: list[TrackedPiece], left: list[TrackedPiece]) -> bool:
    """One piece alone may be picked up to be played again, since the count is only a hint."""
    if len(taken) > 1 or sum(piece.is_displaced for piece in state.played) >= SWEPT_TOGETHER:
        return True
    if taken or left:
        return not left and (state.phase == "entered" or _is_surely_complete(state) or state.shots_left < 0)
    is_confirmed = all(
        piece.presence == "lifted" or piece.misses >= CONFIRMING_MISSES for piece in state.played
    )
    return is_confirmed and _is_surely_complete(state)  # a blank end, with nothing left to clear


def _is_cleared_early(
    state: EndState, taken: list[TrackedPiece], left: list[TrackedPiece], play_resumes: bool
) -> bool:
    if len(taken) > 1:
        return not left or (play_resumes and len(taken) >= len(left))
    return bool(taken) and not left and (len(state.shots) == 1 or state.phase == "entered")


def with_swept_shot(state: EndState, tracks: Tracks) -> EndState:
    """As the board is cleared: count a shot that was seen to start, and never at rest."""
    due = state.due(tracks.position.teams)
    launch = state.launch or (tracks.launches[0] if tracks.launches and not tracks.position.pieces else None)
    if not (launch and due and len(state.shots) > MAX_PRACTICE_SHOTS):
        return state
    unseen = state.scored and replace(state.scored, doubt=NO_CLEAR_VIEW)
    return replace(with_unfound_shot(state, due, launch), scored=unseen)


def is_heap(transition: Transition) -> bool:
    """Whether what lies in new places after a clearing was pushed there, and is not the next end's shots."""
    tracks, present = transition.tracks, {piece.id for piece in transition.pieces if piece.is_present}
    if tracks.motion.unseen_s and not tracks.motion.hands:
        return False
    return not tracks.launches or sum(old.in_play and old.id in present for old in transition.moved) > 2


def was_practice(state: EndState, unseen_s: float) -> bool:
    """Whether what has been cleared was no end at all."""
    if not any(shot.is_witnessed for shot in state.shots):
        return True
    return state.shots_left > 0 and len(state.shots) <= MAX_PRACTICE_SHOTS and unseen_s <= WHOLE_END_S


def with_boundary(state: EndState, arriving: Collection[Colour]) -> EndState:
    """Before a shot: note an empty board that could be the end of practice, or of an end."""
    taken, left = _taken_and_left(state)
    is_bare = not any(piece.is_present for piece in state.played)
    could_start = state.expected_first in (None, *arriving)
    after_practice = 0 < len(state.shots) <= MAX_PRACTICE_SHOTS and is_bare and could_start
    after_end = len(state.shots) > MAX_PRACTICE_SHOTS and not left and (taken or state.shots_left <= 1)
    if after_practice or after_end:
        boundary = Boundary(len(state.shots), state.next_id, state.scored, after_practice or bool(taken))
        return replace(state, boundary=boundary)
    return state


def without_inferred_shot(state: EndState) -> EndState | None:
    """Less one shot for which no piece was ever seen, if the team has too many with it."""
    for index, shot in enumerate(state.shots):
        piece = state.piece(shot.piece)
        is_inferred = piece is None or (piece.sightings == 0 and piece.presence != "gone")
        if is_inferred and state.shots_by(shot.team) > state.game.pieces:
            shots = state.shots[:index] + state.shots[index + 1 :]
            return replace(state, shots=shots).without(*([piece] if piece else []))
    return None


def split(state: EndState, boundary: Boundary) -> tuple[EndState, EndState]:
    """The state as it was at the boundary, and all that came after it as an end of its own."""
    earlier = tuple(shot for shot in state.shots[: boundary.shots] if (shot.piece or 0) < boundary.first_id)
    calls = tuple(call for call in state.calls if call.id < boundary.first_id)
    before = replace(state, shots=earlier, calls=calls, scored=boundary.scored, guide=None, changed_s=None)
    renumbered = tuple(
        replace(call, id=state.next_id + index, shot=call.shot and max(1, call.shot - len(earlier)))
        for index, call in enumerate(state.calls[len(calls) :])
    )
    pieces = tuple(piece for piece in state.pieces if piece.id >= boundary.first_id or piece.role != "played")
    next_id = state.next_id + len(renumbered)
    after = replace(
        state,
        pieces=pieces,
        shots=state.shots[len(earlier) :],
        calls=renumbered,
        boundary=None,
        next_id=next_id,
    )
    return before, after


def begun(state: EndState, game: GameInfo) -> EndState:
    """A new end. Whatever lies on the board takes no part in it."""
    pieces = tuple(
        TrackedPiece(
            piece.id,
            piece.piece,
            "ignored" if piece.role == "ignored" else "spare",
            piece.presence,
            None if piece.is_ruled else piece.out_by,
            colour_votes=piece.colour_votes,
        )
        for piece in state.pieces
        if (piece.is_present or piece.role == "ignored") and not piece.is_added
    )
    return EndState(
        game,
        None,
        game.first,
        pieces,
        rests=state.rests,
        at_s=state.at_s,
        next_id=state.next_id,
        position=state.position,
    )
