"""Measuring pieces whose rough places are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.position import Piece, Shape
from scorer.seeing import solid
from scorer.seeing.beliefs import EDGE_BIAS, RULER_SD_MM, belief_about, given_height, given_radius
from scorer.seeing.crossings import Crossings, cross
from scorer.seeing.fitting import Fit, Readings, camera_effects, fit_pieces
from scorer.seeing.rims import NORMALS, Rims, read_rims, read_top_circle
from scorer.seeing.sampling import Sampler
from scorer.setup import Setup

RAY_SD_PX = 0.3  # one ray's error across a lit edge between two colours
RAY_SD_RADII = 0.006  # bevels and moulding do not shrink when the picture has more pixels
# What is added to that error, in multiples of it, where only the light changes and where a shadow falls.
UNTINTED, IN_SHADOW, UNTINTED_IN_SHADOW = 1.0, 0.5, 2.0
EDGE_SHIFT, TOP_SHIFT = 1.0, 0.5  # the size of the biases that rays share, in the same multiples
OVERLAP = 1.9  # radii between two centres; any nearer, and one piece lies on the other
LEANING_SD = 0.03  # piece radii: a leaning coin is raised and foreshortened, and we fit it as lying flat
PROFILE_SD = 0.03  # piece heights; a dome's profile is not quite our cylinder's
DARK_WALL_SD = 0.08  # coin heights; seen from 30 to 40 degrees, a coin's wall can merge with its shadow
UNMEASURED_SD = 0.06  # piece heights; a tall round stone and a low square one have much the same outline
UNMEASURED_COIN_SD = 0.1  # coin heights; a wall of a few pixels tells its own height poorly
WINDOWS = (3.5, 2.0)  # samples around the expected edge, in the first pass and the second


def hidden_rays(
    sampler: Sampler, points: Floats, centres: Floats, shape: Shape, *, ranked: bool = False
) -> Mask:
    """Which of (n, RAYS) outline points lie behind another piece, or too near one to be told from it.

    `ranked` pieces are in order of merit, and none is hidden by a worse one.
    """
    near = np.linalg.norm(centres[:, None] - centres, axis=-1) < 2.2 * shape.radius + 1.5 * shape.height
    np.fill_diagonal(near, False)
    hidden = np.zeros(points.shape[:2], bool)
    first, second = np.nonzero(np.tril(near) if ranked else near)
    if len(first):
        normals = solid.directions(16)
        reach = solid.dot(solid.outline(sampler.camera, centres, shape, normals), normals)
        clear = (points[first] @ normals.T - reach[second, None]).max(axis=-1)
        from_camera = np.linalg.norm(centres - sampler.camera.position[:2], axis=1)
        in_front = (from_camera[first] < from_camera[second] - shape.radius) & (not solid.is_flat(shape))
        touching = clear < 2 / sampler.px_per_radius
        np.logical_or.at(hidden, first, touching & ~(in_front[:, None] & (clear < -0.1 * shape.radius)))
    return hidden


def _biases(found: Crossings, unit: float, cap: bool) -> Floats:
    """The ways in which light and compression move edges. The fit learns how much, from all the pieces."""
    biases = np.zeros((*found.tint.shape, 7))
    if cap:
        # A raised or sunken circle is lit from one side, which shifts it as a whole.
        biases[..., 5:] = NORMALS * TOP_SHIFT
    else:
        shadow, plain = np.tanh(2 * np.maximum(found.shadow, 0)), 1 - found.tint
        causes = [
            np.tanh(found.contrast),
            plain,
            shadow * found.tint,
            shadow * plain * 2,
            plain * np.tanh(found.contrast),
        ]
        biases[..., :5] = np.stack(causes, axis=-1) * EDGE_SHIFT
    return biases * unit


def _readings(
    sampler: Sampler, rims: Rims, centres: Floats, shape: Shape, window: float, cap: bool, effects: Floats
) -> Readings:
    expected = solid.outline(sampler.camera, centres, shape, NORMALS, cap=cap)
    found = cross(rims, solid.dot(expected - rims.points, NORMALS), window)
    unit = float(np.hypot(RAY_SD_PX * sampler.grain, RAY_SD_RADII * shape.radius))
    shaded = np.tanh(2 * np.maximum(found.shadow, 0)) * (not cap)
    sd = unit * (1 + (1 - found.tint) * (UNTINTED + UNTINTED_IN_SHADOW * shaded) + IN_SHADOW * shaded)
    usable = found.edge > 0.3
    if not cap:
        usable &= ~hidden_rays(sampler, expected, centres, shape)
    sd = np.where(usable, sd / np.sqrt(found.edge + 1e-6), np.inf)
    return Readings(
        rims.points + found.offset[..., None] * NORMALS,
        sd,
        cap,
        found.tint * usable,
        np.concatenate([effects, _biases(found, unit, cap)], axis=-1),
    )


def measure(sampler: Sampler, centres: Floats, shape: Shape, setup: Setup) -> Fit:
    """Fit pieces that are each within a tenth of a radius of their given centres."""
    circles = {False: read_rims(sampler, centres, shape)}
    if shape.top_circle:
        circles[True] = read_top_circle(sampler, centres, shape)
    effects = {cap: camera_effects(sampler.board, centres, shape, cap=cap) for cap in circles}
    for window in WINDOWS:
        readings = [
            _readings(sampler, rims, centres, shape, window, cap, effects[cap])
            for cap, rims in circles.items()
        ]
        fit = fit_pieces(sampler.board, readings, centres, shape, belief_about(shape, setup))
        centres, shape = fit.centres, fit.shape
    return fit


def _outline_height_sd(shape: Shape, setup: Setup, slopes: Floats) -> float:
    """The doubt about how high the outline lies that stays however well our solid seems to fit."""
    guessed = given_height(setup, shape.radius) is None
    if solid.is_flat(shape):
        steepness = np.clip((np.median(np.hypot(*slopes.T)) - 0.55) / 0.35, 0, 1)
        return float(np.hypot(DARK_WALL_SD * steepness, guessed * UNMEASURED_COIN_SD) * shape.height)
    domed = np.clip(2 * shape.roundness - 0.7, 0, 1) + 1.5 * abs(shape.taper)
    unmeasured = guessed * UNMEASURED_SD
    # A cap shows where the top is.
    return float(
        shape.height * (np.hypot(PROFILE_SD * domed, unmeasured) if shape.cap == 1 else 0.4 * unmeasured)
    )


def measure_pieces(
    sampler: Sampler, rough: Sequence[Piece], shape: Shape, setup: Setup
) -> tuple[tuple[Piece, ...], Shape]:
    """The same pieces, with their places refined and their errors worked out."""
    if not rough:
        return (), shape
    fit = measure(sampler, np.array([piece.at for piece in rough]), shape, setup)
    gaps = np.linalg.norm(fit.centres[:, None] - fit.centres, axis=-1) + np.diag(np.full(len(rough), np.inf))
    leaning = gaps.min(axis=1) < OVERLAP * fit.shape.radius
    outline_px = sampler.camera.to_image(solid.outline(sampler.camera, fit.centres, fit.shape, NORMALS[::4]))
    cut_off: Mask = sampler.in_picture(outline_px).min(axis=1) == 0
    sd = np.hypot(fit.own_sd, leaning * LEANING_SD * fit.shape.radius)
    slopes = (fit.centres - sampler.camera.position[:2]) / sampler.camera.position[2]
    parallax = slopes * _outline_height_sd(fit.shape, setup, slopes)
    shared = np.concatenate([fit.shared, parallax[:, None]], axis=1)
    pieces = tuple(
        replace(
            piece,
            at=(float(fit.centres[i, 0]), float(fit.centres[i, 1])),
            sd=float(sd[i]),
            shared=tuple((x, y) for x, y in shared[i].tolist()),
            flags=piece.flags + ("leaning",) * bool(leaning[i]) + ("cut_off",) * bool(cut_off[i]),
        )
        for i, piece in enumerate(rough)
    )
    return pieces, fit.shape


def sized_for_rules(shape: Shape, setup: Setup) -> Shape:
    """The fitted shape with the radius that decides what touches a line, which a ruler gives best."""
    radius = given_radius(setup)
    if not (radius and setup.house_mm):
        return replace(shape, radius_sd=float(np.hypot(shape.radius_sd, EDGE_BIAS * shape.radius)))
    disagreement = max(0.0, abs(shape.radius - radius) - EDGE_BIAS * radius)
    return replace(
        shape, radius=radius, radius_sd=float(np.hypot(RULER_SD_MM / setup.house_mm, disagreement))
    )
