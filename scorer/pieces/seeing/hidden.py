"""The patches of the board in which a piece could be hidden, and the evidence that one is."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from calibration.arrays import Floats, Mask
from calibration.camera import Camera
from calibration.numerics import circle_points, length
from scorer.config import TableConfig
from scorer.pieces import colours, silhouette
from scorer.pieces.colour_model import fits_name
from scorer.pieces.fitted import Features
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.appearance import LOG_LEVELS
from scorer.pieces.seeing.candidates import FLOOR
from scorer.pieces.seeing.network import CORE, STRIDE_PX, Label
from scorer.pieces.seeing.rectified import RectifiedView
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import Obstruction, ObstructionKind, Shape
from scorer.rules.ruleset import Colour

KINDS: dict[Label, ObstructionKind] = {Label.OBJECT: "object", Label.HAND: "hand", Label.GLARE: "glare"}
MIN_LOG_ODDS = -7.5  # of a hidden piece's centre, below which a place is no patch
LIKELY, FAINT = -3.0, -6.0  # logarithms of the number of pieces that the network expects in a patch
FAINTER = 4.0  # log odds under a patch's peak, at which it is no longer a place for that piece
UNDER = 0.45  # piece radii from a known piece's middle
# Evidence that the picture lacks cannot be learnt. Past this blur, in piece radii, or with so few colours,
# a piece's rim and relief no longer show on its own colour.
MAX_COIN_BLUR, MAX_STONE_BLUR, MIN_COLOURS = 0.065, 0.11, 130
CAMOUFLAGED = 0.05  # the prior that one lies there then
# Nor can a piece be ruled out under glare that has burnt out most of a piece's area.
BURNT_LEVEL, BURNT_SHARE, BURNT = 245, 0.6, 0.02
# Generated covers look more like things than a real slip of paper does, so the fit may lower the number
# of pieces that the network expects by only so much.
MAX_DISCOUNT = 0.3
STACK_REACH = 1.3  # piece radii from a known piece, within which one under it has a model of its own
FAR = 2.0  # house radii
MIN_HAND = 2.5  # pieces' areas: a few fingers


@dataclass(frozen=True, eq=False)
class Patch:
    obstruction: Obstruction  # with no probability as yet
    features: Features
    least: float  # its probability, whatever the features say


def _share_of_disc(mask: Mask | Floats, radius_px: float) -> Floats:
    """How much of a disc around each cell the mask fills."""
    ticks = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = np.clip(radius_px + 0.5 - np.hypot(ticks, ticks[:, None]), 0, 1).astype(np.float32)
    return np.asarray(cv2.filter2D(mask.astype(np.float32), -1, disc / disc.sum()), np.float32)


def _middles(view: RectifiedView, camera: Camera, solids: Solids) -> Mask:
    drawn = np.zeros(np.floor_divide(view.seen.shape, STRIDE_PX), np.uint8)
    for outline in view.to_px(solids.outline(camera, circle_points(16))):
        cells = (UNDER * outline + (1 - UNDER) * outline.mean(axis=0) + 0.5) / STRIDE_PX - 0.5
        cv2.fillConvexPoly(drawn, np.rint(16 * cells).astype(np.int32), (1,), shift=4)
    return drawn > 0


def find_patches(seen: Segmentation, camera: Camera, known: Solids, config: TableConfig) -> list[Patch]:
    """Each is a thing on the board, or a place where the network suspects a piece that does not show."""
    view, maps, coarse = seen.view, seen.maps, np.s_[::STRIDE_PX, ::STRIDE_PX]
    shape, points = known.shape, view.grid(STRIDE_PX)
    # Whatever lies just under a known piece is counted in the doubts about that piece.
    log_odds = np.where(_middles(view, camera, known), 2 * MIN_LOG_ODDS, maps.hidden)
    covered = view.seen[coarse] & (maps.labels[..., Label.BARE] + maps.labels[..., Label.PIECE] < 0.5)
    suspected = log_odds > MIN_LOG_ODDS
    mask = (covered | suspected) & view.seen[coarse] & view.on_board[coarse]
    if not mask.any():
        return []
    radius_px = shape.radius * view.px_per_radius / STRIDE_PX
    room, found = _share_of_disc(covered, radius_px), []
    # A slip of paper looks like print, but faintly like a thing all over, and the rings stop at its edge.
    veiled = _share_of_disc(maps.labels[..., Label.OBJECT :].sum(axis=-1), radius_px)
    departure = np.abs(LOG_LEVELS[view.bgr[coarse]] - LOG_LEVELS[seen.empty_bgr[coarse]]).max(axis=-1)
    unprinted = _share_of_disc(np.minimum(departure, 1) * (1 - maps.labels[..., Label.PIECE]), radius_px)
    burnt = _share_of_disc(view.bgr[coarse].min(axis=-1) >= BURNT_LEVEL, radius_px)
    for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cells = np.nonzero(cv2.fillPoly(np.zeros(mask.shape, np.uint8), [contour], (1,)) * mask)
        hidden, areas = log_odds[cells], maps.labels[cells].sum(axis=0) / (np.pi * radius_px**2)
        expected = np.log(expit(hidden).sum() / (np.pi * (CORE * radius_px) ** 2))
        label = max((one for one in KINDS if one != Label.HAND or areas[one] > MIN_HAND), key=areas.item)
        places = (hidden > hidden.max() - FAINTER) | (room[cells] > 0.5) | (label == Label.HAND)
        distances = length(silhouette.lift_from_plane(camera, points[cells][places], shape.height / 2))
        features = {
            "distance": min(distances.min(), FAR),  # pieces gather at the button
            "expected": expected,
            "likely": max(expected, LIKELY) - LIKELY,  # so that each tail has a slope of its own
            "faint": min(expected, FAINT) - FAINT,
            "room": room[cells].max() ** 4,
            "veiled": np.log(veiled[cells].max() + FLOOR**2),
            "unprinted": np.log(unprinted[cells].max() + FLOOR),
            "glare": areas[Label.GLARE] / areas.sum(),
            "slant": silhouette.slant(camera, shape),
            "ice": config.rules.name == "ice",
        }
        corners = cv2.approxPolyDP(contour, 0.7, closed=True).reshape(-1, 2)
        outline = tuple(map(tuple, view.to_board((corners + 0.5) * STRIDE_PX - 0.5).tolist()))
        obstruction = Obstruction(
            KINDS[label], float(distances.min()), outline, farthest=float(distances.max())
        )
        is_burnt = label == Label.GLARE and burnt[cells].max() > BURNT_SHARE
        from_known = length(known.centres - points[cells][hidden.argmax()]).min(initial=np.inf)
        is_apart = from_known > STACK_REACH * shape.radius
        least = max(BURNT * is_burnt, is_apart * MAX_DISCOUNT * np.exp(min(expected, LIKELY)))
        found.append(Patch(obstruction, features, float(least)))
    return found


def camouflage(sampler: Sampler, shape: Shape, faces: dict[Colour, Floats]) -> list[Obstruction]:
    """The rings on which a poor picture could lose a piece. `faces` holds the colours of each team's."""
    max_blur = (MAX_COIN_BLUR if silhouette.is_flat(shape) else MAX_STONE_BLUR) * shape.radius
    if shape.cap < 1 or (sampler.effective_blur < max_blur and sampler.colour_count() >= MIN_COLOURS):
        return []
    bands = colours.balanced_hsv(np.array(sampler.board.band_bgr, np.float32), sampler.white)
    edges, found = np.array([0.0, *sampler.board.ring_radii, np.inf]), []
    for team, hsv in faces.items():
        own = colours.same(np.median(hsv, axis=0), bands) if len(hsv) else fits_name(bands, team)
        for inner in edges[:-1][own & (np.diff(edges) > 1.5 * shape.radius)].tolist():
            found.append(
                Obstruction("camouflage", inner and inner + 0.75 * shape.radius, (), team, CAMOUFLAGED)
            )
    return found
