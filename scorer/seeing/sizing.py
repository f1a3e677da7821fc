"""Finding the pieces when nobody has said how large they are."""

import numpy as np

from calibration.arrays import Floats
from scorer.position import Shape
from scorer.seeing import colours, solid
from scorer.seeing.beliefs import given_height, usual_shape
from scorer.seeing.finding import Found, Search, find_pieces, spaced_out
from scorer.seeing.merit import FULL_VOTES, POSSIBLE, SHADOW, SURE
from scorer.seeing.rims import NORMALS
from scorer.seeing.votes import edges_along

# In house radii. Stones on ice are 0.08, and a large coin on a house printed on A4 is 0.2. Below this
# range, the round letters of a board's own print would pass for pieces.
RADII = np.geomspace(0.072, 0.25, 15)
USUAL_RADIUS = 0.13
TRIALS = 3  # a cap, its body and a printed dot each have a size of their own
OUTLINED = 0.42  # of an outline; chance edges and shadows cover less
FLAT_STONES = 1.15  # how much better coins must fit a sheet's pieces than stones do, to be believed


def _promise(search: Search, shape: Shape) -> float:
    centres, votes, coloured = search.proposals(shape)
    votes = votes[spaced_out(centres, np.flatnonzero(coloured & (votes > FULL_VOTES / 2)), shape)]
    return float((votes - FULL_VOTES / 2).sum() * np.sqrt(shape.radius))


def _promising_shapes(search: Search) -> list[Shape]:
    setup = search.setup
    shapes = [usual_shape(setup, radius, flat=not setup.rules.on_sheet) for radius in RADII]
    promise = np.array([_promise(search, shape) for shape in shapes])
    padded = np.pad(promise, 1)
    peaks = np.flatnonzero((promise > padded[:-2]) & (promise >= padded[2:]))
    chosen = []
    for peak in peaks[np.argsort(-promise[peaks])][:TRIALS]:
        below, here, above = padded[peak : peak + 3]
        radius = float(
            np.interp(peak + 0.5 * (below - above) / (below - 2 * here + above), range(len(RADII)), RADII)
        )
        shape = usual_shape(setup, radius, flat=not setup.rules.on_sheet)
        if setup.rules.on_sheet and given_height(setup, radius) is None:
            coin = usual_shape(setup, radius, flat=True)
            shape = coin if _promise(search, coin) > FLAT_STONES * _promise(search, shape) else shape
        chosen.append(shape)
    return chosen


def sure_pieces(search: Search, found: Found) -> Found:
    return found.of((found.merit > SURE) & (search.misfit(found.candidates.hsv) < colours.MIGHT_FIT))


def is_outlined(search: Search, found: Found) -> bool:
    """Whether the pieces really have this outline. A smaller piece can pass for the cap of a larger one."""
    centres = sure_pieces(search, found).candidates.centres
    outlines = solid.outline(search.sampler.camera, centres, found.shape, NORMALS)
    shown = edges_along(search.edges, search.plan, outlines, NORMALS).mean(axis=1)
    return bool(len(shown) and np.median(shown) > OUTLINED)


def _evidence(search: Search, found: Found) -> float:
    """Print can be as round as any piece, so what casts no shadow counts for little."""
    sure = sure_pieces(search, found)
    weights: Floats = np.where(sure.candidates.shade > SHADOW, 1.0, 0.2)
    return float((sure.merit - POSSIBLE) @ weights * found.shape.radius)


def _encloses(search: Search, outer: Found, inner: Found) -> bool:
    """Whether the inner find is only the caps or the faces of the outer one."""
    if outer.shape.radius < 1.12 * inner.shape.radius:
        return False
    around, within = (sure_pieces(search, found) for found in (outer, inner))
    tops = [
        solid.cast(search.sampler.camera, one.candidates.centres, one.shape.height)
        for one in (around, within)
    ]
    matched = (np.linalg.norm(tops[0][:, None] - tops[1], axis=-1) < 0.6 * outer.shape.radius).any(axis=0)
    return bool(matched.sum() > 0.5 * len(matched))


def find_pieces_of_any_size(search: Search) -> Found:
    usual = usual_shape(search.setup, USUAL_RADIUS, flat=not search.setup.rules.on_sheet)
    finds = [find_pieces(search, shape) for shape in _promising_shapes(search)]
    finds = [found for found in finds if found.shape.radius > RADII[0] and is_outlined(search, found)]
    if not finds:
        return find_pieces(search, usual)
    best = max(finds, key=lambda found: _evidence(search, found))
    for found in sorted(finds, key=lambda found: found.shape.radius):
        if _encloses(search, found, best):
            best = found
    return best


def shape_at(search: Search, near: Floats) -> Shape:
    """The largest shape that fits well at (n, 2) points where pieces are known to be."""
    shapes = [usual_shape(search.setup, radius, flat=not search.setup.rules.on_sheet) for radius in RADII]
    fits = []
    for shape in shapes:
        centres, votes, _ = search.proposals(shape)
        close = np.linalg.norm(near[:, None] - centres, axis=-1) < 0.5 * USUAL_RADIUS
        fits.append(float((close * votes).max(axis=1, initial=0).mean()))
    if not max(fits):
        return usual_shape(search.setup, USUAL_RADIUS, flat=not search.setup.rules.on_sheet)
    peaks = [
        i for i, fit in enumerate(fits) if fit > 0.6 * max(fits) and fit == max(fits[max(0, i - 1) : i + 2])
    ]
    return shapes[peaks[-1]]
