"""Writing the state machine's events to the game."""

import logging
from collections.abc import Iterable

from scorer.live.end.events import CallClosed, EndOver, Event
from scorer.live.journal import Journal
from scorer.rules import events as e
from scorer.rules.allowed import Refused
from scorer.rules.end import BLANK
from scorer.rules.game import Game
from scorer.session import Session
from scorer.storage.codec import RecordError

log = logging.getLogger(__name__)


def write_events(
    session: Session, game_id: str | None, events: Iterable[Event], journal: Journal | None
) -> None:
    """An event is dropped if the players have overruled it or moved on."""
    for event in events:
        game = session.snapshot.game
        if game is None or game.id != game_id:
            return
        try:
            _write(session, game, event, journal)
        except Refused as refusal:
            log.debug("Dropped: %s", refusal)
        except RecordError as fault:
            log.warning("%s", fault)


def _write(session: Session, game: Game, event: Event, journal: Journal | None) -> None:
    match event:
        case CallClosed(call, answer):
            recorded = [ruling for ruling in game.play.calls if call.is_recorded_as(ruling)]
            if recorded and recorded[-1].answer not in (answer, "dismissed"):
                session.apply(game.id, e.CallAnswered(recorded[-1].id, answer, by="camera"))
        case EndOver():
            reading = journal.reading(event.scored) if journal else None
            if event.is_entered and reading:
                session.attach_evidence(game.id, event.end, reading)
            elif reading:
                session.score_end(game.id, _scored(event, game), reading)
            elif not event.is_entered:
                session.apply(game.id, _scored(event, game))
        case _:
            session.apply(game.id, event)


def _scored(over: EndOver, game: Game) -> e.EndScored:
    score = (over.scored and over.scored.score) or BLANK
    team = next((colour for colour in game.terms.colours if colour == score.team), None)
    points = min(score.points, game.terms.pieces) if team else 0
    if over.doubt:
        return e.EndScored(
            over.end, team, points, "provisional", over.doubt.reason, over.doubt.message, by="camera"
        )
    return e.EndScored(over.end, team, points, by="camera")
