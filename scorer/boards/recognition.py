"""Telling which of the saved boards is on the table."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from calibration.arrays import Image
from calibration.board import Board
from calibration.locate import refit_board
from calibration.registration import estimate_rotation, rotate_frame
from calibration.saved_pose import SavedPose
from scorer.boards.store import SavedBoard
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.colours import balanced_hsv, hue_gap_deg, white_of
from scorer.pieces.locate import board_at_taps

SAME_RADIUS = 0.025  # house radii; an outline's width, which a fit may or may not include
BUTTON_RADIUS = 0.3  # rings inside this are often under a piece, so they have no say
SAME_HUE_DEG, SAME_VALUE = 25.0, 0.3
TINTED, COLOURED = 0.12, 0.3  # saturations: the least that has a hue, and the most that may be grey
BLACK = 0.25  # a value below which noise decides the hue
SAME_PRINT = 0.4  # how alike the print must be, turned to match, for tapped lines to be trusted
UNMOVED = 0.9  # the correlation of two pictures of a board that has not moved, pieces apart
PLAIN_VIEW = 0.7  # the share of the rings' edges that a crowded house still shows
SAME_SIZE = 0.04  # in `apparent_size`; a knock to the camera or the board does less
THUMBNAIL_PX = (160, 120)


def is_in_plain_view(board: Board) -> bool:
    return board.seen_share >= PLAIN_VIEW and not {"centre_hidden", "outer_ring_unseen"} & set(board.flags)


def same_print(one: Board, other: Board) -> bool:
    """Whether the rings have the same proportions and, the lamp's tint aside, the same colours."""
    for own, others in ((one.ring_radii, other.ring_radii), (other.ring_radii, one.ring_radii)):
        gaps = (min(abs(radius - twin) for twin in others) for radius in own if radius > BUTTON_RADIUS)
        if max(gaps) > SAME_RADIUS:
            return False
    edges = np.array([radius for radius in one.ring_radii if radius > BUTTON_RADIUS])
    inside_edges = edges - 2 * SAME_RADIUS
    colours = []
    for board in (one, other):
        bands = np.searchsorted(board.ring_radii, inside_edges).clip(max=len(board.band_bgr) - 1)
        colours.append(balanced_hsv(np.array(board.band_bgr, np.float32)[bands], white_of(board)))
    hues, saturations, values = np.moveaxis(np.array(colours), -1, 0)
    # Glare takes saturation away and leaves the hue, so a band that is coloured in either is judged by hue.
    same_hue = (hue_gap_deg(*hues) < SAME_HUE_DEG) & (saturations.min(axis=0) > TINTED)
    same_grey = (saturations.max(axis=0) < COLOURED) & (np.ptp(values, axis=0) < SAME_VALUE)
    return bool((same_hue | same_grey | (values.max(axis=0) < BLACK)).all())


def apparent_size(board: Board) -> float:
    """The logarithm of the house's radius over the picture's width."""
    return math.log(board.camera.house_radius_px / board.camera.lens.size_px[0])


def best_match(
    board: Board, candidates: Sequence[tuple[SavedBoard, SavedPose]]
) -> tuple[SavedBoard, SavedPose] | None:
    """Of several with this print, the one that looked nearest in size: the camera is seldom moved."""
    matches = [(saved, pose) for saved, pose in candidates if same_print(board, pose.board())]
    return min(
        matches, key=lambda match: abs(apparent_size(match[1].board()) - apparent_size(board)), default=None
    )


def where_it_was_tapped(
    picture: Picture, config: TableConfig, saved: SavedBoard, pose: SavedPose
) -> Board | None:
    """A house that a player had to point out, if it still lies there."""
    before, bgr = pose.board(), picture.bgr
    if pose.size_px != (bgr.shape[1], bgr.shape[0]):
        return None
    if (board := refit_board(bgr, before)) and same_print(board, before):
        return board
    old_bgr = saved.picture()
    if old_bgr is None or _correlation(old_bgr, bgr) < UNMOVED:
        return None
    u, v = before.camera.to_image((1.0, 0.0)).tolist()
    return board_at_taps(picture, config, before.camera.button_px, (u, v))


def as_set_up(bgr: Image, board: Board, saved: SavedBoard, pose: SavedPose) -> Board:
    """The board with any lines that were tapped at its set-up, turned as it now lies.

    Where the turn cannot be told, the lines that were just found are safer than tapped ones set askew.
    """
    old_bgr, before = saved.picture() if pose.marks_tapped else None, pose.board()
    if old_bgr is None or (old_bgr.shape[1], old_bgr.shape[0]) != pose.size_px:
        return board
    angle, correlation = estimate_rotation(old_bgr, before, bgr, board)
    if correlation > SAME_PRINT:
        return rotate_frame(board, angle, before)
    if _correlation(old_bgr, bgr) < UNMOVED:
        return board
    # Lines too faint to give the rotation, on a table where nothing has moved.
    x, y = board.camera.to_board(before.camera.to_image((1.0, 0.0))).tolist()
    return rotate_frame(board, math.atan2(y, x), before)


def _correlation(one: Image, other: Image) -> float:
    small = (cv2.resize(bgr, THUMBNAIL_PX, interpolation=cv2.INTER_AREA) for bgr in (one, other))
    return float(cv2.matchTemplate(next(small), next(small), cv2.TM_CCOEFF_NORMED)[0, 0])
