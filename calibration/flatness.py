"""What a flat, round house leaves unexplained."""

from dataclasses import dataclass

import numpy as np

from calibration.optics import stretch
from calibration.rings import LARGEST_PIECE
from calibration.sampling import length, median
from calibration.solve import Solution

WINDOW = 15  # points; a median over so many passes a bulge, and stops noise and the odd piece
FLAT_PX = 0.06  # smooth misfit that lighting and compression alone leave
# The fit absorbs most of a bulge, and the rings show only what is left; from the side it hides more.
WARP_PER_MISFIT, WARP_PER_SLOPE = 1.7, 2.0
NOT_FLAT = 0.003  # house radii of `warp_sd`, from which it is worth telling the players
OUT_OF_ROUND = 0.004  # three to four times a printer's usual error
PIXEL_STRETCH = 0.025  # no printer is this far out: along the picture's axes, the pixels are not square


@dataclass(frozen=True)
class Flatness:
    warp_sd: float
    flags: tuple[str, ...]


def misfit_px(solution: Solution, rings: int) -> tuple[float, float]:
    """The root mean square of the smooth part of the rings' residuals, and the noise about it."""
    smooth, rough = [], []
    for mark, residuals in zip(solution.marks[:rings], solution.residuals_px, strict=False):
        if len(residuals) >= 2 * WINDOW and mark.size > LARGEST_PIECE:
            wrapped = np.concatenate([residuals[-(WINDOW // 2) :], residuals, residuals[: WINDOW // 2]])
            smooth.append(median(np.lib.stride_tricks.sliding_window_view(wrapped, WINDOW).T))
            rough.append(np.abs(np.diff(residuals)))
    if not smooth:
        return 0.0, 0.0
    noise_px = 1.05 * float(median(np.concatenate(rough)))
    sizes = np.sort(np.abs(np.concatenate(smooth)))
    sizes = np.minimum(sizes, sizes[int(0.95 * len(sizes))])
    return float(np.sqrt(np.mean(sizes**2))), noise_px


def judge_flatness(solution: Solution, rings: int, blur_px: float) -> Flatness:
    smooth_px, noise_px = misfit_px(solution, rings)
    usual_px = np.hypot(FLAT_PX * max(blur_px, 1), 0.7 * noise_px)
    factor = WARP_PER_MISFIT + WARP_PER_SLOPE * min(np.tan(np.radians(solution.camera.tilt_deg)), 1.5)
    warp = factor * np.sqrt(max(smooth_px**2 - usual_px**2, 0)) / solution.camera.house_radius_px
    flags = ["not_flat"] if warp > NOT_FLAT else []

    oval = float(length(stretch(solution.values)))
    rows = solution.camera.camera_from_board[:2]
    along_pixels = abs(rows[0] @ rows[1]) < 0.25 * oval
    if oval > PIXEL_STRETCH and along_pixels:
        oval = 0.0
    if oval > OUT_OF_ROUND:
        flags.append("out_of_round")
    # Made round, an oval print moves a piece by up to half the stretch, times its distance.
    return Flatness(float(np.hypot(warp, 0.25 * oval * (oval > OUT_OF_ROUND / 2))), tuple(flags))
