"""Finds the house in a picture."""

import numpy as np

from calibration.arcs import find_arcs
from calibration.arrays import Image
from calibration.bands import Rings
from calibration.board import Board
from calibration.camera import Lens
from calibration.optics import Optics
from calibration.rings import Guess, RingFit, fit_rings
from calibration.sampling import Reduced, reduce
from calibration.search import search
from calibration.trace import Trace

SEARCH_PX = 600  # long side of the picture that is searched first


def find_board(
    bgr: Image,
    *,
    on_sheet: bool,
    lens: Lens | None = None,
    focal_px: float | None = None,
    trace: Trace | None = None,
) -> Board | None:
    """The main house in the picture, or None."""
    optics = Optics.expected((bgr.shape[1], bgr.shape[0]), lens, focal_px)
    small = reduce(bgr, SEARCH_PX)
    rings = search(small.bgr, find_arcs(small.bgr))
    fit = fit_rings(bgr, _guess(optics, small, rings)) if rings else None
    if rings is None or fit is None:
        return None
    return _board(fit, ("outer_ring_unseen",) if rings.outer_unseen else ())


def refit_board(bgr: Image, board: Board) -> Board | None:
    """The board again, from a picture taken from nearly the same place."""
    optics = Optics.expected(board.camera.lens.size_px, None, board.camera.lens.focal_px)
    guess = Guess(
        optics, optics.values(board.camera), np.array(board.ring_radii), np.array(board.band_bgr, float), 15
    )
    fit = fit_rings(bgr, guess)
    return _board(fit, ()) if fit else None


def _guess(optics: Optics, small: Reduced, rings: Rings) -> Guess:
    shift = 0.5 / small.scale - 0.5
    small_from_full = np.array([[1 / small.scale, 0, shift], [0, 1 / small.scale, shift], [0, 0, 1]])
    outer = rings.radii[-1]
    flat = np.diag([1 / outer, -1 / outer, 1]) @ rings.family.flat_from_image()
    flat = flat @ small_from_full @ optics.pixels_from_units
    values = np.concatenate([(flat / flat[2, 2]).ravel()[:8], optics.means])
    values[8:10] = 0  # the search knows no distortion; the first steps of the fit bring it in
    reach_px = small.scale * (2 + 0.008 * outer)
    return Guess(optics, values, rings.radii / outer, rings.colours / small.gain, reach_px)


def _board(fit: RingFit, flags: tuple[str, ...]) -> Board:
    solution = fit.solution.rescaled(fit.profile.outside)
    radii = [mark.size for mark in solution.marks[: len(fit.tried) - 1]]
    return Board(
        solution.camera,
        (*radii, 1.0),
        tuple((round(b), round(g), round(r)) for b, g, r in fit.colours.tolist()),
        solution.error_cameras(),
        blur_px=fit.profile.blur_px,
        seen_share=float(sum((weights > 0).sum() for weights in solution.weights) / fit.tried.sum()),
        flags=flags,
    )
