"""Fits one camera to points on rings and straight lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.optics import (
    BEND,
    BEND2,
    COUNT,
    FOCAL,
    PRINCIPAL,
    STRETCH_SD,
    Optics,
    homography,
    project,
    stretch,
)
from calibration.sampling import directions, length, median

BLOCK = 8  # neighbouring points, whose errors are judged together
SHARED_ERROR = 5.0  # an error that a whole block shares is taken to last for this many blocks
LEAST_NOISE_PX = 0.03
MARK_FLOOR_PX = 0.02  # of a whole mark; demosaicing and sharpening move edges by about this much
COLOUR_FLOOR_PX = 0.12  # JPEG and video keep colour at half size, and not always in register
LINE_FLOOR = 0.0001  # house radii more for a line, since a board lies less flat toward its edges
SQUARE_SD_RAD = 0.0007  # how truly a print's lines are parallel or at right angles
OUTLIER_SDS = 6.0
MOST_MODES = 8


@dataclass(frozen=True, eq=False)
class Mark:
    """Points, in order, on a ring of radius `size`, or on a line that far from the button."""

    pixels: Floats
    size: float
    angle: float | None = None  # of a line's normal
    fixed: bool = False  # the outer ring's radius is the unit; a known line's angle holds the board's turn
    in_colour: bool = False  # measured in colour, not luminance


@dataclass(frozen=True, eq=False)
class Solution:
    optics: Optics
    values: Floats
    covariance: Floats  # of `values`
    marks: tuple[Mark, ...]  # with their fitted sizes and angles
    size_sds: Floats
    residuals_px: tuple[Floats, ...]
    weights: tuple[Floats, ...]  # 0 for an outlier, up to 1

    @cached_property
    def camera(self) -> Camera:
        return self.optics.camera(self.values)

    @property
    def learned(self) -> Optics:
        """What a later picture from this camera may assume; widened, as it will show the same rings again."""
        sds = 1.5 * np.sqrt(np.abs(np.diag(self.covariance)[BEND:]))
        return Optics(self.optics.size_px, self.values[BEND:], np.minimum(sds, self.optics.sds))

    def rescaled(self, unit: float) -> "Solution":
        """The same fit with another length of the board as the unit."""
        factors = np.r_[np.full(6, 1 / unit), np.ones(COUNT - 6)]
        marks = tuple(replace(mark, size=mark.size / unit) for mark in self.marks)
        covariance = self.covariance * factors * factors[:, None]
        return replace(self, values=self.values * factors, covariance=covariance, marks=marks)

    def error_cameras(self, scale_sd: float) -> tuple[Camera, ...]:
        """The camera one standard deviation away along the directions that move pieces most.

        The projection matrix moves along its tangent, so that even a wide error acts linearly.
        """
        scaling = scale_sd * np.r_[self.values[:6], np.zeros(COUNT - 6)]
        spreads, axes = np.linalg.eigh(self.covariance + np.outer(scaling, scaling))
        roots = (axes * np.sqrt(np.maximum(spreads, 0))).T
        base = project(self.values)
        moves = (project(self.values + 1e-3 * roots) - base) * 1e3
        ring = directions(np.arange(8) * np.pi / 4)
        probes = np.array([(*point, z, 1) for r in (0.4, 1.2) for point in r * ring for z in (0, 0.14)])
        seen = probes @ base.T
        flat = seen[:, :2] / seen[:, 2:]
        shifts = probes @ moves.swapaxes(1, 2)
        effects = (shifts[..., :2] - flat * shifts[..., 2:]) / seen[:, 2:]
        off = flat - self.values[PRINCIPAL]
        r2 = (off * off).sum(axis=1, keepdims=True)
        effects += off * r2 * (roots[:, BEND, None, None] + r2 * roots[:, BEND2, None, None])
        mixes = np.linalg.svd(effects.reshape(COUNT, -1), full_matrices=False)[0].T[:MOST_MODES]
        # Each step is taken toward the higher camera, whose height stays finite however wide the error.
        mixes *= np.where(mixes @ roots[:, FOCAL] > 0, -1, 1)[:, None]
        return tuple(
            self.optics.camera(self.values + mix @ roots, base + np.tensordot(mix, moves, 1)) for mix in mixes
        )


class _Problem:
    """The unknowns are the optics' numbers, then each mark's size, then each mark's angle."""

    def __init__(self, optics: Optics, marks: Sequence[Mark]) -> None:
        self.optics, self.marks = optics, marks
        counts = [len(mark.pixels) for mark in marks]
        self.ends = np.cumsum(counts)
        self.mark = np.repeat(np.arange(len(marks)), counts)
        self.is_line = np.array([mark.angle is not None for mark in marks])
        self.on_line = self.is_line[self.mark]
        self.points = (np.concatenate([mark.pixels for mark in marks]) - optics.middle_px) / optics.unit_px
        self.start = np.array([mark.size for mark in marks] + [mark.angle or 0.0 for mark in marks])
        self.rows = np.arange(len(self.mark))

    def residuals(self, unknowns: Floats) -> tuple[Floats, Floats, Floats]:
        """In pixels; with their derivatives, and the change of the numbers that only turns the board."""
        bend, bend2 = unknowns[BEND], unknowns[BEND2]
        du, dv = (self.points - unknowns[PRINCIPAL]).T
        bent_r2 = du * du + dv * dv
        scale = np.ones_like(du)
        for _ in range(3 if abs(bend) > 0.01 else 2):
            r2 = bent_r2 * scale * scale
            slope = np.maximum(1 + r2 * (3 * bend + 5 * bend2 * r2), 0.2)
            scale = scale - (scale * (1 + r2 * (bend + bend2 * r2)) - 1) / slope
        u, v = du * scale + unknowns[10], dv * scale + unknowns[11]
        g = unknowns
        near = 1 / (g[6] * u + g[7] * v + 1)
        x, y = (g[0] * u + g[1] * v + g[2]) * near, (g[3] * u + g[4] * v + g[5]) * near
        sizes, angles = unknowns[COUNT:].reshape(2, -1)
        radius = np.sqrt(x * x + y * y) + 1e-12
        nx = np.where(self.on_line, np.cos(angles)[self.mark], x / radius)
        ny = np.where(self.on_line, np.sin(angles)[self.mark], y / radius)
        along = nx * x + ny * y
        by_u, by_v = (
            (nx * g[0] + ny * g[3] - along * g[6]) * near,
            (nx * g[1] + ny * g[4] - along * g[7]) * near,
        )
        to_px = self.optics.unit_px / np.sqrt(by_u * by_u + by_v * by_v)

        slopes = np.zeros((len(unknowns), len(u)))
        terms = np.stack([u * near, v * near, near])
        slopes[0:3], slopes[3:6], slopes[6:8] = nx * terms, ny * terms, -along * terms[:2]
        outward = by_u * du + by_v * dv
        slopes[BEND] = -outward * scale * r2 / slope
        slopes[BEND2] = slopes[BEND] * r2
        shrink = 2 * outward * (bend + 2 * bend2 * r2) * scale**3 / slope
        slopes[10], slopes[11] = by_u * (1 - scale) + shrink * du, by_v * (1 - scale) + shrink * dv
        slopes[COUNT + self.mark, self.rows] = -1
        slopes[COUNT + len(sizes) + self.mark, self.rows] = nx * y - ny * x
        turn = np.zeros(len(unknowns))
        turn[:2], turn[3:5] = -g[3:5], g[:2]
        return (along - sizes[self.mark]) * to_px, slopes * to_px, turn / (turn @ turn)

    def weigh(self, residuals: Floats, house_px: float, settling: bool) -> tuple[Floats, Floats]:
        """Each point's robust weight, and its inverse variance allowing for what neighbours share.

        While the fit is settling, shared errors may yet be the camera's, and so are not held against a mark.
        """
        robust, precision = np.empty(len(residuals)), np.empty(len(residuals))
        sizes = np.abs(residuals)
        usual = 1.48 * float(median(sizes[~self.on_line]))
        for number, end in enumerate(self.ends):
            part = slice(end - len(self.marks[number].pixels), end)
            own = 1.48 * float(median(sizes[part]))
            spread = max(
                min(own, 3 * usual) if not self.is_line[number] else own, 0.7 * usual, LEAST_NOISE_PX
            )
            weight = robust[part] = np.maximum(1 - (sizes[part] / (OUTLIER_SDS * spread)) ** 2, 0) ** 2
            starts = np.arange(0, len(weight), BLOCK)
            sums, totals = np.add.reduceat(weight * residuals[part], starts), np.add.reduceat(weight, starts)
            blocks = float((sums**2 / (totals + 1e-9)).sum() / (totals.sum() + 1e-9))
            shared = 0 if settling else max(blocks - spread**2 / BLOCK, 0)
            floor = COLOUR_FLOOR_PX if self.marks[number].in_colour else MARK_FLOOR_PX
            floor += self.is_line[number] * LINE_FLOOR * house_px
            precision[part] = 1 / (
                max(spread, own) ** 2 + BLOCK * SHARED_ERROR * shared + len(weight) * floor**2
            )
        return robust, precision

    def beliefs(self, unknowns: Floats, turn: Floats, settling: bool) -> tuple[Floats, Floats]:
        """The priors as residuals in standard deviations, with their derivatives."""
        count, marks = len(unknowns), len(self.marks)
        identity = np.eye(count)
        sds = self.optics.sds.copy()
        sds[1] += 0.3 * abs(unknowns[BEND] - self.optics.means[0])
        stretches = stretch(unknowns[:COUNT] + 1e-6 * np.eye(COUNT + 1, COUNT, -1)) / STRETCH_SD
        off = np.concatenate([(unknowns[BEND:COUNT] - self.optics.means) / sds, stretches[0]])
        slopes = np.zeros((7, count))
        slopes[:5] = identity[BEND:COUNT] / sds[:, None]
        slopes[5:, :COUNT] = (stretches[1:] - stretches[0]).T * 1e6
        squares = off**2
        squares[2:4], squares[5:] = squares[2:4].sum(), squares[5:].sum()
        if sds[4] > 0.1:  # a belief this wide needs no way out
            squares[4] = 0
        if not self.is_line.any():  # to rings alone, distortion looks much like other ring radii
            squares[:2] /= 4
        elif settling:
            squares[0] += 60
        squares[0] *= off[0] < 1  # lenses bend far only one way; the other way, it is the board that is bent
        give = _heavy_tail(squares)
        offs, rows = [off * give], [slopes * give[:, None]]

        # Turning the board changes no ring, so a known line holds the turn, or else it stays as it is.
        held = any(mark.fixed and mark.angle is not None for mark in self.marks)
        offs.append(np.zeros(1))
        rows.append(turn[None] * (1 if held else 1e5))
        fixed = np.array([mark.fixed for mark in self.marks])
        firm = np.concatenate(
            [np.where(fixed & ~self.is_line, 1e7, 1), np.where(fixed, 1 / SQUARE_SD_RAD, 1)]
        )
        offs.append((unknowns[COUNT:] - self.start) * firm)
        rows.append(identity[COUNT:] * firm[:, None])
        lines = COUNT + marks + np.flatnonzero(self.is_line)
        if len(lines) > 1:
            skew = (unknowns[lines[1:]] - unknowns[lines[0]] + np.pi / 4) % (np.pi / 2) - np.pi / 4
            give = _heavy_tail((skew / SQUARE_SD_RAD) ** 2) / SQUARE_SD_RAD
            offs.append(skew * give)
            rows.append((identity[lines[1:]] - identity[lines[0]]) * give[:, None])
        return np.concatenate(offs), np.concatenate(rows)


def _heavy_tail(squares: Floats) -> Floats:
    """A belief that the picture contradicts gives way: crops, wide lenses and bad prints all happen."""
    give: Floats = 1 / np.sqrt(1 + squares / 4)
    return give


def solve(optics: Optics, values: Floats, marks: Sequence[Mark], steps: int) -> Solution:
    """Robust Gauss-Newton from `values`; stops early once a step is well within the uncertainty."""
    problem = _Problem(optics, marks)
    unknowns = np.concatenate([values, problem.start])
    house_px = optics.unit_px / np.sqrt(abs(np.linalg.det(homography(values)[:2, :2])))
    for number in range(steps):
        settling = number < 2 and bool(problem.is_line.any())
        if number == 1:
            unknowns[FOCAL] = optics.likeliest_focal(unknowns[:COUNT])
        residuals, slopes, turn = problem.residuals(unknowns)
        robust, precision = problem.weigh(residuals, house_px, settling)
        off, rows = problem.beliefs(unknowns, turn, settling)
        weighted = slopes * (robust * precision)
        known = weighted @ slopes.T + rows.T @ rows
        pull = weighted @ residuals + rows.T @ off
        step = np.linalg.solve(known, pull)
        step /= max(1, abs(step[FOCAL]) / 0.3, abs(step[BEND]) / 0.1, float(length(step[PRINCIPAL])) / 0.2)
        unknowns = unknowns - step
        residuals = residuals - step @ slopes
        if step @ pull < 0.3 and number and not settling:
            break
    covariance = np.linalg.inv(known)
    sizes, angles = unknowns[COUNT:].reshape(2, -1)
    fitted = tuple(
        replace(mark, size=float(size), angle=None if mark.angle is None else float(angle))
        for mark, size, angle in zip(marks, sizes, angles, strict=True)
    )
    size_sds = np.sqrt(np.abs(np.diag(covariance)[COUNT : COUNT + len(marks)]))
    parts = tuple(np.split(residuals, problem.ends[:-1])), tuple(np.split(robust, problem.ends[:-1]))
    return Solution(optics, unknowns[:COUNT], covariance[:COUNT, :COUNT], fitted, size_sds, *parts)
