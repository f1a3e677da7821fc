"""Finds the starting areas in the corners of a coin board.

One form and one size must serve all four corners, so each pair of them is scored over the whole board.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Image
from calibration.detect.surface import Surface
from calibration.edges import measure_step, snap_to_step, step_weights
from calibration.imaging import LINEAR, LOG, in_picture, sample
from calibration.layout import Area, Line
from calibration.numerics import (
    MAD_TO_SD,
    directions,
    length,
    masked_quantile,
    median,
    quarter_turn,
    robust_fit,
)

RAYS = 20
MIN_SIZE, MAX_SIZE = 0.2, 1.4  # house radii; a smaller area could not hold a coin
MIN_STEP = 0.1  # log levels
STEP_ROWS = 3  # across which a step is taken
MIN_COVERAGE = 0.55  # of the rays in the picture must cross a corner's marking
MIN_SCORE = 0.25  # summed coverage above that: one nearly whole marking, or two fair ones
SURE_SCORE = 0.8  # no other form need be tried
SAME_SIZE = 0.03  # house radii by which a corner's marking may differ from the common size
BEYOND = 3.0  # how far the polygon reaches past the board
HIDDEN_SD = 0.01  # of an area that is covered, and copied from the other corners
ARC, DIAGONAL, SQUARE = 2.0, 1.0, 200.0


@dataclass(frozen=True)
class Form:
    """The marking is a curve of constant `power`-norm about a point `inset` from both edges."""

    power: float
    inset: float

    def rays(self, angles: Floats) -> Floats:
        """From that point to the curve of size 1, in the corner's own axes."""
        unit = np.abs(directions(angles))
        return np.asarray(
            unit / (unit[..., :1] ** self.power + unit[..., 1:] ** self.power) ** (1 / self.power)
        )


FORMS = (Form(ARC, 0), Form(ARC, 0.07), Form(ARC, 0.14), Form(ARC, 0.24), Form(DIAGONAL, 0), Form(SQUARE, 0))
_ANGLES = np.radians(np.linspace(7, 83, RAYS))
_FINE_ANGLES = np.radians(np.linspace(6, 84, 2 * RAYS))


@dataclass(frozen=True, eq=False)
class _Corners:
    points: Floats  # (corners, 2)
    inward: Floats  # (corners, 2, 2): each corner's own axes, along its two edges

    def to_board(self, form: Form, local: Floats) -> Floats:
        """(corners, points, 2) from (points, 2) for all corners alike, or (corners, points, 2)."""
        return np.asarray(self.points[:, None] + (local + form.inset) @ self.inward)

    def __getitem__(self, which: Sequence[int]) -> "_Corners":
        return _Corners(self.points[list(which)], self.inward[list(which)])


@dataclass(frozen=True, eq=False)
class _Markings:
    """The best reading of the four corners in one form."""

    form: Form
    score: float
    sizes: Floats
    coverage: Floats
    changes: Floats  # (4, 3), going from the bare board into the marking
    hidden: list[int]  # corners in view that show neither the marking nor bare board


def find_corners(bgr: Image, surface: Surface, edges: Sequence[Line], blur_px: float) -> tuple[Area, ...]:
    if not edges:
        return ()
    corners, best = _corners(edges), None
    sizes = np.arange(min(float(length(corners.points).min()) - 0.7, MAX_SIZE), MIN_SIZE, -surface.step)
    for form in FORMS if len(sizes) > 4 * STEP_ROWS else ():
        markings = _score(surface, corners, form, sizes)
        if markings.score > (best.score + 0.05 if best else MIN_SCORE):
            best = markings
        if best and best.score > SURE_SCORE:
            break
    if best is None:
        return ()
    shown = np.flatnonzero(best.coverage >= MIN_COVERAGE).tolist()
    areas = _measure(bgr, surface, corners, best, shown, blur_px)
    common = np.array([float(median(best.sizes[shown])), 0, 0])
    copied = [
        _area(corners[[number]], best.form, common, HIDDEN_SD) for number in best.hidden if len(shown) > 1
    ]
    return (*areas, *copied)


def _corners(edges: Sequence[Line]) -> _Corners:
    """An edge that was not seen is taken to mirror its opposite, or else to make the board square."""
    normals = directions(edges[0].angle + np.arange(4) * np.pi / 2)
    offsets = np.zeros(4)
    for edge in edges:
        side = int(np.argmax(normals @ edge.normal))
        normals[side], offsets[side] = edge.normal, edge.offset
    offsets = np.where(offsets > 0, offsets, offsets[[2, 3, 0, 1]])
    offsets = np.where(offsets > 0, offsets, offsets.max())
    pairs = np.array([(side - 1, side) for side in range(4)])
    return _Corners(np.linalg.solve(normals[pairs], offsets[pairs, None])[..., 0], -normals[pairs])


def _score(surface: Surface, corners: _Corners, form: Form, sizes: Floats) -> _Markings:
    """Arrays are (corners, sizes from large to small, rays)."""
    ends = corners.to_board(form, np.concatenate([size * form.rays(_ANGLES) for size in sizes[[0, -1]]]))
    # A ray is short and straight, so the camera is needed only at its ends and its middle.
    outer, inner = ends[:, :RAYS], ends[:, RAYS:]
    nodes = surface.thumbnail.from_full(surface.camera.to_image([outer, (outer + inner) / 2, inner]))
    t = np.linspace(0, 1, len(sizes))
    basis = np.column_stack([(1 - t) * (1 - 2 * t), 4 * t * (1 - t), t * (2 * t - 1)])
    pixels = (basis @ nodes.transpose(3, 1, 0, 2)).transpose(1, 2, 3, 0).astype(np.float32)
    bgr = sample(surface.thumbnail.bgr, pixels.reshape(-1, RAYS, 2)).reshape(4, -1, RAYS, 3)
    levels = LOG.take(bgr.transpose(3, 0, 1, 2))
    seen = in_picture(surface.thumbnail.bgr.shape, pixels) & surface.camera.maps(inner)[:, None]
    bare = surface.is_bare(levels) & seen

    steps = levels[:, :, STEP_ROWS:] - levels[:, :, :-STEP_ROWS]
    valid = seen[:, STEP_ROWS:] & seen[:, :-STEP_ROWS]
    squares = steps[0] * steps[0] + steps[1] * steps[1] + steps[2] * steps[2]
    # The far side of a stroke is a step too, but one back toward the bare board.
    departure = np.abs(surface.brightness(levels))
    leaves = bare[:, :-STEP_ROWS] & (departure[:, STEP_ROWS:] > departure[:, :-STEP_ROWS])
    crossing = valid & leaves & (squares > MIN_STEP**2)
    coverage = crossing.sum(axis=2) / np.maximum(valid.sum(axis=2), 0.45 * RAYS)

    reach = max(1, round(SAME_SIZE / surface.step))
    windows = (np.arange(coverage.shape[1])[:, None] + np.arange(-reach, reach + 1)).clip(
        0, coverage.shape[1] - 1
    )
    scores = np.maximum(coverage[:, windows].max(axis=2) - MIN_COVERAGE, 0).sum(axis=0)
    # Of two markings about as plain, the larger bounds the area: the other is artwork inside it.
    first = int((scores >= 0.8 * scores.max()).argmax())
    near = windows[first + int(scores[first : first + 2 * reach].argmax())]
    rows, each = near[(squares * crossing)[:, near].sum(axis=2).argmax(axis=1)], np.arange(4)
    changes = (bgr[each, rows + STEP_ROWS].astype(np.float32) - bgr[each, rows]).transpose(2, 0, 1)

    best = coverage[:, near].max(axis=1)
    on_marking = near[len(near) // 2] + STEP_ROWS
    bare_rays, seen_rays = bare[:, on_marking].sum(axis=1), seen[:, on_marking].sum(axis=1)
    return _Markings(
        form,
        float(scores.max()),
        sizes[rows] - STEP_ROWS / 2 * surface.step,
        best,
        masked_quantile(changes, crossing[each, rows], 0.5).T,
        np.flatnonzero(
            (best < MIN_COVERAGE) & (bare_rays < 0.85 * seen_rays)
        ).tolist(),  # some boards have two
    )


def _measure(
    bgr: Image, surface: Surface, corners: _Corners, markings: _Markings, shown: list[int], blur_px: float
) -> list[Area]:
    """Refine in the full picture; the size may vary smoothly with the angle, as when the centre is off."""
    form, camera, corners, count = markings.form, surface.camera, corners[shown], len(_FINE_ANGLES)
    rays = form.rays(_FINE_ANGLES)
    local = (
        markings.sizes[shown, None, None]
        * np.array([rays, form.rays(_FINE_ANGLES + 1e-3), 0.99 * rays])[:, None]
    )
    pixels, ahead, inner = camera.to_image(corners.to_board(form, local)).reshape(3, -1, 2)
    normals = quarter_turn(ahead - pixels)
    normals *= (np.sign(((inner - pixels) * normals).sum(axis=1)) / length(normals))[:, None]
    changes = markings.changes[shown]
    reach_px, stride_px = 3 * surface.thumbnail.scale, max(1, 0.8 * blur_px)
    pixels = snap_to_step(bgr, pixels, normals, changes.repeat(count, axis=0), reach_px, stride_px)
    linear_changes = LINEAR[(200 + changes).clip(0, 255).astype(int)] - LINEAR[200]
    weights = np.array([step_weights(change) for change in linear_changes]).repeat(count, axis=0)
    edge = measure_step(bgr, pixels, normals, weights, round(2.5 * blur_px))
    # A thin stroke has no plateau to measure a step against.
    solid = length(edge.sides[:, 1] - edge.sides[:, 0]) > 0.15 * length(edge.sides[:, 0])
    pixels = np.where((edge.found & solid)[:, None], edge.pixels, pixels).reshape(len(shown), count, 2)

    local = np.abs(
        (camera.to_board(pixels) - corners.points[:, None]) @ np.linalg.inv(corners.inward) - form.inset
    )
    sizes = length(local) / length(form.rays(np.arctan2(local[..., 1], local[..., 0])))
    design, pixel, areas = _design(_FINE_ANGLES), 1 / camera.house_radius_px, []
    for number, seen in enumerate(in_picture(bgr.shape, pixels)):
        own = sizes[number, seen]
        start, scales = (float(median(own)), 0, 0), (4 * pixel, 2 * pixel, pixel)
        fitted = robust_fit(design[seen], own, start, scales, ridge=(1e-6, 0.02, 0.02))
        sd = math.hypot(0.6 * blur_px * pixel, MAD_TO_SD * median(np.abs(own - design[seen] @ fitted)))
        areas.append(_area(corners[[number]], form, fitted, sd))
    return areas


def _design(angles: Floats) -> Floats:
    return np.array([np.ones(len(angles)), np.sin(angles - np.pi / 4), 1 - np.cos(angles - np.pi / 4)]).T


def _area(corner: _Corners, form: Form, coefficients: Floats, sd: float) -> Area:
    count = {ARC: 19, DIAGONAL: 2, SQUARE: 3}[form.power]
    angles = np.arange(count) * (np.pi / 2 / (count - 1))
    curve = form.rays(angles) * (_design(angles) @ coefficients)[:, None]
    first, last = curve[0], curve[-1]
    if form.power == DIAGONAL:
        across = (first - last) / length(first - last) * BEYOND
        local = [first + across, last - across]
    else:
        local = [(first[0], -BEYOND), *curve.tolist(), (-BEYOND, last[1])]
    outline = corner.to_board(form, np.array([*local, (-BEYOND, -BEYOND)]))[0]
    return Area(tuple((x, y) for x, y in outline.tolist()), sd)
