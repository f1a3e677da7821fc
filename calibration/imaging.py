"""Reading colours out of a picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask

_LEVELS = np.arange(256) / 255
LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
LUMINANCE = np.array([0.0722, 0.7152, 0.2126], np.float32)  # of linear B, G, R
LOG = np.log(np.arange(256) + 24).astype(np.float32)  # the offset keeps noise in the dark from growing

BRIGHT_LEVEL = 230  # a dim picture is raised until its highlights reach this, so one threshold serves all
MAX_GAIN = 4.0  # beyond this there is only noise to raise


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A small, evenly exposed copy of a picture, to search in."""

    bgr: Image
    scale: int  # the picture's pixels to one of these
    gain: float
    origin_px: tuple[int, int] = (0, 0)  # of the part of the picture that it shows

    def from_full(self, pixels: Floats) -> Floats:
        return (pixels - self.origin_px + 0.5) / self.scale - 0.5

    def to_full(self, pixels: Floats) -> Floats:
        return (pixels + 0.5) * self.scale - 0.5 + self.origin_px


def make_thumbnail(bgr: Image, long_side_px: int) -> Thumbnail:
    """Shrink by a whole factor, to about the given size."""
    return shrink(bgr, max(1, round(max(bgr.shape[:2]) / long_side_px)))


def halved(bgr: Image) -> Image:
    """Without the last row or column, where their number is odd."""
    height, width = max(1, bgr.shape[0] // 2), max(1, bgr.shape[1] // 2)
    even = bgr[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def shrink(bgr: Image, scale: int) -> Thumbnail:
    scale = min(scale, *bgr.shape[:2])
    height, width = bgr.shape[0] // scale, bgr.shape[1] // scale
    if scale == 3:  # halving needs even sides
        height, width = max(height - height % 2, 1), max(width - width % 2, 1)
    small = bgr[: height * scale, : width * scale]
    if scale > 4:
        # Four samples to a pixel cost the same for any picture, and the later blur hides what they miss.
        small = np.asarray(cv2.resize(small, (2 * width, 2 * height)), np.uint8)
    if scale > 1:
        small = halved(small)
    if scale in (3, 4):
        small = np.asarray(cv2.resize(small, (width, height)), np.uint8)
    levels = np.sort(np.maximum.reduce(cv2.split(small[::8, ::8])), axis=None)
    gain = min(max(BRIGHT_LEVEL / max(int(levels[int(0.996 * levels.size)]), 1), 1.0), MAX_GAIN)
    if gain > 1:
        small = np.asarray(cv2.convertScaleAbs(small, alpha=gain), np.uint8)
    return Thumbnail(small, scale, gain)


def zoom(bgr: Image, centre_px: Floats, reach_px: float, long_side_px: int) -> Thumbnail:
    """The same for the square about a point."""
    (left, top), (right, bottom) = (
        np.maximum([centre_px - reach_px, centre_px + reach_px], 0).astype(int).tolist()
    )
    return replace(make_thumbnail(bgr[top:bottom, left:right], long_side_px), origin_px=(left, top))


def in_picture(shape: tuple[int, ...], pixels: Floats, margin_px: float = 0.0) -> Mask:
    u, v = pixels[..., 0], pixels[..., 1]
    right, bottom = shape[1] - 1 - margin_px, shape[0] - 1 - margin_px
    return np.asarray((u >= margin_px) & (v >= margin_px) & (u <= right) & (v <= bottom))


def sample(bgr: Image, pixels: Floats, interpolation: int = cv2.INTER_LINEAR) -> Image:
    """The colours at a (rows, columns, 2) grid of pixels; the border repeats outside the picture."""
    u, v = np.ascontiguousarray(pixels[..., 0], np.float32), np.ascontiguousarray(pixels[..., 1], np.float32)
    return np.asarray(cv2.remap(bgr, u, v, interpolation, borderMode=cv2.BORDER_REPLICATE), bgr.dtype)


def sample_linear(bgr: Image, pixels: Floats, *, whole_pixels: bool = False) -> Floats:
    """The same in linear light."""
    encoded = sample(bgr, pixels, cv2.INTER_NEAREST if whole_pixels else cv2.INTER_LINEAR)
    return np.asarray(cv2.LUT(encoded, LINEAR), np.float32)


def encode_jpeg(bgr: Image, quality: int = 90) -> bytes:
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()
