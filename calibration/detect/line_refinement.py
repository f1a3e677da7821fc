"""Measures a line in the full picture, near where the thumbnail showed it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.camera import Camera
from calibration.detect.sides import Role
from calibration.detect.surface import Surface
from calibration.edges import (
    along_normals,
    boldest_change,
    crossing,
    measure_step,
    measure_stroke,
    snap_to_step,
    step_weights,
    true_width,
)
from calibration.fit.result import Observation
from calibration.imaging import LUMINANCE, in_picture, sample, sample_linear
from calibration.numerics import directions, length, median, quarter_turn, robust_fit

POINTS_PER_RADIUS = 36
MIN_POINTS = 12
MIN_SHARE = 0.3  # of the points in the picture must show the line, which may be dotted
MARGIN = 0.07  # house radii between a side line and the sheet's edge, within which the two may merge
THIN_BLURS = 7.0  # a stroke narrower than this many blurs is located by its middle
_ONSET = slice(8, 24)  # the part of a profile in which the mark reaches its full colour


class Guess(NamedTuple):
    """A line as the thumbnail shows it."""

    role: Role
    angle: float  # of its normal
    offset: float  # of its nearer edge


@dataclass(frozen=True, eq=False)
class RefinedLine:
    """Points along a line, and how the line lies about them."""

    observation: Observation
    inset: float  # from the points back to the line's nearer edge
    width: float
    inset_sd: float


@dataclass(frozen=True, eq=False)
class _Curve:
    """Points on a smooth curve that runs along an edge."""

    pixels: Floats
    normals: Floats  # unit vectors, away from the house
    across: Floats  # the same, scaled to one length on the board: a pixel at the middle point
    unit_px: float  # to a house radius, across the line at the middle point

    def profile(self, bgr: Image, offsets_px: Floats) -> Floats:
        """The median linear colour at each offset."""
        skip = 1 + len(self.pixels) // 40
        return median(sample_linear(bgr, along_normals(self.pixels[::skip], self.across[::skip], offsets_px)))

    def shift_px(self, pixels: Floats) -> Floats:
        return np.asarray(((pixels - self.pixels) * self.normals).sum(axis=1))


@dataclass(frozen=True, eq=False)
class _Measurement:
    pixels: Floats
    inset_px: float
    width_px: float
    sd_px: float
    start_px: float  # from the curve to the line's nearer edge


def refine_line(bgr: Image, surface: Surface, line: Guess, span: Point, blur_px: float) -> RefinedLine | None:
    """Measure a line over `span` along it; None if it is not really there."""
    camera, angle = surface.camera, line.angle
    reach_px = 2 * surface.thumbnail.scale + 0.012 * camera.house_radius_px
    curve = _follow(bgr, camera, line, span, reach_px, blur_px)
    measured = _measure(bgr, curve, blur_px) if curve else None
    if curve is None or measured is None:
        return None
    offset = float(median(camera.to_board(measured.pixels) @ directions(angle)))
    if line.role is Role.SIDE:  # the curve may be the sheet's edge, just past a fainter side line
        late_px = (offset - line.offset) * curve.unit_px - measured.inset_px
        if earlier := _earlier_line(bgr, curve, blur_px):
            inset_px = measured.inset_px + measured.start_px - earlier[0]
            measured = replace(measured, inset_px=inset_px, width_px=earlier[1], sd_px=0.6 * blur_px)
        elif late_px > 0.6 * reach_px:
            measured = replace(measured, inset_px=measured.inset_px + late_px, sd_px=late_px / 2)
    elif line.role is Role.EDGE and measured.width_px:  # the near side of a border, or the far one?
        early_px = (line.offset - offset) * curve.unit_px + measured.inset_px
        if early_px > measured.width_px / 2:
            measured = replace(measured, inset_px=measured.inset_px - measured.width_px)
    inset, width, sd = (
        float(px / curve.unit_px) for px in (measured.inset_px, measured.width_px, measured.sd_px)
    )
    return RefinedLine(Observation(measured.pixels, offset, angle), inset, width, sd)


def _follow(
    bgr: Image, camera: Camera, line: Guess, span: Point, reach_px: float, blur_px: float
) -> _Curve | None:
    normal, along = directions([line.angle, line.angle + np.pi / 2])
    spans = np.arange(*span, 1 / POINTS_PER_RADIUS)
    points = line.offset * normal + spans[:, None] * along
    pixels, ahead, outward = camera.to_image(points + 1e-3 * np.array([(0, 0), along, normal])[:, None])
    clear_of_house = line.offset**2 + spans**2 > (1 + 6 * blur_px / camera.house_radius_px) ** 2
    kept = in_picture(bgr.shape, pixels, 3) & clear_of_house & camera.maps(points)
    if np.count_nonzero(kept) < MIN_POINTS:
        return None
    normals, outward, pixels = -quarter_turn((ahead - pixels)[kept]), (outward - pixels)[kept], pixels[kept]
    normals /= length(normals)[:, None]
    px_per_unit = (outward * normals).sum(axis=1) * 1e3
    normals *= np.sign(px_per_unit)[:, None]
    unit_px, stride_px = float(median(np.abs(px_per_unit))), _stride_px(blur_px)

    # The change of colour into the line, from the bare board just before it.
    profile = sample(bgr, along_normals(pixels, normals, reach_px * np.linspace(-0.6, 0.6, 9))).mean(axis=0)
    change = max(profile - profile[0], key=lambda one: float(one @ one))
    snapped = snap_to_step(bgr, pixels, normals, change, reach_px, stride_px)
    shifts = ((snapped - pixels) * normals).sum(axis=1)
    smooth = _parabola(spans[kept], shifts, stride_px)
    near, pixels = np.abs(shifts - smooth) < 1.5 * stride_px, pixels + smooth[:, None] * normals
    # In the weave of a cloth some curve can always be found, but the colour does not change along it.
    sides = sample(bgr, along_normals(pixels, normals, np.array([-3.0, 0.8]) * stride_px)) @ change
    changing = sides[:, 1] - sides[:, 0] > 0.15 * change @ change
    if np.count_nonzero(near) < max(MIN_POINTS, MIN_SHARE * len(near)) or changing.mean() < MIN_SHARE:
        return None
    across = normals * (np.abs(px_per_unit) / unit_px)[:, None]
    return _Curve(pixels[near], normals[near], across[near], unit_px)


def _stride_px(blur_px: float) -> float:
    return max(1.0, 0.8 * blur_px)


def _parabola(spans: Floats, shifts: Floats, noise_px: float) -> Floats:
    """Through the shifts that most agree."""
    design = ((spans - spans[len(spans) // 2]) / (spans[-1] - spans[0]))[:, None] ** np.arange(3)
    smooth = np.asarray(cv2.medianBlur(shifts.astype(np.float32)[None], 5)[0], float)
    start = robust_fit(design, smooth, (float(median(shifts)), 0, 0), (4 * noise_px,))
    return np.asarray(design @ robust_fit(design, shifts, start, (1.5 * noise_px, noise_px)))


def _measure(bgr: Image, curve: _Curve, blur_px: float) -> _Measurement | None:
    """Locate a thin stroke by its middle, and anything else by its nearer step."""
    stride_px = _stride_px(blur_px)
    offsets = np.arange(-6 * stride_px, 6 * stride_px + min(0.1 * curve.unit_px, 60), stride_px / 2)
    colours = curve.profile(bgr, offsets)
    ground = colours[:4].sum(axis=0) / 4
    changes = colours - ground
    weights = step_weights(changes[_ONSET][length(changes[_ONSET]).argmax()])
    levels = changes @ weights
    top = _ONSET.start + int(levels[_ONSET].argmax())
    half, full_ink = float(levels[top]) / 2, boldest_change(ground, weights)
    if half <= 0:
        return None
    start_px, width_px = crossing(offsets[: top + 1], levels[: top + 1], half), 0.0
    if (levels[top:] < half).any():
        end = top + int((levels[top:] < half).argmax()) + 1
        width_px = crossing(offsets[top:end], -levels[top:end], -half) - start_px
        bare_beyond = abs(levels[min(end + 7, len(levels) - 1)]) < half / 2
        is_thin = bare_beyond and width_px < THIN_BLURS * blur_px
        if is_thin and (stroke := _as_stroke(bgr, curve, start_px, width_px, 2 * half / full_ink, blur_px)):
            return stroke

    starts = curve.pixels + start_px * curve.normals
    half_px = int(min(max(width_px - 4 if width_px else np.inf, 2), np.ceil(3 * blur_px)))
    step = measure_step(bgr, starts, curve.normals, weights, max(half_px, 1))
    if np.count_nonzero(step.found) < max(MIN_POINTS, len(starts) / 2):  # too faint for single pixels
        return _Measurement(starts[::2], 0, width_px, blur_px, start_px)
    inset_px = float(median(curve.shift_px(step.pixels)[step.found])) - start_px
    return _Measurement(step.pixels[step.found], inset_px, width_px, 0.25 + 0.5 * abs(inset_px), start_px)


def _as_stroke(
    bgr: Image, curve: _Curve, start_px: float, seen_px: float, darkness: float, blur_px: float
) -> _Measurement | None:
    middles = curve.pixels + (start_px + seen_px / 2) * curve.normals
    stroke = measure_stroke(
        bgr, middles, curve.normals, np.full(len(middles), 0.7 * seen_px + 2 * blur_px + 2)
    )
    if np.count_nonzero(stroke.found) < max(MIN_POINTS, len(middles) / 2):
        return None
    min_px, width_px = true_width(seen_px, darkness, blur_px)
    middle_px, sd_px = (
        float(median(curve.shift_px(stroke.pixels)[stroke.found])),
        0.15 + 0.25 * (width_px - min_px),
    )
    return _Measurement(stroke.pixels[stroke.found], width_px / 2, width_px, sd_px, middle_px - width_px / 2)


def _earlier_line(bgr: Image, curve: _Curve, blur_px: float) -> Point | None:
    """The start and width, in pixels, of a line so near a sheet's edge that the search saw them as one."""
    offsets = np.arange(-MARGIN * curve.unit_px - 4 * blur_px, 0, blur_px / 2)
    levels = curve.profile(bgr, offsets) @ LUMINANCE
    ink = 1 - levels / max(float(levels[:3].sum()) / 3, 1e-4)
    paler_after = ink - np.minimum.accumulate(ink[::-1])[::-1]
    top = int(paler_after.argmax())
    if ink[top] < 0.08 or paler_after[top] < 0.02 or top < 3:
        return None
    seen_px = 2 * (float(offsets[top]) - crossing(offsets[: top + 1], ink[: top + 1], ink[top] / 2))
    if seen_px > MARGIN * curve.unit_px / 2 + 3 * blur_px:  # a shadow
        return None
    width_px = true_width(seen_px, float(ink[top]), blur_px)[1]
    return float(offsets[top]) - width_px / 2, width_px
