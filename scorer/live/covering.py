"""Hands, brooms and whatever else lies on the board without being a piece."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from scorer.live.overhead import PX_PER_RADIUS, Overhead
from scorer.live.spotting import edge_energy
from scorer.position import Obstruction

SMALLEST = 0.6  # of a piece's area: anything less could neither be one nor hide one
CLUSTER = 4.5  # pieces' areas: three that touch, with their shadows
SMALLEST_HAND = 2.0  # pieces' areas, reaching in from the side of the picture


@dataclass(frozen=True, eq=False)
class Cover:
    mask: Mask  # of the overhead view
    large: Mask  # the part of it that is more than a few pieces could be
    obstructions: tuple[Obstruction, ...]

    @property
    def has_hand(self) -> bool:
        return any(found.kind == "hand" for found in self.obstructions)


def find_cover(
    overhead: Overhead, unexplained: Mask, lifted: Floats, empty_lifted: Floats, radius_px: float
) -> Cover:
    """What lies on the playing surface, of all that differs from the empty board and is no piece."""
    solid = cv2.morphologyEx(unexplained, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    mask, large, obstructions = np.zeros_like(solid), np.zeros_like(solid), []
    piece_area = np.pi * radius_px**2
    inner = cv2.erode(overhead.seen, np.ones((7, 7), np.uint8), borderValue=(0,))
    edges: list[Floats] = []
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        area = cv2.contourArea(outline)
        x, y = outline.reshape(-1, 2).astype(int).T
        if area < SMALLEST * piece_area or not overhead.in_play[y, x].any():
            continue
        edges = edges or [cv2.dilate(edge_energy(view), np.ones((5, 5))) for view in (lifted, empty_lifted)]
        # Something that was there from the start, and has gone, leaves its outline in the empty board.
        now, before = (np.sqrt(energy[y, x]) for energy in edges)
        if np.median(before - now) > 0.5 * np.median(now):
            continue
        cv2.drawContours(mask, [outline], -1, (1,), -1)
        is_hand = area > SMALLEST_HAND * piece_area and not inner[y, x].all()
        if is_hand or area > CLUSTER * piece_area:
            cv2.drawContours(large, [outline], -1, (1,), -1)
        points = overhead.to_board(cv2.approxPolyDP(outline, 2.0, True).reshape(-1, 2))
        gap_px = -cv2.pointPolygonTest(outline, tuple(overhead.to_px((0, 0)).tolist()), True)
        corners = tuple((round(px, 3), round(py, 3)) for px, py in points.tolist())
        obstructions.append(
            Obstruction("hand" if is_hand else "object", max(0, gap_px) / PX_PER_RADIUS, corners)
        )
    return Cover(mask, large, tuple(obstructions))
