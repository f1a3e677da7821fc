"""Looking closely at proposed pieces: where each one's outline really is, and what speaks for it."""

from dataclasses import dataclass, fields, replace

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.position import Shape
from scorer.seeing import colours, printed, solid
from scorer.seeing.crossings import lock_on, ridges
from scorer.seeing.plan import Plan
from scorer.seeing.rims import NORMALS, RAYS, REACH, STEP, Rims, read_rims, read_top_circle
from scorer.seeing.sampling import Sampler
from scorer.seeing.votes import Edges, edges_along

FACE_RADIUS = 0.52  # piece radii: inside the smallest cap
FACE_SAMPLES = 48
_turns = np.arange(FACE_SAMPLES) * np.pi * (3 - np.sqrt(5))
# A sunflower's seeds cover a disc evenly.
FACE = np.sqrt((np.arange(FACE_SAMPLES) + 0.5) / FACE_SAMPLES)[:, None] * np.stack(
    [np.cos(_turns), np.sin(_turns)], -1
)
SHADOW_NOISE = 0.1  # in log light: what uneven light and weave do across a piece's width
FEWEST_RAYS = 0.45  # of an outline: a shorter arc is judged as if the rest had been seen and had no edge


def face_bgr(
    sampler: Sampler, centres: Floats, shape: Shape, spread: float = FACE_RADIUS
) -> tuple[Floats, Mask]:
    """(n, samples, 3) colours from each piece's top, and which of them are in the picture."""
    pixels = sampler.camera.to_image(centres[:, None] + FACE * (spread * shape.radius), shape.height)
    bgr = sampler.read(pixels, sampler.level_for(shape.radius / 12)).astype(np.float32)
    return bgr, sampler.in_picture(pixels)


def on_ring_edge(sampler: Sampler, points: Floats, tolerance: float) -> Mask:
    """Which of (n, RAYS) outline points lie on a printed ring's edge and run along it."""
    distance = np.maximum(np.hypot(points[..., 0], points[..., 1]), 1e-9)
    near = (np.abs(distance[..., None] - sampler.board.ring_radii) < tolerance).any(axis=-1)
    along: Mask = near & (np.abs(solid.dot(points, NORMALS)) > 0.96 * distance)
    return along


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every field has one row a candidate."""

    centres: Floats
    votes: Floats
    crispness: Floats  # of the outline in the full picture, up to 2 where the material changes all round
    hsv: Floats  # the top's balanced colour
    even: Floats  # the share of the top that has that colour
    relief: (
        Floats  # the spread of light across the top, which a handle or a dome gives and a sticker does not
    )
    novel: Floats  # the share of the top that is not the colour of the print beneath
    edges: Floats  # (n, RAYS), 0 to 1: an edge just where the outline should be
    visible: Mask  # (n, RAYS)
    shade: Floats  # how much darker the board is just beside it, in log light; print casts no shadow

    def __len__(self) -> int:
        return len(self.centres)

    def of(self, chosen: Floats) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def joined(self, other: "Candidates") -> "Candidates":
        parts = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return Candidates(*map(np.concatenate, parts))

    def support(self, counted: Mask) -> Floats:
        """The share of the counted rays that have an edge."""
        counted = counted & self.visible
        share: Floats = (self.edges * counted).sum(axis=1) / np.maximum(
            counted.sum(axis=1), FEWEST_RAYS * RAYS
        )
        return share


def _shade(rims: Rims, at: Floats, blur_steps: float) -> Floats:
    """How much the light recovers outward from each outline, on its darker side, over plain board."""
    start = np.minimum(at + round(2.5 * blur_steps + 1), 2 * REACH - 3)[..., None]
    plain = ((rims.tint * (np.arange(2 * REACH + 1) >= start + 3)).max(axis=-1) < 0.3) & rims.visible
    dip = rims.log_luma[..., -3:].mean(axis=-1) - np.take_along_axis(rims.log_luma, start, axis=-1)[..., 0]
    return _darker_side(np.where(plain, dip, 0.0))


def _wide_shade(sampler: Sampler, outline: Floats, shape: Shape) -> Floats:
    """The same over a piece's width, for the soft shadows of stones and for pictures of few pixels."""
    near = max(0.2 * shape.radius, 4 * sampler.grain)
    rings = outline[:, None] + np.array([near, near + 0.8 * shape.radius])[:, None, None] * NORMALS
    bgr = sampler.read(sampler.camera.to_image(rings), sampler.level_for(near / 4)).astype(np.float32) + 10
    ratio = np.log(bgr[:, 1] / bgr[:, 0])
    plain = np.ptp(ratio, axis=-1) < 0.05 + 0.25 * np.abs(ratio[..., 1])
    return _darker_side(np.where(plain, 2 * ratio[..., 1], 0.0))  # twice, since sRGB halves a ratio's log


def _darker_side(dips: Floats) -> Floats:
    """The dip that a quarter of each outline reaches; a printed line or letter darkens less of it."""
    shade: Floats = np.sort(dips.reshape(-1, 16, RAYS // 16).mean(axis=-1), axis=1)[:, -4]
    return shade


def _lock(sampler: Sampler, centres: Floats, shape: Shape) -> tuple[Rims, Floats, Floats]:
    rims = read_rims(sampler, centres, shape)
    on_ring = on_ring_edge(sampler, rims.points, 0.1 * shape.radius)
    evidence = [ridges(replace(rims, edge=rims.edge * np.where(on_ring, np.float32(0.5), 1)[..., None]))]
    if shape.top_circle:
        evidence.append(ridges(read_top_circle(sampler, centres, shape)))
    shifts, crispness = lock_on(np.mean(evidence, axis=0), np.array([0]))
    return rims, shifts[:, 0] * rims.step, crispness[:, 0]


def locked(sampler: Sampler, centres: Floats, shape: Shape) -> Floats:
    """The centres, each moved by up to a fifth of a radius to where the most edges agree."""
    moved: Floats = centres + _lock(sampler, centres, shape)[1]
    return moved


def examine(
    sampler: Sampler, plan: Plan, edges: Edges, centres: Floats, votes: Floats, shape: Shape
) -> Candidates:
    rims, shifts, crispness = _lock(sampler, centres, shape)
    at = np.rint(shifts @ NORMALS.T / rims.step).astype(np.intp) + REACH
    blur_steps = max(sampler.board.blur_px, 0.7) / (STEP * shape.radius * sampler.px_per_radius)
    centres = centres + shifts
    face, seen = face_bgr(sampler, centres, shape)
    typical, hsv = colours.typical(face, sampler.white), colours.balanced_hsv(face, sampler.white)
    beneath = solid.cast(sampler.camera, centres[:, None] + FACE * (FACE_RADIUS * shape.radius), shape.height)
    outlines = [solid.outline(sampler.camera, centres, shape, NORMALS, cap=cap) for cap in (False, True)]
    # A grey body can fade into its own shadow, so a cap counts for more.
    along = [edges_along(edges, plan, outline, NORMALS) for outline in outlines[: 1 + (shape.cap < 1)]]
    return Candidates(
        centres,
        votes,
        crispness,
        typical,
        (colours.alike(hsv, typical[:, None]) & seen).sum(axis=1) / np.maximum(seen.sum(axis=1), 1),
        hsv[..., 2].std(axis=1) / (hsv[..., 2].mean(axis=1) + 0.05),
        printed.differs(hsv, printed.band_under(sampler, beneath)).mean(axis=1),
        along[0] if len(along) == 1 else 0.35 * along[0] + 0.65 * along[1],
        rims.visible & (plan.at(plan.seen, outlines[0]) > 0),
        np.maximum(_shade(rims, at, blur_steps), _wide_shade(sampler, outlines[0], shape) - SHADOW_NOISE),
    )
