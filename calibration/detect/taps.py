"""A house that a person has pointed out: its centre, and a point on its outer edge."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibration.arrays import Floats, Image
from calibration.detect.arcs import Arcs
from calibration.detect.concentric import ConcentricCircles, group_arcs
from calibration.detect.house import House, read_house
from calibration.fit.priors import PARAM_COUNT, IntrinsicsPrior, homography
from calibration.fit.result import FitResult
from calibration.numerics import length

CENTRE_REACH, EDGE_REACH = 0.2, 0.1  # house radii by which a fingertip may miss
MIN_RADIUS_PX = 4.0


class HomographySds(NamedTuple):
    """Standard deviations, in house radii."""

    shift: float
    shape: float
    perspective: float


BY_ARCS = HomographySds(0.006, 0.004, 0.006)
BY_TAPS = HomographySds(0.03, 0.04, 0.06)


@dataclass(frozen=True, eq=False)
class TappedHouse:
    circles: ConcentricCircles
    radius: float  # of the tapped circle
    sds: HomographySds
    house: House | None = None  # where rings show


def tapped_house(bgr: Image, arcs: Arcs, centre_px: Floats, edge_px: Floats) -> TappedHouse:
    """The rings near the taps; failing that, the taps alone."""
    radius_px = max(float(length(edge_px - centre_px)), MIN_RADIUS_PX)
    found = []
    for circles, _ in group_arcs(arcs, length(arcs.points[:, 0] - centre_px) > 1.6 * radius_px):
        missed, tapped = circles.polar(np.array([centre_px, edge_px]))[0]
        if missed < CENTRE_REACH * tapped and (house := read_house(bgr, circles, tapped)):
            found += [house] * bool(abs(house.radius / tapped - 1) < EDGE_REACH)
    if house := max(found, key=lambda house: house.probability, default=None):
        return TappedHouse(house.circles, house.radius, BY_ARCS, house)
    return TappedHouse(ConcentricCircles.face_on(centre_px), radius_px, BY_TAPS)


def unfitted(intrinsics: IntrinsicsPrior, params: Floats, sds: HomographySds) -> FitResult:
    """A camera that no edge was fitted to, with errors to match."""
    shift, shape, perspective = sds
    deviations = np.zeros((PARAM_COUNT, PARAM_COUNT))
    for number, sd in enumerate((shape, shape, shift, shape, shape, shift, perspective, perspective)):
        move = (sd * np.eye(9)[number].reshape(3, 3) @ homography(params)).ravel()
        deviations[number, :8] = move[:8] - params[:8] * move[8]
    deviations[8:, 8:] = np.diag(intrinsics.sds)
    return FitResult(intrinsics, params, deviations.T @ deviations, (), np.empty(0), (), ())
