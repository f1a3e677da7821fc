"""Pictures of the stages, for `--debug`."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.camera import Camera
from scorer.pieces.measuring.radial_profiles import NORMALS
from scorer.pieces.seeing.network import STRIDE_PX
from scorer.pieces.seeing.rectified import RectifiedView
from scorer.pieces.seeing.segmentation import Segmentation
from scorer.pieces.silhouette import Solids
from scorer.position import SURE, Position

GREEN, AMBER, MAGENTA, RED, WHITE = (
    (60, 220, 60),
    (0, 170, 255),
    (255, 0, 255),
    (40, 40, 255),
    (255, 255, 255),
)
LABEL_BGR = np.array([(0, 0, 0), GREEN, MAGENTA, RED, WHITE])
FRACTION_BITS, ENLARGEMENT = 4, 2


def _loop(image: Image, pixels: Floats, colour: tuple[int, int, int]) -> None:
    points = np.rint(pixels * 2**FRACTION_BITS).astype(np.int32)
    cv2.polylines(image, [points], True, colour, 1, cv2.LINE_AA, FRACTION_BITS)


def segmentation(seen: Segmentation) -> Image:
    """The view, the predicted empty board, and the labels: pieces green, objects magenta, hands red."""
    labels = (seen.maps.labels @ LABEL_BGR).astype(np.uint8).repeat(STRIDE_PX, 0).repeat(STRIDE_PX, 1)
    return np.hstack([part * seen.view.seen[..., None] for part in (seen.view.bgr, seen.empty_bgr, labels)])


def candidates(view: RectifiedView, camera: Camera, solids: Solids, probabilities: Floats) -> Image:
    """Each with its probability; the doubtful ones are amber."""
    image = np.asarray(cv2.resize(view.bgr, None, fx=ENLARGEMENT, fy=ENLARGEMENT), np.uint8)
    loops = (view.to_px(solids.outline(camera, NORMALS)) + 0.5) * ENLARGEMENT - 0.5
    for loop, probability in zip(loops, probabilities, strict=True):
        colour = GREEN if probability >= SURE else AMBER
        _loop(image, loop, colour)
        cv2.putText(image, f"{probability:.3f}", loop.min(axis=0).astype(int).tolist(), 0, 0.4, colour)
    return image


def outlines(bgr: Image, position: Position) -> Image:
    """The fitted outlines and caps, and the obstructions."""
    image, camera, solids = (
        bgr.copy(),
        position.board.camera,
        Solids.of_pieces(position.shape, position.pieces),
    )
    for cap in (False, True)[: 1 + bool(position.shape.top_circle)]:
        for loop in camera.to_image(solids.outline(camera, NORMALS, cap=cap)):
            _loop(image, loop, GREEN)
    for obstruction in position.covers:
        if obstruction.outline:
            _loop(image, camera.to_image(obstruction.outline), MAGENTA)
    return image
