"""Measures the ring edges in the full picture, and fits the camera to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats, Image, Indexes, Mask
from calibration.bands import MAX_STROKE, Ring, Rings, rounded
from calibration.camera import Camera
from calibration.colours import SAME_COLOUR, band_colours, contrast, lit_sides, same_inks
from calibration.edges import (
    LocatedEdges,
    LocatedStroke,
    measure_step,
    measure_stroke,
    snap_to_step,
    step_weights,
)
from calibration.fit.edge_spread import EdgeSpread, measure_line_spread, measure_spread
from calibration.fit.priors import IntrinsicsPrior
from calibration.fit.result import FitResult, Observation
from calibration.fit.solver import solve
from calibration.imaging import LINEAR, LUMINANCE, in_picture, sample
from calibration.numerics import directions, length, median, quarter_turn

ROUGH_POINTS, FINE_POINTS = 110, 400  # round the outer ring; smaller rings get fewer
MIN_POINTS = 8
ON_THE_EDGE_PX = 0.3  # a fit this good needs no search for the edge
MAX_TILT_DEG = 80
AT_THE_EDGE, IN_THE_BAND = 0.2, 0.4  # of a band; the two colours differ where a logo fills the button
MAX_PIECE_RADIUS = 0.22  # house radii


@dataclass(frozen=True, eq=False)
class InitialEstimate:
    """Where a house is thought to be."""

    intrinsics: IntrinsicsPrior
    params: Floats
    radii: Floats
    strokes: Mask  # which rings are thin lines
    colours: Floats  # sRGB, inside each ring and then outside
    reach_px: float  # how far off its edges may be

    def without(self, ring: int) -> "InitialEstimate":
        radii, colours = np.delete(self.radii, ring), np.delete(self.colours, ring, axis=0)
        return replace(self, radii=radii, strokes=np.delete(self.strokes, ring), colours=colours)


@dataclass(frozen=True, eq=False)
class RingFit:
    result: FitResult  # the rings are its first observations, ascending; the unit is where the ink ends
    print: Rings
    spread: EdgeSpread
    tried: Indexes  # per ring, how many points were looked for in the picture

    @property
    def seen_share(self) -> float:
        return float(np.count_nonzero(np.concatenate(self.result.weights)) / self.tried.sum())


def fit_rings(bgr: Image, estimate: InitialEstimate, *, guessed: bool = False) -> RingFit | None:
    """A rough pass that reaches far, then a fine one. The button's colour may be `guessed`, and not seen."""
    stride_px = max(1.0, estimate.reach_px / 10)
    camera = estimate.intrinsics.camera(estimate.params)
    rings, tried = _measure(bgr, camera, estimate, ROUGH_POINTS, round(3 + 1.5 * stride_px), stride_px)
    rough, used = _solve(estimate, rings, rough_start=True)
    if rough is None:
        return None
    radii = estimate.radii.copy()
    radii[used] = [ring.size for ring in rough.observations]
    estimate = replace(estimate, params=rough.params, radii=np.sort(radii))
    stray = _stray_ring(rough, used, estimate.colours, guessed)
    if stray == 0 and not guessed:  # a stone's shadow can fill the button, which is mostly bare board
        return fit_rings(
            bgr, replace(estimate, colours=estimate.colours[np.r_[-1, 1 : len(radii) + 1]]), guessed=True
        )
    if stray is not None:
        return fit_rings(bgr, estimate.without(stray))
    spread = measure_line_spread(bgr, rough, -1) if estimate.strokes[-1] else measure_spread(bgr, rough)
    if spread is None:
        return None

    errors_px = np.sort(np.abs(np.concatenate(rough.residuals_px)))
    error_px = float(errors_px[int(0.8 * len(errors_px))])
    reach_px = 1.5 + 3 * error_px + spread.blur_px if error_px > ON_THE_EDGE_PX else 0.0
    estimate = replace(estimate, reach_px=reach_px)
    rings, tried = _measure(bgr, rough.camera, estimate, FINE_POINTS, spread.half_px, max(1, reach_px / 6))
    fine, used = _solve(estimate, rings, rough_start=False)
    if fine is None:
        return None
    lines = [
        measure_line_spread(bgr, fine, n) if estimate.strokes[ring] else None for n, ring in enumerate(used)
    ]
    spread = (lines[-1] if estimate.strokes[-1] else measure_spread(bgr, fine)) or spread
    fine = fine.rescaled(spread.outside)
    radii = np.array([ring.size for ring in fine.observations])
    *insides, outside = map(
        rounded,
        colours_beside(bgr, fine.camera, radii, [one.pixels for one in fine.observations], IN_THE_BAND),
    )
    found = (
        Ring(radius, inside, line.width, line.ink) if line else Ring(radius, inside)
        for radius, inside, line in zip(radii.tolist(), insides, lines, strict=True)
    )
    return RingFit(fine, Rings(tuple(found), outside), spread, tried[used])


def _solve(
    estimate: InitialEstimate, rings: list[Observation], *, rough_start: bool
) -> tuple[FitResult | None, list[int]]:
    """The fit, if it is of rings in order under a camera above the board; and which rings it used."""
    used = [number for number, ring in enumerate(rings) if len(ring.pixels) >= MIN_POINTS]
    if len(rings) - 1 not in used or len(used) < min(2, len(rings)):
        return None, used
    result = solve(
        estimate.intrinsics, estimate.params, [rings[number] for number in used], rough_start=rough_start
    )
    widths = np.diff([0.0] + [ring.size for ring in result.observations])
    return (result if widths.min() > 0.01 and result.camera.tilt_deg < MAX_TILT_DEG else None), used


def _stray_ring(rough: FitResult, used: list[int], colours: Floats, guessed: bool) -> int | None:
    """An inner circle that is not quite concentric: a piece, a logo or a mat that lies about the button."""
    if len(used) < 3:
        return None
    errors_px = [float(median(np.abs(residuals))) for residuals in rough.residuals_px]
    for place, number in enumerate(used[:-1]):
        others_px = float(median(np.array(errors_px[:place] + errors_px[place + 1 :])))
        inside, outside = colours[number : number + 2]
        # A light band in the colour of one farther out is bare board, and so part of the print.
        repeats = any(contrast(inside, colour) < SAME_COLOUR for colour in colours[number + 2 :])
        is_bare = repeats and inside.mean() > outside.mean() and not (guessed and number == 0)
        allowed_px = (0.12 + 2.5 * others_px) * (1 + guessed)  # the shadow's own edge drags the points
        if rough.observations[place].size > MAX_PIECE_RADIUS:
            # A mat has several circles, so only the outer ring is a fair measure. A bulge moves rings too.
            allowed_px = 0.25 + 5 * errors_px[-1] if place < len(used) - 2 else np.inf
        if not is_bare and errors_px[place] > allowed_px and _off_centre_px(rough, place) > allowed_px:
            return number
    return None


def _off_centre_px(fit: FitResult, ring: int) -> float:
    """The part of a ring's residuals that a shifted circle explains; an outline only scatters them."""
    points = fit.camera.to_board(fit.observations[ring].pixels)
    design, residuals = np.column_stack([points, length(points)]), fit.residuals_px[ring]
    return float(np.std(design @ np.linalg.lstsq(design, residuals, rcond=None)[0]))


def colours_beside(
    bgr: Image, camera: Camera, radii: Floats, rings: Sequence[Floats], depth: float
) -> Floats:
    """Inside each ring and then outside the last, from this share of a band beside these pixels on them."""
    depths = np.minimum(depth * np.diff(radii, prepend=0, append=np.inf), MAX_STROKE)
    picked = [pixels[:: 1 + len(pixels) // 60] for pixels in rings]
    counts = [len(pixels) for pixels in picked]
    factors = np.repeat(1 + np.column_stack([-depths[:-1], depths[1:]]) / radii[:, None], counts, axis=0)
    points = camera.to_board(np.concatenate(picked))[:, None] * factors[..., None]
    sides = sample(bgr, camera.to_image(points)).astype(float)
    return band_colours([lit_sides(part) for part in np.split(sides, np.cumsum(counts)[:-1])])


def _probes(
    shape: tuple[int, ...], camera: Camera, radii: Floats, outer_points: int, margin_px: int
) -> tuple[Indexes, Floats, Floats]:
    """Where in the picture to look for the rings: each point's ring, its pixel, and its outward normal.

    The normal's length is that of a house radius there, in pixels.
    """
    house_px = camera.house_radius_px
    # A close-up shows less of each ring, so the points stand closer.
    outer_points = int(outer_points * min(max(2 * house_px / min(shape[:2]), 1), 3))
    counts = np.minimum(outer_points * np.sqrt(radii), 5 * house_px * radii + 8).astype(int)
    ring = np.repeat(np.arange(len(counts)), counts)
    outward = directions(np.concatenate([(np.arange(count) + 0.5) * 2 * np.pi / count for count in counts]))
    points = outward * radii[ring, None]
    pixels, ahead, beyond = camera.to_image(
        points + 1e-3 * np.array([0 * outward, quarter_turn(outward), outward])
    )
    seen = in_picture(shape, pixels, margin_px)
    normals = quarter_turn((ahead - pixels)[seen])
    scales = 1e3 * np.abs((normals * (beyond - pixels)[seen]).sum(axis=1)) / length(normals) ** 2
    return ring[seen], pixels[seen], normals * scales[:, None]


def _measure(
    bgr: Image, camera: Camera, estimate: InitialEstimate, outer_points: int, half_px: int, stride_px: float
) -> tuple[list[Observation], Indexes]:
    """Points on each ring's edge with the ring's own colours on both sides, and how many were looked for."""
    radii = estimate.radii
    ring, probes, outward = _probes(bgr.shape, camera, radii, outer_points, half_px + 2)
    pixels, normals = probes, outward / length(outward)[:, None]
    stroke_halves_px = MAX_STROKE / 2 * length(outward) + half_px
    tried = np.bincount(ring, minlength=len(radii))
    if not len(ring):
        return [Observation(pixels, radius) for radius in radii.tolist()], tried
    px_per_unit = camera.house_radius_px * np.cos(np.radians(camera.tilt_deg))
    thinnest_px = np.diff(radii, prepend=-radii[0]).min() * px_per_unit
    half_px = int(min(max(thinnest_px - 3, 2), half_px))
    expected = LINEAR[estimate.colours.astype(int)]
    weights = np.array([step_weights(step) for step in np.diff(expected, axis=0)])
    if estimate.reach_px:
        steps = np.diff(estimate.colours, axis=0)[ring]
        pixels = snap_to_step(bgr, pixels, normals, steps, estimate.reach_px, stride_px)
    edge = measure_step(bgr, pixels, normals, weights[ring], half_px)

    observations = []
    for number, end in enumerate(np.cumsum(tried).tolist()):
        part, inks = slice(end - tried[number], end), expected[number : number + 2]
        is_unit = number == len(radii) - 1
        if estimate.strokes[number] and tried[number]:
            line = measure_stroke(bgr, probes[part], normals[part], stroke_halves_px[part], estimate.reach_px)
            observations.append(Observation(line.pixels[line.found], float(radii[number]), None, is_unit))
            continue
        located, found = edge.pixels[part], edge.found[part]
        if np.count_nonzero(found) < 0.7 * len(found):
            other = _past_outline(bgr, pixels[part], normals[part], inks, half_px)
            if np.count_nonzero(other.found) > 1.2 * np.count_nonzero(found) + MIN_POINTS:
                located, found = other.pixels, other.found
        located = located[found][_uncovered(edge.sides[part][found], inks, weights[number])]
        in_colour = abs(weights[number, 1]) != LUMINANCE[1]
        observations.append(Observation(located, float(radii[number]), None, is_unit, in_colour))
    return observations, tried


def _uncovered(sides: Floats, expected: Floats, weights: Floats) -> Indexes:
    """The points whose (points, 2, 3) sides show the ring's two inks, in light or in shade."""
    if not len(sides):
        return np.empty(0, int)
    inks = median(sides)
    alike, light = same_inks(sides, inks)
    if np.count_nonzero(alike) < 0.6 * len(alike):  # mostly covered, so the median is whatever covers it
        inks = expected
        alike, light = same_inks(sides, inks)
    rise = (sides[:, 1] - sides[:, 0]) @ weights
    return np.flatnonzero(alike & (rise > 0.3 * np.minimum(light, 1) * ((inks[1] - inks[0]) @ weights)))


def _past_outline(
    bgr: Image, pixels: Floats, normals: Floats, colours: Floats, half_px: int
) -> LocatedEdges | LocatedStroke:
    """Where a dark outline outweighs a pale ring's step: use the best channel, or else the outline."""
    changes = (colours[1] - colours[0]) / (colours.max(axis=0) + 0.05)
    channel = int(np.abs(changes).argmax())
    if abs(changes[channel]) < 0.6:
        return measure_stroke(bgr, pixels, normals, np.full(len(pixels), half_px + 2.0))
    return measure_step(bgr, pixels, normals, np.eye(3)[channel] * np.sign(changes[channel]), half_px + 1)
