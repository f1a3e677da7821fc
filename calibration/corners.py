"""Finds the starting areas in the corners of a coin board."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Image
from calibration.edges import measure_step, seek, step_weights
from calibration.layout import Area, Line
from calibration.sampling import LINEAR, directions, in_picture, length, median, sample
from calibration.view import View

RAYS = 20
SMALLEST = 0.2  # house radii; a smaller area could not hold a coin
LEAST_STEP = 22.0  # levels
LEAST_RAYS = 0.55  # of those in the picture must cross the marking
BEYOND = 3.0  # how far the polygon reaches past the board
HIDDEN_SD = 0.01  # of an area that is covered, and copied from the other corners


@dataclass(frozen=True)
class Form:
    """The marking is a curve of constant `power`-norm about a point `inset` from both edges."""

    power: float
    inset: float

    def rays(self, angles: Floats) -> Floats:
        """From that point to the curve of size 1, in the corner's own axes."""
        unit = np.abs(directions(angles))
        rays: Floats = unit / ((unit**self.power).sum(axis=1, keepdims=True)) ** (1 / self.power)
        return rays


ARC, DIAGONAL, SQUARE = 2.0, 1.0, 200.0
FORMS = (
    Form(ARC, 0),
    Form(DIAGONAL, 0),
    Form(SQUARE, 0),
    *(Form(ARC, inset) for inset in (0.07, 0.14, 0.24)),
)
_ANGLES = np.radians(np.linspace(7, 83, RAYS))


@dataclass(frozen=True, eq=False)
class Corner:
    point: Floats
    inward: Floats  # (2, 2): the corner's own axes, along the two edges

    def to_board(self, form: Form, local: Floats) -> Floats:
        points: Floats = self.point + (local + form.inset) @ self.inward
        return points


@dataclass(frozen=True, eq=False)
class Marking:
    form: Form
    size: float
    change: Floats  # of the colour, going from the bare board into the marking
    merit: float


def find_corners(bgr: Image, view: View, edges: Sequence[Line], blur_px: float) -> tuple[Area, ...]:
    corners = _corners(edges)
    markings = [_search(view, corner, FORMS[:1]) for corner in corners]
    if not any(marking and marking.merit > 0.85 for marking in markings):
        markings = [_search(view, corner, FORMS) for corner in corners]
    seen = sorted((marking for marking in markings if marking), key=lambda marking: -marking.merit)
    if not seen:
        return ()
    best = seen[0]
    agreeing = [m for m in seen if m.form.power == best.form.power and abs(_depth(m) - _depth(best)) < 0.06]
    if len(agreeing) < 2 and best.merit < 0.8:
        return ()
    areas = []
    for corner, marking in zip(corners, markings, strict=True):
        if marking and marking in agreeing:
            areas.append(_measure(bgr, view, corner, marking, blur_px))
        elif len(agreeing) >= 2 and not _plainly_bare(view, corner, best):
            areas.append(_area(corner, best.form, np.array([best.size, 0, 0]), HIDDEN_SD))
    return tuple(areas)


def _depth(marking: Marking) -> float:
    return marking.size + 1.41 * marking.form.inset


def _corners(edges: Sequence[Line]) -> list[Corner]:
    """An edge that was not seen is taken to mirror its opposite, or else to make the board square."""
    if not edges:
        return []
    first = np.arctan2(edges[0].normal[1], edges[0].normal[0])
    normals = directions(first + np.arange(4) * np.pi / 2)
    offsets = np.zeros(4)
    for edge in edges:
        side = int(np.argmax(normals @ edge.normal))
        normals[side], offsets[side] = edge.normal, edge.offset
    offsets = np.where(offsets > 0, offsets, np.roll(offsets, 2))
    offsets = np.where(offsets > 0, offsets, offsets.max())
    pairs = [[side - 1, side] for side in range(4)]
    return [Corner(np.linalg.solve(normals[pair], offsets[pair]), -normals[pair]) for pair in pairs]


def _search(view: View, corner: Corner, forms: Sequence[Form]) -> Marking | None:
    """The largest curve along which the bare board gives way to one other colour."""
    best = None
    room = float(length(corner.point))
    sizes = np.arange(min(room - 0.7, 1.4), SMALLEST, -view.step)
    for form in forms if len(sizes) > 8 else ():
        points = corner.to_board(form, sizes[:, None, None] * form.rays(_ANGLES))
        pixels = view.small.from_full(view.camera.to_image(points))
        colours = sample(view.small.bgr, pixels)
        seen = in_picture(view.small.bgr.shape, pixels) & (length(points) > 1.03)
        valid = seen[3:] & seen[:-3]
        changes = colours[3:].astype(np.float32) - colours[:-3]
        steps = length(changes) * valid
        shares = (steps > LEAST_STEP).sum(axis=1) / np.maximum(valid.sum(axis=1), 0.45 * RAYS)
        for row in np.flatnonzero(shares >= LEAST_RAYS)[:8]:
            row += int(np.argmax(steps[row : row + 3].sum(axis=1)))
            crossing = steps[row] > LEAST_STEP
            change = median(changes[row, crossing])
            alike = length(changes[row] - change) < 0.5 * length(change)
            merit = float(
                (alike & crossing & view.bare(colours[row])).sum() / max(valid[row].sum(), 0.45 * RAYS)
            )
            if merit >= LEAST_RAYS:
                if best is None or merit > best.merit + 0.05:
                    best = Marking(form, float(sizes[row] - 1.5 * view.step), change, merit)
                break
    return best


def _plainly_bare(view: View, corner: Corner, marking: Marking) -> bool:
    """Some boards have only two areas."""
    local = (marking.size - 1.5 * view.step) * marking.form.rays(_ANGLES)
    pixels = view.pixels(corner.to_board(marking.form, local))
    seen = in_picture(view.small.bgr.shape, pixels)
    return bool(not seen.any() or view.bare(sample(view.small.bgr, pixels[None])[0])[seen].mean() > 0.85)


def _measure(bgr: Image, view: View, corner: Corner, marking: Marking, blur_px: float) -> Area:
    """Refine in the full picture; the size may vary smoothly with the angle, as when the centre is off."""
    form, camera = marking.form, view.camera
    angles = np.radians(np.linspace(6, 84, 2 * RAYS))
    rays = form.rays(angles)
    ends = (form.rays(angles + 1e-3) * marking.size, rays * marking.size, rays * marking.size * 0.99)
    ahead, pixels, inner = camera.to_image(corner.to_board(form, np.array(ends)))
    normals = (ahead - pixels)[:, ::-1] * (-1, 1)
    normals *= (np.sign(((inner - pixels) * normals).sum(axis=1)) / length(normals))[:, None]
    changes = np.broadcast_to(marking.change, (len(pixels), 3))
    pixels = seek(bgr, pixels, normals, changes, 3 * view.small.scale, max(1, 0.8 * blur_px))
    paper = np.full(3, 200.0)
    weights = step_weights(LINEAR[np.clip(paper + marking.change, 0, 255).astype(int)] - LINEAR[200])
    crossed = measure_step(
        bgr, pixels, normals, np.broadcast_to(weights, (len(pixels), 3)), round(2.5 * blur_px)
    )
    # A thin stroke has no plateau to measure a step against.
    solid = length(crossed.after - crossed.before) > 0.15 * length(crossed.before)
    pixels = np.where((crossed.found & solid)[:, None], crossed.pixels, pixels)
    local = np.abs((camera.to_board(pixels) - corner.point) @ np.linalg.inv(corner.inward) - form.inset)
    sizes = length(local) / length(form.rays(np.arctan2(local[:, 1], local[:, 0])))
    terms, seen = _terms(angles), in_picture(bgr.shape, pixels, 3)
    pixel = 1 / camera.house_radius_px
    fitted = np.array([float(median(sizes[seen])) if seen.any() else marking.size, 0, 0])
    for spread in (4 * pixel, 2 * pixel, pixel):
        weighted = terms.T * seen / (1 + ((sizes - terms @ fitted) / spread) ** 2) ** 2
        damping = np.diag([1e-6, 0.02, 0.02])
        fitted += np.linalg.solve(
            weighted @ terms + damping, weighted @ (sizes - terms @ fitted) - damping @ fitted
        )
    scatter = float(median(np.abs(sizes - terms @ fitted)[seen])) if seen.any() else HIDDEN_SD
    return _area(corner, form, fitted, float(np.hypot(0.6 * blur_px * pixel, 1.5 * scatter)))


def _terms(angles: Floats) -> Floats:
    return np.column_stack([np.ones(len(angles)), np.sin(angles - np.pi / 4), 1 - np.cos(angles - np.pi / 4)])


def _area(corner: Corner, form: Form, sizes: Floats, sd: float) -> Area:
    angles = np.linspace(0, np.pi / 2, {ARC: 19, DIAGONAL: 2, SQUARE: 3}[form.power])
    curve = form.rays(angles) * (_terms(angles) @ sizes)[:, None]
    first, last = curve[0], curve[-1]
    if form.power == DIAGONAL:
        across = (first - last) / length(first - last) * BEYOND
        curve = np.array([first + across, last - across])
    else:
        curve = np.vstack([(first[0], -BEYOND), curve, (-BEYOND, last[1])])
    outline = corner.to_board(form, np.vstack([curve, (-BEYOND, -BEYOND)]))
    return Area(tuple((x, y) for x, y in outline.tolist()), sd)
