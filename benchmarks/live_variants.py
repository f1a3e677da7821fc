"""Replays labelled games turned, mirrored, smaller and thinned: python -m benchmarks.live_variants FOLDER

Each must give the record of its truth file. FOLDER holds NAME.mp4 and NAME.json.
"""

import argparse
import json
from collections.abc import Collection, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from shotrock.threads import calm_thread_pools

calm_thread_pools()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from firmware.cameras.source import Frame  # noqa: E402
from firmware.cameras.video import VideoFile  # noqa: E402
from scorer.config_parsing import parse_table_config  # noqa: E402
from scorer.live.video_replay import filmed_game, record_json  # noqa: E402

CHANGES = ("turned", "mirrored", "smaller", "thinned")
SCALE, THINNED_FPS = 0.75, 10


def changed_frames(path: Path, changes: Collection[str], until_s: float) -> Generator[Frame, None, None]:
    with closing(VideoFile(path)) as video:
        video.open()
        last_tick = -1
        for frame in video.frames():
            bgr, tick = frame.bgr, int(frame.at_s * THINNED_FPS + 1e-3)
            if frame.at_s > until_s:
                return
            if "thinned" in changes and tick == last_tick:
                continue
            last_tick = tick
            if "smaller" in changes:
                bgr = np.asarray(cv2.resize(bgr, None, fx=SCALE, fy=SCALE), np.uint8)
            if "turned" in changes:
                bgr = np.rot90(bgr, -1).copy()
            yield Frame(bgr[:, ::-1].copy() if "mirrored" in changes else bgr, frame.at_s)


def read_and_true(truth_file: Path, changes: Collection[str], ends: int | None = None) -> tuple[Any, Any]:
    """The ends, shots and calls of the first `ends`, as followed and as they were."""
    case = json.loads(truth_file.read_text(encoding="utf-8"))
    ends = ends or len(case["ends"])
    sizes = {name: case[name] for name in ("game", "pieces", "house_mm", "piece_mm", "piece_height_mm")}
    setup = parse_table_config(teams=",".join(case["colours"]), **sizes)
    frames = partial(changed_frames, truth_file.with_name(case["video"]), changes, case["seconds"])
    with filmed_game(
        lambda *_: ((one.at_s, one.bgr) for one in frames()), setup, guard_zone=case["free_guard_zone"]
    ) as filmed:
        read = record_json(filmed.game)

    def record(scores: Any, shots: Any, calls: Any) -> Any:
        played = [(shot["end"], shot["shot"], shot["team"]) for shot in shots if shot["end"] <= ends]
        return scores[:ends], played, [call for call in calls if call["end"] <= ends]

    return record(read["ends"], read["shots"], read["calls"]), record(
        case["ends"], case["rests"], case["calls"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live_variants", description=__doc__)
    parser.add_argument("folder", type=Path)
    differing = 0
    for truth_file in sorted(parser.parse_args().folder.glob("*.json")):
        for changes in (*([change] for change in CHANGES), CHANGES):
            read, true = read_and_true(truth_file, changes)
            differing += read != true
            print(
                f"{truth_file.stem}, {' and '.join(changes)}: {'same' if read == true else read}", flush=True
            )
    raise SystemExit(1 if differing else 0)


if __name__ == "__main__":
    main()
