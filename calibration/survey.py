"""Finds the lines round a house, and fits the camera again with their help."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arcs import Arcs, find_edges
from calibration.arrays import Image
from calibration.board import Board
from calibration.edges import seek
from calibration.layout import Layout, Line
from calibration.lines import Track, follow
from calibration.roles import Found, Role, board_edges, sheet_lines, with_mirrors
from calibration.sampling import directions, in_picture, length, median, sample
from calibration.scan import axis_angles, scan_side
from calibration.solve import Solution, solve
from calibration.view import View

FAINTNESS = 3.5  # white paper on a nearly white table
FARTHEST_SPAN = 3.0  # house radii along a line; a board is less and less flat beyond
RIM_SIDES = 48


def survey(
    bgr: Image, view: View, arcs: Arcs, rings: Solution, blur_px: float, on_sheet: bool
) -> tuple[Solution, list[tuple[Found, Track]]]:
    """The better fit, whose last marks are the tracks."""
    found = _sight(view, axis_angles(view, arcs.edge_points, arcs.edge_normals), on_sheet)
    if len(found) < (1 if on_sheet else 3):
        faint = _sight(view, axis_angles(view, *find_edges(view.small.bgr, FAINTNESS)[1:]), on_sheet)
        found = max(found, faint, key=_merit)
    solution, tracks = _fit(bgr, view, rings, rings, found, blur_px)
    # Through a wide lens the first look sees bent lines, and may miss or cut short some of them.
    probes = 1.8 * directions(np.arange(8) * np.pi / 4)
    if (
        tracks
        and np.sort(length(solution.camera.to_board(view.camera.to_image(probes)) - probes))[4]
        > 1.5 * view.step
    ):
        view = replace(view, camera=solution.camera)
        again = _sight(view, [solution.marks[-1].angle or 0.0], on_sheet)
        second = _fit(bgr, view, rings, solution, again, blur_px)
        if len(second[1]) >= len(tracks):
            return second
    return solution, tracks


def _sight(view: View, angles: Sequence[float], on_sheet: bool) -> list[Found]:
    """The lines along whichever axis shows the most, nearest the house; a cloth's checks lie farther out."""
    best: list[Found] = []
    for angle in angles:
        sides = [scan_side(view, angle + quarter * np.pi / 2) for quarter in range(4)]
        best = max(best, sheet_lines(sides) if on_sheet else board_edges(sides), key=_merit)
    return best


def _merit(found: list[Found]) -> float:
    return sum(line.sighting.clean**4 / line.sighting.offset for line in found)


def _fit(
    bgr: Image, view: View, rings: Solution, start: Solution, found: Sequence[Found], blur_px: float
) -> tuple[Solution, list[tuple[Found, Track]]]:
    found = with_mirrors(found)
    tracks = [
        (line, track) for line in found if (track := follow(bgr, view, line, _span(line, found), blur_px))
    ]
    if not tracks:
        return rings, []
    tracks.sort(key=lambda pair: -len(pair[1].mark.pixels))
    marks = [*start.marks[: len(rings.marks)], *(track.mark for _, track in tracks)]
    return solve(rings.optics, start.values, marks, 8), tracks


def _span(line: Found, found: Sequence[Found]) -> tuple[float, float]:
    """How far the line runs each way: to the lines across it, or as far as is likely."""
    offset = line.sighting.offset
    ends = [{Role.EDGE: offset, Role.SIDE: 1.6}.get(line.role, 1.25)] * 2
    for other in found:
        turn = np.sin(other.sighting.angle - line.sighting.angle)
        if abs(turn) > 0.5:
            ends[int(turn > 0)] = other.sighting.offset
            if other.role is Role.BACK:
                ends[int(turn < 0)] = max(ends[int(turn < 0)], 2.4)
    return -min(ends[0], FARTHEST_SPAN) + 0.05, min(ends[1], FARTHEST_SPAN) - 0.05


def lay_out(solution: Solution, tracks: Sequence[tuple[Found, Track]], warp_sd: float) -> Layout:
    lines: dict[Role, list[Line]] = {role: [] for role in Role}
    pixel = 1 / solution.camera.house_radius_px
    for number, (found, track) in enumerate(tracks, len(solution.marks) - len(tracks)):
        mark, border = solution.marks[number], found.sighting.border
        x, y = directions(np.array(mark.angle)).tolist()
        weights, residuals = solution.weights[number], solution.residuals_px[number]
        scatter = np.sqrt(weights @ residuals**2 / (weights.sum() + 1e-9)) * pixel
        doubts = solution.size_sds[number], track.doubt, scatter / 2, warp_sd * mark.size, border / 8
        width = 0.0 if found.role is Role.EDGE else track.width
        lines[found.role].append(
            Line((x, y), float(mark.size - track.inset + border), float(width), float(np.linalg.norm(doubts)))
        )
    back, hog = next(iter(lines[Role.BACK]), None), next(iter(lines[Role.HOG]), None)
    down_sheet = back.normal if back else (-hog.normal[0], -hog.normal[1]) if hog else None
    return Layout(back, hog, tuple(lines[Role.SIDE]), tuple(lines[Role.EDGE]), (), down_sheet)


def round_edge(bgr: Image, board: Board, radius: float, reach_px: float) -> tuple[Line, ...]:
    """The rim of a round board, near this radius, as many short edges."""
    normals, camera = directions(np.arange(RIM_SIDES) * 2 * np.pi / RIM_SIDES), board.camera
    inner, pixels, outer = camera.to_image(radius * np.array([0.97, 1, 1.03])[:, None, None] * normals)
    seen = in_picture(bgr.shape, outer)
    if not seen.any():
        return ()
    sides = sample(bgr, np.array([inner[seen], outer[seen]])).astype(float)
    outward = (outer - inner)[seen] / length(outer - inner)[seen, None]
    radii = length(camera.to_board(seek(bgr, pixels[seen], outward, sides[1] - sides[0], reach_px, 1)))
    rim = float(median(radii))
    sd = float(np.hypot(1.5 * median(np.abs(radii - rim)), 0.6 * board.blur_px / camera.house_radius_px))
    return tuple(Line((x, y), rim, 0.0, sd) for x, y in normals.tolist())
