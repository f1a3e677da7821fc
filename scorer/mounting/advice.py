"""What to change about the camera's aim and the light."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import cv2
import numpy as np
from scipy.ndimage import median_filter

from calibration.arrays import Floats, Image
from calibration.board import Board
from scorer.mounting.outline import circle, in_picture
from scorer.rules.ruleset import RuleSet

Topic = Literal["light", "focus", "board"]

DARK_WHITE = 70  # of 255: where a camera that has run out of gain leaves white paper
CLIPPED = 252
CLIPPED_SHARE = 0.6  # of a white ring; its edges then bloom
COLOURED = 0.35  # a ring that reflects less of the paper's light than this, in some channel
UNEVEN_LIGHT = 1.5  # one lamp lights a ring's near side this much more than its far side
GLARE = 0.07  # the veil, as a share of the paper's light
PIECES_RADII = 1.2  # a median along this much of a ring outvotes two pale pieces side by side
ANGLES = 180
BLURRED_PX, BLURRED_RADII = 2.0, 0.008  # both, since a fine camera can afford a few soft pixels
SMALLEST_RADIUS_PX = 100  # a piece is then about 25 pixels across
ROOM_RADII = 1.3  # a piece that touches the house reaches this far
STEEPEST_DEG = 35  # past this, a stone begins to hide its neighbour
LEAST_SEEN_SHARE = 0.6


@dataclass(frozen=True)
class Advice:
    kind: str
    topic: Topic
    message: str  # the fault, and how to mend it
    serious: bool = True  # False: scoring works, but something cannot be refereed or could be finer


def advise(bgr: Image, board: Board | None, rules: RuleSet) -> list[Advice]:
    """The most pressing first; empty for a good mounting."""
    found = []
    if np.percentile(bgr[::8, ::8].max(axis=-1), 99) < DARK_WHITE:
        found.append(Advice("dark", "light", "It is too dark: switch on a lamp, or uncover the lens."))
    if board is not None:
        found += [*_light(bgr, board), *_view(board), *_marks(board, rules)]
    elif not found:
        found.append(Advice("no_house", "board", "No house is in view: point the camera down at the rings."))
    return sorted(found, key=lambda advice: not advice.serious)


def _light(bgr: Image, board: Board) -> Iterator[Advice]:
    """Glare adds white to part of a coloured ring, whose darkest channel shows it best."""
    paper = _linear(np.array(board.band_bgr).min(axis=1).max())
    veils, clipped = [0.0], []
    for inner, outer in pairwise((0.0, *board.ring_radii)):
        radii = inner + (outer - inner) * np.array([0.25, 0.5, 0.75])
        points = radii[:, None, None] * circle(1.0, ANGLES)
        u, v = np.moveaxis(board.camera.to_image(points).astype(np.float32), -1, 0)
        darkest = np.median(cv2.remap(bgr, u, v, cv2.INTER_NEAREST).min(axis=-1), axis=0)
        clipped.append((darkest >= CLIPPED).mean())
        window = round(PIECES_RADII / radii[1] / (2 * np.pi) * ANGLES)
        if window < ANGLES / 2 and in_picture(board, points).all():
            light = median_filter(_linear(darkest), window, mode="wrap") / paper
            if (usual := np.median(light)) < COLOURED:
                veils.append(light.max() - UNEVEN_LIGHT * usual)
    if max(veils) > GLARE:
        yield Advice("glare", "light", "There is glare on the house: move the lamp to one side, or shade it.")
    elif max(clipped) > CLIPPED_SHARE:
        yield Advice("too_bright", "light", "The house is overexposed: soften the light, or shade the board.")


def _linear(levels: Floats) -> Floats:
    return (np.maximum(levels, 1) / 255) ** 2.2


def _view(board: Board) -> Iterator[Advice]:
    camera = board.camera
    if "outer_ring_unseen" in board.flags or not in_picture(board, circle(1.0)).all():
        yield Advice("house_cut_off", "board", "Part of the house is out of view: raise or turn the camera.")
    elif not in_picture(board, circle(ROOM_RADII)).all():
        message = "The house is at the edge of the picture: leave a piece's width all round it."
        yield Advice("no_room", "board", message, serious=False)
    if board.blur_px > max(BLURRED_PX, BLURRED_RADII * camera.house_radius_px):
        yield Advice("blurred", "focus", "The picture is too blurred: wipe the lens, and focus again.")
    if camera.house_radius_px < SMALLEST_RADIUS_PX:
        yield Advice(
            "too_far", "board", "The house is small in the picture: lower the camera.", serious=False
        )
    if camera.tilt_deg > STEEPEST_DEG:
        message = f"The camera is {camera.tilt_deg:.0f}° from overhead: bring it more above the house."
        yield Advice("tilted", "board", message, serious=False)
    if board.seen_share < LEAST_SEEN_SHARE:
        yield Advice("covered", "board", "Something covers the rings: clear the board.")
    if "not_flat" in board.flags:
        yield Advice("not_flat", "board", "The board is not flat: smooth it out.", serious=False)


def _marks(board: Board, rules: RuleSet) -> Iterator[Advice]:
    layout = board.layout
    mend = "out of view, or too faint to find: raise the camera, or mark {} in set-up"
    if rules.on_sheet:
        if layout.back is None:
            yield Advice("no_back_line", "board", f"The back line is {mend.format('it')}.")
        if layout.hog is None:
            yield Advice("no_hog_line", "board", f"The hog line is {mend.format('it')}.", serious=False)
        if len(layout.sides) < 2:
            yield Advice("no_side_line", "board", f"A side line is {mend.format('it')}.", serious=False)
        return
    normals = np.array([edge.normal for edge in layout.edges]).reshape(-1, 2)
    # The edges enclose the board if one of them faces, more or less, every way.
    if (circle(1.0) @ normals.T).max(axis=1, initial=-1).min() < 0.5:
        yield Advice("no_edge", "board", f"An edge of the board is {mend.format('it')}.", serious=False)
    if not layout.corners:
        yield Advice("no_corners", "board", f"The corner areas are {mend.format('them')}.", serious=False)
