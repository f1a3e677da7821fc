"""The decision: the rules applied to a position, and to every way in which it might be wrong."""

from scorer.config import TableConfig
from scorer.position import SURE, Position
from scorer.result import THRESHOLD
from scorer.scoring import messages
from scorer.scoring.decision import Decision, ScoredPiece, Status
from scorer.scoring.doubts import variables
from scorer.scoring.margins import closest_team, deciding_margins, line_flags, reversal
from scorer.scoring.outcomes import weigh
from scorer.scoring.ranking import Ranking
from scorer.scoring.uncertainty import INTERVAL_SDS, distance_sd


def score_position(position: Position, config: TableConfig) -> Decision:
    """Who scores, how surely, and what to ask if that is not sure enough."""
    ranking = Ranking.of(position, config)
    score, counted = ranking.score(), ranking.counting()
    pieces = tuple(
        ScoredPiece(
            index,
            piece,
            INTERVAL_SDS * distance_sd(piece, position),
            ranking.removals[index],
            index in counted,
            piece.doubts + piece.flags + line_flags(index, position, config),
        )
        for index, piece in sorted(enumerate(position.pieces), key=lambda item: ranking.distances[item[0]])
    )
    closest, margins = closest_team(ranking, position), deciding_margins(ranking, position, config)
    outcomes, doubts = weigh(ranking, variables(ranking, position, config, closest))
    unless_measured = outcomes[score]
    # The errors of measurement are known in closed form, and need no draws.
    for margin, otherwise in margins:
        moved = outcomes[score] * reversal(margin)
        outcomes[score] -= moved
        outcomes[otherwise] = outcomes.get(otherwise, 0) + moved
    narrowest, sure = margins[0][0] if margins else None, outcomes[score] >= THRESHOLD
    status: Status
    if sure:
        status, reason, message, doubts = "scored", None, messages.scored(score, position, dict(margins)), []
    elif narrowest and unless_measured > SURE and unless_measured - outcomes[score] > 1 - unless_measured:
        status, (reason, message), doubts = "too_close", messages.too_close(narrowest, position, config), []
    else:
        doubts.sort(key=lambda doubt: (False, 0) if doubt.spoils else (True, -doubt.probability))
        doubts[1:] = [doubt for doubt in doubts[1:] if doubt.probability > 1 - THRESHOLD]
        status, reason, message = "needs_review", doubts[0].reason, doubts[0].message
    odds = {one: share for one, share in outcomes.items() if one}
    return Decision(status, reason, message, score, closest, pieces, narrowest, position, odds, tuple(doubts))
