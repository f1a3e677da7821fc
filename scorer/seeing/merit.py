"""Weighing the evidence that a candidate is a piece, and not print or a shadow."""

from itertools import combinations

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.position import Shape
from scorer.seeing import colours, solid
from scorer.seeing.candidates import Candidates, on_ring_edge
from scorer.seeing.measuring import OVERLAP, hidden_rays
from scorer.seeing.rims import NORMALS, RAYS
from scorer.seeing.sampling import Sampler

SURE, POSSIBLE = 0.64, 0.47  # merits; a merit is about the share of the outline that shows an edge
PLAIN = 0.85  # the merit of a piece that can serve as a model for the others
FLAT_RELIEF = 0.02  # what noise gives a flat patch
RELIEF_BONUS = 0.1  # for a top with as much relief as the other pieces have
USUAL_CRISPNESS, CRISP_BONUS = 0.6, 0.06  # lettering stays below it, and a piece on its own colour above
HANDLE_AND_SHADOW = 0.1  # a matt dome on its own colour may show little else
SHADOWLESS = 0.08  # the cost of casting no shadow, where the other pieces do
BUTTON_MISMATCH = 0.16  # piece radii, on average, between an outline and a ring that it may be
FULL_VOTES = 0.4  # what a piece in plain view gets
NOVELTY_BONUS = 0.1  # a top that is not the print's colour needs less of an outline
EVEN_FACE = 0.55  # lettering and a handle leave more than this of a top in its team's colour
SHADOW = 0.04  # a dip in log light beside a thing that shows it to stand on the board
ROW_TOLERANCE = 0.12  # piece radii; nobody plays or sets down three pieces as evenly as a printer does


def _likeness(candidates: Candidates, plain: Floats) -> tuple[Floats, Floats]:
    """Each candidate's relief and shadow, as shares of those of the plainest pieces; 1 if there are none."""
    models = plain > PLAIN
    if not models.any():
        return np.ones(len(candidates)), np.minimum(1, candidates.shade / (4 * SHADOW))
    relief, shade = np.median(candidates.relief[models]), np.median(candidates.shade[models])
    return (candidates.relief + FLAT_RELIEF) / (relief + FLAT_RELIEF), candidates.shade / max(shade, SHADOW)


def merits(sampler: Sampler, candidates: Candidates, shape: Shape, *, ranked: bool) -> Floats:
    """How much each candidate looks like a piece. `ranked` ones may be hidden by those before them."""
    outline = solid.outline(sampler.camera, candidates.centres, shape, NORMALS)
    hidden = np.zeros((len(candidates), RAYS), bool)
    if ranked:
        hidden = hidden_rays(sampler, outline, candidates.centres, shape, ranked=True)
    of_print_colour = candidates.novel < 0.5
    support = candidates.support(~on_ring_edge(sampler, outline, 0.06 * shape.radius) & ~hidden)
    in_view = np.maximum((candidates.visible & ~hidden).mean(axis=1), 0.6)
    merit = 0.6 * support + 0.4 * np.minimum(1, candidates.votes / (FULL_VOTES * in_view))
    merit = np.minimum(merit, 2 * support) + NOVELTY_BONUS * candidates.novel
    merit -= np.clip(EVEN_FACE - candidates.even, 0, None)

    # On its own colour, a piece's outline is no better than a shadow's, but a shadow has no handle.
    relief, shade = _likeness(candidates, merit)
    merit += of_print_colour * RELIEF_BONUS * np.clip(2 * np.log2(relief) + 1.5, -1.5, 1)
    if not solid.is_flat(shape):
        merit += of_print_colour * (relief > 0.7) * (shade > 0.7) * HANDLE_AND_SHADOW
    merit += CRISP_BONUS * np.clip((candidates.crispness - USUAL_CRISPNESS) / 0.3, -1, 1)
    merit -= SHADOWLESS * (merit < PLAIN) * np.clip(1 - 4 * shade, 0, 1)
    return _allowing_for_the_button(sampler, candidates, shape, merit, relief, shade)


def _allowing_for_the_button(
    sampler: Sampler, candidates: Candidates, shape: Shape, merit: Floats, relief: Floats, shade: Floats
) -> Floats:
    """A piece dead on the button passes for a ring, and a coloured button for a piece."""
    centres, hsv = candidates.centres, candidates.hsv
    like_button, centred = _like_the_button(sampler, centres, shape), _centred(sampler, centres, shape)
    twin = colours.twins(hsv[:, None], hsv[(merit > PLAIN) & ~like_button & ~centred]).any(axis=1)
    solid_thing = twin | (shade > 0.5) & (candidates.even > 0.7)
    if shape.cap < 1:
        solid_thing &= candidates.edges.mean(axis=1) > 0.25  # a button has no second circle
    merit = np.where(centred & ~solid_thing, 0.0, merit)

    others = centres[(merit > SURE) & ~like_button]
    crowded = (np.linalg.norm(centres[:, None] - others, axis=-1) < OVERLAP * shape.radius).any(axis=1)
    on_button = np.select([candidates.novel >= 0.5, relief > 0.7], [PLAIN, SURE - 0.01])
    found: Floats = np.where(like_button & solid_thing & ~crowded, np.maximum(on_button, merit), merit)
    return found


def _centred(sampler: Sampler, centres: Floats, shape: Shape) -> Mask:
    """Which pieces' outlines or tops seem to lie just around the middle of the house, as print does."""
    seen = [solid.cast(sampler.camera, centres, height) for height in (shape.height / 2, shape.height)]
    centred: Mask = np.linalg.norm(seen, axis=-1).min(axis=0) < BUTTON_MISMATCH * shape.radius
    return centred


def _like_the_button(sampler: Sampler, centres: Floats, shape: Shape) -> Mask:
    """Which outlines are all but one of the printed rings."""
    outline = solid.outline(sampler.camera, centres, shape, NORMALS)
    distance = np.hypot(outline[..., 0], outline[..., 1])
    off = np.abs(distance[..., None] - sampler.board.ring_radii).mean(axis=1).min(axis=-1)
    alike: Mask = off < BUTTON_MISMATCH * shape.radius
    return alike


def printed_in_a_row(candidates: Candidates, shape: Shape) -> Mask:
    """Shadowless marks outside the house that are evenly spaced along a line, such as numbered spots."""
    centres, printed = candidates.centres, np.zeros(len(candidates), bool)
    flat = np.flatnonzero((candidates.shade < 2 * SHADOW) & (np.hypot(*centres.T) > 1 + shape.radius))
    for a, b in combinations(flat, 2):
        # Pieces that touch are evenly spaced too.
        if 4.4 * shape.radius < np.linalg.norm(centres[b] - centres[a]) < 12 * shape.radius:
            off = np.linalg.norm(centres[flat] - (centres[a] + centres[b]) / 2, axis=1)
            if off.min() < ROW_TOLERANCE * shape.radius:
                printed[[a, b, flat[off.argmin()]]] = True
    return printed
