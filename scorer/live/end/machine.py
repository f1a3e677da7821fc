"""One step of an end: a state and an input give the next state and the events for the game."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from scorer.config import TableConfig
from scorer.live.end import calls, clearing, players, rescoring, shots
from scorer.live.end.events import EndOver, Event, changes
from scorer.live.end.state import EndState, GameInfo
from scorer.live.end.tracks import Tracks
from scorer.live.end.transition import Transition, compare
from scorer.live.observation import Observation
from scorer.position import Position
from scorer.rules import referee
from scorer.rules.events import DrawWon
from scorer.scoring.corrections import Correction
from scorer.scoring.decision import Doubt
from scorer.scoring.uncertainty import CERTAIN_SDS, gap_sd

RAN_TOGETHER = Doubt("no_clear_view", "The camera did not see this end finish.")


@dataclass(frozen=True)
class VideoEnded:
    """No more frames will come, so an end that has been played out need not wait for its clearing."""


Input: TypeAlias = Observation | Correction | GameInfo | VideoEnded
Step: TypeAlias = tuple[EndState, list[Event]]


def step(state: EndState, given: Input, config: TableConfig) -> Step:
    """Raises `Refused` for a correction that cannot hold."""
    match given:
        case Observation():
            return _observe(state, given, config)
        case Correction():
            corrected = shots.with_teams_from_pieces(players.correct(state, given, config))
            return _told(state, rescoring.rescored(corrected, config))
        case GameInfo():
            return _hear(state, given, config)
        case VideoEnded():
            return _close(state, state, 0.0) if state.phase == "complete" else (state, [])


def unfinished(state: EndState) -> EndOver:
    """What would be recorded if the board were cleared now."""
    return EndOver(state.game.end or 0, state.scored, rescoring.final_doubt(state))


def _told(old: EndState, new: EndState) -> Step:
    """The events between two states of one end, and the later state once the game has had them."""
    events = changes(old, new)
    if new.shots != old.shots and new.phase not in ("practice", "draw"):
        new = replace(new, game=replace(new.game, shots=tuple(shot.team for shot in new.shots)))
    return new, events


# Rests


def _observe(old: EndState, observation: Observation, config: TableConfig) -> Step:
    position = replace(observation.position, teams=config.teams or observation.position.teams)
    is_repeat = observation.at_s == old.at_s and old.position is not None
    motion = replace(observation.motion, tracks=()) if is_repeat else observation.motion
    transition = compare(old, Tracks(motion, position, config.rules))
    state = replace(old, rests=old.rests + 1, at_s=observation.at_s, position=position)
    state = shots.without_phantoms(transition.applied_to(state))
    if state.phase == "practice":
        return _practised(state, transition, config), []

    arrivals = shots.classify_arrivals(state, transition, is_play=not observation.after_pause)
    has_new_shot = any(kind in ("thrown", "found") for _, kind in arrivals)
    state = calls.with_removal_as_meant(state, transition)
    state = clearing.with_displaced(state, transition, has_new_shot=has_new_shot)
    if state.phase != "draw" and clearing.is_over(state, transition, has_new_shot=has_new_shot):
        return _cleared(old, state, transition, observation, config)

    state = _played(state, transition, arrivals, config)
    if observation.after_pause:
        state = rescoring.rescored(state.undisplaced(), config)
    if state.phase == "draw":
        return _drawn(state, position, config)
    return _with_count_revised(old, state, config) if state.shots_left < 0 else _told(old, state)


def _practised(state: EndState, transition: Transition, config: TableConfig) -> EndState:
    state = state.without(*(piece for piece in state.played if not piece.is_present))
    for new in transition.arrivals:
        state = state.with_pieces(shots.newcomer(state, new, transition.tracks))
    return rescoring.rescored(state, config)


def _played(
    before: EndState, transition: Transition, arrivals: shots.Arrivals, config: TableConfig
) -> EndState:
    """Take what has happened within the end: shots, a scratch, or only hands."""
    thrown = [new.colour for new, kind in arrivals if kind == "thrown"]
    scratches = [new for new, kind in arrivals if kind == "scratch"]
    state = clearing.with_boundary(before, thrown) if thrown else before
    state = shots.take_arrivals(state, arrivals, transition.tracks)
    if not (thrown or scratches):
        state = shots.take_launch(state, transition)
    new_ids = {shot.piece for shot in state.shots if shot.piece and shot not in before.shots}
    state = shots.with_teams_from_pieces(calls.referee_rest(state, transition, new_ids, scratches))
    if not new_ids:
        return rescoring.rescored_without_shot(state, transition, config)
    return shots.with_trace(rescoring.rescored(state, config), transition, before.launch)


def _drawn(state: EndState, position: Position, config: TableConfig) -> Step:
    """When each team has played, the nearer legal stone wins. The players settle a dead heat."""
    is_covered = any(piece.presence == "covered" for piece in state.played)
    if is_covered or len({shot.team for shot in state.shots if shot.is_witnessed}) < 2:
        return state, []
    legal = [piece.piece for piece in state.played if piece.lies_in_play]
    legal.sort(key=lambda piece: piece.distance)
    winner = referee.draw_winner([(piece.colour, piece.distance) for piece in legal])
    for rival in (piece for piece in legal if piece.colour != winner):
        if rival.distance - legal[0].distance <= CERTAIN_SDS * gap_sd(legal[0], rival, position):
            winner = None
    begun = rescoring.rescored(clearing.begun(state, state.game), config)
    return begun, [DrawWon(winner, by="camera")] if winner else []


# The end of an end


def _close(old: EndState, state: EndState, unseen_s: float, doubt: Doubt | None = None) -> Step:
    """Record the end, or forget it if it was only practice, and begin the next."""
    over = unfinished(state)
    if state.next_game:
        return clearing.begun(state, state.next_game), [replace(over, is_entered=True)]
    if clearing.was_practice(state, unseen_s):
        return _told(old, clearing.begun(state, state.game))
    state = calls.answered(state, [call for call in state.calls if call.answer is None], "done")
    scorer = state.scored and state.scored.score and state.scored.score.team
    first = next((shot.team for shot in state.shots if shot.team == scorer), state.shots[0].team)
    game = replace(state.game, end=over.end + 1, replays=0, first=first, shots=(), rulings=())
    return clearing.begun(state, game), [*changes(old, state), replace(over, doubt=over.doubt or doubt)]


def _cleared(
    old: EndState, state: EndState, transition: Transition, observation: Observation, config: TableConfig
) -> Step:
    """Close the end as it was before this rest, and read the rest again as the next end's first."""
    state = clearing.with_swept_shot(state, transition.tracks)
    moved = {piece.id for piece in transition.moved}
    state = replace(state, pieces=tuple(piece for piece in state.pieces if piece.id not in moved))
    begun, events = _close(old, state, observation.motion.unseen_s)
    if clearing.is_heap(transition):
        observation = replace(observation, after_pause=True)
    after, more = _observe(replace(begun, rests=old.rests, at_s=old.at_s), observation, config)
    return after, events + more


def _with_count_revised(old: EndState, state: EndState, config: TableConfig) -> Step:
    """There are more shots than pieces, so look for the earlier guess that was wrong."""
    boundary = state.boundary
    if state.phase == "entered" or len(state.shots) <= len(old.shots):
        return _told(old, state)
    is_practice = boundary is not None and boundary.shots <= clearing.MAX_PRACTICE_SHOTS
    if (boundary is None or is_practice) and (fewer := clearing.without_inferred_shot(state)):
        return _told(old, rescoring.rescored(fewer, config))
    if boundary is None:
        return _told(old, state)
    before, after = clearing.split(state, boundary)
    if is_practice:
        return _told(old, rescoring.rescored(after, config))
    begun, events = _close(old, replace(before, launch=None), clearing.WHOLE_END_S + 1, RAN_TOGETHER)
    after, more = _told(begun, rescoring.rescored(replace(after, game=begun.game), config))
    return after, events + more


# The game


def _hear(state: EndState, game: GameInfo, config: TableConfig) -> Step:
    if game.stage == state.game.stage:
        heard = players.hear(replace(state, next_game=None), game, config)
        if (heard.pieces, heard.shots, heard.guide) == (state.pieces, state.shots, state.guide):
            return heard, []
        followed = calls.follow_up(heard)
        is_handled = any(piece.is_displaced for piece in heard.pieces)
        return _told(heard, followed if is_handled else rescoring.rescored(followed, config))
    if _was_entered_by_hand(state, game):
        return replace(state, next_game=game), []
    begun = clearing.begun(state, game)
    is_mid_end = 0 < len(game.shots) < 2 * game.pieces
    return rescoring.rescored(players.resumed(begun, config) if is_mid_end else begun, config), []


def _was_entered_by_hand(state: EndState, game: GameInfo) -> bool:
    """Whether the game has gone on from an end whose pieces still lie on the board."""
    followed = state.game
    has_gone_on = game.id == followed.id and followed.end is not None and game.end in (followed.end + 1, None)
    return has_gone_on and not followed.in_draw and any(piece.lies_in_play for piece in state.played)
