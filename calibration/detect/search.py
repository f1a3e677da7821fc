"""Looks for the houses in a thumbnail."""

import math

import numpy as np

from calibration.arrays import Image
from calibration.detect.arcs import Arcs
from calibration.detect.bands import RingCandidate, read_rings
from calibration.detect.concentric import group_arcs
from calibration.detect.house import MIN_SCORE, House, score_house

RIVAL_SIZE = 0.7  # of a house's radius; a smaller circle is a piece, a logo or a house farther away
RIVAL_IN_VIEW = 0.75  # of its outer ring; a house that the picture cuts more is not the one meant


def search(bgr: Image, arcs: Arcs, max_radius_px: float = np.inf) -> list[RingCandidate]:
    """The main house, which shows most and nearest the middle, then any that could as well be meant.

    Only arcs with a radius below `max_radius_px` start a search.
    """
    houses: list[House] = []
    arc_radii = arcs.lengths / arcs.turns
    settled = arc_radii > max_radius_px
    for circles, members in group_arcs(arcs, settled):
        rings = read_rings(bgr, arcs, circles, members) if members.sum() > 1 else None
        if rings is None:
            continue
        if rings.coverage.mean() > 0.7:
            settled |= members
        house = score_house(rings, bgr.shape)
        if house.score < MIN_SCORE:
            continue
        houses.append(house)
        if house.rings.coverage.mean() > 0.5:
            radius = house.rings.radii[-1]
            settled |= members | (circles.polar(arcs.points[:, 0])[0] < 1.05 * radius)
            settled |= arc_radii < RIVAL_SIZE * radius
            settled |= arcs.lengths < RIVAL_SIZE * radius * house.rings.in_view[-1]
    houses.sort(key=lambda house: _prominence(house, bgr.shape), reverse=True)
    kept = [house.rings for house in houses[:1]]
    for house in houses[1:]:
        if _is_rival(house.rings, kept):
            kept.append(house.rings)
    return kept


def _prominence(house: House, shape: tuple[int, ...]) -> float:
    u, v = house.rings.circles.centre_px
    off_centre = math.hypot(u / shape[1] - 0.5, v / shape[0] - 0.5)
    return house.score * house.rings.support_px * (1 - min(off_centre, 0.8))


def _is_rival(rings: RingCandidate, kept: list[RingCandidate]) -> bool:
    centre = rings.circles.centre_px
    is_apart = all(math.dist(centre, other.circles.centre_px) > other.radii[-1] for other in kept)
    is_whole = rings.in_view[-1] > RIVAL_IN_VIEW and len(rings.radii) > 2
    return bool(is_apart and is_whole and rings.radii[-1] > RIVAL_SIZE * kept[0].radii[-1])
