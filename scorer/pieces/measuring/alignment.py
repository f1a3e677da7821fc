"""Moving roughly placed outlines onto the edges in the full picture."""

from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.numerics import circle_points, length
from scorer.pieces import silhouette
from scorer.pieces.measuring.edge_points import match_outlines, ridges
from scorer.pieces.measuring.measure import hidden
from scorer.pieces.measuring.radial_profiles import SEARCH_NORMALS, STEP, read_profiles, read_top_circle
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids

MAX_SHIFT = 12  # samples along a ray, so a fifth of a radius
GROWTHS = np.arange(-6, 7)  # samples, so a tenth of a radius
GROWTH_SD = 6.0  # samples; a raised rim inside the outline and a shadow outside it are round too
SAME_KIND = 0.07  # of a radius: the network's widths of two like coins differ by less
WEAK, BETTER, MAX_RETRIES = 0.55, 1.3, 3  # of the best edge strength, and of a piece's first
RESTARTS = circle_points(6, 0.35)  # piece radii
MIN_IN_VIEW = 0.45  # of an outline: a shorter arc is judged as if the rest had been seen and had no edge


def _on_ring_edge(sampler: Sampler, points: Floats, tolerance: float) -> Mask:
    """Which of (n, rays) outline points lie on a printed ring's edge and run along it."""
    distance = np.maximum(length(points), 1e-9)
    near = (np.abs(distance[..., None] - sampler.board.ring_radii) < tolerance).any(axis=-1)
    return np.asarray(near & (np.abs(silhouette.dot(points, SEARCH_NORMALS)) > 0.96 * distance))


def outline_evidence(sampler: Sampler, solids: Solids, *, crowded: bool = True) -> Floats:
    """The ridges across each outline, scaled as if all of it were in view.

    Pieces hide each other if `crowded`; otherwise they are guesses at one piece.
    """
    profiles = read_profiles(sampler, solids, SEARCH_NORMALS)
    weights = np.where(_on_ring_edge(sampler, profiles.points, 0.1 * solids.shape.radius), 0.5, 1.0)
    in_view = profiles.visible
    if crowded:
        in_view = in_view & ~hidden(sampler, profiles.points, solids)
    weights *= in_view / np.maximum(in_view.mean(axis=1, keepdims=True), MIN_IN_VIEW)
    return ridges(profiles) * weights[..., None].astype(np.float32)


def align_centres(sampler: Sampler, solids: Solids, *, crowded: bool = True) -> tuple[Solids, Floats]:
    """Each piece moved to where the most edges agree, and that edge strength, from 0 to about 2."""
    evidence = outline_evidence(sampler, solids, crowded=crowded)
    if solids.shape.top_circle:
        evidence = (evidence + ridges(read_top_circle(sampler, solids, SEARCH_NORMALS))) / 2
    shifts, strength = match_outlines(evidence, np.array([0]), MAX_SHIFT)
    return replace(solids, centres=solids.centres + shifts[:, 0] * STEP * solids.shape.radius), strength[:, 0]


def realign_weak(sampler: Sampler, solids: Solids, strength: Floats, worth: Mask) -> tuple[Solids, Floats]:
    """Tries again around the pieces with a poor outline, whose start may have been far out."""
    weak = np.flatnonzero(worth & (strength < WEAK * strength.max()))[:MAX_RETRIES]
    if not len(weak):
        return solids, strength
    starts = (solids.centres[weak, None] + RESTARTS * solids.shape.radius).reshape(-1, 2)
    tried, found = align_centres(
        sampler, Solids(solids.shape, starts, solids.scales[weak].repeat(len(RESTARTS))), crowded=False
    )
    best = found.reshape(len(weak), -1).argmax(axis=1) + len(RESTARTS) * np.arange(len(weak))
    better = found[best] > BETTER * strength[weak]
    centres, strength = solids.centres.copy(), strength.copy()
    centres[weak[better]], strength[weak[better]] = tried.centres[best[better]], found[best[better]]
    return replace(solids, centres=centres), strength


def align_widths(sampler: Sampler, solids: Solids, *, crowded: bool = True) -> tuple[Solids, Floats]:
    """The same, with each piece also grown or shrunk. Pieces of about the shape's width help each other."""
    alike = np.abs(solids.scales - 1) < SAME_KIND
    solids = replace(solids, scales=np.where(alike, (3 + solids.scales) / 4, solids.scales))
    shifts, strength = match_outlines(
        outline_evidence(sampler, solids, crowded=crowded), GROWTHS, 8, stride=2
    )
    pooled = alike @ strength / max(alike.sum(), 1)
    score = (strength + 0.5 * crowded * alike[:, None] * pooled) * np.exp(-0.5 * (GROWTHS / GROWTH_SD) ** 2)
    each, best = np.arange(len(solids)), score.argmax(axis=1)
    centres = solids.centres + shifts[each, best] * STEP * solids.shape.radius
    return replace(solids, centres=centres, scales=solids.scales + STEP * GROWTHS[best]), strength[each, best]
