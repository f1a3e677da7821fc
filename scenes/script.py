"""A scripted game: the scene in each frame, for a `Film` to draw."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scenes.colours import Array
from scenes.marks import Point
from scenes.scene import Piece, Prop, Scene

HAND_SPEED_MM_S = 620.0
ARM_OUT_MM = 430.0  # from the button: where a hand waits, out of a camera's view
PALM_MM = 105.0  # behind the fingertips
BENDS = (0.16, -0.16, 0.26, -0.26, 0.06, -0.06, 0.38, -0.38, 0.5, -0.5)


class Script:
    """Each method adds frames. `now` is the board as it lies; replace it to change the light or camera."""

    def __init__(self, stage: Scene, fps: float = 15) -> None:
        self.now, self.fps = stage, fps
        self.frames: list[Scene] = []

    def wait(self, seconds: float) -> None:
        self.frames += [self.now] * round(seconds * self.fps)

    def shoot(
        self,
        piece: Piece,
        start_mm: Point,
        *,
        seconds: float = 1.6,
        knocks: tuple[Piece, Point] | None = None,
    ) -> None:
        """Spins a coin or slides a stone to where `piece` lies, curling round the others.

        `knocks` is a piece that it strikes as it arrives, and where that one ends up.
        """
        resting = tuple(other for other in self.now.pieces if not knocks or other != knocks[0])
        route = self._route(piece, start_mm, resting)
        steps = self._steps(seconds)
        for share in steps:
            x, y = route[round((1 - max(1 - share / 0.8, 0) ** 1.7) * (len(route) - 1))]
            moving = replace(piece, x_mm=x, y_mm=y, turn_deg=piece.turn_deg - 200 * (1 - share) ** 2)
            if piece.shape.kind == "coin":
                tilt = 86 * min(1, (1 - share) / 0.45) ** 1.3
                moving = replace(moving, tilt_deg=tilt, raised_deg=67 * len(self.frames) % 360 if tilt else 0)
            struck = []
            if knocks:
                target, (to_x, to_y) = knocks
                gone = 1 - (1 - max(share - 0.62, 0) / 0.38) ** 2
                x, y = target.x_mm + gone * (to_x - target.x_mm), target.y_mm + gone * (to_y - target.y_mm)
                struck = [replace(target, x_mm=x, y_mm=y)]
            self.frames.append(replace(self.now, pieces=(*resting, *struck, moving)))
        self.now = self.frames[-1]

    def take(self, pieces: Sequence[Piece], hand: Prop) -> None:
        """The hand comes in along its heading, gathers the pieces under its palm, and leaves."""
        heading = np.array(
            [math.cos(math.radians(hand.heading_deg)), math.sin(math.radians(hand.heading_deg))]
        )
        stops = [np.array([piece.x_mm, piece.y_mm]) + PALM_MM * heading for piece in pieces]
        outside = [stop - (stop @ heading + ARM_OUT_MM) * heading for stop in (stops[0], stops[-1])]
        self._move(hand, outside[0], stops[0])
        for piece, here, onward in zip(pieces, stops, [*stops[1:], outside[1]], strict=True):
            self.now = replace(self.now, pieces=tuple(other for other in self.now.pieces if other != piece))
            self._move(hand, here, onward)

    def _move(self, prop: Prop, start: Array, end: Array) -> None:
        for share in self._steps(0.12 + float(np.linalg.norm(end - start)) / HAND_SPEED_MM_S):
            x, y = start + (end - start) * share**2 * (3 - 2 * share)
            self.frames.append(replace(self.now, props=(*self.now.props, replace(prop, x_mm=x, y_mm=y))))

    def _steps(self, seconds: float) -> Iterator[float]:
        count = max(round(seconds * self.fps), 1)
        return (step / count for step in range(1, count + 1))

    @staticmethod
    def _route(piece: Piece, start_mm: Point, others: Sequence[Piece]) -> Array:
        start, end = np.array(start_mm), np.array([piece.x_mm, piece.y_mm])
        share, (run_x, run_y) = np.linspace(0, 1, 2000)[:, None], end - start
        for bend in BENDS:
            route = start * (1 - share) + end * share + 2 * bend * share * (1 - share) * (-run_y, run_x)
            gaps = [np.linalg.norm(route - (other.x_mm, other.y_mm), axis=1).min() for other in others]
            if min(gaps, default=math.inf) >= piece.shape.diameter_mm:
                return np.asarray(route)
        raise ValueError(f"no clear way from {start_mm} to ({piece.x_mm}, {piece.y_mm})")
