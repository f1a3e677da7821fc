"""Turns a call into the public result: the file's own pixels, and millimetres where they are known."""

import math

from calibration.arrays import Point
from calibration.camera import Camera
from scorer.config import TableConfig
from scorer.result import Alternative, Margin, MeasuredPiece, Result
from scorer.scoring.decision import Decision, ScoredPiece

__all__ = ["Result", "failure", "report"]

# Each is far finer than any measurement, so that rounding never makes or hides a tie.
PX_DIGITS, RADII_DIGITS, MM_DIGITS = 2, 6, 3


def report(call: Decision, setup: TableConfig, image: str | None = None, scale: float = 1.0) -> Result:
    """`image` is the picture's name as given, and `scale` is its `Picture.scale`."""
    position = call.position
    camera = position.board.camera if position else None
    return Result(
        image=image,
        status=call.status,
        reason=call.reason,
        message=call.message,
        game=setup.rules.name if position or not setup.otherwise else None,
        score=call.score,
        confidence=None if call.confidence is None else _probability(call.confidence),
        alternatives=tuple(
            Alternative(one.team, one.points, _probability(p)) for one, p in call.alternatives
        ),
        closest=call.closest,
        button_px=_file_px(camera, (0.0, 0.0), scale) if camera else None,
        pieces=tuple(_piece(called, camera, setup, scale) for called in call.pieces) if camera else (),
        margin=_margin(call, setup),
        flags=position.board.flags if position else (),
        views=1 + len(position.other_viewpoints) if position else 0,
    )


def failure(image: str | None, reason: str, message: str) -> Result:
    """The result for a file that cannot be used."""
    return Result(image=image, status="error", reason=reason, message=message)


def _piece(called: ScoredPiece, camera: Camera, setup: TableConfig, scale: float) -> MeasuredPiece:
    return MeasuredPiece(
        colour=called.piece.colour,
        px=_file_px(camera, called.piece.at, scale),
        distance=_radii(called.piece.distance),
        uncertainty=_radii(called.uncertainty),
        distance_mm=_mm(called.piece.distance, setup),
        uncertainty_mm=_mm(called.uncertainty, setup),
        in_play=called.in_play,
        out_of_play=called.removal,
        counts=bool(called.counts),
        flags=tuple(called.flags),
    )


def _margin(call: Decision, setup: TableConfig) -> Margin | None:
    margin = call.margin
    if margin is None or call.position is None or not math.isfinite(margin.gap + margin.uncertainty):
        return None
    place = {called.index: place for place, called in enumerate(call.pieces)}
    return Margin(
        against=margin.against,
        pieces=tuple(place[index] for index in (margin.first, margin.second) if index in place),
        gap=_radii(margin.gap),
        uncertainty=_radii(margin.uncertainty),
        gap_mm=_mm(margin.gap, setup),
        uncertainty_mm=_mm(margin.uncertainty, setup),
        gap_widths=round(margin.gap / (2 * call.position.shape.radius), 3),
    )


def _file_px(camera: Camera, point: Point, scale: float) -> Point:
    u, v = (camera.to_image(point) + 0.5) * scale - 0.5  # pixels scale about their corner, not their centre
    return round(float(u), PX_DIGITS), round(float(v), PX_DIGITS)


def _probability(share: float) -> float:
    """Rounded down, so that no confidence passes the threshold by rounding."""
    return math.floor(share * 1e4 + 1e-6) / 1e4


def _radii(length: float) -> float:
    return round(float(length), RADII_DIGITS)


def _mm(length: float, setup: TableConfig) -> float | None:
    return None if setup.mm_per_radius is None else round(float(length) * setup.mm_per_radius, MM_DIGITS)
