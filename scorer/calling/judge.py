"""Making the call: the rules applied to a position, and every way in which it might be wrong."""

from scorer.calling import wording
from scorer.calling.call import Call, CalledPiece, Status
from scorer.calling.doubts import find_doubt
from scorer.calling.margins import closest_team, is_certain, line_flags, narrowest_margin
from scorer.calling.standing import Standing
from scorer.calling.uncertainty import INTERVAL_SDS, distance_sd
from scorer.position import Position
from scorer.setup import Setup


def judge(position: Position, setup: Setup) -> Call:
    """Who scores, or why we cannot be sure."""
    standing = Standing.of(position, setup)
    score, counted = standing.score(), standing.counting()
    pieces = tuple(
        CalledPiece(
            index,
            piece,
            INTERVAL_SDS * distance_sd(piece, position),
            standing.removals[index],
            index in counted,
            piece.flags + line_flags(index, position, setup),
        )
        for index, piece in sorted(enumerate(position.pieces), key=lambda item: standing.distances[item[0]])
    )
    margin = narrowest_margin(standing, position, setup)
    closest = closest_team(standing, position)
    doubt = find_doubt(standing, position, setup, closest)
    status: Status
    if doubt:
        status, reason, message = "needs_review", doubt.reason, doubt.message
    elif margin and not is_certain(margin):
        status, reason, message = "too_close", *wording.too_close(margin, position, setup)
    else:
        status, reason, message = "scored", None, wording.scored(score, position)
    return Call(status, reason, message, score, closest, pieces, margin, position)
