"""A board during set-up: one held picture, and the player's corrections to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from calibration.arrays import Point
from calibration.board import Board
from calibration.locate import refit_board
from calibration.saved_pose import SavedPose
from scorer.boards import tapping
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.detect import detect_pieces
from scorer.pieces.locate import board_at_taps, locate_board
from scorer.position import Position
from scorer.rules.allowed import Invalid

Correction = Literal["house", "back", "hog", "side", "edge", "round_edge", "corner", "remove"]

SIZE_TOLERANCE = 0.15  # a ruler is good to 4% of a piece, and the picture to about as much


@dataclass(frozen=True, eq=False)
class Draft:
    picture: Picture
    setup: TableConfig
    board: Board | None
    house_tapped: bool = False
    marks_tapped: bool = False
    before: "Draft | None" = None  # the last correction undone

    @classmethod
    def of(cls, picture: Picture, setup: TableConfig) -> "Draft":
        return cls(picture, setup, locate_board(picture, setup))

    def corrected(self, what: Correction, taps_px: Sequence[Point]) -> "Draft":
        """Raises `Invalid`."""
        height, width = self.picture.bgr.shape[:2]
        if not taps_px or not all(-1 <= u <= width and -1 <= v <= height for u, v in taps_px):
            raise Invalid("Tap inside the picture.")
        if what == "house":
            return Draft(self.picture, self.setup, self._house(taps_px), house_tapped=True, before=self)
        if self.board is None:
            raise Invalid("Mark the house first: its centre, and then its outer ring.")
        match what:
            case "round_edge":
                layout = tapping.with_round_edge(self.board, taps_px)
            case "corner":
                layout = tapping.with_corner(self.board, taps_px)
            case "remove":
                layout = tapping.without_mark(self.board, taps_px[0])
            case _:
                layout = tapping.with_line(self.picture.bgr, self.board, what, taps_px)
        layout = replace(layout, alternatives=())  # the player has looked, and has the last word
        return replace(self, board=replace(self.board, layout=layout), marks_tapped=True, before=self)

    def pieces_in(self, picture: Picture, setup: TableConfig) -> Position | None:
        """What lies on this board in a later picture; it may have been nudged meanwhile."""
        if self.board is None or picture.bgr.shape != self.picture.bgr.shape:
            return None
        return detect_pieces(picture, setup, board=refit_board(picture.bgr, self.board) or self.board)

    def doubt_about_sizes(self, picture: Picture, setup: TableConfig) -> str | None:
        """Whether the ruler and the picture disagree about a piece's width, as when a radius was typed."""
        if not (setup.house_mm and setup.piece_mm):
            return None
        seen = self.pieces_in(picture, replace(setup, piece_mm=None, piece_height_mm=None))
        seen_mm = seen.shape.radius * setup.house_mm if seen and seen.pieces else setup.piece_mm
        if abs(seen_mm / setup.piece_mm - 1) < SIZE_TOLERANCE:
            return None
        return (
            f"On a house {setup.house_mm:.0f} mm wide, the pieces look {seen_mm:.0f} mm wide, "
            f"not {setup.piece_mm:.0f}: measure both again, right across."
        )

    def mounting(self) -> SavedPose | None:
        if self.board is None:
            return None
        return SavedPose.of(self.board, house_tapped=self.house_tapped, marks_tapped=self.marks_tapped)

    def _house(self, taps_px: Sequence[Point]) -> Board:
        if len(taps_px) != 2:
            raise Invalid("Tap the centre of the house, and then the outside of its outer ring.")
        return board_at_taps(self.picture, self.setup, *taps_px)
