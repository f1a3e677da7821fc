"""Measures the ring edges in the full picture, and fits the camera to them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.bands import SAME_COLOUR, contrast
from calibration.camera import Camera
from calibration.edges import Crossings, crossing, like, measure_step, measure_stroke, seek, step_weights
from calibration.optics import Optics
from calibration.sampling import LINEAR, LUMINANCE, directions, in_picture, length, median, sample
from calibration.solve import Mark, Solution, solve

ROUGH_POINTS, FINE_POINTS = 110, 400  # round the outer ring; smaller rings get fewer
LEAST_POINTS = 8
STEEPEST_DEG = 75
LARGEST_PIECE = 0.22  # house radii
DARKEST_INK = 0.02  # of the paper's luminance


@dataclass(frozen=True, eq=False)
class Guess:
    """Where a house is thought to be."""

    optics: Optics
    values: Floats
    radii: Floats
    colours: Floats  # sRGB, inside each edge and then outside
    reach_px: float  # how far off its edges may be


@dataclass(frozen=True)
class Profile:
    """What the way across the outer ring's edge shows."""

    blur_px: float
    half_px: int  # a window this far each side holds the blur and any outline
    outside: float  # radius at which the ink ends, an outline included
    outside_sd_px: float


@dataclass(frozen=True, eq=False)
class RingFit:
    solution: Solution  # the rings are its first marks, ascending
    colours: Floats
    profile: Profile
    tried: Floats  # per ring, how many points were looked for in the picture

    @property
    def seen_share(self) -> float:
        return float(sum((weights > 0).sum() for weights in self.solution.weights) / self.tried.sum())


def fit_rings(bgr: Image, guess: Guess) -> RingFit | None:
    """A rough pass that reaches far, then a fine one."""
    camera = guess.optics.camera(guess.values)
    stride_px = max(1.0, guess.reach_px / 10)
    half_px = round(3 + 1.5 * stride_px)
    marks, _ = _measure(bgr, camera, guess, ROUGH_POINTS, half_px, stride_px)
    if not _enough(marks):
        return None
    rough = solve(guess.optics, guess.values, _usable(marks), 5)
    if not _sound(rough):
        return None
    radii = guess.radii.copy()
    radii[[len(mark.pixels) >= LEAST_POINTS for mark in marks]] = [mark.size for mark in rough.marks]
    radii.sort()
    guess = replace(guess, values=rough.values, radii=radii)
    if len(radii) > 2 and _is_stray(marks[0], rough, guess):
        return fit_rings(bgr, replace(guess, radii=radii[1:], colours=guess.colours[1:]))
    camera = rough.camera
    profile = _profile(bgr, camera, rough)
    if profile is None:
        return None
    astray_px = float(
        np.sort(np.abs(np.concatenate(rough.residuals_px)))[int(0.8 * sum(map(len, rough.weights)))]
    )
    guess = replace(guess, reach_px=1.5 + 3 * astray_px + profile.blur_px)
    marks, tried = _measure(bgr, camera, guess, FINE_POINTS, profile.half_px, max(1, guess.reach_px / 6))
    if not _enough(marks):
        return None
    kept = np.array([len(mark.pixels) >= LEAST_POINTS for mark in marks])
    fine = solve(guess.optics, rough.values, _usable(marks), 5)
    if not _sound(fine):
        return None
    profile = _profile(bgr, fine.camera, fine) or profile
    return RingFit(fine, _band_colours(bgr, fine), profile, tried[kept])


def _is_stray(innermost: Mark, rough: Solution, guess: Guess) -> bool:
    """Whether the innermost circle is a piece or a logo near the button: small, and not quite concentric."""
    if guess.radii[0] > LARGEST_PIECE or len(innermost.pixels) < LEAST_POINTS:
        return False
    own, others = np.abs(rough.residuals_px[0]), np.abs(np.concatenate(rough.residuals_px[1:]))
    bare = min(contrast(guess.colours[0], colour) for colour in guess.colours[2:]) < SAME_COLOUR
    bare = bare and guess.colours[0].mean() > guess.colours[1].mean()
    return not bare and bool(median(own) > 0.12 + 2.5 * median(others))


def _band_colours(bgr: Image, solution: Solution) -> Floats:
    """Each band's colour a little way in from where its edge was seen, and so is uncovered."""
    camera, colours = solution.camera, []
    radii = np.array([mark.size for mark in solution.marks])
    depths = np.minimum(0.4 * np.diff(radii, prepend=0), 0.04)
    for number, depth in [*enumerate(-depths), (len(radii) - 1, 0.03)]:
        pixels = solution.marks[number].pixels
        points = camera.to_board(pixels[:: 1 + len(pixels) // 60]) * (1 + depth / radii[number])
        colours.append(median(sample(bgr, camera.to_image(points)[None])[0].astype(float)))
    return np.array(colours)


def _sound(solution: Solution) -> bool:
    """Whether the rings are still apart and in order, and the camera is above the board."""
    radii = [0.0] + [mark.size for mark in solution.marks]
    return bool(np.diff(radii).min() > 0.01 and solution.camera.tilt_deg < STEEPEST_DEG)


def _usable(marks: list[Mark]) -> list[Mark]:
    return [mark for mark in marks if len(mark.pixels) >= LEAST_POINTS]


def _enough(marks: list[Mark]) -> bool:
    return len(marks[-1].pixels) >= LEAST_POINTS and len(_usable(marks)) >= min(2, len(marks))


def _measure(
    bgr: Image, camera: Camera, guess: Guess, most: int, half_px: int, stride_px: float
) -> tuple[list[Mark], Floats]:
    """Points on each ring's edge that have the ring's own colours on both sides."""
    house_px = camera.house_radius_px
    # A close-up shows less of each ring, so the points stand closer.
    most = int(most * np.clip(2 * house_px / min(bgr.shape[:2]), 1, 3))
    counts = np.minimum(most * np.sqrt(guess.radii), 5 * house_px * guess.radii + 8).astype(int)
    ring = np.repeat(np.arange(len(counts)), counts)
    outward = directions(np.concatenate([(np.arange(count) + 0.5) * 2 * np.pi / count for count in counts]))
    points = outward * guess.radii[ring, None]
    pixels, ahead = camera.to_image([points, points + 1e-3 * outward[:, ::-1] * (-1, 1)])
    normals = (ahead - pixels)[:, ::-1] * (-1, 1)
    seen = in_picture(bgr.shape, pixels, half_px + 2)
    if not seen.any():
        return [Mark(np.empty((0, 2)), radius) for radius in guess.radii], np.zeros(len(counts))
    ring, pixels, normals = ring[seen], pixels[seen], normals[seen] / length(normals[seen])[:, None]

    thinnest_px = (
        np.diff(guess.radii, prepend=-guess.radii[0]).min() * house_px * np.cos(np.radians(camera.tilt_deg))
    )
    half_px = int(np.clip(thinnest_px - 3, 2, half_px))
    weights = np.array([step_weights(step) for step in np.diff(LINEAR[guess.colours.astype(int)], axis=0)])
    pixels = seek(bgr, pixels, normals, np.diff(guess.colours, axis=0)[ring], guess.reach_px, stride_px)
    crossed = measure_step(bgr, pixels, normals, weights[ring], half_px)
    rise = np.einsum("ij,ij->i", crossed.after - crossed.before, weights[ring])
    expected = LINEAR[guess.colours.astype(int)]
    marks = []
    for number, radius in enumerate(guess.radii):
        own = np.flatnonzero(ring == number)
        mine = own[crossed.found[own]]
        if len(mine) < 0.7 * len(own):
            other = _past_outline(bgr, pixels[own], normals[own], expected[number : number + 2], half_px)
            if other.found.sum() > 1.2 * len(mine) + LEAST_POINTS:
                crossed.pixels[own], mine = other.pixels, own[other.found]
        if len(mine):
            before, after = crossed.before[mine], crossed.after[mine]
            inside, outside = median(before), median(after)
            alike = like(before, inside) & like(after, outside)
            if alike.mean() < 0.6:  # mostly covered, so the usual colours are those of whatever covers it
                inside, outside = expected[number], expected[number + 1]
                alike = like(before, inside) & like(after, outside)
            mine = mine[alike & (rise[mine] > 0.3 * (outside - inside) @ weights[number])]
        in_colour = not np.allclose(np.abs(weights[number]), LUMINANCE)
        marks.append(Mark(crossed.pixels[mine], float(radius), None, number == len(counts) - 1, in_colour))
    return marks, np.bincount(ring, minlength=len(counts))


def _past_outline(bgr: Image, pixels: Floats, normals: Floats, colours: Floats, half_px: int) -> Crossings:
    """Where a dark outline outweighs a pale ring's step: use the best channel, or else the outline."""
    changes = (colours[1] - colours[0]) / (colours.max(axis=0) + 0.05)
    channel = int(np.abs(changes).argmax())
    if abs(changes[channel]) < 0.6:
        return measure_stroke(bgr, pixels, normals, half_px)
    weights = np.eye(3)[np.full(len(pixels), channel)] * np.sign(changes[channel])
    return measure_step(bgr, pixels, normals, weights, half_px + 1)


def _profile(bgr: Image, camera: Camera, solution: Solution) -> Profile | None:
    """Averages the picture across the outer ring's edge, from whole pixels at their exact distances."""
    mark = solution.marks[-1]
    good = solution.weights[-1] > 0.5
    if good.sum() < LEAST_POINTS / 2:
        return None
    pixels = mark.pixels[good][:: max(1, good.sum() // 80)]
    points = camera.to_board(pixels)
    normals = camera.to_image(points * 1.001) - pixels
    px_per_unit = length(normals) * 1e3
    reach_px = float(np.clip(0.022 * median(px_per_unit), 6, 30))
    offsets = np.linspace(-reach_px, reach_px, 2 * int(min(1.5 * reach_px, 24)) + 1)
    grid = np.rint(pixels[:, None] + offsets[:, None] * (normals * 1e3 / px_per_unit[:, None])[:, None])
    colours = cv2.LUT(sample(bgr, grid, cv2.INTER_NEAREST), LINEAR)
    levels = colours @ step_weights(median(colours[:, -1]) - median(colours[:, 0]))
    low, high = levels[:, :2].mean(axis=1, keepdims=True), levels[:, -2:].mean(axis=1, keepdims=True)
    clear = ((high - low) > max(0.6 * float(median(high - low)[0]), 1e-3))[:, 0]
    if not clear.any():
        return None
    levels = np.clip((levels - low)[clear] / (high - low)[clear], -3, 2).ravel()
    across_px = (
        (length(camera.to_board(grid[clear])) - length(points[clear])[:, None]) * median(px_per_unit)
    ).ravel()
    bins = np.rint((across_px - across_px.min()) / (offsets[1] - offsets[0])).astype(int)
    counts = np.bincount(bins)
    full = counts > clear.sum() / 4
    offsets, levels = (np.bincount(bins, column)[full] / counts[full] for column in (across_px, levels))
    if len(offsets) < 5:
        return None

    # Blur fills a thin outline in, so its ink is taken as darker than it shows, as far as ink can be.
    darkest = float(median((DARKEST_INK * high - low)[clear] / (high - low)[clear])[0])
    dip = min(float(levels.min()), 0)
    ink = max(2.5 * dip, min(darkest, dip)) if median(high)[0] > 0 else dip
    first, last = (crossing(offsets, levels, dip + share * (1 - dip)) for share in (0.16, 0.84))
    blur_px = max((last - first) / 2, 0.35)
    # Sharpening, which shows as an overshoot, works on encoded levels and so pushes an edge darkward.
    overshoot = min(float(levels.max()) - 1, 0.12) * np.sign(median(high)[0])
    outside_px = crossing(offsets, levels, (1 + ink) / 2 + 0.8 * overshoot * (dip > -0.15))
    outline_px = first - float(offsets[np.argmax(levels < 0.5 * dip)]) if dip < -0.06 else 0
    half_px = int(np.clip(np.ceil(1.2 * (2.5 * blur_px + outline_px) + 0.5), 3, 24))
    if mark.in_colour:
        light = colours[clear] @ LUMINANCE
        light = np.bincount(bins, (light / (light[:, -1:] + 1e-3)).ravel())[full] / counts[full]
        if light.min() < 0.85 * min(light[0], 1):  # an outline, which shows in luminance alone
            outside_px = crossing(offsets, light, (1 + float(light.min())) / 2)
        else:  # colour is halved in size after encoding, which spreads the darker side outward
            outside_px = crossing(offsets, levels, 0.5 - 0.15 * float(np.sign(median(high)[0])))
    doubt_px = 0.3 * blur_px * mark.in_colour + 0.04 + 0.06 * blur_px + 0.12 * min(-dip, 1)
    return Profile(blur_px, half_px, mark.size + outside_px / float(median(px_per_unit)), doubt_px)
