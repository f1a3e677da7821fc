"""The empty board as last seen, the pieces on it, and reading each new rest against both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Mask, Point
from scorer.live.covering import Cover, find_cover
from scorer.live.gate import TOE, window_around, worst_channel
from scorer.live.lighting import not_shadow, relighting
from scorer.live.overhead import PX_PER_RADIUS, Overhead, sample
from scorer.live.spotting import NewEdges, Spot, apart
from scorer.position import Shape

CHANGED, CHANGED_OVER_NOISE = 9.0, 5.0  # lifted levels, and times the median change
MOST_CHANGED = 0.02  # of the pixels on and around a piece that has not been touched
# Shares of a rim. A whole one is a piece even beside a hand; a fingertip has half of one.
WHOLE_RIM, FAIR_RIM, POOR_RIM = 0.7, 0.55, 0.34
DIFFERENT = 6.0  # lifted levels by which a piece differs from a ring of its own colour
SIZES = tuple(0.06 * 1.13**step for step in range(11))  # piece radii to try, in house radii, up to 0.2
USUAL_RADIUS = 0.12
SHADOW_REACH = 2.2  # piece radii around a piece in which the empty board cannot be seen
SOFT_PX = 15


@dataclass(frozen=True, eq=False)
class Proposal:
    at: Point  # on the board, at the height of the piece's middle
    radius: float
    top_bgr: Floats  # (samples, 3)
    rim: float


@dataclass(frozen=True, eq=False)
class Reading:
    kept: list[int]  # of the known pieces, those that nothing has touched
    hidden: list[int]  # and those that something now lies over
    proposals: list[Proposal]
    cover: Cover


def _lifted(view: Floats) -> Floats:
    lifted: Floats = cv2.log(view + np.float32(TOE)) * np.float32(255 / math.log1p(255 / TOE))
    return lifted


def _pattern(radii: Sequence[float], turns: int) -> Floats:
    angles = np.arange(turns) * 2 * np.pi / turns
    return np.concatenate([radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1) for radius in radii])


TOP, DISC = _pattern((0.15, 0.3, 0.45), 12), _pattern((0.2, 0.5, 0.8), 16)
WITH_RIM, AROUND = _pattern((0.3, 0.6, 0.8, 0.9, 1.0, 1.1), 32), _pattern((1.5, 1.8), 24)


def _share(mask: Mask, spot: Spot, pattern: Floats) -> float:
    return float(sample(mask, ((spot.x, spot.y) + spot.radius * pattern)[None]).mean())


class Scene:
    def __init__(self, overhead: Overhead, view: Floats, unknown: Mask) -> None:
        """`unknown` is where pieces or hands lie in this first view. The board there is seen later."""
        self.overhead = overhead
        self.last = view
        self._guessed = unknown
        self._empty = view.copy()
        if unknown.any():
            filled = cv2.inpaint(view.astype(np.uint8), unknown, 2, cv2.INPAINT_TELEA)
            cv2.copyTo(filled.astype(np.float32), unknown, self._empty)

    def move_to(self, overhead: Overhead, view: Floats, *, knocked: bool) -> None:
        """Go on through a new fit of the same board."""
        old, self.overhead = self.overhead, overhead
        known = overhead.taken_from(old, cv2.erode(old.seen, np.ones((3, 3), np.uint8)))
        self._empty, self.last = (overhead.taken_from(old, layer) for layer in (self._empty, self.last))
        self._guessed = overhead.taken_from(old, self._guessed) | (1 - known)
        if knocked:  # the board may have slid over the table
            self._guessed |= 1 - overhead.in_play
        self.relight(view, known & overhead.in_play)
        for layer in (self._empty, self.last):
            cv2.copyTo(view, 1 - known, layer)

    def relight(self, view: Floats, usable: Mask | None = None) -> None:
        """Bring what is remembered into the light of this view."""
        relit = relighting(self.last, view, self.overhead.seen if usable is None else usable)
        self._empty, self.last = relit(self._empty), relit(self.last)

    def spot_of(self, at: Point, shape: Shape) -> Spot:
        """Where a piece shows: the view is of the surface, and a tall piece leans away from the camera."""
        camera = self.overhead.board.camera
        x, y = self.overhead.to_px(camera.to_board(camera.to_image(at, shape.height / 2))).tolist()
        return Spot(x, y, self._radius_px(shape), 1.0)

    def _radius_px(self, shape: Shape) -> float:
        above = float(self.overhead.board.camera.position[2])
        return shape.radius * PX_PER_RADIUS * above / (above - shape.height / 2)

    def read(
        self, view: Floats, known: Sequence[Point], shape: Shape | None, any_size: bool, restless: Mask
    ) -> Reading:
        """Compare a view at rest with the last one and with the empty board, once they are in its light.

        `any_size`: the shape, if there is one, is a guess.
        """
        seen = self.overhead.seen
        lifted, empty = _lifted(view), _lifted(self._empty)
        since_last = lifted - _lifted(self.last)
        since_last = worst_channel(cv2.convertScaleAbs(since_last - cv2.blur(since_last, (SOFT_PX,) * 2)))
        noise = max(
            1.0, CHANGED_OVER_NOISE * float(np.median(since_last[::5, ::5][seen[::5, ::5] > 0])) / CHANGED
        )
        changed = (since_last > CHANGED * noise).view(np.uint8)
        change = lifted - empty
        foreign = not_shadow(change, np.zeros(3), noise, SOFT_PX)[0] & seen & (1 - self._guessed)
        differs = (worst_channel(cv2.convertScaleAbs(change)) > DIFFERENT * noise).view(np.uint8) & seen

        sites = [self.spot_of(at, shape) for at in known] if shape else []
        kept = [index for index, site in enumerate(sites) if _share(changed, site, WITH_RIM) < MOST_CHANGED]
        still = [sites[index] for index in kept]
        found = self._circles(lifted, change, differs, still, None if any_size else shape)
        found = [spot for spot in apart(found, still) if _share(restless, spot, DISC) < 0.1]
        radius_px = (
            found[0].radius if found else self._radius_px(shape) if shape else USUAL_RADIUS * PX_PER_RADIUS
        )

        def cover_beside(spots: list[Spot]) -> Cover:
            pieces = self.overhead.discs([(spot.x, spot.y) for spot in spots], 1.35 * radius_px)
            return find_cover(self.overhead, foreign & (1 - pieces), lifted, empty, radius_px)

        whole = [spot for spot in found if spot.rim > WHOLE_RIM]
        cover = cover_beside(still + whole)
        good = [spot for spot in found if self._is_piece(spot, sites, differs, cover)]
        if good != whole:
            cover = cover_beside(still + good)
        over = cover.mask | restless
        hidden = [
            index
            for index, site in enumerate(sites)
            if index not in kept
            and _share(over, site, DISC) > 0.15
            and all(math.hypot(site.x - spot.x, site.y - spot.y) > site.radius for spot in good)
        ]
        return Reading(kept, hidden, [self._proposal(view, spot, shape) for spot in good], cover)

    def _circles(
        self, lifted: Floats, change: Floats, differs: Mask, still: list[Spot], shape: Shape | None
    ) -> list[Spot]:
        """Searches only around what differs from the empty board and is no piece at rest."""
        radius_px = self._radius_px(shape) if shape else SIZES[-1] * PX_PER_RADIUS
        accounted = self.overhead.discs(
            [(spot.x, spot.y) for spot in still], 1.4 * (still[0].radius if still else 0)
        )
        new = cv2.erode(differs & (1 - accounted), np.ones((3, 3), np.uint8))
        if not new.any():
            return []
        usable = cv2.erode(self.overhead.seen, np.ones((3, 3), np.uint8))
        edges = NewEdges(lifted, change, usable, window_around(new, 2.5 * radius_px))
        return edges.circles(radius_px, POOR_RIM) if shape else self._of_any_size(edges)

    @staticmethod
    def _of_any_size(edges: NewEdges) -> list[Spot]:
        """The circles of the size that fits best. A stone's cap fits too, so the largest good size wins."""
        by_size = [edges.circles(size * PX_PER_RADIUS, POOR_RIM) for size in SIZES]
        rims = [spots[0].rim if spots else 0.0 for spots in by_size]
        summits = [
            i for i, rim in enumerate(rims) if rim >= max(0.7 * max(rims), FAIR_RIM, *rims[i + 1 : i + 2])
        ]
        best = [i for i in summits if i == 0 or rims[i] >= rims[i - 1]]
        return by_size[best[-1]] if best else []

    @staticmethod
    def _is_piece(spot: Spot, sites: list[Spot], differs: Mask, cover: Cover) -> bool:
        beside_cover = _share(cover.large, spot, AROUND)
        if beside_cover > 0.1:
            return spot.rim > WHOLE_RIM and beside_cover < 0.5
        was_there = any(math.hypot(site.x - spot.x, site.y - spot.y) < 0.3 * site.radius for site in sites)
        filled = (
            _share(differs, spot, DISC) > 0.6 and not cover.has_hand
        )  # a hand's shadow fills a circle too
        return spot.rim > FAIR_RIM or was_there or filled

    def _proposal(self, view: Floats, spot: Spot, shape: Shape | None) -> Proposal:
        camera, height = self.overhead.board.camera, shape.height if shape else 0.0
        shown = self.overhead.to_board((spot.x, spot.y))
        x, y = camera.to_board(camera.to_image(shown), height / 2).tolist()
        top = self.overhead.to_px(camera.to_board(camera.to_image((x, y), height)))
        top_bgr = sample(view, (top + spot.radius * TOP)[None])[0]
        return Proposal((x, y), spot.radius / PX_PER_RADIUS, top_bgr, spot.rim)

    def learn(self, view: Floats, pieces: Sequence[Point], shape: Shape | None, cover: Mask) -> None:
        """Take all that is neither piece nor cover for the empty board."""
        unseen: Mask = cv2.dilate(cover, np.ones((SOFT_PX, SOFT_PX), np.uint8))
        if shape and pieces:
            spots = [self.spot_of(at, shape) for at in pieces]
            unseen |= self.overhead.discs(
                [(spot.x, spot.y) for spot in spots], SHADOW_REACH * spots[0].radius
            )
        cv2.copyTo(view, 1 - unseen, self._empty)
        self._guessed &= unseen
        self.last = view

    def paper_bgr(self) -> Floats:
        """What the palest band of the print shows now, near the house."""
        pixels = self.overhead.to_px(_pattern(np.arange(0.15, 1.3, 0.1).tolist(), 24)).reshape(-1, 24, 2)
        bands = np.maximum(np.median(sample(self._empty, pixels), axis=1), 1)
        palest: Floats = bands[bands.min(axis=1).argmax()]
        return palest
