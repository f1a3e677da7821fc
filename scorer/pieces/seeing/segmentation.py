"""From a picture of a known board to what the network makes of each place on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.numerics import circle_points
from scorer.config import TableConfig
from scorer.pieces.measuring.priors import DEFAULT_RADIUS, default_shape, given_radius
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.appearance import predict_empty_board
from scorer.pieces.seeing.network import PIECE_RADIUS_PX, Maps, explain
from scorer.pieces.seeing.rectified import RectifiedView, rectify
from scorer.pieces.silhouette import is_flat
from scorer.pieces.teaching import locate_spots
from scorer.position import Position

DEFAULT_PX_PER_RADIUS = 80.0  # shows pieces from 0.07 to 0.24 house radii at sizes that the network knows
PX_PER_RADIUS_RANGE = (64.0, 116.0)  # a mistyped size must still show them
SPOT_MARGIN = 1.15  # of its radius: an ignored spot's blur


@dataclass(frozen=True, eq=False)
class Segmentation:
    view: RectifiedView
    ignored: Image  # 1 on the spots to ignore
    empty_bgr: Image
    maps: Maps
    maybe_spots: Floats  # (n, 2) places that may be a spot to ignore, or a piece


def segment(sampler: Sampler, config: TableConfig, plain: Position | None = None) -> Segmentation:
    radius = given_radius(config)
    scale = (
        float(np.clip(PIECE_RADIUS_PX / radius, *PX_PER_RADIUS_RANGE)) if radius else DEFAULT_PX_PER_RADIUS
    )
    shape = default_shape(config, radius or DEFAULT_RADIUS, flat=not config.rules.on_sheet)
    view = rectify(sampler, scale, tallness=0 if is_flat(shape) else shape.height / (2 * shape.radius))
    empty = predict_empty_board(view, sampler.board.ring_radii, sampler.board.band_bgr)
    spots, maybe_spots = locate_spots(sampler, config.ignored_spots, plain)
    ignored = np.zeros(view.seen.shape, np.uint8)
    for centre, spot_radius in spots:
        outline = view.to_px(centre + circle_points(32, SPOT_MARGIN * spot_radius))
        cv2.fillConvexPoly(ignored, np.rint(outline).astype(np.int32), (1,))
    bgr = np.asarray(cv2.copyTo(empty, ignored, view.bgr.copy()), np.uint8)
    return Segmentation(view, ignored, empty, explain(bgr, empty, view.seen), maybe_spots)
