"""One connection to waitress, with the limits that waitress lacks. This leans on its internals.

Left to itself, it stores a whole body before the app sees the headers, closes on a client that is still
sending, and lets a client that stops reading hold a thread for good.
"""

import json
import socket
import time
from contextlib import suppress
from functools import partial
from typing import Any

from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask, WSGITask
from waitress.utilities import Error
from werkzeug.test import run_wsgi_app

from scorer.storage.codec import DiskFull
from web.guard import ADMIT_KEY, BODY_BYTES, too_large

MAX_LINGER_S = 60.0
STALL_S = 30  # without sending a byte, or taking one of its answer
MAX_SLOW_READERS = 8  # each holds a thread

_slow_readers: list["Channel"] = []  # the one that has waited longest first


class _Answer(Error):
    def __init__(self, status: str, headers: list[tuple[str, str]], body: bytes) -> None:
        self._response = status, headers, body

    @classmethod
    def of(cls, status: str, message: str) -> "_Answer":
        return cls(status, [("Content-Type", "application/json")], json.dumps({"error": message}).encode())

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        """The body is bytes, though the type stubs of waitress say text."""
        return self._response


class _Parser(HTTPRequestParser):
    def __init__(self, channel: HTTPChannel, adj: Adjustments) -> None:
        super().__init__(adj)
        self._channel = channel
        self._max_bytes: int | None = None

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError:  # from the temporary file
            self.error = _Answer.of("507 Insufficient Storage", str(DiskFull()))
        if not self.error and (self.chunked or self.content_length > BODY_BYTES):
            self._judge()
        if not self.error:
            return consumed
        with suppress(OSError):
            self.close()
        self.body_rcv, self.completed, self.expect_continue = None, True, False
        return len(data)

    def _judge(self) -> None:
        """Show the app the headers alone. It names the most that it will take, or its answer is a refusal."""
        if self._max_bytes is None:
            environ = WSGITask(self._channel, self).get_environment()  # type: ignore[arg-type]
            environ[ADMIT_KEY] = partial(setattr, self, "_max_bytes")
            body, status, headers = run_wsgi_app(self._channel.server.application, environ, buffered=True)
            if self._max_bytes is None:
                self.error = _Answer(status, list(headers), b"".join(body))
        elif self.body_rcv and len(self.body_rcv) > self._max_bytes:  # a chunked body states no length
            self.error = _Answer.of("413 Content Too Large", too_large(self._max_bytes))


class _Refusal(ErrorTask):
    def execute(self) -> None:
        assert isinstance(self.channel, Channel)
        self.channel.must_linger = True
        super().execute()


class Channel(HTTPChannel):
    """After a refusal it discards what the client still sends, so that the client sees why."""

    error_task_class = _Refusal
    must_linger = False
    _linger_until_s: float | None = None
    _unsent_since = 0.0, 0.0  # `last_activity`, and when an answer was first seen waiting after it

    def __init__(self, server: Any, sock: socket.socket, addr: Any, adj: Adjustments, map: Any) -> None:
        super().__init__(server, sock, addr, adj, map)
        self.parser_class = partial(_Parser, self)  # type: ignore[assignment]
        if len(map) >= adj.connection_limit:  # waitress would now turn everybody else away
            others = (other for other in map.values() if isinstance(other, Channel) and other is not self)
            min(others, key=lambda other: (other._is_at_work, other.last_activity))._hang_up()

    @property
    def _is_at_work(self) -> bool:
        """Whether its client waits for us, and not we for it."""
        return bool(self.requests) and not self.total_outbufs_len

    def received(self, data: bytes) -> bool:
        if self._linger_until_s is None:
            return super().received(data)
        self.will_close = time.monotonic() > self._linger_until_s
        return True

    def writable(self) -> bool:
        """Asked at least once a second."""
        if not self.total_outbufs_len or self._unsent_since[0] != self.last_activity:
            self._unsent_since = self.last_activity, time.monotonic()
        elif time.monotonic() - self._unsent_since[1] > STALL_S:
            self._hang_up()
        return super().writable()

    def handle_close(self) -> None:
        if self.must_linger and self._linger_until_s is None and self.socket:
            self._linger_until_s, self.will_close = time.monotonic() + MAX_LINGER_S, False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                return
        super().handle_close()

    def _flush_outbufs_below_high_watermark(self) -> None:
        """Where a thread waits for its client to read."""
        if self.total_outbufs_len <= self.adj.outbuf_high_watermark:
            return
        _slow_readers.append(self)
        try:
            for stalled in _slow_readers[:-MAX_SLOW_READERS]:
                stalled._hang_up()
            super()._flush_outbufs_below_high_watermark()  # type: ignore[misc]
        finally:
            _slow_readers.remove(self)

    def _hang_up(self) -> None:
        """Safe from any thread: the loop finds the socket broken, and closes it."""
        if connection := self.socket:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
