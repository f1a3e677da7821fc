"""Reads the rings about a centre: whether they are a house, and where it ends.

A small network, fitted on generated boards and on round things that are none, reads the picture unrolled.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from calibration.arrays import Floats, Image, Mask
from calibration.detect.concentric import ConcentricCircles
from calibration.detect.strips import COLUMNS, Rows, features, read_strip
from calibration.layout import NEGLIGIBLE
from calibration.networks import run_network
from calibration.numerics import circle_points

RADII = Rows(1 / 150, 1.02, 240)  # in the thumbnail's long side
# The network's outputs for each row. The last four are averaged, and speak of the whole strip.
OUTER, STEP, STROKE, BOARD_END, NO_HOUSE, NO_BOARD_END, ROUND_BOARD, CENTRE_HIDDEN = range(OUTPUTS := 8)
SAME_RING = RADII.factor**3  # the ratio within which two radii are those of one ring
WORTH_MEASURING = 0.3  # the probability of a ring; the fit drops one that the full picture does not show
_POINTS = RADII.sampled[:, None, None] * circle_points(COLUMNS)

Chances = tuple[tuple[float, float], ...]  # radii, each with its probability, the likeliest first


@dataclass(frozen=True, eq=False)
class House:
    """A first reading, in a thumbnail. Radii are in the circles' rectified pixels."""

    circles: ConcentricCircles
    probability: float
    radii: Floats  # of all the rings' edges that show, ascending
    strokes: Mask  # which of them are thin lines
    outer: Chances  # where the outer ring ends, whether that shows or not
    board_end: (
        Chances  # how far the board reaches at the least; the rest is the chance that no end is in view
    )
    round_board: float
    centre_hidden: float

    @property
    def radius(self) -> float:
        return float(self.radii[-1])

    @property
    def other_outer_rings(self) -> Chances:
        """Where else it may end than at its last ring, in that ring's radii."""
        chances = ((radius / self.radius, share) for radius, share in self.outer)
        return tuple((ratio, share) for ratio, share in chances if max(ratio, 1 / ratio) > SAME_RING)

    def within(self, radius: float) -> "House":
        """Without the rings beyond this one."""
        count = np.count_nonzero(self.radii < SAME_RING * radius)
        return replace(self, radii=self.radii[:count], strokes=self.strokes[:count])


def unrolled(bgr: Image, circles: ConcentricCircles) -> Image:
    return read_strip(bgr, circles.to_image(max(bgr.shape) * _POINTS))


def read_house(bgr: Image, circles: ConcentricCircles, tapped: float | None = None) -> House | None:
    """None where no ring shows. The ring nearest to a radius that a person has tapped is the outer one."""
    logits = run_network(__package__, "house", features(unrolled(bgr, circles)))[..., 0].astype(float)
    rows, whole = replace(RADII, first=RADII.first * max(bgr.shape)), logits.mean(axis=1)
    steps, strokes = expit(logits[[STEP, STROKE]])
    outer = tuple(rows.peaks(softmax(logits[OUTER]), NEGLIGIBLE))
    radii = np.sort([radius for radius, _ in rows.peaks(steps + strokes, WORTH_MEASURING)])
    if not len(radii):
        return None
    nearest = np.rint(rows.row(radii)).astype(int)
    ends = softmax(np.append(logits[BOARD_END], whole[NO_BOARD_END]))[:-1]
    if tapped:
        outer = ((radii[np.abs(radii - tapped).argmin()], 1.0),)
    house = House(
        circles,
        float(1 - softmax(np.append(logits[OUTER], whole[NO_HOUSE]))[-1]),
        radii,
        strokes[nearest] > steps[nearest],
        outer,
        tuple(rows.peaks(ends, NEGLIGIBLE)),
        *expit(whole[[ROUND_BOARD, CENTRE_HIDDEN]]).tolist(),
    )
    return house.within(outer[0][0]) if outer and radii[0] < SAME_RING * outer[0][0] else None
