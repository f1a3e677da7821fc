"""Writes a labelled set: python -m scenes FOLDER --seeds A:B [options]."""

import argparse
import json
from pathlib import Path

import cv2

from scenes.files import add_scene_options, scene_options, seed_range, write_end


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m scenes", description="Write JPEGs and their truth.jsonl."
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--seeds", type=seed_range, required=True, metavar="A:B", help="from A, up to but not B"
    )
    add_scene_options(parser)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)  # the pictures are too small to gain from more
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with (arguments.folder / "truth.jsonl").open("w", encoding="utf-8") as lines:
        for seed in arguments.seeds:
            line = write_end(arguments.folder, seed, **scene_options(arguments))
            print(json.dumps(line), file=lines, flush=True)


if __name__ == "__main__":
    main()
