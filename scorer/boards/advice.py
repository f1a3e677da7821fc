"""What to change about the camera's aim and the light."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import cv2
import numpy as np
from scipy.ndimage import median_filter

from calibration.arrays import Image
from calibration.bands import MAX_STROKE
from calibration.board import Board
from calibration.imaging import LINEAR, sample
from calibration.numerics import circle_points
from scorer.position import SUSPECTED
from scorer.rules.ruleset import RuleSet
from scorer.scoring.uncertainty import CERTAIN_SDS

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
MIN_RADIUS_PX = 100  # a piece is then about 25 pixels across
ROOM_RADII = 1.3  # a piece that touches the house reaches this far
MAX_TILT_DEG = 70  # for scoring
LOW_SEAT = 1.5  # times the gap that could be called from above
# The median gap that generated ends call, in house radii: per blur across the rings, and per slope.
COIN_GAP, STONE_GAP = (1.1, 0.0045), (1.6, 0.009)
USUAL_RADIUS_MM = 100
MIN_SEEN_SHARE = 0.6


@dataclass(frozen=True)
class AimingAdvice:
    kind: str
    topic: Topic
    message: str  # the fault, and how to fix it
    serious: bool = True  # False: scoring works, but something cannot be refereed or could be finer


def advise(bgr: Image, board: Board | None, rules: RuleSet) -> list[AimingAdvice]:
    """The most pressing first; empty for a good mounting."""
    found = []
    if np.percentile(bgr[::8, ::8].max(axis=-1), 99) < DARK_WHITE:
        found.append(AimingAdvice("dark", "light", "It is too dark: switch on a lamp, or uncover the lens."))
    if board is not None:
        found += [*_light(bgr, board), *_view(board, rules), *_marks(board, rules)]
    elif not found:
        found.append(AimingAdvice("no_house", "board", "No house is in view: point the camera at the rings."))
    return sorted(found, key=lambda advice: not advice.serious)


def _light(bgr: Image, board: Board) -> Iterator[AimingAdvice]:
    """Glare adds white to part of a coloured ring, whose darkest channel shows it best."""
    paper = LINEAR[max(1, *map(min, board.band_bgr))]
    veils, clipped = [0.0], []
    for inner, outer in pairwise((0.0, *board.ring_radii)):
        radii = inner + (outer - inner) * np.array([0.25, 0.5, 0.75])
        points = radii[:, None, None] * circle_points(ANGLES)
        darkest = np.sort(sample(bgr, board.camera.to_image(points), cv2.INTER_NEAREST).min(axis=-1), axis=0)[
            1
        ]
        clipped.append((darkest >= CLIPPED).mean())
        window = round(PIECES_RADII / radii[1] / (2 * np.pi) * ANGLES)
        if window < ANGLES / 2 and outer - inner > MAX_STROKE and board.camera.sees(points).all():
            light = median_filter(LINEAR[darkest], window, mode="wrap") / paper
            if (typical := np.median(light)) < COLOURED:
                veils.append(light.max() - UNEVEN_LIGHT * typical)
    if max(veils) > GLARE:
        yield AimingAdvice(
            "glare", "light", "There is glare on the house: move the lamp to one side, or shade it."
        )
    elif max(clipped) > CLIPPED_SHARE:
        yield AimingAdvice(
            "too_bright", "light", "The house is too bright: soften the light, or shade the board."
        )


def callable_gap(board: Board, rules: RuleSet, tilt_deg: float) -> float:
    """Between two pieces, in house radii, were this board seen from the same distance at this tilt."""
    tilt = math.radians(tilt_deg)
    blur = board.blur_px / board.camera.house_radius_px / math.cos(tilt)
    warp = CERTAIN_SDS * math.sqrt(2) * board.warp_sd
    per_blur, per_slope = STONE_GAP if rules.on_sheet else COIN_GAP
    return math.hypot(per_blur * blur, per_slope * math.tan(tilt), warp)


def _view(board: Board, rules: RuleSet) -> Iterator[AimingAdvice]:
    camera = board.camera
    if "outer_ring_unseen" in board.flags or not board.camera.sees(circle_points(ANGLES)).all():
        yield AimingAdvice(
            "house_cut_off", "board", "Part of the house is out of view: raise or turn the camera."
        )
    elif not board.camera.sees(circle_points(ANGLES, ROOM_RADII)).all():
        message = "The house is at the edge of the picture: leave a piece's width all round it."
        yield AimingAdvice("no_room", "board", message, serious=False)
    if board.blur_px > max(BLURRED_PX, BLURRED_RADII * camera.house_radius_px):
        yield AimingAdvice("blurred", "focus", "The picture is too blurred: wipe the lens, and focus again.")
    if camera.house_radius_px < MIN_RADIUS_PX:
        yield AimingAdvice(
            "too_far", "board", "The house is small in the picture: lower the camera.", serious=False
        )
    here_mm, above_mm = (USUAL_RADIUS_MM * callable_gap(board, rules, tilt) for tilt in (camera.tilt_deg, 0))
    if camera.tilt_deg > MAX_TILT_DEG:
        yield AimingAdvice("tilted", "board", "The camera is too low to score from: raise it.")
    elif here_mm > LOW_SEAT * above_mm:
        message = (
            f"From this low seat, gaps of about {here_mm:.1f} mm can be called on a 20 cm house:"
            f" raise the camera to call gaps as small as {above_mm:.1f} mm."
        )
        yield AimingAdvice("tilted", "board", message, serious=False)
    if sum(share for _, share in board.other_outer_rings) > SUSPECTED:
        message = "The outer ring is unclear: check that it is marked in the right place, or add light."
        yield AimingAdvice("ring_unclear", "board", message, serious=False)
    if board.seen_share < MIN_SEEN_SHARE:
        yield AimingAdvice("covered", "board", "Something covers the rings: clear the board.")
    if "not_flat" in board.flags:
        # Coin Curling's rules suggest coins under the board, so this is no fault.
        message = "The board is uneven, which is allowed: close calls will need a ruler more often."
        yield AimingAdvice("not_flat", "board", message, serious=False)


def _marks(board: Board, rules: RuleSet) -> Iterator[AimingAdvice]:
    layout = board.layout
    remedy = "out of view, or too faint to find: raise the camera, or mark {} in set-up"
    if rules.on_sheet:
        if layout.back is None:
            yield AimingAdvice("no_back_line", "board", f"The back line is {remedy.format('it')}.")
        if layout.hog is None:
            yield AimingAdvice(
                "no_hog_line", "board", f"The hog line is {remedy.format('it')}.", serious=False
            )
        if len(layout.sides) < 2:
            yield AimingAdvice(
                "no_side_line", "board", f"A side line is {remedy.format('it')}.", serious=False
            )
        return
    normals = np.array([edge.normal for edge in layout.edges]).reshape(-1, 2)
    # The edges enclose the board if one of them faces, more or less, every way.
    if (circle_points(ANGLES) @ normals.T).max(axis=1, initial=-1).min() < 0.5:
        yield AimingAdvice(
            "no_edge", "board", f"An edge of the board is {remedy.format('it')}.", serious=False
        )
    if not layout.corners:
        yield AimingAdvice(
            "no_corners", "board", f"The corner areas are {remedy.format('them')}.", serious=False
        )
