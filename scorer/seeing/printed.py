"""Telling the print, in any light or shadow, from what lies on it."""

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.seeing import colours
from scorer.seeing.sampling import Sampler

COLOURED_BAND = 0.3  # saturation from which a band has a hue to compare
HUE_DRIFT_DEG = 22  # a second lamp or a glossy print turns a hue this far
TINT_OF_SHADOW = 0.27  # saturation that a shadow on white takes from the room and from pieces nearby
TINT_OF_SKIN = 0.2  # shadows are seldom warm, so less of a warm tint already shows something
WASHED_OUT = 0.4  # of a band's saturation; less is a grey thing, or glare
DEEPEST_SHADOW = 0.27  # of a band's value in sRGB, which is 6% of its light


def band_under(sampler: Sampler, points: Floats) -> Floats:
    """The balanced colour that is printed at each (..., 2) board point, if it is plain rings there."""
    bands = colours.balanced_hsv(np.array(sampler.board.band_bgr, np.float32), sampler.white)
    distance = np.hypot(points[..., 0], points[..., 1])
    printed: Floats = bands[np.searchsorted(sampler.board.ring_radii, distance)]
    return printed


def is_warm(hue_deg: Floats) -> Mask:
    warm: Mask = (hue_deg > 2) & (hue_deg < 42)
    return warm


def differs(hsv: Floats, band: Floats) -> Mask:
    """Whether a colour is something that no light makes of that band."""
    hue, saturation, value = hsv[..., 0], hsv[..., 1], hsv[..., 2]
    # In the dark, a few levels of noise are a strong tint.
    saturation = saturation * np.minimum(1, value * 4)
    tinted = saturation - band[..., 1] > np.where(is_warm(hue), TINT_OF_SKIN, TINT_OF_SHADOW)
    turned = (colours.hue_gap_deg(hue, band[..., 0]) > HUE_DRIFT_DEG) & (saturation > TINT_OF_SKIN)
    washed = (hsv[..., 1] < WASHED_OUT * band[..., 1]) & (value > 0.15)
    other: Mask = np.where(band[..., 1] > COLOURED_BAND, turned | washed, tinted)
    return other | (value < DEEPEST_SHADOW * band[..., 2])
