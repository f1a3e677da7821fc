"""Correcting a board's lines and corner areas from a player's taps. Bad taps raise `Invalid`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.board import Board
from calibration.imaging import sample
from calibration.layout import Area, Layout, Line
from calibration.numerics import circle_points, fit_circle
from scorer.boards.outline import drawn_marks
from scorer.rules.allowed import Invalid

LineKind = Literal["back", "hog", "side", "edge"]

# Lengths are in house radii.
FINGER_SHARE = 0.012  # of the picture's width: how far a tap may miss
SNAPPED_SD_PX = 0.7
MIN_TAP_GAP = 0.5  # between a line's two taps; closer ones leave its far ends to chance
MIN_OFFSET = 0.8  # no line runs through the house, though a back line may touch it
MAX_DISTANCE = 12.0
MIN_GRADIENT = 2.5  # levels a pixel, averaged along a line; less is the weave of the sheet
SAME_DIRECTION = 0.85  # a cosine: a new line this parallel to an old one replaces it
SAMPLES_ALONG = 48
STEP_PX = 0.5
ROUND_EDGE_LINES = 48  # they then stray from the circle by 0.2% of its radius
AREA_REACH = 2.0


def with_line(bgr: Image, board: Board, kind: LineKind, taps_px: Sequence[Point]) -> Layout:
    """A line through two taps, moved onto the printed line's inner edge if one is near."""
    ends = _on_board(board, taps_px)
    if len(ends) != 2 or np.linalg.norm(ends[1] - ends[0]) < MIN_TAP_GAP:
        raise Invalid("Tap two points on the line, well apart.")
    snapped = _snap(bgr, board, ends)
    sd = SNAPPED_SD_PX / board.camera.house_radius_px if snapped is not None else _finger(board) / 2
    ends = ends if snapped is None else snapped
    normal = _outward(ends)
    line = Line((float(normal[0]), float(normal[1])), float(normal @ ends[0]), sd=sd)
    if line.offset < MIN_OFFSET:
        raise Invalid("That line runs through the house; tap two points on the same line.")

    def among(lines: tuple[Line, ...]) -> tuple[Line, ...]:
        return (*(old for old in lines if normal @ old.normal < SAME_DIRECTION), line)

    layout = board.layout
    if kind == "side":
        return replace(layout, sides=among(layout.sides))
    if kind == "edge":
        return replace(layout, edges=among(layout.edges))
    # A line that was taken for one kind and is now tapped as another must not stay as both.
    for old in (layout.back, layout.hog, *layout.sides):
        if old and normal @ old.normal > SAME_DIRECTION:
            layout = _without(layout, old)
    if kind == "back":
        return replace(layout, back=line, down_sheet=line.normal)
    down_sheet = layout.back.normal if layout.back else (-line.normal[0], -line.normal[1])
    return replace(layout, hog=line, down_sheet=down_sheet)


def with_round_edge(board: Board, taps_px: Sequence[Point]) -> Layout:
    """The edge of a round board, through three taps."""
    centre, radius = fit_circle(_on_board(board, taps_px))
    if radius > MAX_DISTANCE or radius - np.hypot(*centre) < MIN_OFFSET:
        raise Invalid("Tap three points spread round the board's edge.")
    normals = circle_points(ROUND_EDGE_LINES).tolist()
    sd = _finger(board) / 2
    edges = (Line((x, y), radius + float(np.dot(centre, (x, y))), sd=sd) for x, y in normals)
    return replace(board.layout, edges=tuple(edges))


def with_corner(board: Board, taps_px: Sequence[Point]) -> Layout:
    """A corner area, from taps along the marking that closes it off: two for a straight one, more if bent."""
    points = _on_board(board, taps_px)
    away = points.mean(axis=0) / max(float(np.linalg.norm(points.mean(axis=0))), 1e-9)
    points = points[np.argsort(points @ (-away[1], away[0]))]
    onward = (
        np.array([points[0] - points[1], points[-1] - points[-2]]) if len(points) > 1 else np.zeros((2, 2))
    )
    lengths = np.linalg.norm(onward, axis=1, keepdims=True)
    if lengths.min() < _finger(board):
        raise Invalid("Tap along the line that closes the corner off, from one end to the other.")
    beyond = points[[0, -1]] + AREA_REACH * onward / lengths
    hull = cv2.convexHull(np.vstack([points, beyond, beyond + AREA_REACH * away]).astype(np.float32))
    area = Area(tuple((x, y) for x, y in hull.reshape(-1, 2).tolist()), _finger(board) / 2)
    if len(area.outline) < 3 or area.depth((0.0, 0.0)) > -MIN_OFFSET:
        raise Invalid("That area reaches into the house; tap only the line that closes one corner off.")
    x, y = (points.mean(axis=0) + away * AREA_REACH / 2).tolist()
    others = (old for old in board.layout.corners if old.depth((x, y)) < 0)
    return replace(board.layout, corners=(*others, area))


def without_mark(board: Board, tap_px: Point) -> Layout:
    """Remove the line or corner area that is drawn nearest to the tap."""
    gaps = [(float(np.linalg.norm(one.pixels - tap_px, axis=1).min()), one) for one in drawn_marks(board)]
    near = [(gap, one) for gap, one in gaps if gap < 4 * FINGER_SHARE * board.camera.lens.size_px[0]]
    if not near:
        raise Invalid("Tap on the line or corner area that should go.")
    nearest = min(near, key=lambda pair: pair[0])[1]
    if nearest.kind == "edge" and len(board.layout.edges) > 8:  # a round edge goes as one
        return replace(board.layout, edges=())
    return _without(board.layout, nearest.mark)


def _without(layout: Layout, mark: Line | Area) -> Layout:
    back, hog = (None if line is mark else line for line in (layout.back, layout.hog))
    return Layout(
        back,
        hog,
        tuple(side for side in layout.sides if side is not mark),
        tuple(edge for edge in layout.edges if edge is not mark),
        tuple(corner for corner in layout.corners if corner is not mark),
        layout.down_sheet if back or hog else None,
    )


def _on_board(board: Board, taps_px: Sequence[Point]) -> Floats:
    points = board.camera.to_board(np.array(taps_px, float).reshape(-1, 2))
    if not len(points) or not (np.linalg.norm(points, axis=1) < MAX_DISTANCE).all():
        raise Invalid("Tap on the board itself.")
    return points


def _finger(board: Board) -> float:
    return FINGER_SHARE * board.camera.lens.size_px[0] / board.camera.house_radius_px


def _outward(ends: Floats) -> Floats:
    x, y = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    normal = np.array((-y, x))
    return normal if normal @ ends[0] >= 0 else -normal


def _snap(bgr: Image, board: Board, ends: Floats) -> Floats | None:
    """The ends of the innermost straight edge within a finger's width of both taps."""
    normal, step = _outward(ends), STEP_PX / board.camera.house_radius_px
    reach = int(_finger(board) / step)
    along = np.linspace(0, 1, SAMPLES_ALONG)
    across = np.arange(-2 * reach - 1, 2 * reach + 2) * step
    points = ends[0] + along[:, None, None] * (ends[1] - ends[0]) + across[:, None] * normal
    strip = sample(bgr, board.camera.to_image(points)).astype(np.float32)
    gradients = (strip[:, 2:] - strip[:, :-2]) / (2 * STEP_PX)

    # Shear the strip by each possible tilt. The right one lines the edge up, and its rows then add.
    tilts, offsets = np.arange(-2 * reach, 2 * reach + 1), np.arange(-reach, reach + 1)
    shears = np.rint(tilts[:, None] * (along - 0.5)).astype(int)
    sheared = gradients[np.arange(SAMPLES_ALONG)[:, None], 2 * reach + shears[..., None] + offsets]
    strengths = np.abs(sheared.mean(axis=1)).max(axis=-1)
    tilt = int(strengths.max(axis=1).argmax())
    profile = strengths[tilt]
    if profile.max() < MIN_GRADIENT:
        return None
    peak = int(np.argmax(profile > profile.max() / 2))
    while peak + 1 < len(profile) and profile[peak + 1] > profile[peak]:
        peak += 1
    return np.asarray(ends + (offsets[peak] + tilts[tilt] * np.array([[-0.5], [0.5]])) * step * normal)
