"""Generated close measures from three sides, by which the correlation of the views' errors is fitted."""

from contextlib import suppress
from functools import reduce
from itertools import pairwise
from pathlib import Path

import numpy as np

from calibration.arrays import Floats
from calibration.numerics import length
from scenes import Scene, jpeg
from scenes.random_scenes import close_measure
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.pieces.detect import detect_pieces
from scorer.pieces.pooling.pool import Pool, ViewsDiffer
from scorer.pieces.pooling.view import View
from scorer.scoring.uncertainty import INTERVAL_SDS
from training.cache import load_one
from training.examples import true_discs

SEEDS = range(220_000, 220_400)
COVERAGE = 0.96  # the middle of what a 95% interval may cover
TRIED = np.linspace(0.05, 1, 20)  # never 0: a real print's errors are in every view, and ours has none

Pictures = tuple[Scene, list[bytes]]
Row = tuple[str, float, float, float]  # the kind, an error, and its variance at correlations of 0 and 1


def pictures(seed: int) -> list[Pictures]:
    scenes = close_measure(seed)
    return [(scenes[0], [*map(jpeg, scenes)])]


def rows(folder: Path, seed: int) -> list[Row]:
    """For the nearest pieces' distances, and the gaps between them."""
    scene, files = load_one("views", seed, folder)
    config, views = parse_table_config(game=scene.print.game, teams=scene.teams), []
    for picture in map(read_picture, files):
        if position := detect_pieces(picture, config):
            views.append(View.of(picture, position))
    with suppress(ViewsDiffer):
        if len(views) == len(files) and views[0].position.pieces:
            return _errors(scene, reduce(Pool.with_view, views[1:], Pool.of(views[0])))
    return []


def _errors(scene: Scene, pool: Pool) -> list[Row]:
    (places, apart), (_, together) = pool.places(0), pool.places(1)
    discs = true_discs(scene, pool.sightings[0].view.position.board.camera)
    truths = length(places[:, None] - discs[:, :2]).argmin(axis=1)
    true: Floats = np.array([scene.pieces[index].distance_mm for index in truths]) / (
        scene.print.house_mm / 2
    )
    errors, each, order = length(places) - true, np.eye(len(places)), np.argsort(length(places))[:4]
    kind, found = "coin" if scene.pieces[0].shape.kind == "coin" else "stone", []
    for signs in (*each[order], *(each[a] - each[b] for a, b in pairwise(order))):
        gradient = (signs[:, None] * places / length(places)[:, None]).ravel()
        found.append((kind, signs @ errors, gradient @ apart @ gradient, gradient @ together @ gradient))
    return found


def correlations(found: list[Row]) -> dict[str, float]:
    """The least at which the intervals cover."""
    fitted = {}
    for kind in ("coin", "stone"):
        errors, apart, together = np.reshape([row[1:] for row in found if row[0] == kind], (-1, 3)).T
        variances = apart + TRIED[:, None] * (together - apart)
        covered = (errors**2 < INTERVAL_SDS**2 * variances).sum(axis=1) / max(len(errors), 1)
        fitted[kind] = float(min(TRIED[covered >= COVERAGE], default=1))
        print(f"  {kind}: {len(errors)} errors; intervals cover {covered[0]:.1%} to {covered[-1]:.1%}")
    return fitted
