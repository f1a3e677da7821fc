"""Rendered ends, and scoring them as a user would."""

import math
from dataclasses import replace

import shotrock
from scenes import COIN, Camera, Form, Piece, Prop, Scene, coin_board, framed, jpeg, table_sheet, truth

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


def lying(kind, at_mm, size_mm, colour, height_mm=2.0, thickness_mm=1.0):
    return Prop(
        "clutter", *at_mm, 25, height_mm, form=Form(kind, size_mm, thickness_mm, (colour,) * 3, seed=3)
    )


def score(scene, picture=None, *, bare=False, **flags):
    case = truth(scene)
    sizes = {} if bare else {name: case[name] for name in SIZES if name in case}
    flags = {"game": case["game"], "teams": case["colours"], **sizes, **flags}
    return shotrock.score_image(jpeg(scene) if picture is None else picture, **flags)


def call(result):
    return result.status, result.score.team, result.score.points


def errors_mm(scene, result):
    """For each true piece, its distance's error and the stated uncertainty."""
    for piece in scene.pieces:
        found = min(result.pieces, key=lambda seen: math.dist(seen.px, scene.pixel(piece.x_mm, piece.y_mm)))
        assert found.colour == piece.colour
        yield abs(found.distance * 100 - piece.distance_mm), 100 * found.uncertainty
