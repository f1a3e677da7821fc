"""The empty board and the table, in linear light.

A cell that no printed edge comes near takes one colour. In the others, each pixel's coverage follows from its
distance to the edge.
"""

from functools import lru_cache

import cv2
import numpy as np

from scenes.colours import Array, linear
from scenes.decals import print_decal
from scenes.grid import CELL_PX, Window, enlarge
from scenes.marks import Mark, turned
from scenes.prints import Print, Texture
from scenes.scene import Scene, Table
from scenes.sheet import meet_sheet

TEXTURE_PX = 512
GLARE_SPREAD = 0.004  # of 1 - cos(the half-way vector's tilt): a patch about 10 degrees in radius
WEAVE_MM = 0.45


def draw_ground(scene: Scene) -> Array:
    camera, light = scene.camera, scene.light
    window = Window(0, 0, *camera.size)
    rays = camera.rays(*window.cells())
    u, v, height = (part.astype(np.float32) for part in meet_sheet(scene.bulges, camera.position_mm, rays))
    x, y = scene.print.as_drawn(u, v)
    fine_x, fine_y = enlarge(x), enlarge(y)
    *inks, bare = _printed(scene.print, x, y, fine_x, fine_y)

    normal = _normals(u, v, height) if scene.bulges else np.array([0.0, 0, 1])[:, None, None]
    lamp = light.toward_lamp
    facing = np.maximum(np.tensordot(lamp, normal, 1), 0) / lamp[2]
    lit = enlarge(light.strength(u, v) * (light.ambient + (1 - light.ambient) * facing))
    if scene.print.weave:
        threads = _sample(_noise(0.8, 0.8), fine_x / WEAVE_MM, fine_y / WEAVE_MM)
        lit *= 1 + scene.print.weave * threads
    shine = None
    if light.glare:
        half_way = lamp[:, None, None] - rays
        aligned = (half_way * normal).sum(0) / np.sqrt((half_way**2).sum(0))
        shine = enlarge(light.glare / (1 + (1 - aligned) / GLARE_SPREAD) ** 2) * (1 - 0.7 * bare)

    pattern = _table_pattern(scene.table, x, y)
    pattern *= bare
    first, second = (linear(colour) for colour in scene.table.colours)
    for channel, ink in enumerate(inks):
        cv2.scaleAdd(bare, float(first[channel]), ink, ink)
        cv2.scaleAdd(pattern, float(second[channel] - first[channel]), ink, ink)
    for decal in scene.print.decals:
        print_decal([window.crop(ink) for ink in inks], decal, camera)
    if scene.print.texture:
        _weather(inks, scene.print.texture, fine_x, fine_y, 1 - bare)
    for channel, ink in enumerate(inks):
        ink *= lit
        if shine is not None:
            ink += shine
        ink *= light.colour[channel]
    return cv2.merge([window.crop(ink) for ink in inks])


def _weather(inks: list[Array], texture: Texture, x: Array, y: Array, paper: Array) -> None:
    """Adds the material's pattern to the planes of reflectance."""
    start_x, start_y, mottle_mm, speck_mm = (
        np.random.default_rng(texture.seed).uniform((-60, -60, 0.3, 0.7), (60, 60, 3, 1.6)).tolist()
    )
    x, y = turned(x, y, (start_x, start_y), texture.turn_deg)
    specks = _sample(_noise(0.8, 0.8), x / speck_mm + 256, y / speck_mm + 256)
    threads = np.sin(x * (2 * np.pi / texture.pitch_mm) + 0.6 * specks) + 0.5 * specks
    x, y = (side[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX] for side in (x, y))
    mottle = enlarge(_sample(_noise(9, 9), x / mottle_mm, y / mottle_mm))
    grain = enlarge(_sample(_noise(40, 3), x / 2, y / mottle_mm * 1.5))
    gain = 1 + paper * (texture.twill * threads + texture.mottle * mottle + texture.grain * grain)
    patches = enlarge(np.maximum(_sample(_noise(9, 9), x / 9, y / 9) + 0.5, 0))
    sheen = texture.sheen * paper * patches * np.maximum(specks + 0.5 * threads - 0.4, 0) ** 2
    for ink in inks:
        ink *= gain
        ink += sheen


def _normals(u: Array, v: Array, height: Array) -> Array:
    down, right = np.gradient(np.stack([u, v, height]), axis=(1, 2))
    normal = np.cross(down, right, axis=0)
    return np.asarray(normal / (np.sqrt((normal**2).sum(0)) + 1e-12))


def _printed(design: Print, x: Array, y: Array, fine_x: Array, fine_y: Array) -> list[Array]:
    """Three planes of reflectance, and one of how much bare table shows."""
    (x_down, x_right), (y_down, y_right) = np.gradient(x), np.gradient(y)
    reach = 0.9 * np.sqrt(np.maximum(x_down**2 + y_down**2, x_right**2 + y_right**2))
    # The table is the last mark, so that nothing is printed beyond the paper.
    marks = [*design.marks(), Mark(design.outline, design.paper)]
    colours = [design.paper, *(mark.colour for mark in marks[:-1])]
    palette = np.array([*([*linear(colour), 0] for colour in colours), [0, 0, 0, 1]], np.float32)

    topmost, edges = np.zeros(x.shape, np.intp), []
    for number, mark in enumerate(marks, 1):
        distance, half_line = mark.line(x, y)
        if half_line:
            distance = np.abs(distance) - half_line
        elif number == len(marks):
            distance = -distance
        topmost[distance <= -reach] = number
        edges.append(np.abs(distance) < reach)
    edges = [near & (topmost < number) for number, near in enumerate(edges, 1)]
    rows, columns = np.nonzero(np.logical_or.reduce(edges))

    def blocks(fine: Array) -> Array:
        return fine.reshape(x.shape[0], CELL_PX, x.shape[1], CELL_PX).transpose(0, 2, 1, 3)

    at_x, at_y = blocks(fine_x)[rows, columns], blocks(fine_y)[rows, columns]
    steps = [part[rows, columns, None, None] / CELL_PX for part in (x_right, y_right, x_down, y_down)]
    mixed = np.empty((4, *at_x.shape), np.float32)
    mixed[:] = palette[topmost[rows, columns]].T[..., None, None]
    for number, (mark, near) in enumerate(zip(marks, edges, strict=True), 1):
        which = np.flatnonzero(near[rows, columns])
        cover = _coverage(mark, at_x[which], at_y[which], [step[which] for step in steps])
        cover = 1 - cover if number == len(marks) else cover
        under = mixed[:, which]
        mixed[:, which] = under + cover * (palette[number, :, None, None, None] - under)

    planes = [enlarge(palette[:, channel][topmost], cv2.INTER_NEAREST) for channel in range(4)]
    for plane, values in zip(planes, mixed, strict=True):
        blocks(plane)[rows, columns] = values
    return planes


def _coverage(mark: Mark, x: Array, y: Array, steps: list[Array]) -> Array:
    """The share of each pixel under the mark. `steps` are the millimetres of one pixel right and one down."""
    nudge = 0.05
    distance, half_line = mark.line(x, y)
    right = mark.line(x + nudge * steps[0], y + nudge * steps[1])[0] - distance
    down = mark.line(x + nudge * steps[2], y + nudge * steps[3])[0] - distance
    least = 0.5 * np.sqrt(np.minimum(steps[0] ** 2 + steps[1] ** 2, steps[2] ** 2 + steps[3] ** 2)) + 1e-6
    mm_per_px = np.maximum(np.sqrt(right**2 + down**2) / nudge, least)
    cover = np.clip(0.5 + (half_line - distance) / mm_per_px, 0, 1)
    return np.asarray(cover - np.clip(0.5 - (half_line + distance) / mm_per_px, 0, 1) if half_line else cover)


@lru_cache(maxsize=8)
def _noise(blur_x: float, blur_y: float) -> Array:
    """Smooth noise of unit spread that tiles."""
    frequency = 2 * np.pi * np.fft.fftfreq(TEXTURE_PX)
    keep = np.exp(-0.5 * ((frequency * blur_x) ** 2 + (frequency[:, None] * blur_y) ** 2))
    white = np.random.default_rng(1).normal(size=keep.shape)
    smooth = np.fft.ifft2(np.fft.fft2(white) * keep).real
    return np.asarray(smooth / smooth.std(), np.float32)


def _sample(texture: Array, x: Array, y: Array) -> Array:
    return cv2.remap(texture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def _table_pattern(table: Table, x: Array, y: Array) -> Array:
    """The share of the table's second colour in each pixel."""
    along, across = turned(np.clip(x, -9e3, 9e3), np.clip(y, -9e3, 9e3), (0, 0), table.turn_deg)
    if table.kind == "checked":
        first, second = (
            np.clip(enlarge(0.25 + 3 * np.sin(np.pi / table.pitch_mm * side)), 0, 0.5)
            for side in (along, across)
        )
        return np.asarray(first + second)
    if table.kind == "plain":
        return enlarge(0.5 + 0.15 * _sample(_noise(9, 9), along / 3, across / 3))
    wander = 4 * _sample(_noise(9, 9), along / 14, across / 5)
    broad = _sample(_noise(40, 3), along / 3, (across + wander) / 2.5)
    fine = _sample(_noise(40, 3), along * 0.8 + 99, (across + wander) * 2.2)
    return enlarge(np.clip(0.5 + 0.2 * broad + 0.14 * fine, 0, 1))
