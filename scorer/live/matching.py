"""Which piece is which, from one rest to the next. Lengths are in house radii."""

import math
from collections.abc import Sequence
from itertools import product

from calibration.arrays import Point
from scorer.live.tracked import Tracked
from scorer.position import Piece

SAME_PLACE = 0.35  # piece radii; far more than any error, and less than any gap between two pieces
NEAR_TAP = 1.2  # piece radii between a piece that players added and the one that they meant


def unmoved(
    before: Sequence[Tracked], now: Sequence[Piece], radius: float, *, trust_colour: bool
) -> dict[int, int]:
    """The index in `now` of each piece that lies where it lay, by its id."""

    def may_be(old: Tracked, new: Piece) -> bool:
        unclear = not trust_colour or "colour_unclear" in (*old.seen.flags, *new.flags)
        near = math.dist(old.seen.at, new.at) < (NEAR_TAP if old.added else SAME_PLACE) * radius
        return near and (unclear or old.seen.colour == new.colour)

    pairs = [
        (old.added, math.dist(old.seen.at, new.at), old.id, index)
        for old, (index, new) in product(before, enumerate(now))
        if may_be(old, new)
    ]
    return _best_first([(added + gap, old, new) for added, gap, old, new in pairs])


def nearest(
    gone: Sequence[Tracked], came: dict[int, Piece], down_sheet: Point | None = None
) -> dict[int, int]:
    """Pair pieces that have gone with those of their colour that have come, shortest moves first."""

    def cost(old: Tracked, new: Piece) -> float:
        move = new.at[0] - old.seen.at[0], new.at[1] - old.seen.at[1]
        backward = max(0.0, -_dot(move, down_sheet)) if down_sheet else 0.0
        return math.hypot(*move) + 10 * backward + 100 * (old.seen.colour != new.colour)

    return _best_first(
        [
            (cost(old, new), old.id, index)
            for old, (index, new) in product(gone, came.items())
            if old.seen.colour == new.colour or "colour_unclear" in new.flags
        ]
    )


def _best_first(pairs: list[tuple[float, int, int]]) -> dict[int, int]:
    chosen: dict[int, int] = {}
    for _, old, new in sorted(pairs):
        if old not in chosen and new not in chosen.values():
            chosen[old] = new
    return chosen


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]


def shooter_among(
    candidates: Sequence[int],
    gone: Sequence[Tracked],
    came: dict[int, Piece],
    radius: float,
    down_sheet: Point | None,
) -> int:
    """Which of the pieces that came is the one that was played.

    Where two equal pieces collide, the struck one leaves along the line of their centres, and the other
    leaves the point of contact at a right angle to it. The choice that fits this best is taken.
    """

    def misfit(shooter: int) -> float:
        others = {index: piece for index, piece in came.items() if index != shooter}
        pairs = nearest(gone, others, down_sheet)
        angles, backward = [], 0.0
        for old in (old for old in gone if old.id in pairs):
            (x, y), (to_x, to_y), (at_x, at_y) = old.seen.at, came[pairs[old.id]].at, came[shooter].at
            length = math.hypot(to_x - x, to_y - y) + 1e-9
            along = (to_x - x) / length, (to_y - y) / length
            glance = at_x - x + 2 * radius * along[0], at_y - y + 2 * radius * along[1]
            # Some of the blow is lost, so the played piece follows the struck one a little.
            angles.append(abs(_dot(glance, along) - 0.05 * length) / (length + radius))
            backward += max(0.0, -_dot(along, down_sheet)) if down_sheet else 0.0
        return min(angles, default=0.0) + backward - len(pairs)

    return min(candidates, key=misfit)
