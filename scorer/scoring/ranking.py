"""A position as the rules see it, and the what-ifs that test a call."""

import math
from dataclasses import dataclass, replace

from calibration.layout import Layout
from scorer.config import TableConfig
from scorer.lines import lie_at
from scorer.position import Piece, Position
from scorer.rules.end import EndScore, Lie, Removal, counting, counting_reach, removal, score_end

HAIR = 1e-9  # house radii: enough to change an order, and too little to show


def lie_of(piece: Piece, layout: Layout) -> Lie:
    lie = lie_at(piece.at, layout)
    return replace(lie, depth_in_corner=-math.inf) if "played" in piece.flags else lie


@dataclass(frozen=True)
class Ranking:
    """Each list is in the order of `Position.pieces`, and has the players' rulings applied."""

    teams: tuple[str, ...]
    distances: tuple[float, ...]
    removals: tuple[Removal | None, ...]
    reaches: tuple[float, ...]  # the greatest distance at which each could count

    @classmethod
    def of(cls, position: Position, config: TableConfig) -> "Ranking":
        rules, layout = config.rules, position.board.layout
        reaches = [counting_reach(1.0, position.radius_of(piece), rules) for piece in position.pieces]
        distances = [piece.distance for piece in position.pieces]
        removals = [
            removal(lie_of(piece, layout), position.radius_of(piece), rules) for piece in position.pieces
        ]
        for index, in_play in position.ruled_in_play:
            taken_off: Removal = "side_line" if rules.on_sheet else "off_board"
            removals[index] = None if in_play else removals[index] or taken_off
        for index, touches in position.ruled_in_house if rules.must_touch_house else ():
            distance, reach = distances[index], reaches[index]
            distances[index] = min(distance, reach) if touches else max(distance, reach + HAIR)
        # One ruling can upset another, so go round until all of them hold.
        for closer, farther in position.ruled_closer * len(position.ruled_closer):
            if distances[closer] >= distances[farther]:
                distances[closer] = distances[farther] - HAIR
        teams = tuple(piece.colour for piece in position.pieces)
        return cls(teams, tuple(distances), tuple(removals), tuple(reaches))

    def in_play(self) -> list[int]:
        return [index for index, why in enumerate(self.removals) if why is None]

    def eligible(self) -> list[int]:
        """The pieces in play that are near enough to count."""
        return [index for index in self.in_play() if self.distances[index] <= self.reaches[index]]

    def _ranked(self) -> list[tuple[str, float]]:
        return [(self.teams[index], self.distances[index]) for index in self.eligible()]

    def score(self) -> EndScore:
        return score_end(self._ranked(), math.inf)

    def counting(self) -> list[int]:
        eligible = self.eligible()
        return [eligible[rank] for rank in counting(self._ranked(), math.inf)]

    def changed(
        self,
        index: int,
        *,
        distance: float | None = None,
        team: str | None = None,
        in_play: bool | None = None,
    ) -> "Ranking":
        """The same ranking with one piece moved, recoloured, removed or restored."""
        teams, distances, removals = list(self.teams), list(self.distances), list(self.removals)
        teams[index] = team or teams[index]
        distances[index] = distances[index] if distance is None else distance
        if in_play is not None:
            removals[index] = None if in_play else "off_board"
        return Ranking(tuple(teams), tuple(distances), tuple(removals), self.reaches)

    def in_house_of(self, radius: float) -> "Ranking":
        """The same, were this the outer ring's radius."""
        return replace(self, reaches=tuple(reach + radius - 1 for reach in self.reaches))

    def with_extra(self, team: str, distance: float, reach: float) -> "Ranking":
        distances, reaches = (*self.distances, distance), (*self.reaches, reach)
        return Ranking((*self.teams, team), distances, (*self.removals, None), reaches)
