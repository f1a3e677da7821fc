"""Decides whether concentric bands are a house, and where the house ends."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from calibration.arrays import Floats
from calibration.bands import SAME_COLOUR, Rings, contrast

SMALLEST_HOUSE_PX = 14.0  # radius in the reduced picture
LARGEST_PIECE_SHARE = 0.07  # of the picture; two edges about a smaller circle are a piece or a printed disc
BROAD_BAND = 0.09  # of the outer radius; the rim of a mug or a coin is narrower
TWO_INKS = 2.5 * SAME_COLOUR  # more than shading makes
UNSEEN = ("outer_ring_unseen",)


def as_house(rings: Rings, shape: tuple[int, ...]) -> Rings | None:
    """The house among the rings, without a round board's rim; None if they are something else."""
    while len(rings.radii) > 2 and rings.evenness[-1] < 0.4:
        rings = rings.inner(len(rings.radii) - 1)
    corners = np.array([[0, 0], [shape[1], 0], [0, shape[0]], [shape[1], shape[0]]], float)
    view_radius = float(rings.family.polar(corners)[0].max())
    if _ends_on_ground(rings.colours):
        close_up = view_radius < 1.8 * rings.radii[-1]
        if len(rings.radii) > 3 and (rings.in_view[-1] > 0.5 or len(rings.radii) % 2 or not close_up):
            rim = float(rings.radii[-1]) if rings.cover[-1] > 0.55 and rings.in_view[-1] > 0.3 else None
            rings = replace(rings.inner(len(rings.radii) - 1), rim_radius=rim)
        elif close_up:
            rings = replace(rings, flags=UNSEEN)
        else:
            return None
    radii, colours = rings.radii, rings.colours
    broad = np.diff(radii) > BROAD_BAND * radii[-1]
    if radii[-1] < SMALLEST_HOUSE_PX or broad.sum() < max(min(2, len(broad)), len(broad) / 2):
        return None
    # In nearly every house the bare board shows again between the rings or in the button.
    ground = colours[-2 if rings.flags else -1]
    shows_again = any(contrast(colour, ground) < SAME_COLOUR for colour in colours[:-2])
    view = view_radius / radii[-1]
    if len(radii) == 2:
        large = radii[-1] > LARGEST_PIECE_SHARE * max(shape)
        return _from_two_edges(rings, shows_again, view) if large else None
    evenness = _evenness(rings)
    if evenness < 0.5 or np.sort(rings.cover)[-2] < 0.4 or radii[0] > 0.66 * radii[-1]:
        return None
    if all(_inked(colour, 0.5) and not _other_ink(colour, colours[0]) for colour in colours[:-1]):
        return None  # the rim and lettering of a piece
    if not shows_again:
        inks = sum(contrast(inner, outer) > TWO_INKS for inner, outer in pairwise(colours))
        if inks < min(3, len(radii) - (view < 1.8)) or evenness < 0.65:
            return None
    elif _inked(ground) and not any(_other_ink(colour, ground) for colour in colours):
        return None  # a piece on a ring of its own colour
    ends_in_ink = not shows_again and _inked(ground) and view < 1.8
    one_ring = len(radii) == 3 and radii[0] < 0.3 * radii[-1] and view < 1.45
    one_ring |= radii[-2] < 0.45 * radii[-1] and rings.in_view[-1] < 0.6
    return replace(rings, flags=UNSEEN) if ends_in_ink or one_ring else rings


def _from_two_edges(rings: Rings, shows_again: bool, view: float) -> Rings | None:
    """Plates, mugs and stones have two edges too, so only three narrow cases pass."""
    (inner, ring, _), ratio = rings.colours, rings.radii[0] / rings.radii[1]
    whole = rings.in_view[1] > 0.6
    # One broad ring, with something lying across it and over its middle: a hand, not food on a plate.
    crossed = (
        0.25 < rings.cover[0] < 0.8 and rings.cover[1] > 0.4 and rings.evenness[0] < 0.35 < rings.evenness[1]
    )
    if crossed and whole and 0.55 < ratio < 0.85 and (shows_again or (_inked(inner) and _inked(ring))):
        return replace(rings, flags=("centre_hidden",))
    if ratio > 0.66 or rings.cover.min() < 0.4 or _evenness(rings) < 0.6:
        return None
    if shows_again:  # the button and the ring round it, from very close
        return replace(rings, flags=UNSEEN) if view < 3.2 else None
    # Two inks under a covered button. A stone's body is grey.
    inks = _inked(inner) and _inked(ring) and contrast(inner, ring) > TWO_INKS
    covered = rings.evenness[0] < 0.97 and rings.evenness[1] > 0.75
    return rings if inks and covered and whole and ratio > 0.35 and rings.cover.min() > 0.6 else None


def _inked(colour: Floats, saturation: float = 0.25) -> bool:
    return bool(np.ptp(colour) > saturation * colour.max())


def _other_ink(first: Floats, second: Floats) -> bool:
    """Whether two colours differ by more than light and shade."""
    return contrast(first * (second.mean() / max(float(first.mean()), 1)), second) > TWO_INKS


def _evenness(rings: Rings) -> float:
    area = np.diff(rings.radii**2, prepend=0) * np.maximum(rings.in_view, 0.05)
    return float(rings.evenness @ area / area.sum())


def _ends_on_ground(colours: Floats) -> bool:
    """Whether the outermost band is bare board, so that its edge cannot be the outside of the house."""
    if len(colours) < 4:
        return False
    ring, last, outside = colours[-3:]
    unlike = min(contrast(last, earlier) for earlier in colours[:-3])
    # With pale inks everything is alike, so the band must be more like an inner one than its neighbours.
    bare = unlike < min(SAME_COLOUR, contrast(last, outside), contrast(last, ring))
    lighter = last.mean() > ring.mean()
    return bool(
        bare and lighter and (contrast(outside, ring) > SAME_COLOUR or last.mean() > 1.3 * outside.mean())
    )
