"""The network that reads what `calibration.detect.strips` makes, and what its two tasks share."""

from functools import lru_cache

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from calibration.arrays import Floats, Image
from calibration.detect.strips import COLUMNS, INPUTS
from scenes.boards import no_house, training_board
from scenes.labelling import Labelled, labelled
from scenes.scene import Scene
from training.batches import colour_matrix

SEEDS, VALIDATION_SEEDS = range(24_000), range(100_000, 100_500)
WIDTH = 48
PAIR = tuple[int, int]


def _layer(inputs: int, outputs: int, size: PAIR, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size[0] - 1) // 2, 0
    convolution = nn.Conv2d(inputs, outputs, size, (1, stride), padding, (dilation, 1), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class StripNetwork(nn.Module):  # type: ignore[misc]
    """It finds marks, pools them along each row, and then relates the rows and any sides."""

    def __init__(self, outputs: int, sides: int = 1) -> None:
        super().__init__()
        self.sides = sides
        self.marks = nn.Sequential(
            _layer(INPUTS, 16, (3, 2), 2), _layer(16, 24, (5, 2), 2), _layer(24, 24, (3, 1))
        )
        self.pooled = _layer(48, WIDTH, (3, 1))
        self.near = nn.ModuleList(_layer(WIDTH, WIDTH, (3, 1), dilation=step) for step in (1, 3, 9, 27))
        self.across = _layer(WIDTH, WIDTH, (1, sides))
        self.whole = nn.Conv2d(WIDTH, WIDTH, 1)
        self.far = nn.ModuleList(_layer(WIDTH, WIDTH, (3, 1), dilation=step) for step in (54, 18, 6, 1))
        self.head = nn.Conv2d(WIDTH, outputs, 1)
        nn.init.constant_(self.head.get_parameter("bias"), -4)  # most rows hold no mark

    def forward(self, inputs: Tensor) -> Tensor:
        marks, row = self.marks(inputs), (1, COLUMNS // 4)
        rows = self.pooled(
            torch.cat([nn.functional.avg_pool2d(marks, row), nn.functional.max_pool2d(marks, row)], 1)
        )
        for layer in self.near:
            rows = rows + layer(rows)
        round_about = torch.cat([rows, rows], 3)[..., : 2 * self.sides - 1]
        rows = rows + self.across(round_about) + nn.functional.adaptive_max_pool2d(self.whole(rows), 1)
        for layer in self.far:
            rows = rows + layer(rows)
        outputs: Tensor = self.head(rows)
        return outputs


def spread(rows: ArrayLike, count: int) -> Floats:
    """Each of these fractional rows shared between its two neighbours."""
    apart = np.abs(np.arange(count) - np.reshape(rows, (-1, 1)))
    return np.asarray(np.maximum(1 - apart, 0).sum(axis=0), np.float32)


def one_of(row: float, count: int) -> Floats:
    """A distribution over the rows and then "none", which NaN stands for."""
    absent = np.isnan(row)
    return np.append(spread(() if absent else np.clip(row, 0, count - 1), count), np.float32(absent))


@lru_cache(maxsize=1)  # both tasks learn from one picture
def rendered(seed: int) -> tuple[Scene, Labelled]:
    scene = training_board(seed) if seed % 3 else no_house(seed)
    drawn, rng = labelled(scene), np.random.default_rng([seed, 3])
    if rng.random() < 0.1:  # the black bars of a video
        bars, width = drawn.picture.swapaxes(0, rng.integers(2)), int(rng.lognormal(1.5, 0.8)) + 1
        bars[:width] = bars[-width:] = 0
    return scene, drawn


def varied(strip: Image, shift: int, rng: np.random.Generator) -> Image:
    """Moved outward by some rows, and as another camera or other inks would give it."""
    strip = strip.take(np.arange(len(strip)) - shift, axis=0, mode="clip")
    mix = colour_matrix(rng, 0.2)[rng.permutation(3) if rng.random() < 0.3 else np.arange(3)]
    curve = 255 * rng.uniform(0.75, 1) * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.15)
    strip[..., :3] = cv2.LUT(cv2.transform(strip[..., :3], mix), curve.round().astype(np.uint8))
    return strip
