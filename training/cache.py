"""Keeps rendered examples on disk, for as long as the generator stays the same."""

import hashlib
import multiprocessing
import os
import pickle
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2

ROOT = Path(__file__).parents[1]
NETWORK = ROOT / "scorer/pieces/seeing/network.onnx"
SHARD = 100  # seeds to a file
SOURCES = ("scenes", "training", "calibration", "scorer/pieces", "scorer/live")

Makers = dict[str, Callable[[int], list[Any]]]  # of each task's examples, from a seed


def fingerprint() -> str:
    """Of all the code that an example or a checkpoint depends on."""
    sources = sorted(path for folder in SOURCES for path in (ROOT / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def _path(folder: Path, name: str, seeds: range) -> Path:
    return folder / f"{name}-{seeds.start}-{seeds.stop}.pickle"


def _shards(seeds: range) -> list[range]:
    return [seeds[first : first + SHARD] for first in range(0, len(seeds), SHARD)]


def _write(makers: Makers, folder: Path, seeds: range) -> None:
    made: dict[str, list[Any]] = {name: [] for name in makers if not _path(folder, name, seeds).exists()}
    for seed, name in product(seeds, made):
        made[name] += makers[name](seed)
    for name, examples in made.items():
        path = _path(folder, name, seeds)
        path.with_suffix(".new").write_bytes(pickle.dumps(examples))
        path.with_suffix(".new").replace(path)


def render(makers: Makers, seeds: range, folder: Path, jobs: int) -> None:
    """Whatever is missing. Each seed goes to all the makers in turn, so that they can share its picture."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        list(pool.map(partial(_write, makers, folder), _shards(seeds)))


def load(name: str, seeds: range, folder: Path) -> list[Any]:
    return [one for part in _shards(seeds) for one in pickle.loads(_path(folder, name, part).read_bytes())]


@lru_cache(maxsize=1)
def _shard(name: str, first: int, folder: Path) -> list[Any]:
    return list(pickle.loads(max(folder.glob(f"{name}-{first}-*.pickle"), key=os.path.getsize).read_bytes()))


def load_one(name: str, seed: int, folder: Path) -> Any:
    """Where each seed gives one example, and the first seed is a multiple of `SHARD`."""
    return _shard(name, seed - seed % SHARD, folder)[seed % SHARD]
