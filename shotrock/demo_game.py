"""The demo: a video in place of a camera, and a new game each time that it begins."""

from pathlib import Path

from firmware.cameras.video import VideoFile
from firmware.loop import CameraLoop
from scorer.config import TableConfig
from scorer.config_parsing import parse_table_config, read_profile
from scorer.rules.terms import GameConfig, Team
from scorer.session import Session

VIDEO = Path(__file__).with_name("demo") / "game.mp4"
ENDS = 2
INTERVAL_S = 25.0  # of empty board after the video, in which to settle the last end and see the result


def demo_setup() -> TableConfig:
    return parse_table_config(profile=read_profile(VIDEO.with_suffix(".toml")))


class Show:
    def __init__(self, session: Session, *, speed: float = 1.0, once: bool = False) -> None:
        self._session = session
        self._video = VideoFile(
            VIDEO, repeat=not once, interval_s=INTERVAL_S, speed=speed, on_start=self._new_game
        )
        self.loop = CameraLoop(lambda: self._video, session)

    def _new_game(self) -> None:
        setup = demo_setup()
        one, other = setup.teams or ("red", "blue")
        self._session.start(GameConfig(setup.rules.name, ENDS, setup.pieces, (Team(one), Team(other)), one))
