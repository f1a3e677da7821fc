"""The stages from a picture to a position."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Point
from calibration.board import Board
from calibration.house import find_board
from calibration.lens import lens_for
from calibration.trace import Trace
from scorer.pictures.picture import Picture
from scorer.position import Obstruction, Piece, Position, Shape
from scorer.rules.ruleset import Colour
from scorer.seeing import sketches
from scorer.seeing.beliefs import given_radius, usual_shape
from scorer.seeing.candidates import locked
from scorer.seeing.finding import Found, Search, find_pieces
from scorer.seeing.learning import learn_shape
from scorer.seeing.measuring import measure_pieces, sized_for_rules
from scorer.seeing.merit import PLAIN, SHADOW
from scorer.seeing.obstructions import camouflage, find_obstructions
from scorer.seeing.plan import draw_plan
from scorer.seeing.sampling import Sampler
from scorer.seeing.sizing import USUAL_RADIUS, find_pieces_of_any_size, is_outlined, shape_at, sure_pieces
from scorer.seeing.teams import sort_into_teams
from scorer.seeing.votes import find_edges
from scorer.setup import Setup

PLAN_PX_PER_PIECE_RADIUS = 14  # enough to keep a cap apart from its body, and few enough to blur granite
MOST_PLAN_PX_PER_RADIUS = 160
SIZE_TOLERANCE = 0.09  # of the radius; stones on ice run up to 6% under the rulebook's limit


def _prepare(sampler: Sampler, setup: Setup) -> Search:
    radius = given_radius(setup)
    px_per_radius = min(PLAN_PX_PER_PIECE_RADIUS / (radius or 0.11), MOST_PLAN_PX_PER_RADIUS)
    plan = draw_plan(sampler, px_per_radius)
    edges = find_edges(plan, sampler.board, sampler.white)
    return Search(sampler, plan, edges, setup)


def _find(sampler: Sampler, setup: Setup) -> tuple[Search, Found, bool]:
    """The pieces, and whether they have the size that the players gave, if they gave one."""
    search, radius = _prepare(sampler, setup), given_radius(setup)
    if radius is None:
        return search, find_pieces_of_any_size(search), True
    found = find_pieces(search, usual_shape(setup, radius, flat=not setup.rules.on_sheet))
    if (sure_pieces(search, found).merit > PLAIN).any() and is_outlined(search, found):
        return search, found, abs(found.shape.radius / radius - 1) < SIZE_TOLERANCE
    # A mistyped size must not pass for an empty board.
    free = _prepare(sampler, replace(setup, piece_mm=None, piece_height_mm=None))
    other = find_pieces_of_any_size(free)
    plain = sure_pieces(free, other)
    standing = (plain.merit > PLAIN) & (plain.candidates.shade > 2 * SHADOW)
    if standing.any() and abs(other.shape.radius / radius - 1) > SIZE_TOLERANCE:
        return free, other, False
    return search, found, True


def look(
    picture: Picture, setup: Setup, *, board: Board | None = None, trace: Trace | None = None
) -> Position | None:
    """What lies where, or None if the picture shows no house."""
    trace = trace or Trace()
    if board is None:
        lens = lens_for(setup.lens, (picture.bgr.shape[1], picture.bgr.shape[0]), picture.orientation)
        on_sheet = setup.rules.on_sheet
        board = find_board(picture.bgr, on_sheet=on_sheet, lens=lens, focal_px=picture.focal_px, trace=trace)
        if board is None:
            return None
    search, found, as_given = _find(Sampler(picture, board), setup)
    trace.done("candidates", lambda: sketches.candidates(search, found))

    sides = sort_into_teams(search, found)
    pieces, shape = measure_pieces(search.sampler, sides.pieces, found.shape, search.setup)
    trace.done("outlines", lambda: sketches.outlines(picture.bgr, search.sampler.camera, pieces, shape))

    search = replace(search, setup=replace(search.setup, teams=sides.pair))
    explained = np.vstack([*(piece.at for piece in pieces), sides.strangers, sides.marks])
    obstructions = [
        *find_obstructions(search, explained, shape),
        *(Obstruction("stranger", float(np.hypot(*centre))) for centre in sides.strangers),
        *(Obstruction("object", float(np.hypot(*centre))) for centre in sides.traces),
        *camouflage(search, shape, found.candidates.hsv),
    ]
    trace.done("obstructions", lambda: sketches.obstructions(search, obstructions))
    return Position(
        board,
        sized_for_rules(shape, search.setup),
        sides.teams,
        pieces,
        tuple(obstructions),
        size_as_given=as_given,
    )


def _shape_near(sampler: Sampler, setup: Setup, centres: Floats) -> Shape:
    """The shape of the pieces near these points, or the usual one if there are none."""
    radius = given_radius(setup)
    usual = usual_shape(setup, radius or USUAL_RADIUS, flat=not setup.rules.on_sheet)
    if not len(centres):
        return usual
    guess = usual if radius else shape_at(_prepare(sampler, setup), centres)
    return learn_shape(sampler, locked(sampler, centres, guess), guess, setup)


def measure_at(
    picture: Picture, setup: Setup, board: Board, seeds: Sequence[tuple[Colour, Point]], shape: Shape | None
) -> Position:
    """Measure pieces that are known to lie within about a third of a radius of these points, in order."""
    sampler = Sampler(picture, board)
    centres: Floats = np.array([at for _, at in seeds], dtype=float).reshape(-1, 2)
    if shape is None:
        shape = _shape_near(sampler, setup, centres)
    centres = locked(sampler, locked(sampler, centres, shape), shape)
    rough = [Piece(colour, (x, y), 0.0) for (colour, _), (x, y) in zip(seeds, centres.tolist(), strict=True)]
    pieces, shape = measure_pieces(sampler, rough, shape, setup)
    shape = sized_for_rules(shape, setup)
    return Position(board, shape, setup.teams or tuple(sorted({colour for colour, _ in seeds})), pieces)
