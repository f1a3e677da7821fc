"""The rules of one end. Lengths may be in any one unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scorer.rules.ruleset import RuleSet

Removal = Literal["back_line", "hog_line", "side_line", "off_board", "waiting"]


@dataclass(frozen=True)
class EndScore:
    team: str | None  # None: a blank end
    points: int


BLANK = EndScore(None, 0)


@dataclass(frozen=True)
class Lie:
    """From a piece's centre to each line's nearer edge; negative past it, infinite if it is unknown."""

    to_back_line: float = math.inf
    back_line_width: float = 0.0
    to_hog_line: float = math.inf
    to_side_line: float = math.inf
    to_board_edge: float = math.inf
    depth_in_corner: float = -math.inf


def margins(lie: Lie, piece_radius: float, rules: RuleSet) -> dict[Removal, float]:
    """How far the piece is from being out of play, by each rule; zero or less is out."""
    if not rules.on_sheet:
        return {"off_board": lie.to_board_edge, "waiting": piece_radius - lie.depth_in_corner}
    back_reach = lie.back_line_width + piece_radius if rules.stays_until_across_back_line else -piece_radius
    return {
        "back_line": lie.to_back_line + back_reach,
        "hog_line": lie.to_hog_line - piece_radius,
        "side_line": lie.to_side_line - piece_radius,
    }


def removal(lie: Lie, piece_radius: float, rules: RuleSet) -> Removal | None:
    """Why the piece is out of play, or None if it is in play."""
    return next((why for why, margin in margins(lie, piece_radius, rules).items() if margin <= 0), None)


def counting_reach(house_radius: float, piece_radius: float, rules: RuleSet) -> float:
    """The greatest distance from the button at which a piece's centre can count."""
    return house_radius + piece_radius if rules.must_touch_house else math.inf


def counting(in_play: Sequence[tuple[str, float]], reach: float) -> list[int]:
    """Which of the (team, distance) pieces count: those in reach and closer than every opposing one."""
    eligible = [(team, distance) for team, distance in in_play if distance <= reach]
    return [
        index
        for index, (team, distance) in enumerate(in_play)
        if distance <= reach and all(distance < other for rival, other in eligible if rival != team)
    ]


def score_end(in_play: Sequence[tuple[str, float]], reach: float) -> EndScore:
    """One point for each counting piece. A tie for shot is a blank."""
    counted = counting(in_play, reach)
    return EndScore(in_play[counted[0]][0], len(counted)) if counted else BLANK
