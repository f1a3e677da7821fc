"""Photos for the tests of Measure: rendered ones, and a stand-in detector for those that need no vision."""

import io
from dataclasses import replace
from functools import cache

import numpy as np

from calibration.board import Board
from calibration.camera import Camera as FittedCamera
from calibration.camera import Lens
from calibration.imaging import encode_jpeg
from calibration.layout import Layout
from calibration.numerics import circle_points
from scenes import COIN, DOME, Camera, Piece, Scene, coin_board, framed, jpeg, table_sheet
from scenes.marks import Disc, Mark
from scorer import position as seen
from tests.playing import BLUE, RED

API = "/api/v1"
COINS = {"game": "coin", "house_mm": "200", "piece_mm": "26", "piece_height_mm": "2"}

photo_of = cache(jpeg)


def scene_of(*pieces, board=None):
    scene = Scene(board or coin_board(200), tuple(Piece(*piece) for piece in pieces))
    return replace(scene, camera=framed(scene, Camera(size=(1200, 900), tilt_deg=8)))


CLOSE = scene_of((RED, 30, 0), (BLUE, 0, -32), (RED, -40, 45))
# Green plays for red, and yellow for blue.
OTHER_COLOURS = scene_of(("green", 25, 0), ("yellow", 0, -50), ("green", -50, 45), ("yellow", 60, 60))
DOMES = scene_of(
    ("yellow", 30, 10, DOME), (RED, -20, -60, DOME), ("yellow", -70, 40, DOME), board=table_sheet(200)
)
# Red scores as coins, and nobody does as stones.
SHORT = scene_of((RED, 0, -135, DOME), (BLUE, 50, -150, DOME), board=table_sheet(200))
STICKER_MM = (-8, 14)
STICKERED = scene_of(
    (RED, 45, 0),
    (BLUE, 0, -70),
    board=replace(coin_board(200), artwork=(Mark(Disc(STICKER_MM, COIN.radius_mm), (40, 170, 70)),)),
)

PLAIN_PX = 1000
PLAIN = encode_jpeg(np.full((PLAIN_PX, PLAIN_PX, 3), (150, 190, 220), np.uint8))
_BOARD = Board(
    FittedCamera(
        Lens((PLAIN_PX, PLAIN_PX), 500, (499.5, 499.5)), np.diag([1.0, -1, -1]), np.array([0, 0, 5.0])
    ),
    ring_radii=(0.5, 1.0),
    band_bgr=((220, 220, 220),) * 3,
)


def plain_px(x_mm, y_mm):
    """Where a place on a 200 mm house lies in PLAIN."""
    return _BOARD.camera.to_image((x_mm / 100, y_mm / 100)).tolist()


def piece(colour, x_mm, y_mm, **more):
    return seen.Piece(colour, (x_mm / 100, y_mm / 100), 0.001, **more)


def patch(kind, x_mm, y_mm, radius_mm=20):
    outline = (circle_points(12, radius_mm) + np.array([x_mm, y_mm])) / 100
    return seen.Obstruction(kind, np.hypot(x_mm, y_mm) / 100, tuple(map(tuple, outline.tolist())))


def detect(monkeypatch, *pieces, layout=None, **more):
    """Has the detector find just this, in whatever picture. A piece may be (colour, x_mm, y_mm)."""
    position = seen.Position(
        replace(_BOARD, layout=layout or Layout()),
        seen.Shape(0.13, 0.02),
        (RED, BLUE),
        tuple(one if isinstance(one, seen.Piece) else piece(*one) for one in pieces),
        **{"may_lie_out_of_view": False} | more,
    )
    monkeypatch.setattr("scorer.scoring.pipeline.detect_pieces", lambda *_, **__: position)
    return position


def send(client, photo=PLAIN, route="measurements", form=COINS):
    content = photo if isinstance(photo, bytes) else photo_of(photo)
    return client.post(f"{API}/{route}", data={"photo": (io.BytesIO(content), "end.jpg"), **form})


def post(client, view, path, status=200, **body):
    answer = client.post(f"{API}/measurements/{view['id']}/{path}", json=body)
    assert answer.status_code == status, answer.json
    return answer.json


def edit(client, view, **body):
    return post(client, view, "edits", **body)
