"""Fits every number that shotrock learns, on generated scenes. Run it again to carry on after a stop."""

import argparse
import hashlib
import importlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from training import calibrators, ends, games, views
from training.cache import NETWORK, fingerprint, load, render

NETWORKS = ("house", "sides", "pieces")
PARTS = (*NETWORKS, "calibrators", "views", "costs")


def _share_of(options: argparse.Namespace, *parts: range) -> list[range]:
    return [seeds[: 2 + int(options.share * len(seeds))] for seeds in parts]


def _rows_of(*weights: Path) -> str:
    """A name for what the product makes of the examples while it has these weights."""
    return f"rows-{hashlib.sha256(b''.join(map(Path.read_bytes, weights))).hexdigest()[:12]}"


def _train_networks(names: list[str], folder: Path, options: argparse.Namespace) -> None:
    from training.loop import export, train

    tasks = {name: importlib.import_module(f"training.{name}").TASK for name in names}
    for name, task in tasks.items():
        print(f"{name}, in {folder}", flush=True)
        alike = {other: one.examples for other, one in tasks.items() if one.seeds == task.seeds}
        parts = _share_of(options, task.seeds, task.validation_seeds)
        for seeds in parts:
            render(alike, seeds, folder, options.jobs)
        examples, held_out = (load(name, seeds, folder) for seeds in parts)
        task = replace(task, steps=max(round(options.share * task.steps), 2))
        network = train(task, examples, held_out, folder / f"{name}-{task.steps}.pt")
        path = options.output / task.weights.name if options.output else task.weights
        export(network, task.sample(examples[0], np.random.default_rng(0))[0], path, any_size=task.any_size)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the examples and the checkpoints")
    parser.add_argument("--only", choices=PARTS, action="append", help="this one, and not all")
    parser.add_argument("--share", type=float, default=1.0, help="of the scenes and the steps, for a trial")
    parser.add_argument("--output", type=Path, help="a folder for the results, in place of the product's own")
    parser.add_argument("--jobs", type=int, default=2, help="processes that render")
    parser.add_argument("--as", dest="name", help="carry on with this subfolder, though the code has changed")
    options = parser.parse_args(arguments)
    cv2.setNumThreads(1)
    folder, parts = options.folder / (options.name or fingerprint()), options.only or PARTS
    if names := [name for name in NETWORKS if name in parts]:
        _train_networks(names, folder, options)
    path = options.output / calibrators.WEIGHTS.name if options.output else calibrators.WEIGHTS
    if "calibrators" in parts:
        seeds = _share_of(options, ends.SEEDS, ends.VALIDATION_SEEDS)
        calibrators.calibrate(seeds, folder, _rows_of(NETWORK), options.jobs, path)
    if "views" in parts:
        name = _rows_of(NETWORK, calibrators.WEIGHTS)
        calibrators.correlate(_share_of(options, views.SEEDS)[0], folder, name, options.jobs, path)
    if "costs" in parts:
        name, played = f"games-{_rows_of(NETWORK, calibrators.WEIGHTS)}", _share_of(options, games.SEEDS)[0]
        render({name: games.observed}, played, folder, options.jobs)
        games.fit(load(name, played, folder), (options.output or games.FITTED.parent) / games.FITTED.name)


if __name__ == "__main__":
    main()
