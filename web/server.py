"""Serving the app with waitress."""

import errno
import logging
import os
import socket
import threading
from contextlib import suppress
from typing import Any, Self

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from scorer.pictures.reading import MAX_BYTES
from web.stream import MOST_STREAMS

THREADS = MOST_STREAMS + 16  # so that requests are answered even when every stream is taken
MOST_CONNECTIONS = 400  # a browser opens up to six; under the 512 that select() takes on Windows
LARGEST_BODY_BYTES = MAX_BYTES * 5 // 4  # above the app's own limits, which give plainer refusals


class ServeError(Exception):
    """The message says what to do."""


def listen(host: str, port: int) -> socket.socket:
    """Take the port before anything else starts. Port 0 takes any free one."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if host == "localhost":  # which may resolve to ::1 first, where programs expect 127.0.0.1
            family, address = socket.AF_INET, ("127.0.0.1", port)
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError) as error:
        raise ServeError(f"{host} is not an address of this machine; leave out --host.") from error
    except OSError as error:
        messages: dict[int | None, str] = {
            errno.EADDRINUSE: f"Port {port} is in use, perhaps by another shotrock; stop that, or choose "
            "another with --port.",
            errno.EACCES: f"Port {port} needs special rights; choose one above 1023 with --port.",
            errno.EADDRNOTAVAIL: f"{host} is not an address of this machine; leave out --host.",
        }
        cause = os.strerror(error.errno or 0)
        raise ServeError(
            messages.get(error.errno, f"Cannot listen on {host}, port {port}: {cause}.")
        ) from error


class Server:
    """Answers in threads of its own while it is entered."""

    def __init__(self, app: Flask, listener: socket.socket) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self.host, self.port = listener.getsockname()[:2]
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            app,
            self._channels,
            sockets=[listener],
            server_name=self.host,
            threads=THREADS,
            connection_limit=MOST_CONNECTIONS,
            max_request_body_size=LARGEST_BODY_BYTES,
            outbuf_high_watermark=1_000_000,
            channel_request_lookahead=1,  # lets a stream see that its screen has gone
            channel_timeout=30,
            clear_untrusted_proxy_headers=False,  # the guard needs to see them
            ident="shotrock",
        )
        self._thread = threading.Thread(target=self._server.run, name="http", daemon=True)

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # a loop that is already awake closes the trigger before it is pulled
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join(timeout=5)
        self._server.task_dispatcher.set_thread_count(0)
