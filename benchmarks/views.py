"""How much finer three views measure than one, and what a video costs beside its decoding.

    python -m benchmarks.views --seeds 0:100 --jobs 2
    python -m benchmarks.views VIDEO... -- --game ice

The close measures are scored with no sizes. `--folder` keeps their pictures for another run.
"""

import argparse
import math
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import shotrock
from benchmarks.accuracy import each
from scenes import Scene, save, truth
from scenes.files import seed_range
from scenes.random_scenes import close_measure
from scorer.scoring.uncertainty import CERTAIN_SDS, INTERVAL_SDS

DECODE = "import cv2, sys\nvideo = cv2.VideoCapture(sys.argv[1])\nwhile video.read()[0]: pass"
DEAD_HEAT_MM = 0.05


class Outcome(NamedTuple):
    least_gap_mm: float  # that would be called
    is_covered: float
    is_called: bool
    is_wrong: bool
    is_refused: bool


def outcome(scene: Scene, result: shotrock.Result) -> Outcome:
    case, margin, mm = truth(scene), result.margin, scene.print.house_mm / 2
    is_called = result.status == "scored"
    is_wrong = is_called and (
        case["deciding_gap_mm"] < DEAD_HEAT_MM or result.to_json()["score"] != case["score"]
    )
    if margin is None or margin.against != "piece":
        return Outcome(math.nan, math.nan, is_called, is_wrong, result.reason == "views_differ")
    closer, farther = (
        min(scene.pieces, key=lambda one: math.dist(scene.pixel(one.x_mm, one.y_mm), result.pieces[index].px))
        for index in margin.pieces
    )
    is_covered = abs(margin.gap * mm - farther.distance_mm + closer.distance_mm) <= margin.uncertainty * mm
    return Outcome(
        margin.uncertainty * mm * CERTAIN_SDS / INTERVAL_SDS, is_covered, is_called, is_wrong, False
    )


def measured(folder: Path, seed: int) -> tuple[str, Outcome, Outcome]:
    scenes = close_measure(seed)
    paths = [folder / f"{seed}-{number}.jpg" for number in range(len(scenes))]
    paths = [path if path.exists() else save(scene, path) for scene, path in zip(scenes, paths, strict=True)]
    score = partial(shotrock.score_views, game=scenes[0].print.game, teams=scenes[0].teams)
    return (
        scenes[0].pieces[0].shape.kind,
        outcome(scenes[0], score(paths[:1])),
        outcome(scenes[0], score(paths)),
    )


def cpu_s(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("videos", nargs="*", help="and after --, flags for `shotrock score`")
    parser.add_argument("--seeds", type=seed_range, metavar="A:B", default=range(0))
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    videos = [name for name in options.videos if Path(name).is_file()]
    for video in videos:
        ours = cpu_s("-m", "shotrock", "score", video, *options.videos[len(videos) :])
        print(f"{video}: {ours:.1f} s of CPU, {ours / cpu_s('-c', DECODE, video):.1f} times its decoding")
    with tempfile.TemporaryDirectory() as scratch:
        rows = each(partial(measured, options.folder or Path(scratch)), options.seeds, options.jobs)
    for kind in sorted({row[0] for row in rows}):
        for name, column in (("one view", 1), ("three", 2)):
            gaps, covered, called, wrong, refused = np.array(
                [row[column] for row in rows if row[0] == kind]
            ).T
            print(
                f"{kind}, {name}: {len(gaps)} measures; calls from {np.nanmedian(gaps):.2f} mm; "
                f"covered {np.nanmean(covered):.1%}; called {called.mean():.1%}; "
                f"wrong {wrong.sum():.0f}; refused {refused.sum():.0f}"
            )


if __name__ == "__main__":
    main()
