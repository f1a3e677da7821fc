"""A house that a person has pointed out: its centre, and a point on its outer edge."""

import numpy as np

from calibration.arcs import Arcs
from calibration.arrays import Floats, Image
from calibration.bands import Rings, read_rings
from calibration.concentric import Family, families
from calibration.optics import COUNT, Optics
from calibration.solve import Solution

CENTRE_REACH, EDGE_REACH = 0.2, 0.1  # house radii by which a fingertip may miss
# Standard deviations, in house radii, of the shift, the shape and the perspective of a house known only...
BY_ARCS = 0.006, 0.004, 0.006  # ...from its arcs in the reduced picture
BY_TAPS = 0.03, 0.04, 0.06  # ...from the two taps


def tapped_family(
    bgr: Image, arcs: Arcs, centre: Floats, edge: Floats
) -> tuple[Family, float, Rings | None] | None:
    """The circles about the tapped centre, the tapped one's radius, and any coloured bands."""
    plain = None
    reach_px = np.linalg.norm(edge - centre)
    elsewhere = np.linalg.norm(arcs.points[:, 0] - centre, axis=1) > 1.6 * reach_px
    for family, members in families(arcs, elsewhere):
        missed, tapped = family.polar(np.array([centre, edge]))[0]
        if missed > CENTRE_REACH * tapped:
            continue
        rings = read_rings(bgr, arcs, family, members)
        if rings and np.abs(rings.radii / tapped - 1).min() < EDGE_REACH:
            rings = rings.inner(1 + int(np.abs(rings.radii - tapped).argmin()))
            return family, float(rings.radii[-1]), rings
        radii = family.polar(arcs.points[members])[0].mean(axis=1)
        nearest = float(radii[np.abs(radii - tapped).argmin()])
        if plain is None and abs(nearest / tapped - 1) < EDGE_REACH and arcs.turns[members].sum() > np.pi:
            plain = family, nearest, None
    return plain


def unfitted(optics: Optics, values: Floats, sds: tuple[float, float, float]) -> Solution:
    """A camera that no edge was fitted to, with errors to match."""
    shift, shape, perspective = sds
    flat = np.r_[values[:8], 1].reshape(3, 3)
    roots = np.zeros((COUNT, COUNT))
    for number, sd in enumerate((shape, shape, shift, shape, shape, shift, perspective, perspective)):
        move = (sd * np.eye(9)[number].reshape(3, 3) @ flat).ravel()
        roots[number, :8] = move[:8] - values[:8] * move[8]
    roots[8:, 8:] = np.diag(optics.sds)
    return Solution(optics, values, roots.T @ roots, (), np.empty(0), (), ())
