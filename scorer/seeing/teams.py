"""Sorting what was found into the two teams, pieces of neither, and flat marks."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from scorer.position import Piece
from scorer.rules.ruleset import Colour
from scorer.seeing import colours
from scorer.seeing.beliefs import given_radius
from scorer.seeing.finding import Found, Search
from scorer.seeing.merit import SHADOW, SURE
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


def _flags(sure: bool, fits: Floats) -> tuple[str, ...]:
    odd = fits.min() > ODD_COLOUR
    unclear = odd or (len(fits) == 2 and np.ptp(fits) < CLEAR_LEAD)
    return ("doubtful",) * bool(odd or not sure) + ("colour_unclear",) * bool(unclear)


def sort_into_teams(search: Search, found: Found) -> Sides:
    centres, hsv, radius = found.candidates.centres, found.candidates.hsv, found.shape.radius
    sure, stands = found.merit > SURE, found.candidates.shade > SHADOW
    on_board = clearance(search.sampler.board.layout, centres) > -radius
    teams = search.setup.teams or colours.teams_seen(
        hsv, found.merit * sure * np.where(stands & on_board, 1, 0.2)
    )
    fits = colours.misfits(hsv, teams) if teams else np.full((len(centres), 1), np.inf)
    best = fits.min(axis=1)
    in_team, others = best < colours.MIGHT_FIT, (best >= colours.MIGHT_FIT) & on_board & sure

    # Without a shadow, only a good match of colour keeps a mark from being print.
    likely = (found.merit > LIKELY) & (best < np.where(stands & sure, colours.MIGHT_FIT, ODD_COLOUR))
    plain = in_team & (stands | (best < colours.FITS) & (radius > STICKER_RADIUS))
    if given_radius(search.setup) is None and not plain.any() and in_team.sum() <= FEW:
        sure, likely = np.zeros_like(sure), likely & (best < colours.FITS)
    pieces = [
        Piece(
            teams[int(fits[i].argmin())], (centres[i, 0], centres[i, 1]), 0.0, flags=_flags(sure[i], fits[i])
        )
        for i in np.flatnonzero(likely & (on_board | (sure & stands)))
    ]
    traces = centres[in_team & ~likely & on_board]
    return Sides(teams, pieces, centres[others & stands], traces, centres[others & ~stands])
