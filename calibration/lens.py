"""Using a calibrated lens with pictures of another size."""

from calibration.camera import Lens

SAME_SHAPE = 0.005  # aspect ratios within this show the same field; sizes are rounded to whole pixels


def lens_for(lens: Lens | None, size_px: tuple[int, int]) -> Lens | None:
    """The lens for a picture of `size_px` (width, height), or None where it cannot be the same field.

    A picture on its side gets None too: nothing says which way the camera was turned.
    """
    if lens is None or lens.size_px == size_px:
        return lens
    across, down = size_px[0] / lens.size_px[0], size_px[1] / lens.size_px[1]
    if abs(across / down - 1) > SAME_SHAPE:
        return None
    u, v = lens.principal_px
    principal_px = ((u + 0.5) * across - 0.5, (v + 0.5) * down - 0.5)
    return Lens(size_px, lens.focal_px * (across + down) / 2, principal_px, lens.k1, lens.k2)
