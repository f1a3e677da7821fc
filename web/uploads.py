"""Answers for uploads that never reach the app, since waitress stores a body before it passes it on.

Left to itself it closes on a client that is still sending, which then sees a reset and not the reason.
"""

import json
import socket
import time
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask
from waitress.utilities import Error, RequestEntityTooLarge

MAX_BODY_BYTES = 600_000_000  # above the routes' own limits, which give more exact refusals
MAX_LINGER_S = 60.0


class _JsonError(Error):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        """The body is bytes, though the type stubs of waitress say text."""
        body = json.dumps({"error": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _TooLarge(_JsonError):
    code, reason = 413, "Content Too Large"


class _DiskFull(_JsonError):
    code, reason = 507, "Insufficient Storage"


class _Parser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError:  # from the temporary file
            with suppress(OSError):
                self.close()
            self.error = _DiskFull("The disk is full; free some space, then try again.")
            self.body_rcv, self.completed, consumed = None, True, len(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = _TooLarge(f"This is too large; no upload may be over {MAX_BODY_BYTES // 10**6} MB.")
            self.expect_continue, consumed = False, len(data)
        return consumed


class _Refusal(ErrorTask):
    def execute(self) -> None:
        assert isinstance(self.channel, LingeringChannel)
        self.channel.must_linger = True
        super().execute()


class LingeringChannel(HTTPChannel):
    """After a refusal, it discards what the client still sends, until the client closes."""

    parser_class = _Parser
    error_task_class = _Refusal
    must_linger = False
    _linger_until_s: float | None = None

    def received(self, data: bytes) -> bool:
        if self._linger_until_s is None:
            return super().received(data)
        self.will_close = time.monotonic() > self._linger_until_s
        return True

    def handle_close(self) -> None:
        if self.must_linger and self._linger_until_s is None and self.socket:
            self._linger_until_s, self.will_close = time.monotonic() + MAX_LINGER_S, False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                return
        super().handle_close()
