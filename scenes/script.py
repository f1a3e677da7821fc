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
        self._leaving: list[Prop] = []  # a hand on its way out, frame by frame
        self._pointing: list[Prop] = []

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds * self.fps)):
            self._add(self.now)

    def shoot(
        self,
        piece: Piece,
        start_mm: Point,
        *,
        seconds: float = 1.6,
        knocks: tuple[Piece, Point] | None = None,
        rolls: bool = False,
    ) -> None:
        """Spins or rolls a coin, or slides a stone to where `piece` lies, curling round the others.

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
                moving = replace(
                    moving,
                    tilt_deg=tilt,
                    raised_deg=(90 if rolls else 67 * len(self.frames) % 360) * bool(tilt),
                )
            struck = []
            if knocks:
                target, (to_x, to_y) = knocks
                gone = 1 - (1 - max(share - 0.62, 0) / 0.38) ** 2
                x, y = target.x_mm + gone * (to_x - target.x_mm), target.y_mm + gone * (to_y - target.y_mm)
                struck = [replace(target, x_mm=x, y_mm=y)]
            self.now = replace(self.now, pieces=(*resting, *struck, moving))
            self._add(self.now)

    def take(self, pieces: Sequence[Piece], hand: Prop, *, hurried: bool = False) -> None:
        """The hand comes in along its heading, gathers the pieces under its palm, and leaves.

        If `hurried`, what comes next begins while it is leaving.
        """
        heading = _heading(hand)
        stops = [np.array([piece.x_mm, piece.y_mm]) + PALM_MM * heading for piece in pieces]
        outside = [stop - (stop @ heading + ARM_OUT_MM) * heading for stop in (stops[0], stops[-1])]
        for piece, start, stop in zip(pieces, [outside[0], *stops], stops, strict=False):
            self._show(self._moving(hand, start, stop))
            self.now = replace(self.now, pieces=tuple(other for other in self.now.pieces if other != piece))
        self._leaving = self._moving(hand, stops[-1], outside[1])
        if not hurried:
            self.wait(len(self._leaving) / self.fps)

    def sweep(self, pieces: Sequence[Piece], hand: Prop) -> None:
        """The hand reaches across the board once, and the pieces are gone when it draws back."""
        heading = _heading(hand)
        self._show(self._moving(hand, -ARM_OUT_MM * heading, 2 * PALM_MM * heading))
        self.now = replace(self.now, pieces=tuple(piece for piece in self.now.pieces if piece not in pieces))
        self._show(self._moving(hand, 2 * PALM_MM * heading, -ARM_OUT_MM * heading))

    def push(self, piece: Piece, to_mm: Point, hand: Prop) -> None:
        """A fingertip drags the piece there, and leaves it."""
        heading, start, end = _heading(hand), np.array([piece.x_mm, piece.y_mm]), np.array(to_mm)
        others = tuple(other for other in self.now.pieces if other != piece)
        self._show(self._moving(hand, start - ARM_OUT_MM * heading, start))
        for finger in self._moving(hand, start, end):
            self.now = replace(self.now, pieces=(*others, replace(piece, x_mm=finger.x_mm, y_mm=finger.y_mm)))
            self._show([finger])
        self._show(self._moving(hand, end, end - ARM_OUT_MM * heading))

    def point(self, at_mm: Point, hand: Prop) -> None:
        """While the next thing happens, another hand comes, stays for a moment and goes."""
        tip = np.array(at_mm)
        coming = self._moving(hand, tip - ARM_OUT_MM * _heading(hand), tip)
        self._pointing = [*coming, *coming[-1:] * round(self.fps / 2), *reversed(coming)]

    def _add(self, scene: Scene) -> None:
        hands = (frames.pop(0) for frames in (self._leaving, self._pointing) if frames)
        self.frames.append(replace(scene, props=(*scene.props, *hands)))

    def _show(self, places: Sequence[Prop]) -> None:
        for prop in places:
            self._add(replace(self.now, props=(*self.now.props, prop)))

    def _moving(self, prop: Prop, start: Array, end: Array) -> list[Prop]:
        shares = self._steps(0.12 + float(np.linalg.norm(end - start)) / HAND_SPEED_MM_S)
        places = (start + (end - start) * share**2 * (3 - 2 * share) for share in shares)
        return [replace(prop, x_mm=x, y_mm=y) for x, y in places]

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


def _heading(prop: Prop) -> Array:
    return np.array([math.cos(math.radians(prop.heading_deg)), math.sin(math.radians(prop.heading_deg))])
