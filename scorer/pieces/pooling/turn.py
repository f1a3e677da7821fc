"""How far a view is turned about the button. The rings cannot tell, so the pieces and the print must."""

import numpy as np

from calibration.arrays import Floats
from calibration.numerics import length
from calibration.registration import print_correlations
from scorer.pieces.pooling.view import View
from scorer.position import Piece

TURNS = 720
MATCH_SD = 0.3  # piece radii between two readings of one piece, at worst
# Log odds, for a turn that lays a piece on another, and for a perfect match of the prints.
MATCH, PRINT = 6.0, 20.0
OTHER_COLOUR = 0.5  # of a match, as the views may name the teams differently
PLAUSIBLE = 5.0  # log odds below the best turn
SAME_TURN = 10  # steps of `TURNS`


def aligned(view: View, known: list[Piece], first_edges: Floats) -> View:
    """In the frame of the known pieces, and of the first view's print."""
    assert view.print_edges is not None
    pieces, angles = view.position.pieces, np.arange(TURNS) * 2 * np.pi / TURNS
    correlations = print_correlations(first_edges, view.print_edges)
    scores = PRINT * correlations[:: len(correlations) // TURNS]
    places, reach = np.reshape([one.at for one in known], (-1, 2)), MATCH_SD * view.position.shape.radius
    ours, theirs = np.nonzero(np.abs(length(places)[:, None] - length(view.centres)) < 3 * reach)
    weights = np.array(
        [
            known[a].probability
            * pieces[b].probability
            * (known[a].colour == pieces[b].colour or OTHER_COLOUR)
            for a, b in zip(ours, theirs, strict=True)
        ]
    )
    old, new = places[ours] @ (1, 1j), view.centres[theirs] @ (1, 1j)
    matches = weights * np.exp(-0.5 * np.abs((old * np.exp(1j * angles)[:, None] - new) / reach) ** 2)
    scores = scores + MATCH * matches.sum(axis=1)
    best = int(scores.argmax())
    # By least squares, with the grid's own turn as one more observation for a piece on the button.
    angle = float(np.angle(matches[best] @ (new * old.conj()) + reach**2 * np.exp(1j * angles[best])))
    steps = np.flatnonzero(scores > scores[best] - PLAUSIBLE) - best
    others = np.unique(np.rint(steps / SAME_TURN) % (TURNS // SAME_TURN))[1:]
    return view.turned(-angle, tuple((-others * SAME_TURN * 2 * np.pi / TURNS).tolist()))
