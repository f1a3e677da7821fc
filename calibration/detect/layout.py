"""Finds the layout round a house, and fits the camera again with the help of its lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.arrays import Image, Point
from calibration.board import Board
from calibration.detect.arcs import Arcs, find_edges
from calibration.detect.axes import find_axes
from calibration.detect.layout_scores import LabelledLine, Role, best_layouts, with_mirrors
from calibration.detect.line_candidates import LineCandidate, Side, scan_sides
from calibration.detect.line_refinement import RefinedLine, refine_line
from calibration.detect.surface import Surface
from calibration.edges import snap_to_step
from calibration.fit.result import FitResult
from calibration.fit.solver import solve
from calibration.imaging import in_picture, sample
from calibration.layout import Layout, Line
from calibration.numerics import MAD_TO_SD, circle_points, directions, length, median

FAINTNESS = 3.5  # white paper on a nearly white table
MAX_SHEET_OFFSET, MAX_BOARD_OFFSET = 5.0, 3.5  # house radii; a hog line on ice is at 3.5
MAX_SPAN = 3.0  # house radii along a line; a board is less and less flat beyond
SAME_AXIS_RAD = 0.02
MAX_ATTEMPTS = 3  # at a layout whose lines all show in the full picture
UNFITTED_SD = 0.01  # house radii, of a line that is only in an alternative layout
RIM_SIDES = 48


@dataclass(frozen=True, eq=False)
class LayoutFit:
    result: FitResult  # its last observations are those of `lines`
    lines: list[RefinedLine]
    alternatives: list[list[RefinedLine]]

    def layout(self, warp_sd: float) -> Layout:
        first = len(self.result.observations) - len(self.lines)
        fitted = {line: self._fitted(line, number, warp_sd) for number, line in enumerate(self.lines, first)}

        def assembled(lines: list[RefinedLine]) -> Layout:
            return _assemble([(line.label.role, fitted.get(line) or self._unfitted(line)) for line in lines])

        best = assembled(self.lines)
        others = dict.fromkeys(map(assembled, self.alternatives))
        return replace(best, alternatives=tuple(other for other in others if other != best))

    def _fitted(self, line: RefinedLine, number: int, warp_sd: float) -> Line:
        result = self.result
        observation, weights = result.observations[number], result.weights[number]
        scatter_px = math.sqrt(weights @ result.residuals_px[number] ** 2 / (weights.sum() + 1e-9))
        scatter = scatter_px / result.camera.house_radius_px
        sd = math.hypot(result.size_sds[number], scatter / 2, warp_sd * observation.size)
        return _line(line, observation.angle or 0.0, observation.size, sd)

    def _unfitted(self, line: RefinedLine) -> Line:
        angle = line.label.candidate.angle
        offset = median(self.result.camera.to_board(line.observation.pixels) @ directions(angle))
        return _line(line, angle, float(offset), UNFITTED_SD)


@dataclass(eq=False)
class _Refiner:
    """Measures each line in the full picture once, whichever layouts it is in."""

    bgr: Image
    surface: Surface
    blur_px: float
    refuted: set[LineCandidate] = field(default_factory=set)
    _refined: dict[tuple[Role, float, float], RefinedLine | None] = field(default_factory=dict)

    def refine(self, lines: Sequence[LabelledLine]) -> list[RefinedLine]:
        """Those of the lines and their mirror images that are really there."""
        lines, found = with_mirrors(lines), []
        for line in lines:
            key = line.role, round(line.candidate.angle % math.tau, 6), line.candidate.offset + line.border
            if key not in self._refined:
                self._refined[key] = refine_line(
                    self.bgr, self.surface, line, _span(line, lines), self.blur_px
                )
            if refined := self._refined[key]:
                found.append(refined)
            elif not line.mirrored:
                self.refuted.add(line.candidate)
        return sorted(found, key=lambda line: -len(line.observation.pixels))


def detect_layout(
    bgr: Image, surface: Surface, arcs: Arcs, rings: FitResult, blur_px: float, on_sheet: bool
) -> LayoutFit:
    max_offset = MAX_SHEET_OFFSET if on_sheet else MAX_BOARD_OFFSET
    axes = find_axes(surface, arcs.edge_points, arcs.edge_normals)
    scans = [scan_sides(surface, axis, max_offset) for axis in axes]
    refiner, count = _Refiner(bgr, surface, blur_px), len(rings.observations)
    fit = _fit(refiner, scans, on_sheet, rings, count)
    if len(fit.lines) < (1 if on_sheet else 3):
        faint_axes = find_axes(surface, *find_edges(surface.thumbnail.bgr, FAINTNESS)[1:])
        if new := [axis for axis in faint_axes if not any(_is_same_axis(axis, other) for other in axes)]:
            scans += [scan_sides(surface, axis, max_offset) for axis in new]
            fit = _fit(refiner, scans, on_sheet, rings, count)

    # Through a wide lens the first look sees bent lines, and may miss or cut short some of them.
    probes = circle_points(8, 1.8)
    moves = length(fit.result.camera.to_board(surface.camera.to_image(probes)) - probes)
    if not fit.lines or median(moves) < 1.5 * surface.step:
        return fit
    surface = replace(surface, camera=fit.result.camera)
    scans = [scan_sides(surface, fit.result.observations[-1].angle or 0.0, max_offset)]
    again = _fit(_Refiner(bgr, surface, blur_px), scans, on_sheet, fit.result, count)
    return again if len(again.lines) >= len(fit.lines) else fit


def _is_same_axis(one: float, other: float) -> bool:
    return abs(math.remainder(one - other, math.pi / 2)) < SAME_AXIS_RAD


def _fit(
    refiner: _Refiner, scans: Sequence[Sequence[Side]], on_sheet: bool, start: FitResult, rings: int
) -> LayoutFit:
    for _ in range(MAX_ATTEMPTS):
        known = len(refiner.refuted)
        best, *others = best_layouts(scans, on_sheet, refiner.refuted)
        lines = refiner.refine(best.lines)
        if len(refiner.refuted) == known:
            break
    observations = [*start.observations[:rings], *(line.observation for line in lines)]
    result = solve(start.intrinsics, start.params, observations) if lines else start
    return LayoutFit(result, lines, [refiner.refine(other.lines) for other in others])


def _span(line: LabelledLine, lines: Sequence[LabelledLine]) -> Point:
    """How far the line runs each way: to the lines across it, or as far as is likely."""
    ends = [{Role.EDGE: line.candidate.offset, Role.SIDE: 1.6}.get(line.role, 1.25)] * 2
    for other in lines:
        turn = math.sin(other.candidate.angle - line.candidate.angle)
        if abs(turn) > 0.5:
            ends[turn > 0] = other.candidate.offset
            if other.role is Role.BACK:
                ends[turn < 0] = max(ends[turn < 0], 2.4)
    return -min(ends[0], MAX_SPAN) + 0.05, min(ends[1], MAX_SPAN) - 0.05


def _line(refined: RefinedLine, angle: float, offset: float, sd: float) -> Line:
    border = refined.label.border
    return Line(
        (math.cos(angle), math.sin(angle)),
        offset - refined.inset + border,
        0.0 if refined.label.role is Role.EDGE else refined.width,
        math.hypot(sd, refined.inset_sd, border / 8),
    )


def _assemble(labelled: Sequence[tuple[Role, Line]]) -> Layout:
    lines = {role: tuple(line for own, line in labelled if own is role) for role in Role}
    back, hog = next(iter(lines[Role.BACK]), None), next(iter(lines[Role.HOG]), None)
    down_sheet = back.normal if back else (-hog.normal[0], -hog.normal[1]) if hog else None
    return Layout(back, hog, lines[Role.SIDE], lines[Role.EDGE], (), down_sheet)


def round_edge(bgr: Image, board: Board, radius: float, reach_px: float) -> tuple[Line, ...]:
    """The rim of a round board, near this radius, as many short edges."""
    normals, camera = circle_points(RIM_SIDES), board.camera
    inner, pixels, outer = camera.to_image(radius * np.array([0.97, 1, 1.03])[:, None, None] * normals)
    seen = in_picture(bgr.shape, outer)
    if not seen.any():
        return ()
    inside, outside = sample(bgr, np.array([inner[seen], outer[seen]])).astype(float)
    outward = (outer - inner)[seen] / length(outer - inner)[seen, None]
    radii = length(camera.to_board(snap_to_step(bgr, pixels[seen], outward, outside - inside, reach_px, 1)))
    rim = float(median(radii))
    sd = math.hypot(MAD_TO_SD * median(np.abs(radii - rim)), 0.6 * board.blur_px / camera.house_radius_px)
    return tuple(Line((x, y), rim, 0.0, sd) for x, y in normals.tolist())
