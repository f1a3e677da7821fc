"""Posts what happens in games to another program. A slow or dead listener never delays play."""

import json
import logging
import threading
import urllib.request
from collections import deque
from collections.abc import Iterator
from http.client import HTTPException
from typing import Self
from urllib.parse import quote, urlsplit

from scorer.rules import events as e
from scorer.rules import words
from scorer.rules.game import End, Game
from scorer.session import Session
from scorer.storage.serialisers import Json, game_json, shots_json

TIMEOUT_S = 3.0
MAX_WAITING = 100  # posts; past that the oldest are dropped, since each carries the whole game


def named_events(before: Game | None, event: e.Event, game: Game) -> Iterator[Json]:
    """What a listener is told about one event."""
    if before is None:
        yield {"event": "game_started"}
        return
    if isinstance(event, e.ShotPlayed):
        yield {"event": "shot", "end": event.end, **shots_json(game, event.end)["shots"][-1]}
    if isinstance(event, e.CallMade):
        about = {"end": event.end, "shot": event.shot, "kind": event.kind, "team": event.team}
        yield {"event": "call", **about, "message": words.call_sentence(game, game.play.calls[-1])}
    yield from _end_events(before, event, game)
    if game.finished and (before.result, before.winner) != (game.result, game.winner):
        yield {"event": "game_finished", "result": game.result, "winner": game.winner}


def _end_events(before: Game, event: e.Event, game: Game) -> Iterator[Json]:
    def about(end: End) -> Json:
        return {"end": end.number, "team": end.team, "points": end.points, "state": end.state, "by": end.by}

    step = before.last_step if isinstance(event, e.Undone) else event
    if isinstance(step, e.EndScored) and step is event:
        yield {"event": "end_scored", **about(game.ends[step.end - 1])}
    elif isinstance(step, e.EndScored):
        yield {"event": "end_undone", "end": step.end}
    elif isinstance(step, e.EndCorrected):
        yield {"event": "end_corrected", **about(game.ends[step.end - 1])}


class Webhook:
    """Posts in order from a thread of its own while it is entered. A post that fails is not sent again."""

    def __init__(self, session: Session, url: str) -> None:
        """Raises ValueError, with one sentence."""
        self._session, self._url = session, _checked(url)
        self._waiting: deque[tuple[Json, Game]] = deque(maxlen=MAX_WAITING)
        self._news = threading.Condition()
        self._is_open = True
        self._thread = threading.Thread(target=self._deliver, name="webhook", daemon=True)
        # Neither redirects nor proxies: the games go to the address that was given, and nowhere else.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())

    def __enter__(self) -> Self:
        self._unsubscribe = self._session.subscribe_to_games(self._hear)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._unsubscribe()
        with self._news:
            self._is_open = False
            self._news.notify()
        self._thread.join(timeout=1)

    def _hear(self, before: Game | None, event: e.Event, game: Game) -> None:
        with self._news:
            self._waiting.extend((named, game) for named in named_events(before, event, game))
            self._news.notify()

    def _deliver(self) -> None:
        last_fault = None
        while True:
            with self._news:
                self._news.wait_for(lambda: self._waiting or not self._is_open)
                if not self._waiting:
                    return
                named, game = self._waiting.popleft()
            fault = self._post(named | {"game": game_json(game)})
            if fault and fault != last_fault:  # the path may be a secret, so only the host is named
                logging.getLogger(__name__).warning(
                    "The webhook at %s: %s", urlsplit(self._url).hostname, fault
                )
            last_fault = fault

    def _post(self, body: Json) -> str | None:
        """What went wrong, if anything."""
        headers = {"Content-Type": "application/json", "User-Agent": "shotrock"}
        request = urllib.request.Request(self._url, json.dumps(body).encode(), headers)
        try:
            with self._opener.open(request, timeout=TIMEOUT_S) as answer:
                return None if answer.status < 300 else f"it answered {answer.status}"
        except (OSError, HTTPException) as error:
            return str(error)


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        is_valid = (
            parts.scheme in ("http", "https") and (parts.hostname or "").encode("idna") and parts.port != 0
        )
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ValueError("--webhook takes an address that begins with http:// or https://.")
    if parts.username is not None:
        raise ValueError("--webhook takes no user name or password; put a secret in the path or the query.")
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    return parts._replace(path=path, query=query).geturl()
