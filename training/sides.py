"""Teaches the network of `calibration.detect.sides`, along a board's own axes and along others."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from calibration.arrays import Floats, Image
from calibration.detect import sides
from calibration.detect.sides import OFFSETS, SHEET, SIDES, Role
from calibration.detect.strips import COLUMNS, features, read_strip
from calibration.imaging import shrink
from calibration.numerics import directions
from scenes import Scene
from scenes.prints import Print
from training.cache import ROOT
from training.loop import Task
from training.strips import SEEDS, VALIDATION_SEEDS, StripNetwork, one_of, rendered, varied

AXIS_SD_RAD, OTHER_AXIS_RAD = 0.005, 0.05
WARP_SD = 0.003  # of a camera that is fitted to the rings alone
MIN_SEEN = 0.15  # of a line, in the picture


@dataclass(frozen=True, eq=False)
class Example:
    strip: Image
    rows: Floats  # (roles, sides); NaN where there is no line
    known: Floats  # (roles, sides): whether the side has that role
    is_back: Floats


def _lines_mm(design: Print, angle: float) -> dict[Role, float | None]:
    """The offsets of the lines whose normal has this angle."""
    turns = angle / math.tau * design.sides
    if not design.sides or abs(turns - round(turns)) * math.tau / design.sides > OTHER_AXIS_RAD:
        return dict.fromkeys(Role)
    side = round(angle / math.tau * SIDES) % SIDES
    edges = design.half_width_mm, design.back_mm, design.half_width_mm, design.front_mm
    lines: dict[Role, float | None] = {Role.EDGE: edges[side]}
    if design.game == "table":
        role = SHEET[side - 1]
        lines[role] = design.line_offsets_mm[role.name.lower()]
    return lines


def _example(scene: Scene, bgr: Image, axis: float, rng: np.random.Generator) -> Example:
    points, unit_mm = sides.strip_points(axis), scene.print.house_mm / 2
    squares = (points * points).sum(axis=-1).clip(max=9)
    warp = 1 + rng.normal(0, WARP_SD) * (squares - 1) + points @ rng.normal(0, WARP_SD, 2)
    points_mm = unit_mm * points * warp[..., None]
    strip = read_strip(bgr, scene.pixels(points_mm))
    rows, known = np.full((len(Role), SIDES), np.nan), np.zeros((len(Role), SIDES), np.float32)
    for side, angle in enumerate(sides.side_angles(axis).tolist()):
        columns = np.s_[:, side * COLUMNS : (side + 1) * COLUMNS]
        offsets_mm = (points_mm[columns] @ directions(angle)).mean(axis=1)
        for role, offset_mm in _lines_mm(scene.print, angle).items():
            row = float(OFFSETS.row(np.interp(offset_mm or np.inf, offsets_mm, OFFSETS.sampled)))
            known[role, side] = 1
            if 0 < row < OFFSETS.count - 1 and (strip[columns][round(row), :, 3] > 0).mean() > MIN_SEEN:
                rows[role, side] = row
    return Example(strip, rows, known, known[Role.BACK] * (known[Role.BACK].sum() == 1))


def examples(seed: int) -> list[Example]:
    scene, drawn = rendered(seed)
    if scene.group == "no house":
        return []
    rng, bgr = np.random.default_rng([seed, 2]), shrink(drawn.picture, 1).bgr
    axes = [math.tau * int(rng.integers(24)) / (scene.print.sides or 24) + rng.normal(0, AXIS_SD_RAD)]
    other = rng.choice([math.radians(scene.table.turn_deg), math.pi / 4, rng.uniform(0, math.tau)])
    if rng.random() < 0.4 and abs(math.remainder(other, math.pi / 2)) > OTHER_AXIS_RAD:
        axes.append(other)
    return [_example(scene, bgr, float(axis), rng) for axis in axes]


def sample_of(example: Example, rng: np.random.Generator) -> tuple[Floats, ...]:
    shift, mirror = int(rng.integers(-2, 3)), rng.choice([-1, 1])
    order = np.roll(np.arange(SIDES), rng.integers(SIDES))[::mirror]
    strip = varied(example.strip, shift, rng).reshape(OFFSETS.count, SIDES, COLUMNS, -1)[:, order, ::mirror]
    rows = [[one_of(row + shift, OFFSETS.count) for row in role] for role in example.rows[:, order]]
    return (
        features(np.ascontiguousarray(strip).reshape(example.strip.shape)),
        np.array(rows).transpose(2, 0, 1),
        example.known[:, order],
        example.is_back[order],
    )


def losses(outputs: Tensor, rows: Tensor, known: Tensor, is_back: Tensor) -> Tensor:
    whole = outputs.mean(dim=2, keepdim=True)
    logits = torch.cat([outputs[:, : len(Role)], whole[:, sides.ABSENT]], 2).transpose(1, 2)
    lines = (known * cross_entropy(logits, rows, reduction="none")).sum(dim=2).mean(dim=0)
    return torch.cat([lines / 2, cross_entropy(whole[:, sides.IS_BACK, 0], is_back)[None]])


TASK = Task(
    ROOT / "calibration/detect/sides.onnx",
    examples,
    SEEDS,
    VALIDATION_SEEDS,
    sample_of,
    partial(StripNetwork, sides.OUTPUTS, SIDES),
    losses,
    steps=10_000,
    batch=12,
)
