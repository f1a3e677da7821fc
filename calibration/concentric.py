"""Gathers arcs into families of concentric circles seen in perspective."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calibration.arcs import POINTS_PER_ARC, Arcs
from calibration.arrays import Floats, Mask

SQUASH_SD = 0.12  # a tilt of 45 degrees squashes by 0.17
HORIZON_SD = 0.5  # sin(tilt) / focal length, in units of one over the picture's long side
ARC_NOISE_PX = 0.3
FIT_PX, FIT_SHARE = 0.4, 0.004  # an arc belongs within this, plus this share of its length for bent boards
SEED_TURN_RAD = 0.45  # a straighter arc says too little about its centre
SEED_RADIUS_PX = 9.0
MOST_SEEDS = 10
MOST_ROUNDS, MOST_FAILURES = 7, 3


_BELIEVED = np.array([0, 0, 1, 1, 1, 1])  # nothing is assumed about the centre


@dataclass(frozen=True, eq=False)
class Family:
    """Circles about one centre: `flat = squash @ d / (1 + horizon @ d)`, where `d = pixel - centre`."""

    values: Floats  # centre (2), squash (2), horizon (2)

    def flat_from_image(self) -> Floats:
        """The (3, 3) homography to a plane in which the circles are round and about their size in pixels."""
        u, v, a, b, p, q = self.values
        matrix: Floats = np.array([[1 + a, b, 0], [b, 1 - a, 0], [p, q, 1]])
        matrix[:, 2] -= matrix[:, :2] @ (u, v)
        return matrix

    def to_image(self, flat: Floats) -> Floats:
        back = np.linalg.inv(self.flat_from_image())
        seen = flat @ back[:, :2].T + back[:, 2]
        pixels: Floats = seen[..., :2] / np.maximum(seen[..., 2:], 1e-3)
        return pixels

    def polar(self, pixels: Floats) -> tuple[Floats, Floats, Floats]:
        """Each pixel's radius, its angle, and the radius's derivatives by `values`."""
        u, v, a, b, p, q = self.values
        du, dv = pixels[..., 0] - u, pixels[..., 1] - v
        near = 1 / np.maximum(1 + p * du + q * dv, 0.05)
        x, y = (1 + a) * du + b * dv, b * du + (1 - a) * dv
        size = np.sqrt(x * x + y * y) + 1e-9
        radius = size * near
        x, y, far = x * near / size, y * near / size, radius * near
        slopes = np.empty((*radius.shape, 6))
        slopes[..., 0] = far * p - (1 + a) * x - b * y
        slopes[..., 1] = far * q - b * x - (1 - a) * y
        slopes[..., 2], slopes[..., 3] = x * du - y * dv, x * dv + y * du
        slopes[..., 4], slopes[..., 5] = -far * du, -far * dv
        return radius, np.arctan2(y, x), slopes

    def misfit(self, arcs: Floats) -> tuple[Floats, Floats]:
        """How far, in pixels, each arc's points lie from the arc's own circle, with derivatives."""
        radius, _, slopes = self.polar(arcs)
        per_px = np.hypot(slopes[..., 0], slopes[..., 1]) + 1e-9
        mean = np.full((1, arcs.shape[1]), 1 / arcs.shape[1])
        return (radius - radius @ mean.T) / per_px, (slopes - mean @ slopes) / per_px[..., None]


def families(arcs: Arcs, settled: Mask) -> Iterator[tuple[Family, Mask]]:
    """Families with their member arcs, from the most promising seeds first.

    Arcs that the caller marks in `settled` between two families seed nothing more.
    """
    size = max(arcs.edge_map.shape)
    prior = np.array([1e-3, 1e-3, *[1 / SQUASH_SD] * 2, *[size / HORIZON_SD] * 2]) ** 2
    curved = (arcs.turns > SEED_TURN_RAD) & (arcs.lengths > SEED_RADIUS_PX * arcs.turns)
    promise = arcs.lengths**2 * np.minimum(arcs.turns, 2) * curved
    tried = 0
    for seed in np.argsort(-promise, kind="stable")[: int(curved.sum())]:
        if settled[seed]:
            continue
        tried += 1
        if tried > MOST_SEEDS:
            return
        grown = _grow(arcs, int(seed), prior)
        if grown is not None:
            yield grown


def _grow(arcs: Arcs, seed: int, prior: Floats) -> tuple[Family, Mask] | None:
    """Add, round by round, the best arc that the family can bend to take in."""
    allowed_px = FIT_PX + FIT_SHARE * arcs.lengths
    weights = np.minimum(arcs.lengths / (4 * POINTS_PER_ARC), 1) / ARC_NOISE_PX**2
    points = arcs.points[seed]
    circle = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(1), None)[0]
    members = np.arange(len(weights)) == seed
    family, known = _fit(Family(np.r_[circle[:2], 0, 0, 0, 0]), arcs.points[members], weights[members], prior)
    if _rms(family.misfit(points[None])[0])[0] > allowed_px[seed]:
        return None
    tried, failures = members.copy(), 0
    for _ in range(MOST_ROUNDS):
        misfit, slopes = family.misfit(arcs.points)
        turned = slopes.transpose(0, 2, 1) * weights[:, None, None]
        pull = turned @ misfit[..., None]
        eased = (pull * np.linalg.solve(known + turned @ slopes, pull)).sum(axis=(1, 2))
        before_px = _rms(misfit)
        after_px = np.sqrt(np.maximum(before_px**2 - eased / (weights * POINTS_PER_ARC), 0))
        fitting = before_px < allowed_px
        open_arcs = np.flatnonzero((after_px < 1.5 * allowed_px) & ~tried & ~fitting)
        joined = members | fitting
        if len(open_arcs):
            joined[open_arcs[0]] = tried[open_arcs[0]] = True
        elif (joined == members).all():
            break
        trial, trial_known = _fit(family, arcs.points[joined], weights[joined], prior)
        joined[joined] = _rms(trial.misfit(arcs.points[joined])[0]) < allowed_px[joined]
        if joined[seed] and arcs.lengths @ joined > arcs.lengths @ members:
            family, known, members = trial, trial_known, joined
        else:
            failures += 1
            if failures == MOST_FAILURES or not len(open_arcs):
                break
    return (family, members) if np.hypot(*family.values[2:4]) < 0.45 else None


def _fit(family: Family, arcs: Floats, weights: Floats, prior: Floats) -> tuple[Family, Floats]:
    """Gauss-Newton; also gives the information matrix."""
    for step_number in range(5):
        misfit, slopes = family.misfit(arcs)
        robust = weights / (1 + (_rms(misfit) / FIT_PX) ** 2) if step_number > 1 else weights
        weighted = (slopes * robust[:, None, None]).reshape(-1, 6).T
        known = weighted @ slopes.reshape(-1, 6) + np.diag(prior)
        pull = weighted @ misfit.ravel() + prior * family.values * _BELIEVED
        step = np.linalg.solve(known, pull)
        family = Family(family.values - step)
        if step @ pull < 3:
            break
    return family, known


def _rms(misfit: Floats) -> Floats:
    rms: Floats = np.sqrt(np.einsum("ij,ij->i", misfit, misfit) / misfit.shape[1])
    return rms
