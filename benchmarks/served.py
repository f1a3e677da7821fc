"""A real `shotrock serve` on this machine's loopback, for the benchmarks and tests that need one."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

PATIENCE_S = 60
SHOTROCK = (sys.executable, "-m", "shotrock")
NEW_GAME = {"game": "table", "ends": 999, "teams": [{"colour": "red"}, {"colour": "blue"}], "first": "red"}


class Served:
    """It answers once it has been made, and is killed on leaving."""

    def __init__(
        self,
        folder: Path,
        port: int = 0,
        flags: Sequence[str] = ("--camera", "none"),
        program: Sequence[str] = SHOTROCK,
    ) -> None:
        command = [
            *program,
            "serve",
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--data-dir",
            str(folder),
            *flags,
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        address = re.search(r":(\d+)$", self.process.stdout.readline())
        if address is None:
            self.kill()
            raise RuntimeError("shotrock serve did not start.")
        self.port = int(address[1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        assert self.process.stdout
        self.process.stdout.close()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def ask(
        self, method: str, path: str, body: object = None, mimetype: str | None = None
    ) -> tuple[int, Any]:
        """The status and the JSON. A body of bytes is sent as it is."""
        connection = self.connect()
        try:
            content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
            headers = {"Content-Type": mimetype or "application/json"}
            connection.request(method, f"/api/v1{path}", content, headers)
            answer = connection.getresponse()
            return answer.status, json.load(answer)
        finally:
            connection.close()
