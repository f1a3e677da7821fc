"""Pictures of the stages of finding the board."""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.arcs import Arcs
from calibration.arrays import Floats, Image
from calibration.bands import Rings
from calibration.board import Board
from calibration.layout import Line
from calibration.sampling import directions
from calibration.solve import Solution

GREEN, RED, YELLOW, MAGENTA, CYAN = (0, 220, 0), (0, 0, 255), (0, 220, 255), (255, 0, 255), (255, 220, 0)
_CIRCLE = directions(np.linspace(0, 2 * np.pi, 181))


def _stroke(canvas: Image, pixels: Floats, colour: tuple[int, int, int]) -> None:
    fine = np.rint(np.clip(pixels, -3e4, 3e4) * 16).astype(np.int32)
    cv2.polylines(canvas, [fine], False, colour, 1 + max(canvas.shape) // 1500, cv2.LINE_AA, 4)


def draw_search(small: Image, arcs: Arcs, rings: Rings | None) -> Image:
    """Edges in grey, arcs in yellow and the house in green."""
    canvas = small // 2
    canvas[arcs.edge_map > 0] = 150
    for points in arcs.points:
        _stroke(canvas, points, YELLOW)
    if rings:
        for radius in rings.radii:
            _stroke(canvas, rings.family.to_image(radius * _CIRCLE), GREEN)
    return canvas


def draw_points(bgr: Image, solution: Solution) -> Image:
    """Edge points that the fit used in green, and those it refused in red."""
    canvas = bgr.copy()
    for mark, weights in zip(solution.marks, solution.weights, strict=True):
        for (u, v), weight in zip(np.rint(mark.pixels).astype(int).tolist(), weights, strict=True):
            cv2.circle(canvas, (u, v), 1 + max(bgr.shape) // 1200, GREEN if weight else RED, -1)
    return canvas


def draw_board(bgr: Image, board: Board) -> Image:
    """Rings and corner areas in green, the back line in magenta, the hog line in yellow, the rest in cyan."""
    canvas, layout, camera = bgr.copy(), board.layout, board.camera

    def trace(points: Floats, colour: tuple[int, int, int]) -> None:
        pixels = camera.to_image(points)
        true = camera.maps(points)
        if true.sum() > 1:
            _stroke(canvas, pixels[true], colour)

    def rule(lines: Sequence[Line | None], colour: tuple[int, int, int]) -> None:
        reach = 1.6 if len(lines) <= 4 else 0.1
        for line in filter(None, lines):
            x, y = line.normal
            trace(np.array([x, y]) * line.offset + np.linspace(-reach, reach, 40)[:, None] * (-y, x), colour)

    for radius in board.ring_radii:
        trace(radius * _CIRCLE, GREEN)
    rule([layout.back], MAGENTA)
    rule([layout.hog], YELLOW)
    rule(layout.sides + layout.edges, CYAN)
    for area in layout.corners:
        outline = np.array(area.outline[:-1])
        trace(outline[1:-1] if len(outline) > 2 else outline, GREEN)
    return canvas
