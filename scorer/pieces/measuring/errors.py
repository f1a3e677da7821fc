"""Measured pieces with their errors. The form of each source of error is known, and its size is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.numerics import length
from scorer.config import TableConfig
from scorer.pieces import fitted, silhouette
from scorer.pieces.fitted import Features
from scorer.pieces.measuring.fit import Fit
from scorer.pieces.measuring.measure import SAME_SIZE, measure
from scorer.pieces.measuring.priors import given_height
from scorer.pieces.measuring.radial_profiles import NORMALS
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids
from scorer.position import Piece
from scorer.rules.ruleset import Colour

OVERLAP = 0.95  # of the sum of two radii; with centres any nearer, one piece lies on the other


@dataclass(frozen=True, eq=False)
class Sources:
    """Standard deviations, each but for its fitted factor."""

    own: Features  # of each piece alone
    shared: Features  # as multiples of the fit's shared errors
    height: Features  # of the outline above the board, which moves all the pieces along `slopes`
    slopes: Floats


def _is_odd(solids: Solids) -> Mask:
    """Which are of another size than the set's."""
    return np.abs(solids.scales - 1) > SAME_SIZE


def sources_of(sampler: Sampler, fit: Fit, covered: Floats | float, config: TableConfig) -> Sources:
    solids, shape, radii, camera = fit.solids, fit.solids.shape, fit.solids.radii, sampler.camera
    kind = "coin" if silhouette.is_flat(shape) else "capped" if shape.cap < 1 else "dome"
    overlapping = length(solids.centres[:, None] - solids.centres) < OVERLAP * (radii[:, None] + radii)
    slopes = (solids.centres - camera.position[:2]) / camera.position[2]
    guessed = shape.height * (given_height(config, shape.radius) is None)
    own = {
        f"{kind} fit": fit.own_sd,
        f"{kind} misfit": fit.own_sd * fit.chi_squared,
        "odd size": fit.own_sd * _is_odd(solids),
        f"{kind} untinted": radii * fit.untinted**4,  # a bevel and a shadow together can pass for an outline
        "missing": radii * fit.missing**4,
        "covered": radii * covered,
        "leaning": radii * (overlapping.sum(axis=1) > 1),  # it is fitted as if it lay flat
    }
    # Our solid is not quite the piece, a wall can merge with its shadow, and a tall round stone has much
    # the same outline as a low square one.
    height = {f"{kind} height": shape.height, f"{kind} unmeasured": guessed}
    height[f"{kind} unmeasured, few"] = guessed / len(solids) ** 0.5
    return Sources(
        own,
        {f"{kind} shared": 1.0, f"{kind} shared misfit": float(np.median(fit.chi_squared))},
        height,
        slopes,
    )


def _sd(sources: Features) -> Floats:
    return np.sqrt(fitted.weighted_sum("variances", {name: np.square(sd) for name, sd in sources.items()}))


def measure_pieces(
    sampler: Sampler,
    rough: Solids,
    colours: Sequence[Colour],
    config: TableConfig,
    covered: Floats | float = 0,
) -> tuple[list[Piece], Solids]:
    """The pieces with their places refined and their errors worked out."""
    if not len(rough):
        return [], rough
    fit, camera = measure(sampler, rough, config), sampler.camera
    solids, sources = fit.solids, sources_of(sampler, fit, covered, config)
    cut_off = sampler.in_picture(camera.to_image(solids.outline(camera, NORMALS[::4]))).mean(axis=1) < 1
    sd, leaning = _sd(sources.own), np.asarray(sources.own["leaning"]) > 0
    parallax = _sd(sources.height) * sources.slopes
    shared = np.concatenate([_sd(sources.shared) * fit.shared, parallax[:, None]], axis=1)
    pieces = [
        Piece(
            colour,
            at=(float(solids.centres[i, 0]), float(solids.centres[i, 1])),
            sd=float(sd[i]),
            shared=tuple((x, y) for x, y in shared[i].tolist()),
            flags=("leaning",) * bool(leaning[i]) + ("cut_off",) * bool(cut_off[i]),
            radius=float(solids.radii[i]) if _is_odd(solids)[i] else None,
        )
        for i, colour in enumerate(colours)
    ]
    return pieces, solids
