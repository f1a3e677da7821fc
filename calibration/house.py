"""Finds the house in a picture: search small, fit at full size, then read the lines round it."""

from dataclasses import replace
from functools import partial

import numpy as np

from calibration import drawing
from calibration.arcs import Arcs, find_arcs
from calibration.arrays import Floats, Image, Point
from calibration.bands import Rings
from calibration.board import Board
from calibration.camera import Lens
from calibration.concentric import Family
from calibration.corners import find_corners
from calibration.flatness import judge_flatness
from calibration.optics import BEND, BEND2, Optics
from calibration.rings import Guess, RingFit, fit_rings
from calibration.sampling import Reduced, directions, in_picture, median, reduce, sample, zoom
from calibration.search import search
from calibration.solve import Solution
from calibration.survey import lay_out, round_edge, survey
from calibration.taps import BY_ARCS, BY_TAPS, tapped_family, unfitted
from calibration.trace import Trace
from calibration.view import View

SEARCH_PX = (600, 1300)  # long sides at which to search; the second finds a house far away
FAR_HOUSE_PX = 55  # radius in a reduced picture, below which a closer look shows more
ZOOM_RADII = 4.0  # takes in a hog line
SMALLEST_PICTURE_PX = 48
MOST_WARP = 0.04  # house radii; circles that agree no better are not on one board
LEAST_SEEN = 0.2  # of the ring edges in the picture
REFIT_REACHES = (0.02, 0.1)  # house radii that the camera may have moved: a tremor, then a knock
SAME_RING = 0.012  # house radii by which a refitted ring may differ
LASTING_FLAGS = ("outer_ring_unseen", "centre_hidden")  # a refit finds no new rings


def find_board(
    bgr: Image,
    *,
    on_sheet: bool,
    lens: Lens | None = None,
    focal_px: float | None = None,
    trace: Trace | None = None,
) -> Board | None:
    """The main house in the picture, with the lines of a sheet or the edges of a coin board; or None.

    `lens` is a calibration, at any size of the same shape. `focal_px` is only a hint, as from EXIF.
    """
    if min(bgr.shape[:2]) < SMALLEST_PICTURE_PX:
        return None
    trace = trace or Trace()
    optics = Optics.expected((bgr.shape[1], bgr.shape[0]), lens, focal_px)
    last_scale = 0
    for long_side_px in SEARCH_PX:
        small = reduce(bgr, long_side_px)
        if small.scale == last_scale:
            break
        arcs = find_arcs(small.bgr)
        rings = search(small.bgr, arcs, FAR_HOUSE_PX * last_scale / small.scale if last_scale else np.inf)
        last_scale = small.scale
        if rings and rings.radii[-1] < FAR_HOUSE_PX and small.scale > 1:
            small, arcs, rings = _closer(bgr, small, arcs, rings)
        trace.done("house search", partial(drawing.draw_search, small.bgr, arcs, rings))
        board = _fit(bgr, optics, small, arcs, rings, on_sheet, trace) if rings else None
        if board:
            return board
    return None


def refit_board(bgr: Image, board: Board) -> Board | None:
    """The same board from nearly the same place, in the same frame and with the same layout; or None."""
    lens = board.camera.lens.resized((bgr.shape[1], bgr.shape[0]))
    if lens is None or "from_taps" in board.flags:
        return None
    camera = replace(board.camera, lens=lens)
    optics = replace(board.optics or Optics.remembered(lens), size_px=lens.size_px)
    radii = np.array(board.ring_radii)
    for reach in REFIT_REACHES:
        guess = Guess(
            optics,
            optics.values(camera),
            radii,
            np.array(board.band_bgr, float),
            reach * camera.house_radius_px,
        )
        fit = fit_rings(bgr, guess)
        if fit is None or fit.seen_share < LEAST_SEEN:
            continue
        solution = fit.solution.rescaled(fit.profile.outside)
        again = _board(fit, solution, tuple(flag for flag in board.flags if flag in LASTING_FLAGS))
        nearest = np.abs(radii[:, None] - again.ring_radii).argmin(axis=0)
        same = np.abs(radii[nearest] - again.ring_radii).max() < SAME_RING
        sure = fit.seen_share > 0.7 * board.seen_share or reach == REFIT_REACHES[-1]
        if same and sure and again.warp_sd < 2 * board.warp_sd + SAME_RING:
            # A ring that is covered now is still part of the print.
            colours = list(board.band_bgr)
            for band, colour in zip([*nearest, len(radii)], again.band_bgr, strict=True):
                colours[band] = colour
            return replace(
                again,
                layout=board.layout,
                optics=optics,
                ring_radii=board.ring_radii,
                band_bgr=tuple(colours),
            )
    return None


def board_from_taps(
    bgr: Image,
    centre_px: Point,
    ring_px: Point,
    *,
    on_sheet: bool,
    lens: Lens | None = None,
    focal_px: float | None = None,
) -> Board:
    """The house that a person points out, by its centre and a point on its outer edge.

    Where no coloured edge lies near the taps, the board has the flag `from_taps` and wide errors.
    """
    optics = Optics.expected((bgr.shape[1], bgr.shape[0]), lens, focal_px)
    small = reduce(bgr, SEARCH_PX[0])
    centre, edge = small.from_full(np.array([centre_px, ring_px], float))
    arcs = find_arcs(small.bgr)
    tapped = tapped_family(small.bgr, arcs, centre, edge)
    if tapped and tapped[2] and (board := _fit(bgr, optics, small, arcs, tapped[2], on_sheet, Trace())):
        return board
    face_on = Family(np.r_[centre, 0, 0, 0, 0]), max(float(np.linalg.norm(edge - centre)), 4.0)
    family, radius = tapped[:2] if tapped else face_on
    values = _values(optics, small, family, radius)
    solution = unfitted(optics, values, BY_ARCS if tapped else BY_TAPS)
    camera = solution.camera
    circles = np.array([0.9, 1.1])[:, None] * directions(np.arange(48) * np.pi / 24)[:, None]
    colours = median(sample(bgr, camera.to_image(circles)).astype(float))
    warp_sd = (BY_ARCS if tapped else BY_TAPS)[1] / 2
    return Board(camera, (1.0,), _whole(colours), solution.error_cameras(0), warp_sd, flags=("from_taps",))


def _closer(bgr: Image, small: Reduced, arcs: Arcs, rings: Rings) -> tuple[Reduced, Arcs, Rings]:
    """A far house again, from just its part of the picture, where its thin bands and lines show."""
    centre_px = small.to_full(rings.family.values[:2])
    if in_picture(bgr.shape, centre_px):
        part = zoom(bgr, centre_px, ZOOM_RADII * rings.radii[-1] * small.scale, SEARCH_PX[0])
        part_arcs = find_arcs(part.bgr)
        if part_rings := search(part.bgr, part_arcs):
            return part, part_arcs, part_rings
    return small, arcs, rings


def _values(optics: Optics, small: Reduced, family: Family, radius: float) -> Floats:
    """The numbers of a first camera, for which the family's circle of this radius is the outer ring."""
    u, v = small.from_full(np.zeros(2))
    small_from_full = np.array([[1 / small.scale, 0, u], [0, 1 / small.scale, v], [0, 0, 1]])
    flat = np.diag([1 / radius, -1 / radius, 1]) @ family.flat_from_image()
    flat = flat @ small_from_full @ optics.pixels_from_units
    values = np.concatenate([(flat / flat[2, 2]).ravel()[:8], optics.means])
    values[[BEND, BEND2]] = 0  # the search knows no distortion; the first steps of the fit bring it in
    return values


def _fit(
    bgr: Image, optics: Optics, small: Reduced, arcs: Arcs, rings: Rings, on_sheet: bool, trace: Trace
) -> Board | None:
    outer = float(rings.radii[-1])
    values = _values(optics, small, rings.family, outer)
    reach_px = small.scale * (2 + 0.008 * outer)
    fit = fit_rings(bgr, Guess(optics, values, rings.radii / outer, rings.colours / small.gain, reach_px))
    if fit is None or fit.seen_share < LEAST_SEEN:
        return None
    trace.done("ring edges", partial(drawing.draw_points, bgr, fit.solution))
    solution, blur_px = fit.solution.rescaled(fit.profile.outside), fit.profile.blur_px
    if "outer_ring_unseen" in rings.flags:
        return _board(fit, solution, rings.flags)

    view = View(small, solution.camera, rings.colours[-1].astype(int))
    solution, tracks = survey(bgr, view, arcs, solution, blur_px, on_sheet)
    board = _board(fit, solution, rings.flags)
    if board.warp_sd > MOST_WARP:
        return None
    layout = lay_out(solution, tracks, board.warp_sd)
    if rings.rim_radius and not on_sheet and len(layout.edges) < 3:
        layout = replace(layout, edges=round_edge(bgr, board, rings.rim_radius / outer, reach_px))
    else:
        corners = find_corners(bgr, replace(view, camera=board.camera), layout.edges, blur_px)
        layout = replace(layout, corners=corners)
    board = replace(board, layout=layout)
    trace.done("lines and edges", partial(drawing.draw_board, bgr, board))
    return board


def _board(fit: RingFit, solution: Solution, flags: tuple[str, ...]) -> Board:
    camera, rings, blur_px = solution.camera, len(fit.tried), fit.profile.blur_px
    flatness = judge_flatness(solution, rings, blur_px)
    return Board(
        camera,
        (*(mark.size for mark in solution.marks[: rings - 1]), 1.0),
        _whole(fit.colours),
        solution.error_cameras(fit.profile.outside_sd_px / camera.house_radius_px),
        flatness.warp_sd,
        blur_px,
        fit.seen_share,
        flags + flatness.flags,
        optics=solution.learned,
    )


def _whole(colours: Floats) -> tuple[tuple[int, int, int], ...]:
    return tuple((round(blue), round(green), round(red)) for blue, green, red in colours.tolist())
