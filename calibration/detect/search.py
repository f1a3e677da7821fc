"""Looks for the houses in a thumbnail."""

import math

import numpy as np

from calibration.arrays import Floats, Image
from calibration.detect.arcs import Arcs
from calibration.detect.concentric import group_arcs
from calibration.detect.house import House, read_house
from calibration.imaging import in_picture
from calibration.numerics import circle_points

SURE = 0.99  # that circles are a house; a picture offers many circles, and most that fall short are none
RIVAL_SIZE = 0.4  # of a house's radius; a smaller circle is a piece, a logo or a house far away
RIVAL_IN_VIEW = 0.75  # of its outer ring; a house that the picture cuts more is not the one meant
RIVAL_TURNS_RAD = math.pi  # of all its arcs together; a corner area has half as much
_AROUND = circle_points(48)


def search(bgr: Image, arcs: Arcs) -> list[House]:
    """The main house, which shows most and nearest the middle, then any that could as well be meant."""
    houses: list[House] = []
    arc_radii = arcs.lengths / arcs.turns
    settled = np.zeros(len(arc_radii), bool)
    for circles, members in group_arcs(arcs, settled):
        is_worth_reading = not houses or arcs.turns @ members > RIVAL_TURNS_RAD
        house = read_house(bgr, circles) if is_worth_reading else None
        if house and house.probability > SURE and len(house.radii) > 1:  # one ring fixes no centre
            houses.append(house)
            inside = circles.polar(arcs.points[:, 0])[0] < 1.05 * house.radius
            settled |= members | inside | (np.maximum(arc_radii, arcs.lengths) < RIVAL_SIZE * house.radius)
        elif houses:  # a rival gets one try
            settled |= members
    houses.sort(key=lambda house: _prominence(house, bgr.shape), reverse=True)
    kept = houses[:1]
    for house in houses[1:]:
        is_apart = all(one.circles.polar(house.circles.params[:2])[0] > one.radius for one in kept)
        is_whole = _in_view(house, bgr.shape)[-1] > RIVAL_IN_VIEW
        kept += [house] * bool(is_apart and is_whole and house.radius > RIVAL_SIZE * kept[0].radius)
    return kept


def _in_view(house: House, shape: tuple[int, ...]) -> Floats:
    """The share of each ring."""
    return np.asarray(
        in_picture(shape, house.circles.to_image(house.radii[:, None, None] * _AROUND)).mean(axis=1)
    )


def _prominence(house: House, shape: tuple[int, ...]) -> float:
    u, v = house.circles.centre_px
    off_centre = math.hypot(u / shape[1] - 0.5, v / shape[0] - 0.5)
    return float(house.radii @ _in_view(house, shape)) * math.exp(-off_centre)
