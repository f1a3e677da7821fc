"""Whatever is neither bare board nor a known piece, and could be or hide one."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.camera import Camera
from calibration.numerics import circle_points, length
from scorer.pieces import colours, silhouette
from scorer.pieces.colour_model import fits_name
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.network import STRIDE_PX, Label, Maps
from scorer.pieces.seeing.patches import cells_under, explained_by, patches, share_of_disc
from scorer.pieces.seeing.rectified import RectifiedView
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import Obstruction, ObstructionKind, Shape
from scorer.rules.ruleset import Colour

UNKNOWN = 0.5  # the probability from which a place is not taken for bare
SUSPECT = 0.2  # on a thing that lies over a piece, the network shares its belief between the two
OBJECT_ON_INK = 1.5  # what its probability counts in addition; a thing in a ring's own ink barely shows
BURNT_LEVEL = 253  # in every channel: nothing shows there, whatever the network makes of it
# On ink, far less glare than burns out a piece will hide one of that colour.
GLARE_ON_INK, INK = 5.0, 0.6  # what its probability counts in addition, and ink's darkest channel to paper's
HIDES_COIN, HIDES_STONE = 0.7, 0.88  # the share of a piece's place that a thing fills, if it could hide it
GLARE_REACH = 1.6  # what its area counts, since it also washes out what lies round it
WHOLE_PIECE = 0.9  # of a piece's place; a stone's shadow fills less
SMALLEST_COIN = 0.75  # of the set's radius: the smallest that a hidden coin is taken to be
MIN_SLIVER = 0.3  # of a piece's area; less that looks like a piece is the fringe of a known one
CRESCENT = 0.08, 0.5  # the share of a coin that shows from under others; less is their own fringe
CRESCENT_FILLED = 0.6  # the mean probability of a piece there
CLEARLY_PIECE = 0.75  # probability; a stone's own black shadow gets up to this
STONES_HIDE_DEG = 25  # the tilt from which one stone can hide much of another
SAME_THING = 0.5  # the share of the smaller outline that lies in the larger
MIN_HAND = 2.5  # pieces' areas: a few fingers
# The blur, in piece radii, from which a piece's rim and relief no longer show on its own colour.
MAX_COIN_BLUR, MAX_STONE_BLUR = 0.065, 0.11
MIN_COLOURS = 130  # a small palette flattens a piece and its ring into one colour


def _kind(labels: Floats, piece_area_px: float) -> ObstructionKind:
    totals = labels.sum(axis=0)
    if totals[Label.HAND] > max(MIN_HAND * piece_area_px, totals[Label.OBJECT]):
        return "hand"
    return "glare" if totals[Label.GLARE] > totals[Label.OBJECT] else "object"


def _darkest_channel(bgr: Image) -> Image:
    blue, green, red = np.moveaxis(bgr[::STRIDE_PX, ::STRIDE_PX], -1, 0)
    return np.asarray(np.minimum(np.minimum(blue, green), red))


def _wary_labels(seen: Segmentation) -> Floats:
    darkest, labels = _darkest_channel(seen.empty_bgr), seen.maps.labels.copy(order="K")
    burnt = (_darkest_channel(seen.view.bgr) >= BURNT_LEVEL) & (darkest < BURNT_LEVEL - 10)
    on_ink = darkest < INK * np.percentile(darkest[::4, ::4], 80)
    labels[..., Label.GLARE] *= 1 + GLARE_ON_INK * on_ink
    labels[..., Label.OBJECT] *= 1 + OBJECT_ON_INK * on_ink
    labels[..., Label.GLARE] += labels[..., Label.BARE] * burnt
    return labels


def _unexplained_pieces(
    seen: Segmentation, other: Floats, explained: Mask, shape: Shape, *, may_overlap: bool
) -> Floats:
    """The probability of a piece, where it is no known one and is too much to pass over."""
    view, piece = seen.view, np.where(explained, 0, seen.maps.labels[..., Label.PIECE])
    radius_px = shape.radius * view.px_per_radius / STRIDE_PX
    whole = share_of_disc(piece > CLEARLY_PIECE, 0.9 * radius_px) > WHOLE_PIECE
    whole &= length(view.grid(STRIDE_PX)) > shape.radius / 2  # the button often looks like one
    # Part of a piece shows only beside something that hides the rest. Alone, it is a logo or a shadow.
    hiding = (explained & may_overlap) | (other > SUSPECT) | ~view.seen[::STRIDE_PX, ::STRIDE_PX]
    near = (share_of_disc(hiding, radius_px) > 0.02) | (share_of_disc(whole, radius_px) > 0.005)
    return np.asarray(piece * near)


def find_obstructions(seen: Segmentation, camera: Camera, *known: Solids) -> list[Obstruction]:
    """Wherever a piece could lie besides the known ones."""
    shape, explained = known[0].shape, explained_by(seen.view, camera, *known)
    found = _unknown_patches(seen, camera, shape, explained)
    if silhouette.is_flat(shape):
        found += as_obstructions(
            "object", camera, coins_beneath(seen.view, seen.maps.labels, shape, explained)
        )
    return found


def coins_beneath(
    view: RectifiedView,
    labels: Floats,
    shape: Shape,
    explained: Mask,
    least: float = CRESCENT[0],
    filled: float = CRESCENT_FILLED,
) -> Solids:
    """Discs that lie mostly under known coins, and whose crescent looks like a piece."""
    coarse = np.s_[::STRIDE_PX, ::STRIDE_PX]
    radius_px = shape.radius * view.px_per_radius / STRIDE_PX
    showing = share_of_disc(~explained, radius_px)
    piece = share_of_disc(labels[..., Label.PIECE] * ~explained, radius_px)
    fits = (showing > least) & (showing < CRESCENT[1]) & (piece > filled * showing)
    fits &= view.seen[coarse] & view.on_board[coarse]
    places = (view.grid(STRIDE_PX)[patch] for patch, _ in patches(view, fits))
    nearest = np.reshape([points[length(points).argmin()] for points in places], (-1, 2))
    return Solids(shape, nearest.astype(float), np.ones(len(nearest)))


def _unknown_patches(seen: Segmentation, camera: Camera, shape: Shape, explained: Mask) -> list[Obstruction]:
    """Those that have room for a piece, or that look like part of one."""
    view, labels, coarse = seen.view, _wary_labels(seen), np.s_[::STRIDE_PX, ::STRIDE_PX]
    in_view, radius_px = view.seen[coarse], shape.radius * view.px_per_radius / STRIDE_PX
    other, flat = labels[..., Label.OBJECT :].sum(axis=-1), silhouette.is_flat(shape)
    piece = _unexplained_pieces(
        seen, other, explained, shape, may_overlap=flat or camera.tilt_deg > STONES_HIDE_DEG
    )
    unknown = in_view & (piece + other > UNKNOWN)
    if not (unknown & view.on_board[coarse]).any():
        return []

    hidden_px = radius_px * (SMALLEST_COIN if flat else 1)
    covered = share_of_disc(unknown * np.where(labels[..., Label.GLARE] > UNKNOWN, GLARE_REACH, 1), hidden_px)
    # The rest of a hidden piece may lie behind a known piece.
    masked = share_of_disc(explained & ~unknown, hidden_px)
    room = covered + np.minimum(covered, masked) / 2 > (HIDES_COIN if flat else HIDES_STONE)
    sliver = share_of_disc(unknown & (piece > CLEARLY_PIECE), hidden_px) > MIN_SLIVER
    distance, found = length(silhouette.lift_from_plane(camera, view.grid(STRIDE_PX), shape.height / 2)), []
    for patch, outline in patches(view, unknown & view.on_board[coarse]):
        if (places := patch & (room | sliver)).any():
            kind = _kind(labels[patch], np.pi * radius_px**2)
            found.append(Obstruction(kind, float(distance[places].min()), outline))
    return found


def covered_shares(view: RectifiedView, maps: Maps, camera: Camera, solids: Solids) -> Floats:
    """How much of each piece lies under an object, a hand or glare."""
    covering = maps.labels[..., Label.OBJECT :].sum(axis=-1)
    return np.asarray(cells_under(view, covering, camera, solids).mean(axis=1))


def as_obstructions(kind: ObstructionKind, camera: Camera, solids: Solids) -> list[Obstruction]:
    """Things of a piece's shape that are not taken for pieces."""
    outlines = solids.outline(camera, circle_points(24)).tolist()
    nearest = length(solids.centres) - np.maximum(solids.radii - solids.shape.radius, 0)
    return [
        Obstruction(kind, max(distance, 0.0), tuple(map(tuple, outline)))
        for distance, outline in zip(nearest.tolist(), outlines, strict=True)
    ]


def _are_one_thing(a: Obstruction, b: Obstruction) -> bool:
    if min(len(a.outline), len(b.outline)) < 3:
        return False
    first, second = (cv2.convexHull(np.array(one.outline, np.float32)) for one in (a, b))
    shared = cv2.intersectConvexConvex(first, second)[0]
    return shared > SAME_THING * min(cv2.contourArea(first), cv2.contourArea(second))


def merged(known: Iterable[Obstruction], more: Iterable[Obstruction]) -> list[Obstruction]:
    """A thing that is found twice is outlined once, so that a player answers for it once."""
    found = list(known)
    for new in more:
        index = next((index for index, old in enumerate(found) if _are_one_thing(old, new)), None)
        if index is None:
            found.append(new)
        else:
            outline = max(
                found[index].outline, new.outline, key=lambda one: cv2.contourArea(np.array(one, np.float32))
            )
            found[index] = replace(
                found[index], nearest=min(found[index].nearest, new.nearest), outline=outline
            )
    return found


def camouflage(sampler: Sampler, shape: Shape, faces: dict[Colour, Floats]) -> list[Obstruction]:
    """The rings on which a piece of their own colour could pass unseen, because the picture is poor.

    `faces` holds the colours of each team's pieces.
    """
    max_blur = (MAX_COIN_BLUR if silhouette.is_flat(shape) else MAX_STONE_BLUR) * shape.radius
    if shape.cap < 1 or (sampler.effective_blur < max_blur and sampler.colour_count() >= MIN_COLOURS):
        return []
    bands = colours.balanced_hsv(np.array(sampler.board.band_bgr, np.float32), sampler.white)
    edges = np.array([0.0, *sampler.board.ring_radii, np.inf])
    found = []
    for team, hsv in faces.items():
        own = colours.same(np.median(hsv, axis=0), bands) if len(hsv) else fits_name(bands, team)
        for inner in edges[:-1][own & (np.diff(edges) > 1.5 * shape.radius)].tolist():
            found.append(Obstruction("camouflage", inner and inner + 0.75 * shape.radius, team=team))
    return found
