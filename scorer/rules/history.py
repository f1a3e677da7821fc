"""An end's history: its picture's own reading, and then each correction, ruling and hand entry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorer.rules import events as e
from scorer.rules.diagram import Evidence, Reader, ReadingStep
from scorer.rules.ruleset import Colour


@dataclass(frozen=True)
class Change:
    revision: int
    team: Colour | None
    points: int
    by: Reader
    message: str
    status: str = "scored"  # of a reading, as for a photo


def end_history(events: Sequence[e.Event], end: int) -> list[Change]:
    """Every score that the end has held, oldest first, even those that were undone. The last stands."""
    changes: list[Change] = []
    steps: list[e.Event] = []
    held: list[tuple[Colour | None, int]] = []  # the scores that still stand, one on top of the other
    entered = 0  # where the first of those is among the changes
    for revision, event in enumerate(events, start=1):
        if e.is_step(event):
            steps.append(event)
        match steps.pop() if isinstance(event, e.Undone) else event:
            case e.EndScored(number) | e.EndCorrected(number) if number == end and isinstance(
                event, e.Undone
            ):
                held.pop()
                if held:
                    changes.append(Change(revision, *held[-1], "player", "Brought back by a player's Undo."))
                else:
                    changes[-1] = replace(changes[-1], message=f"{changes[-1].message} Then undone.")
            case e.EndScored(number, team, points) as scored if number == end:
                held.append((team, points))
                if scored.evidence and (scored.evidence.steps or scored.is_by_hand):
                    changes += _readings(revision, "photo", scored.evidence)
                entered = len(changes)
                changes.append(_entry(revision, scored))
            case e.EndCorrected(number, team, points, by) if number == end:
                verb = "Confirmed" if held[-1] == (team, points) else "Corrected"
                held.append((team, points))
                words = f"{verb} by {'the camera' if by == 'camera' else 'a player'}."
                changes.append(Change(revision, team, points, by, words))
            case e.PictureAttached(number, _, Evidence() as read, "camera") if number == end and held:
                # The camera hands in its reading of an end only when the board is cleared.
                changes[entered:entered] = _readings(changes[entered].revision, "camera", read)
    return changes


def own_words(reader: Reader, status: str, message: str) -> str:
    return f"The {reader}'s own reading." + ("" if status == "scored" else f" {message}")


def _readings(revision: int, reader: Reader, read: Evidence) -> list[Change]:
    own = ReadingStep(
        reader, own_words(reader, read.status, read.message), read.status, read.team, read.points
    )
    return [Change(revision, s.team, s.points, s.by, s.message, s.status) for s in read.steps or (own,)]


def _entry(revision: int, scored: e.EndScored) -> Change:
    corrected = ", as corrected" if scored.evidence and scored.evidence.steps[1:] else ""
    if scored.by == "camera":
        words = f"Scored by the camera{corrected}"
    elif scored.is_by_hand:
        words = "Entered by hand" + (", with the photo attached" if scored.picture else "")
    else:
        words = f"Recorded from the photo{corrected}"
    status = "scored" if scored.state == "final" else "needs_review"
    return Change(
        revision, scored.team, scored.points, scored.by, f"{words}. {scored.message}".strip(), status
    )
