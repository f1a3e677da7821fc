"""Whatever is neither bare board nor a known piece, and could be or hide one."""

from collections.abc import Iterator

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.camera import Camera
from calibration.numerics import circle_points, length
from scorer.pieces import colours, silhouette
from scorer.pieces.colour_model import fits_name
from scorer.pieces.faces import DISC
from scorer.pieces.network import STRIDE_PX, Label, Maps
from scorer.pieces.rectified import RectifiedView
from scorer.pieces.sampling import Sampler
from scorer.pieces.segmentation import Segmentation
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
# In its radii, what a known piece explains: its blur, and a stone's handle.
COIN_MARGIN, STONE_MARGIN = 1.08, 1.18
MIN_HAND = 2.5  # pieces' areas: a few fingers
# The blur, in piece radii, from which a piece's rim and relief no longer show on its own colour.
MAX_COIN_BLUR, MAX_STONE_BLUR = 0.065, 0.11
MIN_COLOURS = 130  # a small palette flattens a piece and its ring into one colour


def _share_of_disc(mask: Mask | Floats, radius_px: float) -> Floats:
    """How much of a disc around each pixel the mask fills."""
    ticks = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = np.clip(radius_px + 0.5 - np.hypot(ticks, ticks[:, None]), 0, 1).astype(np.float32)
    return np.asarray(cv2.filter2D(mask.astype(np.float32), -1, disc / disc.sum()), np.float32)


def _silhouettes(view: RectifiedView, camera: Camera, solids: Solids, canvas: Image) -> None:
    margin = COIN_MARGIN if silhouette.is_flat(solids.shape) else STONE_MARGIN
    grown = solids.reshaped(radius=margin * solids.shape.radius, height=margin * solids.shape.height)
    for outline in grown.outline(camera, circle_points(24)):
        pixels = (view.to_px(outline) + 0.5) / STRIDE_PX - 0.5
        cv2.fillConvexPoly(canvas, np.rint(16 * pixels).astype(np.int32), (1,), shift=4)


def _patches(mask: Mask) -> Iterator[tuple[Mask, Floats]]:
    """Each connected part, with its outline in pixels."""
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for contour in contours:
        filled = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [contour], (1,))
        yield np.asarray(filled > 0), cv2.approxPolyDP(contour, 0.7, closed=True).reshape(-1, 2).astype(float)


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
    whole = _share_of_disc(piece > CLEARLY_PIECE, 0.9 * radius_px) > WHOLE_PIECE
    whole &= length(view.grid(STRIDE_PX)) > shape.radius / 2  # the button often looks like one
    # Part of a piece shows only beside something that hides the rest. Alone, it is a logo or a shadow.
    hiding = (explained & may_overlap) | (other > SUSPECT) | ~view.seen[::STRIDE_PX, ::STRIDE_PX]
    near = (_share_of_disc(hiding, radius_px) > 0.02) | (_share_of_disc(whole, radius_px) > 0.005)
    return np.asarray(piece * near)


def find_obstructions(seen: Segmentation, camera: Camera, *known: Solids) -> list[Obstruction]:
    """Wherever a piece could lie besides the known ones."""
    shape, drawn = known[0].shape, np.zeros(seen.maps.centre.shape, np.uint8)
    for solids in known:
        _silhouettes(seen.view, camera, solids, drawn)
    found = _unknown_patches(seen, camera, shape, drawn > 0)
    if silhouette.is_flat(shape):
        found += as_obstructions("object", camera, _coins_beneath(seen, shape, drawn > 0))
    return found


def _coins_beneath(seen: Segmentation, shape: Shape, explained: Mask) -> Solids:
    """Discs that lie mostly under known coins, and whose crescent looks like a piece."""
    view, coarse = seen.view, np.s_[::STRIDE_PX, ::STRIDE_PX]
    radius_px = shape.radius * view.px_per_radius / STRIDE_PX
    showing = _share_of_disc(~explained, radius_px)
    piece = _share_of_disc(seen.maps.labels[..., Label.PIECE] * ~explained, radius_px)
    fits = (showing > CRESCENT[0]) & (showing < CRESCENT[1]) & (piece > CRESCENT_FILLED * showing)
    fits &= view.seen[coarse] & view.on_board[coarse]
    places = (view.grid(STRIDE_PX)[patch] for patch, _ in _patches(fits))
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
    covered = _share_of_disc(
        unknown * np.where(labels[..., Label.GLARE] > UNKNOWN, GLARE_REACH, 1), hidden_px
    )
    # The rest of a hidden piece may lie behind a known piece.
    masked = _share_of_disc(explained & ~unknown, hidden_px)
    room = covered + np.minimum(covered, masked) / 2 > (HIDES_COIN if flat else HIDES_STONE)
    sliver = _share_of_disc(unknown & (piece > CLEARLY_PIECE), hidden_px) > MIN_SLIVER
    distance, found = length(silhouette.lift_from_plane(camera, view.grid(STRIDE_PX), shape.height / 2)), []
    for patch, outline_px in _patches(unknown & view.on_board[coarse]):
        if (places := patch & (room | sliver)).any():
            outline = view.to_board((outline_px + 0.5) * STRIDE_PX - 0.5)
            kind = _kind(labels[patch], np.pi * radius_px**2)
            found.append(
                Obstruction(kind, float(distance[places].min()), tuple(map(tuple, outline.tolist())))
            )
    return found


def covered_shares(view: RectifiedView, maps: Maps, camera: Camera, solids: Solids) -> Floats:
    """How much of each piece lies under an object, a hand or glare."""
    discs = solids.centres[:, None] + solids.radii[:, None, None] * DISC
    pixels = view.to_px(silhouette.project_to_plane(camera, discs, solids.shape.height / 2)) // STRIDE_PX
    columns, rows = np.moveaxis(
        pixels.astype(np.intp).clip(0, np.subtract(maps.centre.shape[::-1], 1)), -1, 0
    )
    return np.asarray(maps.labels[rows, columns, Label.OBJECT :].sum(axis=-1).mean(axis=1))


def as_obstructions(kind: ObstructionKind, camera: Camera, solids: Solids) -> list[Obstruction]:
    """Things of a piece's shape that are not taken for pieces."""
    outlines = solids.outline(camera, circle_points(24)).tolist()
    nearest = length(solids.centres) - np.maximum(solids.radii - solids.shape.radius, 0)
    return [
        Obstruction(kind, max(distance, 0.0), tuple(map(tuple, outline)))
        for distance, outline in zip(nearest.tolist(), outlines, strict=True)
    ]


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
