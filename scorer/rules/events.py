"""Everything that can happen in a game. Ends and shots count from 1.

These are stored under their `event` names, so a field may be added, with a default, but never renamed.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorer.rules.diagram import Evidence, ShotTrace
from scorer.rules.ruleset import Colour
from scorer.rules.terms import GameConfig

Source = Literal["player", "camera"]
EndState = Literal["final", "provisional"]
Answer = Literal["dismissed", "done", "leave", "put_back"]

FOULS = ("late_sweep", "missed_sweep", "interference", "other_foul")  # Coin Curling's, which players call
REMOVED = "removed"  # a stone taken out of play on the players' word


@dataclass(frozen=True)
class Started:
    terms: GameConfig
    by: Source = "player"
    event: Literal["started"] = "started"


@dataclass(frozen=True)
class Renamed:
    names: tuple[str, str]
    by: Source = "player"
    event: Literal["renamed"] = "renamed"
    players: tuple[tuple[str, ...], tuple[str, ...]] | None = None  # None: as they were


@dataclass(frozen=True)
class PlayerRenamed:
    """One player's new name, which is given to all their games at once."""

    old: str
    new: str
    by: Source = "player"
    event: Literal["player_renamed"] = "player_renamed"


@dataclass(frozen=True)
class TermsChanged:
    """The teams' true colours, in their order, and the pieces a side. All that went before follows."""

    colours: tuple[Colour, Colour]
    pieces: int
    by: Source = "player"
    event: Literal["terms_changed"] = "terms_changed"


@dataclass(frozen=True)
class DrawWon:
    """The opening draw's winner, who then chooses the starting team."""

    team: Colour
    by: Source = "player"
    event: Literal["draw_won"] = "draw_won"


@dataclass(frozen=True)
class StarterNamed:
    """Who was chosen, or seen, to start an end. It outranks who should have."""

    end: int
    team: Colour
    by: Source = "player"
    event: Literal["starter_named"] = "starter_named"


@dataclass(frozen=True)
class ShotPlayed:
    end: int
    team: Colour
    at_s: float | None = None  # on the frames' own clock
    by: Source = "camera"
    event: Literal["shot_played"] = "shot_played"
    trace: ShotTrace | None = None


@dataclass(frozen=True)
class ShotsCorrected:
    """How many shots the end has really had: the last are dropped, or more are added in turn."""

    end: int
    shots: int
    by: Source = "player"
    event: Literal["shots_corrected"] = "shots_corrected"


@dataclass(frozen=True)
class CallMade:
    """The referee's advice, a foul, or a stone removed."""

    end: int
    kind: str
    team: Colour | None = None  # whose piece, or whose foul
    shot: int | None = None
    message: str = ""
    answer: Answer | None = None  # where it is known at once
    by: Source = "camera"
    event: Literal["call_made"] = "call_made"
    who: str = ""  # whose screen it came from, as in "Corrected by …"


@dataclass(frozen=True)
class CallAnswered:
    call: int  # `Ruling.id`
    answer: Answer
    by: Source = "player"
    event: Literal["call_answered"] = "call_answered"


@dataclass(frozen=True)
class EndScored:
    end: int
    team: Colour | None  # None: a blank end, or a provisional one with no reading
    points: int
    state: EndState = "final"
    reason: str | None = None  # why it is provisional, as a fixed word
    message: str = ""  # and as a sentence
    picture: str | None = None  # the name of a kept picture
    by: Source = "player"
    event: Literal["end_scored"] = "end_scored"
    evidence: Evidence | None = None
    alternatives: tuple[tuple[Colour | None, int], ...] = ()  # a provisional end's other likely scores
    who: str = ""

    @property
    def is_by_hand(self) -> bool:
        """A player's score is a photo's only where that photo, as corrected, was sure of it."""
        if self.by == "camera":
            return not (self.evidence or self.picture)
        read = self.evidence
        return not read or (read.status, read.team, read.points) != ("scored", self.team, self.points)


@dataclass(frozen=True)
class PictureAttached:
    """A photo, or what the camera saw, for an end that was entered by hand."""

    end: int
    picture: str | None
    evidence: Evidence | None = None
    by: Source = "player"
    event: Literal["picture_attached"] = "picture_attached"


@dataclass(frozen=True)
class EndCorrected:
    """Changes an end's score, and settles it if it was provisional."""

    end: int
    team: Colour | None
    points: int
    by: Source = "player"
    event: Literal["end_corrected"] = "end_corrected"
    who: str = ""


@dataclass(frozen=True)
class EndReplayed:
    """Forgets the shots and calls of the end in play."""

    end: int
    by: Source = "player"
    event: Literal["end_replayed"] = "end_replayed"


@dataclass(frozen=True)
class Conceded:
    team: Colour  # the one that gives up
    by: Source = "player"
    event: Literal["conceded"] = "conceded"


@dataclass(frozen=True)
class Voided:
    """Takes the game out of lists and statistics, or brings it back."""

    voided: bool = True
    by: Source = "player"
    event: Literal["voided"] = "voided"


@dataclass(frozen=True)
class Undone:
    """Takes back the last step that still stands."""

    by: Source = "player"
    event: Literal["undone"] = "undone"
    who: str = ""


Event: TypeAlias = (
    Started
    | Renamed
    | PlayerRenamed
    | TermsChanged
    | DrawWon
    | StarterNamed
    | ShotPlayed
    | ShotsCorrected
    | CallMade
    | CallAnswered
    | EndScored
    | PictureAttached
    | EndCorrected
    | EndReplayed
    | Conceded
    | Voided
    | Undone
)


def is_step(event: Event) -> bool:
    """Whether Undo stops here: at all that people do, and at every score, but not at what a camera notes."""
    if isinstance(event, Started | PlayerRenamed | Voided | Undone):
        return False
    return event.by == "player" or isinstance(event, EndScored | EndCorrected)
