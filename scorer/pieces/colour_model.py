"""How likely it is that some pieces are one team of a given colour.

A team's mean colour is drawn from a Gaussian that its name gives, and its pieces from a narrower one about
that mean. Pieces that are alike thus go together even when the name fits them loosely.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.taught import TeamSample
from scorer.pieces.colours import HUELESS, stored_hsv, true_saturation
from scorer.rules.ruleset import Colour

CHROMA_NOISE = 0.004  # of white, in a face's colour; it makes the hue of a pale or dark piece uncertain
MIN_VALUE = 0.03


@dataclass(frozen=True)
class ColourPrior:
    """Means and standard deviations, between sets. A grey has no hue, and its saturation is about zero."""

    hue_deg: tuple[float, float] | None
    saturation: tuple[float, float]
    value: tuple[float, float]  # 1 is as bright as the paper; the deviation is of its logarithm


NAMED: dict[Colour, ColourPrior] = {
    "red": ColourPrior((358, 8), (0.76, 0.14), (0.7, 0.4)),
    "orange": ColourPrior((27, 6), (0.84, 0.11), (1.0, 0.25)),
    "yellow": ColourPrior((51, 7), (0.77, 0.15), (0.95, 0.25)),
    "green": ColourPrior((135, 25), (0.64, 0.18), (0.55, 0.45)),
    "blue": ColourPrior((218, 14), (0.72, 0.17), (0.6, 0.45)),
    "purple": ColourPrior((283, 17), (0.58, 0.17), (0.55, 0.45)),
    "black": ColourPrior(None, (0, 0.1), (0.2, 0.3)),
    "white": ColourPrior(None, (0, 0.05), (0.98, 0.08)),
    "silver": ColourPrior(None, (0, 0.07), (0.62, 0.25)),
    "gold": ColourPrior((43, 5), (0.54, 0.11), (0.62, 0.3)),
    "copper": ColourPrior((21, 5.5), (0.58, 0.12), (0.52, 0.3)),
}
# Standard deviations within one team. Tarnish, shine and shadows move the value most, and the hue least.
WITHIN_HUE_DEG, WITHIN_SATURATION, WITHIN_GREY, WITHIN_VALUE = 2.0, 0.06, 0.03, 0.25
# Multiples of those for a set from one mould, new coins, tarnished coins and odd ones, with their shares.
SPREADS = np.array([(0.6, 0.65, 1), (1, 1, 1), (1, 1, 2.2), (2.2, 2.2, 1.5)])
VARIED_SHARES, MOULDED_SHARES = (0.25, 0.4, 0.2, 0.15), (0.8, 0.18, 0.01, 0.01)
TAUGHT_HUE_DEG, TAUGHT_SATURATION, TAUGHT_VALUE = 4.0, 0.1, 0.3  # between one sample and another day's mean
ANY_COLOUR = float(np.log(1 / (np.pi * 3)))  # log density, over the disc of hues and three e-folds of value


def taught_prior(sample: TeamSample) -> ColourPrior:
    hue, saturation, value = stored_hsv(sample.bgr).tolist()
    level = (max(value, MIN_VALUE), TAUGHT_VALUE)
    if saturation < HUELESS:
        return ColourPrior(None, (0, float(np.hypot(WITHIN_GREY, saturation / 2))), level)
    return ColourPrior((hue, TAUGHT_HUE_DEG), (saturation, TAUGHT_SATURATION), level)


def _deviations(hsv: Floats, prior: ColourPrior) -> tuple[Floats, Floats, Floats, Floats]:
    """(n, 3) departures from the prior's mean, their variances within a team and (3,) between sets, and
    the (n,) log Jacobian that makes densities in polar and in Cartesian coordinates comparable."""
    hue, value = np.radians(hsv[:, 0]), np.maximum(hsv[:, 2], MIN_VALUE)
    light, ones = np.log(value / prior.value[0]), np.ones(len(hsv))
    if prior.hue_deg is None:
        saturation, spread = true_saturation(hsv), prior.saturation[1]
        departures = [saturation * np.cos(hue), saturation * np.sin(hue), light]
        within, between = [WITHIN_GREY * ones] * 2, [spread, spread]
        log_jacobian = 0 * ones
    else:
        saturation = np.maximum(hsv[:, 1], 0.05)
        turn = (hue - np.radians(prior.hue_deg[0]) + np.pi) % (2 * np.pi) - np.pi
        departures = [turn, saturation - prior.saturation[0], light]
        noise = np.minimum(CHROMA_NOISE / (saturation * value), 0.3)
        within = [np.hypot(np.radians(WITHIN_HUE_DEG), noise), WITHIN_SATURATION * ones]
        between = [np.radians(prior.hue_deg[1]), prior.saturation[1]]
        log_jacobian = -np.log(saturation)
    within_sd = np.column_stack([*within, WITHIN_VALUE * ones])
    return np.column_stack(departures), within_sd**2, np.square([*between, prior.value[1]]), log_jacobian


class ColourModel:
    """The evidence for any group of these pieces under each of these priors."""

    def __init__(self, hsv: Floats, priors: Sequence[ColourPrior], *, moulded: bool = False) -> None:
        parts = zip(*(_deviations(hsv, prior) for prior in priors), strict=True)
        departures, variances, between, log_jacobian = (np.array(part) for part in parts)
        variances = variances * SPREADS[:, None, None] ** 2  # (spreads, priors, n, 3)
        self._between, self._log_shares = (
            between[:, None],
            np.log(MOULDED_SHARES if moulded else VARIED_SHARES)[:, None, None],
        )
        self._precision, self._weighted = 1 / variances, departures / variances
        squares = departures * self._weighted + np.log(2 * np.pi * variances)
        self._alone = log_jacobian - 0.5 * squares.sum(axis=-1)

    def log_evidence(self, groups: Mask) -> Floats:
        """(groups, priors) for (groups, n) memberships, with the team's mean integrated out; 0 if empty."""
        members = groups.astype(float)
        precision, weighted = members @ self._precision, members @ self._weighted
        shared = weighted**2 / (precision + 1 / self._between) - np.log1p(self._between * precision)
        by_spread = self._alone @ members.T + 0.5 * shared.sum(axis=-1) + self._log_shares
        return np.asarray(np.logaddexp.reduce(by_spread, axis=0).T)


def fits_name(hsv: Floats, name: Colour) -> Mask:
    """Whether each of (n, 3) balanced colours, alone, is likelier under this name than by chance."""
    return ColourModel(hsv, [NAMED[name]]).log_evidence(np.eye(len(hsv), dtype=bool))[:, 0] > ANY_COLOUR
