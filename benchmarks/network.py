"""Stand-ins, on loopback, for a network camera and for bad Wi-Fi."""

import base64
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


class MjpegServer:
    """Streams as phone apps do. `frames` is called for each viewer, and sets the pace."""

    def __init__(self, frames: Callable[[], Iterator[bytes]], login: str, port: int = 0) -> None:
        """`login` is user:password."""
        stopping = self._stopping = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if self.headers["Authorization"] != f"Basic {base64.b64encode(login.encode()).decode()}":
                    self.send_response(401)
                    self.send_header("WWW-Authenticate", 'Basic realm="camera"')
                    self.end_headers()
                    return
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                with suppress(OSError):
                    for jpeg in frames():
                        if stopping.is_set():
                            return
                        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                        self.wfile.write(head.encode() + jpeg + b"\r\n")

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.port = self._server.server_port

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()


class Link:
    """Passes connections on to another port, at a limited rate. While it is cut, they stall as on Wi-Fi."""

    def __init__(self, to_port: int, bits_per_s: float = float("inf")) -> None:
        self._to_port, self._bits_per_s = to_port, bits_per_s
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._is_up = threading.Event()
        self._is_up.set()
        self._free_s = 0.0
        self.passed_bytes = 0
        self.port: int = self._listener.getsockname()[1]

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.restore()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # closing alone does not end a wait in `accept`
        self._listener.close()

    def cut(self) -> None:
        self._is_up.clear()

    def restore(self) -> None:
        self._is_up.set()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._to_port))
                for source, sink in ((near, far), (far, near)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=(source, sink), daemon=True).start()

    def _copy(self, source: socket.socket, sink: socket.socket) -> None:
        with source, suppress(OSError):
            while data := source.recv(1 << 16):
                self._is_up.wait()
                self._free_s = max(self._free_s, time.monotonic()) + 8 * len(data) / self._bits_per_s
                time.sleep(max(0.0, self._free_s - time.monotonic()))
                sink.sendall(data)
                self.passed_bytes += len(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
