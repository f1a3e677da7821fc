"""Crops of the examples, changed at random, with what the network should say about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from scorer.pieces.seeing.network import (
    FINE_RADIUS_PX,
    OFFSET_UNIT_PX,
    PIECE_RADIUS_PX,
    STRIDE_PX,
    Label,
    features,
)
from training.examples import UNSEEN, Example

CROP_PX = 112
RADIUS_RANGE_PX = (5.5, 19.0)
CENTRAL, UNDECIDED = 0.33, 0.48  # piece radii: within the first a place is a centre, and past the second not
MIN_VISIBLE = 0.33  # of a piece; with less in view it need not be found, only noticed
SHADOWED_SHARE, GLARE_SHARE = 0.12, 0.15
GLARE_LEVELS = (120, 170)  # added: under the first a piece shows, and over the second it need not
# In the loss. Which side of an outline a pixel lies on matters little, and what hides a piece matters most.
OUTLINE_WEIGHT, HIDDEN_WEIGHT = 0.2, 3.0
PARTLY_HIDDEN = 0.8  # the share of a piece in view
TARGETS = 9
CENTRE_TARGET, CENTRE_WEIGHT, OFFSET_TARGET, RADIUS_TARGET, FLAT_TARGET = 0, 1, slice(2, 4), 4, 5
SHAPE_WEIGHT, LABEL_TARGET, LABEL_WEIGHT = 6, 7, 8


@dataclass(frozen=True)
class Framing:
    radius_px: float  # of a typical piece
    radius_sd: float  # of its logarithm
    max_enlargement: float
    at_a_piece: float  # the share of crops that are aimed at one


WIDE = Framing(PIECE_RADIUS_PX, 0.25, 1.15, 0)  # more enlargement would teach it that pieces are blurred
FINE = Framing(FINE_RADIUS_PX, 0.17, 1.7, 0.6)  # a fine view of a webcam's picture is blurred


def _crop_from_example(example: Example, framing: Framing, rng: np.random.Generator) -> Floats:
    """A (2, 3) similarity, at any turn and either way up, that is mostly aimed at the house."""
    radius_px = np.clip(framing.radius_px * rng.lognormal(0, framing.radius_sd), *RADIUS_RANGE_PX)
    scale = min(radius_px / example.radius_px, framing.max_enlargement)
    turn = rng.uniform(0, 2 * np.pi)
    linear = scale * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear *= (1, rng.choice([-1, 1]))
    middle = example.button_px + rng.normal(0, rng.choice([0.45, 0.95]), 2) * example.px_per_radius
    inside = np.abs(example.pieces[:, :2] - example.button_px).max(axis=1) < 1.2 * example.px_per_radius
    if framing.at_a_piece and inside.any() and rng.random() < framing.at_a_piece:
        middle = rng.choice(example.pieces[inside])[:2] + rng.normal(0, 1.2 * example.radius_px, 2)
    middle = middle.clip(30, np.subtract(example.labels.shape[::-1], 30))
    return np.column_stack([linear, CROP_PX / 2 - linear @ middle])


def _shadowed(bgr: Image, rng: np.random.Generator) -> Image:
    """Under the edge of a shadow that the prediction knows nothing of."""
    y, x = np.indices(bgr.shape[:2]) - rng.uniform(20, CROP_PX - 20, (2, 1, 1))
    turn, bend = rng.uniform(0, 2 * np.pi), rng.normal(0, 0.006)
    past = x * np.cos(turn) + y * np.sin(turn) + bend * (x * x + y * y)
    shade = np.clip(past / rng.lognormal(0.6, 0.8) + 0.5, 0, 1)[..., None]
    return np.asarray(bgr * (1 - shade * rng.uniform(0.2, 0.6) * rng.uniform(0.93, 1.07, 3)), np.uint8)


def _reflection(rng: np.random.Generator) -> Floats:
    """Levels added by a lamp's reflection, from a faint sheen to a burnt-out spot."""
    y, x = np.indices((CROP_PX, CROP_PX)) - rng.uniform(10, CROP_PX - 10, (2, 1, 1))
    turn, radius_px = rng.uniform(0, np.pi), rng.lognormal(2.4, 0.6)
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    squared = (along**2 + (across * rng.uniform(1, 2.2)) ** 2) / radius_px**2
    return np.asarray(rng.lognormal(4.6, 0.8) * np.exp(-squared), np.float32)


def colour_matrix(rng: np.random.Generator, spread: float) -> Floats:
    """(3, 4): another saturation, crosstalk and black point, with white left as it is."""
    crosstalk = rng.normal(0, spread / 4, (3, 3)) + rng.normal(0, spread) * np.eye(3)
    black = rng.normal(0, spread / 4)
    mix = (np.eye(3) + crosstalk - crosstalk.mean(axis=1, keepdims=True)) * (1 - black)
    return np.column_stack([mix, np.full(3, 255 * black)])


def _recoloured(bgr: Image, empty: Image, rng: np.random.Generator, *, any_hue: bool) -> tuple[Image, Image]:
    """As another camera would give them, or in other paints, and with the inks predicted a little wrongly."""
    mix = colour_matrix(rng, 0.2)
    mix = mix[rng.permutation(3)] if any_hue else mix
    mistake = colour_matrix(rng, rng.exponential(0.05)) - np.eye(3, 4)
    # Never brighter, which would burn out what is labelled as visible.
    dimming = rng.uniform(0.45, 1) * rng.uniform(0.9, 1, 3) if rng.random() < 0.2 else np.ones(3)
    curve = (255 * dimming * np.linspace(0, 1, 256)[:, None, None] ** rng.lognormal(0, 0.15)).round()
    view = cv2.LUT(cv2.transform(bgr, mix), curve.astype(np.uint8))
    predicted = cv2.LUT(cv2.transform(empty, mix + mistake), curve.astype(np.uint8))
    soft = rng.uniform(-0.9, 0.3)
    view = cv2.addWeighted(view, 1 - soft, cv2.GaussianBlur(view, (5, 5), 0.9), soft, 0)
    return np.asarray(view, np.uint8), np.asarray(predicted, np.uint8)


def _targets(example: Example, crop_from_example: Floats, labels: Image) -> Floats:
    side = CROP_PX // STRIDE_PX
    targets = np.zeros((TARGETS, side, side), np.float32)
    targets[LABEL_TARGET], targets[CENTRE_WEIGHT] = labels, labels != UNSEEN
    on_outline = cv2.morphologyEx(
        labels, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    )
    targets[LABEL_WEIGHT] = np.where(on_outline, OUTLINE_WEIGHT, 1)
    centres = example.pieces[:, :2] @ crop_from_example[:, :2].T + crop_from_example[:, 2]
    near = (np.abs(centres - CROP_PX / 2) < CROP_PX / 2 + PIECE_RADIUS_PX).all(axis=1)
    if not near.any():
        return targets
    pieces, centres = example.pieces[near], centres[near]
    radii = pieces[:, 2] * np.hypot(*crop_from_example[0, :2])
    places = np.indices((side, side), np.float32)[::-1] * STRIDE_PX + (STRIDE_PX - 1) / 2
    offsets = centres[:, :, None, None].astype(np.float32) - places
    away = np.hypot(offsets[:, 0], offsets[:, 1]) / radii[:, None, None].astype(np.float32)
    targets[LABEL_WEIGHT, (away[pieces[:, 4] < PARTLY_HIDDEN] < 1).any(axis=0)] *= HIDDEN_WEIGHT
    nearest, away = away.argmin(axis=0), away.min(axis=0)
    findable = pieces[nearest, 4] > MIN_VISIBLE
    targets[CENTRE_TARGET] = findable & (away < CENTRAL)
    targets[CENTRE_WEIGHT] = np.where(away < UNDECIDED, targets[CENTRE_TARGET], targets[CENTRE_WEIGHT])
    targets[OFFSET_TARGET] = np.take_along_axis(offsets, nearest[None, None], axis=0)[0] / OFFSET_UNIT_PX
    targets[RADIUS_TARGET] = np.log(radii[nearest] / PIECE_RADIUS_PX)
    targets[FLAT_TARGET] = pieces[nearest, 3]
    targets[SHAPE_WEIGHT] = findable & (away < UNDECIDED)
    return targets


def crop(example: Example, framing: Framing, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The network's inputs, and its targets."""
    matrix, size = _crop_from_example(example, framing, rng), (CROP_PX, CROP_PX)
    bgr = cv2.warpAffine(example.bgr, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    empty = cv2.warpAffine(example.empty_bgr, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    labels = cv2.warpAffine(example.labels, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(UNSEEN,))
    if rng.random() < SHADOWED_SHARE:
        bgr = _shadowed(np.asarray(bgr, np.uint8), rng)
    any_hue = rng.random() < 0.25 and not (labels == Label.HAND).any()
    bgr, empty = _recoloured(np.asarray(bgr, np.uint8), np.asarray(empty, np.uint8), rng, any_hue=any_hue)
    glare = _reflection(rng) if rng.random() < GLARE_SHARE else np.zeros(size, np.float32)
    added = glare + rng.exponential(0.6) * rng.standard_normal(size, np.float32)
    bgr = np.asarray(cv2.add(bgr, cv2.merge([added] * 3), dtype=cv2.CV_8U), np.uint8)
    coarse = np.s_[::STRIDE_PX, ::STRIDE_PX]
    targets = _targets(example, matrix, np.asarray(labels[coarse], np.uint8))
    veiled, blinded = (glare[coarse] > level for level in GLARE_LEVELS)
    targets[LABEL_TARGET, veiled] = UNSEEN
    targets[LABEL_TARGET, blinded & (labels[coarse] != UNSEEN)] = Label.GLARE
    targets[CENTRE_WEIGHT, blinded] = targets[SHAPE_WEIGHT, blinded] = 0
    return features(bgr, empty, labels != UNSEEN), targets


def batch(examples: Sequence[Example], framing: Framing, rng: np.random.Generator) -> tuple[Floats, Floats]:
    inputs, targets = zip(*(crop(example, framing, rng) for example in examples), strict=True)
    return np.stack(inputs), np.stack(targets)
