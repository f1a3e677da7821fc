"""Using a calibrated lens with pictures of another size, or taken with the camera turned.

A stored lens describes the sensor's own rows and columns. A phone tags a photo with the turn that makes
it upright, and held flat over a table it picks that turn almost at random.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Floats
from calibration.camera import Lens

# For each EXIF orientation, what makes the stored picture upright: swap the axes, then mirror u, then v.
UPRIGHT_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
OPPOSITE = {6: 8, 8: 6}  # every other orientation undoes itself


def lens_for(lens: Lens | None, size_px: tuple[int, int], orientation: int = 1) -> Lens | None:
    """The lens for an upright picture of (width, height), or None where it cannot show the same field."""
    if lens is None:
        return None
    (u, v), turned_size_px = turned(lens.principal_px, lens.size_px, orientation)
    return replace(lens, size_px=turned_size_px, principal_px=(float(u), float(v))).resized(size_px)


def turned(pixels: ArrayLike, size_px: tuple[int, int], orientation: int) -> tuple[Floats, tuple[int, int]]:
    """Where (..., 2) stored pixels lie in the upright picture, and that picture's size."""
    swap, *mirror = UPRIGHT_STEPS[orientation]
    points = np.asarray(pixels, dtype=float)
    if swap:
        points, size_px = points[..., ::-1], size_px[::-1]
    return np.where(mirror, np.subtract(size_px, 1) - points, points), size_px


def unturned(pixels: ArrayLike, size_px: tuple[int, int], orientation: int) -> tuple[Floats, tuple[int, int]]:
    """The inverse of `turned`."""
    return turned(pixels, size_px, OPPOSITE.get(orientation, orientation))
