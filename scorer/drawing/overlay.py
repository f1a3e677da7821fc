"""What was measured, drawn on the photo."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.layout import Line
from calibration.numerics import circle_points, directions, length, quarter_turn
from scorer import phrases
from scorer.config import TableConfig
from scorer.drawing.canvas import (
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
    closed,
    text_width,
)
from scorer.drawing.crop import HEIGHT, Viewport
from scorer.position import ObstructionKind, Piece, Position
from scorer.result import Result
from scorer.rules.end import counting_reach
from scorer.scoring.decision import Decision, ScoredPiece

LINE_REACH = 1.3  # house radii to each side; about where the next line crosses it
SHADE = 0.8  # the brightness left outside the circle to beat
LABEL_HEIGHT, LABEL_TEXT = 34.0, 20.0
OBSTRUCTION_NAMES: dict[ObstructionKind, str] = {"stranger": "other colour"}  # the rest go by their kind


@dataclass(frozen=True, eq=False)
class Patch:
    """An obstruction as it is shown."""

    name: str
    outline: Floats  # on the board
    stops_score: bool


def patches(position: Position, decision: Decision) -> list[Patch]:
    """The plain ones, and the faint ones that stop the call."""
    stopping = {doubt.obstruction for doubt in decision.doubts}
    return [
        Patch(OBSTRUCTION_NAMES.get(one.kind, one.kind), np.array(one.outline), index in stopping)
        for index, one in enumerate(position.obstructions)
        if one.outline and (index in stopping or one in position.covers)
    ]


def rim(position: Position, piece: Piece, count: int = 72) -> Floats:
    """Board points round a piece, at its own size."""
    return circle_points(count, position.radius_of(piece)) + piece.at


def line_points(line: Line, near: Point = (0, 0), count: int = 16) -> Floats:
    """A stretch of the line's nearer edge."""
    normal = np.array(line.normal)
    along = np.linspace(-LINE_REACH, LINE_REACH, count)[:, None] * quarter_turn(normal)
    return np.asarray(near + normal * line.clearance(near) + along)


def piece_to_beat(decision: Decision, config: TableConfig) -> ScoredPiece | None:
    """The best piece of the team that does not score, unless it misses the house and so limits nothing."""
    position, team = decision.position, decision.score and decision.score.team
    if position is None or team is None:
        return None
    for scored in decision.pieces:
        reach = counting_reach(1.0, position.radius_of(scored.piece), config.rules)
        if scored.in_play and scored.piece.colour != team and scored.piece.distance <= reach:
            return scored
    return None


class Annotator:
    """Draws the photo of one decision, in layers."""

    def __init__(
        self, canvas: Canvas, crop: Viewport, position: Position, decision: Decision, config: TableConfig
    ) -> None:
        self._canvas, self._crop, self._position, self._decision = canvas, crop, position, decision
        self._rival, self._patches = piece_to_beat(decision, config), patches(position, decision)
        self._button = self._placed((0.0, 0.0))
        self._rims = [closed(self._raised(rim(position, scored.piece))) for scored in decision.pieces]
        self._taken: list[Box] = [_box_round(points) for points in self._rims]  # where no label may go
        self._taken.append(_box_round(self._button + circle_points(4, 16)))

    def draw(self, bgr: Image, result: Result) -> None:
        photo, rival = self._crop.photo(bgr), self._rival
        to_beat = closed(self._raised(circle_points(180, rival.piece.distance))) if rival else None
        self._canvas.paste(photo if to_beat is None else _spotlit(photo, [to_beat, *self._rims]), (0, 0))
        self._draw_print()
        if to_beat is not None:
            self._canvas.dashes(to_beat, AMBER, 2.6)
        self._draw_pieces()
        self._canvas.cross(self._button, 11, WHITE, 2)
        self._draw_doubts()
        self._draw_piece_labels(result)

    def _placed(self, points: Floats | Point, height: float = 0.0) -> Floats:
        return self._crop.place(self._position.board.camera.to_image(points, height))

    def _raised(self, points: Floats | Point) -> Floats:
        return self._placed(points, self._position.shape.rim_height)

    def _ink(self, scored: ScoredPiece) -> Ink:
        return GREEN if scored.counts else AMBER if scored is self._rival else WHITE

    def _draw_print(self) -> None:
        """The rings as they were fitted, and the lines that can put a stone out."""
        board, layout = self._position.board, self._position.board.layout
        rings = [closed(circle_points(720, radius)) for radius in board.ring_radii]
        lines = [line_points(line, count=400) for line in (layout.back, layout.hog, *layout.sides) if line]
        for mark in rings + lines:
            for stretch in _uncovered(self._placed(mark), self._rims):
                self._canvas.line(stretch, (*WHITE, 190), 1.3)

    def _draw_pieces(self) -> None:
        canvas = self._canvas
        for scored, outline in zip(self._decision.pieces, self._rims, strict=True):
            centre, ink = self._raised(scored.piece.at), self._ink(scored)
            if not scored.in_play:
                canvas.dashes(outline, MUTED, 1.5, dash=6)
                continue
            if ink != WHITE:
                canvas.line([self._button, centre], ink, 1.4, halo=True)
            canvas.line(
                outline, ink, 3.6 if scored.counts else 2.4 if scored is self._rival else 1.5, halo=True
            )
            canvas.disc((centre[0], centre[1]), 4, ink, NIGHT)
            if any(doubt.piece == scored.index for doubt in self._decision.doubts):
                canvas.dashes(centre + 1.25 * (outline - centre), PINK, 3.4, dash=9)

    def _draw_doubts(self) -> None:
        for patch in self._patches:
            outline = closed(self._placed(patch.outline))
            if patch.stops_score:
                self._canvas.dashes(outline, PINK, 4, dash=9)
                self._draw_note(outline, patch.name)
            else:
                self._canvas.dashes(outline, WHITE, 1.5, dash=3)
        for house_px in self._position.board.other_houses_px:
            outline = closed(self._crop.place(np.array(house_px)) + circle_points(48, 26))
            self._canvas.line(outline, PINK, 4, halo=True)
            self._draw_note(outline, "another house")

    def _draw_note(self, outline: Floats, text: str) -> None:
        left, top, right, bottom = self._label_box(outline, text_width(text, LABEL_TEXT) + 26, PINK)
        self._canvas.box((left, top, right, bottom), PINK, LABEL_HEIGHT / 2)
        self._canvas.text(((left + right) / 2, (top + bottom) / 2), text, LABEL_TEXT, NIGHT, "mm", bold=True)

    def _draw_piece_labels(self, result: Result) -> None:
        labels = []
        for place, (scored, outline) in enumerate(zip(self._decision.pieces, self._rims, strict=True)):
            x, y = outline.mean(axis=0)
            if 0 <= x <= self._crop.width and 0 <= y <= HEIGHT:
                text = phrases.distance(result, result.pieces[place]) if scored.in_play else "out"
                width = LABEL_HEIGHT + text_width(text, LABEL_TEXT) + (42 if scored.counts else 18)
                labels.append((place + 1, scored, text, self._label_box(outline, width, self._ink(scored))))
        for label in labels:  # above every leader
            self._draw_piece_label(*label)

    def _draw_piece_label(self, number: int, scored: ScoredPiece, text: str, box: Box) -> None:
        canvas, (left, top, right, bottom) = self._canvas, box
        middle, ink = (top + bottom) / 2, self._ink(scored)
        canvas.box(box, (*NIGHT, 232), LABEL_HEIGHT / 2, None if ink == WHITE else ink)
        canvas.badge((left + LABEL_HEIGHT / 2, middle), LABEL_HEIGHT / 2 - 3.5, number, scored.piece.colour)
        canvas.text((left + LABEL_HEIGHT + 4, middle), text, LABEL_TEXT, WHITE if scored.in_play else MUTED)
        if scored.counts and self._decision.status == "scored":
            canvas.tick((right - 21, middle), 17, GREEN)
        elif scored.counts:
            canvas.text((right - 21, middle), "?", LABEL_TEXT, AMBER, "mm", bold=True)

    def _label_box(self, outline: Floats, width: float, ink: Ink) -> Box:
        """Takes a free place for a label, and draws its leader."""
        box = _free_place(outline, self._button, width, self._taken, self._crop.width)
        self._taken.append(box)
        inner = np.add(box[:2], LABEL_HEIGHT / 3), np.subtract(box[2:], LABEL_HEIGHT / 3)
        anchor = np.clip(outline.mean(axis=0), *inner)
        self._canvas.line([outline[length(outline - anchor).argmin()], anchor], ink, 1.5, halo=True)
        return box


def _box_round(points: Floats) -> Box:
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return left, top, right, bottom


def _uncovered(points: Floats, outlines: list[Floats]) -> list[Floats]:
    """The stretches of a printed mark that no piece lies on."""
    covered = np.zeros(len(points), bool)
    for outline in outlines:
        sides, spokes = np.diff(outline, axis=0), points[:, None] - outline[:-1]
        turns = sides[:, 0] * spokes[..., 1] - sides[:, 1] * spokes[..., 0]
        covered |= (turns > 0).all(axis=1) | (turns < 0).all(axis=1)
    starts = np.flatnonzero(np.diff(covered)) + 1
    return [points[run] for run in np.split(np.arange(len(points)), starts) if not covered[run[0]]]


def _spotlit(photo: Image, outlines: list[Floats]) -> Image:
    lit = np.zeros(photo.shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(lit, [np.clip(outline * DRAWN_PX, -FAR_PX, FAR_PX).astype(np.int32)], (1,))
    return np.asarray(cv2.copyTo(photo, lit, cv2.convertScaleAbs(photo, alpha=SHADE)), np.uint8)


def _free_place(outline: Floats, button: Floats, width: float, taken: list[Box], canvas_width: float) -> Box:
    """A label's place: off the pieces and other labels, then near its outline, then on the outer side."""
    centre, half = outline.mean(axis=0), np.array([width, LABEL_HEIGHT]) / 2
    turn, gap = (grid.ravel() for grid in np.meshgrid(np.linspace(-np.pi, np.pi, 25), range(12, 200, 20)))
    ways = directions(math.atan2(*(centre - button)[::-1]) + turn)
    reach = ((outline - centre) @ ways.T).max(axis=0)
    places = centre + ways * (reach + gap)[:, None] + np.clip(1.6 * ways, -1, 1) * half
    places = np.clip(places, half + 8, np.array([canvas_width, HEIGHT]) - half - 8)
    boxes, others = np.hstack([places - half, places + half]), np.array(taken) + np.array([-4, -4, 4, 4])
    overlap = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    covered = np.maximum(overlap, 0).prod(axis=2).sum(axis=1)
    left, top, right, bottom = boxes[(covered + gap + 9 * np.abs(turn)).argmin()]
    return left, top, right, bottom
