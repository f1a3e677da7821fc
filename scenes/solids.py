"""The shapes of pieces, and where rays meet them. A solid's own frame has its base on z = 0."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from scenes.colours import Array
from scenes.scene import Shape

SHOULDER_STEPS = 7
SEAM_MM = 1e-4  # neighbouring bands overlap by this, so that no ray slips between them
MISS = -1


@dataclass(frozen=True)
class Rod:
    """A cylinder with round ends."""

    start: Array
    end: Array
    radius: float

    def nearest(self, origin: Array, rays: Array) -> tuple[Array, Array]:
        """For unit rays (3, n): the length to their closest approach to the axis, and the offset there."""
        axis = (self.end - self.start).astype(origin.dtype)
        offset = origin - self.start[:, None].astype(origin.dtype)
        slant, ahead = axis @ rays, (offset * rays).sum(0)
        share = np.clip((axis @ offset - ahead * slant) / np.maximum(axis @ axis - slant**2, 1e-9), 0, 1)
        length = share * slant - ahead
        return length, offset + length * rays - share * axis[:, None]


@dataclass(frozen=True)
class Hits:
    part: Array  # the profile's band; after the bands come the rods; or MISS
    point: Array  # (3, n)
    normal: Array


@dataclass(frozen=True, eq=False)
class Solid:
    profile: Array  # (radius, height) rows from the base's rim to the axis, turned about z
    smooth: bool = False  # whether the bands are shaded as one curve
    rods: tuple[Rod, ...] = ()
    cut: Shape | None = None  # a coin whose sides or hole are cut out of the disc

    @property
    def bands(self) -> int:
        return len(self.profile) - 1

    @cached_property
    def hulls(self) -> list[Array]:
        """Points (n, 3) on each convex part."""
        angle = np.linspace(0, 2 * np.pi, 36, endpoint=False)
        rims = [
            np.stack([r * np.cos(angle), r * np.sin(angle), 0 * angle + z], 1) for r, z in self.profile[:-1]
        ]
        if self.cut:
            rims = [rim * np.stack([*[_rim(self.cut, angle)] * 2, 1 + 0 * angle], 1) for rim in rims]
        ball = np.array(
            [[x, y, z] for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1) if x or y or z]
        )
        ball = ball / np.linalg.norm(ball, axis=1, keepdims=True)
        rods = [np.vstack([rod.start + rod.radius * ball, rod.end + rod.radius * ball]) for rod in self.rods]
        return [np.vstack(rims[:: 2 if self.smooth else 1]), *rods]

    @cached_property
    def _normals(self) -> tuple[Array, Array]:
        """Outward (radial, vertical) normals at the start and the end of each band."""
        run = np.diff(self.profile, axis=0)
        flat = np.stack([run[:, 1], -run[:, 0]], 1) / np.linalg.norm(run, axis=1, keepdims=True)
        start, end = flat.copy(), flat.copy()
        if self.smooth:
            start[1:-1] = end[:-2] = (flat[:-2] + flat[1:-1]) / 2
        return start, end

    def meet(self, origin: Array, rays: Array, precision: DTypeLike = np.float64) -> Hits:
        """Unit rays (3, n) from one point."""
        start = origin[:, None] - (origin @ rays) * rays  # restarted beside the solid, for precision
        start, profile = start.astype(precision), self.profile.tolist()
        rays = rays.astype(precision)
        (x, y, z), (dx, dy, dz) = start, rays
        across, toward, away = dx * dx + dy * dy, x * dx + y * dy, x * x + y * y
        nearest, part = np.full_like(x, np.inf), np.full(x.shape, MISS)
        with np.errstate(divide="ignore", invalid="ignore"):
            for band, ((r0, z0), (r1, z1)) in enumerate(pairwise(profile)):
                if z0 == z1:
                    length = (z0 - z) / dz
                    square = away + length * (2 * toward + length * across)
                    met = (square <= (r0 + SEAM_MM) ** 2) & (square >= r1**2)
                else:
                    flare = (r1 - r0) / (z1 - z0)
                    radius, growth = r0 + flare * (z - z0), flare * dz
                    a, b = across - growth * growth, toward - radius * growth
                    length = (-b - (1 if z1 > z0 else -1) * np.sqrt(b * b - a * (away - radius * radius))) / a
                    met = np.abs(z + length * dz - (z0 + z1) / 2) <= abs(z1 - z0) / 2 + SEAM_MM
                met &= length < nearest
                np.copyto(nearest, length, where=met)
                np.copyto(part, band, where=met)
        point = start + np.where(part == MISS, 0, nearest) * rays
        normal = self._band_normals(np.maximum(part, 0), point)
        for number, rod in enumerate(self.rods, self.bands):
            length, offset = rod.nearest(start, rays)
            depth = rod.radius**2 - (offset * offset).sum(0)
            back = np.sqrt(np.maximum(depth, 0))
            which = np.flatnonzero((depth > 0) & (length - back < nearest))
            nearest[which], part[which] = (length - back)[which], number
            point[:, which] = start[:, which] + nearest[which] * rays[:, which]
            normal[:, which] = (offset[:, which] - back[which] * rays[:, which]) / rod.radius
        if self.cut:
            self._cut_out(self.cut, Hits(part, point, normal), rays)
        return Hits(part, point, normal)

    def _cut_out(self, coin: Shape, hits: Hits, rays: Array) -> None:
        """A ray that met metal which is cut away goes on to the wall of the cut, or to the board."""

        def on_metal(point: Array) -> Array:
            out = np.hypot(point[0], point[1]) / coin.radius_mm
            return np.asarray((out >= coin.hole) & (out <= _rim(coin, np.arctan2(point[1], point[0])) + 1e-3))

        gone = (hits.part != MISS) & ~on_metal(hits.point)
        wall = gone & on_metal(hits.point - rays * hits.point[2] / np.minimum(rays[2], -1e-3))
        hits.part[gone], hits.part[wall] = MISS, 1
        hits.normal[:, wall] = -rays[:, wall] * np.array([[1], [1], [0]])

    def _band_normals(self, band: Array, point: Array) -> Array:
        start, end, profile = (part.astype(point.dtype) for part in (*self._normals, self.profile))
        radial, up = start[:, 0][band], start[:, 1][band]
        if self.smooth:
            rise = np.diff(profile[:, 1])
            share = np.clip((point[2] - profile[:, 1][band]) / np.where(rise, rise, 1)[band], 0, 1)
            radial, up = radial + share * (end - start)[:, 0][band], up + share * (end - start)[:, 1][band]
        radial = radial / np.sqrt(point[0] ** 2 + point[1] ** 2 + 1e-12)
        return np.stack([radial * point[0], radial * point[1], up])

    @cached_property
    def sky_hidden(self) -> tuple[Array, Array]:
        """Distances from the axis, and the share of an even sky that the body hides from the ground."""
        widest, tall = self.profile.max(0)
        outer = self.profile[: np.argmax(self.profile[:, 1]) + 1]
        heights = np.linspace(1e-3, tall, 24)
        radii = np.interp(heights, outer[:, 1], outer[:, 0])
        distance = outer[0, 0] + (widest - outer[0, 0] + 2.5 * tall) * np.linspace(0.02, 1, 48) ** 2
        bearing = (np.arange(64) + 0.5)[:, None, None] / 64 * np.pi
        chord = radii**2 - (distance[:, None] * np.sin(bearing)) ** 2
        half, middle = np.sqrt(np.maximum(chord, 0)), distance[:, None] * np.cos(bearing)
        blocked = (chord > 0) & (middle + half > 0)
        highest = np.where(blocked, heights**2 / (heights**2 + np.maximum(middle - half, 0) ** 2), 0).max(2)
        lowest = np.where(blocked, heights**2 / (heights**2 + (middle + half) ** 2), 1).min(2)
        hidden = np.maximum(highest - lowest, 0).mean(0)
        return distance, hidden - hidden[-1]


def _rim(coin: Shape, angle: Array) -> Array:
    """The outline's distance from the centre, as a share of the greatest."""
    if not coin.sides:
        return np.ones_like(angle)
    if coin.scalloped:
        return np.asarray(0.96 + 0.04 * np.cos(coin.sides * angle))
    half = np.pi / coin.sides
    straight = np.cos(half) / np.cos(angle % (2 * half) - half)
    return np.asarray((1 + straight) / 2 if coin.sides % 2 else straight)  # odd ones have curved sides


@lru_cache(maxsize=16)
def solid_of(shape: Shape) -> Solid:
    radius, height = shape.radius_mm, shape.height_mm
    if shape.kind == "coin":
        cut = max(shape.bevel, 0.01) * height
        rim = [(radius - cut, 0), (radius, cut), (radius, height - cut), (radius - cut, height), (0, height)]
        return Solid(np.array(rim), cut=shape if shape.sides or shape.hole else None)

    def quarter(flat_mm: float, rise_mm: float, steps: int) -> Array:
        angle, power = np.linspace(0, 0.46 * np.pi, steps + 1), 2 / shape.squareness
        out, up = np.cos(angle) ** power, np.sin(angle) ** power
        out = (out - out[-1]) / (1 - out[-1])
        return np.stack([flat_mm + (radius - flat_mm) * out, shape.belly * height + rise_mm * up / up[-1]], 1)

    lower = quarter(shape.foot * radius, -shape.belly * height, 3)[:0:-1]
    upper = quarter(shape.top * radius, (1 - shape.belly) * height, SHOULDER_STEPS)
    thick = 0.13 * radius
    knee = np.array([-0.36 * radius, 0, height + 2.1 * thick])
    post = Rod(np.array([-0.36 * radius, 0, height - thick]), knee, thick)
    grip = Rod(knee, np.array([0.46 * radius, 0, height + 2.3 * thick]), thick)
    return Solid(
        np.vstack([lower, upper, [0, upper[-1, 1]]]), smooth=True, rods=(post, grip) if shape.handle else ()
    )


def _mug() -> Solid:
    wall = [(34, 0), (39, 6), (40, 86), (39, 88), (37, 88), (36, 86), (36, 70), (0, 70)]
    bends = np.array([[40.0, 0, 70], [62, 0, 66], [62, 0, 30], [40, 0, 20]])
    return Solid(np.array(wall, float), rods=tuple(Rod(bends[n], bends[n + 1], 5) for n in range(3)))


MUG = _mug()
