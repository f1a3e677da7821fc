"""The session at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from calibration.taught import IgnoredSpot, TeamSample
from scorer.config import TableConfig
from scorer.rules.game import Game
from scorer.rules.ruleset import GameName, RuleSet


class Slot(Protocol):
    """An immutable value that rides along with the game, such as what the camera sees."""

    def to_json(self) -> object:
        """What every screen gets, joined or not."""


@dataclass(frozen=True)
class Taught:
    """What players have pointed out about one set."""

    team_samples: tuple[TeamSample, ...] = ()
    ignored_spots: tuple[IgnoredSpot, ...] = ()


@dataclass(frozen=True, eq=False)
class Snapshot:
    serial: int  # grows with every change
    game: Game | None  # None: practice
    table_setup: TableConfig  # from the flags and the profile
    slots: Mapping[str, Slot] = field(default_factory=dict)
    # By game, for the board in use. It replaces what the profile held at the start.
    taught: Mapping[GameName, Taught] = field(default_factory=dict)

    @property
    def setup(self) -> TableConfig:
        """The table's sizes, with the rules, teams and pieces of the game on it."""
        if self.game is None:
            return self.setup_for(self.table_setup.rules)
        terms = self.game.terms
        return replace(self.setup_for(terms.rules), teams=terms.colours, pieces=terms.pieces)

    def setup_for(self, rules: RuleSet) -> TableConfig:
        """Sizes measured on one game's board say nothing about the other's."""
        if rules.name == self.table_setup.rules.name:
            setup = replace(self.table_setup, rules=rules, otherwise=None)
        else:
            setup = replace(TableConfig.for_game(rules), lens=self.table_setup.lens)
        if taught := self.taught.get(rules.name):
            return replace(setup, team_samples=taught.team_samples, ignored_spots=taught.ignored_spots)
        return setup
