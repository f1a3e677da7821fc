"""The three games as values of one rule set."""

from dataclasses import dataclass
from typing import Literal

GameName = Literal["coin", "table", "ice"]
Colour = Literal[
    "red", "orange", "yellow", "green", "blue", "purple", "black", "white", "silver", "gold", "copper"
]


@dataclass(frozen=True)
class RuleSet:
    name: GameName
    piece_word: str
    pieces: int  # a side
    must_touch_house: bool
    on_sheet: bool  # hog, back and side lines, where a coin board has an edge and corner areas
    stays_until_across_back_line: bool = False  # World Curling's reading
    teams: tuple[Colour, Colour] | None = None
    house_mm: float | None = None
    piece_mm: float | None = None
    piece_height_mm: float | None = None


COIN = RuleSet("coin", "coin", pieces=4, must_touch_house=False, on_sheet=False, teams=("red", "blue"))
TABLE = RuleSet("table", "stone", pieces=8, must_touch_house=True, on_sheet=True)
ICE = RuleSet(
    "ice",
    "stone",
    pieces=8,
    must_touch_house=True,
    on_sheet=True,
    stays_until_across_back_line=True,
    house_mm=3658.0,
    piece_mm=290.0,
    piece_height_mm=114.0,
)
RULE_SETS: dict[GameName, RuleSet] = {rules.name: rules for rules in (COIN, TABLE, ICE)}
