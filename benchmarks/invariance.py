"""Whether a picture gives the same call and the same lines mirrored, turned and smaller.

python -m benchmarks.invariance FOLDER

FOLDER holds pictures and a truth.jsonl, of which only `image`, `game` and `colours` are read.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

import shotrock
from calibration.arrays import Image
from calibration.locate import find_board
from scorer.images.decode import read_picture

SAME_OFFSET = 0.05  # house radii: less than any piece's radius
COPIES: dict[str, Callable[[Image], ArrayLike]] = {
    "mirrored": np.fliplr,
    "turned": np.rot90,
    "at 80%": lambda bgr: cv2.resize(bgr, None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA),
}
Lines = list[tuple[str, float]]


def call(bgr: Image, game: str, teams: list[str]) -> tuple[object, ...]:
    png = cv2.imencode(".png", bgr, (cv2.IMWRITE_PNG_COMPRESSION, 0))[1].tobytes()
    result = shotrock.score_image(png, game=game, teams=teams)
    return result.status, result.score, sum(piece.in_play for piece in result.pieces)


def lines(bgr: Image, game: str) -> Lines:
    board = find_board(bgr, on_sheet=game != "coin")
    if board is None:
        return []
    layout = board.layout
    kinds = {"back": [layout.back], "hog": [layout.hog], "side": layout.sides, "edge": layout.edges}
    return sorted((kind, round(line.offset, 3)) for kind, found in kinds.items() for line in found if line)


def same_lines(one: Lines, other: Lines) -> bool:
    return len(one) == len(other) and all(
        a[0] == b[0] and abs(a[1] - b[1]) < SAME_OFFSET for a, b in zip(one, other, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    counts = Counter[str]()
    for label in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        bgr, game, teams = read_picture(folder / label["image"]).bgr, label["game"], label["colours"]
        first_call, first_lines = call(bgr, game, teams), lines(bgr, game)
        for name, change in COPIES.items() if first_call[0] != "no_house" else ():
            copy = np.ascontiguousarray(change(bgr), np.uint8)
            new_call, new_lines = call(copy, game, teams), lines(copy, game)
            counts["copies"] += 1
            for what, same, old, new in (
                ("status, score and count in play", new_call == first_call, first_call, new_call),
                ("lines", same_lines(first_lines, new_lines), first_lines, new_lines),
            ):
                counts[f"with the same {what}"] += same
                if not same:
                    print(f"{label['image']} {name}: {old} became {new}")
    for name, count in counts.items():
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
