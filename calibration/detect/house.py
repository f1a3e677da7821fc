"""Scores concentric bands as a house, and decides where the house ends.

A house is three or more edges between broad, flat bands of printed colour. The score is the product of how
far each part of that holds, from 0 to 1.
"""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from calibration.arrays import Floats
from calibration.colours import SAME_COLOUR, contrast, hue_contrast, saturation
from calibration.detect.bands import RingCandidate
from calibration.numerics import ramp

MIN_SCORE = 0.5
MIN_HOUSE_PX = 14.0  # radius in the thumbnail
# Each pair is the value at which a measure counts for nothing, and that at which it counts in full.
COVERAGE = 0.1, 0.35
BAND_WIDTH = 0.06, 0.11  # of the outer radius; the rim of a mug or a coin is narrower
EDGE_CONTRAST = 0.06, 0.16  # a plate's well shows by less
EDGES = 2.1, 2.9
EXPLAINED = 0.25, 0.55  # pieces, a hand and glare may take the rest
RING_SHOWS = 0.03, 0.15  # the same of any one ring; a dartboard's sectors only average to a colour
PLAIN_MIDDLE = 0.75, 0.6  # of the outer radius: the first edge of a print is nearer the centre
REPEATS = 0.3, 0.15  # contrast between the ground and a band inside
OTHER_INK = 0.35, 0.65  # contrast that shading does not make
INKED = 0.18, 0.32  # saturation
HIDDEN = 0.99, 0.92  # the share of the middle that its own colour explains
LARGER_THAN_A_PIECE = 0.05, 0.09  # radius, as a share of the picture's long side
FILLS_THE_VIEW = 3.6, 2.8  # outer radii to the picture's farthest corner
CLOSE_UP = 1.8  # the same, within which a ring may lie outside the picture
BROAD_RING = 0.55  # of its radius, where an outer ring's inner edge lies at the least; a button is smaller


@dataclass(frozen=True, eq=False)
class House:
    rings: RingCandidate  # without a round board's rim
    score: float


def score_house(rings: RingCandidate, shape: tuple[int, ...]) -> House:
    """`shape` is the thumbnail's."""
    corners = np.array([[0, 0], [shape[1], 0], [0, shape[0]], [shape[1], shape[0]]], float)
    view_px = float(rings.circles.polar(corners)[0].max())
    rings = _trimmed(rings, view_px)
    outer = float(rings.radii[-1])
    if outer < MIN_HOUSE_PX:
        return House(rings, 0.0)
    view, middle = view_px / outer, float(rings.radii[0]) / outer
    repeats = _ground_repeats(rings.colours[:-1] if rings.flags else rings.colours)
    hidden = ramp(rings.explained[0], *HIDDEN)

    # An edge that is missing is excused if something covers the middle, or if the picture cannot hold it.
    has_room = ramp(middle, BROAD_RING - 0.1, BROAD_RING) if repeats > 0.5 else ramp(middle, 0.3, 0.4)
    excused = max(hidden * has_room, repeats * ramp(view, *FILLS_THE_VIEW))
    edges = _edge_count(rings) + excused * ramp(outer / max(shape), *LARGER_THAN_A_PIECE)
    score = (
        ramp(edges, *EDGES)
        * ramp(_explained(rings), *EXPLAINED)
        * ramp(rings.explained[1:].min(), *RING_SHOWS)
        * max(ramp(middle, *PLAIN_MIDDLE), hidden)
        * max(repeats, _inks(rings))
    )
    return House(replace(rings, flags=rings.flags or _flags(rings, view, repeats > 0.5)), score)


def _trimmed(rings: RingCandidate, view_px: float) -> RingCandidate:
    """Without outer circles that enclose no band, or a band of bare board."""
    while len(rings.radii) > 2 and rings.explained[-1] < 0.4:
        rings = rings.inner(len(rings.radii) - 1)
    if not _ends_on_ground(rings.colours):
        return rings
    count = len(rings.radii)
    # In a close-up, bare board with an ink beyond it is the gap inside a ring that the picture cuts off.
    if view_px < CLOSE_UP * rings.radii[-1] and (count == 3 or (count % 2 == 0 and rings.in_view[-1] <= 0.5)):
        return replace(rings, flags=("outer_ring_unseen",))
    is_rim = rings.coverage[-1] > 0.55 and rings.in_view[-1] > 0.3
    return replace(rings.inner(count - 1), rim_radius=float(rings.radii[-1]) if is_rim else None)


def _ends_on_ground(colours: Floats) -> bool:
    """Whether the outermost band is bare board, so that its edge cannot be the outside of the house."""
    if len(colours) < 4:
        return False
    ring, last, outside = colours[-3:]
    unlike = min(contrast(last, earlier) for earlier in colours[:-3])
    # With pale inks everything is alike, so the band must be more like an inner one than its neighbours.
    is_bare = unlike < min(SAME_COLOUR, contrast(last, outside), contrast(last, ring))
    ends = contrast(outside, ring) > SAME_COLOUR or last.sum() > 1.3 * outside.sum()
    return bool(is_bare and ends and last.sum() > ring.sum())


def _edge_count(rings: RingCandidate) -> float:
    """Each edge counts as far as it was found, parts two colours, and closes a broad band."""
    widths = [1.0, *(np.diff(rings.radii) / rings.radii[-1]).tolist()]  # a button may be any size
    return sum(
        ramp(coverage, *COVERAGE) * ramp(contrast(*sides), *EDGE_CONTRAST) * ramp(width, *BAND_WIDTH)
        for coverage, sides, width in zip(rings.coverage, pairwise(rings.colours), widths, strict=True)
    )


def _explained(rings: RingCandidate) -> float:
    """The share of the area that the bands' colours explain. The middle counts only in their favour."""
    areas = np.diff(rings.radii**2, prepend=0) * np.maximum(rings.in_view, 0.05)
    return max(float(rings.explained[first:] @ areas[first:] / areas[first:].sum()) for first in (0, 1))


def _ground_repeats(colours: Floats) -> float:
    """In nearly every print the bare board shows again, between the rings or in the button."""
    ground = colours[-1]
    repeats = max((ramp(contrast(colour, ground), *REPEATS) for colour in colours[:-2]), default=0.0)
    # Shades of one ink are no print, but a piece on a ring of its own colour.
    other_ink = max(ramp(hue_contrast(colour, ground), *OTHER_INK) for colour in colours[:-1])
    return repeats * max(1 - ramp(saturation(ground), *INKED), other_ink)


def _inks(rings: RingCandidate) -> float:
    """Failing that, a print shows by two inks, or by three bold steps."""
    inked = [(colour, ramp(saturation(colour), *INKED)) for colour in rings.colours[:-1]]
    two_inks = max(
        min(one_inked, other_inked, ramp(hue_contrast(one, other), *OTHER_INK))
        for (one, one_inked), (other, other_inked) in combinations(inked, 2)
    )
    steps = sorted((contrast(*sides) for sides in pairwise(rings.colours)), reverse=True)
    varied = max(ramp(hue_contrast(colour, rings.colours[0]), *OTHER_INK) for colour in rings.colours[1:-1])
    return max(two_inks, varied * ramp(steps[2], *OTHER_INK) if len(steps) > 2 else 0.0)


def _flags(rings: RingCandidate, view: float, ground_repeats: bool) -> tuple[str, ...]:
    radii = rings.radii / rings.radii[-1]
    if len(radii) == 2:
        if radii[0] > BROAD_RING and (ground_repeats or rings.explained[0] < 0.5):
            return ("centre_hidden",)
        return ("outer_ring_unseen",) if ground_repeats else ()
    ends_in_ink = not ground_repeats and ramp(saturation(rings.colours[-1]), *INKED) > 0.5 and view < CLOSE_UP
    one_ring = len(radii) == 3 and radii[0] < 0.3 and view < 1.45
    inner_ring = radii[-2] < 0.45 and rings.in_view[-1] < 0.6
    return ("outer_ring_unseen",) if ends_in_ink or one_ring or inner_ring else ()
