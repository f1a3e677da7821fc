"""Reading colours out of a picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask

_LEVELS = np.arange(256) / 255
LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
LUMINANCE = np.array([0.0722, 0.7152, 0.2126], np.float32)  # of linear B, G, R

BRIGHT_LEVEL = 230  # a dim picture is raised until its highlights reach this, so one threshold serves all
MAX_GAIN = 4.0  # beyond this there is only noise to raise


@dataclass(frozen=True, eq=False)
class Reduced:
    """A small, evenly exposed copy of a picture, to search in."""

    bgr: Image
    scale: int  # the picture's pixels to one of these
    gain: float
    origin_px: tuple[int, int] = (0, 0)  # of the part of the picture that it shows

    def from_full(self, pixels: Floats) -> Floats:
        return (pixels - self.origin_px + 0.5) / self.scale - 0.5

    def to_full(self, pixels: Floats) -> Floats:
        return (pixels + 0.5) * self.scale - 0.5 + self.origin_px


def reduce(bgr: Image, long_side_px: int) -> Reduced:
    """Shrink by a whole factor, to about the given size."""
    scale = max(1, min(round(max(bgr.shape[:2]) / long_side_px), min(bgr.shape[:2])))
    height, width = bgr.shape[0] // scale, bgr.shape[1] // scale
    small = bgr[: height * scale, : width * scale]
    if scale > 1:
        # Four samples to a pixel cost the same for any picture, and the later blur hides what they miss.
        if scale > 2:
            small = cv2.resize(small, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
        small = cv2.resize(small, (width, height), interpolation=cv2.INTER_AREA)
    levels = np.sort(small[::8, ::8].max(axis=2), axis=None)
    gain = float(np.clip(BRIGHT_LEVEL / max(int(levels[int(0.996 * levels.size)]), 1), 1, MAX_GAIN))
    return Reduced(cv2.convertScaleAbs(small, alpha=gain), scale, gain)


def zoom(bgr: Image, centre_px: Floats, reach_px: float, long_side_px: int) -> Reduced:
    """The same for the square about a point."""
    (left, top), (right, bottom) = (
        np.maximum([centre_px - reach_px, centre_px + reach_px], 0).astype(int).tolist()
    )
    return replace(reduce(bgr[top:bottom, left:right], long_side_px), origin_px=(left, top))


def in_picture(shape: tuple[int, ...], pixels: Floats, margin_px: float = 0.0) -> Mask:
    u, v = pixels[..., 0], pixels[..., 1]
    inside: Mask = (u >= margin_px) & (v >= margin_px)
    inside &= (u <= shape[1] - 1 - margin_px) & (v <= shape[0] - 1 - margin_px)
    return inside


def sample(bgr: Image, pixels: Floats, interpolation: int = cv2.INTER_LINEAR) -> Image:
    """The colours at a (rows, columns, 2) grid of pixels; the border repeats outside the picture."""
    u, v = pixels[..., 0].astype(np.float32), pixels[..., 1].astype(np.float32)
    return cv2.remap(bgr, u, v, interpolation, borderMode=cv2.BORDER_REPLICATE)


def median(values: Floats) -> Floats:
    """Along the first axis; several times quicker than numpy's own on short arrays."""
    ordered = np.sort(values, axis=0)
    middle: Floats = ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2
    return middle


def length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return lengths


def directions(angles: Floats) -> Floats:
    vectors = np.empty((*np.shape(angles), 2))
    vectors[..., 0], vectors[..., 1] = np.cos(angles), np.sin(angles)
    return vectors
