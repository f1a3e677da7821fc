"""What a flat, round house leaves unexplained."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.fit.priors import stretch
from calibration.fit.result import FitResult
from calibration.fit.rings import MAX_PIECE_RADIUS
from calibration.numerics import length, median

WINDOW = 15  # points; a median over so many passes a bulge, and stops noise and the odd piece
FLAT_PX = 0.06  # the smooth residual that lighting and compression alone leave
# The fit absorbs most of a bulge, and the rings show only what is left; from the side it hides more.
WARP_PER_RESIDUAL, WARP_PER_SLOPE = 1.7, 2.0
NOT_FLAT = 0.003  # house radii of `warp_sd`, from which the board is flagged
OUT_OF_ROUND = 0.004  # three to four times a printer's usual error
PIXEL_STRETCH = 0.025  # no printer is this far out: along the picture's axes, the pixels are not square


@dataclass(frozen=True)
class Flatness:
    warp_sd: float
    flags: tuple[str, ...]


def assess_flatness(result: FitResult, rings: int, blur_px: float) -> Flatness:
    """The first `rings` observations of the fit must be its rings."""
    smooth_px, noise_px = _residual_levels_px(result, rings)
    flat_px = math.hypot(FLAT_PX * max(blur_px, 1), 0.7 * noise_px)
    factor = WARP_PER_RESIDUAL + WARP_PER_SLOPE * min(math.tan(math.radians(result.camera.tilt_deg)), 1.5)
    warp = factor * math.sqrt(max(smooth_px**2 - flat_px**2, 0)) / result.camera.house_radius_px
    flags = ["not_flat"] if warp > NOT_FLAT else []

    oval = float(length(stretch(result.params)))
    rows = result.camera.camera_from_board[:2]
    along_pixels = abs(rows[0] @ rows[1]) < 0.25 * oval
    if oval > PIXEL_STRETCH and along_pixels:
        oval = 0.0
    if oval > OUT_OF_ROUND:
        flags.append("out_of_round")
    # Made round, an oval print moves a piece by up to half the stretch, times its distance.
    return Flatness(math.hypot(warp, 0.25 * oval * (oval > OUT_OF_ROUND / 2)), tuple(flags))


def _residual_levels_px(result: FitResult, rings: int) -> tuple[float, float]:
    """The root mean square of the smooth part of the rings' residuals, and the noise about it."""
    smooth, rough = [], []
    for ring, residuals in zip(result.observations[:rings], result.residuals_px, strict=False):
        if len(residuals) >= 2 * WINDOW and ring.size > MAX_PIECE_RADIUS:
            windows = np.arange(len(residuals))[:, None] + np.arange(-(WINDOW // 2), WINDOW // 2 + 1)
            smooth.append(np.sort(residuals.astype(np.float32).take(windows, mode="wrap"))[:, WINDOW // 2])
            rough.append(np.abs(residuals[1:] - residuals[:-1]))
    if not smooth:
        return 0.0, 0.0
    sizes = np.sort(np.abs(np.concatenate(smooth)))
    sizes = np.minimum(sizes, sizes[int(0.95 * len(sizes))])
    return math.sqrt(sizes @ sizes / len(sizes)), 1.05 * float(median(np.concatenate(rough)))
