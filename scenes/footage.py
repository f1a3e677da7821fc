"""How a scripted game reaches the scorer: from a stand or a hand, with every frame or only some."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from scenes.colours import Array
from scenes.film import Film
from scenes.scene import Scene

Footage: TypeAlias = Literal["steady", "held", "dragged", "uneven", "slow"]

FOOTAGES: tuple[Footage, ...] = ("steady", "held", "steady", "dragged", "uneven", "steady", "slow")
SLOW_FPS = 3
WANDER, TREMOR = 0.01, 0.0004  # of the picture's width, at its corners
WANDER_S = 0.8  # for which a hand keeps going one way
DRAG, DRAG_S = 0.025, 0.5


def filmed(scenes: Sequence[Scene], fps: float, footage: Footage, seed: int) -> Iterator[tuple[Array, float]]:
    """The frames, each with its time. A camera's own motion is a warp of the picture."""
    rng, film, (width, height) = np.random.default_rng([seed, 98]), Film(), scenes[0].camera.size
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    moves = _moves(rng, corners - corners.mean(axis=0), len(scenes), fps, footage) * width
    for number, (scene, move) in enumerate(zip(scenes, moves, strict=True)):
        is_dropped = rng.random() < 0.3 if footage == "uneven" else number * SLOW_FPS % fps >= SLOW_FPS
        if footage in ("uneven", "slow") and is_dropped:
            continue
        bgr = film.frame(scene)
        if move.any():
            warp = cv2.getPerspectiveTransform(corners, (corners + move).astype(np.float32))
            bgr = cv2.warpPerspective(bgr, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
        yield bgr, number / fps


def _moves(rng: Generator, arms: Array, count: int, fps: float, footage: Footage) -> Array:
    """Of the four corners in each frame, as shares of the width."""
    turn = arms[:, ::-1] * (-1, 1) / np.abs(arms).max()
    if footage == "dragged":
        share = ((np.arange(count) - rng.uniform(0.2, 0.7) * count) / (DRAG_S * fps)).clip(0, 1)
        return np.asarray(DRAG * share[:, None, None] * (rng.normal(size=2) + rng.normal() * turn))
    if footage != "held":
        return np.zeros((count, 4, 2))
    wander = gaussian_filter1d(rng.normal(size=(count, 12)), WANDER_S * fps, axis=0)
    terms = WANDER * wander / wander.std() + rng.normal(0, TREMOR, wander.shape)
    whole = (
        terms[:, None, :2]
        + terms[:, 2, None, None] * turn / 2
        + terms[:, 3, None, None] * arms / arms.max() / 2
    )
    return np.asarray(whole + terms[:, 4:].reshape(-1, 4, 2) / 8)
