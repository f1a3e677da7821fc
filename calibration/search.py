"""Looks for the main house in a reduced picture."""

import numpy as np

from calibration.arcs import Arcs
from calibration.arrays import Image
from calibration.bands import Rings, as_house, read_rings
from calibration.concentric import families

RIVAL_SHARE = 0.6  # an arc of a circle much smaller than the house found is a piece, not a rival house


def search(bgr: Image, arcs: Arcs) -> Rings | None:
    """Of several houses, the main one is the one that shows most, nearest the middle."""
    best, best_merit = None, 0.0
    size = np.array(bgr.shape[1::-1])
    settled = np.zeros(len(arcs.lengths), bool)
    for family, members in families(arcs, settled):
        rings = read_rings(bgr, arcs, family, members) if members.sum() > 1 else None
        house = as_house(rings, bgr.shape) if rings else None
        if house is None:
            continue
        off_centre = float(np.linalg.norm(family.values[:2] / size - 0.5))
        merit = house.support_px * (1 - min(off_centre, 0.8))
        if merit > best_merit:
            best, best_merit = house, merit
        if house.cover.mean() > 0.5:
            settled |= members | (arcs.lengths < RIVAL_SHARE * house.radii[-1] * np.maximum(arcs.turns, 1))
            settled |= family.polar(arcs.points[:, 0])[0] < 1.05 * house.radii[-1]
    return best
