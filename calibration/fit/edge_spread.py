"""The mean way across a ring's edge or stroke, which gives the blur and the place where the ink ends."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Image
from calibration.bands import MAX_STROKE, Bgr, rounded
from calibration.edges import along_normals, boldest_change, crossing, step_weights, true_width
from calibration.fit.result import FitResult
from calibration.imaging import LINEAR, LUMINANCE, sample_linear
from calibration.numerics import length, median

MIN_POINTS, MAX_POINTS = 4, 80
DARKEST_INK = 0.02  # of the paper's luminance
MIN_BLUR_PX = 0.35
MAX_STRETCH = 20  # of a pixel on the board, over the usual one; at the horizon there is no bound


@dataclass(frozen=True)
class EdgeSpread:
    blur_px: float
    half_px: int  # a window this far each side holds the blur and any outline
    outside: float  # radius at which the ink ends, an outline included
    outside_sd_px: float
    width: float = 0.0  # of a stroke
    ink: Bgr = (0, 0, 0)


@dataclass(frozen=True, eq=False)
class _Profile:
    """The mean way across the edge, going outward."""

    offsets_px: Floats
    levels: Floats  # 0 on the ring and 1 outside it
    luminance: Floats  # 1 outside
    darkest: float  # the level of the darkest possible ink
    polarity: float  # 1 if the outside is lighter, -1 if it is darker
    px_per_unit: float


def measure_spread(bgr: Image, result: FitResult) -> EdgeSpread | None:
    """The last of the fit's observations must be the outer ring."""
    ring, profile = result.observations[-1], _profile(bgr, result)
    if profile is None:
        return None
    offsets, levels = profile.offsets_px, profile.levels
    dip = min(float(levels.min()), 0)  # an outline, darker than the ring
    first, last = (crossing(offsets, levels, dip + share * (1 - dip)) for share in (0.16, 0.84))
    blur_px = max((last - first) / 2, MIN_BLUR_PX)
    outline_px = first - float(offsets[np.argmax(levels < 0.5 * dip)]) if dip < -0.06 else 0
    half_px = int(min(max(np.ceil(1.2 * (2.5 * blur_px + outline_px) + 0.5), 3), 24))
    outside_px = _end_in_colour(profile) if ring.in_colour else _end_in_luminance(profile, dip)
    sd_px = 0.3 * blur_px * ring.in_colour + 0.04 + 0.06 * blur_px + 0.12 * min(-dip, 1)
    return EdgeSpread(blur_px, half_px, ring.size + outside_px / profile.px_per_unit, sd_px)


def measure_line_spread(bgr: Image, result: FitResult, ring: int) -> EdgeSpread | None:
    """The same for any ring that is a stroke, where the view squeezes it least."""
    camera, observation = result.camera, result.observations[ring]
    pixels = observation.pixels[result.weights[ring] > 0.5]
    if len(pixels) < MIN_POINTS:
        return None
    outward = (camera.to_image(camera.to_board(pixels) * 1.001) - pixels) * 1e3 / observation.size
    widest = np.argsort(-length(outward))[: max(len(pixels) // 3, MIN_POINTS)]
    px_per_unit = float(median(length(outward[widest])))
    offsets_px = np.linspace(-1, 1, 49) * (MAX_STROKE * px_per_unit / 2 + 5)
    colours = median(
        sample_linear(bgr, along_normals(pixels[widest], outward[widest], offsets_px / px_per_unit))
    )
    ground, middle = (colours[0] + colours[-1]) / 2, len(colours) // 2
    change = colours[middle] - ground
    weights = step_weights(change)
    levels = colours @ weights
    # Each flank from its own ground up to the middle; the outer one is mirrored.
    flanks = [
        (half - half[0]) / max(half[-1] - half[0], 1e-6)
        for half in (levels[: middle + 1], levels[middle:][::-1])
    ]
    foot, side, top = (
        -np.mean([crossing(offsets_px, one, share) for one in flanks]) for share in (0.16, 0.5, 0.84)
    )
    # A narrow stroke's flank is a Gaussian's, which is steeper than a step's.
    spread_px = max(float(foot - top) / np.interp(top / side, (0.5, 0.8), (1.32, 2)), MIN_BLUR_PX)
    boldness = min(float(change @ weights) / max(boldest_change(ground, weights), 1e-6), 1)
    min_px, width_px = true_width(2 * side, max(boldness, 0.1), spread_px)
    width = float(np.clip(width_px / px_per_unit, 1e-3, 0.9 * MAX_STROKE))
    return EdgeSpread(
        max(math.sqrt(max(spread_px**2 - 1 / 6, 0)), MIN_BLUR_PX),
        int(2.5 * spread_px + 2),
        observation.size + width / 2,
        0.1 + (2 * side - min_px) / 8,
        width,
        rounded(np.interp(ground + change * 2 * side / max(width_px, 1e-3), LINEAR, range(len(LINEAR)))),
    )


def _end_in_luminance(profile: _Profile, dip: float) -> float:
    # Blur fills a thin outline in, so its ink is taken as darker than it shows, as far as ink can be.
    ink = max(2.5 * dip, min(profile.darkest, dip)) if profile.polarity > 0 else dip
    # Sharpening, which shows as an overshoot, works on encoded levels and so pushes an edge darkward.
    overshoot = min(float(profile.levels.max()) - 1, 0.12) * profile.polarity
    return crossing(profile.offsets_px, profile.levels, (1 + ink) / 2 + 0.8 * overshoot * (dip > -0.15))


def _end_in_colour(profile: _Profile) -> float:
    darkest = float(profile.luminance.min())
    if darkest < 0.85 * min(profile.luminance[0], 1):  # an outline, which shows in luminance alone
        return crossing(profile.offsets_px, profile.luminance, (1 + darkest) / 2)
    # Colour is halved in size after encoding, which spreads the darker side outward.
    return crossing(profile.offsets_px, profile.levels, 0.5 - 0.15 * profile.polarity)


def _profile(bgr: Image, result: FitResult) -> _Profile | None:
    """From whole pixels, binned by their exact distances from the edge."""
    camera, pixels = result.camera, result.observations[-1].pixels[result.weights[-1] > 0.5]
    if len(pixels) < MIN_POINTS:
        return None
    pixels = pixels[:: max(1, len(pixels) // MAX_POINTS)]
    points = camera.to_board(pixels)
    outward = (camera.to_image(points * 1.001) - pixels) * 1e3
    scales = length(outward)
    px_per_unit = float(median(scales))
    reach_px = min(max(0.022 * px_per_unit, 6), 30)
    offsets = np.linspace(-reach_px, reach_px, 2 * int(min(1.5 * reach_px, 24)) + 1)
    grid = np.rint(pixels[:, None] + offsets[:, None] * (outward / scales[:, None])[:, None])
    colours = sample_linear(bgr, grid, whole_pixels=True)
    levels = colours @ step_weights(median(colours[:, -1]) - median(colours[:, 0]))
    low, high = (levels[:, 0] + levels[:, 1]) / 2, (levels[:, -1] + levels[:, -2]) / 2
    clear = np.flatnonzero(high - low > max(0.6 * float(median(high - low)), 1e-3))
    if not len(clear):
        return None

    low, high = low[clear], high[clear]
    levels = np.clip((levels[clear] - low[:, None]) / (high - low)[:, None], -3, 2)
    luminance = colours[clear] @ LUMINANCE
    across_px = (length(camera.to_board(grid[clear])) - length(points[clear])[:, None]) * px_per_unit
    across_px = across_px.clip(-MAX_STRETCH * reach_px, MAX_STRETCH * reach_px)
    bins = np.rint((across_px - across_px.min()) / (offsets[1] - offsets[0])).astype(int).ravel()
    counts = np.bincount(bins)
    full = counts > len(clear) / 4
    if np.count_nonzero(full) < 5:
        return None
    offsets_px, levels, luminance = (
        np.bincount(bins, values.ravel())[full] / counts[full]
        for values in (across_px, levels, luminance / (luminance[:, -1:] + 1e-3))
    )
    darkest = float(median((DARKEST_INK * high - low) / (high - low)))
    return _Profile(offsets_px, levels, luminance, darkest, float(np.sign(median(high))), px_per_unit)
