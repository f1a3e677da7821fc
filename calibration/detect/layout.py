"""Finds the layouts that could lie round a house, and fits the camera again with the help of their lines.

A template gives each side of the house a role: a sheet's four ways round, or a coin board's edges. A board of
more than four sides is taken to be regular, so on any other a slanting edge is a corner's marking.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from calibration.arrays import Floats, Image, Point
from calibration.board import Board
from calibration.detect.arcs import FAINT, Arcs, find_edges
from calibration.detect.axes import find_axes
from calibration.detect.line_refinement import Guess, RefinedLine, refine_line
from calibration.detect.sides import OFFSETS, SHEET, SIDES, Role, Sides, read_sides
from calibration.detect.surface import Surface
from calibration.edges import snap_to_step
from calibration.fit.result import FitResult
from calibration.fit.solver import solve
from calibration.imaging import in_picture, sample
from calibration.layout import NEGLIGIBLE, Layout, Line
from calibration.numerics import MAD_TO_SD, circle_points, directions, length, median

MAX_SPAN = 3.0  # house radii along a line; a board is less and less flat beyond
SAME_AXIS_RAD = 0.02
UNMEASURED = 0.1  # the likelihood ratio, where the full picture does not show a line that the thumbnail did
ROUGH_SD = OFFSETS.factor - 1  # as a share of its offset, of a line that the camera was not fitted to
RIM_SIDES = 48


@dataclass(frozen=True, eq=False)
class _Option:
    """What one side may show."""

    probability: float
    guess: Guess | None = None
    refined: RefinedLine | None = None

    def points(self) -> int:
        return len(self.refined.observation.pixels) if self.refined else 0


Template = tuple[float, list[list[_Option]]]  # its probability, and each side's options, the likeliest first


@dataclass(frozen=True, eq=False)
class LayoutFit:
    result: FitResult  # its last observations are those of `lines`
    lines: list[RefinedLine]
    templates: list[Template]  # the likeliest first

    def layout(self, warp_sd: float) -> Layout:
        layouts: dict[Layout, float] = {}
        for probability, options in _likely_choices(self.templates):
            options.sort(
                key=_Option.points, reverse=True
            )  # an order that turning the picture does not change
            layout = _assemble([(one.guess.role, self._line(one, warp_sd)) for one in options if one.guess])
            layouts[layout] = layouts.get(layout, 0) + probability
        best, *others = (replace(layout, probability=share) for layout, share in layouts.items())
        others.sort(key=lambda layout: -layout.probability)
        return replace(best, alternatives=tuple(one for one in others if one.probability > NEGLIGIBLE))

    def _line(self, option: _Option, warp_sd: float) -> Line:
        assert option.guess
        result, line, (role, angle, offset) = self.result, option.refined, option.guess
        sd = ROUGH_SD * offset
        if line in self.lines:
            number = self.lines.index(line) - len(self.lines)
            observation, weights = result.observations[number], result.weights[number]
            scatter_px = math.sqrt(weights @ result.residuals_px[number] ** 2 / (weights.sum() + 1e-9))
            angle, offset = observation.angle or 0.0, observation.size
            sd = math.hypot(result.size_sds[number], scatter_px / result.camera.house_radius_px / 2)
        elif line:
            offset = float(median(result.camera.to_board(line.observation.pixels) @ directions(angle)))
        return Line(
            (math.cos(angle), math.sin(angle)),
            offset - line.inset if line else offset,
            line.width if line and role is not Role.EDGE else 0.0,
            math.hypot(sd, line.inset_sd if line else sd, warp_sd * offset),
            option.probability,
        )


def _likely_choices(templates: Sequence[Template]) -> Iterator[tuple[float, list[_Option]]]:
    """Of each template, the likeliest option on every side, and then each other option in its place."""
    for probability, sides in templates:
        best = [options[0] for options in sides]
        yield probability * math.prod(option.probability for option in best), [*best]
        for number, options in enumerate(sides):
            for option in options[1:]:
                yield probability * option.probability, [*best[:number], option, *best[number + 1 :]]


def _assemble(labelled: Sequence[tuple[Role, Line]]) -> Layout:
    lines = {role: tuple(line for own, line in labelled if own is role) for role in Role}
    back, hog = next(iter(lines[Role.BACK]), None), next(iter(lines[Role.HOG]), None)
    down_sheet = back.normal if back else (-hog.normal[0], -hog.normal[1]) if hog else None
    return Layout(back, hog, lines[Role.SIDE], lines[Role.EDGE], (), down_sheet)


def detect_layout(
    bgr: Image, surface: Surface, arcs: Arcs, rings: FitResult, blur_px: float, on_sheet: bool
) -> LayoutFit:
    def fitted(readings: list[Sides], start: FitResult) -> LayoutFit:
        templates = _templates(bgr, surface, readings, on_sheet, blur_px)
        lines = [options[0].refined for options in templates[0][1] if options[0].refined]
        lines.sort(key=lambda line: -len(line.observation.pixels))
        observations = [*start.observations[: len(rings.observations)], *(line.observation for line in lines)]
        return LayoutFit(
            solve(start.intrinsics, start.params, observations) if lines else start, lines, templates
        )

    axes = find_axes(surface, arcs.edge_points, arcs.edge_normals)
    readings = [read_sides(surface, axis) for axis in axes]
    fit = fitted(readings, rings)
    if len(fit.lines) < (1 if on_sheet else 3):
        faint_axes = find_axes(surface, *find_edges(surface.thumbnail.bgr, FAINT)[1:])
        if new := [axis for axis in faint_axes if not any(is_same_axis(axis, other) for other in axes)]:
            fit = fitted([*readings, *(read_sides(surface, axis) for axis in new)], rings)

    # Through a wide lens the first look sees bent lines, and may miss or cut short some of them.
    probes = circle_points(8, 1.8)
    moves = length(fit.result.camera.to_board(surface.camera.to_image(probes)) - probes)
    if not fit.lines or median(moves) < 1.5 * surface.step:
        return fit
    surface = replace(surface, camera=fit.result.camera)
    again = fitted([read_sides(surface, fit.result.observations[-1].angle or 0.0)], fit.result)
    return again if len(again.lines) >= len(fit.lines) else fit


def is_same_axis(one: float, other: float) -> bool:
    return abs(math.remainder(one - other, math.pi / 2)) < SAME_AXIS_RAD


def _templates(
    bgr: Image, surface: Surface, readings: Sequence[Sides], on_sheet: bool, blur_px: float
) -> list[Template]:
    """A sheet has one axis, that with most lines. A coin board has as many as its shape needs."""
    slots: list[tuple[float, list[tuple[Role, float, Floats]]]]
    if on_sheet and readings:
        sides = max(
            readings,
            key=lambda one: sum(one.is_back[back] * one.count(_roles(back)) for back in range(SIDES)),
        )
        likely = [back for back in np.argsort(-sides.is_back) if sides.is_back[back] > NEGLIGIBLE]
        slots = [(float(sides.is_back[back]), sides.in_roles(_roles(back))) for back in likely]
    else:
        slots = [(1.0, [slot for one in readings for slot in one.in_roles([Role.EDGE] * SIDES)])]

    @cache
    def refined(guess: Guess) -> RefinedLine | None:
        return refine_line(bgr, surface, guess, _span(guess, likeliest), blur_px)

    def options(role: Role, angle: float, rows: Floats) -> list[_Option]:
        found = [_Option(max(1 - float(rows.sum()), 0))]
        for offset, share in OFFSETS.peaks(rows, NEGLIGIBLE):
            line = refined(guess := Guess(role, angle, offset))
            found.append(_Option(share if line else share * UNMEASURED, guess, line))
        total = sum(option.probability for option in found) + 1e-9
        found.sort(key=lambda option: -option.probability)
        return [replace(option, probability=option.probability / total) for option in found]

    likeliest = [
        Guess(role, angle, at) for role, angle, rows in slots[0][1] for at, _ in OFFSETS.peaks(rows, 0.5)
    ]
    return [(probability, [options(*slot) for slot in template]) for probability, template in slots]


def _roles(back: int) -> list[Role]:
    return [SHEET[side - back] for side in range(SIDES)]


def _span(line: Guess, lines: Sequence[Guess]) -> Point:
    """How far the line runs each way: to the lines across it, or as far as is likely."""
    ends = [{Role.EDGE: line.offset, Role.SIDE: 1.6}.get(line.role, 1.25)] * 2
    for other in lines:
        if abs(math.cos(other.angle - line.angle)) < SAME_AXIS_RAD:
            turn = math.sin(other.angle - line.angle)
            ends[turn > 0] = other.offset
            if other.role is Role.BACK:
                ends[turn < 0] = max(ends[turn < 0], 2.4)
    return -min(ends[0], MAX_SPAN) + 0.05, min(ends[1], MAX_SPAN) - 0.05


def rim(radius: float, sd: float) -> tuple[Line, ...]:
    """A round edge, as many short ones."""
    return tuple(Line((x, y), radius, 0.0, sd) for x, y in circle_points(RIM_SIDES).tolist())


def measure_rim(bgr: Image, board: Board, radius: float, reach_px: float) -> tuple[Line, ...]:
    """The edge of a round board, near this radius."""
    normals, camera = circle_points(RIM_SIDES), board.camera
    inner, pixels, outer = camera.to_image(radius * np.array([0.97, 1, 1.03])[:, None, None] * normals)
    seen = in_picture(bgr.shape, outer)
    if not seen.any():
        return ()
    inside, outside = sample(bgr, np.array([inner[seen], outer[seen]])).astype(float)
    outward = (outer - inner)[seen] / length(outer - inner)[seen, None]
    radii = length(camera.to_board(snap_to_step(bgr, pixels[seen], outward, outside - inside, reach_px, 1)))
    scatter = MAD_TO_SD * median(np.abs(radii - median(radii)))
    return rim(float(median(radii)), math.hypot(scatter, board.blur_px / camera.house_radius_px))
