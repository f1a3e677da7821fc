"""Frames of a film, drawn quickly: only what changed since the frame before is drawn again."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from scenes.colours import Array, encoded
from scenes.grid import Layer, Window
from scenes.ground import draw_ground
from scenes.picture import compose, draw, things
from scenes.scene import Piece, Prop, Scene
from scenes.sensor import add_grain, develop, reach_px


class Film:
    """Give it one scene after another. A new camera, light or print costs as much as a whole picture."""

    def __init__(self) -> None:
        self._stage: Scene | None = None
        self._ground: Array = np.empty(0)
        self._clean: Array = np.empty(0)
        self._layers: dict[Piece | Prop, Layer] = {}
        self._count = 0

    def frame(self, scene: Scene, gain: float = 1.0) -> Array:
        """8-bit BGR, with fresh noise. `gain` is a cheap change of the light's strength."""
        stage = replace(scene, pieces=(), props=(), sensor=replace(scene.sensor, noise=0))
        whole, fresh = Window(0, 0, *scene.camera.size), stage != self._stage
        if fresh:
            self._stage, self._ground, self._layers = stage, draw_ground(stage), {}
            self._clean = np.empty(self._ground.shape, np.uint8)
        before = self._layers
        self._layers = {thing: before.get(thing) or draw(stage, thing) for thing in things(scene)}
        changed = [(before | self._layers)[thing] for thing in before.keys() ^ self._layers.keys()]
        for window in [whole] if fresh else _windows(changed, reach_px(stage.sensor), stage.camera.size):
            wider = Window.around(window.corners(), reach_px(stage.sensor), stage.camera.size)
            light = self._ground[wider.within(whole)].copy()
            compose(light, wider, self._layers.values(), stage)
            self._clean[window.within(whole)] = develop(light, stage.sensor)[window.within(wider)]
        picture = self._clean.copy() if gain == 1 else cv2.LUT(self._clean, _gain_curve(gain))
        self._count += 1
        return (
            add_grain(picture, scene.sensor.noise, scene.sensor.seed + self._count)
            if scene.sensor.noise
            else picture
        )


def _windows(layers: Iterable[Layer], margin_px: int, size: tuple[int, int]) -> list[Window]:
    """Rectangles that cover the layers; those that overlap are joined."""
    windows: list[Window] = []
    for patch in (patch for layer in layers for patch in layer.patches):
        window = Window.around(patch.window.corners(), margin_px, size)
        met = [other for other in windows if not (other & window).empty]
        windows = [other for other in windows if other not in met]
        windows.append(Window.around(np.array([each.corners() for each in (window, *met)]), 0, size))
    return windows


def _gain_curve(gain: float) -> Array:
    light = np.linspace(0, 1, 4096)
    levels = np.interp(np.arange(256) / 255, encoded(light), light)
    return np.asarray(np.round(255 * encoded(levels * gain)), np.uint8)
