"""The position that an end would be scored from, and what stands in the way of trusting it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorer.calling.call import Call
from scorer.calling.judge import judge
from scorer.live.sight import Sight
from scorer.live.tracked import Tracked, corner_depth, out_of_play, position_of
from scorer.pictures.picture import Picture
from scorer.position import Position
from scorer.setup import Setup

Doubt = tuple[str, str]  # a fixed word, and a sentence

SAME_DISTANCE = 0.03  # house radii by which two pictures of one piece could ever disagree

NO_CLEAR_VIEW = "no_clear_view", "The camera had no clear view after the last shot."
STRAY = "stray_piece", "A piece that was not played in this end would change the score."
MOVED_BY_HAND = "moved_by_hand", "Pieces were moved by hand after the last shot, which changed the score."
NOT_PUT_BACK = "not_put_back", "The board was cleared before the pieces were put back."
# The judge's own sentences ask for another photo, which is no help once the board is cleared.
AFTER_THE_FACT = {
    "too_many_pieces": "There were more pieces on the board than a side has.",
    "blurred": "The picture was too blurred to measure.",
    "too_small": "The pieces are too small in the camera's picture to measure.",
    "colours_unclear": "The colour of a piece was unclear.",
}


@dataclass(frozen=True, eq=False)
class Lying:
    call: Call
    ids: tuple[int, ...]  # of the pieces of the call's position, in order
    picture: Picture
    unseen: Doubt | None = None  # what the position alone does not show
    from_still: bool = False

    @property
    def doubt(self) -> Doubt | None:
        call = self.call
        if self.unseen or call.status == "scored":
            return self.unseen
        if call.status == "too_close":
            return "too_close", "It was too close to call."
        reason = call.reason or call.status
        return reason, AFTER_THE_FACT.get(reason, "The camera could not be sure of every piece.")


def strays_among(pieces: Sequence[Tracked], seen: Position, setup: Setup) -> list[Tracked]:
    """The pieces that lie where they could count, though they were not played in this end."""
    spare = (piece for piece in pieces if piece.role == "spare")
    return [p for p in spare if not out_of_play(p.at, seen, setup.rules) and corner_depth(p.at, seen) < 0]


def lying(
    pieces: Sequence[Tracked], sight: Sight, setup: Setup, *, practice: bool, unaccounted: bool
) -> Lying:
    """Judge the pieces that were played. `unaccounted`: one of them has not been seen at rest."""
    seen = sight.position
    played = [piece for piece in pieces if piece.role == "played"]
    strays = strays_among(pieces, seen, setup)
    if practice:
        played, strays = played + strays, []
    call = judge(position_of(played, seen), setup)
    result = Lying(call, tuple(piece.id for piece in played), sight.picture)
    if not practice and (unaccounted or any(piece.hidden and piece.live for piece in played)):
        return replace(result, unseen=NO_CLEAR_VIEW)
    if strays and judge(position_of(played + strays, seen), setup).score != call.score:
        return replace(result, unseen=STRAY)
    return result


def refined(before: Lying, call: Call, still: Picture) -> Lying | None:
    """The same pieces with the call from a still; None unless that is certain, and shows the same pieces."""
    old, new = ([piece for piece in each.pieces if piece.in_play] for each in (before.call, call))
    # A still has a frame of its own, so pieces are paired by colour and by their order from the button.
    old, new = (sorted(pieces, key=lambda called: called.piece.colour) for pieces in (old, new))
    if call.status != "scored" or [p.piece.colour for p in old] != [p.piece.colour for p in new]:
        return None
    if any(abs(a.piece.distance - b.piece.distance) > SAME_DISTANCE for a, b in zip(old, new, strict=True)):
        return None
    ids = {b.index: before.ids[a.index] for a, b in zip(old, new, strict=True)}
    return Lying(
        call,
        tuple(ids.get(index, -1) for index in range(len(call.pieces))),
        still,
        before.unseen,
        from_still=True,
    )
