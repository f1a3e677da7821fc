"""From any pixel format and colour profile to 8-bit sRGB."""

import io
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image as Pillow

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

BACKDROP = (255, 255, 255)  # what a viewer shows behind transparent pixels
SAME_AS_SRGB_LEVELS = 2  # a profile that moves no colour further than this is not worth a pass


def to_srgb(image: Pillow.Image, *, reduce_by: int = 1) -> Pillow.Image:
    """The picture as a viewer shows it, in mode RGB. Reducing comes first, to spare time and memory."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        image = Pillow.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.has_transparency_data:
        image = _converted(image, "RGBA")
    elif image.mode not in ("CMYK", "L"):
        image = _converted(image, "RGB")
    if reduce_by > 1:
        image = image.reduce(reduce_by)
    if image.mode == "RGBA":
        flat = Pillow.new("RGB", image.size, BACKDROP)
        flat.paste(image, mask=image)
        image = flat
    transform = _transform(profile, image.mode) if profile and image.mode != "L" else None
    if transform is None:
        return _converted(image, "RGB")
    return transform.apply_in_place(image) if image.mode == "RGB" else transform.apply(image)


def _converted(image: Pillow.Image, mode: str) -> Pillow.Image:
    return image if image.mode == mode else image.convert(mode)


@lru_cache(maxsize=4)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """From an ICC profile to sRGB; None where the profile is sRGB already, or is of no use."""
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            ImageCms.getOpenProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        probe = np.array([list(product((40, 128, 215), repeat=3))], dtype=np.uint8)
        moved = np.asarray(transform.apply(Pillow.fromarray(probe)), dtype=int) - probe
        if np.abs(moved).max() <= SAME_AS_SRGB_LEVELS:
            return None
    return transform
