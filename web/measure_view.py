"""A measurement as the Measure page shows it. Pixels are those of `Picture.bgr`."""

import math
from dataclasses import asdict

import numpy as np

from calibration.arrays import Floats
from scorer.calling.call import Call, CalledPiece, Margin
from scorer.calling.margins import is_certain
from scorer.calling.standing import Standing
from scorer.phrases import LIMITS, OUT_OF_PLAY
from scorer.pictures.overlay import circle, rim_height
from scorer.position import Position
from scorer.record.shapes import Json
from scorer.setup import Setup
from scorer.table.measuring import Measurement
from web.measure_pictures import line_points, windows

FARTHEST_PX = 1e5  # a point behind the camera projects to millions


def measurement_json(measurement: Measurement) -> Json:
    call, setup, position = measurement.call, measurement.setup, measurement.call.position
    return {
        "id": measurement.id,
        "game_id": measurement.game_id,
        "end": measurement.end,
        "is_opening_draw": measurement.is_opening_draw,
        "is_corrected": measurement.is_corrected,
        "game": setup.rules.name,
        "must_touch_house": setup.rules.must_touch_house,
        "has_millimetres": setup.house_mm is not None,
        "size_px": measurement.picture.bgr.shape[1::-1],
        "status": call.status,
        "reason": call.reason,
        "message": call.message,
        "score": call.score and asdict(call.score),
        "closest": call.closest,
        "teams": setup.teams or (position.teams if position else ()),
        "house": position and _house(position),
        "pieces": [_piece(called, position, setup) for called in call.pieces] if position else [],
        "margin": position and _margin(call, position, setup),
    }


def gap_sentence(margin: Margin, position: Position, setup: Setup) -> str:
    """Such as "Red is closer by 0.9 ± 0.3 mm"."""
    team = position.pieces[margin.first].colour.capitalize()
    amount, sure = _amount(abs(margin.gap), margin.uncertainty, setup), is_certain(margin)
    if margin.against == "piece":
        return f"{team} is closer by {amount}" if sure else f"The difference is {amount}"
    if not sure:
        return f"{team} is {amount} from {LIMITS[margin.against]}"
    if margin.against == "house":
        return f"{team} {'is in' if margin.gap >= 0 else 'misses'} the house by {amount}"
    return f"{team} is {'in' if margin.gap > 0 else 'out of'} play at {LIMITS[margin.against]} by {amount}"


def _amount(length: float, uncertainty: float, setup: Setup, unit: str = "% of the house's radius") -> str:
    """The uncertainty is rounded up, so that the page never claims more than was measured."""
    scale = setup.mm_per_radius or 100
    spread = uncertainty * scale
    digits = 2 if spread < 0.2 else 1 if spread < 3 else 0
    figures = f"{length * scale:.{digits}f} ± {math.ceil(spread * 10**digits) / 10**digits:.{digits}f}"
    return figures + (" mm" if setup.mm_per_radius else unit)


def _listed(points: Floats, digits: int = 1) -> list[list[float]]:
    listed: list[list[float]] = (
        np.clip(np.nan_to_num(points), -FARTHEST_PX, FARTHEST_PX).round(digits).tolist()
    )
    return listed


def _house(position: Position) -> Json:
    board, layout = position.board, position.board.layout
    lines = (line_points(line) for line in (layout.back, layout.hog, *layout.sides) if line)
    covers = (np.array(found.outline) for found in position.obstructions if found.outline)
    return {
        "button": board.camera.button_px,
        "rings": [_listed(board.camera.to_image(circle((0, 0), radius, 96))) for radius in board.ring_radii],
        "lines": [_listed(board.camera.to_image(points)) for points in lines],
        "obstructions": [_listed(board.camera.to_image(points)) for points in covers],
    }


def _piece(called: CalledPiece, position: Position, setup: Setup) -> Json:
    piece, camera, rim = called.piece, position.board.camera, rim_height(position.shape)
    touches = piece.distance <= 1 + position.shape.radius
    return {
        "index": called.index,
        "colour": piece.colour,
        "px": _listed(camera.to_image(piece.at, rim)),
        "outline": _listed(camera.to_image(circle(piece.at, position.shape.radius, 36), rim)),
        "distance": _amount(piece.distance, called.uncertainty, setup, "%"),
        "counts": bool(called.counts),
        "in_house": dict(position.ruled_in_house).get(called.index, bool(touches)),
        "out": called.removal and OUT_OF_PLAY.get(called.removal, "out of play"),
        "flags": called.flags,
    }


def _margin(call: Call, position: Position, setup: Setup) -> Json | None:
    margin, shown = call.margin, windows(call)
    if margin is None or not shown:
        return None
    dead_heat = None
    if margin.second is not None:
        standing = Standing.of(position, setup)
        dead_heat = asdict(standing.changed(margin.second, distance=standing.distances[margin.first]).score())
    return {
        "against": margin.against,
        "is_certain": bool(is_certain(margin)),
        "sentence": gap_sentence(margin, position, setup),
        "dead_heat": dead_heat,
        "windows": [
            {
                "piece": index,
                "outline": _listed(window.shares(window.outline), 4),
                "mark": _listed(window.shares(window.mark), 4),
            }
            for index, window in shown.items()
        ],
    }
