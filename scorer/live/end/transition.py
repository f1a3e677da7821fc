"""From one rest to the next: which pieces stayed, moved, vanished or arrived."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from scorer.live.association import assign
from scorer.live.end.state import EndState, TrackedPiece
from scorer.live.end.tracks import Tracks
from scorer.position import Piece
from scorer.rules.ruleset import Colour

# In piece radii.
SAME_PLACE = 0.35  # far more than any error, and less than any gap between two pieces
NUDGE = 0.12  # over a millimetre: a smaller move may be the measurement's
NUDGED_REACH = 3.0  # a doubtful mark this near a piece that has left its place is that piece
NEAR_TAP = 1.2  # between a piece that players added and the one that they meant

STILL_LIVE_S = 4.0  # a piece that moves on so soon after its shot may not have come to rest
CONFIRMING_MISSES = 2  # a place that is bare at this many rests is bare
MAX_SPARE_MISSES = 4  # a mark that comes and goes must not be taken for a new piece each time
BACKWARD_COST = 100.0  # for each house radius that a struck stone would have gone up the sheet


@dataclass(frozen=True)
class Transition:
    tracks: Tracks
    pieces: tuple[TrackedPiece, ...]  # all that were known, as they are now
    moved: tuple[TrackedPiece, ...]  # or vanished, as they were before
    arrivals: tuple[Piece, ...]

    def applied_to(self, state: EndState) -> EndState:
        """A correction lapses when its piece is seen elsewhere."""
        places = {piece.id: piece.at for piece in self.pieces}
        moved = {old.id for old in self.moved if places.get(old.id) != old.at}
        corrections = tuple(each for each in state.corrections if not each.pieces & moved)
        return replace(state, pieces=self.pieces, corrections=corrections)


def compare(state: EndState, tracks: Tracks) -> Transition:
    """The simplest way from the pieces that were known to those that are seen."""
    known, seen = state.pieces, tracks.position.pieces
    stayed = assign(known, seen, lambda old, new: _staying_cost(old, new, tracks))
    left = [old for index, old in enumerate(known) if index not in stayed]
    came = [new for index, new in enumerate(seen) if index not in stayed.values()]
    movers = [old for old in left if _may_have_moved(old, tracks)]
    targets = [new for new in came if _may_be_target(new, tracks)]
    pairs = _pair_movers(movers, targets, tracks)
    pairs = _without_shots(pairs, targets, _colours_played(state, tracks), tracks)

    now = {known[old].id: _seen_again(known[old], seen[new], tracks) for old, new in stayed.items()}
    now |= {movers[old].id: _seen_again(movers[old], targets[new], tracks) for old, new in pairs.items()}
    now |= _vanished([old for old in left if old.id not in now], tracks)
    moved = tuple(old for old in known if old.is_present and _has_moved(old, now[old.id], tracks))
    pieces = (now[old.id] for old in known)
    taken = {id(targets[index]) for index in pairs.values()}
    arrivals = tuple(new for new in came if id(new) not in taken)
    return Transition(tracks, tuple(filter(_is_worth_keeping, pieces)), moved, arrivals)


def _staying_cost(old: TrackedPiece, new: Piece, tracks: Tracks) -> float:
    distance = math.dist(old.at, new.at) / tracks.radius
    if distance > (NEAR_TAP if old.is_added else SAME_PLACE):
        return math.inf
    same_colour = old.colour == new.colour or new.is_colour_unclear
    if old.is_present and old.role != "ignored" and same_colour:
        return distance
    # Another piece may have stopped where this one was.
    was_left_over = old.role == "spare" and bool(tracks.launches)
    is_another = tracks.to(new.at) or (
        not old.is_present and (old.out_by or was_left_over or not same_colour)
    )
    return math.inf if is_another else distance + 1


def _is_near_track(old: TrackedPiece, tracks: Tracks) -> bool:
    return any(tracks.passes(track, old.at) for track in tracks.motion.tracks)


def _may_have_been_struck(old: TrackedPiece, tracks: Tracks) -> bool:
    return _is_near_track(old, tracks) or tracks.motion.hand_reached(old.at) or tracks.motion.unseen_s > 0


def _may_have_moved(old: TrackedPiece, tracks: Tracks) -> bool:
    """As against having been picked up, covered, or long gone."""
    if old.presence in ("lifted", "gone") or old.misses >= CONFIRMING_MISSES:
        return False
    if old.role != "played" and (not old.is_present or old.piece.is_doubtful):
        return False
    if old.is_added or tracks.is_covered(old.at):
        return _is_near_track(old, tracks)
    if old.in_play:
        return True
    is_beside = old.role != "played" and (old.out_by or tracks.in_corner(old.at))
    return _may_have_been_struck(old, tracks) and not (is_beside or tracks.motion.hand_reached(old.at))


def _may_be_target(new: Piece, tracks: Tracks) -> bool:
    """Pieces that wait beside the board come and go by hand, so only a track leads a piece there."""
    is_beside = tracks.out_of_play(new.at) in ("off_board", "side_line") or tracks.in_corner(new.at)
    return not is_beside or tracks.to(new.at) is not None


def _pair_movers(movers: Sequence[TrackedPiece], came: Sequence[Piece], tracks: Tracks) -> dict[int, int]:
    def cost(old: TrackedPiece, new: Piece) -> float:
        if old.colour != new.colour and not new.is_colour_unclear and old.colour_votes > 0:
            return math.inf
        is_far = math.dist(old.at, new.at) > NUDGED_REACH * tracks.radius
        if new.is_doubtful and not tracks.to(new.at) and (is_far or not old.in_play):
            return math.inf
        if tracks.to(new.at) in tracks.launches and not _may_have_been_struck(old, tracks):
            return math.inf  # that is the piece that was played
        backward = max(0.0, tracks.progress(old.at) - tracks.progress(new.at))
        was_struck = tracks.launches and tracks.position.board.layout.down_sheet
        return (
            math.dist(old.at, new.at)
            + 10 * (old.colour != new.colour)
            + BACKWARD_COST * backward * bool(was_struck)
        )

    pairs = assign(movers, came, cost)
    if len(pairs) == 1 and len(came) == 2 and came[0].colour == came[1].colour and tracks.launches:
        [old] = pairs
        return {
            old: min((0, 1), key=lambda new: _collision_misfit(movers[old], came[new], came[1 - new], tracks))
        }
    return pairs


def _colours_played(state: EndState, tracks: Tracks) -> Counter[Colour]:
    """How many shots of each team the tracks show, if the teams kept their turns."""
    due = state.due(tracks.position.teams)
    in_turn = cycle(sorted(tracks.position.teams, key=lambda team: team != due))
    return Counter(islice(in_turn, tracks.shot_count if due else 0))


def _without_shots(
    pairs: dict[int, int], came: Sequence[Piece], played: Counter[Colour], tracks: Tracks
) -> dict[int, int]:
    """Where a shot has no new piece, the one at its track's end is it, and has struck away one of its own."""
    if tracks.rules.on_sheet and tracks.exits:  # which of the two left matters to the guard rule
        return pairs
    unfound = played - Counter(new.colour for index, new in enumerate(came) if index not in pairs.values())
    is_shot = [new.colour in unfound and tracks.to(new.at) in tracks.launches for new in came]
    return {old: new for old, new in pairs.items() if not is_shot[new]}


def _collision_misfit(old: TrackedPiece, struck: Piece, shooter: Piece, tracks: Tracks) -> float:
    """A struck piece leaves along the line of the two centres, and its equal at a right angle to that."""
    move = np.subtract(struck.at, old.at)
    travel = math.hypot(*move) + 1e-9
    glance = np.subtract(shooter.at, old.at) + 2 * tracks.radius * move / travel
    # Some of the blow is lost, so the played piece follows the struck one a little.
    follow = abs(float(glance @ move) / travel - 0.05 * travel) / (travel + tracks.radius)
    backward = max(0.0, tracks.progress(old.at) - tracks.progress(struck.at)) / travel
    return follow + backward * tracks.rules.on_sheet


def _seen_again(old: TrackedPiece, new: Piece, tracks: Tracks) -> TrackedPiece:
    votes = old.colour_votes + (not new.is_colour_unclear) * (1 if new.colour == old.colour else -1)
    probability = max(old.piece.probability, new.probability)
    piece = replace(new, colour=new.colour if votes < 0 else old.colour, probability=probability)
    has_moved = math.dist(old.at, new.at) > NUDGE * tracks.radius and not old.is_added
    # A piece that was out stays out, wherever it is knocked; a ruling that it is in lapses when it moves.
    is_ruled = old.role == "played" and old.out_by is not None if has_moved else old.is_ruled
    return replace(
        old,
        piece=piece,
        presence="seen",
        out_by=old.out_by if is_ruled else tracks.out_of_play(new.at),
        is_ruled=is_ruled,
        is_displaced=old.is_displaced and (old.is_present or has_moved),
        is_added=False,
        sightings=old.sightings + 1,
        misses=0,
        colour_votes=abs(votes),
    )


def _vanished(olds: Sequence[TrackedPiece], tracks: Tracks) -> dict[int, TrackedPiece]:
    struck = [old for old in olds if old.lies_in_play and _is_near_track(old, tracks)]
    ways_out = assign(
        struck, tracks.exits, lambda old, way: min(math.dist(old.at, at) for at in way[0].points)
    )
    now = {old.id: _not_seen(old, tracks) for old in olds}
    for index, way in ways_out.items():
        old, (track, why) = struck[index], tracks.exits[way]
        piece = replace(old.piece, at=track.points[-1])
        now[old.id] = replace(old, piece=piece, presence="gone", out_by=why, is_ruled=True, misses=1)
    return now


def _not_seen(old: TrackedPiece, tracks: Tracks) -> TrackedPiece:
    if old.is_added:
        return old
    if old.is_present and tracks.is_covered(old.at):
        return replace(old, presence="covered")
    if old.presence in ("lifted", "gone"):
        return replace(old, misses=old.misses + 1)
    was_touched = tracks.motion.hand_reached(old.at) or old.presence == "covered"
    return replace(old, presence="lifted" if was_touched else "missing", misses=old.misses + 1)


def _has_moved(old: TrackedPiece, now: TrackedPiece, tracks: Tracks) -> bool:
    return not now.is_present or (math.dist(old.at, now.at) > NUDGE * tracks.radius and not old.is_added)


def _is_worth_keeping(piece: TrackedPiece) -> bool:
    if piece.role == "spare" and piece.presence == "lifted":
        return False
    return piece.role == "played" or piece.misses <= MAX_SPARE_MISSES
