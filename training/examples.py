"""Generated scenes, rectified and labelled as the network will see them."""

from dataclasses import dataclass, fields
from pathlib import Path

import cv2
import numpy as np

import scenes
from calibration.arrays import Floats, Image, Mask
from calibration.imaging import in_picture, sample
from scenes.hard_cases import camouflage_scene, cluttered_scene, fine_view_scene, lookalike_scene
from scenes.labelling import labelled
from scenes.training import training_scene
from scorer.pieces.seeing.appearance import predict_empty_board
from scorer.pieces.seeing.network import FINE_RADIUS_PX, Label
from scorer.pieces.seeing.rectified import BEYOND_LINES, RectifiedView

PX_PER_RADIUS, SIDE_PX = 100.0, 400
FIRST_LOOKALIKE, FIRST_CAMOUFLAGE, FIRST_CLUTTERED, FIRST_FINE_VIEW = 10_000, 20_000, 50_000, 60_000  # seeds
SCENES = {
    0: training_scene,
    FIRST_LOOKALIKE: lookalike_scene,
    FIRST_CAMOUFLAGE: camouflage_scene,
    FIRST_CLUTTERED: cluttered_scene,
    FIRST_FINE_VIEW: fine_view_scene,
}
UNSEEN = 255  # the label outside the picture, and far off the board
LAYOUT_FOUND = 0.7  # the share of scenes in which the board's edges are taken as known
MIN_BARE = 0.25  # of a band; the board's fit takes a band with less in view for whatever covers it


@dataclass(frozen=True, eq=False)
class Example:
    bgr: Image
    empty_bgr: Image
    labels: Image
    pieces: Floats  # (n, 5): the silhouette's middle, the radius, 1 for a coin, and the share in view
    radius_px: float  # of a typical piece
    button_px: Floats
    px_per_radius: float

    def save(self, path: Path) -> None:
        np.savez(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> "Example":
        with np.load(path) as arrays:
            return cls(**{name: arrays[name][()] for name in arrays})


def _piece_rows(scene: scenes.Scene, visible: tuple[float, ...], view: RectifiedView) -> Floats:
    radius_mm, eye = scene.print.house_mm / 2, scene.camera.position_mm
    rows = []
    for piece, share in zip(scene.pieces, visible, strict=True):
        height_mm = piece.lift_mm + piece.shape.height_mm / 2
        seen_mm = eye[:2] + ((piece.x_mm, piece.y_mm) - eye[:2]) * eye[2] / (eye[2] - height_mm)
        radius_px = piece.shape.radius_mm / radius_mm * view.px_per_radius
        rows.append([*view.to_px(seen_mm / radius_mm), radius_px, piece.shape.kind == "coin", share])
    return np.array(rows, np.float32).reshape(-1, 5)


def _bands(
    scene: scenes.Scene, view: RectifiedView, bare: Mask, rng: np.random.Generator
) -> tuple[list[float], Floats]:
    """The rings and their colours, with the mistakes that a board's fit makes about the middle."""
    radius_mm = scene.print.house_mm / 2
    radii = sorted(radius / radius_mm for radius, _ in scene.print.rings)
    centred = [piece for piece in scene.pieces if piece.distance_mm < 0.15 * piece.shape.radius_mm]
    if centred and rng.random() < 0.6:
        own = centred[0].shape.radius_mm / radius_mm
        radii = [own, *(radius for radius in radii if radius > own + 0.03)]
    distance, usable = np.hypot(*np.moveaxis(view.grid(), -1, 0)), view.seen & view.on_board
    if len(radii) > 2 and bare[distance < radii[0]].mean() < rng.uniform(-0.1, 0.6):
        radii = radii[1:]
    colours = []
    for inner, outer in zip([0.0, *radii], [*radii, 1.15], strict=True):
        band = usable & (distance >= inner) & (distance < outer)
        band = band & bare if (band & bare).sum() > MIN_BARE * band.sum() else band
        colours.append(np.median(view.bgr[band if band.any() else usable], axis=0))
    return radii, np.array(colours)


def make_example(seed: int) -> Example:
    scene = SCENES[max(first for first in SCENES if first <= seed)](seed)
    rng = np.random.default_rng([seed, 1])
    drawn, radius_mm = labelled(scene), scene.print.house_mm / 2
    scale = PX_PER_RADIUS
    if seed >= FIRST_FINE_VIEW:
        scale = (
            FINE_RADIUS_PX * radius_mm / float(np.median([piece.shape.radius_mm for piece in scene.pieces]))
        )
    ticks = (np.arange(SIDE_PX) - (SIDE_PX - 1) / 2) / scale
    x, y = np.meshgrid(ticks * radius_mm, ticks * radius_mm)
    pixels = scene.camera.project(np.dstack([x, y, 0 * x])).astype(np.float32)
    design = scene.print
    room = np.minimum(design.half_width_mm - np.abs(x), np.minimum(design.back_mm - y, y + design.front_mm))
    room = room / radius_mm + (0 if rng.random() < LAYOUT_FOUND else np.inf)
    seen = in_picture(drawn.picture.shape, pixels) & (room > -BEYOND_LINES)
    bgr = sample(drawn.picture, pixels, cv2.INTER_CUBIC)
    view = RectifiedView(bgr, seen, room > 0, np.full(2, (SIDE_PX - 1) / 2), scale)
    labels = np.where(seen, sample(drawn.labels, pixels, cv2.INTER_NEAREST), UNSEEN).astype(np.uint8)
    pieces = _piece_rows(scene, drawn.visible, view)
    empty = predict_empty_board(view, *_bands(scene, view, labels == Label.BARE, rng))
    if seed >= FIRST_FINE_VIEW:  # a fine view's prediction is enlarged from the whole view's
        empty = np.asarray(cv2.GaussianBlur(empty, (0, 0), rng.uniform(0.3, 1)), np.uint8)
    return Example(bgr, empty, labels, pieces, float(np.median(pieces[:, 2])), view.to_px(np.zeros(2)), scale)


def cached_example(folder: Path, seed: int) -> Example:
    path = folder / f"{seed}.npz"
    if not path.exists():
        make_example(seed).save(path)
    return Example.load(path)
