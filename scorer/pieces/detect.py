"""The stages from a picture to a position. Each hands on its evidence, which is weighed once, here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibration.arrays import Floats, Mask, Point
from calibration.board import Board
from calibration.numerics import circle_points, length
from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces import debug_views, fitted
from scorer.pieces.fitted import Features
from scorer.pieces.locate import locate_board
from scorer.pieces.measuring.errors import measure_pieces
from scorer.pieces.measuring.measure import sized_for_rules
from scorer.pieces.measuring.priors import given_radius
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.candidates import FLOOR, MAX_LOG_ODDS, Candidates, examine
from scorer.pieces.seeing.hidden import Patch, camouflage, find_patches
from scorer.pieces.seeing.segmentation import Segmentation, segment
from scorer.pieces.seeing.stacks import UNDER, stack_features
from scorer.pieces.silhouette import Solids, is_flat
from scorer.pieces.teaching import locate_spots
from scorer.pieces.teams import Teams, in_likelier_light, sort_into_teams
from scorer.position import NEGLIGIBLE, Obstruction, Position, Shape

SIZE_TOLERANCE = 0.09  # of the radius; stones on ice run up to 6% under the rulebook's limit
HINT_LOG_ODDS = 1.6  # by which earlier frames favour a piece where they saw one
MAY_BE_SPOT = 0.6  # the probability that a piece is one, where it could be a spot that players ignore


@dataclass(frozen=True, eq=False)
class Evidence:
    """The inputs of the fitted logistic models."""

    found: Candidates
    teams: Teams
    patches: list[Patch]
    stacks: Features  # none for stones

    @classmethod
    def of(
        cls, sampler: Sampler, seen: Segmentation, config: TableConfig, known: Shape | None = None
    ) -> "Evidence":
        found = examine(sampler, seen, config, known)
        hsv, shape = in_likelier_light(found.hsv, found.telling, config, sampler.white), found.solids.shape
        teams = sort_into_teams(hsv, found.telling, config, shape)
        patches = find_patches(seen, sampler.camera, found.solids.of(found.is_plain), config)
        may_stack = is_flat(shape) and len(found.solids)
        return cls(found, teams, patches, stack_features(sampler, seen, found) if may_stack else {})

    @cached_property
    def piece(self) -> Features:
        colours = np.array(self.teams.colours, object)
        team_mates = (colours[:, None] == colours) & ~np.eye(len(colours), dtype=bool)
        spare = self.found.config.pieces - 1 - team_mates @ self.found.telling.astype(int)
        counts = {"makes_up_its_side": spare == 0, "one_too_many": spare < 0}
        return {**self.found.features, **counts, "belongs": _saturated(self.teams.belongs)}

    @property
    def colour(self) -> Features:
        return {"lead": _saturated(self.teams.leads)}

    @property
    def face(self) -> Features:
        """Whether its colour is the piece's own, and not that of a label, an inlay or a thing on it."""
        mixed = 1 - self.found.uniformity
        shared = {name: self.piece[name] for name in ("piece", "belongs", "ice")}
        return {"mixed": np.log(mixed + FLOOR), **shared}

    @property
    def name(self) -> Features:
        """Whether each team has the name that it was given. Glare and shine make a colour pale."""
        colours, saturation = np.array(self.teams.colours, object), self.found.hsv[:, 1]
        of_each = [saturation[colours == name] for name in self.teams.naming]
        return {
            "lead": _saturated(np.array([*self.teams.naming.values()])),
            "pale": np.array([1 - one.mean() if len(one) else 0.0 for one in of_each]),
            "from_the_picture": self.found.config.teams is None,
            "looks_otherwise": bool(self.teams.better_names),
        }


def _saturated(log_odds: Floats) -> Floats:
    """The colour model's tails are too thin, so its great certainties count for less."""
    return np.asarray(MAX_LOG_ODDS * np.arcsinh(log_odds / MAX_LOG_ODDS))


def _size_as_given(config: TableConfig, solids: Solids) -> bool:
    given = given_radius(config)
    return not given or not len(solids) or bool((np.abs(solids.radii / given - 1) < SIZE_TOLERANCE).any())


def _under(solids: Solids, points: Floats | Sequence[Point]) -> Mask:
    apart = length(solids.centres[:, None] - np.reshape(points, (-1, 2)))
    return np.asarray((apart < solids.radii[:, None]).any(axis=1))


def _position(sampler: Sampler, evidence: Evidence, probability: Floats, config: TableConfig) -> Position:
    """The likely pieces of a team are measured, and the rest are handed on as places where one may be."""
    found, teams, solids = evidence.found, evidence.teams, evidence.found.solids
    listed = np.flatnonzero((probability > 0.5) & np.array([bool(colour) for colour in teams.colours], bool))
    colours = [colour for index in listed if (colour := teams.colours[index])]
    measured, as_fitted = measure_pieces(
        sampler, solids.of(listed), colours, found.config, found.covered[listed]
    )
    right_colour = fitted.probability("colour", evidence.colour) * fitted.probability("face", evidence.face)
    pieces = [
        replace(piece, probability=float(probability[index]), colour_probability=float(right_colour[index]))
        for index, piece in zip(listed, measured, strict=True)
    ]
    obstructions = [
        replace(
            patch.obstruction,
            probability=max(float(fitted.probability("hidden", patch.features)), patch.least),
        )
        for patch in evidence.patches
    ]
    outlines = solids.outline(sampler.camera, circle_points(24)).tolist()
    obstructions += [
        Obstruction(
            "stranger" if probability[index] > 0.5 else "object",
            float(length(solids.centres[index])),
            tuple(map(tuple, outlines[index])),
            teams.colours[index],
            float(probability[index]),
        )
        for index in np.setdiff1d(np.flatnonzero(found.on_board), listed)
    ]
    stacked = fitted.probability("stack", evidence.stacks) if evidence.stacks else np.zeros(len(solids))
    for index in listed:
        distance, reach = float(length(solids.centres[index])), UNDER * float(solids.radii[index])
        outline, share = tuple(map(tuple, outlines[index])), float(stacked[index])
        obstructions.append(
            Obstruction("object", max(distance - reach, 0), outline, None, share, distance + reach)
        )
    faces = {team: found.hsv[listed[np.array(colours, object) == team]] for team in teams.names}
    obstructions += camouflage(sampler, as_fitted.shape, faces)
    misnamed = zip(teams.naming, (1 - fitted.probability("name", evidence.name)).tolist(), strict=True)
    return Position(
        sampler.board,
        sized_for_rules(as_fitted.shape, found.config),
        teams.names,
        tuple(pieces),
        tuple(one for one in obstructions if one.probability > NEGLIGIBLE),
        size_as_given=_size_as_given(config, as_fitted.of(found.telling[listed])),
        misnamed=tuple(misnamed),
        colours_seen=teams.better_names,
        as_taught=teams.as_taught,
    )


def detect_pieces(
    picture: Picture,
    config: TableConfig,
    *,
    board: Board | None = None,
    hints: Sequence[Point] = (),
    known: Shape | None = None,
    trace: Trace | None = None,
) -> Position | None:
    """What lies where, or None if the picture shows no house. A piece is likelier at each of `hints`.

    With the set's shape `known`, it is a quick reading, which takes no nearer look.
    """
    trace = trace or Trace()
    board = board or locate_board(picture, config, trace=trace)
    if board is None:
        return None
    sampler = Sampler(picture, board)
    unignored = replace(config, ignored_spots=())
    plain = (
        detect_pieces(picture, unignored, board=board, hints=hints, known=known)
        if config.ignored_spots
        else None
    )
    spots, maybe_spots = locate_spots(sampler, config.ignored_spots, plain)
    seen = segment(sampler, config, spots, looks_nearer=known is None)
    trace.done("segmentation", lambda: debug_views.segmentation(seen))
    evidence = Evidence.of(sampler, seen, config, known)
    solids = evidence.found.solids
    prior = HINT_LOG_ODDS * _under(solids, hints)
    plain_or_faint = (fitted.probability(model, evidence.piece, prior) for model in ("piece", "faint piece"))
    probability = np.where(evidence.found.is_plain, *plain_or_faint)
    probability[_under(solids, maybe_spots)] *= MAY_BE_SPOT
    trace.done("candidates", lambda: debug_views.candidates(seen.view, board.camera, solids, probability))
    position = _position(sampler, evidence, probability, config)
    trace.done("outlines", lambda: debug_views.outlines(picture.bgr, position))
    return position
