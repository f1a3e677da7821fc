"""Each piece's own path, for replays. A track that passes from one piece to another is cut where they met."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from scorer.live.story.sight import Sight
from scorer.live.story.story import Piece, Story
from scorer.live.story.tracks import Track, Tracks
from scorer.rules.diagram import KnockedPiece, Path, PlacedPiece, ShotTrace
from scorer.rules.end import counting

MAX_BREAK_S = 1.0  # between two parts of one path
SPEED_UP = 2.0  # by which a piece may seem to go faster across a break than before it


def _samples(track: Track, start: int = 0, stop: int | None = None) -> Path:
    return tuple((at_s, *point) for at_s, point in zip(track.times_s, track.points, strict=True))[start:stop]


def _follows(earlier: Track, later: Track, radius: float) -> bool:
    break_s, speed = later.times_s[0] - earlier.times_s[-1], earlier.travel / max(earlier.duration_s, 1e-3)
    reach = 2 * radius + SPEED_UP * speed * break_s
    return 0 < break_s < MAX_BREAK_S and math.dist(earlier.points[-1], later.points[0]) < reach


def _played_path(piece: Piece, launch: Track | None, cuts: dict[Track, int], tracks: Tracks) -> Path:
    """`cuts` say from which point on each track is a struck piece's."""
    last = tracks.to(piece.at) if piece.presence != "lost" else None
    if last and last not in cuts:
        is_broken = launch and launch not in cuts and _follows(launch, last, tracks.sheet.radius)
        return (_samples(launch) if launch and is_broken else ()) + _samples(last)
    return _samples(launch, 0, cuts[launch]) if launch in cuts else ()


def with_traces(story: Story, old_ids: Collection[int], struck: Sequence[Piece], sight: Sight) -> Story:
    """The position after an interval, and what it struck, go with its last shot."""
    tracks, cuts, knocked = sight.tracks, {}, []
    new = [piece for shot in story.shots if shot.piece not in old_ids and (piece := story.piece(shot.piece))]
    for old in struck:
        now = story.piece(old.id) or old
        track = tracks.to(now.at)
        nearest = track and min((now, *new), key=lambda one: math.dist(one.at, track.points[-1]))
        if track and nearest is now and track not in cuts and tracks.passes(track, old.at):
            cuts[track] = track.nearest(old.at)
            knocked.append(KnockedPiece(old.colour, _samples(track, cuts[track])))
    lying = sorted((one for one in story.pieces if one.lies_in_play), key=lambda one: math.hypot(*one.at))
    counted = counting([(one.colour, math.hypot(*one.at)) for one in lying], sight.sheet.reach)
    placed = tuple(PlacedPiece(one.colour, one.at, rank in counted) for rank, one in enumerate(lying))
    piece, launch = new[-1], tracks.launches[-1 if len(new) > 1 else 0] if tracks.launches else None
    path = _played_path(piece, launch, cuts, tracks)
    trace = ShotTrace(placed, path, tuple(knocked), piece.at if piece.lies_in_play else None)
    return replace(story, shots=(*story.shots[:-1], replace(story.shots[-1], trace=trace)))
