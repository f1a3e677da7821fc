"""The table at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from scorer.rules.game import Game
from scorer.rules.ruleset import RuleSet
from scorer.setup import Setup


class Slot(Protocol):
    """An immutable value that rides along with the game, such as what the camera sees."""

    def to_json(self) -> object:
        """What every screen gets, joined or not."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    serial: int  # grows with every change
    game: Game | None  # None: practice
    table_setup: Setup  # from the flags and the profile
    slots: Mapping[str, Slot] = field(default_factory=dict)

    @property
    def setup(self) -> Setup:
        """The table's sizes, with the rules, teams and pieces of the game on it."""
        if self.game is None:
            return self.table_setup
        terms = self.game.terms
        return replace(self.setup_for(terms.rules), teams=terms.colours, pieces=terms.pieces)

    def setup_for(self, rules: RuleSet) -> Setup:
        """Sizes measured on one game's board say nothing about the other's."""
        if rules.name == self.table_setup.rules.name:
            return replace(self.table_setup, rules=rules)
        return replace(Setup.for_game(rules), lens=self.table_setup.lens)
