"""Puts a picture together."""

from collections.abc import Iterable

import cv2
import numpy as np

from scenes.clutter import draw_clutter
from scenes.colours import Array
from scenes.grid import Layer, Patch, Window
from scenes.ground import draw_ground
from scenes.lighting import relight
from scenes.pieces import draw_mug, draw_piece
from scenes.props import draw_prop
from scenes.scene import Piece, Prop, Scene
from scenes.sensor import develop


def render(scene: Scene) -> Array:
    """The picture, as 8-bit BGR, before any JPEG compression."""
    return develop(render_light(scene), scene.sensor)


def render_light(scene: Scene) -> Array:
    """Linear light, before the sensor's blur and noise."""
    light = draw_ground(scene)
    compose(light, Window(0, 0, *scene.camera.size), [draw(scene, thing) for thing in things(scene)], scene)
    return light


def things(scene: Scene) -> list[Piece | Prop]:
    design = scene.print
    rail = Prop("rail", 0, design.back_mm, 0, 7, (38, 38, 42), length_mm=2 * design.half_width_mm)
    return [*scene.pieces, *scene.props, *[rail] * design.rail]


def draw(scene: Scene, thing: Piece | Prop) -> Layer:
    if isinstance(thing, Piece):
        return draw_piece(scene, thing)
    if thing.form:
        return draw_clutter(scene, thing, thing.form)
    return draw_mug(scene, thing) if thing.kind == "mug" else draw_prop(scene, thing)


def compose(light: Array, window: Window, layers: Iterable[Layer], scene: Scene) -> None:
    """Adds the layers to `light`, which holds the ground within `window`."""

    def overlap(patch: Patch | None, target: Array) -> list[tuple[Array, Array]]:
        if patch is None or (shared := patch.window & window).empty:
            return []
        return [(target[shared.within(window)], patch.values[shared.within(patch.window)])]

    layers, ambient = sorted(layers, key=lambda layer: layer.order), scene.light.ambient
    lamp, room = np.full(window.shape, 1 - ambient, np.float32), np.full(window.shape, ambient, np.float32)
    for layer in (layer for layer in layers if not layer.aloft):
        for under, hidden in overlap(layer.shadow, lamp) + overlap(layer.contact, room):
            under *= 1 - hidden
    lamp += room
    light *= cv2.merge([lamp] * 3)
    for layer in layers:
        for under, hidden in overlap(layer.shadow if layer.aloft else None, light):
            under *= cv2.merge([1 - (1 - 0.85 * ambient) * hidden] * 3)
        for under, hidden in overlap(layer.contact if layer.aloft else None, light):
            under *= cv2.merge([1 - ambient * hidden] * 3)
        for under, body in overlap(layer.body, light):
            under *= cv2.merge([1 - body[..., 3]] * 3)
            under += cv2.cvtColor(body, cv2.COLOR_BGRA2BGR)
    relight(light, window, scene.camera, scene.light)
