"""One board under the camera: keeping its geometry true, and measuring what lies on it at each rest."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Point
from calibration.board import Board
from calibration.house import refit_board
from scorer.live.bearings import Landmarks, turn_between, turned_back
from scorer.live.naming import Teams, white_from
from scorer.live.overhead import PX_PER_RADIUS, Overhead, on_surface
from scorer.live.scene import FAIR_RIM, SHADOW_REACH, USUAL_RADIUS, WHOLE_RIM, Proposal, Scene
from scorer.pictures.picture import Picture
from scorer.position import Piece, Position, Shape
from scorer.rules.ruleset import Colour
from scorer.seeing.beliefs import given_radius, usual_shape
from scorer.seeing.look import look, measure_at
from scorer.setup import Setup

MOST_SHIFT = 0.001  # house radii, a tenth of a millimetre on most boards, before the board is fitted again
KNOCKED = 0.01  # house radii; a shift this large spoils whatever was seen of the motion before it
LEAST_SHARPNESS = 0.7  # of the print's edges, as a share of what it was at the fit
NEW_LIGHT = 0.15  # the change in any channel of the paper, as a logarithm, that calls for a new fit
SAME_PRINT = 0.4  # how alike two views must be, turned to match, to show one board
UNSURE = {"doubtful", "colour_unclear"}
SAME_SIZE = 0.2  # as a logarithm; the search for a size steps by 0.12
NEIGHBOURS = 2.6  # piece radii between centres, within which each is measured with the other in mind


class Blurred(Exception):
    """The print has lost its edges, so nothing is measured."""


class Lost(Exception):
    """The board is not in this picture."""


class AnotherBoard(Exception):
    """The picture shows a board, but not this one."""


class Survey:
    def __init__(self, picture: Picture, setup: Setup, board: Board) -> None:
        """Start from a picture at rest, which may have pieces in it."""
        self.setup = setup
        found = look(picture, setup, board=board)
        # With no empty board to compare, print can pass for a piece, so only the plainest are believed.
        self.pieces = [piece for piece in found.pieces if not UNSURE & {*piece.flags}] if found else []
        self._shape = found.shape if found and self.pieces else None
        self._shape_from = 0  # how many pieces it was measured on; 0 until one is seen to arrive
        self._hidden: set[int] = set()
        self.teams = Teams(setup.teams or (found.teams if found and self.pieces else ()))
        overhead = Overhead(board)
        view = overhead.draw(picture.bgr)
        reach_px = SHADOW_REACH * self.radius * PX_PER_RADIUS
        unknown = overhead.discs([overhead.to_px(piece.at) for piece in self.pieces], reach_px)
        for cover in found.obstructions if found else ():
            if cover.kind == "hand" and cover.outline:
                cv2.fillPoly(unknown, [overhead.to_px(cover.outline).astype(np.int32)], (1,))
        self._scene = Scene(overhead, view, unknown)
        self._mark(view, unknown)
        self._stale = False  # the pieces were measured through another fit
        self.were_print: tuple[
            Point, ...
        ] = ()  # marks of the first picture, smaller or larger than any piece
        self.knocked = self.relit = False  # before the last rest

    @property
    def board(self) -> Board:
        return self._scene.overhead.board

    @property
    def radius(self) -> float:
        return self._shape.radius if self._shape else given_radius(self.setup) or USUAL_RADIUS

    @property
    def white(self) -> Floats:
        return white_from(self._scene.paper_bgr())

    def use(self, setup: Setup) -> None:
        """Go on with the same empty board, but other teams or sizes."""
        old, self.setup = self.setup, setup
        if (old.house_mm, old.piece_mm, old.piece_height_mm) != (
            setup.house_mm,
            setup.piece_mm,
            setup.piece_height_mm,
        ):
            self._shape, self._shape_from, self.pieces = None, 0, []
        if setup.teams and set(setup.teams) != set(self.teams.colours):
            self.teams, self.pieces = Teams(setup.teams), []

    def _mark(self, view: Floats, covered: Mask) -> None:
        self._landmarks = Landmarks(self._scene.overhead, view, covered)
        self._paper_at_fit = self._scene.paper_bgr()

    def read(
        self, picture: Picture, restless: Mask, find: Callable[[], Board | None], *, even_blurred: bool
    ) -> tuple[Position, frozenset[int]]:
        """The position, and which of its pieces are hidden. Raises `Blurred`, `Lost` or `AnotherBoard`."""
        view = self._scene.overhead.draw(picture.bgr)
        drift = self._landmarks.drift(view)
        blurred = drift.sharpness < LEAST_SHARPNESS and drift.shift < 5 * KNOCKED
        if blurred and not even_blurred and drift.shift < KNOCKED:
            raise Blurred
        self.knocked = drift.shift > KNOCKED
        if drift.shift > MOST_SHIFT or blurred or drift.sharpness > 1 / LEAST_SHARPNESS:
            view = self._refit(picture.bgr, find)
        else:
            self._scene.relight(view)
        self.relit = bool(np.abs(np.log(self._scene.paper_bgr() / self._paper_at_fit)).max() > NEW_LIGHT)
        if self.relit and not self._stale:
            view = self._refit(picture.bgr, find)
        known = [piece.at for piece in self.pieces]
        shape = (self._shape_from and self._shape) or self._given_shape()
        reading = self._scene.read(
            view, known, shape or self._shape, shape is None, self._scene.overhead.draw_mask(restless)
        )
        hidden = sorted({*reading.hidden, *(self._hidden & set(reading.kept))})
        kept = [self.pieces[index] for index in reading.kept if index not in hidden]
        in_view = self._measured(picture, kept, reading.proposals)
        self.pieces = in_view + [self.pieces[index] for index in hidden]
        self._hidden = set(range(len(in_view), len(self.pieces)))
        self._scene.learn(view, [piece.at for piece in self.pieces], self._shape, reading.cover.mask)
        if self._stale:
            spots = [self._scene.overhead.to_px(piece.at) for piece in self.pieces]
            self._mark(
                view, reading.cover.mask | self._scene.overhead.discs(spots, 2 * self.radius * PX_PER_RADIUS)
            )
            self._stale = False
        shape = self._shape or usual_shape(self.setup, self.radius, flat=not self.setup.rules.on_sheet)
        position = Position(
            self.board, shape, self.teams.colours, tuple(self.pieces), reading.cover.obstructions
        )
        return position, frozenset(self._hidden)

    def _given_shape(self) -> Shape | None:
        radius = given_radius(self.setup)
        return usual_shape(self.setup, radius, flat=not self.setup.rules.on_sheet) if radius else None

    def _refit(self, bgr: Image, find: Callable[[], Board | None]) -> Floats:
        """Fit the board again, in the frame that it had, and give the view through the new fit."""
        old, found = self._scene, False
        for fit in (partial(refit_board, bgr, self.board), find):
            if board := fit():
                found, overhead = True, Overhead(board)
                angle, likeness = turn_between(old.overhead, old.last, overhead, overhead.draw(bgr))
                if likeness > SAME_PRINT:
                    overhead = Overhead(turned_back(board, angle, self.board))
                    view = overhead.draw(bgr)
                    old.move_to(overhead, view, knocked=self.knocked)
                    self._stale = True
                    return view
        raise AnotherBoard if found else Lost

    def _measured(self, picture: Picture, kept: list[Piece], proposals: list[Proposal]) -> list[Piece]:
        """Untouched pieces keep their measurements, so that a call never flickers."""
        white = self.white
        seeds: list[tuple[Colour, Point]] = []
        flags: list[tuple[str, ...]] = []
        for proposal in proposals:
            on_board = bool(on_surface(self.board.layout, np.array(proposal.at), run_off=1.0))
            team = self.teams.of(proposal.top_bgr, white, may_found=on_board and proposal.rim > FAIR_RIM)
            # What is round beyond doubt is a piece, even if glare has washed out its colour.
            if team and (team[1] or (proposal.rim > WHOLE_RIM and (on_board or self._shape_from > 0))):
                seeds.append((team[0], proposal.at))
                flags.append(() if team[1] else ("colour_unclear",))
        self.were_print = ()
        if seeds and not self._shape_from and abs(math.log(proposals[0].radius / self.radius)) > SAME_SIZE:
            kept, self.were_print = [], tuple(piece.at for piece in kept)
        # The shape is measured again each time there are twice as many pieces to measure it on.
        new_shape = bool(seeds) and len(kept) + len(seeds) >= 2 * self._shape_from
        reach = math.inf if new_shape else NEIGHBOURS * self.radius
        again = [p for p in kept if self._stale or any(math.dist(p.at, at) < reach for _, at in seeds)]
        seeds += [(piece.colour, piece.at) for piece in again]
        flags += [tuple(flag for flag in piece.flags if flag == "colour_unclear") for piece in again]
        if not seeds:
            return kept
        measured = measure_at(picture, self.setup, self.board, seeds, None if new_shape else self._shape)
        if new_shape:
            self._shape, self._shape_from = measured.shape, len(seeds)
        return [piece for piece in kept if piece not in again] + [
            replace(piece, flags=(*(flag for flag in piece.flags if flag != "colour_unclear"), *own))
            for piece, own in zip(measured.pieces, flags, strict=True)
        ]
