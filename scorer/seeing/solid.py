"""How a piece's outline falls on the board's plane, seen from the camera.

The plane through the camera that grazes a piece cuts the board in a line `x . normal = reach`. That plane
leans by `slope = (reach - nadir . normal) / camera height`, and

    reach = centre . normal + terms(slope) . sizes

which is linear in the centre and in every size. Fitting pieces as solids is therefore linear least squares.
"""

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from scorer.position import Shape

RADIUS, HEIGHT, SHOULDER, FOOT, CAP_RADIUS, CAP_HEIGHT = range(6)
FLAT_BELOW = 0.4  # height over radius: coins are near 0.15, and stones from 0.8 up


def is_flat(shape: Shape) -> bool:
    return shape.height < FLAT_BELOW * shape.radius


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
    return Shape(
        radius,
        height,
        roundness=(shoulder + foot) / height,
        cap=cap_radius / radius if shape.cap < 1 else 1.0,
        groove=cap_radius / radius if shape.groove else 0.0,
        radius_sd=radius_sd,
        taper=2 * (shoulder - foot) / height,
        cap_rise=cap_height - height,
    )


def directions(count: int) -> Floats:
    angles = (np.arange(count) + 0.5) * (2 * np.pi / count)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]
    return product


def slope_at(camera: Camera, points: Floats, normals: Floats) -> Floats:
    slope: Floats = dot(points - camera.position[:2], normals) / camera.position[2]
    return slope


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


def cast(camera: Camera, points: Floats, height: Floats | float) -> Floats:
    """Where raised points seem to lie on the board."""
    nadir, above = camera.position[:2], camera.position[2]
    seen: Floats = nadir + (points - nadir) * (above / (above - np.asarray(height)))[..., None]
    return seen


def outline(camera: Camera, centres: Floats, shape: Shape, normals: Floats, *, cap: bool = False) -> Floats:
    """For (n, 2) centres and (k, 2) normals, the (n, k, 2) points where the outline seems to lie."""
    centres = centres[:, None]
    if cap:
        sizes = sizes_of(shape)
        return cast(camera, centres + sizes[CAP_RADIUS] * normals, sizes[CAP_HEIGHT])
    middle = cast(camera, centres + shape.radius * normals, shape.height / 2)
    radius, height = grazing_circle(slope_at(camera, middle, normals), shape)
    return cast(camera, centres + radius[..., None] * normals, height)


def centres_behind(
    camera: Camera, points: Floats, normals: Floats, shape: Shape, *, cap: bool = False
) -> Floats:
    """The inverse of `outline`: the centre of the piece whose outline has this point and normal."""
    if cap:
        radius, height = sizes_of(shape)[[CAP_RADIUS, CAP_HEIGHT], None]
    else:
        radius, height = grazing_circle(slope_at(camera, points, normals), shape)
    lifted = points - (points - camera.position[:2]) * (height / camera.position[2])[..., None]
    centres: Floats = lifted - radius[..., None] * normals
    return centres
