"""The deciding measure as a photo finish: each piece seen from above, turned so that the button is left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.camera import Camera
from calibration.numerics import circle_points, directions, quarter_turn
from scorer.config import TableConfig
from scorer.drawing.canvas import AMBER, DRAWN_PX, NIGHT, PINK, SLATE, WHITE, Box, Canvas, closed
from scorer.drawing.crop import Viewport
from scorer.position import Piece, Position
from scorer.scoring.decision import Decision, ScoredPiece
from scorer.scoring.question import question_of

LANE_RADII = 1.7  # a lane's height, in piece radii: it cuts the piece's sides, to show its front larger
LANE_GAP = 4.0
ALONE_SIZE, ALONE_QUALITY = (520, 350), 88
MAGNIFIED, SURROUND = 240.0, 1.8  # the side of a question's picture, and that over its subject's
STRIP_ROWS = 32  # projected at a time: a whole lane's working arrays would take up to 60 MB


@dataclass(frozen=True)
class FinishLine:
    """Where two pieces are compared: at the closer one's front, or at its centre if their sizes differ.

    The centre's distance decides, and the front of a large coin can be ahead of a closer, small one's.
    """

    distance: float  # from the button
    is_at_centre: bool

    @classmethod
    def of(cls, position: Position, closer: Piece, farther: Piece) -> "FinishLine":
        radius = position.radius_of(closer)
        if radius == position.radius_of(farther):
            return cls(closer.distance - radius, is_at_centre=False)
        return cls(closer.distance, is_at_centre=True)


def outward(at: Point) -> Floats:
    """The unit vector from the button through a point."""
    return directions(math.atan2(at[1], at[0]))


def from_above(bgr: Image, camera: Camera, points: Floats, height: float) -> Image:
    """The picture at a (rows, columns, 2) grid of board points. What it does not show is left plain."""
    strips = []
    for top in range(0, len(points), STRIP_ROWS):
        u, v = np.moveaxis(camera.to_image(points[top : top + STRIP_ROWS], height).astype(np.float32), -1, 0)
        strips.append(np.asarray(cv2.remap(bgr, u, v, cv2.INTER_CUBIC, borderValue=SLATE[::-1]), np.uint8))
    return np.concatenate(strips)


def compared(decision: Decision) -> list[ScoredPiece]:
    """The piece or pair that decides, if a close-up can show it."""
    margin = decision.margin
    if margin is None or decision.position is None or margin.against not in ("piece", "house"):
        return []
    if abs(margin.gap) > decision.position.shape.radius:
        return []  # anybody can see it
    return [scored for scored in decision.pieces if scored.index in (margin.first, margin.second)]


def closeup_jpeg(bgr: Image, decision: Decision) -> bytes:
    """The close-up as a picture of its own."""
    canvas = Canvas(*ALONE_SIZE)
    draw_closeup(canvas, (0, 0, *ALONE_SIZE), bgr, decision)
    return canvas.jpeg(ALONE_QUALITY)


def question_jpeg(bgr: Image, decision: Decision, config: TableConfig) -> bytes | None:
    """What the question is about: a close measure, or one thing ringed in its part of the photo."""
    question, position = question_of(decision, config), decision.position
    if question is None or position is None:
        return None
    if decision.status == "too_close" and compared(decision):
        return closeup_jpeg(bgr, decision)
    (x, y), radius = cv2.minEnclosingCircle(question.outline.astype(np.float32))
    ring_px = position.board.camera.to_image(
        circle_points(48, 1.25 * max(radius, position.shape.radius)) + np.array([x, y])
    )
    low, high = (np.clip(one, 0, bgr.shape[1::-1]) for one in (ring_px.min(axis=0), ring_px.max(axis=0)))
    side_px = max(SURROUND * float((high - low).max()), 1)
    left, top = (low + high - side_px) / 2
    crop, canvas = (
        Viewport(MAGNIFIED, MAGNIFIED / side_px, (left, top), MAGNIFIED),
        Canvas(MAGNIFIED, MAGNIFIED),
    )
    canvas.paste(crop.photo(bgr), (0, 0))
    canvas.dashes(closed(crop.place(ring_px)), PINK, 3, dash=9)
    return canvas.jpeg(ALONE_QUALITY)


def draw_closeup(canvas: Canvas, box: Box, bgr: Image, decision: Decision) -> None:
    """One lane for each of `compared`, on a common scale, with a line across at what decides."""
    pieces, position = compared(decision), decision.position
    assert position is not None
    left, top, right, bottom = box
    lane = (bottom - top - LANE_GAP * (len(pieces) - 1)) / len(pieces)
    zoom = (bottom - top) / 2 / (LANE_RADII * max(position.radius_of(scored.piece) for scored in pieces))
    finish = _finish_line(position, pieces)
    finish_x = left + (0.5 if finish.is_at_centre else 0.4) * (right - left)
    distances = finish.distance + (left + _samples(right - left) - finish_x) / zoom
    sideways = (_samples(lane) - lane / 2) / zoom
    for row, scored in enumerate(pieces):
        piece, lane_top = scored.piece, top + row * (lane + LANE_GAP)
        along = outward(piece.at)
        points = distances[None, :, None] * along - sideways[:, None, None] * quarter_turn(along)
        canvas.paste(
            from_above(bgr, position.board.camera, points, position.shape.rim_height), (left, lane_top)
        )
        centre = (finish_x + (piece.distance - finish.distance) * zoom, lane_top + lane / 2)
        if finish.is_at_centre:
            canvas.cross(centre, 13, WHITE, 1.2)
        else:  # the measured rim: in a tilted photo, a tall piece's side shows beyond it
            rim = circle_points(180, position.radius_of(piece) * zoom) + centre
            in_lane = (np.abs(rim[:, 1] - centre[1]) < lane / 2 - 2) & (rim[:, 0] > left)
            canvas.line(rim[in_lane & (rim[:, 0] < centre[0])], WHITE, 1.2)
        canvas.badge((right - 22, lane_top + 22), 14, decision.pieces.index(scored) + 1, piece.colour)
    if len(pieces) == 2:
        canvas.line([(finish_x, top), (finish_x, bottom)], AMBER, 1.5)
    else:
        bend = (1 - np.sqrt(np.maximum(1 - sideways[::12] ** 2, 0))) * zoom
        canvas.line(np.stack([finish_x - bend, top + _samples(lane)[::12]], axis=1), AMBER, 1.5)
    _draw_captions(canvas, box, finish)


def _finish_line(position: Position, pieces: Sequence[ScoredPiece]) -> FinishLine:
    """A single piece is measured against the edge of the house."""
    if len(pieces) == 1:
        return FinishLine(1.0, is_at_centre=False)
    return FinishLine.of(position, pieces[0].piece, pieces[1].piece)


def _draw_captions(canvas: Canvas, box: Box, finish: FinishLine) -> None:
    left, top, _, bottom = box
    canvas.box((left + 8, top + 8, left + 102, top + 32), (*NIGHT, 215), 12)
    canvas.line([(left + 25, top + 14.5), (left + 19, top + 20), (left + 25, top + 25.5)], WHITE, 1.6)
    canvas.text((left + 34, top + 20), "button", 16, WHITE)
    if finish.is_at_centre:
        canvas.box((left + 8, bottom - 32, left + 142, bottom - 8), (*NIGHT, 215), 12)
        canvas.text((left + 20, bottom - 20), "centres decide", 16, WHITE)


def _samples(length: float) -> Floats:
    """The middle of each drawn pixel along a length."""
    return (np.arange(round(length * DRAWN_PX), dtype=float) + 0.5) / DRAWN_PX
