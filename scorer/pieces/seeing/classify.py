"""The probability that a candidate is a piece, by logistic regression.

The network judges each thing alone and at a small size. This adds the full picture's edges, and how much
the thing resembles the pieces that the network is sure of.
"""

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.numerics import directions, length
from scorer.pieces.seeing.network import sigmoid
from scorer.pieces.silhouette import Solids

# As `python -m training.classifier_weights` prints them, in the order of `features`.
WEIGHTS = np.array(
    [2.16, 0.58, 2.37, 3.05, -4.13, -2.59, 4.49, 0.49, -5.63, 4.49, -2.7, -7.09, 0.65, -0.05, 1.04]
)
LOGIT, OUTLINED_TWIN, SUSPECTED_TWIN = 1, 6, 7
SUSPECTED = 0.008  # the network gives bare print less than this
LOGIT_RANGE = (-4.5, 7.0)  # on pieces that it has never seen, the network is no surer than this
ON_THE_BUTTON = 0.2  # piece radii; a printed button can be the twin of a piece
MODEL = 0.9  # the network's probability from which others are compared with a piece
TWIN_COLOUR_SD, TWIN_SIZE_SD = 0.05, 0.06  # in saturation, and as a share of the radius
LIGHTNESS_WEIGHT = 0.1  # of log value against saturation: coins of one kind differ most in shine
MAX_OTHER_TEXTURE = 0.8  # in log relief; the edge of a shadow gives any piece more
MIN_STRENGTH, MIN_RELIEF = 0.05, 0.02  # what noise gives


def _twin(hsv: Floats, radii: Floats, models: Floats) -> Floats:
    """From 0 to 1: how nearly each has the colour and the size of some other, sure piece."""
    chroma = hsv[:, 1:2] * directions(np.radians(hsv[:, 0]))
    colours = np.column_stack([chroma, LIGHTNESS_WEIGHT * np.log(hsv[:, 2] + 0.05)])
    colour_gap, size_gap = length(colours[:, None] - colours), np.log(radii[:, None] / radii)
    alike = np.exp(-0.5 * ((colour_gap / TWIN_COLOUR_SD) ** 2 + (size_gap / TWIN_SIZE_SD) ** 2))
    return np.asarray((alike * models * (1 - np.eye(len(hsv)))).max(axis=1))


def on_the_button(solids: Solids) -> Mask:
    return np.asarray(length(solids.centres) < ON_THE_BUTTON * solids.radii)


def features(
    network: Floats, solids: Solids, edge_strength: Floats, scales: Floats, hsv: Floats, relief: Floats
) -> Floats:
    """One row to a candidate, from the network's probability and what the full picture shows."""
    probability = network.clip(1e-6, 1 - 1e-6)
    logit = np.log(probability / (1 - probability)).clip(*LOGIT_RANGE)
    strength, texture = np.log(edge_strength + MIN_STRENGTH), np.log(relief + MIN_RELIEF)
    weaker = np.minimum(strength - np.average(strength, weights=probability**4), 0)
    other_texture = np.abs(texture - np.average(texture, weights=probability**4)).clip(max=MAX_OTHER_TEXTURE)
    models = (probability > MODEL).astype(float)
    twin, twin_of_any_size = _twin(hsv, scales, models), _twin(hsv, np.ones(len(hsv)), models)
    # A bare ring can have a piece's colour, so a likeness counts only with an outline or a suspicion.
    outlined_twin, suspected_twin = twin * np.minimum(edge_strength, 1) ** 2, twin * (network > SUSPECTED)
    # With no sure piece to compare it with, a thing must speak for itself.
    alone = (models.sum() == models).astype(float)
    smaller = np.maximum(1 - scales, 0)
    columns = [
        np.ones(len(logit)),
        logit,
        strength,
        weaker,
        smaller,
        other_texture,
        outlined_twin,
        suspected_twin,
        on_the_button(solids) * (1 - twin),
        twin_of_any_size,
        twin,
        alone,
        alone * logit,
        alone * texture,
        alone * strength,
    ]
    return np.column_stack(columns)


def piece_probability(candidates_features: Floats) -> Floats:
    return sigmoid(candidates_features @ WEIGHTS)
