"""Memory over an hour of play: python -m benchmarks.live_memory [--minutes 60]

The demo's video is looped, as fast as it decodes, through the camera loop, a stored game and a served page
that asks for the state and the camera's picture. The minutes are the video's. Linux only.
"""

import argparse
import itertools
import os
import resource
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

from shotrock.threads import calm_thread_pools

calm_thread_pools()

from firmware.cameras.source import Frame  # noqa: E402
from firmware.cameras.video import VideoFile  # noqa: E402
from firmware.loop import CameraLoop  # noqa: E402
from scorer.rules.terms import MAX_ENDS, GameConfig, Team  # noqa: E402
from scorer.session import Session  # noqa: E402
from shotrock.demo_game import VIDEO, demo_setup  # noqa: E402
from web import Access, create_app  # noqa: E402
from web.routes import live  # noqa: E402
from web.server import Server, listen  # noqa: E402

MAX_MB = 300
WARM_UP = 2  # tenths of the run, in which the allocator's heaps reach their size
MAX_GROWTH_MB = 8  # from then on; the allocator alone wanders by a few


class _Unpaced(VideoFile):
    """Every frame, with no waiting."""

    def newest(self, after_s: float = 0.0) -> Frame:
        while (frame := next(self.frames(), None)) is None:
            self.open()
        self._last = frame  # from whose time the next round goes on
        return frame


def _resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _watch(port: int) -> None:
    for path in ("/api/v1/state", "/api/v1/camera/preview.jpg"):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", path)
        connection.getresponse().read()
        connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_memory", description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    seconds, setup = 60 * parser.parse_args().minutes, demo_setup()
    tenths: list[list[float]] = [[] for _ in range(10)]
    with tempfile.TemporaryDirectory() as folder, Session(Path(folder), setup) as session:
        game = session.start(GameConfig("coin", MAX_ENDS, setup.pieces, (Team("red"), Team("blue")), "red"))
        video = _Unpaced(VIDEO)
        loop = CameraLoop(lambda: video, session)
        app = create_app(session, access=Access(), camera=loop, plugins=[live.plugin(loop.follower)])
        with Server(app, listen("127.0.0.1", 0)) as server, loop:
            while (at_s := frame.at_s if (frame := loop.latest()) else 0.0) < seconds:
                _watch(server.port)
                tenths[int(10 * at_s / seconds)].append(_resident_mb())
                time.sleep(0.5)
        game = session.game(game.id)
    if not all(tenths):
        parser.error("that is too short a run to show a trend")
    means = [sum(tenth) / len(tenth) for tenth in tenths]
    peak_mb = max(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6, *itertools.chain(*tenths))
    shots = sum(len(end.play.shots) for end in game.ends)
    print(f"{seconds / 60:g} minutes of play: {len(game.ends)} ends, {shots} shots")
    print("resident MB, by tenths of the run:", *(f"{mean:.0f}" for mean in means))
    print(f"peak {peak_mb:.0f} MB; growth after warming up {means[-1] - means[WARM_UP]:+.1f} MB")
    raise SystemExit(0 if peak_mb < MAX_MB and means[-1] - means[WARM_UP] < MAX_GROWTH_MB else 1)


if __name__ == "__main__":
    main()
