"""How play begins other than with a first shot: the opening draw, and a board that is already in use."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scorer.calling.margins import CERTAIN_SDS
from scorer.calling.uncertainty import gap_sd
from scorer.live.tracked import Tracked, corner_depth, out_of_play
from scorer.position import Position
from scorer.rules import referee
from scorer.rules.ruleset import Colour, RuleSet


def draw_winner(pieces: Sequence[Tracked], position: Position) -> Colour | None:
    """Whose legal stone is surely the nearer. The players settle a dead heat."""
    legal = sorted((piece.piece for piece in pieces if piece.live), key=lambda piece: piece.distance)
    winner = referee.draw_winner([(piece.colour, piece.distance) for piece in legal])
    rival = next((piece for piece in legal if piece.colour != winner), None)
    if rival and rival.distance - legal[0].distance <= CERTAIN_SDS * gap_sd(legal[0], rival, position):
        return None
    return winner


def looks_played(position: Position) -> bool:
    """One piece, or some with none in the house, are as likely to be marks in the print."""
    return len(position.pieces) > 1 and any(piece.distance < 1 for piece in position.pieces)


def found_lying(position: Position, rules: RuleSet, ids: Iterator[int], *, as_played: bool) -> list[Tracked]:
    """Identities for the pieces of a board with no history."""
    pieces = []
    for seen in position.pieces:
        in_play = not out_of_play(seen.at, position, rules) and corner_depth(seen.at, position) < 0
        pieces.append(Tracked(next(ids), seen, "played" if in_play and as_played else "spare"))
    return pieces


def likely_order(pieces: Sequence[Tracked], next_to_play: Colour) -> Iterator[Colour]:
    """The shots that would have left these pieces, if the teams took turns."""
    left = Counter(piece.colour for piece in pieces if piece.live)
    team = max(left, key=lambda colour: (left[colour], colour == next_to_play), default=next_to_play)
    while left.total():
        yield team
        left[team] -= 1
        team = next((other for other in +left if other != team), team)
