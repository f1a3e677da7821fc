"""The photo, cropped to the action, with what was measured drawn on it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.board import Board
from scorer import phrases
from scorer.calling.call import Call, CalledPiece
from scorer.pictures.canvas import (
    AMBER,
    DRAWN_PX,
    FAR_PX,
    GREEN,
    MUTED,
    NIGHT,
    PINK,
    WHITE,
    Box,
    Canvas,
    Ink,
    text_width,
)
from scorer.position import Shape
from scorer.result import Result
from scorer.rules.end import counting_reach
from scorer.rules.ruleset import RuleSet

HEIGHT = 1000.0
WIDTHS = (700.0, 1400.0)  # a picture of a more extreme shape gets bars
BORDER = 0.14  # of the house's radius, around what must be in view
FARTHEST_SHOWN = 2.0  # house radii; a guard beyond this would shrink the house to nothing
LINE_REACH = 1.25  # house radii to each side; about where the next line crosses it
SHADE = 0.8  # the brightness left outside the circle to beat
LABEL_HEIGHT, LABEL_TEXT = 34.0, 20.0


@dataclass(frozen=True)
class View:
    """Where the picture's pixels lie on the canvas."""

    width: float
    zoom: float
    corner_px: Point

    @classmethod
    def of(cls, bgr: Image, call: Call) -> "View":
        whole = np.array(bgr.shape[1::-1], dtype=float)
        low, high = np.zeros(2), whole
        if call.position:
            reach = call.position.shape.radius * 1.5 + BORDER
            shown = [c for c in call.pieces if c.counts or c.piece.distance < FARTHEST_SHOWN]
            outlines = [circle((0, 0), 1 + BORDER), *(circle(called.piece.at, reach) for called in shown)]
            needed = np.clip(call.position.board.camera.to_image(np.vstack(outlines)), 0, whole)
            low, high = needed.min(axis=0), needed.max(axis=0)
        size = np.minimum(np.maximum(high - low, max((high - low).max(), 1) * np.array([1, 0.8])), whole)
        centre = np.clip((low + high) / 2, size / 2, whole - size / 2)
        width = float(np.clip(HEIGHT * size[0] / size[1], *WIDTHS))
        zoom = float(min(width / size[0], HEIGHT / size[1]))
        return cls(width, zoom, (centre[0] - width / zoom / 2, centre[1] - HEIGHT / zoom / 2))

    def place(self, pixels: Floats) -> Floats:
        places: Floats = (pixels + 0.5 - self.corner_px) * self.zoom
        return places

    def photo(self, bgr: Image) -> Image:
        zoom = self.zoom * DRAWN_PX
        if zoom < 0.7:
            bgr = cv2.GaussianBlur(bgr, (0, 0), 0.4 / zoom)
        shift = (0.5 - np.array(self.corner_px)) * zoom - 0.5
        matrix = np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]])
        size = (round(self.width * DRAWN_PX), round(HEIGHT * DRAWN_PX))
        return cv2.warpAffine(bgr, matrix, size, flags=cv2.INTER_CUBIC, borderValue=NIGHT[::-1])


def circle(centre: Point, radius: float, steps: int = 180) -> Floats:
    turn = np.linspace(0, 2 * np.pi, steps + 1)
    points: Floats = np.stack([np.cos(turn), np.sin(turn)], axis=1) * radius + centre
    return points


def rim_height(shape: Shape) -> float:
    """Where a piece is widest: the top of a flat coin, the middle of a round stone."""
    return shape.height * (1 - shape.roundness / 2)


def piece_to_beat(call: Call, rules: RuleSet) -> CalledPiece | None:
    """The best piece of the team that does not score, unless it misses the house and so limits nothing."""
    if call.position is None or call.score is None or call.score.team is None:
        return None
    reach = counting_reach(1.0, call.position.shape.radius, rules)
    rivals = (called for called in call.pieces if called.in_play and called.piece.colour != call.score.team)
    return next((called for called in rivals if called.piece.distance <= reach), None)


def draw_overlay(
    canvas: Canvas, view: View, bgr: Image, call: Call, result: Result, rival: CalledPiece | None
) -> None:
    photo, position = view.photo(bgr), call.position
    if position is None:
        canvas.paste(photo, (0, 0))
        return

    def seen(points: Floats | Point, height: float = 0.0) -> Floats:
        return view.place(position.board.camera.to_image(points, height))

    rim = rim_height(position.shape)
    outlines = [seen(circle(called.piece.at, position.shape.radius, 72), rim) for called in call.pieces]
    to_beat = seen(circle((0, 0), rival.piece.distance), rim) if rival else None
    canvas.paste(photo if to_beat is None else _spotlit(photo, [to_beat, *outlines]), (0, 0))

    for mark in _printed_marks(position.board):
        for stretch in _uncovered(seen(mark), outlines):
            canvas.line(stretch, (*WHITE, 190), 1.3)
    for obstruction in position.obstructions:
        if obstruction.outline:
            outline = seen(np.array([*obstruction.outline, obstruction.outline[0]]))
            canvas.dashes(outline, PINK, 3, dash=7)
    if to_beat is not None:
        canvas.dashes(to_beat, AMBER, 2.6)
    button = seen((0.0, 0.0))
    centres = [seen(called.piece.at, rim) for called in call.pieces]
    for called, outline, centre in zip(call.pieces, outlines, centres, strict=True):
        if called.counts or called is rival:
            canvas.line([button, centre], _ink(called, rival), 1.4, halo=True)
        if called.in_play:
            width = 3.6 if called.counts else 2.4 if called is rival else 1.5
            canvas.line(outline, _ink(called, rival), width, halo=True)
            canvas.disc((centre[0], centre[1]), 4, _ink(called, rival), NIGHT)
        else:
            canvas.dashes(outline, MUTED, 1.5, dash=6)
    for arm in np.eye(2) * 11:
        canvas.line(np.array([button - arm, button + arm]), WHITE, 2, halo=True)
    _draw_labels(canvas, view, call, result, rival, outlines, button)


def _printed_marks(board: Board) -> list[Floats]:
    """The rings as they were fitted, and the lines that can put a stone out."""
    layout, along = board.layout, np.linspace(-LINE_REACH, LINE_REACH, 400)[:, None]
    lines = [line for line in (layout.back, layout.hog, *layout.sides) if line]
    return [
        *(circle((0, 0), radius, 720) for radius in board.ring_radii),
        *(
            np.multiply(line.normal, line.offset) + along * (-line.normal[1], line.normal[0])
            for line in lines
        ),
    ]


def _uncovered(points: Floats, outlines: list[Floats]) -> list[Floats]:
    """The stretches of a printed mark that no piece lies on."""
    covered = np.zeros(len(points), bool)
    for outline in outlines:
        sides, spokes = np.diff(outline, axis=0), points[:, None] - outline[:-1]
        turns = sides[:, 0] * spokes[..., 1] - sides[:, 1] * spokes[..., 0]
        covered |= (turns > 0).all(axis=1) | (turns < 0).all(axis=1)
    starts = np.flatnonzero(np.diff(covered)) + 1
    return [points[run] for run in np.split(np.arange(len(points)), starts) if not covered[run[0]]]


def _ink(called: CalledPiece, rival: CalledPiece | None) -> Ink:
    return GREEN if called.counts else AMBER if called is rival else WHITE


def _spotlit(photo: Image, outlines: list[Floats]) -> Image:
    lit = np.zeros(photo.shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(lit, [np.clip(outline * DRAWN_PX, -FAR_PX, FAR_PX).astype(np.int32)], (1,))
    return cv2.copyTo(photo, lit, cv2.convertScaleAbs(photo, alpha=SHADE))


def _draw_labels(
    canvas: Canvas,
    view: View,
    call: Call,
    result: Result,
    rival: CalledPiece | None,
    outlines: list[Floats],
    button: Floats,
) -> None:
    taken: list[Box] = [(*outline.min(axis=0), *outline.max(axis=0)) for outline in outlines]
    taken.append((*(button - 16), *(button + 16)))
    labels = []
    for number, (called, piece, outline) in enumerate(
        zip(call.pieces, result.pieces, outlines, strict=True), 1
    ):
        centre = outline.mean(axis=0)
        if not (0 <= centre[0] <= view.width and 0 <= centre[1] <= HEIGHT):
            continue
        text = phrases.distance(result, piece) if piece.in_play else "out"
        width = LABEL_HEIGHT + text_width(text, LABEL_TEXT) + (42 if piece.counts else 18)
        box = _free_place(outline, button, width, taken, view)
        taken.append(box)
        anchor = np.clip(centre, np.add(box[:2], LABEL_HEIGHT / 3), np.subtract(box[2:], LABEL_HEIGHT / 3))
        nearest = outline[np.hypot(*(outline - anchor).T).argmin()]
        canvas.line([nearest, anchor], _ink(called, rival), 1.5, halo=True)
        labels.append((number, called, text, box))
    for number, called, text, (left, top, right, bottom) in labels:  # above every leader
        middle, ink = (top + bottom) / 2, _ink(called, rival)
        canvas.box((left, top, right, bottom), (*NIGHT, 232), LABEL_HEIGHT / 2, None if ink == WHITE else ink)
        canvas.badge((left + LABEL_HEIGHT / 2, middle), LABEL_HEIGHT / 2 - 3.5, number, called.piece.colour)
        canvas.text((left + LABEL_HEIGHT + 4, middle), text, LABEL_TEXT, WHITE if called.in_play else MUTED)
        if called.counts and call.status == "scored":
            canvas.tick((right - 21, middle), 17, GREEN)
        elif called.counts:
            canvas.text((right - 21, middle), "?", LABEL_TEXT, AMBER, "mm", bold=True)


def _free_place(outline: Floats, button: Floats, width: float, taken: list[Box], view: View) -> Box:
    """A label's place: off the pieces and other labels, then near its piece, then on its outer side."""
    centre, half = outline.mean(axis=0), np.array([width, LABEL_HEIGHT]) / 2
    radius = float(np.hypot(*(outline - centre).T).max())
    outward = math.atan2(*(centre - button)[::-1])
    turn, gap = (
        grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(-np.pi, np.pi, 25), range(12, 200, 20))
    )
    ways = np.hstack([np.cos(outward + turn), np.sin(outward + turn)])
    places = centre + ways * (radius + gap) + np.clip(1.6 * ways, -1, 1) * half
    places = np.clip(places, half + 8, np.array([view.width, HEIGHT]) - half - 8)
    boxes, others = np.hstack([places - half, places + half]), np.array(taken) + np.array([-4, -4, 4, 4])
    overlap = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    covered = np.maximum(overlap, 0).prod(axis=2).sum(axis=1)
    left, top, right, bottom = boxes[(covered + (gap + 9 * np.abs(turn)).ravel()).argmin()]
    return left, top, right, bottom
