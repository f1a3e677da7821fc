"""The networks that explain each place in a rectified view. `training` makes their weights."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.networks import OPPONENT, run_network


class Label(IntEnum):
    BARE = 0  # print, shadow, and the table
    PIECE = 1
    OBJECT = 2
    HAND = 3
    GLARE = 4  # so strong that a piece under it would not show


INPUTS, OUTPUTS = 8, 5 + len(Label)
CENTRE, OFFSET, RADIUS, FLAT, LABELS = 0, slice(1, 3), 3, 4, slice(5, None)  # the outputs
STRIDE_PX = 2  # the view's pixels to one of the outputs'
PIECE_RADIUS_PX = 10.0  # the size that it knows best; it is trained from half to twice this
FINE_RADIUS_PX = 15.0  # the same for the network that sees fine views
OFFSET_UNIT_PX = 4.0
BLACK_SHARE = 0.2  # of the paper's level; cameras disagree most about the darkest channel of a strong ink
DETAIL_SD_PX, DETAIL_GAIN = 1.5, 12.0  # brings out the rim and relief of a coin on its own colour


@dataclass(frozen=True, eq=False)
class Maps:
    """Each is (rows, columns, ...), with one entry to a square of `STRIDE_PX` pixels."""

    centre: Floats  # the probability that the middle of a piece's silhouette is near
    offset_px: Floats  # from here to that middle
    radius_px: Floats
    flat: Floats  # the probability that the piece is a coin, not a stone
    labels: Floats  # the probability of each `Label`


def features(bgr: Image, empty_bgr: Image, seen: Mask) -> Floats:
    """(INPUTS, rows, columns): the view, how it departs from the empty board, its detail and its burn-out."""
    bgr = np.asarray(cv2.copyTo(bgr, seen.view(np.uint8), empty_bgr.copy()), np.uint8)
    paper = np.percentile(empty_bgr[::8, ::8].reshape(-1, 3), 90, axis=0).astype(np.float32) + 1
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


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def _label_probabilities(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=0))
    return np.moveaxis(np.asarray(odds / odds.sum(axis=0)), 0, -1)


def explain(bgr: Image, empty_bgr: Image, seen: Mask) -> Maps:
    """The sides of the view must be multiples of 16."""
    outputs = run_network(__package__, "network", features(bgr, empty_bgr, seen))
    return Maps(
        centre=sigmoid(outputs[CENTRE]),
        offset_px=OFFSET_UNIT_PX * np.moveaxis(outputs[OFFSET], 0, -1),
        radius_px=PIECE_RADIUS_PX * np.exp(outputs[RADIUS].clip(-2, 2)),
        flat=sigmoid(outputs[FLAT]),
        labels=_label_probabilities(outputs[LABELS]),
    )


def label_fine_view(bgr: Image, empty_bgr: Image, seen: Mask) -> Floats:
    """The same as `Maps.labels`, from the network that is trained on fine views of clutter."""
    return _label_probabilities(run_network(__package__, "fine_view", features(bgr, empty_bgr, seen)))
