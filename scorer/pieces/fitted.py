"""The weights of the small linear models that `python -m training` fits on top of the network."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit

from calibration.arrays import Floats, Mask

FILE = "fitted.json"

Features = Mapping[str, Floats | Mask | float]  # each has one value to a thing, or one for all


@cache
def _models() -> dict[str, dict[str, float]]:
    return dict(json.loads(files(__package__).joinpath(FILE).read_bytes()))


def weights(model: str) -> dict[str, float]:
    return _models()[model]


def weighted_sum(model: str, features: Features) -> Floats:
    return np.asarray(sum(weights(model)[name] * value for name, value in features.items()))


def probability(model: str, features: Features, prior_log_odds: Floats | float = 0.0) -> Floats:
    """By logistic regression."""
    return np.asarray(expit(weights(model)["constant"] + weighted_sum(model, features) + prior_log_odds))
