"""Whole ends as people really play them, on random prints, each from a seed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.random import Generator

from scenes.colours import Array
from scenes.footage import FOOTAGES, Footage, filmed
from scenes.marks import Point
from scenes.prints import Game, Print
from scenes.random_ends import polar_point
from scenes.random_scenes import framed, random_scene
from scenes.scene import Piece, Prop, Scene
from scenes.scoring import Outcome, outcome, play_margin_mm
from scenes.script import Script

HABITS = ("spares", "hurried", "one_sweep", "practice", "forearm", "mug", "side_view")
RARER_HABITS = ("pushed_aside", "two_hands", "rolling", "overlap", "thin_circles", "two_houses")
ONLY_IN = {"spares": "coin", "rolling": "coin", "pushed_aside": "coin", "two_houses": "table"}
PIECES = 4  # a side
MIN_GAP_MM = 3.0  # of the deciding measure, so that the right answer is never a question
CLEAR_MM = 4.0  # between a piece and a line
SKINS = ((214, 160, 130), (166, 114, 82), (104, 68, 50))
TRIES = 60


@dataclass(frozen=True)
class UntidyEnd:
    script: Script
    habits: tuple[str, ...]
    shots: tuple[str, ...]  # the team of each
    final: Scene  # after the last shot
    outcome: Outcome
    footage: Footage
    seed: int

    @property
    def knocked_out(self) -> int:
        """How many pieces a referee would have called out of play."""
        return sum(play_margin_mm(self.final.print, piece) < 0 for piece in self.final.pieces)

    def frames(self) -> Iterator[tuple[Array, float]]:
        """Each with its time."""
        return filmed(self.script.frames, self.script.fps, self.footage, self.seed)


def untidy_end(seed: int, game: Game, *, size: tuple[int, int] = (960, 720), fps: float = 10) -> UntidyEnd:
    """Each of HABITS is present with a chance of one half, and each of RARER_HABITS with one in five."""
    rng = np.random.default_rng([seed, 99])
    chances = dict.fromkeys(HABITS, 0.5) | dict.fromkeys(RARER_HABITS, 0.2)
    habits = tuple(one for one in chances if rng.random() < chances[one] and ONLY_IN.get(one, game) == game)
    scene = random_scene(
        seed,
        game=game,
        view="overhead",
        size=size,
        style="thin_circles" in habits and "circles",
        second_house="two_houses" in habits,
    )
    stage = _stage(rng, scene, habits)
    for attempt in count():
        player = _Player(np.random.default_rng([seed, 100 + attempt]), Script(stage, fps), scene, habits)
        try:
            end = player.play_end(seed)
        except ValueError:  # a piece found no way to its place
            continue
        if end.outcome.deciding_gap_mm >= MIN_GAP_MM:
            break
    return end


def _stage(rng: Generator, scene: Scene, habits: tuple[str, ...]) -> Scene:
    """The empty board, with the camera back far enough to see where pieces start and stop."""
    design, like = scene.print, scene.pieces[0]
    camera = replace(scene.camera, tilt_deg=rng.uniform(30, 40)) if "side_view" in habits else scene.camera
    if design.hog_line_mm and design.back_line_mm:
        ends_mm = (-design.hog_line_mm + like.shape.diameter_mm, design.back_line_mm - like.shape.diameter_mm)
        camera = replace(camera, aim_mm=(0.0, sum(ends_mm) / 2))
        scene = replace(scene, pieces=tuple(replace(like, x_mm=0, y_mm=y) for y in ends_mm))
    return replace(scene, camera=framed(scene, camera, rng.uniform(1.15, 1.3)), pieces=(), props=())


class _Player:
    def __init__(self, rng: Generator, script: Script, scene: Scene, habits: tuple[str, ...]) -> None:
        self._rng, self._script, self._habits = rng, script, habits
        self._design: Print = scene.print
        self._teams = scene.teams
        paints = {piece.colour: piece.paint for piece in scene.pieces}
        self._like = {
            team: replace(scene.pieces[0], colour=team, paint=paints.get(team)) for team in scene.teams
        }
        self._radius_mm = scene.pieces[0].shape.radius_mm
        self._spares: list[Piece] = []

    def play_end(self, seed: int) -> UntidyEnd:
        rng, script, habits = self._rng, self._script, self._habits
        self._spares = self._spare_coins() if "spares" in habits else []
        script.now = replace(script.now, pieces=tuple(self._spares))
        script.wait(1.0)
        if "practice" in habits:
            self._shoot(self._teams[rng.integers(2)])
            script.wait(0.8)
            script.take(self._played(), self._hand())
        script.now = replace(script.now, props=self._clutter())
        script.wait(0.7)
        first = int(rng.integers(2))
        shots = tuple(self._teams[(first + number) % 2] for number in range(2 * PIECES))
        for team in shots:
            self._fetch(team)
            self._point(0.25)
            self._shoot(team)
            script.wait(rng.uniform(0.1, 0.4) if "hurried" in habits else rng.uniform(0.7, 1.0))
        final = replace(script.now, pieces=tuple(self._played()))
        script.wait(0.7)
        self._point(1.0)
        self._clear()
        result = outcome(self._design, final.pieces)
        if "overlap" in habits:
            self._shoot(result.team or shots[0])
        script.wait(1.3)
        return UntidyEnd(script, habits, shots, final, result, FOOTAGES[seed // 4 % len(FOOTAGES)], seed)

    def _point(self, chance: float) -> None:
        """At the house, from a side."""
        if "two_hands" in self._habits and self._rng.random() < chance:
            side, house_mm = self._rng.choice([-1, 1]), self._design.house_mm
            self._script.point((side * 0.45 * house_mm, self._rng.normal(0, 30)), self._hand((side, 0)))

    def _played(self) -> list[Piece]:
        return [piece for piece in self._script.now.pieces if piece not in self._spares]

    def _hand(self, toward: Point | None = None) -> Prop:
        """One that reaches for a place beside the board comes from that side."""
        heading_deg = (
            math.degrees(math.atan2(-toward[1], -toward[0])) if toward else self._rng.uniform(0, 360)
        )
        return Prop("hand", 0, 0, heading_deg, height_mm=30, skin=SKINS[self._rng.integers(len(SKINS))])

    def _spare_coins(self) -> list[Piece]:
        """Two of each team's wait: beside the board, or one of them in a corner."""
        design, spares = self._design, []
        for side, team in zip((-1, 1), self._teams, strict=True):
            beside_mm = side * (design.half_width_mm + 1.6 * self._radius_mm)
            inset_mm = 1.3 * self._radius_mm
            corner = side * (design.half_width_mm - inset_mm), design.back_mm - inset_mm
            second = (
                corner if design.corner_mm and self._rng.random() < 0.5 else (beside_mm, 3 * self._radius_mm)
            )
            spares += [replace(self._like[team], x_mm=x, y_mm=y) for x, y in ((beside_mm, 0.0), second)]
        return spares

    def _clutter(self) -> tuple[Prop, ...]:
        """On the board, and clear of the house."""
        rng, design, props = self._rng, self._design, []
        house_mm, side = design.house_mm / 2, rng.choice([-1, 1])
        if "forearm" in self._habits:
            tip = side * 1.2 * house_mm, -0.55 * house_mm
            props.append(replace(self._hand((side, -0.3)), x_mm=tip[0], y_mm=tip[1], height_mm=14))
        if "mug" in self._habits:
            props.append(Prop("mug", -side * (1.3 * house_mm + 45), -0.3 * house_mm, colour=(225, 225, 220)))
        return tuple(props)

    def _fetch(self, team: str) -> None:
        if spare := next((piece for piece in self._spares if piece.colour == team), None):
            self._spares.remove(spare)
            self._script.take(
                [spare], self._hand((spare.x_mm, spare.y_mm)), hurried="hurried" in self._habits
            )

    def _shoot(self, team: str) -> None:
        rng, design = self._rng, self._design
        in_play = [piece for piece in self._played() if play_margin_mm(design, piece) > 0]
        for _ in range(TRIES):
            start, knocks = self._start(), None
            at = rng.normal(0, 0.22 * design.house_mm), rng.normal(0, 0.24 * design.house_mm)
            if in_play and rng.random() < 0.3:
                target = in_play[rng.integers(len(in_play))]
                at, away = self._collision(start, target)
                knocks = target, away
            piece = replace(self._like[team], x_mm=at[0], y_mm=at[1], turn_deg=rng.uniform(0, 360))
            others = [other for other in self._script.now.pieces if not knocks or other != knocks[0]]
            moved = [piece, *([replace(knocks[0], x_mm=knocks[1][0], y_mm=knocks[1][1])] if knocks else [])]
            if play_margin_mm(design, piece) > 0 and all(self._is_free(each, others) for each in moved):
                seconds, rolls = 1.6 if design.game == "coin" else 1.2, "rolling" in self._habits
                self._script.shoot(piece, start, seconds=seconds, knocks=knocks, rolls=rolls)
                return
        raise ValueError("no free place")

    def _start(self) -> Point:
        design = self._design
        if design.game == "table":
            return self._rng.normal(0, 15), -2.2 * design.house_mm
        taken = [(piece.x_mm, piece.y_mm) for piece in self._spares]
        corners = [at for at in design.corners_mm if all(math.dist(at, other) > 60 for other in taken)]
        x, y = corners[self._rng.integers(len(corners))]
        return x - math.copysign(22, x), y - math.copysign(22, y)

    def _collision(self, start: Point, target: Piece) -> tuple[Point, Point]:
        """Where the played piece stops, and where the one that it strikes does."""
        at = target.x_mm, target.y_mm
        angle = math.atan2(at[1] - start[1], at[0] - start[0]) + self._rng.normal(0, 0.3)
        travel_mm = self._rng.uniform(0.15, 0.8) * self._design.house_mm
        return polar_point(-1.6 * self._radius_mm, angle, at), polar_point(travel_mm, angle, at)

    def _is_free(self, piece: Piece, others: list[Piece]) -> bool:
        """Clear of other pieces, of the lines, of the rail, and of the sides where the clutter stands."""
        design, at = self._design, (piece.x_mm, piece.y_mm)
        margins = design.margins_mm(*at, self._radius_mm)
        is_apart = all(math.dist(at, (other.x_mm, other.y_mm)) > 2.05 * self._radius_mm for other in others)
        is_clear = (
            min(map(abs, margins.values())) > CLEAR_MM and margins.get("waiting", 99) > 2 * self._radius_mm
        )
        on_table = design.game == "coin" or piece.y_mm < design.back_mm - self._radius_mm - 8
        return is_apart and is_clear and on_table and abs(piece.x_mm) < 0.47 * design.house_mm

    def _clear(self) -> None:
        pieces, is_hurried = self._played(), "overlap" in self._habits
        if "pushed_aside" in self._habits:
            for row, piece in enumerate(pieces[:3]):
                side = math.copysign(1, piece.x_mm)
                to_mm = side * (self._design.half_width_mm - self._radius_mm), (row - 1) * 3 * self._radius_mm
                self._script.push(piece, to_mm, self._hand((side, 0)))
            self._script.take(pieces[3:], self._hand(), hurried=is_hurried)
            return
        if "one_sweep" in self._habits and not is_hurried:
            self._script.sweep(pieces, self._hand())
            return
        for handful, hurried in ((pieces[::2], False), (pieces[1::2], is_hurried)):
            self._script.wait(0.7)
            self._script.take(handful, self._hand(), hurried=hurried)
