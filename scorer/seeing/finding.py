"""Deciding which proposals for one shape are pieces."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.position import Shape
from scorer.seeing import colours, solid
from scorer.seeing.candidates import Candidates, examine, face_bgr, on_ring_edge
from scorer.seeing.learning import learn_shape
from scorer.seeing.measuring import OVERLAP, hidden_rays
from scorer.seeing.plan import Plan, clearance
from scorer.seeing.rims import NORMALS, RAYS
from scorer.seeing.sampling import Sampler
from scorer.seeing.votes import Edges, propose
from scorer.setup import Setup

PROPOSALS, EXAMINED = 90, 44  # the sixteen pieces of a full end, and their shadows
MODELS = 5  # the best proposals, from which the set's shape is learnt
SURE, POSSIBLE = 0.64, 0.47  # merits; a merit is about the share of the outline that shows an edge
PLAIN = 0.85  # the merit of a piece that can serve as a model for the others
FLAT_RELIEF = 0.02  # what noise gives a flat patch
RELIEF_BONUS = 0.1
USUAL_CRISPNESS, CRISP_BONUS = 0.6, 0.06  # lettering stays below it, and a piece on its own colour above
SHADOWLESS = 0.08  # the cost of casting no shadow, where the other pieces do
BUTTON_MISMATCH = 0.16  # piece radii, on average, between an outline and a ring that it may be
FULL_VOTES = 0.4  # what a piece in plain view gets
NOVELTY_BONUS = 0.1  # a top that is not the print's colour needs less of an outline
EVEN_FACE = 0.55  # lettering and a handle leave more than this of a top in its team's colour
CLOSEST_STONES, CLOSEST_COINS = 1.7, 0.9  # radii between centres; coins can lie on each other
SHADOW = 0.04  # a dip in log light beside a thing that shows it to stand on the board
ROW_TOLERANCE = 0.12  # piece radii; nobody plays or sets down three pieces as evenly as a printer does


@dataclass(frozen=True, eq=False)
class Search:
    """One picture, ready to be searched for pieces of any shape."""

    sampler: Sampler
    plan: Plan
    edges: Edges
    setup: Setup

    def misfit(self, hsv: Floats) -> Floats:
        """How far colours are from the nearer team's, or from any that a team might have."""
        least: Floats = colours.misfits(hsv, self.setup.teams or colours.GUESSABLE).min(axis=-1)
        return least

    def proposals(self, shape: Shape) -> tuple[Floats, Floats, Mask]:
        """Centres on or near the board, best first, with their votes and whether they are a team's colour."""
        centres, votes = propose(self.edges, self.plan, self.sampler.camera, shape, PROPOSALS)
        near = clearance(self.sampler.board.layout, centres) > -2.5 * shape.radius
        hsv = colours.typical(face_bgr(self.sampler, centres[near], shape)[0], self.sampler.white)
        return centres[near], votes[near], self.misfit(hsv) < colours.MIGHT_FIT


@dataclass(frozen=True, eq=False)
class Found:
    shape: Shape
    candidates: Candidates
    merit: Floats

    def of(self, chosen: Floats) -> "Found":
        return Found(self.shape, self.candidates.of(chosen), self.merit[chosen])


def spaced_out(centres: Floats, order: Floats, shape: Shape) -> Floats:
    """Of pieces that would overlap, only the first in the order."""
    apart = (CLOSEST_COINS if solid.is_flat(shape) else CLOSEST_STONES) * shape.radius
    clash = np.linalg.norm(centres[:, None] - centres, axis=-1) < apart
    kept: list[int] = []
    for index in order:
        if not clash[index, kept].any():
            kept.append(int(index))
    return np.array(kept, int)


def _likeness(candidates: Candidates, plain: Floats) -> tuple[Floats, Floats]:
    """Each candidate's relief and shadow, as shares of those of the plainest pieces; 1 if there are none."""
    models = plain > PLAIN
    if not models.any():
        return np.ones(len(candidates)), np.minimum(1, candidates.shade / (4 * SHADOW))
    relief, shade = np.median(candidates.relief[models]), np.median(candidates.shade[models])
    return (candidates.relief + FLAT_RELIEF) / (relief + FLAT_RELIEF), candidates.shade / max(shade, SHADOW)


def _merits(sampler: Sampler, candidates: Candidates, shape: Shape, *, ranked: bool) -> Floats:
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
    merit += CRISP_BONUS * np.clip((candidates.crispness - USUAL_CRISPNESS) / 0.3, -1, 1)
    merit -= SHADOWLESS * (merit < PLAIN) * np.clip(1 - 4 * shade, 0, 1)

    # A piece dead on the button passes for a ring, and a coloured button for a piece.
    stands = (shade > 0.5) & (candidates.even > 0.7)
    like_button = _like_the_button(sampler, outline, shape)
    twin = colours.twins(candidates.hsv[:, None], candidates.hsv[(merit > PLAIN) & ~like_button]).any(axis=1)
    on_button = np.select(
        [(stands | twin) & ~of_print_colour, (stands | twin) & (relief > 0.7)], [PLAIN, SURE - 0.01]
    )
    others = candidates.centres[(merit > SURE) & ~like_button]
    crowded = (np.linalg.norm(candidates.centres[:, None] - others, axis=-1) < OVERLAP * shape.radius).any(
        axis=1
    )
    found: Floats = np.where(like_button & ~crowded, np.maximum(on_button, merit), merit)
    return found


def _like_the_button(sampler: Sampler, outline: Floats, shape: Shape) -> Mask:
    """Which outlines are all but one of the printed rings."""
    distance = np.hypot(outline[..., 0], outline[..., 1])
    off = np.abs(distance[..., None] - sampler.board.ring_radii).mean(axis=1).min(axis=-1)
    alike: Mask = off < BUTTON_MISMATCH * shape.radius
    return alike


def _printed_in_a_row(candidates: Candidates, shape: Shape) -> Mask:
    """Shadowless marks that are evenly spaced along a line, such as a row of numbered spots."""
    flat = np.flatnonzero(candidates.shade < 2 * SHADOW)
    centres, printed = candidates.centres, np.zeros(len(candidates), bool)
    for a, b in combinations(flat, 2):
        step = centres[b] - centres[a]
        if 2.2 * shape.radius < np.linalg.norm(step) < 6 * shape.radius:
            steps = (centres[flat] - centres[a]) @ step / (step @ step)
            off = np.linalg.norm(centres[flat] - centres[a] - np.rint(steps)[:, None] * step, axis=1)
            row = flat[off < ROW_TOLERANCE * shape.radius * np.maximum(1, np.abs(steps) - 1)]
            printed[row] |= len(row) >= 3
    return printed


def _vet(search: Search, candidates: Candidates, shape: Shape) -> Found:
    """Keep the best of candidates that overlap, and judge each by the outline that its neighbours leave."""
    merit = _merits(search.sampler, candidates, shape, ranked=False)
    rank = (
        merit + 0.3 * candidates.crispness - 0.2 * np.clip(search.misfit(candidates.hsv) - colours.FITS, 0, 2)
    )
    order = np.argsort(-rank, kind="stable")
    candidates = candidates.of(spaced_out(candidates.centres, order[merit[order] > POSSIBLE - 0.15], shape))
    merit = _merits(search.sampler, candidates, shape, ranked=True)
    return Found(shape, candidates, merit).of((merit > POSSIBLE) & ~_printed_in_a_row(candidates, shape))


def _shape_of_best(search: Search, centres: Floats, votes: Floats, shape: Shape) -> Shape:
    """The shape that the best proposals really have."""
    models = spaced_out(
        centres, np.flatnonzero(votes > max(FULL_VOTES / 2, 0.6 * votes.max(initial=0))), shape
    )
    if not len(models):
        return shape
    return learn_shape(search.sampler, centres[models[:MODELS]], shape, search.setup)


def find_pieces(search: Search, shape: Shape) -> Found:
    """Everything that has about this shape, in a team's colour or not."""
    centres, votes, coloured = search.proposals(shape)
    shape = _shape_of_best(search, centres[coloured], votes[coloured], shape)
    centres, votes, coloured = search.proposals(shape)
    worth = np.flatnonzero(votes > np.where(coloured, FULL_VOTES / 3, FULL_VOTES * 0.7))[:EXAMINED]
    # The rings' edges do not vote, so a piece that lies just on the smallest one has to be put forward.
    centres, votes = np.vstack([centres[worth], np.zeros((1, 2))]), np.append(votes[worth], 0.0)
    return _vet(search, examine(search.sampler, search.plan, search.edges, centres, votes, shape), shape)
