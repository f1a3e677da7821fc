"""How long a change takes to reach every open screen.

    python -m benchmarks.screens [--screens N] [--changes N]

A screen is an event stream from a real server on this machine, so Wi-Fi and drawing are not counted. The time
runs from sending the request until the last screen has read the new state. The exit status is 1 on a miss.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPResponse
from pathlib import Path

from benchmarks.served import NEW_GAME, Served

MAX_P95_MS = 200
ENDS = 8  # the game grows to this, and is then undone, so that the state keeps its usual size


def arrival_s(stream: HTTPResponse, revision: int) -> float:
    while line := stream.readline():
        if line.startswith(b"data: ") and json.loads(line[6:])["game"]["revision"] >= revision:
            return time.perf_counter()
    raise RuntimeError("A stream ended early.")


def delays_ms(screens: int, changes: int) -> list[tuple[float, float]]:
    """For each change: until its own answer came, and until the last screen had it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        readers = stack.enter_context(ThreadPoolExecutor(screens))
        server = stack.enter_context(Served(folder))
        game = server.ask("POST", "/games", NEW_GAME)[1]
        streams = []
        for _ in range(screens):
            connection = stack.enter_context(closing(server.connect()))
            connection.request("GET", "/api/v1/events")
            streams.append(connection.getresponse())
        delays = []
        for change in range(changes):
            arrivals = [readers.submit(arrival_s, stream, game["revision"] + 1) for stream in streams]
            end = {"end": game["next_end"], "team": "red", "points": 1}
            route, body = ("undo", {}) if change // ENDS % 2 else ("ends", end)
            sent_s = time.perf_counter()
            game = server.ask("POST", f"/games/{game['id']}/{route}", body)[1]
            answered_s = time.perf_counter()
            last_s = max(arrival.result() for arrival in arrivals)
            delays.append((1000 * (answered_s - sent_s), 1000 * (last_s - sent_s)))
        return delays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--screens", type=int, default=20)
    parser.add_argument("--changes", type=int, default=400)
    given = parser.parse_args()
    answered, reached = zip(*delays_ms(given.screens, given.changes), strict=True)
    p95_ms = statistics.quantiles(reached, n=20, method="inclusive")[-1]
    print(f"{given.changes} changes, {given.screens} screens")
    print(f"the request's own answer  median {statistics.median(answered):.1f} ms")
    print(
        f"the last screen           median {statistics.median(reached):.1f} ms, worst {max(reached):.1f} ms"
    )
    print(f"95th percentile           {p95_ms:.1f} ms (target: {MAX_P95_MS})")
    sys.exit(p95_ms > MAX_P95_MS)


if __name__ == "__main__":
    main()
