"""Generated ends that no network has seen, and what the product's stages make of them beside the truth."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.board import Board
from calibration.numerics import depth_in, length
from scenes import Scene, jpeg, labels
from scenes.any_ends import any_end, cropped_end, ice_end, stacked_end, weight_of
from scenes.random_scenes import random_scene
from scorer.config import TableConfig
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.pieces import silhouette
from scorer.pieces.detect import Evidence
from scorer.pieces.fitted import Features
from scorer.pieces.game import game_features
from scorer.pieces.locate import locate_board
from scorer.pieces.measuring.errors import sources_of
from scorer.pieces.measuring.measure import measure
from scorer.pieces.sampling import Sampler
from scorer.pieces.seeing.hidden import Patch
from scorer.pieces.seeing.segmentation import segment
from scorer.pieces.seeing.stacks import UNDER
from training.batches import MIN_VISIBLE
from training.cache import load_one
from training.examples import true_discs

SEEDS, VALIDATION_SEEDS = range(200_000, 205_700), range(210_000, 210_600)
STACKED, STACKED_WEIGHT = range(204_700, 204_900), 0.02  # we expect one end of coins in three hundred
# Too few of these come by chance. Without empty boards, any mark would be likelier for being alone.
STAGED: dict[range, Callable[[int], Scene]] = {
    range(204_400, 204_700): lambda seed: replace(any_end(seed), pieces=()),
    STACKED: stacked_end,
    range(204_900, 205_100): partial(random_scene, bulged=True, size=(1024, 768)),
    range(205_100, 205_400): ice_end,
    range(205_400, 205_700): cropped_end,
}
BOTH_GAMES = 3  # one in so many is also read as the other game
SAME_PIECE = 1.0  # of its radius, from a true piece to the candidate that stands for it
CLOSE_LEAD = 4.0  # log odds; with more, a wrong team is the fault of the colour that was read
MAX_SCALE_ERROR = 0.03  # past which it is the house that was mistaken, and not a piece

Row = tuple[dict[str, float], float]  # a model's features, and the truth
Rows = dict[str, list[Row]]  # by model
Weighted = tuple[dict[str, float], float, float]  # with how much it counts


@dataclass(frozen=True, eq=False)
class End:
    scene: Scene
    jpeg: bytes
    boards: dict[str, Board]  # by game
    covered: list[int]  # the pieces over which lies a thing that could be taken for them


def ends(seed: int) -> list[End | None]:
    scene = next((make for seeds, make in STAGED.items() if seed in seeds), any_end)(seed)
    picture, boards = read_picture(content := jpeg(scene)), {}
    for game in ("coin", "table") if seed % BOTH_GAMES == 1 else (scene.print.game,):
        if board := locate_board(picture, parse_table_config(game=game)):
            boards[game] = board
    visible = labels(scene)[1] if any(prop.form for prop in scene.props) else ()
    covered = [index for index, share in enumerate(visible) if share < MIN_VISIBLE]
    return [End(scene, content, boards, covered) if scene.print.game in boards else None]


def _told(scene: Scene, rng: np.random.Generator) -> TableConfig:
    """Players give the sizes or not, and the teams or not."""
    shapes, told = {piece.shape for piece in scene.pieces}, dict[str, Any](game=scene.print.game)
    if rng.random() < 0.5:
        told["teams"] = ",".join(scene.teams)
    if scene.variant == "ice":
        return parse_table_config(game="ice", teams=told.get("teams"))
    if rng.random() < 0.5 and len(shapes) == 1:
        shape = shapes.pop()
        told |= {"house_mm": scene.print.house_mm, "piece_mm": shape.diameter_mm}
        told |= {"piece_height_mm": shape.height_mm}
    config = parse_table_config(**told)
    return replace(config, pieces=max(config.pieces, (len(scene.pieces) + 1) // 2))


def _row(features: Features, index: int = 0) -> dict[str, float]:
    return {
        name: float(value if np.ndim(value) == 0 else np.take(value, index))
        for name, value in features.items()
    }


def _matches(points: Floats, is_plain: Mask, discs: Floats, covered: list[int]) -> dict[int, int]:
    """The true piece of each candidate that has one. The likelier candidates choose first."""
    found: dict[int, int] = {}
    for index, apart in enumerate(length(points[:, None] - discs[:, :2]) / discs[:, 2]):
        apart[[*covered, *found.values()]] = np.inf
        reach = SAME_PIECE if is_plain[index] else SAME_PIECE / 2  # a faint one may be there by chance
        if apart.min(initial=np.inf) < reach:
            found[index] = int(apart.argmin())
    return found


def _patch_over(disc: list[float], patches: list[Patch]) -> Patch | None:
    """Of those that reach a true piece, the one that the network suspects most."""
    x, y, radius = disc
    near = (one for one in patches if depth_in(one.obstruction.outline, (x, y)) > -SAME_PIECE * radius)
    return max(near, key=lambda one: float(one.features["expected"]), default=None)


def _errors(sampler: Sampler, evidence: Evidence, scene: Scene, matches: dict[int, int]) -> list[Row]:
    """Each source's variance, and the error: of the distances, and of the gaps between the nearest."""
    found, board = evidence.found, sampler.board
    chosen = np.array([index for index in matches if found.telling[index]], int)
    pieces = [scene.pieces[matches[index]] for index in chosen]
    rim = board.camera.to_board(scene.pixels(scene.print.house_mm / 2 * np.array([[1.0, 0], [-1, 0]])))
    if not pieces or scene.variant == "ice" or abs(length(rim).mean() - 1) > MAX_SCALE_ERROR:
        return []
    fit = measure(sampler, found.solids.of(chosen), found.config)
    sources, distances = (
        sources_of(sampler, fit, found.covered[chosen], found.config),
        length(fit.solids.centres),
    )
    errors = distances - np.array([piece.distance_mm for piece in pieces]) / (scene.print.house_mm / 2)
    outward, each, order = fit.solids.centres / distances[:, None], np.eye(len(pieces)), np.argsort(distances)
    shared, along = (fit.shared * outward[:, None]).sum(axis=-1), silhouette.dot(sources.slopes, outward)
    rows = []
    for signs in (*each[order[:4]], *(each[a] - each[b] for a, b in pairwise(order[:4]))):
        variances = {name: signs**2 @ np.square(sd) for name, sd in sources.own.items()}
        variances |= {name: np.square(sd * signs @ shared).sum() for name, sd in sources.shared.items()}
        variances |= {name: (sd * signs @ along) ** 2 for name, sd in sources.height.items()}
        variances["warp"] = signs**2 @ np.square(board.warp_sd * np.maximum(distances, 1))
        rows.append((_row(variances), float(signs @ errors)))
    return rows


def rows(folder: Path, seed: int) -> list[tuple[Rows, float]]:
    """For an end that `folder` holds, with its weight."""
    end: End | None = load_one("ends", seed, folder)
    if end is None:
        return []
    scene, picture = end.scene, read_picture(end.jpeg)
    sampler, config = (
        Sampler(picture, end.boards[scene.print.game]),
        _told(scene, np.random.default_rng([seed, 2])),
    )
    evidence = Evidence.of(sampler, segment(sampler, config), config)
    solids, teams, discs = evidence.found.solids, evidence.teams, true_discs(scene, sampler.camera)
    points = silhouette.project_to_plane(sampler.camera, solids.centres, solids.shape.height / 2)
    matches = _matches(points, evidence.found.is_plain, discs, end.covered)
    found: Rows = defaultdict(list, variances=_errors(sampler, evidence, scene, matches))
    is_plain = evidence.found.is_plain
    is_named_rightly = set(teams.names) <= set(scene.teams)  # though the two may have changed places
    # Wrong names are a doubt of their own, and would hide what a faint thing's colour says of it.
    for index in np.flatnonzero(evidence.found.on_board & (is_plain | is_named_rightly)).tolist():
        found["piece" if is_plain[index] else "faint piece"].append(
            (_row(evidence.piece, index), index in matches)
        )
    # A piece out of the picture, or just under a thing that passes for one, is another doubt's.
    unseen = sampler.camera.sees(discs[:, :2]) & ~np.isin(range(len(discs)), [*matches.values()])
    under = length(discs[:, None, :2] - points) < UNDER * discs[:, 2:]
    for index in matches if evidence.stacks else ():
        found["stack"] += [(_row(evidence.stacks, index), bool((under[:, index] & unseen).any()))] * int(
            is_plain[index]
        )
    unseen &= ~under[:, is_plain].any(axis=1)
    hiding = {_patch_over(disc, evidence.patches) for disc in discs[unseen].tolist()}
    found["hidden"] = [(_row(patch.features), patch in hiding) for patch in evidence.patches]
    truths = {index: scene.pieces[true].colour for index, true in matches.items()}
    for number, name in enumerate(teams.naming):
        if right := {index: truths[index] == name for index in truths if teams.colours[index] == name}:
            is_right = is_named_rightly or 2 * sum(right.values()) > len(right)
            found["name"].append((_row(evidence.name, number), is_right))
            for index in (index for index in right if is_right and is_plain[index]):
                was_close = teams.leads[index] < CLOSE_LEAD
                found["colour"].append((_row(evidence.colour, index), right[index] or not was_close))
                found["face"].append((_row(evidence.face, index), right[index] or was_close))
    if len(end.boards) == 2 and scene.pieces:
        features = game_features(picture, config, end.boards["coin"], end.boards["table"])
        found["game"].append((_row(features), scene.pieces[0].shape.kind != "coin"))
    return [(found, STACKED_WEIGHT if seed in STACKED else weight_of(scene))]
