"""Draws, as SVG, how finely pieces were measured, and how true the stated confidence was."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

import numpy as np

from benchmarks.accuracy_tally import Comparison, calibration

TICKS_MM = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
ODDS = (0.5, 0.75, 0.9, 0.97, 0.99, 0.998, 1)  # the bands of confidence
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # safe for colour-blind readers
WIDTH, HEIGHT, LEFT, TOP, PITCH, LINE = 340, 220, 56, 56, 410, 20


def _x(error_mm: float) -> float:
    return WIDTH * float(np.log(error_mm / TICKS_MM[0]) / np.log(TICKS_MM[-1] / TICKS_MM[0]))


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def _curve(points: str, number: int) -> str:
    colour = COLOURS[number % len(COLOURS)]
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'


def _svg(width: int, height: int, parts: Sequence[str]) -> str:
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#222">'
    )
    return "\n".join([start, f'<rect width="{width}" height="{height}" fill="#fff"/>', *parts, "</svg>\n"])


def _panel(title: str, series: Sequence[Sequence[Comparison]]) -> Iterator[str]:
    yield _text(WIDTH / 2, -10, title, more='font-weight="bold"')
    for tick in TICKS_MM:
        yield f'<path d="M{_x(tick):.1f} 0v{HEIGHT}" stroke="#ddd"/>' + _text(
            _x(tick), HEIGHT + 17, f"{tick:g}"
        )
    for share in (0, 0.25, 0.5, 0.75, 1):
        y = HEIGHT * (1 - share)
        yield f'<path d="M0 {y}h{WIDTH}" stroke="#ddd"/>' + _text(-6, y + 4, f"{share:.0%}", "end")
    yield _text(WIDTH / 2, HEIGHT + 36, "error in distance from the button (mm)")
    for number, comparisons in enumerate(series):
        errors = np.array([abs(error.mm) for comparison in comparisons for error in comparison.errors])
        if pieces := len(errors) + sum(comparison.missed for comparison in comparisons):
            limits = np.geomspace(TICKS_MM[0], TICKS_MM[-1], 100)
            points = (f"{_x(mm):.1f},{HEIGHT * (1 - (errors <= mm).sum() / pieces):.1f}" for mm in limits)
            yield _curve(" ".join(points), number)


def plot(series: Mapping[str, Sequence[Comparison]]) -> str:
    """A missed piece is within no error, so a curve ends at the share that was found."""
    width, height = LEFT + PITCH + WIDTH + 24, TOP + HEIGHT + 56 + LINE * len(series)
    parts = [
        _text(width / 2, 20, "Share of the pieces in play that were found and measured to within an error"),
    ]
    for column, (title, coins) in enumerate((("Coins", True), ("Stones", False))):
        chosen = [
            [v for v in comparisons if (v.case["game"] == "coin") == coins] for comparisons in series.values()
        ]
        parts += [f'<g transform="translate({LEFT + column * PITCH} {TOP})">', *_panel(title, chosen), "</g>"]
    for number, name in enumerate(series):
        y = TOP + HEIGHT + 58 + LINE * number
        parts += [_curve(f"{LEFT},{y} {LEFT + 24},{y}", number), _text(LEFT + 32, y + 4, name, "start")]
    return _svg(width, height, parts)


def reliability(comparisons: Sequence[Comparison]) -> str:
    """On a scale of log odds, where the diagonal is a confidence that is exactly true."""

    def place(share: float) -> float:
        return WIDTH * float(np.clip(np.log10(max(share, 0.1) / max(1 - share, 1e-4)) + 0.5, 0, 4.5)) / 4.5

    parts = [
        _text(
            WIDTH / 2, -12, "How often an answer is right (and how many answers)", more='font-weight="bold"'
        )
    ]
    for tick in (0.5, 0.9, 0.99, 0.999):
        x, y, words = place(tick), WIDTH - place(tick), f"{100 * tick:g}%"
        parts += [
            f'<path d="M{x:.0f} 0v{WIDTH}M0 {y:.0f}h{WIDTH}" stroke="#ddd"/>',
            _text(x, WIDTH + 17, words),
        ]
        parts += [_text(-6, y + 4, words, "end")]
    parts += [
        f'<path d="M0 {WIDTH}L{WIDTH} 0" stroke="#888"/>',
        _text(WIDTH / 2, WIDTH + 38, "stated confidence"),
    ]
    for count, stated, right in filter(lambda band: band[0], calibration(comparisons, ODDS)):
        x, y = place(stated), WIDTH - place(right)
        parts += [
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{COLOURS[0]}"/>',
            _text(x, y + 20, f"{count:,}"),
        ]
    return _svg(LEFT + WIDTH + 30, WIDTH + 90, [f'<g transform="translate({LEFT} 36)">', *parts, "</g>"])
