"""What a file says about its picture. Apps mangle this freely, so a bad value counts as none."""

import math
from typing import Any

from PIL import Image as Pillow
from PIL.ExifTags import IFD, Base

FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}
LIKELY_FOCAL_DIAGONALS = (0.2, 10.0)  # from a 9 mm to a 430 mm lens, in 35 mm terms
STANDARD_LUMA_STEPS = 3688  # the sum of the JPEG standard's luminance table, which is quality 50


def orientation(image: Pillow.Image) -> int:
    """The EXIF orientation, 1 to 8."""
    value = _number(_tags(image), Base.Orientation)
    return int(value) if 1 <= value <= 8 else 1


def orientation_undone(image: Pillow.Image) -> int | None:
    """The orientation that the HEIC decoder has already applied, if any."""
    value = image.info.get("original_orientation")
    return value if value in range(1, 9) else None


def focal_px(image: Pillow.Image, size_px: tuple[int, int]) -> float | None:
    """The focal length in the pixels of a picture of `size_px`, if it was not cropped."""
    tags, diagonal_px = _tags(image), math.hypot(*size_px)
    focal = _number(tags, Base.FocalLengthIn35mmFilm) / FULL_FRAME_DIAGONAL_MM * diagonal_px
    taken_px = math.hypot(_number(tags, Base.ExifImageWidth), _number(tags, Base.ExifImageHeight))
    if not focal and taken_px:
        unit_mm = MM_PER_RESOLUTION_UNIT.get(int(_number(tags, Base.FocalPlaneResolutionUnit)), 25.4)
        px_per_mm = _number(tags, Base.FocalPlaneXResolution) / unit_mm
        focal = _number(tags, Base.FocalLength) * px_per_mm * diagonal_px / taken_px
    lowest, highest = LIKELY_FOCAL_DIAGONALS
    return focal if lowest <= focal / diagonal_px <= highest else None


def jpeg_quality(image: Pillow.Image) -> int | None:
    """The libjpeg quality, 1 to 100, whose luminance table is as coarse as this file's."""
    table = getattr(image, "quantization", {}).get(0)
    if not table:
        return None
    percent = 100 * sum(table) / STANDARD_LUMA_STEPS
    return max(1, 100 if max(table) == 1 else round(100 - percent / 2 if percent <= 100 else 5000 / percent))


def _tags(image: Pillow.Image) -> dict[int, Any]:
    tags: dict[int, Any] = {}
    try:
        exif = image.getexif()
        tags.update(exif)
        return {**exif.get_ifd(IFD.Exif), **tags}
    except Exception:  # broken EXIF must not cost the picture
        return tags


def _number(tags: dict[int, Any], tag: int) -> float:
    """The tag's value, or 0."""
    try:
        value = float(tags[tag])
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return 0.0
    return value if math.isfinite(value) else 0.0
