"""From a game's events to the game as it stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scorer.rules import events as e
from scorer.rules.game import End, Game, Play, Ruling, Shot
from scorer.rules.ruleset import Colour
from scorer.rules.terms import GameConfig


def replay(game_id: str, events: Sequence[e.Event], started_at: str = "") -> Game:
    """The first event is `Started`, and each later one was allowed when it came."""
    start = events[0]
    if not isinstance(start, e.Started):
        raise ValueError("A game begins with its start.")
    standing = _standing(events)
    card = _ScoreCard(start.terms)
    for revision, event in standing.items():
        card.note(revision, event)
    last_step = next((revision for revision in reversed(standing) if e.is_step(standing[revision])), None)
    ends = card.ends()
    game = Game(
        game_id,
        len(events),
        card.terms,
        draw_winner=card.draw_winner,
        conceded_by=card.conceded_by,
        last_step=standing[last_step] if last_step else None,
        started_at=started_at,
        last_step_revision=last_step,
        voided=card.voided,
    )
    counted = next(
        (count for count in range(card.terms.ends, len(ends)) if replace(game, ends=ends[:count]).played_out),
        len(ends),
    )
    return replace(game, ends=ends[:counted], set_aside=ends[counted:], play=card.play(counted + 1))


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


class _ScoreCard:
    """The game while its events are being applied."""

    def __init__(self, terms: GameConfig) -> None:
        self.terms = terms
        self.draw_winner: Colour | None = None
        self.conceded_by: Colour | None = None
        self.voided = False
        self._ends: list[End] = []  # without their play, which later events may still change
        self._plays: defaultdict[int, Play] = defaultdict(Play)
        self._withdrawn_starters: dict[int, Colour | None] = {}
        self._answers: dict[int, e.Answer] = {}

    def note(self, revision: int, event: e.Event) -> None:
        match event:
            case e.Renamed():
                self._rename(event)
            case e.DrawWon(team):
                self.draw_winner = team
            case e.Conceded(team):
                self.conceded_by = team
            case e.Voided(voided):
                self.voided = voided
            case e.EndScored() | e.EndCorrected() | e.PictureAttached():
                self._note_end(event)
            case e.StarterNamed() | e.ShotPlayed() | e.ShotsCorrected() | e.CallMade():
                self._plays[event.end] = self._play_after(revision, event)
            case e.CallAnswered(call_id, answer):
                self._answers[call_id] = answer
            case e.EndReplayed(end):
                old = self._plays[end]
                kept = replace(old, shots=(), calls=()) if old.first_by == "player" else Play()
                self._plays = defaultdict(Play, {n: play for n, play in self._plays.items() if n < end})
                self._plays[end] = replace(kept, replays=old.replays + 1)

    def _rename(self, event: e.Renamed) -> None:
        players = event.players or [team.players for team in self.terms.teams]
        one, other = (
            replace(team, name=event.names[side], players=players[side])
            for side, team in enumerate(self.terms.teams)
        )
        self.terms = replace(self.terms, teams=(one, other))

    def _note_end(self, event: e.EndScored | e.EndCorrected | e.PictureAttached) -> None:
        ends, index = self._ends, event.end - 1
        match event:
            case e.EndScored(number, team, points, state, reason, message, picture, by):
                end = End(number, team, points, state, by, Play(), reason, message, picture)
                ends.append(replace(end, evidence=event.evidence, by_hand=not (event.evidence or picture)))
            case e.EndCorrected(_, team, points, by):
                ends[index] = replace(
                    ends[index], team=team, points=points, state="final", by=by, reason=None, message=""
                )
            case e.PictureAttached(_, picture, evidence) if index < len(ends):  # else its end was undone
                ends[index] = replace(ends[index], picture=picture, evidence=evidence)

    def _play_after(
        self, revision: int, event: e.StarterNamed | e.ShotPlayed | e.ShotsCorrected | e.CallMade
    ) -> Play:
        play = self._plays[event.end]
        match event:
            case e.StarterNamed(_, team, by):
                return replace(play, first=team, first_by=by)
            case e.ShotPlayed(end, team, at_s):
                if self._withdrawn_starters.pop(end, None) == team and play.first is None:
                    play = replace(play, first=team, first_by="camera")  # version 1 did not name it again
                return replace(play, shots=(*play.shots, Shot(team, at_s, event.trace)))
            case e.ShotsCorrected(end, 0, "camera") if play.first_by == "camera":
                self._withdrawn_starters[end] = play.first
                return replace(play, shots=(), first=None, first_by=None)  # its only ground was a shot
            case e.ShotsCorrected(end, count):
                return replace(play, shots=self._recounted(end, count))
        call = Ruling(
            revision, event.end, event.kind, event.team, event.shot, event.message, event.by, event.answer
        )
        return replace(play, calls=(*play.calls, call))

    def ends(self) -> tuple[End, ...]:
        return tuple(replace(end, play=self.play(end.number)) for end in self._ends)

    def play(self, end: int) -> Play:
        play = self._plays[end]
        calls = tuple(replace(call, answer=self._answers.get(call.id, call.answer)) for call in play.calls)
        return replace(play, first=self._starter(end), calls=calls)

    def _starter(self, end: int) -> Colour | None:
        """The team that scored last starts; a blank end keeps the starter."""
        for number in range(end, 1, -1):
            known = self._plays[number].first or (
                self._ends[number - 2].team if number - 2 < len(self._ends) else None
            )
            if known:
                return known
        return self._plays[1].first or self.terms.first

    def _recounted(self, end: int, count: int) -> tuple[Shot, ...]:
        play = replace(self.play(end), shots=self._plays[end].shots[:count])
        while len(play.shots) < count:
            play = replace(play, shots=(*play.shots, Shot(play.due(self.terms) or self.terms.colours[0])))
        return play.shots
