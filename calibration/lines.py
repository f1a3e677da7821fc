"""Follows a sighted line through the full picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.camera import Camera
from calibration.edges import crossing, measure_step, measure_stroke, seek, step_weights
from calibration.sampling import LINEAR, LUMINANCE, directions, in_picture, length, median, sample
from calibration.solve import Mark

POINTS_PER_RADIUS = 36
LEAST_POINTS = 12
MARGIN = 0.07  # house radii between a side line and the sheet's edge, within which the two may merge
THIN_BLURS = 7.0  # a stroke narrower than this many blurs is located by its middle


@dataclass(frozen=True, eq=False)
class Track:
    """Points along a line, and how the line lies about them."""

    mark: Mark
    inset: float  # from the points back to the line's nearer edge
    width: float
    doubt: float  # standard deviation of the inset


def follow(
    bgr: Image,
    camera: Camera,
    angle: float,
    offset: float,
    span: tuple[float, float],
    change: Floats,
    *,
    reach_px: float,
    blur_px: float,
    first_mark: bool,
    least_share: float,
) -> Track | None:
    """Measure the edge at which the colour changes by `change`, over `span` along the line.

    With `first_mark`, a thin line just before that edge is the one that counts.
    """
    normal, along = directions(np.array([angle, angle + np.pi / 2]))
    spans = np.linspace(*span, int((span[1] - span[0]) * POINTS_PER_RADIUS))
    points = offset * normal + spans[:, None] * along
    pixels, ahead, outward = camera.to_image([points, points + 1e-3 * along, points + 1e-3 * normal])
    kept = in_picture(bgr.shape, pixels, 3) & (length(points) > 1 + 6 * blur_px / camera.house_radius_px)
    kept &= camera.maps(points)
    if kept.sum() < LEAST_POINTS:
        return None
    normals = (ahead - pixels)[:, ::-1] * (-1, 1)
    normals /= length(normals)[:, None]
    px_per_unit = ((outward - pixels) * normals).sum(axis=1) * 1e3
    normals *= np.sign(px_per_unit)[:, None]
    pixels, normals, spans, px_per_unit = pixels[kept], normals[kept], spans[kept], np.abs(px_per_unit[kept])
    unit_px = float(median(px_per_unit))

    changes = np.broadcast_to(change, (len(pixels), 3))
    stride_px = max(1.0, blur_px * 0.8)
    shifts = ((seek(bgr, pixels, normals, changes, reach_px, stride_px) - pixels) * normals).sum(axis=1)
    curve = _smooth_curve(spans, shifts, stride_px)
    pixels = pixels + curve[:, None] * normals
    near = np.abs(shifts - curve) < 1.5 * stride_px
    if near.sum() < max(LEAST_POINTS, least_share * len(near)):
        return None
    pixels, normals = pixels[near], normals[near]
    across = normals * (px_per_unit[near] / unit_px)[:, None]

    offsets = np.arange(-6 * stride_px, 6 * stride_px + min(0.1 * unit_px, 60), stride_px / 2)
    colours = _profile(bgr, pixels, across, offsets)
    ground = colours[:4].mean(axis=0)
    top = 8 + int(np.argmax(length(colours[8:24] - ground)))
    weights = step_weights(colours[top] - ground)
    levels = (colours - ground) @ weights
    top = 8 + int(np.argmax(levels[8:24]))
    if levels[top] <= 0:
        return None
    start_px = crossing(offsets[: top + 1], levels[: top + 1], levels[top] / 2)
    ends = np.flatnonzero(levels[top:] < levels[top] / 2)
    width_px = 0.0
    if len(ends):
        end = top + int(ends[0]) + 1
        width_px = crossing(offsets[top:end], -levels[top:end], -levels[top] / 2) - start_px
    shade = -float(ground @ weights)
    back = len(ends) and abs(levels[min(top + int(ends[0]) + 8, len(levels) - 1)]) < 0.25 * levels[top]
    if back and width_px < THIN_BLURS * blur_px and shade > 0:
        middles = pixels + (start_px + width_px / 2) * normals
        crossed = measure_stroke(bgr, middles, normals, int(np.ceil(0.7 * width_px + 2 * blur_px)))
        # Blur widens a thin stroke; it is at least as wide as black ink that took away the same light.
        black_px = width_px * float(levels[top]) / shade
        width_px = max(black_px, np.sqrt(max(width_px**2 - (2.35 * blur_px) ** 2, 0)))
        inset_px, doubt_px = width_px / 2, 0.15 + 0.25 * (width_px - black_px)
    else:
        half_px = int(np.clip(width_px - 4 if width_px else 99, 2, np.ceil(3 * blur_px)))
        starts = pixels + start_px * normals
        crossed = measure_step(bgr, starts, normals, np.broadcast_to(weights, (len(pixels), 3)), half_px)
        if crossed.found.mean() < 0.5:  # too faint for single pixels: the curve is all there is
            return Track(_mark(camera, starts[::2], angle), 0, 0, blur_px / unit_px)
        inset_px = float(median(((crossed.pixels - starts) * normals).sum(axis=1)[crossed.found]))
        doubt_px = 0.25 + 0.5 * abs(inset_px)
    if crossed.found.sum() < LEAST_POINTS:
        return None
    mark = _mark(camera, crossed.pixels[crossed.found], angle)
    if first_mark and (earlier := _earlier_line(bgr, pixels, across, unit_px, blur_px)):
        inset_px, width_px, doubt_px = inset_px + start_px - earlier[0], earlier[1], 0.6 * blur_px
    elif first_mark and (late_px := (mark.size - offset) * unit_px - inset_px) > 0.6 * reach_px:
        inset_px, doubt_px = inset_px + late_px, late_px / 3  # too blurred to part from the edge behind it
    return Track(mark, inset_px / unit_px, width_px / unit_px, doubt_px / unit_px)


def _profile(bgr: Image, pixels: Floats, across: Floats, offsets: Floats) -> Floats:
    """The usual linear colour at each offset from a line."""
    skip = 1 + len(pixels) // 40
    return median(
        cv2.LUT(sample(bgr, pixels[::skip, None] + offsets[:, None] * across[::skip, None]), LINEAR)
    )


def _earlier_line(bgr: Image, pixels: Floats, across: Floats, unit_px: float, blur_px: float) -> Point | None:
    """The start and width, in pixels, of a line so near a sheet's edge that the search saw them as one."""
    offsets = np.arange(-MARGIN * unit_px - 4 * blur_px, 0, blur_px / 2)
    levels = _profile(bgr, pixels, across, offsets) @ LUMINANCE
    ink = 1 - levels / max(float(levels[:3].mean()), 1e-4)
    paler_after = ink - np.minimum.accumulate(ink[::-1])[::-1]
    top = int(paler_after.argmax())
    if ink[top] < 0.08 or paler_after[top] < 0.02 or top < 3:
        return None
    start_px = crossing(offsets[: top + 1], ink[: top + 1], ink[top] / 2)
    half_px = float(offsets[top]) - start_px
    width_px = max(
        2 * half_px * float(ink[top]), float(np.sqrt(max(4 * half_px**2 - (2.35 * blur_px) ** 2, 0)))
    )
    return float(offsets[top]) - width_px / 2, width_px


def _mark(camera: Camera, pixels: Floats, angle: float) -> Mark:
    return Mark(pixels, float(median(camera.to_board(pixels) @ directions(np.array(angle)))), angle)


def _smooth_curve(spans: Floats, shifts: Floats, noise_px: float) -> Floats:
    """A parabola through the shifts that most agree."""
    terms = np.vander((spans - spans.mean()) / np.ptp(spans), 3)
    curve: Floats = cv2.medianBlur(shifts.astype(np.float32)[:, None], 5)[:, 0]
    curve = np.where(np.abs(curve - median(shifts)) < 4 * noise_px, curve, median(shifts))
    for spread in (3, 2, 1, 1):
        weighted = terms.T / (1 + ((shifts - curve) / (spread * noise_px)) ** 2) ** 2
        curve = terms @ np.linalg.solve(weighted @ terms + 1e-6 * np.eye(3), weighted @ shifts)
    return curve
