"""The stages from a picture to a position."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Mask, Point
from calibration.board import Board
from calibration.camera import Camera
from calibration.numerics import length
from calibration.trace import Trace
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces import debug_views, silhouette
from scorer.pieces.locate import locate_board
from scorer.pieces.measuring.measure import measure_pieces, sized_for_rules
from scorer.pieces.measuring.priors import given_radius
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.candidates import LIKELY, SURE, Candidates, examine
from scorer.pieces.seeing.classify import MODEL
from scorer.pieces.seeing.fine_view import FineView
from scorer.pieces.seeing.occlusion import (
    as_obstructions,
    camouflage,
    covered_shares,
    find_obstructions,
    merged,
)
from scorer.pieces.seeing.rectified import widest_clearance
from scorer.pieces.seeing.segmentation import Segmentation, segment
from scorer.pieces.silhouette import Solids
from scorer.pieces.teams import Teams, in_likelier_light, sort_into_teams
from scorer.position import Piece, Position

SIZE_TOLERANCE = 0.09  # of the radius; stones on ice run up to 6% under the rulebook's limit
MAX_COVERED = 0.3  # of a piece; with more under something, its colour may be that thing's
# With more, a candidate may as well be a round part of that thing: any candidate, and a faint one.
MOSTLY_COVERED, BARELY_COVERED = 0.5, 0.2
TINTED = 0.1  # under this much glare, a piece may have lost its team's colour
COVERED_SD, MISPLACED_SD = 0.2, 0.15  # piece radii, for one that is wholly covered and one with no edges
CLEAR_OUTLINE = 0.45  # edge strength
MIN_FLAT_SET = 3
MIN_ODD_SCALE = 0.75  # of the set's radius; a smaller disc that is no piece cannot hide one either


def _size_as_given(config: TableConfig, solids: Solids) -> bool:
    given = given_radius(config)
    return not given or not len(solids) or bool((np.abs(solids.radii / given - 1) < SIZE_TOLERANCE).any())


def _under(solids: Solids, points: Floats | Sequence[Point]) -> Mask:
    apart = length(solids.centres[:, None] - np.reshape(points, (-1, 2)))
    return np.asarray((apart < solids.radii[:, None]).any(axis=1))


def _believed(
    found: Candidates, seen: Segmentation, covered: Floats, hints: Sequence[Point]
) -> tuple[Mask, Mask]:
    """Which candidates are taken for pieces, and which are in doubt."""
    solids, config, by_network = found.solids, found.config, found.network > MODEL
    hinted = _under(solids, hints)
    likely = (found.probability > np.where(by_network, LIKELY / 2, LIKELY)) | (found.backed & hinted)
    doubtful = ~found.sure | _under(solids, seen.maybe_spots)
    doubtful |= covered > np.where(by_network, MOSTLY_COVERED, BARELY_COVERED)
    # Stones are not flat, so on a sheet a flat disc of a size that nobody gave may be a sticker.
    if config.rules.on_sheet and silhouette.is_flat(solids.shape) and not config.piece_mm:
        doubtful |= likely.sum() < MIN_FLAT_SET
        likely &= hinted | (likely.sum() > 1)
    return np.asarray(likely & (~doubtful | (covered < BARELY_COVERED))), np.asarray(doubtful)


def _with_doubts(
    piece: Piece, radius: float, edge_strength: float, covered: float, flags: list[str]
) -> Piece:
    """An outline that is partly covered, or shows few edges, may have settled on the wrong ones."""
    misplaced = MISPLACED_SD * max(1 - edge_strength / CLEAR_OUTLINE, 0)
    sd = math.hypot(piece.sd, radius * misplaced, radius * COVERED_SD * covered)
    return replace(piece, sd=sd, flags=(*flags, *piece.flags))


def _deciding_distance(solids: Solids, teams: Teams, telling: Mask) -> float:
    """Out to the first piece that stops the nearest team's count, or to the last that touches the house."""
    distances, colours = length(solids.centres[telling]), np.array(teams.colours, object)[telling]
    nearest = (float(distances[colours == team].min(initial=np.inf)) for team in teams.names)
    return min(max(nearest) if len(teams.names) > 1 else math.inf, 1 + solids.shape.radius)


def _on_a_closer_look(
    fine_view: FineView, camera: Camera, found: Candidates, covered: Floats
) -> tuple[Candidates, Floats]:
    """It only ever adds doubt."""
    bare, under = fine_view.bare_shares(camera, found.solids), fine_view.covered_shares(camera, found.solids)
    # No stone looks flat. A worn coin can, so there the look must outweigh all that spoke for it.
    printed = bare > np.maximum(found.probability * silhouette.is_flat(found.solids.shape), LIKELY)
    probability = np.where(printed, np.minimum(found.probability, SURE), found.probability)
    # However little of it a thing seems to cover, the colour may be that thing's.
    under = np.where(under > 0, np.maximum(under, MOSTLY_COVERED), 0)
    return replace(found, probability=probability), np.maximum(covered, under)


def _position(
    sampler: Sampler, seen: Segmentation, found: Candidates, config: TableConfig, hints: Sequence[Point]
) -> Position:
    """Sorts the candidates into teams, measures them, and accounts for everything else."""
    camera, solids = sampler.camera, found.solids
    covered = covered_shares(seen.view, seen.maps, camera, solids)
    likely, doubtful = _believed(found, seen, covered, hints)
    on_board = widest_clearance(sampler.board.layout, solids.centres) > 0
    telling = ~doubtful & on_board
    hsv = in_likelier_light(found.hsv, telling, config, sampler.white)
    teams = sort_into_teams(hsv, telling, config, solids.shape)
    fine_view = None
    if config.rules.name != "ice":  # what lies on ice is large, and a fine view makes objects of its logos
        fine_view = FineView.of(sampler, seen, solids.shape, _deciding_distance(solids, teams, telling))
        found, covered = _on_a_closer_look(fine_view, camera, found, covered)
        likely, doubtful = _believed(found, seen, covered, hints)
        if (telling & doubtful).any():
            teams = sort_into_teams(hsv, ~doubtful & on_board, config, solids.shape)
    in_team = np.array([bool(colour) for colour in teams.colours], bool)
    likely &= on_board | ~doubtful
    listed = np.flatnonzero(likely & in_team)
    colours = [colour for index in listed if (colour := teams.colours[index])]
    measured, fitted = measure_pieces(sampler, solids.of(listed), colours, found.config)
    pieces = []
    for index, piece in zip(listed, measured, strict=True):
        flags = ["doubtful"] * bool(doubtful[index] or teams.odd[index])
        flags += ["colour_unclear"] * bool(teams.unclear[index] or covered[index] > MAX_COVERED)
        pieces.append(
            _with_doubts(piece, solids.radii[index], found.edge_strength[index], covered[index], flags)
        )

    # Glare can change a piece's colour, and until both teams are known any colour could be theirs.
    unlikely = ~likely & on_board & (in_team | found.backed | (covered > TINTED) | (len(teams.names) < 2))
    faces = {team: found.hsv[likely & (np.array(teams.colours, object) == team)] for team in teams.names}
    known = solids.of(likely | unlikely), found.misfits
    obstructions = [
        *find_obstructions(seen, camera, *known),
        *as_obstructions("stranger", camera, solids.of(likely & ~in_team)),
        *as_obstructions("object", camera, solids.of(unlikely)),
        *as_obstructions("object", camera, found.misfits.of(found.misfits.scales > MIN_ODD_SCALE)),
        *camouflage(sampler, fitted.shape, faces),
    ]
    return Position(
        sampler.board,
        sized_for_rules(fitted.shape, found.config),
        teams.names,
        tuple(pieces),
        tuple(merged(obstructions, fine_view.obstructions(camera, *known) if fine_view else ())),
        size_as_given=_size_as_given(config, fitted.of(~doubtful[listed])),
        colours_seen=teams.better_names,
        as_taught=teams.as_taught,
    )


def detect_pieces(
    picture: Picture,
    config: TableConfig,
    *,
    board: Board | None = None,
    hints: Sequence[Point] = (),
    trace: Trace | None = None,
) -> Position | None:
    """What lies where, or None if the picture shows no house. A piece is likelier at each of `hints`."""
    trace = trace or Trace()
    board = board or locate_board(picture, config, trace=trace)
    if board is None:
        return None
    sampler = Sampler(picture, board)
    unignored = replace(config, ignored_spots=())
    plain = detect_pieces(picture, unignored, board=board, hints=hints) if config.ignored_spots else None
    seen = segment(sampler, config, plain)
    trace.done("segmentation", lambda: debug_views.segmentation(seen))
    found = examine(sampler, seen, config, hints)
    trace.done("candidates", lambda: debug_views.candidates(seen.view, board.camera, found))
    position = _position(sampler, seen, found, config, hints)
    trace.done("outlines", lambda: debug_views.outlines(picture.bgr, position))
    return position
