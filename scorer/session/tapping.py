"""From a finger's tap on a picture to a measured piece."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit

from calibration.arrays import Point
from calibration.numerics import circle_points, length
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces import silhouette
from scorer.pieces.measuring.alignment import align_widths
from scorer.pieces.measuring.errors import measure_pieces
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.candidates import solids_of
from scorer.pieces.seeing.proposals import propose
from scorer.pieces.seeing.segmentation import segment
from scorer.pieces.silhouette import Solids
from scorer.position import Piece, Position
from scorer.rules.allowed import Invalid
from scorer.rules.ruleset import Colour
from scorer.scoring.corrections import TAP_SD
from scorer.scoring.uncertainty import place_sd

# In piece radii. An outline is sought within 0.15 of each start, so these cover a piece.
STARTS = np.vstack([np.zeros((1, 2)), *(circle_points(6 * ring, 0.24 * ring) for ring in (1, 2, 3))])
COIN_SCALES = (0.68, 0.84, 1.0, 1.2)
SAME_PIECE = 0.5
MIN_LOG_ODDS = -8.0  # with a player's word for it, the network need only suspect a piece
NETWORK_WEIGHT = 0.5  # what its certainty adds to an outline's edge strength
MIN_STRENGTH = 0.55  # chance edges and lettering stay below this
MAX_DISTANCE = 30.0  # house radii; beyond this lies the horizon of a tilted picture


def _outline_around(sampler: Sampler, config: TableConfig, others: Position, tap: Point) -> Solids | None:
    """The best of the network's proposals there and of outlines tried all round the tap."""
    shape, seen = others.shape, segment(sampler, config)
    proposals = propose(seen.view, seen.maps, MIN_LOG_ODDS, near=(tap, 2 * shape.radius))
    proposed = solids_of(sampler, proposals, shape)
    scales = COIN_SCALES if silhouette.is_flat(shape) else (1.0,)
    centres = np.vstack([proposed.centres, *(tap + STARTS * scale * shape.radius for scale in scales)])
    tried = Solids(shape, centres, np.r_[proposed.scales, np.repeat(scales, len(STARTS))])
    tried, strength = align_widths(sampler, tried, crowded=False)
    strength[: len(proposed)] += NETWORK_WEIGHT * np.sqrt(expit(proposals.log_odds))
    known = np.array([piece.at for piece in others.pieces]).reshape(-1, 2)
    new = (length(tried.centres[:, None] - known) > SAME_PIECE * shape.radius).all(axis=1)
    strength *= new & (length(tried.centres - tap) < 1.1 * tried.radii)
    return tried.of(np.array([strength.argmax()])) if strength.max() > MIN_STRENGTH else None


def tapped_piece(picture: Picture, config: TableConfig, others: Position, colour: Colour, px: Point) -> Piece:
    """The piece around the tap, at its own size. If no outline shows, one just there and only that sure."""
    x, y = others.board.camera.to_board(px, others.shape.rim_height).tolist()
    if not math.hypot(x, y) < MAX_DISTANCE:
        raise Invalid("That place is not on the board.")
    sampler = Sampler(picture, others.board)
    found = _outline_around(sampler, config, others, (x, y))
    if found is None:
        return Piece(colour, (x, y), TAP_SD * others.shape.radius)
    # Fitted with its neighbours, so that they hide their part of its outline and share the edges' biases.
    known = Solids.of_pieces(others.shape, others.pieces)
    together = Solids(
        others.shape, np.vstack([found.centres, known.centres]), np.r_[found.scales, known.scales]
    )
    colours = [colour, *(piece.colour for piece in others.pieces)]
    (piece, *_), fitted = measure_pieces(sampler, together, colours, config)
    radius = float(fitted.radii[0])
    own = radius if piece.radius or not others.pieces else None
    # The others keep the errors of their own fit, so none of this one's may cancel against them.
    return replace(piece, sd=place_sd(piece, others), shared=(), radius=own)
