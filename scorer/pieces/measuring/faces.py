"""The colour and the relief of each piece's top."""

import numpy as np

from calibration.arrays import Floats
from calibration.numerics import directions
from scorer.pieces import colours, silhouette
from scorer.pieces.measuring.measure import hidden
from scorer.pieces.sampling import Sampler
from scorer.pieces.silhouette import Solids

STONE_FACE, COIN_FACE = 0.52, 0.85  # piece radii: inside the smallest cap, and short of a coin's rim
SAMPLES, MIN_SAMPLES = 96, 10
# A sunflower's seeds cover a disc evenly.
DISC = np.sqrt((np.arange(SAMPLES) + 0.5) / SAMPLES)[:, None] * directions(
    np.arange(SAMPLES) * np.pi * (3 - 5**0.5)
)
HOLE = 0.3  # piece radii: the board may show through the middle of a coin


def relief(sampler: Sampler, solids: Solids) -> Floats:
    """The spread of log light across each piece, which embossing or a handle gives and a sticker does not."""
    points = solids.centres[:, None] + COIN_FACE * solids.radii[:, None, None] * DISC
    pixels = sampler.camera.to_image(points, solids.shape.rim_height)
    bgr = sampler.read(pixels, sampler.level_for(solids.shape.radius / 12))
    return np.asarray(np.log(bgr.sum(axis=-1) + 30.0).std(axis=1))


def faces(sampler: Sampler, solids: Solids) -> tuple[Floats, Floats]:
    """The (n, 3) balanced colour of the part of each top that is in view, and the share that has it."""
    camera, shape, flat = sampler.camera, solids.shape, silhouette.is_flat(solids.shape)
    disc = COIN_FACE * DISC[np.hypot(*DISC.T) * COIN_FACE > HOLE] if flat else STONE_FACE * DISC
    tops = solids.centres[:, None] + solids.radii[:, None, None] * disc
    points = silhouette.project_to_plane(camera, tops, shape.height)
    pixels = camera.to_image(points)
    bgr = sampler.read(pixels, sampler.level_for(shape.radius / 12)).astype(np.float32)
    in_view = sampler.in_picture(pixels) & ~hidden(sampler, points, solids)
    in_view[in_view.sum(axis=1) < MIN_SAMPLES] = True
    found = [colours.typical(face[usable], sampler.white) for face, usable in zip(bgr, in_view, strict=True)]
    hsv = np.array(found).reshape(-1, 3)
    alike = colours.alike(colours.balanced_hsv(bgr, sampler.white), hsv[:, None])
    return hsv, (alike & in_view).sum(axis=1) / in_view.sum(axis=1)
