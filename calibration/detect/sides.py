"""Reads the four sides of a house: where on each a line or an edge runs, if one does.

A small network, fitted on generated boards, reads them side by side, so that a line is one row of its side.
It knows that boards are symmetric, and so expects a hidden line opposite one that shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.special import softmax

from calibration.arrays import Floats
from calibration.detect.strips import COLUMNS, Rows, features, read_strip
from calibration.detect.surface import Surface
from calibration.networks import run_network
from calibration.numerics import directions, quarter_turn
from calibration.rectify import FAR_OUTSIDE_PX

OFFSETS = Rows(0.88, 1.012, 144)  # house radii, from inside the house to past a hog line on ice
HALF_SPAN = 1.12  # past any lettering, and within the narrowest sheet
SIDES = 4


class Role(IntEnum):
    BACK = 0
    HOG = 1
    SIDE = 2
    EDGE = 3


SHEET = (Role.BACK, Role.SIDE, Role.HOG, Role.SIDE)  # in order round the house
# The network's outputs for each row of a side: a line in each role; then, averaged, none, and being the back.
ABSENT, IS_BACK, OUTPUTS = slice(len(Role), 2 * len(Role)), 2 * len(Role), 2 * len(Role) + 1


@dataclass(frozen=True, eq=False)
class Sides:
    angles: Floats  # of their normals
    rows: Floats  # (roles, rows, sides): the probability of a line's nearer edge, were the side in that role
    is_back: Floats  # of a sheet

    def in_roles(self, roles: Sequence[Role]) -> list[tuple[Role, float, Floats]]:
        """Each side's role, angle and rows."""
        return [(role, float(self.angles[side]), self.rows[role, :, side]) for side, role in enumerate(roles)]

    def count(self, roles: Sequence[Role]) -> float:
        """The expected number of lines."""
        return float(self.rows[roles, :, range(SIDES)].sum())


def side_angles(axis: float) -> Floats:
    return axis + np.linspace(0, 2 * np.pi, SIDES, endpoint=False)


def strip_points(axis: float) -> Floats:
    """(samples, columns, 2) on the board, with the sides in order."""
    normals, spans = directions(side_angles(axis))[:, None], np.linspace(-HALF_SPAN, HALF_SPAN, COLUMNS)
    points = OFFSETS.sampled[:, None, None, None] * normals + spans[:, None] * quarter_turn(normals)
    return points.reshape(len(points), -1, 2)


def read_sides(surface: Surface, axis: float) -> Sides:
    points, camera = strip_points(axis), surface.camera
    pixels = surface.thumbnail.from_full(camera.to_image(points))
    pixels[~camera.maps(points)] = FAR_OUTSIDE_PX
    inputs = features(read_strip(surface.thumbnail.bgr, pixels))
    logits = run_network(__package__, "sides", inputs).astype(float)
    whole = logits.mean(axis=1, keepdims=True)
    rows = softmax(np.concatenate([logits[: len(Role)], whole[ABSENT]], axis=1), axis=1)[:, :-1]
    return Sides(side_angles(axis), rows, softmax(whole[IS_BACK, 0]))
