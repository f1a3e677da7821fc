"""Which of the pieces that arrived were shots, and revising earlier shots in the light of later ones."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, TypeAlias

from scorer.live.end.state import EndState, TrackedPiece, TrackedShot
from scorer.live.end.tracks import SPIN_S, Tracks
from scorer.live.end.transition import STILL_LIVE_S, Transition
from scorer.live.observation import Track
from scorer.position import Piece
from scorer.rules import referee
from scorer.rules.end import Removal
from scorer.rules.ruleset import Colour
from scorer.session.evidence import shot_trace

# "thrown": a track shows it. "found": it lies where no hand was seen to put it. "placed": by hand.
Arrival: TypeAlias = Literal["thrown", "found", "placed", "scratch"]
Arrivals: TypeAlias = Sequence[tuple[Piece, Arrival]]

MAX_SPIN_S = 12.0  # a coin that has left the board may spin back within this time
UNSEEN_SD = 0.1  # house radii: of a place known only from the end of a track


def classify_arrivals(state: EndState, transition: Transition, *, is_play: bool) -> Arrivals:
    if not is_play:
        return [(new, "placed") for new in transition.arrivals]
    tracks, due = transition.tracks, state.due(transition.tracks.position.teams)
    kinds = [(new, _how_it_came(new, state, transition)) for new in transition.arrivals]
    if not tracks.rules.on_sheet:
        kinds = _with_spares_beside(kinds, tracks)
    # A shot's track may break off, run under the broom or pass to a piece that it strikes.
    is_launched = tracks.shows_play or state.launch is not None
    shots = max(int(is_launched), tracks.shot_count - len(tracks.exits))
    unmatched = shots - sum(kind in ("thrown", "scratch") for _, kind in kinds)
    could_be = [new for new, kind in kinds if kind != "thrown" and _could_be_shot(new, state, tracks)]
    likeliest = sorted(could_be, key=lambda new: (new.is_doubtful, new.colour != due))
    kinds = [(new, "thrown" if new in likeliest[: max(unmatched, 0)] else kind) for new, kind in kinds]
    return kinds if tracks.rules.on_sheet else _with_coin_that_left(kinds, state, tracks)


def _with_coin_that_left(kinds: list[tuple[Piece, Arrival]], state: EndState, tracks: Tracks) -> Arrivals:
    """Of several coins that were spun with no rest between them, one may be off the board already."""
    thrown = [new.colour for new, kind in kinds if kind == "thrown"]
    spins = sum(track.duration_s > SPIN_S for track in tracks.launches)
    counts = {team: state.shots_by(team) + thrown.count(team) for team in tracks.position.teams}
    if not 1 < len(thrown) < min(spins, state.shots_left) or len(set(counts.values())) < 2:
        return kinds
    team = min(counts, key=counts.__getitem__)
    for new, kind in kinds:
        if kind == "placed" and new.colour == team and tracks.out_of_play(new.at) and tracks.to(new.at):
            return [(each, "thrown" if each is new else how) for each, how in kinds]
    gone = {piece.at for piece in state.played if piece.presence == "gone"}
    ends = [
        at for track, _ in tracks.exits if (at := track.points[-1]) not in gone and tracks.out_of_play(at)
    ]
    return [*kinds, (Piece(team, ends[0], UNSEEN_SD), "thrown")] if ends else kinds


def _with_spares_beside(kinds: list[tuple[Piece, Arrival]], tracks: Tracks) -> list[tuple[Piece, Arrival]]:
    """A coin that turns up beside the board is a spare, unless no other could be the shot."""
    is_ambiguous = sum(kind == "thrown" for _, kind in kinds) > max(1, tracks.shot_count)
    return [(new, "placed" if is_ambiguous and tracks.out_of_play(new.at) else kind) for new, kind in kinds]


def _how_it_came(new: Piece, state: EndState, transition: Transition) -> Arrival:
    tracks = transition.tracks
    if tracks.was_slid_back(new.at):
        return "placed"
    if tracks.out_of_play(new.at):
        return _how_it_came_to_be_out(new, state, tracks)
    if tracks.in_corner(new.at):
        return _how_it_came_to_a_corner(new, state, transition)
    is_found_late = state.launch is not None and tracks.leads_to(state.launch, new.at)
    has_toppled = not tracks.rules.on_sheet and not state.shots and tracks.toppled_at(new.at)
    if tracks.to(new.at) or tracks.crept_to(new.at) or is_found_late or has_toppled:
        return "thrown"
    if tracks.motion.hand_reached(new.at) or new.is_doubtful:
        return "placed"
    # With the camera watching, a piece that nobody expects and nothing brought is more likely a misreading.
    is_due = state.shots and state.due(tracks.position.teams) == new.colour
    is_expected = (is_due and not tracks.is_covered(new.at, 2)) or _has_place_for(state, new)
    return "found" if is_expected or tracks.motion.unseen_s or len(transition.arrivals) > 2 else "placed"


def _how_it_came_to_a_corner(new: Piece, state: EndState, transition: Transition) -> Arrival:
    left_corner = transition.tracks.left_corner_for(new.at)
    if state.shots_left <= 0 or not (left_corner or transition.tracks.toppled_at(new.at)):
        return "placed"
    has_struck = any(old.in_play for old in transition.moved)
    return "scratch" if referee.is_scratch(left_corner=left_corner, touched_another=has_struck) else "thrown"


def _has_place_for(state: EndState, new: Piece) -> bool:
    is_unfilled = any(shot.piece is None and shot.team == new.colour for shot in state.shots)
    return is_unfilled or _spun_away(state, new) is not None


def _how_it_came_to_be_out(new: Piece, state: EndState, tracks: Tracks) -> Arrival:
    track = tracks.to(new.at)
    if track and not tracks.rules.on_sheet:
        return "thrown" if tracks.launches and _was_spun_off(new.colour, state, tracks) else "placed"
    if track:  # a hard takeout may show only once it is in the house
        return "thrown" if tracks.launches or not tracks.motion.hand_reached(track.points[0]) else "placed"
    if tracks.out_of_play(new.at) == "hog_line" and tracks.crept_to(new.at):
        return "thrown"
    played_unseen = tracks.motion.unseen_s > 0 and state.shots and tracks.out_of_play(new.at) == "back_line"
    return "found" if played_unseen and not new.is_doubtful else "placed"


def _was_spun_off(colour: str | None, state: EndState, tracks: Tracks) -> bool:
    """As against being slid to its owner."""
    has_spun = sum(track.duration_s for track in tracks.long) > SPIN_S
    return state.shots_left > 0 and (has_spun or colour == state.due(tracks.position.teams))


def _could_be_shot(new: Piece, state: EndState, tracks: Tracks) -> bool:
    why = tracks.out_of_play(new.at)
    if new.is_doubtful and (why or not tracks.launches):
        return False
    if why:
        has_slid = any(tracks.leads_to(track, new.at) for track in tracks.motion.tracks)
        return (has_slid or why in ("back_line", "hog_line")) and not tracks.motion.hand_reached(new.at)
    is_still_live = state.launch is not None and abs(state.at_s - state.launch.times_s[-1]) < MAX_SPIN_S / 2
    is_unexplained = tracks.shows_play or is_still_live or not tracks.motion.hand_reached(new.at)
    return is_unexplained and not tracks.in_corner(new.at)


def take_arrivals(state: EndState, arrivals: Arrivals, tracks: Tracks) -> EndState:
    """Give each its identity. Shots with no rest between them are taken in the order of play."""
    for new, kind in arrivals:
        if kind in ("placed", "scratch"):
            state = _take_placed(state, new, tracks)
    waiting = sorted(
        ((new, kind) for new, kind in arrivals if kind in ("thrown", "found")),
        key=lambda arrival: track.times_s[0] if (track := tracks.to(arrival[0].at)) else -math.inf,
    )
    while waiting:
        due = state.due(tracks.position.teams)
        colours = [new.colour for new, _ in waiting]
        is_outnumbered = not state.shots and 2 * sum(colour == due for colour in colours) < len(colours)
        team = due if due in colours and not is_outnumbered else max(colours, key=colours.count)
        new, kind = waiting.pop(colours.index(team))
        state = (_take_thrown if kind == "thrown" else _take_found)(state, new, tracks)
    return state


def newcomer(state: EndState, new: Piece, tracks: Tracks) -> TrackedPiece:
    votes = int(not new.is_colour_unclear)
    return TrackedPiece(state.next_id, new, out_by=tracks.out_of_play(new.at), colour_votes=votes)


def absent_piece(state: EndState, colour: str) -> TrackedPiece | None:
    """The piece of this end that a newcomer of its colour is most likely to be."""
    absent = [
        piece
        for piece in state.played
        if piece.colour == colour and not piece.is_present
        if piece.in_play or (piece.id in state.excused and piece.out_by != "free_guard_zone")
    ]
    return max(absent, key=lambda piece: (piece.is_displaced, piece.id), default=None)


def _restored(state: EndState, old: TrackedPiece, new: TrackedPiece) -> EndState:
    return state.with_pieces(replace(new, id=old.id, role="played", is_displaced=old.is_displaced))


def _take_placed(state: EndState, new: Piece, tracks: Tracks) -> EndState:
    piece, old = newcomer(state, new, tracks), absent_piece(state, new.colour)
    is_in_play = not (piece.out_by or tracks.in_corner(new.at) or new.is_doubtful)
    return _restored(state, old, piece) if old and is_in_play else state.with_pieces(piece)


def _take_found(state: EndState, new: Piece, tracks: Tracks) -> EndState:
    piece, old = newcomer(state, new, tracks), absent_piece(state, new.colour) or _spun_away(state, new)
    return _restored(state, old, piece) if old else claim(state.with_pieces(piece), piece)


def claim(state: EndState, piece: TrackedPiece) -> EndState:
    """Take a piece for played though nobody saw it move, if its team has a shot to spare."""
    shots = list(state.shots)
    unfilled = [index for index, shot in enumerate(shots) if shot.piece is None and shot.team == piece.colour]
    if unfilled:
        shots[unfilled[-1]] = replace(shots[unfilled[-1]], piece=piece.id)
    elif state.shots_by(piece.colour) < state.game.pieces:
        shots.append(TrackedShot(piece.colour, state.at_s, piece.id, is_witnessed=False))
    else:
        return state
    return replace(state, shots=tuple(shots)).with_pieces(replace(piece, role="played"))


def _spun_away(state: EndState, new: Piece) -> TrackedPiece | None:
    """The last shot's piece, if it was only seen to leave and this may be it."""
    piece = state.piece(state.shots[-1].piece) if state.since_last_shot_s() < MAX_SPIN_S else None
    return piece if piece and piece.sightings == 0 and piece.colour == new.colour else None


def _replayed(state: EndState, new: Piece) -> TrackedPiece | None:
    """A piece that was picked up or, if it is the last shot's, that has not been found."""
    piece = absent_piece(state, new.colour)
    is_last = piece and state.shots and state.shots[-1].piece == piece.id
    return piece if piece and (piece.sightings or is_last) else None


def _take_thrown(state: EndState, new: Piece, tracks: Tracks) -> EndState:
    teams = tracks.position.teams
    if not any(shot.is_witnessed for shot in state.shots):
        # What lay there when the camera first looked is being picked up to be played.
        state = state.without(*(piece for piece in state.played if piece.presence == "lifted"))
    due = state.due(teams)
    if due and new.is_colour_unclear:
        new = replace(new, colour=due)
    came_back = None if tracks.rules.on_sheet else _spun_away(state, new)
    if new.colour != due and (again := _replayed(state, new) or came_back):
        state = state.without(again)
    elif due and new.colour != due and state.shots:
        state = _with_missed_shot(state, due, tracks)
    new = replace(new, probability=1.0)
    piece = replace(newcomer(state, new, tracks), role="played")
    if state.due(teams) not in (None, new.colour):
        piece = replace(piece, colour_votes=0)  # out of turn, or misread: the next look will tell
    if tracks.rebounded_to(new.at) and not piece.out_by:
        piece = replace(piece, out_by="back_line", is_ruled=True)
    return replace(
        state, shots=(*state.shots, TrackedShot(new.colour, state.at_s, piece.id)), launch=None
    ).with_pieces(piece)


def _with_missed_shot(state: EndState, due: Colour, tracks: Tracks) -> EndState:
    """A team has played twice in a row. The other's shot may have been taken for something else."""
    newest = max(shot.piece or 0 for shot in state.shots)
    for piece in state.pieces:
        is_stray = (
            piece.role == "spare" and piece.is_present and not (piece.out_by or tracks.in_corner(piece.at))
        )
        if is_stray and piece.id > newest and piece.colour == due and not piece.piece.is_doubtful:
            return claim(state, piece)
    return with_unfound_shot(state, due, state.launch) if state.launch else state


def with_unfound_shot(state: EndState, team: Colour, track: Track) -> EndState:
    """A shot that was seen to start. Its piece is taken to be missing from where the track ended."""
    seen = Piece(team, track.points[-1], UNSEEN_SD)
    piece = TrackedPiece(state.next_id, seen, "played", "missing", sightings=0, misses=1)
    return replace(
        state, shots=(*state.shots, TrackedShot(team, state.at_s, piece.id)), launch=None
    ).with_pieces(piece)


def take_launch(state: EndState, transition: Transition) -> EndState:
    """Something may have moved by itself, and no piece has arrived."""
    tracks, moved = transition.tracks, state.now(transition.moved)
    if _last_piece_went_on(state, moved, tracks):
        return replace(state, shots=(*state.shots[:-1], replace(state.shots[-1], at_s=state.at_s)))
    if not tracks.launches or (moved and all(piece.presence == "lifted" for piece in moved)):
        return state  # coins that are being swept up slide too
    if state.launch and tracks.rules.on_sheet and (earlier := state.due(tracks.position.teams)):
        state = with_unfound_shot(state, earlier, state.launch)  # a stone does not start twice
    due = state.due(tracks.position.teams)
    if due and (way_out := _way_out_of_shot(due, moved, state, tracks)):
        track, why = way_out
        state = with_unfound_shot(state, due, track)
        return state.with_pieces(replace(state.pieces[-1], presence="gone", out_by=why, is_ruled=True))
    if due and any(not piece.is_displaced for piece in moved):  # it struck one, wherever it is now
        return with_unfound_shot(state, due, tracks.launches[-1])
    return replace(state, launch=tracks.launches[0])


def _way_out_of_shot(
    team: Colour, moved: Sequence[TrackedPiece], state: EndState, tracks: Tracks
) -> tuple[Track, Removal] | None:
    """The last track that left the board, other than those of the pieces that were knocked off it."""
    knocked_out = [piece.at for piece in moved if piece.presence == "gone"]
    exits = [(track, why) for track, why in tracks.exits if track.points[-1] not in knocked_out]
    return exits[-1] if exits and (tracks.rules.on_sheet or _was_spun_off(team, state, tracks)) else None


def _last_piece_went_on(state: EndState, moved: Sequence[TrackedPiece], tracks: Tracks) -> bool:
    """After the end's last shot, a hand that moves it may be sweeping it or clearing it, so that is asked."""
    if state.since_last_shot_s() > STILL_LIVE_S or (tracks.rules.on_sheet and tracks.launches):
        return False
    last = next((piece for piece in moved if piece.id == state.shots[-1].piece), None)
    if last is None or last.presence not in ("seen", "gone"):
        return False
    return state.shots_left > 0 or not last.is_displaced


def with_trace(state: EndState, transition: Transition, earlier: Track | None) -> EndState:
    """Keep the paths of the last shot, and the position after it, for replays."""
    decision, tracks = state.scored and state.scored.decision, transition.tracks
    piece = state.piece(state.shots[-1].piece)
    if not decision or piece is None or state.shots[-1].at_s != state.at_s:
        return state
    path = _samples(tracks.launches[0] if tracks.launches else earlier, tracks.to(piece.at))
    knocked = [(each.colour, _samples(tracks.to(each.at))) for each in state.now(transition.moved)]
    trace = shot_trace(decision, path, knocked, piece.at if piece.is_present else None)
    return replace(state, shots=(*state.shots[:-1], replace(state.shots[-1], trace=trace)))


def _samples(*parts: Track | None) -> list[tuple[float, float, float]]:
    timed = (zip(part.times_s, part.points, strict=True) for part in parts if part)
    return sorted((at_s, *point) for at_s, point in dict(chain(*timed)).items())


def without_phantoms(state: EndState) -> EndState:
    """What turned up with no track, and was not there at the next look, was never a piece."""
    unwitnessed = {shot.piece for shot in state.shots if not shot.is_witnessed}
    glimpsed = (piece for piece in state.played if piece.sightings == 1 and piece.presence == "missing")
    return state.without(*(piece for piece in glimpsed if piece.id in unwitnessed))


def with_teams_from_pieces(state: EndState) -> EndState:
    """A shot follows its piece, whose colour later looks or the players may have changed."""
    shots = (
        replace(shot, team=piece.colour) if (piece := state.piece(shot.piece)) else shot
        for shot in state.shots
    )
    return replace(state, shots=tuple(shots))
