"""Colours, whatever the light."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.board import Board
from calibration.numerics import median

PAPER_SATURATION = 0.5  # a band less saturated than this is taken for white paper under a tinted lamp
WOOD_LEVEL = 0.85  # of white paper, in the brightest channel of wood or card
HUELESS = 0.2  # saturation
DARK = 0.3  # of white; below this, noise and reflections give a saturation that is not there


def white_of(board: Board) -> Floats:
    """The B, G and R that white paper shows in this light."""
    bands = np.maximum(np.array(board.band_bgr, dtype=np.float32), 1)
    # The button is often under a piece, so it does not get a say.
    paper: Floats = max(bands[1:], key=lambda band: float(band.min()))
    if 1 - paper.min() / paper.max() < PAPER_SATURATION:
        return paper
    return np.full(3, bands.max(), np.float32)


def balanced_hsv(bgr: Floats | Image, white: Floats | float) -> Floats:
    """Hue in degrees, saturation and value of (..., 3) sRGB colours, with the lamp's tint taken out."""
    if not bgr.size:
        return np.zeros(bgr.shape, np.float32)
    balanced = (bgr / white).astype(np.float32).reshape(1, -1, 3)
    return np.asarray(cv2.cvtColor(balanced, cv2.COLOR_BGR2HSV), np.float32).reshape(bgr.shape)


def unbalanced_hsv(hsv: Floats, white: Floats) -> Floats:
    """(n, 3) balanced colours again, were the lamp white and that tint the board's own."""
    bgr = cv2.cvtColor(hsv[None].astype(np.float32), cv2.COLOR_HSV2BGR)[0] * white
    return balanced_hsv(np.asarray(bgr), float(white.max()) / WOOD_LEVEL)


def stored_bgr(hsv: Floats) -> tuple[int, int, int]:
    """A balanced colour as a profile keeps it. One that is brighter than the paper keeps its hue."""
    bgr = cv2.cvtColor(np.array([[[hsv[0], hsv[1], min(hsv[2], 1)]]], np.float32), cv2.COLOR_HSV2BGR)
    blue, green, red = (round(255 * level) for level in bgr.ravel().tolist())
    return blue, green, red


def stored_hsv(bgr: tuple[int, int, int]) -> Floats:
    return balanced_hsv(np.array(bgr, np.float32), 255.0)


def hue_gap_deg(a: Floats, b: Floats | float) -> Floats:
    gap = np.abs(a - b)
    return np.asarray(np.minimum(gap, 360 - gap))


def true_saturation(hsv: Floats) -> Floats:
    return np.asarray(hsv[..., 1] * np.minimum(1, hsv[..., 2] / DARK))


def alike(a: Floats, b: Floats) -> Mask:
    """Whether two balanced colours could be one material, in light and in shade."""
    hued = (hue_gap_deg(a[..., 0], b[..., 0]) < 20) & (a[..., 1] > b[..., 1] / 2)
    plain = (true_saturation(a) < 0.3) & (np.abs(a[..., 2] - b[..., 2]) < 0.3)
    return np.where(true_saturation(b) > 0.25, hued, plain)


def same(a: Floats, b: Floats) -> Mask:
    """Whether two balanced colours are as close as those of one thing in two pictures."""
    hue_gap = np.radians(hue_gap_deg(a[..., 0], b[..., 0])) * b[..., 1]
    return np.asarray(
        (np.hypot(hue_gap, a[..., 1] - b[..., 1]) < 0.1) & (np.abs(a[..., 2] - b[..., 2]) < 0.16)
    )


def typical(bgr: Floats, white: Floats) -> Floats:
    """The balanced colour of a patch, from (samples, 3) colours.

    Glare, lettering and a handle's shadow all take colour away, so the more colourful samples speak.
    """
    vivid = bgr[np.argsort(np.ptp(bgr / white, axis=1))[3 * len(bgr) // 5 :]]
    found = balanced_hsv(median(vivid), white)
    # On black or silver, the most colourful samples are only the lamp's reflection.
    return balanced_hsv(median(bgr), white) if found[1] < HUELESS else found
