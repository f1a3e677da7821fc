"""The comparisons on which a score hangs, and how near each is to going the other way."""

import math
from collections.abc import Iterator
from itertools import combinations

from scorer.calling.call import Margin
from scorer.calling.standing import HAIR, Standing, lie_of
from scorer.calling.uncertainty import INTERVAL_SDS, distance_sd, gap_sd, place_sd
from scorer.position import Position
from scorer.rules.end import Removal, margins
from scorer.setup import Setup

CERTAIN_SDS = 3.0  # a gap this wide has the wrong sign about once in 700 times at worst


def is_certain(margin: Margin) -> bool:
    return abs(margin.gap) > margin.uncertainty * CERTAIN_SDS / INTERVAL_SDS


def _pair(standing: Standing, position: Position, a: int, b: int) -> Margin | None:
    """Two opposing pieces, unless the players have said which is closer."""
    if {(a, b), (b, a)} & set(position.ruled_closer):
        return None
    closer, farther = sorted((a, b), key=lambda index: standing.distances[index])
    sd = gap_sd(position.pieces[a], position.pieces[b], position)
    gap = standing.distances[farther] - standing.distances[closer]
    return Margin("piece", closer, farther, gap, INTERVAL_SDS * sd)


def _line_margins(index: int, position: Position, setup: Setup) -> Iterator[Margin]:
    piece, layout = position.pieces[index], position.board.layout
    marks = {
        "back_line": [layout.back],
        "hog_line": [layout.hog],
        "side_line": layout.sides,
        "off_board": layout.edges,
        "waiting": layout.corners,
    }
    gaps = margins(lie_of(piece, layout), position.shape.radius, setup.rules)
    for why, gap in gaps.items():
        if math.isfinite(gap):
            mark_sd = max((mark.sd for mark in marks[why] if mark), default=0.0)
            radius_sd = 0.0 if why == "off_board" else position.shape.radius_sd
            sd = math.hypot(place_sd(piece, position), mark_sd, radius_sd)
            yield Margin(why, index, None, gap, INTERVAL_SDS * sd)


def line_flags(index: int, position: Position, setup: Setup) -> tuple[str, ...]:
    """The doubts about whether a piece is in play, whether or not they matter to the score."""
    names: dict[Removal | str, str] = {"off_board": "near_edge", "waiting": "near_corner_area"}
    found = list(_line_margins(index, position, setup))
    flags = [names.get(line.against, f"near_{line.against}") for line in found if not is_certain(line)]
    if any(line.against == "off_board" and 0 < line.gap < position.shape.radius for line in found):
        flags.append("overhanging")
    return tuple(flags)


def _deciding(standing: Standing, position: Position, setup: Setup) -> Iterator[Margin]:
    """Every comparison that would change the score if it went the other way."""
    score, in_play = standing.score(), standing.in_play()
    for a, b in combinations(in_play, 2):
        if standing.teams[a] != standing.teams[b] and (pair := _pair(standing, position, a, b)):
            closer, farther = pair.first, a + b - pair.first
            near, far = standing.distances[closer], standing.distances[farther]
            swaps = (
                standing.changed(farther, distance=near - HAIR),
                standing.changed(closer, distance=far + HAIR),
            )
            # Out of the house, their order is of no account, and the house's edge has its own margin.
            if far <= standing.reach and all(swap.score() != score for swap in swaps):
                yield pair
    for index in in_play:
        if math.isfinite(standing.reach) and index not in dict(position.ruled_in_house):
            gap = standing.reach - standing.distances[index]
            across = standing.reach + (HAIR if gap >= 0 else 0)
            if standing.changed(index, distance=across).score() != score:
                sd = math.hypot(distance_sd(position.pieces[index], position), position.shape.radius_sd)
                yield Margin("house", index, None, gap, INTERVAL_SDS * sd)
    for index, why in enumerate(standing.removals):
        if index in dict(position.ruled_in_play):
            continue
        lines = list(_line_margins(index, position, setup))
        # A piece that is out by two lines comes back only if the surer of them is wrong.
        lines = [min(lines, key=lambda line: line.gap / (line.uncertainty + HAIR))] if lines else []
        if lines and standing.changed(index, in_play=why is not None).score() != score:
            yield lines[0]


def narrowest_margin(standing: Standing, position: Position, setup: Setup) -> Margin | None:
    """The deciding comparison with the fewest standard deviations to spare."""
    found = _deciding(standing, position, setup)
    return min(found, key=lambda margin: abs(margin.gap) / (margin.uncertainty + HAIR), default=None)


def closest_team(standing: Standing, position: Position) -> str | None:
    """The team of the nearest piece in play, unless an opposing one may be as near."""
    nearest, *others = sorted(standing.in_play(), key=lambda index: standing.distances[index]) or [-1]
    if nearest < 0:
        return None
    rivals = (index for index in others if standing.teams[index] != standing.teams[nearest])
    pairs = (_pair(standing, position, nearest, rival) for rival in rivals)
    return standing.teams[nearest] if all(pair is None or is_certain(pair) for pair in pairs) else None
