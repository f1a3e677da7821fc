"""The network that explains each place in a rectified view. `training` makes its weights."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from scipy.special import softmax

from calibration.arrays import Floats, Image, Mask
from calibration.networks import OPPONENT, run_network


class Label(IntEnum):
    BARE = 0  # print, shadow, and the table
    PIECE = 1
    OBJECT = 2
    HAND = 3
    GLARE = 4  # so strong that a piece under it would not show


INPUTS, OUTPUTS = 8, 6 + len(Label)
CENTRE, OFFSET, RADIUS, FLAT, HIDDEN, LABELS = 0, slice(1, 3), 3, 4, 5, slice(6, None)  # the outputs
CORE = 0.33  # piece radii about a centre, within which `CENTRE` and `HIDDEN` hold
STRIDE_PX = 2  # the view's pixels to one of the outputs'
PIECE_RADIUS_PX = 10.0  # it is trained on pieces from half to twice this size
OFFSET_UNIT_PX = 4.0
BLACK_SHARE = 0.2  # of the paper's level; cameras disagree most about the darkest channel of a strong ink
DETAIL_SD_PX, DETAIL_GAIN = 1.5, 12.0  # brings out the rim and relief of a coin on its own colour


@dataclass(frozen=True, eq=False)
class Maps:
    """Each is (rows, columns, ...), with one entry to a square of `STRIDE_PX` pixels."""

    centre: Floats  # the log odds that the middle of a piece's silhouette is here
    hidden: Floats  # the same for a piece of which less than half shows
    offset_px: Floats  # from here to that middle
    radius_px: Floats
    flat: Floats  # the log odds that the piece is a coin, not a stone
    labels: Floats  # the probability of each `Label`

    @classmethod
    def of(cls, outputs: Floats) -> "Maps":
        return cls(
            outputs[CENTRE],
            outputs[HIDDEN],
            OFFSET_UNIT_PX * np.moveaxis(outputs[OFFSET], 0, -1),
            PIECE_RADIUS_PX * np.exp(outputs[RADIUS].clip(-2, 2)),
            outputs[FLAT],
            np.moveaxis(softmax(outputs[LABELS], axis=0), 0, -1),
        )


def features(bgr: Image, empty_bgr: Image, seen: Mask) -> Floats:
    """(INPUTS, rows, columns): the view, how it departs from the empty board, its detail and its burn-out."""
    bgr = np.asarray(cv2.copyTo(bgr, seen.view(np.uint8), empty_bgr.copy()), np.uint8)
    inks = np.sort(empty_bgr[::8, ::8].reshape(-1, 3), axis=0, kind="stable")
    paper = inks[-len(inks) // 10] + np.float32(1)
    black = BLACK_SHARE * paper.max()
    levels = np.log(np.arange(256, dtype=np.float32) + black)
    view, empty = (np.asarray(cv2.LUT(one, levels), np.float32) for one in (bgr, empty_bgr))
    white = np.log(np.maximum(paper, 0.6 * paper.max()) + black)
    colour = cv2.split(cv2.transform(view, np.column_stack([OPPONENT, 0.5 - OPPONENT @ white])))
    residual = cv2.split(cv2.transform(view - empty, OPPONENT))
    detail = np.tanh(DETAIL_GAIN / 2 * (colour[0] - cv2.GaussianBlur(colour[0], (0, 0), DETAIL_SD_PX)))
    blue, green, red = cv2.split(bgr)
    burnt = np.clip((cv2.min(cv2.min(blue, green), red) - np.float32(215)) / 40, 0, 1)
    return np.stack([*colour, *residual, 2 * detail, np.where(seen, burnt, np.float32(-1))])


def explain(bgr: Image, empty_bgr: Image, seen: Mask) -> Floats:
    """The outputs, for a view whose sides are multiples of 16."""
    return run_network(__package__, "network", features(bgr, empty_bgr, seen))
