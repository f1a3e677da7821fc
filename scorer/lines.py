"""Where a point lies among a board's lines."""

import math

from calibration.arrays import Point
from calibration.layout import Layout
from scorer.rules.end import Lie


def lie_at(point: Point, layout: Layout) -> Lie:
    return Lie(
        to_back_line=layout.back.clearance(point) if layout.back else math.inf,
        back_line_width=layout.back.width if layout.back else 0.0,
        to_hog_line=layout.hog.clearance(point) if layout.hog else math.inf,
        to_side_line=min((side.clearance(point) for side in layout.sides), default=math.inf),
        to_board_edge=min((edge.clearance(point) for edge in layout.edges), default=math.inf),
        depth_in_corner=max((corner.depth(point) for corner in layout.corners), default=-math.inf),
    )
