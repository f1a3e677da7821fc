"""The patches of the board in which a piece could be hidden, and the evidence that one is."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from calibration.arrays import Floats, Mask
from calibration.numerics import length
from scorer.pieces import silhouette
from scorer.pieces.fitted import Features
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.network import CORE, STRIDE_PX, Label
from scorer.pieces.seeing.proposals import MIN_LOG_ODDS
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import Obstruction, ObstructionKind

KINDS: dict[Label, ObstructionKind] = {Label.OBJECT: "object", Label.HAND: "hand", Label.GLARE: "glare"}
UNDER = 0.4  # piece radii between two centres
MIN_HAND = 2.5  # pieces' areas: a few fingers


@dataclass(frozen=True, eq=False)
class Patch:
    obstruction: Obstruction  # with no probability as yet
    features: Features


def _share_of_disc(mask: Mask, radius_px: float) -> Floats:
    """How much of a disc around each cell the mask fills."""
    ticks = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = np.clip(radius_px + 0.5 - np.hypot(ticks, ticks[:, None]), 0, 1).astype(np.float32)
    return np.asarray(cv2.filter2D(mask.astype(np.float32), -1, disc / disc.sum()), np.float32)


def find_patches(seen: Segmentation, sampler: Sampler, known: Solids) -> list[Patch]:
    """Each is a thing on the board, or a place where the network suspects a piece that does not show."""
    view, maps, coarse = seen.view, seen.maps, np.s_[::STRIDE_PX, ::STRIDE_PX]
    camera, shape, points = sampler.camera, known.shape, view.grid(STRIDE_PX)
    # Whatever lies just under a known piece is counted in the doubt that it is one.
    log_odds = maps.hidden.copy()
    middles = view.to_px(silhouette.project_to_plane(camera, known.centres, shape.height / 2)) // STRIDE_PX
    for middle, radius in zip(middles.astype(int).tolist(), known.radii, strict=True):
        cv2.circle(
            log_odds, middle, round(UNDER * radius * view.px_per_radius / STRIDE_PX), (2 * MIN_LOG_ODDS,), -1
        )
    covered = view.seen[coarse] & (maps.labels[..., Label.BARE] + maps.labels[..., Label.PIECE] < 0.5)
    suspected = log_odds > MIN_LOG_ODDS
    mask = (covered | suspected) & view.seen[coarse] & view.on_board[coarse]
    if not mask.any():
        return []
    radius_px = shape.radius * view.px_per_radius / STRIDE_PX
    room, found = _share_of_disc(covered, radius_px), []
    for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cells = np.nonzero(cv2.fillPoly(np.zeros(mask.shape, np.uint8), [contour], (1,)) * mask)
        hidden, areas = log_odds[cells], maps.labels[cells].sum(axis=0) / (np.pi * radius_px**2)
        features = {
            "expected": np.log(expit(hidden).sum() / (np.pi * (CORE * radius_px) ** 2)),
            "room": room[cells].max() ** 4,
            "covered": np.log(areas[Label.OBJECT :].sum() + 1e-3),
            "peak": hidden.max(),
            "glare": areas[Label.GLARE] / areas.sum(),
            "blur": np.log(sampler.effective_blur / shape.radius),
            "slant": silhouette.slant(camera, shape),
        }
        label = max((one for one in KINDS if one != Label.HAND or areas[one] > MIN_HAND), key=areas.item)
        places = (hidden > min(MIN_LOG_ODDS, hidden.max() - 1)) | (room[cells] > 0.5) | (label == Label.HAND)
        distances = length(silhouette.lift_from_plane(camera, points[cells][places], shape.height / 2))
        corners = cv2.approxPolyDP(contour, 0.7, closed=True).reshape(-1, 2)
        outline = tuple(map(tuple, view.to_board((corners + 0.5) * STRIDE_PX - 0.5).tolist()))
        obstruction = Obstruction(
            KINDS[label], float(distances.min()), outline, farthest=float(distances.max())
        )
        found.append(Patch(obstruction, features))
    return found
