"""What a camera can referee, as pure rules. Lengths may be in any one unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorer.rules.end import Removal
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Options

CallKind: TypeAlias = Literal["scratch", "out_of_play", "hog_line", "back_line", "free_guard_zone"]

CALL_FOR: dict[Removal, CallKind] = {
    "back_line": "back_line",
    "hog_line": "hog_line",
    "side_line": "out_of_play",
    "off_board": "out_of_play",
}


@dataclass(frozen=True)
class Fate:
    """What one shot did to one piece that was in play, or to the piece that was played."""

    team: Colour
    out_by: Removal | None = None
    was_played: bool = False
    was_guard: bool = False  # it lay in the free guard zone
    rebounded: bool = False  # it crossed the back line, and came back off the rail


@dataclass(frozen=True)
class Advice:
    kind: CallKind
    team: Colour
    message: str
    removes: int | None = None  # index of the fate whose piece leaves play
    restores: tuple[int, ...] = ()  # and of those that go back where they were


def is_guard(past_tee_line: float, from_button: float, radius: float, house: float, options: Options) -> bool:
    """Whether a stone in play lies in the free guard zone. One that touches the tee line does not."""
    in_house = from_button <= house + radius
    return past_tee_line < -radius and not (options.world_curling_guard_zone and in_house)


def guards_are_protected(shot: int, options: Options) -> bool:
    """The rulebook frees them from the fifth stone on, and World Curling from the sixth."""
    return options.free_guard_zone and shot <= (5 if options.world_curling_guard_zone else 4)


def is_scratch(*, left_corner: bool, touched_another: bool) -> bool:
    return not left_corner and not touched_another


def scratch(team: Colour) -> Advice:
    return Advice("scratch", team, f"Scratch: pick up the {team} coin and spin it again.")


def referee(
    shot: int, team: Colour, fates: Sequence[Fate], options: Options, piece_word: str
) -> list[Advice]:
    """The calls after one shot, which `team` played."""
    advice: list[Advice] = []
    protected = guards_are_protected(shot, options)
    guards = [
        index
        for index, fate in enumerate(fates)
        if protected and fate.was_guard and fate.out_by
        if not (options.world_curling_guard_zone and fate.team == team)
    ]
    played = next((index for index, fate in enumerate(fates) if fate.was_played), None)
    if guards:
        # The rulebook puts back the stones that were kicked out, and World Curling all that moved.
        everything = [index for index in range(len(fates)) if index != played]
        restores = tuple(everything if options.world_curling_guard_zone else guards)
        teams = sorted({fates[index].team for index in guards})
        which = f"the {' and '.join(teams)} guard{'s' * (len(guards) > 1)}"
        stone = f"the {team} stone" + " that was played" * (team in teams)
        advice.append(
            Advice("free_guard_zone", team, f"Put {which} back and remove {stone}.", played, restores)
        )
    settled = {played, *advice[0].restores} if advice else set()
    for index, fate in enumerate(fates):
        if index not in settled and fate.out_by in CALL_FOR:
            advice.append(Advice(CALL_FOR[fate.out_by], fate.team, _removal(fate, piece_word), index))
    return advice


def _removal(fate: Fate, piece_word: str) -> str:
    why = {
        "back_line": "came back off the rail" if fate.rebounded else "reached the back line",
        "hog_line": "did not clear the hog line",
        "side_line": "went over the side line",
        "off_board": "is off the board",
    }[str(fate.out_by)]
    return f"The {fate.team} {piece_word} {why}, so it is out of play."


def draw_winner(legal: Sequence[tuple[Colour, float]]) -> Colour | None:
    """The opening draw goes to the nearer legal stone, in the house or not. None: play it again."""
    nearest = sorted(legal, key=lambda stone: stone[1])
    rivals = [distance for team, distance in nearest if team != nearest[0][0]]
    return nearest[0][0] if nearest and nearest[0][1] not in rivals else None
