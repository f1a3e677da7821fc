"""Rendered ends, and scoring them as a user would."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

import shotrock
from calibration.numerics import depth_in
from scenes import COIN, Camera, Form, Piece, Prop, Scene, coin_board, framed, jpeg, table_sheet, truth
from scorer.config_parsing import parse_table_config
from scorer.images.decode import read_picture
from scorer.pieces.detect import detect_pieces
from scorer.pieces.silhouette import project_to_plane
from scorer.position import Piece as Seen
from scorer.scoring import corrections
from scorer.scoring.decide import score_position
from scorer.scoring.question import question_of
from training.examples import true_discs

SCENES = Path(__file__).with_name("scenes")
SIZE = (1000, 750)
SIZES = ("house_mm", "piece_mm", "piece_height_mm")
END = (("red", 12, -20), ("red", -48, 8), ("blue", 30, 52), ("blue", -20, -82))  # red scores 2
GREEN = (40, 140, 70)


def scene_of(shape, places=END, tilt_deg=3, **more):
    pieces = tuple(Piece(colour, x, y, shape, turn_deg=50 * x) for colour, x, y in places)
    scene = Scene(
        more.pop("print", None) or (coin_board if shape is COIN else table_sheet)(200), pieces, **more
    )
    return replace(
        scene, camera=framed(scene, Camera(size=SIZE, focal_px=1000, tilt_deg=tilt_deg, roll_deg=12))
    )


def stored(name):
    """Kept whole, so that a change to the generator's draws does not change the test."""
    return TypeAdapter(Scene).validate_json((SCENES / f"{name}.json").read_bytes())


def lying(kind, at_mm, size_mm, colour, height_mm=2.0, thickness_mm=1.0):
    return Prop(
        "clutter", *at_mm, 25, height_mm, form=Form(kind, size_mm, thickness_mm, (colour,) * 3, seed=3)
    )


def _flags(scene, bare):
    case = truth(scene)
    sizes = {} if bare else {name: case[name] for name in SIZES if name in case}
    return {"game": case["game"], "teams": case["colours"], **sizes}


def score(scene, picture=None, *, bare=False, **flags):
    return shotrock.score_image(jpeg(scene) if picture is None else picture, **_flags(scene, bare) | flags)


def _answered(scene, position, doubt, question):
    """As a player would answer, who can lift a thing and look under it."""
    camera, height = position.board.camera, position.shape.height / 2
    true = list(zip(true_discs(scene, camera).tolist(), scene.pieces, strict=True))
    shown = [project_to_plane(camera, np.array(piece.at), height) for piece in position.pieces]
    if doubt.piece is not None:
        (x, y, radius), piece = min(
            true, key=lambda one: math.dist(one[0][:2], shown[doubt.piece]), default=((9, 9, 0), None)
        )
        if math.dist((x, y), shown[doubt.piece]) > 0.6 * radius:
            return corrections.remove(position, doubt.piece)
        position = corrections.recolour(position, doubt.piece, piece.colour)
        true = [one for one in true if one[1] is not piece]
    others = (one for n, one in enumerate(position.obstructions) if n != doubt.obstruction)
    position = replace(position, obstructions=tuple(others))
    for (x, y, radius), piece in true:
        is_listed = any(math.dist((x, y), at) < 0.25 * radius for at in shown)
        if not is_listed and depth_in(question.outline.tolist(), (x, y)) > -radius:
            at = camera.to_board(scene.pixel(piece.x_mm, piece.y_mm)).tolist()
            position = corrections.add(position, Seen(piece.colour, tuple(at), 0.001))
    return position


def settled(scene, *, bare=False, questions=2):
    """The call after so many questions at most, each of which must point at one thing."""
    config = parse_table_config(**_flags(scene, bare))
    decision = score_position(detect_pieces(read_picture(jpeg(scene)), config), config)
    for _ in range(questions):
        if decision.status == "needs_review" and (question := question_of(decision, config)):
            decision = score_position(
                _answered(scene, decision.position, decision.doubts[0], question), config
            )
    return call(decision)


def true_call(scene):
    return "scored", *truth(scene)["score"].values()


def call(result):
    return result.status, result.score.team, result.score.points


def errors_mm(scene, result):
    """For each true piece, its distance's error and the stated uncertainty."""
    for piece in scene.pieces:
        found = min(result.pieces, key=lambda seen: math.dist(seen.px, scene.pixel(piece.x_mm, piece.y_mm)))
        assert found.colour == piece.colour
        yield abs(found.distance * 100 - piece.distance_mm), 100 * found.uncertainty
