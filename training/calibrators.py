"""Fits the models of `scorer.pieces.fitted`, and checks them on other ends."""

import json
import math
from collections import Counter
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, stdtrit
from scipy.stats import t as student

from calibration.arrays import Floats
from scenes.any_ends import any_end
from scorer.pieces import fitted
from scorer.pieces.teams import pair_name
from scorer.result import THRESHOLD
from scorer.scoring.uncertainty import INTERVAL_SDS, t_scale
from training import ends, views
from training.cache import ROOT, load, render
from training.ends import Rows, Weighted

WEIGHTS = ROOT / "scorer/pieces" / fitted.FILE
PRIOR_SD = 3.0  # of each weight, and of each variance's logarithm
MIN_PAIRS = 10  # ends with one pair of colours, from which it is commoner than chance
ROBUST_DEGREES = 4
BANDS = (0.5, 0.9, 0.99, 0.999, 1)


def _matrix(rows: list[Weighted], names: list[str]) -> tuple[Floats, Floats, Floats]:
    features = [[one.get(name, float(name == "constant")) for name in names] for one, _, _ in rows]
    truth, counts = np.reshape([row[1:] for row in rows], (-1, 2)).T
    return np.reshape(features, (-1, len(names))), truth, counts


def _names(rows: list[Weighted]) -> list[str]:
    return sorted({name for features, _, _ in rows for name in features})


def pair_prior(seeds: range) -> dict[str, float]:
    """The log share of each pair of colours among a game's sets. The rare ones share one figure."""
    sets: list[tuple[str, Any]] = [(end.print.game, end.teams) for end in map(any_end, seeds)]
    counts = Counter(pair_name(game, *teams) for game, teams in sets)
    rare = float(np.median([count for count in counts.values() if count < MIN_PAIRS] or [1]))
    seen = sorted({(game, name) for game, teams in sets for name in teams})
    pairs = (pair_name(game, a, b) for (game, a), (other, b) in combinations(seen, 2) if game == other)
    shares = {pair: counts[pair] if counts[pair] >= MIN_PAIRS else rare for pair in pairs} | {
        "other": rare / 100
    }
    return {pair: math.log(2 * count / len(seeds)) for pair, count in shares.items()}


def logistic(rows: list[Weighted], held_out: list[Weighted]) -> dict[str, float]:
    names = ["constant", *_names(rows)]
    features, truth, counts = _matrix(rows, names)
    signed = features * (2 * truth - 1)[:, None]

    def cost(weights: Floats) -> tuple[float, Floats]:
        prior, right = weights / PRIOR_SD, signed @ weights
        surprise = counts @ np.logaddexp(0, -right) + prior @ prior / 2
        return float(surprise), prior / PRIOR_SD - (counts * expit(-right)) @ signed

    weights = minimize(cost, np.zeros(len(names)), jac=True).x
    features, truth, _ = _matrix(held_out, names)
    true = expit(features @ weights * (2 * truth - 1))
    right, wrong = (np.histogram(one, BANDS)[0] for one in (true, 1 - true))
    print(f"  held out, by probability from {BANDS[:-1]}: right {right}, wrong {wrong}")
    return dict(zip(names, weights.tolist(), strict=True))


def variances(rows: list[Weighted], held_out: list[Weighted]) -> tuple[dict[str, float], float]:
    """The factor of each source of error, and the degrees of freedom of the errors' t distribution.

    Their proportions are the likeliest. Their size and tails are then set where they are used: at the edge of
    the 95% interval, and at the threshold for a call.
    """
    names = _names(rows)
    sources, errors, counts = _matrix(rows, names)

    def cost(logs: Floats) -> float:
        sd = np.sqrt(sources @ np.exp(logs))
        likelihood = counts @ student.logpdf(errors, ROBUST_DEGREES, scale=sd * t_scale(ROBUST_DEGREES))
        return float(np.square(logs / PRIOR_SD).sum() / 2 - likelihood)

    factors = np.exp(minimize(cost, np.zeros(len(names)), method="L-BFGS-B").x)
    sizes = np.abs(errors) / np.sqrt(sources @ factors)
    edge, far = np.quantile(sizes, [0.95, 2 * THRESHOLD - 1], weights=counts, method="inverted_cdf")
    factors *= (edge / INTERVAL_SDS) ** 2
    tried = np.geomspace(30, 2, 100)
    degrees = float(np.interp(far / edge, stdtrit(tried, THRESHOLD) / stdtrit(tried, 0.975), tried))
    sources, errors, _ = _matrix(held_out, names)
    tails = 2 * student.sf(np.abs(errors) / np.sqrt(sources @ factors) / t_scale(degrees), degrees)
    print(
        f"  held out: 95% intervals cover {np.mean(tails > 0.05):.1%}, and 99.6% {np.mean(tails > 0.004):.2%}"
    )
    return dict(zip(names, factors.tolist(), strict=True)), degrees


def _write(models: dict[str, dict[str, float]], path: Path) -> None:
    known = json.loads(WEIGHTS.read_text()) if WEIGHTS.exists() else {}
    for model, weights in models.items():
        known[model] = {name: float(f"{one:.4g}") for name, one in weights.items()}
    path.write_text(json.dumps(known, indent=2) + "\n")


def calibrate(parts: list[range], folder: Path, network: str, jobs: int, path: Path) -> None:
    """On the first seeds, and checked on the second. `network` names the weights that the product has now."""
    pairs = {"pairs": pair_prior(parts[0])}
    _write(pairs, path)  # the only one on which the others' features depend
    found: list[list[tuple[Rows, float]]] = []
    for seeds in parts:
        render({"ends": ends.ends}, seeds, folder, jobs)
        render({network: partial(ends.rows, folder)}, seeds, folder, jobs)
        found.append(load(network, seeds, folder))
    models = dict(pairs)
    for model in ("piece", "faint piece", "hidden", "stack", "colour", "face", "name", "game", "variances"):
        rows, held_out = ([(*row, weight) for end, weight in part for row in end[model]] for part in found)
        print(f"{model}, from {len(rows)} examples", flush=True)
        if model == "variances":
            models[model], degrees = variances(rows, held_out)
            models["tails"] = {"degrees": degrees}
        else:
            models[model] = logistic(rows, held_out)
    _write(models, path)


def correlate(seeds: range, folder: Path, network: str, jobs: int, path: Path) -> None:
    """With the calibrators that the product has now."""
    render({"views": views.pictures}, seeds, folder, jobs)
    render({f"views-{network}": partial(views.rows, folder)}, seeds, folder, jobs)
    _write({"correlations": views.correlations(load(f"views-{network}", seeds, folder))}, path)
