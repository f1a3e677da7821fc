"""Writes a labelled set: python -m scenes FOLDER --seeds A:B [--bulged] [--hard]."""

import argparse
import json
from pathlib import Path

import cv2

from scenes.files import seed_range, write_end


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m scenes", description="Write JPEGs and their truth.jsonl."
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--seeds", type=seed_range, required=True, metavar="A:B", help="from A, up to but not B"
    )
    parser.add_argument("--bulged", action="store_true", help="sheets with bumps, waves and folds")
    parser.add_argument("--hard", action="store_true", help="glare, a dim room, a low lamp and the like")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)  # the pictures are too small to gain from more
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with (arguments.folder / "truth.jsonl").open("w", encoding="utf-8") as lines:
        for seed in arguments.seeds:
            line = write_end(arguments.folder, seed, bulged=arguments.bulged, hard=arguments.hard)
            print(json.dumps(line), file=lines, flush=True)


if __name__ == "__main__":
    main()
