"""How a piece's outline falls on the board's plane, seen from the camera.

The plane through the camera that grazes a piece cuts the board in a line `x . normal = reach`. That plane
leans by `slope = (reach - nadir . normal) / camera height`, and

    reach = centre . normal + terms(slope) . sizes

which is linear in the centre and in every size. Fitting pieces as solids is therefore linear least squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats, Indexes, Mask
from calibration.camera import Camera
from scorer.position import Piece, Shape

RADIUS, HEIGHT, SHOULDER, FOOT, CAP_RADIUS, CAP_HEIGHT = range(6)
FLAT_BELOW = 0.4  # height over radius: coins are near 0.15, and stones from 0.8 up


def is_flat(shape: Shape) -> bool:
    return shape.height < FLAT_BELOW * shape.radius


def slant(camera: Camera, shape: Shape) -> float:
    """How far behind itself a piece hides the board, in its own radii."""
    return float(np.tan(np.radians(camera.tilt_deg))) * shape.height / shape.radius


def sizes_of(shape: Shape) -> Floats:
    """The shape as the lengths that the outline is linear in."""
    half = shape.height / 2
    shoulder, foot = (half * (shape.roundness + side * shape.taper / 2) for side in (1, -1))
    cap_height = shape.height + shape.cap_rise
    top_radius = (shape.top_circle or 1.0) * shape.radius
    return np.array([shape.radius, shape.height, shoulder, foot, top_radius, cap_height])


def resized(shape: Shape, sizes: Floats, radius_sd: float) -> Shape:
    """The inverse of `sizes_of`."""
    radius, height, shoulder, foot, cap_radius, cap_height = map(float, sizes)
    height = max(height, 0.02 * radius)
    top = min(max(cap_radius / radius, 0.1), 0.99)  # a fit that strays must still have a circle on top
    return Shape(
        radius,
        height,
        roundness=(shoulder + foot) / height,
        cap=top if shape.cap < 1 else 1.0,
        groove=top if shape.groove else 0.0,
        radius_sd=radius_sd,
        taper=2 * (shoulder - foot) / height,
        cap_rise=cap_height - height,
    )


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def slope_at(camera: Camera, points: Floats, normals: Floats) -> Floats:
    return dot(points - camera.position[:2], normals) / float(camera.position[2])


def terms(slope: Floats, *, cap: bool = False) -> Floats:
    """What each size adds to the reach of the body's outline, or of the cap's rim."""
    found = np.zeros((*slope.shape, 6))
    if cap:
        found[..., CAP_RADIUS], found[..., CAP_HEIGHT] = 1, slope
        return found
    rounding = np.hypot(1, slope) - 1 - np.abs(slope)
    found[..., RADIUS], found[..., HEIGHT] = 1, np.maximum(slope, 0)
    found[..., SHOULDER], found[..., FOOT] = rounding * (slope > 0), rounding * (slope <= 0)
    return found


def grazing_circle(slope: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """The radius and height of the circle on the piece that a plane of this slope touches."""
    sizes = sizes_of(shape)
    fillet = np.where(slope > 0, sizes[SHOULDER], sizes[FOOT])
    cosine = 1 / np.hypot(1, slope)
    middle = np.where(slope > 0, shape.height - fillet, fillet)
    return shape.radius - fillet * (1 - cosine), middle + fillet * slope * cosine


def project_to_plane(camera: Camera, points: Floats, height: Floats | float) -> Floats:
    """Where raised points seem to lie on the board."""
    nadir, above = camera.position[:2], float(camera.position[2])
    return np.asarray(nadir + (points - nadir) * (above / (above - np.asarray(height)))[..., None])


def lift_from_plane(camera: Camera, points: Floats, height: Floats | float) -> Floats:
    """The inverse of `project_to_plane`."""
    share = np.asarray(height, float) / float(camera.position[2])
    return np.asarray(points - (points - camera.position[:2]) * share[..., None])


def centres_behind(camera: Camera, points: Floats, normals: Floats, shape: Shape) -> Floats:
    """The centre of the piece whose outline has this point and normal."""
    radius, height = grazing_circle(slope_at(camera, points, normals), shape)
    return lift_from_plane(camera, points, height) - radius[..., None] * normals


@dataclass(frozen=True, eq=False)
class Solids:
    """Some pieces of one shape. Coins may differ in width."""

    shape: Shape
    centres: Floats  # (n, 2)
    scales: Floats  # (n,): each piece's radius over the shape's
    is_faint: Mask | None = None  # those that are most likely not there, and so hide no other

    @classmethod
    def of_pieces(cls, shape: Shape, pieces: Sequence[Piece]) -> "Solids":
        radii = np.array([piece.radius or shape.radius for piece in pieces])
        return cls(shape, np.array([piece.at for piece in pieces]).reshape(-1, 2), radii / shape.radius)

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def radii(self) -> Floats:
        return self.shape.radius * self.scales

    def of(self, chosen: Indexes | Mask) -> "Solids":
        is_faint = None if self.is_faint is None else self.is_faint[chosen]
        return Solids(self.shape, self.centres[chosen], self.scales[chosen], is_faint)

    def reshaped(self, **sizes: float) -> "Solids":
        return replace(self, shape=replace(self.shape, **sizes))

    def outline(self, camera: Camera, normals: Floats, *, cap: bool = False) -> Floats:
        """For (k, 2) normals, the (n, k, 2) points where the outlines, or the caps' rims, seem to lie."""
        centres, shape, scales = self.centres[:, None], self.shape, self.scales[:, None, None]
        if cap:
            sizes = sizes_of(shape)
            return project_to_plane(camera, centres + scales * sizes[CAP_RADIUS] * normals, sizes[CAP_HEIGHT])
        middle = project_to_plane(camera, centres + scales * shape.radius * normals, shape.height / 2)
        radius, height = grazing_circle(slope_at(camera, middle, normals), shape)
        return project_to_plane(camera, centres + scales * radius[..., None] * normals, height)
