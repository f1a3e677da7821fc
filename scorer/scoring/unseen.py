"""How near the button a piece could lie without showing in the picture."""

import math

import numpy as np

from scorer.config import TableConfig
from scorer.pieces.seeing.rectified import clearance
from scorer.pieces.silhouette import centres_behind
from scorer.position import Position
from scorer.rules.end import removal
from scorer.scoring.ranking import lie_at

# Piece radii. A sliver this thin between the picture's edge and the last place that counts is no room.
NO_ROOM = 0.12
POINTS_A_SIDE = 40  # of the picture's border; the nearest point is then found to under 1% of a house radius


def nearest_unseen(position: Position, config: TableConfig) -> float:
    """The least distance from the button of a piece in play that is wholly out of the picture."""
    camera, shape = position.board.camera, position.shape
    width, height = camera.lens.size_px
    if not (0 <= camera.button_px[0] < width and 0 <= camera.button_px[1] < height):
        return 0.0
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height), (0, 0)]) - 0.5
    along = np.linspace(0, 1, POINTS_A_SIDE)[:, None]
    border_px = corners[:-1, None] + along * np.diff(corners, axis=0)[:, None]
    border = camera.to_board(border_px)
    tangents = np.gradient(border, axis=1)
    outward = tangents[..., ::-1] * (1, -1) / (np.linalg.norm(tangents, axis=-1, keepdims=True) + 1e-12)
    outward *= np.sign((outward * border).sum(axis=-1, keepdims=True))
    centres = centres_behind(camera, border, -outward, shape) + NO_ROOM * shape.radius * outward
    centres = centres.reshape(-1, 2)
    # Most of the border is far off the board, and the rules need not be asked about that.
    centres = centres[clearance(position.board.layout, centres) > -2 * shape.radius]
    for x, y in centres[np.argsort(np.hypot(*centres.T))].tolist():
        if removal(lie_at((x, y), position.board.layout), shape.radius, config.rules) is None:
            return math.hypot(x, y)
    return math.inf
