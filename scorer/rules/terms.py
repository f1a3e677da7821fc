"""What the teams agree before a game."""

import unicodedata
from dataclasses import dataclass, field, replace

from scorer.rules.ruleset import RULE_SETS, Colour, GameName, RuleSet

DEFAULT_ENDS: dict[GameName, int] = {"coin": 5, "table": 8, "ice": 10}
MAX_ENDS = 999  # any number that people could play
MAX_PIECES = 16  # a side; twice the largest set
MAX_PLAYERS = 4  # a side
MAX_NAME_LENGTH = 40  # "Alexandra and Christopher" fits


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or how an accent was typed are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Team:
    colour: Colour
    name: str = ""
    players: tuple[str, ...] = ()  # in the order in which they play

    @property
    def is_named(self) -> bool:
        return bool(self.name or self.players)

    @property
    def label(self) -> str:
        return self.name or " & ".join(self.players) or self.colour.capitalize()


@dataclass(frozen=True)
class Options:
    draw_allowed: bool = False  # a level game stops, where it would go to extra ends
    opening_draw: bool = False
    free_guard_zone: bool = False
    world_curling_guard_zone: bool = False  # house excluded, the opponent's guards only, five rocks
    world_curling_back_line: bool = False


@dataclass(frozen=True)
class GameConfig:
    game: GameName
    ends: int
    pieces: int  # a side
    teams: tuple[Team, Team]
    first: Colour | None  # None until an opening draw, a player or the first piece played decides it
    options: Options = field(default_factory=Options)

    @property
    def colours(self) -> tuple[Colour, Colour]:
        return self.teams[0].colour, self.teams[1].colour

    @property
    def rules(self) -> RuleSet:
        """The game's rule set, with the options that change how one end is counted."""
        rules = RULE_SETS[self.game]
        return (
            replace(rules, stays_until_across_back_line=True)
            if self.options.world_curling_back_line
            else rules
        )

    def other(self, colour: Colour) -> Colour:
        return self.colours[1] if colour == self.colours[0] else self.colours[0]

    def team(self, colour: Colour) -> Team:
        return self.teams[self.colours.index(colour)]

    def label(self, colour: Colour) -> str:
        """With its colour, if both teams are called the same."""
        label, rival = self.team(colour).label, self.team(self.other(colour)).label
        return f"{label} ({colour})" if name_key(label) == name_key(rival) else label

    def player(self, colour: Colour, end: int, played: int) -> str | None:
        """Who plays a team's next piece, after it has played so many in this end.

        Teammates take turns, so each has an equal share and the first play any pieces left over.
        With more players than pieces, the turns run on from end to end.
        """
        players = self.team(colour).players
        earlier = (end - 1) * self.pieces if len(players) > self.pieces else 0
        return players[(earlier + played) % len(players)] if players else None
