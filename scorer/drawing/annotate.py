"""A picture that settles an argument: the photo with its measurements, beside the score and its grounds."""

from pathlib import Path

import numpy as np

from calibration.arrays import Image
from scorer import phrases
from scorer.config import TableConfig
from scorer.drawing.canvas import (
    AMBER,
    GREEN,
    MUTED,
    NIGHT,
    PINK,
    SLATE,
    TEAM_INK,
    WHITE,
    Canvas,
    Ink,
    readable_on,
    wrapped,
)
from scorer.drawing.closeup import compared, draw_closeup
from scorer.drawing.crop import HEIGHT, Viewport
from scorer.drawing.overlay import Annotator, patches, piece_to_beat
from scorer.report import report
from scorer.result import Result
from scorer.scoring.decision import Decision

SIGNATURE = b"Annotated by shotrock"  # the JPEG's comment, by which our own pictures are known again
QUALITY = 93
PANEL, INSET, ROW, CLOSEUP = 500.0, 34.0, 38.0, 290.0
HEADLINES = {"too_close": "Too close to call", "needs_review": "Needs a look", "no_house": "No house found"}


def annotate(bgr: Image, decision: Decision, config: TableConfig) -> bytes:
    """The annotated picture, as a JPEG file. `bgr` is the picture that the decision was made on."""
    result, crop = report(decision, config), Viewport.of(bgr, decision)
    canvas = Canvas(crop.width + PANEL, HEIGHT)
    if decision.position:
        Annotator(canvas, crop, decision.position, decision, config).draw(bgr, result)
    else:
        canvas.paste(crop.photo(bgr), (0, 0))
    canvas.box((crop.width, 0, crop.width + PANEL, HEIGHT), NIGHT)
    left, right = crop.width + INSET, crop.width + PANEL - INSET
    top = _draw_headline(canvas, left, right, result)
    if sentence := phrases.margin(result):
        top = _draw_paragraph(canvas, left, right, top, sentence, WHITE)
        top = _draw_paragraph(canvas, left, right, top - 8, phrases.measured(result), MUTED)
    if compared(decision):
        draw_closeup(canvas, (left, top, right, top + CLOSEUP), bgr, decision)
        top += CLOSEUP + 16
    _draw_table(canvas, left, right, top, _draw_key(canvas, left, decision, config), result)
    return _signed(canvas.jpeg(QUALITY))


def _signed(jpeg: bytes) -> bytes:
    """With a comment segment after the first, which must stay first."""
    first_end = 4 + int.from_bytes(jpeg[4:6])
    return jpeg[:first_end] + b"\xff\xfe" + (2 + len(SIGNATURE)).to_bytes(2) + SIGNATURE + jpeg[first_end:]


def is_annotated(path: Path) -> bool:
    """Whether `annotate` made this file."""
    try:
        with path.open("rb") as file:
            return SIGNATURE in file.read(100)
    except OSError:
        return False


def _draw_headline(canvas: Canvas, left: float, right: float, result: Result) -> float:
    team = result.score.team if result.score else None
    score = f"{team} scores {result.score.points}" if result.score and team else "blank end"
    scored = result.status == "scored"
    headline = score.capitalize() if scored else HEADLINES.get(result.status, "No score")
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
        middle, standing = top + ROW / 2, phrases.piece_status(result, piece)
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


def _draw_key(canvas: Canvas, left: float, decision: Decision, config: TableConfig) -> float:
    """From the bottom up; returns the height at which it starts."""
    middle = HEIGHT - 34
    if decision.pieces:
        unit = "" if config.house_mm else " in % of the house radius"
        words = f"From the button{unit}; ± is how far out it could be"
        for line in reversed(wrapped(words, 16, PANEL - 2 * INSET)):
            canvas.text((left, middle), line, 16, MUTED)
            middle -= 27
    stops = (
        {patch.stops_score for patch in patches(decision.position, decision)} if decision.position else set()
    )
    has_doubted_piece = any(doubt.piece is not None for doubt in decision.doubts)
    entries: list[tuple[str, Ink, float, float]] = []  # with the line's width and dash
    if rival := piece_to_beat(decision, config):
        entries.append((f"The circle through {rival.piece.colour}'s best", AMBER, 2.6, 12))
    if False in stops:
        entries.append(("Not part of the board, but cannot change the score", WHITE, 1.5, 3))
    if True in stops or has_doubted_piece:
        entries.append(("Check this before scoring", PINK, 4, 9))
    for words, ink, width, dash in entries:
        canvas.dashes(np.array([(left, middle), (left + 40, middle)]), ink, width, dash)
        canvas.text((left + 46, middle), words, 16, MUTED)
        middle -= 27
    return middle
