"""Scores whole layouts: which candidate, if any, is the line on each of the four sides of the house.

Scores are rough log odds against a board with no lines, and they add. A line gains by how plainly it runs
across bare board and by how well it suits its role. It pays for each nearer mark that it leaves unexplained.
Lines that agree with the board's symmetry gain together.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from calibration.arrays import Floats
from calibration.detect.line_candidates import LineCandidate, Side
from calibration.numerics import ramp

MARGIN = 1.0  # a layout that scores within this of the best is an alternative to it
MAX_LAYOUTS = 4

LINE_COST = 3.0  # a faint mark does not earn this back without a twin
FAINT_GAIN, BOLD_GAIN = 2.0, 4.0
STROKE_GAIN = 1.0  # little but print makes a thin line with bare board on both sides
UNSUITED_COST = 8.0  # for a mark that cannot have the role, or does not follow bare board
SHADOW_COST = 1.5  # for a step that could be the edge of a shadow
SKIP_COST = 4.0  # for passing a plain line or edge
DISTANCE_COST, TYPICAL_OFFSET = 0.5, 1.5  # for each house radius beyond that
TWIN_GAIN, SQUARE_GAIN = 3.5, 2.5  # for equal offsets on opposite sides, and on neighbouring ones
NO_TWIN_COST = 1.5  # where the twin's place is in view
BORDER_COST, BORDER_TWIN_GAIN = 0.75, 3.0  # a band is a printed border if one as wide lies opposite
GAPPED_PRESENCE = 0.85  # a cloth has lines too, but the board interrupts them
BACK_COST = 0.3  # a lone line that could be either is called a side line: a piece past it is out both ways

# Each pair is the value at which a measure counts for nothing, and that at which it counts in full.
ABSENT = 0.3, 0.0  # presence
ABOVE_NOISE = 0.7, 1.4
BOLD = math.log(0.015), math.log(0.15)  # strength
SOLID = 0.55, 0.85  # coverage; lettering has less
UNBROKEN = 0.55, 0.7  # coverage of a printed line, with pieces on it
GAPPED = 0.2, 0.4  # coverage of dots, or of an edge against a checked cloth
REACHES_ENDS = 0.08, 0.25  # lettering and rows of discs stop short
PERIODIC = 0.3, 0.5
RETURNS = 0.45, 0.75
PERSISTS = 0.12, 0.3
CLUTTERED = 0.7, 0.35  # bare share; a checked cloth is at most half white
SHADE = 0.05, 0.15  # strength
INK = 0.15, 0.3  # strength; the shadow of a board's own edge is fainter
STROKE_WIDTH = 0.17, 0.13  # house radii; the checks of a cloth are wider
THIN = 0.1, 0.07  # house radii; a rail is wider
PAST_TANGENT = 1.04, 1.09  # nearer than this, only a back line runs
HOG_DISTANCE = 1.8, 2.0  # a line across the sheet is a back line before this, and a hog line after
SAME_OFFSET = 0.06, 0.025  # the share by which twins differ
MAX_SIDE_OFFSET = 3.0


class Role(Enum):
    BACK = "back"
    HOG = "hog"
    SIDE = "side"
    EDGE = "edge"


SHEET = (Role.BACK, Role.SIDE, Role.HOG, Role.SIDE)
COIN_BOARD = (Role.EDGE,) * 4


@dataclass(frozen=True)
class LabelledLine:
    role: Role
    candidate: LineCandidate
    border: float = 0.0  # width of a printed band between the candidate and the board's edge
    mirrored: bool = False  # not found, but to be looked for opposite one that was


@dataclass(frozen=True)
class ScoredLayout:
    score: float
    lines: tuple[LabelledLine, ...]


@dataclass(frozen=True, eq=False)
class _Mark:
    """How far, from 0 to 1, a candidate is each of these."""

    candidate: LineCandidate
    present: float
    bold: float
    stroke: float
    dotted: float
    shadow: float  # a clear step after which the board could go on; the edge of a grey table looks the same

    @staticmethod
    def of(one: LineCandidate) -> "_Mark":
        stroke, bold = _stroke_like(one), ramp(math.log(one.strength), *BOLD)
        shadow = ramp(one.bare_after, *RETURNS) * (1 - stroke) * ramp(one.strength, *SHADE)
        return _Mark(one, _presence(one), bold, stroke, dotted(one), shadow)


@dataclass(frozen=True, eq=False)
class _Options:
    """What one side could show in one role. The first option is no line at all."""

    lines: list[LabelledLine | None]
    scores: Floats
    offsets: Floats  # NaN for no line
    borders: Floats
    shadows: Floats
    seen_to: float


def best_layouts(
    scans: Sequence[Sequence[Side]], on_sheet: bool, refuted: Collection[LineCandidate] = ()
) -> list[ScoredLayout]:
    """Over the four sides of each axis: the best layout, then those within the margin of it."""
    templates = [SHEET[turn:] + SHEET[:turn] for turn in range(4)] if on_sheet else [COIN_BOARD]
    layouts = [ScoredLayout(0.0, ())]
    for sides in scans:
        marks = [
            [_Mark.of(one) for one in side.candidates if one not in refuted and _presence(one)]
            for side in sides
        ]
        options = [
            {role: _options(own, role, side.seen_to) for role in set(templates[0])}
            for own, side in zip(marks, sides, strict=True)
        ]
        for roles in templates:
            layouts += _fill([side[role] for side, role in zip(options, roles, strict=True)], roles)
    layouts.sort(key=lambda layout: -layout.score)
    near_best = {frozenset(one.lines): one for one in layouts if one.score > layouts[0].score - MARGIN}
    return list(near_best.values())[:MAX_LAYOUTS]


def with_mirrors(lines: Sequence[LabelledLine]) -> list[LabelledLine]:
    """Boards are symmetric, so a side in shadow or on a pale check is worth a closer look."""
    mirrors = [
        replace(line, candidate=replace(line.candidate, angle=line.candidate.angle + math.pi), mirrored=True)
        for line in lines
        if line.role in (Role.SIDE, Role.EDGE)
        if all(math.cos(other.candidate.angle - line.candidate.angle) > -0.5 for other in lines)
    ]
    return [*lines, *mirrors]


def _fill(sides: Sequence[_Options], roles: Sequence[Role]) -> list[ScoredLayout]:
    """The best ways to fill one template, from the scores of all of them."""
    if all(len(side.lines) == 1 for side in sides):
        return []
    pairs = []
    for number in (0, 1):
        one, opposite = sides[number], sides[number + 2]
        is_symmetric = roles[number] is roles[number + 2]
        pairs.append(
            one.scores[:, None] + opposite.scores + (_symmetry(one, opposite) if is_symmetric else 0)
        )
    scores = pairs[0][:, None, :, None] + pairs[1][None, :, None, :]
    if roles == COIN_BOARD:
        a, b, c, d = np.ix_(*(side.offsets for side in sides))
        neighbours = np.maximum(np.maximum(_same(a, b), _same(b, c)), np.maximum(_same(c, d), _same(d, a)))
        scores = scores + SQUARE_GAIN * neighbours
    best = np.argsort(-scores, axis=None, kind="stable")[:MAX_LAYOUTS]
    return [
        ScoredLayout(
            score, tuple(filter(None, (side.lines[pick] for side, pick in zip(sides, picks, strict=True))))
        )
        for score, *picks in zip(
            scores.take(best).tolist(), *np.unravel_index(best, scores.shape), strict=True
        )
    ]


def _same(one: Floats, other: Floats) -> Floats:
    unlike, alike = SAME_OFFSET
    return np.fmin(np.fmax((unlike - np.abs(np.log(one / other))) / (unlike - alike), 0), 1)


def _symmetry(one: _Options, opposite: _Options) -> Floats:
    if len(one.lines) == len(opposite.lines) == 1:
        return np.zeros((1, 1))
    offsets, borders = one.offsets[:, None], one.borders[:, None]
    same = _same(offsets, opposite.offsets)
    expected = (1.06 * offsets < opposite.seen_to) | (1.06 * opposite.offsets < one.seen_to)
    same_border = (borders * opposite.borders > 0) & (
        np.abs(borders - opposite.borders) < 0.2 * borders + 0.005
    )
    # Two steps at one offset are no shadows.
    gain = (
        TWIN_GAIN + BORDER_TWIN_GAIN * same_border + SHADOW_COST * (one.shadows[:, None] + opposite.shadows)
    )
    return np.asarray(same * gain - NO_TWIN_COST * expected * (1 - same))


def _options(marks: Sequence[_Mark], role: Role, seen_to: float) -> _Options:
    lines: list[LabelledLine | None] = [None]
    rows, skipped = [(0.0, math.nan, 0.0, 0.0)], 0.0
    for mark in marks:
        one, suited = mark.candidate, _suits(mark, role)
        gain = mark.present * (FAINT_GAIN + BOLD_GAIN * mark.bold + STROKE_GAIN * mark.stroke)
        unsuited = 1 - suited + ramp(one.bare_before, *CLUTTERED) + ramp(mark.present, *ABSENT)
        score = gain - LINE_COST - UNSUITED_COST * unsuited - SHADOW_COST * mark.shadow - skipped
        score -= DISTANCE_COST * max(one.offset - TYPICAL_OFFSET, 0) * (role is not Role.HOG)
        if score > -TWIN_GAIN:
            lines.append(LabelledLine(role, one))
            rows.append((score, one.offset, 0.0, mark.shadow))
            if role is Role.EDGE and (border := _border(one)):
                lines.append(LabelledLine(role, one, border))
                rows.append((score - BORDER_COST, one.offset, border, mark.shadow))
        skipped += SKIP_COST * _stands_in_the_way(mark, role, suited)
    scores, offsets, borders, shadows = np.array(rows).T
    return _Options(lines, scores, offsets, borders, shadows, seen_to)


def _stands_in_the_way(mark: _Mark, role: Role, suited: float) -> float:
    """How surely a mark is itself the line that is looked for, or the end of the board."""
    ends_board = (1 - mark.stroke) * ramp(mark.candidate.persists, *PERSISTS)
    if role is Role.HOG:  # pieces and their shadows line up by chance on the long way there
        ends_board *= ramp(mark.candidate.coverage, *SOLID)
    return mark.present * (0.2 + 0.8 * mark.bold) * max(suited, ends_board) * (1 - 0.85 * mark.shadow)


def _border(one: LineCandidate) -> float:
    """The mark's width, if it could be a border that is printed round the board."""
    is_solid = min(one.coverage, one.persists) > SOLID[1]  # a row of checks has bare patches beyond it
    is_band = is_solid and one.strength > INK[0] and (one.width or 0) < STROKE_WIDTH[1]
    return (one.width or 0.0) * is_band


def _presence(one: LineCandidate) -> float:
    """How plainly a mark runs right across: as a solid line, a dotted one, or an edge with gaps."""
    reaches_ends = ramp(one.end_coverage, *REACHES_ENDS)
    solid = ramp(one.coverage, *SOLID) * (0.5 + 0.5 * reaches_ends)
    edge = ramp(one.persists, *PERSISTS) * max(reaches_ends, ramp(one.periodicity, *PERIODIC))
    gapped = ramp(one.coverage, *GAPPED) * max(edge, reaches_ends * dotted(one))
    return max(solid, GAPPED_PRESENCE * gapped) * ramp(one.strength / one.noise, *ABOVE_NOISE)


def dotted(one: LineCandidate) -> float:
    has_gaps = ramp(one.coverage, SOLID[1], SOLID[1] - 0.1)
    return has_gaps * ramp(one.periodicity, *PERIODIC) * _stroke_like(one) * ramp(one.width or 0, *THIN)


def _stroke_like(one: LineCandidate) -> float:
    return ramp(one.returns, *RETURNS) * ramp(one.width or 0, *STROKE_WIDTH)


def _suits(mark: _Mark, role: Role) -> float:
    one, stroke, far = mark.candidate, mark.stroke, ramp(mark.candidate.offset, *HOG_DISTANCE)
    unbroken = ramp(one.coverage, *UNBROKEN)
    match role:
        case Role.BACK:
            return stroke * unbroken * ramp(one.width or 0, *THIN) * (1 - far) - BACK_COST / UNSUITED_COST
        case Role.HOG:
            return stroke * max(far * unbroken, mark.dotted)
        case Role.SIDE:
            return ramp(one.offset, *PAST_TANGENT) * (one.offset < MAX_SIDE_OFFSET) * (1 - far * mark.dotted)
        case Role.EDGE:
            return (one.offset > 1.03) * (1 - stroke * ramp(one.strength, *INK))
