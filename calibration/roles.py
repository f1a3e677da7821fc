"""Decides which of the straight marks round a house are its lines or the board's edges.

Sides are numbered round the house, so `number - 2` is the opposite one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from calibration.scan import Side
from calibration.sighting import CLEAR_STEP, Sighting

SAME_OFFSET = 0.04  # share by which two lines may differ and be a symmetric pair
TANGENT = 1.07  # house radii; nearer than this only a back line runs
FARTHEST_BACK = 1.9  # beyond this, a line across the sheet is the hog line
FARTHEST_SIDE = 3.0
WIDEST_BACK = 0.07  # a rail is wider


class Role(Enum):
    BACK = "back"
    HOG = "hog"
    SIDE = "side"
    EDGE = "edge"


@dataclass(frozen=True, eq=False)
class Found:
    role: Role
    sighting: Sighting
    mirrored: bool = False  # not sighted, but to be looked for opposite one that was


def _same(first: Sighting, second: Sighting) -> bool:
    return abs(first.offset - second.offset) < SAME_OFFSET * first.offset


def _twinned(mark: Sighting, side: Side, others: Sequence[Sighting]) -> bool:
    """Whether a faint mark has a twin on another side."""
    return not _outdone(mark, side) and any(_same(mark, other) for other in others)


def _outdone(mark: Sighting, side: Side) -> bool:
    """Whether a much plainer mark soon follows, so that this one is likely a shadow, glare or a crease."""
    following = (later for later in side.sightings if 0 < later.offset - mark.offset < 0.4)
    return any(later.strength > 4 * mark.strength for later in following)


def with_mirrors(found: Sequence[Found]) -> list[Found]:
    """Boards are symmetric, so a side in shadow or on a pale check is worth a closer look."""
    mirrors = [
        Found(line.role, replace(line.sighting, angle=line.sighting.angle + math.pi), mirrored=True)
        for line in found
        if line.role in (Role.SIDE, Role.EDGE)
        if all(math.cos(other.sighting.angle - line.sighting.angle) > -0.5 for other in found)
    ]
    return [*found, *mirrors]


def _is_line(sighting: Sighting) -> bool:
    return sighting.bare_beyond and sighting.strength > CLEAR_STEP / 2


def board_edges(sides: Sequence[Side]) -> list[Found]:
    """On each side, where the board ends. A printed border is passed over; a faint mark needs a twin."""
    found = []
    for number, side in enumerate(sides):
        others = [mark for other in sides if other is not side for mark in other.sightings]
        for mark in side.sightings:
            alone = not any(_same(mark, other) for other in others)
            lettering = alone and any(
                later.unbroken and later.offset > mark.offset for later in side.sightings
            )
            printed = mark.bare_beyond and mark.strength > 3 * CLEAR_STEP if mark.unbroken else lettering
            plain = not mark.bare_beyond and mark.strength > CLEAR_STEP
            plain = plain and (mark.strength > 2 * CLEAR_STEP or not _outdone(mark, side))
            if mark.offset > 1.03 and not printed and (plain or _twinned(mark, side, others)):
                found.append(Found(Role.EDGE, _past_border(mark, sides[number - 2], others)))
                break
    return found


def _past_border(mark: Sighting, opposite: Side, others: Sequence[Sighting]) -> Sighting:
    """A band of one width along several sides is printed on the board, where a shadow would not be."""
    width = mark.width
    if width is None or not mark.unbroken or mark.strength < 2 * CLEAR_STEP:
        return mark
    twins = [other for other in others if other.width and abs(other.width - width) < 0.2 * width + 0.005]
    if len(twins) < 2 and not any(twin in opposite.sightings for twin in twins):
        return mark
    return replace(mark, border=width)


def sheet_lines(sides: Sequence[Side]) -> list[Found]:
    """Side lines come as a symmetric pair. The back line is a thin stroke with no twin."""
    firsts = [_first(side, sides[number - 2]) for number, side in enumerate(sides)]
    pairs = [
        number
        for number in (0, 1)
        if (one := firsts[number]) and (other := firsts[number + 2]) and _same(one, other)
        if TANGENT < one.offset < FARTHEST_SIDE
    ]
    if len(pairs) == 2:  # a sheet has one pair, so the fainter is a back line and a chance
        pairs = [max(pairs, key=lambda number: min(mark.strength for mark in firsts[number::2] if mark))]
    backs = [
        number
        for number, mark in enumerate(firsts)
        if mark and _could_be_back(mark) and number % 2 not in pairs
        if mark.offset < TANGENT
        or pairs
        or _lone(mark, sides[number - 2], firsts[number - 1], firsts[number - 3])
    ]
    hogs = [number for number, side in enumerate(sides) if number % 2 not in pairs and _hog(side)]
    if backs:
        back = min(
            backs, key=lambda number: ((number + 2) % 4 not in hogs, sides[number].sightings[0].offset)
        )
    elif hogs:
        back = (hogs[0] + 2) % 4
    else:  # the way down the sheet is unknown, but a piece past any of these is out
        numbers = [number for number in range(4) if not pairs or number % 2 in pairs]
        return _side_lines([firsts[number] for number in numbers])
    found = _side_lines([firsts[back - 1], firsts[back - 3]])
    back_line, hog_line = firsts[back], _hog(sides[back - 2])
    if back_line and _could_be_back(back_line):
        found.append(Found(Role.BACK, back_line))
    return found + ([Found(Role.HOG, hog_line)] if hog_line else [])


def _first(side: Side, opposite: Side) -> Sighting | None:
    for mark in side.sightings:
        if mark.dotted and mark.offset > FARTHEST_BACK:
            return None
        plain = mark.strength > 2 * CLEAR_STEP and (mark.width is not None or not _outdone(mark, side))
        if plain or _is_line(mark) or _twinned(mark, side, opposite.sightings):
            return mark
    return None


def _could_be_back(mark: Sighting) -> bool:
    return (
        _is_line(mark) and mark.offset < FARTHEST_BACK and (mark.width or 0) < WIDEST_BACK and not mark.dotted
    )


def _lone(mark: Sighting, opposite: Side, *flanks: Sighting | None) -> bool:
    """Whether the line is plainly no side line: it has no twin, or the sheet ends beside it."""
    return opposite.seen_to > 1.06 * mark.offset or any(flank and not flank.bare_beyond for flank in flanks)


def _hog(side: Side) -> Sighting | None:
    """The boldest far line before the sheet ends."""
    lines = []
    for mark in side.sightings:
        if _is_line(mark) and mark.strength > CLEAR_STEP and (mark.offset > FARTHEST_BACK or mark.dotted):
            lines.append(mark)
        elif mark.strength > 2 * CLEAR_STEP and (not mark.bare_beyond or _could_be_back(mark)):
            break
    boldest = max((line.strength for line in lines), default=0)
    return next((line for line in lines if line.strength > 0.4 * boldest), None)


def _side_lines(marks: Sequence[Sighting | None]) -> list[Found]:
    return [Found(Role.SIDE, mark) for mark in marks if mark and TANGENT < mark.offset < FARTHEST_SIDE]
