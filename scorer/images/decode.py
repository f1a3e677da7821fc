"""From a file as it comes to an upright sRGB picture, or one sentence on why not."""

import io
import math
import os
import stat
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from pillow_heif import register_heif_opener

from calibration.arrays import Image
from calibration.lens.scaling import UPRIGHT_STEPS
from scorer.images import metadata
from scorer.images.colour import to_srgb
from scorer.images.picture import Picture

register_heif_opener()

FORMATS = ("JPEG", "PNG", "BMP", "HEIF", "AVIF", "WEBP")  # Pillow loads every plug-in to reach the last two
MAX_BYTES = 100_000_000
MAX_PIXELS = 110_000_000
# These decoders hold the picture several times over. At each limit they take about 500 MB of a 1 GB Pi.
MAX_PIXELS_BY_FORMAT = {"HEIF": 52_000_000, "AVIF": 52_000_000, "WEBP": 26_000_000}
# Past this, a phone's pixels are finer than its lens, and cost only memory. A Pi's stills stay whole.
WORKING_PIXELS = 17_000_000
WORKING_SIDE_PX = 32_000  # OpenCV 4 warps no picture with a side past 16 bits
STRIP_PIXELS = 40_000
JPEG_END = b"\xff\xd9"


class PictureError(Exception):
    """The file cannot be used. `reason` is a fixed word, and `message` one sentence for a person."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


def read_picture(source: str | os.PathLike[str] | bytes, *, working_pixels: int = WORKING_PIXELS) -> Picture:
    """Decode a file or its contents, reduced by a whole factor to at most `working_pixels`."""
    content = source if isinstance(source, bytes) else _read_file(Path(source))
    _check_length(len(content))
    if not content:
        raise PictureError("empty", "The file is empty; copy or download it again.")
    try:
        return _decode(content, working_pixels)
    except PictureError:
        raise
    except UnidentifiedImageError:
        raise PictureError(
            "not_a_picture",
            "The file is not a picture, or is damaged; use a JPEG, PNG, WebP, HEIC or AVIF photo.",
        ) from None
    except Pillow.DecompressionBombError:
        raise PictureError(
            "too_large",
            f"The picture is over the limit of {MAX_PIXELS // 10**6} megapixels; save it at a smaller size.",
        ) from None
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


def _check_size(image: Pillow.Image) -> None:
    pixels, limit = image.width * image.height, MAX_PIXELS_BY_FORMAT.get(image.format or "", MAX_PIXELS)
    if pixels > limit:
        advice = " for its format; save it as a JPEG, or" if limit < MAX_PIXELS else "; save it"
        raise PictureError(
            "too_large",
            f"The picture has {math.ceil(pixels / 1e6)} megapixels, over the limit of {limit // 10**6}"
            f"{advice} at a smaller size.",
        )


def _decode(content: bytes, working_pixels: int) -> Picture:
    file = io.BytesIO(content)
    # Pillow warns of sizes that are within our limit.
    with warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning):
        image = Pillow.open(file, formats=FORMATS)
    _check_size(image)
    is_jpeg = isinstance(image, JpegImageFile)  # also MPO, whose first picture is a plain JPEG
    # A download may reserve its room first. libjpeg would make a picture of the zeros, without complaint.
    if is_jpeg and content.endswith(bytes(64)) and content.find(JPEG_END, file.tell()) < 0:
        raise EOFError
    (width, height), quality = image.size, metadata.jpeg_quality(image)
    scale = math.ceil(max(math.sqrt(width * height / working_pixels), max(width, height) / WORKING_SIDE_PX))
    decoded_scale = 1
    if is_jpeg and scale > 1:
        scale = 1 << (scale - 1).bit_length()  # libjpeg reduces by 2, 4 or 8 for nothing
        draft = image.draft(None, (max(width // scale, 1), max(height // scale, 1)))
        decoded_scale = round(width / draft[1][2]) if draft else 1
    image.load()
    orientation, focal_px = metadata.orientation(image), metadata.focal_px(image, (width, height))
    undone = metadata.orientation_undone(image) or orientation
    bgr = _upright(_as_bgr(image, reduce_by=scale // decoded_scale), orientation)
    return Picture(bgr, focal_px / scale if focal_px else None, float(scale), quality, undone)


def _as_bgr(image: Pillow.Image, *, reduce_by: int) -> Image:
    """In strips that stay in the cache. At one go, each of Pillow's conversions would copy the whole."""
    width, height = (math.ceil(side / reduce_by) for side in image.size)
    bgr, rows = np.empty((height, width, 3), np.uint8), max(1, STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = image.crop((0, top * reduce_by, image.width, min((top + rows) * reduce_by, image.height)))
        packed = to_srgb(strip, reduce_by=reduce_by).tobytes("raw", "RGBX")  # as Pillow holds it
        rgbx = np.frombuffer(packed, np.uint8).reshape(-1, width, 4)
        cv2.cvtColor(rgbx, cv2.COLOR_RGBA2BGR, bgr[top : top + rows])
    return bgr


def _upright(bgr: Image, orientation: int) -> Image:
    swap, mirror_u, mirror_v = UPRIGHT_STEPS[orientation]
    if swap:
        bgr = np.asarray(cv2.transpose(bgr), np.uint8)
    if mirror_u or mirror_v:
        cv2.flip(bgr, -1 if mirror_u and mirror_v else int(mirror_u), bgr)
    return bgr
