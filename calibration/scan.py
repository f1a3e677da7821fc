"""Scans outward from the house, in the reduced picture, for marks that run straight across the board."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.sampling import directions, in_picture, length
from calibration.sighting import CLEAR_STEP, FAINTEST_STEP, GROUP_COLUMNS, GROUPS, Sighting, Strip, describe
from calibration.view import LOG, NODE, View

AXIS_BINS = 480  # round the circle
MOST_VOTERS = 5000
NEAREST, FARTHEST = 0.92, 5.0  # house radii; a back line may touch the house, and a hog line on ice is at 3.5
HALF_SPAN = 1.12  # a line must run this far to both sides: past any lettering, within the narrowest sheet
CALM_ROWS = 20  # to each side of a mark, from which the board's texture is judged
MOST_SIGHTINGS = 6
ECHO_REACH, ECHO_RATIO = 0.15, 8  # compression and sharpening leave faint echoes beside a strong edge


@dataclass(frozen=True, eq=False)
class Side:
    sightings: list[Sighting]  # nearest first
    seen_to: float  # how far out the picture shows this side


def axis_angles(view: View, pixels: Floats, normals: Floats) -> list[float]:
    """Likely directions of the board's lines, modulo a right angle: a Hough vote that favours near lines."""
    skip = 1 + len(pixels) // MOST_VOTERS
    pixels, normals = view.small.to_full(pixels[::skip]), normals[::skip]
    points, ahead = view.camera.to_board([pixels, pixels + normals[:, ::-1] * (1, -1)])
    facing = np.arctan2(*(ahead - points).T * np.array([[1], [-1]]))
    offset, radius = (points * directions(facing)).sum(axis=1), length(points)
    wanted = (radius < 3.2) & ((radius > 1.04) | (np.abs(offset) < 0.08))
    facing = np.where(offset < 0, facing + np.pi, facing)[wanted]
    bins = (np.rint(facing * AXIS_BINS / (2 * np.pi)).astype(int)[:, None] + np.arange(-5, 6)) % AXIS_BINS
    across = directions(np.arange(AXIS_BINS) * 2 * np.pi / AXIS_BINS)
    offsets = points[wanted, :1] * across[:, 0][bins] + points[wanted, 1:] * across[:, 1][bins]
    cell, cells = 1.2 * view.step, int(3.3 / (1.2 * view.step)) + 2
    rows = np.maximum(np.rint(offsets / cell), 0).astype(int)
    votes = np.bincount((bins * cells + rows).ravel(), minlength=AXIS_BINS * cells).reshape(AXIS_BINS, cells)
    pairs = (votes[:, 1:] + votes[:, :-1]) / np.maximum(np.arange(cells - 1) * cell, 1.3)
    merit = pairs.max(axis=1).reshape(4, -1).sum(axis=0)
    angles: list[float] = []
    least = max(0.4 * merit.max(), 0.35 / (view.step * skip))
    while len(angles) < 3 and merit.max() >= least:
        best = int(merit.argmax())
        near = best + np.arange(-2, 3)
        weights = merit.take(near, mode="wrap") ** 4
        angles.append(float(near @ weights / weights.sum()) * 2 * np.pi / AXIS_BINS)
        merit.put(best + np.arange(-6, 7), 0, mode="wrap")
    return angles


def scan_side(view: View, angle: float) -> Side:
    strip = _strip(view, angle)
    if strip is None:
        return Side([], NEAREST)
    rows, seen_to = _changing_rows(strip)
    found: list[Sighting] = []
    clear_from = 4
    for row in rows:
        mark = describe(view, strip, row) if row >= clear_from else None
        if mark and mark.offset > NEAREST + 0.04:
            found.append(mark)
            board_is_over = mark.width is None and mark.unbroken and mark.strength > 6 * CLEAR_STEP
            if board_is_over or len(found) == MOST_SIGHTINGS:
                break
            clear_from = row + 3 + int((mark.width or 0) / view.step)
    return Side([mark for mark in found if not any(_echoes(mark, other) for other in found)], seen_to)


def _echoes(mark: Sighting, other: Sighting) -> bool:
    apart = abs(other.offset - mark.offset)
    return apart < ECHO_REACH and other.strength > (ECHO_RATIO if apart > 0.015 else 2.5) * mark.strength


def _strip(view: View, angle: float) -> Strip | None:
    normal, along = directions(np.array([angle, angle + np.pi / 2]))
    step, columns = view.step, GROUPS * GROUP_COLUMNS
    spans = np.linspace(-HALF_SPAN, HALF_SPAN, columns // NODE + 1)
    offsets = np.arange(NEAREST - 4 * step, FARTHEST, NODE * step)
    probes = view.pixels(offsets[:, None, None] * normal + spans[::3, None] * along)
    shown = np.flatnonzero(in_picture(view.small.bgr.shape, probes).sum(axis=1) >= 2)
    if len(shown) < 2:
        return None
    offsets = offsets[: shown[-1] + 2]
    colours, seen = view.colours(offsets[:, None, None] * normal + spans[:, None] * along)
    offsets = offsets[0] + (np.arange(len(colours)) + 0.5) * step
    spans = ((np.arange(columns) + 0.5) / columns * 2 - 1) * HALF_SPAN
    seen &= offsets[:, None] ** 2 + spans**2 > (1 + 1.5 * step) ** 2
    return Strip(angle, offsets, colours, seen)


def _changing_rows(strip: Strip) -> tuple[list[int], float]:
    """The rows at which most groups of columns change, and the last offset with enough in view."""
    levels = cv2.blur(cv2.LUT(strip.colours, LOG), (3, 1))
    change = np.sqrt((levels[2:] - levels[:-2]) ** 2 @ np.full(3, 1 / 3, np.float32))
    valid = strip.seen[2:] & strip.seen[:-2]
    groups = np.sort(np.where(valid, change, 0).reshape(-1, GROUPS, GROUP_COLUMNS), axis=2)
    whole = valid.reshape(-1, GROUPS, GROUP_COLUMNS).sum(axis=2) >= 0.7 * GROUP_COLUMNS
    # Most of a dotted line is gaps, and a bent one strays by a row.
    typical = cv2.dilate(groups[..., int(0.7 * GROUP_COLUMNS)], np.ones((2, 1), np.uint8))
    ranked = np.sort(np.where(whole, typical, np.inf), axis=1)
    count = whole.sum(axis=1)
    score = np.where(count >= 2, ranked[np.arange(len(count)), np.maximum(count // 2 - 1, 0)], 0)
    # A mark must stand out from the texture near it.
    nearby = np.full(len(score) + 2 * CALM_ROWS, np.inf, np.float32)
    nearby[CALM_ROWS:-CALM_ROWS] = np.where(count >= 2, score, np.inf)
    calm = np.sort(np.lib.stride_tricks.sliding_window_view(nearby, 2 * CALM_ROWS + 1), axis=1)[
        :, CALM_ROWS // 4
    ]
    tops = cv2.dilate(score[:, None].astype(np.float32), np.ones((3, 1), np.uint8))[:, 0]
    rows = np.flatnonzero((score >= tops) & (score > FAINTEST_STEP + 1.8 * calm)) + 1
    return [int(row) for row in rows], float(strip.offsets[1:-1][count >= 2].max(initial=NEAREST))
