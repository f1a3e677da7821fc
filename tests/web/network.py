"""A bad network, as WSGI middleware, so that it is the same for every browser."""

import threading
import time

from web.guard import ADMIT_KEY


class Network:
    def __init__(self, app):
        self._app = app
        self.is_open = threading.Event()  # while it is not, writes are done but their answers wait
        self.is_open.set()
        self.has_stream = True  # without it, screens learn nothing of each other
        self.delay_s = lambda: 0
        self.loses_answer = lambda: False
        self.writes = 0

    def __call__(self, environ, start_response):
        if environ["PATH_INFO"].endswith("/events"):
            return self._streamed(self._app(environ, start_response))
        if environ["REQUEST_METHOD"] == "GET" or ADMIT_KEY in environ:
            return self._app(environ, start_response)
        time.sleep(self.delay_s())
        answer = b"".join(self._app(environ, start_response))
        self.writes += 1
        self.is_open.wait(60)
        time.sleep(self.delay_s())
        return iter([answer[:1] if self.loses_answer() else answer])  # cut short, so the connection is closed

    def _streamed(self, states):
        try:
            for state in states:
                time.sleep(self.delay_s())
                if self.has_stream:
                    yield state
        finally:
            states.close()
