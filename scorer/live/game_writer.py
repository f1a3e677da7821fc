"""Keeping the game as the best story tells it. A guess is revised by taking back the shots from it on."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from scorer.live.judging import Verdict
from scorer.live.story.story import Call, Shot
from scorer.position import Position
from scorer.rules import events as e
from scorer.rules.allowed import Refused
from scorer.rules.game import Game, Play
from scorer.rules.ruleset import Colour
from scorer.session import Session
from scorer.session.evidence import Reading, stored_trace
from scorer.storage.codec import RecordError

MAX_ALTERNATIVES = 2

log = logging.getLogger(__name__)


def _shot_events(
    end: int, play: Play, shots: Sequence[Shot], seen: Position | None, game: Game
) -> Iterator[e.Event]:
    times = [shot.at_s and round(shot.at_s, 2) for shot in shots]
    pairs = zip(play.shots, shots, times, strict=False)
    kept = len([*takewhile(lambda pair: (pair[0].team, pair[0].at_s) == (pair[1].team, pair[2]), pairs)])
    if end != game.next_end:  # to an end that the players have entered, shots can only be added
        kept = len(play.shots)
    elif kept < len(play.shots):
        kept = min(kept, 2 * game.terms.pieces)
        yield e.ShotsCorrected(end, kept, by="camera")
    if not kept and shots and (play.shots or shots[0].team != play.first):
        yield e.StarterNamed(end, shots[0].team, by="camera")
    for shot, at_s in zip(shots[kept:], times[kept:], strict=True):
        yield e.ShotPlayed(end, shot.team, at_s, trace=shot.trace and stored_trace(shot.trace, seen))


def _call_events(end: int, play: Play, likely: Sequence[Call], possible: Sequence[Call]) -> Iterator[e.Event]:
    unmade, unmatched = (
        [call for call in likely if not call.ruling and call.answer != "dismissed"],
        list(possible),
    )
    for ruling in (one for one in play.calls if one.answer != "dismissed"):
        key = ruling.kind, ruling.team, ruling.shot
        call = next((one for one in unmatched if one.key == key and one.answer != "dismissed"), None)
        for calls in (unmade, unmatched):
            if call in calls:
                calls.remove(call)
        if call is None and ruling.by == "camera":
            yield e.CallAnswered(ruling.id, "dismissed", by="camera")
        elif call and call.answer == "done" and ruling.answer in (None, "put_back"):
            yield e.CallAnswered(ruling.id, "done", by="camera")
    for call in unmade:
        yield e.CallMade(end, call.kind, call.team, call.shot, call.message, call.answer)


class GameWriter:
    """An event is dropped if the players have overruled it or moved on."""

    def __init__(self, session: Session, game_id: str | None) -> None:
        self._session, self._game_id = session, game_id

    @property
    def _game(self) -> Game | None:
        game = self._session.snapshot.game
        return game if game and game.id == self._game_id else None

    def write(self, event: e.Event, reading: Reading | None = None) -> None:
        if (game := self._game) is None:
            return
        try:
            if isinstance(event, e.PictureAttached) and reading:
                self._session.attach_evidence(game.id, event.end, reading)
            elif isinstance(event, e.EndScored) and reading:
                self._session.score_end(game.id, event, reading)
            else:
                self._session.apply(game.id, event)
        except Refused as refusal:
            log.debug("Dropped: %s", refusal)
        except RecordError as fault:
            log.warning("%s", fault)

    def mirror(
        self,
        end: int,
        shots: Sequence[Shot],
        likely: Sequence[Call],
        possible: Sequence[Call],
        seen: Position | None,
    ) -> None:
        """A call is made when it is likely, and withdrawn when it is no longer possible."""
        if (game := self._game) and end <= len(game.plays):
            play = game.plays[end - 1]
            calls = _call_events(end, play, likely, possible) if end == game.next_end else ()
            for event in (*_shot_events(end, play, shots, seen, game), *calls):
                self.write(event)

    def record(self, verdict: Verdict, seen: Position | None, reading: Reading | None) -> None:
        """Of an end that the players have recorded, only the shots and the evidence are wanted."""
        calls = [replace(call, answer=call.answer or "done") for call in verdict.ending.calls]
        self.mirror(verdict.end, verdict.ending.story.shots, calls, calls, seen)
        if (game := self._game) is None:
            return
        if verdict.ending.story.is_entered or verdict.end <= len(game.ends):
            if reading:
                self.write(e.PictureAttached(verdict.end, None, by="camera"), reading)
            return
        (team, points), *others = (
            _in_game(one.team, one.points, game) for one in (verdict.score, *verdict.alternatives)
        )
        scored = e.EndScored(verdict.end, team, points, by="camera")
        if verdict.reason:
            alternatives = tuple(dict.fromkeys(one for one in others if one != (team, points)))[
                :MAX_ALTERNATIVES
            ]
            scored = replace(
                scored,
                state="provisional",
                reason=verdict.reason,
                message=verdict.message,
                alternatives=alternatives,
            )
        self.write(scored, reading)


def _in_game(team: str | None, points: int, game: Game) -> tuple[Colour | None, int]:
    colour = next((colour for colour in game.terms.colours if colour == team), None)
    return colour, min(points, game.terms.pieces) if colour else 0
