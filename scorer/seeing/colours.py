"""Naming colours, whatever the light."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.board import Board
from scorer.rules.ruleset import Colour

# A band less saturated than this is taken for white paper under a tinted lamp.
PAPER_SATURATION = 0.5
HUELESS = 0.2  # saturation
# Misfits are in tolerances: within 1 is that colour, and past 2 is another.
FITS, MIGHT_FIT = 1.0, 2.0


@dataclass(frozen=True)
class Swatch:
    """The range that a colour's name covers. Value 1 is as bright as the paper."""

    hue_deg: float
    hue_tolerance_deg: float
    saturation: tuple[float, float] = (0.38, 1.0)
    value: tuple[float, float] = (0.15, 9.0)


SWATCHES: dict[Colour, Swatch] = {
    "red": Swatch(358, 17),
    "orange": Swatch(27, 12, (0.55, 1.0), (0.5, 9.0)),
    "yellow": Swatch(52, 14, (0.45, 1.0), (0.45, 9.0)),
    "green": Swatch(130, 45, (0.3, 1.0)),
    "blue": Swatch(218, 27, (0.3, 1.0)),
    "purple": Swatch(283, 27, (0.3, 1.0)),
    "black": Swatch(0, np.inf, (0.0, 0.3), (0.0, 0.36)),
    "white": Swatch(0, np.inf, (0.0, 0.14), (0.85, 9.0)),
    "silver": Swatch(0, np.inf, (0.0, 0.16), (0.42, 0.9)),
    "gold": Swatch(45, 12, (0.3, 0.8), (0.35, 1.1)),
    "copper": Swatch(19, 12, (0.35, 0.8), (0.3, 1.0)),
}
# Gold and copper overlap yellow and orange, so they are used only when the players name them.
GUESSABLE: tuple[Colour, ...] = tuple(name for name in SWATCHES if name not in ("gold", "copper"))


def white_of(board: Board) -> Floats:
    """The B, G and R that white paper shows in this light."""
    bands = np.maximum(np.array(board.band_bgr, dtype=np.float32), 1)
    # The button is often under a piece, so it does not get a say.
    paper: Floats = max(bands[1:], key=lambda band: float(band.min()))
    if 1 - paper.min() / paper.max() < PAPER_SATURATION:
        return paper
    return np.full(3, bands.max(), np.float32)


def balanced_hsv(bgr: Floats, white: Floats) -> Floats:
    """Hue in degrees, saturation and value of (..., 3) sRGB colours, with the lamp's tint taken out."""
    if not bgr.size:
        return np.zeros(bgr.shape, np.float32)
    balanced = (bgr / white).astype(np.float32).reshape(1, -1, 3)
    return cv2.cvtColor(balanced, cv2.COLOR_BGR2HSV).reshape(bgr.shape)


def hue_gap_deg(a: Floats, b: Floats | float) -> Floats:
    gap = np.abs(a - b)
    shorter: Floats = np.minimum(gap, 360 - gap)
    return shorter


def alike(a: Floats, b: Floats) -> Mask:
    """Whether two balanced colours could be one material, in light and in shade."""
    hued = (hue_gap_deg(a[..., 0], b[..., 0]) < 20) & (a[..., 1] > b[..., 1] / 2)
    plain = (a[..., 1] * np.minimum(1, a[..., 2] / 0.3) < 0.3) & (np.abs(a[..., 2] - b[..., 2]) < 0.3)
    same: Mask = np.where(b[..., 1] * np.minimum(1, b[..., 2] / 0.3) > 0.25, hued, plain)
    return same


def twins(a: Floats, b: Floats, slack: float = 1.0) -> Mask:
    """Whether two balanced colours are as close as those of two pieces from one mould."""
    hue_gap = np.radians(hue_gap_deg(a[..., 0], b[..., 0])) * b[..., 1]
    same: Mask = (np.hypot(hue_gap, a[..., 1] - b[..., 1]) < 0.05 * slack) & (
        np.abs(a[..., 2] - b[..., 2]) < 0.08 * slack
    )
    return same


def misfit(hsv: Floats, colour: Colour) -> Floats:
    """How far (..., 3) balanced colours are from a name, in tolerances."""
    swatch = SWATCHES[colour]
    hue, saturation, value = hsv[..., 0], hsv[..., 1], hsv[..., 2]
    if np.isinf(swatch.hue_tolerance_deg):
        # Noise and a coloured reflection saturate a dark grey.
        saturation = saturation * np.minimum(1, value / 0.3)
    worst = hue_gap_deg(hue, swatch.hue_deg) / swatch.hue_tolerance_deg
    for amount, (least, most), tolerance in (
        (saturation, swatch.saturation, 0.13),
        (value, swatch.value, 0.1),
    ):
        outside = np.maximum(least - amount, amount - most)
        worst = np.maximum(worst, np.where(outside > 0, FITS + outside / tolerance, 0))
    found: Floats = worst
    return found


def misfits(hsv: Floats, colours: Sequence[Colour]) -> Floats:
    return np.stack([misfit(hsv, colour) for colour in colours], axis=-1)


def typical(bgr: Floats, white: Floats) -> Floats:
    """The balanced colour of each of (n, samples, 3) patches.

    Glare, lettering and a handle's shadow all take colour away, so the more colourful samples speak.
    """
    balanced = bgr / white
    order = np.argsort(balanced.max(axis=-1) - balanced.min(axis=-1), axis=1)
    vivid = np.take_along_axis(bgr, order[:, 3 * bgr.shape[1] // 5 :, None], axis=1)
    found, plain = (balanced_hsv(np.median(samples, axis=1), white) for samples in (vivid, bgr))
    # On black or silver, the most colourful samples are only the lamp's reflection.
    chosen: Floats = np.where(found[:, 1:2] < HUELESS, plain, found)
    return chosen


def name_colour(hsv: Floats, among: Sequence[Colour] = GUESSABLE) -> Colour:
    """The name that fits one balanced colour best."""
    return among[int(misfits(hsv, among).argmin())]


def teams_seen(hsv: Floats, weights: Floats) -> tuple[Colour, ...]:
    """The one or two names that cover most of (n, 3) pieces' colours."""
    fits = misfits(hsv, GUESSABLE)
    left = np.asarray(weights, dtype=float).copy()
    teams: list[Colour] = []
    while len(teams) < 2 and left.any():
        support = left @ np.clip(MIGHT_FIT - fits, 0, None)
        support[[GUESSABLE.index(team) for team in teams]] = 0
        if not support.any():
            break
        best = int(support.argmax())
        teams.append(GUESSABLE[best])
        # Pieces of one set are alike, so those that resemble this team's are not a second team.
        own = fits[:, best] <= max(FITS, fits[left > 0, best].min())
        alike = (np.abs(fits[:, best, None] - fits[own, best]) < 0.4).any(axis=1)
        left[own | alike] = 0
    return tuple(sorted(teams))
