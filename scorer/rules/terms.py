"""What the teams agree before a game."""

from dataclasses import dataclass, field, replace

from scorer.rules.ruleset import RULE_SETS, Colour, GameName, RuleSet

USUAL_ENDS: dict[GameName, int] = {"coin": 5, "table": 8, "ice": 10}
MOST_ENDS = 999  # any number that people could play
MOST_PIECES = 16  # a side; twice the largest set
LONGEST_NAME = 40  # characters; "Alexandra and Christopher" fits


@dataclass(frozen=True)
class Team:
    colour: Colour
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or self.colour.capitalize()


@dataclass(frozen=True)
class Options:
    draw_allowed: bool = False  # a level game stops, where it would go to extra ends
    opening_draw: bool = False
    free_guard_zone: bool = False
    world_curling_guard_zone: bool = False  # house excluded, the opponent's guards only, five rocks
    world_curling_back_line: bool = False


@dataclass(frozen=True)
class Terms:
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

    def label(self, colour: Colour) -> str:
        return self.teams[self.colours.index(colour)].label
