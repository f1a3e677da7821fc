"""The players' word: their corrections of pieces, and what they enter in the game."""

import math
from dataclasses import replace

from scorer.config import TableConfig
from scorer.live.end import calls, shots
from scorer.live.end.rescoring import strays
from scorer.live.end.state import (
    CERTAIN_VOTES,
    EndState,
    GameInfo,
    Guide,
    TrackedCall,
    TrackedPiece,
    TrackedShot,
)
from scorer.live.end.tracks import out_of_play
from scorer.position import Position
from scorer.rules.allowed import Conflict, Invalid
from scorer.rules.end import margins
from scorer.rules.events import FOULS, REMOVED
from scorer.rules.game import Ruling
from scorer.scoring.corrections import Correction, tapped
from scorer.scoring.ranking import lie_at

MAX_PIECES = 64  # twice the largest game
MAX_DISTANCE = 4.6  # house radii: past the farthest hog line
ARGUABLE = 1.0  # piece radii out of play, within which dismissing the call puts the piece back in


def correct(state: EndState, correction: Correction, config: TableConfig) -> EndState:
    """Raises `Refused`."""
    position = state.position
    if position is None:
        raise Conflict("The camera has not seen the board yet.")
    correction.check(config.teams or position.teams)
    if correction.at and not math.hypot(*correction.at) <= MAX_DISTANCE:
        raise Invalid("Say where on the board the piece lies.")
    if not correction.pieces <= {piece.id for piece in state.pieces if piece.is_present}:
        raise Conflict("That piece is no longer on the board.")
    piece = state.piece(correction.piece)
    if correction.action == "add" or piece is None:
        return _added(state, correction, position, config)
    match correction.action:
        case "remove":
            return _no_piece(state, piece)
        case "recolour" if correction.colour:
            recoloured = replace(piece.piece, colour=correction.colour, probability=1.0)
            return state.with_pieces(replace(piece, piece=recoloured, colour_votes=CERTAIN_VOTES))
        case "in_play":
            return _vouched_for(state, replace(piece, out_by=None, is_ruled=True))
        case "out_of_play":
            return state.with_pieces(replace(piece, out_by="removed", is_ruled=True))
    return replace(state, corrections=(*state.corrections, correction)[-MAX_PIECES:])


def _added(state: EndState, correction: Correction, position: Position, config: TableConfig) -> EndState:
    if len(state.pieces) >= MAX_PIECES:
        raise Invalid("There are too many pieces on the board already.")
    seen = tapped(position, correction)
    out_by = out_of_play(seen.at, position, config.rules)
    piece = TrackedPiece(state.next_id, seen, out_by=out_by, is_added=True, colour_votes=CERTAIN_VOTES)
    if absent := shots.absent_piece(state, seen.colour):
        piece = replace(piece, id=absent.id, role="played")
    return _vouched_for(state, piece)


def _vouched_for(state: EndState, piece: TrackedPiece) -> EndState:
    piece = replace(piece, piece=replace(piece.piece, probability=1.0), sightings=piece.sightings + 1)
    if piece.role != "played" and state.phase != "practice":
        state = replace(shots.claim(state, piece), launch=None)
    return state.with_pieces(replace(piece, role="played"))


def _no_piece(state: EndState, piece: TrackedPiece) -> EndState:
    """A shot that was seen to be played still was one."""
    kept = (shot for shot in state.shots if shot.is_witnessed or shot.piece != piece.id)
    state = replace(state, shots=tuple(replace(s, piece=None) if s.piece == piece.id else s for s in kept))
    return state.without(piece) if piece.is_added else state.with_pieces(replace(piece, role="ignored"))


def hear(state: EndState, game: GameInfo, config: TableConfig) -> EndState:
    """Take up what has changed in the game within one end: the count of shots, calls and answers."""
    known = state.game
    state = replace(state, game=game, expected_first=state.expected_first if state.shots else game.first)
    if game.shots != known.shots:
        state = _recounted(state)
    undone = [ruling for ruling in known.rulings if ruling.id not in {each.id for each in game.rulings}]
    for ruling in undone:
        state = _withdrawn(state, ruling, config)
    for ruling in game.rulings:
        if ruling not in known.rulings:
            state = _ruled(state, ruling, config)
    return state


def resumed(state: EndState, config: TableConfig) -> EndState:
    """A game is taken up in mid-end: what lies in play is its shots so far."""
    state = _recounted(state)
    for piece in strays(state, state.position, config) if state.position else ():
        if any(shot.piece is None and shot.team == piece.colour for shot in state.shots):
            state = shots.claim(state, piece)
    return state


def _recounted(state: EndState) -> EndState:
    """The game's shots, each with a piece of its team for as long as they last."""
    unused = sorted(state.shots, key=lambda shot: shot.piece is None)
    counted = []
    for team in state.game.shots:
        shot = next((shot for shot in unused if shot.team == team), TrackedShot(team))
        counted.append(replace(shot, is_witnessed=True))
        if shot in unused:
            unused.remove(shot)
    return replace(state, shots=tuple(counted), launch=None, boundary=None)


def _own_call(state: EndState, ruling: Ruling) -> TrackedCall | None:
    """The game holds the calls that were withdrawn and made again; the state only the last of them."""
    last = max(each.id for each in (ruling, *state.game.rulings) if _is_same_call(each, ruling))
    recorded = (call for call in reversed(state.calls) if call.is_recorded_as(ruling))
    return next(recorded, None) if last == ruling.id else None


def _is_same_call(one: Ruling, other: Ruling) -> bool:
    return (one.kind, one.team, one.shot) == (other.kind, other.team, other.shot)


def _ruled(state: EndState, ruling: Ruling, config: TableConfig) -> EndState:
    call = next((call for call in state.calls if call.id == -ruling.id), None)
    if call is None and ruling.by == "player":
        return _players_call(state, ruling)
    call = call or _own_call(state, ruling)
    if call is None or call.answer == ruling.answer:
        return state
    if ruling.answer == "dismissed":
        return calls.answered(_overruled(state, call, config), [call], "dismissed")
    piece, was_dismissed = state.piece(call.piece), call.answer == "dismissed"
    if was_dismissed and piece and state.position:  # the dismissal was undone
        out_by = "removed" if call.kind == REMOVED else out_of_play(piece.at, state.position, config.rules)
        state = state.with_pieces(replace(piece, out_by=out_by, is_ruled=call.kind == REMOVED))
    changed = replace(call, answer=ruling.answer)
    return _guided(
        replace(state, calls=tuple(changed if each == call else each for each in state.calls)), changed
    )


def _players_call(state: EndState, ruling: Ruling) -> EndState:
    if ruling.team is None:
        return state
    own = [piece for piece in state.played if piece.in_play and piece.colour == ruling.team]
    # One that has just been picked up, or else the last that was played.
    piece = max(own, key=lambda piece: (piece.is_displaced, piece.is_present, piece.id), default=None)
    removed = piece if ruling.kind == REMOVED else None
    if removed:
        state = state.with_pieces(replace(removed, out_by="removed", is_ruled=True, is_displaced=False))
    call = TrackedCall(
        -ruling.id, ruling.kind, ruling.team, ruling.shot, "", removed.id if removed else None, ruling.answer
    )
    return _guided(replace(state, calls=(*state.calls, call)), call)


def _guided(state: EndState, call: TrackedCall) -> EndState:
    if call.kind in FOULS and call.answer == "put_back" and state.last_moved:
        ids = frozenset(piece.id for piece in state.last_moved)
        excused = (replace(piece, is_displaced=False) for piece in state.pieces if piece.id in ids)
        return replace(state, guide=Guide(call, state.last_moved, ids)).with_pieces(*excused)
    is_over = state.guide and state.guide.call.id == call.id and call.answer in ("done", "leave")
    return replace(state, guide=None) if is_over else state


def _withdrawn(state: EndState, ruling: Ruling, config: TableConfig) -> EndState:
    call = next((call for call in state.calls if call.id == -ruling.id), None)
    if call is None:
        return state
    return replace(_overruled(state, call, config), calls=tuple(each for each in state.calls if each != call))


def _overruled(state: EndState, call: TrackedCall, config: TableConfig) -> EndState:
    if state.guide and state.guide.call.id == call.id:
        return calls.without_guide(state)
    piece, position = state.piece(call.piece), state.position
    if piece is None or position is None or not (piece.out_by and piece.is_present):
        return state
    radius = position.shape.radius
    gaps = margins(lie_at(piece.at, position.board.layout), radius, config.rules)
    if min(gap for why, gap in gaps.items() if why != "waiting") < -ARGUABLE * radius:
        return state
    return state.with_pieces(replace(piece, out_by=None, is_ruled=True))
