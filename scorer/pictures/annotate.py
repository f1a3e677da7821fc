"""A picture that settles an argument: the photo with its measurements, beside the call and its grounds."""

import io
from pathlib import Path

import numpy as np

from calibration.arrays import Image
from scorer import phrases
from scorer.calling.call import Call, CalledPiece
from scorer.pictures.canvas import (
    AMBER,
    GREEN,
    MUTED,
    NIGHT,
    SLATE,
    TEAM_INK,
    WHITE,
    Canvas,
    Ink,
    readable_on,
    wrapped,
)
from scorer.pictures.closeup import compared, draw_closeup
from scorer.pictures.overlay import HEIGHT, View, draw_overlay, piece_to_beat
from scorer.report import report
from scorer.result import Result
from scorer.setup import Setup

SIGNATURE = b"Annotated by shotrock"  # the JPEG's comment, by which our own pictures are known again
PANEL, INSET, ROW, CLOSEUP = 500.0, 34.0, 38.0, 290.0
HEADLINES = {"too_close": "Too close to call", "needs_review": "Needs a look", "no_house": "No house found"}


def annotate(bgr: Image, call: Call, setup: Setup) -> bytes:
    """The annotated picture, as a JPEG file. `bgr` is the picture that the call was made on."""
    result, view = report(call, setup), View.of(bgr, call)
    canvas = Canvas(view.width + PANEL, HEIGHT)
    rival = piece_to_beat(call, setup.rules)
    draw_overlay(canvas, view, bgr, call, result, rival)
    canvas.box((view.width, 0, view.width + PANEL, HEIGHT), NIGHT)
    left, right = view.width + INSET, view.width + PANEL - INSET
    top = _draw_verdict(canvas, left, right, result)
    if sentence := phrases.margin(result):
        top = _draw_paragraph(canvas, left, right, top, sentence, WHITE)
    if compared(call):
        draw_closeup(canvas, (left, top, right, top + CLOSEUP), bgr, call)
        top += CLOSEUP + 16
    _draw_table(canvas, left, right, top, _draw_key(canvas, left, result, rival), result)
    file = io.BytesIO()
    canvas.finished().save(file, "JPEG", quality=90, subsampling=0, comment=SIGNATURE)
    return file.getvalue()


def is_annotated(path: Path) -> bool:
    """Whether `annotate` made this file."""
    try:
        with path.open("rb") as file:
            return SIGNATURE in file.read(100)
    except OSError:
        return False


def _draw_verdict(canvas: Canvas, left: float, right: float, result: Result) -> float:
    team = result.score.team if result.score else None
    call = f"{team} scores {result.score.points}" if result.score and team else "blank end"
    scored = result.status == "scored"
    headline = call.capitalize() if scored else HEADLINES.get(result.status, "No score")
    band = (TEAM_INK[team] if team else SLATE) if scored else AMBER
    canvas.box((left - INSET, 0, right + INSET, 116), SLATE if team == "black" and scored else band)
    canvas.text((left, 58), headline, 52, readable_on(band), bold=True)
    if result.message == f"{headline}.":
        return 140
    return _draw_paragraph(canvas, left, right, 140, result.message, WHITE if scored else AMBER)


def _draw_paragraph(canvas: Canvas, left: float, right: float, top: float, text: str, ink: Ink) -> float:
    for line in wrapped(text, 22, right - left):
        canvas.text((left, top + 14), line, 22, ink)
        top += 30
    return top + 16


def _draw_table(canvas: Canvas, left: float, right: float, top: float, bottom: float, result: Result) -> None:
    room = max(1, int((bottom - top) // ROW))
    shown = result.pieces if len(result.pieces) <= room else result.pieces[: room - 1]
    for number, piece in enumerate(shown, 1):
        middle, standing = top + ROW / 2, phrases.standing(result, piece)
        if piece.counts:
            canvas.box((left - 10, top + 2, right + 10, top + ROW - 2), SLATE, 8)
        canvas.badge((left + 14, middle), 13.5, number, piece.colour)
        canvas.text((left + 38, middle), piece.colour, 19, MUTED)
        canvas.text(
            (left + 226, middle), phrases.distance(result, piece), 23, WHITE if piece.in_play else MUTED, "rm"
        )
        if piece.in_play:
            canvas.text((left + 236, middle + 1), phrases.give_or_take(result, piece), 18, MUTED)
        canvas.text((right, middle), standing, 19, GREEN if piece.counts else MUTED, "rm")
        top += ROW
    if len(shown) < len(result.pieces):
        canvas.text((left, top + ROW / 2), f"and {len(result.pieces) - len(shown)} farther out", 19, MUTED)


def _draw_key(canvas: Canvas, left: float, result: Result, rival: CalledPiece | None) -> float:
    """From the bottom up; returns the height at which it starts."""
    middle = HEIGHT - 34
    if result.pieces:
        unit = "" if result.pieces[0].distance_mm is not None else " in % of the house radius"
        canvas.text((left, middle), f"From the button{unit}; ± is a 95% interval", 16, MUTED)
        middle -= 27
    if rival:
        canvas.dashes(np.array([(left, middle), (left + 40, middle)]), AMBER, 2.6)
        canvas.text((left + 46, middle), f"The circle through {rival.piece.colour}'s best", 16, MUTED)
        middle -= 27
    return middle
