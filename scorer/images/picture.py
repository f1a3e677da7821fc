"""A decoded picture."""

from dataclasses import dataclass

from calibration.arrays import Image


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright, as a viewer shows it."""

    bgr: Image
    focal_px: float | None = None  # from EXIF, in the pixels of `bgr`; a hint, since apps crop
    scale: float = 1.0  # the file's pixels to one of `bgr`; above 1 where a huge file was decoded small
    jpeg_quality: int | None = None  # estimated from the quantisation tables
    orientation: int = 1  # the EXIF orientation that was undone; a calibrated lens must follow it

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""
        return self.bgr.shape[1], self.bgr.shape[0]
