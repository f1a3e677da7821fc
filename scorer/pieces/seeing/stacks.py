"""The evidence that a coin lies on another, of which only a crescent shows."""

import cv2
import numpy as np
from scipy.special import logsumexp

from calibration.arrays import Floats, Image
from calibration.imaging import LOG
from calibration.numerics import circle_points, length
from scorer.pieces.fitted import Features
from scorer.pieces.measuring.faces import DISC
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.candidates import FLOOR, Candidates
from scorer.pieces.seeing.network import STRIDE_PX, Label
from scorer.pieces.seeing.segmentation import Segmentation

UNDER = 0.7  # radii between the centres; from there on, the lower coin is a candidate or a patch of its own
CRESCENT, NEIGHBOUR = 1.12, 1.25  # radii: just past the rim and its blur, and clear of another coin's
RAYS, ARC = 32, 6


def stack_features(sampler: Sampler, seen: Segmentation, found: Candidates) -> Features:
    coins, middles = found.solids, found.solids.centres[:, None]
    rings = middles + CRESCENT * (coins.outline(sampler.camera, circle_points(RAYS)) - middles)
    apart = length(rings[:, :, None] - coins.centres) / coins.radii + 9 * np.eye(len(coins))[:, None]
    is_clear = (apart[..., found.is_plain] > NEIGHBOUR).all(axis=-1)

    def read(plane: Floats | Image, points: Floats, stride_px: int = STRIDE_PX) -> Floats:
        cells = ((seen.view.to_px(points) + 0.5) / stride_px - 0.5).astype(np.float32)
        return np.asarray(cv2.remap(plane, cells[..., 0], cells[..., 1], cv2.INTER_LINEAR))

    def best_arc(values: Floats) -> Floats:
        arcs = (values * is_clear)[:, (np.arange(RAYS)[:, None] + np.arange(ARC)) % RAYS]
        return np.asarray(np.median(arcs, axis=-1).max(axis=1))

    # A shadow is a crescent too, but it keeps the board's tint.
    empty = read(seen.empty_bgr, rings, 1).astype(np.uint8)
    change = LOG[sampler.read(sampler.camera.to_image(rings), 0)] - LOG[empty]
    tint = length(change - change.mean(axis=-1, keepdims=True))
    hidden = read(seen.maps.hidden, middles + UNDER * coins.radii[:, None, None] * DISC)
    return {
        "hidden": logsumexp(np.minimum(hidden, 0), axis=1, b=1 / len(DISC)),
        "overhang": best_arc(read(np.ascontiguousarray(seen.maps.labels[..., Label.PIECE]), rings)),
        "tint": np.log(np.maximum(best_arc(tint) - np.median(tint, axis=1), 0) + FLOOR),
        **{name: found.features[name] for name in ("edge", "network")},
    }
