"""Groups arcs into concentric circles seen in perspective."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.arrays import Floats, Mask, Point
from calibration.detect.arcs import POINTS_PER_ARC, Arcs
from calibration.numerics import directions, fit_circle, length, solve_linear

SQUASH_SD = 0.12  # a tilt of 45 degrees squashes by 0.17
MAX_SQUASH = 0.7  # 80 degrees
HORIZON_SD = 0.5  # sin(tilt) / focal length, in units of one over the picture's long side
ARC_NOISE_PX = 0.3
FIT_PX, FIT_SHARE = 0.4, 0.004  # an arc belongs within this, plus this share of its length for bent boards
SEED_TURN_RAD = 0.3  # a straighter arc says too little about its centre
SEED_RADIUS_PX = 9.0
MAX_SEEDS = 10
MAX_ROUNDS, MAX_FAILURES = 7, 3
_SHIFTS = np.array(sorted(np.linspace(-0.6, 0.6, 21), key=abs))
_HAS_PRIOR = np.array([0, 0, 1, 1, 1, 1])  # nothing is assumed about the centre
_CENTRING = np.eye(POINTS_PER_ARC) - 1 / POINTS_PER_ARC  # takes an arc's mean away


@dataclass(frozen=True, eq=False)
class ConcentricCircles:
    """Circles about one centre: `rectified = squash @ d / (1 + horizon @ d)`, where `d = pixel - centre`."""

    params: Floats  # centre (2), squash (2), horizon (2)

    @staticmethod
    def face_on(centre_px: Floats) -> "ConcentricCircles":
        return ConcentricCircles(np.append(centre_px, np.zeros(4)))

    @property
    def centre_px(self) -> Point:
        return float(self.params[0]), float(self.params[1])

    @cached_property
    def rectified_from_image(self) -> Floats:
        """The (3, 3) homography to a plane in which the circles are round and about their size in pixels."""
        u, v, a, b, p, q = self.params.tolist()
        matrix = np.array([[1 + a, b, 0], [b, 1 - a, 0], [p, q, 1]])
        matrix[:, 2] -= matrix[:, :2] @ (u, v)
        return matrix

    @cached_property
    def _image_from_rectified(self) -> Floats:
        return np.linalg.inv(self.rectified_from_image)

    def shifted(self, radius: float, share: float) -> "ConcentricCircles":
        """From no horizon: the same ellipse at this radius, its centre this share along its short axis."""
        squash, angle = float(length(self.params[2:4])), math.atan2(self.params[3], self.params[2])
        short_axis, rest = directions(angle / 2), 1 - share * share
        short, long = (1 + squash) / rest, (1 - squash) / math.sqrt(rest)
        centre = self.params[:2] + share * radius / (1 + squash) * short_axis
        squashed = (short - long) / (short + long) * directions(angle)
        return ConcentricCircles(np.r_[centre, squashed, -share * short / radius * short_axis])

    def to_image(self, rectified: Floats) -> Floats:
        matrix = self._image_from_rectified
        seen = matrix[:, :2] @ rectified.reshape(-1, 2).T + matrix[:, 2:]
        return np.asarray((seen[:2] / np.maximum(seen[2], 1e-3)).T.reshape(rectified.shape))

    def polar(self, pixels: Floats) -> tuple[Floats, Floats, tuple[Floats, Floats]]:
        """Each pixel's radius and angle, and the radius's gradient in the picture."""
        radius, x, y, inverse_w = self._rectify(pixels)
        return radius, np.arctan2(y, x), self._gradient(radius * inverse_w, x, y)

    def residuals(self, arcs: Floats) -> tuple[Floats, Floats]:
        """How many pixels each arc's points lie from its own circle, and the (arcs, 6, points) Jacobian."""
        radius, x, y, inverse_w = self._rectify(arcs)
        du, dv, by_w = arcs[..., 0] - self.params[0], arcs[..., 1] - self.params[1], radius * inverse_w
        by_u, by_v = self._gradient(by_w, x, y)
        rows = np.array([radius, -by_u, -by_v, x * du - y * dv, x * dv + y * du, -by_w * du, -by_w * dv])
        rows = (rows.reshape(-1, POINTS_PER_ARC) @ _CENTRING).reshape(rows.shape)
        rows /= np.hypot(by_u, by_v) + 1e-9
        return rows[0], rows[1:].swapaxes(0, 1)

    def _rectify(self, pixels: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The radius; the direction (x, y), over the homogeneous w; and one over w."""
        u, v, a, b, p, q = self.params.tolist()
        du, dv = pixels[..., 0] - u, pixels[..., 1] - v
        inverse_w = 1 / np.maximum(1 + p * du + q * dv, 0.05)
        x, y = (1 + a) * du + b * dv, b * du + (1 - a) * dv
        size = np.sqrt(x * x + y * y) + 1e-9
        scale = inverse_w / size
        return size * inverse_w, x * scale, y * scale, inverse_w

    def _gradient(self, by_w: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        a, b, p, q = self.params[2:].tolist()
        return (1 + a) * x + b * y - by_w * p, b * x + (1 - a) * y - by_w * q


def group_arcs(arcs: Arcs, settled: Mask) -> Iterator[tuple[ConcentricCircles, Mask]]:
    """Concentric circles with their member arcs, from the most promising seeds first.

    Arcs that the caller marks in `settled` between two groups seed nothing more.
    """
    curved = (arcs.turns > SEED_TURN_RAD) & (arcs.lengths > SEED_RADIUS_PX * arcs.turns)
    promise = arcs.lengths**2 * np.minimum(arcs.turns, 2) * curved
    seeds = (seed for seed in np.argsort(-promise, kind="stable")[: curved.sum()] if not settled[seed])
    for _, seed in zip(range(MAX_SEEDS), seeds, strict=False):
        alone = ConcentricCircles.face_on(fit_circle(arcs.points[seed])[0]), np.arange(len(promise)) == seed
        grown = [
            one for start in (alone, _ellipse(arcs, seed)) if start and (one := _grow(arcs, seed, *start))
        ]
        if grown:
            yield max(grown, key=lambda one: float(arcs.lengths @ one[1]))


def refitted(circles: ConcentricCircles, rings: Floats, size_px: int) -> ConcentricCircles:
    """To (rings, POINTS_PER_ARC, 2) pixels that are known to lie on them."""
    return _fit(circles, rings, np.full(len(rings), ARC_NOISE_PX**-2), _prior(circles, size_px))[0]


def _ellipse(arcs: Arcs, seed: int) -> tuple[ConcentricCircles, Mask] | None:
    """Of the ellipses through this arc and one other, that along which most arcs run.

    From a low seat, no circle is near enough to start from.
    """
    origin, unit = arcs.points[seed].mean(axis=0), arcs.lengths[seed]
    x, y = np.moveaxis((arcs.points - origin) / unit, -1, 0)
    # (1 + a) x^2 + 2 b x y + (1 - a) y^2 + 2 d x + 2 e y + f = 0, which is linear in a, b, d, e and f
    terms = np.stack([x * x - y * y, 2 * x * y, 2 * x, 2 * y, np.ones_like(x), x * x + y * y], axis=-1)
    moments = terms.swapaxes(1, 2) @ terms
    moments += moments[seed] + 1e-9 * np.eye(6)
    conics = np.linalg.solve(moments[:, :5, :5], -moments[:, :5, 5:])[..., 0]
    conics = conics[length(conics[:, :2]) < 2 * MAX_SQUASH / (1 + MAX_SQUASH**2)]
    a, b, d, e, _ = conics.T[..., None, None]
    few = np.s_[:, :: POINTS_PER_ARC // 4 - 1]
    x, y = x[few], y[few]
    slopes = 2 * np.hypot((1 + a) * x + b * y + d, b * x + (1 - a) * y + e)
    values = np.moveaxis(terms[few][..., :5] @ conics.T + terms[few][..., 5:], -1, 0)
    members = unit * np.abs(values / slopes).mean(axis=-1) < _allowed_px(arcs)
    members &= members[:, seed, None]
    if not members.any():
        return None
    best = int((members @ arcs.lengths).argmax())
    a, b, d, e, _ = conics[best]
    centre = origin - unit * np.linalg.solve([[1 + a, b], [b, 1 - a]], [d, e])
    squash = np.array([a, b]) / (1 + math.sqrt(1 - a * a - b * b))
    face_on = ConcentricCircles(np.r_[centre, squash, 0, 0])
    radius = float(face_on.polar(arcs.points[seed])[0].mean())
    # One ellipse leaves the centre free along its short axis, so the other arcs choose.
    choices = [face_on.shifted(radius, share) for share in _SHIFTS[np.abs(_SHIFTS) < 2 * length(squash)]]
    fitting = np.array([_rms(one.residuals(arcs.points)[0]) < _allowed_px(arcs) for one in choices])
    chosen = int((fitting @ (arcs.lengths * arcs.turns)).argmax())
    return choices[chosen], members[best] | fitting[chosen]


def _allowed_px(arcs: Arcs) -> Floats:
    return FIT_PX + FIT_SHARE * arcs.lengths


def _prior(circles: ConcentricCircles, size_px: int) -> Floats:
    """The precision of each parameter. The more the circles are squashed, the nearer is the horizon."""
    squash = float(length(circles.params[2:4]))
    tan_tilt = 2 * math.sqrt(squash) / (1 - squash)
    sds = [size_px, SQUASH_SD + squash, (HORIZON_SD + tan_tilt) / size_px]
    return np.asarray(np.repeat(sds, 2) ** -2.0)


def _grow(
    arcs: Arcs, seed: int, circles: ConcentricCircles, members: Mask
) -> tuple[ConcentricCircles, Mask] | None:
    """Add, round by round, the best arc that the circles can bend to take in."""
    allowed_px, prior = _allowed_px(arcs), _prior(circles, max(arcs.edge_map.shape))
    weights = np.minimum(arcs.lengths / (4 * POINTS_PER_ARC), 1) / ARC_NOISE_PX**2
    circles, information = _fit(circles, arcs.points[members], weights[members], prior)
    before_px, after_px = _errors_px(circles, information, arcs.points, weights)
    if before_px[seed] > allowed_px[seed]:
        return None
    tried, failures = members.copy(), 0
    for _ in range(MAX_ROUNDS):
        fitting = before_px < allowed_px
        within_reach = np.flatnonzero((after_px < 1.5 * allowed_px) & ~tried & ~fitting)
        joined = members | fitting
        if len(within_reach):
            joined[within_reach[0]] = tried[within_reach[0]] = True
        elif (joined == members).all():
            break
        trial, information = _fit(circles, arcs.points[joined], weights[joined], prior)
        errors_px = _errors_px(trial, information, arcs.points, weights)
        joined &= errors_px[0] < allowed_px
        if joined[seed] and arcs.lengths @ joined > arcs.lengths @ members:
            circles, members, (before_px, after_px) = trial, joined, errors_px
        else:
            failures += 1
            if failures == MAX_FAILURES or not len(within_reach):
                break
    return (circles, members) if length(circles.params[2:4]) < MAX_SQUASH else None


def _errors_px(
    circles: ConcentricCircles, information: Floats, arcs: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Each arc's RMS residual now, and as a linear model predicts it if the arc were fitted too."""
    residuals, jacobian = circles.residuals(arcs)
    weighted = jacobian * weights[:, None, None]
    gradients = weighted @ residuals[..., None]
    steps = np.linalg.solve(information + weighted @ jacobian.swapaxes(1, 2), gradients)
    before_px = _rms(residuals)
    removed = (gradients * steps).sum(axis=(1, 2)) / (weights * POINTS_PER_ARC)
    return before_px, np.sqrt(np.maximum(before_px**2 - removed, 0))


def _fit(
    circles: ConcentricCircles, arcs: Floats, weights: Floats, prior: Floats
) -> tuple[ConcentricCircles, Floats]:
    """Gauss-Newton; also gives the information matrix."""
    for step_number in range(5):
        residuals, jacobian = circles.residuals(arcs)
        robust = weights / (1 + (_rms(residuals) / FIT_PX) ** 2) if step_number > 1 else weights
        by_param = jacobian.swapaxes(0, 1)
        weighted = (by_param * robust[:, None]).reshape(6, -1)
        information = weighted @ by_param.reshape(6, -1).T + np.diag(prior)
        gradient = weighted @ residuals.ravel() + prior * circles.params * _HAS_PRIOR
        step = solve_linear(information, gradient)
        circles = ConcentricCircles(circles.params - step)
        if step @ gradient < 3:
            break
    return circles, information


def _rms(residuals: Floats) -> Floats:
    return length(residuals) / math.sqrt(POINTS_PER_ARC)
