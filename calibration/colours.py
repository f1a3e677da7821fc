"""Comparing the colours of a print under uneven light, which scales all three channels alike."""

import math
from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.numerics import length, median

SAME_COLOUR = 0.2  # of `contrast`
SHADE_TINT = 0.4  # of `hue_contrast`; a shadow is lit by another light
DEEPEST_SHADE = 0.3  # the share of its sRGB level that paper keeps in a hard shadow


def contrast(first: Floats, second: Floats) -> float:
    """How unlike two sRGB colours are, from 0 up; shade counts for less than hue."""
    one, other = first.tolist(), second.tolist()
    level = max(sum(one), sum(other), 90.0) / 3
    changes = [(a - b) / level for a, b in zip(one, other, strict=True)]
    shade = sum(changes) / 3
    return math.hypot(shade, 2 * math.dist(changes, (shade, shade, shade)))


def hue_contrast(first: Floats, second: Floats) -> float:
    """The same, once the first is lit as brightly as the second."""
    return contrast(first * (second.sum() / max(float(first.sum()), 1)), second)


def same_inks(sides: Floats, inks: Floats) -> tuple[Mask, Floats]:
    """Whether (points, 2, 3) linear colours could be these two under one other light; and that light."""
    roots, ink_roots = np.sqrt(sides + 0.01), np.sqrt(inks + 0.01)
    ink_sizes = length(ink_roots)
    gains = length(roots) / ink_sizes
    same_hue = length(roots / gains[..., None] - ink_roots) < 0.22 * ink_sizes
    gain = gains[:, int(ink_sizes.argmax())]
    one_light = (gains[:, 0] < 1.9 * gains[:, 1]) & (gains[:, 1] < 1.9 * gains[:, 0])
    possible = (gain > DEEPEST_SHADE) & (gain < 1 / DEEPEST_SHADE)
    return same_hue[:, 0] & same_hue[:, 1] & one_light & possible, gain * gain


def lit_sides(sides: Floats) -> Floats:
    """From (points, 2, 3) sRGB colours inside and outside an edge, the two where the light falls on it."""
    brightness = sides.reshape(-1, 6) @ np.ones(6)
    return median(sides[brightness >= 0.8 * np.sort(brightness)[int(0.75 * len(brightness))]])


def band_colours(edges: Sequence[Floats]) -> Floats:
    """The colours inside each edge and outside the last, as if under one light.

    Each edge comes as its `lit_sides`. A band is seen at two edges, which gives their lights' ratio.
    """
    colours = [edges[-1][1]]
    for inside, outside in reversed(edges):
        gain = float(colours[-1].sum() / max(outside.sum(), 1))
        # Only clear shade is undone: a small ratio is as likely the blur of a thin band.
        is_shade = 1.2 < gain < 1 / DEEPEST_SHADE and hue_contrast(outside, colours[-1]) < SHADE_TINT
        colours.append(np.minimum(inside * (gain if is_shade else 1), 255))
    return np.array(colours[::-1])
