"""What 1,000 stored games cost, beside one: start-up and each kind of request.

    python -m benchmarks.history [--games N]

Each game has eight ends with all their shots, as a camera stores them. The two servers take turns, and
medians are compared. The exit status is 1 on a miss.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.served import NEW_GAME, Served
from scorer.record.codec import Entry
from scorer.rules.events import EndScored, Event, ShotPlayed, Started
from scorer.rules.terms import Team, Terms
from scorer.table import Table

MOST_RATIO = 1.5
STARTS, ROUNDS = 7, 150
SHOWN = "0"

Timings = defaultdict[str, list[float]]


def store_games(folder: Path, count: int) -> None:
    terms = Terms("table", 10, 8, (Team("red", "Ants"), Team("blue", "Bees")), "red")
    events: list[Event] = [Started(terms)]
    for end in range(1, 9):
        events += [ShotPlayed(end, terms.colours[shot % 2], 9.5 * shot) for shot in range(16)]
        events.append(EndScored(end, terms.colours[end % 2], 1 + end % 3, by="camera"))
    entries = [Entry("2026-01-01T20:00:00Z", event) for event in events]
    with Table(folder) as table:
        table.adopt({str(number): entries for number in range(count)})
        table.show(SHOWN)


@contextmanager
def timed(timings: Timings, name: str) -> Iterator[None]:
    start_s = time.perf_counter()
    yield
    timings[name].append(time.perf_counter() - start_s)


def time_requests(server: Served, timings: Timings) -> None:
    requests: dict[str, tuple[str, str, object]] = {
        "state": ("GET", "/state", None),
        "one game": ("GET", f"/games/{SHOWN}", None),
        "history": ("GET", "/games", None),
        "record an end": ("POST", f"/games/{SHOWN}/ends", {"end": 9, "team": "red", "points": 1}),
        "undo": ("POST", f"/games/{SHOWN}/undo", {}),
    }
    for name, request in requests.items():
        with timed(timings, name):
            status, answer = server.ask(*request)
        if status != 200:
            raise RuntimeError(answer)


def time_new_game(server: Served, timings: Timings) -> None:
    with timed(timings, "new game"):
        server.ask("POST", "/games", NEW_GAME)


def compare(games: int, starts: int = STARTS, rounds: int = ROUNDS) -> dict[str, tuple[float, float]]:
    """Median seconds with one game, and with many."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sides: dict[Path, Timings] = {root / name: defaultdict(list) for name in ("one", "many")}
        for folder, count in zip(sides, (1, games), strict=True):
            store_games(folder, count)
        for _ in range(starts):
            for folder, timings in sides.items():
                with ExitStack() as running, timed(timings, "start-up"):
                    running.enter_context(Served(folder)).ask("GET", "/state")
        servers = {folder: stack.enter_context(Served(folder)) for folder in sides}
        # New games come last, since they add to the one.
        for stage in [time_requests] * rounds + [time_new_game] * (rounds // 5):
            for folder, timings in sides.items():
                stage(servers[folder], timings)
        one, many = sides.values()
        return {name: (statistics.median(one[name]), statistics.median(many[name])) for name in one}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=1000)
    games = parser.parse_args().games
    medians = compare(games)
    print(f"{'':14}{'1 game':>11}{f'{games} games':>13}   ratio (target: {MOST_RATIO})")
    for name, (one_s, many_s) in medians.items():
        print(f"{name:14}{1000 * one_s:8.2f} ms{1000 * many_s:10.2f} ms   {many_s / one_s:.2f}")
    sys.exit(any(many_s > MOST_RATIO * one_s for one_s, many_s in medians.values()))


if __name__ == "__main__":
    main()
