"""The pieces' places from several views, by generalised least squares.

A wrong height or shape moves all the pieces of a view along its own line of sight. Each view's covariance
says so, and so views from different sides solve for those errors together with the places.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from calibration.arrays import Floats, Indexes
from calibration.numerics import length, quarter_turn
from scorer.pieces import fitted
from scorer.pieces.pooling.view import View

TURN_SD_RAD = 0.02  # of a view, once aligned
FRAME_NOISE = 0.15  # the share of a variance that differs between two pictures from one place
REWEIGHTINGS = 2
MOVED_SDS = 9.0  # errors are as large as this in about one piece of a thousand


@dataclass(frozen=True, eq=False)
class Sighting:
    """A view, and the number in the pool of each of its pieces."""

    view: View
    numbers: Indexes

    @property
    def rows(self) -> Indexes:
        """Of its coordinates among the pool's."""
        return _rows(self.numbers)


def _rows(pieces: Indexes) -> Indexes:
    return (2 * pieces[:, None] + (0, 1)).ravel()


def _own_variances(view: View) -> Floats:
    return np.repeat([piece.sd**2 for piece in view.position.pieces], 2)


def _covariance(view: View, inflation: Floats | float = 1.0) -> Floats:
    pieces = view.position.pieces
    shared = np.reshape([*zip(*(piece.shared for piece in pieces), strict=True)], (-1, 2 * len(pieces)))
    return np.asarray(shared.T @ shared + np.diag(inflation * _own_variances(view)))


def _nuisance(view: View) -> Floats:
    """The errors that make views differ, but that are no error of a distance or are counted elsewhere."""
    turn = TURN_SD_RAD * quarter_turn(view.centres).ravel()
    warp = view.position.board.warp_sd * np.maximum(length(view.centres), 1).repeat(2)
    return np.asarray(np.outer(turn, turn) + np.diag(fitted.weights("variances")["warp"] * warp**2))


def _square_root(covariance: Floats) -> Floats:
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(variances.clip(0)) @ axes.T)


def moves(one: Sighting, other: Sighting) -> dict[int, float]:
    """How far each piece lies from where the other view has it, if no error could explain that."""
    numbers, ours, theirs = np.intersect1d(one.numbers, other.numbers, return_indices=True)
    if not len(numbers):
        return {}
    apart = max(1 - one.view.likeness(other.view), FRAME_NOISE)
    covariance = np.zeros((2 * len(numbers),) * 2)
    for view, rows in ((one.view, _rows(ours)), (other.view, _rows(theirs))):
        covariance += (apart * _covariance(view) + _nuisance(view))[np.ix_(rows, rows)]
    shifts, found = one.view.centres[ours] - other.view.centres[theirs], {}
    # The worst first, and then the rest without it, since it would pass for an error that they share.
    for _ in numbers:
        precision = np.linalg.inv(covariance)
        sds = length((precision @ shifts.ravel() / np.sqrt(precision.diagonal())).reshape(-1, 2))
        if sds.max() < MOVED_SDS:
            break
        worst = np.array([sds.argmax()])
        found[int(numbers[worst[0]])] = float(length(shifts[worst[0]]))
        covariance[_rows(worst), _rows(worst)] += np.square(shifts[worst]).sum()
    return found


def pooled_places(sightings: Sequence[Sighting], count: int, common: float) -> tuple[Floats, Floats]:
    """(count, 2) places, and their covariance. `common` is the correlation of views from different sides.

    The weights take no advantage of correlations, which are known too roughly. The covariance counts them.
    """
    sightings = [one for one in sightings if len(one.numbers)]
    views, design = [one.view for one in sightings], [np.eye(2 * count)[one.rows] for one in sightings]
    likeness = np.array([[one.likeness(other) for other in views] for one in views])
    inflations: list[Floats | float] = [1.0] * len(views)
    for _ in range(1 + REWEIGHTINGS):
        covariances = [*map(_covariance, views, inflations)]
        precisions = [
            np.linalg.inv(one + _nuisance(view)) for view, one in zip(views, covariances, strict=True)
        ]
        weighted = np.vstack(design).T @ block_diag(*map(np.divide, precisions, likeness.sum(axis=1)))
        gains = np.linalg.solve(weighted @ np.vstack(design), weighted)
        places = gains @ np.concatenate([view.centres.ravel() for view in views])
        # A reading that the others contradict was worse than it seemed, as Student's t expects.
        degrees = fitted.weights("tails")["degrees"]
        for number, view in enumerate(views):
            pulls = precisions[number] @ (view.centres.ravel() - design[number] @ places)
            own = inflations[number] * _own_variances(view)
            squares = (np.square(pulls * own) / _own_variances(view)).reshape(-1, 2).sum(axis=1)
            inflations[number] = np.maximum((degrees + squares) / (degrees + 2), 1).repeat(2)
    each = np.split(gains, np.cumsum([len(one) for one in design])[:-1], axis=1)
    parts = np.array(
        [gain @ _square_root(one) @ rows for gain, one, rows in zip(each, covariances, design, strict=True)]
    )
    correlated = np.tensordot(common + (1 - common) * likeness, parts, 1)
    return places.reshape(-1, 2), np.einsum("vik,vjk->ij", parts, correlated)
