"""Scans outward from the house, in the reduced picture, for marks that run straight across the board."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.camera import Camera
from calibration.sampling import Reduced, directions, in_picture, length, median, sample

AXIS_BINS = 480  # round the circle
MOST_VOTERS = 5000
NEAREST, FARTHEST = 0.92, 5.0  # house radii; a back line may touch the house, and a hog line on ice is at 3.5
HALF_SPAN = 1.12  # a line must run this far to both sides: past any lettering, within the narrowest sheet
GROUPS, GROUP_COLUMNS = 6, 16
FAINTEST_STEP = 0.008  # in log levels: about two levels on white
CLEAR_STEP = 0.07
WIDEST_STROKE = 0.16  # house radii
BARE_TINT = 0.08  # in log levels; the pale squares of a checked cloth differ by more
WIDEST_DOT = 0.08
APPROACH = 0.35  # house radii before a mark, which must be mostly bare
NODE = 8  # the camera is evaluated at every eighth sample, and interpolated between

_LOG = np.log(np.arange(256) + 24).astype(np.float32)  # the offset keeps noise in the dark from growing


@dataclass(frozen=True, eq=False)
class View:
    """The reduced picture, addressed in board points."""

    small: Reduced
    camera: Camera
    ground: Floats  # whole levels of the bare board, as `small` shows it

    @cached_property
    def step(self) -> float:
        """About one pixel of the reduced picture, in house radii."""
        return max(self.small.scale / self.camera.house_radius_px, 0.005)

    def pixels(self, points: Floats) -> Floats:
        """Points past the turn of the lens's distortion, which would fold back in, fall outside."""
        pixels = self.small.from_full(self.camera.to_image(points))
        pixels[~self.camera.maps(points)] = -1e4
        return pixels

    def colours(self, nodes: Floats) -> tuple[Floats, Mask]:
        """Colours on a grid `NODE` times finer than the given one, from half a step past its first node."""
        grid = cv2.resize(self.pixels(nodes).astype(np.float32), None, fx=NODE, fy=NODE)
        grid = grid[NODE // 2 : -NODE // 2, NODE // 2 : -NODE // 2]
        return sample(self.small.bgr, grid), in_picture(self.small.bgr.shape, grid)

    def bare(self, colours: Floats) -> Mask:
        """Whether colours have the bare board's tint, in any likely light or shade."""
        blue, green, red = (_LOG.take(colours[..., n]) - _LOG[self.ground[n]] for n in range(3))
        light = np.abs(blue + green + red) / 3
        tint = blue * blue + green * green + red * red - 3 * light * light
        bare: Mask = (tint < (BARE_TINT + 0.15 * light) ** 2) & (light < 0.6)
        return bare


@dataclass(frozen=True, eq=False)
class Sighting:
    """Where the bare board first changes, on the way out."""

    angle: float
    offset: float
    change: Floats  # of the colour, in levels, going outward
    strength: float  # the same, in log levels
    width: float | None  # of a stroke or band; None where the new colour goes on
    bare_beyond: bool
    dotted: bool
    clean: float  # the share of the way up to it that is bare board
    unbroken: bool
    border: float = 0.0  # width of a printed band that lies between this mark and the edge of the board


@dataclass(frozen=True, eq=False)
class Side:
    sightings: list[Sighting]  # nearest first
    seen_to: float  # how far out the picture shows this side


def axis_angles(view: View, pixels: Floats, normals: Floats) -> list[float]:
    """Likely directions of the board's lines, modulo a right angle: a Hough vote that favours near lines."""
    skip = 1 + len(pixels) // MOST_VOTERS
    pixels, normals = view.small.to_full(pixels[::skip]), normals[::skip]
    points, ahead = view.camera.to_board([pixels, pixels + normals[:, ::-1] * (1, -1)])
    facing = np.arctan2(*(ahead - points).T * np.array([[1], [-1]]))
    offset, radius = (points * directions(facing)).sum(axis=1), length(points)
    wanted = (radius < 3.2) & ((radius > 1.04) | (np.abs(offset) < 0.08))
    facing = np.where(offset < 0, facing + np.pi, facing)[wanted]
    bins = (np.rint(facing * AXIS_BINS / (2 * np.pi)).astype(int)[:, None] + np.arange(-5, 6)) % AXIS_BINS
    across = directions(np.arange(AXIS_BINS) * 2 * np.pi / AXIS_BINS)
    offsets = points[wanted, :1] * across[:, 0][bins] + points[wanted, 1:] * across[:, 1][bins]
    cell, cells = 1.2 * view.step, int(3.3 / (1.2 * view.step)) + 2
    rows = np.maximum(np.rint(offsets / cell), 0).astype(int)
    votes = np.bincount((bins * cells + rows).ravel(), minlength=AXIS_BINS * cells).reshape(AXIS_BINS, cells)
    pairs = (votes[:, 1:] + votes[:, :-1]) / np.maximum(np.arange(cells - 1) * cell, 1.3)
    merit = pairs.max(axis=1).reshape(4, -1).sum(axis=0)
    angles: list[float] = []
    least = max(0.4 * merit.max(), 0.35 / (view.step * skip))
    while len(angles) < 3 and merit.max() >= least:
        best = int(merit.argmax())
        near = best + np.arange(-2, 3)
        weights = merit.take(near, mode="wrap") ** 4
        angles.append(float(near @ weights / weights.sum()) * 2 * np.pi / AXIS_BINS)
        merit.put(best + np.arange(-6, 7), 0, mode="wrap")
    return angles


def scan_side(view: View, angle: float) -> Side:
    normal, along = directions(np.array([angle, angle + np.pi / 2]))
    step, columns = view.step, GROUPS * GROUP_COLUMNS
    spans = np.linspace(-HALF_SPAN, HALF_SPAN, columns // NODE + 1)
    offsets = np.arange(NEAREST - 4 * step, FARTHEST, NODE * step)
    probes = view.pixels(offsets[:, None, None] * normal + spans[::3, None] * along)
    shown = np.flatnonzero(in_picture(view.small.bgr.shape, probes).sum(axis=1) >= 2)
    if len(shown) < 2:
        return Side([], NEAREST)
    offsets = offsets[: shown[-1] + 2]
    colours, seen = view.colours(offsets[:, None, None] * normal + spans[:, None] * along)
    offsets = offsets[0] + (np.arange(len(colours)) + 0.5) * step
    spans = ((np.arange(columns) + 0.5) / columns * 2 - 1) * HALF_SPAN
    seen &= offsets[:, None] ** 2 + spans**2 > (1 + 1.5 * step) ** 2

    levels = cv2.blur(cv2.LUT(colours, _LOG), (3, 1))
    change = np.sqrt((levels[2:] - levels[:-2]) ** 2 @ np.full(3, 1 / 3, np.float32))
    valid = seen[2:] & seen[:-2]
    groups = np.sort(np.where(valid, change, 0).reshape(-1, GROUPS, GROUP_COLUMNS), axis=2)
    whole = valid.reshape(-1, GROUPS, GROUP_COLUMNS).sum(axis=2) >= 0.7 * GROUP_COLUMNS
    # Most of a dotted line is gaps, and a bent one strays by a row.
    typical = cv2.dilate(groups[..., int(0.7 * GROUP_COLUMNS)], np.ones((2, 1), np.uint8))
    ranked = np.sort(np.where(whole, typical, np.inf), axis=1)
    count = whole.sum(axis=1)
    score = np.where(count >= 2, ranked[np.arange(len(count)), np.maximum(count // 2 - 1, 0)], 0)
    calm = np.sort(np.lib.stride_tricks.sliding_window_view(np.pad(score, (20, 0), "edge"), 20), axis=1)[
        :-1, 4
    ]
    tops = cv2.dilate(score[:, None].astype(np.float32), np.ones((3, 1), np.uint8))[:, 0]
    sightings: list[Sighting] = []
    clear_from = 0
    for row in np.flatnonzero((score >= tops) & (score > FAINTEST_STEP + 1.8 * calm)):
        if row >= max(clear_from, 3) and len(sightings) < 6:
            sighting = _describe(view, angle, colours, seen, offsets, int(row) + 1)
            if sighting and sighting.offset > NEAREST + 0.04:
                sightings.append(sighting)
                if sighting.width is None and sighting.unbroken and sighting.strength > 6 * CLEAR_STEP:
                    break  # the board is over
                clear_from = row + 3 + int((sighting.width or 0) / step)
    # Compression and sharpening leave faint echoes beside a strong edge.
    sightings = [
        mark
        for mark in sightings
        if not any(
            abs(other.offset - mark.offset) < 0.15 and other.strength > 8 * mark.strength
            for other in sightings
        )
    ]
    return Side(sightings, float(offsets[1:-1][count >= 2].max(initial=NEAREST)))


def _describe(
    view: View, angle: float, colours: Floats, seen: Mask, offsets: Floats, row: int
) -> Sighting | None:
    first = max(row - 4, 0)
    last = min(row + int(WIDEST_STROKE / view.step) + 5, len(colours))
    columns = np.flatnonzero(seen[first] & seen[min(row + 2, last - 1)])
    bare = view.bare(colours[first, columns])
    if len(columns) < GROUP_COLUMNS or bare.sum() < 0.62 * len(bare):
        return None
    approach = np.s_[max(first - int(APPROACH / view.step), 0) : first + 1 : 3, ::2]
    clean = float(view.bare(colours[approach][seen[approach]]).mean()) if seen[approach].any() else 1.0
    if clean < 0.62:
        return None
    columns = columns[bare]
    block = cv2.LUT(colours[first:last].take(columns, axis=1), _LOG)
    away = block - (block[0] + block[1]) / 2
    sizes = length(away) / 1.73
    onset = sizes[2:8].max(axis=0)
    marked = onset > min(0.4 * np.sort(onset)[int(0.75 * len(onset))], 2 * CLEAR_STEP)
    profile = median(sizes[:, marked].T)
    top = 2 + int(np.argmax(profile[2:8]))
    strength = float(profile[top])
    if strength < FAINTEST_STEP:
        return None
    start = int(np.argmax(profile > strength / 2))
    rise = (
        start - (profile[start] - strength / 2) / max(profile[start] - profile[start - 1], 1e-6)
        if start
        else 0
    )

    # The mark ends where the colour leaves the mark's own.
    leaving = median(length(away[:, marked] - away[top, marked]).T) / 1.73
    shown = seen[first:last, columns].mean(axis=1) > 0.6
    ends = np.flatnonzero((leaving > 0.45 * strength) & shown & (np.arange(len(shown)) > top))
    plain = np.mean(length(away[top] - median(away[top, marked])) < 0.9 * strength) > 0.75
    width = (int(ends[0]) - 0.5 - rise) * view.step if len(ends) else None
    beyond = profile[min(int(ends[0]) + 3, len(profile) - 1)] if len(ends) else strength
    bare_beyond = bool(beyond < min(0.35 * strength, 0.2))
    breaks = np.flatnonzero(marked[1:] != marked[:-1])
    dotted = bool(marked.mean() < 0.8 and len(breaks) >= 6 and strength > CLEAR_STEP and bare_beyond)
    if dotted:  # lettering and rows of discs have gaps too, but are taller and do not run right across
        across = marked[:GROUP_COLUMNS].mean() > 0.2 and marked[-GROUP_COLUMNS:].mean() > 0.2
        periods = breaks[2:] - breaks[:-2]
        even = np.mean(np.abs(periods - median(periods)) <= 1 + 0.15 * median(periods)) > 0.7
        dotted = bool(across and even and (width or 1) < WIDEST_DOT + view.step)
    changed = np.mean(sizes[top:][shown[top:]][:, marked] > 0.3 * strength, axis=1)
    goes_on = len(changed) and changed[-4:].mean() > 0.55 and changed.min() > 0.2
    # Against a checked cloth an edge has gaps, but unlike lettering it shows near both ends.
    ends_marked = min(marked[: len(marked) // 4].mean(), marked[-(len(marked) // 4) :].mean()) > 0.15
    if not dotted and marked.mean() < (0.4 if goes_on and ends_marked else 0.7 if ends_marked else 0.8):
        return None
    if not (plain or bare_beyond):  # the checks of a cloth are no band
        width = None
    change = median(colours[first + top, columns[marked]].astype(float) - colours[first, columns[marked]])
    return Sighting(
        angle,
        float(offsets[first] + rise * view.step),
        change,
        strength,
        width,
        bare_beyond,
        dotted,
        clean,
        bool(marked.mean() > 0.85),
    )
