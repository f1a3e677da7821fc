"""From a picture of a known board to what the network makes of each place on it.

It looks twice: at the whole board, and then nearer, at the part that decides the score. The second look
shows a cap's crimp, the edge of a slip, or the rim of a coin beneath.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.numerics import circle_points, length
from scorer.config import TableConfig
from scorer.pieces.measuring.priors import DEFAULT_RADIUS, given_radius
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.appearance import predict_empty_board
from scorer.pieces.seeing.network import OFFSET, PIECE_RADIUS_PX, RADIUS, STRIDE_PX, Maps, explain
from scorer.pieces.seeing.proposals import PLAIN, propose
from scorer.pieces.seeing.rectified import MAX_DISTANCE, RectifiedView, rectify

PX_PER_RADIUS_RANGE = (64.0, 116.0)  # a mistyped size must still show the pieces
TALLNESS = 0.55  # a usual stone's height over its width
SPOT_MARGIN = 1.15  # of its radius: an ignored spot's blur
NEAR_RADIUS_PX, NEAR_REACH_PX = 15.0, 112  # a piece in the second look, and what bounds its cost
DECIDING, CONTEXT = 4, 2.0  # the second look takes in so many pieces, and so many piece radii beyond
NEAR_SHARE, BORDER_CELLS = 0.65, 3  # its weight against the first, which it has not at its own border

Spots = Sequence[tuple[Floats, float]]  # the centre and radius of each spot to pass over


@dataclass(frozen=True, eq=False)
class Segmentation:
    view: RectifiedView
    empty_bgr: Image
    maps: Maps


def _look(
    sampler: Sampler, config: TableConfig, spots: Spots, scale: float, reach: float
) -> tuple[RectifiedView, Image, Floats]:
    view = rectify(sampler, scale, TALLNESS * config.rules.on_sheet, reach)
    empty = predict_empty_board(view, sampler.board.ring_radii, sampler.board.band_bgr)
    ignored = np.zeros(view.seen.shape, np.uint8)
    for centre, radius in spots:
        outline = view.to_px(centre + circle_points(32, SPOT_MARGIN * radius))
        cv2.fillConvexPoly(ignored, np.rint(outline).astype(np.int32), (1,))
    bgr = np.asarray(cv2.copyTo(empty, ignored, view.bgr.copy()), np.uint8)
    return view, empty, explain(bgr, empty, view.seen)


def _pooled(whole: RectifiedView, outputs: Floats, near: RectifiedView, nearer: Floats) -> Floats:
    """The weighted mean of two looks' outputs, in the cells of the first."""
    shrink, middle = whole.px_per_radius / near.px_per_radius, (STRIDE_PX - 1) / 2
    nearer[OFFSET] *= shrink
    nearer[RADIUS] += math.log(shrink)
    weight = np.zeros_like(nearer[0])
    weight[BORDER_CELLS:-BORDER_CELLS, BORDER_CELLS:-BORDER_CELLS] = NEAR_SHARE
    shift = (whole.origin_px - middle - shrink * (near.origin_px - middle)) / STRIDE_PX
    matrix, size = np.column_stack([shrink * np.eye(2), shift]), outputs.shape[:0:-1]
    share, *weighted = (cv2.warpAffine(plane, matrix, size) for plane in (weight, *(nearer * weight)))
    return np.asarray(outputs * (1 - share) + weighted, np.float32)


def segment(
    sampler: Sampler, config: TableConfig, spots: Spots = (), *, looks_nearer: bool = True
) -> Segmentation:
    radius = given_radius(config) or DEFAULT_RADIUS
    scale = float(np.clip(PIECE_RADIUS_PX / radius, *PX_PER_RADIUS_RANGE))
    view, empty, outputs = _look(sampler, config, spots, scale, MAX_DISTANCE)
    if not looks_nearer:
        return Segmentation(view, empty, Maps.of(outputs))
    likely = propose(view, Maps.of(outputs), min_log_odds=PLAIN)
    nearest = np.argsort(length(likely.points))[:DECIDING]
    radius = float(np.median(likely.radii[nearest])) if len(nearest) else radius
    last = float(length(likely.points[nearest[-1]])) if len(nearest) == DECIDING else 1
    reach = min(last, 1) + CONTEXT * radius
    near, _, nearer = _look(
        sampler, config, spots, min(NEAR_RADIUS_PX / radius, NEAR_REACH_PX / reach), reach
    )
    return Segmentation(view, empty, Maps.of(_pooled(view, outputs, near, nearer)))
