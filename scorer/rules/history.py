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
        who = getattr(event, "who", "") or "a player"
        match steps.pop() if isinstance(event, e.Undone) else event:
            case e.EndScored(number) | e.EndCorrected(number) if number == end and isinstance(
                event, e.Undone
            ):
                held.pop()
                if held:
                    changes.append(
                        Change(revision, *held[-1], "player", f"Brought back when {who} tapped Undo.")
                    )
                else:
                    changes[-1] = replace(changes[-1], message=f"{changes[-1].message} Then {who} undid it.")
            case e.EndScored(number, team, points) as scored if number == end:
                held.append((team, points))
                if scored.evidence and (scored.evidence.steps or scored.is_by_hand):
                    changes += [
                        replace(one, message=one.message.replace("A player", _starting(who), 1))
                        for one in _readings(revision, "photo", scored.evidence)
                    ]
                entered = len(changes)
                changes.append(_entry(revision, scored, who))
            case e.EndCorrected(number, team, points, by) if number == end:
                verb = "Confirmed" if held[-1] == (team, points) else "Corrected"
                held.append((team, points))
                words = f"{verb} by {'the camera' if by == 'camera' else who}."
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


def _starting(who: str) -> str:
    return who[0].upper() + who[1:]


def _entry(revision: int, scored: e.EndScored, who: str) -> Change:
    corrected = ", as corrected" if scored.evidence and scored.evidence.steps[1:] else ""
    if scored.by == "camera":
        words = f"Scored by the camera{corrected}"
    elif scored.is_by_hand:
        words = f"{_starting(who)} entered it by hand" + (
            ", with the photo attached" if scored.picture else ""
        )
    else:
        words = f"{_starting(who)} recorded it from the photo{corrected}"
    status = "scored" if scored.state == "final" else "needs_review"
    return Change(
        revision, scored.team, scored.points, scored.by, f"{words}. {scored.message}".strip(), status
    )
