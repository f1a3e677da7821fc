"""How often and how truly the board is found, on generated pictures of every kind and tilt.

python -m benchmarks.board 300000:301000 [--no-house]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

from calibration.arrays import Floats, Image
from calibration.board import Board
from calibration.imaging import in_picture
from calibration.layout import Layout, Line
from calibration.locate import find_board
from calibration.numerics import circle_points, length, quarter_turn
from scenes import Scene, jpeg
from scenes.boards import any_board, no_house
from scorer.scoring.uncertainty import INTERVAL_SDS

SAME_HOUSE = 0.05  # house radii by which a circle about the button may miss, on average
SAME_LINE_MM = 4.0  # a line farther than this from the true one is another mark
IN_THE_HOUSE = np.concatenate([circle_points(24, radius) for radius in (0.2, 0.45, 0.7, 0.95)])
COLUMNS = {  # each figure, and its quantile; None for a share
    "found": None,
    "another house, in silence": None,
    "error, mm (95th percentile)": 0.95,
    "stated, mm (median)": 0.5,
    "covered": None,
    "rings found": None,
    "rings invented": None,
    "lines found": None,
    "lines wrong, in silence": None,
    "line error, mm (95th percentile)": 0.95,
    "CPU, ms (median)": 0.5,
}
Figures = Iterator[tuple[str, float]]


def picture_of(scene: Scene, path: Path | None) -> Image:
    encoded = path.read_bytes() if path and path.exists() else jpeg(scene)
    if path:
        path.write_bytes(encoded)
    return np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def of_the_plane(scene: Scene, board: Board | None) -> Figures:
    unit_mm = scene.print.house_mm / 2
    pixels = scene.pixels(unit_mm * IN_THE_HOUSE)
    cameras = (board.camera, *board.camera_errors) if board else ()
    distances = np.array([length(camera.to_board(pixels)) for camera in cameras]).reshape(-1, len(pixels))
    errors = np.abs(distances[:1] - length(IN_THE_HOUSE))
    found = bool(board and errors.reshape(-1, 24).mean(axis=1).max() < SAME_HOUSE)
    yield "found", found
    yield "another house, in silence", bool(board and not (found or board.other_outer_rings or board.flags))
    if board and found:
        stated = INTERVAL_SDS * np.hypot(length((distances[1:] - distances[0]).T), board.warp_sd)
        for error, interval in zip(unit_mm * errors[0], unit_mm * stated, strict=True):
            yield from (("error, mm (95th percentile)", error), ("stated, mm (median)", interval))
            yield "covered", error < interval
        apart = np.abs(np.subtract.outer(board.ring_radii, [mm / unit_mm for mm, _ in scene.print.rings]))
        yield from (("rings found", miss < SAME_HOUSE) for miss in apart.min(axis=0))
        yield from (("rings invented", miss > SAME_HOUSE) for miss in apart.min(axis=1))


def true_lines(scene: Scene) -> list[tuple[Floats, float]]:
    """Each line's normal, and the offset of its nearer edge."""
    design, lines = scene.print, scene.print.line_offsets_mm
    if design.sides != 4:
        return [(normal, design.half_width_mm) for normal in circle_points(design.sides or 8)]
    offsets_mm: list[float | None] = [
        design.half_width_mm,
        design.back_mm,
        design.half_width_mm,
        design.front_mm,
    ]
    if design.game == "table":
        offsets_mm = [lines[name] for name in ("side", "back", "side", "hog")]
    return [(normal, mm) for normal, mm in zip(circle_points(4), offsets_mm, strict=True) if mm]


def of_the_lines(scene: Scene, board: Board) -> Figures:
    unit_mm, layout = scene.print.house_mm / 2, board.layout
    true: set[Line] = set()

    def misses_mm(layout: Layout, points: Floats) -> dict[Line, float]:
        misses = {line: unit_mm * np.array([line.clearance(at) for at in points]) for line in layout.lines}
        return {line: abs(miss.mean()) for line, miss in misses.items() if abs(miss.mean()) < SAME_LINE_MM}

    for normal, offset_mm in true_lines(scene):
        spans_mm = np.linspace(-unit_mm, unit_mm, 21)[:, None] * bool(scene.print.sides)
        pixels = scene.pixels(offset_mm * normal + spans_mm * quarter_turn(normal))
        seen = in_picture(scene.camera.size[::-1], pixels, 4)
        points = board.camera.to_board(pixels[seen] if seen.any() else pixels)
        true |= set(matches := misses_mm(layout, points))
        if seen.mean() > 0.5:
            yield "lines found", bool(matches)
            doubted = any(misses_mm(other, points) for other in layout.alternatives)
            yield "lines wrong, in silence", not matches and not doubted
            yield from (("line error, mm (95th percentile)", miss) for miss in sorted(matches.values())[:1])
    for line in set(layout.lines) - true if scene.print.sides else ():
        yield "lines wrong, in silence", all(line in other.lines for other in layout.alternatives)


def kinds_of(scene: Scene) -> list[str]:
    tilt_deg = 15 * min(int(scene.camera.tilt_deg / 15), 4)
    flatness = "bent" if scene.bulges else "flat"
    return [
        "all",
        f"print: {scene.print.style}",
        f"tilt: {tilt_deg}° to {tilt_deg + 15}°",
        f"lies {flatness}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", help="FIRST:LAST")
    parser.add_argument("--no-house", action="store_true", help="pictures that have none")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the pictures for the next run")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(*map(int, options.seeds.split(":"))):
        scene = no_house(seed, (1600, 1200)) if options.no_house else any_board(seed)
        bgr = picture_of(scene, options.keep and options.keep / f"{'none-' * options.no_house}{seed}.jpg")
        focal_px = scene.camera.focal_35mm * float(np.hypot(*scene.camera.size) / np.hypot(36, 24))
        started = time.process_time()
        board = find_board(
            bgr, on_sheet=scene.print.game == "table", focal_px=focal_px if scene.camera.exif else None
        )
        figures = [("CPU, ms (median)", 1e3 * (time.process_time() - started))]
        figures += [("found", bool(board))] if options.no_house else of_the_plane(scene, board)
        if board and ("found", True) in figures and not options.no_house:
            figures += of_the_lines(scene, board)
        if ("found", options.no_house) in figures or ("lines wrong, in silence", True) in figures:
            print(f"seed {seed}: {'lines' if dict(figures)['found'] != options.no_house else 'house'}")
        for kind in ["all", scene.variant] if options.no_house else kinds_of(scene):
            for name, value in figures:
                rows[kind][name].append(float(value))
    table = Table("", "pictures", *COLUMNS)
    for kind, row in sorted(rows.items()):
        cells = (
            ""
            if not row[name]
            else f"{np.quantile(row[name], share):.2f}"
            if share
            else f"{np.mean(row[name]):.1%}"
            for name, share in COLUMNS.items()
        )
        table.add_row(kind, str(len(row["found"])), *cells)
    Console(width=180).print(table)


if __name__ == "__main__":
    main()
