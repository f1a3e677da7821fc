"""Describes one straight mark on a strip of the board: a line, an edge, or neither."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.edges import crossing
from calibration.sampling import length, median
from calibration.view import LOG, View

GROUPS, GROUP_COLUMNS = 6, 16  # a strip's columns, in groups along the mark
FAINTEST_STEP = 0.008  # in log levels: about two levels on white
CLEAR_STEP = 0.07
WIDEST_STROKE, WIDEST_DOT = 0.16, 0.08  # house radii
APPROACH = 0.35  # house radii before a mark, which must be mostly bare
MOSTLY_BARE = 0.62  # a checked cloth is at most half white
_ONSET = slice(2, 8)  # the rows, counted from the last bare ones, in which a mark reaches its full colour


@dataclass(frozen=True, eq=False)
class Strip:
    """The board on one side of the house. Rows lead outward, and columns run along any line."""

    angle: float
    offsets: Floats  # of the rows
    colours: Image
    seen: Mask  # in the picture, and outside the house


@dataclass(frozen=True, eq=False)
class Sighting:
    """Where the bare board first changes, on the way out."""

    angle: float
    offset: float
    change: Floats  # of the colour, in levels, going outward
    strength: float  # the same, in log levels
    width: float | None  # of a stroke or band; None where the new colour goes on
    bare_beyond: bool
    dotted: bool
    clean: float  # the share of the way up to it that is bare board
    unbroken: bool  # shows along nearly all of its length
    border: float = 0.0  # width of a printed band that lies between this mark and the edge of the board


def describe(view: View, strip: Strip, row: int) -> Sighting | None:
    """The mark that begins near this row, if it runs right across bare board."""
    first = max(row - 4, 0)
    last = min(row + int(WIDEST_STROKE / view.step) + 5, len(strip.offsets))
    in_view = np.flatnonzero(strip.seen[first] & strip.seen[min(row + 2, last - 1)])
    approach = _approach(view, strip, first, in_view)
    if approach is None:
        return None
    columns, clean = approach
    block = cv2.LUT(strip.colours[first:last].take(columns, axis=1), LOG)
    away = (block - (block[0] + block[1]) / 2) / np.float32(np.sqrt(3))  # a grey step keeps its size
    sizes = length(away)
    before = cv2.LUT(strip.colours[[max(first - 3, 0), first]].take(columns, axis=1), LOG)
    texture = float(median(length(before[1] - before[0]))) / np.sqrt(3)
    noticeable = min(max(6 * texture, 0.6 * CLEAR_STEP), 2 * CLEAR_STEP)
    onset = sizes[_ONSET].max(axis=0)
    marked = onset >= min(0.4 * np.sort(onset)[int(0.75 * len(onset))], noticeable)
    profile = median(sizes[:, marked].T)
    top = _ONSET.start + int(np.argmax(profile[_ONSET]))
    strength, usual = float(profile[top]), median(away[top, marked])
    # Weave and the slope of a shadow are no marks. Nor is a faint change that goes every way, as checks may.
    least = 2.5 * texture if length(usual) > 0.5 * strength else max(5 * texture, CLEAR_STEP)
    if strength < max(least, FAINTEST_STEP):
        return None
    start = crossing(np.arange(top + 1), profile[: top + 1], strength / 2)

    # The mark ends where the colour leaves the mark's own.
    shown = (strip.seen[first:last, columns].mean(axis=1) > 0.6) & (np.arange(last - first) >= top)
    ends = np.flatnonzero(shown & (median(length(away[:, marked] - away[top, marked]).T) > 0.45 * strength))
    width, bare_beyond = None, False
    if len(ends):
        beyond = sizes[min(int(ends[0]) + 3, len(sizes) - 1)]
        bare_beyond = bool(np.mean(beyond < min(0.35 * strength, 0.2)) > 0.62)
        one_colour = np.mean(length(away[top] - usual) < 0.6 * strength) > 0.8  # checks are no band
        width = (int(ends[0]) - 0.5 - start) * view.step if bare_beyond or one_colour else None
    thin = bare_beyond and (width or 1) < WIDEST_DOT + view.step
    dotted = thin and strength > CLEAR_STEP and _is_dotted(marked)
    still_changed = np.mean(sizes[shown] > min(0.3 * strength, noticeable), axis=1)
    if not dotted and not _runs_across(marked, still_changed):
        return None
    changes = (
        strip.colours[first + top, columns[marked]].astype(float) - strip.colours[first, columns[marked]]
    )
    darker = changes.sum(axis=1) < 0
    change = median(changes[darker if darker.mean() > 0.4 else ~darker])
    offset, unbroken = (
        float(strip.offsets[first] + start * view.step),
        bool(marked.sum() > 0.8 * len(in_view)),
    )
    return Sighting(strip.angle, offset, change, strength, width, bare_beyond, dotted, clean, unbroken)


def _approach(view: View, strip: Strip, row: int, columns: Floats) -> tuple[Floats, float] | None:
    """The columns that are bare at this row, and the share of the way up to it that is; None if too few."""
    bare = view.bare(strip.colours[row, columns])
    # Filled corner areas may leave only the middle of a board's edge bare.
    middle = bare[np.abs(columns - GROUPS * GROUP_COLUMNS / 2) < 1.2 * GROUP_COLUMNS]
    if len(columns) < GROUP_COLUMNS or (bare.mean() < MOSTLY_BARE and middle.sum() < 2.2 * GROUP_COLUMNS):
        return None
    way = np.s_[max(row - int(APPROACH / view.step), 0) : row + 1 : 3, ::2]
    clean = float(view.bare(strip.colours[way][strip.seen[way]]).mean()) if strip.seen[way].any() else 1.0
    return (columns[bare], clean) if clean > min(MOSTLY_BARE, bare.mean()) - 0.05 else None


def _is_dotted(marked: Mask) -> bool:
    """Lettering has gaps too, but uneven ones, and a row of discs stops short of the ends."""
    breaks = np.flatnonzero(marked[1:] != marked[:-1])
    if len(breaks) < 6 or marked.mean() > 0.8:
        return False
    periods = breaks[2:] - breaks[:-2]
    even = np.mean(np.abs(periods - median(periods)) <= 1 + 0.15 * median(periods)) > 0.7
    return bool(even and min(marked[:GROUP_COLUMNS].mean(), marked[-GROUP_COLUMNS:].mean()) > 0.2)


def _runs_across(marked: Mask, still_changed: Floats) -> bool:
    """Against a checked cloth an edge has gaps, but unlike lettering it reaches both ends and goes on."""
    quarter = len(marked) // 4
    if min(marked[:quarter].mean(), marked[-quarter:].mean()) <= 0.15:
        return bool(marked.mean() >= 0.8)
    goes_on = len(still_changed) and still_changed[-4:].mean() > 0.38 and still_changed.min() > 0.2
    return bool(marked.mean() >= (0.4 if goes_on else 0.7))
