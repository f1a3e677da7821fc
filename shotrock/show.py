"""The demo: a filmed game in place of a camera, and a new game on the table each time the film begins."""

from pathlib import Path

from firmware.loop import CameraLoop
from firmware.video import VideoFile
from scorer.describing import describe_table, read_profile
from scorer.rules.terms import Team, Terms
from scorer.setup import Setup
from scorer.table import Table

FILM = Path(__file__).with_name("demo") / "game.mp4"
ENDS = 2
INTERVAL_S = 25.0  # of empty board after the film, in which to settle the last end and see the result


def demo_setup() -> Setup:
    return describe_table(profile=read_profile(FILM.with_suffix(".toml")))


class Show:
    def __init__(self, table: Table, *, speed: float = 1.0, once: bool = False) -> None:
        self._table = table
        self._film = VideoFile(
            FILM, repeat=not once, interval_s=INTERVAL_S, speed=speed, on_start=self._new_game
        )
        self.loop = CameraLoop(lambda: self._film, table)

    def _new_game(self) -> None:
        setup = demo_setup()
        one, other = setup.teams or ("red", "blue")
        self._table.start(Terms(setup.rules.name, ENDS, setup.pieces, (Team(one), Team(other)), one))
