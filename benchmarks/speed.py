"""What a photo costs: CPU beside the baseline's, 12 megapixels beside 2, and peak memory.

    python -m benchmarks.speed [--ends N] [--only baseline|size|memory]

Times are CPU time, and are compared only within one run. The exit status is 1 if a target is missed.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from shotrock.threads import calm_thread_pools

calm_thread_pools()

import pillow_heif
from PIL import Image

from scenes import Scene, jpeg, random_scene, truth
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.scoring.pipeline import score_picture

SHARED = Path(__file__).resolve().parents[2] / "shared"
SHOTROCK = [sys.executable, "-m", "shotrock"]
SMALL, LARGE, HUGE = (1632, 1224), (4000, 3000), (12000, 9000)
MAX_SIZE_RATIO, MAX_MEMORY_MB = 3.0, 600
REPEATS = 3  # the least of these is the run that others disturbed least
# A child's peak starts from its parent's size, so a small process stands between us and the one measured.
LAUNCHER = (
    "import resource, subprocess, sys;"
    "done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, done.stdout)"
)


def end_at(seed: int, size: tuple[int, int]) -> Scene:
    """The same end and field of view at any size."""
    scene = random_scene(seed, game="table" if seed % 2 else "coin", size=SMALL)
    focal_px = scene.camera.focal_px * size[0] / SMALL[0]
    return replace(scene, camera=replace(scene.camera, size=size, focal_px=focal_px))


def cpu_s(work: Callable[[], object]) -> float:
    def once() -> float:
        start_s = time.process_time()
        work()
        return time.process_time() - start_s

    return min(once() for _ in range(REPEATS))


def beside_the_baseline(_: int) -> bool:
    if not (SHARED / "tools/check").exists():
        print("The baseline is in ../shared, which is absent; not measured.")
        return True
    check = [sys.executable, str(SHARED / "tools/check"), "speed", str(SHARED / "pictures/rendered")]
    return subprocess.run([*check, "--command", shlex.join(SHOTROCK)], check=False).returncode == 0


def large_beside_small(ends: int) -> bool:
    scoring_s = {}
    for size in (SMALL, LARGE):
        decoding_s, scoring_s[size] = 0.0, 0.0
        for seed in range(ends):
            scene = end_at(seed, size)
            content, facts = jpeg(scene), truth(scene)
            sizes = {name: facts[name] for name in ("house_mm", "piece_mm", "piece_height_mm")}
            setup = parse_table_config(game=facts["game"], teams=facts["colours"], **sizes)
            score = partial(score_picture, read_picture(content), setup)
            if not score().pieces:
                print(f"End {seed} at {size} was not read, so its time would mean nothing.")
                return False
            decoding_s += cpu_s(partial(read_picture, content)) / ends
            scoring_s[size] += cpu_s(score) / ends
        print(f"{megapixels(size)}: decoding {decoding_s:.3f} s, scoring {scoring_s[size]:.3f} s")
    ratio = scoring_s[LARGE] / scoring_s[SMALL]
    print(f"Decoding aside, the larger costs {ratio:.2f} x the smaller (at most {MAX_SIZE_RATIO:g}).")
    return ratio <= MAX_SIZE_RATIO


def peak_memory(_: int) -> bool:
    holds, scene = True, end_at(0, LARGE)
    teams = ",".join(truth(scene)["colours"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "large.jpg").write_bytes(jpeg(scene))
        with Image.open(folder / "large.jpg") as photo:
            photo.convert("RGBA").save(folder / "large.png", compress_level=1)
            pillow_heif.from_pillow(photo).save(folder / "large.heic", enc_params={"preset": "ultrafast"})
            photo.resize(HUGE).save(folder / "huge.jpg")
        for what, arguments in {
            f"{megapixels(LARGE)} JPEG": ["large.jpg"],
            f"{megapixels(LARGE)} JPEG, five of them, annotated": [*["large.jpg"] * 5, "--annotate", "out"],
            f"{megapixels(LARGE)} HEIC": ["large.heic"],
            f"{megapixels(LARGE)} PNG with alpha": ["large.png"],
            f"{megapixels(HUGE)} JPEG": ["huge.jpg"],
        }.items():
            command = [
                sys.executable,
                "-c",
                LAUNCHER,
                *SHOTROCK,
                "score",
                *arguments,
                "--teams",
                teams,
                "--json",
            ]
            peak, answers = subprocess.check_output(command, cwd=folder, text=True).split(" ", 1)
            peak_mb = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
            read = '"distance"' in answers
            print(f"{what}: peak {peak_mb:.0f} MB (under {MAX_MEMORY_MB}){'' if read else ', but not read'}")
            holds &= read and peak_mb < MAX_MEMORY_MB
    return holds


def megapixels(size: tuple[int, int]) -> str:
    return f"{size[0] * size[1] / 1e6:.0f} MP"


def main() -> None:
    parts = {"baseline": beside_the_baseline, "size": large_beside_small, "memory": peak_memory}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ends", type=int, default=6, help="rendered at each size")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    missed = [
        name for name, part in parts.items() if arguments.only in (None, name) and not part(arguments.ends)
    ]
    sys.exit(f"Missed: {', '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
