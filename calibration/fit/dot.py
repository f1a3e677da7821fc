"""The centre dot, which is the button wherever rings that were drawn by hand do not agree with it."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.camera import Camera
from calibration.colours import SAME_COLOUR, contrast
from calibration.imaging import LOG, sample
from calibration.numerics import circle_points, length, median

MAX_RADIUS = 0.035  # house radii, with its blur
STEP = 0.002
MIN_CONTRAST = 0.15  # in log levels
MAX_SURROUND = 0.35  # of its contrast, by which most of what lies round it may depart from the ground
_AROUND = circle_points(24, MAX_RADIUS / STEP)


def find_dot(bgr: Image, camera: Camera, ground_bgr: Floats, reach: float) -> Floats | None:
    """A small, lone mark on the bare board, within `reach` of the origin."""
    count = int((reach + MAX_RADIUS) / STEP) + 1
    points = STEP * np.moveaxis(np.mgrid[-count : count + 1, -count : count + 1][::-1], 0, -1)
    patch = sample(bgr, camera.to_image(points))
    ground = median(patch.reshape(-1, 3).astype(float))
    if contrast(ground, ground_bgr) > 2 * SAME_COLOUR:  # something lies there
        return None
    departure = length(LOG[patch] - LOG[ground.astype(int)]) / np.sqrt(3)
    smooth = cv2.GaussianBlur(departure, (0, 0), 2) * (length(points) < reach)
    row, column = np.unravel_index(smooth.argmax(), smooth.shape)
    surround = sample(departure, (_AROUND + np.array([column, row]))[None])[0]
    peak = smooth[row, column]
    if peak < MIN_CONTRAST or np.quantile(surround, 0.7) > MAX_SURROUND * peak:
        return None
    # Only the dot's own blob: a coin may lie beside it.
    blobs = cv2.connectedComponents((np.abs(departure - peak) < peak / 2).view(np.uint8))[1]
    own = points[blobs == blobs[row, column]]
    return np.asarray(own.mean(axis=0)) if length(own - own.mean(axis=0)).max() < MAX_RADIUS else None
