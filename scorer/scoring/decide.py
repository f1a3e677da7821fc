"""The decision: the rules applied to a position, and every way in which it might be wrong."""

from scorer.config import TableConfig
from scorer.position import Position
from scorer.scoring import messages
from scorer.scoring.decision import Decision, ScoredPiece, Status
from scorer.scoring.margins import closest_team, is_certain, line_flags, narrowest_margin
from scorer.scoring.ranking import Ranking
from scorer.scoring.review import find_review_reason
from scorer.scoring.uncertainty import INTERVAL_SDS, distance_sd


def score_position(position: Position, config: TableConfig) -> Decision:
    """Who scores, or why we cannot be sure."""
    ranking = Ranking.of(position, config)
    score, counted = ranking.score(), ranking.counting()
    pieces = tuple(
        ScoredPiece(
            index,
            piece,
            INTERVAL_SDS * distance_sd(piece, position),
            ranking.removals[index],
            index in counted,
            piece.flags + line_flags(index, position, config),
        )
        for index, piece in sorted(enumerate(position.pieces), key=lambda item: ranking.distances[item[0]])
    )
    margin = narrowest_margin(ranking, position, config)
    closest = closest_team(ranking, position)
    doubt = find_review_reason(ranking, position, config, closest)
    status: Status
    if doubt:
        status, reason, message = "needs_review", doubt.reason, doubt.message
    elif margin and not is_certain(margin):
        status, reason, message = "too_close", *messages.too_close(margin, position, config)
    else:
        status, reason, message = "scored", None, messages.scored(score, position)
    return Decision(status, reason, message, score, closest, pieces, margin, position)
