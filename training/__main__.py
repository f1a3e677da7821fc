"""Fits the networks that find the board, on generated scenes. Run it again to carry on after a stop."""

import argparse
import importlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from training.cache import fingerprint, load, render
from training.loop import export, train

NETWORKS = ("house", "sides")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the examples and the checkpoints")
    parser.add_argument("--only", choices=NETWORKS, action="append", help="this one, and not all")
    parser.add_argument("--share", type=float, default=1.0, help="of the scenes and the steps, for a trial")
    parser.add_argument("--output", type=Path, help="a folder for the results, in place of the product's own")
    parser.add_argument("--jobs", type=int, default=2, help="processes that render")
    parser.add_argument("--as", dest="name", help="carry on with this subfolder, though the code has changed")
    options = parser.parse_args(arguments)
    cv2.setNumThreads(1)
    tasks = {name: importlib.import_module(f"training.{name}").TASK for name in options.only or NETWORKS}
    folder = options.folder / (options.name or fingerprint())
    for name, task in tasks.items():
        print(f"{name}, in {folder}", flush=True)
        alike = {other: one.examples for other, one in tasks.items() if one.seeds == task.seeds}
        parts = [
            seeds[: 2 + int(options.share * len(seeds))] for seeds in (task.seeds, task.validation_seeds)
        ]
        for seeds in parts:
            render(alike, seeds, folder, options.jobs)
        examples, held_out = (load(name, seeds, folder) for seeds in parts)
        task = replace(task, steps=max(round(options.share * task.steps), 2))
        network = train(task, examples, held_out, folder / f"{name}-{task.steps}.pt")
        path = options.output / task.weights.name if options.output else task.weights
        export(network, task.sample(examples[0], np.random.default_rng(0))[0], path)


if __name__ == "__main__":
    main()
