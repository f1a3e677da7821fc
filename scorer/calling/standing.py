"""A position as the rules see it, and the what-ifs that test a call."""

import math
from dataclasses import dataclass, replace

from calibration.arrays import Point
from calibration.layout import Layout
from scorer.position import Piece, Position
from scorer.rules.end import EndScore, Lie, Removal, counting, counting_reach, removal, score_end
from scorer.setup import Setup

HAIR = 1e-9  # house radii: enough to change an order, and too little to show


def lie_at(point: Point, layout: Layout) -> Lie:
    """Where a point lies among the lines that were seen."""
    return Lie(
        to_back_line=layout.back.clearance(point) if layout.back else math.inf,
        back_line_width=layout.back.width if layout.back else 0.0,
        to_hog_line=layout.hog.clearance(point) if layout.hog else math.inf,
        to_side_line=min((side.clearance(point) for side in layout.sides), default=math.inf),
        to_board_edge=min((edge.clearance(point) for edge in layout.edges), default=math.inf),
        depth_in_corner=max((corner.depth(point) for corner in layout.corners), default=-math.inf),
    )


def lie_of(piece: Piece, layout: Layout) -> Lie:
    lie = lie_at(piece.at, layout)
    return replace(lie, depth_in_corner=-math.inf) if "played" in piece.flags else lie


@dataclass(frozen=True)
class Standing:
    """Each list is in the order of `Position.pieces`, and has the players' rulings applied."""

    teams: tuple[str, ...]
    distances: tuple[float, ...]
    removals: tuple[Removal | None, ...]
    reach: float

    @classmethod
    def of(cls, position: Position, setup: Setup) -> "Standing":
        radius, rules = position.shape.radius, setup.rules
        reach = counting_reach(1.0, radius, rules)
        distances = [piece.distance for piece in position.pieces]
        removals = [removal(lie_of(piece, position.board.layout), radius, rules) for piece in position.pieces]
        for index, in_play in position.ruled_in_play:
            taken_off: Removal = "side_line" if rules.on_sheet else "off_board"
            removals[index] = None if in_play else removals[index] or taken_off
        for index, touches in position.ruled_in_house if rules.must_touch_house else ():
            distances[index] = (
                min(distances[index], reach) if touches else max(distances[index], reach + HAIR)
            )
        # One ruling can upset another, so go round until all of them hold.
        for closer, farther in position.ruled_closer * len(position.ruled_closer):
            if distances[closer] >= distances[farther]:
                distances[closer] = distances[farther] - HAIR
        return cls(tuple(piece.colour for piece in position.pieces), tuple(distances), tuple(removals), reach)

    def in_play(self) -> list[int]:
        return [index for index, why in enumerate(self.removals) if why is None]

    def _ranked(self) -> list[tuple[str, float]]:
        return [(self.teams[index], self.distances[index]) for index in self.in_play()]

    def score(self) -> EndScore:
        return score_end(self._ranked(), self.reach)

    def counting(self) -> list[int]:
        in_play = self.in_play()
        return [in_play[rank] for rank in counting(self._ranked(), self.reach)]

    def changed(
        self,
        index: int,
        *,
        distance: float | None = None,
        team: str | None = None,
        in_play: bool | None = None,
    ) -> "Standing":
        """The same standing with one piece moved, recoloured, removed or restored."""
        teams, distances, removals = list(self.teams), list(self.distances), list(self.removals)
        teams[index] = team or teams[index]
        distances[index] = distances[index] if distance is None else distance
        if in_play is not None:
            removals[index] = None if in_play else "off_board"
        return Standing(tuple(teams), tuple(distances), tuple(removals), self.reach)

    def with_extra(self, team: str, distance: float) -> "Standing":
        return Standing((*self.teams, team), (*self.distances, distance), (*self.removals, None), self.reach)
