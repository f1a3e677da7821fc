"""What the camera reports each time the board comes to rest, and the same as the stories take it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Point
from calibration.layout import Area
from calibration.numerics import as_points
from scorer.config import TableConfig
from scorer.live.story.sheet import Sheet
from scorer.live.story.sight import Mark, Sight
from scorer.live.story.tracks import NO_MOTION, Motion
from scorer.pieces.pooling.view import View
from scorer.position import Position

HULL_TOLERANCE = 0.02  # house radii


@dataclass(frozen=True)
class Observation:
    at_s: float
    position: Position  # as the photo detector reads it
    motion: Motion = NO_MOTION
    after_pause: bool = False  # whatever has happened since the last rest was not play
    is_backlog: bool = False  # its frames came faster than they were taken

    def sight(self, config: TableConfig) -> Sight:
        position = self.position
        sheet = Sheet(
            config.rules, position.board.layout, position.shape.radius, _hull(View(position).viewpoint.field)
        )
        marks = tuple(
            Mark(0, piece.colour, piece.at, piece.probability, piece.colour_probability, index)
            for index, piece in enumerate(position.pieces)
        )
        covers = (_hull(cover.outline) for cover in position.covers if cover.outline)
        areas, teams = tuple(one for one in covers if len(one.outline) > 2), config.teams or position.teams
        return Sight(self.at_s, sheet, teams, marks, areas, self.motion, self.after_pause, self.is_backlog)


def _hull(points: Sequence[Point]) -> Area:
    hull = cv2.approxPolyDP(cv2.convexHull(np.array(points, np.float32)), HULL_TOLERANCE, closed=True)
    return Area(as_points(np.asarray(hull, float).reshape(-1, 2)))
