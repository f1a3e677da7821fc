"""Pictures of the stages of finding the board."""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.board import Board
from calibration.detect.arcs import Arcs
from calibration.detect.house import House
from calibration.fit.result import FitResult
from calibration.layout import Line
from calibration.numerics import directions

GREEN, RED, YELLOW, MAGENTA, CYAN = (0, 220, 0), (0, 0, 255), (0, 220, 255), (255, 0, 255), (255, 220, 0)
_CIRCLE = directions(np.linspace(0, 2 * np.pi, 181))


def _stroke(canvas: Image, pixels: Floats, colour: tuple[int, int, int]) -> None:
    fine = np.rint(np.clip(pixels, -3e4, 3e4) * 16).astype(np.int32)
    cv2.polylines(canvas, [fine], False, colour, 1 + max(canvas.shape) // 1500, cv2.LINE_AA, 4)


def draw_search(thumbnail: Image, arcs: Arcs, houses: Sequence[House]) -> Image:
    """Edges in grey, arcs in yellow and houses in green."""
    canvas = thumbnail // 2
    canvas[arcs.edge_map > 0] = 150
    for points in arcs.points:
        _stroke(canvas, points, YELLOW)
    for rings in houses:
        for radius in rings.radii:
            _stroke(canvas, rings.circles.to_image(radius * _CIRCLE), GREEN)
    return canvas


def draw_points(bgr: Image, result: FitResult) -> Image:
    """Edge points that the fit used in green, and those it refused in red."""
    canvas = bgr.copy()
    for observation, weights in zip(result.observations, result.weights, strict=True):
        for (u, v), weight in zip(np.rint(observation.pixels).astype(int).tolist(), weights, strict=True):
            cv2.circle(canvas, (u, v), 1 + max(bgr.shape) // 1200, GREEN if weight else RED, -1)
    return canvas


def draw_board(bgr: Image, board: Board) -> Image:
    """Rings and corner areas in green, the back line in magenta, the hog line in yellow, the rest in cyan.

    Lines that are only in an alternative layout are red.
    """
    canvas, layout, camera = bgr.copy(), board.layout, board.camera

    def draw(points: Floats, colour: tuple[int, int, int]) -> None:
        pixels = camera.to_image(points)
        mapped = camera.maps(points)
        if mapped.sum() > 1:
            _stroke(canvas, pixels[mapped], colour)

    def draw_lines(lines: Sequence[Line | None], colour: tuple[int, int, int]) -> None:
        reach = 1.6 if len(lines) <= 4 else 0.1
        for line in filter(None, lines):
            x, y = line.normal
            draw(np.array([x, y]) * line.offset + np.linspace(-reach, reach, 40)[:, None] * (-y, x), colour)

    for radius in board.ring_radii:
        draw(radius * _CIRCLE, GREEN)
    for other in layout.alternatives:
        draw_lines([line for line in other.lines if line not in layout.lines], RED)
    draw_lines([layout.back], MAGENTA)
    draw_lines([layout.hog], YELLOW)
    draw_lines(layout.sides + layout.edges, CYAN)
    for area in layout.corners:
        outline = np.array(area.outline[:-1])
        draw(outline[1:-1] if len(outline) > 2 else outline, GREEN)
    return canvas
