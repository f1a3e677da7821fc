"""From a game's events to the game as it stands, in time that is linear in their number."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from scorer.rules import events as e
from scorer.rules.game import End, Game, Play, Ruling, Shot
from scorer.rules.ruleset import Colour
from scorer.rules.terms import GameConfig

_COLOURED = ("team", "colour", "colours", "first", "alternatives")  # the fields that name a team


def replay(game_id: str, events: Sequence[e.Event], started_at: str = "") -> Game:
    """The first event is `Started`, and each later one was allowed when it came."""
    start = events[0]
    if not isinstance(start, e.Started):
        raise ValueError("A game begins with its start.")
    standing, terms = _in_last_terms(_standing(events), start.terms)
    card = _ScoreCard(terms)
    for revision, event in standing.items():
        card.note(revision, event)
    last_step = next((revision for revision in reversed(standing) if e.is_step(standing[revision])), None)
    plays, counted = card.plays(), card.ends_that_count()
    ends = tuple(replace(end, play=play) for end, play in zip(card.ends, plays, strict=False))
    return Game(
        game_id,
        len(events),
        card.terms,
        ends=ends[:counted],
        play=plays[counted],
        set_aside=ends[counted:],
        draw_winner=card.draw_winner,
        conceded_by=card.conceded_by,
        last_step=standing[last_step] if last_step else None,
        started_at=started_at,
        last_step_revision=last_step,
        voided=card.voided,
    )


def _standing(events: Sequence[e.Event]) -> dict[int, e.Event]:
    """The events that have not been undone, by revision."""
    standing: dict[int, e.Event] = {}
    steps: list[int] = []
    for revision, event in enumerate(events, start=1):
        if isinstance(event, e.Undone):
            del standing[steps.pop()]
            continue
        standing[revision] = event
        if e.is_step(event):
            steps.append(revision)
    return standing


def _in_last_terms(events: dict[int, e.Event], terms: GameConfig) -> tuple[dict[int, e.Event], GameConfig]:
    """As if the game had been started with the colours and pieces that it was last given."""
    retold: dict[int, e.Event] = {}
    for revision, event in events.items():
        if isinstance(event, e.TermsChanged):
            names = dict(zip(terms.colours, event.colours, strict=True))
            retold = {number: _recoloured(one, names) for number, one in retold.items()}
            terms = replace(_recoloured(terms, names), pieces=event.pieces)
        retold[revision] = event
    return retold, terms


def _recoloured(value: Any, names: dict[Colour, Colour], is_colour: bool = False) -> Any:
    if isinstance(value, tuple):
        return tuple(_recoloured(part, names, is_colour) for part in value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = {
            one.name: _recoloured(getattr(value, one.name), names, one.name in _COLOURED)
            for one in fields(value)
        }
        return replace(value, **parts)
    return names.get(value, value) if is_colour else value


@dataclass
class _Notes:
    """One end's play, while its events are being applied."""

    first: Colour | None = None
    first_by: e.Source | None = None
    seen: list[Shot] = field(default_factory=list)
    counted: int = 0  # shots after those, which nobody saw: whose they were follows from the starter
    calls: list[Ruling] = field(default_factory=list)
    replays: int = 0

    @property
    def starter(self) -> Colour | None:
        return self.first or (self.seen[0].team if self.seen else None)

    def shots(self, first: Colour | None, terms: GameConfig) -> tuple[Shot, ...]:
        shots = tuple(self.seen)
        for _ in range(self.counted):
            shots += (Shot(Play(first, shots=shots).due(terms) or terms.colours[0]),)
        return shots


class _ScoreCard:
    """The game while its events are being applied."""

    def __init__(self, terms: GameConfig) -> None:
        self.terms = terms
        self.draw_winner: Colour | None = None
        self.conceded_by: Colour | None = None
        self.voided = False
        self.ends: list[End] = []  # without their play, which later events may still change
        self._notes: defaultdict[int, _Notes] = defaultdict(_Notes)
        self._answers: dict[int, e.Answer] = {}

    def note(self, revision: int, event: e.Event) -> None:
        match event:
            case e.Renamed(names, players=players):
                self.terms = self.terms.with_names(names, players)
            case e.PlayerRenamed(name, new_name):
                self.terms = self.terms.with_player_renamed(name, new_name)
            case e.DrawWon(team):
                self.draw_winner = team
            case e.Conceded(team):
                self.conceded_by = team
            case e.Voided(voided):
                self.voided = voided
            case e.EndScored() | e.EndCorrected() | e.PictureAttached():
                self._note_end(event)
            case e.StarterNamed() | e.ShotPlayed() | e.ShotsCorrected() | e.CallMade():
                self._note_play(revision, event)
            case e.CallAnswered(call_id, answer):
                self._answers[call_id] = answer
            case e.EndReplayed(end):
                old = self._notes[end]
                kept = _Notes(old.first, "player") if old.first_by == "player" else _Notes()
                for later in [number for number in self._notes if number > end]:
                    del self._notes[later]
                self._notes[end] = replace(kept, replays=old.replays + 1)

    def _note_end(self, event: e.EndScored | e.EndCorrected | e.PictureAttached) -> None:
        ends, index = self.ends, event.end - 1
        match event:
            case e.EndScored(number, team, points, state, reason, message, picture, by):
                end = End(number, team, points, state, by, Play(), reason, message, picture)
                ends.append(
                    replace(
                        end,
                        evidence=event.evidence,
                        alternatives=event.alternatives,
                        by_hand=event.is_by_hand,
                    )
                )
            case e.EndCorrected(_, team, points, by):
                ends[index] = replace(
                    ends[index],
                    team=team,
                    points=points,
                    state="final",
                    by=by,
                    reason=None,
                    message="",
                    alternatives=(),
                )
            case e.PictureAttached(_, picture, evidence) if index < len(ends):  # else its end was undone
                ends[index] = replace(ends[index], picture=picture, evidence=evidence)

    def _note_play(
        self, revision: int, event: e.StarterNamed | e.ShotPlayed | e.ShotsCorrected | e.CallMade
    ) -> None:
        notes = self._notes[event.end]
        match event:
            case e.StarterNamed(_, team, by):
                notes.first, notes.first_by = team, by
            case e.ShotPlayed(end, team, at_s):
                if notes.counted:  # a shot that was seen settles those before it
                    notes.seen, notes.counted = list(notes.shots(self._starter(end), self.terms)), 0
                notes.seen.append(Shot(team, at_s, event.trace))
            case e.ShotsCorrected(_, count, by):
                del notes.seen[count:]
                notes.counted = count - len(notes.seen)
                if count == 0 and by == notes.first_by == "camera":  # its only ground was a shot
                    notes.first = notes.first_by = None
            case e.CallMade(end, kind, team, shot, message, answer, by):
                notes.calls.append(Ruling(revision, end, kind, team, shot, message, by, answer))

    def ends_that_count(self) -> int:
        lead = 0
        for end in self.ends:
            lead += end.points if end.team == self.terms.colours[0] else -end.points
            if self.terms.is_played_out(end.number, is_level=lead == 0):
                return end.number
        return len(self.ends)

    def plays(self) -> list[Play]:
        """Of every end, and then of the next."""
        plays, first = [], self.terms.first
        for number in range(1, len(self.ends) + 2):
            notes, first = self._notes[number], self._new_starter(number) or first
            calls = tuple(
                replace(call, answer=self._answers.get(call.id, call.answer)) for call in notes.calls
            )
            plays.append(Play(first, notes.first_by, notes.shots(first, self.terms), calls, notes.replays))
        return plays

    def _new_starter(self, end: int) -> Colour | None:
        """The team that scored last starts. None after a blank end, which keeps the starter."""
        return self._notes[end].starter or (
            self.ends[end - 2].team if 2 <= end < len(self.ends) + 2 else None
        )

    def _starter(self, end: int) -> Colour | None:
        return next(filter(None, map(self._new_starter, range(end, 0, -1))), self.terms.first)
