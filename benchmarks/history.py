"""What 1,000 stored camera games cost, beside 100: start-up, History, a player's page and play.

    python -m benchmarks.history [--games N]

Each game has eight ends of sixteen shots, with their paths and positions, and one player is in them all.
The two servers take turns, and medians are compared. The exit status is 1 on a miss.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.served import Served
from scorer.rules.diagram import PlacedPiece, ShotTrace
from scorer.rules.events import EndScored, ShotPlayed, Started
from scorer.rules.terms import GameConfig, Team
from scorer.session import Session
from scorer.storage.codec import Entry
from scorer.storage.log import FILE_NAME

MAX_RATIO = 1.5
STARTS, ROUNDS = 5, 60
RIVALS = 12
PATH_POINTS = 16
TERMS = GameConfig("table", 10, 8, (Team("red", players=("Ann", "Al")), Team("blue")), "red")
SHOWN = "0"
# The requests that each page or action makes.
REQUESTS: dict[str, list[tuple[str, str, object]]] = {
    "History": [("GET", "/games", None)],
    "all players": [("GET", "/players", None)],
    "a player's page": [("GET", "/player?name=Ann", None), ("GET", "/games?player=Ann", None)],
    "an end's page": [("GET", f"/games/{SHOWN}", None), ("GET", f"/games/{SHOWN}/ends/3", None)],
    "an end, and Undo": [
        ("POST", f"/games/{SHOWN}/ends", {"end": 9, "team": "red", "points": 1}),
        ("POST", f"/games/{SHOWN}/undo", {}),
    ],
}

Timings = defaultdict[str, list[float]]


def camera_play() -> Iterator[ShotPlayed | EndScored]:
    """Random figures, which compress no better than measured ones."""
    dice = random.Random(0)

    def place(digits: int) -> tuple[float, float]:
        return round(dice.uniform(-1, 1), digits), round(dice.uniform(-1, 1), digits)

    for end in range(1, 9):
        lying: list[PlacedPiece] = []
        for shot in range(16):
            lying.append(PlacedPiece(TERMS.colours[shot % 2], place(4)))
            path = tuple((step / 10, *place(3)) for step in range(PATH_POINTS))
            trace = ShotTrace(tuple(lying[-10:]), path, stop=lying[-1].at)
            yield ShotPlayed(end, lying[-1].colour, 9.5 * shot, trace=trace)
        yield EndScored(end, TERMS.colours[end % 2], 1 + end % 3, by="camera")


def store_games(folder: Path, count: int) -> None:
    play = list(camera_play())
    with Session(folder) as session:
        for number in range(count):
            teams = TERMS.teams[0], Team("blue", players=(f"Rival {number % RIVALS}",))
            events = Started(replace(TERMS, teams=teams)), *play
            session.adopt([(str(number), [Entry("2026-01-01T20:00:00Z", event) for event in events])])
        session.show(SHOWN)


@contextmanager
def timed(timings: Timings, name: str) -> Iterator[None]:
    start_s = time.perf_counter()
    yield
    timings[name].append(time.perf_counter() - start_s)


def ask(server: Served, name: str) -> None:
    for request in REQUESTS[name]:
        status, answer = server.ask(*request)
        if status != 200:
            raise RuntimeError(answer)


def compare(few: Path, many: Path) -> dict[str, tuple[float, float]]:
    """Median seconds with the games of each folder."""
    sides: dict[Path, Timings] = {few: defaultdict(list), many: defaultdict(list)}
    for _ in range(STARTS):
        for folder, timings in sides.items():
            with ExitStack() as running, timed(timings, "start-up"):  # until both pages have first answered
                server = running.enter_context(Served(folder))
                ask(server, "History")
                ask(server, "a player's page")
    with Served(few) as few_server, Served(many) as many_server:
        for name in [*REQUESTS] * ROUNDS:
            for server, timings in zip((few_server, many_server), sides.values(), strict=True):
                with timed(timings, name):
                    ask(server, name)
    return {
        name: (statistics.median(sides[few][name]), statistics.median(sides[many][name]))
        for name in sides[few]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=1000, help="compared with a tenth as many")
    games = max(10, parser.parse_args().games)
    with tempfile.TemporaryDirectory() as root:
        few, many = Path(root, "few"), Path(root, "many")
        store_games(few, games // 10)
        store_games(many, games)
        print(f"a game takes {(many / FILE_NAME).stat().st_size / games / 1000:.0f} kB, without pictures")
        medians = compare(few, many)
    print(f"{'':18}{f'{games // 10} games':>12}{f'{games} games':>13}   ratio (target: {MAX_RATIO})")
    for name, (few_s, many_s) in medians.items():
        print(f"{name:18}{1000 * few_s:9.2f} ms{1000 * many_s:10.2f} ms   {many_s / few_s:.2f}")
    sys.exit(any(many_s > MAX_RATIO * few_s for few_s, many_s in medians.values()))


if __name__ == "__main__":
    main()
