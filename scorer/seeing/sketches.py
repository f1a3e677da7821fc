"""Pictures of the stages, for `--debug`."""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.camera import Camera
from scorer.position import Obstruction, Piece, Shape
from scorer.seeing import solid
from scorer.seeing.finding import Found, Search
from scorer.seeing.merit import SURE
from scorer.seeing.rims import NORMALS

GREEN, AMBER, MAGENTA = (60, 220, 60), (0, 170, 255), (255, 0, 255)
FRACTION_BITS = 4


def _loop(image: Image, pixels: Floats, colour: tuple[int, int, int]) -> None:
    points = np.rint(pixels * 2**FRACTION_BITS).astype(np.int32)
    cv2.polylines(image, [points], True, colour, 1, cv2.LINE_AA, FRACTION_BITS)


def _plan(search: Search) -> Image:
    plan: Image = search.plan.bgr * search.plan.seen[..., None]
    return plan


def candidates(search: Search, found: Found) -> Image:
    """The edges that voted, and each candidate with its merit; the doubtful ones are amber."""
    image = _plan(search)
    image[search.edges.index >= 0] //= 3
    loops = solid.outline(search.sampler.camera, found.candidates.centres, found.shape, NORMALS)
    for loop, merit in zip(search.plan.to_px(loops), found.merit, strict=True):
        colour = GREEN if merit > SURE else AMBER
        _loop(image, loop, colour)
        cv2.putText(image, f"{merit:.2f}", (int(loop[:, 0].min()), int(loop[:, 1].min())), 0, 0.35, colour)
    return image


def outlines(bgr: Image, camera: Camera, pieces: Sequence[Piece], shape: Shape) -> Image:
    image = bgr.copy()
    centres = np.array([piece.at for piece in pieces]).reshape(-1, 2)
    for cap in (False, True)[: 1 + bool(shape.top_circle)]:
        for loop in camera.to_image(solid.outline(camera, centres, shape, NORMALS, cap=cap)):
            _loop(image, loop, GREEN)
    return image


def obstructions(search: Search, found: Sequence[Obstruction]) -> Image:
    image = _plan(search)
    for obstruction in found:
        if obstruction.outline:
            _loop(image, search.plan.to_px(np.array(obstruction.outline)), MAGENTA)
    return image
