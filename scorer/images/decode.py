"""From a file as it comes to an upright sRGB picture, or one sentence on why not."""

import io
import math
import os
import stat
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from pillow_heif import open_heif, register_heif_opener

from calibration.arrays import Image
from calibration.lens.scaling import UPRIGHT_STEPS
from scorer.images import metadata
from scorer.images.colour import to_srgb
from scorer.images.picture import Picture

register_heif_opener()

FORMATS = ("PNG", "BMP", "HEIF", "AVIF", "WEBP")  # Pillow loads every plug-in to reach the last two
MAX_BYTES = 100_000_000
# For a file and its decoder: what a 1 GB Pi can spare beside live play. benchmarks/limits.py checks it.
BUDGET_BYTES = 240_000_000
MAX_SIDE_PX = 65_535  # as in a JPEG; a thread of a picture costs far more than its pixels
# Past this, a phone's pixels are finer than its lens, and cost only memory. A Pi's stills stay whole.
WORKING_PIXELS = 17_000_000
WORKING_SIDE_PX = 32_000  # OpenCV 4 warps no picture with a side past 16 bits
STRIP_PIXELS = 40_000
JPEG_START, JPEG_SCAN, JPEG_END = b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"

Rows = Callable[[int, int], Pillow.Image]  # from one row up to another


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
    with _in_words():
        return _decode(partial(_opened, content), working_pixels, content)


def picture_of(image: Pillow.Image) -> Picture:
    """The same for an image that a program has opened or made, which is left as it is."""
    with _in_words():
        image.load()
        return _decode(lambda: (image, image.width * image.height), WORKING_PIXELS)


@contextmanager
def _in_words() -> Iterator[None]:
    try:
        yield
    except PictureError:
        raise
    except UnidentifiedImageError:
        raise PictureError(
            "not_a_picture",
            "The file is not a picture, or is damaged; use a JPEG, PNG, WebP, HEIC or AVIF photo.",
        ) from None
    except (Pillow.DecompressionBombError, MemoryError):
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


def max_pixels(content: bytes) -> int:
    """The most that the budget allows in a file of this kind and length."""
    return _opened(content)[1]


def _opened(content: bytes) -> tuple[Pillow.Image, int]:
    """From its headers alone, with the most pixels that it may have."""
    file, spare_bytes = io.BytesIO(content), BUDGET_BYTES - len(content)
    if not content.startswith(JPEG_START):
        with warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning):
            image = Pillow.open(file, formats=FORMATS)
        return image, int(spare_bytes / _bytes_per_pixel(image))
    jpeg = JpegImageFile(file)  # Pillow.open would refuse 200 megapixels, however small they are decoded
    # A download may reserve its room first. libjpeg would make a picture of the zeros, without complaint.
    if content.endswith(bytes(64)) and content.find(JPEG_END, file.tell()) < 0:
        raise EOFError
    first_scan_is_whole = content.startswith(JPEG_SCAN, file.tell() - 8 - 2 * len(jpeg.layer))
    if first_scan_is_whole and "progressive" not in jpeg.info:
        return jpeg, spare_bytes * 8**2 // 4  # decoded at an eighth of its size
    # Until the last scan, libjpeg holds two bytes for each sample. Then comes the picture, at half size.
    samples = [across * down for _, across, down, _ in jpeg.layer]
    return jpeg, int(spare_bytes / (2 * sum(samples) / max(samples) + 1))


def _bytes_per_pixel(image: Pillow.Image) -> float:
    """At the decoder's peak, as measured. A phone's HEIC has a short way to RGB that others lack."""
    if (image.mode, image.info.get("bit_depth"), image.info.get("chroma")) == ("RGB", 8, 420):
        return 4.6
    by_format = {"HEIF": 5.3 * len(image.mode), "AVIF": 5 * len(image.mode), "WEBP": 18}
    return by_format.get(image.format or "", 4.75)


def _decode(
    opened: Callable[[], tuple[Pillow.Image, int]], working_pixels: int, content: bytes = b""
) -> Picture:
    image, limit = opened()  # here, so that nothing else holds it
    (width, height), quality = image.size, metadata.jpeg_quality(image)
    if max(width, height) > MAX_SIDE_PX:
        raise PictureError("too_large", f"The picture is over {MAX_SIDE_PX:,} pixels long; crop it.")
    if width * height > limit:
        raise PictureError(
            "too_large",
            f"The picture has {math.ceil(width * height / 1e6)} megapixels, and there is memory for "
            f"{limit // 10**6} in a file of its kind; save it smaller, or as a JPEG that is not progressive.",
        )
    scale = math.ceil(max(math.sqrt(width * height / working_pixels), max(width, height) / WORKING_SIDE_PX))
    decoded_scale = 1
    if image.format == "JPEG" and scale > 1:
        scale = 1 << (scale - 1).bit_length()  # libjpeg reduces by 2, 4 or 8 for nothing
        draft = image.draft(None, (max(width // scale, 1), max(height // scale, 1)))
        decoded_scale = round(width / draft[1][2]) if draft else 1
    bgr = _as_bgr(*_rows(image, content), reduce_by=scale // decoded_scale)
    orientation, focal_px = metadata.orientation(image), metadata.focal_px(image, (width, height))
    undone = metadata.orientation_undone(image) or orientation
    del image  # before turning makes another copy
    return Picture(
        _upright(bgr, orientation), focal_px / scale if focal_px else None, float(scale), quality, undone
    )


def _rows(image: Pillow.Image, content: bytes) -> tuple[Rows, tuple[int, int]]:
    """Decodes it, and gives its size. Pillow would copy a HEIC whole, and 48 megapixels would not fit."""
    if image.format != "HEIF" or not content:
        image.load()
        return lambda top, bottom: image.crop((0, top, image.width, bottom)), image.size
    heif = open_heif(content, remove_stride=False)
    samples, stride = heif.data, heif.stride

    def rows(top: int, bottom: int) -> Pillow.Image:
        part = samples[top * stride : bottom * stride]
        strip = Pillow.frombytes(heif.mode, (heif.size[0], bottom - top), part, "raw", heif.mode, stride)
        strip.info = image.info
        return strip

    return rows, heif.size


def _as_bgr(rows: Rows, size_px: tuple[int, int], *, reduce_by: int) -> Image:
    """In strips that stay in the cache. At one go, each of Pillow's conversions would copy the whole."""
    width, height = (math.ceil(side / reduce_by) for side in size_px)
    bgr, step = np.empty((height, width, 3), np.uint8), max(1, STRIP_PIXELS // width)
    for top in range(0, height, step):
        strip = rows(top * reduce_by, min((top + step) * reduce_by, size_px[1]))
        packed = to_srgb(strip, reduce_by=reduce_by).tobytes("raw", "RGBX")  # as Pillow holds it
        rgbx = np.frombuffer(packed, np.uint8).reshape(-1, width, 4)
        cv2.cvtColor(rgbx, cv2.COLOR_RGBA2BGR, bgr[top : top + step])
    return bgr


def _upright(bgr: Image, orientation: int) -> Image:
    swap, mirror_u, mirror_v = UPRIGHT_STEPS[orientation]
    if swap:
        bgr = np.asarray(cv2.transpose(bgr), np.uint8)
    if mirror_u or mirror_v:
        cv2.flip(bgr, -1 if mirror_u and mirror_v else int(mirror_u), bgr)
    return bgr
