"""How truly and how quickly the board is found, on generated pictures.

python -m benchmarks.board 2000:2200 [--bulged]
"""

import argparse
import time
from collections import Counter, defaultdict

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.board import Board
from calibration.imaging import in_picture
from calibration.layout import Line
from calibration.locate import find_board, refit_board
from calibration.numerics import circle_points, length
from scenes import Scene, jpeg, random_scene

SAME_LINE_MM = 8.0  # a line farther than this from the true one is another mark
AROUND = circle_points(24)
Figures = dict[str, list[float]]


def seen_as(scene: Scene, points_mm: Floats) -> tuple[Floats, Floats]:
    """Those of the sheet's points that are in the picture, and their pixels."""
    pixels = np.array([scene.pixel(x, y) for x, y in points_mm])
    seen = in_picture(scene.camera.size[::-1], pixels, 4)
    return points_mm[seen], pixels[seen]


def measure_plane(scene: Scene, board: Board, figures: Figures) -> None:
    unit = scene.print.house_mm / 2
    for name, radii in (("over the house", (0.2, 0.45, 0.7, 0.95)), ("at 1.4 to 1.8 radii", (1.4, 1.8))):
        points, pixels = seen_as(scene, np.concatenate([unit * radius * AROUND for radius in radii]))
        distances = np.array(
            [length(c.to_board(pixels)) * unit for c in (board.camera, *board.camera_errors)]
        )
        errors = np.abs(distances[0] - length(points))
        sds = np.sqrt(((distances[1:] - distances[0]) ** 2).sum(axis=0) + (board.warp_sd * unit) ** 2)
        figures[f"worst error in a picture {name}, mm"].append(float(errors.max(initial=0)))
        figures[f"within 1.96 deviations {name}"].extend(errors < 1.96 * sds)


def true_lines(scene: Scene) -> list[tuple[Floats, float]]:
    """Each line's normal, and the offset of its nearer edge."""
    design = scene.print
    across, down = np.eye(2)
    side_mm = design.side_line_mm - design.line_mm / 2 if design.side_line_mm else design.half_width_mm
    back_mm = design.back_line_mm - design.line_mm / 2 if design.back_line_mm else design.back_mm
    front_mm = design.hog_line_mm - design.hog_width_mm / 2 if design.hog_line_mm else design.front_mm
    return [(across, side_mm), (-across, side_mm), (down, back_mm), (-down, front_mm)]


def measure_lines(scene: Scene, board: Board, figures: Figures, counts: Counter[str]) -> None:
    layout, unit = board.layout, scene.print.house_mm / 2
    found: list[Line] = [*layout.sides, *layout.edges, *filter(None, (layout.back, layout.hog))]
    for normal, offset_mm in true_lines(scene):
        spans = np.linspace(-1, 1, 31)[:, None] * min(offset_mm, 1.5 * unit)
        _, pixels = seen_as(scene, offset_mm * normal + spans * normal[::-1])
        if len(pixels) < 3:
            continue
        points = board.camera.to_board(pixels)
        misses = {line: np.array([line.clearance(point) for point in points]) * unit for line in found}
        line = next((line for line in found if np.abs(misses[line]).max() < SAME_LINE_MM), None)
        if line:
            found.remove(line)
            figures["error of a line, mm"].append(abs(float(misses[line].mean())))
        if len(pixels) > len(spans) / 2:
            counts["lines mostly in view"] += 1
            counts["of which missed"] += line is None
    counts["lines that match none in view"] += len(found)
    counts["pictures with an alternative layout"] += bool(layout.alternatives)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", help="FIRST:LAST")
    parser.add_argument("--bulged", action="store_true")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    figures: Figures = defaultdict(list)
    counts = Counter[str]()
    for seed in range(*map(int, arguments.seeds.split(":"))):
        scene = random_scene(seed, bulged=arguments.bulged)
        bgr = np.asarray(cv2.imdecode(np.frombuffer(jpeg(scene), np.uint8), cv2.IMREAD_COLOR), np.uint8)
        focal_px = scene.camera.focal_35mm * float(np.hypot(*scene.camera.size) / np.hypot(36, 24))
        started = time.process_time()
        board = find_board(
            bgr, on_sheet=scene.print.game == "table", focal_px=focal_px if scene.camera.exif else None
        )
        found = time.process_time()
        counts["pictures"] += 1
        counts["no house"] += board is None
        if board:
            refit_board(bgr, board)
            figures["CPU to refit, ms"].append(1e3 * (time.process_time() - found))
            figures["CPU to find, ms"].append(1e3 * (found - started))
            counts.update(board.flags)
            measure_plane(scene, board, figures)
            measure_lines(scene, board, figures, counts)
    for name, count in counts.items():
        print(f"{name}: {count}")
    for name, values in figures.items():
        middle, high, most = np.percentile(np.array(values, float), [50, 95, 100])
        summary = f"median {middle:.3f}, 95th percentile {high:.3f}, most {most:.3f}"
        print(f"{name}: {f'{np.mean(values):.1%}' if name.startswith('within') else summary}")


if __name__ == "__main__":
    main()
