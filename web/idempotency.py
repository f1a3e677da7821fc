"""A write that is sent again with the same Idempotency-Key gets the first answer, and is done once."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field

from flask import Flask, Response, abort, g, request

from web.guard import READS

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 100
KEPT_ANSWERS = 200  # far more than the screens of one table can have in doubt
PATIENCE_S = 10.0  # a repeat holds a thread while the first is still at work


@dataclass
class _Attempt:
    done: threading.Event = field(default_factory=threading.Event)
    answer: tuple[bytes, int, list[tuple[str, str]]] | None = None


class Idempotency:
    """Answers are kept in memory. After a restart, `if_revision` still stops a game's write being doubled."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._attempts: OrderedDict[tuple[str, str, str], _Attempt] = OrderedDict()

    def install(self, app: Flask) -> None:
        """After the guard, so that only a screen that may write can fetch an answer."""
        app.before_request(self._begin)
        app.after_request(self._keep)
        app.teardown_request(self._end)

    def _begin(self) -> Response | None:
        given = request.headers.get(HEADER)
        if not given or request.method in READS:
            return None
        if len(given) > MAX_KEY_LENGTH:
            abort(400, f"An {HEADER} has at most {MAX_KEY_LENGTH} characters.")
        key, own = (given, request.method, request.path), _Attempt()
        while (first := self._claim(key, own)) is not own:
            if not first.done.wait(PATIENCE_S):
                abort(503, "The same request is still at work; send it again in a moment.")
            if first.answer:
                return Response(*first.answer)
        g.attempt = key, own
        return None

    def _claim(self, key: tuple[str, str, str], own: _Attempt) -> _Attempt:
        with self._lock:
            first = self._attempts.setdefault(key, own)
            if len(self._attempts) > KEPT_ANSWERS:
                self._attempts.popitem(last=False)
            return first

    def _keep(self, response: Response) -> Response:
        """A refusal changed nothing, so its repeat is judged afresh. A cookie is for one client alone."""
        is_success = response.status_code < 400
        if (
            "attempt" in g
            and is_success
            and not response.is_streamed
            and "Set-Cookie" not in response.headers
        ):
            g.attempt[1].answer = response.get_data(), response.status_code, list(response.headers)
        return response

    def _end(self, _: BaseException | None) -> None:
        if "attempt" in g:
            key, own = g.pop("attempt")
            if own.answer is None:
                with self._lock:
                    self._attempts.pop(key, None)
            own.done.set()
