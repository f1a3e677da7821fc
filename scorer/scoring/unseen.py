"""How near the button a piece could lie without showing in the picture."""

import math

import numpy as np

from calibration.arrays import Floats
from calibration.numerics import depth_in, length
from scorer.config import TableConfig
from scorer.lines import lie_at
from scorer.pieces.seeing.rectified import clearance
from scorer.pieces.silhouette import centres_behind
from scorer.position import Position
from scorer.rules.end import removal

# Piece radii. A sliver this thin between the picture's edge and the last place that counts is no room.
NO_ROOM = 0.12
POINTS_A_SIDE = 40  # of the picture's border; the nearest point is then found to under 1% of a house radius


def _beyond_the_border(position: Position) -> Floats:
    """(n, 2) centres of pieces that lie just wholly out of the first picture."""
    camera, shape = position.board.camera, position.shape
    border = camera.to_board(camera.lens.border_px(POINTS_A_SIDE))
    tangents = np.gradient(border, axis=1)
    outward = tangents[..., ::-1] * (1, -1) / (np.linalg.norm(tangents, axis=-1, keepdims=True) + 1e-12)
    outward *= np.sign((outward * border).sum(axis=-1, keepdims=True))
    centres = centres_behind(camera, border, -outward, shape) + NO_ROOM * shape.radius * outward
    return np.asarray(centres.reshape(-1, 2))


def nearest_unseen(position: Position, config: TableConfig) -> float:
    """The least distance from the button of a piece in play that is wholly out of every picture."""
    camera, shape = position.board.camera, position.shape
    centres = _beyond_the_border(position) if camera.sees((0.0, 0.0)) else np.zeros((1, 2))
    fields = [one.field for one in position.other_viewpoints]
    for field in np.array(fields):
        along = np.linspace(field, np.roll(field, 1, axis=0), 3, endpoint=False).reshape(-1, 2)
        beyond = along * (1 + (1 + NO_ROOM) * shape.radius / length(along))[:, None]
        centres = np.vstack([centres, beyond[~camera.sees(beyond)]])
    # Most of the border is far off the board, and the rules need not be asked about that.
    centres = centres[clearance(position.board.layout, centres) > -2 * shape.radius]
    for x, y in centres[np.argsort(length(centres))].tolist():
        is_unseen = all(depth_in(field, (x, y)) < 0 for field in fields)
        if is_unseen and removal(lie_at((x, y), position.board.layout), shape.radius, config.rules) is None:
            return math.hypot(x, y)
    return math.inf
