"""The bodies of requests about games."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, StrictBool, StrictInt

from scorer.rules.events import Answer
from scorer.rules.ruleset import RULE_SETS, Colour, GameName
from scorer.rules.terms import DEFAULT_ENDS, GameConfig, Options, Team

AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
ColourWord = Annotated[Colour, AnyCase]
# Pasted names bring line ends and runs of spaces.
Name = Annotated[str, BeforeValidator(lambda name: " ".join(name.split()) if isinstance(name, str) else name)]


class Write(BaseModel):
    if_revision: StrictInt | None = None
    who: Name = ""


class Switch(Write):
    """A write that changes which game is shown."""

    if_game: str | None = None  # the id of the one that is shown, or "" for none


class _Team(BaseModel):
    colour: ColourWord
    name: Name | None = None
    players: tuple[Name, ...] | None = None


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt rule must not be dropped in silence

    draw_allowed: StrictBool = False
    opening_draw: StrictBool | None = None
    free_guard_zone: StrictBool | None = None
    world_curling_guard_zone: StrictBool = False
    world_curling_back_line: StrictBool = False


class NewGame(Switch):
    game: Annotated[GameName, AnyCase]
    ends: StrictInt | None = None
    pieces: StrictInt | None = None
    teams: tuple[_Team, _Team]
    first: ColourWord | None = None
    options: _Options | None = None

    def terms(self) -> GameConfig:
        rules, given = RULE_SETS[self.game], self.options or _Options()
        implied = {
            "opening_draw": rules.on_sheet and self.first is None,
            "free_guard_zone": given.world_curling_guard_zone,
        }
        one, other = (Team(team.colour, team.name or "", team.players or ()) for team in self.teams)
        return GameConfig(
            self.game,
            DEFAULT_ENDS[self.game] if self.ends is None else self.ends,
            rules.pieces if self.pieces is None else self.pieces,
            (one, other),
            self.first,
            Options(**(implied | given.model_dump(exclude_none=True))),
        )


class Score(Write):
    team: ColourWord | None = None
    points: StrictInt


class NewEnd(Score):
    end: StrictInt
    measurement: str | None = None  # whose picture and position are kept with the end


class ForTeam(Write):
    team: ColourWord


class Names(Write):
    names: tuple[Name, Name]
    players: tuple[tuple[Name, ...], tuple[Name, ...]] | None = None


class NewName(BaseModel):
    name: str
    to: Name


class Shots(Write):
    shots: StrictInt


class NewCall(ForTeam):
    kind: Literal["late_sweep", "missed_sweep", "interference", "other_foul", "removed"]
    answer: Literal["leave", "put_back"] | None = None


class CallAnswer(Write):
    answer: Answer


class Set(Write):
    colours: tuple[Colour, Colour] | None = None
    pieces: StrictInt | None = None
