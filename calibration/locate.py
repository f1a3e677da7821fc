"""Finds the house in a picture: search small, fit at full size, then read the lines round it."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from calibration import debug_views
from calibration.arrays import Floats, Image, Point
from calibration.bands import Rings, rounded
from calibration.board import Board
from calibration.camera import Lens
from calibration.colours import SAME_COLOUR, contrast
from calibration.detect.arcs import FAINT, POINTS_PER_ARC, Arcs, find_arcs
from calibration.detect.concentric import ConcentricCircles, refitted
from calibration.detect.corners import find_corners
from calibration.detect.house import SAME_RING, House, read_house
from calibration.detect.layout import detect_layout, is_same_axis, measure_rim, rim
from calibration.detect.search import search
from calibration.detect.surface import Surface
from calibration.detect.taps import tapped_house, unfitted
from calibration.fit.dot import find_dot
from calibration.fit.flatness import assess_flatness
from calibration.fit.priors import K1, K2, IntrinsicsPrior, params_of
from calibration.fit.result import FitResult
from calibration.fit.rings import (
    AT_THE_EDGE,
    MAX_PIECE_RADIUS,
    InitialEstimate,
    RingFit,
    colours_beside,
    fit_rings,
)
from calibration.imaging import Thumbnail, in_picture, make_thumbnail, sample, zoom
from calibration.layout import Layout, Line
from calibration.numerics import circle_points, length, median
from calibration.trace import Trace

# The long side at which to search, and how faint an edge counts: for most houses, a pale one and a far one.
SEARCHES = ((600, 1.0), (600, FAINT), (1300, 1.5))
SEARCH_PX = SEARCHES[0][0]
LIKELY, MAY_BE_HIDDEN = 0.5, 0.2  # probabilities
FAR_HOUSE_PX = 55  # radius in a thumbnail, below which a closer look shows more
ZOOM_RADII = 4.0  # takes in a hog line
OFF_CENTRE = 0.005  # house radii
MIN_PICTURE_PX = 48
MAX_WARP = 0.08  # house radii; circles that agree no better are not on one board
MIN_SEEN = 0.2  # of the ring edges in the picture
REFIT_REACHES = (0.02, 0.1)  # house radii that the camera may have moved: a tremor, then a knock
REFIT_ERROR = 0.012  # house radii by which a refitted ring may differ
MAX_DOT_MISS = 0.006  # house radii between the dot and the rings' centre, however round they are
WAITING_DEPTH = 0.6  # house radii in from a board's edge, that a starting area may reach
LASTING_FLAGS = ("outer_ring_unseen", "centre_hidden", "hand_drawn")  # a refit finds no new rings or lines


@dataclass(frozen=True, eq=False)
class _Detection:
    """A house as a thumbnail shows it."""

    thumbnail: Thumbnail
    arcs: Arcs
    house: House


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
    inner_rings = None
    for long_side_px, faintness in SEARCHES:
        thumbnail = make_thumbnail(bgr, long_side_px)
        arcs = find_arcs(thumbnail.bgr, faintness)
        houses = search(thumbnail.bgr, arcs)
        trace.done("house search", partial(debug_views.draw_search, thumbnail.bgr, arcs, houses))
        if not houses:
            continue
        centres = [thumbnail.to_full(house.circles.params[:2]) for house in houses]
        chosen = int(length(np.subtract(centres, near_px)).argmin()) if near_px else 0
        found = _closer(bgr, _Detection(thumbnail, arcs, houses[chosen]))
        if board := _fit(bgr, intrinsics, found, on_sheet, trace):
            others = () if near_px else tuple((float(u), float(v)) for u, v in centres[1:])
            board = replace(board, other_houses_px=others)
            if "outer_ring_unseen" not in board.flags:
                return board
            inner_rings = inner_rings or board  # a closer look may show the outer one
    return inner_rings


def refit_board(bgr: Image, board: Board) -> Board | None:
    """The same board from nearly the same place, in the same frame and with the same layout; or None."""
    lens = board.camera.lens.resized((bgr.shape[1], bgr.shape[0]))
    if lens is None or "from_taps" in board.flags:
        return None
    camera = replace(board.camera, lens=lens)
    intrinsics = replace(board.intrinsics or IntrinsicsPrior.remembered(lens), size_px=lens.size_px)
    known = Rings.of_bands(board.ring_radii, board.band_bgr)
    radii, strokes = known.radii, np.array([ring.width > 0 for ring in known.rings])
    for reach in REFIT_REACHES:
        reach_px = reach * camera.house_radius_px
        fit = fit_rings(
            bgr, InitialEstimate(intrinsics, params_of(camera), radii, strokes, known.colours, reach_px)
        )
        if fit is None or fit.seen_share < MIN_SEEN:
            continue
        again = _board(bgr, fit, fit.result, tuple(flag for flag in board.flags if flag in LASTING_FLAGS))[0]
        nearest = np.abs(radii[:, None] - fit.print.radii).argmin(axis=0)
        same = np.abs(radii[nearest] - fit.print.radii).max() < REFIT_ERROR
        sure = fit.seen_share > 0.7 * board.seen_share or reach == REFIT_REACHES[-1]
        if same and sure and again.warp_sd < 2 * board.warp_sd + REFIT_ERROR:
            if not _has_covered_band(fit, known.colours):  # a ring that is covered now keeps its colour
                seen = dict(zip(nearest.tolist(), fit.print.rings, strict=True))
                rings = (replace(one, inside=seen.get(n, one).inside) for n, one in enumerate(known.rings))
                known = Rings(tuple(rings), fit.print.outside)
            return replace(
                again,
                layout=board.layout,
                intrinsics=intrinsics,
                ring_radii=board.ring_radii,
                band_bgr=known.bands()[1],
                other_outer_rings=board.other_outer_rings,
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

    Where no ring lies near the taps, the board has the flag `from_taps` and wide errors.
    """
    intrinsics = IntrinsicsPrior.expected((bgr.shape[1], bgr.shape[0]), lens, focal_px)
    thumbnail = make_thumbnail(bgr, SEARCH_PX)
    arcs = find_arcs(thumbnail.bgr)
    house = tapped_house(thumbnail.bgr, arcs, *thumbnail.from_full(np.array([centre_px, ring_px], float)))
    if house.house and (
        board := _fit(bgr, intrinsics, _Detection(thumbnail, arcs, house.house), on_sheet, Trace())
    ):
        return board
    result = unfitted(
        intrinsics, _initial_params(intrinsics, thumbnail, house.circles, house.radius), house.sds
    )
    probes = np.array([0.9, 1.1])[:, None] * circle_points(48)[:, None]
    colours = tuple(map(rounded, median(sample(bgr, result.camera.to_image(probes)).astype(float))))
    return Board(
        result.camera, (1.0,), colours, result.error_cameras(0), house.sds.shape / 2, flags=("from_taps",)
    )


def _closer(bgr: Image, found: _Detection) -> _Detection:
    """A far house again, from just its part of the picture, where its thin bands and lines show."""
    centre_px, radius_px = found.thumbnail.to_full(found.house.circles.params[:2]), found.house.radius
    if radius_px >= FAR_HOUSE_PX or found.thumbnail.scale == 1 or not in_picture(bgr.shape, centre_px):
        return found
    part = zoom(bgr, centre_px, ZOOM_RADII * radius_px * found.thumbnail.scale, SEARCH_PX)
    arcs = find_arcs(part.bgr)
    # The other house of a sheet may show in that part too.
    reach_px = radius_px * found.thumbnail.scale
    houses = search(part.bgr, arcs)
    same = (one for one in houses if length(part.to_full(one.circles.params[:2]) - centre_px) < reach_px)
    return next((_Detection(part, arcs, one) for one in same), found)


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
    thumbnail, house = found.thumbnail, found.house
    fit = _fit_house(bgr, intrinsics, thumbnail, house)
    if fit is None and len(house.radii) > 2:  # the outer ring may be too faint to measure
        house = house.within(house.radius / SAME_RING**2)
        fit = _fit_house(bgr, intrinsics, thumbnail, house)
    if fit is None:
        return None
    again = _read_again(thumbnail, house, fit)
    if again and len(again.radii) > len(fit.print.rings):
        better = _fit_house(bgr, intrinsics, thumbnail, again)
        if better and len(better.print.rings) > len(fit.print.rings):
            house, fit = again, better
    trace.done("ring edges", partial(debug_views.draw_points, bgr, fit.result))
    others = house.other_outer_rings
    if sum(share for _, share in others) > LIKELY:
        return replace(_board(bgr, fit, fit.result, ("outer_ring_unseen",))[0], other_outer_rings=others)

    surface = Surface(thumbnail, fit.result.camera, fit.print.colours[-1])
    lines = detect_layout(bgr, surface, found.arcs, fit.result, fit.spread.blur_px, on_sheet)
    board, result = _board(bgr, fit, lines.result, ("centre_hidden",) * (house.centre_hidden > MAY_BE_HIDDEN))
    if board.warp_sd > MAX_WARP:
        return None
    board = replace(
        board, layout=replace(lines, result=result).layout(board.warp_sd), other_outer_rings=others
    )
    if not on_sheet:
        board = replace(board, layout=_coin_layout(bgr, board, replace(surface, camera=board.camera), house))
    trace.done("lines and edges", partial(debug_views.draw_board, bgr, board))
    return board


def _read_again(thumbnail: Thumbnail, house: House, fit: RingFit) -> House | None:
    """About the fitted centre, where the search had missed it, since that smears the smaller rings."""
    pixels = fit.result.camera.to_image(np.array([0.3, 1])[:, None, None] * circle_points(POINTS_PER_ARC))
    circles = refitted(house.circles, thumbnail.from_full(pixels), max(thumbnail.bgr.shape))
    moved = math.dist(circles.centre_px, house.circles.centre_px) > OFF_CENTRE * house.radius
    return read_house(thumbnail.bgr, circles) if moved else None


def _fit_house(bgr: Image, intrinsics: IntrinsicsPrior, thumbnail: Thumbnail, house: House) -> RingFit | None:
    params = _initial_params(intrinsics, thumbnail, house.circles, house.radius)
    camera, radii = intrinsics.camera(params), house.radii / house.radius
    circles = camera.to_image(radii[:, None, None] * circle_points(60))
    seen = [pixels[in_picture(bgr.shape, pixels)] for pixels in circles]
    if not all(map(len, seen)):
        return None
    colours = colours_beside(bgr, camera, radii, seen, AT_THE_EDGE)
    reach_px = thumbnail.scale * (2 + 0.015 * house.radius)
    fit = fit_rings(bgr, InitialEstimate(intrinsics, params, radii, house.strokes, colours, reach_px))
    return fit if fit and fit.seen_share >= MIN_SEEN else None


def _coin_layout(bgr: Image, board: Board, surface: Surface, house: House) -> Layout:
    """With the corner areas of a board that has four corners, and a doubt about those of any other."""
    layout = board.layout
    end, ends = house.board_end[0] if house.board_end else (0.0, 0.0)
    if len(layout.edges) < 3 and house.round_board > LIKELY and ends:
        reach_px = (SAME_RING - 1) * end * surface.thumbnail.scale
        layout = Layout(edges=measure_rim(bgr, board, end / house.radius, reach_px))

    def oblong(one: Layout) -> tuple[Line, ...]:
        return tuple(edge for edge in one.edges if is_same_axis(edge.angle, layout.edges[0].angle))

    # A board of more sides is regular. On any other, a slanting edge is a corner's marking.
    offsets = [edge.offset for edge in layout.edges]
    is_regular = len(oblong(layout)) < len(offsets) and max(offsets) < SAME_RING * min(offsets)
    if not is_regular and (corners := find_corners(bgr, surface, oblong(layout), board.blur_px)):
        best, *others = (
            replace(one, edges=oblong(one), corners=corners) for one in (layout, *layout.alternatives)
        )
        return replace(best, alternatives=tuple(others))
    if ends > LIKELY and len(layout.edges) not in (3, 4):
        inside = Layout(edges=rim(max(end / house.radius - WAITING_DEPTH, 1), 0), probability=ends / 2)
        return replace(layout, alternatives=(inside, *layout.alternatives))
    return layout


def _has_covered_band(fit: RingFit, expected_colours: Floats) -> bool:
    """Whether a ring's edge shows, yet most of the band inside it has the colour of the next.

    A white card over the middle would otherwise be predicted as the empty board.
    """
    faintest = min(contrast(*sides) for sides in pairwise(expected_colours))
    return any(
        ring.size > MAX_PIECE_RADIUS and contrast(*sides) < min(SAME_COLOUR, faintest) / 2
        for ring, sides in zip(fit.result.observations, pairwise(fit.print.colours[:-1]), strict=False)
    )


def _board(bgr: Image, fit: RingFit, result: FitResult, flags: tuple[str, ...]) -> tuple[Board, FitResult]:
    """The board, and the fit about its button."""
    rings, blur_px = fit.print.rings, fit.spread.blur_px
    flatness = assess_flatness(result, len(rings), blur_px, flags)
    if flatness.wobble:
        dot = find_dot(bgr, result.camera, fit.print.colours[0], MAX_DOT_MISS + 3 * flatness.wobble)
        result = result.recentred(np.zeros(2), flatness.wobble) if dot is None else result.recentred(dot, 0)
    fitted = (replace(ring, radius=one.size) for ring, one in zip(rings, result.observations, strict=False))
    board = Board(
        result.camera,
        *Rings(tuple(fitted), fit.print.outside).bands(),
        result.error_cameras(fit.spread.outside_sd_px / result.camera.house_radius_px),
        flatness.warp_sd,
        blur_px,
        fit.seen_share,
        tuple(dict.fromkeys(flags + flatness.flags)),
        intrinsics=result.posterior,
    )
    return board, result
