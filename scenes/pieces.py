"""Draws one solid and its shadows, on only the pixels that they cover."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scenes.camera import Camera
from scenes.colours import TEAM_PAINTS, Array, linear
from scenes.grid import Layer, Patch, Window
from scenes.scene import Light, Piece, Prop, Scene
from scenes.sheet import resting_plane
from scenes.solids import MISS, MUG, Solid, solid_of
from scenes.surfaces import Finish, shade

# A Fibonacci lattice: every sample has a row and a column of its own, and they balance about the middle.
_STEP = np.arange(-6, 7)
EDGE_SAMPLES = np.stack([_STEP, (_STEP * 8 + 6) % 13 - 6]) / 13
DRAFT_EDGE_SAMPLES = np.array([[-3, -1, 1, 3], [-1, 3, -3, 1]]) / 8
LAMP_SAMPLES = 16
DRAFT_LAMP_SAMPLES = 5
FEW_RAYS = 3500  # below this, sampling every pixel finely costs less than finding the edges first
CONTACT_DEPTH = 0.85  # the piece gives back some of the light that it hides


@dataclass(frozen=True)
class Placed:
    solid: Solid
    finish: Finish
    base_mm: Array  # the middle of its base
    world_from_own: Array
    ground_mm: Array  # the sheet beneath it
    ground_normal: Array

    def hulls(self) -> list[Array]:
        return [points @ self.world_from_own.T + self.base_mm for points in self.solid.hulls]


def _rotation(axis: Array | tuple[float, float, float], degrees: float) -> Array:
    return np.asarray(cv2.Rodrigues(np.asarray(axis, float) * np.radians(degrees))[0])


def draw_piece(scene: Scene, piece: Piece) -> Layer:
    shape = piece.shape
    ground, normal = resting_plane(scene.bulges, (piece.x_mm, piece.y_mm), 0.7 * shape.radius_mm)
    slope = _rotation((-normal[1], normal[0], 0), np.degrees(1))
    raised, tilt = np.radians([piece.raised_deg, piece.tilt_deg])
    lean = _rotation((np.sin(raised), -np.cos(raised), 0), piece.tilt_deg)
    turn = slope @ lean @ _rotation((0, 0, 1), piece.turn_deg)
    middle = ground + normal * (shape.radius_mm * abs(np.sin(tilt)) + shape.height_mm / 2 * abs(np.cos(tilt)))
    middle = middle + normal * piece.lift_mm
    if turn[:, 2] @ (scene.camera.position_mm - middle) < 0:  # a coin's two faces are alike
        turn = turn @ np.diag([1, -1, -1])
    width_px = shape.diameter_mm * scene.camera.px_per_mm(middle)
    finish = Finish(linear(piece.paint or TEAM_PAINTS[piece.colour]), shape, piece.look, width_px)
    placed = Placed(solid_of(shape), finish, middle - turn[:, 2] * shape.height_mm / 2, turn, ground, normal)
    layer = _draw(scene, placed, upright=not piece.tilt_deg)
    if shape.hole and not piece.tilt_deg:
        _light_hole(scene.camera, layer, ground, shape.hole * width_px / 2)
    return replace(layer, order=500 + piece.lift_mm, aloft=True) if piece.lift_mm else layer


def _light_hole(camera: Camera, layer: Layer, ground_mm: Array, radius_px: float) -> None:
    x, y = camera.project(ground_mm)
    for patch in (layer.shadow, layer.contact):
        if patch:
            rows, columns = np.ogrid[
                patch.window.top : patch.window.bottom, patch.window.left : patch.window.right
            ]
            patch.values[:] *= np.clip(np.hypot(columns - x, rows - y) / radius_px, 0, 1) ** 2


def draw_mug(scene: Scene, mug: Prop) -> Layer:
    base, turn = np.array([mug.x_mm, mug.y_mm, 0]), _rotation((0, 0, 1), mug.heading_deg)
    return _draw(
        scene, Placed(MUG, Finish(linear(mug.colour), None), base, turn, base, turn[:, 2]), upright=True
    )


def _draw(scene: Scene, placed: Placed, upright: bool) -> Layer:
    camera = scene.camera
    if camera.px_per_mm(placed.base_mm) < 0:  # behind it
        return Layer(0, None, None)
    # Of two like solids on a plane, the one further from the camera's foot can never hide the other.
    order = -float(np.linalg.norm(placed.base_mm[:2] - camera.position_mm[:2])) + (0 if upright else 100)
    body = _body(camera, scene.light, placed, scene.draft)
    if scene.draft and not scene.bulges and abs(placed.base_mm[2]) < 1e-6 and upright:
        shadow, contact = _shadows_on_button(camera, scene.light, placed.solid)
        moved = _moved_on_board(camera, placed)
        return Layer(order, body, _warped(shadow, moved, camera), _warped(contact, moved, camera))
    contact = _contact(camera, placed) if upright or placed.world_from_own[2, 2] > 0.98 else None
    shadow = _shadow(camera, scene.light, placed, DRAFT_LAMP_SAMPLES if scene.draft else LAMP_SAMPLES)
    return Layer(order, body, shadow, contact)


@lru_cache(maxsize=8)
def _shadows_on_button(camera: Camera, light: Light, solid: Solid) -> tuple[Patch | None, Patch | None]:
    """A draft moves these to each piece of that shape, whichever way it is turned."""
    placed = Placed(solid, Finish(np.zeros(3), None), np.zeros(3), np.eye(3), np.zeros(3), np.eye(3)[2])
    return _shadow(camera, light, placed, LAMP_SAMPLES), _contact(camera, placed)


def _moved_on_board(camera: Camera, placed: Placed) -> Array:
    """The homography of the picture that takes the button to the solid's place."""
    square = np.array([[-20.0, -20, 0], [20, -20, 0], [20, 20, 0], [-20, 20, 0]])
    before, after = camera.project(np.array([square, square + placed.ground_mm])).astype(np.float32)
    return cv2.getPerspectiveTransform(before, after)


def _warped(patch: Patch | None, homography: Array, camera: Camera) -> Patch | None:
    if patch is None:
        return None
    (rows, columns), old = patch.window.shape, patch.window
    from_patch = homography @ np.array([[1, 0, old.left], [0, 1, old.top], [0, 0, 1]])
    corners = np.array([[[0.0, 0], [columns, 0], [columns, rows], [0, rows]]])
    window = Window.around(cv2.perspectiveTransform(corners, from_patch), 0, camera.size)
    if window.empty:
        return None
    into_window = np.array([[1, 0, -window.left], [0, 1, -window.top], [0, 0, 1]]) @ from_patch
    return Patch(window, cv2.warpPerspective(patch.values, into_window, window.shape[::-1]))


def _body(camera: Camera, light: Light, placed: Placed, draft: bool) -> Patch | None:
    outline = camera.project(np.vstack(placed.hulls()))
    samples = DRAFT_EDGE_SAMPLES if draft else EDGE_SAMPLES
    margin = (1 if draft else 2) + 0.02 * min(float(np.ptp(outline, axis=0).max()), 1e5)
    window = Window.around(outline, margin, camera.size)
    if window.empty:
        return None
    own_from_world, solid = placed.world_from_own.T, placed.solid
    origin = own_from_world @ (camera.position_mm - placed.base_mm)

    def trace(x: Array, y: Array) -> tuple[Array, Array]:
        rays = own_from_world @ camera.rays(x + window.left, y + window.top)
        hits = solid.meet(origin, rays, np.float32 if draft else np.float64)
        met = hits.part != MISS
        return np.vstack(
            [shade(solid, placed.finish, hits, rays, light, own_from_world) * met, met]
        ), hits.part

    def sampled(x: Array, y: Array) -> Array:
        seen, _ = trace((x + samples[0, :, None]).ravel(), (y + samples[1, :, None]).ravel())
        return np.asarray(seen.reshape(4, -1, len(x)).mean(1).T)

    wanted = np.zeros(window.shape, np.uint8)
    hull = cv2.convexHull(np.round(outline - (window.left, window.top)).astype(np.int32))
    cv2.fillConvexPoly(wanted, hull, (1,))
    cv2.polylines(wanted, [hull], True, (1,), 2 * int(margin))
    rows, columns = np.nonzero(wanted)
    if not len(rows):
        return None
    values, parts = np.zeros((*window.shape, 4), np.float32), np.zeros(window.shape, np.uint8)
    strength = np.append(light.colour * light.strength(placed.base_mm[:1], placed.base_mm[1:2]), 1)
    if draft and len(rows) * samples.shape[1] < FEW_RAYS:
        values[rows, columns] = sampled(columns, rows) * strength
        return Patch(window, values)
    seen, part = trace(columns, rows)
    if solid.smooth:
        part = np.where((part != MISS) & (part < solid.bands - 1), 0, part)
    if draft:  # only the outline is sampled finely
        part = np.minimum(part, 0)
    values[rows, columns], parts[rows, columns] = seen.T, part + 1

    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    rows, columns = np.nonzero(cv2.morphologyEx(parts, cv2.MORPH_GRADIENT, cross))
    if len(rows):
        values[rows, columns] = sampled(columns, rows)
    values *= strength
    return Patch(window, values)


def _shadow(camera: Camera, light: Light, placed: Placed, samples: int) -> Patch | None:
    """The mean of the sharp shadows cast by points spread over the lamp."""
    lamp, normal = light.toward_lamp, placed.ground_normal
    azimuth = np.radians(light.azimuth_deg)
    side = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    index = np.arange(samples)[:, None]
    spread = np.tan(np.radians(light.softness_deg))
    angle, out = index * np.pi * (3 - np.sqrt(5)), spread * np.sqrt((index + 0.5) / samples)
    lamps = lamp + out * (np.cos(angle) * side + np.sin(angle) * np.cross(lamp, side))
    runs = lamps / np.maximum(lamps @ normal, 0.15)[:, None]
    outlines = []
    for points in placed.hulls():
        outline = camera.project(points - ((points - placed.ground_mm) @ normal)[:, None] * runs[:, None])
        inward = outline.mean(1, keepdims=True) - outline  # OpenCV's fill is half a pixel too generous
        outlines.append(outline + 0.5 * inward / np.sqrt((inward**2).sum(2, keepdims=True) + 1e-9))
    blur = 0.4 + 0.13 * spread * placed.solid.profile[:, 1].max() * camera.px_per_mm(placed.base_mm) / lamp[2]
    window = Window.around(np.concatenate(outlines, 1), 3 * blur, camera.size)
    if window.empty:
        return None
    step = max(1, int(blur / 1.2))  # a soft shadow is drawn small
    shape = (-(-window.shape[0] // step), -(-window.shape[1] // step))
    fixed = [
        (((part - (window.left, window.top) + 0.5) / step - 0.5) * 16).astype(np.int32) for part in outlines
    ]
    count = np.zeros(shape, np.uint8)
    for sample in range(samples):
        hidden = np.zeros(shape, np.uint8)
        for part in fixed:
            cv2.fillConvexPoly(hidden, cv2.convexHull(part[sample]), (1,), shift=4)
        count += hidden
    small = cv2.GaussianBlur(count.astype(np.float32) / samples, (0, 0), blur / step)
    return Patch(window, cv2.resize(small, None, fx=step, fy=step)[: window.shape[0], : window.shape[1]])


def _contact(camera: Camera, placed: Placed) -> Patch | None:
    distances, hidden = placed.solid.sky_hidden
    ring = np.linspace(0, 2 * np.pi, 16)
    reach = placed.ground_mm + distances[-1] * np.stack([np.cos(ring), np.sin(ring), 0 * ring], 1)
    window = Window.around(camera.project(reach), 2, camera.size)
    if window.empty:
        return None
    rays, offset = camera.rays(*window.cells()), camera.position_mm - placed.ground_mm
    length = -(offset @ placed.ground_normal) / np.tensordot(placed.ground_normal, rays, 1)
    distance = np.sqrt(((offset[:, None, None] + length * rays) ** 2).sum(0))
    steps = 1024
    table = CONTACT_DEPTH * np.interp(np.linspace(0, distances[-1], steps), distances, hidden)
    index = window.spread(np.minimum(distance / distances[-1], 1) * (steps - 1) + 0.5).astype(np.intp)
    return Patch(window, table.astype(np.float32)[index])
