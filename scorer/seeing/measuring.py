"""Measuring pieces whose rough places are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.pictures.picture import Picture
from scorer.position import Piece, Shape
from scorer.seeing import solid
from scorer.seeing.beliefs import EDGE_BIAS, RULER_SD_MM, belief_about, given_radius
from scorer.seeing.fitting import Fit, Readings, fit_pieces
from scorer.seeing.rims import NORMALS, Rims, cross, read_rims
from scorer.seeing.sampling import Sampler
from scorer.setup import Setup

# One ray's error in pixels, where the material changes and where only the light does.
RAY_SD_PX, UNTINTED_RAY_SD_PX = 0.3, 0.8
RAY_SD_RADII = 0.006  # bevels and moulding do not shrink when the picture has more pixels
OVERLAP = 1.9  # radii between two centres; any nearer, and one piece lies on the other
LEANING_SD = 0.03  # piece radii: a leaning coin is raised and foreshortened, and we fit it as lying flat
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


def _readings(
    sampler: Sampler, rims: Rims, centres: Floats, shape: Shape, window: float, cap: bool
) -> Readings:
    expected = solid.outline(sampler.camera, centres, shape, NORMALS, cap=cap)
    found = cross(rims, solid.dot(expected - rims.points, NORMALS), window)
    pixel = max(1.0, sampler.board.blur_px) / sampler.px_per_radius
    sd = np.hypot(RAY_SD_PX * pixel, RAY_SD_RADII * shape.radius)
    sd = sd * (1 + (UNTINTED_RAY_SD_PX / RAY_SD_PX - 1) * (1 - found.tint)) / np.sqrt(found.edge + 1e-6)
    usable = (found.edge > (0.3)) & (
        (found.tint > 0.3) if cap else ~hidden_rays(sampler, expected, centres, shape)
    )
    return Readings(rims.points + found.offset[..., None] * NORMALS, np.where(usable, sd, np.inf), cap)


def measure(sampler: Sampler, centres: Floats, shape: Shape, setup: Setup) -> Fit:
    """Fit pieces that are each within a tenth of a radius of their given centres."""
    belief, has_cap = belief_about(shape, setup), shape.cap < 1
    circles = [(cap, read_rims(sampler, centres, shape, cap=cap)) for cap in (False, True)[: 1 + has_cap]]
    for window in WINDOWS:
        readings = [_readings(sampler, rims, centres, shape, window, cap) for cap, rims in circles]
        fit = fit_pieces(sampler.board, readings, centres, shape, belief)
        fit = replace(fit, shape=fit.shape if has_cap else replace(fit.shape, cap=1.0))
        centres, shape = fit.centres, fit.shape
    return fit


def measure_pieces(
    sampler: Sampler, picture: Picture, rough: Sequence[Piece], shape: Shape, setup: Setup
) -> tuple[tuple[Piece, ...], Shape]:
    """The same pieces, with their places refined and their errors worked out."""
    radius = given_radius(setup)
    if not rough:
        return (), shape
    fit = measure(sampler, np.array([piece.at for piece in rough]), shape, setup)
    gaps = np.linalg.norm(fit.centres[:, None] - fit.centres, axis=-1) + np.diag(np.full(len(rough), np.inf))
    leaning = gaps.min(axis=1) < OVERLAP * fit.shape.radius
    outline_px = sampler.camera.to_image(solid.outline(sampler.camera, fit.centres, fit.shape, NORMALS[::4]))
    cut_off = ~sampler.in_picture(outline_px).all(axis=1)
    sd = np.hypot(fit.own_sd, leaning * LEANING_SD * fit.shape.radius)
    pieces = tuple(
        replace(
            piece,
            at=(float(fit.centres[i, 0]), float(fit.centres[i, 1])),
            sd=float(sd[i]),
            shared=tuple((x, y) for x, y in fit.shared[i].tolist()),
            flags=piece.flags + ("leaning",) * bool(leaning[i]) + ("cut_off",) * bool(cut_off[i]),
        )
        for i, piece in enumerate(rough)
    )
    if radius and setup.house_mm:
        # For the rules, a ruler gives the size better than an outline does.
        return pieces, replace(fit.shape, radius=radius, radius_sd=RULER_SD_MM / setup.house_mm)
    return pieces, replace(
        fit.shape, radius_sd=float(np.hypot(fit.shape.radius_sd, EDGE_BIAS * fit.shape.radius))
    )
