"""What the teams agree before a game."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scorer.rules.ruleset import RULE_SETS, Colour, GameName, RuleSet

DEFAULT_ENDS: dict[GameName, int] = {"coin": 5, "table": 8, "ice": 10}
MAX_ENDS = 999  # any number that people could play
MAX_PIECES = 16  # a side; twice the largest set
MAX_PLAYERS = 4  # a side
MAX_NAME_LENGTH = 40  # "Alexandra and Christopher" fits


# What keyboards put for an apostrophe, a quotation mark or a hyphen; and what picks an emoji's style.
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("`\xb4\u02bb\u02bc\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\ufe0e\ufe0f", "")
)


def name_key(name: str) -> str:
    """The same however a phone spells a name. Two taps on its space bar add a full stop."""
    plain = unicodedata.normalize("NFKC", name.translate(_PLAIN_MARKS)).casefold()
    visible = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    return " ".join(visible.split()).removesuffix(".") or visible.strip()


@dataclass(frozen=True)
class Team:
    colour: Colour
    name: str = ""
    players: tuple[str, ...] = ()  # in the order in which they play

    @property
    def is_named(self) -> bool:
        return bool(self.name or self.players)

    @property
    def people(self) -> tuple[str, ...]:
        """A lone name is a player."""
        return self.players or ((self.name,) if self.name else ())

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

    def is_played_out(self, ends: int, *, is_level: bool) -> bool:
        return ends >= self.ends and (self.options.draw_allowed or not is_level)

    def with_names(self, names: Sequence[str], players: Sequence[Sequence[str]] | None) -> "GameConfig":
        """With None for `players`, they stay."""
        one, other = (
            Team(team.colour, names[side], tuple(players[side]) if players else team.players)
            for side, team in enumerate(self.teams)
        )
        return replace(self, teams=(one, other))

    def with_player_renamed(self, old: str, new: str) -> "GameConfig":
        def renamed(names: Sequence[str]) -> list[str]:
            return [new if name_key(name) == name_key(old) else name for name in names]

        names = renamed([team.name for team in self.teams])
        return self.with_names(names, [renamed(team.players) for team in self.teams])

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
        players = self.team(colour).people
        earlier = (end - 1) * self.pieces if len(players) > self.pieces else 0
        return players[(earlier + played) % len(players)] if players else None
