"""The one way from several views to a position: for photos, a video's frames and a live rest."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from calibration.arrays import Floats, Indexes
from calibration.board import Board
from calibration.numerics import as_points, circle_points, length
from scorer.pieces import fitted, silhouette
from scorer.pieces.pooling.evidence import pooled_obstructions, pooled_piece, sharpest, team_names
from scorer.pieces.pooling.places import Sighting, moves, pooled_places
from scorer.pieces.pooling.turn import aligned
from scorer.pieces.pooling.view import View
from scorer.pieces.seeing.rectified import clearance
from scorer.position import NEGLIGIBLE, Obstruction, Piece, Position
from scorer.rules.ruleset import Colour

SAME_PIECE = 0.7  # piece radii between two readings of one
ROLLING = 3.0  # the same for one outside the house, which may still be on its way as a video ends
MAX_NUDGE = 0.15  # piece radii; a smaller move may as well be a misreading


class ViewsDiffer(Exception):
    """A piece has moved, come or gone between two views."""


@dataclass(frozen=True, eq=False)
class Pool:
    """Views of one position, in the frame of the first."""

    sightings: tuple[Sighting, ...]

    @classmethod
    def of(cls, first: View) -> "Pool":
        return cls((Sighting(first, np.arange(len(first.position.pieces))),))

    def __len__(self) -> int:
        return len(self.sightings)

    @property
    def last_likeness(self) -> float:
        """Of the newest view to the one that is most like it."""
        *others, last = (one.view for one in self.sightings)
        return max(map(last.likeness, others), default=0.0)

    def with_view(self, view: View, *, is_earlier: bool = False) -> "Pool":
        """Raises `ViewsDiffer`. In an earlier frame of a video, a piece may not yet have come to rest."""
        known, edges = [readings[0] for readings in self._readings], self.sightings[0].view.print_edges
        if edges is not None and view.print_edges is not None:
            view = aligned(view, known, edges)
        added = Sighting(view, _numbers(view, known, is_earlier))
        if any(_contradicts(added, one) or _contradicts(one, added) for one in self.sightings):
            raise ViewsDiffer
        nudges: dict[int, float] = {}
        for one in self.sightings:
            for number, shift in moves(added, one).items():
                nudges[number] = max(shift, nudges.get(number, 0))
                piece, radius = known[number], view.position.shape.radius
                may_roll = is_earlier and piece.distance > 1 + radius
                if shift > MAX_NUDGE * radius and not (may_roll or piece.is_doubtful):
                    raise ViewsDiffer
        others = (one if is_earlier else _loosened(one, nudges) for one in self.sightings)
        return Pool((*others, _loosened(added, nudges)))

    @cached_property
    def _readings(self) -> list[list[Piece]]:
        """Of each piece, by the views that list it."""
        found: dict[int, list[Piece]] = {}
        for one in self.sightings:
            for number, piece in zip(one.numbers.tolist(), one.view.position.pieces, strict=True):
                found.setdefault(number, []).append(piece)
        return [found[number] for number in range(len(found))]

    def places(self, common: float | None = None) -> tuple[Floats, Floats]:
        """With their covariance. `common` is for the training command, which fits it."""
        kind = "coin" if silhouette.is_flat(self.sightings[0].view.position.shape) else "stone"
        common = fitted.weights("correlations")[kind] if common is None else common
        return pooled_places(self.sightings, len(self._readings), common)

    def _pieces(self) -> list[Piece]:
        """Doubtful ones too, in the order of their numbers."""
        if not self._readings:
            return []
        places, covariance = self.places()
        variances, axes = np.linalg.eigh(covariance)
        least = max(float(variances[0]), 0)
        shared = (axes * np.sqrt((variances - least).clip(0))).T.reshape(len(variances), -1, 2)
        pieces = []
        for number, (readings, at) in enumerate(zip(self._readings, as_points(places), strict=True)):
            others = [one.view for one in self.sightings if number not in one.numbers]
            piece = pooled_piece(readings, places[number], others)
            pieces.append(replace(piece, at=at, sd=least**0.5, shared=as_points(shared[:, number])))
        return pieces

    @cached_property
    def position(self) -> Position:
        """Its camera is the first view's."""
        if len(self) == 1:
            return self.sightings[0].view.position
        names, teams = team_names(self.sightings)
        pool = Pool(tuple(map(_renamed, self.sightings, names)))
        positions, pieces = [one.view.position for one in pool.sightings], pool._pieces()
        board, best = (
            _board(pool.sightings),
            max(positions, key=lambda one: (not one.is_poor, len(one.pieces))),
        )
        radius = float(np.median([one.shape.radius for one in positions if one.pieces] or best.shape.radius))
        shape = replace(
            best.shape, radius=radius, radius_sd=max(best.shape.radius_sd, abs(radius - best.shape.radius))
        )
        unlikely = [one for one in pieces if NEGLIGIBLE < one.probability <= 0.5]
        outlines = silhouette.Solids.of_pieces(shape, unlikely).outline(board.camera, circle_points(24))
        obstructions = (
            *pooled_obstructions(pool.sightings, np.reshape([one.at for one in pieces], (-1, 2))),
            *(
                Obstruction("object", one.distance, as_points(outline), one.colour, one.probability)
                for one, outline in zip(unlikely, outlines, strict=True)
            ),
        )
        doubts = [
            [doubt for one in positions for name, doubt in one.misnamed if name == team] for team in teams
        ]
        return replace(
            best,
            board=board,
            shape=shape,
            teams=teams,
            pieces=tuple(one for one in pieces if one.probability > 0.5),
            obstructions=obstructions,
            misnamed=tuple((team, sharpest(each)) for team, each in zip(teams, doubts, strict=True) if each),
            other_viewpoints=tuple(one.view.viewpoint for one in pool.sightings[1:]),
        )


def _numbers(view: View, known: list[Piece], is_earlier: bool) -> Indexes:
    """In the pool, of each of the view's pieces. Those that are new follow the known ones."""
    places, radius = np.reshape([piece.at for piece in known], (-1, 2)), view.position.shape.radius
    may_roll = (length(view.centres)[:, None] > 1 + radius) & (length(places) > 1 + radius)
    ours, theirs = (np.array([one.colour for one in pieces], str) for pieces in (view.position.pieces, known))
    may_roll &= (ours[:, None] == theirs) & is_earlier
    apart = length(view.centres[:, None] - places) / radius / np.where(may_roll, ROLLING, SAME_PIECE)
    numbers = np.full(len(view.centres), -1)
    for new, old in zip(*linear_sum_assignment(np.minimum(apart, 1)), strict=True):
        numbers[new] = old if apart[new, old] < 1 else -1
    numbers[numbers < 0] = len(known) + np.arange((numbers < 0).sum())
    return numbers


def _contradicts(one: Sighting, other: Sighting) -> bool:
    """Whether a piece in play that `one` is sure of is not so in the other."""
    position, rival = one.view.position, other.view.position
    sure = np.array([not piece.is_doubtful for piece in position.pieces], bool)
    sure &= clearance(position.board.layout, one.view.centres) > 0
    if (sure & ~np.isin(one.numbers, other.numbers) & other.view.is_clear_at(one.view.centres)).any():
        return True
    theirs = dict(zip(other.numbers, rival.pieces, strict=True))
    return set(position.teams) == set(rival.teams) and any(
        piece.colour != theirs[number].colour and not (piece.doubts or theirs[number].doubts)
        for number, piece in zip(one.numbers, position.pieces, strict=True)
        if number in theirs
    )


def _loosened(sighting: Sighting, nudges: dict[int, float]) -> Sighting:
    """A piece that has moved a little is known only to within its move."""
    if not nudges:
        return sighting
    old = sighting.view.position
    pieces = (
        replace(piece, sd=max(piece.sd, nudges.get(number, 0)))
        for number, piece in zip(sighting.numbers.tolist(), old.pieces, strict=True)
    )
    return replace(sighting, view=replace(sighting.view, position=replace(old, pieces=tuple(pieces))))


def _renamed(sighting: Sighting, names: dict[Colour, Colour]) -> Sighting:
    """A view that calls a team something else is as sure that the pool's name is wrong."""
    if all(old == new for old, new in names.items()):
        return sighting
    old = sighting.view.position
    position = replace(
        old,
        pieces=tuple(replace(one, colour=names[one.colour]) for one in old.pieces),
        obstructions=tuple(replace(one, team=one.team and names.get(one.team)) for one in old.obstructions),
        misnamed=tuple(
            (names[team], doubt if names[team] == team else 1 - doubt)
            for team, doubt in old.misnamed
            if team in names
        ),
    )
    return replace(sighting, view=replace(sighting.view, position=position))


def _board(sightings: tuple[Sighting, ...]) -> Board:
    """The first view's, with the lines of the view that shows most, and only the doubts that all have."""
    boards = [one.view.position.board for one in sightings]
    layouts = (one.view.position.board.layout for one in sightings if not one.view.other_turns)
    layout = max(
        layouts,
        key=lambda one: (
            len(one.lines) + len(one.corners),
            -sum(other.probability for other in one.alternatives),
        ),
    )
    first, blur = boards[0], min(one.blur_px / one.camera.house_radius_px for one in boards)
    hidden = all("centre_hidden" in one.flags for one in boards)
    return replace(
        first,
        layout=layout,
        blur_px=blur * first.camera.house_radius_px,
        warp_sd=float(np.median([one.warp_sd for one in boards])),
        flags=tuple(flag for flag in first.flags if flag != "centre_hidden" or hidden),
    )
