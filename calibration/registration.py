"""How far a board has turned between two pictures. Its rings cannot tell, so the rest of the print must."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from calibration.camera import Camera
from calibration.imaging import shrink
from calibration.layout import Layout
from calibration.numerics import circle_points, parabolic_peak, turned
from calibration.rectify import TopView, top_view

STEP = 1 / 96  # house radii between samples
ANGLES = 1440  # a quarter of a degree each; the peak between them is interpolated
MAX_REACH = 4.6  # house radii: past the farthest hog line
UNMARKED_REACH = 2.2  # of a board whose edges are not known
MARGIN = 0.08  # takes in the lines themselves


def print_edges(bgr: Image, board: Board) -> Floats:
    """Their strength by radius and angle, on the board alone: the table may not have moved with it."""
    reach = _reach(board)
    view = _view(bgr, board.camera, reach)
    return _polar_edges(view, view.seen & _on_board(board.layout, view.xs, view.ys[:, None]), reach)


def print_correlations(before: Floats, after: Floats) -> Floats:
    """From -1 to 1, for each of `ANGLES` from the first one's frame to the second's."""
    before, after = before[: len(after)], after[: len(before)]
    match = np.fft.irfft((np.fft.rfft(after) * np.fft.rfft(before).conj()).sum(axis=0), ANGLES)
    return np.asarray(match / max(float(np.linalg.norm(before) * np.linalg.norm(after)), 1e-12))


def estimate_rotation(old_bgr: Image, old: Board, new_bgr: Image, new: Board) -> tuple[float, float]:
    """The angle from the old board frame to the new one, and how well (0 to 1) the prints then correlate."""
    reach = _reach(old)
    view = _view(new_bgr, new.camera, reach)  # all of it, as a hand may hide its lines or pass for one
    match = print_correlations(print_edges(old_bgr, old), _polar_edges(view, view.seen, reach))
    best = int(match.argmax())
    between = float(parabolic_peak(*match.take([best - 1, best, best + 1], mode="wrap")))
    return (best + between) * 2 * np.pi / ANGLES, float(match[best])


def turned_board(board: Board, angle: float) -> Board:
    """In a frame in which everything lies turned anticlockwise about the button."""
    old_from_new = np.eye(3)
    old_from_new[:2, :2] = turned(np.eye(2), angle)

    def moved(camera: Camera) -> Camera:
        return Camera(camera.lens, camera.camera_from_board @ old_from_new, camera.position @ old_from_new)

    errors = tuple(map(moved, board.camera_errors))
    return replace(board, camera=moved(board.camera), camera_errors=errors, layout=board.layout.turned(angle))


def moved_in_picture(board: Board, homography: Floats) -> Board:
    """After a slight movement of the camera, which maps the old pixels to the new."""
    lens = board.camera.lens
    (u, v), focal_px = lens.principal_px, lens.focal_px
    pixels_from_rays = np.array([[focal_px, 0, u], [0, focal_px, v], [0, 0, 1]])
    turn = np.linalg.solve(pixels_from_rays, homography @ pixels_from_rays)
    camera, *errors = (
        replace(one, camera_from_board=turn @ one.camera_from_board)
        for one in (board.camera, *board.camera_errors)
    )
    return replace(board, camera=camera, camera_errors=tuple(errors))


def rotate_frame(board: Board, angle: float, like: Board) -> Board:
    """The board in the frame of an earlier one, from which its own is turned by `angle`, with that layout."""
    return replace(turned_board(board, -angle), layout=like.layout)


def _on_board(layout: Layout, x: Floats, y: Floats) -> Mask:
    marked = layout.edges or layout.sides or layout.hog
    inside = np.hypot(x, y) < (MAX_REACH if marked else UNMARKED_REACH)
    for line in layout.lines:
        inside &= x * line.normal[0] + y * line.normal[1] < line.offset + MARGIN
    return np.asarray(inside)


def _reach(board: Board) -> float:
    """The radius out to which the picture shows the playing surface."""
    radii = np.arange(1.2, MAX_REACH, 0.1)
    points = radii[:, None, None] * circle_points(48)
    shown = board.camera.sees(points) & _on_board(board.layout, points[..., 0], points[..., 1])
    return float(radii[shown.any(axis=1)].max(initial=radii[0])) + 0.1


def _view(bgr: Image, camera: Camera, reach: float) -> TopView:
    thumbnail = shrink(bgr, max(1, round(camera.house_radius_px * STEP)))
    return top_view(thumbnail, camera, STEP, (-reach, -reach), (reach, reach))


def _polar_edges(view: TopView, usable: Mask, reach: float) -> Floats:
    """The print's edge strength by radius and angle, less what is the same all the way round."""
    grey = cv2.GaussianBlur(cv2.cvtColor(view.bgr, cv2.COLOR_BGR2GRAY).astype(np.float32), (3, 3), 0.6)
    levels = np.log(grey + 20)
    edges = cv2.magnitude(cv2.Sobel(levels, cv2.CV_32F, 1, 0), cv2.Sobel(levels, cv2.CV_32F, 0, 1))
    edges = cv2.GaussianBlur(edges * cv2.erode(usable.view(np.uint8), np.ones((7, 7), np.uint8)), (0, 0), 1.5)
    points = np.arange(0.1, reach, 2 * STEP)[:, None, None] * circle_points(ANGLES)
    grid = ((points - view.xs[0]) / STEP).astype(np.float32)
    polar = np.asarray(cv2.remap(edges, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR), np.float32)
    return np.asarray(polar - polar.mean(axis=1, keepdims=True))
