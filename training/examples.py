"""Generated scenes, rectified by the product's own code and labelled with their truth."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image
from calibration.camera import Camera
from calibration.imaging import sample
from calibration.numerics import circle_points, length
from scenes import Scene, labelled
from scenes.any_ends import any_end
from scenes.hard_cases import hard_scene
from scorer.config import TableConfig
from scorer.images.picture import Picture
from scorer.pieces.locate import locate_board
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.appearance import predict_empty_board
from scorer.pieces.seeing.rectified import MAX_DISTANCE, rectify
from scorer.pieces.seeing.segmentation import TALLNESS
from scorer.rules.ruleset import RULE_SETS

MAX_RADIUS_PX, MAX_REACH_PX = 16.0, 200  # of a piece, and from the button
UNSEEN = 255  # the label outside the picture, and far off the board
ENDS = 7  # one scene in so many is an ordinary end
OTHER_GAME = 0.12  # the share that is read as the other game, as happens before the game is known


@dataclass(frozen=True, eq=False)
class Example:
    bgr: Image
    empty_bgr: Image
    labels: Image
    pieces: Floats  # (n, 5): the silhouette's middle, the radius, 1 for a coin, and the share in view
    radius_px: float  # of a typical piece
    button_px: Floats
    px_per_radius: float
    is_squeezed: bool


def true_discs(scene: Scene, camera: Camera) -> Floats:
    """(n, 3): where the middle of each piece seems to lie on the fitted board, and its radius there."""
    rows = []
    for piece in scene.pieces:
        at_mm, height_mm = np.array([piece.x_mm, piece.y_mm]), piece.lift_mm + piece.shape.height_mm / 2
        foot_px, middle_px = scene.camera.project(np.array([[*at_mm, 0], [*at_mm, height_mm]]))
        rim = camera.to_board(scene.pixels(at_mm + circle_points(4, piece.shape.radius_mm)))
        middle = camera.to_board(scene.pixels(at_mm) + middle_px - foot_px)
        rows.append([*middle, length(rim - rim.mean(axis=0)).mean()])
    return np.reshape(rows, (-1, 3))


def examples(seed: int) -> list[Example]:
    """None, if no house is found."""
    scene = hard_scene(seed) if seed % ENDS else any_end(seed, (800, 600))
    drawn, rng = labelled(scene), np.random.default_rng([seed, 1])
    on_sheet = (scene.print.game == "table") != (rng.random() < OTHER_GAME)
    picture = Picture(drawn.picture)
    board = locate_board(picture, TableConfig.for_game(RULE_SETS["table" if on_sheet else "coin"]))
    if board is None or not scene.pieces:
        return []
    discs = true_discs(scene, board.camera)
    radius = float(np.median(discs[:, 2]))
    if not 0.04 < radius < 0.5:  # something else was taken for the house
        return []
    scale = min(1.1 * board.camera.house_radius_px, MAX_RADIUS_PX / radius)
    view = rectify(
        Sampler(picture, board), scale, TALLNESS * on_sheet, min(MAX_REACH_PX / scale, MAX_DISTANCE)
    )
    labels = sample(drawn.labels, board.camera.to_image(view.grid()).astype(np.float32), cv2.INTER_NEAREST)
    flat = [piece.shape.kind == "coin" for piece in scene.pieces]
    pieces = np.column_stack([view.to_px(discs[:, :2]), scale * discs[:, 2], flat, drawn.visible])
    return [
        Example(
            view.bgr,
            predict_empty_board(view, board.ring_radii, board.band_bgr),
            np.where(view.seen, labels, UNSEEN).astype(np.uint8),
            pieces[np.isfinite(pieces).all(axis=1)].astype(np.float32),
            scale * radius,
            view.origin_px,
            scale,
            is_squeezed=bool(np.linalg.det(view.axes) < 0.8),
        )
    ]
