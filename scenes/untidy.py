"""Makes a tidy end untidy, or plays it with real coins."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scenes.colours import METALS
from scenes.marks import Point
from scenes.prints import Game, Print
from scenes.random_clutter import placed, random_decal, random_form, random_glare, random_shadow
from scenes.random_ends import CLEAR_OF_LINES_MM, TRIES, polar_point
from scenes.random_pieces import MIN_SIZE_SHARE, any_seed, coin_look, coin_shape, laid_on, metal_coin
from scenes.random_prints import choose
from scenes.scene import Form, Piece, Scene
from scenes.scoring import outcome, play_margin_mm

COIN_SETS = ("painted", "metal", "change")
METAL_TEAMS = {("copper", "gold"): 2.0, ("copper", "silver"): 2.0, ("gold", "silver"): 1.0}
COVERS = dict.fromkeys(("polygon", "card", "disc", "glass", "rod", "key", "crumpled", "crisp"), 1.0)
MAX_REACH = 1.42  # of a form from its middle, in units of its size: a square's corner


def with_real_coins(rng: Generator, design: Print, pieces: Sequence[Piece], kind: str) -> tuple[Piece, ...]:
    """The same end with used coins. Only `change` has mixed sizes, sides, holes and two-metal coins."""
    change, spread, coins = kind == "change", rng.uniform(0.15, 0.55), []
    for piece in pieces:
        coin = replace(piece, shape=replace(piece.shape, metallic=piece.colour in METALS))
        if change:
            diameter = piece.shape.diameter_mm * rng.uniform(MIN_SIZE_SHARE, 1)
            smaller = replace(coin, shape=coin_shape(rng, diameter, metallic=coin.shape.metallic, odd=0.2))
            side = math.copysign(1, play_margin_mm(design, piece))
            coin = smaller if side * play_margin_mm(design, smaller) > CLEAR_OF_LINES_MM else coin
        if coin.shape.metallic:
            coins.append(metal_coin(rng, coin, spread, two_metal=0.08 * change))
        else:
            coins.append(replace(coin, look=coin_look(rng, spread)))
    return tuple(coins)


def _deciders(design: Print, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces that count, and the next one in play."""
    result = outcome(design, pieces)
    playing = (piece for piece, in_play in zip(pieces, result.in_play, strict=True) if in_play)
    return sorted(playing, key=lambda piece: piece.distance_mm)[: result.points + 1]


def _clear_of(pieces: Sequence[Piece], at_mm: Point, radius_mm: float) -> bool:
    return all(math.dist(at_mm, (p.x_mm, p.y_mm)) > radius_mm + p.shape.radius_mm for p in pieces)


def with_overlap(
    rng: Generator, design: Print, pieces: tuple[Piece, ...], names: list[str]
) -> tuple[tuple[Piece, ...], list[str]]:
    """Lays one coin on another that decides the score, if `names` ask for it. Without room, they change."""
    if "overlap" not in names:
        return pieces, names
    deciders = _deciders(design, pieces)
    for _ in range(TRIES if deciders and len(pieces) > 1 else 0):
        under, upper = deciders[rng.integers(len(deciders))], pieces[rng.integers(len(pieces))]
        rest = [piece for piece in pieces if piece not in (under, upper)]
        apart = (under.shape.radius_mm + upper.shape.radius_mm) / 2 * rng.uniform(0.6, 1.9)
        moved = laid_on(upper, under, apart, rng.uniform(0, math.tau))
        free = _clear_of(rest, (moved.x_mm, moved.y_mm), moved.shape.radius_mm)
        if upper is not under and free and play_margin_mm(design, moved) > CLEAR_OF_LINES_MM:
            return tuple(moved if piece is upper else piece for piece in pieces), names
    return pieces, [name for name in names if name != "overlap"] or ["near"]


def _piece_radius_mm(scene: Scene) -> float:
    return max((piece.shape.radius_mm for piece in scene.pieces), default=0.065 * scene.print.house_mm)


def _by_a_decider(rng: Generator, scene: Scene, within_mm: float) -> Point:
    places = [(piece.x_mm, piece.y_mm) for piece in _deciders(scene.print, scene.pieces)] or [(0, 0)]
    about = places[rng.integers(len(places))]
    return polar_point(within_mm * rng.random(), rng.uniform(0, math.tau), about)


def _free_place(rng: Generator, scene: Scene, radius_mm: float, beyond_mm: float) -> Point:
    """Clear of the pieces, not far past `beyond_mm` from the button, and in view if there is room."""
    for attempt in range(10 * TRIES):
        distance = beyond_mm + (15 + attempt / 2) * rng.random()
        at = polar_point(distance, rng.uniform(0, math.tau))
        seen = np.array(scene.pixel(*at))
        in_view = (seen > 0).all() and (seen < scene.camera.size).all()
        if _clear_of(scene.pieces, at, radius_mm) and (in_view or attempt > TRIES):
            break
    return at


def _with_form(rng: Generator, scene: Scene, form: Form, at_mm: Point) -> Scene:
    return replace(scene, props=(*scene.props, placed(rng, form, at_mm, scene.pieces)))


def _cover(rng: Generator, scene: Scene) -> Scene:
    form = random_form(rng, scene.print, _piece_radius_mm(scene), choose(rng, COVERS))
    within = 0.6 * (_piece_radius_mm(scene) if form.kind in ("rod", "key") else form.size_mm)
    return _with_form(rng, scene, form, _by_a_decider(rng, scene, within))


def _near(rng: Generator, scene: Scene, kind: str | None = None) -> Scene:
    form = random_form(rng, scene.print, _piece_radius_mm(scene), kind)
    return _with_form(rng, scene, form, _free_place(rng, scene, form.size_mm, 0))


def _far(rng: Generator, scene: Scene) -> Scene:
    """Where no piece that it might hide could change the score."""
    design, radius = scene.print, _piece_radius_mm(scene)
    deciders, reach = _deciders(design, scene.pieces), design.house_mm / 2
    if design.game == "coin":  # coins count anywhere, until the other team's best stops them
        stopped = len({piece.colour for piece in deciders}) == 2
        corner = max(math.hypot(*corner) for corner in design.corners_mm)
        reach = max(reach, deciders[-1].distance_mm) if stopped else corner
    form = random_form(rng, design, 0.7 * radius)
    room = MAX_REACH * form.size_mm + form.thickness_mm  # seen at a slant, it hides what is behind it
    return _with_form(rng, scene, form, _free_place(rng, scene, room, reach + 2 * radius + room))


def _with_decal(rng: Generator, scene: Scene, kind: str, at_mm: Point, size_mm: float) -> Scene:
    decals = (*scene.print.decals, random_decal(rng, scene.print, kind, at_mm, size_mm))
    return replace(scene, print=replace(scene.print, decals=decals))


def _sticker(rng: Generator, scene: Scene) -> Scene:
    size = _piece_radius_mm(scene) * rng.uniform(0.3, 0.9)
    at = _free_place(rng, scene, size, rng.uniform(0, 0.4) * scene.print.house_mm)
    return _with_decal(rng, scene, "sticker", at, size)


def _logo(rng: Generator, scene: Scene) -> Scene:
    kind = choose(rng, {"logo": 4, "rings": 1, "picture": 1})
    return _with_decal(rng, scene, kind, (0, 0), _piece_radius_mm(scene) * rng.uniform(0.7, 1.8))


def _glare(rng: Generator, scene: Scene) -> Scene:
    at = _by_a_decider(rng, scene, 2 * _piece_radius_mm(scene))
    glare = random_glare(rng, scene.print, at, burnt=rng.random() < 0.6)
    return replace(scene, light=replace(scene.light, glares=(glare,), seed=any_seed(rng)))


def _shadow(rng: Generator, scene: Scene) -> Scene:
    at = _by_a_decider(rng, scene, 2 * _piece_radius_mm(scene))
    shadow = random_shadow(rng, scene.print, at, hard=True)
    return replace(scene, light=replace(scene.light, shadows=(shadow,)))


_ADDITIONS: dict[str, Callable[[Generator, Scene], Scene]] = {
    "cover": _cover,
    "near": _near,
    "far": _far,
    "cap": lambda rng, scene: _near(rng, scene, "cap"),
    "sticker": _sticker,
    "logo": _logo,
    "glare": _glare,
    "shadow": _shadow,
}
CLUTTER = (*_ADDITIONS, "overlap")


def choose_clutter(rng: Generator, game: Game, clutter: bool | str) -> list[str]:
    """One or two of CLUTTER, or those that are named."""
    possible = CLUTTER if game == "coin" else CLUTTER[:-1]
    if isinstance(clutter, str):
        if not set(clutter.split("+")) <= set(possible):
            raise ValueError(f"clutter must be one of {', '.join(possible)}, or several joined by +")
        return clutter.split("+")
    weights = dict.fromkeys(possible, 1.0) | {"cover": 2.5, "far": 1.5}
    return sorted({choose(rng, weights) for _ in range(1 + (rng.random() < 0.4))}) if clutter else []


def with_clutter(rng: Generator, scene: Scene, names: Sequence[str]) -> Scene:
    """Adds all but an overlap, which moves a coin and so must be made before the camera is framed."""
    for name in names:
        if name in _ADDITIONS:
            scene = _ADDITIONS[name](rng, scene)
    variant = "+".join(filter(None, (scene.variant, *names)))
    return replace(scene, group="clutter", variant=variant) if names else scene
