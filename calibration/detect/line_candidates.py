"""Finds and measures the straight marks on the four sides of a house. Nothing here says what they are.

Each side is rectified to a strip whose rows lead outward, so that a line of the board is a row. Colours are
log levels, in which a step is the same in light and in shade. Shares run from 0 to 1.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Indexes, Mask
from calibration.detect.surface import Surface
from calibration.edges import crossing
from calibration.imaging import LOG
from calibration.numerics import directions, masked_quantile, quarter_turn
from calibration.rectify import top_view

MIN_OFFSET = 0.96  # house radii; a back line may touch the house
HALF_SPAN = 1.12  # a line must run this far to both sides: past any lettering, within the narrowest sheet
GROUPS, GROUP_COLUMNS = 6, 12  # a strip's columns, in groups along the line
COLUMNS = GROUPS * GROUP_COLUMNS
FAINTEST_STEP = 0.008  # about two levels on white
CLEAR_STEP = 0.07
MAX_WIDTH = 0.16  # house radii, of a stroke or a band
APPROACH = 0.35  # house radii before a mark, in which the board should be bare
APPROACH_ROWS = 10  # at which that is checked
MIN_BARE = 0.3  # of a row just before a mark; filled corner areas may take the rest
CALM_ROWS = 20  # to each side of a mark, from which the board's texture is judged
NEAREST_PER_SIDE, BOLDEST_PER_SIDE = 4, 5  # that are measured
ECHO_REACH = 0.15  # house radii
NEAR_ECHO, FAR_ECHO = 2.5, 8  # how many times fainter an echo is, beside its edge and at that reach
PEAK_ROWS = 2
BEFORE = 4  # rows from the last bare ones to the row at which a mark was found
_ONSET = slice(2, 9)  # the rows, from the last bare ones, in which a mark reaches its full colour
_MIDDLE = slice(COLUMNS // 4, -COLUMNS // 4)
_LEAD_IN = BEFORE + PEAK_ROWS + 4  # rows before the nearest possible mark


@dataclass(frozen=True, eq=False)
class LineCandidate:
    """Where the bare board changes, on the way out."""

    angle: float  # of its normal
    offset: float
    change: Floats  # of the colour going outward, in sRGB levels
    strength: float  # the same in log levels
    noise: float  # the strength that the board's texture could give
    width: float | None  # of a stroke or a band of one colour; None where the new colour goes on
    coverage: float  # the share of its length at which it shows
    end_coverage: float  # the same in the worse of its outer quarters
    periodicity: float  # the share of its gaps' power that lies at one frequency
    returns: float  # the share of its length at which the colour before it comes back
    persists: float  # the share at which the colour stays changed
    bare_before: float  # the share of the way up to it that is bare board
    bare_after: float  # the share of its own colour that could be bare board, in shade


@dataclass(frozen=True, eq=False)
class Side:
    candidates: list[LineCandidate]  # nearest first
    seen_to: float  # how far out the picture shows this side


@dataclass(frozen=True, eq=False)
class _Strips:
    """The four sides, one below the other."""

    bgr: Image
    levels: Floats  # (3, rows, columns)
    seen: Mask  # in the picture, and outside the house
    offsets: Floats  # of the rows
    sides: Indexes  # of the rows


def scan_sides(surface: Surface, axis: float, max_offset: float) -> list[Side]:
    """The sides in order round the house, the first with its normal at the angle `axis`."""
    angles = axis + np.arange(4) * np.pi / 2
    strips = _rectify(surface, angles, max_offset)
    peaks, in_view = _changing_rows(strips)
    rows = _shortlist(surface, strips, peaks)
    candidates = _measure(surface, strips, rows, angles) if len(rows) else []
    return [
        Side(
            _distinct([one for one in candidates if one.angle == angle], surface.step),
            float(strips.offsets[in_view & (strips.sides == side)].max(initial=MIN_OFFSET)),
        )
        for side, angle in enumerate(angles)
    ]


def _rectify(surface: Surface, angles: Floats, max_offset: float) -> _Strips:
    near, normals = MIN_OFFSET - _LEAD_IN * surface.step, directions(angles)[:, None, None]
    offsets, spans = np.arange(1, max_offset, 0.1), np.linspace(-HALF_SPAN, HALF_SPAN, 5)
    probes = offsets[:, None, None] * normals + spans[:, None] * quarter_turn(normals)
    fars = np.where(surface.camera.sees(probes).sum(axis=2) >= 2, offsets + 0.1, 1).max(axis=1)
    steps = (2 * HALF_SPAN / COLUMNS, surface.step)
    views = [
        top_view(
            surface.thumbnail, surface.camera, steps, (-HALF_SPAN, near), (HALF_SPAN, far), angle - np.pi / 2
        )
        for angle, far in zip(angles, fars, strict=True)
    ]
    bgr, offsets = np.concatenate([view.bgr for view in views]), np.concatenate([view.ys for view in views])
    seen = np.concatenate([view.seen for view in views])
    seen &= views[0].xs ** 2 > ((1 + 1.5 * surface.step) ** 2 - offsets**2)[:, None]
    levels = np.array([cv2.LUT(plane, LOG) for plane in cv2.split(bgr)], np.float32)
    sides = np.repeat(np.arange(4), [len(view.ys) for view in views])
    return _Strips(bgr, levels, seen, offsets, sides)


def _size(steps: Floats) -> Floats:
    """Of (3, ...) changes of colour; a grey one keeps its size."""
    return np.asarray(np.sqrt((steps[0] * steps[0] + steps[1] * steps[1] + steps[2] * steps[2]) / 3))


def _changing_rows(strips: _Strips) -> tuple[Floats, Mask]:
    """How much most groups of columns change, where that peaks above the texture; and the rows in view."""
    steps = np.zeros_like(strips.levels)
    steps[:, 1:-1] = strips.levels[:, 2:] - strips.levels[:, :-2]
    steps[..., 1:] = (steps[..., 1:] + steps[..., :-1]) / 2
    valid = np.zeros_like(strips.seen)
    valid[1:-1] = strips.seen[2:] & strips.seen[:-2] & (strips.sides[2:] == strips.sides[:-2])[:, None]
    groups = np.sort((_size(steps) * valid).reshape(-1, GROUPS, GROUP_COLUMNS), axis=2)
    whole = valid.reshape(-1, GROUPS, GROUP_COLUMNS).sum(axis=2) >= 0.7 * GROUP_COLUMNS
    in_view = whole.sum(axis=1) >= 2
    # Most of a dotted line is gaps, and a bent one strays by a row.
    typical = groups[..., int(0.7 * GROUP_COLUMNS)]
    typical[1:] = np.maximum(typical[1:], typical[:-1])
    change = np.where(in_view, masked_quantile(typical, whole, 0.35), 0)

    nearby = np.arange(len(change))[:, None] + np.arange(-CALM_ROWS, CALM_ROWS + 1, 2)
    counted = in_view.take(nearby, mode="clip") & (
        strips.sides.take(nearby, mode="clip") == strips.sides[:, None]
    )
    texture = masked_quantile(change.take(nearby, mode="clip"), counted, 0.15)
    peaks = (change > np.roll(change, 1)) & (change >= np.roll(change, -1))
    peaks &= (change > FAINTEST_STEP + 1.8 * texture) & (strips.offsets > MIN_OFFSET)
    # A thin stroke's two sides make one broad peak, which is moved back to where it begins.
    rows = tops = np.flatnonzero(peaks)
    for _ in range(PEAK_ROWS):
        rows = rows - (change[rows - 1] > 0.6 * change[tops])
    heights = np.zeros_like(change)
    heights[rows] = change[tops]
    return heights, in_view


def _shortlist(surface: Surface, strips: _Strips, peaks: Floats) -> Indexes:
    """Of the peaks with enough bare board just before them, the nearest and the boldest on each side."""
    rows = np.flatnonzero(peaks)
    bare, seen = _bare(surface, strips, rows - BEFORE).sum(axis=1), strips.seen[rows - BEFORE].sum(axis=1)
    rows = rows[(bare >= GROUP_COLUMNS) & (bare > MIN_BARE * seen)]
    sides = strips.sides[rows]
    places = np.arange(len(rows)) - np.searchsorted(sides, sides)
    boldest = np.lexsort((-peaks[rows] / strips.offsets[rows], sides))[places < BOLDEST_PER_SIDE]
    kept = places < NEAREST_PER_SIDE
    kept[boldest] = True
    return np.asarray(rows[kept])


def _share(mask: Mask, among: Mask) -> Floats:
    """Along the last axis."""
    return np.asarray((mask & among).sum(axis=-1) / np.maximum(among.sum(axis=-1), 1))


def _measure(surface: Surface, strips: _Strips, rows: Indexes, angles: Floats) -> list[LineCandidate]:
    """All candidates at once. Blocks are (candidates, rows from the last bare ones, columns)."""
    each, first, step = np.arange(len(rows)), rows - BEFORE, surface.step
    block_rows = np.minimum(
        first[:, None] + np.arange(BEFORE + int(MAX_WIDTH / step) + 6), len(strips.sides) - 1
    )
    seen = strips.seen[block_rows] & (strips.sides[block_rows] == strips.sides[rows, None])[..., None]
    bare = _bare(surface, strips, first)
    usable = bare & seen[:, BEFORE + 2]
    away = strips.levels[:, block_rows]
    away -= (away[:, :, :1] + away[:, :, 1:2]) / 2
    sizes = _size(away)

    slope = strips.levels[:, first] - strips.levels[:, first - 3]
    texture = masked_quantile(_size(slope), usable, 0.5)
    noticeable = np.clip(6 * texture, 0.6 * CLEAR_STEP, 2 * CLEAR_STEP)
    onset = sizes[:, _ONSET].max(axis=1)
    marked = usable & (onset >= np.minimum(0.4 * masked_quantile(onset, usable, 0.75), noticeable)[:, None])
    profiles = masked_quantile(sizes[:, : _ONSET.stop], marked[:, None], 0.5)
    top = _ONSET.start + profiles[:, _ONSET].argmax(axis=1)
    strength, own = profiles[each, top], away[:, each, top]
    colour = masked_quantile(own, marked, 0.5)
    # A change that goes every way, as on a checked cloth, must be plainer than one in a single direction.
    noise = np.where(_size(colour) > 0.5 * strength, 2.5 * texture, np.maximum(5 * texture, CLEAR_STEP))

    # A mark ends where the colour leaves the mark's own.
    shown = (_share(seen, usable[:, None]) > 0.6) & (np.arange(seen.shape[1]) >= top[:, None])
    left = _share(_size(away - own[:, :, None]) > 0.45 * strength[:, None, None], marked[:, None]) > 0.5
    has_end, end = (shown & left).any(axis=1), (shown & left).argmax(axis=1)
    past_end = np.minimum(
        end[:, None] + np.arange(2, 6), seen.shape[1] - 1
    )  # a bent line ends late in places
    # A slanting stroke is already in the block's first rows at one end, so an earlier row may serve as well.
    from_earlier = _size(away[:, each[:, None], past_end] + slope[:, :, None])
    beyond = np.minimum(sizes[each[:, None], past_end], from_earlier).min(axis=1)
    returns = has_end * _share(beyond < np.minimum(0.35 * strength, 0.2)[:, None], usable)
    one_colour = _share(_size(own - colour[..., None]) < 0.6 * strength[:, None], usable) > 0.8
    has_width = has_end & (one_colour | (returns > 0.6))
    changed = _share(sizes > np.minimum(0.3 * strength, noticeable)[:, None, None], usable[:, None])
    persists = np.where(shown, changed, 1).min(axis=1)

    shares = (
        *_coverage(marked, usable),
        returns,
        persists,
        _bare_before(surface, strips, first, bare),
        _share(_bare(surface, strips, first + top), marked),
    )
    changes, candidates = _changes(strips.bgr, first, first + top, marked), []
    for number, row in enumerate(first.tolist()):
        start = crossing(
            np.arange(top[number] + 1.0), profiles[number, : top[number] + 1], strength[number] / 2
        )
        candidates.append(
            LineCandidate(
                float(angles[strips.sides[row]]),
                float(strips.offsets[row] + start * step),
                changes[number],
                float(strength[number]),
                max(float(noise[number]), FAINTEST_STEP),
                float(end[number] - 0.5 - start) * step if has_width[number] else None,
                *(float(share[number]) for share in shares),
            )
        )
    return candidates


def _coverage(marked: Mask, usable: Mask) -> tuple[Floats, Floats, Floats]:
    """Over the whole length, in the worse outer quarter, and the periodicity of the gaps."""
    coverage = _share(marked, usable)
    place = usable.cumsum(axis=1) / np.maximum(usable.sum(axis=1, keepdims=True), 1)
    ends = np.minimum(_share(marked, usable & (place <= 0.25)), _share(marked, usable & (place > 0.75)))
    power = np.abs(np.fft.rfft((marked - coverage[:, None]) * usable)) ** 2
    periodicity = (power[:, 3:-1] + power[:, 4:]).max(axis=1) / (power.sum(axis=1) + 1e-9)
    return coverage, ends, periodicity


def _bare(surface: Surface, strips: _Strips, rows: Indexes, every: int = 1) -> Mask:
    return surface.is_bare(strips.levels[:, rows, ::every]) & strips.seen[rows, ::every]


def _bare_before(surface: Surface, strips: _Strips, rows: Indexes, bare: Mask) -> Floats:
    """The bare share of the way up to each row, or of the row itself if that is less."""
    back = (np.arange(APPROACH_ROWS) * (APPROACH / APPROACH_ROWS / surface.step)).astype(int)
    way = np.maximum(rows[:, None] - back, np.searchsorted(strips.sides, strips.sides[rows])[:, None])
    on_the_way = _share(
        _bare(surface, strips, way, 3).reshape(len(rows), -1), strips.seen[way, ::3].reshape(len(rows), -1)
    )
    # Filled corner areas may leave only the middle of the row bare.
    seen = strips.seen[rows]
    return np.minimum(on_the_way, np.maximum(_share(bare, seen), _share(bare[:, _MIDDLE], seen[:, _MIDDLE])))


def _changes(bgr: Image, before: Indexes, after: Indexes, marked: Mask) -> Floats:
    """Where a cloth is both darker and lighter than the board, only the commoner change is taken."""
    changes = (bgr[after].astype(np.float32) - bgr[before]).transpose(2, 0, 1)
    darker = changes[0] + changes[1] + changes[2] < 0
    return masked_quantile(changes, marked & (darker == (_share(darker, marked) > 0.4)[:, None]), 0.5).T


def _distinct(candidates: list[LineCandidate], step: float) -> list[LineCandidate]:
    """Without the far side of a stroke, and the echoes that compression and shade leave by a bold edge."""
    kept: list[LineCandidate] = []
    for one in candidates:
        is_echo = any(_is_echo(one, other) for other in candidates)
        is_far_side = any(
            last.returns > 0.5 and one.offset < last.offset + (last.width or 0) + 1.5 * step
            for last in kept[-1:]
        )
        if not is_echo and not (is_far_side and one.coverage < kept[-1].coverage + 0.2):
            kept.append(one)
    return kept


def _is_echo(one: LineCandidate, other: LineCandidate) -> bool:
    apart = abs(other.offset - one.offset)
    if apart > ECHO_REACH:
        return False
    ratio = NEAR_ECHO + (FAR_ECHO - NEAR_ECHO) * (apart / ECHO_REACH) ** 2
    is_stroke = one.returns > 0.5 and one.strength > CLEAR_STEP
    return bool(other.strength * other.coverage > ratio * one.strength * (1 + 2 * is_stroke))
