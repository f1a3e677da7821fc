"""A house's print, as the edges of its rings and as the bands between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.arrays import Floats

MAX_STROKE = 0.044  # house radii; a narrower band is a line

Bgr = tuple[int, int, int]


@dataclass(frozen=True)
class Ring:
    """A step from one colour to another or, where it has a width, a stroke between them."""

    radius: float  # of a stroke's middle
    inside: Bgr
    width: float = 0.0
    ink: Bgr = (0, 0, 0)


@dataclass(frozen=True)
class Rings:
    rings: tuple[Ring, ...]  # ascending
    outside: Bgr

    @classmethod
    def of_bands(cls, radii: tuple[float, ...], colours: tuple[Bgr, ...]) -> Self:
        rings: list[Ring] = []
        for radius, colour in zip(radii, colours, strict=False):
            if rings and not rings[-1].width and (width := radius - rings[-1].radius) < MAX_STROKE:
                rings[-1] = Ring(radius - width / 2, rings[-1].inside, width, colour)
            else:
                rings.append(Ring(radius, colour))
        return cls(tuple(rings), colours[-1])

    def bands(self) -> tuple[tuple[float, ...], tuple[Bgr, ...]]:
        """As a `Board` has them: a stroke is a narrow band, and the last edge is the unit."""
        radii, colours = [], []
        for ring in self.rings:
            radii += [ring.radius - ring.width / 2] * bool(ring.width) + [ring.radius + ring.width / 2]
            colours += [ring.inside] + [ring.ink] * bool(ring.width)
        return (*radii[:-1], 1.0), (*colours, self.outside)

    @property
    def radii(self) -> Floats:
        return np.array([ring.radius for ring in self.rings])

    @property
    def colours(self) -> Floats:
        """Inside each ring, and then outside the last."""
        return np.array([*(ring.inside for ring in self.rings), self.outside], float)


def rounded(colour: Floats) -> Bgr:
    blue, green, red = (round(level) for level in colour.clip(0, 255).tolist())
    return blue, green, red
