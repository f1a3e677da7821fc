"""What the game must be told, found by comparing one state with the next."""

from dataclasses import dataclass
from typing import TypeAlias

from scorer.live.end.state import EndState, ScoredPosition, TrackedCall, TrackedShot
from scorer.rules import events as e
from scorer.scoring.decision import Doubt


@dataclass(frozen=True)
class CallClosed:
    """The game gives calls their ids, so this names one by what it says."""

    call: TrackedCall
    answer: e.Answer


@dataclass(frozen=True)
class EndOver:
    end: int
    scored: ScoredPosition | None
    doubt: Doubt | None
    is_entered: bool = False  # the players have recorded it, so only the evidence is wanted


Event: TypeAlias = (
    e.StarterNamed | e.ShotPlayed | e.ShotsCorrected | e.CallMade | e.DrawWon | CallClosed | EndOver
)


def changes(old: EndState, new: EndState) -> list[Event]:
    """Both are states of one end."""
    end = new.game.end
    if end is None or new.phase == "draw":
        return []
    return [*_shot_changes(old, new, end), *([] if new.phase == "entered" else _call_changes(old, new, end))]


def _shot_changes(old: EndState, new: EndState, end: int) -> list[Event]:
    """A guess is revised by taking back the shots from it on, and playing them again."""

    def keys(shots: tuple[TrackedShot, ...]) -> list[tuple[str, float | None]]:
        return [(shot.team, shot.at_s) for shot in shots]

    olds, news = keys(old.shots), keys(new.shots)
    if olds == news:
        return []
    kept = next(
        (index for index, pair in enumerate(zip(olds, news, strict=False)) if pair[0] != pair[1]), None
    )
    kept = min(len(olds), len(news)) if kept is None else kept
    events: list[Event] = []
    if kept < len(old.game.shots):
        if new.phase == "entered":
            return []
        kept = min(kept, 2 * new.game.pieces)
        events.append(e.ShotsCorrected(end, kept, by="camera"))
    if kept == 0 and new.shots and (events or new.shots[0].team != old.game.first):
        events.append(e.StarterNamed(end, new.shots[0].team, by="camera"))
    for shot in new.shots[kept:]:
        events.append(e.ShotPlayed(end, shot.team, shot.at_s and round(shot.at_s, 2), trace=shot.trace))
    return events


def _call_changes(old: EndState, new: EndState, end: int) -> list[Event]:
    before, after = ({call.id: call for call in state.calls} for state in (old, new))
    events: list[Event] = []
    for call in old.calls:
        answer = after[call.id].answer if call.id in after else "dismissed" if call.id > 0 else call.answer
        if answer and answer != call.answer:
            events.append(CallClosed(call, answer))
    for call in new.calls:
        if call.id not in before:
            events.append(e.CallMade(end, call.kind, call.team, call.shot, call.message, call.answer))
    return events
