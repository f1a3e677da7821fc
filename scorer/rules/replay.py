"""From a game's events to the game as it stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scorer.rules import events as e
from scorer.rules.game import End, Game, Play, Ruling, Shot
from scorer.rules.ruleset import Colour
from scorer.rules.terms import Team, Terms


def replay(game_id: str, events: Sequence[e.Event], started_at: str = "") -> Game:
    """The first event is `Started`, and each later one was allowed when it came."""
    start = events[0]
    if not isinstance(start, e.Started):
        raise ValueError("A game begins with its start.")
    standing = _standing(events)
    sheet = _Sheet(start.terms)
    for revision, event in standing.items():
        sheet.note(revision, event)
    last_step = next((event for event in reversed(standing.values()) if e.is_step(event)), None)
    ends = sheet.ends()
    game = Game(
        game_id,
        len(events),
        sheet.terms,
        draw_winner=sheet.draw_winner,
        conceded_by=sheet.conceded_by,
        last_step=last_step,
        started_at=started_at,
    )
    counted = next(
        (
            count
            for count in range(sheet.terms.ends, len(ends))
            if replace(game, ends=ends[:count]).played_out
        ),
        len(ends),
    )
    return replace(game, ends=ends[:counted], set_aside=ends[counted:], play=sheet.play(counted + 1))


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


class _Sheet:
    """The score sheet while it is being filled in."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.draw_winner: Colour | None = None
        self.conceded_by: Colour | None = None
        self._scores: list[e.EndScored] = []
        self._plays: defaultdict[int, Play] = defaultdict(Play)
        self._answers: dict[int, e.Answer] = {}

    def note(self, revision: int, event: e.Event) -> None:
        match event:
            case e.Renamed((one, other)):
                teams = Team(self.terms.colours[0], one), Team(self.terms.colours[1], other)
                self.terms = replace(self.terms, teams=teams)
            case e.DrawWon(team):
                self.draw_winner = team
            case e.Conceded(team):
                self.conceded_by = team
            case e.EndScored():
                self._scores.append(event)
            case e.EndCorrected(end, team, points, by):
                picture = self._scores[end - 1].picture
                self._scores[end - 1] = e.EndScored(end, team, points, picture=picture, by=by)
            case e.StarterNamed(end, team, by):
                self._plays[end] = replace(self._plays[end], first=team, first_by=by)
            case e.ShotPlayed(end, team, at_s):
                self._plays[end] = replace(
                    self._plays[end], shots=(*self._plays[end].shots, Shot(team, at_s))
                )
            case e.ShotsCorrected(end, count):
                self._plays[end] = replace(self._plays[end], shots=self._recounted(end, count))
            case e.CallMade(end, kind, offender, shot, message, answer, by):
                call = Ruling(revision, end, kind, offender, shot, message, by, answer)
                self._plays[end] = replace(self._plays[end], calls=(*self._plays[end].calls, call))
            case e.CallAnswered(call_id, answer):
                self._answers[call_id] = answer
            case e.EndReplayed(end):
                old = self._plays[end]
                kept = replace(old, shots=(), calls=()) if old.first_by == "player" else Play()
                self._plays = defaultdict(Play, {n: play for n, play in self._plays.items() if n < end})
                self._plays[end] = replace(kept, replays=old.replays + 1)

    def ends(self) -> tuple[End, ...]:
        return tuple(
            End(s.end, s.team, s.points, s.state, s.by, self.play(s.end), s.reason, s.message, s.picture)
            for s in self._scores
        )

    def play(self, end: int) -> Play:
        play = self._plays[end]
        calls = tuple(replace(call, answer=self._answers.get(call.id, call.answer)) for call in play.calls)
        return replace(play, first=self._starter(end), calls=calls)

    def _starter(self, end: int) -> Colour | None:
        """The team that scored last starts; a blank end keeps the starter."""
        for number in range(end, 1, -1):
            known = self._plays[number].first or (
                self._scores[number - 2].team if number - 2 < len(self._scores) else None
            )
            if known:
                return known
        return self._plays[1].first or self.terms.first

    def _recounted(self, end: int, count: int) -> tuple[Shot, ...]:
        play = replace(self.play(end), shots=self._plays[end].shots[:count])
        while len(play.shots) < count:
            play = replace(play, shots=(*play.shots, Shot(play.due(self.terms) or self.terms.colours[0])))
        return play.shots
