"""The board as it would look from straight above."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Point
from calibration.camera import Camera
from calibration.imaging import Thumbnail, in_picture, sample
from calibration.numerics import directions

NODE = 8  # the camera is evaluated at every eighth sample, and interpolated between
FAR_OUTSIDE_PX = -1e5  # for points that a lens would fold back into the picture


@dataclass(frozen=True, eq=False)
class TopView:
    """Columns run along the view's x axis, and rows a quarter turn anticlockwise from it."""

    bgr: Image
    seen: Mask  # in the picture
    xs: Floats  # of the columns, in house radii
    ys: Floats  # of the rows


def top_view(
    thumbnail: Thumbnail, camera: Camera, step: float | Point, low: Point, high: Point, angle: float = 0.0
) -> TopView:
    """The rectangle from `low` to at least `high`, in axes turned by `angle`, with samples `step` apart."""
    steps = step if isinstance(step, tuple) else (step, step)
    cells = [math.ceil((high[axis] - low[axis]) / (NODE * steps[axis]) - 1e-6) for axis in (0, 1)]
    xs, ys = (low[axis] + NODE * steps[axis] * np.arange(cells[axis] + 1) for axis in (0, 1))
    x_axis, y_axis = directions([angle, angle + np.pi / 2])
    nodes = xs[:, None] * x_axis + ys[:, None, None] * y_axis
    pixels = thumbnail.from_full(camera.to_image(nodes)).astype(np.float32)
    pixels[~camera.maps(nodes)] = FAR_OUTSIDE_PX
    inner = np.s_[NODE // 2 : -NODE // 2]
    grid = np.asarray(cv2.resize(pixels, None, fx=NODE, fy=NODE), np.float32)[inner, inner]
    xs, ys = (low[axis] + (np.arange(NODE * cells[axis]) + 0.5) * steps[axis] for axis in (0, 1))
    return TopView(sample(thumbnail.bgr, grid), in_picture(thumbnail.bgr.shape, grid), xs, ys)
