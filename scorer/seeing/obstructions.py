"""Finding what is neither print nor piece: hands, mugs, people, and pieces that were not recognised."""

import cv2
import numpy as np

from calibration.arrays import Floats, Mask, Point
from scorer.position import Obstruction, Shape
from scorer.seeing import colours, printed, solid
from scorer.seeing.finding import Search
from scorer.seeing.plan import clearance

PX_PER_PIECE_RADIUS = 6
# The rest are in piece radii, or in pieces' areas.
THINNEST = 0.4  # half-width of a thing that can spoil a piece's outline; a broom's shaft is thinner
HIDES = 0.78  # the share of a piece's place that a thing fills, if it could be or hide that piece
PIECE_LIKE = 2.5  # a patch of a team's colour up to this area may be pieces, shadow or no shadow
SLIVER = 0.08  # the least of a piece that shows at the picture's edge and is told from noise
HAND_AREA, HAND_SKIN = 2.5, 0.4  # a few fingers, and the share of them that is skin
SKIN_SATURATION = 0.68  # from pale to dark; an orange piece has more
SHADOWED_SHARE, SHADOW_DIP = 0.2, 0.93  # a solid thing darkens this much of its border, to this share
# The blur, in piece radii, from which a piece's rim and relief no longer show on its own colour.
COIN_GRAIN, STONE_GRAIN = 0.065, 0.11
FEWEST_COLOURS = 130  # a small palette flattens a piece and its ring into one colour
DARK = 0.33  # of white: clothes and phones, beside which a shadow cannot be told


def _disc(radius_px: float) -> Mask:
    side = 2 * max(1, round(radius_px)) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def _cover(mask: Mask, radius_px: float) -> Floats:
    """The share of a disc around each pixel that the mask fills."""
    ticks = np.arange(-int(radius_px) - 1, int(radius_px) + 2)
    disc = np.clip(radius_px + 0.5 - np.hypot(ticks, ticks[:, None]), 0, 1).astype(np.float32)
    return cv2.filter2D(mask.astype(np.float32), -1, disc / disc.sum())


class _Map:
    """A small plan, with what is not print marked on it."""

    def __init__(self, search: Search, centres: Floats, shape: Shape) -> None:
        plan, sampler = search.plan, search.sampler
        shrink = max(1, round(plan.px_per_radius * shape.radius / PX_PER_PIECE_RADIUS))
        height, width = (max(1, side // shrink) for side in plan.seen.shape)
        whole = np.s_[: height * shrink, : width * shrink]
        self.radius_px = plan.px_per_radius * shape.radius / shrink
        grid = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
        self.points = plan.to_board((grid + 0.5) * shrink - 0.5).astype(np.float32)
        self.distance = np.hypot(self.points[..., 0], self.points[..., 1])
        small = cv2.resize(plan.bgr[whole], (width, height), interpolation=cv2.INTER_AREA)
        self.hsv = colours.balanced_hsv(small, sampler.white)
        band = printed.band_under(sampler, self.points)
        self.light = self.hsv[..., 2] / np.maximum(band[..., 2], 0.02)
        self.on_board = clearance(sampler.board.layout, self.points) > 0.2 * shape.radius
        self.unseen = (plan.seen[whole][::shrink, ::shrink] == 0) & self.on_board

        pieces = np.zeros((height, width), np.uint8)
        # Grown a little, and taller for the handle.
        grown = Shape(1.15 * shape.radius, 1.3 * shape.height, shape.roundness)
        for outline in solid.outline(sampler.camera, centres, grown, solid.directions(24)):
            cv2.fillConvexPoly(
                pieces, np.rint((plan.to_px(outline) + 0.5) / shrink - 0.5).astype(np.int32), 1
            )
        other = printed.differs(self.hsv, band)
        self.plain = ~other & self.on_board & ~self.unseen & (pieces == 0)
        self.foreign = (other & self.on_board & ~self.unseen & (pieces == 0)).view(np.uint8)

    def around(self, blob: Mask, inner_px: float, outer_px: float) -> Mask:
        ring: Mask = cv2.dilate(blob, _disc(outer_px)) > cv2.dilate(blob, _disc(inner_px))
        return ring

    def casts_shadow(self, blob: Mask) -> bool:
        near = self.light[self.around(blob, 1, 2) & self.plain]
        far = self.light[self.around(blob, 4, 7) & self.plain]
        if not near.size or not far.size:
            return True
        return bool(np.mean(near < SHADOW_DIP * np.percentile(far, 60)) > SHADOWED_SHARE)

    def obstruction(self, kind: str, blob: Mask, places: Mask, beyond: float = 0.0) -> Obstruction:
        contour = max(cv2.findContours(blob, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
        columns, rows = cv2.approxPolyDP(contour, 0.8, closed=True).astype(np.intp).reshape(-1, 2).T
        outline: list[Point] = [(x, y) for x, y in self.points[rows, columns].tolist()]
        return Obstruction(kind, float(self.distance[places].min()) + beyond, tuple(outline))


def _blobs(mask: Mask, holding: Mask) -> list[Mask]:
    """The connected parts of the mask that hold a marked pixel."""
    labels = cv2.connectedComponents(mask)[1]
    return [(labels == label).view(np.uint8) for label in np.unique(labels[holding & (mask > 0)])]


def find_obstructions(search: Search, centres: Floats, shape: Shape) -> list[Obstruction]:
    """Whatever the rings and these pieces leave unexplained, unless it is flat print."""
    seen = _Map(search, centres, shape)
    piece_area_px = np.pi * seen.radius_px**2
    solid_parts = cv2.morphologyEx(seen.foreign, cv2.MORPH_CLOSE, _disc(1))
    solid_parts = cv2.morphologyEx(solid_parts, cv2.MORPH_OPEN, _disc(THINNEST * seen.radius_px))
    room = _cover(seen.foreign, seen.radius_px) > HIDES
    # A grey body passes for shadow, which leaves only the cap of a stone that was not recognised.
    in_team_colour = (search.misfit(seen.hsv) < colours.FITS) & (seen.hsv[..., 1] > 0.3)
    caps = _cover(seen.foreign & in_team_colour, 0.85 * shape.cap * seen.radius_px) > HIDES
    found = []
    for blob in _blobs(solid_parts, room | caps):
        inside = blob > 0
        area, over_house = inside.sum() / piece_area_px, inside & (seen.distance < 1)
        reaches_in = (seen.around(blob, 1, 3) & (seen.unseen | ~seen.on_board)).any()
        dark = np.mean(seen.hsv[inside, 2] < DARK) > 0.3
        piece_like = area < PIECE_LIKE and (caps & inside).any()
        if not (reaches_in or dark or seen.casts_shadow(blob) or (piece_like and (room & inside).any())):
            continue
        skin = printed.is_warm(seen.hsv[over_house, 0]) & (seen.hsv[over_house, 1] < SKIN_SATURATION)
        if skin.sum() > max(HAND_SKIN * skin.size, HAND_AREA * piece_area_px):
            found.append(seen.obstruction("hand", blob, inside))
        elif (places := inside & (room | (caps & piece_like))).any():
            found.append(seen.obstruction("object", blob, places))

    at_border = cv2.dilate(seen.unseen.view(np.uint8), _disc(1)) > 0
    for blob in _blobs(cv2.morphologyEx(seen.foreign, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)), at_border):
        if SLIVER < in_team_colour[blob > 0].sum() / piece_area_px < 1:
            found.append(seen.obstruction("object", blob, blob > 0, beyond=shape.radius))
    return found


def camouflage(search: Search, shape: Shape, faces_hsv: Floats) -> list[Obstruction]:
    """The rings on which a piece of their own colour could pass unseen, because the picture is poor."""
    sampler = search.sampler
    coarse = sampler.grain > (COIN_GRAIN if solid.is_flat(shape) else STONE_GRAIN) * shape.radius
    if shape.cap < 1 or not (coarse or sampler.colour_count() < FEWEST_COLOURS):
        return []
    bands = colours.balanced_hsv(np.array(sampler.board.band_bgr, np.float32), sampler.white)
    edges = [0.0, *sampler.board.ring_radii, np.inf]
    found = []
    for team in search.setup.teams or ():
        faces = faces_hsv[colours.misfit(faces_hsv, team) < colours.FITS]
        for band, inner, outer in zip(bands, edges, edges[1:], strict=False):
            same = not len(faces) or colours.twins(np.median(faces, axis=0), band, slack=2)
            if same and colours.misfit(band, team) < colours.FITS and outer - inner > 1.5 * shape.radius:
                found.append(Obstruction("camouflage", inner and inner + 0.75 * shape.radius, team=team))
    return found
