"""The demo beside a real table: on a port of its own, so that none of it reaches the table's history."""

import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Self
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator

from scorer.session import Session
from shotrock.demo_game import Show, demo_setup
from shotrock.serving import Network, Parts
from web import Access, create_app
from web.hosts import url
from web.routes import live
from web.routes.demo import way_back_plugin
from web.server import Server, listen

IDLE_S = 10.0  # without a screen; the video then stops, so that it takes no time from a real game


def demo_parts(session: Session) -> Parts:
    show = Show(session)
    return Parts(show.loop, [live.plugin(show.loop.follower, is_demo=True)], [show.loop])


class DemoServer:
    """Listens from the first time that it is asked for, and plays only while a screen is watching."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._access = Access()
        self._lock = threading.Lock()
        self._serving, self._playing = ExitStack(), ExitStack()
        self._stopping = threading.Event()
        self._server: Server | None = None
        self._app: WSGIApplication | None = None
        self._table_port = self._open_answers = 0
        self._answered_s = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._serving.close()
        with self._lock:
            self._playing.close()

    def join_url(self, host: str, table_port: int) -> str:
        """For a screen that knows this machine as `host`."""
        with self._lock:
            if self._server is None:
                self._table_port = table_port
                listener = self._serving.enter_context(listen(self._network.host, 0))
                self._server = self._serving.enter_context(Server(self._answer, listener))
                threading.Thread(target=self._stop_when_idle, name="demo", daemon=True).start()
            return self._access.join_url(url(host, self._server.port))

    def _answer(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._lock:
            app = self._app = self._app or self._play()
            self._open_answers += 1
        return ClosingIterator(app(environ, start_response), self._answered)

    def _answered(self) -> None:
        with self._lock:
            self._open_answers, self._answered_s = self._open_answers - 1, time.monotonic()

    def _play(self) -> WSGIApplication:
        session = self._playing.enter_context(Session(None, demo_setup()))
        parts = demo_parts(session)
        for part in parts.running:
            self._playing.enter_context(part)
        plugins = [*parts.plugins, way_back_plugin(self._table_port)]
        names = self._network.names
        return create_app(
            session, access=self._access, camera=parts.camera, plugins=plugins, allowed_hosts=names
        )

    def _stop_when_idle(self) -> None:
        while not self._stopping.wait(IDLE_S / 2):
            with self._lock:
                if not self._open_answers and time.monotonic() - self._answered_s > IDLE_S:
                    self._playing.close()
                    self._app = None
