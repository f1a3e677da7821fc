"""What is topmost at each pixel, from the same layers as the picture."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from scenes.colours import Array
from scenes.grid import Layer, Window
from scenes.ground import draw_ground
from scenes.lighting import veil
from scenes.picture import compose, draw, things
from scenes.scene import Piece, Prop, Scene
from scenes.sensor import develop

BLINDING_VEIL = 0.75  # under this much, black is level 225 and the paper is burnt out


class Label(IntEnum):
    BARE = 0  # the table, print, shadows and the rail too
    PIECE = 1
    OBJECT = 2
    HAND = 3  # or a person
    GLARE = 4


@dataclass(frozen=True)
class Labelled:
    picture: Array  # 8-bit BGR, after JPEG compression
    labels: Array  # a Label for each pixel
    owners: Array  # the index of the piece seen in each pixel, or -1
    visible: tuple[float, ...]  # for each piece, the share of its outline's area that can be seen


def _label(thing: Piece | Prop) -> Label:
    if isinstance(thing, Piece):
        return Label.PIECE
    return Label.BARE if thing.kind == "rail" else Label.HAND if thing.human else Label.OBJECT


def _share_in_picture(scene: Scene, piece: Piece) -> float:
    index = np.arange(200) + 0.5
    out, angle = piece.shape.radius_mm * np.sqrt(index / len(index)), index * np.pi * (3 - np.sqrt(5))
    disc = np.stack([out * np.cos(angle), out * np.sin(angle), 0 * out], 1)
    seen = scene.camera.project(disc + np.array([piece.x_mm, piece.y_mm, piece.shape.height_mm / 2]))
    return float(((seen > -0.5) & (seen < np.array(scene.camera.size) - 0.5)).all(1).mean())


def _topmost(scene: Scene, layers: list[Layer]) -> tuple[Array, Array, tuple[float, ...]]:
    whole, drawn = Window(0, 0, *scene.camera.size), things(scene)
    top, areas = np.full(whole.shape, -1, np.int16), np.ones(len(drawn))
    for index, layer in sorted(enumerate(layers), key=lambda pair: pair[1].order):
        if layer.body is None:
            continue
        covered, thing = (layer.body.values[..., 3] >= layer.opacity / 2).astype(np.uint8), drawn[index]
        if isinstance(thing, Piece) and thing.shape.hole:  # the hole is within its outline
            outlines, _ = cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            cv2.fillPoly(covered, list(outlines), (1,))
        top[layer.body.window.within(whole)][covered > 0] = index
        areas[index] = max(covered.sum(), 1)
    marked = np.array([*map(_label, drawn), Label.BARE], np.uint8)[top]
    if scene.light.glares:
        marked[cv2.blur(veil(scene.camera, scene.light), (5, 5)) >= BLINDING_VEIL] = Label.GLARE
    top[marked != Label.PIECE] = -1
    seen = np.bincount(top[top >= 0], minlength=len(drawn)) / areas
    return (
        marked,
        top,
        tuple(float(seen[n]) * _share_in_picture(scene, p) for n, p in enumerate(scene.pieces)),
    )


def labels(scene: Scene) -> tuple[Array, tuple[float, ...]]:
    """A Label for each pixel and each piece's visible share, without the cost of the picture."""
    marked, _, visible = _topmost(scene, [draw(scene, thing) for thing in things(scene)])
    return marked, visible


def labelled(scene: Scene) -> Labelled:
    light, layers = draw_ground(scene), [draw(scene, thing) for thing in things(scene)]
    compose(light, Window(0, 0, *scene.camera.size), layers, scene)
    quality = [cv2.IMWRITE_JPEG_QUALITY, scene.sensor.jpeg_quality]
    picture = cv2.imdecode(cv2.imencode(".jpg", develop(light, scene.sensor), quality)[1], cv2.IMREAD_COLOR)
    return Labelled(np.asarray(picture), *_topmost(scene, layers))
