"""From what people say about their table, in flags, forms, calls or a profile, to a `TableConfig`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from calibration.parsing import parse_pieces, parse_teams, parse_word
from calibration.units import parse_mm
from scorer.config import TableConfig
from scorer.rules.ruleset import COIN, RULE_SETS, TABLE, Colour, RuleSet

if TYPE_CHECKING:
    from calibration.profile import Profile

COLOURS: tuple[Colour, ...] = get_args(Colour)
PROFILE_WORDS = {"game": tuple(RULE_SETS), "teams": COLOURS}  # for `load_profile` and `load_last_good`
# A piece's width as a share of the house's is 0.08 on ice and about 0.14 on a table. Far outside that,
# two measurements are in different units.
PIECE_SHARE = (0.02, 0.5)
TALLEST_PIECE = 2.0  # in its own diameters

Length = float | str | None


class ConfigError(ValueError):
    """A description that cannot be right. The text is one sentence."""

    def __init__(self, setting: str, mistake: str) -> None:
        super().__init__(f"{setting} {mistake}.")
        self.setting = setting
        self.mistake = mistake


def parse_table_config(
    *,
    game: str | None = None,
    teams: str | Sequence[str] | None = None,
    pieces: int | str | None = None,
    house_mm: Length = None,
    piece_mm: Length = None,
    piece_height_mm: Length = None,
    profile: "Profile | None" = None,
) -> TableConfig:
    """An argument overrides the profile, which overrides the game. Blank text counts as not given."""

    def said(setting: str, given: object, parse: Callable[[object], Any]) -> Any:
        if given is None or (isinstance(given, str) and not given.strip()):
            given = getattr(profile, setting, None)
        try:
            return None if given is None else parse(given)
        except ValueError as fault:
            raise ConfigError(setting, str(fault)) from None

    def playing(rules: RuleSet) -> TableConfig:
        return TableConfig(
            rules=rules,
            pieces=said("pieces", pieces, parse_pieces) or rules.pieces,
            teams=said("teams", teams, partial(parse_teams, known=COLOURS)) or rules.teams,
            house_mm=said("house_mm", house_mm, parse_mm) or rules.house_mm,
            piece_mm=said("piece_mm", piece_mm, parse_mm) or rules.piece_mm,
            piece_height_mm=said("piece_height_mm", piece_height_mm, parse_mm) or rules.piece_height_mm,
            lens=profile.lens.lens() if profile and profile.lens else None,
            team_samples=profile.team_samples if profile else (),
            ignored_spots=profile.ignored_spots if profile else (),
        )

    name = said("game", game, partial(parse_word, known=RULE_SETS))
    config = playing(RULE_SETS[name]) if name else replace(playing(COIN), otherwise=playing(TABLE))
    _check_proportions(config)
    return config


def read_profile(path: str | os.PathLike[str]) -> "Profile":
    """Load a profile, with its game and teams checked too. Raises `ProfileError`, a `ValueError`."""
    from calibration.profile import load_profile  # its models are slow to build, and most runs need none

    return load_profile(path, PROFILE_WORDS)


def parse_length(setting: str, value: object) -> float | None:
    try:
        return None if value is None else parse_mm(value)
    except ValueError as fault:
        raise ConfigError(setting, str(fault)) from None


def _check_proportions(config: TableConfig) -> None:
    house, piece, height = config.house_mm, config.piece_mm, config.piece_height_mm
    advice = "check that both are in millimetres"
    if house and piece and not PIECE_SHARE[0] <= piece / house <= PIECE_SHARE[1]:
        raise ConfigError("piece_mm", f"of {piece:g} does not suit a house of {house:g} mm; {advice}")
    widest = piece or (house and house * PIECE_SHARE[1] / TALLEST_PIECE)
    if height and widest and height > TALLEST_PIECE * widest:
        other = f"a piece {piece:g} mm wide" if piece else f"a house of {house:g} mm"
        raise ConfigError("piece_height_mm", f"of {height:g} does not suit {other}; {advice}")
