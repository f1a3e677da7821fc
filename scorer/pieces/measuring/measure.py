"""Measuring pieces whose rough places are known."""

from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.numerics import circle_points, length
from scorer.config import TableConfig
from scorer.pieces import silhouette
from scorer.pieces.measuring.edge_points import EdgePoints, find_edge_points
from scorer.pieces.measuring.fit import CircleObservations, Fit, camera_effects, fit_pieces
from scorer.pieces.measuring.priors import EDGE_BIAS, RULER_SD_MM, given_radius, shape_prior
from scorer.pieces.measuring.radial_profiles import NORMALS, RadialProfiles, read_profiles, read_top_circle
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids
from scorer.position import Shape

RAY_SD_PX = 0.3  # one ray's error across a lit edge between two colours
RAY_SD_RADII = 0.006  # bevels and moulding do not shrink when the picture has more pixels
# What is added to that error, in multiples of it, where only the light changes and where a shadow falls.
UNTINTED, IN_SHADOW, UNTINTED_IN_SHADOW = 1.0, 0.5, 2.0
EDGE_SHIFT, TOP_SHIFT = 1.0, 0.5  # the size of the biases that rays share, in the same multiples
MIN_EDGE = 0.3  # how sure a ray must be of an edge to be used
WINDOWS = (3.5, 2.0)  # samples around the expected edge, in the first pass and the second
SAME_SIZE = 0.025  # of a radius: light and blur make two coins of one kind differ this much


def hidden(sampler: Sampler, points: Floats, solids: Solids) -> Mask:
    """Which of each piece's (n, k) points lie behind another piece, or too near one to be told from it."""
    shape, centres = solids.shape, solids.centres
    near = (
        length(centres[:, None] - centres) < 1.1 * (solids.radii[:, None] + solids.radii) + 1.5 * shape.height
    )
    np.fill_diagonal(near, False)
    if solids.is_faint is not None:
        near &= solids.is_faint[:, None] | ~solids.is_faint
    found = np.zeros(points.shape[:2], bool)
    first, second = np.nonzero(near)
    if len(first):
        normals = circle_points(16)
        reach = silhouette.dot(solids.outline(sampler.camera, normals), normals)
        clear = (points[first] @ normals.T - reach[second, None]).max(axis=-1)
        from_camera = length(centres - sampler.camera.position[:2])
        in_front = (from_camera[first] < from_camera[second] - shape.radius) & (not silhouette.is_flat(shape))
        touching = clear < 2 / sampler.px_per_radius
        np.logical_or.at(found, first, touching & ~(in_front[:, None] & (clear < -0.1 * shape.radius)))
    return found


def _biases(found: EdgePoints, cap: bool) -> Floats:
    """The ways in which light and compression move edges. The fit learns how much, from all the pieces."""
    biases = np.zeros((*found.tint.shape, 7))
    if cap:
        # A raised or sunken circle is lit from one side, which shifts it as a whole.
        biases[..., 5:] = NORMALS * TOP_SHIFT
        return biases
    shadow, plain = np.tanh(2 * np.maximum(found.shadow, 0)), 1 - found.tint
    contrast = np.tanh(found.contrast)
    causes = [contrast, plain, shadow * found.tint, shadow * plain * 2, plain * contrast]
    biases[..., :5] = np.stack(causes, axis=-1) * EDGE_SHIFT
    return biases


def _observe(
    sampler: Sampler, profiles: RadialProfiles, solids: Solids, window: float, cap: bool, effects: Floats
) -> CircleObservations:
    expected = solids.outline(sampler.camera, NORMALS, cap=cap)
    found = find_edge_points(profiles, silhouette.dot(expected - profiles.points, NORMALS), window)
    unit = float(np.hypot(RAY_SD_PX * sampler.effective_blur, RAY_SD_RADII * solids.shape.radius))
    shaded = np.tanh(2 * np.maximum(found.shadow, 0)) * (not cap)
    sd = unit * (1 + (1 - found.tint) * (UNTINTED + UNTINTED_IN_SHADOW * shaded) + IN_SHADOW * shaded)
    usable = found.edge > MIN_EDGE
    if not cap or silhouette.is_flat(solids.shape):
        usable &= ~hidden(sampler, expected, solids)
    return CircleObservations(
        profiles.points + found.offset[..., None] * NORMALS,
        np.where(usable, sd / np.sqrt(found.edge + 1e-6), np.inf),
        cap,
        found.tint * usable,
        np.concatenate([effects, unit * _biases(found, cap)], axis=-1),
    )


def _with_common_size(solids: Solids) -> tuple[Solids, Mask]:
    """The pieces, those of the commonest width given just that, and which of them keep their own."""
    alike = np.abs(solids.scales[:, None] / solids.scales - 1) < SAME_SIZE
    common = alike[alike.sum(axis=1).argmax()]
    radius = float(solids.radii[common].mean())
    scales = np.where(common, 1.0, solids.radii / radius)
    return Solids(replace(solids.shape, radius=radius), solids.centres, scales), ~common


def measure(sampler: Sampler, solids: Solids, config: TableConfig) -> Fit:
    """Fit pieces that are each within a tenth of a radius of their given centres."""
    circles = {False: read_profiles(sampler, solids, NORMALS)}
    if solids.shape.top_circle:
        circles[True] = read_top_circle(sampler, solids, NORMALS)
    effects = {cap: camera_effects(sampler.board, solids, cap=cap) for cap in circles}

    def fitted(start: Solids, own_size: Mask, window: float) -> Fit:
        observed = [_observe(sampler, one, start, window, cap, effects[cap]) for cap, one in circles.items()]
        return fit_pieces(sampler.camera, observed, start, own_size, shape_prior(start.shape, config))

    # Any coin may be of another kind; stones come from one mould.
    first = fitted(solids, np.full(len(solids), silhouette.is_flat(solids.shape)), WINDOWS[0])
    return fitted(*_with_common_size(first.solids), WINDOWS[1])


def sized_for_rules(shape: Shape, config: TableConfig) -> Shape:
    """The fitted shape with the radius that decides what touches a line, which a ruler gives best."""
    radius = given_radius(config)
    if not (radius and config.house_mm):
        return replace(shape, radius_sd=float(np.hypot(shape.radius_sd, EDGE_BIAS * shape.radius)))
    disagreement = max(0.0, abs(shape.radius - radius) - EDGE_BIAS * radius)
    radius_sd = float(np.hypot(RULER_SD_MM / config.house_mm, disagreement))
    return replace(shape, radius=radius, radius_sd=radius_sd)
