"""Sorting what was found into the two teams, pieces of neither, and flat marks."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from scorer.position import Piece
from scorer.rules.ruleset import Colour
from scorer.seeing import colours
from scorer.seeing.beliefs import given_radius
from scorer.seeing.finding import SHADOW, SURE, Found, Search
from scorer.seeing.plan import clearance

CLEAR_LEAD = 0.5  # tolerances by which a piece must fit its own team better than the other
ODD_COLOUR = 1.5  # tolerances; a piece this far from its team's name is listed, with a doubt
STICKER_RADIUS = 0.11  # house radii; most sets' pieces are larger
LIKELY = 0.55  # the merit from which a candidate is more often a piece than not
FEW = 2  # so few small shadowless marks of a size that nobody gave may as well be stickers


@dataclass(frozen=True, eq=False)
class Sides:
    teams: tuple[Colour, ...]
    pieces: list[Piece]  # not measured yet
    strangers: Floats  # centres of solid things of a piece's shape in neither team's colour
    traces: Floats  # centres of things in a team's colour that are probably not pieces
    marks: Floats  # centres of flat marks in neither team's colour

    @property
    def pair(self) -> tuple[Colour, Colour] | None:
        return (self.teams[0], self.teams[1]) if len(self.teams) == 2 else None


def sort_into_teams(search: Search, found: Found) -> Sides:
    candidates, sure = found.candidates, found.merit > SURE
    casts_shadow = candidates.shade > SHADOW
    on_board = clearance(search.sampler.board.layout, candidates.centres) > -found.shape.radius
    weights = found.merit * sure * np.where(casts_shadow & on_board, 1.0, 0.2)
    teams = search.setup.teams or colours.teams_seen(candidates.hsv, weights)
    fits = colours.misfits(candidates.hsv, teams) if teams else np.full((len(candidates), 1), np.inf)
    best, lead = (
        fits.min(axis=1),
        np.ptp(fits, axis=1) if len(teams) == 2 else np.full(len(candidates), np.inf),
    )

    # Without a shadow, only a good match of colour keeps a mark from being print.
    in_team = best < np.where(casts_shadow & sure, colours.MIGHT_FIT, ODD_COLOUR)
    raised = casts_shadow | (best < colours.FITS) & (found.shape.radius > STICKER_RADIUS)
    if given_radius(search.setup) is None and not (raised & in_team).any() and in_team.sum() <= FEW:
        sure = np.zeros_like(sure)
    likely = in_team & (found.merit > LIKELY)
    pieces = []
    for index in np.flatnonzero(likely & (on_board | (sure & casts_shadow))):
        unclear = best[index] > ODD_COLOUR or lead[index] < CLEAR_LEAD
        flags = ("doubtful",) * (not sure[index] or bool(best[index] > ODD_COLOUR)) + (
            "colour_unclear",
        ) * bool(unclear)
        x, y = candidates.centres[index].tolist()
        pieces.append(Piece(teams[int(fits[index].argmin())], (x, y), 0.0, flags=flags))
    others = ~in_team & on_board & (found.merit > SURE)
    return Sides(
        teams,
        pieces,
        candidates.centres[others & casts_shadow],
        candidates.centres[in_team & ~likely & on_board],
        candidates.centres[others & ~casts_shadow],
    )
