"""The deciding measure as a photo finish: each piece seen from above, turned so that the button is left."""

import math

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from scorer.calling.call import Call, CalledPiece
from scorer.pictures.canvas import AMBER, DRAWN_PX, NIGHT, SLATE, WHITE, Box, Canvas
from scorer.pictures.overlay import circle, rim_height
from scorer.position import Position

LANE_RADII = 1.7  # a lane's height, in piece radii: it cuts the piece's sides, to show its front larger
LANE_GAP = 4.0


def compared(call: Call) -> list[CalledPiece]:
    """The piece or pair that decides, if a close-up can show it."""
    margin = call.margin
    if margin is None or call.position is None or margin.against not in ("piece", "house"):
        return []
    if abs(margin.gap) > call.position.shape.radius:
        return []  # anybody can see it
    return [called for called in call.pieces if called.index in (margin.first, margin.second)]


def draw_closeup(canvas: Canvas, box: Box, bgr: Image, call: Call) -> None:
    """One lane for each piece, on a common scale, with a line across at the edge that decides."""
    pieces, position = compared(call), call.position
    assert position is not None
    left, top, right, bottom = box
    lane = (bottom - top - LANE_GAP * (len(pieces) - 1)) / len(pieces)
    radius = position.shape.radius
    zoom = (bottom - top) / 2 / (LANE_RADII * radius)
    finish = pieces[0].piece.distance - radius if len(pieces) == 2 else 1.0
    finish_x = left + 0.4 * (right - left)
    outward = finish + (left + _samples(right - left) - finish_x) / zoom
    sideways = (_samples(lane) - lane / 2) / zoom
    for row, called in enumerate(pieces):
        lane_top = top + row * (lane + LANE_GAP)
        canvas.paste(_from_above(bgr, position, called, outward, sideways), (left, lane_top))
        # The measured rim: in a tilted photo, a tall piece's side shows beyond it.
        centre = (finish_x + (called.piece.distance - finish) * zoom, lane_top + lane / 2)
        rim = circle(centre, radius * zoom)
        front = (rim[:, 0] < centre[0]) & (np.abs(rim[:, 1] - centre[1]) < lane / 2 - 2) & (rim[:, 0] > left)
        canvas.line(rim[front], WHITE, 1.2)
        canvas.badge((right - 22, lane_top + 22), 14, call.pieces.index(called) + 1, called.piece.colour)
    if len(pieces) == 2:
        canvas.line([(finish_x, top), (finish_x, bottom)], AMBER, 1.5)
    else:
        bend = (1 - np.sqrt(np.maximum(1 - sideways[::12] ** 2, 0))) * zoom
        canvas.line(np.stack([finish_x - bend, top + _samples(lane)[::12]], axis=1), AMBER, 1.5)
    canvas.box((left + 8, top + 8, left + 102, top + 32), (*NIGHT, 215), 12)
    canvas.line([(left + 25, top + 14.5), (left + 19, top + 20), (left + 25, top + 25.5)], WHITE, 1.6)
    canvas.text((left + 34, top + 20), "button", 16, WHITE)


def _samples(length: float) -> Floats:
    """The middle of each drawn pixel along a length."""
    return (np.arange(round(length * DRAWN_PX)) + 0.5) / DRAWN_PX


def _from_above(
    bgr: Image, position: Position, called: CalledPiece, outward: Floats, sideways: Floats
) -> Image:
    bearing = math.atan2(called.piece.at[1], called.piece.at[0])
    along, across = (
        np.array([math.cos(bearing), math.sin(bearing)]),
        np.array([math.sin(bearing), -math.cos(bearing)]),
    )
    points = outward[None, :, None] * along + sideways[:, None, None] * across
    pixels = position.board.camera.to_image(points, rim_height(position.shape)).astype(np.float32)
    return cv2.remap(bgr, pixels[..., 0], pixels[..., 1], cv2.INTER_CUBIC, borderValue=SLATE[::-1])
