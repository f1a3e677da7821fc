"""Crops of the examples, changed at random, with what the network should say about them."""

from functools import cache

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from scorer.pieces.seeing.network import (
    CORE,
    OFFSET_UNIT_PX,
    PIECE_RADIUS_PX,
    STRIDE_PX,
    Label,
    features,
)
from training.examples import UNSEEN, Example

CROP_PX = 128
USUAL_RADIUS_PX, RADIUS_SD, RADIUS_RANGE_PX = 12.0, 0.28, (5.5, 20.0)  # the deviation is of its logarithm
MAX_ENLARGEMENT = 1.5  # a near look at a webcam's picture is blurred
UNDECIDED = 0.48  # piece radii: from `CORE` to here, a place is neither a centre nor none
MIN_VISIBLE = 0.45  # of a piece; with less in view it is hidden
SHADOWED_SHARE, GLARE_SHARE, PATTERNED_SHARE, AT_A_PIECE = 0.12, 0.15, 0.3, 0.4
GLARE_LEVELS = (120, 170)  # added: under the first a piece shows, and over the second it need not
OUTLINE_WEIGHT = 0.2  # in the loss: which side of an outline a pixel lies on matters little
TARGETS = 11
CENTRE_TARGET, CENTRE_WEIGHT, OFFSET_TARGET, RADIUS_TARGET, FLAT_TARGET = 0, 1, slice(2, 4), 4, 5
SHAPE_WEIGHT, LABEL_TARGET, LABEL_WEIGHT, HIDDEN_TARGET, HIDDEN_WEIGHT = 6, 7, 8, 9, 10
COARSE = np.s_[::STRIDE_PX, ::STRIDE_PX]


def _crop_from_example(example: Example, rng: np.random.Generator) -> Floats:
    """A (2, 3) similarity that is mostly aimed at the house. A squeezed view always has its camera above."""
    radius_px = np.clip(USUAL_RADIUS_PX * rng.lognormal(0, RADIUS_SD), *RADIUS_RANGE_PX)
    scale = min(radius_px / example.radius_px, MAX_ENLARGEMENT)
    turn = rng.normal(0, 0.1) if example.is_squeezed else rng.uniform(0, 2 * np.pi)
    linear = scale * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear *= (rng.choice([-1, 1]), 1)
    middle = example.button_px + rng.normal(0, rng.choice([0.45, 0.8]), 2) * example.px_per_radius
    if rng.random() < AT_A_PIECE:
        middle = rng.choice(example.pieces)[:2] + rng.normal(0, 1.5 * example.radius_px, 2)
    size, margin = np.array(example.labels.shape[::-1]), 0.35 * CROP_PX / scale
    middle = middle.clip(np.minimum(margin, size / 2), np.maximum(size - margin, size / 2))
    return np.column_stack([linear, CROP_PX / 2 - linear @ middle])


@cache
def _pattern(number: int) -> Floats:
    """Of unit spread: a grain, a weave, a speckle, or veins and scratches."""
    rng = np.random.default_rng([number, 5])
    across = rng.lognormal(-0.1, 0.6)
    along = across * rng.choice([1, 3, 10, 25])
    noise = cv2.GaussianBlur(rng.standard_normal((256, 256), np.float32), (0, 0), along, sigmaY=across)
    noise = (noise - noise.mean()) / noise.std()
    noise = (noise, noise + noise.T, -(np.maximum(noise, 0) ** 3), np.sqrt(np.abs(noise)))[rng.integers(4)]
    turn = cv2.getRotationMatrix2D((128, 128), rng.uniform(0, 360), 1)
    turned = cv2.warpAffine(noise, turn, noise.shape, borderMode=cv2.BORDER_REFLECT)
    return np.asarray((turned - turned.mean()) / turned.std(), np.float32)


def _patterned(bgr: Image, where: Mask, spread: float, rng: np.random.Generator) -> Image:
    top, left = rng.integers(256 - CROP_PX, size=2)
    pattern = _pattern(int(rng.integers(200)))[top : top + CROP_PX, left : left + CROP_PX]
    gain = 1 + np.float32(spread) * pattern * where
    return np.asarray(cv2.multiply(bgr, cv2.merge([gain] * 3), dtype=cv2.CV_8U), np.uint8)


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


def _targets(example: Example, crop_from_example: Floats, labels: Image, glare: Floats) -> Floats:
    side, in_view = CROP_PX // STRIDE_PX, labels != UNSEEN
    targets = np.zeros((TARGETS, side, side), np.float32)
    veiled, blinded = (glare > level for level in GLARE_LEVELS)
    targets[LABEL_TARGET] = np.where(blinded, Label.GLARE, labels) * in_view
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    on_outline = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, cross)
    targets[LABEL_WEIGHT] = np.where(on_outline, OUTLINE_WEIGHT, 1) * (in_view & (veiled == blinded))
    targets[[CENTRE_WEIGHT, HIDDEN_WEIGHT]] = in_view
    centres = example.pieces[:, :2] @ crop_from_example[:, :2].T + crop_from_example[:, 2]
    near = (np.abs(centres - CROP_PX / 2) < CROP_PX / 2 + PIECE_RADIUS_PX / 2).all(axis=1)
    pieces, centres = example.pieces[near], centres[near].astype(np.float32)
    radii = pieces[:, 2] * np.hypot(*crop_from_example[0, :2]).astype(np.float32)
    ticks = np.arange(side, dtype=np.float32) * STRIDE_PX + (STRIDE_PX - 1) / 2
    for (x, y), radius, (flat, visible) in zip(centres, radii, pieces[:, 3:], strict=True):
        away = np.hypot(x - ticks, y - ticks[:, None]) / radius
        rows, columns = cells = np.nonzero(away < UNDECIDED)
        shows = visible > MIN_VISIBLE and not blinded.flat[away.argmin()]
        target, weight = (CENTRE_TARGET, CENTRE_WEIGHT) if shows else (HIDDEN_TARGET, HIDDEN_WEIGHT)
        targets[target][cells] = np.maximum(targets[target][cells], away[cells] < CORE)
        targets[weight][cells] = targets[target][cells] * in_view[cells]
        if shows:
            targets[OFFSET_TARGET, rows, columns] = (
                np.array([x - ticks[columns], y - ticks[rows]]) / OFFSET_UNIT_PX
            )
            targets[RADIUS_TARGET][cells], targets[FLAT_TARGET][cells] = (
                np.log(radius / PIECE_RADIUS_PX),
                flat,
            )
            targets[SHAPE_WEIGHT][cells] = in_view[cells]
    return targets


def crop(example: Example, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The network's inputs, and its targets."""
    matrix, size = _crop_from_example(example, rng), (CROP_PX, CROP_PX)
    bgr, empty = (
        np.asarray(cv2.warpAffine(one, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)
        for one, flags in ((example.bgr, cv2.INTER_CUBIC), (example.empty_bgr, cv2.INTER_LINEAR))
    )
    labels = cv2.warpAffine(example.labels, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(UNSEEN,))
    for label, log_spread in ((Label.BARE, -3.3), (Label.PIECE, -3.5), (Label.OBJECT, -3.0)):
        if rng.random() < PATTERNED_SHARE and (where := labels == label).any():
            bgr = _patterned(bgr, where, min(rng.lognormal(log_spread, 0.7), 0.16), rng)
    if rng.random() < SHADOWED_SHARE:
        bgr = _shadowed(bgr, rng)
    any_hue = rng.random() < 0.25 and not (labels == Label.HAND).any()
    bgr, empty = _recoloured(bgr, empty, rng, any_hue=any_hue)
    glare = _reflection(rng) if rng.random() < GLARE_SHARE else np.zeros(size, np.float32)
    added = glare + rng.exponential(0.6) * rng.standard_normal(size, np.float32)
    bgr = np.asarray(cv2.add(bgr, cv2.merge([added] * 3), dtype=cv2.CV_8U), np.uint8)
    targets = _targets(example, matrix, np.asarray(labels[COARSE], np.uint8), glare[COARSE])
    return features(bgr, empty, labels != UNSEEN), targets
