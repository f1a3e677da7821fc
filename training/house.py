"""Teaches the network of `calibration.detect.house`, on the circles that the search really proposes."""

from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from calibration.arrays import Floats, Image, Point
from calibration.detect import house
from calibration.detect.arcs import FAINT, find_arcs
from calibration.detect.concentric import ConcentricCircles, group_arcs
from calibration.detect.house import RADII
from calibration.detect.strips import COLUMNS, features
from calibration.imaging import Thumbnail, in_picture, sample, shrink
from calibration.numerics import circle_points
from scenes import Label, Scene
from training.cache import ROOT
from training.loop import Task
from training.strips import SEEDS, VALIDATION_SEEDS, StripNetwork, one_of, rendered, spread, varied

PROPOSALS = 5
ON_THE_HOUSE, OFF_THE_HOUSE = 0.028, 0.07  # of its radius: how far the outer ring strays from one row
MIN_SEEN = 0.12  # of a ring
FAINTEST, BOLD = 4, 45  # levels between two bands; short of bold, a ring's outline is what marks it
MIDDLE = 0.3  # house radii
SMALLEST_PX = 12  # radius


@dataclass(frozen=True, eq=False)
class Example:
    """Marks are given as rows. Without a house, there is only the strip."""

    strip: Image
    outer: float = np.nan
    steps: tuple[float, ...] = ()
    strokes: tuple[float, ...] = ()
    board_end: float = np.nan
    round_board: bool = False
    centre_hidden: bool = False


def _circle_px(scene: Scene, radius_mm: float) -> Floats:
    return scene.pixels(circle_points(COLUMNS, radius_mm))


def _stray(scene: Scene, circles: ConcentricCircles, button_mm: Point = (0, 0)) -> float:
    rings_mm = (circle_points(COLUMNS, share * scene.print.house_mm / 2) for share in (1, 0.5))
    outer, inner = (circles.polar(scene.pixels(ring_mm + button_mm))[0] for ring_mm in rings_mm)
    return float(max(outer.std(), inner.std()) / outer.mean())


def _labelled_house(scene: Scene, labels: Image, thumbnail: Thumbnail, circles: ConcentricCircles) -> Example:
    design, size = scene.print, max(labels.shape)

    def row(radius_mm: float) -> float:
        return float(RADII.row(np.median(circles.polar(_circle_px(scene, radius_mm))[0]) / size))

    def share(radius_mm: float, *kinds: Label) -> float:
        pixels = _circle_px(scene, radius_mm)
        return float(
            (np.isin(sample(labels, pixels[None], 0)[0], kinds) & in_picture(labels.shape, pixels)).mean()
        )

    steps, strokes, outside = [], [], design.paper
    for radius_mm, colour in design.rings:
        contrast, outside = np.abs(np.subtract(colour, outside)).max(), colour
        if share(radius_mm, Label.BARE) > MIN_SEEN:
            if design.ring_outline_mm and contrast < BOLD:
                strokes.append(row(radius_mm - design.ring_outline_mm / 2))
            elif contrast > FAINTEST:
                steps.append(row(radius_mm))
    end_mm = min(design.half_width_mm, design.back_mm)
    ends = end_mm < 3 * design.house_mm and share(end_mm, Label.BARE) > MIN_SEEN
    covered = [share(part * MIDDLE * design.house_mm / 2, Label.OBJECT, Label.HAND) for part in (0.5, 1)]
    return Example(
        house.unrolled(thumbnail.bgr, circles),
        row(design.house_mm / 2 - design.ring_outline_mm / 2),
        tuple(steps),
        tuple(strokes),
        row(end_mm) if ends else np.nan,
        ends and design.sides == 0,
        min(covered) > 0.6,
    )


def examples(seed: int) -> list[Example]:
    """Of a board, the circles on its house and some that are not; of anything else, all."""
    scene, drawn = rendered(seed)
    has_house, rng = scene.group != "no house", np.random.default_rng([seed, 1])
    thumbnail = shrink(drawn.picture, 1)
    arcs = find_arcs(thumbnail.bgr, rng.choice([1, 1, FAINT]))
    found: list[Example] = []
    for circles, _ in islice(group_arcs(arcs, np.zeros(len(arcs.lengths), bool)), PROPOSALS):
        stray = _stray(scene, circles) if has_house else np.inf
        if any(_stray(scene, circles, button) < OFF_THE_HOUSE for button in scene.print.other_houses_mm):
            continue
        if stray < ON_THE_HOUSE and sum(bool(one.steps + one.strokes) for one in found) < 2:
            one = _labelled_house(scene, drawn.labels, thumbnail, circles)
            large = RADII.distance(one.outer) * max(drawn.labels.shape) > SMALLEST_PX
            found += [one] * bool(large and len(one.steps + one.strokes) > 1)
        elif stray > OFF_THE_HOUSE and rng.random() < (0.25 if has_house else 0.8 ** (2 * len(found))):
            found.append(Example(house.unrolled(thumbnail.bgr, circles)))
    return found


def sample_of(example: Example, rng: np.random.Generator) -> tuple[Floats, ...]:
    shift = int(rng.integers(-10, 11))
    strip = np.roll(varied(example.strip, shift, rng), rng.integers(COLUMNS), axis=1)[
        :, :: rng.choice([-1, 1])
    ]
    marks = np.array([spread(np.add(rows, shift), RADII.count) for rows in (example.steps, example.strokes)])
    return (
        features(np.ascontiguousarray(strip)),
        one_of(example.outer + shift, RADII.count),
        marks.clip(0, 1),
        one_of(example.board_end + shift, RADII.count),
        np.array([example.round_board, example.centre_hidden], np.float32),
    )


def losses(outputs: Tensor, outer: Tensor, marks: Tensor, end: Tensor, flags: Tensor) -> Tensor:
    rows, is_house = outputs[..., 0], 1 - outer[:, -1]
    whole = rows.mean(dim=2)

    def choice(among: int, none: int, truth: Tensor) -> Tensor:
        return cross_entropy(torch.cat([rows[:, among], whole[:, none, None]], 1), truth, reduction="none")

    def each(logits: Tensor, truth: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(logits, truth, reduction="none").flatten(1).sum(dim=1)

    parts = (
        2 * choice(house.OUTER, house.NO_HOUSE, outer),
        0.5 * is_house * each(rows[:, [house.STEP, house.STROKE]], marks),
        0.3 * is_house * choice(house.BOARD_END, house.NO_BOARD_END, end),
        is_house * each(whole[:, [house.ROUND_BOARD, house.CENTRE_HIDDEN]], flags),
    )
    return torch.stack(parts).mean(dim=1)


TASK = Task(
    ROOT / "calibration/detect/house.onnx",
    examples,
    SEEDS,
    VALIDATION_SEEDS,
    sample_of,
    partial(StripNetwork, house.OUTPUTS),
    losses,
    steps=12_000,
    batch=24,
)
