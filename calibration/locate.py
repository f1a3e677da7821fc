"""Finds the house in a picture: search small, fit at full size, then read the lines round it."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from calibration import debug_views
from calibration.arrays import Floats, Image, Point
from calibration.board import Board
from calibration.camera import Lens
from calibration.colours import SAME_COLOUR, contrast
from calibration.detect.arcs import Arcs, find_arcs
from calibration.detect.bands import RingCandidate
from calibration.detect.concentric import ConcentricCircles
from calibration.detect.corners import find_corners
from calibration.detect.house import BROAD_RING
from calibration.detect.layout import detect_layout, round_edge
from calibration.detect.search import search
from calibration.detect.surface import Surface
from calibration.detect.taps import tapped_house, unfitted
from calibration.fit.flatness import assess_flatness
from calibration.fit.priors import K1, K2, IntrinsicsPrior, params_of
from calibration.fit.result import FitResult
from calibration.fit.rings import MAX_PIECE_RADIUS, InitialEstimate, RingFit, fit_rings
from calibration.imaging import Thumbnail, in_picture, make_thumbnail, sample, zoom
from calibration.layout import Layout
from calibration.numerics import circle_points, length, median
from calibration.trace import Trace

SEARCH_PX = (600, 1300)  # long sides at which to search; the second finds a house far away
FAR_HOUSE_PX = 55  # radius in a thumbnail, below which a closer look shows more
ZOOM_RADII = 4.0  # takes in a hog line
MIN_PICTURE_PX = 48
MAX_WARP = 0.04  # house radii; circles that agree no better are not on one board
MIN_SEEN = 0.2  # of the ring edges in the picture
REFIT_REACHES = (0.02, 0.1)  # house radii that the camera may have moved: a tremor, then a knock
SAME_RING = 0.012  # house radii by which a refitted ring may differ
LASTING_FLAGS = ("outer_ring_unseen", "centre_hidden")  # a refit finds no new rings


@dataclass(frozen=True, eq=False)
class _Detection:
    """A house as a thumbnail shows it."""

    thumbnail: Thumbnail
    arcs: Arcs
    rings: RingCandidate


def find_board(
    bgr: Image,
    *,
    on_sheet: bool,
    lens: Lens | None = None,
    focal_px: float | None = None,
    near_px: Point | None = None,
    trace: Trace | None = None,
) -> Board | None:
    """The main house in the picture, with the lines of a sheet or the edges of a coin board; or None.

    `lens` is a calibration, at any size of the same shape. `focal_px` is only a hint, as from EXIF.
    Of several houses, `near_px` picks the nearest, and the others are then not reported.
    """
    if min(bgr.shape[:2]) < MIN_PICTURE_PX:
        return None
    trace = trace or Trace()
    intrinsics = IntrinsicsPrior.expected((bgr.shape[1], bgr.shape[0]), lens, focal_px)
    last_scale = 0
    for long_side_px in SEARCH_PX:
        thumbnail = make_thumbnail(bgr, long_side_px)
        if thumbnail.scale == last_scale:
            break
        arcs = find_arcs(thumbnail.bgr)
        max_radius_px = FAR_HOUSE_PX * last_scale / thumbnail.scale if last_scale else np.inf
        houses, last_scale = search(thumbnail.bgr, arcs, max_radius_px), thumbnail.scale
        trace.done("house search", partial(debug_views.draw_search, thumbnail.bgr, arcs, houses))
        if not houses:
            continue
        centres = [thumbnail.to_full(house.circles.params[:2]) for house in houses]
        chosen = int(length(np.subtract(centres, near_px)).argmin()) if near_px else 0
        found = _closer(bgr, _Detection(thumbnail, arcs, houses[chosen]))
        if board := _fit(bgr, intrinsics, found, on_sheet, trace):
            others = () if near_px else tuple((float(u), float(v)) for u, v in centres[1:])
            return replace(board, other_houses_px=others)
    return None


def refit_board(bgr: Image, board: Board) -> Board | None:
    """The same board from nearly the same place, in the same frame and with the same layout; or None."""
    lens = board.camera.lens.resized((bgr.shape[1], bgr.shape[0]))
    if lens is None or "from_taps" in board.flags:
        return None
    camera = replace(board.camera, lens=lens)
    intrinsics = replace(board.intrinsics or IntrinsicsPrior.remembered(lens), size_px=lens.size_px)
    radii, colours = np.array(board.ring_radii), np.array(board.band_bgr, float)
    for reach in REFIT_REACHES:
        reach_px = reach * camera.house_radius_px
        fit = fit_rings(bgr, InitialEstimate(intrinsics, params_of(camera), radii, colours, reach_px))
        if fit is None or fit.seen_share < MIN_SEEN:
            continue
        flags = tuple(flag for flag in board.flags if flag in LASTING_FLAGS)
        again = _board(fit, fit.result.rescaled(fit.spread.outside), flags)
        nearest = np.abs(radii[:, None] - again.ring_radii).argmin(axis=0)
        same = np.abs(radii[nearest] - again.ring_radii).max() < SAME_RING
        sure = fit.seen_share > 0.7 * board.seen_share or reach == REFIT_REACHES[-1]
        if same and sure and again.warp_sd < 2 * board.warp_sd + SAME_RING:
            if not _has_covered_band(fit, colours):  # a ring that is covered now keeps its colour
                colours[[*nearest, len(radii)]] = again.band_bgr
            return replace(
                again,
                layout=board.layout,
                intrinsics=intrinsics,
                ring_radii=board.ring_radii,
                band_bgr=_rounded(colours),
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
    intrinsics = IntrinsicsPrior.expected((bgr.shape[1], bgr.shape[0]), lens, focal_px)
    thumbnail = make_thumbnail(bgr, SEARCH_PX[0])
    arcs = find_arcs(thumbnail.bgr)
    house = tapped_house(thumbnail.bgr, arcs, *thumbnail.from_full(np.array([centre_px, ring_px], float)))
    if house.rings and (
        board := _fit(bgr, intrinsics, _Detection(thumbnail, arcs, house.rings), on_sheet, Trace())
    ):
        return board
    result = unfitted(
        intrinsics, _initial_params(intrinsics, thumbnail, house.circles, house.radius), house.sds
    )
    probes = np.array([0.9, 1.1])[:, None] * circle_points(48)[:, None]
    colours = _rounded(median(sample(bgr, result.camera.to_image(probes)).astype(float)))
    return Board(
        result.camera, (1.0,), colours, result.error_cameras(0), house.sds.shape / 2, flags=("from_taps",)
    )


def _closer(bgr: Image, found: _Detection) -> _Detection:
    """A far house again, from just its part of the picture, where its thin bands and lines show."""
    centre_px, radius_px = found.thumbnail.to_full(found.rings.circles.params[:2]), found.rings.radii[-1]
    if radius_px >= FAR_HOUSE_PX or found.thumbnail.scale == 1 or not in_picture(bgr.shape, centre_px):
        return found
    part = zoom(bgr, centre_px, ZOOM_RADII * radius_px * found.thumbnail.scale, SEARCH_PX[0])
    arcs = find_arcs(part.bgr)
    houses = search(part.bgr, arcs)
    return _Detection(part, arcs, houses[0]) if houses else found


def _initial_params(
    intrinsics: IntrinsicsPrior, thumbnail: Thumbnail, circles: ConcentricCircles, radius: float
) -> Floats:
    """A first camera, for which the circle of this radius is the outer ring."""
    u, v = thumbnail.from_full(np.zeros(2))
    thumbnail_from_image = np.array([[1 / thumbnail.scale, 0, u], [0, 1 / thumbnail.scale, v], [0, 0, 1]])
    board_from_thumbnail = np.diag([1 / radius, -1 / radius, 1]) @ circles.rectified_from_image
    homography = board_from_thumbnail @ thumbnail_from_image @ intrinsics.pixels_from_units
    params = np.concatenate([(homography / homography[2, 2]).ravel()[:8], intrinsics.means])
    params[[K1, K2]] = 0  # the search knows no distortion; the first steps of the fit bring it in
    return params


def _fit(
    bgr: Image, intrinsics: IntrinsicsPrior, found: _Detection, on_sheet: bool, trace: Trace
) -> Board | None:
    thumbnail, rings, outer = found.thumbnail, found.rings, float(found.rings.radii[-1])
    params = _initial_params(intrinsics, thumbnail, rings.circles, outer)
    reach_px = thumbnail.scale * (2 + 0.008 * outer)
    colours = rings.colours / thumbnail.gain
    fit = fit_rings(bgr, InitialEstimate(intrinsics, params, rings.radii / outer, colours, reach_px))
    if fit is None or fit.seen_share < MIN_SEEN:
        return None
    trace.done("ring edges", partial(debug_views.draw_points, bgr, fit.result))
    result, blur_px = fit.result.rescaled(fit.spread.outside), fit.spread.blur_px
    flags = rings.flags
    if "outer_ring_unseen" in flags:
        return _board(fit, result, flags)
    if len(fit.tried) < len(rings.radii) and result.observations[0].size > BROAD_RING:
        flags = ("centre_hidden",)  # the circles farther in belong to something that lies there
    if _has_covered_band(fit, rings.colours):
        flags = ("centre_hidden",)

    surface = Surface(thumbnail, result.camera, fit.colours[-1])
    lines = detect_layout(bgr, surface, found.arcs, result, blur_px, on_sheet)
    board = _board(fit, lines.result, flags)
    if board.warp_sd > MAX_WARP:
        return None
    layout = lines.layout(board.warp_sd)
    if rings.rim_radius and not on_sheet and len(layout.edges) < 3:
        layout = Layout(edges=round_edge(bgr, board, rings.rim_radius / outer, reach_px))
    elif corners := find_corners(bgr, replace(surface, camera=board.camera), layout.edges, blur_px):
        alternatives = tuple(replace(other, corners=corners) for other in layout.alternatives)
        layout = replace(layout, corners=corners, alternatives=alternatives)
    board = replace(board, layout=layout)
    trace.done("lines and edges", partial(debug_views.draw_board, bgr, board))
    return board


def _has_covered_band(fit: RingFit, expected_colours: Floats) -> bool:
    """Whether a ring's edge shows, yet most of the band inside it has the colour of the next.

    A white card over the middle would otherwise be predicted as the empty board.
    """
    faintest = min(contrast(*sides) for sides in pairwise(expected_colours))
    return any(
        ring.size > MAX_PIECE_RADIUS and contrast(*sides) < min(SAME_COLOUR, faintest) / 2
        for ring, sides in zip(fit.result.observations, pairwise(fit.colours[:-1]), strict=False)
    )


def _board(fit: RingFit, result: FitResult, flags: tuple[str, ...]) -> Board:
    camera, rings, blur_px = result.camera, len(fit.tried), fit.spread.blur_px
    flatness = assess_flatness(result, rings, blur_px)
    return Board(
        camera,
        (*(ring.size for ring in result.observations[: rings - 1]), 1.0),
        _rounded(fit.colours),
        result.error_cameras(fit.spread.outside_sd_px / camera.house_radius_px),
        flatness.warp_sd,
        blur_px,
        fit.seen_share,
        flags + flatness.flags,
        intrinsics=result.posterior,
    )


def _rounded(colours: Floats) -> tuple[tuple[int, int, int], ...]:
    return tuple((round(blue), round(green), round(red)) for blue, green, red in colours.tolist())
