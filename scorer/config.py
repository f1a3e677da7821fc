"""What the players have told us about their table."""

from dataclasses import dataclass, replace

from calibration.camera import Lens
from calibration.taught import IgnoredSpot, TeamSample
from scorer.rules.ruleset import Colour, RuleSet


@dataclass(frozen=True)
class TableConfig:
    """Whatever is None comes from the picture."""

    rules: RuleSet
    pieces: int  # a side
    teams: tuple[Colour, Colour] | None = None
    house_mm: float | None = None  # the outer ring's diameter
    piece_mm: float | None = None  # a piece's widest diameter
    piece_height_mm: float | None = None  # without the handle
    lens: Lens | None = None
    team_samples: tuple[TeamSample, ...] = ()
    ignored_spots: tuple[IgnoredSpot, ...] = ()
    otherwise: "TableConfig | None" = None  # the same for the other game, while nobody has said which

    @classmethod
    def for_game(cls, rules: RuleSet) -> "TableConfig":
        """What the game itself says, before any flag or profile."""
        return cls(rules, rules.pieces, rules.teams, rules.house_mm, rules.piece_mm, rules.piece_height_mm)

    @property
    def either(self) -> tuple["TableConfig", ...]:
        """One for each game that it may be, coins first."""
        both = filter(None, (replace(self, otherwise=None), self.otherwise))
        return tuple(sorted(both, key=lambda one: one.rules.on_sheet))

    @property
    def mm_per_radius(self) -> float | None:
        return None if self.house_mm is None else self.house_mm / 2
