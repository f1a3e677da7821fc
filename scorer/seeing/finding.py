"""Deciding which proposals for one shape are pieces."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Mask
from scorer.position import Shape
from scorer.seeing import colours, solid
from scorer.seeing.candidates import Candidates, examine, face_bgr
from scorer.seeing.learning import learn_shape
from scorer.seeing.merit import FULL_VOTES, POSSIBLE, USUAL_CRISPNESS, merits, printed_in_a_row
from scorer.seeing.plan import Plan, clearance
from scorer.seeing.sampling import Sampler
from scorer.seeing.votes import Edges, propose
from scorer.setup import Setup

PROPOSALS, EXAMINED = 90, 44  # the sixteen pieces of a full end, and their shadows
MODELS = 5  # the best proposals, from which the set's shape is learnt
SOFT, SECOND_LOOKS = 0.55, 2  # the share of the best crispness below which we look again, and how often
CLOSEST_STONES, CLOSEST_COINS = 1.7, 0.9  # radii between centres; coins can lie on each other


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


def _vet(search: Search, candidates: Candidates, shape: Shape) -> Found:
    """Keep the best of candidates that overlap, and judge each by the outline that its neighbours leave."""
    merit = merits(search.sampler, candidates, shape, ranked=False)
    rank = (
        merit + 0.3 * candidates.crispness - 0.2 * np.clip(search.misfit(candidates.hsv) - colours.FITS, 0, 2)
    )
    order = np.argsort(-rank, kind="stable")
    candidates = candidates.of(spaced_out(candidates.centres, order[merit[order] > POSSIBLE - 0.15], shape))
    merit = merits(search.sampler, candidates, shape, ranked=True)
    return Found(shape, candidates, merit).of((merit > POSSIBLE) & ~printed_in_a_row(candidates, shape))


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
    worth = np.flatnonzero(votes > np.where(coloured, FULL_VOTES / 4, FULL_VOTES * 0.7))[:EXAMINED]
    # The rings' edges do not vote, so a piece that lies just on the smallest one has to be put forward.
    centres, votes = np.vstack([centres[worth], np.zeros((1, 2))]), np.append(votes[worth], 0.0)
    candidates = examine(search.sampler, search.plan, search.edges, centres, votes, shape)
    found = _vet(search, candidates, shape)

    # A soft outline may be a shadow's, with the piece itself close by.
    crispness = found.candidates.crispness
    soft = found.candidates.of(crispness < np.minimum(SOFT * crispness.max(initial=0), 1.5 * USUAL_CRISPNESS))
    if not len(soft):
        return found
    soft = soft.of(np.argsort(soft.crispness)[:SECOND_LOOKS])
    around = (soft.centres[:, None] + 0.32 * shape.radius * solid.directions(6)).reshape(-1, 2)
    nearby = examine(search.sampler, search.plan, search.edges, around, np.repeat(soft.votes, 6), shape)
    better = nearby.crispness > 1.1 * np.repeat(soft.crispness, 6)
    return _vet(search, candidates.joined(nearby.of(better)), shape) if better.any() else found
