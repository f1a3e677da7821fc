"""Learning the shape of a set's pieces from a few of them."""

from dataclasses import replace

import numpy as np

from calibration.arrays import Floats
from scorer.position import Shape
from scorer.seeing import colours, solid
from scorer.seeing.candidates import face_bgr, locked
from scorer.seeing.crossings import lock_on, ridges
from scorer.seeing.measuring import measure
from scorer.seeing.rims import NORMALS, STEP, dark_lines, groove_width_steps, read_rims
from scorer.seeing.sampling import Sampler
from scorer.setup import Setup

CAP_RADII = np.linspace(0.45, 0.9, 16)  # piece radii
GREY_BODY = 0.35  # around a cap, less than this share of some circle is in the team's colour
USUAL_GROOVE = 0.72  # piece radii; the search runs from 0.5 to 0.86, short of the bevel
GROOVE_DEPTH, GROOVE_EVIDENCE = 0.03, 0.35  # in log light, and the share of a circle that is so deep
PROFILES = (
    (0.35, 0.0),
    (0.6, 0.0),
    (0.85, 0.1),
    (0.6, 0.6),
    (0.8, 0.8),
    (1.05, 0.5),
)  # roundness and taper: drum to dome
GROWTHS = np.arange(-4, 5)  # samples along a ray, so up to 7% of the radius


def with_cap(sampler: Sampler, centres: Floats, shape: Shape) -> Shape:
    """The shape with the coloured cap that these pieces have, if their colour stops short of their edge."""
    if not len(centres):
        return shape
    face = colours.typical(face_bgr(sampler, centres, shape)[0], sampler.white)
    rings = CAP_RADII[:, None, None] * shape.radius * NORMALS[::2]
    pixels = sampler.camera.to_image(centres[:, None, None] + rings, shape.height)
    hsv = colours.balanced_hsv(sampler.read(pixels, sampler.level_for(shape.radius / 24)), sampler.white)
    face = face[:, None, None]
    # Dark granite takes the cap's hue in a blurred picture, but little of its strength.
    vivid = hsv[..., 1] * hsv[..., 2] > (face[..., 1] * face[..., 2] - 0.15) * 0.45
    share = np.median((colours.alike(hsv, face) & vivid).mean(axis=-1), axis=0)
    if share.min() > GREY_BODY or share[0] < 0.5:
        return replace(shape, cap=1.0)
    falling = slice(int(share.argmin()), None, -1)
    halfway = (share[0] + share.min()) / 2
    return replace(
        shape, cap=float(np.interp(halfway, np.maximum.accumulate(share[falling]), CAP_RADII[falling]))
    )


def with_groove(sampler: Sampler, centres: Floats, shape: Shape) -> Shape:
    """The shape with the dark ring that these coins have on their faces, if they have one."""
    if not len(centres) or shape.cap < 1 or not solid.is_flat(shape):
        return shape
    rims = read_rims(sampler, centres, replace(shape, groove=USUAL_GROOVE), cap=True)
    lines = dark_lines(rims, groove_width_steps(sampler, shape))
    growths = np.arange(-12, 9)
    depths = lock_on(np.tanh(lines / GROOVE_DEPTH), growths, reach=4)[1]
    depth = np.median(depths, axis=0)
    groove = USUAL_GROOVE + STEP * float(growths[depth.argmax()])
    return replace(shape, groove=groove if depth.max() > GROOVE_EVIDENCE else 0.0)


def _best_outline(sampler: Sampler, centres: Floats, shape: Shape) -> tuple[Shape, Floats]:
    """The profile and radius with the most edges along them, and the centres that go with those."""
    rims = read_rims(sampler, centres, shape)
    evidence, samples = ridges(rims), np.arange(rims.edge.shape[-1])
    tried = []
    for roundness, taper in [(shape.roundness, 0.0)] if solid.is_flat(shape) else PROFILES:
        other = replace(shape, roundness=roundness, taper=taper)
        # Another taper mostly shifts the outline, so we take that shift out and let the centres have it.
        moved = solid.dot(solid.outline(sampler.camera, centres, other, NORMALS) - rims.points, NORMALS)
        shift = 2 * moved @ NORMALS / len(NORMALS)
        steps = np.rint((moved - shift @ NORMALS.T) / rims.step).astype(np.intp)
        bent = np.take_along_axis(evidence, (samples + steps[..., None]).clip(0, samples[-1]), axis=-1)
        shifts, totals = lock_on(bent, GROWTHS, reach=8, stride=2)
        best = int(totals.sum(axis=0).argmax())
        other = replace(other, radius=shape.radius + float(GROWTHS[best]) * rims.step)
        tried.append((float(totals[:, best].sum()), other, centres - shift + shifts[:, best] * rims.step))
    return max(tried, key=lambda one: one[0])[1:]


def learn_shape(sampler: Sampler, centres: Floats, shape: Shape, setup: Setup) -> Shape:
    """The shape of the pieces near these centres, from a guess at their radius and height."""
    shape, centres = _best_outline(sampler, centres, shape)
    shape = with_groove(sampler, centres, with_cap(sampler, centres, shape))
    if shape.cap < 1:
        shape = replace(shape, taper=0.0)
    return measure(sampler, locked(sampler, centres, shape), shape, setup).shape
