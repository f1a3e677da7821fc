"""Follows a sighted line through the full picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.camera import Camera
from calibration.edges import crossing, measure_step, measure_stroke, seek, step_weights
from calibration.roles import Found, Role
from calibration.sampling import LINEAR, LUMINANCE, directions, in_picture, length, median, sample
from calibration.solve import Mark
from calibration.view import View

POINTS_PER_RADIUS = 36
LEAST_POINTS = 12
# Of the points in the picture, the share that must show the line; more where it was not sighted by itself.
LEAST_SHARE, LEAST_SHARE_DOTTED, LEAST_SHARE_MIRRORED = 0.34, 0.25, 0.6
MARGIN = 0.07  # house radii between a side line and the sheet's edge, within which the two may merge
THIN_BLURS = 7.0  # a stroke narrower than this many blurs is located by its middle
_ONSET = slice(8, 24)  # the part of a profile in which the mark reaches its full colour


@dataclass(frozen=True, eq=False)
class Track:
    """Points along a line, and how the line lies about them."""

    mark: Mark
    inset: float  # from the points back to the line's nearer edge
    width: float
    doubt: float  # standard deviation of the inset


@dataclass(frozen=True, eq=False)
class Trail:
    """Points on a smooth curve that runs along an edge."""

    pixels: Floats
    normals: Floats  # unit vectors, away from the house
    across: Floats  # the same, scaled to one length on the board: a pixel at the middle point
    unit_px: float  # to a house radius, across the line at the middle point

    def profile(self, bgr: Image, offsets_px: Floats) -> Floats:
        """The usual linear colour at each offset."""
        skip = 1 + len(self.pixels) // 40
        grid = self.pixels[::skip, None] + offsets_px[:, None] * self.across[::skip, None]
        return median(cv2.LUT(sample(bgr, grid), LINEAR))


@dataclass(frozen=True, eq=False)
class Reading:
    """A track, in pixels."""

    pixels: Floats
    inset_px: float
    width_px: float
    doubt_px: float
    start_px: float  # from the trail to the nearer edge


def follow(bgr: Image, view: View, line: Found, span: Point, blur_px: float) -> Track | None:
    """Measure a line over `span` along it; None if it is not really there."""
    camera, sighting = view.camera, line.sighting
    reach_px = 2 * view.small.scale + 0.012 * camera.house_radius_px
    trail = _trail(bgr, camera, line, span, reach_px, blur_px)
    reading = _read(bgr, trail, blur_px) if trail else None
    if trail is None or reading is None:
        return None
    offset = float(median(camera.to_board(reading.pixels) @ directions(np.array(sighting.angle))))
    inset_px, width_px, doubt_px = reading.inset_px, reading.width_px, reading.doubt_px
    if line.role is Role.SIDE:  # the trail may be the sheet's edge, just past a fainter side line
        late_px = (offset - sighting.offset) * trail.unit_px - inset_px
        if earlier := _earlier_line(bgr, trail, blur_px):
            inset_px, width_px, doubt_px = inset_px + reading.start_px - earlier[0], earlier[1], 0.6 * blur_px
        elif late_px > 0.6 * reach_px:
            inset_px, doubt_px = inset_px + late_px, late_px / 2
    inset, width, doubt = (value / trail.unit_px for value in (inset_px, width_px, doubt_px))
    return Track(Mark(reading.pixels, offset, sighting.angle), inset, width, doubt)


def _trail(
    bgr: Image, camera: Camera, line: Found, span: Point, reach_px: float, blur_px: float
) -> Trail | None:
    sighting = line.sighting
    normal, along = directions(np.array([sighting.angle, sighting.angle + np.pi / 2]))
    spans = np.linspace(*span, int((span[1] - span[0]) * POINTS_PER_RADIUS))
    points = sighting.offset * normal + spans[:, None] * along
    pixels, ahead, outward = camera.to_image([points, points + 1e-3 * along, points + 1e-3 * normal])
    clear_of_house = length(points) > 1 + 6 * blur_px / camera.house_radius_px
    kept = in_picture(bgr.shape, pixels, 3) & clear_of_house & camera.maps(points)
    if kept.sum() < LEAST_POINTS:
        return None
    pixels, ahead, outward, spans = pixels[kept], ahead[kept], outward[kept], spans[kept]
    normals = (ahead - pixels)[:, ::-1] * (-1, 1) / length(ahead - pixels)[:, None]
    px_per_unit = ((outward - pixels) * normals).sum(axis=1) * 1e3
    normals *= np.sign(px_per_unit)[:, None]
    unit_px = float(median(np.abs(px_per_unit)))

    changes, stride_px = np.broadcast_to(sighting.change, (len(pixels), 3)), _stride_px(blur_px)
    shifts = ((seek(bgr, pixels, normals, changes, reach_px, stride_px) - pixels) * normals).sum(axis=1)
    curve = _smooth_curve(spans, shifts, stride_px)
    near = np.abs(shifts - curve) < 1.5 * stride_px
    pixels = pixels + curve[:, None] * normals
    # In the weave of a cloth some curve can always be found, but the colour does not change along it.
    sides = sample(bgr, pixels[:, None] + np.array([[-3.0], [0.8]]) * stride_px * normals[:, None]).astype(
        float
    )
    changing = np.mean(
        (sides[:, 1] - sides[:, 0]) @ sighting.change > 0.15 * sighting.change @ sighting.change
    )
    least = LEAST_SHARE_MIRRORED if line.mirrored else LEAST_SHARE_DOTTED if sighting.dotted else LEAST_SHARE
    # Beside a checked cloth, only one kind of square gives the change that was sighted.
    least_changing = 0.6 * least if line.role is Role.EDGE and not line.mirrored else least
    if near.sum() < LEAST_POINTS or near.mean() < least or changing < least_changing:
        return None
    return Trail(
        pixels[near], normals[near], (normals * np.abs(px_per_unit)[:, None] / unit_px)[near], unit_px
    )


def _stride_px(blur_px: float) -> float:
    return max(1.0, 0.8 * blur_px)


def _read(bgr: Image, trail: Trail, blur_px: float) -> Reading | None:
    """Locate a thin stroke by its middle, and anything else by its nearer step."""
    stride_px, pixels, normals = _stride_px(blur_px), trail.pixels, trail.normals
    offsets = np.arange(-6 * stride_px, 6 * stride_px + min(0.1 * trail.unit_px, 60), stride_px / 2)
    colours = trail.profile(bgr, offsets)
    ground = colours[:4].mean(axis=0)
    weights = step_weights(colours[_ONSET.start + np.argmax(length(colours[_ONSET] - ground))] - ground)
    levels = (colours - ground) @ weights
    top = _ONSET.start + int(np.argmax(levels[_ONSET]))
    half, shade = float(levels[top]) / 2, -float(ground @ weights)
    if half <= 0:
        return None
    start_px, width_px = crossing(offsets[: top + 1], levels[: top + 1], half), 0.0
    if (levels[top:] < half).any():
        end = top + int(np.argmax(levels[top:] < half)) + 1
        width_px = crossing(offsets[top:end], -levels[top:end], -half) - start_px
        bare_beyond = abs(levels[min(end + 7, len(levels) - 1)]) < half / 2
        if bare_beyond and width_px < THIN_BLURS * blur_px and shade > 0:
            middles = pixels + (start_px + width_px / 2) * normals
            stroke = measure_stroke(bgr, middles, normals, int(np.ceil(0.7 * width_px + 2 * blur_px)))
            if stroke.found.sum() >= max(LEAST_POINTS, len(middles) / 2):
                least_px, width_px = _true_width(width_px, 2 * half / shade, blur_px)
                doubt_px = 0.15 + 0.25 * (width_px - least_px)
                middle_px = float(median(((stroke.pixels - pixels) * normals).sum(axis=1)[stroke.found]))
                return Reading(
                    stroke.pixels[stroke.found], width_px / 2, width_px, doubt_px, middle_px - width_px / 2
                )

    starts = pixels + start_px * normals
    half_px = int(np.clip(width_px - 4 if width_px else 99, 2, np.ceil(3 * blur_px)))
    step = measure_step(bgr, starts, normals, np.broadcast_to(weights, (len(pixels), 3)), half_px)
    if step.found.sum() < max(LEAST_POINTS, len(starts) / 2):  # too faint for single pixels
        return Reading(starts[::2], 0, width_px, blur_px, start_px)
    inset_px = float(median(((step.pixels - starts) * normals).sum(axis=1)[step.found]))
    return Reading(step.pixels[step.found], inset_px, width_px, 0.25 + 0.5 * abs(inset_px), start_px)


def _true_width(seen_px: float, darkness: float, blur_px: float) -> Point:
    """Blur widens a stroke. The least that it can be, were it black, and the likeliest width."""
    least_px = seen_px * darkness
    return least_px, max(least_px, float(np.sqrt(max(seen_px**2 - (2.35 * blur_px) ** 2, 0))))


def _earlier_line(bgr: Image, trail: Trail, blur_px: float) -> Point | None:
    """The start and width, in pixels, of a line so near a sheet's edge that the search saw them as one."""
    offsets = np.arange(-MARGIN * trail.unit_px - 4 * blur_px, 0, blur_px / 2)
    levels = trail.profile(bgr, offsets) @ LUMINANCE
    ink = 1 - levels / max(float(levels[:3].mean()), 1e-4)
    paler_after = ink - np.minimum.accumulate(ink[::-1])[::-1]
    top = int(paler_after.argmax())
    if ink[top] < 0.08 or paler_after[top] < 0.02 or top < 3:
        return None
    seen_px = 2 * (float(offsets[top]) - crossing(offsets[: top + 1], ink[: top + 1], ink[top] / 2))
    if seen_px > MARGIN * trail.unit_px / 2 + 3 * blur_px:  # a shadow
        return None
    width_px = _true_width(seen_px, float(ink[top]), blur_px)[1]
    return float(offsets[top]) - width_px / 2, width_px


def _smooth_curve(spans: Floats, shifts: Floats, noise_px: float) -> Floats:
    """A parabola through the shifts that most agree."""
    terms = np.vander((spans - spans.mean()) / np.ptp(spans), 3)
    curve: Floats = cv2.medianBlur(shifts.astype(np.float32)[:, None], 5)[:, 0]
    curve = np.where(np.abs(curve - median(shifts)) < 4 * noise_px, curve, median(shifts))
    for spread in (3, 2, 1, 1):
        weighted = terms.T / (1 + ((shifts - curve) / (spread * noise_px)) ** 2) ** 2
        curve = terms @ np.linalg.solve(weighted @ terms + 1e-6 * np.eye(3), weighted @ shifts)
    return curve
