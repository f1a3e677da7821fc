"""What a flat, round house leaves unexplained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from calibration.arrays import Floats
from calibration.fit.priors import stretch
from calibration.fit.result import FitResult
from calibration.fit.rings import MAX_PIECE_RADIUS
from calibration.numerics import length, median

WINDOW = 15  # points; a median over so many passes a bulge, and stops noise and the odd piece
FLAT_PX = 0.06  # the smooth residual that lighting and compression alone leave
# The fit absorbs most of a bulge, and the rings show only what is left; from the side it hides more.
WARP_PER_RESIDUAL, WARP_PER_SLOPE = 1.7, 2.0
WARP_PER_WOBBLE = 0.8  # the rings of an unsteady hand err apart, and so partly cancel
DRAWN, DRAWN_OVER_BENT = 0.001, 3.0  # the least wobble: in house radii, and over that of the lines
NOT_FLAT = 0.003  # house radii of `warp_sd`, from which the board is flagged
OUT_OF_ROUND = 0.004  # three to four times a printer's usual error
PIXEL_STRETCH = 0.025  # no printer is this far out: along the picture's axes, the pixels are not square


@dataclass(frozen=True)
class Flatness:
    warp_sd: float
    flags: tuple[str, ...]
    wobble: float  # by how much the rings stray from circles, where they plainly do


def assess_flatness(result: FitResult, rings: int, blur_px: float, known: tuple[str, ...]) -> Flatness:
    """The first `rings` observations of the fit must be its rings. `known` are flags from an earlier fit."""
    on_rings = [
        one
        for ring, one in zip(result.observations[:rings], result.residuals_px, strict=False)
        if ring.size > MAX_PIECE_RADIUS
    ]
    wobble, bend = (
        _smooth_px(part, blur_px) / result.camera.house_radius_px
        for part in (on_rings, result.residuals_px[rings:])
    )
    slope = math.tan(math.radians(result.camera.tilt_deg))
    factor = WARP_PER_RESIDUAL + WARP_PER_SLOPE * min(slope, 1.5)
    warp = factor * wobble
    flags = ["not_flat"] if warp > NOT_FLAT else []
    # A bulge bends some rings or the lines too. An unsteady hand bends every ring, and no line.
    least = min((_smooth_px([one], blur_px) for one in on_rings), default=0) / result.camera.house_radius_px
    is_drawn = len(result.observations) > rings + 1 and least > max(DRAWN_OVER_BENT * bend, wobble / 2, DRAWN)
    if is_drawn or "hand_drawn" in known:
        unseen_bend = max(slope - 1, 0) * wobble  # from low down, a fold can pass for a pen
        warp, flags = math.hypot(WARP_PER_WOBBLE * wobble, factor * bend, unseen_bend), ["hand_drawn"]
    wobble *= bool(flags)

    oval = float(length(stretch(result.params)))
    rows = result.camera.camera_from_board[:2]
    along_pixels = abs(rows[0] @ rows[1]) < 0.25 * oval
    if oval > PIXEL_STRETCH and along_pixels:
        oval = 0.0
    if oval > OUT_OF_ROUND:
        flags.append("out_of_round")
    # Made round, an oval print moves a piece by up to half the stretch, times its distance.
    return Flatness(math.hypot(warp, 0.25 * oval * (oval > OUT_OF_ROUND / 2)), tuple(flags), wobble)


def _smooth_px(observed_px: Sequence[Floats], blur_px: float) -> float:
    """The root mean square of the smooth part of these residuals, beyond what a flat board leaves."""
    smooth, rough = [], []
    for residuals in observed_px:
        if len(residuals) >= 2 * WINDOW:
            smooth.append(median_filter(residuals, WINDOW, mode="reflect"))
            rough.append(np.abs(np.diff(residuals)))
    if not smooth:
        return 0.0
    sizes = np.sort(np.abs(np.concatenate(smooth)))
    sizes = np.minimum(sizes, sizes[int(0.95 * len(sizes))])
    flat_px = math.hypot(FLAT_PX * max(blur_px, 1), 0.75 * float(median(np.concatenate(rough))))
    return math.sqrt(max(sizes @ sizes / len(sizes) - flat_px**2, 0))
