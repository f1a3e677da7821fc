"""Serving the app with waitress, over http and https."""

import errno
import functools
import logging
import os
import socket
import ssl
import sys
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.server import create_server

from web.channel import MAX_SLOW_READERS, STALL_S, Channel
from web.hosts import HTTPS_PORT_KEY
from web.routes.stream import MAX_STREAMS
from web.tls_proxy import TlsProxy

if TYPE_CHECKING:
    from web.certificate import Certificate

THREADS = MAX_STREAMS + MAX_SLOW_READERS + 16  # so that requests are answered when those are all taken
MAX_CONNECTIONS = 400  # a browser opens up to six; under the 512 that select() takes on Windows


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


@dataclass(frozen=True)
class Https:
    listener: socket.socket
    folder: Path  # for the certificate

    @functools.cached_property
    def _certificate(self) -> "Certificate":
        from web.certificate import Certificate  # slow to import, and most tables never need it

        return Certificate(self.folder)

    def context_for(self, address: str) -> ssl.SSLContext:
        return self._certificate.context_for(address)


class Server:
    """Answers in threads of its own while it is entered."""

    def __init__(self, app: WSGIApplication, listener: socket.socket, https: Https | None = None) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self.host, self.port = listener.getsockname()[:2]
        self.https_port: int | None = https.listener.getsockname()[1] if https else None
        self._app = app
        self._proxy: TlsProxy | None = None
        listeners = [listener]
        if https:
            listeners.append(listen("127.0.0.1", 0))
            self._proxy = TlsProxy(https.listener, listeners[1].getsockname()[1], https.context_for)
        self._channels: dict[int, Any] = {}
        self._server = create_server(
            self._answer,
            self._channels,
            sockets=listeners,
            server_name=self.host,
            threads=THREADS,
            connection_limit=MAX_CONNECTIONS,
            max_request_header_size=1 << 16,
            max_request_body_size=sys.maxsize,  # each route has its own limit
            recv_bytes=1 << 16,  # a camera's frame in one or two reads
            outbuf_high_watermark=250_000,
            channel_request_lookahead=1,  # lets a stream see that its screen has gone
            channel_timeout=STALL_S,
            clear_untrusted_proxy_headers=False,  # the guard needs to see them
            ident="shotrock",
        )
        self._acceptors = [self._channels[each.fileno()] for each in listeners]
        for acceptor in self._acceptors:
            acceptor.channel_class = Channel
        self._thread = threading.Thread(target=self._server.run, name="http", daemon=True)
        self._running = ExitStack()

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def __enter__(self) -> Self:
        self._thread.start()
        if self._proxy:
            self._running.enter_context(self._proxy)
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
        with suppress(OSError):  # a loop that is already awake closes the trigger before it is pulled
            self._acceptors[0].trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join(timeout=5)
        self._acceptors[0].task_dispatcher.set_thread_count(0)

    def _answer(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """To the app, SERVER_PORT is always the http port, so that one cookie joins both."""
        environ[HTTPS_PORT_KEY] = self.https_port
        if self._proxy and environ["SERVER_PORT"] == str(self._proxy.backend_port):
            # Otherwise every phone would pass for this machine itself, which needs no PIN.
            client = self._proxy.client_address(int(environ["REMOTE_PORT"]))
            environ |= {"REMOTE_ADDR": client, "REMOTE_HOST": client, "SERVER_PORT": str(self.port)}
            environ["wsgi.url_scheme"] = "https"
        return self._app(environ, start_response)
