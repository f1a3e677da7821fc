"""What players said about a position, in the words that its end keeps. They name colours, never people."""

from dataclasses import replace
from itertools import chain

from scorer import phrases
from scorer.config import TableConfig
from scorer.report import report
from scorer.rules.diagram import Reader, ReadingStep
from scorer.rules.ruleset import Colour
from scorer.scoring.corrections import Action
from scorer.scoring.decision import Decision, Margin
from scorer.scoring.margins import is_certain, pair_margin
from scorer.scoring.question import a_piece
from scorer.scoring.ranking import Ranking

_DEEDS: dict[Action, str] = {
    "add": "added {piece}",
    "remove": "removed {piece}",
    "recolour": "made {piece} {other}",
    "move": "moved {piece}",
    "closer": "ruled {piece} closer than {other_piece}",
    "in_play": "ruled {piece} in play",
    "out_of_play": "ruled {piece} out of play",
    "in_house": "ruled {piece} in the house",
    "out_of_house": "ruled {piece} out of the house",
}


def deed(action: Action, colour: Colour | None, other: Colour | None, setup: TableConfig) -> str:
    """Completes "A player ...". `other` is the piece's new colour, or that of the piece that it beats."""

    words = "confirmed {piece}" if action == "recolour" and colour == other else _DEEDS[action]
    return words.format(piece=a_piece(colour, setup), other=other, other_piece=a_piece(other, setup))


def step_of(by: Reader, message: str, decision: Decision) -> ReadingStep:
    counting = [scored.piece.colour for scored in decision.pieces if scored.counts]
    return ReadingStep(by, message, decision.status, counting[0] if counting else None, len(counting))


def deciding_gap(decision: Decision, setup: TableConfig, source: str) -> tuple[Margin, str] | None:
    """The comparison on which the score hangs, and its sentence. `source` is "photo" or "camera".

    A ruling shifts a piece in the order, so the gap to give is that which it settled, unless one
    between other pieces is still open.
    """
    position, own = decision.position, decision.margin
    if position is None:
        return None
    shifted = {*chain(*position.ruled_closer), *dict(position.ruled_in_house)}
    if not shifted or (own and not is_certain(own) and shifted.isdisjoint((own.first, own.second))):
        sentence = phrases.margin(result := report(decision, setup))
        return (own, f"{sentence} {phrases.measured(result)}") if own and sentence else None
    measured = replace(position, ruled_closer=(), ruled_in_house=())
    ranking, pieces = Ranking.of(measured, setup), {scored.index: scored for scored in decision.pieces}
    colours, ruled = [piece.colour for piece in position.pieces], []
    for closer, farther in position.ruled_closer:
        if colours[closer] != colours[farther] and (pair := pair_margin(ranking, measured, closer, farther)):
            ruled.append((pair, f"{colours[closer]} closer", f"{colours[pair.first]} closer"))
    for index, touches in position.ruled_in_house if setup.rules.must_touch_house else ():
        gap = ranking.reaches[index] - ranking.distances[index]
        said = f"{colours[index]} {'in' if touches else 'out of'} the house"
        edge = Margin("house", index, None, gap, pieces[index].uncertainty)
        ruled.append((edge, said, "it in" if gap >= 0 else "it out"))
    for margin, said, seen in sorted(ruled, key=lambda each: abs(each[0].gap)):
        if found := report(replace(decision, margin=margin), setup).margin:
            return margin, f"A player ruled {said}; the {source} measured {seen} by {phrases.amount(found)}."
    return None
