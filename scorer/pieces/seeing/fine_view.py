"""A second, nearer look at the part of the board that decides the score.

The whole view is too coarse to show a bottle cap's crimp, the edge of a slip, or the rim of a coin beneath.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.numerics import length
from scorer.pieces import silhouette
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.classify import ON_THE_BUTTON
from scorer.pieces.seeing.network import FINE_RADIUS_PX, STRIDE_PX, Label, label_fine_view
from scorer.pieces.seeing.occlusion import as_obstructions, coins_beneath
from scorer.pieces.seeing.patches import cells_under, explained_by, patches, share_of_disc
from scorer.pieces.seeing.rectified import CELL_PX, RectifiedView, enlarge
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import Obstruction, ObstructionKind, Shape

CONTEXT = 1.8  # piece radii past the last centre that matters: that piece, and one that lies under it
MAX_SIDE_PX = 256  # bounds the cost; the network still knows pieces at the size that this leaves
SMALL_THING = 0.5  # piece radii: a crisp or a key's bow, beside which a piece on its own colour is lost
BESIDE = 0.3  # piece radii from a small thing to the centre of that piece
# Mean probabilities over that much, from which a thing is there. A stone's shadow and handle get up to these.
AMONG_COINS, AMONG_STONES, ON_A_PIECE = 0.3, 0.5, 0.75
CORE = 0.9  # piece radii: a piece without its blurred edge
GLARING, WASHED_OUT = 0.15, 0.6  # of a piece's place: under glare, and not bare if the glare lies on a piece
MIN_CRESCENT = 0.18  # of a coin that lies under another; a thinner one may be the upper coin's own wall
CRESCENT_FILLED = 0.3  # the mean probability of a piece there
FRINGE = 0.55  # of the level that makes a patch, out to which it is outlined


@dataclass(frozen=True, eq=False)
class FineView:
    view: RectifiedView
    labels: Floats
    reach: float  # it speaks of pieces whose centres are this near the button

    @classmethod
    def of(cls, sampler: Sampler, seen: Segmentation, shape: Shape, reach: float) -> "FineView":
        half_side = reach + CONTEXT * shape.radius
        scale = min(FINE_RADIUS_PX / shape.radius, MAX_SIDE_PX / (2 * half_side))
        view, enlarged = enlarge(sampler, seen.view, scale, math.ceil(2 * half_side * scale / CELL_PX - 1e-6))
        empty = enlarged(seen.empty_bgr)
        bgr = np.asarray(cv2.copyTo(empty, enlarged(seen.ignored), view.bgr.copy()), np.uint8)
        return cls(view, label_fine_view(bgr, empty, view.seen), reach)

    @property
    def _objects(self) -> Floats:
        return np.asarray(self.labels[..., Label.OBJECT] + self.labels[..., Label.HAND])

    def _share(self, cells: Floats, radius: float) -> Floats:
        return share_of_disc(cells, radius * self.view.px_per_radius / STRIDE_PX)

    def _under(self, cells: Floats, camera: Camera, solids: Solids) -> Floats:
        """Nothing, for a solid that is too far out to show whole."""
        return cells_under(self.view, cells, camera, solids) * (length(solids.centres) <= self.reach)[:, None]

    def bare_shares(self, camera: Camera, solids: Solids) -> Floats:
        """How much of each solid looks like print or a sticker."""
        return np.asarray(self._under(self.labels[..., Label.BARE], camera, solids).mean(axis=1))

    def covered_shares(self, camera: Camera, solids: Solids) -> Floats:
        """How much of each solid is an object, if some part of it plainly is."""
        parts = self._share(self._objects, SMALL_THING * solids.shape.radius)
        plain = self._under(parts, camera, solids).max(axis=1) > ON_A_PIECE
        return np.asarray(self._under(self._objects, camera, solids).mean(axis=1) * plain)

    def obstructions(self, camera: Camera, *known: Solids) -> list[Obstruction]:
        """Whatever else lies here, however small."""
        view, shape, coarse = self.view, known[0].shape, np.s_[::STRIDE_PX, ::STRIDE_PX]
        explained, flat = explained_by(view, camera, *known), silhouette.is_flat(shape)
        free = ~explained & view.seen[coarse] & view.on_board[coarse]
        # A stone's shadow often looks like a piece, and a coin has next to none.
        things = (self._objects + flat * self.labels[..., Label.PIECE]) * free
        present = self._share(things, SMALL_THING * shape.radius) / (AMONG_COINS if flat else AMONG_STONES)
        glaring = self._share(self.labels[..., Label.GLARE] * free, shape.radius) > GLARING
        washed_out = self._share((1 - self.labels[..., Label.BARE]) * free, CORE * shape.radius) * glaring
        found = [
            *self._patches("object", present, camera, shape, BESIDE),
            *self._patches("glare", washed_out / WASHED_OUT, camera, shape, 0),
        ]
        if flat:
            beneath = coins_beneath(view, self.labels, shape, explained, MIN_CRESCENT, CRESCENT_FILLED)
            found += as_obstructions("object", camera, beneath)
        return [one for one in found if one.nearest < self.reach]

    def _patches(
        self, kind: ObstructionKind, level: Floats, camera: Camera, shape: Shape, beside: float
    ) -> Iterator[Obstruction]:
        """Where the level passes 1. The centre of a hidden piece may lie `beside` that, in piece radii."""
        for patch, outline in patches(self.view, level > FRINGE):
            if not (places := patch & (level > 1)).any():
                continue
            points = self.view.grid(STRIDE_PX)
            # A thing hardly ever lands dead on the button, where many boards have a logo.
            if kind == "glare" or length(points[patch].mean(axis=0)) > ON_THE_BUTTON * shape.radius:
                distance = length(silhouette.lift_from_plane(camera, points[places], shape.height / 2)).min()
                yield Obstruction(kind, max(float(distance) - beside * shape.radius, 0), outline)
