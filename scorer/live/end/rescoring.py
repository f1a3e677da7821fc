"""What the pieces of an end are worth, and every reason not to record that without asking."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scorer.config import TableConfig
from scorer.live.end.state import CERTAIN_VOTES, EndState, Presence, ScoredPosition, TrackedPiece
from scorer.live.end.tracks import in_corner
from scorer.live.end.transition import CONFIRMING_MISSES, STILL_LIVE_S, Transition
from scorer.position import Piece, Position
from scorer.scoring import corrections
from scorer.scoring.decide import score_position
from scorer.scoring.decision import Decision, Doubt
from scorer.scoring.ranking import Ranking

EVEN = 0.5  # the probability of what the rests have not settled
JUST_STOPPED_S = 0.7  # after a track's end, the first look should have found its piece
STOOD_S = 5.0  # a position left this long after a hand changed it may be the one that the players mean

NO_CLEAR_VIEW = Doubt("no_clear_view", "The camera had no clear view after the last shot.")
VANISHED = Doubt("piece_missing", "A piece that would change the score left the board with no call.")
NEVER_FOUND = Doubt("no_clear_view", "A piece was played, and the camera did not see where it stopped.")
STRAY = Doubt("stray_piece", "A piece that was not played in this end would change the score.")
MOVED_BY_HAND = Doubt(
    "moved_by_hand", "Pieces were moved by hand after the last shot, which changed the score."
)
NOT_PUT_BACK = Doubt("not_put_back", "The board was cleared before the pieces were put back.")
TOO_CLOSE = Doubt("too_close", "It was too close to call.")
TOO_MANY_SHOTS = Doubt("too_many_shots", "A team played more shots than it has pieces.")
# A photo's own messages ask for another photo, which is no help once the board is cleared.
_AFTER_THE_FACT = {
    "too_many_pieces": "There were more pieces on the board than a side has.",
    "blurred": "The picture was too blurred to measure.",
    "too_small": "The pieces are too small in the camera's picture to measure.",
    "colours_unclear": "The colour of a piece was unclear.",
}
_POOR_VIEWS = ("too_close", "no_clear_view", "blurred")


def strays(state: EndState, position: Position, config: TableConfig) -> list[TrackedPiece]:
    """The pieces that lie where they could count, though they were not played in this end."""
    spare = (piece for piece in state.pieces if piece.role == "spare" and piece.presence == "seen")
    return [piece for piece in spare if not piece.out_by and not in_corner(piece.at, position, config.rules)]


def rescored(state: EndState, config: TableConfig) -> EndState:
    """The position is as play, or the players' word, has left it."""
    latest = state.position and _score(state, state.position, config)
    return replace(state, scored=latest, latest=latest, changed_s=None) if latest else state


def rescored_without_shot(state: EndState, transition: Transition, config: TableConfig) -> EndState:
    """With no new shot, a clearer view or a call carried out may change the score, but a hand may not."""
    latest, old = _score(state, transition.tracks.position, config), state.scored
    displaced = [piece.presence for piece in state.played if piece.is_displaced]
    if old and set(displaced) - {"missing"}:
        since_s = None if latest.score == old.score else _changed_since_s(state, displaced)
        return replace(state, latest=latest, changed_s=since_s)
    if old is None or any(piece.presence != "missing" for piece in state.now(transition.moved)):
        return replace(state, scored=latest, latest=latest, changed_s=None)
    if len(displaced) > 1:  # a clearing whose hand was not seen, or a bad reading
        return replace(state, latest=latest)
    best = _better_of(old, latest)
    shown = best if best.decision and best.ids == latest.ids else latest
    return replace(state, scored=best, latest=shown, changed_s=None)


def _changed_since_s(state: EndState, displaced: Sequence[Presence]) -> float:
    if state.changed_s is not None:
        return state.changed_s
    # A broom that moves a coin so soon may be part of the shot, so however briefly that stands, it is asked.
    may_be_sweep = "lifted" not in displaced and state.since_last_shot_s() < STILL_LIVE_S
    return state.at_s - STOOD_S * may_be_sweep


def _score(state: EndState, position: Position, config: TableConfig) -> ScoredPosition:
    """Score the pieces that were played, as the photo they are in would be scored."""
    counted = [piece for piece in state.played if piece.is_present]
    extra = strays(state, position, config)
    if state.phase == "practice":
        counted, extra = counted + extra, []
    decision = score_position(position_of(counted, state, position), config)
    doubt = _doubt_about_pieces(state, counted, extra, position, config) or _doubt_about_view(decision)
    return ScoredPosition(state.rests, decision.score, doubt, tuple(piece.id for piece in counted), decision)


def position_of(pieces: Sequence[TrackedPiece], state: EndState, seen: Position) -> Position:
    """With the players' corrections. What covers the board matters only while a piece could be under it."""
    position = replace(seen, pieces=tuple(_as_scored(piece, state) for piece in pieces))
    confirmed = {piece.colour for piece in pieces if piece.colour_votes > CERTAIN_VOTES / 2}
    position = replace(position, misnamed=tuple(one for one in seen.misnamed if one[0] not in confirmed))
    if _all_accounted_for(state):
        position = replace(position, obstructions=(), may_lie_out_of_view=False)
    for index, piece in enumerate(pieces):
        if piece.is_ruled:
            position = corrections.rule_in_play(position, index, piece.out_by is None)
    indexes = {piece.id: index for index, piece in enumerate(pieces)}
    for correction in state.corrections:
        if correction.pieces <= indexes.keys():
            position = corrections.apply(position, correction.renumbered(indexes))
    return position


def _all_accounted_for(state: EndState) -> bool:
    in_view = all(piece.presence == "seen" for piece in state.played if piece.in_play)
    return in_view and state.launch is None and all(shot.piece for shot in state.shots)


def _as_scored(piece: TrackedPiece, state: EndState) -> Piece:
    unclear = [other for other in state.played if other.colour_votes == 0]
    by_elimination = len(unclear) == 1 and is_counted_out(state)
    seen = replace(
        piece.piece,
        flags=tuple(sorted({*piece.piece.flags, "played"})),
        colour_probability=1.0 if piece.colour_votes or by_elimination else EVEN,
    )
    # Unless it is seen, its errors were fitted in another picture, and it may have moved since.
    return seen if piece.presence == "seen" else replace(seen, probability=EVEN, shared=())


def is_counted_out(state: EndState) -> bool:
    """Whether each team has had exactly its shots."""
    return list(Counter(shot.team for shot in state.shots).values()) == [state.game.pieces] * 2


def _is_unconfirmed(state: EndState) -> bool:
    """Whether something rests on one reading, which a second of the same position could confirm."""
    unwitnessed = {shot.piece for shot in state.shots if not shot.is_witnessed}
    return any(
        (piece.sightings == 1 and piece.id in unwitnessed and not piece.is_added)
        or (0 < piece.misses < CONFIRMING_MISSES and (piece.in_play or piece.presence == "gone"))
        for piece in state.played
    )


def is_worth_a_second_look(state: EndState) -> bool:
    doubt = state.latest.doubt if state.latest else None
    may_pass = doubt is not None and doubt not in (TOO_CLOSE, STRAY, VANISHED) and state.phase == "complete"
    is_overdue = state.launch is not None and state.at_s - state.launch.times_s[-1] < JUST_STOPPED_S
    is_open = is_overdue or any(piece.colour_votes == 0 for piece in state.played)
    return may_pass or is_open or _is_unconfirmed(state)


def _doubt_about_pieces(
    state: EndState,
    counted: list[TrackedPiece],
    extra: list[TrackedPiece],
    seen: Position,
    config: TableConfig,
) -> Doubt | None:
    def matter(others: list[TrackedPiece]) -> bool:
        choices = [[], others, *([other] for other in others)] if others else []
        positions = (position_of(counted + choice, state, seen) for choice in choices)
        return len({Ranking.of(position, config).score() for position in positions}) > 1

    if _is_unconfirmed(state):
        return NO_CLEAR_VIEW
    absent = [piece for piece in state.played if piece.in_play and not piece.is_present]
    if any(piece.sightings == 0 for piece in absent):
        return NEVER_FOUND
    if matter(absent):
        return VANISHED
    # With every piece in view, a mark that may or may not be one is not.
    is_full = _all_accounted_for(state)
    return STRAY if matter([p for p in extra if not (is_full and p.piece.is_doubtful)]) else None


def _doubt_about_view(decision: Decision) -> Doubt | None:
    if decision.status == "scored":
        return None
    if decision.status == "too_close":
        return TOO_CLOSE
    reason = decision.reason or decision.status
    if reason in ("hand", "object", "glare"):
        return NO_CLEAR_VIEW
    return Doubt(reason, _AFTER_THE_FACT.get(reason, "The camera could not be sure of every piece."))


def _better_of(old: ScoredPosition, new: ScoredPosition) -> ScoredPosition:
    """Of two scores on one position, the later, unless only its view was worse."""
    if new.doubt is None:
        is_contradicted = old.doubt is None and old.score != new.score and set(old.ids) == set(new.ids)
        return replace(new, doubt=TOO_CLOSE) if is_contradicted else new
    was_clearer = old.doubt is None or (old.doubt == TOO_CLOSE and new.doubt != TOO_CLOSE)
    return old if was_clearer and new.doubt.reason in _POOR_VIEWS and set(new.ids) <= set(old.ids) else new


def final_doubt(state: EndState) -> Doubt | None:
    """Why the end, which is over, cannot be final."""
    if state.guide:
        return NOT_PUT_BACK
    if state.scored is None or (state.launch and not all(shot.piece for shot in state.shots)):
        return NO_CLEAR_VIEW
    if state.changed_s is not None and state.at_s - state.changed_s > STOOD_S:
        return state.scored.doubt or MOVED_BY_HAND
    return state.scored.doubt or _doubt_about_count(state)


def _doubt_about_count(state: EndState) -> Doubt | None:
    if is_counted_out(state):
        return None
    if (left := state.shots_left) > 0:
        return Doubt(
            "shots_missing", f"The board was cleared with {left} shot{'s' * (left > 1)} still to play."
        )
    return TOO_MANY_SHOTS
