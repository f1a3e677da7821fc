"""Looks for the main house in a reduced picture."""

import numpy as np

from calibration.arcs import Arcs
from calibration.arrays import Image
from calibration.bands import Rings, read_rings
from calibration.concentric import families
from calibration.verdict import as_house

RIVAL_SHARE = 0.75  # a circle much smaller than the house found is a piece or a corner mark, not a rival


def search(bgr: Image, arcs: Arcs, largest_px: float = np.inf) -> Rings | None:
    """Of several houses, the main one is the one that shows most, nearest the middle.

    Only arcs with a radius below `largest_px` start a search.
    """
    best, best_merit = None, 0.0
    size = np.array(bgr.shape[1::-1])
    arc_radii = arcs.lengths / arcs.turns
    settled = arc_radii > largest_px
    for family, members in families(arcs, settled):
        rings = read_rings(bgr, arcs, family, members) if members.sum() > 1 else None
        if rings and rings.cover.mean() > 0.7:
            settled |= members
        house = as_house(rings, bgr.shape) if rings else None
        if house is None:
            continue
        off_centre = float(np.linalg.norm(family.values[:2] / size - 0.5))
        merit = house.support_px * (1 - min(off_centre, 0.8))
        if merit > best_merit:
            best, best_merit = house, merit
        if house.cover.mean() > 0.5:
            radius = house.radii[-1]
            settled |= (
                members | (arc_radii < RIVAL_SHARE * radius) | (arcs.lengths < radius * house.in_view[-1])
            )
            settled |= family.polar(arcs.points[:, 0])[0] < 1.05 * radius
    return best
