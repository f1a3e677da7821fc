"""The session's state, once or as server-sent events."""

import json
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from functools import lru_cache

from flask import Blueprint, Response, abort, request

from scorer.session import Session, Snapshot
from scorer.storage.serialisers import Json, game_json, last_traced_shot, shots_json
from web.guard import open_to_all
from web.site import API

MAX_STREAMS = 48  # each holds one of the server's threads
HEARTBEAT_S = 5.0  # the page counts on this to notice silence
LIFETIME_S = 600.0  # a sleeping tablet may never close its stream
RETRY_MS = 1000


def state_routes(session: Session) -> Blueprint:
    blueprint = Blueprint("stream", __name__, url_prefix=API)
    places = threading.Semaphore(MAX_STREAMS)
    run = secrets.token_hex(4)  # serials start again with each run

    @lru_cache(maxsize=1)  # one encoding serves every screen
    def encoded(snapshot: Snapshot) -> str:
        setup = snapshot.table_setup
        state = {
            "run": run,
            "serial": snapshot.serial,
            "game": snapshot.game and game_json(snapshot.game),
            "table": {
                "game": setup.rules.name,
                "teams": setup.teams,
                "pieces": setup.pieces,
                "house_mm": setup.house_mm,
                "piece_mm": setup.piece_mm,
                "piece_height_mm": setup.piece_height_mm,
            },
        }
        slots = {name: slot.to_json() for name, slot in snapshot.slots.items()}
        return json.dumps(slots | state, separators=(",", ":"))

    def follow(is_gone: Callable[[], bool]) -> Iterator[str]:
        snapshot = session.snapshot
        yield f"data: {encoded(snapshot)}\nretry: {RETRY_MS}\n\n"
        # With no place left the stream just ends, and the browser's retries become polling.
        if not places.acquire(blocking=False):
            return
        try:
            until_s = time.monotonic() + LIFETIME_S
            while time.monotonic() < until_s:
                snapshot = session.wait(snapshot.serial, HEARTBEAT_S)
                if session.closed or is_gone():
                    return
                yield f"data: {encoded(snapshot)}\n\n"
        finally:
            places.release()

    @blueprint.get("/state")
    @open_to_all
    def state() -> Response:
        return Response(encoded(session.snapshot), mimetype="application/json")

    @blueprint.get("/state/last-shot")
    @open_to_all
    def last_shot() -> Json:
        game = session.snapshot.game
        if not (game and (last := last_traced_shot(game))):
            abort(404, "The camera has seen no shot to replay.")
        return shots_json(game, last["end"])

    @blueprint.get("/events")
    @open_to_all
    def events() -> Response:
        is_gone = request.environ.get("waitress.client_disconnected", lambda: False)
        return Response(follow(is_gone), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})

    return blueprint
