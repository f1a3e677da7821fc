"""Estimating the shape of a set's pieces from a few of them."""

from dataclasses import replace
from itertools import product

import numpy as np

from scorer.config import TableConfig
from scorer.pieces import colours, silhouette
from scorer.pieces.measuring.alignment import MAX_SHIFT, align_centres
from scorer.pieces.measuring.edge_points import match_outlines, ridges
from scorer.pieces.measuring.faces import faces
from scorer.pieces.measuring.measure import measure
from scorer.pieces.measuring.priors import given_height, given_radius
from scorer.pieces.measuring.radial_profiles import (
    REACH,
    SEARCH_NORMALS,
    STEP,
    read_groove,
    read_profiles,
    read_top_circle,
)
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids
from scorer.position import Shape

CAP_RADII = np.linspace(0.45, 0.9, 16)  # piece radii
GREY_BODY = 0.35  # around a cap, less than this share of some circle is in the team's colour
DEFAULT_GROOVE = 0.72  # piece radii; the search runs from 0.5 to 0.86, short of the bevel
GROOVE_GROWTHS = np.arange(-12, 9)
GROOVE_DEPTH, GROOVE_EVIDENCE = 0.03, 0.35  # in log light, and the share of a circle that is so deep
# Roundness and taper, from a drum to a dome.
SIDES = ((0.35, 0.0), (0.6, 0.0), (0.85, 0.1), (0.6, 0.6), (0.8, 0.8), (1.05, 0.5))
GROWTHS = np.arange(-4, 5)  # samples along a ray, so up to 7% of the radius
CAP_GROWTHS, BODY_GROWTHS = np.arange(-6, 7), np.arange(-10, 17)
MAX_CAP = 0.88  # piece radii; any wider, and its rim would pass for the body's outline
HEIGHTS, BODY_SIDES = np.linspace(0.7, 1.4, 9), (0.55, 0.8, 1.0)  # piece radii, and roundness
OVERHEAD_DEG = 12  # from nearer the vertical, a rough shape gives the same outline as a fitted one
GIVEN_RADIUS_SD, NETWORK_RADIUS_SD = 0.07, 0.2  # piece radii


def _cap(sampler: Sampler, stones: Solids) -> float:
    """The share of their radius at which these stones' colour stops; 1 if it reaches their edge."""
    shape, face = stones.shape, faces(sampler, stones)[0][:, None, None]
    rings = CAP_RADII[:, None, None] * shape.radius * SEARCH_NORMALS
    pixels = sampler.camera.to_image(stones.centres[:, None, None] + rings, shape.height)
    hsv = colours.balanced_hsv(sampler.read(pixels, sampler.level_for(shape.radius / 24)), sampler.white)
    # Dark granite takes the cap's hue in a blurred picture, but little of its strength.
    vivid = hsv[..., 1] * hsv[..., 2] > (face[..., 1] * face[..., 2] - 0.15) * 0.45
    share = np.median((colours.alike(hsv, face) & vivid).mean(axis=-1), axis=0)
    if share.min() > GREY_BODY or share[0] < 0.5:
        return 1.0
    falling = slice(int(share.argmin()), None, -1)
    halfway = (share[0] + share.min()) / 2
    return float(np.interp(halfway, np.maximum.accumulate(share[falling]), CAP_RADII[falling]))


def _best_side(sampler: Sampler, stones: Solids) -> Solids:
    """The side and radius with the most edges along them, and the centres that go with those."""
    profiles = read_profiles(sampler, stones, SEARCH_NORMALS)
    evidence, samples = ridges(profiles), np.arange(profiles.edge.shape[-1])
    tried = []
    for roundness, taper in SIDES:
        other = stones.reshaped(roundness=roundness, taper=taper)
        # Another taper mostly shifts the outline, so we take that shift out and let the centres have it.
        moved = silhouette.dot(
            other.outline(sampler.camera, SEARCH_NORMALS) - profiles.points, SEARCH_NORMALS
        )
        shift = 2 * moved @ SEARCH_NORMALS / len(SEARCH_NORMALS)
        steps = np.rint((moved - shift @ SEARCH_NORMALS.T) / profiles.step).astype(np.intp)
        bent = np.take_along_axis(evidence, (samples + steps[..., None]).clip(0, samples[-1]), axis=-1)
        shifts, totals = match_outlines(bent, GROWTHS, reach=8, stride=2)
        best = int(totals.sum(axis=0).argmax())
        other = other.reshaped(radius=stones.shape.radius + float(GROWTHS[best]) * profiles.step)
        centres = stones.centres - shift + shifts[:, best] * profiles.step
        tried.append((float(totals[:, best].sum()), replace(other, centres=centres)))
    return max(tried, key=lambda one: one[0])[1]


def _on_their_caps(sampler: Sampler, stones: Solids) -> Solids:
    """The stones moved until their caps lie on the caps in the picture, and those caps' size."""
    shape, evidence = stones.shape, ridges(read_top_circle(sampler, stones, SEARCH_NORMALS))
    shifts, totals = match_outlines(evidence, CAP_GROWTHS, MAX_SHIFT, stride=2)
    best = int(totals.sum(axis=0).argmax())
    moved = replace(stones, centres=stones.centres + shifts[:, best] * STEP * shape.radius)
    return moved.reshaped(cap=shape.cap + STEP * float(CAP_GROWTHS[best]))


def _best_body(sampler: Sampler, stones: Solids, config: TableConfig) -> Solids:
    """The height, side and radius with the most edges along them, under caps that stay where they show.

    Grey granite has a poor outline, and a fit that starts from a wrong height keeps it.
    """
    camera, shape, profiles = sampler.camera, stones.shape, read_profiles(sampler, stones, SEARCH_NORMALS)
    evidence, caps = ridges(profiles), silhouette.project_to_plane(camera, stones.centres, shape.height)
    scales = 1 + STEP * BODY_GROWTHS
    expected = (given_radius(config) or shape.radius) / shape.radius
    radius_sd = GIVEN_RADIUS_SD if given_radius(config) else NETWORK_RADIUS_SD
    prior = np.exp(-0.5 * ((scales - expected) / radius_sd) ** 2) * (shape.cap / scales < MAX_CAP)
    heights = [shape.height] if given_height(config, shape.radius) else HEIGHTS * shape.radius
    tried = []
    for height, roundness in product(heights, BODY_SIDES):
        centres = silhouette.lift_from_plane(camera, caps, height)
        other = replace(stones, centres=centres).reshaped(height=float(height), roundness=roundness)
        moved = (
            silhouette.dot(other.outline(camera, SEARCH_NORMALS) - profiles.points, SEARCH_NORMALS)
            / profiles.step
        )
        samples = (np.rint(moved).astype(np.intp)[..., None] + REACH + BODY_GROWTHS).clip(0, 2 * REACH)
        totals = np.take_along_axis(evidence, samples, axis=-1).mean(axis=(0, 1)) * prior
        scale = float(scales[totals.argmax()])
        tried.append(
            (float(totals.max()), other.reshaped(radius=scale * shape.radius, cap=shape.cap / scale))
        )
    return max(tried, key=lambda one: one[0])[1]


def stone_shape(sampler: Sampler, stones: Solids, config: TableConfig) -> Shape:
    """The side, cap and sizes of these stones, from a guess at their radius and height."""
    if (cap := _cap(sampler, stones)) < 1:
        stones = _best_body(sampler, _on_their_caps(sampler, stones.reshaped(cap=cap)), config)
    else:
        stones = _best_side(sampler, stones)
    if sampler.camera.tilt_deg < OVERHEAD_DEG:
        return stones.shape
    return measure(sampler, align_centres(sampler, stones)[0], config).solids.shape


def coin_shape(sampler: Sampler, coins: Solids) -> Shape:
    """Their shape, with the dark ring that they have on their faces, if they have one."""
    lines = read_groove(sampler, coins.reshaped(groove=DEFAULT_GROOVE), SEARCH_NORMALS).sharpness
    depth = np.median(match_outlines(np.tanh(lines / GROOVE_DEPTH), GROOVE_GROWTHS, reach=4)[1], axis=0)
    groove = DEFAULT_GROOVE + STEP * float(GROOVE_GROWTHS[depth.argmax()])
    return replace(coins.shape, groove=groove if depth.max() > GROOVE_EVIDENCE else 0.0)
