"""Telling a change of the light from a change of what it falls on."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Mask

# In lifted levels. A shadow changes brightness alone, softly, and by less than `DEEPEST_SHADOW`.
TINT, EDGE, DEEPEST_SHADOW = 8.0, 12.0, 55.0
# From B, G and R to brightness and two measures of tint.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [2 / 3, -1 / 3, -1 / 3], [0, 0.58, -0.58]], np.float32)
SAMPLES = 2500
FIT_ROUNDS = 3
# Keeps a colour that a hand happens to cover from being mapped wildly; in squared grey levels.
STIFFNESS = 3e3
GRID = 12  # the gain is smooth, so it is worked out on this many points a side


@dataclass(frozen=True, eq=False)
class Relighting:
    """A gain that bends gently across the board, and a mixing of channels for a lamp of another colour."""

    gain: Floats  # (height, width, 3)
    mixing: Floats  # (3, 4)

    def __call__(self, view: Floats) -> Floats:
        return cv2.max(cv2.add(cv2.multiply(view, self.gain), cv2.transform(view, self.mixing)), (0.0,) * 4)  # type: ignore[call-overload,no-any-return,unused-ignore]


def _bends(x: Floats, y: Floats) -> Floats:
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)


def relighting(old: Floats, new: Floats, usable: Mask) -> Relighting:
    """The change that turns most of `old` into `new`. Hands, pieces and shadows are outvoted."""
    height, width = usable.shape
    step = max(1, int(np.sqrt(cv2.countNonZero(usable) / SAMPLES)))
    rows, columns = (index * step for index in np.nonzero(usable[::step, ::step]))
    if len(rows) < GRID:
        return Relighting(np.ones_like(old), np.zeros((3, 4)))
    before, after = old[rows, columns].astype(float), new[rows, columns].astype(float)
    bends = _bends(2 * (columns + 0.5) / width - 1, 2 * (rows + 0.5) / height - 1)
    plain = np.median((after + 1) / (before + 1), axis=0)
    target = (after - before * plain).T
    shared = np.hstack([before, np.full((len(rows), 1), 100.0)])
    terms = np.stack([np.hstack([bends * before[:, [channel]], shared]) for channel in range(3)])
    misfit = target
    for _ in range(FIT_ROUNDS):
        error = np.abs(misfit).max(axis=0)
        weights = 1 / (1 + (error / (2 * np.median(error) + 0.5)) ** 2) ** 2
        weighted = (terms * weights[:, None]).transpose(0, 2, 1)
        normal = weighted @ terms + STIFFNESS * np.eye(terms.shape[2])
        solved = np.linalg.solve(normal, weighted @ target[..., None])
        misfit = target - (terms @ solved)[..., 0]
    ticks = 2 * (np.arange(GRID) + 0.5) / GRID - 1
    gain = _bends(*np.meshgrid(ticks, ticks)) @ solved[:, :6, 0].T + plain
    return Relighting(cv2.resize(gain.astype(np.float32), (width, height)), solved[:, 6:, 0] * (1, 1, 1, 100))


def usual_change(new: Floats, old: Floats) -> Floats:
    """The change of each channel that most of the picture shares, which is the exposure's."""
    changes = np.sort((new[4::12, 4::12].astype(np.float32) - old[4::12, 4::12]).reshape(-1, 3), axis=0)
    median: Floats = changes[len(changes) // 2]
    return median


def not_shadow(change: Floats, offset: Floats, noise: float, soft_px: int) -> tuple[Mask, Floats]:
    """Where a change of lifted levels is a thing and not a shadow, and by how much the tint differs.

    `offset` is the usual change, `noise` scales the thresholds, and a shadow's edge is wider than `soft_px`.
    """
    matrix = np.hstack([OPPONENTS, -(OPPONENTS @ offset)[:, None]])
    light, blueness, greenness = cv2.split(cv2.transform(change, matrix))
    depth = np.abs(light)
    # A shadow takes the same share from each channel, which the toe of the scale tints a little.
    tint = cv2.scaleAdd(depth, -0.2, cv2.magnitude(blueness, greenness))
    edge = cv2.absdiff(light, cv2.blur(light, (soft_px, soft_px)))
    foreign = (tint > TINT * noise) | (cv2.min(edge, depth) > EDGE * noise) | (depth > DEEPEST_SHADOW)
    return cv2.morphologyEx(foreign.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)), tint
