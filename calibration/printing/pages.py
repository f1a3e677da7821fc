"""Lays designs out on paper at true scale, over several pages where needed. Lengths are in millimetres."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.lib.colors import black
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from calibration.printing.designs import Box, Design

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
MARGIN, FOOT = 12.0, 26.0  # home printers cannot reach the outer 6 mm; the foot holds the caption
BLEED = 1.0  # the drawing runs on past each cut, so that a wavy cut leaves no white line
MARK = (2.0, 6.0)  # a cutting mark's ends, outward from the corner
SCALE_BAR_MM = 100
CREATOR = "shotrock"


@dataclass(frozen=True)
class Tiling:
    """The cuts through a design, ascending, in each direction."""

    xs: list[float]
    ys: list[float]
    turned: bool  # it lies a quarter turn on the page

    @property
    def tiles(self) -> list[Box]:
        """In reading order."""
        return [
            (self.xs[column], self.ys[row], self.xs[column + 1], self.ys[row + 1])
            for row in reversed(range(len(self.ys) - 1))
            for column in range(len(self.xs) - 1)
        ]


def make_pdf(designs: Sequence[Design], paper: str) -> tuple[bytes, int]:
    """The file and its number of pages. A `paper` that is not in `PAPERS` gives each design one page."""
    file = io.BytesIO()
    pdf = Canvas(file, invariant=True)
    pdf.setCreator(CREATOR)
    pdf.setAuthor(CREATOR)
    pdf.setTitle(", ".join(design.title for design in designs))
    pdf.setSubject("Print at 100%")
    pdf.setViewerPreference("PrintScaling", "None")
    for design in designs:
        left, bottom, right, top = (side * design.zoom for side in design.extent)
        whole = (max(right - left, 186) + 2 * MARGIN, top - bottom + MARGIN + FOOT)
        size = PAPERS.get(paper, whole)
        room = (size[0] - 2 * MARGIN, size[1] - MARGIN - FOOT)
        tiling = min((_tiling(design, room, turned) for turned in (False, True)), key=lambda t: len(t.tiles))
        for index in range(len(tiling.tiles)):
            pdf.setPageSize((size[0] * mm, size[1] * mm))
            pdf.scale(mm, mm)
            _draw_tile(pdf, design, tiling, index, (size[0] / 2, FOOT + room[1] / 2))
            _draw_foot(pdf, design, tiling, index)
            pdf.showPage()
    pages = pdf.getPageNumber() - 1
    pdf.save()
    return file.getvalue(), pages


def _tiling(design: Design, room: tuple[float, float], turned: bool) -> Tiling:
    left, bottom, right, top = (side * design.zoom for side in design.extent)
    width, height = room[::-1] if turned else room
    unbroken = design.unbroken * design.zoom if 2 * design.unbroken * design.zoom <= min(room) else 0.0
    return Tiling(_cuts(left, right, width, unbroken), _cuts(bottom, top, height, unbroken), turned)


def _cuts(low: float, high: float, step: float, unbroken: float) -> list[float]:
    """The fewest pieces no longer than `step`, with no cut nearer to the origin than `unbroken`."""

    def through(cut: float) -> list[float]:
        first = math.floor((low - cut) / step)
        inner = (cut + step * count for count in range(first, math.ceil((high - cut) / step) + 1))
        return [low, *(place for place in inner if low + 1e-6 < place < high - 1e-6), high]

    choices = [through(cut) for cut in (step / 2, high, low)]
    return min((cuts for cuts in choices if all(abs(cut) >= unbroken for cut in cuts[1:-1])), key=len)


def _draw_tile(pdf: Canvas, design: Design, tiling: Tiling, index: int, middle: tuple[float, float]) -> None:
    left, bottom, right, top = tiling.tiles[index]
    pdf.saveState()
    pdf.translate(*middle)
    pdf.rotate(90 if tiling.turned else 0)
    pdf.translate(-(left + right) / 2, -(bottom + top) / 2)
    if design.trimmed:
        pdf.setLineWidth(0.15)
        for x, out_x in ((left, -1), (right, 1)):
            for y, out_y in ((bottom, -1), (top, 1)):
                pdf.line(x + out_x * MARK[0], y, x + out_x * MARK[1], y)
                pdf.line(x, y + out_y * MARK[0], x, y + out_y * MARK[1])
    window = pdf.beginPath()
    window.rect(left - BLEED, bottom - BLEED, right - left + 2 * BLEED, top - bottom + 2 * BLEED)
    pdf.clipPath(window, stroke=0)
    pdf.scale(design.zoom, design.zoom)
    design.draw(pdf)
    pdf.restoreState()


def _draw_foot(pdf: Canvas, design: Design, tiling: Tiling, index: int) -> None:
    count, title = len(tiling.tiles), design.title
    if count > 1:
        row, column = divmod(index, len(tiling.xs) - 1)
        place = f" (row {row + 1}, column {column + 1})" if len(tiling.xs) > 2 and len(tiling.ys) > 2 else ""
        title += f", page {index + 1} of {count}{place}. Cut between the marks, and tape from behind."
    pdf.setFillColor(black)
    pdf.setFont("Helvetica-Bold", 2.8)
    pdf.drawString(MARGIN, 16.5, title)
    pdf.setFont("Helvetica", 2.8)
    pdf.drawString(MARGIN, 12.5, design.advice)
    pdf.drawString(MARGIN, 8, f"Print at 100% (actual size). This bar is then {SCALE_BAR_MM} mm:")
    start = MARGIN + 80
    pdf.rect(start, 8, SCALE_BAR_MM, 0.4, stroke=0, fill=1)
    for tick in range(0, SCALE_BAR_MM + 1, 10):
        pdf.rect(start + tick * (1 - 0.2 / SCALE_BAR_MM), 8, 0.2, 2, stroke=0, fill=1)
