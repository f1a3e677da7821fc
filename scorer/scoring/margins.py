"""The comparisons on which a score hangs, and how near each is to going the other way."""

import math
from collections.abc import Iterator
from itertools import chain, combinations

from scorer.config import TableConfig
from scorer.position import Position
from scorer.result import THRESHOLD
from scorer.rules.end import EndScore, Removal, margins
from scorer.scoring.decision import Margin
from scorer.scoring.ranking import HAIR, Ranking, lie_of
from scorer.scoring.uncertainty import INTERVAL_SDS, distance_sd, gap_sd, place_sd, tail

Deciding = tuple[Margin, EndScore]  # with the score if it went the other way


def reversal(margin: Margin) -> float:
    """The probability that it goes the other way."""
    return tail(margin.gap / (margin.uncertainty + HAIR) * INTERVAL_SDS)


def is_certain(margin: Margin) -> bool:
    return reversal(margin) <= 1 - THRESHOLD


def pair_margin(ranking: Ranking, position: Position, a: int, b: int) -> Margin | None:
    """Two opposing pieces, unless the players have said which is closer."""
    if {(a, b), (b, a)} & set(position.ruled_closer):
        return None
    closer, farther = sorted((a, b), key=lambda index: ranking.distances[index])
    sd = gap_sd(position.pieces[a], position.pieces[b], position)
    gap = ranking.distances[farther] - ranking.distances[closer]
    return Margin("piece", closer, farther, gap, INTERVAL_SDS * sd)


def _line_margins(index: int, position: Position, config: TableConfig) -> Iterator[Margin]:
    piece, layout = position.pieces[index], position.board.layout
    marks = {
        "back_line": [layout.back],
        "hog_line": [layout.hog],
        "side_line": layout.sides,
        "off_board": layout.edges,
        "waiting": layout.corners,
    }
    gaps = margins(lie_of(piece, layout), position.radius_of(piece), config.rules)
    for why, gap in gaps.items():
        if math.isfinite(gap):
            mark_sd = max((mark.sd for mark in marks[why] if mark), default=0.0)
            radius_sd = 0.0 if why == "off_board" else position.shape.radius_sd
            sd = math.hypot(place_sd(piece, position), mark_sd, radius_sd)
            yield Margin(why, index, None, gap, INTERVAL_SDS * sd)


def line_flags(index: int, position: Position, config: TableConfig) -> tuple[str, ...]:
    """The doubts about whether a piece is in play, whether or not they matter to the score."""
    names: dict[Removal | str, str] = {"off_board": "near_edge", "waiting": "near_corner_area"}
    found = list(_line_margins(index, position, config))
    flags = [names.get(line.against, f"near_{line.against}") for line in found if not is_certain(line)]
    radius = position.radius_of(position.pieces[index])
    if any(line.against == "off_board" and 0 < line.gap < radius for line in found):
        flags.append("overhanging")
    return tuple(flags)


def _between_pieces(ranking: Ranking, position: Position) -> Iterator[Deciding]:
    """Out of the house, the order of two pieces is of no account, and the house's edge has its own margin."""
    score = ranking.score()
    for a, b in combinations(ranking.eligible(), 2):
        if ranking.teams[a] != ranking.teams[b] and (pair := pair_margin(ranking, position, a, b)):
            closer, farther = pair.first, a + b - pair.first
            swaps = (
                ranking.changed(farther, distance=ranking.distances[closer] - HAIR),
                ranking.changed(closer, distance=ranking.distances[farther] + HAIR),
            )
            if all(swap.score() != score for swap in swaps):
                yield pair, swaps[0].score()


def _at_the_house(ranking: Ranking, position: Position) -> Iterator[Deciding]:
    score = ranking.score()
    for index in ranking.in_play():
        reach = ranking.reaches[index]
        if math.isfinite(reach) and index not in dict(position.ruled_in_house):
            gap = reach - ranking.distances[index]
            if (other := ranking.changed(index, distance=reach + (HAIR if gap >= 0 else 0)).score()) != score:
                sd = math.hypot(distance_sd(position.pieces[index], position), position.shape.radius_sd)
                yield Margin("house", index, None, gap, INTERVAL_SDS * sd), other


def _at_the_lines(ranking: Ranking, position: Position, config: TableConfig) -> Iterator[Deciding]:
    score = ranking.score()
    for index, why in enumerate(ranking.removals):
        other = ranking.changed(index, in_play=bool(why)).score()
        if index in dict(position.ruled_in_play) or other == score:
            continue
        if lines := list(_line_margins(index, position, config)):
            # A piece that is out by two lines comes back only if the surer of them is wrong.
            yield min(lines, key=lambda line: line.gap / (line.uncertainty + HAIR)), other


def deciding_margins(ranking: Ranking, position: Position, config: TableConfig) -> list[Deciding]:
    """The comparisons that would change the score. First is the least certain, or else the smallest."""
    found = chain(
        _between_pieces(ranking, position),
        _at_the_house(ranking, position),
        _at_the_lines(ranking, position, config),
    )
    return sorted(found, key=lambda one: _to_spare(one[0]))


def _to_spare(margin: Margin) -> tuple[bool, float]:
    return is_certain(margin), abs(margin.gap) / (1 if is_certain(margin) else margin.uncertainty + HAIR)


def closest_team(ranking: Ranking, position: Position) -> str | None:
    """The team of the nearest piece in play, unless an opposing one may be as near."""
    nearest, *others = sorted(ranking.in_play(), key=lambda index: ranking.distances[index]) or [-1]
    if nearest < 0:
        return None
    rivals = (index for index in others if ranking.teams[index] != ranking.teams[nearest])
    pairs = (pair_margin(ranking, position, nearest, rival) for rival in rivals)
    return ranking.teams[nearest] if all(pair is None or is_certain(pair) for pair in pairs) else None
