"""From a file as it comes to an upright sRGB picture, or one sentence on why not."""

import io
import math
import os
import stat
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow

from calibration.arrays import Image
from calibration.lens import UPRIGHT_STEPS
from scorer.pictures import metadata
from scorer.pictures.colour import to_srgb
from scorer.pictures.formats import PictureError, open_lazily
from scorer.pictures.picture import Picture

__all__ = ["MAX_BYTES", "MAX_PIXELS", "PictureError", "read_picture"]

MAX_BYTES = 100_000_000
MAX_PIXELS = 110_000_000
# Past this, a phone's pixels are finer than its lens, and cost only memory. A Pi's stills stay whole.
WORKING_PIXELS = 17_000_000
WORKING_SIDE_PX = 32_000  # OpenCV 4 warps no picture with a side past 16 bits
STRIP_PIXELS = 40_000
JPEG_END = b"\xff\xd9"


def read_picture(source: str | os.PathLike[str] | bytes, *, working_pixels: int = WORKING_PIXELS) -> Picture:
    """Decode a file or its contents, reduced by a whole factor to at most `working_pixels`."""
    content = source if isinstance(source, bytes) else _read_file(Path(source))
    _check_length(len(content))
    try:
        return _decode(content, working_pixels)
    except PictureError:
        raise
    except MemoryError:
        raise PictureError(
            "too_large", "There is not enough memory for this picture; save it at a smaller size."
        ) from None
    except Exception as fault:  # the decoders raise a dozen unrelated types on bad data
        raise PictureError(
            "damaged", "The picture is cut short or damaged; copy or download it again."
        ) from fault


def _read_file(path: Path) -> bytes:
    try:
        facts = path.stat()
        if stat.S_ISDIR(facts.st_mode):
            raise PictureError("folder", "This is a folder, not a picture; name the pictures themselves.")
        _check_length(facts.st_size)
        with path.open("rb") as file:
            return file.read(facts.st_size or MAX_BYTES + 1)  # a pipe has no size
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise PictureError("not_found", "There is no such file; check the name and the folder.") from None
    except OSError as fault:
        cause = (fault.strerror or "unknown cause").lower()
        raise PictureError(
            "unreadable", f"The file cannot be opened ({cause}); check that other programs can open it."
        ) from None


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise PictureError(
            "too_large", f"The file is over the limit of {MAX_BYTES // 10**6} MB; save it at a smaller size."
        )


def _decode(content: bytes, working_pixels: int) -> Picture:
    file = io.BytesIO(content)
    image: Pillow.Image = open_lazily(file)
    # A download may reserve its room first. libjpeg would make a picture of the zeros, without complaint.
    if image.format == "JPEG" and content.endswith(bytes(64)) and content.find(JPEG_END, file.tell()) < 0:
        raise EOFError
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise PictureError(
            "too_large",
            f"The picture has {math.ceil(width * height / 1e6)} megapixels, over the limit of "
            f"{MAX_PIXELS // 10**6}; save it at a smaller size.",
        )
    quality = metadata.jpeg_quality(image)
    scale = math.ceil(max(math.sqrt(width * height / working_pixels), max(width, height) / WORKING_SIDE_PX))
    decoded_scale = 1
    if image.format == "JPEG" and scale > 1:
        scale = 1 << (scale - 1).bit_length()  # libjpeg reduces by 2, 4 or 8 for nothing
        draft = image.draft(None, (max(width // scale, 1), max(height // scale, 1)))
        decoded_scale = round(width / draft[1][2]) if draft else 1
    image.load()
    orientation, focal_px = metadata.orientation(image), metadata.focal_px(image, (width, height))
    undone = metadata.orientation_undone(image) or orientation
    image = to_srgb(image, reduce_by=scale // decoded_scale)
    bgr = _upright(_as_bgr(image), orientation)
    return Picture(bgr, focal_px / scale if focal_px else None, float(scale), quality, undone)


def _as_bgr(image: Pillow.Image) -> Image:
    """In strips that stay in the cache. At one go, Pillow's two full copies cost more than decoding does."""
    width, height = image.size
    bgr, rows = np.empty((height, width, 3), np.uint8), max(1, STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height)))
        cv2.cvtColor(np.asarray(strip), cv2.COLOR_RGB2BGR, bgr[top : top + rows])
    return bgr


def _upright(bgr: Image, orientation: int) -> Image:
    swap, mirror_u, mirror_v = UPRIGHT_STEPS[orientation]
    if swap:
        bgr = cv2.transpose(bgr)
    if mirror_u or mirror_v:
        bgr = cv2.flip(bgr, -1 if mirror_u and mirror_v else int(mirror_u), bgr)
    return bgr
